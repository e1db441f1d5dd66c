"""The random draws by which Weka 3.6 chooses a model's training rows.

Each function consumes random numbers as the method of `weka.core.Instances` that it names, and does its
arithmetic in the same order, so that the same seed gives the same rows.
"""

from __future__ import annotations

import numpy as np

from rulenerc.importers.models.recount import Indices, WeightedRows
from rulenerc.models.counted_tree import Vector

_MULTIPLIER, _INCREMENT, _STATE_BITS = 0x5DEECE66D, 0xB, 48
_STATE_MASK = (1 << _STATE_BITS) - 1


class JavaRandom:
    """The linear congruential generator that the documentation of `java.util.Random` specifies."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _STATE_MASK

    def _next(self, bits: int) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) & _STATE_MASK
        return self._state >> (_STATE_BITS - bits)

    def next_int(self) -> int:
        """Return a signed 32-bit number, as `nextInt()` does."""
        unsigned = self._next(32)
        return unsigned - (1 << 32) if unsigned >= 1 << 31 else unsigned

    def next_below(self, bound: int) -> int:
        """Return a number from 0 up to the bound, as `nextInt(bound)` does."""
        if bound.bit_count() == 1:  # a power of two takes the high bits
            return (bound * self._next(31)) >> 31
        while True:
            bits = self._next(31)
            if bits - bits % bound + bound <= 1 << 31:  # the last, incomplete run of values would bias the result
                return bits % bound

    def next_double(self) -> float:
        """Return a number from 0 up to 1, as `nextDouble()` does."""
        return ((self._next(26) << 27) + self._next(27)) / (1 << 53)


def total(weights: Vector) -> float:
    """Add from left to right, as Java does. NumPy's own sum adds in pairs, and so rounds differently."""
    return float(weights.cumsum()[-1]) if len(weights) else 0.0


def shuffled(sample: WeightedRows, random: JavaRandom) -> WeightedRows:
    """Reorder the rows as `randomize` does."""
    order = list(range(len(sample.rows)))
    for last in reversed(order[1:]):
        other = random.next_below(last + 1)
        order[last], order[other] = order[other], order[last]
    return sample.at(np.array(order, np.intp))


def resampled(sample: WeightedRows, random: JavaRandom) -> WeightedRows:
    """Draw as many rows again, in proportion to their weights, as `resampleWithWeights` does by Walker's method."""
    size = len(sample.rows)
    cutoffs = (size * (sample.weights / total(sample.weights))).tolist()
    light = [row for row in range(size) if cutoffs[row] < 1]
    queue = light + [row for row in reversed(range(size)) if cutoffs[row] >= 1]
    aliases, heavy = [0] * size, len(light)
    for row in queue[:-1]:
        if not light or heavy == size:
            break
        aliases[row] = donor = queue[heavy]
        cutoffs[donor] += cutoffs[row] - 1
        if cutoffs[donor] < 1:
            heavy += 1
    drawn = []
    for _ in range(size):
        row = int(point := size * random.next_double())
        drawn.append(row if point < cutoffs[row] + row else aliases[row])
    return WeightedRows(sample.rows[drawn], np.ones(size))


def split_off_fold(sample: WeightedRows, classes: Indices, folds: int, fold: int) -> tuple[WeightedRows, WeightedRows]:
    """Return the rows outside a fold and those in it, as `stratify`, `trainCV` and `testCV` divide them."""
    order, labels = list(range(len(sample.rows))), classes[sample.rows].tolist()
    grouped = 0
    while grouped < len(order):
        label = labels[order[grouped]]
        for index in range(grouped, len(order)):
            if labels[order[index]] == label:
                order[grouped], order[index] = order[index], order[grouped]
                grouped += 1
    inside = np.arange(len(order)) % folds == fold
    return sample.at(np.array(order)[~inside]), sample.at(np.array(order)[inside])


def heaviest(sample: WeightedRows, share: float) -> WeightedRows:
    """Keep the heaviest rows that hold this share of the weight, as AdaBoostM1 does, but in the table's order."""
    descending = np.sort(sample.weights)[::-1]
    enough = np.flatnonzero(descending.cumsum() > total(sample.weights) * share)
    return sample.at(np.flatnonzero(sample.weights >= descending[enough[0]])) if len(enough) else sample
