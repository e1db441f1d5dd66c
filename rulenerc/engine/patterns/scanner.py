"""An automaton at work: its alphabet and its lazily built DFA, both kept within a budget."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.compiler.program import Automaton
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.patterns import kernels
from rulenerc.engine.patterns.alphabet import Alphabet

MAX_CANDIDATES = 5_000_000
_BUDGET_BYTES = 16 << 20
_FIRST_ROOM, _MAX_MOVES = 256, 1 << 16


class TooManyCandidatesError(Exception):
    def __init__(self, pattern: int) -> None:
        self.pattern = pattern


class Scanner:
    """For one thread at a time."""

    def __init__(self, automaton: Automaton, layout: RowLayout) -> None:
        self.automaton = automaton
        self.alphabet = Alphabet(automaton, layout)
        self._width = (len(automaton.guard) + 63) // 64 + 1
        guarded = automaton.guard.argsort(kind="stable").astype(np.int32)
        guards = np.arange(len(automaton.guard_nodes) + 1)
        guarded_bounds = automaton.guard.take(guarded).searchsorted(guards).astype(np.int32)
        opening = np.zeros(64 * self._width, np.bool_)
        opening[automaton.firsts] = True
        firsts = np.packbits(opening, bitorder="little").view(np.int64)
        self._index = kernels.StateIndex(guarded, guarded_bounds, firsts, len(automaton.guard))
        self._start_afresh(_FIRST_ROOM)

    def _start_afresh(self, room: int) -> None:
        sets, slots = np.zeros((room, self._width), np.int64), np.full(2 * room, -1, np.int32)
        self._dfa = kernels.Dfa(sets, self._width, room, slots, np.zeros((1, 2), np.int64), 0)
        self._used = 1

    @property
    def over_budget(self) -> bool:
        return max(self.alphabet.bytes_used, self._dfa.sets.nbytes) > _BUDGET_BYTES

    def _text(self, symbols: Ints) -> kernels.Text:
        return kernels.Text(symbols, self.alphabet.verdicts, self.alphabet.symbol_bytes)

    def _live(self, text: kernels.Text, sentences: Ints) -> Ints:
        live = np.empty(len(text.symbols), np.int32)
        while True:
            dfa = self._dfa
            wanted = min(_MAX_MOVES, 4 * dfa.room * self.alphabet.size)
            if len(dfa.moves) < wanted:  # only a cache, so it can start empty
                moves = np.zeros((1 << (wanted - 1).bit_length(), 2), np.int64)
                dfa = self._dfa = dfa._replace(moves=moves, move_mask=len(moves) - 1)
            self._used = kernels.live_states(
                self.automaton, self._index, text, sentences, len(sentences) - 1, dfa, self._used, live
            )
            if self._used > 0:
                return live
            self._start_afresh(4 * dfa.room if dfa.sets.nbytes < _BUDGET_BYTES else 2 * dfa.room)

    def starting(self, symbols: Ints, sentences: Ints) -> Longs:
        """For each token, bit n if pattern n has a match that starts there."""
        live = self._live(self._text(symbols), sentences)
        return self._dfa.sets[:, 0][live]

    def matches(self, symbols: Ints, sentences: Ints, policy: int) -> tuple[Ints, Ints, Ints]:
        """Starts, ends and patterns."""
        automaton, text = self.automaton, self._text(symbols)
        live, room = self._live(text, sentences), len(symbols) + 1
        while True:
            scratch = np.zeros(3 * len(automaton.guard) + len(automaton.pattern_bounds), np.int64)
            found = np.empty((room, 3), np.int32)
            count = kernels.scan(
                automaton,
                self._index,
                text,
                sentences,
                len(sentences) - 1,
                self._dfa,
                live,
                policy,
                scratch,
                found,
                room,
            )
            if count < room:
                columns = found[:count].T.copy()
                return columns[0], columns[1], columns[2]
            if room > MAX_CANDIDATES:
                raise TooManyCandidatesError(int(np.bincount(found[:, 2]).argmax()))
            room = min(4 * room, MAX_CANDIDATES + 1)

    def parts(self, symbols: Ints, pattern: int, start: Ints, end: Ints) -> Ints:
        """For the tokens of each span in turn, the part of the pattern that takes it; -1 if it does not match."""
        automaton, sizes = self.automaton, end - start
        low, high = automaton.pattern_bounds[pattern : pattern + 2].tolist()
        if (total := int(sizes.sum())) > 20 * MAX_CANDIDATES:
            raise TooManyCandidatesError(pattern)
        marks, parts = np.empty(int(sizes.max(initial=0)) * (high - low), np.uint8), np.empty(total, np.int32)
        start, end = np.ascontiguousarray(start), np.ascontiguousarray(end)
        kernels.replay(automaton, low, high, self._text(symbols), start, end, len(start), marks, parts)
        return parts
