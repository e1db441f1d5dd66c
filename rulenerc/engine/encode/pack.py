"""Packs what a list of probes says of each reading, or each span, into a row of bits.

Most of a row depends on the token's values alone, one-word entries of lexicons included. That part is worked
out once for each distinct value of each column, so a token costs a lookup a column, however many tests there
are. To it comes what only the token's place can tell: layers, contexts and longer entries.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import LONGEST_WHOLE_SPAN, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.diagnostics import error
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.encode.span_bits import Target
from rulenerc.engine.encode.value_tests import JUDGES
from rulenerc.engine.runtime import Runtime
from rulenerc.native.kernel import i64, kernel

if TYPE_CHECKING:
    from rulenerc.engine.context import BatchContext

VALUES_A_ROW = 200  # with more values than this left to judge for each row asked about, only those rows are judged


def packed_tokens(evidence: BatchContext, layout: RowLayout, wanted: Mask | None = None) -> Target:
    """A row for each reading of the wanted tokens, by default all."""
    tokens = evidence.tokens
    target, readings = _by_values(evidence.resources, layout, tokens, wanted)
    if layout.of_lexicons or layout.of_sources:
        _mark(evidence, layout, target)
    for number in layout.of_places:
        probe = layout.probes[number]
        if probe.kind in JUDGES:
            column = evidence.attribute(probe.subject)
            put(evidence.resources, layout, number, column if readings is None else column.at(readings), target)
        else:
            classes = tokens.per_reading(evidence.by_place(probe))
            put_classes(layout, number, classes if readings is None else classes.take(readings), target)
    return target


def packed_spans(evidence: BatchContext, layout: RowLayout, spans: Spans) -> Target:
    """A row for each span, with only the "in" probes filled in."""
    size, single = evidence.tokens.size, np.flatnonzero(spans.end - spans.start == 1)
    matrix, rows = np.zeros((spans.size, layout.words), np.int64), np.zeros(size + 1, np.int32)
    if layout.of_lexicons:
        wanted, starts = np.zeros(size, np.bool_), spans.start.take(single)
        wanted[starts] = True
        words, _ = _by_values(evidence.resources, layout, evidence.tokens, wanted)
        matrix[single] = words.matrix.take(words.rows.take(starts), axis=0)
    np.cumsum(np.bincount(spans.start, minlength=size), out=rows[1:])
    _mark(evidence, layout, target := Target(matrix, rows, np.ascontiguousarray(spans.end)))
    return target


def put(resources: Runtime, layout: RowLayout, number: int, column: Column | ShortColumn, target: Target) -> None:
    """What a probe says of the attribute's value in each row."""
    matrix, (word, shift) = target.matrix, divmod(layout.bits[number], 64)
    verdicts, codes = resources.verdicts(layout.probes[number], column), np.ascontiguousarray(column.codes)
    _put(matrix, matrix.shape[1], word - target.first_word, shift, verdicts, codes, len(codes))


def put_classes(layout: RowLayout, number: int, classes: Longs | Mask, target: Target) -> None:
    word, shift = divmod(layout.bits[number], 64)
    target.matrix[:, word] |= np.left_shift(classes, shift, dtype=np.int64)


def _by_values(
    resources: Runtime, layout: RowLayout, tokens: Tokens, wanted: Mask | None
) -> tuple[Target, Longs | None]:
    rows, readings = tokens.row_bounds(), None
    if wanted is not None:
        rows, readings = np.zeros(tokens.size + 1, np.int32), np.flatnonzero(tokens.per_reading(wanted))
        np.cumsum(wanted if tokens.readings is None else wanted * np.diff(tokens.readings), out=rows[1:])
    matrix = np.zeros((rows[-1], layout.words), np.int64)
    for name, (key, words) in layout.columns.items() if len(matrix) else ():
        every, vocabulary = tokens.column(name)
        codes = np.ascontiguousarray(every) if readings is None else every.take(readings)
        if vocabulary.untabulated(key) > VALUES_A_ROW * len(codes):
            values, vocabulary = vocabulary.words(codes), Vocabulary()
            every = codes = vocabulary.intern(values.ranges)
        # For the whole batch, so that all phases meet the same new values and share the work on them.
        table = vocabulary.tabulated(key, every, partial(_of_values, resources, layout, name, vocabulary))
        _merge(matrix, layout.words, words.start, table, table.shape[1], codes, len(codes))
    if tokens.readings is not None and layout.of_lexicons and len(matrix):  # an entry that one reading is, all are
        mask, sizes = layout.mask([number for own in layout.of_lexicons.values() for number in own]), np.diff(rows)
        matrix |= np.bitwise_or.reduceat(matrix & mask, rows[:-1][sizes > 0]).repeat(sizes[sizes > 0], axis=0)
    return Target(matrix, rows), readings


def _of_values(resources: Runtime, layout: RowLayout, name: str, vocabulary: Vocabulary, first: int, end: int) -> Longs:
    words, values = layout.columns[name][1], vocabulary.between(first, end)
    matrix = np.zeros((end - first, words.stop - words.start), np.int64)
    target = Target(matrix, np.arange(end - first + 1, dtype=np.int32), first_word=words.start)
    column = Column(target.rows[:-1] + first, vocabulary)
    for number in layout.of_columns.get(name, ()):
        subject = layout.probes[number].subject
        attribute, language = subject.name, resources.program.languages[subject.language]
        derive = partial(attributes.of_words, column, attribute, language)
        # Keeping the column itself with its values would make a cycle, and delay freeing a full vocabulary.
        found = column if attribute == name else values.kept((attribute, language.key), derive)
        put(resources, layout, number, found, target)
    for shelf, marks in layout.shelves.items():
        if name in shelf.columns:
            marks.write(*values.kept((shelf, name), partial(shelf.find_alone, values, name))[:3], target)
    return matrix


def _mark(evidence: BatchContext, layout: RowLayout, target: Target) -> None:
    for shelf, marks in layout.shelves.items():
        if shelf.has_phrases:
            marks.write(*evidence.entries(shelf, several_words=True)[:3], target)
    assumed = [source for source in layout.of_lexicons if source in evidence.assumed]
    if assumed:
        target.matrix[:] &= ~layout.mask([number for source in assumed for number in layout.of_lexicons[source]])
    for source in (*assumed, *layout.of_sources):
        spans = evidence.spans(source)
        if size := layout.marks(source, spans.labels).write(spans.start, spans.end, spans.label, target):
            raise _too_long(evidence, source, size)


def _too_long(evidence: BatchContext, source: SpanSource, size: int) -> Exception:
    name = evidence.program.phases[source.number].name
    message = f"@{name} may overlap, so a pattern cannot match its span of {size:,} words"
    return error(message, hint=f"the limit is {LONGEST_WHOLE_SPAN}; bound repeats, as in name{{1,20}}")


@kernel
def _put(matrix: Longs, words: int, word: int, shift: int, verdicts: Ints, codes: Ints, count: int) -> int:
    for row in range(count):
        matrix[row * words + word] |= i64(verdicts[codes[row]]) << shift
    return 0


@kernel
def _merge(matrix: Longs, words: int, first_word: int, table: Longs, width: int, codes: Ints, count: int) -> int:
    for word in range(width):
        for row in range(count):
            matrix[row * words + first_word + word] |= table[codes[row] * width + word]
    return 0
