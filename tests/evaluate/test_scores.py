import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, IOBES

from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.corpora import evaluate_files
from rulenerc.evaluate.scores import Counts, score
from rulenerc.formats.stream import ReadOptions


def tag_pairs(prefixes):
    tag = st.sampled_from(["O", *(f"{prefix}-{label}" for prefix in prefixes for label in ("PER", "LOC"))])
    pair = st.one_of(st.tuples(tag, tag), tag.map(lambda same: (same, same)))
    return st.lists(st.lists(pair, min_size=1, max_size=8), min_size=1, max_size=5)


def written(path, sentences):
    blocks = (
        "".join(f"{n}\tw\t_\t_\t_\t_\t_\t_\t_\tNER={tag}\n" for n, tag in enumerate(tags, 1)) for tags in sentences
    )
    path.write_text("\n".join(blocks) + "\n")
    return path


@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", None), ("BIES", None), ("BI", IOB2), ("BIES", IOBES)])
@given(data=st.data())
def test_scores_agree_with_seqeval(tmp_path_factory, prefixes, scheme, data):
    last = f"{'S' if 'S' in prefixes else 'B'}-PER"  # shows the scheme, and gives seqeval an entity
    pairs = [*data.draw(tag_pairs(prefixes)), [(last, last)]]
    gold, predicted = ([[pair[side] for pair in sentence] for sentence in pairs] for side in (0, 1))
    mode = {"mode": "strict", "scheme": scheme} if scheme else {}
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0, **mode)

    folder = tmp_path_factory.getbasetemp()
    paths = written(folder / "gold.conllu", gold), written(folder / "predicted.conllu", predicted)
    ours = evaluate_files(*paths, ReadOptions(), ReadOptions(), strict=bool(scheme)).scores

    rows = {**ours.by_label, "micro avg": ours.entities}
    assert rows.keys() == theirs.keys() - {"macro avg", "weighted avg"}
    for name, counts in rows.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert np.allclose([counts.precision, counts.recall, counts.f1, counts.gold], expected)


def test_boundaries_and_types_are_scored_apart():
    gold = Spans.of([(0, 2, "PER"), (3, 4, "LOC"), (5, 7, "ORG"), (8, 9, "LOC")])
    scores = score(gold, Spans.of([(5, 6, "ORG"), (0, 2, "PER"), (3, 4, "MISC")]))
    assert scores.entities == Counts(correct=1, predicted=3, gold=4)
    assert scores.boundaries == Counts(correct=2, predicted=3, gold=4)
    assert scores.type_accuracy == 0.5
    assert scores.by_label == {"LOC": (0, 0, 2), "MISC": (0, 1, 0), "ORG": (0, 1, 1), "PER": (1, 1, 1)}


SPAN_LISTS = st.lists(
    st.builds(lambda a, n, x: (a, a + n, x), st.integers(0, 3), st.integers(1, 3), st.sampled_from("XYZ"))
)


@given(SPAN_LISTS, SPAN_LISTS)
def test_nested_and_repeated_spans_count_as_sets(gold, predicted):
    scores = score(Spans.of(gold), Spans.of(predicted))
    for counts, size in ((scores.entities, 3), (scores.boundaries, 2)):
        right, given_spans = ({span[:size] for span in spans} for spans in (gold, predicted))
        assert counts == (len(right & given_spans), len(given_spans), len(right))
