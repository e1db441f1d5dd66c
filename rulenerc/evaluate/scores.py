"""Precision, recall and F1 of spans, by exact match."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.spans import Spans


class Counts(NamedTuple):
    """Numbers of spans, and their ratios. A ratio runs from 0 to 1, and is 0 if its denominator is."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        """The share of the predicted spans that are correct."""
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        """The share of the gold spans that were predicted."""
        return ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return ratio(2 * self.correct, self.predicted + self.gold)

    def plus(self, other: Counts) -> Counts:
        """Return the counts of two parts of a corpus together."""
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)


NO_COUNTS = Counts(0, 0, 0)


class Scores(NamedTuple):
    """The scores of a prediction.

    `entities`, `boundaries` and `type_accuracy` are what the Basque paper calls NERC, NER and NEC.
    """

    entities: Counts
    boundaries: Counts
    by_label: dict[str, Counts]
    correct_boundaries: int  # predicted spans with a gold span's boundaries

    @property
    def type_accuracy(self) -> float:
        """The share with the right label, among the predicted spans with the right boundaries."""
        return ratio(self.entities.correct, self.correct_boundaries)

    def plus(self, other: Scores) -> Scores:
        """Return the scores of two parts of a corpus together."""
        by_label = {
            label: self.by_label.get(label, NO_COUNTS).plus(other.by_label.get(label, NO_COUNTS))
            for label in sorted({*self.by_label, *other.by_label})
        }
        entities, boundaries = self.entities.plus(other.entities), self.boundaries.plus(other.boundaries)
        return Scores(entities, boundaries, by_label, self.correct_boundaries + other.correct_boundaries)


NO_SCORES = Scores(NO_COUNTS, NO_COUNTS, {}, 0)


def ratio(part: int, whole: int) -> float:
    """Divide, or return 0 if there is nothing to divide by."""
    return part / whole if whole else 0.0


def score(gold: Spans, predicted: Spans) -> Scores:
    """Score predicted spans against gold ones. They may come in any order and may nest; a repeat counts once."""
    gold, predicted = comparable(gold, predicted)
    counted = (predicted.label[equal_in(gold, predicted) >= 0], predicted.label, gold.label)
    table = np.array([np.bincount(labels, minlength=len(gold.labels)) for labels in counted]).T
    gold_bounds, predicted_bounds = without_labels(gold), without_labels(predicted)
    return Scores(
        Counts(*table.sum(axis=0).tolist()),
        Counts(int((equal_in(gold_bounds, predicted_bounds) >= 0).sum()), predicted_bounds.size, gold_bounds.size),
        {label: Counts(*row) for label, row in zip(gold.labels, table.tolist(), strict=True) if any(row)},
        int((gold.find(predicted.start, predicted.end) >= 0).sum()),
    )


def comparable(gold: Spans, predicted: Spans) -> tuple[Spans, Spans]:
    """Return both sets of spans sorted, without repeats, and with one shared list of labels."""
    labels = sorted({*gold.labels, *predicted.labels})
    return gold.with_labels(labels).in_order(), predicted.with_labels(labels).in_order()


def equal_in(others: Spans, spans: Spans) -> Longs:
    """Return for each span the row of `others` with its boundaries and label, or -1. The two must be `comparable`."""
    width = len(others.labels)
    known = others.find(others.start, others.end) * width + others.label
    wanted = others.find(spans.start, spans.end) * width + spans.label
    rows = known.searchsorted(wanted)
    return np.where((np.append(known, -1)[rows] == wanted) & (wanted >= 0), rows, -1)


def without_labels(spans: Spans) -> Spans:
    """Return the distinct boundaries of the spans, all with the empty label."""
    return spans._replace(label=np.zeros_like(spans.label), labels=[""]).in_order()
