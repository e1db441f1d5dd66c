"""Runs decisions for 64 spans at once.

Following one span through thousands of instructions waits on every jump. Here an instruction has a
mask of the spans that wait at it. Each distinct test is first judged for the whole group, in vector
registers, so that passing the spans on takes no jump at all. Each span still takes the steps that
`decide` would, in the same order, so the sums are exactly equal. Every token must have a single reading.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.compiler.decisions import instructions as op
from rulenerc.compiler.program import NONE, DecisionPhase
from rulenerc.engine.decisions.scalar import class_in, conclude, field_of, token_at
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import LANES, add_eight, fields_within, lowest_bit

LEAST_SPANS = 500  # for fewer, `decide` is as quick
_MAX_WEIGHTS = 8 << 20
_MAX_STEPS_A_SUM, _SHORT_CODE = 40, 1000  # a span sees little of long code with few sums, such as one large tree
_PLACE, _WORD, _TEST, _YES, _NO = range(5)  # the columns of `Ensemble.steps`
_STEP_WIDTH = 5
_NOT_JUDGED = -1


class BatchedDecisions(NamedTuple):
    """Instructions share a number where they have the same place, the same word of its row, or the same test.

    `places`, `words` and `tests` give an instruction for each number. Jumps count from 1, so that 0 can stop.
    """

    code: Ints  # every test has its place
    steps: Ints
    places: Ints
    words: Ints
    tests: Ints
    dense: Floats  # a row of zeros, and then each row of weights, padded to a multiple of eight labels

    def decide(self, *arguments: Any) -> None:
        """Takes what `decide_kernels.decide` does after its trail."""
        counts, width = (len(self.places), len(self.words), len(self.tests)), self.dense.shape[1]
        sizes = len(self.code) + 1, counts[0], LANES * counts[0], LANES * counts[1], counts[2], 2 * LANES, LANES
        scratch: list[Any] = [_aligned_zeros(1, size, np.int64) for size in sizes]
        _decide(*self, *counts, width, _aligned_zeros(LANES, width, np.float64), *scratch, *arguments)


def as_batched(phase: DecisionPhase, fields: Longs) -> BatchedDecisions | None:
    code, rows, width = phase.code.copy(), len(phase.row_bounds), len(phase.labels) + 7 & -8
    operation = code[:, op.OPERATION]
    sums = np.count_nonzero((operation == op.ADD) | (operation == op.LOOK_UP))
    suits = 0 < len(code) <= _SHORT_CODE + _MAX_STEPS_A_SUM * sums and 0 < rows * width <= _MAX_WEIGHTS
    if not suits or (operation == op.PREVIOUS).any():
        return None
    # Code is emitted back to front, so a CHECK's place is that of the next ENTER.
    enters, checks = np.flatnonzero(operation == op.ENTER), np.flatnonzero(operation == op.CHECK)
    code[checks, op.PLACE : op.INDEX + 1] = code[enters[enters.searchsorted(checks)], op.PLACE : op.INDEX + 1]
    operation[checks] = op.TEST
    place, word = code[:, op.PLACE], np.zeros(len(code), np.int32)
    fixed = (place != op.LOOP_CURSOR) & (place != op.SEARCH_CURSOR)
    probing = (operation == op.TEST) | (operation == op.LOOK_UP)
    word[probing] = fields[(code[:, op.PROBE] + len(phase.probes) * (place == op.SPAN))[probing], op.WORD]
    branching = (operation == op.TEST) & fixed | (operation == op.ENTER) | (operation == op.NEXT)
    steps = np.full((len(code), _STEP_WIDTH), _NOT_JUDGED, np.int32)
    steps[:, _YES:] = code[:, op.YES :] + 1
    firsts = []
    for column, among, alike in (
        (_PLACE, fixed & (probing | branching), code[:, op.PLACE : op.INDEX + 1]),
        (_WORD, fixed & probing, np.column_stack((place, code[:, op.INDEX], word))),
        (_TEST, branching, code[:, : op.NEGATED + 1]),
    ):
        steps[among, column] = numbers = Interner().intern(Ranges.of_rows(alike[among]))
        firsts.append(np.zeros(numbers.max(initial=-1) + 1, np.int32))
        firsts[-1][numbers] = np.flatnonzero(among)
    dense = _aligned_zeros(rows, width, np.float64)
    dense[np.arange(1, rows).repeat(np.diff(phase.row_bounds)), phase.row_labels] = phase.row_weights
    return BatchedDecisions(code, steps, firsts[_PLACE], firsts[_WORD], firsts[_TEST], dense)


def _aligned_zeros(rows: int, width: int, dtype: type) -> Any:
    """Eight numbers then fill one line of the cache, not parts of two."""
    room: Any = np.zeros(rows * width + 8, dtype)
    return room[-room.ctypes.data // 8 % 8 :][: rows * width].reshape(rows, width)


@subroutine
def _passing(code: Ints, at: int, truths: Bytes, lanes: Longs, first: int, shift: int, mask: int) -> int:
    low, high, passing = i64(code[at + op.LOW]), i64(code[at + op.HIGH]), 0
    if code[at + op.MODE] == op.BIT:
        passing = ~fields_within(lanes, first, (mask & 1 << low) << shift, 0, 0)
    elif code[at + op.MODE] == op.TRUTHS:
        for lane in range(LANES):
            value = lanes[first + lane] >> shift & mask
            passing |= i64((value <= high) & (truths[low + min(value, high)] != 0)) << lane
    elif low <= high:
        passing = fields_within(lanes, first, mask << shift, low << shift, (high - low) << shift)
    return ~passing if code[at + op.NEGATED] else passing


@subroutine
def _add(sums: Floats, width: int, spans: int, dense: Floats, rows: Longs, row_step: int) -> None:
    """To each of these spans its own row, or with a step of 0 the first."""
    for label in range(0, width, 8):
        pending = spans
        while pending:
            lane, pending = lowest_bit(pending), pending & (pending - 1)
            add_eight(sums, lane * width + label, dense, (rows[lane * row_step] + 1) * width + label)


@kernel
def _decide(
    code: Ints, steps: Ints, places: Ints, words: Ints, tests: Ints, dense: Floats, place_count: int, word_count: int,
    test_count: int, width: int, sums: Floats, waiting: Longs, present: Longs, cells: Longs, lanes: Longs,
    passing: Longs, cursors: Longs, adding: Longs,
    entry: int, truths: Bytes, row_of_class: Ints, row_bounds: Ints, row_weights: Floats, label_count: int, reject: int,
    fallback: int, fields: Longs, token_probes: int, by_token: Longs, token_words: int, rows: Ints, by_span: Longs,
    span_words: int, starts: Ints, ends: Ints, count: int, sentences: Ints, sentence_of: Ints,
    weights: Floats, stride: int, labels: Ints, scores: Floats, origins: Ints,
) -> int:  # fmt: skip
    """For each place, `present` has the spans with a token there, and `cells` where each one's packed row starts.

    `lanes` has one word of those rows side by side, and `passing` the spans that pass each test.
    """
    for first in range(0, count, LANES):
        size, current, weighed, decided = min(LANES, count - first), entry, 0, 0
        for number in range(place_count):
            place, index = code[places[number] * op.WIDTH + op.PLACE], code[places[number] * op.WIDTH + op.INDEX]
            found = 0
            for lane in range(size):
                span = first + lane
                token = token_at(place, index, i64(starts[span]), i64(ends[span]), 0, sentences, sentence_of)
                cell = span * span_words if place == op.SPAN else rows[max(token, 0)] * token_words
                cells[number * LANES + lane], found = cell * (token >= 0), found | i64(token >= 0) << lane
            present[number] = found
        for number in range(word_count):
            at, cell = words[number] * op.WIDTH, steps[words[number] * _STEP_WIDTH + _PLACE] * LANES
            packed = by_span if code[at + op.PLACE] == op.SPAN else by_token
            offset = fields[field_of(code, at, token_probes) + op.WORD]
            for lane in range(size):
                lanes[number * LANES + lane] = packed[cells[cell + lane] + offset]
        for number in range(test_count):
            at, step = tests[number] * op.WIDTH, tests[number] * _STEP_WIDTH
            holding = -1 if steps[step + _PLACE] == _NOT_JUDGED else present[steps[step + _PLACE]]
            if code[at] == op.TEST:
                field, word = field_of(code, at, token_probes), steps[step + _WORD] * LANES
                holding &= _passing(code, at, truths, lanes, word, fields[field + op.SHIFT], fields[field + op.MASK])
            passing[number] = 0 if code[at] == op.NEXT else holding
        for cell in range(LANES * width):
            sums[cell] = 0.0
        waiting[entry + 1] = -1 if size == LANES else (1 << size) - 1
        while current >= 0:
            step, here = current * _STEP_WIDTH, waiting[current + 1]
            yes, no, test = i64(steps[step + _YES]), i64(steps[step + _NO]), steps[step + _TEST]
            waiting[current + 1], at, holding, pending = 0, current * op.WIDTH, here, here
            if test != _NOT_JUDGED:
                holding &= passing[test]
            elif code[at] == op.ADD:
                weighed, adding[0] = weighed | here, code[at + op.LOW]
                _add(sums, width, here, dense, adding, 0)
            elif not here:
                pass
            elif code[at] == op.LOOK_UP:
                table, field = code[at + op.LOW], field_of(code, at, token_probes)
                if steps[step + _WORD] == _NOT_JUDGED:
                    while pending:
                        lane, pending = lowest_bit(pending), pending & (pending - 1)
                        row = rows[cursors[2 * lane + 1]] * token_words
                        adding[lane] = row_of_class[table + class_in(by_token, row, fields, field)]
                else:
                    word, shift, mask = steps[step + _WORD] * LANES, fields[field + op.SHIFT], fields[field + op.MASK]
                    while pending:
                        lane, pending = lowest_bit(pending), pending & (pending - 1)
                        adding[lane] = row_of_class[table + (lanes[word + lane] >> shift & mask)]
                    pending = here & ~present[steps[step + _PLACE]]
                    while pending:
                        adding[lowest_bit(pending)], pending = code[at + op.HIGH], pending & (pending - 1)
                found = here & ~fields_within(adding, 0, -1, NONE, 0)
                weighed |= found
                _add(sums, width, found, dense, adding, 1)
            elif code[at] == op.TEST:
                field, of_loop = field_of(code, at, token_probes), i64(code[at + op.PLACE] == op.LOOP_CURSOR)
                offset, shift, mask = fields[field + op.WORD], fields[field + op.SHIFT], fields[field + op.MASK]
                while pending:
                    lane, pending = lowest_bit(pending), pending & (pending - 1)
                    adding[lane] = by_token[rows[cursors[2 * lane + of_loop]] * token_words + offset]
                holding &= _passing(code, at, truths, adding, 0, shift, mask)
            elif code[at] == op.DECIDE:
                decided |= here
                while pending:
                    span, pending = first + lowest_bit(pending), pending & (pending - 1)
                    labels[span], origins[span] = code[at + op.LOW], code[at + op.INDEX]
                    scores[span] = row_weights[row_bounds[code[at + op.HIGH]]]
            else:
                place, index, of_loop = code[at + op.PLACE], code[at + op.INDEX], code[at + op.CURSOR] == op.LOOP_CURSOR
                stepping = code[at] == op.STEP
                while pending:
                    lane, pending = lowest_bit(pending), pending & (pending - 1)
                    start, end, own = i64(starts[first + lane]), i64(ends[first + lane]), 2 * lane + of_loop
                    token = start + index if place == op.FROM_START else end - index
                    cursors[own] = token = cursors[own] + index if stepping else token
                    holding ^= i64((token < start) | (token >= end)) << lane
            waiting[yes] |= holding
            waiting[no] |= here ^ holding
            if max(yes, no) > current:  # a loop jumps back
                current = max(current, yes if holding else 0, no if here != holding else 0)
            current -= 1
        for lane in range(size):
            if not decided >> lane & 1:
                has_weights = bool(weighed >> lane & 1)
                conclude(sums, lane * width, label_count, has_weights, reject, fallback, labels, scores, first + lane)
            for label in range(label_count if stride else 0):
                weights[(first + lane) * stride + label] = sums[lane * width + label]
    return 0
