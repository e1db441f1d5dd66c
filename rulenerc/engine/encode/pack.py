"""Packs what a list of probes says of each reading, or each span, into a row of bits. See `row_layout.py`.

Most of a row depends on the token's values alone, one-word entries of lexicons included. That part is computed once
for each distinct value of each column, so a token costs one lookup a column, however many tests there are. What
depends on the token's position is added afterwards: layers, longer entries, and attributes such as `initial`.
Probes that hold an automaton are left to `probing.py`.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import MAX_SPAN_LENGTH, SpanSource, ValueProbe
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.diagnostics import error
from rulenerc.engine.context import BatchContext
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.encode.span_bits import PackedRows, word_index
from rulenerc.engine.runtime import Runtime
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import prefetch

# With more values than this left to classify for each wanted row, only the values of those rows are classified.
MAX_VALUES_PER_ROW = 200
_MIN_ROWS_FOR_KERNEL = 100  # for fewer, calling a kernel takes longer than NumPy does in all
_PREFETCH_DISTANCE = 16  # rows
_SAME_CLASS = np.arange(4, dtype=np.int32)  # for codes that are classes already


def pack_tokens(context: BatchContext, layout: RowLayout, wanted: Mask | None) -> tuple[PackedRows, Longs | None]:
    """Return a row for each reading of the wanted tokens, and the numbers of those readings. None stands for all."""
    tokens = context.tokens
    offsets, readings = tokens.row_bounds(), None
    if wanted is not None:
        readings, owners = _readings_of(tokens, np.flatnonzero(wanted))
        offsets = _row_offsets(owners, tokens.size)
    rows = PackedRows(_pack_columns(context.runtime, layout, tokens, readings), offsets, layout.words)
    if tokens.readings is not None and layout.lexicon_probes and len(rows.matrix):
        # A token is an entry of a lexicon if any of its readings is, so its readings share those bits.
        sizes, listed = np.diff(offsets), rows.matrix & layout.mask(layout.lexicon_probes)
        rows.matrix[:] |= np.bitwise_or.reduceat(listed, offsets[:-1][sizes > 0]).repeat(sizes[sizes > 0], axis=0)
    if layout.lexicon_probes or layout.source_probes:
        _mark_sources(context, layout, rows)
    for number, probe in layout.attribute_probes:
        column = context.attribute(probe.attribute)
        write_values(context.runtime, layout, number, probe, column if readings is None else column.at(readings), rows)
    for number in layout.edge_probes:
        write_token_classes(tokens, layout, number, _SAME_CLASS, context.edge_classes(), readings, rows)
    return rows, readings


def pack_spans(context: BatchContext, layout: RowLayout, spans: Spans) -> PackedRows:
    """Return a row for each span, with only the probes of `span in` answered. Spans are sorted by their bounds."""
    tokens, matrix = context.tokens, np.zeros((spans.size, layout.words), np.int64)
    if layout.lexicon_probes and len(one_word := np.flatnonzero(spans.end - spans.start == 1)):
        starts = spans.start.take(one_word)
        words = _pack_columns(context.runtime, layout, tokens, _readings_of(tokens, starts)[0])
        if tokens.readings is not None:
            sizes = np.diff(tokens.readings).take(starts)
            words = np.bitwise_or.reduceat(words, sizes.cumsum() - sizes)
        matrix[one_word] = words
    rows = PackedRows(matrix, _row_offsets(spans.start, tokens.size), layout.words)
    _mark_sources(context, layout, rows, np.ascontiguousarray(spans.end))
    return rows


def write_values(
    runtime: Runtime, layout: RowLayout, number: int, probe: ValueProbe, column: Column | ShortColumn, rows: PackedRows
) -> None:
    """Write the classes that the layout's probe of this number gives a column, which has a value for each row."""
    write_classes(layout, number, runtime.classes(probe, column), column.codes, rows)


def write_flags(layout: RowLayout, number: int, flags: Mask, rows: PackedRows) -> None:
    """Write the class 1 into the flagged rows, for the layout's probe of this number."""
    write_classes(layout, number, _SAME_CLASS, flags.astype(np.int32), rows)


def write_classes(layout: RowLayout, number: int, class_of_code: Ints, codes: Ints, rows: PackedRows) -> None:
    """Write the class of each row's code into the field of the layout's probe of this number."""
    _write_field(rows, layout.first_bits[number], class_of_code, np.ascontiguousarray(codes), len(codes))


def write_token_classes(
    tokens: Tokens,
    layout: RowLayout,
    number: int,
    class_of_code: Ints,
    codes: Ints,
    readings: Longs | None,
    rows: PackedRows,
) -> None:
    """Write the class of each token's code into its rows. `readings` and `rows` are from `pack_tokens`."""
    codes = tokens.per_reading(codes)
    write_classes(layout, number, class_of_code, codes if readings is None else codes[readings], rows)


def _readings_of(tokens: Tokens, chosen: Ints | Longs) -> tuple[Longs, Ints | Longs]:
    """Return the readings of these tokens in turn, and the token of each reading."""
    if tokens.readings is None:
        return chosen.astype(np.int64, copy=False), chosen
    firsts, ends = tokens.readings.take(chosen), tokens.readings.take(chosen + 1)
    return numbers_between(firsts, ends), chosen.repeat(ends - firsts)


def _row_offsets(owners: Ints | Longs, token_count: int) -> Ints:
    """Return the `offsets` of packed rows, given the token of each row in ascending order."""
    if len(owners) and not 0 <= owners[owners.argmin()] <= owners[owners.argmax()] < token_count:
        raise error(f"a span does not lie within the {token_count:,} tokens")
    offsets = np.zeros(token_count + 1, np.int32)
    _count_rows(np.ascontiguousarray(owners, np.int32), len(owners), offsets, token_count)
    return offsets


def _pack_columns(runtime: Runtime, layout: RowLayout, tokens: Tokens, readings: Longs | None) -> Longs:
    """Return, for these readings or for all, the part of each row that depends on the reading's values."""
    matrix = np.zeros((tokens.row_bounds()[-1] if readings is None else len(readings), layout.words), np.int64)
    if not len(matrix):
        return matrix
    for name, (key, words) in layout.columns.items():
        (all_codes, vocabulary), rows = tokens.column(name), readings
        if vocabulary.untabulated(key) > MAX_VALUES_PER_ROW * len(matrix):
            values, vocabulary = vocabulary.words(all_codes if readings is None else all_codes[readings]), Vocabulary()
            all_codes, rows = vocabulary.intern(values.ranges), None
        # This covers the whole batch, so that all phases meet the same new values and share the work on them.
        table = vocabulary.tabulated(key, all_codes, partial(_pack_values, runtime, layout, name, vocabulary))
        if len(vocabulary) == 1 and not np.count_nonzero(table[0]):  # as the lemmas of plain text
            continue
        codes = np.ascontiguousarray(all_codes) if rows is None else all_codes.take(rows)
        if len(codes) < _MIN_ROWS_FOR_KERNEL:
            matrix[:, words] |= table.take(codes, axis=0)
        else:
            _merge(matrix, layout.words, words.start, table, table.shape[1], codes, len(codes))
    return matrix


def _pack_values(runtime: Runtime, layout: RowLayout, name: str, vocabulary: Vocabulary, first: int, end: int) -> Longs:
    """Return the words of a row that the column `name` fills, for each of its values from code `first` to `end`."""
    words, values = layout.columns[name].words, vocabulary.between(first, end)
    matrix = np.zeros((end - first, words.stop - words.start), np.int64)
    rows = PackedRows(matrix, np.arange(end - first + 1, dtype=np.int32), matrix.shape[1], words.start)
    column = Column(rows.offsets[:-1] + first, vocabulary)
    for number, probe in layout.column_probes.get(name, ()):
        attribute, language = probe.attribute.name, runtime.program.languages[probe.attribute.language]
        derive = partial(attributes.of_words, column, attribute, language)
        # Caching the column itself with its values would make a cycle, and delay freeing a full vocabulary.
        is_plain = attribute == name and not (name == "lemma" and language.compound_marks)
        derived = column if is_plain else values.cached((attribute, language.key), derive)
        write_values(runtime, layout, number, probe, derived, rows)
    for group, marker in layout.group_markers.items():
        if name in group.columns:
            found, kinds = values.cached((group, name), partial(group.find_single_words, values, name))
            marker.mark(found.start, found.end, kinds, rows)
    return matrix


def _mark_sources(context: BatchContext, layout: RowLayout, rows: PackedRows, row_ends: Ints | None = None) -> None:
    """Mark the spans of layers and memories, the entries of several words, and lexicons that are overridden."""
    for group, marker in layout.group_markers.items():
        found, kinds = context.entries(group, phrases_only=True)
        marker.mark(found.start, found.end, kinds, rows, row_ends)
    overridden = [source for source in layout.lexicon_probes if source in context.overridden]
    if overridden:
        rows.matrix[:] &= ~layout.mask(overridden)
    for source in (*overridden, *layout.source_probes):
        spans = context.spans(source)
        if length := layout.marker(source, spans.labels).mark(spans.start, spans.end, spans.label, rows, row_ends):
            raise _too_long(context, source, length)


def _too_long(context: BatchContext, source: SpanSource, length: int) -> Exception:
    name = context.program.phases[source.number].name
    message = f"@{name} can have overlapping spans, so a pattern cannot match its span of {length:,} words"
    return error(message, hint=f"the limit is {MAX_SPAN_LENGTH}; limit the repetition, as in name{{1,20}}")


@kernel
def _write_field(rows: PackedRows, first_bit: int, class_of_code: Ints, codes: Ints, count: int) -> int:
    for row in range(count):
        rows.matrix[word_index(rows, row, first_bit >> 6)] |= i64(class_of_code[codes[row]]) << (first_bit & 63)
    return 0


@kernel
def _count_rows(owners: Ints, count: int, offsets: Ints, token_count: int) -> int:
    for row in range(count):
        offsets[owners[row] + 1] = row + 1
    total = 0
    for token in range(token_count + 1):
        offsets[token] = total = max(total, i64(offsets[token]))
    return total


@kernel
def _merge(matrix: Longs, words: int, start_word: int, table: Longs, table_words: int, codes: Ints, count: int) -> int:
    """Add to each row, from `start_word` on, the bits of the table's row for its code."""
    if words == 1:  # The commonest case, which an inner loop would make twice as slow.
        for row in range(count):
            matrix[row] |= table[codes[row]]
        return 0
    for row in range(count):
        prefetch(table, codes[min(row + _PREFETCH_DISTANCE, count - 1)] * table_words)
        for word in range(table_words):
            matrix[row * words + start_word + word] |= table[codes[row] * table_words + word]
    return 0
