"""Runs a regex over many words in one kernel, as a position automaton whose states are the bits of a number.

Each character, class or dot of the regex is a position, and bit 0 stands for the end of the word. For `[A-Z]b+`:

    bit  position  may be followed by
    3    [A-Z]     2
    2    b         1, 0
    1    b         1, 0

Which characters a position accepts is left to the `regex` library, so that both always agree. Lookarounds are left out
and a backreference matches any text. The automaton then accepts too much, and the library must confirm its matches.
Other constructs, such as flags and anchors, get no automaton.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.words import Words
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import lowest_bit

_END = 1
MAX_POSITIONS = 255
_MAX_KERNEL_POSITIONS = 63
_LOOP = 1 << MAX_POSITIONS  # It stands for the start of a loop until that is known.
_MAX_LEXEMES = 200  # This also limits the depth of recursion.
_LEXEME = re.compile(
    r"""(?:
        (?P<character> \\[pP]\{\w+\} | \\[dDsSwW] | \\[^\w\s] | \[\^?+(?:\\.|[^][\\])+\] | [^][(){}|*+?^$\\] )
      | (?P<backreference> \\[1-9](?![0-9]) )
      | (?P<closing> \) )
    )(?P<repeat> [*+?] | \{[0-9]+(?:,[0-9]*)?\} )?(?(repeat)\??)
    | (?P<lookaround> \(\?<?[=!] ) | (?P<opening> \((?:\?:)? ) | (?P<bar> \| ) | (?P<other> . )""",
    re.VERBOSE | re.DOTALL,
)
_REPEATS = {None: "{1}", "*": "{0,}", "+": "{1,}", "?": "{0,1}"}


class _Repeat(NamedTuple):
    """The regex of one character, or a choice among sequences, with how often it occurs."""

    body: str | list[list[_Repeat]]
    minimum: int
    maximum: int | None


class UnsupportedRegexError(Exception):
    """A regex has a construct that a position automaton cannot express, or is too large."""


class RegexAutomaton:
    """The automaton of a valid regex that heeds case. If `is_exact`, it accepts just the words that match it whole."""

    def __init__(self, source: str, max_positions: int = _MAX_KERNEL_POSITIONS) -> None:
        """Build it. `accepts` works only with the default limit."""
        self._max_positions = max_positions
        lexemes = list(_LEXEME.finditer(source))
        if len(lexemes) > _MAX_LEXEMES or any(lexeme["other"] for lexeme in lexemes):
            raise UnsupportedRegexError
        self.is_exact = not any(lexeme["backreference"] or lexeme["lookaround"] for lexeme in lexemes)
        self.follows = [0]
        self._positions: dict[str, int] = {}  # by the regex of their character
        self.first = self._add(_group(iter(lexemes))[0], _END)
        self._accepting: dict[str, int] = {}  # the positions that accept each character met so far

    def _add(self, body: str | list[list[_Repeat]], following: int) -> int:
        """Add positions that lead on to those in `following`. Return the positions with which the whole can start."""
        if isinstance(body, str):
            if len(self.follows) == self._max_positions:
                raise UnsupportedRegexError
            position = 1 << len(self.follows)
            self.follows.append(following)
            self._positions[body] = self._positions.get(body, 0) | position
            return position
        first = 0
        for sequence in body:
            rest = following
            for repeat in reversed(sequence):
                rest = self._add_repeat(repeat, rest)
            first |= rest
        return first

    def _add_repeat(self, repeat: _Repeat, following: int) -> int:
        first = following
        if repeat.maximum is None:
            known = len(self.follows)
            first |= self._add(repeat.body, _LOOP) & ~_LOOP
            self.follows[known:] = [bits ^ _LOOP | first if bits & _LOOP else bits for bits in self.follows[known:]]
        else:
            for _ in range(repeat.maximum - repeat.minimum):
                first = self._add(repeat.body, first) | following
        for _ in range(repeat.minimum):
            first = self._add(repeat.body, first)
        return first

    def accepting(self, alphabet: str) -> list[int]:
        """Return the positions that accept each of these characters."""
        if new := "".join(character for character in alphabet if character not in self._accepting):
            accepting = dict.fromkeys(new, 0)
            for source, positions in self._positions.items():
                for character in {source}.intersection(new) if source.isalnum() else regex.findall(source, new):
                    accepting[character] |= positions
            self._accepting.update(accepting)
        return [self._accepting[character] for character in alphabet]

    def accepts(self, words: Words) -> Ints:
        """Return 1 for each word that the automaton accepts, and 0 for the others. It accepts no empty word."""
        alphabet, characters, offsets = words.cached(_spelled_out, lambda: _spelled_out(words))
        by_character = np.array(self.accepting(alphabet), np.int64)
        accepted = np.empty(len(words), np.int32)
        _run(self.first, np.array(self.follows, np.int64), by_character, characters, offsets, len(words), accepted)
        return accepted


def _group(lexemes: Iterator[re.Match[str]]) -> tuple[list[list[_Repeat]], str | None]:
    """Parse alternatives up to a closing parenthesis or the end, and return them with the quantifier that follows."""
    choice: list[list[_Repeat]] = [[]]
    for lexeme in lexemes:
        if lexeme["closing"]:
            return choice, lexeme["repeat"]
        if lexeme["bar"]:
            choice.append([])
        elif lexeme["character"]:
            choice[-1].append(_repeated(lexeme["character"], lexeme["repeat"]))
        elif lexeme["backreference"]:
            choice[-1].append(_Repeat("(?s:.)", 0, None))
        elif lexeme["opening"]:
            choice[-1].append(_repeated(*_group(lexemes)))
        else:
            _group(lexemes)
    return choice, None


def _repeated(body: str | list[list[_Repeat]], quantifier: str | None) -> _Repeat:
    counts = (_REPEATS.get(quantifier) or str(quantifier)).strip("{}").split(",")
    return _Repeat(body, int(counts[0]), int(counts[-1]) if counts[-1] else None)


def _spelled_out(words: Words) -> tuple[str, Ints, Longs]:
    """Return the words' distinct characters, the number among those of each character in turn, and the offsets."""
    points = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.int32)
    occurs = np.bincount(points) > 0
    alphabet = "".join(map(chr, np.flatnonzero(occurs).tolist()))
    return alphabet, (occurs.cumsum(dtype=np.int32) - 1).take(points), np.append(0, words.lengths().cumsum())


@kernel
def _run(
    first: int, follows: Longs, accepting: Longs, characters: Ints, offsets: Longs, count: int, accepted: Ints
) -> int:
    for word in range(count):
        at, end, expected = i64(offsets[word]), i64(offsets[word + 1]), first
        while at < end and expected:
            active, expected, at = expected & accepting[characters[at]], 0, at + 1
            while active:
                expected, active = expected | follows[lowest_bit(active)], active & (active - 1)
        accepted[word] = expected & _END if end > offsets[word] else 0
    return 0
