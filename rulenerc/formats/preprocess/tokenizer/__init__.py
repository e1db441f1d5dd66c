"""Splits raw text into paragraphs, sentences and tokens, by the lists in its language's file.

Kernels do the work on the text's UTF-8 bytes, without the interpreter's lock: `characters.py` classifies the bytes,
`paragraphs.py` judges the line breaks, and `scanner.py` finds tokens and sentences with the tables of `rules.py`.

Every decision is local. So a long text can be tokenized in parts that end between sentences, if each part is given
`CONTEXT_CHARACTERS` of the text on either side.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.language import Language
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import warn
from rulenerc.formats.chunks import count_bytes
from rulenerc.formats.preprocess.tokenizer import characters, scanner
from rulenerc.formats.preprocess.tokenizer.paragraphs import MAX_WRAPPED_LINE, paragraph_starts
from rulenerc.formats.preprocess.tokenizer.rules import rules_of
from rulenerc.native.interner import Ranges, check_offset
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import LANES, bit_count, bytes_within
from rulenerc.tuples import NamedTuple

CONTEXT_CHARACTERS = 2 * (MAX_WRAPPED_LINE + 1) + scanner.MAX_LOOKAHEAD  # not counting blanks
BLANK = f"[{characters.BLANKS}]"
# A hyphen at the end of a line, with the line break. The letter or digit after it is captured.
LINE_END_HYPHEN = f"[{characters.HYPHENS}{characters.SOFT_CHARACTERS}](?:(?!\n){BLANK})*+\n{BLANK}*+(?=(\\w))"
_BLANK_LINE = "\n\n"


class TokenizedText(NamedTuple):
    """The words of a text, with their character offsets and their lines, counted from 0.

    `sentences` holds offsets into the words, with a closing one. Any column but `form` may be missing.
    """

    starts: Longs
    ends: Longs
    sentences: Longs
    columns: dict[str, Ranges]
    lines: Ints | None = None  # if they came at little cost

    @staticmethod
    def of_offsets(text: str, starts: Longs, ends: Longs, sentences: Longs) -> TokenizedText:
        """Return the words that these characters of the text spell."""
        data = _encoded(text)[0]
        offsets = np.flatnonzero(data & 0xC0 != 0x80).astype(np.int32)
        forms = Ranges(data, offsets[starts], offsets[ends])
        return TokenizedText(starts, ends, sentences, {"form": _unwrapped(forms, _line_numbers(forms))})

    def between(self, start: int, end: int) -> TokenizedText:
        """Return the words that start within these characters, with offsets that count from `start`."""
        first, last = self.starts.searchsorted([start, end]).tolist()
        inner = self.sentences[(self.sentences > first) & (self.sentences < last)]
        sentences = np.concatenate(([first], inner, [last])) - first if first < last else np.zeros(1, np.int64)
        columns = {
            name: Ranges(data, starts[first:last], ends[first:last])
            for name, (data, starts, ends) in self.columns.items()
        }
        starts, ends = self.starts[first:last] - start, self.ends[first:last] - start
        return TokenizedText(starts, ends, sentences, columns, None if self.lines is None else self.lines[first:last])


def tokenize(
    text: str, language: Language, by_lines: bool = False, breaks: Sequence[int] = (), first: int = 0
) -> TokenizedText:
    """Split text into tokens and sentences. With `by_lines`, each line is a paragraph.

    Each offset in `breaks` has the effect of a blank line. The `first` characters are only context, and must end with a
    sentence; offsets include them, and lines do not.
    """
    rules, (separated, added) = rules_of(language), _with_blank_lines(text, breaks)
    data, size = _encoded(separated)
    kinds = rules.characters.classify(data, size)
    start = _encoded(separated[: first + len(_BLANK_LINE) * sum(offset < first for offset in {*breaks})])[1]
    paragraphs = paragraph_starts(data, kinds, by_lines)
    bounds = np.concatenate(([start], paragraphs[paragraphs > start], [size]), dtype=np.int32)
    forms, sentences = _scanned(scanner.Text(data, kinds, rules), bounds)
    _warn_of_unspaced_script(kinds, forms.starts[sentences[:-1]])
    firsts, lasts = (_character_offsets(data, side, separated.isascii(), added) for side in forms[1:])
    lines = _line_numbers(forms)
    own_lines = None if len(added) else lines - count_bytes(data, start, ord("\n"), ord("\n"))
    return TokenizedText(firsts, lasts, sentences, {"form": _unwrapped(forms, lines)}, own_lines)


def find_paragraphs(text: str, by_lines: bool, breaks: Sequence[int]) -> list[int]:
    """Return the offsets at which `tokenize` starts paragraphs, other than at the start of the text."""
    separated, added = _with_blank_lines(text, breaks)
    data, size = _encoded(separated)
    starts = paragraph_starts(data, rules_of(Language()).characters.classify(data, size), by_lines)
    offsets: list[int] = _character_offsets(data, starts, False, added).tolist()
    return offsets


def without_line_breaks(text: str) -> str:
    """Join words broken at a line's end: `Ham-` and `burg` by a soft hyphen, `Coca-` and `Cola` by their own."""
    return re.sub(LINE_END_HYPHEN, lambda found: "\xad" if found[1].islower() else found[0][0], text)


def _scanned(text: scanner.Text, paragraphs: Ints) -> tuple[Ranges, Longs]:
    """Return the tokens, and the offsets of the sentences among them."""
    starts, ends, sentences = (np.empty(len(text.kinds), np.int32) for _ in range(3))
    found = scanner.Found(starts, ends, sentences, np.zeros(1, np.int32))
    count = scanner.scan(text, paragraphs, len(paragraphs) - 1, found)
    forms = Ranges(text.data, starts[:count].copy(), ends[:count].copy())
    return forms, sentences[: found.sentence_count[0] + 1].astype(np.int64)


def _with_blank_lines(text: str, breaks: Sequence[int]) -> tuple[str, Longs]:
    """Return the text with a blank line at each break, and where each of those ends in the result."""
    ordered = sorted({*breaks})
    separated = _BLANK_LINE.join(text[start:end] for start, end in pairwise((0, *ordered, len(text))))
    return separated, np.array(ordered, np.int64) + len(_BLANK_LINE) * np.arange(1, len(ordered) + 1)


def _encoded(text: str) -> tuple[Bytes, int]:
    """Return the text as UTF-8 with some padding, so that kernels may read ahead, and its size without that."""
    data = text.encode("utf-8", "surrogatepass")
    check_offset(len(data) + LANES, "bytes of text")
    return np.frombuffer(data + bytes(LANES), np.uint8), len(data)


def _character_offsets(data: Bytes, offsets: Ints, is_ascii: bool, added: Longs) -> Longs:
    """Turn ascending byte offsets into character offsets in the text without the `added` blank lines."""
    counted = (offsets if is_ascii else offsets - _counts_before(data, offsets, 0x80, 0xBF)).astype(np.int64)
    return counted - len(_BLANK_LINE) * added.searchsorted(counted, "right") if len(added) else counted


def _line_numbers(forms: Ranges) -> Ints:
    return _counts_before(forms.data, forms.starts, ord("\n"), ord("\n"))


def _unwrapped(forms: Ranges, lines: Ints) -> Ranges:
    """Return the forms with those that run over the end of a line put on one. `lines` are where they start."""
    broken = np.flatnonzero(_counts_before(forms.data, forms.ends, ord("\n"), ord("\n")) != lines)
    if not len(broken):
        return forms
    joined, starts, ends = Words(forms.at(broken)).mapped(without_line_breaks).ranges, forms.starts, forms.ends
    check_offset(len(forms.data) + len(joined.data), "bytes of text")
    starts[broken], ends[broken] = joined.starts + len(forms.data), joined.ends + len(forms.data)
    return Ranges(np.concatenate((forms.data, joined.data)), starts, ends)


def _warn_of_unspaced_script(kinds: Bytes, sentence_starts: Ints) -> None:
    """Warn if a sentence is in such a script. A name that is only quoted in it, within other text, does no harm."""
    if count_bytes(kinds, len(kinds), characters.UNSPACED, characters.UNSPACED) and len(sentence_starts):
        unspaced = np.add.reduceat(kinds == characters.UNSPACED, sentence_starts, dtype=np.int32)
        spaced = np.add.reduceat(
            (kinds >= characters.UPPER) & (kinds < characters.EXTEND), sentence_starts, dtype=np.int32
        )
        if (unspaced > 2 * spaced + 1).any():
            message = "some text is in a script without spaces, such as Chinese or Thai, which is not split into words"
            warn(message, hint="to find names in it, give a --tagger for its language")


def _counts_before(data: Bytes, offsets: Ints, low: int, high: int) -> Ints:
    """Count the bytes from `low` to `high` before each offset. The data must be padded."""
    counts = np.empty(len(offsets), np.int32)
    _count_before(data, low, high, offsets, len(offsets), counts)
    return counts


@kernel
def _count_before(data: Bytes, low: int, high: int, offsets: Ints, size: int, counts: Ints) -> int:
    at = total = 0
    for row in range(size):
        offset = i64(offsets[row])
        if offset < at:  # only the tokens that a file lists can be out of order
            at = total = 0
        while at + LANES <= offset:
            at, total = at + LANES, total + bit_count(bytes_within(data, at, low, high))
        counts[row] = total + bit_count(bytes_within(data, at, low, high) & ((1 << (offset - at)) - 1))
    return 0
