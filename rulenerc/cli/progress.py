"""Shows one line of progress, on a terminal only, and only once a run has lasted a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FIRST_AFTER_SECONDS = 1.0
_EVERY_SECONDS = 0.2


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Give a function that shows its text as the progress line, and clear that line at the end."""
    due, shown = time.monotonic() + _FIRST_AFTER_SECONDS, ""

    def replace_with(text: str) -> None:
        # Spaces erase the old text, because the classic console of Windows shows escape sequences as text.
        print(f"\r{' ' * len(shown)}\r{text}", end="", file=sys.stderr, flush=True)

    def show(text: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due and sys.stderr.isatty():
            replace_with(text)
            due, shown = time.monotonic() + _EVERY_SECONDS, text

    try:
        yield show
    finally:
        if shown:
            replace_with("")
