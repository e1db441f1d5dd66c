"""The record of which sentences of a corpus a person has reviewed.

No format tells a sentence without entities from one that nobody has read, so the record is a file beside the corpus.
`news.conllu.review` has a line for each sentence, with the length and a checksum of its text without white space:

    reviewed 21 5f0c3b1e9a7d4c22
    unread 22 09d1c7a2b3e4f560

The lines are matched against the corpus's characters in order, so they hold however the text is split into tokens and
sentences. Where a line does not fit, the corpus was edited, and the sentence is looked up by its checksum. A sentence
that is new or changed has no line, and is unread.
"""

from __future__ import annotations

import hashlib
import os
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location, error, warn
from rulenerc.files import read_text
from rulenerc.formats.detect import main_file
from rulenerc.formats.options import REVIEW_SUFFIX

UNREAD_LEFT_OUT = "sentences that are not reviewed are left out"
_HEADING = (
    "# Which sentences of the corpus beside this file have been reviewed. Keep the two files together.\n"
    "# Each line is a sentence: its state, then the length and a checksum of its text without spaces.\n"
)
_LINE = re.compile(r"(reviewed|unread)\s+([1-9][0-9]{0,11})\s+([0-9a-f]{16})")


class _Line(NamedTuple):
    is_reviewed: bool
    length: int
    checksum: str


def review_path(corpus: str) -> str:
    """Return the place of a corpus file's record."""
    corpus = main_file(corpus)
    return (os.path.realpath(corpus) if os.path.islink(corpus) else corpus) + REVIEW_SUFFIX


def checksum(text: str) -> str:
    """Return a short digest of a text."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def visible_text(tokens: Tokens) -> str:
    """Return the text without white space, in which `tokens.character_bounds()` counts."""
    return "".join("".join(tokens.first_readings("form").texts()).split())


def print_review(tokens: Tokens, reviewed: Mask) -> str:
    """Return the text of a record in which the flagged sentences are reviewed."""
    text, bounds = visible_text(tokens), tokens.character_bounds()[tokens.sentences].tolist()
    return _HEADING + "".join(
        f"{'reviewed' if flag else 'unread'} {end - start} {checksum(text[start:end])}\n"
        for flag, (start, end) in zip(reviewed.tolist(), pairwise(bounds), strict=True)
        if start < end
    )


class Review:
    """Matches a record against its corpus, which is given block by block, and counts the sentences."""

    def __init__(self, path: str) -> None:
        self._path, self._count, self._unread_count = path, 0, 0
        self._lines: list[_Line] = []
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if found := _LINE.fullmatch(line.strip().lower()):
                self._lines.append(_Line(found[1] == "reviewed", int(found[2]), found[3]))
            elif line.strip() and not line.lstrip().startswith("#"):
                hint = "fix the line, or delete it to mark its sentence as not reviewed"
                raise error("expected 'reviewed' or 'unread', a length and a checksum", Location(path, number), hint)
        self._by_checksum = defaultdict[str, list[int]](list)
        for number, own in enumerate(self._lines):
            self._by_checksum[own.checksum].append(number)
        self._used: set[int] = set()
        self._next = 0

    def unread(self, tokens: Tokens) -> list[int]:
        """Return the sentences of the next block that are not wholly reviewed."""
        text, bounds = visible_text(tokens), tokens.character_bounds()[tokens.sentences]
        is_unread, ends, position = np.ones(len(text), np.bool_), bounds.tolist(), 0
        while position < len(text):
            sentence_end = ends[bisect_right(ends, position)]
            if (line := self._take(text, position, sentence_end)) is None:
                position = sentence_end
                continue
            is_unread[position : position + line.length] = not line.is_reviewed
            position += line.length
        unread: list[int] = np.flatnonzero(np.diff(np.append(0, is_unread.cumsum())[bounds])).tolist()
        self._count += len(bounds) - 1
        self._unread_count += len(unread)
        return unread

    def report(self, corpus: str) -> None:
        """Warn of the unread sentences, once the whole corpus has been matched."""
        if self._unread_count:
            hint = f"if all are labelled, delete {os.path.basename(self._path)}"
            warn(f"{UNREAD_LEFT_OUT} ({self._unread_count:,} of {self._count:,})", Location(corpus), hint)

    def _take(self, text: str, position: int, sentence_end: int) -> _Line | None:
        """Return the next line if it fits here, or else an unused one that fits the rest of the sentence."""
        number: int | None = self._next
        line = None if self._next in self._used or self._next == len(self._lines) else self._lines[self._next]
        if line is None or checksum(text[position : position + line.length]) != line.checksum:
            same = self._by_checksum.get(checksum(text[position:sentence_end]), [])
            later = bisect_left(same, self._next)
            in_turn = (same[(later + step) % len(same)] for step in range(len(same)))
            number = next((other for other in in_turn if other not in self._used), None)
        if number is None:
            return None
        self._used.add(number)
        self._next = number + 1
        return self._lines[number]
