"""An automaton at work: its alphabet and its lazily built DFA, both kept within a budget."""

from __future__ import annotations

import numpy as np

from rulenerc.compiler.program import Automaton
from rulenerc.match import scan_kernels as kernels
from rulenerc.match.alphabet import Alphabet
from rulenerc.match.layout import Layout
from rulenerc.native.kernel import Ints, Longs

MOST_CANDIDATES = 5_000_000
_BUDGET_BYTES = 16 << 20
_FIRST_ROOM, _MOST_MOVES = 256, 1 << 16


class TooManyCandidatesError(Exception):
    def __init__(self, pattern: int) -> None:
        self.pattern = pattern


class Scanner:
    """For one thread at a time."""

    def __init__(self, automaton: Automaton, layout: Layout) -> None:
        self.automaton = automaton
        self.alphabet = Alphabet(automaton, layout)
        self._width = (len(automaton.guard) + 63) // 64 + 1
        self._guarded = automaton.guard.argsort(kind="stable").astype(np.int32)
        guards = np.arange(len(automaton.guard_nodes) + 1)
        self._guarded_bounds = automaton.guard.take(self._guarded).searchsorted(guards).astype(np.int32)
        opening = np.zeros(64 * self._width, np.bool_)
        opening[automaton.firsts] = True
        self._firsts = np.packbits(opening, bitorder="little").view(np.int64)
        self._start_afresh(_FIRST_ROOM)

    def _start_afresh(self, room: int) -> None:
        self._sets = np.zeros((room, self._width), np.int64)
        self._slots = np.full(2 * room, -1, np.int32)
        self._moves = np.zeros((1, 2), np.int64)
        self._used = 1

    @property
    def over_budget(self) -> bool:
        return max(self.alphabet.bytes_used, self._sets.nbytes) > _BUDGET_BYTES

    def _live(self, symbols: Ints, sentences: Ints) -> Ints:
        automaton, alphabet, live = self.automaton, self.alphabet, np.empty(len(symbols), np.int32)
        while True:
            wanted = min(_MOST_MOVES, 4 * len(self._sets) * alphabet.size)
            if len(self._moves) < wanted:  # only a cache, so it can start empty
                self._moves = np.zeros((1 << (wanted - 1).bit_length(), 2), np.int64)
            self._used = kernels.live_states(
                self._guarded, self._guarded_bounds, automaton.first_guard, automaton.last_guard,
                automaton.follow_bounds, automaton.follows, automaton.pattern, alphabet.verdicts, alphabet.symbol_bytes,
                symbols, sentences, len(sentences) - 1,
                self._sets, self._width, len(self._sets), self._slots, self._moves, len(self._moves) - 1, self._used,
                live,
            )  # fmt: skip
            if self._used > 0:
                return live
            self._start_afresh(4 * len(self._sets) if self._sets.nbytes < _BUDGET_BYTES else 2 * len(self._sets))

    def starting(self, symbols: Ints, sentences: Ints) -> Longs:
        """For each token, bit n if pattern n has a match that starts there."""
        live = self._live(symbols, sentences)
        return self._sets[:, 0][live]

    def matches(self, symbols: Ints, sentences: Ints, policy: int) -> tuple[Ints, Ints, Ints]:
        """Starts, ends and patterns."""
        automaton, alphabet, live = self.automaton, self.alphabet, self._live(symbols, sentences)
        room = len(symbols) + 1
        while True:
            scratch = np.zeros(3 * len(automaton.guard) + len(automaton.pattern_bounds), np.int64)
            found = np.empty((room, 3), np.int32)
            count = kernels.scan(
                automaton.first_guard, automaton.last_guard, automaton.follow_bounds, automaton.follows,
                automaton.pattern, len(automaton.guard), self._firsts,
                alphabet.verdicts, alphabet.symbol_bytes, symbols, sentences, len(sentences) - 1,
                self._sets, self._width, live, policy, scratch, found, room,
            )  # fmt: skip
            if count < room:
                columns = found[:count].T.copy()
                return columns[0], columns[1], columns[2]
            if room > MOST_CANDIDATES:
                raise TooManyCandidatesError(int(np.bincount(found[:, 2]).argmax()))
            room = min(4 * room, MOST_CANDIDATES + 1)

    def parts(self, symbols: Ints, pattern: int, start: Ints, end: Ints) -> Ints:
        """For the tokens of each span in turn, the part of the pattern that takes it; -1 if it does not match."""
        automaton, sizes = self.automaton, end - start
        low, high = automaton.pattern_bounds[pattern : pattern + 2].tolist()
        if (total := int(sizes.sum())) > 20 * MOST_CANDIDATES:
            raise TooManyCandidatesError(pattern)
        marks, parts = np.empty(int(sizes.max(initial=0)) * (high - low), np.uint8), np.empty(total, np.int32)
        kernels.replay(
            automaton.guard, automaton.first_guard, automaton.last_guard, automaton.follow_bounds, automaton.follows,
            automaton.part, low, high, self.alphabet.verdicts, self.alphabet.symbol_bytes, symbols,
            np.ascontiguousarray(start), np.ascontiguousarray(end), len(start), marks, parts,
        )  # fmt: skip
        return parts
