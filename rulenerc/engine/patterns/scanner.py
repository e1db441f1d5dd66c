"""An automaton at work: its alphabet and its lazily built DFA, both kept within a budget of memory.

This module allocates and grows the arrays that the kernels in `kernels.py` fill.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.compiler.program import Automaton, Policy
from rulenerc.corpus.columns import owners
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
MAX_SYMBOL_WORDS = 1 << 19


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
        by_guard = _grouped(automaton.guard, len(automaton.guard_nodes))
        edges, edge_offsets = _grouped(automaton.follows, state_count)
        predecessors = owners(automaton.follow_offsets).take(edges)
        self.words = (state_count + 63) // 64
        is_first = np.zeros(64 * self.words, np.bool_)
        is_first[automaton.firsts] = True
        first_states = np.packbits(is_first, bitorder="little").view(np.int64)
        self.index = kernels.StateIndex(*by_guard, predecessors, edge_offsets, first_states, state_count)

    @cached_property
    def prefilter(self) -> Prefilter | None:
        """The automaton's prefilter, if it has one. Only large batches ask for it."""
        return find_prefilter(self.automaton)


def _grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Return the indices of the keys in the order of their values, and the offsets of the values below `count`."""
    order = keys.argsort(kind="stable").astype(np.int32)
    return order, keys.take(order).searchsorted(np.arange(count + 1)).astype(np.int32)


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()


class Scanner:
    """Finds an automaton's matches among symbols of its own alphabet. It is for one thread at a time."""

    def __init__(self, plan: ScanPlan) -> None:
        self.plan, self.automaton = plan, plan.automaton
        self.alphabet = Alphabet(plan.circuit)
        self._reset_dfa(_FIRST_CAPACITY)

    def _reset_dfa(self, capacity: int) -> None:
        self._dfa = kernels.Dfa(
            sets=np.zeros((capacity, 1 + 2 * self.plan.words), np.int64),
            words=self.plan.words,
            capacity=capacity,
            slots=np.full(4 * capacity, -1, np.int32),
            sources=np.zeros(capacity, np.int32),
            moves=np.zeros((1, kernels.MOVE_WIDTH), np.int64),
            move_mask=0,
            symbols=np.zeros((0, 1 + kernels.SYMBOL_BITSETS * self.plan.words), np.int64),
            symbol_mask=0,
        )
        self._set_count = 1  # the empty set

    @property
    def over_budget(self) -> bool:
        """Whether the scanner has grown so large that a new one should replace it before the next batch."""
        return max(self.alphabet.bytes_used, self._dfa.sets.nbytes) > _BUDGET_BYTES

    def _text(self, symbols: Ints, sentences: Ints) -> kernels.SymbolText:
        alphabet = self.alphabet
        return kernels.SymbolText(symbols, sentences, len(sentences) - 1, alphabet.verdicts, alphabet.symbol_bytes)

    def _with_caches(self, dfa: kernels.Dfa) -> kernels.Dfa:
        """Return the DFA with caches that suit the size of the alphabet. Larger ones simply start empty."""
        size, row_words = self.alphabet.size, dfa.symbols.shape[1]
        if len(dfa.moves) < (wanted := min(_MAX_MOVES, 4 * dfa.capacity * size)):
            moves = np.zeros((_power_of_two(wanted), kernels.MOVE_WIDTH), np.int64)
            dfa = dfa._replace(moves=moves, move_mask=len(moves) - 1)
        if len(dfa.symbols) < (wanted := min(MAX_SYMBOL_WORDS // row_words + 1, size)):
            symbols = np.zeros((_power_of_two(wanted), row_words), np.int64)
            dfa = dfa._replace(symbols=symbols, symbol_mask=len(symbols) - 1)
        return dfa

    def _live_sets(self, text: kernels.SymbolText) -> Ints:
        """Return the number of each token's set of live states. A DFA that fills up is replaced by a larger one."""
        live = np.empty(len(text.symbols), np.int32)
        while True:
            dfa = self._dfa = self._with_caches(self._dfa)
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
