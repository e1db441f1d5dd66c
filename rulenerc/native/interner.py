"""A hash table that numbers byte strings in the order in which it first meets them.

Open addressing at half load. A slot holds 31 bits of the hash above the code plus one, so growing
never reads the strings again.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.diagnostics import RulenercError, error
from rulenerc.native.forking import delaying_fork
from rulenerc.native.growing import lasting_zeros, with_capacity
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import copy, eight_bytes, prefetch

SEPARATOR = "\0"
MAX_OFFSET = 2**31 - 1  # offsets and codes have 32 bits
MAX_SLICE_BYTES = 16 << 20
_FEW = 64
_CODE_BITS = 0xFFFFFFFF
_SOON, _AHEAD, _SLOTS_THAT_STAY_CACHED = 16, 128, 16384


def check_offset(highest: int, what: str) -> None:
    """Refuse a size that 32-bit offsets cannot reach. `what` names its unit, as in "bytes of text"."""
    if highest > MAX_OFFSET:
        message = f"cannot handle {highest:,} {what} at once"
        raise error(message, hint=f"the limit is {MAX_OFFSET:,}; split the input into smaller parts")


class Ranges(NamedTuple):
    """Byte strings, as stretches of one buffer."""

    data: Bytes
    starts: Ints
    ends: Ints

    @staticmethod
    def of_texts(texts: Sequence[str]) -> Ranges:
        if len(texts) > _FEW and len((ranges := Ranges.of_separated(SEPARATOR.join(texts))).starts) == len(texts):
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
        """The stretches between NULs, encoded in one call."""
        data = np.frombuffer(f"{SEPARATOR}{text}{SEPARATOR}".encode("utf-8", "surrogatepass"), np.uint8)
        check_offset(len(data), "bytes of text")
        partings = np.flatnonzero(data == 0).astype(np.int32)
        return Ranges(data, partings[:-1] + 1, partings[1:])

    @staticmethod
    def of_rows(matrix: NDArray[Any], groups: Ints | None = None) -> Ranges:
        """Each row's bytes, or those of each run of rows between the offsets in `groups`. Rows are not empty."""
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
        return error(f"bytes {self.starts[row]} to {self.ends[row]} are not within a text of {self.data.size:,} bytes")


class Table(NamedTuple):
    slots: Longs
    offsets: Ints
    arena: Bytes


class Interner:
    def __init__(self, frozen: Table | None = None) -> None:
        self.table = frozen or Table(np.zeros(256, np.int64), np.zeros(129, np.int32), np.empty(1024, np.uint8))
        self.lock = threading.RLock()
        self._count = np.array([len(frozen.offsets) - 1 if frozen else 0], np.int64)

    def __len__(self) -> int:
        return self._count.item()

    @property
    def nbytes(self) -> int:
        """Roughly: the arena has spare room that takes no memory."""
        slots, offsets, arena = self.table
        return slots.nbytes + offsets.nbytes + arena.nbytes // 2

    def intern(self, ranges: Ranges) -> Ints:
        count, data_size = ranges.checked_count(), ranges.data.size
        codes, done = np.empty(count, np.int32), 0
        with delaying_fork(), self.lock:
            while True:
                table = self.table
                done = _intern(
                    table, len(table.slots), len(table.arena), self._count, ranges, data_size, done, count, codes
                )
                if done == count:
                    return codes
                if done < 0:
                    raise ranges.outside_error(~done)
                self._grow(int(ranges.ends[done] - ranges.starts[done]))

    def ranges(self, codes: Ints) -> Ranges:
        _, offsets, arena = self.table
        return Ranges(arena, offsets.take(codes), offsets[1:].take(codes))

    def codes(self, ranges: Ranges) -> Ints:
        """-1 for a string that it has not met."""
        codes, table = np.empty(ranges.checked_count(), np.int32), self.table
        done = _intern(table, len(table.slots), -1, self._count, ranges, ranges.data.size, 0, len(codes), codes)
        if done < 0:
            raise ranges.outside_error(~done)
        return codes

    def frozen(self) -> Table:
        """The table without its spare room, for lookups only."""
        slots, offsets, arena = self.table
        return Table(slots, offsets[: len(self) + 1], arena[: offsets[len(self)]])

    def _grow(self, needed: int) -> None:
        slots, offsets, arena = self.table
        used = int(offsets[len(self)])
        if used + needed >= len(arena):
            check_offset(used + needed, "bytes of distinct values")
            arena = with_capacity(arena, used, min(4 * (used + needed) + 8, MAX_OFFSET + 1))
        if 2 * len(self) >= len(slots):
            larger = lasting_zeros((2 * len(slots),), np.int64)
            _rehash(slots, len(slots), larger)
            slots, offsets = larger, with_capacity(offsets, len(offsets), len(slots) + 1)
        self.table = Table(slots, offsets, arena)


@subroutine
def _eight(data: Bytes, at: int) -> np.uint64:
    return np.uint64(eight_bytes(data, at))


@subroutine
def mix(state: np.uint64, word: np.uint64) -> np.uint64:
    product = (state ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return product ^ (product >> np.uint64(32))


@subroutine
def _tail(data: Bytes, start: int, end: int) -> np.uint64:
    """The last eight bytes, or fewer. Reading back from the end spares a loop whose length cannot be predicted."""
    word = np.uint64(0)
    if end >= 8 and end > start:
        return _eight(data, end - 8) >> np.uint64(8 * max(0, 8 - (end - start)))
    for at in range(start, end):
        word |= np.uint64(data[at]) << np.uint64(8 * (at - start))
    return word


@subroutine
def _hash(data: Bytes, start: int, end: int) -> int:
    state, at = mix(np.uint64(0), np.uint64(end - start)), start
    while at < end - 8:
        state, at = mix(state, _eight(data, at)), at + 8
    return i64(mix(mix(state, _tail(data, start, end)), np.uint64(0)) >> np.uint64(33))


@subroutine
def _same(arena: Bytes, stored: int, data: Bytes, start: int, size: int) -> bool:
    at = 0
    while at < size - 8:
        if _eight(arena, stored + at) != _eight(data, start + at):
            return False
        at += 8
    return bool(_tail(arena, stored, stored + size) == _tail(data, start, start + size))


@subroutine
def _slot(table: Table, size: int, data: Bytes, start: int, end: int, hashed: int) -> int:
    """The slot that holds the string, or the empty one where it belongs."""
    slots, offsets, slot = table.slots, table.offsets, hashed & (size - 1)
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
def _likely_code(slots: Longs, size: int, hashed: int) -> int:
    """Without a branch, and so perhaps wrong."""
    first, second = slots[hashed & (size - 1)], slots[(hashed + 1) & (size - 1)]
    likely = first if first >> 32 == hashed else second
    return i64(max((likely & _CODE_BITS) - 1, 0) * (likely >> 32 == hashed))


@subroutine
def _is_outside(ranges: Ranges, row: int, data_size: int) -> bool:
    """An empty range reads nothing, so it may lie anywhere."""
    start, end = i64(ranges.starts[row]), i64(ranges.ends[row])
    return (start | (end - start) | (data_size - end)) < 0 and start != end


@kernel
def _first_outside(ranges: Ranges, data_size: int, count: int) -> int:
    for row in range(count):
        if _is_outside(ranges, row, data_size):
            return row
    return -1


@kernel
def _intern(
    table: Table,
    size: int,
    room: int,
    count: Longs,
    ranges: Ranges,
    data_size: int,
    first: int,
    total: int,
    codes: Ints,
) -> int:
    """Return how far it got before the table was full, or `~row` for a row outside the data.

    With a room of -1 it adds nothing.
    """
    slots, offsets, arena = table.slots, table.offsets, table.arena
    data, starts, ends = ranges.data, ranges.starts, ranges.ends
    large = size > _SLOTS_THAT_STAY_CACHED
    for item in range(first, total):
        if large and (item - first) % _AHEAD == 0:
            ahead = min(total, item + _AHEAD)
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
        prefetch(data, starts[min(item + (_AHEAD if large else _SOON), total - 1)])
        start, end = i64(starts[item]), i64(ends[item])
        if not large and _is_outside(ranges, item, data_size):
            return ~item
        hashed = i64(codes[item]) if large else _hash(data, start, end)
        slot = _slot(table, size, data, start, end, hashed)
        if not slots[slot] and room >= 0:
            used = offsets[count[0]]
            if 2 * count[0] >= size or used + end - start >= room:
                return item
            offsets[count[0] + 1] = copy(data, start, end, arena, used)
            count[0] += 1
            slots[slot] = hashed << 32 | count[0]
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
