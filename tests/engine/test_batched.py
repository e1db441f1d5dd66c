"""The interpreter for many spans decides as the one for single spans does."""

from random import Random

from reference.generated_texts import as_tokens
from reference.text import Reading, Text, Word

from rulenerc import Recognizer
from rulenerc.engine.decisions import phase as decisions


def test_groups_of_mixed_sizes_and_scattered_sets_get_the_same_scores(monkeypatch):
    random, forms = Random(0), [f"w{number}" for number in range(60)]
    places = ["word(1)", "word(2)", "word(last)", "word(any)", "word(every)", "before(1)", "after(2)"]
    tests = "".join(
        f"    if span.size {size} and {place}[form {relation} {{{', '.join(random.sample(forms, count))}}}]: "
        f"{random.choice('AB')} += {random.random():.3f}\n"
        for size in ("= 1", "> 1")
        for place in places
        for relation in ("in", "not in")
        for count in (1, 3, 30)
    )
    recognizer = Recognizer.from_text(
        f"phase spans: all\n    rule any: []{{1,6}} -> X\nphase decided over @spans: all\n    labels A, B\n{tests}"
    )
    sentences = [[Word(form, (Reading(),)) for form in random.choices(forms, k=9)] for _ in range(10)]
    found = []
    for minimum in (1, 10**9):
        monkeypatch.setattr(decisions, "MIN_BATCHED_SPANS", minimum)
        spans = recognizer.run(as_tokens(Text([sentences]))).result.spans
        found.append((spans.triples(), spans.score.tolist()))
    assert found[0] == found[1]
    assert len(set(found[0][1])) > 100
