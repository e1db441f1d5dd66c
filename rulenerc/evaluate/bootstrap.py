"""How far scores might move on another sample of the same kind of text: the percentile bootstrap over sentences."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.native.kernel import Ints, Longs

CONFIDENCE = 0.95
RESAMPLES = 2000


class Interval(NamedTuple):
    low: float
    high: float


class Intervals(NamedTuple):
    precision: Interval
    recall: Interval
    f1: Interval


def intervals(gold: Spans, predicted: Spans, sentences: Ints) -> Intervals:
    """Seeded, so equal input gives equal intervals."""
    gold, predicted = comparable(gold, predicted)
    count = max(1, len(sentences) - 1)
    starts = predicted.start[equal_in(gold, predicted) >= 0], predicted.start, gold.start
    tallies = np.array([np.bincount(sentences.searchsorted(at, "right") - 1, minlength=count) for at in starts])
    # Sentences with equal tallies are interchangeable, so a resample is one multinomial draw over a few kinds.
    shape = tallies.max(axis=1) + 1
    kinds, frequencies = np.unique(np.ravel_multi_index(tuple(tallies), shape), return_counts=True)
    drawn = np.random.default_rng(0).multinomial(count, frequencies / count, RESAMPLES)
    correct, found, wanted = np.array(np.unravel_index(kinds, shape)) @ drawn.T
    return Intervals(_interval(correct, found), _interval(correct, wanted), _interval(2 * correct, found + wanted))


def _interval(parts: Longs, wholes: Longs) -> Interval:
    """A resample without any span of a rare label says nothing about its score."""
    ratios, tail = parts[wholes > 0] / wholes[wholes > 0], (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(ratios, [tail, 1 - tail]).tolist()) if len(ratios) else Interval(0.0, 0.0)
