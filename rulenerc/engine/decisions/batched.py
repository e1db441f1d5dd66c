"""Interprets jump code for 64 spans at once.

Following one span through thousands of instructions stalls on every jump. Here each span of a group of 64 has a lane,
and each instruction has a bitset of the lanes that wait at it. A test is evaluated for the whole group, in vector
registers, so passing spans on is just `waiting[yes] |= here & passing`. Code is numbered back to front, so one sweep
from the entry down to 0 serves all lanes; only a loop goes back up. An instruction at which no lane waits costs almost
nothing. So spans are grouped by their size, which decides much of their way through the code.

Each span still takes the steps that `scalar.decide` would, in the same order, so the sums are exactly equal. Every
token must have a single reading. `batch_plan.py` prepares the tables that the kernel reads.
"""

from __future__ import annotations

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
from rulenerc.tuples import NamedTuple

PLACE, WORD, FIRST_RANGE, END_RANGE, STEP_WIDTH = range(5)  # The columns of `SharedWork.steps`, and their number.
RANGE_MASK, RANGE_LOW, RANGE_EXTENT, RANGE_WIDTH = range(4)  # Those of `SharedWork.ranges`.
UNSHARED = -1
ALL_LANES = -1
ANY_WORD, EVERY_WORD = op.SPAN + 1, op.SPAN + 2  # Places whose row is the OR, or the AND, of the span's rows.


class SharedWork(NamedTuple):
    """The distinct places and words of packed rows of a phase, each of which is fetched once for a group.

    `steps` has a `Step` for each instruction. A row of `ranges` has the arguments with which `fields_within` finds some
    of the words that pass a test. `dense_weights` has a row of zeros and then each row of weights, all `dense_width`
    labels wide.
    """

    steps: Ints
    place_count: int
    word_count: int
    ranges: Longs
    dense_weights: Floats
    dense_width: int


class Step(NamedTuple):
    """An instruction's numbers among the distinct places and words, or UNSHARED, and the rows of its test's ranges.

    `first_range` is UNSHARED for a test that would need too many ranges, and reads its truth table instead.
    """

    place: int
    word: int
    first_range: int
    end_range: int


class Scratch(NamedTuple):
    """The state of the group of spans in hand. A bitset has a bit for each lane."""

    spans: Longs  # For each lane, the number of its span.
    sums: Floats  # For each lane, a row of `dense_width` sums.
    waiting: Longs  # For each jump target plus 1, so that STOP has an item, the bitset of the spans that wait there.
    present: Longs  # For each place, the bitset of the spans that have a token there.
    row_starts: Longs  # For each place and lane, where that token's or span's packed row starts.
    lane_words: Longs  # For each distinct word and lane, the word itself.
    place_groups: Longs  # For each place, the last group for which it was located. Groups count from 1.
    word_groups: Longs  # For each distinct word, the last group for which it was gathered.
    cursors: Longs  # For each lane, the token at the search cursor and then that at the loop's.
    operands: Longs  # For each lane, the row of weights or the packed word that the current instruction uses.


@subroutine
def _step_at(shared: SharedWork, number: int) -> Step:
    cells, row = shared.steps, number * STEP_WIDTH
    return Step(cells[row + PLACE], cells[row + WORD], cells[row + FIRST_RANGE], cells[row + END_RANGE])


@subroutine
def _without_lowest(lanes: int) -> int:
    return lanes & (lanes - 1)


@subroutine
def _passing_lanes(
    code: JumpCode, shared: SharedWork, instruction: Instruction, step: Step, words: Longs, first: int
) -> int:
    """Return the bitset of the lanes whose packed words, which start at `words[first]`, pass a test."""
    ranges, at, passing = shared.ranges, step.first_range * RANGE_WIDTH, 0
    if step.first_range == UNSHARED:
        field, low, high = field_of(code, instruction), i64(instruction.low), i64(instruction.high)
        for lane in range(LANES):
            probed = words[first + lane] >> field.shift & field.mask
            passing |= i64((probed <= high) & (code.truths[low + min(probed, high)] != 0)) << lane
    elif step.end_range == step.first_range + 1 and not ranges[at + RANGE_EXTENT]:
        # Most tests ask for one value, which takes a third of the instructions if the compiler knows it.
        passing = fields_within(words, first, ranges[at + RANGE_MASK], ranges[at + RANGE_LOW], 0)
    else:
        for at in range(step.first_range * RANGE_WIDTH, step.end_range * RANGE_WIDTH, RANGE_WIDTH):
            mask, low, extent = ranges[at + RANGE_MASK], ranges[at + RANGE_LOW], ranges[at + RANGE_EXTENT]
            passing |= fields_within(words, first, mask, low, extent)
    return ~passing if instruction.negated else passing


@subroutine
def _locate_place(
    code: JumpCode, batch: SpanBatch, scratch: Scratch, instruction: Instruction, place: int, size: int
) -> None:
    present = 0
    for lane in range(size):
        span = scratch.spans[lane]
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
def _gather_word(
    code: JumpCode, batch: SpanBatch, scratch: Scratch, instruction: Instruction, step: Step, size: int
) -> None:
    packed = batch.span_rows if instruction.place == op.SPAN else batch.token_rows
    offset, starts, words = field_of(code, instruction).word, step.place * LANES, step.word * LANES
    if instruction.place < ANY_WORD:
        for lane in range(size):
            scratch.lane_words[words + lane] = packed[scratch.row_starts[starts + lane] + offset]
    else:
        flip = -i64(instruction.place == EVERY_WORD)  # An AND is the OR of the complements, complemented.
        for lane in range(size):
            span, at, joined = scratch.spans[lane], scratch.row_starts[starts + lane] + offset, 0
            for _ in range(batch.ends[span] - batch.starts[span]):
                at, joined = at + code.token_words, joined | packed[at] ^ flip
            scratch.lane_words[words + lane] = joined ^ flip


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
def _gather_at_cursor(code: JumpCode, batch: SpanBatch, scratch: Scratch, instruction: Instruction, lanes: int) -> None:
    """Make each lane's operand the packed word that a test reads of the token at a cursor."""
    offset, in_loop, pending = field_of(code, instruction).word, i64(instruction.place == op.LOOP_CURSOR), lanes
    while pending:
        lane, pending = lowest_bit(pending), _without_lowest(pending)
        reading = batch.reading_offsets[scratch.cursors[2 * lane + in_loop]]
        scratch.operands[lane] = batch.token_rows[reading * code.token_words + offset]


@subroutine
def _move_cursors(batch: SpanBatch, scratch: Scratch, instruction: Instruction, lanes: int) -> int:
    """Carry out a SET or a STEP, and return the bitset of the lanes whose cursor is still within their span."""
    in_loop, within, pending = i64(instruction.cursor == op.LOOP_CURSOR), lanes, lanes
    while pending:
        lane, pending = lowest_bit(pending), _without_lowest(pending)
        span, cursor = scratch.spans[lane], 2 * lane + in_loop
        start, end = i64(batch.starts[span]), i64(batch.ends[span])
        token = start + instruction.place_index if instruction.place == op.FROM_START else end - instruction.place_index
        token = scratch.cursors[cursor] + instruction.stride if instruction.operation == op.STEP else token
        scratch.cursors[cursor] = token
        within ^= i64((token < start) | (token >= end)) << lane
    return within


@subroutine
def _sweep(
    code: JumpCode, shared: SharedWork, batch: SpanBatch, scratch: Scratch, output: Output, group: int, size: int
) -> tuple[int, int]:
    """Run a group through the code. Return the bitsets of the spans that got a weight, and of those with a verdict."""
    current, weighed, decided, waiting = code.entry, 0, 0, scratch.waiting
    while current >= 0:
        here = waiting[current + 1]
        if not here:
            current -= 1
            continue
        instruction, step = instruction_at(code, current), _step_at(shared, current)
        operation, waiting[current + 1], holding, present = instruction.operation, 0, here, ALL_LANES
        if step.place != UNSHARED:
            if scratch.place_groups[step.place] != group:
                scratch.place_groups[step.place] = group
                _locate_place(code, batch, scratch, instruction, step.place, size)
            if step.word != UNSHARED and scratch.word_groups[step.word] != group:
                scratch.word_groups[step.word] = group
                _gather_word(code, batch, scratch, instruction, step, size)
            present = scratch.present[step.place]
        if operation == op.TEST:
            words, first = scratch.lane_words, step.word * LANES
            if step.word == UNSHARED:
                words, first = scratch.operands, 0
                _gather_at_cursor(code, batch, scratch, instruction, here)
            holding &= present & _passing_lanes(code, shared, instruction, step, words, first)
        elif operation == op.ADD:
            weighed |= here
            scratch.operands[0] = instruction.added_row
            _add_weights(shared, scratch, here, 0)
        elif operation == op.ENTER:  # With one reading for each token, it only asks whether there is a token.
            holding &= present
        elif operation == op.NEXT:
            holding = 0
        elif operation == op.LOOK_UP:
            found = _look_up(code, batch, scratch, instruction, step, here)
            weighed |= found
            _add_weights(shared, scratch, found, 1)
        elif operation == op.DECIDE:
            decided, pending = decided | here, here
            while pending:
                give_verdict(code, instruction, output, scratch.spans[lowest_bit(pending)])
                pending = _without_lowest(pending)
        elif operation == op.MARK:
            output.marks[instruction.condition * output.mark_words + group - 1] |= here
        else:
            holding = _move_cursors(batch, scratch, instruction, here)
        yes, no = i64(instruction.yes) + 1, i64(instruction.no) + 1
        waiting[yes] |= holding
        waiting[no] |= here ^ holding
        if max(yes, no) > current:  # A loop jumps back.
            current = max(current, yes if holding else 0, no if here != holding else 0)
        current -= 1
    return weighed, decided


@kernel
def decide(code: JumpCode, shared: SharedWork, batch: SpanBatch, order: Longs, scratch: Scratch, output: Output) -> int:
    """Run the code for each group of 64 spans, taken in this order, which is also that of the bits of the marks.

    The code must have a TEST in place of each CHECK, and no PREVIOUS.
    """
    for first in range(0, batch.size, LANES):
        size = min(LANES, batch.size - first)
        for lane in range(size):
            scratch.spans[lane] = order[first + lane]
        for cell in range(LANES * shared.dense_width):
            scratch.sums[cell] = 0.0
        scratch.waiting[code.entry + 1] = ALL_LANES if size == LANES else (1 << size) - 1
        weighed, decided = _sweep(code, shared, batch, scratch, output, first // LANES + 1, size)
        for lane in range(size):
            span, first_sum = scratch.spans[lane], lane * shared.dense_width
            if not decided >> lane & 1:
                give_heaviest_label(code, scratch.sums, first_sum, bool(weighed >> lane & 1), output, span)
            if output.weight_stride:
                for label in range(code.label_count):
                    output.weights[span * output.weight_stride + label] = scratch.sums[first_sum + label]
    return 0
