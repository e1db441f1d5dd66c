"""What the commands that list passages share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Collection, Iterable, Sequence

from rulenerc.diagnostics import printable

_WIDEST = 60  # a longer cell juts out, so that it does not widen every row


def count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise ArgumentTypeError("expected a whole number, such as 10")
    return int(text)


def add_context_option(parser: ArgumentParser) -> None:
    parser.add_argument("--context", type=count, default=5, metavar="N", help="words on each side (default: 5)")


def print_lines(lines: Iterable[str]) -> None:
    """As UTF-8 in any locale, like the files that they quote."""
    sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in lines)
    sys.stdout.buffer.flush()


def print_rows(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> None:
    """In columns, which are set left unless their numbers are in `right`."""
    widths = [min(_WIDEST, max(map(len, column))) for column in zip(*rows, strict=True)]
    pads = [str.rjust if at in right else str.ljust for at in range(len(widths))]
    padded = ((pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)) for row in rows)
    print_lines(printable("  ".join(cells)).rstrip() for cells in padded)
