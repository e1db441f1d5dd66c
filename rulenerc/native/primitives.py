"""Steps that a processor does in a few instructions, and that numba does not find in a loop.

Each body says what the step does in Python. In a kernel, `lowering.py` puts portable LLVM code in its place.
"""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Longs

LANES = 64


def _bits(flags: list[bool]) -> int:
    """Pack 64 flags into a signed number, the first flag lowest."""
    return int.from_bytes(sum(flag << bit for bit, flag in enumerate(flags)).to_bytes(8), signed=True)


def lowest_bit(mask: int) -> int:
    """Return the index of the lowest bit that is set, or 64 if none is."""
    return (mask & -mask).bit_length() - 1 if mask else 64


def bit_count(mask: int) -> int:
    """Count the bits that are set in a 64-bit number."""
    return (mask % 2**64).bit_count()


def eight_bytes(data: Bytes, at: int) -> int:
    """Read eight bytes as one little-endian number."""
    return int.from_bytes(data[at : at + 8].tobytes(), "little", signed=True)


def bytes_within(data: Bytes, at: int, low: int, high: int) -> int:
    """Return a bitset of those of the next 64 bytes that are from `low` to `high`."""
    return _bits([low <= byte <= high for byte in data[at : at + LANES].tolist()])


def fields_within(words: Longs, at: int, mask: int, low: int, extent: int) -> int:
    """Return a bitset of those of the next 64 words where `low <= word & mask <= low + extent`, unsigned."""
    return _bits([((word & mask) - low) % 2**64 <= extent % 2**64 for word in words[at : at + LANES].tolist()])


def prefetch(array: NDArray[Any], at: int) -> int:
    """Ask the processor to bring this element into its cache, without waiting for it."""
    return 0


def add_eight(target: Floats, at: int, source: Floats, start: int) -> int:
    """Add eight numbers of `source`, from `start` on, to those of `target` from `at` on."""
    target[at : at + 8] += source[start : start + 8]
    return 0


def copy(source: Bytes, start: int, end: int, target: Bytes, at: int) -> int:
    """Copy `source[start:end]` to `target` at `at`, and return where the copy ends."""
    target[at : at + end - start] = source[start:end]
    return at + end - start
