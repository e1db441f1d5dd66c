import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc import Recognizer, RulenercError
from rulenerc.corpus.language import Language
from rulenerc.diagnostics import Location, collected_warnings
from rulenerc.files import SHIPPED
from rulenerc.lexicon.declaration import LexiconDeclaration
from rulenerc.lexicon.entries import Entry, EntryLines, read_entries
from rulenerc.lexicon.index import load_lexicon
from rulenerc.lexicon.lint import format_warnings
from rulenerc.workbench.check import check_grammar


@pytest.mark.parametrize("line", ["Bilbo,type=LOC", "Bilbo;TYPE=LOC", '"Bilbo","type=LOC"', "Bilbo\ttype=LOC,id=1"])
def test_fields_saved_as_csv_are_refused(line):
    with pytest.raises(RulenercError, match=r"a\.txt:2: error: a field follows"):
        list(read_entries(f"Irun\n{line}\n", "a.txt"))


def test_a_comma_in_an_entry_is_text():
    assert list(read_entries("Apple , Inc. type=ORG", "a.txt")) == [Entry(["Apple", ",", "Inc."], {"type": "ORG"})]


def warnings_of(text, folder):
    (folder / "l.txt").write_text(text, newline="")
    with collected_warnings() as found:
        Recognizer.from_text('lexicon l = "l.txt"\nphase a\n    rule r: l -> X\n', folder / "a.grammar")
    return found


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name,type\nParis,LOC\nNew York,LOC\n", 1, "columns"),
        ("# towns\r\n\r\nParis;75\r\nNew York;NY\r\n", 3, "columns"),
        ("Paris, LOC\nAda, PER\n", 1, "columns"),
        ("Bonn\nRome\nOslo\nParis,LOC\n", 4, "columns"),
        ('"Paris"\n"New York"\n', 1, "quotes"),
        ('Bonn\nRome\n"Washington, D.C."\n', 3, "quotes"),
        ("Paris,\nNew York,\nRome\n", 1, "at the end"),
        ("Bonn\nRome\nParis  # capital\n", 3, "comment"),
        ("Bonn\nRome\nParis\ttype=LOC # capital\n", 3, "comment"),
    ],
)
def test_a_table_is_named_with_its_line(text, line, cause, tmp_path):
    (warning,) = warnings_of(text, tmp_path)
    assert warning.at == Location(str(tmp_path / "l.txt"), line)
    assert cause in warning.message


@pytest.mark.parametrize(
    "text",
    [
        "Washington, D.C.\nPortland, Oregon\n",
        "1,000\n2,5\n1,2-butanediol\n",
        ',\n;\n"\n',
        '" Bud " Abbott\nApple , Inc.\n',
        "C#\nF#\nSymphony # 5\n# a comment,with;signs\n",
        "Bilbo\tname=Bilbao,Spain\n",
    ],
)
def test_an_honest_list_opens_silently(text, tmp_path):
    assert warnings_of(text, tmp_path) == []


def test_no_shipped_list_looks_like_a_table():
    lists = [path for folder in ("lexicons", "grammars", "compiled") for path in (SHIPPED / folder).rglob("*.txt")]
    assert lists
    assert [path for path in lists if any(format_warnings(path.read_text("utf-8"), 0))] == []


def test_a_cached_table_warns_too_and_check_counts_it(tmp_path):
    (tmp_path / "l.csv").write_text("".join(f"Town{number},LOC\n" for number in range(1000)))
    (tmp_path / "a.grammar").write_text('lexicon l = "l.csv"\nphase a\n    rule r: l -> X\n')
    (tmp_path / "in.txt").write_text("Town1\n")
    for _ in range(2):
        command = [sys.executable, "-m", "rulenerc", "apply", "a.grammar", "in.txt"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert done.stderr.count("l.csv:1: warning: 'Town0,LOC' (and 999 more lines) has columns") == 1
    assert [problem.at.line for problem in check_grammar(tmp_path / "a.grammar")] == [1]


@given(st.text("ab# \t\n\r\x85\xa0", max_size=30))
def test_an_entry_s_line_is_found(text):
    lines = enumerate(text.splitlines(), 1)
    expected, found = [(n, line) for n, line in lines if line.split()[:1] not in ([], ["#"])], EntryLines(text)
    assert [found[entry] for entry in range(len(found))] == expected


def test_an_entry_is_traced_to_its_file_and_line(tmp_path):
    first, second, copy = (str(tmp_path / name) for name in ("a.txt", "b.txt", "c.txt"))
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf# towns\r\n\r\nBilbo\ttype=LOC\r\n")
    for name in ("b.txt", "c.txt"):
        (tmp_path / name).write_text("Irun\n  # more\n#1\n")
    declared = LexiconDeclaration("towns", (first, second), (), None, False, Location("g", 3))
    lexicon = load_lexicon(declared, Language())
    assert [lexicon.entry_source(entry, declared) for entry in range(3)] == [
        ("Bilbo\ttype=LOC", Location(first, 3)), ("Irun", Location(second, 1)), ("#1", Location(second, 3)),
    ]  # fmt: skip
    load_lexicon(declared._replace(paths=(first, copy)), Language())
    assert lexicon.entry_source(1, declared) == ("Irun", Location(second, 1))
    inline = declared._replace(paths=(), entries=("Ea", "Oion"))
    assert load_lexicon(inline, Language()).entry_source(1, inline) == ("Oion", Location("g", 3))
