"""Parses of matches: which part of a pattern took each token, and which of the token's readings passed that part.

The parts of a pattern are its brackets and sources, numbered from the left. If `title? name:[capitalized]+` matches
tokens 4 to 7 and then 10 to 11, the ranges are (4, 7) and (10, 11), and the parts are [0, 1, 1, 1]: three for the first
match and one for the second. The capture `name` is part 1, so its ranges are (5, 7) and (10, 11).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import Automaton, Brackets
from rulenerc.corpus.columns import owners
from rulenerc.corpus.spans import numbers_between
from rulenerc.engine.context import BatchContext
from rulenerc.engine.probing import scan


class TokenRanges(NamedTuple):
    """Ranges of tokens, each with the number of the match that it belongs to. They are sorted by that number."""

    match: Longs
    start: Ints
    end: Ints

    def last_of_each(self) -> TokenRanges:
        """Return the last range of each match that has one."""
        last = np.diff(self.match, append=-1) != 0
        return TokenRanges(self.match[last], self.start[last], self.end[last])

    def offsets(self) -> Ints:
        """Return where each range begins when the tokens of all are listed in turn, and then the total."""
        return np.concatenate(([0], (self.end - self.start).cumsum())).astype(np.int32)


class Parse(NamedTuple):
    """Ranges of tokens that a pattern matched. `parts` has the part that took each of their tokens in turn."""

    ranges: TokenRanges
    parts: Ints

    def between(self, first: int, end: int) -> Parse:
        """Return the parse of the ranges from number `first` up to `end`."""
        offsets, ranges = self.ranges.offsets(), TokenRanges._make(field[first:end] for field in self.ranges)
        return Parse(ranges, self.parts[offsets[first] : offsets[end]])

    def taken_by(self, parts: Sequence[int]) -> TokenRanges:
        """Return the longest ranges of tokens that these parts took."""
        offsets = self.ranges.offsets()
        range_of, taken = owners(offsets), np.isin(self.parts, parts)
        breaks = np.ones(len(self.parts) + 1, np.bool_)
        breaks[1:-1] = taken[1:] != taken[:-1]
        breaks[offsets] = True
        first, last = np.flatnonzero(taken & breaks[:-1]), np.flatnonzero(taken & breaks[1:])
        to_tokens = (self.ranges.start - offsets[:-1])[range_of[first]]
        start, end = (first + to_tokens).astype(np.int32), (last + 1 + to_tokens).astype(np.int32)
        return TokenRanges(self.ranges.match[range_of[first]], start, end)

    def readings(self, context: BatchContext) -> tuple[Longs, Longs]:
        """List the readings of all the tokens. Return each one's token as an index into `parts`, and its row."""
        tokens, offsets = numbers_between(self.ranges.start, self.ranges.end), context.tokens.readings
        indexes = np.arange(len(tokens))
        if offsets is None:
            return indexes, tokens
        firsts, ends = offsets[tokens], offsets[tokens + 1]
        return indexes.repeat(ends - firsts), numbers_between(firsts, ends)

    def passed(self, context: BatchContext, brackets: Brackets) -> Mask:
        """Return whether each of `readings` passed the bracket that took its token."""
        indexes, rows = self.readings(context)
        parts, passed = self.parts[indexes], np.ones(len(rows), np.bool_)
        if context.tokens.readings is None:
            return passed
        if len(tested := np.flatnonzero(np.isin(parts, brackets.parts))):
            states = np.searchsorted(brackets.parts, parts[tested])
            passed[tested] = _passes(context, brackets.of_reading, states, rows[tested], each_reading=True)
            if brackets.of_token is not None:
                tokens = owners(context.tokens.readings)[rows[tested]]
                passed[tested] |= _passes(context, brackets.of_token, states, tokens, each_reading=False)
        for part, automaton, inner in brackets.operands:
            ranges = self.taken_by([part])
            if len(ranges.start):
                scanner, symbols = scan(context, automaton)
                operand = Parse(ranges, scanner.parts(symbols, 0, ranges.start, ranges.end))
                passed[parts == part] &= operand.passed(context, inner)
        return passed


def _passes(context: BatchContext, automaton: Automaton, states: Longs, rows: Longs | Ints, each_reading: bool) -> Mask:
    """Return whether each of these tokens, or readings, passes the guard of its own state."""
    scanner, symbols = scan(context, automaton, each_reading)
    return scanner.alphabet.passes(symbols[rows], automaton.guard[states])
