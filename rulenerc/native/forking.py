"""Makes `os.fork` wait until no other thread is in the middle of updating shared state.

A child process has only the thread that forked. A lock that another thread held would stay locked for ever, and a
table that it was filling would stay half filled. So every lock of the engine is taken like this:

    with delaying_fork(), table.lock:
        ...

Each thread has a guard of its own, so threads never wait for one another's, and a fork takes all the guards first.
Code under a guard must not wait for a thread that has yet to take its own.
"""

from __future__ import annotations

import functools
import os
import threading
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

from rulenerc import native

_Value = TypeVar("_Value")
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


class cached_property(functools.cached_property[_Value]):
    """A cached property that delays forks, as that of Python 3.11 holds a shared lock while it computes."""

    if not TYPE_CHECKING:  # the inherited overloads give the value's type

        def __get__(self, instance, owner=None):
            with delaying_fork():
                return super().__get__(instance, owner)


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
    if native.may_fork:
        # Hooks run last-registered first. That of `logging` must come after ours, or it would hold a lock that numba
        # needs while we wait for numba.
        import logging  # noqa: F401

    os.register_at_fork(before=_take_guards, after_in_parent=_release_guards, after_in_child=_release_guards)
