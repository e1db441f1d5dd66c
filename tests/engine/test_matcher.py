"""What the notation of tests/cases cannot say."""

import pytest
from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc.diagnostics import RulenercError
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


@pytest.mark.parametrize("times", [1, 30])
def test_many_labels_and_lexicons_keep_apart_in_small_and_large_batches(times):
    """Their classes fill several 64-bit words, and their weights several vectors."""
    numbers = range(45)
    lexicons = "".join(f'lexicon l{n} = {{"w{n}", "w{n} w{n + 1}"}}\n' for n in numbers)
    weights = "".join(f"    if word(1)[starts l{n}] and span in l{n}: L{n} += {n + 1}\n" for n in numbers)
    grammar = f"{lexicons}phase c: all\n    rule r: []{{1,2}} -> C\nphase d over @c: all\n{weights}"
    entities = Recognizer.from_text(grammar).tag_document([[f"w{n}" for n in numbers]] * times)
    expected = [(n, end, f"L{n}", n + 1) for n in numbers for end in (n + 2, n + 1) if end <= len(numbers)]
    assert [(entity.start, entity.end, entity.label, entity.score) for entity in entities] == expected * times


def test_too_many_tags_for_a_long_sentence_are_refused_at_the_phase():
    weights = "".join(f"    B-L{number} += 1\n" for number in range(1000))
    with pytest.raises(RulenercError, match=r"<grammar>:1.*would have to score 1,001 tags for 200,000 tokens"):
        Recognizer.from_text(f"phase p over tokens: best\n{weights}").tag(["a"] * 200_000)
