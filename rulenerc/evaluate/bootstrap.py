"""Confidence intervals for scores, by the percentile bootstrap over sentences.

A sentence affects a score only through its counts of correct, predicted and gold spans. So a corpus reduces to a
histogram such as `{(0, 0, 0): 700, (1, 1, 1): 250, (0, 1, 2): 50}`, which can be gathered batch by batch, and a
resample of its sentences is one multinomial draw from that histogram.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.evaluate.scores import equal_in, without_labels

CONFIDENCE = 0.95
RESAMPLES = 2000
_Triple = tuple[int, int, int]  # a sentence's numbers of correct, predicted and gold spans


class Interval(NamedTuple):
    """A confidence interval for a ratio."""

    low: float
    high: float


class Intervals(NamedTuple):
    """The confidence intervals of one row of scores."""

    precision: Interval
    recall: Interval
    f1: Interval


class Bootstrap:
    """The histograms of a corpus. Resampling is seeded, and does not depend on how the corpus was batched."""

    def __init__(self) -> None:
        self._sentence_count = 0
        self._entities, self._boundaries = Counter[_Triple](), Counter[_Triple]()
        self._by_label = defaultdict[str, Counter[_Triple]](Counter)

    def add(self, gold: Spans, predicted: Spans, sentences: Ints | Longs) -> None:
        """Count one batch. The spans must be `comparable`, and each belongs to the sentence in which it starts."""
        self._sentence_count += len(sentences) - 1
        sides = _sides(gold, predicted)
        self._entities.update(_triples(sides, sentences))
        self._boundaries.update(_triples(_sides(without_labels(gold), without_labels(predicted)), sentences))
        keys = [side.label.astype(np.int64) * len(sentences) + _sentences_of(side, sentences) for side in sides]
        distinct_keys, triples = _count_by_key(keys)
        labels = (distinct_keys // len(sentences)).tolist()
        for (label, triple), count in Counter(zip(labels, triples, strict=True)).items():
            self._by_label[gold.labels[label]][triple] += count

    def entity_intervals(self) -> Intervals:
        """Return the intervals for all entities together."""
        return self._intervals(self._entities)

    def boundary_intervals(self) -> Intervals:
        """Return the intervals with labels ignored."""
        return self._intervals(self._boundaries)

    def label_intervals(self) -> dict[str, Intervals]:
        """Return the intervals for each label that occurs, in alphabetical order."""
        return {label: self._intervals(self._by_label[label]) for label in sorted(self._by_label)}

    def _intervals(self, histogram: Counter[_Triple]) -> Intervals:
        without_spans = max(1, self._sentence_count) - histogram.total()
        complete = histogram + Counter({(0, 0, 0): without_spans})
        return _resampled(tuple(sorted(complete.items())))


def _sides(gold: Spans, predicted: Spans) -> list[Spans]:
    """Return the correct, the predicted and the gold spans."""
    return [predicted.at(equal_in(gold, predicted) >= 0), predicted, gold]


def _sentences_of(spans: Spans, sentences: Ints | Longs) -> Longs:
    return sentences.searchsorted(spans.start, "right") - 1


def _triples(sides: list[Spans], sentences: Ints | Longs) -> list[_Triple]:
    """Return the triple of each sentence that has a span."""
    return _count_by_key([_sentences_of(side, sentences) for side in sides])[1]


def _count_by_key(keys: list[Longs]) -> tuple[Longs, list[_Triple]]:
    """Return the distinct keys of three arrays, and how often each key occurs in each array."""
    present = distinct(np.concatenate(keys))
    counts = (np.bincount(present.searchsorted(side), minlength=len(present)).tolist() for side in keys)
    return present, list(zip(*counts, strict=True))


@lru_cache(maxsize=256)  # rare labels mostly have the same histogram
def _resampled(histogram: tuple[tuple[_Triple, int], ...]) -> Intervals:
    triples, frequencies = map(np.array, zip(*histogram, strict=True))
    count = int(frequencies.sum())
    drawn = np.random.default_rng(0).multinomial(count, frequencies / count, RESAMPLES)
    correct, predicted, gold = triples.T @ drawn.T
    return Intervals(_interval(correct, predicted), _interval(correct, gold), _interval(2 * correct, predicted + gold))


def _interval(numerators: Longs, denominators: Longs) -> Interval:
    """Skip the resamples that have no span of a rare label, since they say nothing about its score."""
    defined = denominators > 0
    if not defined.any():
        return Interval(0.0, 0.0)
    tail = (1 - CONFIDENCE) / 2
    ratios = np.sort(numerators[defined] / denominators[defined])
    # These are the values of np.quantile, which would spend a twentieth of a short run on importing numpy.ma.
    return Interval(*np.interp([tail, 1 - tail], np.linspace(0, 1, len(ratios)), ratios).tolist())
