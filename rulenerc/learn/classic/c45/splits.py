"""Rates the test that each feature offers at a node of a C4.5 tree, by information gain and gain ratio.

For one feature at a time, the node's cases are tallied in a contingency table, `counts`. It is a flat array with a row
of class weights for each value that occurs. If there are `count` values, row `count` has the totals, and the rows
after it are working space. With two classes and three values:

    row 0  NOUN    9  1
    row 1  PROPN   2  8
    row 2  VERB    5  0
    row 3  total  16  9

A test gives each value a branch, groups the values into subsets, or compares a number with a threshold. Each kind
writes two numbers to `rating`: the entropy that remains after the test, and the split information. Both are in bits,
summed over the cases rather than averaged.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rulenerc.arrays import Floats, Ints
from rulenerc.native.kernel import kernel, subroutine

EACH_VALUE, SUBSETS, THRESHOLD = range(3)  # the kinds of test
UNKNOWN = NO_BRANCH = -1
EPSILON = 1e-6
# Merging takes cubic time. So with more values than this, those whose majority class has about the same share start
# in one subset.
MAX_SEPARATE_VALUES = 48
SHARE_BUCKETS = 11
_MAX_REQUIRED_CASES = 25.0  # C4.5 asks for more cases on each side of a threshold at large nodes, up to this many
_BITS_PER_NAT = 1 / math.log(2)
_REMAINING_ENTROPY, _SPLIT_INFORMATION = 0, 1  # indexes of `rating`


class TrainingData(NamedTuple):
    """The coded table. Feature f has the value `codes[f * row_count + r]` in row r, which may be UNKNOWN."""

    codes: Ints
    row_count: int
    kinds: Ints  # the kind of test for each feature
    value_counts: Ints  # the number of distinct values of each feature
    labels: Ints
    classes: int
    min_cases: int


class Cases(NamedTuple):
    """The rows that reach a node. A row whose value was unknown at an earlier test has only part of its weight."""

    rows: Ints
    weights: Floats


class SplitBuffers(NamedTuple):
    """Working memory, which afterwards describes the test of the feature that was rated last."""

    row_of_code: Ints  # each value's row in `counts`; all UNKNOWN between calls
    code_of_row: Ints
    branches: Ints  # each row's subset, or the two rows on either side of the threshold
    counts: Floats
    parents: Ints  # the subset that each subset was merged into, followed by a copy for the best grouping so far
    losses: Floats  # the information lost by merging each pair of subsets
    rating: Floats


class Ratings(NamedTuple):
    """The gain and the gain ratio of each feature. The gain is -1 if the feature offers no test."""

    gains: Floats
    ratios: Floats


@subroutine
def _log2(number: float) -> float:
    return math.log(number) * _BITS_PER_NAT  # kernels cannot call math.log2


@subroutine
def _x_log_x(weight: float) -> float:
    return weight * _log2(weight) if weight > EPSILON else 0.0


@subroutine
def _row_weight(counts: Floats, row: int, classes: int) -> float:
    total = 0.0
    for label in range(classes):
        total += counts[row * classes + label]
    return total


@subroutine
def _combined_entropy(counts: Floats, row: int, other: int, sign: float, classes: int) -> float:
    """Return the entropy of the row plus `sign` times the other row."""
    total = parts = 0.0
    for label in range(classes):
        weight = counts[row * classes + label] + sign * counts[other * classes + label]
        total += weight
        parts += _x_log_x(weight)
    return _x_log_x(total) - parts


@subroutine
def _entropy(counts: Floats, row: int, classes: int) -> float:
    return _combined_entropy(counts, row, row, 0.0, classes)


@subroutine
def _clear(counts: Floats, row: int, classes: int) -> int:
    for label in range(classes):
        counts[row * classes + label] = 0.0
    return 0


@subroutine
def _add(counts: Floats, row: int, other: int, classes: int) -> int:
    for label in range(classes):
        counts[row * classes + label] += counts[other * classes + label]
    return 0


@subroutine
def _rate_rows(data: TrainingData, buffers: SplitBuffers, first: int, count: int, total: float) -> bool:
    """Rate a test with a branch for each of these rows, and return whether two branches have enough cases."""
    counts, classes = buffers.counts, data.classes
    remaining, split, known, large_branches = 0.0, _x_log_x(total), 0.0, 0
    for row in range(first, first + count):
        weight = _row_weight(counts, row, classes)
        if weight > 0:
            remaining += _entropy(counts, row, classes)
            split -= _x_log_x(weight)
            known += weight
            large_branches += weight > data.min_cases - EPSILON
    buffers.rating[_REMAINING_ENTROPY] = remaining
    buffers.rating[_SPLIT_INFORMATION] = split - _x_log_x(total - known)
    return large_branches > 1


@subroutine
def _rate_threshold(data: TrainingData, buffers: SplitBuffers, count: int, total: float) -> bool:
    """Rate the best threshold, and return whether it gains more bits than it takes to choose it among the others."""
    counts, classes, rating = buffers.counts, data.classes, buffers.rating
    below, known = count + 1, _row_weight(counts, count, classes)
    required = max(float(data.min_cases), min(0.1 * known / classes, _MAX_REQUIRED_CASES))
    _clear(counts, below, classes)
    best, best_remaining, best_weight, tried = -1, math.inf, 0.0, 0
    for value in range(count):
        _add(counts, below, value, classes)
        weight = _row_weight(counts, below, classes)
        if _row_weight(counts, value, classes) > 0 and min(weight, known - weight) > required - EPSILON:
            remaining = _entropy(counts, below, classes) + _combined_entropy(counts, count, below, -1.0, classes)
            tried += 1
            if remaining < best_remaining - EPSILON * total:
                best, best_remaining, best_weight = value, remaining, weight
    if not tried:
        return False
    following = best + 1
    while _row_weight(counts, following, classes) == 0:
        following += 1
    buffers.branches[0], buffers.branches[1] = best, following
    rating[_REMAINING_ENTROPY] = best_remaining + _log2(tried)
    rating[_SPLIT_INFORMATION] = (
        _x_log_x(total) - _x_log_x(best_weight) - _x_log_x(known - best_weight) - _x_log_x(total - known)
    )
    return bool(rating[_REMAINING_ENTROPY] < _entropy(counts, count, classes) - EPSILON * total)


@subroutine
def _initial_subsets(data: TrainingData, buffers: SplitBuffers, count: int) -> int:
    """Put each value into a subset, and return the number of subsets.

    The subsets are tallied in the rows after the totals. All rare values share subset 0.
    """
    counts, classes, subset_of_bucket = buffers.counts, data.classes, buffers.parents
    for bucket in range(classes * SHARE_BUCKETS):
        subset_of_bucket[bucket] = 0
    subsets = 1
    _clear(counts, count + 1, classes)
    for value in range(count):
        weight, majority, subset = _row_weight(counts, value, classes), 0, 0
        for label in range(classes):
            if counts[value * classes + label] > counts[value * classes + majority]:
                majority = label
        if weight > 2 * data.min_cases - EPSILON:
            bucket = majority * SHARE_BUCKETS + int((SHARE_BUCKETS - 1) * counts[value * classes + majority] / weight)
            if count <= MAX_SEPARATE_VALUES or subset_of_bucket[bucket] == 0:
                _clear(counts, count + 1 + subsets, classes)
                subset_of_bucket[bucket] = subsets
                subsets += 1
            subset = subset_of_bucket[bucket]
        buffers.branches[value] = subset
        _add(counts, count + 1 + subset, value, classes)
    return subsets


@subroutine
def _merging_loss(counts: Floats, one: int, other: int, classes: int) -> float:
    apart = _entropy(counts, one, classes) + _entropy(counts, other, classes)
    return _combined_entropy(counts, one, other, 1.0, classes) - apart


@subroutine
def _merge_closest(buffers: SplitBuffers, first: int, size: int, classes: int) -> int:
    """Merge the two subsets whose union loses the least information. A subset is live while it is its own parent."""
    counts, parents, losses = buffers.counts, buffers.parents, buffers.losses
    absorbed, kept, smallest = 0, 0, math.inf
    for one in range(size):
        if parents[one] == one:
            for other in range(one):
                if parents[other] == other and losses[one * size + other] < smallest:
                    absorbed, kept, smallest = one, other, losses[one * size + other]
    _add(counts, first + kept, first + absorbed, classes)
    _clear(counts, first + absorbed, classes)
    for one in range(size):
        if parents[one] == absorbed:
            parents[one] = kept
        if parents[one] == one:
            losses[max(one, kept) * size + min(one, kept)] = _merging_loss(counts, first + one, first + kept, classes)
    return 0


@subroutine
def _rate_subsets(data: TrainingData, buffers: SplitBuffers, count: int, total: float) -> bool:
    """Rate the best grouping of the values, and return whether there is a useful one.

    The two most similar subsets are merged again and again, until half of the gain would be lost, and the grouping with
    the best gain ratio is kept. Each value that joins a subset costs the bits that name the subset, or a feature with
    many values would always win. `branches[count]` becomes the branch of the rare values.
    """
    counts, branches, parents, rating = buffers.counts, buffers.branches, buffers.parents, buffers.rating
    classes, first, size = data.classes, count + 1, _initial_subsets(data, buffers, count)
    has_rare = _row_weight(counts, first, classes) > 0
    live_subsets, values = size - 1 + has_rare, int(has_rare)
    for value in range(count):
        values += branches[value] > 0
    for one in range(size):
        parents[one] = one if one or has_rare else NO_BRANCH
        for other in range(one):
            buffers.losses[one * size + other] = _merging_loss(counts, first + one, first + other, classes)
    before = _entropy(counts, count, classes)
    best_ratio = best_remaining = best_split = min_gain = 0.0
    while live_subsets > 1:
        has_enough_cases = _rate_rows(data, buffers, first, size, total)
        gain, split = before - rating[_REMAINING_ENTROPY], rating[_SPLIT_INFORMATION]
        if gain < min_gain:
            break
        min_gain = max(min_gain, gain / 2)
        remaining = rating[_REMAINING_ENTROPY] + (values - live_subsets) * _log2(live_subsets)
        if has_enough_cases and before - remaining > best_ratio * split + EPSILON:
            best_ratio, best_remaining, best_split = (before - remaining) / split, remaining, split
            for one in range(size):
                parents[size + one] = parents[one]
        _merge_closest(buffers, first, size, classes)
        live_subsets -= 1
    for value in range(count):
        branches[value] = parents[size + branches[value]]
    branches[count] = parents[size]
    rating[_REMAINING_ENTROPY], rating[_SPLIT_INFORMATION] = best_remaining, best_split
    return best_ratio > 0


@subroutine
def _tally(data: TrainingData, cases: Cases, case_count: int, feature: int, buffers: SplitBuffers) -> int:
    """Fill the contingency table of a feature, and return the number of values in it."""
    counts, classes, row_of_code, code_of_row = buffers.counts, data.classes, buffers.row_of_code, buffers.code_of_row
    count = 0
    if data.kinds[feature] == THRESHOLD:  # every number gets a row, so that the rows are in numeric order
        while count < data.value_counts[feature]:
            row_of_code[count], code_of_row[count] = count, count
            _clear(counts, count, classes)
            count += 1
    for case in range(case_count):
        code = data.codes[feature * data.row_count + cases.rows[case]]
        if code != UNKNOWN:
            if row_of_code[code] == UNKNOWN:
                row_of_code[code], code_of_row[count] = count, code
                _clear(counts, count, classes)
                count += 1
            counts[row_of_code[code] * classes + data.labels[cases.rows[case]]] += cases.weights[case]
    _clear(counts, count, classes)
    for value in range(count):
        row_of_code[code_of_row[value]] = UNKNOWN
        _add(counts, count, value, classes)
    return count


@kernel
def rate_features(
    data: TrainingData, cases: Cases, case_count: int, first: int, end: int, buffers: SplitBuffers, ratings: Ratings
) -> int:
    """Rate the features from `first` up to `end`, and return how many values the last one has among the cases."""
    total, count = 0.0, 0
    for case in range(case_count):
        total += cases.weights[case]
    for feature in range(first, end):
        count = _tally(data, cases, case_count, feature, buffers)
        if data.kinds[feature] == THRESHOLD:
            has_test = _rate_threshold(data, buffers, count, total)
        elif data.kinds[feature] == SUBSETS:
            has_test = _rate_subsets(data, buffers, count, total)
        else:
            has_test = _rate_rows(data, buffers, 0, count, total)
        gain = _entropy(buffers.counts, count, data.classes) - buffers.rating[_REMAINING_ENTROPY]
        split = buffers.rating[_SPLIT_INFORMATION]
        ratings.gains[feature] = max(gain, 0.0) / total if has_test else -1.0
        ratings.ratios[feature] = gain / split if has_test and min(gain, split) > EPSILON else 0.0
    return count
