import pytest

from rulenerc.cli.main import run
from rulenerc.evaluate.notation import parse_passage
from rulenerc.workbench.check import check_grammar


def messages(tmp_path, text, corpus=None):
    tokens = corpus and parse_passage(corpus).tokens()
    return [(found.at.line, found.message, found.hint) for found in check_grammar(tmp_path / "a.grammar", text, tokens)]


def test_all_errors_come_at_once(tmp_path):
    found = messages(tmp_path, "let a = [Cse = Gen]\nphase p\n  rule r: nme -> X\n  rule s: [] * -> X\n")
    assert [(line, message) for line, message, _ in found] == [
        (1, "no feature named 'Cse'"),
        (3, "undefined name 'nme'"),
        (4, "the rule 's' can match zero tokens"),
    ]


def test_unused_names_and_layers(tmp_path):
    text = 'let a = []\nlet b = []\nlexicon c = {"x"}\nphase p\n  rule r: a -> X\nphase q\n  rule r: a -> Y\n'
    assert [message for _, message, _ in messages(tmp_path, text)] == [f"'{name}' is never used" for name in "bcp"]


@pytest.mark.parametrize(
    "pattern", ["[upos = NOUN and upos = ADJ]", "[length > 5 and length < 3] []", "[] ^ []", '"a"+ & "b"+', '"a" - []']
)
def test_a_rule_that_cannot_match(tmp_path, pattern):
    assert messages(tmp_path, f"phase p\n  rule r: {pattern} -> X\n")[0][1] == "the rule 'r' can never match"


@pytest.mark.parametrize(
    ("first", "second", "loses"),
    [
        ("[upos in {NOUN, ADJ}]+", "[upos = ADJ] [upos = NOUN and capitalized]", True),
        ("[length > 2]", '"x" < [length >= 7]', True),
        ("[upos = ADJ] [upos = NOUN]", "[upos in {NOUN, ADJ}]+", False),
        ('"x" < [length > 2]', "[length >= 7]", False),
        ("[upos != ADJ]", "[upos != NOUN]", False),
        ('"a"{1,3}', '"a"+', False),
    ],
)
def test_a_rule_that_always_loses(tmp_path, first, second, loses):
    found = messages(tmp_path, f"phase p\n  rule a: {first} -> X\n  rule b: {second} -> Y\n")
    assert [message for _, message, _ in found] == ["the rule 'b' always loses to 'a'"] * loses


def test_against_a_corpus(tmp_path):
    text = 'phase p\n  rule a: [Case = Genitive] -> X\n  rule b: [] [] -> X\n  rule c: "x" -> X\n  rule d: "z" -> X\n'
    assert messages(tmp_path, text, "x/NOUN/Case=Gen y/NOUN") == [
        (2, "Case is never 'Genitive' in the corpus", "did you mean 'Gen'?"),
        (4, "the rule 'c' never finds anything in the corpus", "it matches, but other matches always win"),
        (5, "the rule 'd' never finds anything in the corpus", "nothing matches it"),
    ]


def test_only_errors_fail_the_command_unless_it_is_strict(tmp_path, capsys):
    (path := tmp_path / "a.grammar").write_text("phase p\n  rule r: [upos = NOUNS] -> X\n")
    assert run(["check", str(path)]) == 0
    assert "did you mean 'NOUN'?" in capsys.readouterr().out
    assert run(["check", "--strict", str(path)]) == 1


@pytest.mark.parametrize(
    ("test", "message", "hint"),
    [
        ('lower = "New York"', 'lower is never "New York"', "by form ignoring case"),
        ('lower in {"oslo", "Bergen", "Bodø"}', 'lower is never "Bergen", nor 1 more of these values', '"bergen"'),
        ("form ~ /United States/", 'form is never "United States"', "without brackets"),
        ('parent.suffix2 = "ing"', 'parent.suffix2 is never "ing"', "suffix3"),
        ("shape = Xxxx", 'shape is never "Xxxx"', "Oslo is Xx"),
    ],
)
def test_a_test_that_cannot_hold(tmp_path, test, message, hint):
    ((line, found, advice),) = messages(tmp_path, f"phase p\n  rule r: [{test}] -> X\n")
    assert (line, found) == (2, message)
    assert hint in advice


def test_tests_that_can_hold_and_sets_that_are_included(tmp_path):
    text = 'let Big = {ADJ}\nphase p\n  rule r: [form = "10 000" or lower ~ /Oslo/i or upos in {Big, NOUN}] -> X\n'
    assert messages(tmp_path, text) == []


def test_a_repeat_that_looks_lazy(tmp_path):
    found = messages(tmp_path, 'phase p\n  rule r: "a" []+? "b" -> X\nphase q\n  keep @p\n  rule s: "+?" ([]+)? -> X\n')
    assert [(line, message) for line, message, _ in found] == [(2, "'+?' matches as many tokens as it can")]
