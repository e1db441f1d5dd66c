"""What the notation of tests/cases cannot say."""

import pytest
from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc.recognizer import Recognizer


@pytest.mark.parametrize(("feats", "found"), [("Case=Gen|Number=Plur", [(0, 2, "X")]), ("Case=Gen|Number=Sing", [])])
def test_one_reading_must_agree_in_everything(feats, found):
    ambiguous = Word("der", (Reading(feats="Case=Nom|Number=Sing"), Reading(feats="Case=Gen|Number=Plur")))
    tokens = as_tokens(Text([[[ambiguous, Word("Bank", (Reading(feats=feats),))]]]))
    grammar = "phase p\n    rule r: a:[] b:[] -> X where a.Case = b.Case and a.Number = b.Number"
    assert Recognizer.from_text(grammar).run(tokens).result.spans.triples() == found


def test_a_cascade_may_be_long():
    later = "".join(f"phase p{number + 1}\n    rule r: @p{number} < [] -> X\n" for number in range(300))
    entities = Recognizer.from_text('phase p0\n    rule r: "a" -> X\n' + later).tag(["a", *["b"] * 310])
    assert [(entity.start, entity.end) for entity in entities] == [(300, 301)]
