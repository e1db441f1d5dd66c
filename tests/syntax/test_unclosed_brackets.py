import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.syntax.parser import parse_grammar

REST = '\n\n# a comment ]\nphase p\n    rule r: [form ~ /[)]/] "]" (a) -> X\n'


@pytest.mark.parametrize(
    ("start", "message", "place"),
    [
        ("let a = [capitalized", "this '[' is never closed", (1, 9)),
        ("let a = ([capitalized] | [upos = X]", "this '(' is never closed", (1, 9)),
        ('let a = [form in {"x",\n    "y"}', "this '[' is never closed", (1, 9)),
        ('let a = [form in {"x",\n    "y" "z" }]', "unexpected '\"z\"'", (2, 9)),
    ],
)
def test_a_missing_bracket_is_reported_where_it_opens(start, message, place):
    with pytest.raises(RulenercError) as raised:
        parse_grammar(start + REST)
    problem = raised.value.diagnostics[0]
    assert (problem.message, problem.at[1:3]) == (message, place)
