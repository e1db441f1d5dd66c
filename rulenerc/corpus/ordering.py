"""Sorts rows that are nearly in order already, as spans are, by an insertion sort that falls back on NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Floats, Longs
from rulenerc.native.kernel import i64, kernel, subroutine

_MAX_MOVES = 16  # for each row; beyond that, NumPy's sort is quicker


def ordered(*keys: NDArray[Any], distinct: bool = False, tiebreak: NDArray[Any] | None = None) -> Longs:
    """Return the row numbers in the order of the keys, of which the first counts most.

    Equal rows go by `tiebreak`, or else keep their order. With `distinct`, only the first of them stays.
    `ordered([2, 1, 2], distinct=True)` is `[1, 0]`.
    """
    matrix = np.array([*keys] if tiebreak is None else [*keys, tiebreak], np.float64)
    rows = np.arange(matrix.shape[1])
    if not _sort_nearly_sorted(matrix, len(matrix), len(rows), rows):
        rows = np.lexsort(matrix[::-1])
    return rows[: _drop_ties(matrix, len(keys), len(rows), rows)] if distinct else rows


@subroutine
def _compare(keys: Floats, key_count: int, count: int, one: int, other: int) -> int:
    """Return -1, 0 or 1 as the one row sorts before, with or after the other. Key k of row r is at `k * count + r`."""
    key = 0
    while key < key_count - 1 and keys[key * count + one] == keys[key * count + other]:
        key += 1
    first, second = keys[key * count + one], keys[key * count + other]
    return i64(first > second) - i64(first < second)


@kernel
def _sort_nearly_sorted(keys: Floats, key_count: int, count: int, rows: Longs) -> int:
    """Sort by insertion. Give up and return 0 after too many moves to stay linear."""
    moves = 0
    for row in range(1, count):
        at = row
        while at and _compare(keys, key_count, count, rows[at - 1], row) > 0:
            rows[at], at = rows[at - 1], at - 1
        rows[at], moves = row, moves + row - at
        if moves > _MAX_MOVES * count:
            return 0
    return 1


@kernel
def _drop_ties(keys: Floats, key_count: int, count: int, rows: Longs) -> int:
    """Move the first of each run of equal rows to the front, and return their number."""
    kept = min(count, 1)
    for at in range(1, count):
        rows[kept] = rows[at]
        kept += _compare(keys, key_count, count, rows[kept - 1], rows[at]) != 0
    return kept
