import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.evaluation import evaluate
from rulenerc.evaluate.mistakes import Kind

TOKENS = Tokens.of_texts({}, [0, 20])
GOLD = [(0, 2, "PER"), (3, 4, "LOC"), (5, 8, "ORG"), (9, 11, "PER"), (12, 13, "LOC")]
PREDICTED = [(0, 2, "PER"), (3, 4, "ORG"), (5, 6, "ORG"), (7, 8, "ORG"), (10, 11, "LOC"), (14, 15, "PER")]
ORIGINS = [Origin("first", "g", 1), Origin("idle", "g", 2), Origin("second", "g", 3)]


@pytest.fixture(scope="module")
def evaluation():
    spans = Spans.of(PREDICTED)._replace(origin=np.array([0, 0, 2, 2, 2, -1], np.int32))
    return evaluate(TOKENS, Spans.of(GOLD), Result(spans, ORIGINS))


def test_mistakes_are_paired_and_blamed(evaluation):
    assert evaluation.mistakes() == [
        (Kind.TYPE, GOLD[1], PREDICTED[1], ORIGINS[0]),
        (Kind.BOUNDARIES, GOLD[2], PREDICTED[2], ORIGINS[2]),
        (Kind.BOUNDARIES, GOLD[2], PREDICTED[3], ORIGINS[2]),
        (Kind.TYPE_AND_BOUNDARIES, GOLD[3], PREDICTED[4], ORIGINS[2]),
        (Kind.UNMATCHED, GOLD[4], None, None),
        (Kind.UNMATCHED, None, PREDICTED[5], None),
    ]


def test_the_confusion_matrix_pairs_equal_bounds(evaluation):
    assert evaluation.confusion[:2] == (["LOC", "ORG", "PER"], [[0, 1, 0, 1], [0, 0, 0, 1], [0, 0, 1, 1], [1, 2, 1, 0]])


def test_the_worst_rule_comes_first(evaluation):
    assert [(rule.origin.name, rule.precision, rule.kinds) for rule in evaluation.rules] == [
        ("second", 0, [0, 0, 2, 1, 0]),
        ("first", 0.5, [1, 1, 0, 0, 0]),
    ]


SPANS = st.sets(st.builds(lambda a, n, x: (a, a + n, x), st.integers(0, 8), st.integers(1, 5), st.sampled_from("XY")))


@given(SPANS, SPANS)
def test_kinds_follow_their_definition_where_spans_nest(gold, predicted):
    def kind(span, other):
        if span[:2] == other[:2]:
            return Kind.CORRECT if span == other else Kind.TYPE
        if span[0] < other[1] and other[0] < span[1]:
            return Kind.BOUNDARIES if span[2] == other[2] else Kind.TYPE_AND_BOUNDARIES
        return Kind.UNMATCHED

    evaluation = evaluate(TOKENS, Spans.of(gold), Result(Spans.of(predicted)))
    for side, facing in ((evaluation.gold, evaluation.predicted), (evaluation.predicted, evaluation.gold)):
        others = facing.spans.triples()
        for span, found, partner in zip(side.spans.triples(), side.kind, side.partner, strict=True):
            assert found == min((kind(span, other) for other in others), default=Kind.UNMATCHED)
            assert found == (Kind.UNMATCHED if partner < 0 else kind(span, others[partner]))


def intervals(gold, predicted, sentences):
    return evaluate(Tokens.of_texts({}, sentences), gold, Result(predicted)).entity_intervals


def test_intervals_agree_with_resampling_each_sentence():
    random, count = np.random.default_rng(1), 300
    wanted, hit = random.random((count, 4)) < 0.4, random.random((count, 4)) < 0.8
    found = wanted == hit
    gold, predicted = (Spans.of((at, at + 1, "X") for at in np.flatnonzero(mask)) for mask in (wanted, found))
    picks = random.integers(count, size=(4000, count))
    correct, given_spans, right = (mask.sum(axis=1)[picks].sum(axis=1) for mask in (wanted & found, found, wanted))
    samples = [correct / given_spans, correct / right, 2 * correct / (given_spans + right)]
    expected = np.quantile(samples, [0.025, 0.975], axis=1).T
    assert np.allclose(intervals(gold, predicted, np.arange(count + 1) * 4), expected, atol=0.004)


def test_a_resample_without_spans_does_not_widen_an_interval():
    rare = Spans.of([(3, 4, "X")])
    assert intervals(rare, rare, np.arange(50)).f1 == (1, 1)
    assert intervals(rare, Spans.none(), np.arange(50)) == ((0, 0), (0, 0), (0, 0))
