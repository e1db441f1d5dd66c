"""Labelled stretches of tokens, as parallel arrays, and their BIO tags."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Ints, Longs, Mask
from rulenerc.corpus.ordering import ordered
from rulenerc.diagnostics import error
from rulenerc.native.kernel import i64, kernel

OUTSIDE = "O"
_OPENING, _CLOSING = ("B", "S", "U"), ("E", "L", "S", "U")


class Spans(NamedTuple):
    """`end` is exclusive, and `label` indexes `labels`.

    `origin` numbers the rule that made the span, or the lexicon's entry; -1 if neither did.
    """

    start: Ints
    end: Ints
    label: Ints
    origin: Ints
    score: Floats
    labels: Sequence[str]

    @staticmethod
    def none() -> Spans:
        return Spans.of([])

    @staticmethod
    def of(triples: Iterable[tuple[int, int, str]]) -> Spans:
        rows = list(triples)
        numbers = {label: number for number, label in enumerate(sorted({label for _, _, label in rows}))}
        matrix = np.array([(start, end, numbers[label]) for start, end, label in rows], np.int32).reshape(-1, 3)
        start, end, label = matrix.T.copy()
        return Spans.plain(start, end, label, list(numbers))

    @staticmethod
    def plain(start: Ints, end: Ints, label: Ints, labels: Sequence[str]) -> Spans:
        return Spans(start, end, label, np.full(len(start), -1, np.int32), np.ones(len(start)), labels)

    @staticmethod
    def joined(parts: Sequence[Spans]) -> Spans:
        if len(parts) < 2:
            return parts[0] if parts else Spans.none()
        labels = sorted({label for part in parts for label in part.labels})
        fields = zip(*(part.with_labels(labels)[:-1] for part in parts), strict=True)
        return Spans._make((*map(np.concatenate, fields), labels))

    @property
    def size(self) -> int:
        return len(self.start)

    def triples(self) -> list[tuple[int, int, str]]:
        labels = map(self.labels.__getitem__, self.label.tolist())
        return list(zip(self.start.tolist(), self.end.tolist(), labels, strict=True))

    def at(self, rows: NDArray[Any] | slice) -> Spans:
        start, end, label, origin, score, labels = self
        if not isinstance(rows, slice) and rows.dtype == np.bool_:
            rows = np.flatnonzero(rows)  # once, rather than for each array
        return Spans(start[rows], end[rows], label[rows], origin[rows], score[rows], labels)

    def labelled(self, label: str) -> Spans:
        return self.at(self.label == (self.labels.index(label) if label in self.labels else -1))

    def with_labels(self, labels: Sequence[str]) -> Spans:
        """The same spans, numbered by a list that includes all their labels."""
        numbers = {label: number for number, label in enumerate(labels)}
        renumbered = np.array([numbers[label] for label in self.labels], np.int32)
        return self._replace(label=renumbered.take(self.label), labels=labels)

    def keys(self) -> Longs:
        """Numbers that order spans by their start, and then the longer first."""
        return bounds_key(self.start, self.end)

    def in_order(self, least: NDArray[Any] | None = None) -> Spans:
        """Sorted by `keys` and then by label, without repeats; of equal spans the first stays, or the least."""
        spans = self.with_labels(sorted(self.labels))
        return spans.at(ordered(spans.start, -spans.end, spans.label, distinct=True, least=least))

    def find(self, start: Ints, end: Ints) -> Longs:
        """Among spans sorted by `keys`, the first with each of these bounds, or -1."""
        keys, wanted = np.append(self.keys(), -1), bounds_key(start, end)
        rows = keys[:-1].searchsorted(wanted)
        return np.where(keys[rows] == wanted, rows, -1)

    def overlapping(self) -> bool:
        """For spans sorted by their start."""
        return bool((self.start[1:] < self.end[:-1]).any())

    def token_numbers(self) -> Longs:
        """The tokens of each span in turn."""
        return numbers_between(self.start, self.end)

    def cover(self, size: int) -> Mask:
        covered = np.zeros(size, np.bool_)
        start, end = np.ascontiguousarray(self.start), np.ascontiguousarray(self.end)
        if len(start) != len(end) or not _cover(start, end, len(start), covered.view(np.uint8), size):
            raise error(f"a span does not lie within the {size:,} tokens")
        return covered

    def clear_of(self, covered: Mask) -> Spans:
        before = np.concatenate(([0], covered.cumsum()))
        return self.at(before[self.end] == before[self.start])


def bounds_key(start: Ints, end: Ints) -> Longs:
    return ((start.astype(np.int64) + 1) << 32) - end


def numbers_between(starts: Ints, ends: Ints) -> Longs:
    sizes = ends - starts
    numbers: Longs = np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)
    return numbers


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
    """IOB2 tags of spans that do not overlap: a code for each token, and the tags, of which the first is O."""
    codes = np.zeros(size, np.int32)
    codes[spans.token_numbers()] = (2 * spans.label + 2).repeat(spans.end - spans.start)
    codes[spans.start] -= 1
    return codes, [OUTSIDE, *(f"{prefix}-{label}" for label in spans.labels for prefix in "BI")]


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix and label. A bare label goes on like `I-`."""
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
