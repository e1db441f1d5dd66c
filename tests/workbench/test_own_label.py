"""A grammar with a label of its own, on top of a built-in recognizer."""

import pytest

from rulenerc.cli.main import run
from rulenerc.workbench.check import check_grammar
from rulenerc.workbench.names import list_names

SHIPS = """\
language fi
phase names: longest
    rule introduced: [lower = "laiva"] < [capitalized]+ -> SHIP
memory short = last words of @names.SHIP
phase again: longest
    fill @names
    rule repeated: short -> SHIP
"""
MAIN = 'language fi\nuse "ships.grammar" as own\nuse "fi" as builtin\nphase result\n    precedence @own, @builtin\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ships.grammar").write_text(SHIPS, "utf-8")
    (tmp_path / "main.grammar").write_text(MAIN, "utf-8")
    (tmp_path / "a.txt").write_text("Laiva Viking Grace tuli Turkuun. Gracen kyljessä on jäätä.", "utf-8")
    return tmp_path


def index(*files):
    return {name.name: name.mentions for name in list_names(files, "ships.grammar")}


def test_a_remembered_word_is_listed_under_its_name(project):
    assert index("a.txt") == {"Viking Grace": 2}


def test_a_remembered_word_of_two_names_is_listed_alone(project):
    (project / "b.txt").write_text("Laiva Viking Grace ja laiva Silja Grace tulivat, ja Grace jäi.", "utf-8")
    assert index("b.txt") == {"Viking Grace": 1, "Silja Grace": 1, "Grace": 1}


def test_the_table_of_names_has_a_byte_order_mark(project):
    assert run(["names", "a.txt", "--grammar", "ships.grammar", "-o", "index.csv"]) == 0
    assert (project / "index.csv").read_bytes().startswith(b"\xef\xbb\xbfname,type,")


def test_explain_folds_the_built_in_phases_that_do_not_decide(project, capsys):
    def phases(*options):
        run(["explain", "main.grammar", "a.txt", "--words", "tuli", *options])
        return [line.split()[2] for line in capsys.readouterr().out.splitlines() if "✗ phase " in line]

    assert phases() == ["result", "names", "again", "learned"]
    assert "candidates" in phases("--all")


@pytest.mark.parametrize(
    ("test", "is_noted"),
    [('lower in {"laiva", "m/s"}', True), ('form = "M/s"', True), ('form = "EU:n"', False), ('form = "a-b"', False)],
)
def test_check_notes_a_word_that_plain_text_splits(project, test, is_noted):
    problems = check_grammar(project / "x.grammar", f"language fi\nphase p\n    rule r: [{test}] -> X\n")
    assert ["in plain text, which is split into" in problem.message for problem in problems] == [True] * is_noted


def test_a_failing_example_names_a_slash_that_was_read_as_a_tag(project, capsys):
    grammar = 'phase p\n    rule r: "M/s" < [capitalized] -> SHIP\n        example "M{}s [Estonia]SHIP upposi ."\n'
    (project / "x.grammar").write_text(grammar.format("/"), "utf-8")
    assert run(["test", "x.grammar"]) == 1
    assert r"with the part of speech 's'; for a slash in the text, write M\\/s" in "".join(capsys.readouterr())
    (project / "x.grammar").write_text(grammar.format(r"\\/"), "utf-8")
    assert run(["test", "x.grammar"]) == 0
