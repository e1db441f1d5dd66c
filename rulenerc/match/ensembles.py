"""Runs decisions that only test and add, such as boosted trees, for 64 spans at once: a bit for each.

Following one span through hundreds of trees waits on every jump. Here each instruction is visited once
for the group, in the order of the file, so the sums are exactly those of `decide`. A test that many
trees repeat is judged once, in a loop without jumps. Every token must have a single reading.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler import instructions as op
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.native.kernel import Bytes, Floats, Ints, Longs, Mask, kernel, subroutine

GROUP = 64
_LEAST_ADDITIONS, _LEAST_SPANS = 50, 500  # below these, `decide` is as quick
_DE_BRUIJN = 0x03F79D71B4CB0A89
_BIT_NUMBERS = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(GROUP)]).astype(np.int32)


class Ensemble(NamedTuple):
    """Code in which every test has its place, and the numbers that equal columns and equal tests share."""

    code: Ints
    column: Ints
    test: Ints


def as_ensemble(code: Ints, span_count: int) -> Ensemble | None:
    if span_count < _LEAST_SPANS:
        return None
    operation = code[:, op.OPERATION]
    plain = np.isin(operation, (op.TEST, op.ENTER, op.CHECK, op.NEXT, op.ADD))
    if not plain.all() or np.count_nonzero(operation == op.ADD) < _LEAST_ADDITIONS:
        return None
    code = code.copy()
    # Code is emitted back to front, so a CHECK's place is that of the next ENTER.
    enters, checks = np.flatnonzero(operation == op.ENTER), np.flatnonzero(operation == op.CHECK)
    code[checks, op.PLACE : op.INDEX + 1] = code[enters[enters.searchsorted(checks)], op.PLACE : op.INDEX + 1]
    code[checks, op.OPERATION] = op.TEST

    def numbers(first: int, last: int) -> Ints:
        known: dict[bytes, int] = {}
        return np.array([known.setdefault(row.tobytes(), len(known)) for row in code[:, first : last + 1]], np.int32)

    return Ensemble(code, numbers(op.PLACE, op.PROBE), numbers(op.OPERATION, op.NEGATED))


def weigh(
    ensemble: Ensemble, phase: DecisionPhase, tokens: Tokens, spans: Spans, classes: Ints, rows: Ints,
    span_classes: Ints,
) -> tuple[Floats, Mask]:  # fmt: skip
    """Each span's weights, and whether it got any."""
    weights, weighed = np.zeros((spans.size, len(phase.labels))), np.zeros(spans.size // GROUP + 1, np.int64)
    column_count, test_count = ensemble.column.max() + 1, ensemble.test.max() + 1
    _add_weights(
        ensemble.code, phase.entry, ensemble.column, ensemble.test, phase.truths, phase.row_bounds, phase.row_labels,
        phase.row_weights, len(phase.labels), classes, len(phase.probes), rows, span_classes, len(phase.span_probes),
        np.ascontiguousarray(spans.start), np.ascontiguousarray(spans.end), spans.size, tokens.sentences,
        tokens.sentence_of(), _BIT_NUMBERS, np.zeros(len(ensemble.code), np.int64),
        np.zeros(2 * column_count, np.int64), np.zeros(GROUP * column_count, np.int32),
        np.zeros(2 * test_count, np.int64), weights, weighed,
    )  # fmt: skip
    return weights, np.unpackbits(weighed.astype("<i8").view(np.uint8), count=spans.size, bitorder="little") > 0


@subroutine
def _verdicts(code: Ints, at: int, truths: Bytes, values: Ints, offset: int) -> int:
    low, high, mask = code[at + op.LOW], code[at + op.HIGH], np.int64(0)
    if code[at + op.MODE] == op.RANGE:
        for bit in range(GROUP):
            mask |= np.int64((low <= values[offset + bit]) & (values[offset + bit] <= high)) << bit
    elif code[at + op.MODE] == op.TRUTHS:
        for bit in range(GROUP):
            value = values[offset + bit]
            mask |= np.int64((value <= high) & (truths[low + min(value, high)] != 0)) << bit
    else:
        for bit in range(GROUP):
            mask |= np.int64((values[offset + bit] >> low) & 1) << bit
    return int(~mask if code[at + op.NEGATED] else mask)


@kernel
def _add_weights(
    code: Ints, entry: int, column_of: Ints, test_of: Ints, truths: Bytes, row_bounds: Ints,
    row_labels: Ints, row_weights: Floats, label_count: int, classes: Ints, probes: int, rows: Ints,
    span_classes: Ints, span_probes: int, starts: Ints, ends: Ints, count: int, sentences: Ints, sentence_of: Ints,
    bit_numbers: Ints, reached: Longs, columns: Longs, values: Ints, tests: Longs, weights: Floats, weighed: Longs,
) -> int:  # fmt: skip
    """The last six arrays start as zeros.

    `reached` has a mask for each instruction and `weighed` for each group. `columns` and `tests` have pairs:
    the group that they were last worked out for, counted from 1, and the spans that have a token, or pass.
    """
    for group in range((count + GROUP - 1) // GROUP):
        first = group * GROUP
        size = min(GROUP, count - first)
        reached[entry] = -1 if size == GROUP else (1 << size) - 1
        for current in range(entry, -1, -1):
            here = reached[current]
            if here == 0:
                continue
            reached[current], at, column, test = 0, current * op.WIDTH, column_of[current], test_of[current]
            operation, holding = code[at], here
            if operation != op.ADD and operation != op.NEXT and columns[2 * column] <= group:
                place, index, probe, present = code[at + op.PLACE], code[at + op.INDEX], code[at + op.PROBE], 0
                for bit in range(size):
                    low, high = np.int64(starts[first + bit]), np.int64(ends[first + bit])
                    if place == op.BEFORE:
                        token, low = low - index, sentences[sentence_of[low]]
                    elif place == op.AFTER:
                        token, high = high + index, sentences[sentence_of[low] + 1]
                    else:
                        token = high - index if place == op.FROM_END else low + index
                    value = 0
                    if place == op.SPAN:
                        value = span_classes[(first + bit) * span_probes + probe] if span_probes else 0
                    elif low <= token < high and probes:
                        value = classes[rows[token] * probes + probe]
                    values[column * GROUP + bit] = value
                    present |= (1 if low <= token < high else 0) << bit
                columns[2 * column], columns[2 * column + 1] = group + 1, present
            if operation == op.TEST:
                if tests[2 * test] <= group:
                    tests[2 * test] = group + 1
                    tests[2 * test + 1] = _verdicts(code, at, truths, values, column * GROUP) & columns[2 * column + 1]
                holding &= tests[2 * test + 1]
            elif operation == op.ENTER:
                holding &= columns[2 * column + 1]
            elif operation == op.NEXT:
                holding = 0
            else:
                weighed[group] |= here
                for cell in range(row_bounds[code[at + op.LOW]], row_bounds[code[at + op.LOW] + 1]):
                    own, weight, pending = first * label_count + row_labels[cell], row_weights[cell], here
                    while pending:
                        bit = bit_numbers[((pending & -pending) * _DE_BRUIJN >> 58) & 63]
                        weights[own + bit * label_count] += weight
                        pending &= pending - 1
            if holding and code[at + op.YES] != op.STOP:
                reached[code[at + op.YES]] |= holding
            if here != holding and code[at + op.NO] != op.STOP:
                reached[code[at + op.NO]] |= here & ~holding
    return 0
