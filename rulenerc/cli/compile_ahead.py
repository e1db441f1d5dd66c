"""Shortens the first run, by compiling the matcher's kernels in a second process.

A run compiles each kernel when it first calls it, and numba uses one core. So once a run finds a kernel missing, a
helper starts on those that a run needs last. The two meet in the cache. The run never waits for the helper.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

from rulenerc import cache
from rulenerc.formats.stream import usable_cores
from rulenerc.native.kernel import compile_kernels
from rulenerc.native.link import BEFORE_COMPILING

MODULES = (
    "lexicon.trie", "engine.decisions.scalar", "engine.patterns.kernels", "engine.patterns.alphabet", "engine.overlap",
    "engine.encode.span_bits", "corpus.ordering", "engine.decisions.batched",
)  # fmt: skip


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Start the helper if a kernel must be compiled within this context, and stop it at the end."""

    def start() -> None:
        import subprocess

        BEFORE_COMPILING.remove(start)
        if usable_cores() > 1 and sys.executable and cache.check_writable():
            with suppress(OSError):  # the run then compiles everything itself
                quiet = subprocess.DEVNULL
                helper = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet
                )
                stack.callback(helper.wait)
                stack.callback(helper.terminate)

    with ExitStack() as stack:
        BEFORE_COMPILING.append(start)
        stack.callback(BEFORE_COMPILING.clear)
        yield


if __name__ == "__main__":
    for name in MODULES:
        compile_kernels(import_module(f"rulenerc.{name}"))
