"""The distinct values of a column, with a cache of what has been computed about each of them.

Codes are given out in order, so a result for each code is an array that only needs extending when new values appear.
This is how a test is evaluated once for each distinct value, however many batches it is run on.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.characters import INVISIBLE, UNSTABLE
from rulenerc.corpus.words import FEW, Words
from rulenerc.native.forking import delaying_fork
from rulenerc.native.growing import GrowableArray
from rulenerc.native.interner import Interner, mix
from rulenerc.native.kernel import i64, kernel, subroutine

_MAX_BYTES = 100 << 20
_MEASURE_EVERY_SECONDS = 0.01
_MAX_CACHE_ITEMS = 1000
_MAX_BYTES_GAINED = 400 << 20
_MAX_ROW_SLOTS = 1 << 16
_Value = TypeVar("_Value")
_Integer = TypeVar("_Integer", np.int32, np.int64)


class Vocabulary(Interner):
    """The values of one column by their codes. All threads share it, as do grammars that run on the same columns."""

    def __init__(self, normalized: bool = True) -> None:
        super().__init__()
        self._normalized = normalized
        self._latest = threading.local()
        self._cache: dict[Hashable, Any] = {}
        self._bytes_for_one_grammar = 0

    def words(self, codes: Ints) -> Words:
        """Return the values that have these codes, in NFC without soft hyphens if the vocabulary is `normalized`."""
        words = Words(self.ranges(codes))
        if not self._normalized or (len(words) > FEW and not (words.flags() & UNSTABLE).any()):
            return words
        return words.mapped(_as_read)

    def between(self, first: int, end: int) -> Words:
        """Return the values of a range of codes. Many tests ask for the same range, so each thread keeps its last."""
        latest = self._latest
        if getattr(latest, "bounds", None) != (first, end):
            latest.words, latest.bounds = self.words(np.arange(first, end, dtype=np.int32)), (first, end)
        words: Words = latest.words
        return words

    def cached(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """Return what `make` gives, made once for each `key`. It must have `nbytes`, as it counts towards the size."""
        found: _Value | None = self._cache.get(key)
        return self._cache.setdefault(key, make()) if found is None else found

    def tabulated(self, key: Hashable, codes: Ints, compute: Callable[[int, int], Any]) -> NDArray[Any]:
        """Return the table named `key`, with a row for each code up to the highest of `codes`.

        `compute(first, end)` gives the rows of a range of codes, and is never asked for a code twice.
        """
        table: GrowableArray = self._cache.get(key) or self.cached(key, GrowableArray)
        if table.used < len(self) and len(codes) and table.used < (end := int(codes[codes.argmax()]) + 1):
            with delaying_fork(), table.lock:
                if table.used < end:
                    rows = compute(table.used, end)
                    table.extend(np.fromiter(rows, np.int32, len(rows)) if isinstance(rows, list) else rows)
        return table.rows

    def untabulated(self, key: Hashable) -> int:
        """Count the codes that have no row yet in the table named `key`."""
        return len(self) - (self._cache[key].used if key in self._cache else 0)

    def memoized(self, key: Hashable, codes: Ints, compute: Callable[[Ints], Any]) -> Ints:
        """Return the result of `compute`, a number of 0 or more, for each of the codes.

        Unlike with `tabulated`, `compute` gets only codes that are asked for, each once.
        """
        known = self.tabulated(key, codes, lambda first, end: np.full(end - first, -1, np.int32))
        results = known.take(codes)
        if len(results) and results[results.argmin()] < 0:
            with delaying_fork(), (table := self.cached(key, GrowableArray)).lock:
                if len(new := distinct(codes[table.rows.take(codes) < 0])):
                    table.rows[new] = compute(new)
                results = table.rows.take(codes)
        return results

    @property
    def nbytes(self) -> int:
        """Estimate the memory in use, with all that is cached."""
        return super().nbytes + sum(item.nbytes for item in list(self._cache.values()))

    def clear_cache_if_large(self) -> None:
        """Drop the cache if trying grammar after grammar has made it large. Never call this while one runs."""
        size = self.nbytes
        self._bytes_for_one_grammar = self._bytes_for_one_grammar or size
        if len(self._cache) > _MAX_CACHE_ITEMS or size > self._bytes_for_one_grammar + _MAX_BYTES_GAINED:
            self._cache.clear()
            self._latest = threading.local()
            self._bytes_for_one_grammar = 0


class Vocabularies(dict[str, Vocabulary]):
    """The vocabularies by column name, each created when it is first asked for."""

    _measured_at = 0.0

    def __missing__(self, column: str) -> Vocabulary:
        return self.setdefault(column, Vocabulary())  # atomic, so threads get the same one

    def renewed_if_full(self) -> Vocabularies:
        """Return these vocabularies, or empty ones if they have grown too large, as they do in a long run."""
        if time.monotonic() < self._measured_at + _MEASURE_EVERY_SECONDS:
            return self
        self._measured_at = time.monotonic()
        return Vocabularies() if sum(column.nbytes for column in list(self.values())) > _MAX_BYTES else self


def _as_read(text: str) -> str:
    """Return the text in NFC, without the soft hyphens and word joiners that a reader does not see."""
    for character in INVISIBLE:
        text = text.replace(character, "")
    return normalize("NFC", text)


def distinct(codes: NDArray[_Integer]) -> NDArray[_Integer]:
    """Return the distinct codes in order, as `np.unique` does, which is slower and imports `numpy.ma`."""
    ordered = np.sort(codes)
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered[first]


def repeated_rows(matrix: Longs, expected: int) -> tuple[Ints, Ints]:
    """Return a few rows that stand for all the rows of a matrix, and each row's number among those.

    The rows 7, 9, 7, 7 give ([0, 1], [0, 1, 0, 0]). This is much quicker than an interner, but not exact: a row may be
    listed again after another has displaced it from a hash table, which is sized for `expected` distinct rows.
    """
    count, width = matrix.shape
    firsts, numbers = np.empty(count, np.int32), np.empty(count, np.int32)
    slots = np.zeros(min(8 << min(count, expected).bit_length(), _MAX_ROW_SLOTS), np.int32)
    return firsts[: _number_rows(matrix, count, width, slots, len(slots) - 1, firsts, numbers)], numbers


@kernel
def _number_rows(matrix: Longs, count: int, width: int, slots: Ints, mask: int, firsts: Ints, numbers: Ints) -> int:
    if width == 1:  # With a constant width, the inner loops vanish.
        return _number_rows_of_width(matrix, count, 1, slots, mask, firsts, numbers)
    return _number_rows_of_width(matrix, count, width, slots, mask, firsts, numbers)


@subroutine
def _number_rows_of_width(
    matrix: Longs, count: int, width: int, slots: Ints, mask: int, firsts: Ints, numbers: Ints
) -> int:
    used = 0
    for row in range(count):
        hashed = np.uint64(0)
        for word in range(width):
            hashed = mix(hashed, np.uint64(matrix[row * width + word]))
        slot = i64(mix(hashed, np.uint64(0))) & mask
        number = i64(slots[slot]) - 1
        differences = i64(number < 0)
        for word in range(0 if differences else width):
            differences |= matrix[row * width + word] ^ matrix[firsts[number] * width + word]
        if differences:
            number, used = used, used + 1
            firsts[number], slots[slot] = row, used
        numbers[row] = number
    return used
