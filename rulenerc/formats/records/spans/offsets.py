"""Finds out what a record's offsets count. Tools disagree, though only on some texts.

In "😊 Quito", the name starts at 2 for Python, Prodigy and Label Studio, which count code points. It starts at 3 for
doccano, which counts UTF-16 units as JavaScript does, unless its project is set to count grapheme clusters. Scripts
write all of these formats too, so the spans of each record decide: the unit wins under which they have the text that
they state, and start and end with words.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from unicodedata import normalize

import numpy as np

from rulenerc.formats.surface import from_utf16, utf16_length

CODE_POINTS, UTF16, GRAPHEMES = "code points", "UTF-16 units", "grapheme clusters"
_INSIDE_WORD = 2  # the cost of an edge there
_MISFIT = 1000  # the cost of a span that cannot be right, against 1 for an edge in an odd place
# Characters that some unit does not count as one: those beyond 16 bits, CR before LF, joiners and most combining marks.
_UNEVEN = "[\r\u0300-\u036f\u0483-\u1dff\u200d\u20d0-\u20ff\u3099\u309a\ufe00-\ufe2f\U00010000-\U0010ffff]"

Scale = Sequence[int]  # for each offset in some unit, including the text's end, the offset in code points
Stated = tuple[int, int, str | None]  # a span's offsets, and its text if the file has it


def is_even(text: str) -> bool:
    """Tell whether all units count this text alike."""
    return "\r" not in text if text.isascii() else not re.search(_UNEVEN, text)


def scale_of(text: str, unit: str) -> Scale:
    """Return the code point at each offset in this unit."""
    if unit == CODE_POINTS or is_even(text):
        return range(len(text) + 1)
    if unit == UTF16:
        return list(from_utf16(text, np.arange(utf16_length(text) + 1)).tolist())
    import regex

    return list(accumulate(map(len, regex.findall(r"\X", text)), initial=0))


def best_scale(text: str, spans: Sequence[Stated], usual_unit: str, padding: int = 0) -> Scale:
    """Return the scale that the spans fit best. The tool's usual unit wins a tie.

    The first `padding` characters may have been added after annotation, as a space after a comma in CSV often is.
    """
    best, lowest = scale_of(text, usual_unit), None
    for unit in dict.fromkeys((usual_unit, CODE_POINTS, UTF16, GRAPHEMES)):
        scale = best if unit == usual_unit else scale_of(text, unit)
        cost = sum(_cost(text, scale, *span) for span in spans)
        if lowest is None or cost < lowest:
            best, lowest = scale, cost
        if not lowest:
            break
    if padding and lowest:
        shifted = [padding + at for at in best_scale(text[padding:], spans, usual_unit)]
        costs = [_cost(text, shifted, *span) for span in spans]
        if max(costs) < _INSIDE_WORD and sum(costs) + len(costs) < lowest:  # so they all fit, and clearly better
            return shifted
    return best


def in_units(scale: Scale, offset: int) -> int:
    """Turn an offset in code points into the scale's unit."""
    return bisect_left(scale, offset)


def is_same_text(covered: str, stated: str) -> bool:
    """Compare letters and digits alone, since tools trim, escape and replace the rest in the text that they state."""
    return covered == stated or _letters(covered) == _letters(stated)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKC", text.replace("\\n", "")).casefold()))


def _cost(text: str, scale: Scale, start: int, end: int, stated: str | None) -> int:
    if not 0 <= start <= end < len(scale):
        return _MISFIT
    start, end = scale[start], scale[end]
    covered = text[start:end]
    if stated is not None:
        return 0 if covered == stated else 1 if is_same_text(covered, stated) else _MISFIT
    inside_words = sum(edge > 0 and edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in (start, end))
    before_mark = not is_even(text[end : end + 1]) and text[end] < "\u2000" and text[end] != "\r"
    return _INSIDE_WORD * (inside_words + before_mark) + (not covered[:1].isalnum()) + (not covered[-1:].strip())
