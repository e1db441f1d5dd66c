"""Precision, recall and F1 of spans, by exact match."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.spans import Spans


class Counts(NamedTuple):
    """Ratios run from 0 to 1, and are 0 where there is nothing to divide by."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return ratio(2 * self.correct, self.predicted + self.gold)


class Scores(NamedTuple):
    """`entities`, `boundaries` and `type_accuracy` are what the Basque paper calls NERC, NER and NEC."""

    entities: Counts
    boundaries: Counts
    by_label: dict[str, Counts]
    rightly_bounded: int  # predicted spans with a gold span's bounds

    @property
    def type_accuracy(self) -> float:
        return ratio(self.entities.correct, self.rightly_bounded)


def ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def score(gold: Spans, predicted: Spans) -> Scores:
    """Spans may come in any order and may nest; a repeated span counts once."""
    gold, predicted = comparable(gold, predicted)
    tallied = (predicted.label[equal_in(gold, predicted) >= 0], predicted.label, gold.label)
    table = np.array([np.bincount(labels, minlength=len(gold.labels)) for labels in tallied]).T
    gold_bounds, predicted_bounds = without_labels(gold), without_labels(predicted)
    return Scores(
        Counts(*table.sum(axis=0).tolist()),
        Counts(int((equal_in(gold_bounds, predicted_bounds) >= 0).sum()), predicted_bounds.size, gold_bounds.size),
        {label: Counts(*row) for label, row in zip(gold.labels, table.tolist(), strict=True) if any(row)},
        int((gold.find(predicted.start, predicted.end) >= 0).sum()),
    )


def comparable(gold: Spans, predicted: Spans) -> tuple[Spans, Spans]:
    """Both in order, and numbered by one list of labels."""
    labels = sorted({*gold.labels, *predicted.labels})
    return gold.with_labels(labels).in_order(), predicted.with_labels(labels).in_order()


def equal_in(others: Spans, spans: Spans) -> Longs:
    """For each span, the row of `others` with its bounds and label, or -1. The two must be `comparable`."""
    width = len(others.labels)
    known = others.find(others.start, others.end) * width + others.label
    wanted = others.find(spans.start, spans.end) * width + spans.label
    rows = known.searchsorted(wanted)
    return np.where((np.append(known, -1)[rows] == wanted) & (wanted >= 0), rows, -1)


def without_labels(spans: Spans) -> Spans:
    return spans._replace(label=np.zeros_like(spans.label), labels=[""]).in_order()
