"""Writes what "cover" and "lengths" probes say of a source's spans into a matrix, as bits."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.compiler.program import COVERED, ENDS, LONGEST_WHOLE_SPAN, NONE, STARTS, Probe
from rulenerc.corpus.spans import Spans
from rulenerc.native.kernel import Bytes, Ints, kernel, subroutine, wide

assert sys.byteorder == "little"  # bits are set bytewise and read as integers


def mark_spans(probe: Probe, spans: Spans, matrix: NDArray[Any], rows: Ints, bit: int) -> int:
    """Of spans sorted by start, those with the probe's label. Returns the size of one too long to mark, or 0."""
    label = probe.subject.label
    if not spans.size or (label is not None and label not in spans.labels):
        return 0
    start, end, labels = map(np.ascontiguousarray, spans[:3])
    wanted = NONE if label is None else spans.labels.index(label)
    row_bytes = matrix.shape[1] * matrix.itemsize
    return _mark(
        start, end, labels, spans.size, wanted, probe.kind == "lengths", matrix.view(np.uint8), row_bytes, rows, bit
    )


@subroutine
def _set(matrix: Bytes, row_bytes: int, first_row: int, end_row: int, bit: int) -> None:
    for row in range(first_row, end_row):
        matrix[row * row_bytes + (bit >> 3)] |= 1 << (bit & 7)


@kernel
def _mark(
    starts: Ints, ends: Ints, labels: Ints, count: int, wanted: int, by_length: int,
    matrix: Bytes, row_bytes: int, rows: Ints, bit: int,
) -> int:  # fmt: skip
    covered = 0
    for span in range(count):
        start, end = wide(starts[span]), wide(ends[span])
        if wanted != NONE and labels[span] != wanted:
            continue
        if by_length:
            if end - start > LONGEST_WHOLE_SPAN:
                return int(end - start)
            _set(matrix, row_bytes, rows[start], rows[start + 1], bit + end - start - 1)
        else:
            _set(matrix, row_bytes, rows[max(start, covered)], rows[end], bit + COVERED)
            _set(matrix, row_bytes, rows[start], rows[start + 1], bit + STARTS)
            _set(matrix, row_bytes, rows[end - 1], rows[end], bit + ENDS)
            covered = max(covered, end)
    return 0
