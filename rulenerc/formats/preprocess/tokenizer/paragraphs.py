"""Tells the line breaks that end a paragraph from those that only wrap a line.

A blank line always ends one. So does the break before an item of a list. Otherwise, a line that starts with a
lower-case letter continues the paragraph, and any other starts a new one if the text was evidently not wrapped there:

    Storm hits Oslo                                               <- a headline: the next word would have fitted
    Norway's capital was closed on Monday, said the mayor, Anne   <- a full line, so the name goes on
    Lindboe. These towns are also cut off:

Each decision consults at most two lines on either side of the break, and only their first `MAX_WRAPPED_LINE`
characters. A length counts each run of spaces as one character, and leaves out indentation.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.formats.chunks import count_bytes
from rulenerc.formats.preprocess.tokenizer.characters import DIGIT, END, EXTEND, LOWER, NEWLINE, SPACE
from rulenerc.native.kernel import kernel

MAX_WRAPPED_LINE = 150
MIN_WRAPPED_LINE = 50  # few texts are wrapped more narrowly
_BULLETS = [int.from_bytes(mark.encode(), "little") for mark in "-*+#•◦▪‣●■·"]
_MAX_ITEM_DIGITS = 3
_START, _LENGTH, _WORD_END, _WORD_LENGTH = range(4)  # what is measured of a line, and of its first word
_MEASURES = 4


def paragraph_starts(data: Bytes, kinds: Bytes, by_lines: bool) -> Ints:
    """Return the byte offsets of the first characters of all paragraphs after the first line."""
    count = count_bytes(kinds, len(kinds), NEWLINE, NEWLINE) + 1
    if count == 1:
        return np.zeros(0, np.int32)
    lines = np.zeros((count + 2, _MEASURES), np.int32)  # with a blank line at either end
    _measure_lines(kinds, lines[1:])
    starts, lengths, word_ends, word_lengths = lines.T
    earlier, before, after, later = slice(0, -3), slice(1, -2), slice(2, -1), slice(3, None)
    has_text = lengths > 0
    if by_lines:
        return starts[after][has_text[after]]

    first_kinds, is_followed = kinds[starts], word_lengths < lengths
    first_words = data[starts[:, None] + np.arange(4)].view("<u4")[:, 0] % 256 ** np.minimum(
        word_ends - starts, 4, dtype=np.int64
    )
    is_bullet = is_followed & (word_lengths == 1) & (first_words[:, None] == _BULLETS).any(axis=1)
    last_bytes = data[word_ends - 1]
    is_numbered = is_followed & (first_kinds == DIGIT) & (word_lengths <= _MAX_ITEM_DIGITS + 1)
    is_numbered &= (last_bytes == ord(".")) | (last_bytes == ord(")"))
    is_item = is_bullet[after] | is_numbered[after] & (is_numbered[before] | is_numbered[later])

    is_lower, is_long = has_text & (first_kinds == LOWER), lengths > MAX_WRAPPED_LINE
    needed = lengths[before] + 1 + word_lengths[after]  # the width at which the next word would have fitted
    width = np.maximum(lengths[earlier], lengths[after])
    is_heading = (width >= MIN_WRAPPED_LINE) & (3 * needed <= 2 * np.minimum(width, MAX_WRAPPED_LINE))
    is_list = (needed < MIN_WRAPPED_LINE) & (has_text[earlier] | has_text[later])
    is_list &= ~(is_lower[earlier] | is_lower[before] | is_lower[later])
    is_unwrapped = ~is_lower[after] & (is_long[before] | is_long[after] | is_heading | is_list)
    found: Ints = starts[after][has_text[after] & (~has_text[before] | is_item | is_unwrapped)]
    return found


@kernel
def _measure_lines(kinds: Bytes, lines: Ints) -> int:
    at = row = 0
    while True:
        while END < kinds[at] <= SPACE:
            at += 1
        lines[row + _START], length = at, 0
        while kinds[at] > NEWLINE:
            length, at = length + (kinds[at] != EXTEND), at + 1
        lines[row + _WORD_END], lines[row + _WORD_LENGTH] = at, length
        while kinds[at] != NEWLINE and kinds[at] != END:
            # A gap counts when the word after it starts. The sum has no branch, which would be unpredictable.
            length += (kinds[at] > NEWLINE) * ((kinds[at] != EXTEND) + (kinds[at - 1] <= SPACE))
            at += 1
        lines[row + _LENGTH] = length
        if kinds[at] == END:
            return 0
        at, row = at + 1, row + _MEASURES
