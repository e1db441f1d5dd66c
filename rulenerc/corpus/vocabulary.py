"""The distinct values of a column, and what has been worked out about each of them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints
from rulenerc.corpus.words import Words
from rulenerc.native.forking import delaying_fork
from rulenerc.native.growing import GrowableArray
from rulenerc.native.interner import Interner

_MAX_BYTES = 100 << 20
_WEIGH_EVERY_SECONDS = 0.01
_MAX_MEMOS = 1000
_MAX_BYTES_GAINED = 400 << 20
_NFC = partial(normalize, "NFC")
_Kept = TypeVar("_Kept")


class Vocabulary(Interner):
    """Shared by all threads, and by all grammars that run over the same columns."""

    def __init__(self, normalized: bool = True, as_spelled: bool = False) -> None:
        super().__init__()
        self._normalized = normalized and not as_spelled  # TRANSITIONAL
        self._latest = threading.local()
        self._kept: dict[Hashable, Any] = {}
        self._kept_for_one_grammar = 0  # bytes

    def words(self, codes: Ints) -> Words:
        """In NFC, unless they are to stay as spelled."""
        words = self._spelled(codes)
        return words.mapped(_NFC) if self._normalized else words

    def _spelled(self, codes: Ints) -> Words:
        return Words(self.ranges(codes))

    def between(self, first: int, end: int) -> Words:
        """Probe after probe asks about the same new codes, so each thread's last answer is kept."""
        latest = self._latest
        if getattr(latest, "bounds", None) != (first, end):
            latest.words, latest.bounds = self.words(np.arange(first, end, dtype=np.int32)), (first, end)
        words: Words = latest.words
        return words

    def cached(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        """Something that lives as long as these codes do. It must have `nbytes`."""
        found: _Kept | None = self._kept.get(key)
        return self._kept.setdefault(key, make()) if found is None else found

    kept = cached  # TRANSITIONAL

    def tabulated(self, key: Hashable, codes: Ints, compute: Callable[[int, int], Any]) -> NDArray[Any]:
        """A row for each code up to the highest of these. `compute` gives those from a first to an end, once ever."""
        table: GrowableArray = self._kept.get(key) or self.cached(key, GrowableArray)
        if table.used < len(self) and len(codes) and table.used < (end := int(codes[codes.argmax()]) + 1):
            with delaying_fork(), table.lock:
                if table.used < end:
                    rows = compute(table.used, end)
                    table.extend(np.fromiter(rows, np.int32, len(rows)) if isinstance(rows, list) else rows)
        return table.rows

    def untabulated(self, key: Hashable) -> int:
        return len(self) - (self._kept[key].used if key in self._kept else 0)

    def memoized(self, key: Hashable, codes: Ints, compute: Callable[[Ints], Any]) -> Ints:
        """A number of 0 or more for each code. `compute` sees only codes that are asked about, each once."""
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
        """Roughly, with all that it keeps."""
        return super().nbytes + sum(kept.nbytes for kept in list(self._kept.values()))

    def clear_cache_if_large(self) -> None:
        """For callers that try grammar after grammar; never while one runs."""
        size = self.nbytes
        self._kept_for_one_grammar = self._kept_for_one_grammar or size
        if len(self._kept) > _MAX_MEMOS or size > self._kept_for_one_grammar + _MAX_BYTES_GAINED:
            self._kept.clear()
            self._latest = threading.local()
            self._kept_for_one_grammar = 0

    forget_if_crowded = clear_cache_if_large  # TRANSITIONAL


class Vocabularies(dict[str, Vocabulary]):
    """A vocabulary for each column."""

    _weighed_at = 0.0

    def __missing__(self, column: str) -> Vocabulary:
        return self.setdefault(column, Vocabulary())  # atomic, so threads get the same one

    def renewed_if_full(self) -> Vocabularies:
        """A vocabulary never stops growing, so long runs start afresh now and then."""
        if time.monotonic() < self._weighed_at + _WEIGH_EVERY_SECONDS:
            return self
        self._weighed_at = time.monotonic()
        return Vocabularies() if sum(column.nbytes for column in list(self.values())) > _MAX_BYTES else self


def distinct(codes: Ints) -> Ints:
    """Like np.unique, which is slower on small integers and imports numpy.ma."""
    ordered = np.sort(codes)
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered[first]
