"""Unicode's properties of characters, in a table that kernels can read, and what they say about whole words.

Filling the table would take a second, so a character is looked up when it is first met. A kernel notes the characters
that the table lacks, and is then run again:

    table = CharacterTable.for_texts(count)
    some_kernel(texts, count, table, results)
    if table.add_missing(): ...  # the results are not valid yet
"""

from __future__ import annotations

from unicodedata import category, normalize

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.native.growing import mapped_zeros
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import copy
from rulenerc.tuples import NamedTuple

UPPER, LOWER, TITLE, ALPHABETIC, DIGIT, ALPHANUMERIC, SPACE = (1 << bit for bit in range(7))  # as `str` tests them
IN_RUNS = 1 << 7  # with its neighbors of this kind, it forms one piece (see `pieces.py`)
UNSTABLE = 1 << 8  # normalizing may change a text that has it
_KNOWN = 1 << 9
STARTS_UPPER, STARTS_LOWER, ALL_UPPER = 1 << 10, 1 << 11, 1 << 12  # only words have these

INVISIBLE = "\N{SOFT HYPHEN}\N{WORD JOINER}"
_MARKS = ("Mn", "Mc", "Me")
_FIRST_JAMO = 0x1100  # below Hangul's letters, and among the symbols, only marks combine with an earlier character
_SYMBOLS = range(0x1E00, 0x3000)
# Thai and Lao, Myanmar, Khmer, kana, and the Chinese characters.
_UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)  # fmt: skip
_MAX_CODE_POINT = 0x10FFFF
_MAX_MISSING_BITS = 14
_SHAPE_UPPER, _SHAPE_LETTER, _SHAPE_DIGIT = b"Xx9"
_FLAGS = mapped_zeros((_MAX_CODE_POINT + 1,), np.int32)


class CharacterTable(NamedTuple):
    """The flags of each code point, and a hash table in which a kernel notes, plus 1, those that have none yet."""

    flags: Ints
    missing: Ints
    missing_mask: int

    @staticmethod
    def for_texts(count: int) -> CharacterTable:
        """Return the table for one run of a kernel over this many texts."""
        size = 1 << min(count.bit_length() + 4, _MAX_MISSING_BITS)
        return CharacterTable(_FLAGS, np.zeros(size, np.int32), size - 1)

    def add_missing(self) -> bool:
        """Look up the characters that the kernel noted, and tell whether there were any."""
        if not np.count_nonzero(self.missing):
            return False
        for code in (self.missing[self.missing > 0] - 1).tolist():
            self.flags[code] = character_flags(chr(code))
        return True


def character_flags(character: str) -> int:
    """Return the flags of one character."""
    code, kind = ord(character), category(character)
    is_unspaced = code >= _UNSPACED[0][0] and any(first <= code <= last for first, last in _UNSPACED)
    # Combining marks, and invisible characters such as Persian's zero-width non-joiner, belong to their word.
    in_runs = (character.isalnum() or kind in (*_MARKS, "Cf")) and not is_unspaced
    may_combine = kind in _MARKS or (code >= _FIRST_JAMO and code not in _SYMBOLS)
    return (
        _KNOWN
        | UPPER * character.isupper()
        | LOWER * character.islower()
        | TITLE * (kind == "Lt")
        | ALPHABETIC * character.isalpha()
        | DIGIT * character.isdigit()
        | ALPHANUMERIC * character.isalnum()
        | SPACE * character.isspace()
        | IN_RUNS * in_runs
        | UNSTABLE * (may_combine or character in INVISIBLE or normalize("NFC", character) != character)
    )


def word_flags(words: Ranges) -> Ints:
    """Return for each word the flags that any of its characters has, with those that only words have."""
    flags = np.empty(len(words.starts), np.int32)
    while True:
        _join_flags(words, len(flags), table := CharacterTable.for_texts(len(flags)), flags)
        if not table.add_missing():
            return flags


def shapes(words: Ranges) -> Ranges:
    """Return each word with X for a run of capitals, x for other letters and 9 for digits. "McCoy's" is XxXx'x."""
    count = len(words.starts)
    data, offsets = np.empty(int((words.ends - words.starts).sum()), np.uint8), np.zeros(count + 1, np.int32)
    while True:
        _write_shapes(words, count, table := CharacterTable.for_texts(count), data, offsets)
        if not table.add_missing():
            return Ranges(data, offsets[:-1], offsets[1:])


@subroutine
def read_character(table: CharacterTable, data: Bytes, at: int, end: int) -> tuple[int, int, int]:
    """Return the code point and the flags of the character at an offset of UTF-8 text, and the offset after it."""
    code, at = i64(data[at]), at + 1
    if code >= 0x80:  # the first byte gives the length, and each further one six bits
        last = min(end, at + 1 + (code >= 0xE0) + (code >= 0xF0))
        code &= 0x3F >> (last - at)
        while at < last:
            code, at = (code << 6) | (data[at] & 0x3F), at + 1
        code = min(code, _MAX_CODE_POINT)
    flags = i64(table.flags[code])
    if not flags:
        table.missing[code & table.missing_mask] = code + 1
    return code, flags, at


@kernel
def _join_flags(words: Ranges, count: int, table: CharacterTable, joined: Ints) -> int:
    for word in range(count):
        at, end, first, found = i64(words.starts[word]), i64(words.ends[word]), 0, 0
        while at < end:
            _, flags, at = read_character(table, words.data, at, end)
            first, found = first or flags, found | flags
        found |= STARTS_UPPER * (first & UPPER != 0) | STARTS_LOWER * (first & LOWER != 0)
        joined[word] = found | ALL_UPPER * (found & (UPPER | LOWER | TITLE) == UPPER)
    return 0


@kernel
def _write_shapes(words: Ranges, count: int, table: CharacterTable, shaped: Bytes, offsets: Ints) -> int:
    used = 0
    for word in range(count):
        at, end, previous = i64(words.starts[word]), i64(words.ends[word]), -1
        while at < end:
            start = at
            shape, flags, at = read_character(table, words.data, at, end)
            if flags & (UPPER | ALPHABETIC | DIGIT):
                shape = _SHAPE_UPPER if flags & UPPER else _SHAPE_LETTER if flags & ALPHABETIC else _SHAPE_DIGIT
                if shape != previous:
                    shaped[used], used = shape, used + 1
            elif shape != previous:
                used = copy(words.data, start, at, shaped, used)
            previous = shape
        offsets[word + 1] = used
    return used
