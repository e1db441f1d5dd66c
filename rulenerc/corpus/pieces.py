"""Cuts text into pieces, so that a name can be compared with tokens however either was tokenized.

A piece is a run of letters and digits, or any other single character except white space. "McDonald's" has the pieces
McDonald, ' and s, whether it is written as one token or as "McDonald" and "'s". In scripts without spaces, such as
Chinese and Thai, each character is a piece.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple
from unicodedata import category

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.native.interner import SEPARATOR, Ranges
from rulenerc.native.kernel import i64, kernel

_UNKNOWN, _SPACE, _LETTER, _SINGLE = range(4)
_MAX_MISSING_BITS = 16
# Thai and Lao, Myanmar, Khmer, kana, and the Chinese characters.
_UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)  # fmt: skip
# The kind of each code point. Classifying them all would take a second, so each is classified when it is first met.
_KINDS = np.zeros(0x110000, np.uint8)


class Pieces(NamedTuple):
    """The pieces of some texts. Text t has `texts[offsets[t]:offsets[t + 1]]`."""

    offsets: Ints
    texts: Ranges


def pieces_of(text: str) -> list[str]:
    """Return the pieces of one text."""
    runs = [(kind, "".join(run)) for kind, run in groupby(text, _kind) if kind != _SPACE]
    return [piece for kind, run in runs for piece in ([run] if kind == _LETTER else run)]


def spelling(pieces: Iterable[str]) -> str:
    """Join pieces, with a space only where two of them would otherwise become one."""
    text = ""
    for piece in pieces:
        text += f" {piece}" if text and _kind(text[-1]) == _kind(piece[0]) == _LETTER else piece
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
        missing = np.zeros(1 << min(count.bit_length() + 6, _MAX_MISSING_BITS), np.int32)
        used = _cut(texts, count, _KINDS, missing, len(missing), Pieces(offsets, pieces), capacity)
        if 0 <= used <= capacity:
            return Pieces(offsets, Ranges(texts.data, pieces.starts[:used], pieces.ends[:used]))
        for code in (missing[missing > 0] - 1).tolist():
            _KINDS[code] = _kind(chr(code))
        capacity = max(capacity, used)


def _kind(character: str) -> int:
    if character.isspace():
        return _SPACE
    code = ord(character)
    if code >= _UNSPACED[0][0] and any(first <= code <= last for first, last in _UNSPACED):
        return _SINGLE
    # Combining marks, and invisible characters such as Persian's zero-width non-joiner, belong to their word.
    return _LETTER if character.isalnum() or category(character) in ("Mn", "Mc", "Me", "Cf") else _SINGLE


@kernel
def _cut(
    texts: Ranges, count: int, kinds: Bytes, missing: Ints, missing_size: int, pieces: Pieces, capacity: int
) -> int:
    """Write as many pieces as fit, and return how many there are.

    If some characters have no kind yet, return -1 and note them, plus 1, in `missing`. One may overwrite another there.
    """
    data, used, is_complete = texts.data, 0, True
    for text in range(count):
        at, end, previous = i64(texts.starts[text]), i64(texts.ends[text]), _SPACE
        while at < end:
            start, code = at, i64(data[at])
            at += 1
            if code >= 0x80:  # UTF-8: the first byte gives the length, and each further one six bits
                last = min(end, at + 1 + (code >= 0xE0) + (code >= 0xF0))
                code &= 0x3F >> (last - at)
                while at < last:
                    code, at = (code << 6) | (data[at] & 0x3F), at + 1
                code = min(code, 0x10FFFF)
            kind = i64(kinds[code])
            if kind == _UNKNOWN:
                missing[code & (missing_size - 1)], is_complete = code + 1, False
            elif kind != _SPACE:
                if kind != _LETTER or previous != _LETTER:
                    used += 1
                    if used <= capacity:
                        pieces.texts.starts[used - 1] = start
                if used <= capacity:
                    pieces.texts.ends[used - 1] = at
            previous = kind
        pieces.offsets[text + 1] = used
    return used if is_complete else -1
