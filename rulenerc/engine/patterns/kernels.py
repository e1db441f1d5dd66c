"""Runs a position automaton over symbols, in time linear in the tokens plus the spans proposed.

`live_states` goes backward and finds, at each token, the set of states from which a match can still
finish. Those sets are the states of a DFA that is built lazily, for the symbols that occur.
`scan` then goes forward through live states only, so it never reads beyond the longest match.
A symbol is a row of bits: the guards that the token passes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.compiler.program import Automaton
from rulenerc.native.interner import mix
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import lowest_bit

LONGEST, SHORTEST, FIRST, ALL = range(4)
_STRIDE = 40503  # spreads sets evenly over the cache of moves, and keeps the moves of one set together
LAST_PATTERN_BIT = 62


class Text(NamedTuple):
    """The tokens as symbols. `verdicts` has `symbol_bytes` for each symbol, with a bit for each guard."""

    symbols: Ints
    verdicts: Bytes
    symbol_bytes: int


class StateIndex(NamedTuple):
    """`guarded` lists the states of each guard, and `firsts` has a bit for each state in which a match may start."""

    guarded: Ints
    guarded_bounds: Ints
    firsts: Longs
    state_count: int


class Dfa(NamedTuple):
    """`sets` has `room` rows of `width` words, `slots` is their hash table, and `moves` caches the transitions."""

    sets: Longs
    width: int
    room: int
    slots: Ints
    moves: Longs
    move_mask: int


@subroutine
def _passes(verdicts: Bytes, symbol_at: int, guard: int) -> bool:
    return guard >= 0 and (verdicts[symbol_at + (guard >> 3)] >> (guard & 7)) & 1 == 1


@subroutine
def _holds(sets: Longs, set_at: int, state: int) -> bool:
    """A set's first word has a bit for each pattern that can start there; the bits of its states follow."""
    return bool((sets[set_at + 1 + (state >> 6)] >> (state & 63)) & 1)


@kernel
def live_states(
    automaton: Automaton, index: StateIndex, text: Text, sentences: Ints, sentence_count: int, dfa: Dfa, used: int,
    live: Ints,
) -> int:  # fmt: skip
    """Returns the number of sets in use, or -1 if they need more room. Set 0 is the empty one."""
    symbols, verdicts, symbol_bytes = text.symbols, text.verdicts, text.symbol_bytes
    sets, width, slots, moves = dfa.sets, dfa.width, dfa.slots, dfa.moves
    for sentence in range(sentence_count):
        current = 0
        for token in range(sentences[sentence + 1] - 1, sentences[sentence] - 1, -1):
            key = (current + 1) << 32 | symbols[token]
            move = 2 * ((current * _STRIDE + symbols[token]) & dfa.move_mask)
            if moves[move] != key:
                if used == dfa.room:
                    return -1
                new, symbol_at, hashed = used * width, symbols[token] * symbol_bytes, np.uint64(0)
                for word in range(width):
                    sets[new + word] = 0
                for byte in range(symbol_bytes):
                    passed = i64(verdicts[symbol_at + byte])
                    while passed:
                        guard, passed = 8 * byte + lowest_bit(passed), passed & (passed - 1)
                        for listed in range(index.guarded_bounds[guard], index.guarded_bounds[guard + 1]):
                            state = index.guarded[listed]
                            alive = _passes(verdicts, symbol_at, automaton.last_guard[state])
                            edge = i64(automaton.follow_bounds[state])
                            while edge < automaton.follow_bounds[state + 1] and not alive:
                                alive, edge = _holds(sets, current * width, automaton.follows[edge]), edge + 1
                            sets[new + 1 + (state >> 6)] |= i64(alive) << (state & 63)
                            if _passes(verdicts, symbol_at, automaton.first_guard[state]):
                                sets[new] |= i64(alive) << min(automaton.pattern[state], LAST_PATTERN_BIT)
                for word in range(width):
                    hashed = mix(hashed, np.uint64(sets[new + word]))
                slot = np.int64(mix(hashed, np.uint64(0)) >> np.uint64(1)) & (2 * dfa.room - 1)
                while slots[slot] >= 0:
                    word = 0
                    while word < width and sets[slots[slot] * width + word] == sets[new + word]:
                        word += 1
                    if word == width:
                        break
                    slot = (slot + 1) & (2 * dfa.room - 1)
                if slots[slot] < 0:
                    slots[slot], used = used, used + 1
                moves[move], moves[move + 1] = key, slots[slot]
            live[token] = current = moves[move + 1]
    return used


@kernel
def scan(
    automaton: Automaton, index: StateIndex, text: Text, sentences: Ints, sentence_count: int, dfa: Dfa, live: Ints,
    policy: int, scratch: Longs, found: Ints, room: int,
) -> int:  # fmt: skip
    """Writes rows of start, end and pattern, and stops when they fill the room. Returns their number.

    `scratch` holds two lists of states, and for each state and each pattern the step that last saw it.
    """
    symbols, verdicts, symbol_bytes = text.symbols, text.verdicts, text.symbol_bytes
    first_guard, last_guard, pattern = automaton.first_guard, automaton.last_guard, automaton.pattern
    sets, width, states = dfa.sets, dfa.width, index.state_count
    count = step = 0
    seen, accepted = 2 * states, 3 * states
    for sentence in range(sentence_count):
        start = np.int64(sentences[sentence])
        while start < sentences[sentence + 1]:
            if sets[live[start] * width] == 0:
                start += 1
                continue
            here = size = 0
            for word in range(width - 1):
                opening = index.firsts[word] & sets[live[start] * width + 1 + word]
                while opening:
                    state, opening = 64 * word + lowest_bit(opening), opening & (opening - 1)
                    outranked = policy == FIRST and size > 0 and pattern[state] != pattern[scratch[0]]
                    if not outranked and _passes(verdicts, symbols[start] * symbol_bytes, first_guard[state]):
                        scratch[size], size = state, size + 1
            end = best_end = start
            best = 0
            while size and not (policy == SHORTEST and best_end > start):
                symbol_at, end, step = symbols[end] * symbol_bytes, end + 1, step + 1
                there, next_size = states - here, 0
                for active in range(here, here + size):
                    at = scratch[active]
                    if _passes(verdicts, symbol_at, last_guard[at]) and scratch[accepted + pattern[at]] != step:
                        scratch[accepted + pattern[at]] = step
                        if policy == ALL:
                            if count == room:
                                return count
                            found[3 * count], found[3 * count + 1], found[3 * count + 2] = start, end, pattern[at]
                            count += 1
                        elif end > best_end or pattern[at] < best:
                            best_end, best = end, pattern[at]
                    if end < sentences[sentence + 1]:
                        for edge in range(automaton.follow_bounds[at], automaton.follow_bounds[at + 1]):
                            target = automaton.follows[edge]
                            if scratch[seen + target] != step and _holds(sets, live[end] * width, target):
                                scratch[seen + target] = step
                                scratch[there + next_size], next_size = target, next_size + 1
                here, size = there, next_size
            if policy != ALL:
                found[3 * count], found[3 * count + 1], found[3 * count + 2] = start, best_end, best
                count += 1
            start = max(best_end, start + 1)
    return count


@kernel
def replay(
    automaton: Automaton, low: int, high: int, text: Text, starts: Ints, ends: Ints, count: int, marks: Bytes,
    parts: Ints,
) -> int:  # fmt: skip
    """For each token of each span in turn, the earliest part of one pattern that lets it match the whole span.

    A span that the pattern does not match gets -1 throughout. `marks` has a byte for each token and state:
    1 if the match can finish from there, 2 if it can also get there.
    """
    follow_bounds, follows, part, verdicts = automaton.follow_bounds, automaton.follows, automaton.part, text.verdicts
    width, written = high - low, 0
    for span in range(count):
        size = ends[span] - starts[span]
        for offset in range(size - 1, -1, -1):
            symbol_at = text.symbols[starts[span] + offset] * text.symbol_bytes
            for state in range(low, high):
                alive = False
                if _passes(verdicts, symbol_at, automaton.guard[state]):
                    if offset == size - 1:
                        alive = _passes(verdicts, symbol_at, automaton.last_guard[state])
                    else:
                        for edge in range(follow_bounds[state], follow_bounds[state + 1]):
                            alive |= marks[(offset + 1) * width + follows[edge] - low] > 0
                reached = alive and offset == 0 and _passes(verdicts, symbol_at, automaton.first_guard[state])
                marks[offset * width + state - low] = 2 if reached else 1 if alive else 0
        for offset in range(size):
            earliest = -1
            for state in range(low, high):
                if marks[offset * width + state - low] == 2 and (earliest < 0 or part[state] < earliest):
                    earliest = part[state]
            parts[written], written = earliest, written + 1
            for state in range(low, high if offset + 1 < size else low):
                if marks[offset * width + state - low] == 2 and part[state] == earliest:
                    for edge in range(follow_bounds[state], follow_bounds[state + 1]):
                        if marks[(offset + 1) * width + follows[edge] - low]:
                            marks[(offset + 1) * width + follows[edge] - low] = 2
    return written
