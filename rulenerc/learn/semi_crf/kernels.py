"""Trains and runs a semi-Markov conditional random field (Sarawagi and Cohen 2004) over candidate spans.

A labelling is a set of candidates that do not overlap, and weighs the sum of their scores, as under the policy
`best`. Only candidates that overlap compete, so each cluster of them is one training case. Weights are a row for
each feature, with `reject` in column 0.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.learn.semi_crf.design import Rows
from rulenerc.native.kernel import kernel, subroutine

_NEGLIGIBLE = 0.002  # a candidate with less of an error is not worth an update
_RANDOM_BITS = 1 << 16


class TrainingSpans(NamedTuple):
    """The spans to learn from. `clusters` has the offset of each run of overlapping ones."""

    clusters: Longs
    starts: Ints
    ends: Ints
    truth: Ints
    importance: Floats
    rows: Rows


class AdaGradState(NamedTuple):
    """For each feature, a row of `width` weights and AdaGrad's sum of squares."""

    width: int
    weights: Floats
    squares: Floats


class ClusterBuffers(NamedTuple):
    """Working memory for one cluster: by candidate and label, by candidate, and twice by position."""

    scores: Floats
    totals: Floats
    forward: Floats
    backward: Floats


@subroutine
def _log_sum(one: float, other: float) -> float:
    high, low = (one, other) if one > other else (other, one)
    return high if high - low > 30 else high + math.log(1 + math.exp(low - high))


@subroutine
def _dropped(at: int, salt: int, below: int) -> bool:
    mixed = np.uint64(at + salt) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return bool(np.int64(mixed >> np.uint64(48)) < below)


@kernel
def train_epoch(
    order: Longs,
    cases: int,
    candidates: TrainingSpans,
    model: AdaGradState,
    settings: Floats,
    salt: int,
    scratch: ClusterBuffers,
) -> int:
    """One pass of AdaGrad with dropout. `settings` has the rate and the share dropped."""
    clusters, starts, ends = candidates.clusters, candidates.starts, candidates.ends
    truth, importance = candidates.truth, candidates.importance
    bounds, features = candidates.rows.bounds, candidates.rows.features
    width, weights, squares = model.width, model.weights, model.squares
    scores, totals, forward, backward = scratch.scores, scratch.totals, scratch.forward, scratch.backward
    rate, scale, below = settings[0], 1 / (1 - settings[1]), int(settings[1] * _RANDOM_BITS)
    for case in range(cases):
        first, stop = clusters[order[case]], clusters[order[case] + 1]
        origin, length = np.int64(starts[first]), np.int64(0)
        for row in range(first, stop):
            own, length = (row - first) * width, max(length, ends[row] - origin)
            for label in range(width):
                scores[own + label] = 0.0
            for at in range(bounds[row], bounds[row + 1]):
                if not _dropped(at, salt, below):
                    for label in range(width):
                        scores[own + label] += weights[features[at] * width + label]
            total = -1e30
            for label in range(1, width):
                scores[own + label] = (scores[own + label] - scores[own]) * scale
                total = _log_sum(total, scores[own + label])
            totals[row - first] = total
        for place in range(length + 1):
            forward[place] = backward[place] = -1e30
        forward[0] = backward[length] = 0.0
        row = first
        for place in range(length):
            forward[place + 1] = _log_sum(forward[place + 1], forward[place])
            while row < stop and starts[row] - origin == place:
                end = ends[row] - origin
                forward[end] = _log_sum(forward[end], forward[place] + totals[row - first])
                row += 1
        for place in range(length - 1, -1, -1):
            backward[place] = backward[place + 1]
            while row > first and starts[row - 1] - origin == place:
                row -= 1
                backward[place] = _log_sum(backward[place], totals[row - first] + backward[ends[row] - origin])
        for row in range(first, stop):
            own, error = (row - first) * width, 0.0
            around = forward[starts[row] - origin] + backward[ends[row] - origin] - forward[length]
            scores[own] = 0.0
            for label in range(1, width):
                slope = (math.exp(around + scores[own + label]) - (label == truth[row])) * importance[row]
                scores[own + label], scores[own], error = slope, scores[own] - slope, error + abs(slope)
            if error < _NEGLIGIBLE:
                continue
            for at in range(bounds[row], bounds[row + 1]):
                if not _dropped(at, salt, below):
                    feature = np.int64(features[at])
                    squares[feature] += error * error
                    step = rate / squares[feature] ** 0.5  # math.sqrt would call the C library
                    for label in range(width):
                        weights[feature * width + label] -= step * scores[own + label]
    return 0


@kernel
def add_weights(count: int, bounds: Longs, features: Ints, width: int, weights: Floats, sums: Floats) -> int:
    """In the order of each row's features, so that every sum is rounded as the matcher's is."""
    for row in range(count):
        for at in range(bounds[row], bounds[row + 1]):
            for label in range(width):
                sums[row * width + label] += weights[features[at] * width + label]
    return 0
