"""Some values of a column, as bytes for kernels or as text for Python, with no object for each until one is needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.native.interner import SEPARATOR, Ranges
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import copy

FEW = 32
_Kept = TypeVar("_Kept")


class Words:
    """Many words are one text, parted by NUL, so that a single call of a string method changes them all."""

    def __init__(self, words: Ranges | Sequence[str] | str, count: int = 0) -> None:
        """A parted text comes with the number of its words."""
        self._ranges = words if isinstance(words, Ranges) else None
        self._text = None if isinstance(words, Ranges) else words
        self._count = count or len(words.starts if isinstance(words, Ranges) else words)
        self._kept: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        text = self._decoded()
        return iter(self.cached(list, lambda: text.split(SEPARATOR)) if isinstance(text, str) else text)

    def cached(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        found: _Kept = self._kept[key] if key in self._kept else self._kept.setdefault(key, make())
        return found

    kept = cached  # TRANSITIONAL

    def mapped(self, change: Callable[[str], str]) -> Words:
        """`change` must treat the words of a parted text each on its own."""
        if change not in self._kept:
            old = self._decoded()
            new = change(old) if isinstance(old, str) else list(map(change, old))
            self._kept[change] = None if new == old else Words(new, self._count)
        return self._kept[change] or self

    @property
    def ranges(self) -> Ranges:
        if self._ranges is None:
            text = self._decoded()
            self._ranges = Ranges.of_separated(text) if isinstance(text, str) else Ranges.of_texts(text)
        return self._ranges

    def lengths(self) -> Ints:
        """In characters."""
        data, starts, ends = self.ranges
        lengths = np.empty(self._count, np.int32)
        _count_characters(data, starts, ends, self._count, lengths)
        return lengths

    def cut(self, characters: int | Ints | Longs, from_end: bool = False) -> tuple[Ranges, Ranges]:
        """What lies before and after a cut that many characters from each word's start, or from its end."""
        data, starts, ends = self.ranges
        cuts = np.full(self._count, characters, np.int32)
        _find_cuts(data, starts, ends, self._count, from_end, cuts)
        return Ranges(data, starts, cuts), Ranges(data, cuts, ends)

    def _decoded(self) -> Sequence[str] | str:
        if self._text is None:
            data, starts, ends = self.ranges
            if self._count > FEW:
                parted = np.empty(int((ends - starts).sum()) + self._count, np.uint8)
                _part(data, starts, ends, self._count, parted)
                if len(parted) - np.count_nonzero(parted) == self._count:  # no word has a NUL of its own
                    self._text = str(parted[:-1].data, "utf-8", "surrogatepass")
                    return self._text
            view, bounds = data.data, zip(starts.tolist(), ends.tolist(), strict=True)
            self._text = [str(view[start:end], "utf-8", "surrogatepass") for start, end in bounds]
        return self._text


@kernel
def _part(data: Bytes, starts: Ints, ends: Ints, count: int, parted: Bytes) -> int:
    at = 0
    for word in range(count):
        at = copy(data, i64(starts[word]), i64(ends[word]), parted, at)
        parted[at], at = 0, at + 1
    return at


@kernel
def _count_characters(data: Bytes, starts: Ints, ends: Ints, count: int, lengths: Ints) -> int:
    for word in range(count):
        length = 0
        for at in range(starts[word], ends[word]):
            length += data[at] & 0xC0 != 0x80
        lengths[word] = length
    return 0


@kernel
def _find_cuts(data: Bytes, starts: Ints, ends: Ints, count: int, from_end: int, cuts: Ints) -> int:
    """Turns numbers of characters into offsets."""
    for word in range(count):
        start, end, left = i64(starts[word]), i64(ends[word]), i64(cuts[word])
        at, limit, step = (end, start, -1) if from_end else (start, end, 1)
        while left and at != limit:
            at += step
            left -= at == end or data[at] & 0xC0 != 0x80
        cuts[word] = at
    return 0
