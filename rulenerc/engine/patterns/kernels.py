"""Runs a position automaton over symbols, in time linear in the tokens plus the spans proposed.

`live_states` goes backward and finds, at each token, the set of states from which a match can still finish. Those
sets are the states of a DFA that is built lazily, for the symbols that occur. `scan` then goes forward through live
states only, so it never reads beyond the longest match. For `"a"+ "b"` over `a a b a`, the state of "a" is live at the
first two tokens and that of "b" at the third. Nothing is live at the last `a`, so no attempt starts there.

A new move of the DFA takes a few operations on bitsets. A state is live if the symbol enters it, and if either a match
may end there or it leads to a state that is live at the next token. Each set keeps the states that lead to it. Sets
that agree in those have the same moves, which are cached only for the first of them, their source.

`replay` serves captures: it tells which part of a pattern took each token of a match.
"""

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.compiler.program import Automaton
from rulenerc.native.interner import mix
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import lowest_bit
from rulenerc.tuples import NamedTuple

LONGEST, SHORTEST, FIRST, ALL = range(4)  # the policies of `scan`
START, END, PATTERN, MATCH_WIDTH = range(4)  # the columns of its matches, and their number
_MOVE_KEY, _MOVE_TARGET, MOVE_WIDTH = range(3)  # the columns of `Dfa.moves`, and their number
FULL = -1
_ENTERED, _ENDING, _STARTING, SYMBOL_BITSETS = range(4)  # the bitsets in a row of `Dfa.symbols`, and their number
_DEAD, _LIVE, _REACHED = range(3)  # the cells of a Trellis
_STRIDE = 40503  # spreads sets evenly over the cache of moves, and keeps the moves of one set together
_LAST_PATTERN_BIT = 62  # later patterns share this bit


class SymbolText(NamedTuple):
    """A batch as one symbol for each token. `verdicts` has each symbol's bitset of guards, of `symbol_bytes`."""

    symbols: Ints
    sentences: Ints
    sentence_count: int
    verdicts: Bytes
    symbol_bytes: int


class StateIndex(NamedTuple):
    """An automaton's states by their guards and by the states that they lead to.

    Guard n has `by_guard[guard_offsets[n] : guard_offsets[n + 1]]`. `predecessors` is divided in the same way.
    """

    by_guard: Ints
    guard_offsets: Ints
    predecessors: Ints
    predecessor_offsets: Ints
    first_states: Longs  # a bitset of the states in which a match may start
    state_count: int


class Dfa(NamedTuple):
    """The sets of live states that have occurred, and a cache of the moves between them. Set 0 is the empty one.

    A bitset of states has `words` words. `sets` has `capacity` rows. A row's first word has a bit for each pattern that
    can start a match there. The bitset of the live states follows, and then that of the states which lead to them.
    `slots` is two hash tables of the rows' numbers, one for each bitset, and each has twice their capacity. `sources`
    has each set's source.

    `symbols` is another cache. A row has a symbol plus 1, and three bitsets: the states that it enters, and of those
    the ones in which it may end a match, and start one.
    """

    sets: Longs
    words: int
    capacity: int
    slots: Ints
    sources: Ints
    moves: Longs  # a move's target has the set's source in its upper half
    move_mask: int  # the number of rows in `moves`, less one
    symbols: Longs
    symbol_mask: int


class ScanScratch(NamedTuple):
    """The working memory of `scan`. A step is one token of one attempt, and steps count from 1."""

    active: Longs  # two lists of states, which take turns as the current and the next
    state_step: Longs  # the step that last entered each state
    pattern_step: Longs  # the step at which each pattern last matched


class Trellis(NamedTuple):
    """The working memory of `replay`: a cell for each token of a span and each state of one pattern.

    A cell is _LIVE if the match can finish from there, and _REACHED if it can also get there.
    """

    cells: Bytes
    first_state: int
    end_state: int


@subroutine
def _guard_byte(text: SymbolText, symbol: int, byte: int) -> int:
    return i64(text.verdicts[symbol * text.symbol_bytes + byte])


@subroutine
def _passes(text: SymbolText, symbol: int, guard: int) -> bool:
    return guard >= 0 and (_guard_byte(text, symbol, guard >> 3) >> (guard & 7)) & 1 == 1


@subroutine
def _patterns_at(dfa: Dfa, set_number: int) -> int:
    """Return where `sets` has a set's bits of patterns, which is where its row starts."""
    return set_number * (1 + 2 * dfa.words)


@subroutine
def _states_at(dfa: Dfa, set_number: int, word: int) -> int:
    """Return where `sets` has a word of a set's bitset of states."""
    return _patterns_at(dfa, set_number) + 1 + word


@subroutine
def _leading_at(dfa: Dfa, set_number: int, word: int) -> int:
    """Return where `sets` has a word of the bitset of the states that lead to a set."""
    return _states_at(dfa, set_number, dfa.words + word)


@subroutine
def _has_state(dfa: Dfa, set_number: int, state: int) -> bool:
    return bool((dfa.sets[_states_at(dfa, set_number, state >> 6)] >> (state & 63)) & 1)


@subroutine
def _symbol_states(automaton: Automaton, index: StateIndex, text: SymbolText, dfa: Dfa, symbol: int) -> int:
    """Return where `symbols` has the first of a symbol's bitsets, after computing them if need be."""
    rows, first = dfa.symbols, (symbol & dfa.symbol_mask) * (1 + SYMBOL_BITSETS * dfa.words) + 1
    if rows[first - 1] == symbol + 1:
        return first
    rows[first - 1] = symbol + 1
    for word in range(SYMBOL_BITSETS * dfa.words):
        rows[first + word] = 0
    for byte in range(text.symbol_bytes):
        passed = _guard_byte(text, symbol, byte)
        while passed:
            guard = 8 * byte + lowest_bit(passed)
            passed &= passed - 1
            for listed in range(index.guard_offsets[guard], index.guard_offsets[guard + 1]):
                state = i64(index.by_guard[listed])
                at, bit = first + (state >> 6), 1 << (state & 63)
                rows[at + _ENTERED * dfa.words] |= bit
                rows[at + _ENDING * dfa.words] |= bit * _passes(text, symbol, automaton.last_guard[state])
                rows[at + _STARTING * dfa.words] |= bit * _passes(text, symbol, automaton.first_guard[state])
    return first


@subroutine
def _build_set(automaton: Automaton, dfa: Dfa, symbol_states: int, following: int, new: int) -> None:
    """Write into row `new` the states that are live at a symbol, given the set that is live at the next token."""
    rows, patterns = dfa.symbols, 0
    for word in range(dfa.words):
        at, leading = symbol_states + word, dfa.sets[_leading_at(dfa, following, word)]
        alive = rows[at + _ENDING * dfa.words] | rows[at + _ENTERED * dfa.words] & leading
        dfa.sets[_states_at(dfa, new, word)], starting = alive, alive & rows[at + _STARTING * dfa.words]
        while starting:
            patterns |= 1 << min(automaton.pattern[64 * word + lowest_bit(starting)], _LAST_PATTERN_BIT)
            starting &= starting - 1
    dfa.sets[_patterns_at(dfa, new)] = patterns


@subroutine
def _add_leading_states(index: StateIndex, dfa: Dfa, new: int) -> None:
    for word in range(dfa.words):
        alive = dfa.sets[_states_at(dfa, new, word)]
        while alive:
            state, alive = 64 * word + lowest_bit(alive), alive & (alive - 1)
            for edge in range(index.predecessor_offsets[state], index.predecessor_offsets[state + 1]):
                before = i64(index.predecessors[edge])
                dfa.sets[_leading_at(dfa, new, before >> 6)] |= 1 << (before & 63)


@subroutine
def _intern(dfa: Dfa, new: int, first_word: int, end_word: int, first_slot: int) -> int:
    """Return the number of the first set that has some words of row `new`. If there is none, that row becomes known."""
    sets, row, hashed, slot_mask = dfa.sets, _patterns_at(dfa, new), np.uint64(0), 2 * dfa.capacity - 1
    for word in range(first_word, end_word):
        hashed = mix(hashed, np.uint64(sets[row + word]))
    slot = i64(mix(hashed, np.uint64(0)) >> np.uint64(1)) & slot_mask
    while dfa.slots[first_slot + slot] >= 0:
        known, word = i64(dfa.slots[first_slot + slot]), first_word
        while word < end_word and sets[_patterns_at(dfa, known) + word] == sets[row + word]:
            word += 1
        if word == end_word:
            return known
        slot = (slot + 1) & slot_mask
    dfa.slots[first_slot + slot] = new
    return new


@kernel
def live_states(automaton: Automaton, index: StateIndex, text: SymbolText, dfa: Dfa, set_count: int, live: Ints) -> int:
    """Write the number of each token's set into `live`. Return the new number of sets, or FULL if they do not fit."""
    for sentence in range(text.sentence_count):
        source = 0
        for token in range(text.sentences[sentence + 1] - 1, text.sentences[sentence] - 1, -1):
            symbol = i64(text.symbols[token])
            key = ((source + 1) << 32) | symbol  # never 0, which marks an unused row
            move = MOVE_WIDTH * ((source * _STRIDE + symbol) & dfa.move_mask)
            if dfa.moves[move + _MOVE_KEY] != key:
                if set_count == dfa.capacity:
                    return FULL
                _build_set(automaton, dfa, _symbol_states(automaton, index, text, dfa, symbol), source, set_count)
                target = _intern(dfa, set_count, 0, 1 + dfa.words, 0)
                if target == set_count:
                    _add_leading_states(index, dfa, target)
                    dfa.sources[target] = _intern(dfa, target, 1 + dfa.words, 1 + 2 * dfa.words, 2 * dfa.capacity)
                    set_count += 1
                dfa.moves[move + _MOVE_KEY] = key
                dfa.moves[move + _MOVE_TARGET] = i64(dfa.sources[target]) << 32 | target
            live[token], source = dfa.moves[move + _MOVE_TARGET] & 0xFFFFFFFF, dfa.moves[move + _MOVE_TARGET] >> 32
    return set_count


@subroutine
def _write_match(found: Ints, row: int, start: int, end: int, pattern: int) -> None:
    found[row * MATCH_WIDTH + START] = start
    found[row * MATCH_WIDTH + END] = end
    found[row * MATCH_WIDTH + PATTERN] = pattern


@subroutine
def _start_attempt(
    automaton: Automaton,
    index: StateIndex,
    text: SymbolText,
    dfa: Dfa,
    live_set: int,
    symbol: int,
    policy: int,
    active: Longs,
) -> int:
    """List the live states in which a token can start a match, and return their number."""
    size = 0
    for word in range(dfa.words):
        candidates = index.first_states[word] & dfa.sets[_states_at(dfa, live_set, word)]
        while candidates:
            state = 64 * word + lowest_bit(candidates)
            candidates &= candidates - 1
            outranked = policy == FIRST and size > 0 and automaton.pattern[state] != automaton.pattern[active[0]]
            if not outranked and _passes(text, symbol, automaton.first_guard[state]):
                active[size] = state
                size += 1
    return size


@kernel
def scan(
    automaton: Automaton,
    index: StateIndex,
    text: SymbolText,
    dfa: Dfa,
    live: Ints,
    policy: int,
    scratch: ScanScratch,
    found: Ints,
    capacity: int,
) -> int:
    """Write the matches that the policy chooses into `found`, until it is full, and return their number.

    Under any policy but ALL, the capacity must exceed the number of tokens.
    """
    count = step = 0
    for sentence in range(text.sentence_count):
        start, sentence_end = i64(text.sentences[sentence]), i64(text.sentences[sentence + 1])
        while start < sentence_end:
            if dfa.sets[_patterns_at(dfa, live[start])] == 0:
                start += 1
                continue
            size = _start_attempt(automaton, index, text, dfa, live[start], text.symbols[start], policy, scratch.active)
            end = best_end = start
            current_list = best_pattern = 0
            while size and not (policy == SHORTEST and best_end > start):
                symbol, end, step = text.symbols[end], end + 1, step + 1
                next_list, next_size = index.state_count - current_list, 0
                for listed in range(current_list, current_list + size):
                    state = scratch.active[listed]
                    pattern = automaton.pattern[state]
                    if _passes(text, symbol, automaton.last_guard[state]) and scratch.pattern_step[pattern] != step:
                        scratch.pattern_step[pattern] = step
                        if policy == ALL:
                            if count == capacity:
                                return count
                            _write_match(found, count, start, end, pattern)
                            count += 1
                        elif end > best_end or pattern < best_pattern:
                            best_end, best_pattern = end, pattern
                    if end < sentence_end:
                        for edge in range(automaton.follow_offsets[state], automaton.follow_offsets[state + 1]):
                            target = automaton.follows[edge]
                            if scratch.state_step[target] != step and _has_state(dfa, live[end], target):
                                scratch.state_step[target] = step
                                scratch.active[next_list + next_size] = target
                                next_size += 1
                current_list, size = next_list, next_size
            if policy != ALL:
                _write_match(found, count, start, best_end, best_pattern)
                count += 1
            start = max(best_end, start + 1)
    return count


@subroutine
def _cell(trellis: Trellis, offset: int, state: int) -> int:
    """Return where `cells` has a state's cell at the token that is `offset` into the span."""
    return offset * (trellis.end_state - trellis.first_state) + state - trellis.first_state


@subroutine
def _fill_trellis(automaton: Automaton, text: SymbolText, start: int, size: int, trellis: Trellis) -> None:
    """Go backward through a span and mark the live cells, and those that are reached at its first token."""
    for offset in range(size - 1, -1, -1):
        symbol = text.symbols[start + offset]
        for state in range(trellis.first_state, trellis.end_state):
            alive = False
            if _passes(text, symbol, automaton.guard[state]):
                if offset == size - 1:
                    alive = _passes(text, symbol, automaton.last_guard[state])
                else:
                    for edge in range(automaton.follow_offsets[state], automaton.follow_offsets[state + 1]):
                        alive |= trellis.cells[_cell(trellis, offset + 1, automaton.follows[edge])] != _DEAD
            reached = alive and offset == 0 and _passes(text, symbol, automaton.first_guard[state])
            trellis.cells[_cell(trellis, offset, state)] = _REACHED if reached else _LIVE if alive else _DEAD


@kernel
def replay(
    automaton: Automaton, text: SymbolText, starts: Ints, ends: Ints, count: int, trellis: Trellis, parts: Ints
) -> int:
    """Write, for each token of each span in turn, the earliest part of the pattern that lets it match the whole span.

    A span that the pattern does not match gets -1 throughout.
    """
    cells, part, written = trellis.cells, automaton.part, 0
    for span in range(count):
        size = ends[span] - starts[span]
        _fill_trellis(automaton, text, starts[span], size, trellis)
        for offset in range(size):
            earliest = -1
            for state in range(trellis.first_state, trellis.end_state):
                if cells[_cell(trellis, offset, state)] == _REACHED and (earliest < 0 or part[state] < earliest):
                    earliest = part[state]
            parts[written] = earliest
            written += 1
            if offset == size - 1:
                break
            for state in range(trellis.first_state, trellis.end_state):
                if cells[_cell(trellis, offset, state)] == _REACHED and part[state] == earliest:
                    for edge in range(automaton.follow_offsets[state], automaton.follow_offsets[state + 1]):
                        following = _cell(trellis, offset + 1, automaton.follows[edge])
                        if cells[following] != _DEAD:
                            cells[following] = _REACHED
    return written
