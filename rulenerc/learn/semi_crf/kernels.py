"""Trains and runs a semi-Markov conditional random field (Sarawagi and Cohen 2004) over candidate spans.

A labelling is a set of labelled candidates that do not overlap. Its score is the sum of theirs, as under the policy
`best`. Only candidates that overlap compete, so each cluster of them is one training case. The forward-backward
algorithm over the cluster's token positions gives each candidate's probability, and the gradient is that probability
minus the gold label. The weights have a row for each indicator, with `reject` in column 0.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.learn.semi_crf.design import SparseRows
from rulenerc.native.kernel import kernel, subroutine

_MIN_ERROR = 0.002  # a candidate with less of an error is not worth an update
_RANDOM_RANGE = 1 << 16
_LOG_ZERO = -1e30


class TrainingSpans(NamedTuple):
    """The candidates to learn from, sorted by start. `clusters` has the offset of each run of overlapping ones."""

    clusters: Longs
    starts: Ints
    ends: Ints
    gold_labels: Ints
    case_weights: Floats
    rows: SparseRows


class AdaGradState(NamedTuple):
    """The model in training. Each indicator has a row of `width` weights, and a sum of squared gradients.

    `free` is 1 for each weight that may change and 0 for the others. `information` sums p(1 - p) over the
    probabilities that each weight bears on, which estimates its Fisher information.
    """

    width: int
    weights: Floats
    squares: Floats
    free: Floats
    information: Floats
    trusted: int  # the number of leading indicators that dropout never hides


class ClusterBuffers(NamedTuple):
    """Working memory for one cluster. All values are logarithms, until `scores` is reused for the gradient."""

    scores: Floats  # for each candidate and label
    totals: Floats  # for each candidate, summed over its labels
    forward: Floats  # for each position, summed over the labellings before it
    backward: Floats  # the same for the labellings after it


@subroutine
def _log_sum(one: float, other: float) -> float:
    """Return log(exp(one) + exp(other))."""
    high, low = (one, other) if one > other else (other, one)
    return high if high - low > 30 else high + math.log(1 + math.exp(low - high))


@subroutine
def _is_dropped(at: int, salt: int, threshold: int) -> bool:
    """Decide on dropout by a hash of the indicator's index, so that scoring and updating agree without a mask."""
    mixed = np.uint64(at + salt) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return bool(np.int64(mixed >> np.uint64(48)) < threshold)


@subroutine
def _score_cluster(
    spans: TrainingSpans, first: int, stop: int, model: AdaGradState, dropout: float, salt: int, buffers: ClusterBuffers
) -> int:
    """Score each label of the candidates from `first` up to `stop`, relative to `reject`."""
    width, scores = model.width, buffers.scores
    scale, threshold = 1 / (1 - dropout), int(dropout * _RANDOM_RANGE)
    for row in range(first, stop):
        own = (row - first) * width
        for label in range(width):
            scores[own + label] = 0.0
        for at in range(spans.rows.bounds[row], spans.rows.bounds[row + 1]):
            if spans.rows.indicators[at] < model.trusted or not _is_dropped(at, salt, threshold):
                for label in range(width):
                    scores[own + label] += model.weights[spans.rows.indicators[at] * width + label]
        total = _LOG_ZERO
        for label in range(1, width):
            scores[own + label] = (scores[own + label] - scores[own]) * scale
            total = _log_sum(total, scores[own + label])
        buffers.totals[row - first] = total
    return 0


@subroutine
def _forward_backward(spans: TrainingSpans, first: int, stop: int, buffers: ClusterBuffers) -> int:
    """Fill `forward` and `backward` for a scored cluster, and return the number of its tokens."""
    starts, ends = spans.starts, spans.ends
    totals, forward, backward = buffers.totals, buffers.forward, buffers.backward
    origin, length = np.int64(starts[first]), np.int64(0)
    for row in range(first, stop):
        length = max(length, ends[row] - origin)
    for position in range(length + 1):
        forward[position] = backward[position] = _LOG_ZERO
    forward[0] = backward[length] = 0.0
    row = first
    for position in range(length):
        forward[position + 1] = _log_sum(forward[position + 1], forward[position])
        while row < stop and starts[row] - origin == position:
            end = ends[row] - origin
            forward[end] = _log_sum(forward[end], forward[position] + totals[row - first])
            row += 1
    for position in range(length - 1, -1, -1):
        backward[position] = backward[position + 1]
        while row > first and starts[row - 1] - origin == position:
            row -= 1
            backward[position] = _log_sum(backward[position], totals[row - first] + backward[ends[row] - origin])
    return int(length)


@kernel
def train_epoch(
    order: Longs,
    cases: int,
    spans: TrainingSpans,
    model: AdaGradState,
    settings: Floats,
    salt: int,
    buffers: ClusterBuffers,
) -> int:
    """Make one pass of AdaGrad with dropout over the clusters in `order`.

    `settings` holds the learning rate and the dropout rate, since a kernel takes no float argument.
    """
    width, scores, forward, backward = model.width, buffers.scores, buffers.forward, buffers.backward
    rate, dropout = settings[0], settings[1]
    threshold = int(dropout * _RANDOM_RANGE)
    for case in range(cases):
        first, stop = spans.clusters[order[case]], spans.clusters[order[case] + 1]
        _score_cluster(spans, first, stop, model, dropout, salt, buffers)
        origin, length = np.int64(spans.starts[first]), _forward_backward(spans, first, stop, buffers)
        for row in range(first, stop):
            own, error = (row - first) * width, 0.0
            around = forward[spans.starts[row] - origin] + backward[spans.ends[row] - origin] - forward[length]
            scores[own] = 0.0
            for label in range(1, width):
                probability = math.exp(around + scores[own + label])
                gradient = (probability - (label == spans.gold_labels[row])) * spans.case_weights[row]
                scores[own + label] = gradient
                scores[own] -= gradient
                error += abs(gradient)
            if error < _MIN_ERROR:
                continue
            for at in range(spans.rows.bounds[row], spans.rows.bounds[row + 1]):
                indicator = np.int64(spans.rows.indicators[at])
                # Errors count while an indicator is hidden too, or one that is always right would seem to be useless.
                for label in range(width):
                    size = abs(scores[own + label])
                    model.information[indicator * width + label] += size * (1 - size)
                if indicator < model.trusted or not _is_dropped(at, salt, threshold):
                    model.squares[indicator] += error * error
                    step = rate / model.squares[indicator] ** 0.5  # math.sqrt would call the C library
                    for label in range(width):
                        cell = indicator * width + label
                        model.weights[cell] -= step * scores[own + label] * model.free[cell]
    return 0


@kernel
def add_weights(count: int, rows: SparseRows, width: int, weights: Floats, scores: Floats) -> int:
    """Add up the weights of each row's indicators, for every label."""
    for row in range(count):
        for at in range(rows.bounds[row], rows.bounds[row + 1]):
            for label in range(width):
                scores[row * width + label] += weights[rows.indicators[at] * width + label]
    return 0
