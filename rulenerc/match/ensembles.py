"""Runs decisions that add many weights, such as boosted trees and linear models, for 64 spans at once.

Following one span through thousands of instructions waits on every jump. Here an instruction has a
mask of the spans that wait at it, and a test is judged once for the group, in a loop without jumps.
Each span still takes the steps that `decide` would, in the same order, so the sums are exactly equal.
Every token must have a single reading.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler import instructions as op
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.match.decide_kernels import class_passes, token_at
from rulenerc.native.kernel import Bytes, Floats, Ints, Longs, Mask, kernel, subroutine, wide

GROUP = 64
LEAST_ADDITIONS, LEAST_SPANS = 50, 500  # below these, `decide` is as quick
_DE_BRUIJN = 0x03F79D71B4CB0A89
_BIT_NUMBERS = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(GROUP)]).astype(np.int32)


class Ensemble(NamedTuple):
    """Code in which every test has its place, and the numbers that equal places and equal tests share."""

    code: Ints
    place: Ints
    test: Ints


def suits(code: Ints, span_count: int) -> bool:
    if span_count < LEAST_SPANS:
        return False
    counts = np.bincount(code[:, op.OPERATION], minlength=op.DECIDE + 1)
    return bool(counts[op.ADD] + counts[op.LOOK_UP] >= LEAST_ADDITIONS and not counts[op.PREVIOUS])


def as_ensemble(code: Ints) -> Ensemble:
    code, operation = code.copy(), code[:, op.OPERATION]
    # Code is emitted back to front, so a CHECK's place is that of the next ENTER.
    enters, checks = np.flatnonzero(operation == op.ENTER), np.flatnonzero(operation == op.CHECK)
    code[checks, op.PLACE : op.INDEX + 1] = code[enters[enters.searchsorted(checks)], op.PLACE : op.INDEX + 1]
    code[checks, op.OPERATION] = op.TEST

    def numbers(first: int, last: int) -> Ints:
        known: dict[bytes, int] = {}
        return np.array([known.setdefault(row.tobytes(), len(known)) for row in code[:, first : last + 1]], np.int32)

    return Ensemble(code, numbers(op.PLACE, op.INDEX), numbers(op.OPERATION, op.NEGATED))


def weigh(
    ensemble: Ensemble, phase: DecisionPhase, tokens: Tokens, spans: Spans, classes: Ints, rows: Ints,
    span_classes: Ints,
) -> tuple[Floats, Mask, Ints]:  # fmt: skip
    """Each span's weights, whether it got any, and the instruction that decided on it, or STOP."""
    weights, weighed = np.zeros((spans.size, len(phase.labels))), np.zeros(spans.size // GROUP + 1, np.int64)
    places, tests, verdicts = ensemble.place.max() + 1, ensemble.test.max() + 1, np.full(spans.size, op.STOP, np.int32)
    _add_weights(
        *ensemble, phase.entry, phase.truths, phase.row_of_class, phase.row_bounds, phase.row_labels,
        phase.row_weights, len(phase.labels), classes, len(phase.probes), rows, span_classes, len(phase.span_probes),
        np.ascontiguousarray(spans.start), np.ascontiguousarray(spans.end), spans.size, tokens.sentences,
        tokens.sentence_of(), _BIT_NUMBERS, np.zeros(len(ensemble.code), np.int64), np.zeros(2 * places, np.int64),
        np.zeros(GROUP * places, np.int64), np.zeros(2 * tests, np.int64), np.zeros(2 * GROUP, np.int64),
        weights, weighed, verdicts,
    )  # fmt: skip
    return weights, np.unpackbits(weighed.view(np.uint8), count=spans.size, bitorder="little") > 0, verdicts


@subroutine
def _lowest(bit_numbers: Ints, mask: int) -> int:
    return wide(bit_numbers[((mask & -mask) * _DE_BRUIJN >> 58) & 63])


@subroutine
def _passing(code: Ints, at: int, truths: Bytes, classes: Ints, cells: Longs, first_cell: int) -> int:
    low, high, probe, mask = code[at + op.LOW], code[at + op.HIGH], code[at + op.PROBE], 0
    if code[at + op.MODE] == op.RANGE:
        for bit in range(GROUP):
            value = classes[cells[first_cell + bit] + probe]
            mask |= wide((low <= value) & (value <= high)) << bit
    elif code[at + op.MODE] == op.TRUTHS:
        for bit in range(GROUP):
            value = classes[cells[first_cell + bit] + probe]
            mask |= wide((value <= high) & (truths[low + min(value, high)] != 0)) << bit
    else:
        for bit in range(GROUP):
            mask |= wide((classes[cells[first_cell + bit] + probe] >> low) & 1) << bit
    return ~mask if code[at + op.NEGATED] else mask


@kernel
def _add_weights(
    code: Ints, place_of: Ints, test_of: Ints, entry: int, truths: Bytes, row_of_class: Ints, row_bounds: Ints,
    row_labels: Ints, row_weights: Floats, label_count: int, classes: Ints, probes: int, rows: Ints,
    span_classes: Ints, span_probes: int, starts: Ints, ends: Ints, count: int, sentences: Ints, sentence_of: Ints,
    bit_numbers: Ints, waiting: Longs, places: Longs, cells: Longs, tests: Longs, cursors: Longs,
    weights: Floats, weighed: Longs, verdicts: Ints,
) -> int:  # fmt: skip
    """`places` and `tests` have pairs: the group that they were last worked out for, counted from 1, and the
    spans that have a token there, or pass. `cells` has, for each place and span, where its classes start.
    """
    for group in range((count + GROUP - 1) // GROUP):
        first = group * GROUP
        size, current = min(GROUP, count - first), entry
        waiting[entry] = -1 if size == GROUP else (1 << size) - 1
        while current >= 0:
            here = waiting[current]
            if here == 0:
                current -= 1
                continue
            waiting[current], at, known, test = 0, current * op.WIDTH, place_of[current], test_of[current]
            operation, place, index, holding = code[at], code[at + op.PLACE], code[at + op.INDEX], here
            moving = place == op.LOOP_CURSOR or place == op.SEARCH_CURSOR
            table = span_classes if place == op.SPAN else classes
            if operation == op.TEST or operation == op.ENTER or operation == op.LOOK_UP:  # noqa: SIM102
                if moving or places[2 * known] <= group:
                    present, pending = 0, here if moving else -1 if size == GROUP else (1 << size) - 1
                    while pending:
                        bit, pending = _lowest(bit_numbers, pending), pending & (pending - 1)
                        span = first + bit
                        cursor = cursors[2 * bit + (place == op.LOOP_CURSOR)]
                        token = token_at(
                            place, index, wide(starts[span]), wide(ends[span]), cursor, sentences, sentence_of
                        )
                        cell = span * span_probes if place == op.SPAN else rows[token] * probes if token >= 0 else 0
                        cells[known * GROUP + bit], present = cell, present | wide(token >= 0) << bit
                    places[2 * known], places[2 * known + 1] = group + 1, present
            if operation == op.TEST and not moving:
                if tests[2 * test] <= group:
                    tests[2 * test] = group + 1
                    tests[2 * test + 1] = _passing(code, at, truths, table, cells, known * GROUP)
                holding &= tests[2 * test + 1] & places[2 * known + 1]
            elif operation == op.ENTER:
                holding &= places[2 * known + 1]
            elif operation == op.NEXT:
                holding = 0
            else:
                pending = here
                while pending:
                    bit, pending = _lowest(bit_numbers, pending), pending & (pending - 1)
                    span, added, holds = first + bit, -1, True
                    if operation == op.ADD:
                        added = code[at + op.LOW]
                    elif operation == op.LOOK_UP or operation == op.TEST:
                        value = table[cells[known * GROUP + bit] + code[at + op.PROBE]]
                        if operation == op.TEST:
                            holds = class_passes(code, at, truths, value) == (code[at + op.NEGATED] == 0)
                        elif (places[2 * known + 1] >> bit) & 1:
                            added = row_of_class[code[at + op.LOW] + value]
                        else:
                            added = code[at + op.HIGH]
                    elif operation == op.DECIDE:
                        verdicts[span] = current
                    else:
                        own = 2 * bit + (code[at + op.CURSOR] == op.LOOP_CURSOR)
                        start, end = wide(starts[span]), wide(ends[span])
                        if operation == op.STEP:
                            cursors[own] += index
                        else:
                            cursors[own] = token_at(place, index, start, end, 0, sentences, sentence_of)
                        holds = start <= cursors[own] < end
                    holding &= ~(wide(not holds) << bit)
                    if added >= 0:
                        weighed[group] |= 1 << bit
                        for cell in range(row_bounds[added], row_bounds[added + 1]):
                            weights[span * label_count + row_labels[cell]] += row_weights[cell]
            yes, no = code[at + op.YES], code[at + op.NO]
            if holding and yes != op.STOP:
                waiting[yes] |= holding
                current = max(current, yes)  # only a loop jumps back
            if here != holding and no != op.STOP:
                waiting[no] |= here & ~holding
                current = max(current, no)
    return 0
