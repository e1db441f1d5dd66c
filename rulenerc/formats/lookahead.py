"""Answers questions about a whole file while it is read block by block.

How a file writes its tags shows only where its first entities are, which may be far from its head. A block that needs
to know has the file read a second time, from the start and only as far as needed. All blocks then get the same answer,
whatever their size and on any thread.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from threading import Lock, RLock
from typing import Generic, TypeVar

from rulenerc.diagnostics import RulenercError

MAX_KEPT_BYTES = 16 << 20
_Block = TypeVar("_Block")


class Lookahead(Generic[_Block]):
    """Remembers what the first blocks of a file show. Each call of `blocks` reads the file from its start."""

    def __init__(self, blocks: Callable[[], Iterable[_Block]]) -> None:
        self._blocks, self._lock = blocks, RLock()
        self._answers: dict[Hashable, list[str]] = {}

    def first(self, question: Hashable, find: Callable[[_Block], list[str]], limit: int) -> list[str]:
        """Return the first `limit` values that `find` gives for the blocks in turn. `question` names `find`."""
        with self._lock:
            if question not in self._answers:
                found: list[str] = []
                with suppress(RulenercError):  # the main reading reports it, with its line
                    for block in self._blocks():
                        found += find(block)
                        if len(found) >= limit:
                            break
                self._answers[question] = found[:limit]
            return self._answers[question]


class ReplayablePipe:
    """Keeps the first `MAX_KEPT_BYTES` of a pipe, which cannot be opened again, for several readers."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._lock = pieces, Lock()
        self._kept: list[bytes] = []
        self._size = 0
        self._failure: RulenercError | None = None

    def beginning(self) -> Iterator[bytes]:
        """Yield the pieces that are kept."""
        for number in count():
            with self._lock:
                if number == len(self._kept) and not self._keep_another():
                    return
            yield self._kept[number]

    def whole(self) -> Iterator[bytes]:
        """Yield every piece. Only one reader may do so."""
        yield from self.beginning()
        if self._failure:
            raise self._failure
        yield from self._pieces

    def _keep_another(self) -> bool:
        try:
            if self._size >= MAX_KEPT_BYTES or (piece := next(self._pieces, None)) is None:
                return False
        except RulenercError as failure:
            self._failure = failure
            return False
        self._kept.append(piece)
        self._size += len(piece)
        return True
