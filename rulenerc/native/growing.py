"""Arrays that grow for as long as a vocabulary does."""

from __future__ import annotations

import mmap
import sys
import threading
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_LARGE_BYTES = 1 << 18


def mapped_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros for long-lived use.

    A large array is mapped apart from the heap. Its pages take memory only once written, and leave no hole when freed.
    """
    size = prod(shape) * np.dtype(dtype).itemsize
    if size < _LARGE_BYTES or sys.platform == "win32":  # Windows maps it by itself, and would reserve ours twice
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def with_capacity(old: NDArray[Any], used: int, rows: int) -> NDArray[Any]:
    """Return an array of that many rows that starts with the `used` rows of the old one."""
    larger = mapped_zeros((rows, *old.shape[1:]), old.dtype)
    larger[:used] = old[:used]
    return larger


class GrowableArray:
    """An array that is appended to, of which `rows[:used]` is filled.

    Writers hold `lock`. Readers need none, as rows once written stay valid in the arrays that they hold.
    """

    def __init__(self) -> None:
        self.rows: NDArray[Any] = np.empty(0, np.int32)
        self.used = 0
        self.lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        """Return the size of the filled rows."""
        return self.rows[: self.used].nbytes

    def extend(self, new: NDArray[Any], spare: int = 0) -> None:
        """Append rows, leaving at least `spare` more that a kernel may read past the end."""
        end = self.used + len(new)
        if end + spare > len(self.rows):
            self.rows = with_capacity(self.rows if self.used else new, self.used, 4 * end + spare)
        self.rows[self.used : end] = new
        self.used = end
