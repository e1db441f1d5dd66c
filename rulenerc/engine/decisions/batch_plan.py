"""Prepares a phase for the interpreter in `batched.py`, by finding the work that its instructions share.

`before(1)[upos = ADP]` and `before(1)[lemma = "in"]` share a place. If both probes lie in the same 64 bits of a packed
row, they also share a word. Each test becomes a few ranges of numbers in which that word must lie.

`word(any)[in places]` is a loop over the span's words, but it only asks whether one of their rows has a certain bit. So
it becomes a single test on the OR of those rows, which all such tests share. `word(every)` likewise tests their AND.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs, Mask
from rulenerc.compiler.decisions import instructions as op
from rulenerc.engine.decisions import batched
from rulenerc.engine.decisions.machine import JumpCode, Output, SpanBatch
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.primitives import LANES
from rulenerc.tuples import NamedTuple

_MAX_DENSE_WEIGHTS = 8 << 20
# A sweep visits every instruction. That does not pay for long code of which a span sees little, as in one large tree.
_SHORT_CODE, _MAX_INSTRUCTIONS_PER_SUM = 1000, 40
_CACHE_LINE_NUMBERS = 8
_MAX_RANGES = 8  # With more, a test's truth table is quicker.
_MAX_GROUPED_SIZE = 4


class BatchPlan(NamedTuple):
    """A phase in the form that the batched interpreter runs."""

    code: JumpCode
    shared: batched.SharedWork

    def decide(self, batch: SpanBatch, output: Output) -> None:
        """Fill the output as `scalar.decide` would."""
        shared = self.shared
        scratch = batched.Scratch(
            spans=_aligned_zeros(LANES, np.int64),
            sums=_aligned_zeros(LANES * shared.dense_width, np.float64),
            waiting=_aligned_zeros(len(self.code.instructions) + 1, np.int64),
            present=_aligned_zeros(shared.place_count, np.int64),
            row_starts=_aligned_zeros(LANES * shared.place_count, np.int64),
            lane_words=_aligned_zeros(LANES * shared.word_count, np.int64),
            place_groups=np.zeros(shared.place_count, np.int64),
            word_groups=np.zeros(shared.word_count, np.int64),
            cursors=_aligned_zeros(2 * LANES, np.int64),
            operands=_aligned_zeros(LANES, np.int64),
        )
        if output.mark_words:
            order = np.arange(batch.size)
        else:  # NumPy sorts bytes in linear time.
            order = np.minimum(batch.ends - batch.starts, _MAX_GROUPED_SIZE).astype(np.uint8).argsort(kind="stable")
        batched.decide(self.code, shared, batch, order, scratch, output)


def plan_batches(code: JumpCode) -> BatchPlan | None:
    """Return the phase's plan, or None if the scalar interpreter suits it better."""
    dense_width = _CACHE_LINE_NUMBERS * -(-code.label_count // _CACHE_LINE_NUMBERS)  # Rounded up to whole lines.
    if not _suits_batches(code, dense_width):
        return None
    instructions = code.instructions.copy()
    operation, place = instructions[:, op.OPERATION], instructions[:, op.PLACE]
    operation[operation == op.CHECK] = op.TEST  # A token's only reading is the current one.
    _replace_searches(instructions, code)
    is_fixed = (place != op.LOOP_CURSOR) & (place != op.SEARCH_CURSOR)
    has_probe = (operation == op.TEST) | (operation == op.LOOK_UP)
    fields = np.zeros((len(instructions), op.FIELD_WIDTH), np.int64)
    fields[has_probe] = code.fields[(instructions[:, op.PROBE] + code.token_probes * (place == op.SPAN))[has_probe]]

    steps = np.empty((len(instructions), batched.STEP_WIDTH), np.int32)
    place_keys = instructions[:, [op.PLACE, op.INDEX]]
    word_keys: Longs = np.column_stack((place_keys, fields[:, op.WORD]))
    steps[:, batched.PLACE], place_count = _distinct(place_keys, is_fixed & (has_probe | (operation == op.ENTER)))
    steps[:, batched.WORD], word_count = _distinct(word_keys, is_fixed & has_probe)
    steps[:, [batched.FIRST_RANGE, batched.END_RANGE]], ranges = _ranges(instructions, fields, code)
    shared = batched.SharedWork(steps, place_count, word_count, ranges, _dense_weights(code, dense_width), dense_width)
    return BatchPlan(code._replace(instructions=instructions), shared)


def _ranges(instructions: Ints, fields: Longs, code: JumpCode) -> tuple[list[tuple[int, int]], Longs]:
    """Return the first and the end row of each instruction's ranges, and the table of all ranges."""
    rows: list[tuple[int, int]] = []
    ranges: list[tuple[int, int, int]] = []
    truths = code.truths.tobytes()
    for instruction, field in zip(instructions.tolist(), fields.tolist(), strict=True):
        low, high, mask = instruction[op.LOW], instruction[op.HIGH], field[op.MASK]
        if instruction[op.OPERATION] != op.TEST:
            passing = []
        elif instruction[op.MODE] == op.BIT:
            passing, mask = [(1 << low, 1 << low)], mask & 1 << low
        elif instruction[op.MODE] == op.RANGE:
            passing = [(low, high)]
        else:
            passing = [(run.start(), run.end() - 1) for run in re.finditer(b"[^\0]+", truths[low : low + high + 1])]
        if len(passing) > _MAX_RANGES:
            rows.append((batched.UNSHARED, batched.UNSHARED))
            continue
        shift, first_row = field[op.SHIFT], len(ranges)
        ranges += [
            (mask << shift, first << shift, (min(last, mask) - first) << shift)
            for first, last in passing
            if first <= min(last, mask)
        ]
        rows.append((first_row, len(ranges)))
    return rows, np.array(ranges, np.uint64).view(np.int64)


def _replace_searches(instructions: Ints, code: JumpCode) -> None:
    """Turn the SET of each search for a word with one bit into a TEST at the place ANY_WORD or EVERY_WORD."""
    is_search = (instructions[:, op.OPERATION] == op.SET) & (instructions[:, op.CURSOR] == op.SEARCH_CURSOR)
    for number in np.flatnonzero(is_search).tolist():
        first = instructions[number, op.YES]
        if instructions[first, op.OPERATION] == op.ENTER:  # The cursor always has a token.
            first = instructions[first, op.YES]
        test, step = instructions[first].tolist(), instructions[first - 1].tolist()
        is_loop = step[op.OPERATION] == op.STEP and (test[op.YES] == first - 1) != (test[op.NO] == first - 1)
        if is_loop and test[op.PLACE] == op.SEARCH_CURSOR and _tests_one_bit(test, code):
            if test[op.YES] == first - 1:  # The search ends at a word that fails the test.
                test[op.YES], test[op.NEGATED] = test[op.NO], not test[op.NEGATED]
            test[op.PLACE], test[op.NO] = batched.EVERY_WORD if test[op.NEGATED] else batched.ANY_WORD, step[op.NO]
            instructions[number] = test


def _tests_one_bit(instruction: list[int], code: JumpCode) -> bool:
    if instruction[op.OPERATION] != op.TEST:
        return False
    mode, low, high = instruction[op.MODE], instruction[op.LOW], instruction[op.HIGH]
    return mode == op.BIT or (mode == op.RANGE and low == high == code.fields[instruction[op.PROBE], op.MASK] == 1)


def _suits_batches(code: JumpCode, dense_width: int) -> bool:
    counts = np.bincount(code.instructions[:, op.OPERATION], minlength=op.MARK + 1).tolist()
    sums = counts[op.ADD] + counts[op.LOOK_UP] + counts[op.MARK]
    return (
        0 < len(code.instructions) <= _SHORT_CODE + _MAX_INSTRUCTIONS_PER_SUM * sums
        and (dense_width > 0 or counts[op.MARK] > 0)
        and len(code.row_offsets) * dense_width <= _MAX_DENSE_WEIGHTS
        and not counts[op.PREVIOUS]  # It reads the label of a span in the same group.
    )


def _distinct(keys: Ints | Longs, included: Mask) -> tuple[Ints, int]:
    """Number the distinct keys of the included instructions. Return each one's number or UNSHARED, and their count."""
    numbers, table = np.full(len(keys), batched.UNSHARED, np.int32), Interner()
    numbers[included] = table.intern(Ranges.of_rows(np.ascontiguousarray(keys[included])))
    return numbers, len(table)


def _dense_weights(code: JumpCode, width: int) -> Floats:
    rows = len(code.row_offsets)  # One more than there are, for the row of zeros.
    dense: Floats = _aligned_zeros(rows * width, np.float64).reshape(rows, width)
    if width:
        dense[np.arange(1, rows).repeat(np.diff(code.row_offsets)), code.row_labels] = code.row_weights
    return dense


def _aligned_zeros(size: int, dtype: type) -> Any:
    """Return 8-byte zeros that start on a cache line, so that eight of them fill one line and not parts of two."""
    padded: Any = np.zeros(size + _CACHE_LINE_NUMBERS, dtype)
    first = -(padded.ctypes.data // padded.itemsize) % _CACHE_LINE_NUMBERS
    return padded[first : first + size]
