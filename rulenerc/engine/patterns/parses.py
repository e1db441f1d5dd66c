"""Stretches of tokens with the part of a pattern that took each token, and the readings that passed it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import Automaton, Brackets
from rulenerc.corpus.columns import owners
from rulenerc.corpus.spans import numbers_between
from rulenerc.engine.context import BatchContext


class Runs(NamedTuple):
    """Stretches of tokens, each with the number of the match that it belongs to."""

    match: Longs
    start: Ints
    end: Ints

    def last_of_each(self) -> Runs:
        last = np.diff(self.match, append=-1) != 0
        return Runs(self.match[last], self.start[last], self.end[last])

    def bounds(self) -> Ints:
        """Where each stretch begins when their tokens are listed in turn, with a closing offset."""
        return np.concatenate(([0], (self.end - self.start).cumsum())).astype(np.int32)


class Parse(NamedTuple):
    """`parts` has, for the tokens of each stretch in turn, the part of the pattern that took it."""

    stretches: Runs
    parts: Ints

    def between(self, first: int, end: int) -> Parse:
        """Those stretches alone."""
        bounds = self.stretches.bounds()
        return Parse(Runs._make(field[first:end] for field in self.stretches), self.parts[bounds[first] : bounds[end]])

    def runs(self, wanted: Sequence[int]) -> Runs:
        """The runs of tokens that these parts took."""
        (match, start, _), bounds = self.stretches, self.stretches.bounds()
        owner, captured = owners(bounds), np.isin(self.parts, wanted)
        breaks = np.ones(len(self.parts) + 1, np.bool_)
        breaks[1:-1] = captured[1:] != captured[:-1]
        breaks[bounds] = True
        first, last = np.flatnonzero(captured & breaks[:-1]), np.flatnonzero(captured & breaks[1:])
        shift = (start - bounds[:-1])[owner[first]]
        return Runs(match[owner[first]], (first + shift).astype(np.int32), (last + 1 + shift).astype(np.int32))

    def readings(self, evidence: BatchContext) -> tuple[Longs, Longs]:
        """For each reading of each token in turn: the token's place in `parts`, and the reading's row in the batch."""
        tokens, bounds = numbers_between(self.stretches.start, self.stretches.end), evidence.tokens.readings
        places = np.arange(len(tokens))
        if bounds is None:
            return places, tokens
        return places.repeat(bounds[tokens + 1] - bounds[tokens]), numbers_between(bounds[tokens], bounds[tokens + 1])

    def passed(self, evidence: BatchContext, brackets: Brackets) -> Mask:
        """For each of `readings`, whether it passed the bracket that took its token."""
        places, rows = self.readings(evidence)
        parts, passed = self.parts[places], np.ones(len(rows), np.bool_)
        if evidence.tokens.readings is None:
            return passed
        if len(tested := np.flatnonzero(np.isin(parts, brackets.parts))):
            states = np.searchsorted(brackets.parts, parts[tested])
            passed[tested] = _enter(evidence, brackets.of_reading, states, rows[tested], each_reading=True)
            if brackets.of_token is not None:
                tokens = owners(evidence.tokens.readings)[rows[tested]]
                passed[tested] |= _enter(evidence, brackets.of_token, states, tokens, each_reading=False)
        for part, automaton, inner in brackets.operands:
            if len((runs := self.runs([part])).start):
                scanner, symbols = evidence.scan(automaton)
                operand = Parse(runs, scanner.parts(symbols, 0, runs.start, runs.end))
                passed[parts == part] &= operand.passed(evidence, inner)
        return passed


def _enter(evidence: BatchContext, automaton: Automaton, states: Longs, rows: Longs | Ints, each_reading: bool) -> Mask:
    """Whether each of these tokens, or readings, passes the guard of its own state."""
    scanner, symbols = evidence.scan(automaton, each_reading)
    alphabet, guards = scanner.alphabet, automaton.guard[states]
    offsets = symbols[rows].astype(np.int64) * alphabet.symbol_bytes + (guards >> 3)
    passes: Mask = alphabet.verdicts[offsets] >> (guards & 7) & 1 != 0
    return passes
