"""Makes `os.fork` wait until no other thread is in the middle of updating shared state.

A child process has only the thread that forked. A lock that another thread held would stay locked for ever, and a
table that it was filling would stay half filled. So every lock of the engine is taken like this:

    with delaying_fork(), table.lock:
        ...

Each thread has a guard of its own, so threads never wait for one another's, and a fork takes all the guards first.
Code under a guard must not wait for a thread that has yet to take its own.
"""

from __future__ import annotations

# Hooks run last-registered first. That of `logging` must come after ours, or it would hold a lock that numba needs
# while we wait for numba.
import logging  # noqa: F401
import os
import threading
from contextlib import AbstractContextManager
from weakref import WeakSet

_GUARDS: WeakSet[threading.RLock] = WeakSet()
_REGISTERING = threading.RLock()
_HELD: list[threading.RLock] = []


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.guard = threading.RLock()
        with _REGISTERING:
            _GUARDS.add(self.guard)


_THREAD = _ThreadState()


def delaying_fork() -> AbstractContextManager[object]:
    """Return a context, which may nest, during which no other thread forks."""
    return _THREAD.guard


def _take_guards() -> None:
    _REGISTERING.acquire()
    for guard in list(_GUARDS):
        guard.acquire()
        _HELD.append(guard)


def _release_guards() -> None:
    while _HELD:
        _HELD.pop().release()
    _REGISTERING.release()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_take_guards, after_in_parent=_release_guards, after_in_child=_release_guards)
