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

from rulenerc.native.interner import Interner
from rulenerc.native.kernel import Ints

_MOST_BYTES = 150 << 20
_BYTES_PER_STRING = 70
_WEIGH_EVERY_SECONDS = 0.01
_MOST_MEMOS = 1000
_MOST_BYTES_GAINED = 400 << 20
_Kept = TypeVar("_Kept")


class _Memo:
    """A number for each code, or -1 until it is first asked for. Most are small, so it starts with a byte for each."""

    def __init__(self) -> None:
        self.known: NDArray[Any] = np.empty(0, np.int8)
        self.complete = 0  # all codes below this one are known
        self.lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return self.known.nbytes

    def make_room(self, count: int) -> None:
        if len(self.known) < count:
            self.known = np.concatenate((self.known, np.full(count * 3 // 2 - len(self.known), -1, np.int8)))

    def store(self, codes: Ints | slice, numbers: Any, widest: bool = False) -> None:
        numbers = np.fromiter(numbers, np.int32, len(numbers)) if isinstance(numbers, list) else numbers
        if self.known.dtype == np.int8 and (widest or numbers.max() > 127):
            self.known = self.known.astype(np.int32)
        self.known[codes] = numbers


class Vocabulary(Interner):
    """Shared by all threads, and by all grammars that run over the same columns."""

    def __init__(self) -> None:
        super().__init__()
        self._values: list[str] = []
        self._decoding = threading.Lock()
        self._last_derived: dict[Hashable, tuple[bytes, list[str]]] = {}
        self._kept: dict[Hashable, Any] = {}
        self._kept_for_one_grammar = 0  # bytes

    def values(self, codes: Ints) -> list[str]:
        """In NFC."""
        with self._decoding:
            with self.lock:
                count = len(self)
            self._values += map(partial(normalize, "NFC"), self.texts(len(self._values), count))
        return list(map(self._values.__getitem__, codes.tolist()))

    def derived(self, codes: Ints, derive: Callable[[list[str]], list[str]], derivation: Hashable) -> list[str]:
        """Probe after probe asks about the same new codes, so the last answer is kept. Callers must not change it."""
        if derivation is None and derive is not list:
            return derive(self.derived(codes, list, None))
        asked, last = codes.tobytes(), self._last_derived.get(derivation)
        if last is None or last[0] != asked:
            values = self.values(codes) if derivation is None else derive(self.derived(codes, list, None))
            last = self._last_derived[derivation] = asked, values
        return last[1]

    def kept(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        """Something that lives as long as these codes do. It must have `nbytes`."""
        found: _Kept | None = self._kept.get(key)
        return self._kept.setdefault(key, make()) if found is None else found

    def memoized(self, key: Hashable, codes: Ints, compute: Callable[[Ints], Any]) -> Ints:
        """A number of 0 or more for each code. `compute` sees each distinct code once, ever."""
        memo = self.kept(key, _Memo)
        if len(memo.known) < len(self):
            with memo.lock:
                memo.make_room(len(self))
        results = memo.known.take(codes)
        if not len(results) or results[results.argmin()] >= 0:
            return results.astype(np.int32, copy=False)
        with memo.lock:
            new = distinct(codes[memo.known.take(codes) < 0])
            if len(new):
                memo.store(new, compute(new))
            return memo.known.take(codes).astype(np.int32, copy=False)

    def tabulated(self, key: Hashable, compute: Callable[[Ints], Any]) -> Ints:
        """Like `memoized` for all the codes so far, which spares looking at a batch's."""
        memo = self.kept(key, _Memo)
        if memo.complete < len(self):
            with memo.lock:
                with self.lock:
                    count = len(self)
                memo.make_room(count)
                if memo.complete < count:
                    new = np.arange(memo.complete, count, dtype=np.int32)
                    memo.store(slice(memo.complete, count), compute(new), widest=True)
                    memo.complete = count
        return memo.known.astype(np.int32, copy=False)

    @property
    def nbytes(self) -> int:
        """Roughly, with all that it keeps."""
        strings = len(self._values) * _BYTES_PER_STRING + (len(self.table.arena) if self._values else 0)
        return super().nbytes + strings + sum(kept.nbytes for kept in list(self._kept.values()))

    def forget_if_crowded(self) -> None:
        """For callers that try grammar after grammar; never while one runs."""
        size = sum(kept.nbytes for kept in list(self._kept.values()))
        self._kept_for_one_grammar = self._kept_for_one_grammar or size
        if len(self._kept) > _MOST_MEMOS or size > self._kept_for_one_grammar + _MOST_BYTES_GAINED:
            self._kept.clear()
            self._kept_for_one_grammar = 0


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
        return Vocabularies() if sum(column.nbytes for column in list(self.values())) > _MOST_BYTES else self


def distinct(codes: Ints) -> Ints:
    """Like np.unique, which is slower on small integers and imports numpy.ma."""
    ordered = np.sort(codes)
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered[first]
