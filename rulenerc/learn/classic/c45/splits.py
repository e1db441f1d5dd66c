"""Rates the test that each column offers at a node of a C4.5 tree.

Information is in bits, summed over the cases. `blocks` has a row of class weights for each value at the node.
"""

from __future__ import annotations

import math

from rulenerc.arrays import Floats, Ints
from rulenerc.native.kernel import kernel, subroutine

EACH_VALUE, SUBSETS, THRESHOLD = range(3)
UNKNOWN = NO_BRANCH = -1
TINY = 1e-6
# With more values than this, those with the same main class in about the same share start in one subset.
MAX_SEPARATE = 48
SHARES = 11
_LARGEST_LEAST_SIDE = 25.0
_BITS_PER_NAT = 1 / math.log(2)


@subroutine
def _log2(number: float) -> float:
    return math.log(number) * _BITS_PER_NAT  # kernels cannot call math.log2


@subroutine
def _bits(weight: float) -> float:
    return weight * _log2(weight) if weight > TINY else 0.0


@subroutine
def _weight(blocks: Floats, row: int, classes: int) -> float:
    total = 0.0
    for label in range(classes):
        total += blocks[row * classes + label]
    return total


@subroutine
def _information(blocks: Floats, row: int, other: int, sign: float, classes: int) -> float:
    """Of the row plus `sign` times the other."""
    total = parts = 0.0
    for label in range(classes):
        weight = blocks[row * classes + label] + sign * blocks[other * classes + label]
        total += weight
        parts += _bits(weight)
    return _bits(total) - parts


@subroutine
def _clear(blocks: Floats, row: int, classes: int) -> int:
    for label in range(classes):
        blocks[row * classes + label] = 0.0
    return 0


@subroutine
def _add(blocks: Floats, row: int, other: int, classes: int) -> int:
    for label in range(classes):
        blocks[row * classes + label] += blocks[other * classes + label]
    return 0


@subroutine
def _rate(blocks: Floats, first: int, count: int, classes: int, least: float, total: float, rating: Floats) -> bool:
    """Notes the information that those rows leave, and that of the split itself. Are two of them large enough?"""
    left, split, known, large = 0.0, _bits(total), 0.0, 0
    for row in range(first, first + count):
        weight = _weight(blocks, row, classes)
        if weight > 0:
            left += _information(blocks, row, row, 0.0, classes)
            split -= _bits(weight)
            known += weight
            large += weight > least - TINY
    rating[0], rating[1] = left, split - _bits(total - known)
    return large > 1


@subroutine
def _threshold(
    blocks: Floats, count: int, classes: int, least: float, total: float, branches: Ints, rating: Floats
) -> bool:
    """Choosing among the thresholds costs information too."""
    below, known = count + 1, _weight(blocks, count, classes)
    least = max(least, min(0.1 * known / classes, _LARGEST_LEAST_SIDE))
    _clear(blocks, below, classes)
    best, best_left, best_weight, tried = -1, math.inf, 0.0, 0
    for value in range(count):
        _add(blocks, below, value, classes)
        weight = _weight(blocks, below, classes)
        if _weight(blocks, value, classes) > 0 and min(weight, known - weight) > least - TINY:
            left = _information(blocks, below, below, 0.0, classes) + _information(blocks, count, below, -1.0, classes)
            tried += 1
            if left < best_left - TINY * total:
                best, best_left, best_weight = value, left, weight
    if not tried:
        return False
    following = best + 1
    while _weight(blocks, following, classes) == 0:
        following += 1
    branches[0], branches[1] = best, following
    rating[0] = best_left + _log2(tried)
    rating[1] = _bits(total) - _bits(best_weight) - _bits(known - best_weight) - _bits(total - known)
    return bool(rating[0] < _information(blocks, count, count, 0.0, classes) - TINY * total)


@subroutine
def _first_subsets(blocks: Floats, count: int, classes: int, rare: float, branches: Ints, owners: Ints) -> int:
    """Adds each value to a subset, in the rows after the sum. Rare values share the first. Gives their number."""
    for kind in range(classes * SHARES):
        owners[kind] = 0
    subsets = 1
    _clear(blocks, count + 1, classes)
    for value in range(count):
        weight, main, subset = _weight(blocks, value, classes), 0, 0
        for label in range(classes):
            main = label if blocks[value * classes + label] > blocks[value * classes + main] else main
        if weight > rare - TINY:
            kind = main * SHARES + int((SHARES - 1) * blocks[value * classes + main] / weight)
            if count <= MAX_SEPARATE or owners[kind] == 0:
                _clear(blocks, count + 1 + subsets, classes)
                owners[kind] = subsets
                subsets += 1
            subset = owners[kind]
        branches[value] = subset
        _add(blocks, count + 1 + subset, value, classes)
    return subsets


@subroutine
def _loss(blocks: Floats, one: int, other: int, classes: int) -> float:
    apart = _information(blocks, one, one, 0.0, classes) + _information(blocks, other, other, 0.0, classes)
    return _information(blocks, one, other, 1.0, classes) - apart


@subroutine
def _subsets(
    blocks: Floats, count: int, classes: int, least: float, total: float, branches: Ints, rating: Floats,
    owners: Ints, losses: Floats,
) -> bool:  # fmt: skip
    """Merges the two subsets that differ least, while half the gain is left, and keeps the best ratio on the way.

    Each value that joins a subset costs the bits that name it, or any column of many values would win.
    `branches[count]` is the branch of the rare values.
    """
    first, size = count + 1, _first_subsets(blocks, count, classes, 2 * least, branches, owners)
    has_rare = _weight(blocks, first, classes) > 0
    alive, values = size - 1 + has_rare, int(has_rare)
    for value in range(count):
        values += branches[value] > 0
    for one in range(size):
        owners[one] = one if one or has_rare else NO_BRANCH
        for other in range(one):
            losses[one * size + other] = _loss(blocks, first + one, first + other, classes)
    before = _information(blocks, count, count, 0.0, classes)
    best_ratio = best_left = best_split = least_gain = 0.0
    while alive > 1:
        enough = _rate(blocks, first, size, classes, least, total, rating)
        if before - rating[0] < least_gain:
            break
        least_gain = max(least_gain, (before - rating[0]) / 2)
        left = rating[0] + (values - alive) * _log2(alive)
        if enough and before - left > best_ratio * rating[1] + TINY:
            best_ratio, best_left, best_split = (before - left) / rating[1], left, rating[1]
            for one in range(size):
                owners[size + one] = owners[one]
        gone, kept, smallest = 0, 0, math.inf
        for one in range(size):
            for other in range(one if owners[one] == one else 0):
                if owners[other] == other and losses[one * size + other] < smallest:
                    gone, kept, smallest = one, other, losses[one * size + other]
        _add(blocks, first + kept, first + gone, classes)
        _clear(blocks, first + gone, classes)
        for one in range(size):
            owners[one] = kept if owners[one] == gone else owners[one]
            if owners[one] == one:
                losses[max(one, kept) * size + min(one, kept)] = _loss(blocks, first + one, first + kept, classes)
        alive -= 1
    for value in range(count):
        branches[value] = owners[size + branches[value]]
    branches[count], rating[0], rating[1] = owners[size], best_left, best_split
    return best_ratio > 0


@kernel
def rate_columns(
    codes: Ints, size: int, kinds: Ints, widths: Ints, first: int, end: int, labels: Ints, classes: int, least: int,
    rows: Ints, weights: Floats, count: int, places: Ints, present: Ints, branches: Ints, blocks: Floats,
    owners: Ints, losses: Floats, rating: Floats, gains: Floats, ratios: Floats,
) -> int:  # fmt: skip
    """Gives each column from `first` to `end` its gain and gain ratio; a gain of -1 if it offers no test.

    Returns how many values the last column has in `present`. Their subsets, or the two values around its threshold,
    stay in `branches`. `places` must hold only UNKNOWN, and does so again afterwards.
    """
    total, values = 0.0, 0
    for case in range(count):
        total += weights[case]
    for column in range(first, end):
        values = 0
        while kinds[column] == THRESHOLD and values < widths[column]:  # numbers keep their order
            places[values], present[values] = values, values
            _clear(blocks, values, classes)
            values += 1
        for case in range(count):
            code = codes[column * size + rows[case]]
            if code != UNKNOWN:
                if places[code] == UNKNOWN:
                    places[code], present[values] = values, code
                    _clear(blocks, values, classes)
                    values += 1
                blocks[places[code] * classes + labels[rows[case]]] += weights[case]
        _clear(blocks, values, classes)
        for value in range(values):
            places[present[value]] = UNKNOWN
            _add(blocks, values, value, classes)
        if kinds[column] == THRESHOLD:
            offered = _threshold(blocks, values, classes, float(least), total, branches, rating)
        elif kinds[column] == SUBSETS:
            offered = _subsets(blocks, values, classes, float(least), total, branches, rating, owners, losses)
        else:
            offered = _rate(blocks, 0, values, classes, float(least), total, rating)
        gain = _information(blocks, values, values, 0.0, classes) - rating[0]
        gains[column] = max(gain, 0.0) / total if offered else -1.0
        ratios[column] = gain / rating[1] if offered and min(gain, rating[1]) > TINY else 0.0
    return values
