"""Judges the first few words of a run by a regex's cached automaton, without the `regex` library.

Importing the library and compiling a recognizer's regexes takes a tenth of the time of tagging one sentence. The cached
automaton (`regex_automata.py`) knows the Latin, Greek and Cyrillic letters and the usual punctuation. A word with any
other character, or a match that needs confirming, is left to the library.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache as once
from importlib.machinery import PathFinder

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Ints
from rulenerc.tuples import NamedTuple

_LETTERS, _PUNCTUATION = range(0x530), range(0x2000, 0x20D0)  # code points


class RegexTables(NamedTuple):
    """A position automaton. Sets of positions are bitsets, in which bit 0 stands for the end of the word."""

    first: int
    follows: Sequence[int]  # for each position
    classes: Ints  # of each letter, and then of each punctuation mark
    accepting: Sequence[int]  # the positions that accept each class
    is_exact: bool

    def verdict(self, word: str) -> bool | None:
        """Tell whether the regex matches the whole of a word, or return None if only the library can tell."""
        expected = self.first
        for code in map(ord, word):
            if code in _PUNCTUATION:
                code += len(_LETTERS) - _PUNCTUATION.start
            elif code not in _LETTERS:
                return None
            active, expected = expected & self.accepting[self.classes.item(code)], 0
            while active:
                position = active.bit_length() - 1
                expected, active = expected | self.follows[position], active ^ (1 << position)
            if not expected:
                return False
        return (True if self.is_exact else None) if expected & 1 else False


def tables_of(source: str) -> RegexTables | None:
    """Return the tables of a regex that heeds case, or None if it has no automaton."""
    name = f"regex-{cache.digest(source, _version())}"
    stored: list[RegexTables] | None = cache.load_record(name, (RegexTables,))
    if stored is None:
        from rulenerc.engine.encode.regex_automata import MAX_POSITIONS, RegexAutomaton, UnsupportedRegexError

        try:
            automaton = RegexAutomaton(source, MAX_POSITIONS)
            by_character = automaton.accepting("".join(map(chr, (*_LETTERS, *_PUNCTUATION))))
            numbers = {positions: number for number, positions in enumerate(dict.fromkeys(by_character))}
            classes = np.array([numbers[positions] for positions in by_character], np.int32)
            stored = [RegexTables(automaton.first, automaton.follows, classes, list(numbers), automaton.is_exact)]
        except UnsupportedRegexError:
            stored = []
        cache.save_record(name, stored)
    return stored[0] if stored else None


@once
def _version() -> str:
    """Return a digest that changes with our code and with each install of the library, whose Unicode may be newer."""
    library = PathFinder.find_spec("regex")
    installed = os.stat(library.origin).st_mtime_ns if library and library.origin else None
    return cache.digest(cache.code_version("engine/encode"), library and library.origin, installed)
