"""Shows one line of progress, on a terminal only, and only once a run has lasted a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FIRST_AFTER_SECONDS = 1.0
_EVERY_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Give a function that shows its text as the progress line, and clear that line at the end."""
    due, shown = time.monotonic() + _FIRST_AFTER_SECONDS, False

    def show(text: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due and sys.stderr.isatty():
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)
            due, shown = time.monotonic() + _EVERY_SECONDS, True

    try:
        yield show
    finally:
        if shown:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
