"""Steps that a processor does in a few instructions, and that numba does not find in a loop.

Each body says what the step does. In a kernel, `lowering.py` puts portable LLVM code in its place.
"""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Longs

LANES = 64


def _bits(flags: list[bool]) -> int:
    return int.from_bytes(sum(flag << bit for bit, flag in enumerate(flags)).to_bytes(8), signed=True)


def lowest_bit(mask: int) -> int:
    """The number of the lowest bit that is set, or 64."""
    return (mask & -mask).bit_length() - 1 if mask else 64


def bit_count(mask: int) -> int:
    return (mask % 2**64).bit_count()


def eight_bytes(data: Bytes, at: int) -> int:
    """As one number, the first byte lowest."""
    return int.from_bytes(data[at : at + 8].tobytes(), "little", signed=True)


def bytes_within(data: Bytes, at: int, low: int, high: int) -> int:
    """A bit for each of the next 64 bytes that lies from `low` to `high`."""
    return _bits([low <= byte <= high for byte in data[at : at + LANES].tolist()])


def fields_within(words: Longs, at: int, mask: int, low: int, extent: int) -> int:
    """A bit for each of the next 64 words whose bits in `mask` are `low` or at most `extent` more, unsigned."""
    return _bits([((word & mask) - low) % 2**64 <= extent % 2**64 for word in words[at : at + LANES].tolist()])


def prefetch(array: NDArray[Any], at: int) -> int:
    """Asks for this element to be brought into the cache, without waiting for it."""
    return 0


def add_eight(target: Floats, at: int, source: Floats, start: int) -> int:
    target[at : at + 8] += source[start : start + 8]
    return 0


def copy(source: Bytes, start: int, end: int, target: Bytes, at: int) -> int:
    """Returns where the copy ends."""
    target[at : at + end - start] = source[start:end]
    return at + end - start
