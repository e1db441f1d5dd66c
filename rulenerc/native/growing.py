"""Arrays that grow for as long as a vocabulary does."""

from __future__ import annotations

import mmap
import threading
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_LARGE_BYTES = 1 << 18


def lasting_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """A large one has pages of its own. They take memory only once written, and leave no hole in the heap."""
    size = prod(shape) * np.dtype(dtype).itemsize
    if size < _LARGE_BYTES:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def with_capacity(old: NDArray[Any], used: int, rows: int) -> NDArray[Any]:
    larger = lasting_zeros((rows, *old.shape[1:]), old.dtype)
    larger[:used] = old[:used]
    return larger


class GrowableArray:
    """Rows once written stay valid in the arrays that readers hold."""

    def __init__(self) -> None:
        self.rows: NDArray[Any] = np.empty(0, np.int32)
        self.used = 0
        self.lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return self.rows[: self.used].nbytes

    def extend(self, new: NDArray[Any], spare: int = 0) -> None:
        """Leaves at least `spare` rows that a kernel may read past the end."""
        end = self.used + len(new)
        if end + spare > len(self.rows):
            self.rows = with_capacity(self.rows if self.used else new, self.used, 4 * end + spare)
        self.rows[self.used : end] = new
        self.used = end
