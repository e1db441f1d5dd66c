"""Interprets jump code for one span at a time.

This interpreter handles every phase and every text, including tokens with several readings, and it can record a trace.
`batched.py` is the faster one for large batches.
"""

from __future__ import annotations

from rulenerc.arrays import Longs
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

# The columns of a trace, which has a row for each step: the instruction that ran, the one that ran next, the row of
# weights that was added or NO_ROW, and the tokens at the two cursors after the step.
INSTRUCTION, FOLLOWING, ADDED_ROW, LOOP_TOKEN, SEARCH_TOKEN = range(5)
TRACE_WIDTH = 5


@subroutine
def _class_passes(code: JumpCode, instruction: Instruction, probed: int) -> bool:
    if instruction.mode == op.RANGE:
        return bool(instruction.low <= probed <= instruction.high)
    if instruction.mode == op.TRUTHS:
        return bool(probed <= instruction.high and code.truths[instruction.low + probed] != 0)
    return bool((probed >> instruction.low) & 1)


@subroutine
def _class_of_span(code: JumpCode, batch: SpanBatch, instruction: Instruction, span: int) -> int:
    field = field_of(code, instruction)
    return i64(batch.span_rows[span * code.span_words + field.word] >> field.shift & field.mask)


@subroutine
def _test(code: JumpCode, batch: SpanBatch, instruction: Instruction, span: int, token: int) -> bool:
    """Return whether the span, or some reading of the token, passes a TEST."""
    wanted = instruction.negated == 0
    if instruction.place == op.SPAN:
        return _class_passes(code, instruction, _class_of_span(code, batch, instruction, span)) == wanted
    if token < 0:
        return False
    field, reading = field_of(code, instruction), i64(batch.reading_offsets[token])
    while reading < batch.reading_offsets[token + 1]:
        if _class_passes(code, instruction, class_of_reading(code, batch, field, reading)) == wanted:
            return True
        reading += 1
    return False


@subroutine
def _look_up(code: JumpCode, batch: SpanBatch, instruction: Instruction, span: int, token: int) -> int:
    """Return the row of weights that a LOOK_UP finds for the span, or for the token's first reading."""
    if instruction.place == op.SPAN:
        probed = _class_of_span(code, batch, instruction, span)
    elif token >= 0:
        probed = class_of_reading(code, batch, field_of(code, instruction), batch.reading_offsets[token])
    else:
        return i64(instruction.outside_row)
    return i64(code.row_of_class[instruction.table_offset + probed])


@kernel
def decide(code: JumpCode, batch: SpanBatch, output: Output, trace: Longs, trace_capacity: int) -> int:
    """Run the code for each span. Record the first `trace_capacity` steps, and return how many steps there were."""
    steps = 0
    for span in range(batch.size):
        start, end, first_sum = i64(batch.starts[span]), i64(batch.ends[span]), span * output.weight_stride
        for label in range(code.label_count):
            output.weights[first_sum + label] = 0.0
        loop_token = search_token = reading = reading_end = start
        weighed, decided, current = False, False, code.entry
        while current != op.STOP:
            instruction = instruction_at(code, current)
            operation = instruction.operation
            cursor = loop_token if instruction.place == op.LOOP_CURSOR else search_token
            holds, added = True, NO_ROW
            if operation == op.TEST:
                holds = _test(code, batch, instruction, span, token_at(batch, instruction, start, end, cursor))
            elif operation == op.CHECK:
                probed = class_of_reading(code, batch, field_of(code, instruction), reading)
                holds = _class_passes(code, instruction, probed)
            elif operation == op.ENTER:
                token = token_at(batch, instruction, start, end, cursor)
                holds = token >= 0
                if holds:
                    reading, reading_end = batch.reading_offsets[token], batch.reading_offsets[token + 1]
            elif operation == op.NEXT:
                reading += 1
                holds = reading < reading_end
            elif operation == op.ADD:
                added = instruction.added_row
            elif operation == op.LOOK_UP:
                added = _look_up(code, batch, instruction, span, token_at(batch, instruction, start, end, cursor))
            elif operation == op.PREVIOUS:
                holds = start - instruction.distance >= batch.sentences[batch.sentence_of[start]]
                holds = holds and code.truths[instruction.low + output.labels[span - instruction.distance]] != 0
            elif operation == op.DECIDE:
                give_verdict(code, instruction, output, span)
                decided = True
            elif operation == op.MARK:
                output.marks[instruction.condition * output.mark_words + span // 64] |= 1 << span % 64
            else:  # SET or STEP
                in_loop = instruction.cursor == op.LOOP_CURSOR
                if operation == op.STEP:
                    token = (loop_token if in_loop else search_token) + instruction.stride
                else:
                    token = token_at(batch, instruction, start, end, cursor)
                loop_token, search_token = (token, search_token) if in_loop else (loop_token, token)
                holds = start <= token < end
            if added != NO_ROW:
                weighed = True
                for cell in range(code.row_offsets[added], code.row_offsets[added + 1]):
                    output.weights[first_sum + code.row_labels[cell]] += code.row_weights[cell]
            instruction = instruction_at(code, current)  # Reading it again is faster than keeping it in registers.
            following = instruction.yes if holds else instruction.no
            if steps < trace_capacity:
                row = steps * TRACE_WIDTH
                trace[row + INSTRUCTION], trace[row + FOLLOWING], trace[row + ADDED_ROW] = current, following, added
                trace[row + LOOP_TOKEN], trace[row + SEARCH_TOKEN] = loop_token, search_token
            current, steps = following, steps + 1
        if not decided:
            give_heaviest_label(code, output.weights, first_sum, weighed, output, span)
    return steps
