"""Options and output for the commands that list passages of a corpus.

A listing may be as long as the corpus, and cannot be printed before the last batch is done: the widths of its columns
depend on all rows, and a run that fails should print nothing. So its rows wait in a `Spool`.
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

from rulenerc.diagnostics import printable
from rulenerc.evaluate.tables import aligned_lines

MAX_COLUMN_WIDTH = 60
_ITEMS_PER_CHUNK = 5000


def count(text: str) -> int:
    """Parse an argument that must be a whole number."""
    if not text.isdecimal() or len(text) > 9:
        raise ArgumentTypeError("expected a whole number, such as 10")
    return int(text)


def add_context_option(parser: ArgumentParser) -> None:
    """Add the option `--context`."""
    parser.add_argument("--context", type=count, default=5, metavar="N", help="show N words on each side (default: 5)")


class Spool:
    """A list of JSON values that overflows into a temporary file. It is filled first, and then read once."""

    def __init__(self) -> None:
        self._last_chunk: list[Any] = []
        self._file: IO[str] | None = None

    def append(self, item: Any) -> None:
        """Add an item at the end."""
        self._last_chunk.append(item)
        if len(self._last_chunk) == _ITEMS_PER_CHUNK:
            from tempfile import TemporaryFile

            self._file = self._file or TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
            print(json.dumps(self._last_chunk), file=self._file)
            self._last_chunk = []

    def chunks(self) -> Iterator[list[Any]]:
        """Yield the items in order, some thousands at a time."""
        if self._file:
            with self._file as file:
                file.seek(0)
                yield from map(json.loads, file)
        yield self._last_chunk

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.chunks())

    def __bool__(self) -> bool:
        return bool(self._file or self._last_chunk)


def print_lines(lines: Iterable[str]) -> None:
    """Print lines as UTF-8 in any locale, like the files that they quote."""
    sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in lines)
    sys.stdout.buffer.flush()


def print_rows(rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> bool:
    """Print rows in columns, and return whether there were any. The columns numbered in `right` are right-aligned."""
    spool, widest = Spool(), list[str]()
    for row in rows:
        spool.append(row)
        widest = [new if len(new) > len(old) else old for old, new in zip(widest or row, row, strict=True)]
    for chunk in spool.chunks():
        # The widest cells are formatted with every chunk, so that all chunks get the same widths.
        _, *lines = aligned_lines([widest, *chunk], right, MAX_COLUMN_WIDTH)
        print_lines(printable(line).rstrip() for line in lines)
    return bool(spool)
