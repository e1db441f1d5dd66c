"""An automaton at work: its alphabet and its lazily built DFA, both kept within a budget of memory.

This module allocates and grows the arrays that the kernels in `kernels.py` fill.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.compiler.program import Automaton, Policy
from rulenerc.engine.encode.prefilter import Prefilter, find_prefilter
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.patterns import kernels
from rulenerc.engine.patterns.alphabet import Alphabet, build_circuit
from rulenerc.native.forking import cached_property

MAX_CANDIDATES = 5_000_000
# The policies that a scan can apply as it goes.
SCAN_POLICIES = {
    Policy.LONGEST: kernels.LONGEST,
    Policy.SHORTEST: kernels.SHORTEST,
    Policy.FIRST: kernels.FIRST,
    Policy.ALL: kernels.ALL,
}
_MAX_REPLAYED_TOKENS = 20 * MAX_CANDIDATES
_BUDGET_BYTES = 16 << 20
_FIRST_CAPACITY = 256
_MAX_MOVES = 1 << 16


class TooManyCandidatesError(Exception):
    """A batch has more matches than `MAX_CANDIDATES` allows. `pattern` is the one with the most."""

    def __init__(self, pattern: int) -> None:
        self.pattern = pattern


class ScanPlan:
    """What is derived once from an automaton, and shared by its scanners in all threads."""

    def __init__(self, automaton: Automaton, layout: RowLayout) -> None:
        self.automaton, self.layout = automaton, layout
        self.circuit = build_circuit(automaton, layout)
        state_count = len(automaton.guard)
        by_guard = automaton.guard.argsort(kind="stable").astype(np.int32)
        guards = np.arange(len(automaton.guard_nodes) + 1)
        guard_offsets = automaton.guard.take(by_guard).searchsorted(guards).astype(np.int32)
        self.set_words = 1 + (state_count + 63) // 64
        is_first = np.zeros(64 * self.set_words, np.bool_)
        is_first[automaton.firsts] = True
        first_states = np.packbits(is_first, bitorder="little").view(np.int64)
        self.index = kernels.StateIndex(by_guard, guard_offsets, first_states, state_count)

    @cached_property
    def prefilter(self) -> Prefilter | None:
        """The automaton's prefilter, if it has one. Only large batches ask for it."""
        return find_prefilter(self.automaton)


class Scanner:
    """Finds an automaton's matches among symbols of its own alphabet. It is for one thread at a time."""

    def __init__(self, plan: ScanPlan) -> None:
        self.plan, self.automaton = plan, plan.automaton
        self.alphabet = Alphabet(plan.circuit)
        self._reset_dfa(_FIRST_CAPACITY)

    def _reset_dfa(self, capacity: int) -> None:
        self._dfa = kernels.Dfa(
            sets=np.zeros((capacity, self.plan.set_words), np.int64),
            set_words=self.plan.set_words,
            capacity=capacity,
            slots=np.full(2 * capacity, -1, np.int32),
            moves=np.zeros((1, kernels.MOVE_WIDTH), np.int64),
            move_mask=0,
        )
        self._set_count = 1  # the empty set

    @property
    def over_budget(self) -> bool:
        """Whether the scanner has grown so large that a new one should replace it before the next batch."""
        return max(self.alphabet.bytes_used, self._dfa.sets.nbytes) > _BUDGET_BYTES

    def _text(self, symbols: Ints, sentences: Ints) -> kernels.SymbolText:
        alphabet = self.alphabet
        return kernels.SymbolText(symbols, sentences, len(sentences) - 1, alphabet.verdicts, alphabet.symbol_bytes)

    def _live_sets(self, text: kernels.SymbolText) -> Ints:
        """Return the number of each token's set of live states. A DFA that fills up is replaced by a larger one."""
        live = np.empty(len(text.symbols), np.int32)
        while True:
            dfa = self._dfa
            wanted = min(_MAX_MOVES, 4 * dfa.capacity * self.alphabet.size)
            if len(dfa.moves) < wanted:  # only a cache, so it can start empty
                power_of_two = 1 << (wanted - 1).bit_length()
                moves = np.zeros((power_of_two, kernels.MOVE_WIDTH), np.int64)
                dfa = self._dfa = dfa._replace(moves=moves, move_mask=power_of_two - 1)
            self._set_count = kernels.live_states(self.automaton, self.plan.index, text, dfa, self._set_count, live)
            if self._set_count != kernels.FULL:
                return live
            self._reset_dfa(4 * dfa.capacity if dfa.sets.nbytes < _BUDGET_BYTES else 2 * dfa.capacity)

    def starting(self, symbols: Ints, sentences: Ints) -> tuple[Ints, Ints]:
        """Return bitsets of the first 31 patterns, and for each token the index of those whose matches start there.

        The index 0 is that of the empty bitset.
        """
        live = self._live_sets(self._text(symbols, sentences))
        return self._dfa.sets[: self._set_count, 0].astype(np.int32), live

    def matches(self, symbols: Ints, sentences: Ints, policy: Policy) -> tuple[Ints, Ints, Ints]:
        """Return the starts, ends and patterns of the matches that one of the `SCAN_POLICIES` chooses."""
        automaton, index, text = self.automaton, self.plan.index, self._text(symbols, sentences)
        live, capacity = self._live_sets(text), len(symbols) + 1
        policy_code = SCAN_POLICIES[policy]
        while True:
            scratch = kernels.ScanScratch(
                active=np.empty(2 * index.state_count, np.int64),
                state_step=np.zeros(index.state_count, np.int64),
                pattern_step=np.zeros(automaton.pattern_count, np.int64),
            )
            found = np.empty((capacity, kernels.MATCH_WIDTH), np.int32)
            count = kernels.scan(automaton, index, text, self._dfa, live, policy_code, scratch, found, capacity)
            if count < capacity:
                columns = found[:count].T.copy()
                return columns[kernels.START], columns[kernels.END], columns[kernels.PATTERN]
            if capacity > MAX_CANDIDATES:
                raise TooManyCandidatesError(int(np.bincount(found[:, kernels.PATTERN]).argmax()))
            capacity = min(4 * capacity, MAX_CANDIDATES + 1)

    def parts(self, symbols: Ints, pattern: int, start: Ints, end: Ints) -> Ints:
        """Return the part of a pattern that takes each token of each span in turn, or -1 where it does not match."""
        automaton, sizes = self.automaton, end - start
        if (total := int(sizes.sum())) > _MAX_REPLAYED_TOKENS:
            raise TooManyCandidatesError(pattern)
        first_state, end_state = automaton.pattern_offsets[pattern : pattern + 2].tolist()
        cells = np.empty(int(sizes.max(initial=0)) * (end_state - first_state), np.uint8)
        trellis, parts = kernels.Trellis(cells, first_state, end_state), np.empty(total, np.int32)
        start, end = np.ascontiguousarray(start), np.ascontiguousarray(end)
        text = self._text(symbols, start[:0])  # a replay does not look at sentences
        kernels.replay(automaton, text, start, end, len(start), trellis, parts)
        return parts
