"""How far scores might move on another sample of the same kind of text: the percentile bootstrap over sentences."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import comparable, equal_in

CONFIDENCE = 0.95
RESAMPLES = 2000
_Tally = tuple[int, ...]  # a sentence's correct, predicted and gold spans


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
    return _resampled(*_tallies(_sentences_of(gold, predicted, sentences), sentences))


def intervals_by_label(gold: Spans, predicted: Spans, sentences: Ints) -> dict[str, Intervals]:
    """For each label that occurs. A label costs time for its own spans only."""
    gold, predicted = comparable(gold, predicted)
    labels = predicted.label[equal_in(gold, predicted) >= 0], predicted.label, gold.label
    grouped = [
        np.split(places[own.argsort()], np.bincount(own, minlength=len(gold.labels)).cumsum()[:-1])
        for places, own in zip(_sentences_of(gold, predicted, sentences), labels, strict=True)
    ]
    return {
        label: _resampled(*_tallies(places, sentences))
        for label, *places in zip(gold.labels, *grouped, strict=False)
        if any(map(len, places))
    }


def _sentences_of(gold: Spans, predicted: Spans, sentences: Ints) -> list[Longs]:
    """Return the sentence of each correct span, of each predicted one and of each gold one."""
    starts = predicted.start[equal_in(gold, predicted) >= 0], predicted.start, gold.start
    return [sentences.searchsorted(at, "right") - 1 for at in starts]


def _tallies(places: list[Longs], sentences: Ints) -> tuple[tuple[_Tally, ...], tuple[int, ...]]:
    """Return the distinct tallies that sentences have, and how many sentences have each."""
    occupied = np.unique(np.concatenate(places))
    tallies = np.array([np.bincount(occupied.searchsorted(own), minlength=len(occupied)) for own in places])
    frequencies = Counter(map(tuple, tallies.T.tolist()))
    if empty := max(1, len(sentences) - 1) - len(occupied):
        frequencies[0, 0, 0] = empty
    kinds = tuple(sorted(frequencies))
    return kinds, tuple(frequencies[kind] for kind in kinds)


@lru_cache(maxsize=256)  # rare labels mostly have the same tallies
def _resampled(kinds: tuple[_Tally, ...], frequencies: tuple[int, ...]) -> Intervals:
    """Sentences with equal tallies are interchangeable, so a resample is one multinomial draw over a few kinds."""
    count = sum(frequencies)
    drawn = np.random.default_rng(0).multinomial(count, np.array(frequencies) / count, RESAMPLES)
    correct, found, wanted = np.array(kinds).T @ drawn.T
    return Intervals(_interval(correct, found), _interval(correct, wanted), _interval(2 * correct, found + wanted))


def _interval(parts: Longs, wholes: Longs) -> Interval:
    """A resample without any span of a rare label says nothing about its score."""
    ratios, tail = parts[wholes > 0] / wholes[wholes > 0], (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(ratios, [tail, 1 - tail]).tolist()) if len(ratios) else Interval(0.0, 0.0)
