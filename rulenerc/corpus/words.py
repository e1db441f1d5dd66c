"""Holds many values of a column, as bytes for kernels or as text for Python.

A Python object for each word would be slow. So many words are kept as one text with NULs between them, and a single
call of a string method, such as `lower`, transforms them all.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.characters import word_flags
from rulenerc.native.interner import SEPARATOR, Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import copy

FEW = 32  # up to this many words are decoded one by one
_Value = TypeVar("_Value")


class Words:
    """An immutable sequence of strings that converts, on demand, between byte ranges and text."""

    def __init__(self, words: Ranges | Sequence[str] | str, count: int = 0) -> None:
        """Take byte ranges, a sequence of strings, or a NUL-separated text with the `count` of its words."""
        self._ranges = words if isinstance(words, Ranges) else None
        self._text = None if isinstance(words, Ranges) else words
        self._count = count or len(words.starts if isinstance(words, Ranges) else words)
        self._cache: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        text = self._decoded()
        return iter(self.cached(list, lambda: text.split(SEPARATOR)) if isinstance(text, str) else text)

    def cached(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """Return what `make` gives, calling it only the first time that `key` is used on these words."""
        found: _Value = self._cache[key] if key in self._cache else self._cache.setdefault(key, make())
        return found

    def mapped(self, function: Callable[[str], str]) -> Words:
        """Apply a function to each word. It may get a NUL-separated text, and must treat its words separately."""
        if function not in self._cache:
            old = self._decoded()
            new = function(old) if isinstance(old, str) else list(map(function, old))
            self._cache[function] = None if new == old else Words(new, self._count)
        return self._cache[function] or self

    @property
    def ranges(self) -> Ranges:
        """Return the words as UTF-8 bytes."""
        if self._ranges is None:
            text = self._decoded()
            self._ranges = Ranges.of_separated(text) if isinstance(text, str) else Ranges.of_texts(text)
        return self._ranges

    def flags(self) -> Ints:
        """Return each word's flags, as `characters.word_flags` gives them."""
        return self.cached(word_flags, lambda: word_flags(self.ranges))

    def lengths(self) -> Ints:
        """Return each word's length in characters."""
        lengths = np.empty(self._count, np.int32)
        _count_characters(self.ranges, self._count, lengths)
        return lengths

    def cut(self, characters: int | Ints | Longs, from_end: bool = False) -> tuple[Ranges, Ranges]:
        """Cut each word that many characters from its start, or from its end, and return the two sides."""
        data, starts, ends = self.ranges
        cuts = np.full(self._count, characters, np.int32)
        _find_cuts(self.ranges, self._count, from_end, cuts)
        return Ranges(data, starts, cuts), Ranges(data, cuts, ends)

    def _decoded(self) -> Sequence[str] | str:
        """Return the words as one NUL-separated text or, if they are few or hold NULs, as a list."""
        if self._text is None:
            data, starts, ends = self.ranges
            if self._count > FEW:
                joined = np.empty(int((ends - starts).sum()) + self._count, np.uint8)
                _join(self.ranges, self._count, joined)
                if len(joined) - np.count_nonzero(joined) == self._count:  # no word has a NUL of its own
                    self._text = str(joined[:-1].data, "utf-8", "surrogatepass")
                    return self._text
            view, bounds = data.data, zip(starts.tolist(), ends.tolist(), strict=True)
            self._text = [str(view[start:end], "utf-8", "surrogatepass") for start, end in bounds]
        return self._text


@subroutine
def _starts_character(byte: int) -> bool:
    """Tell whether this is no continuation byte of UTF-8, which has the form 10xxxxxx."""
    return (byte & 0xC0) != 0x80


@kernel
def _join(words: Ranges, count: int, joined: Bytes) -> int:
    """Copy the words into one buffer, with a NUL after each."""
    data, starts, ends = words.data, words.starts, words.ends
    at = 0
    for word in range(count):
        at = copy(data, i64(starts[word]), i64(ends[word]), joined, at)
        joined[at], at = 0, at + 1
    return at


@kernel
def _count_characters(words: Ranges, count: int, lengths: Ints) -> int:
    data, starts, ends = words.data, words.starts, words.ends
    for word in range(count):
        length = 0
        for at in range(starts[word], ends[word]):
            length += _starts_character(data[at])
        lengths[word] = length
    return 0


@kernel
def _find_cuts(words: Ranges, count: int, from_end: int, cuts: Ints) -> int:
    """Replace each number of characters in `cuts` with the byte offset of that cut."""
    data, starts, ends = words.data, words.starts, words.ends
    for word in range(count):
        start, end, remaining = i64(starts[word]), i64(ends[word]), i64(cuts[word])
        at, limit, step = (end, start, -1) if from_end else (start, end, 1)
        while remaining and at != limit:
            at += step
            remaining -= at == end or _starts_character(data[at])
        cuts[word] = at
    return 0
