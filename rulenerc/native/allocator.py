"""Tells glibc's allocator when freed memory will be needed again, and when not. Other allocators are left alone."""

import ctypes
import sys

import numpy as np

_HEAP_BYTES = 24 << 20  # more than a usual block and its arrays take, and within the 32 MB to which glibc adapts


def reuse_freed_memory() -> None:
    """Let each block reuse the memory of the one before it. Fresh pages would take a sixth of the time of a run.

    glibc returns freed memory to the system once there is twice as much as the largest array freed so far, so the
    first array raises that limit. The second then lies in this thread's heap, for which NumPy asks for huge pages.
    Neither is written to, so they take no memory.
    """
    for _ in range(2):
        np.empty(_HEAP_BYTES, np.uint8)


def release_freed_memory() -> None:
    """Return to the system what is free in the middle of the heaps, which glibc would otherwise keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
