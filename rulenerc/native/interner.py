"""A hash table that numbers byte strings in the order in which it first meets them.

It uses open addressing, and is at most half full. A slot is `hash << 32 | code + 1`, with a hash of 31 bits, or 0 if
it is empty, so growing never reads the strings again. The strings lie end to end in one array, the arena.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.diagnostics import RulenercError, error
from rulenerc.native.forking import delaying_fork
from rulenerc.native.growing import with_capacity
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import copy, eight_bytes, prefetch
from rulenerc.tuples import NamedTuple

SEPARATOR = "\0"
MAX_OFFSET = 2**31 - 1  # offsets and codes have 32 bits
MAX_SLICE_BYTES = 16 << 20
_FEW_TEXTS = 64  # more than this are encoded as one text
_CODE_BITS = 0xFFFFFFFF
_PREFETCH_NEAR, _PREFETCH_FAR = 16, 128  # strings
_SLOTS_IN_CPU_CACHE = 16384


def check_offset(highest: int, what: str) -> None:
    """Refuse a size that 32-bit offsets cannot reach. `what` names its unit, as in "bytes of text"."""
    if highest > MAX_OFFSET:
        message = f"cannot handle {highest:,} {what} at once"
        raise error(message, hint=f"the limit is {MAX_OFFSET:,}; split the input into smaller parts")


class Ranges(NamedTuple):
    """Byte strings as slices of one buffer: string i is `data[starts[i]:ends[i]]`.

    The data b"NewYork" with the starts [0, 3] and the ends [3, 7] holds "New" and "York". Slices may overlap.
    """

    data: Bytes
    starts: Ints
    ends: Ints

    @staticmethod
    def of_texts(texts: Sequence[str]) -> Ranges:
        """Encode the texts as UTF-8."""
        if len(texts) > _FEW_TEXTS:
            ranges = Ranges.of_separated(SEPARATOR.join(texts))
            if len(ranges.starts) == len(texts):  # no text has a NUL of its own
                return ranges
        if (joined := "".join(texts)).isascii():
            data, sizes = joined.encode(), map(len, texts)
        else:
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
            data, sizes = b"".join(encoded), map(len, encoded)
        check_offset(len(data), "bytes of text")
        bounds = np.fromiter(accumulate(sizes, initial=0), np.int32, len(texts) + 1)
        return Ranges(np.frombuffer(data, np.uint8), bounds[:-1], bounds[1:])

    @staticmethod
    def of_separated(text: str) -> Ranges:
        """Encode a text in one call, and return the strings between its NULs."""
        data = np.frombuffer(f"{SEPARATOR}{text}{SEPARATOR}".encode("utf-8", "surrogatepass"), np.uint8)
        check_offset(len(data), "bytes of text")
        separators = np.flatnonzero(data == 0).astype(np.int32)
        return Ranges(data, separators[:-1] + 1, separators[1:])

    @staticmethod
    def of_rows(matrix: NDArray[Any], groups: Ints | None = None) -> Ranges:
        """Return the bytes of each row, or of each run of rows between the offsets in `groups`. No row is empty."""
        check_offset(matrix.nbytes, "bytes of token features")
        width = matrix.shape[1] * matrix.itemsize
        bounds = np.arange(0, matrix.nbytes + 1, width, dtype=np.int32) if groups is None else groups * width
        return Ranges(np.ascontiguousarray(matrix).view(np.uint8), bounds[:-1], bounds[1:])

    @staticmethod
    def slices_of_rows(matrix: NDArray[Any], groups: Ints | None = None) -> Iterator[Ranges]:
        """Yield what `of_rows` gives for a matrix of any size, in one slice or more. No group is cut."""
        if matrix.nbytes <= MAX_SLICE_BYTES:
            yield Ranges.of_rows(matrix, groups)
            return
        bounds = np.arange(len(matrix) + 1, dtype=np.int32) if groups is None else groups
        first, slice_rows = 0, MAX_SLICE_BYTES // matrix[0].nbytes
        while first < len(bounds) - 1:
            last_row = min(int(bounds[first]) + slice_rows, len(matrix))
            end = max(first + 1, int(bounds.searchsorted(np.int32(last_row), "right")) - 1)
            yield Ranges.of_rows(matrix[bounds[first] : bounds[end]], bounds[first : end + 1] - bounds[first])
            first = end

    def at(self, rows: NDArray[Any]) -> Ranges:
        """Return the strings at these indices."""
        return Ranges(self.data, self.starts.take(rows), self.ends.take(rows))

    def checked(self) -> Ranges:
        """Return these ranges with contiguous offsets, or raise an error if one is not within the buffer."""
        own = Ranges(self.data, *(np.ascontiguousarray(offsets, np.int32) for offsets in self[1:]))
        if (row := _first_outside(own, own.data.size, own.checked_count())) >= 0:
            raise own.outside_error(row)
        return own

    def checked_count(self) -> int:
        """Return the number of strings, after the checks that take no pass over them."""
        count = len(self.starts)
        if count != len(self.ends) or self.data.size > MAX_OFFSET:
            check_offset(self.data.size, "bytes of text")
            raise error(f"byte ranges have {count:,} starts but {len(self.ends):,} ends")
        return count

    def outside_error(self, row: int) -> RulenercError:
        """Return the error for a string that is not within the buffer."""
        return error(f"bytes {self.starts[row]} to {self.ends[row]} are not within a text of {self.data.size:,} bytes")


class StringTable(NamedTuple):
    """The arrays of an interner. The string with code c is `arena[offsets[c]:offsets[c + 1]]`."""

    slots: Longs
    offsets: Ints
    arena: Bytes


class LiveTable(NamedTuple):
    """A StringTable with the sizes that a kernel cannot read from its arrays. It is replaced whole when it grows."""

    slots: Longs
    offsets: Ints
    arena: Bytes
    slot_count: int
    arena_size: int
    used: Longs  # its one element is the number of strings


class Interner:
    """Gives each distinct byte string a code, counting from 0. Threads may share one."""

    def __init__(self, frozen: StringTable | None = None) -> None:
        """Start with the strings of a frozen table, or with none."""
        slots, offsets, arena = frozen or (np.zeros(256, np.int64), np.zeros(129, np.int32), np.empty(1024, np.uint8))
        self.lock = threading.RLock()
        self._used = np.array([len(offsets) - 1 if frozen else 0], np.int64)
        self.table = LiveTable(slots, offsets, arena, len(slots), len(arena), self._used)

    def __len__(self) -> int:
        return self._used.item()

    @property
    def nbytes(self) -> int:
        """Estimate the memory in use. The arena's spare capacity takes none."""
        table = self.table
        return table.slots.nbytes + table.offsets.nbytes + table.arena_size // 2

    def intern(self, ranges: Ranges) -> Ints:
        """Return each string's code, adding the strings that are new."""
        count, data_size = ranges.checked_count(), ranges.data.size
        codes, done = np.empty(count, np.int32), 0
        with delaying_fork(), self.lock:
            while True:
                done = _intern(self.table, True, ranges, data_size, done, count, codes)
                if done == count:
                    return codes
                if done < 0:
                    raise ranges.outside_error(~done)
                self._grow(int(ranges.ends[done] - ranges.starts[done]))

    def ranges(self, codes: Ints) -> Ranges:
        """Return the strings that have these codes."""
        table = self.table
        return Ranges(table.arena, table.offsets.take(codes), table.offsets[1:].take(codes))

    def codes(self, ranges: Ranges) -> Ints:
        """Return each string's code, or -1 for a string that was never added."""
        codes = np.empty(ranges.checked_count(), np.int32)
        done = _intern(self.table, False, ranges, ranges.data.size, 0, len(codes), codes)
        if done < 0:
            raise ranges.outside_error(~done)
        return codes

    def frozen(self) -> StringTable:
        """Return the table without its spare capacity, for storing it and for lookups only."""
        slots, offsets, arena = self.table[:3]
        return StringTable(slots, offsets[: len(self) + 1], arena[: offsets[len(self)]])

    def _grow(self, needed: int) -> None:
        """Make space for one more string of `needed` bytes."""
        slots, offsets, arena = self.table[:3]
        used = int(offsets[len(self)])
        if used + needed >= len(arena):
            check_offset(used + needed, "bytes of distinct values")
            arena = with_capacity(arena, used, min(4 * (used + needed) + 8, MAX_OFFSET + 1))
        if 2 * len(self) >= len(slots):
            larger = np.zeros(2 * len(slots), np.int64)  # all of it is written, and the heap has its pages already
            _rehash(slots, len(slots), larger)
            slots, offsets = larger, with_capacity(offsets, len(offsets), len(slots) + 1)
        self.table = LiveTable(slots, offsets, arena, len(slots), len(arena), self._used)


@subroutine
def _load_word(data: Bytes, at: int) -> np.uint64:
    return np.uint64(eight_bytes(data, at))


@subroutine
def mix(state: np.uint64, word: np.uint64) -> np.uint64:
    """Add eight bytes to the state of a multiplicative hash."""
    product = (state ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return product ^ (product >> np.uint64(32))


@subroutine
def _tail(data: Bytes, start: int, end: int) -> np.uint64:
    """Return the last eight bytes, or fewer. Reading back from the end avoids a loop of unpredictable length."""
    word = np.uint64(0)
    if end >= 8 and end > start:
        return _load_word(data, end - 8) >> np.uint64(8 * max(0, 8 - (end - start)))
    for at in range(start, end):
        word |= np.uint64(data[at]) << np.uint64(8 * (at - start))
    return word


@subroutine
def _hash(data: Bytes, start: int, end: int) -> int:
    state, at = mix(np.uint64(0), np.uint64(end - start)), start
    while at < end - 8:
        state, at = mix(state, _load_word(data, at)), at + 8
    return i64(mix(mix(state, _tail(data, start, end)), np.uint64(0)) >> np.uint64(33))


@subroutine
def _same(arena: Bytes, stored: int, data: Bytes, start: int, size: int) -> bool:
    at = 0
    while at < size - 8:
        if _load_word(arena, stored + at) != _load_word(data, start + at):
            return False
        at += 8
    return bool(_tail(arena, stored, stored + size) == _tail(data, start, start + size))


@subroutine
def _slot(table: LiveTable, data: Bytes, start: int, end: int, hashed: int) -> int:
    """Return the slot that holds the string, or the empty one where it belongs."""
    slots, offsets, size = table.slots, table.offsets, table.slot_count
    slot = hashed & (size - 1)
    while slots[slot]:
        if slots[slot] >> 32 == hashed:
            code = (slots[slot] & _CODE_BITS) - 1
            if offsets[code + 1] - offsets[code] == end - start and _same(
                table.arena, i64(offsets[code]), data, start, end - start
            ):
                break
        slot = (slot + 1) & (size - 1)
    return slot


@subroutine
def find_code(table: LiveTable, data: Bytes, start: int, end: int) -> int:
    """Return the code of the string `data[start:end]`, or -1. This is for other modules' kernels."""
    return i64((table.slots[_slot(table, data, start, end, _hash(data, start, end))] & _CODE_BITS) - 1)


@subroutine
def _likely_code(slots: Longs, size: int, hashed: int) -> int:
    """Guess a hash's code without a branch, for prefetching."""
    first, second = slots[hashed & (size - 1)], slots[(hashed + 1) & (size - 1)]
    likely = first if first >> 32 == hashed else second
    return i64(max((likely & _CODE_BITS) - 1, 0) * (likely >> 32 == hashed))


@subroutine
def _is_outside(ranges: Ranges, row: int, data_size: int) -> bool:
    """Tell whether a range leaves the data. An empty range reads nothing, so it may lie anywhere."""
    start, end = i64(ranges.starts[row]), i64(ranges.ends[row])
    return (start | (end - start) | (data_size - end)) < 0 and start != end


@kernel
def _first_outside(ranges: Ranges, data_size: int, count: int) -> int:
    for row in range(count):
        if _is_outside(ranges, row, data_size):
            return row
    return -1


@kernel
def _intern(table: LiveTable, adding: int, ranges: Ranges, data_size: int, first: int, total: int, codes: Ints) -> int:
    """Write the codes of the rows from `first` to `total`, adding new strings if `adding`.

    Return how far it got before the table was full, or `~row` for a row outside the data.
    """
    slots, offsets, arena, size, count = table.slots, table.offsets, table.arena, table.slot_count, table.used
    data, starts, ends = ranges.data, ranges.starts, ranges.ends
    large = size > _SLOTS_IN_CPU_CACHE
    for item in range(first, total):
        if large and (item - first) % _PREFETCH_FAR == 0:
            ahead = min(total, item + _PREFETCH_FAR)
            for later in range(item, ahead):
                if _is_outside(ranges, later, data_size):
                    return ~later
                codes[later] = _hash(data, i64(starts[later]), i64(ends[later]))
                prefetch(slots, codes[later] & (size - 1))
            # A lookup reads three places in turn. Asking for each ahead of time lets the waits overlap.
            for later in range(item, ahead):
                prefetch(offsets, _likely_code(slots, size, i64(codes[later])))
            for later in range(item, ahead):
                prefetch(arena, offsets[_likely_code(slots, size, i64(codes[later]))])
        prefetch(data, starts[min(item + (_PREFETCH_FAR if large else _PREFETCH_NEAR), total - 1)])
        start, end = i64(starts[item]), i64(ends[item])
        if not large and _is_outside(ranges, item, data_size):
            return ~item
        hashed = i64(codes[item]) if large else _hash(data, start, end)
        slot = _slot(table, data, start, end, hashed)
        if not slots[slot] and adding:
            used = offsets[count[0]]
            if 2 * count[0] >= size or used + end - start >= table.arena_size:
                return item
            offsets[count[0] + 1] = copy(data, start, end, arena, used)
            count[0] += 1
            slots[slot] = (hashed << 32) | count[0]
        codes[item] = (slots[slot] & _CODE_BITS) - 1
    return total


@kernel
def _rehash(slots: Longs, size: int, doubled: Longs) -> int:
    for old in range(size):
        if slots[old]:
            slot = (slots[old] >> 32) & (2 * size - 1)
            while doubled[slot]:
                slot = (slot + 1) & (2 * size - 1)
            doubled[slot] = slots[old]
    return 0
