"""Fits a linear model that chooses among candidate spans, and prunes it to the indicators that matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.compiler.program import Policy
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.overlap import choose
from rulenerc.features.table import span_labels
from rulenerc.learn.semi_crf import kernels
from rulenerc.learn.semi_crf.design import Design, SparseRows

_INITIAL_SQUARES = 1.0  # AdaGrad's first sum of squares, which slows the learning of rare indicators
_MIN_WEIGHT = 0.05  # a smaller weight is left out
_DECIMALS = 2


class Schedule(NamedTuple):
    """The settings of gradient descent."""

    epochs: int = 20
    rate: float = 0.1
    dropout: float = 0.3  # the share of a candidate's indicators hidden at each step


class FittedWeights(NamedTuple):
    """The result of one training run."""

    weights: Floats  # a row for each indicator and a column for each label, of which the first is `reject`
    saliencies: Floats  # an estimate of how much the model would lose without each indicator


class SpanProblem(NamedTuple):
    """The candidates of one phase, with their indicators and their gold labels.

    `gold_labels` is 0 for a candidate that is no entity, and otherwise 1 more than its label's index in `labels`.
    """

    tokens: Tokens
    spans: Spans
    rows: SparseRows
    templates: Longs  # the number of each indicator's template
    labels: Sequence[str]
    gold_labels: Ints
    case_weights: Floats
    clusters: Longs  # offsets of the groups of candidates that overlap

    @staticmethod
    def of(tokens: Tokens, design: Design, token_weights: Floats) -> SpanProblem:
        """Label a design's candidates by the corpus's entities. Each weighs as much as its first token."""
        spans, (gold_labels, labels) = design.spans, span_labels(design.spans, tokens.entities())
        reached = np.maximum.accumulate(np.concatenate(([0], spans.end)))[:-1]
        clusters = np.append(np.flatnonzero(spans.start >= reached), spans.size)
        sizes = [1, *(len(slot.values) for _, slots in design.sections for slot in slots)]
        templates = np.arange(len(sizes)).repeat(sizes)
        return SpanProblem(
            tokens, spans, design.rows, templates, labels[1:], gold_labels, token_weights[spans.start], clusters
        )

    @property
    def size(self) -> int:
        """Return the number of indicators."""
        return len(self.templates)

    def pruned(self, fit: FittedWeights, rules: int, templates: int) -> SpanProblem:
        """Keep at most `rules` of the most salient indicators, from at most `templates` templates.

        Both are limited because a row of a table costs space in the grammar, and a template costs time in matching.
        """
        saliencies = np.append(np.inf, fit.saliencies[1:])  # every candidate has indicator 0, and must have one
        leading = np.argsort(-saliencies, kind="stable")[:rules]
        totals = np.bincount(self.templates[leading], saliencies[leading], self.templates[-1] + 1)
        saliencies[~np.isin(self.templates, np.argsort(-totals, kind="stable")[:templates])] = 0
        kept = np.zeros(self.size, np.bool_)
        kept[np.argsort(-saliencies, kind="stable")[:rules]] = True
        return self._replace(rows=self.rows.restricted_to(kept & (saliencies > 0)))

    def fit(self, schedule: Schedule, seed: int, training_tokens: Mask | None = None) -> FittedWeights:
        """Train on the clusters that start at the `training_tokens`, or on all. The later epochs are averaged."""
        spans, width, random = self.spans, len(self.labels) + 1, np.random.default_rng(seed)
        firsts = spans.start[self.clusters[:-1]]
        cases = np.arange(len(firsts)) if training_tokens is None else np.flatnonzero(training_tokens[firsts])
        weights, mean = np.zeros((2, self.size, width))
        squares = np.full(self.size, _INITIAL_SQUARES)
        max_cluster_size = int(np.diff(self.clusters).max())
        max_cluster_length = int((np.maximum.reduceat(spans.end, self.clusters[:-1]) - firsts).max())
        buffers = kernels.ClusterBuffers(
            np.empty(max_cluster_size * width),
            np.empty(max_cluster_size),
            np.empty(max_cluster_length + 1),
            np.empty(max_cluster_length + 1),
        )
        candidates = kernels.TrainingSpans(
            self.clusters, spans.start, spans.end, self.gold_labels, self.case_weights, self.rows
        )
        model = kernels.AdaGradState(width, weights, squares)
        settings = np.array((schedule.rate, schedule.dropout))
        averaged = schedule.epochs - schedule.epochs // 3
        for epoch in range(schedule.epochs):
            order, salt = random.permutation(cases), int(random.integers(1 << 60))
            kernels.train_epoch(order, len(cases), candidates, model, settings, salt, buffers)
            if epoch >= schedule.epochs - averaged:
                mean += weights / averaged
        return FittedWeights(mean, (mean**2).sum(axis=1) * np.sqrt(squares - _INITIAL_SQUARES))

    def scores(self, weights: Floats) -> Floats:
        """Return a matrix with each candidate's score for `reject` and for each label."""
        scores = np.zeros((self.spans.size, weights.shape[1]))
        kernels.add_weights(self.spans.size, self.rows, weights.shape[1], weights, scores)
        return scores

    def decode(self, scores: Floats, overlapping: bool = False) -> Spans:
        """Return the spans that a phase with these scores finds under the policy `best`, or `all` if `overlapping`."""
        best = scores.argmax(axis=1)
        margins = scores[np.arange(len(best)), best] - scores[:, 0]
        spans = self.spans._replace(label=best.astype(np.int32) - 1, score=margins, labels=self.labels).at(best > 0)
        return spans if overlapping else choose(spans, Policy.BEST, self.tokens)


def round_weights(weights: Floats) -> Floats:
    """Make weights short to read. Only differences within a row count, so its median is shifted to 0."""
    shifted = weights - np.quantile(weights, 0.5, axis=1, method="lower", keepdims=True)
    return np.where(np.abs(shifted) < _MIN_WEIGHT, 0.0, shifted.round(_DECIMALS))
