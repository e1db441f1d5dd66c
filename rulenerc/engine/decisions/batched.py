"""Interprets jump code for 64 spans at once.

Following one span through thousands of instructions stalls on every jump. Here each span of a group of 64 has a lane,
and each instruction has a bitset of the lanes that wait at it. Every distinct test is first evaluated for the whole
group, in vector registers, so passing spans on is just `waiting[yes] |= here & passing`, with no branch. Code is
numbered back to front, so one sweep from the entry down to 0 serves all lanes; only a loop goes back up.

Each span still takes the steps that `scalar.decide` would, in the same order, so the sums are exactly equal. Every
token must have a single reading. `batch_plan.py` prepares the tables that the kernel reads.
"""

from __future__ import annotations

from typing import NamedTuple

from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.compiler.decisions import instructions as op
from rulenerc.engine.decisions.machine import (
    NO_ROW,
    Instruction,
    JumpCode,
    Output,
    SpanBatch,
    class_of_reading,
    field_of,
    give_heaviest_label,
    give_verdict,
    instruction_at,
    token_at,
)
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import LANES, add_eight, fields_within, lowest_bit

PLACE, WORD, TEST, YES, NO = range(5)  # The columns of `SharedWork.steps`.
STEP_WIDTH = 5
UNSHARED = -1
ALL_LANES = -1
ANY_WORD, EVERY_WORD = op.SPAN + 1, op.SPAN + 2  # Places whose row is the OR, or the AND, of the span's rows.


class SharedWork(NamedTuple):
    """The distinct places, words of packed rows and tests of a phase, each of which is computed once for a group.

    `steps` has a `Step` for each instruction. `places`, `words` and `tests` give, for each distinct one, an instruction
    that has it. `dense_weights` has a row of zeros and then each row of weights, all `dense_width` labels wide.
    """

    steps: Ints
    places: Ints
    place_count: int
    words: Ints
    word_count: int
    tests: Ints
    test_count: int
    dense_weights: Floats
    dense_width: int


class Step(NamedTuple):
    """An instruction's numbers among the distinct places, words and tests, or UNSHARED, and its jump targets.

    Targets are one more than the instruction's number, so that STOP is 0 and can index an array.
    """

    place: int
    word: int
    test: int
    yes: int
    no: int


class Scratch(NamedTuple):
    """The state of the group of spans in hand. A bitset has a bit for each lane."""

    sums: Floats  # For each lane, a row of `dense_width` sums.
    waiting: Longs  # For each jump target, the bitset of the spans that wait there.
    present: Longs  # For each place, the bitset of the spans that have a token there.
    row_starts: Longs  # For each place and lane, where that token's or span's packed row starts.
    lane_words: Longs  # For each distinct word and lane, the word itself.
    passing: Longs  # For each test, the bitset of the spans that pass it.
    cursors: Longs  # For each lane, the token at the search cursor and then that at the loop's.
    operands: Longs  # For each lane, the row of weights or the packed word that the current instruction uses.


@subroutine
def _step_at(shared: SharedWork, number: int) -> Step:
    cells, row = shared.steps, number * STEP_WIDTH
    return Step(cells[row + PLACE], cells[row + WORD], cells[row + TEST], i64(cells[row + YES]), i64(cells[row + NO]))


@subroutine
def _without_lowest(lanes: int) -> int:
    return lanes & (lanes - 1)


@subroutine
def _passing_lanes(code: JumpCode, instruction: Instruction, words: Longs, first: int) -> int:
    """Return the bitset of the lanes whose packed words, which start at `words[first]`, pass a test."""
    field, low, high, passing = field_of(code, instruction), i64(instruction.low), i64(instruction.high), 0
    if instruction.mode == op.BIT:
        passing = ~fields_within(words, first, (field.mask & 1 << low) << field.shift, 0, 0)
    elif instruction.mode == op.TRUTHS:
        for lane in range(LANES):
            probed = words[first + lane] >> field.shift & field.mask
            passing |= i64((probed <= high) & (code.truths[low + min(probed, high)] != 0)) << lane
    elif low <= high:
        extent = (high - low) << field.shift
        passing = fields_within(words, first, field.mask << field.shift, low << field.shift, extent)
    return ~passing if instruction.negated else passing


@subroutine
def _locate_places(
    code: JumpCode, shared: SharedWork, batch: SpanBatch, scratch: Scratch, first: int, size: int
) -> None:
    for place in range(shared.place_count):
        instruction, present = instruction_at(code, shared.places[place]), 0
        for lane in range(size):
            span = first + lane
            start = i64(batch.starts[span])
            token = token_at(batch, instruction, start, i64(batch.ends[span]), start)
            if instruction.place == op.SPAN:
                row_start = span * code.span_words
            else:
                row_start = batch.reading_offsets[max(token, 0)] * code.token_words
            scratch.row_starts[place * LANES + lane] = row_start * (token >= 0)
            present |= i64(token >= 0) << lane
        scratch.present[place] = present


@subroutine
def _gather_words(
    code: JumpCode, shared: SharedWork, batch: SpanBatch, scratch: Scratch, first: int, size: int
) -> None:
    for word in range(shared.word_count):
        instruction, place = instruction_at(code, shared.words[word]), _step_at(shared, shared.words[word]).place
        packed = batch.span_rows if instruction.place == op.SPAN else batch.token_rows
        offset = field_of(code, instruction).word
        for lane in range(size):
            scratch.lane_words[word * LANES + lane] = packed[scratch.row_starts[place * LANES + lane] + offset]
        if instruction.place >= ANY_WORD:
            flip = -i64(instruction.place == EVERY_WORD)  # An AND is the OR of the complements, complemented.
            for lane in range(size):
                at, joined = scratch.row_starts[place * LANES + lane] + offset, 0
                for _ in range(batch.ends[first + lane] - batch.starts[first + lane]):
                    at, joined = at + code.token_words, joined | packed[at] ^ flip
                scratch.lane_words[word * LANES + lane] = joined ^ flip


@subroutine
def _evaluate_tests(code: JumpCode, shared: SharedWork, scratch: Scratch) -> None:
    """With one reading for each token, an ENTER only asks whether there is a token, and a NEXT always fails."""
    for test in range(shared.test_count):
        instruction, step = instruction_at(code, shared.tests[test]), _step_at(shared, shared.tests[test])
        passing = ALL_LANES if step.place == UNSHARED else scratch.present[step.place]
        if instruction.operation == op.TEST:
            passing &= _passing_lanes(code, instruction, scratch.lane_words, step.word * LANES)
        scratch.passing[test] = 0 if instruction.operation == op.NEXT else passing


@subroutine
def _add_weights(shared: SharedWork, scratch: Scratch, lanes: int, row_stride: int) -> None:
    """Add to each lane's sums the row that its operand names. With a stride of 0, all take the first operand."""
    width = shared.dense_width
    for label in range(0, width, 8):
        pending = lanes
        while pending:
            lane, pending = lowest_bit(pending), _without_lowest(pending)
            dense_row = scratch.operands[lane * row_stride] + 1
            add_eight(scratch.sums, lane * width + label, shared.dense_weights, dense_row * width + label)


@subroutine
def _look_up(
    code: JumpCode, batch: SpanBatch, scratch: Scratch, instruction: Instruction, step: Step, lanes: int
) -> int:
    """Make each lane's operand the row that a LOOK_UP finds, and return the bitset of the lanes that have one."""
    table, field, pending = instruction.table_offset, field_of(code, instruction), lanes
    if step.word == UNSHARED:  # The place is the loop's cursor.
        while pending:
            lane, pending = lowest_bit(pending), _without_lowest(pending)
            reading = batch.reading_offsets[scratch.cursors[2 * lane + 1]]
            scratch.operands[lane] = code.row_of_class[table + class_of_reading(code, batch, field, reading)]
    else:
        while pending:
            lane, pending = lowest_bit(pending), _without_lowest(pending)
            probed = scratch.lane_words[step.word * LANES + lane] >> field.shift & field.mask
            scratch.operands[lane] = code.row_of_class[table + probed]
        pending = lanes & ~scratch.present[step.place]
        while pending:
            lane, pending = lowest_bit(pending), _without_lowest(pending)
            scratch.operands[lane] = instruction.outside_row
    return lanes & ~fields_within(scratch.operands, 0, -1, NO_ROW, 0)


@subroutine
def _test_at_cursor(code: JumpCode, batch: SpanBatch, scratch: Scratch, instruction: Instruction, lanes: int) -> int:
    """Return the bitset of the lanes whose token at a cursor passes a test."""
    offset, in_loop, pending = field_of(code, instruction).word, i64(instruction.place == op.LOOP_CURSOR), lanes
    while pending:
        lane, pending = lowest_bit(pending), _without_lowest(pending)
        reading = batch.reading_offsets[scratch.cursors[2 * lane + in_loop]]
        scratch.operands[lane] = batch.token_rows[reading * code.token_words + offset]
    return lanes & _passing_lanes(code, instruction, scratch.operands, 0)


@subroutine
def _move_cursors(batch: SpanBatch, scratch: Scratch, instruction: Instruction, first: int, lanes: int) -> int:
    """Carry out a SET or a STEP, and return the bitset of the lanes whose cursor is still within their span."""
    in_loop, within, pending = i64(instruction.cursor == op.LOOP_CURSOR), lanes, lanes
    while pending:
        lane, pending = lowest_bit(pending), _without_lowest(pending)
        start, end, cursor = i64(batch.starts[first + lane]), i64(batch.ends[first + lane]), 2 * lane + in_loop
        token = start + instruction.place_index if instruction.place == op.FROM_START else end - instruction.place_index
        token = scratch.cursors[cursor] + instruction.stride if instruction.operation == op.STEP else token
        scratch.cursors[cursor] = token
        within ^= i64((token < start) | (token >= end)) << lane
    return within


@subroutine
def _sweep(
    code: JumpCode, shared: SharedWork, batch: SpanBatch, scratch: Scratch, output: Output, first: int
) -> tuple[int, int]:
    """Run a group through the code. Return the bitsets of the spans that got a weight, and of those with a verdict."""
    current, weighed, decided, waiting = code.entry, 0, 0, scratch.waiting
    while current >= 0:
        step, here = _step_at(shared, current), waiting[current + 1]
        waiting[current + 1], holding = 0, here
        if step.test != UNSHARED:
            holding &= scratch.passing[step.test]
        elif instruction_at(code, current).operation == op.ADD:
            weighed |= here
            scratch.operands[0] = instruction_at(code, current).added_row
            _add_weights(shared, scratch, here, 0)
        elif here:
            instruction = instruction_at(code, current)
            if instruction.operation == op.LOOK_UP:
                found = _look_up(code, batch, scratch, instruction, step, here)
                weighed |= found
                _add_weights(shared, scratch, found, 1)
            elif instruction.operation == op.TEST:
                holding = _test_at_cursor(code, batch, scratch, instruction, here)
            elif instruction.operation == op.DECIDE:
                decided, pending = decided | here, here
                while pending:
                    give_verdict(code, instruction, output, first + lowest_bit(pending))
                    pending = _without_lowest(pending)
            elif instruction.operation == op.MARK:
                output.marks[instruction.condition * output.mark_words + first // LANES] |= here
            else:
                holding = _move_cursors(batch, scratch, instruction, first, here)
        waiting[step.yes] |= holding
        waiting[step.no] |= here ^ holding
        if max(step.yes, step.no) > current:  # A loop jumps back.
            current = max(current, step.yes if holding else 0, step.no if here != holding else 0)
        current -= 1
    return weighed, decided


@kernel
def decide(code: JumpCode, shared: SharedWork, batch: SpanBatch, scratch: Scratch, output: Output) -> int:
    """Run the code for each group of 64 spans. The code must have a TEST in place of each CHECK, and no PREVIOUS."""
    for first in range(0, batch.size, LANES):
        size = min(LANES, batch.size - first)
        _locate_places(code, shared, batch, scratch, first, size)
        _gather_words(code, shared, batch, scratch, first, size)
        _evaluate_tests(code, shared, scratch)
        for cell in range(LANES * shared.dense_width):
            scratch.sums[cell] = 0.0
        scratch.waiting[code.entry + 1] = ALL_LANES if size == LANES else (1 << size) - 1
        weighed, decided = _sweep(code, shared, batch, scratch, output, first)
        for lane in range(size):
            span, first_sum = first + lane, lane * shared.dense_width
            if not decided >> lane & 1:
                give_heaviest_label(code, scratch.sums, first_sum, bool(weighed >> lane & 1), output, span)
            if output.weight_stride:
                for label in range(code.label_count):
                    output.weights[span * output.weight_stride + label] = scratch.sums[first_sum + label]
    return 0
