import pytest

from rulenerc import Recognizer, RulenercError
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('c:(a("b")+)', ["a b b", "a b"]),
        ('c:(a("b"))+', ["a b", "a b"]),
        ('c:a("b")+', ["a", "a"]),
        ('a(c:"b")+', ["b b", "b"]),
        ('not("x") < c:a', ["a", "a"]),
    ],
)
def test_a_name_without_parameters_stands_before_a_group(pattern, expected):
    text = f'let a = "a"\nphase p\n    rule r: {pattern} -> c: X\n'
    for source in (text, print_grammar(parse_grammar(text))):
        assert [entity.text for entity in Recognizer.from_text(source).tag(list("abbab"))] == expected


@pytest.mark.parametrize(
    ("lets", "pattern", "line", "message"),
    [
        ("let m(X) = X m(X)?", "[]", 1, "the macro 'm' uses itself"),
        ("let m(X) = n(X)\nlet n(X) = X", "[]", 1, "undefined name 'n'"),
        ("let m(X) = X [Cse = Gen]", "[]", 1, "no feature named 'Cse'"),
        ("let m(X) = [lemma = X]", "[]", 1, "never uses its parameter 'X'"),
        ("let m(X, X) = X", "[]", 1, "two parameters"),
        ("let m(X) = X", "m([], [])", 3, "takes 1 argument"),
        ("let m(X) = X", "m ([])", 3, "takes 1 argument"),
        ("let m = []", "m([], [])", 3, "takes no arguments"),
    ],
)
def test_a_mistake_is_located(lets, pattern, line, message):
    with pytest.raises(RulenercError, match=message) as raised:
        Recognizer.from_text(f"{lets}\nphase p\n    rule r: {pattern} -> X")
    assert raised.value.diagnostics[0].at.line == line


@pytest.mark.parametrize("body", ["m{0}(X X)", "m{0}(X) m{0}(X)", "m{0}(m{0}(X))", "m{0}([X or X])"])
def test_exponential_expansion_is_refused(body):
    lets = "let m0(X) = X\n" + "".join(f"let m{n + 1}(X) = {body.format(n)}\n" for n in range(40))
    with pytest.raises(RulenercError, match="'r' needs more than") as raised:
        Recognizer.from_text(f"{lets}phase p\n    rule r: m40([capitalized]) -> X")
    assert raised.value.diagnostics[0].at.line == 43


def test_sets_that_include_one_another_stay_small():
    lets = "let s0 = {a}\n" + "".join(f"let s{n + 1} = {{s{n}, s{n}}}\n" for n in range(100))
    assert len(Recognizer.from_text(f"{lets}phase p\n    rule r: [form in s100] -> X").tag(["a", "s0"])) == 1
