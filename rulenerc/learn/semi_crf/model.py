"""Fits a linear model that chooses among candidate spans."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.compiler.program import Policy
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.overlap import choose
from rulenerc.features.table import span_labels
from rulenerc.learn.evidence import cluster_numbers
from rulenerc.learn.semi_crf import kernels
from rulenerc.learn.semi_crf.design import Design, Template

_INITIAL_SQUARES = 1.0  # AdaGrad's first sum of squares, which slows the learning of rare indicators
_EARLIER_EPOCHS = 4  # a trained model goes on with steps as small as after this many epochs
_TRUSTING_RATE_SHARE = 0.4  # smaller steps keep a model near its prior, which helps on other kinds of text


class Schedule(NamedTuple):
    """The settings of gradient descent."""

    epochs: int = 5
    rate: float = 0.3
    dropout: float = 0.1  # the share of a candidate's indicators hidden at each step


class Fit(NamedTuple):
    """A model in training. Its matrices have a row for each indicator, and a column for `reject` and for each label.

    `free` marks the weights that training may change. `information` is their Fisher information: the larger it is, the
    more the model loses when the weight changes.
    """

    weights: Floats
    free: Mask
    information: Floats

    @property
    def saliencies(self) -> Floats:
        """Return an estimate of how much the model would lose without each weight (LeCun et al. 1990).

        The usual quadratic estimate is too low for a large weight, which leaves few errors to measure information by.
        """
        saliencies: Floats = self.weights**2 * (1 + np.abs(self.weights)) * self.information
        return saliencies


class SpanProblem(NamedTuple):
    """The candidates of one phase, with their indicators and their gold labels.

    `gold_labels` is 0 for a candidate that is no entity, and otherwise 1 more than its label's index in `labels`.
    """

    tokens: Tokens
    design: Design
    labels: Sequence[str]
    gold_labels: Ints
    case_weights: Floats
    clusters: Longs  # offsets of the groups of candidates that overlap
    trusted: Mapping[Template | None, str] = {}  # conditions that give a label until the corpus shows otherwise
    prior_weight: float = 0.0  # the weight from which a trusted condition starts

    @staticmethod
    def of(tokens: Tokens, design: Design, token_weights: Floats) -> SpanProblem:
        """Label a design's candidates by the corpus's entities. Each weighs as much as its first token."""
        spans, (gold_labels, labels) = design.spans, span_labels(design.spans, tokens.entities())
        clusters = np.append(np.flatnonzero(np.diff(cluster_numbers(spans), prepend=-1)), spans.size)
        return SpanProblem(tokens, design, labels[1:], gold_labels, token_weights[spans.start], clusters)

    @property
    def spans(self) -> Spans:
        """Return the candidates."""
        return self.design.spans

    @property
    def shape(self) -> tuple[int, int]:
        """Return the shape of a matrix of weights."""
        return len(self.design.indicators), len(self.labels) + 1

    def prior(self) -> Floats:
        """Return the weights that training starts from: 0, or such that just the trusted spans are found."""
        weights = np.zeros(self.shape)
        for at, indicator in enumerate(self.design.indicators if self.trusted else ()):
            if label := self.trusted.get(indicator.template):
                weights[0, 0], weights[at, 1 + self.labels.index(label)] = self.prior_weight / 2, self.prior_weight
        return weights

    def untrained(self, free: Mask) -> Fit:
        """Return a model with the prior weights, of which those that are `free` may be trained."""
        return Fit(self.prior(), free, np.zeros(free.shape))

    def fit(self, start: Fit, schedule: Schedule, seed: int, training_tokens: Mask | None = None) -> Fit:
        """Go on training, on the clusters that start at the `training_tokens` or on all. Later epochs are averaged."""
        spans, width, random = self.spans, len(self.labels) + 1, np.random.default_rng(seed)
        firsts = spans.start[self.clusters[:-1]]
        cases = np.arange(len(firsts)) if training_tokens is None else np.flatnonzero(training_tokens[firsts])
        max_cluster_size = int(np.diff(self.clusters).max())
        max_cluster_length = int((np.maximum.reduceat(spans.end, self.clusters[:-1]) - firsts).max())
        buffers = kernels.ClusterBuffers(
            np.empty(max_cluster_size * width),
            np.empty(max_cluster_size),
            np.empty(max_cluster_length + 1),
            np.empty(max_cluster_length + 1),
        )
        candidates = kernels.TrainingSpans(
            self.clusters, spans.start, spans.end, self.gold_labels, self.case_weights, self.design.rows
        )
        squares = _INITIAL_SQUARES + _EARLIER_EPOCHS * start.information.sum(axis=1)
        # Trusted conditions come first. If dropout hid them, the other lines would learn to do without them.
        trusted = int(np.flatnonzero(self.prior().any(axis=1)).max(initial=-1)) + 1
        mean, information = np.zeros((2, *self.shape))
        model = kernels.AdaGradState(
            width, start.weights.copy(), squares, start.free.astype(np.float64), information, trusted
        )
        settings = np.array((schedule.rate * (_TRUSTING_RATE_SHARE if trusted else 1), schedule.dropout))
        averaged = schedule.epochs - schedule.epochs // 3
        for epoch in range(schedule.epochs):
            order, salt = random.permutation(cases), int(random.integers(1 << 60))
            kernels.train_epoch(order, len(cases), candidates, model, settings, salt, buffers)
            if epoch >= schedule.epochs - averaged:
                mean += model.weights / averaged
        return Fit(np.where(start.free, mean, start.weights), start.free, information / schedule.epochs)

    def scores(self, weights: Floats) -> Floats:
        """Return a matrix with each candidate's score for `reject` and for each label."""
        scores = np.zeros((self.spans.size, weights.shape[1]))
        kernels.add_weights(self.spans.size, self.design.rows, weights.shape[1], weights, scores)
        return scores

    def decode(self, scores: Floats) -> Spans:
        """Return the spans that a phase with these scores finds under the policy `best`."""
        best = scores.argmax(axis=1)
        margins = scores[np.arange(len(best)), best] - scores[:, 0]
        spans = self.spans._replace(label=best.astype(np.int32) - 1, score=margins, labels=self.labels).at(best > 0)
        return choose(spans, Policy.BEST, self.tokens)
