"""Runs decisions for 64 spans at once.

Following one span through thousands of instructions waits on every jump. Here an instruction has a
mask of the spans that wait at it, and a test is judged once for the group, in vector registers.
Each span still takes the steps that `decide` would, in the same order, so the sums are exactly equal.
Every token must have a single reading.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rulenerc.compiler import instructions as op
from rulenerc.compiler.program import DecisionPhase
from rulenerc.match.decide_kernels import class_in, class_passes, conclude, token_at
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Bytes, Floats, Ints, Longs, kernel, subroutine, wide
from rulenerc.native.primitives import LANES, add_eight, fields_within, lowest_bit

LEAST_SPANS = 500  # for fewer, `decide` is as quick
_MOST_WEIGHTS = 8 << 20
_PLACE, _LANES, _TEST = range(3)
_SHARED = 3


class Ensemble(NamedTuple):
    code: Ints  # every test has its place
    shared: Ints  # by instruction, the numbers that equal places, equal words of a place's row, and equal tests share
    dense: Floats  # a row of zeros, and then each row of weights, padded to a multiple of eight labels

    def decide(self, *arguments: Any) -> None:
        """Takes what `decide_kernels.decide` does after its trail."""
        places, words, tests = (self.shared.max(axis=0) + 1).tolist()
        sizes = len(self.code), 2 * places, LANES * places, words, LANES * words, 2 * tests, 2 * LANES
        width = self.dense.shape[1]
        scratch: list[Any] = [np.empty(LANES * width), *(np.zeros(size, np.int64) for size in sizes)]
        _decide(*self, width, *scratch, *arguments)


def as_ensemble(phase: DecisionPhase, fields: Longs) -> Ensemble | None:
    code, operation = phase.code.copy(), phase.code[:, op.OPERATION]
    rows, width = len(phase.row_bounds), len(phase.labels) + 7 & -8
    if not (len(code) and width) or rows * width > _MOST_WEIGHTS or (operation == op.PREVIOUS).any():
        return None
    # Code is emitted back to front, so a CHECK's place is that of the next ENTER.
    enters, checks = np.flatnonzero(operation == op.ENTER), np.flatnonzero(operation == op.CHECK)
    code[checks, op.PLACE : op.INDEX + 1] = code[enters[enters.searchsorted(checks)], op.PLACE : op.INDEX + 1]
    code[checks, op.OPERATION] = op.TEST
    places, tests, word = code[:, op.PLACE : op.INDEX + 1], code[:, op.OPERATION] == op.TEST, np.zeros_like(operation)
    word[tests] = fields[code[tests, op.PROBE] + len(phase.probes) * (code[tests, op.PLACE] == op.SPAN), op.WORD]
    alike = places, np.column_stack((places, word)), code[:, : op.NEGATED + 1]
    dense = np.zeros((rows, width))
    dense[np.arange(1, rows).repeat(np.diff(phase.row_bounds)), phase.row_labels] = phase.row_weights
    return Ensemble(code, np.column_stack([Interner().intern(Ranges.of_rows(part)) for part in alike]), dense)


@subroutine
def _passing(code: Ints, at: int, truths: Bytes, lanes: Longs, first: int, shift: int, mask: int) -> int:
    low, high, passing = wide(code[at + op.LOW]), wide(code[at + op.HIGH]), 0
    if code[at + op.MODE] == op.BIT:
        passing = ~fields_within(lanes, first, (mask & 1 << low) << shift, 0, 0)
    elif code[at + op.MODE] == op.TRUTHS:
        for lane in range(LANES):
            value = lanes[first + lane] >> shift & mask
            passing |= wide((value <= high) & (truths[low + min(value, high)] != 0)) << lane
    elif low <= high:
        passing = fields_within(lanes, first, mask << shift, low << shift, (high - low) << shift)
    return ~passing if code[at + op.NEGATED] else passing


@subroutine
def _add(sums: Floats, width: int, lane: int, dense: Floats, row: int) -> None:
    label = 0
    while label < width:
        add_eight(sums, lane * width + label, dense, (row + 1) * width + label)
        label += 8


@kernel
def _decide(
    code: Ints, shared: Ints, dense: Floats, width: int, sums: Floats, waiting: Longs, places: Longs, cells: Longs,
    gathered: Longs, lanes: Longs, tests: Longs, cursors: Longs,
    entry: int, truths: Bytes, row_of_class: Ints, row_bounds: Ints, row_weights: Floats, label_count: int, reject: int,
    fallback: int, fields: Longs, token_probes: int, by_token: Longs, token_words: int, rows: Ints, by_span: Longs,
    span_words: int, starts: Ints, ends: Ints, count: int, sentences: Ints, sentence_of: Ints,
    weights: Floats, stride: int, labels: Ints, scores: Floats, origins: Ints,
) -> int:  # fmt: skip
    """`places`, `gathered` and `tests` hold the group that each was last worked out for, counted from 1.

    After that come the spans that have a token at the place, or pass the test. `cells` has, for each place and
    span, where its packed row starts, and `lanes` has one word of those rows side by side.
    """
    for group in range(1, (count + LANES - 1) // LANES + 1):
        first = (group - 1) * LANES
        size, current, weighed, decided = min(LANES, count - first), entry, 0, 0
        everyone = -1 if size == LANES else (1 << size) - 1
        for cell in range(LANES * width):
            sums[cell] = 0.0
        if entry != op.STOP:
            waiting[entry] = everyone
        while current >= 0:
            here = waiting[current]
            if here == 0:
                current -= 1
                continue
            waiting[current], at, known = 0, current * op.WIDTH, wide(shared[_SHARED * current + _PLACE])
            operation, place, index, holding = code[at], code[at + op.PLACE], code[at + op.INDEX], here
            moving, pending = place == op.LOOP_CURSOR or place == op.SEARCH_CURSOR, here
            packed = by_span if place == op.SPAN else by_token
            field = op.FIELD_WIDTH * (code[at + op.PROBE] + (token_probes if place == op.SPAN else 0))
            placed = not moving and (operation == op.TEST or operation == op.ENTER or operation == op.LOOK_UP)
            if placed and places[2 * known] < group:
                present = 0
                for lane in range(size):
                    span = first + lane
                    token = token_at(place, index, wide(starts[span]), wide(ends[span]), 0, sentences, sentence_of)
                    cell = span * span_words if place == op.SPAN else rows[token] * token_words if token >= 0 else 0
                    cells[known * LANES + lane], present = cell, present | wide(token >= 0) << lane
                places[2 * known], places[2 * known + 1] = group, present
            if operation == op.TEST and moving:
                while pending:
                    lane, pending = lowest_bit(pending), pending & (pending - 1)
                    row = rows[cursors[2 * lane + (place == op.LOOP_CURSOR)]] * token_words
                    passes = class_passes(code, at, truths, class_in(packed, row, fields, field))
                    holding ^= wide(passes == (code[at + op.NEGATED] != 0)) << lane
            elif operation == op.TEST:
                word, test = shared[_SHARED * current + _LANES], shared[_SHARED * current + _TEST]
                if tests[2 * test] < group:
                    if gathered[word] < group:
                        gathered[word], offset = group, fields[field + op.WORD]
                        for lane in range(size):
                            lanes[word * LANES + lane] = packed[cells[known * LANES + lane] + offset]
                    shift, mask = fields[field + op.SHIFT], fields[field + op.MASK]
                    tests[2 * test + 1] = _passing(code, at, truths, lanes, word * LANES, shift, mask)
                    tests[2 * test] = group
                holding &= tests[2 * test + 1] & places[2 * known + 1]
            elif operation == op.ENTER:
                holding &= -1 if moving else places[2 * known + 1]
            elif operation == op.NEXT:
                holding = 0
            elif operation == op.ADD:
                weighed, added = weighed | here, wide(code[at + op.LOW])
                while pending:
                    _add(sums, width, lowest_bit(pending), dense, added)
                    pending &= pending - 1
            elif operation == op.LOOK_UP:
                present, table, outside = -1 if moving else places[2 * known + 1], code[at + op.LOW], code[at + op.HIGH]
                while pending:
                    lane, pending = lowest_bit(pending), pending & (pending - 1)
                    row = cells[known * LANES + lane]
                    if moving:
                        row = rows[cursors[2 * lane + (place == op.LOOP_CURSOR)]] * token_words
                    added = wide(row_of_class[table + class_in(packed, row, fields, field)])
                    added = added if present >> lane & 1 else wide(outside)
                    _add(sums, width, lane, dense, added)
                    weighed |= wide(added >= 0) << lane
            elif operation == op.DECIDE:
                decided |= here
                while pending:
                    span, pending = first + lowest_bit(pending), pending & (pending - 1)
                    labels[span], origins[span] = code[at + op.LOW], index
                    scores[span] = row_weights[row_bounds[code[at + op.HIGH]]]
            else:
                while pending:
                    lane, pending = lowest_bit(pending), pending & (pending - 1)
                    own = 2 * lane + (code[at + op.CURSOR] == op.LOOP_CURSOR)
                    start, end = wide(starts[first + lane]), wide(ends[first + lane])
                    if operation == op.STEP:
                        cursors[own] += index
                    else:
                        cursors[own] = token_at(place, index, start, end, 0, sentences, sentence_of)
                    holding ^= wide((cursors[own] < start) | (cursors[own] >= end)) << lane
            yes, no = wide(code[at + op.YES]), wide(code[at + op.NO])
            if yes != op.STOP:
                waiting[yes] |= holding
            if no != op.STOP:
                waiting[no] |= here & ~holding
            current = max(current - 1, yes if holding else -1, no if here != holding else -1)  # a loop jumps back
        for lane in range(size):
            if not decided >> lane & 1:
                has_weights = bool(weighed >> lane & 1)
                conclude(sums, lane * width, label_count, has_weights, reject, fallback, labels, scores, first + lane)
            for label in range(label_count if stride else 0):
                weights[(first + lane) * stride + label] = sums[lane * width + label]
    return 0
