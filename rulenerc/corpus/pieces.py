"""Cuts text into pieces, so that a name can be compared with tokens however either was tokenized.

A piece is a run of letters and digits, or any other single character except white space. "McDonald's" has the pieces
McDonald, ' and s, whether it is written as one token or as "McDonald" and "'s". In scripts without spaces, such as
Chinese and Thai, each character is a piece.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.characters import IN_RUNS, SPACE, CharacterTable, character_flags, read_character
from rulenerc.native.interner import SEPARATOR, Ranges
from rulenerc.native.kernel import i64, kernel
from rulenerc.tuples import NamedTuple


class Pieces(NamedTuple):
    """The pieces of some texts. Text t has `texts[offsets[t]:offsets[t + 1]]`."""

    offsets: Ints
    texts: Ranges


def pieces_of(text: str) -> list[str]:
    """Return the pieces of one text."""
    runs = [(kind, "".join(run)) for kind, run in groupby(text, _kind) if kind != SPACE]
    return [piece for kind, run in runs for piece in ([run] if kind == IN_RUNS else run)]


def spelling(pieces: Iterable[str]) -> str:
    """Join pieces, with a space only where two of them would otherwise become one."""
    text = ""
    for piece in pieces:
        text += f" {piece}" if text and _kind(text[-1]) == _kind(piece[0]) == IN_RUNS else piece
    return text


def respaced(texts: str) -> str:
    """Return the `spelling` of each of some NUL-separated texts."""
    if texts.split(maxsplit=1) == [texts]:
        return texts
    return SEPARATOR.join(
        text if text.split() == [text] else spelling(pieces_of(text)) for text in texts.split(SEPARATOR)
    )


def cut(texts: Ranges) -> Pieces:
    """Return the pieces of many texts."""
    count = len(texts.starts)
    offsets, capacity = np.zeros(count + 1, np.int32), 4 * count
    while True:
        pieces = Ranges(texts.data, np.empty(capacity, np.int32), np.empty(capacity, np.int32))
        used = _cut(texts, count, table := CharacterTable.for_texts(count), Pieces(offsets, pieces), capacity)
        if table.add_missing():
            continue
        if used <= capacity:
            return Pieces(offsets, Ranges(texts.data, pieces.starts[:used], pieces.ends[:used]))
        capacity = used


@cache
def _kind(character: str) -> int:
    return character_flags(character) & (SPACE | IN_RUNS)


@kernel
def _cut(texts: Ranges, count: int, table: CharacterTable, pieces: Pieces, capacity: int) -> int:
    """Write as many pieces as fit, and return how many there are."""
    used = 0
    for text in range(count):
        at, end, previous = i64(texts.starts[text]), i64(texts.ends[text]), 0
        while at < end:
            start = at
            _, flags, at = read_character(table, texts.data, at, end)
            if not flags & SPACE:
                if not flags & previous & IN_RUNS:
                    used += 1
                    if used <= capacity:
                        pieces.texts.starts[used - 1] = start
                if used <= capacity:
                    pieces.texts.ends[used - 1] = at
            previous = flags
        pieces.offsets[text + 1] = used
    return used
