"""Which token a position names."""

import pytest

from rulenerc import Recognizer
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans

FORMS = ["hello", "she", "met", "Ana", "Ruiz", "there", "bye"]
TOKENS = Tokens.of_texts({"form": FORMS}, [0, 1, 6, 7])


@pytest.mark.parametrize(
    ("side", "number", "form"),
    [
        ("word", 1, "Ana"),
        ("word", 2, "Ruiz"),
        ("word", 3, None),
        ("word", -1, "Ruiz"),
        ("word", -2, "Ana"),
        ("word", -3, None),
        ("before", 1, "met"),
        ("before", 2, "she"),
        ("before", 3, None),
        ("after", 1, "there"),
        ("after", 2, None),
    ],
)
def test_a_position_names_the_token_that_a_grammar_tests(side, number, form):
    (token,), (exists,) = tokens_at(TOKENS, Spans.of([(3, 5, "")]), side, number)
    assert (FORMS[token] if exists else None) == form
    branches = "".join(f'    if {side}({number})[form = "{own}"]: "{own}"\n' for own in FORMS)
    grammar = f"phase names\n    rule r: [capitalized]+ -> NE\nphase seen over @names\n{branches}"
    assert Recognizer.from_text(grammar).run(TOKENS).result.spans.triples() == ([(3, 5, form)] if form else [])
