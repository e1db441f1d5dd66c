"""Marks the spans of a source in packed rows, which answers CoverProbe, LengthsProbe and SpanInProbe.

The span (3, 5) gives a CoverProbe's field COVERED at tokens 3 and 4, STARTS at 3, and ENDS at 4. It gives a
LengthsProbe's field bit 1 at token 3. Where rows stand for spans, it sets a SpanInProbe's bit in those of (3, 5).
"""

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.compiler.program import COVERED, ENDS, MAX_SPAN_LENGTH, STARTS
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.tuples import NamedTuple


class PackedRows(NamedTuple):
    """Rows of bits, `words` words each. Token t has those from `offsets[t]` up to `offsets[t + 1]`.

    A token's rows are its readings, or else the spans that start with it, the longest first.
    """

    matrix: Longs
    offsets: Ints
    words: int
    first_word: int = 0  # the matrix may hold only a part of each row, which starts at this word


class SpanMarker(NamedTuple):
    """The fields in which spans are marked. Label n has those from `label_offsets[n]` up to `label_offsets[n + 1]`."""

    label_offsets: Ints
    first_bit: Ints
    width: Ints
    is_cover: Bytes

    def mark(self, start: Ints, end: Ints, label: Ints, rows: PackedRows, row_ends: Ints | None = None) -> int:
        """Mark spans that are sorted by their start. Return the length of one that is too long to mark, or 0.

        If the rows stand for spans, `row_ends` has the end of each.
        """
        if not len(start):
            return 0
        start, end, label = np.ascontiguousarray(start), np.ascontiguousarray(end), np.ascontiguousarray(label)
        if row_ends is not None:
            return _mark_spans(self, start, end, label, len(start), rows, row_ends)
        return _mark_tokens(self, start, end, label, len(start), rows, np.zeros(len(self.first_bit), np.int32))


@subroutine
def word_index(rows: PackedRows, row: int, word: int) -> int:
    """Return where the matrix has a word of a row."""
    return row * rows.words + word - rows.first_word


@subroutine
def _set_bit(rows: PackedRows, row: int, end_row: int, bit: int) -> None:
    while row < end_row:
        rows.matrix[word_index(rows, row, bit >> 6)] |= 1 << (bit & 63)
        row += 1


@subroutine
def _set_bit_of_tokens(rows: PackedRows, start: int, end: int, bit: int) -> None:
    _set_bit(rows, i64(rows.offsets[start]), i64(rows.offsets[end]), bit)


@kernel
def _mark_tokens(
    marker: SpanMarker, starts: Ints, ends: Ints, labels: Ints, count: int, rows: PackedRows, covered_until: Ints
) -> int:
    """Mark rows of readings. With `covered_until`, a field covers each token once, however many spans overlap."""
    for span in range(count):
        start, end, label = i64(starts[span]), i64(ends[span]), labels[span]
        for field in range(marker.label_offsets[label], marker.label_offsets[label + 1]):
            bit = i64(marker.first_bit[field])
            if marker.is_cover[field]:
                _set_bit_of_tokens(rows, max(start, i64(covered_until[field])), end, bit + COVERED)
                _set_bit_of_tokens(rows, start, start + 1, bit + STARTS)
                _set_bit_of_tokens(rows, end - 1, end, bit + ENDS)
                covered_until[field] = max(covered_until[field], end)
            elif end - start <= marker.width[field]:
                _set_bit_of_tokens(rows, start, start + 1, bit + end - start - 1)
            elif marker.width[field] == MAX_SPAN_LENGTH:
                return end - start
    return 0


@kernel
def _mark_spans(
    marker: SpanMarker, starts: Ints, ends: Ints, labels: Ints, count: int, rows: PackedRows, row_ends: Ints
) -> int:
    """Mark the rows that have the same bounds as one of the spans."""
    for span in range(count):
        start, end, label = i64(starts[span]), i64(ends[span]), labels[span]
        low = i64(rows.offsets[start])
        high = limit = i64(rows.offsets[start + 1])
        while low < high:  # a binary search for the first row that is no longer than the span
            middle = (low + high) >> 1
            if row_ends[middle] > end:
                low = middle + 1
            else:
                high = middle
        while high < limit and row_ends[high] == end:
            high += 1
        for field in range(marker.label_offsets[label], marker.label_offsets[label + 1]):
            _set_bit(rows, low, high, i64(marker.first_bit[field]))
    return 0
