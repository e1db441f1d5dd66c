"""Labelled spans of tokens, held as parallel arrays, and their conversion to and from BIO tags."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Ints, Longs, Mask
from rulenerc.corpus.ordering import ordered
from rulenerc.diagnostics import error
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.tuples import NamedTuple

OUTSIDE = "O"
_OPENING, _CLOSING = ("B", "S", "U"), ("E", "L", "S", "U")


class Spans(NamedTuple):
    """Spans of tokens, with one row of each array for each span.

    `end` is exclusive, and `label` indexes `labels`: "in New York" may have start [1], end [3], label [0] and labels
    ["LOC"]. `origin` numbers the rule or the lexicon entry that made the span, and is -1 if neither did.
    """

    start: Ints
    end: Ints
    label: Ints
    origin: Ints
    score: Floats
    labels: Sequence[str]

    @staticmethod
    def none() -> Spans:
        """Return no spans."""
        return Spans.of([])

    @staticmethod
    def of(triples: Iterable[tuple[int, int, str]]) -> Spans:
        """Build spans from (start, end, label) triples, in the order given."""
        rows = list(triples)
        numbers = {label: number for number, label in enumerate(sorted({label for _, _, label in rows}))}
        matrix = np.array([(start, end, numbers[label]) for start, end, label in rows], np.int32).reshape(-1, 3)
        start, end, label = matrix.T.copy()
        return Spans.plain(start, end, label, list(numbers))

    @staticmethod
    def plain(start: Ints, end: Ints, label: Ints, labels: Sequence[str]) -> Spans:
        """Build spans that have no origin and the score 1."""
        return Spans(start, end, label, np.full(len(start), -1, np.int32), np.ones(len(start)), labels)

    @staticmethod
    def each_token(size: int) -> Spans:
        """Return a span labelled O for each of `size` tokens."""
        start = np.arange(size, dtype=np.int32)
        return Spans.plain(start, start + 1, np.zeros(size, np.int32), [OUTSIDE])

    @staticmethod
    def joined(parts: Sequence[Spans]) -> Spans:
        """Return the rows of all parts in turn, with one list of labels."""
        if len(parts) < 2:
            return parts[0] if parts else Spans.none()
        labels = sorted({label for part in parts for label in part.labels})
        fields = zip(*(part.with_labels(labels)[:-1] for part in parts), strict=True)
        return Spans._make((*map(np.concatenate, fields), labels))

    @property
    def size(self) -> int:
        """The number of spans."""
        return len(self.start)

    def triples(self) -> list[tuple[int, int, str]]:
        """Return (start, end, label) for each span."""
        labels = map(self.labels.__getitem__, self.label.tolist())
        return list(zip(self.start.tolist(), self.end.tolist(), labels, strict=True))

    def at(self, rows: NDArray[Any] | slice) -> Spans:
        """Return the spans that these row numbers, this mask or this slice select."""
        start, end, label, origin, score, labels = self
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            rows = np.flatnonzero(rows)  # once, rather than for each array
        return Spans(start[rows], end[rows], label[rows], origin[rows], score[rows], labels)

    def shifted(self, offset: int) -> Spans:
        """Return the spans moved on by that many tokens."""
        return self._replace(start=self.start + offset, end=self.end + offset)

    def labelled(self, label: str) -> Spans:
        """Return the spans that have this label."""
        return self.at(self.label == (self.labels.index(label) if label in self.labels else -1))

    def with_labels(self, labels: Sequence[str]) -> Spans:
        """Return the same spans, numbered by a list that includes all their labels."""
        numbers = {label: number for number, label in enumerate(labels)}
        renumbered = np.array([numbers[label] for label in self.labels], np.int32)
        return self._replace(label=renumbered.take(self.label), labels=labels)

    def keys(self) -> Longs:
        """Return numbers that order spans by their start, and then the longer first."""
        return bounds_key(self.start, self.end)

    def in_order(self, tiebreak: NDArray[Any] | None = None) -> Spans:
        """Return the spans sorted by `keys` and then by label, without repeats.

        Of equal spans the first stays, or the one with the lowest `tiebreak` if that is given.
        """
        spans = self.with_labels(sorted(self.labels))
        return spans.at(ordered(spans.start, -spans.end, spans.label, distinct=True, tiebreak=tiebreak))

    def distinct_bounds(self) -> Spans:
        """Return the spans sorted by `keys`, with only the first of those that share their bounds."""
        spans = self.in_order()
        return spans.at(np.diff(spans.keys(), prepend=-1) != 0)

    def find(self, start: Ints, end: Ints, values: tuple[NDArray[Any], NDArray[Any]] | None = None) -> Longs:
        """Return the first row that has each pair of bounds, or -1. The spans must be sorted by `keys`.

        `values` has a number for each row and one for each pair of bounds, which must then be equal too.
        """
        own_values, wanted_values = (None, None) if values is None else values
        own, wanted = _Rows.of(self.start, self.end, own_values), _Rows.of(start, end, wanted_values)
        rows = np.empty(wanted.size, np.int64)
        _find(own, wanted, values is not None, rows)
        return rows

    def overlapping(self) -> bool:
        """Tell whether any two spans share a token. They must be sorted by their start."""
        return bool((self.start[1:] < self.end[:-1]).any())

    def token_numbers(self) -> Longs:
        """Return the tokens of each span in turn."""
        return numbers_between(self.start, self.end)

    def cover(self, size: int) -> Mask:
        """Flag which of `size` tokens lie in a span."""
        covered = np.zeros(size, np.bool_)
        start, end = np.ascontiguousarray(self.start), np.ascontiguousarray(self.end)
        if len(start) != len(end) or not _cover(start, end, len(start), covered.view(np.uint8), size):
            raise error(f"a span does not lie within the {size:,} tokens")
        return covered

    def clear_of(self, covered: Mask) -> Spans:
        """Return the spans that have none of the flagged tokens."""
        before = np.concatenate(([0], covered.cumsum()))
        return self.at(before[self.end] == before[self.start])


def bounds_key(start: Ints, end: Ints) -> Longs:
    """Pack each pair of bounds into a number that sorts by start, and then the longer first."""
    return ((start.astype(np.int64) + 1) << 32) - end


def numbers_between(starts: Ints | Longs, ends: Ints | Longs) -> Longs:
    """Concatenate the ranges: the starts [1, 7] and the ends [3, 8] give [1, 2, 7]."""
    sizes = ends - starts
    numbers: Longs = np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)
    return numbers


class _Rows(NamedTuple):
    """Bounds, and perhaps a value for each pair, as a kernel takes them."""

    start: Ints
    end: Ints
    values: Longs
    size: int

    @staticmethod
    def of(start: Ints, end: Ints, values: NDArray[Any] | None) -> _Rows:
        if len(end) != len(start) or (values is not None and len(values) != len(start)):
            raise ValueError("the columns of spans differ in length")
        numbers = np.ascontiguousarray(() if values is None else values, np.int64)
        return _Rows(np.ascontiguousarray(start, np.int32), np.ascontiguousarray(end, np.int32), numbers, len(start))


@subroutine
def _key(rows: _Rows, row: int) -> int:
    return (i64(rows.start[row]) << 32) - i64(rows.end[row])


@kernel
def _find(own: _Rows, wanted: _Rows, has_values: int, found: Longs) -> int:
    """Search in growing steps from the last place found, which is quick if the wanted bounds ascend."""
    place = 0
    for number in range(wanted.size):
        key, step = _key(wanted, number), 1
        if place and _key(own, place - 1) >= key:
            place = 0
        while step:
            if place + step <= own.size and _key(own, place + step - 1) < key:
                place, step = place + step, 2 * step
            else:
                step >>= 1
        row = place
        while has_values and row < own.size and _key(own, row) == key and own.values[row] != wanted.values[number]:
            row += 1
        found[number] = row if row < own.size and _key(own, row) == key else -1
    return 0


@kernel
def _cover(starts: Ints, ends: Ints, count: int, covered: Bytes, size: int) -> int:
    """Return whether all spans lie within `size` tokens. If they are sorted by start, each token is set once."""
    low = high = 0
    for span in range(count):
        if starts[span] < 0 or ends[span] > size:
            return 0
        if not low <= starts[span] <= high:
            low = high = i64(starts[span])
        while high < ends[span]:
            covered[high], high = 1, high + 1
    return 1


def to_tags(spans: Spans, size: int) -> tuple[Ints, list[str]]:
    """Encode spans that do not overlap in IOB2. Return a code for each token, and the tags, of which O is the first."""
    codes = np.zeros(size, np.int32)
    codes[spans.token_numbers()] = (2 * spans.label + 2).repeat(spans.end - spans.start)
    codes[spans.start] -= 1
    return codes, [OUTSIDE, *(f"{prefix}-{label}" for label in spans.labels for prefix in "BI")]


def split_tag(tag: str) -> tuple[str, str]:
    """Return a tag's prefix and label. A bare label, such as `PER`, counts as `I-PER`."""
    if tag[1:2] in ("-", "_") and tag[0].upper() in "BIESLU" and tag[2:]:
        return tag[0].upper(), tag[2:]
    return (OUTSIDE, "") if tag in (OUTSIDE, "o", "_", "") else ("I", tag)


def from_tags(codes: Ints, tags: Sequence[str], sentences: Ints) -> Spans:
    """Decode IOB1, IOB2 or BIOES as conlleval does: a stray `I-` opens an entity."""
    parts = list(map(split_tag, tags))
    labels = sorted({label for _, label in parts if label})
    numbers = {label: number for number, label in enumerate(labels)}
    label = np.array([numbers.get(label, -1) for _, label in parts], np.int32).take(codes)
    opens = np.array([prefix in _OPENING for prefix, _ in parts], np.bool_).take(codes)
    closes = np.array([prefix in _CLOSING for prefix, _ in parts], np.bool_).take(codes)
    breaks = np.ones(len(codes) + 1, np.bool_)
    breaks[1:-1] = opens[1:] | closes[:-1] | (label[1:] != label[:-1])
    breaks[sentences] = True
    start = np.flatnonzero(breaks[:-1] & (label >= 0)).astype(np.int32)
    end = np.flatnonzero(breaks[1:] & (label >= 0)).astype(np.int32) + 1
    return Spans.plain(start, end, label[start], labels)
