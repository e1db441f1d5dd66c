"""Fits a linear model that chooses among candidate spans, and cuts it down to the features that matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.overlap import choose
from rulenerc.features.table import span_labels
from rulenerc.learn.semi_crf import kernels
from rulenerc.learn.semi_crf.design import Design, Rows

_CAUTION = 1.0  # AdaGrad's first sum of squares, which slows rare features
_SLIGHT = 0.05  # a smaller weight is left out
_DECIMALS = 2


class Schedule(NamedTuple):
    epochs: int = 20
    rate: float = 0.1
    dropout: float = 0.3  # the share of a candidate's features hidden at each step


class FittedWeights(NamedTuple):
    weights: Floats  # by feature and label; column 0 is `reject`
    merits: Floats  # by feature: how much the model would lose without it


class Problem(NamedTuple):
    """`truth` is 0 for a candidate that is no entity, and else 1 more than its place in `labels`."""

    tokens: Tokens
    spans: Spans
    rows: Rows
    templates: Longs  # the number of each feature's template
    labels: Sequence[str]
    truth: Ints
    importance: Floats
    clusters: Longs  # offsets of the groups of candidates that overlap

    @staticmethod
    def of(tokens: Tokens, design: Design, importance: Floats) -> Problem:
        """`importance` is by token."""
        spans, (truth, labels) = design.spans, span_labels(design.spans, tokens.entities())
        reached = np.maximum.accumulate(np.concatenate(([0], spans.end)))[:-1]
        clusters = np.append(np.flatnonzero(spans.start >= reached), spans.size)
        sizes = [1, *(len(slot.values) for _, slots in design.sections for slot in slots)]
        templates = np.arange(len(sizes)).repeat(sizes)
        return Problem(tokens, spans, design.rows, templates, labels[1:], truth, importance[spans.start], clusters)

    @property
    def size(self) -> int:
        """The number of features."""
        return len(self.templates)

    def best(self, fit: FittedWeights, rules: int, templates: int) -> Problem:
        """With only the best features, of the best templates: a row of a table costs space, and a template time."""
        merits = np.append(np.inf, fit.merits[1:])  # every candidate has feature 0, and must have one
        leading = np.argsort(-merits, kind="stable")[:rules]
        totals = np.bincount(self.templates[leading], merits[leading], self.templates[-1] + 1)
        merits[~np.isin(self.templates, np.argsort(-totals, kind="stable")[:templates])] = 0
        kept = np.zeros(self.size, np.bool_)
        kept[np.argsort(-merits, kind="stable")[:rules]] = True
        return self._replace(rows=self.rows.keeping(kept & (merits > 0)))

    def fit(self, schedule: Schedule, seed: int, among: Mask | None = None) -> FittedWeights:
        """Learns from the candidates that start `among` those tokens."""
        spans, width, random = self.spans, len(self.labels) + 1, np.random.default_rng(seed)
        firsts = spans.start[self.clusters[:-1]]
        cases = np.arange(len(firsts)) if among is None else np.flatnonzero(among[firsts])
        weights, mean = np.zeros((2, self.size, width))
        squares = np.full(self.size, _CAUTION)
        most = int(np.diff(self.clusters).max())
        longest = int((np.maximum.reduceat(spans.end, self.clusters[:-1]) - firsts).max())
        scratch = kernels.ClusterBuffers(
            np.empty(most * width), np.empty(most), np.empty(longest + 1), np.empty(longest + 1)
        )
        candidates = kernels.TrainingSpans(
            self.clusters, spans.start, spans.end, self.truth, self.importance, self.rows
        )
        model = kernels.AdaGradState(width, weights, squares)
        settings = np.array((schedule.rate, schedule.dropout))
        averaged = schedule.epochs - schedule.epochs // 3
        for epoch in range(schedule.epochs):
            order, salt = random.permutation(cases), int(random.integers(1 << 60))
            kernels.train_epoch(order, len(cases), candidates, model, settings, salt, scratch)
            if epoch >= schedule.epochs - averaged:
                mean += weights / averaged
        return FittedWeights(mean, (mean**2).sum(axis=1) * np.sqrt(squares - _CAUTION))

    def sums(self, weights: Floats) -> Floats:
        sums = np.zeros((self.spans.size, weights.shape[1]))
        kernels.add_weights(self.spans.size, *self.rows, weights.shape[1], weights, sums)
        return sums

    def decoded(self, sums: Floats, overlapping: bool = False) -> Spans:
        """What a phase gives whose labels are `reject` and then the problem's; its policy is `best`, or `all`."""
        best = sums.argmax(axis=1)
        scores = sums[np.arange(len(best)), best] - sums[:, 0]
        spans = self.spans._replace(label=best.astype(np.int32) - 1, score=scores, labels=self.labels).at(best > 0)
        return spans if overlapping else choose(spans, "best", self.tokens)


def tidied(weights: Floats) -> Floats:
    """Short to read: only differences within a row count, so each is shifted until its middle weight is 0."""
    shifted = weights - np.quantile(weights, 0.5, axis=1, method="lower", keepdims=True)
    return np.where(np.abs(shifted) < _SLIGHT, 0.0, shifted.round(_DECIMALS))
