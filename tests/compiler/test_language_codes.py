"""A language that has no file is warned about by every route."""

import pytest

from rulenerc import Recognizer, RulenercError, RulenercWarning
from rulenerc.cli.main import run
from rulenerc.compiler.modules import compile_grammar
from rulenerc.workbench.check import check_grammar

PHASE = "phase p\n    rule r: [capitalized] -> X\n"


@pytest.fixture
def grammar(tmp_path):
    (path := tmp_path / "names.grammar").write_text(f"# names\nlanguage tur\n{PHASE}")
    return path


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("tur", "did you mean 'tr'?"),
        ("Turkish", "did you mean 'tr'?"),
        ("en-GB", "did you mean 'en'?"),
        ("eus", "did you mean 'eu'?"),
        ("fin", "did you mean 'fi'?"),
        ("zu", "the built-in languages are az, cs, da, de, en, es, eu, fi, fr,"),
    ],
)
def test_the_warning_names_the_likely_code(code, advice, tmp_path):
    (tmp_path / "fi").mkdir()
    (tmp_path / "fi/language.yaml").write_text("endings: [ssa]")
    (warning,) = check_grammar(tmp_path / "names.grammar", f"language {code}\n{PHASE}")
    assert (warning.severity, warning.at.line, warning.at.column) == ("warning", 1, 10)
    assert warning.hint.startswith(advice)


def test_a_cached_program_warns_until_the_language_has_a_file(grammar, monkeypatch):
    with monkeypatch.context() as patch:
        for _ in ("compiled", "cached"):
            with pytest.warns(RulenercWarning, match=r"(?s)names.grammar:2:10: .*'tur'.*did you mean 'tr'"):
                Recognizer.load(grammar)
            patch.delattr("rulenerc.compiler.modules.compile_grammar", raising=False)
    (grammar.parent / "tur").mkdir()
    (grammar.parent / "tur/language.yaml").write_text("endings: [da]")
    assert not Recognizer.load(grammar).program.warnings


def test_the_line_of_a_used_file_is_named(grammar):
    with pytest.warns(RulenercWarning, match="names.grammar:2:10"):
        Recognizer.from_text('use "names.grammar"', grammar.with_name("main.grammar"))


def test_it_comes_with_the_errors_that_it_causes():
    with pytest.raises(RulenercError, match=r"(?s)'by stem' needs a language.*did you mean 'tr'"):
        Recognizer.from_text('language tur\nlexicon towns = {"Bursa"} by stem')


@pytest.mark.parametrize(
    "command",
    [
        "check names.grammar",
        "apply names.grammar a.iob2",
        "search [] a.iob2 --language tur",
        "features a.iob2 --language tur --attributes lower",
    ],
)
def test_each_command_says_it_once(command, grammar, monkeypatch, capfd):
    monkeypatch.chdir(grammar.parent)
    grammar.with_name("a.iob2").write_text("Bursa\tB-LOC\n")
    assert run(command.split()) == 0
    assert "".join(capfd.readouterr()).count("did you mean 'tr'?") == 1


@pytest.mark.parametrize(("own", "ending"), [("", "ssa"), ("language eu\n", "ko")])
def test_a_text_is_read_in_the_language_of_a_used_grammar_if_the_file_has_none(tmp_path, own, ending):
    (tmp_path / "inner.grammar").write_text('language fi\nphase p\n    rule r: "a" -> X\n')
    (tmp_path / "middle.grammar").write_text('use "inner" as inner\n')
    program = compile_grammar(tmp_path / "a.grammar", f'{own}use "middle" as middle\n')
    assert ending in program.languages[program.language].endings
