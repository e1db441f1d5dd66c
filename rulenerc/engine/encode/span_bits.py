"""Writes what "cover", "lengths" and "in" probes say of a source's spans into packed rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.compiler.program import COVERED, ENDS, LONGEST_WHOLE_SPAN, STARTS
from rulenerc.native.kernel import i64, kernel, subroutine


class Target(NamedTuple):
    """`rows` gives each token's offset among the matrix's rows: its readings, or the spans that start there."""

    matrix: Longs
    rows: Ints
    ends: Ints | None = None  # those spans', longest first
    first_word: int = 0  # of a whole row, where the matrix holds only part


class Marks(NamedTuple):
    """For each label, pairs: a field's first bit, and its width or 0 for a "cover" probe."""

    bounds: Ints
    fields: Ints

    @staticmethod
    def of(by_label: Iterable[Sequence[tuple[int, int]]]) -> Marks:
        listed = list(by_label)
        bounds = np.array([0, *accumulate(map(len, listed))], np.int32)
        return Marks(bounds, np.array([field for fields in listed for field in fields], np.int32))

    def write(self, start: Ints, end: Ints, label: Ints, target: Target) -> int:
        """Of spans sorted by their start. Returns the size of one that is too long to mark, or 0."""
        if not len(start):
            return 0
        matrix, rows, ends, first_word = target
        start, end, label = map(np.ascontiguousarray, (start, end, label))
        return _mark(
            start, end, label, len(start), *self, np.zeros(len(self.fields), np.int32),
            matrix, matrix.shape[1], first_word, rows, rows if ends is None else ends, ends is not None,
        )  # fmt: skip


@subroutine
def _set(matrix: Longs, words: int, first_row: int, end_row: int, bit: int) -> None:
    while first_row < end_row:
        matrix[first_row * words + (bit >> 6)] |= 1 << (bit & 63)
        first_row += 1


@kernel
def _mark(
    starts: Ints, ends: Ints, labels: Ints, count: int, bounds: Ints, fields: Ints, covered: Ints,
    matrix: Longs, words: int, first_word: int, rows: Ints, row_ends: Ints, of_spans: int,
) -> int:  # fmt: skip
    for span in range(count):
        start, end = i64(starts[span]), i64(ends[span])
        low, high = i64(rows[start]), i64(rows[start + 1])
        if of_spans:
            above = high
            while low < above:
                middle = (low + above) >> 1
                low, above = (middle + 1, above) if row_ends[middle] > end else (low, middle)
            while above < high and row_ends[above] == end:
                above += 1
            high = above
        for field in range(bounds[labels[span]], bounds[labels[span] + 1]):
            bit, width = fields[2 * field] - 64 * first_word, fields[2 * field + 1]
            if of_spans:
                _set(matrix, words, low, high, bit)
            elif not width:
                _set(matrix, words, i64(rows[max(start, covered[field])]), i64(rows[end]), bit + COVERED)
                _set(matrix, words, low, high, bit + STARTS)
                _set(matrix, words, i64(rows[end - 1]), i64(rows[end]), bit + ENDS)
                covered[field] = max(covered[field], end)
            elif end - start <= width:
                _set(matrix, words, low, high, bit + end - start - 1)
            elif width == LONGEST_WHOLE_SPAN:
                return end - start
    return 0
