"""Checks the arrays that describe a batch of tokens. Kernels index memory by them, and trust them."""

from __future__ import annotations

from collections.abc import Callable
from operator import le, lt

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import error

_MAX_SHORT = 32  # up to this length, Python's own comparisons are quicker than NumPy's


def check_bounds(name: str, bounds: Ints, last: int | None = None, allow_empty: bool = False) -> int:
    """Check that the offsets rise from 0, to `last` if it is given, and return the last one."""
    if bounds.ndim != 1 or not len(bounds):
        raise error(f"the offsets of {name} must be a list that starts with 0")
    precedes = le if allow_empty else lt
    if len(bounds) <= _MAX_SHORT:
        listed = bounds.tolist()
        first, final, rising = listed[0], listed[-1], all(map(precedes, listed, listed[1:]))
    else:
        first, final, rising = int(bounds[0]), int(bounds[-1]), precedes(bounds[:-1], bounds[1:]).all()
    if first != 0:
        raise error(f"the offsets of {name} must start with 0, not with {first:,}")
    if not rising and bounds.tolist() != [0, 0]:  # which is an empty batch
        at = int(precedes(bounds[:-1], bounds[1:]).argmin())
        raise error(f"the offsets of {name} must increase, but {bounds[at]:,} is followed by {bounds[at + 1]:,}")
    if last is not None and final != last:
        raise error(f"the offsets of {name} must end with {last:,}, not with {final:,}")
    return int(final)


def check_length(column: str, length: int, rows: int) -> None:
    """Check that a column has a value for each row."""
    if length != rows:
        raise error(f"the column '{column}' has {length:,} values, but its sentences hold {rows:,}")


def check_codes(column: str, codes: Ints, vocabulary_size: int) -> None:
    """Check that each of a column's codes has a value in its vocabulary."""
    # Seen as unsigned, a negative code is the highest of all.
    if len(codes) and not 0 <= (code := codes[codes.view(np.uint32).argmax()]) < vocabulary_size:
        raise error(f"the column '{column}' has the code {code:,}, but only {vocabulary_size:,} distinct values")


def checked_spans(spans: Spans, size: int) -> Spans:
    """Check that the spans lie within `size` tokens, and return them sorted by their bounds."""
    start, end, label = spans[:3]
    if not len(start) == len(end) == len(label) == len(spans.origin) == len(spans.score):
        raise error("the arrays of the entities differ in length")
    if (outside := np.flatnonzero((start < 0) | (end <= start) | (end > size))).size:
        bounds = f"from token {start[outside[0]]:,} to {end[outside[0]]:,}"
        raise error(f"an entity runs {bounds}", hint=f"it must cover one or more of the {size:,} tokens")
    if (unknown := np.flatnonzero((label < 0) | (label >= len(spans.labels)))).size:
        raise error(f"an entity has the label number {label[unknown[0]]:,}, of only {len(spans.labels):,} labels")
    keys = spans.keys()
    return spans if (keys[:-1] <= keys[1:]).all() else spans.at(ordered(start, -end))


class CheckedEntities:
    """Wraps a function that reads a batch's entities, and checks each new result of it once."""

    def __init__(self, read: Callable[[], Spans], size: int) -> None:
        self._read, self._size = read, size
        self._latest: tuple[Spans, Spans] | None = None

    def __call__(self) -> Spans:
        """Return the entities, sorted."""
        spans, latest = self._read(), self._latest
        if latest is None or latest[0] is not spans:
            latest = self._latest = spans, checked_spans(spans, self._size)
        return latest[1]
