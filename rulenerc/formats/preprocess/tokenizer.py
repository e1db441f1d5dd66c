"""Splits raw text into paragraphs, sentences and tokens, by rules that suit most languages written with spaces.

One regular expression finds the tokens. Every decision is local: a token depends on no more than the next one's first
letter, and a paragraph on the lengths of two lines. So a long text can be tokenized in parts, given a little context.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from rulenerc.arrays import Longs
from rulenerc.corpus.language import read_yaml
from rulenerc.files import SHIPPED

MAX_WRAPPED_LINE = 150
BLANK = r"[\s\x00-\x1f\u200b\ufeff]"
_OTHER, _STOP, _CLOSER, _SMALL = range(4)  # kinds of token; no sentence starts with a small letter or a comma
_TOKEN = r"""
    (?:https?://|www\.) [^\s<>"]{0,2000} [\w/]
  | (?=[^\s.]{0,12}\.) (?: (?:\p{L}\p{M}*\.){2,12}+ (?!\w) | \p{Lu}\p{M}*\. (?=\s+\p{Lu}) | \L<abbreviations>\. (?!\w) )
  | \w++ (?: (?: (?!\L<clitics>\b) ['’] | [&@·] | -(?!\d) | (?<!\d)- | \.(?=\p{Ll}) | (?<=\d)[.,:](?=\d) ) \w++ )*+
  | (?<=\w) \L<clitics>\b
  | \.{2,} | -{2,} | [!?]+ | `` | '' | (?!BLANK) . \p{M}*
"""


class TokenizedText(NamedTuple):
    """The words of a text, with their character offsets.

    `sentences` holds offsets into the words, with a closing one. Any column but `form` may be missing.
    """

    starts: Longs
    ends: Longs
    sentences: Longs
    columns: dict[str, list[str]]

    def between(self, start: int, end: int) -> TokenizedText:
        """Return the words that start within these characters, with offsets that count from `start`."""
        first, last = self.starts.searchsorted([start, end]).tolist()
        inner = self.sentences[(self.sentences > first) & (self.sentences < last)]
        sentences = np.concatenate(([first], inner, [last])) - first if first < last else np.zeros(1, np.int64)
        columns = {name: values[first:last] for name, values in self.columns.items()}
        return TokenizedText(self.starts[first:last] - start, self.ends[first:last] - start, sentences, columns)


def paragraph_starts(text: str, by_lines: bool) -> list[int]:
    """Return where paragraphs start: after a blank line, and at a line break beside a line too long to be wrapped."""
    starts, at, before = [0], 0, ""
    for line in text.split("\n"):
        words = line.strip()
        unwrapped = max(len(before), len(words)) > MAX_WRAPPED_LINE and not words[:1].islower()
        if at and words and (by_lines or unwrapped or not before):
            starts.append(at)
        at, before = at + len(line) + 1, words
    return starts


def tokenize(text: str, paragraphs: Sequence[int]) -> TokenizedText:
    """Split text into tokens and sentences. No sentence runs over the start of a paragraph."""
    pieces = _pattern().split(text)
    forms = pieces[1::2]
    bounds = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    starts, ends = bounds[:-1:2], bounds[1::2]
    kinds = np.fromiter(map({form: _kind(form) for form in set(forms)}.__getitem__, forms), np.int8, len(forms))

    # A sentence takes the closing marks that touch its stop, and ends there unless a small letter or a comma follows.
    attached = np.isin(kinds, (_STOP, _CLOSER)) & (starts == np.roll(ends, 1))
    stopped = np.maximum.accumulate(np.where(kinds == _STOP, np.arange(len(forms)), -1))
    detached = np.maximum.accumulate(np.where(attached, 0, np.arange(len(forms))))
    opens = (
        np.flatnonzero((stopped >= detached)[:-1] & ~attached[1:] & (kinds[1:] != _SMALL) & (kinds[1:] != _STOP)) + 1
    )
    sentences = sorted({0, *opens.tolist(), *starts.searchsorted(paragraphs).tolist(), len(forms)})
    return TokenizedText(starts, ends, np.array(sentences), {"form": forms})


def _kind(form: str) -> int:
    if form[0].isalnum():
        return _SMALL if form[0].islower() else _OTHER
    if not form.strip(".!?…。！？؟।"):
        return _STOP
    if re.fullmatch(r"""["'»«”“’)\]]+""", form):
        return _CLOSER
    return _SMALL if form in ",;:" else _OTHER


@cache
def _pattern() -> regex.Pattern[str]:
    listed = read_yaml(SHIPPED / "grammars" / "tokenizer.yaml")
    clitics = [spelling for clitic in listed["clitics"] for spelling in (clitic, clitic.replace("'", "’"))]
    pattern = f"({_TOKEN.replace('BLANK', BLANK)})"
    return regex.compile(pattern, regex.VERBOSE, abbreviations=listed["abbreviations"], clitics=clitics)
