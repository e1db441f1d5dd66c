"""What the two interpreters of jump code share: their arguments, and the subroutines that read them.

`compiler/decisions/instructions.py` defines the instructions. An interpreter takes a phase as `JumpCode` and the spans
to decide on as a `SpanBatch`, and fills an `Output`. Kernels see every array as flat, so the accessors here do the
arithmetic of rows and columns. They are inlined, and a field that is not read costs nothing.
"""

# Annotations are not postponed here, since that makes a named tuple several times slower to define.
from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.compiler.decisions import instructions as op
from rulenerc.native.kernel import i64, subroutine
from rulenerc.tuples import NamedTuple

NO_TOKEN = NO_ROW = -1


class JumpCode(NamedTuple):
    """A phase of decisions, with the layout of the packed rows that its tests read.

    Row r of the weights adds `row_weights[i]` to the label `row_labels[i]`, for each i from `row_offsets[r]` up to
    `row_offsets[r + 1]`.
    """

    instructions: Ints
    entry: int
    truths: Bytes
    row_of_class: Ints
    row_offsets: Ints
    row_labels: Ints
    row_weights: Floats
    label_count: int
    reject: int  # The label that stands for `reject`, or -1.
    fallback: int  # The label of a span that gets neither a verdict nor a weight.
    fields: Longs  # Where each probe's class lies in a packed row; the probes of tokens come before those of spans.
    token_probes: int
    token_words: int  # The width of a reading's packed row, in 64-bit words.
    span_words: int  # The width of a span's.


class SpanBatch(NamedTuple):
    """The spans to decide on, with a packed row for each span and for each reading near one.

    Token t has the rows of `token_rows` from `reading_offsets[t]` up to `reading_offsets[t + 1]`.
    """

    starts: Ints
    ends: Ints
    size: int
    span_rows: Longs
    token_rows: Longs
    reading_offsets: Ints
    sentences: Ints
    sentence_of: Ints


class Output(NamedTuple):
    """The arrays that an interpreter fills.

    Span s sums its weights from `weights[s * weight_stride]` on, so with a stride of 0 they are not kept. `marks` has a
    bitset of `mark_words` words for each condition that a MARK names, with bit s set if it holds for span s.
    """

    labels: Ints
    scores: Floats
    origins: Ints
    weights: Floats
    weight_stride: int
    marks: Longs
    mark_words: int


class Instruction(NamedTuple):
    """One row of the jump code. The fields after `no` are the operands, which share the columns before them."""

    operation: int
    place: int
    place_index: int
    probe: int
    mode: int
    low: int
    high: int
    negated: int
    yes: int
    no: int
    cursor: int
    stride: int
    distance: int
    added_row: int
    table_offset: int
    outside_row: int
    label: int
    weight_row: int
    origin: int
    condition: int


class Field(NamedTuple):
    """The position of a probe's class in a packed row: it is `row[word] >> shift & mask`."""

    word: int
    shift: int
    mask: int


@subroutine
def instruction_at(code: JumpCode, number: int) -> Instruction:
    """Return the instruction with this number."""
    cells, row = code.instructions, number * op.WIDTH
    return Instruction(
        cells[row + op.OPERATION],
        cells[row + op.PLACE],
        cells[row + op.INDEX],
        cells[row + op.PROBE],
        cells[row + op.MODE],
        cells[row + op.LOW],
        cells[row + op.HIGH],
        cells[row + op.NEGATED],
        cells[row + op.YES],
        cells[row + op.NO],
        cells[row + op.CURSOR],
        cells[row + op.STRIDE],
        cells[row + op.DISTANCE],
        cells[row + op.ADDED_ROW],
        cells[row + op.TABLE_OFFSET],
        cells[row + op.OUTSIDE_ROW],
        cells[row + op.LABEL],
        cells[row + op.WEIGHT_ROW],
        cells[row + op.ORIGIN],
        cells[row + op.CONDITION],
    )


@subroutine
def field_of(code: JumpCode, instruction: Instruction) -> Field:
    """Return the position of the class of an instruction's probe."""
    row = op.FIELD_WIDTH * (instruction.probe + (code.token_probes if instruction.place == op.SPAN else 0))
    return Field(code.fields[row + op.WORD], code.fields[row + op.SHIFT], code.fields[row + op.MASK])


@subroutine
def class_of_reading(code: JumpCode, batch: SpanBatch, field: Field, reading: int) -> int:
    """Return the class that a probe gives a reading."""
    return i64(batch.token_rows[reading * code.token_words + field.word] >> field.shift & field.mask)


@subroutine
def token_at(batch: SpanBatch, instruction: Instruction, start: int, end: int, cursor: int) -> int:
    """Return the token at an instruction's place in or beside a span, or NO_TOKEN.

    This is the kernels' counterpart of `corpus.positions.tokens_at`. The place SPAN gives the span's first token.
    """
    place, index, low, high = instruction.place, instruction.place_index, start, end
    if place == op.FROM_START or place == op.SPAN:
        token = start + index
    elif place == op.FROM_END:
        token = end - index
    elif place == op.BEFORE:
        token, low = start - index, batch.sentences[batch.sentence_of[start]]
    elif place == op.AFTER:
        token, high = end + index, batch.sentences[batch.sentence_of[start] + 1]
    else:
        token = cursor
    return token if low <= token < high else NO_TOKEN


@subroutine
def give_verdict(code: JumpCode, instruction: Instruction, output: Output, span: int) -> None:
    """Carry out a DECIDE for one span."""
    output.labels[span], output.origins[span] = instruction.label, instruction.origin
    output.scores[span] = code.row_weights[code.row_offsets[instruction.weight_row]]


@subroutine
def give_heaviest_label(code: JumpCode, sums: Floats, first: int, weighed: bool, output: Output, span: int) -> None:
    """Label a span that met no verdict by its sums, which start at `sums[first]`. It scores its lead over `reject`."""
    heaviest = 0
    for label in range(1, code.label_count):
        heaviest = label if sums[first + label] > sums[first + heaviest] else heaviest
    if weighed:
        output.labels[span] = heaviest
        output.scores[span] = sums[first + heaviest] - (sums[first + code.reject] if code.reject >= 0 else 0.0)
    else:
        output.labels[span], output.scores[span] = code.fallback, 0.0
