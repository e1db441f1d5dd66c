"""Gives each byte of a UTF-8 text the kind of its character, so that later steps need not decode anything.

A byte that only continues a character is `EXTEND`, whether it is a continuation byte of UTF-8 or part of a combining
mark. So "Zé." is `UPPER LOWER EXTEND PERIOD` in NFC, and `UPPER LOWER EXTEND EXTEND PERIOD` in NFD.

The table of kinds is filled a page at a time, as texts need it, since all of Unicode would take most of a second.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping

import numpy as np

from rulenerc.arrays import Bytes
from rulenerc.native.growing import mapped_zeros
from rulenerc.native.kernel import i64, kernel

# The order matters: kinds up to NEWLINE separate tokens, and those from DIGIT on make up words.
END = 0  # of a paragraph; in the table, a character that is not classified yet
SOFT = 1  # a soft hyphen or a word joiner, which is nothing unless it is inside a word
SPACE, NEWLINE = 2, 3
COMMA, SEMICOLON, PERIOD, STOP = 4, 5, 6, 7  # a colon is a COMMA, and a STOP is any other end of a sentence
BRACKET, CLOSING_QUOTE, QUOTE, APOSTROPHE, UNDERSCORE = 8, 9, 10, 11, 12  # these may close a sentence
HYPHEN, LINK, AT, SLASH, OTHER = 13, 14, 15, 16, 17  # a LINK joins letters, as in AT&T
UNSPACED = 18  # a letter of a script that is written without spaces
DIGIT, UPPER, LOWER, CASELESS, EXTEND = 19, 20, 21, 22, 23

SOFT_CHARACTERS = "\xad\u2060"
HYPHENS = "-\u2010\u2011"
APOSTROPHES = "'’ʼ‘´"
# Besides white space: control characters, and invisible marks of width, byte order and writing direction.
SPACES = (
    "".join(map(chr, (*range(0x21), *range(0x7F, 0xA1), *range(0x2000, 0x200C), *range(0x2028, 0x2030))))
    + "\u1680\u200e\u200f\u205f\u2066\u2067\u2068\u2069\u3000\ufeff"
)
BLANKS = SPACES + SOFT_CHARACTERS

_LISTED = {
    SPACE: SPACES, SOFT: SOFT_CHARACTERS, NEWLINE: "\n", COMMA: ",:", SEMICOLON: ";，、；：،", PERIOD: ".", QUOTE: '"*',
    APOSTROPHE: APOSTROPHES, UNDERSCORE: "_", HYPHEN: HYPHENS, LINK: "&·", AT: "@", SLASH: "/", EXTEND: "\u200c\u200d",
}  # fmt: skip
_BY_CATEGORY = {
    "Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Lm": CASELESS, "Lo": CASELESS, "Nl": CASELESS, "Nd": DIGIT, "Mn": EXTEND,
    "Mc": EXTEND, "Me": EXTEND, "Pe": BRACKET, "Pi": QUOTE, "Pf": QUOTE,
}  # fmt: skip
_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO ", "KHMER", "MYANMAR", "TIBETAN")
_PAGE_BITS = 6
_PAGES = 1 << (21 - _PAGE_BITS)  # four bytes of UTF-8 hold 21 bits


class CharacterTable:
    """The kinds of characters in one language. Threads may share it."""

    def __init__(self, own_kinds: Mapping[str, int]) -> None:
        """`own_kinds` has the characters that the language's file classifies, such as its quotation marks."""
        self._listed = {**own_kinds, **{mark: kind for kind, marks in _LISTED.items() for mark in marks}}
        self._kinds = mapped_zeros((_PAGES << _PAGE_BITS,), np.uint8)
        self._fill(0)
        self._fill(1)

    def classify(self, data: Bytes, size: int) -> Bytes:
        """Return the kind of each of the first `size` bytes, which must be whole characters, and then an `END`."""
        kinds, missing = np.empty(size + 1, np.uint8), np.zeros(_PAGES, np.uint8)
        if _classify(data, size, self._kinds, kinds, missing):
            for page in np.flatnonzero(missing).tolist():
                self._fill(page)
            _classify(data, size, self._kinds, kinds, missing)
        return kinds

    def _fill(self, page: int) -> None:
        first, end = page << _PAGE_BITS, (page + 1) << _PAGE_BITS
        self._kinds[first:end] = [self._kind(chr(code)) for code in range(first, end)]

    def _kind(self, character: str) -> int:
        kind = self._listed.get(character) or _BY_CATEGORY.get(unicodedata.category(character), OTHER)
        is_unspaced = kind == CASELESS and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
        return UNSPACED if is_unspaced else kind


@kernel
def _classify(data: Bytes, size: int, table: Bytes, kinds: Bytes, missing: Bytes) -> int:
    """Write the kinds, and mark the pages of the table that are missing. Return whether there are any."""
    at = is_incomplete = 0
    while at < size:
        code, end = i64(data[at]), at + 1
        if code < 0x80:
            kinds[at] = table[code]
        else:
            following = 1 + (code >= 0xE0) + (code >= 0xF0)
            code, end = code & (0x3F >> following), min(end + following, size)
            for later in range(at + 1, end):
                code = code << 6 | data[later] & 0x3F
            kind = kinds[at] = table[code]
            for later in range(at + 1, end):
                kinds[later] = kind if kind <= NEWLINE else EXTEND
            if kind == END:
                missing[code >> _PAGE_BITS] = is_incomplete = 1
        at = end
    kinds[size] = END
    return is_incomplete
