"""Finds the rows and cells of WebAnno TSV, and the spans that a layer's cells mark.

    1-3     10-17   Norvale's   ORG[7]
    1-3.1   10-15   Norvale     ORG[7]|LOC[8]

A row is a token, or a part of the token above it. `[7]` joins the rows of one span, and `|` separates stacked spans.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.formats.chunks import Chunk, count_bytes
from rulenerc.formats.concat import strings
from rulenerc.formats.webanno.layers import Layer, split_item, stacked
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel, subroutine

_TAB, _NEWLINE, _RETURN, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO, _NINE, _UNDERSCORE = b"\t\n\r #-.09_"
_MAX_NUMBER = 2**31 - 1
_ROWS, _COMMENTS, _LINES = range(3)
_FINE, _BAD_ID, _BAD_OFFSETS, _WRONG_WIDTH = range(4)


class Table(NamedTuple):
    """The rows of a file. Offsets in the text count UTF-16 units, and all others count the file's bytes."""

    data: Bytes
    width: int
    cells: Ints  # for each row, where its `width` cells start, and where one more would
    lines: Ints
    sentence_numbers: Ints
    is_part: Ints
    begins: Ints
    ends: Ints
    comments: Ints  # three numbers for each line that starts with `#`: its start, its end, and the next row

    def column(self, number: int) -> Ranges:
        """Return a cell of each row."""
        step = self.width + 1
        return Ranges(self.data, self.cells[number::step].copy(), self.cells[number + 1 :: step] - 1)

    def filled(self, number: int, width: int = 1) -> Longs:
        """Return the rows that have a value in one of these columns."""
        step = self.width + 1
        sizes = self.cells[number + width :: step] - self.cells[number::step]
        is_filled = sizes > 2 * width
        for column in range(number, number + width):
            is_filled |= self.data.take(self.cells[column::step], mode="clip") != _UNDERSCORE
        return np.flatnonzero(is_filled)

    def texts(self, rows: Longs, number: int, width: int = 1) -> list[str]:
        """Return these cells of each row, with the tabs between them."""
        firsts = rows * (self.width + 1) + number
        return strings(Ranges(self.data, self.cells[firsts], self.cells[firsts + width] - 1))


class Span:
    """A span of a layer, with the place of its item in the stack of each of its rows."""

    __slots__ = ("fields", "first", "items", "label", "last", "number")

    def __init__(self, row: int, label: str, fields: dict[str, str], number: int) -> None:
        self.first = self.last = row  # the rows that give its bounds
        self.label, self.fields, self.number = label, fields, number
        self.items: list[tuple[int, int]] = []


def read_table(chunk: Chunk, width: int) -> Table:
    """Split the data into rows of that many cells."""
    start = len(chunk.bom)
    data, counts = chunk.array, np.zeros(3, np.int64)
    capacity = chunk.count_lines() + 1
    # A row has a tab between any two cells, which bounds the memory that a header of many layers can claim.
    rows = min(capacity, count_bytes(data, len(data), _TAB, _TAB) // (width - 1) + 1)
    arrays = (np.empty(rows * size, np.int32) for size in (width + 1, 1, 1, 1, 1, 1))
    table = Table(data, width, *arrays, np.empty(3 * capacity, np.int32))  # type: ignore[call-arg]
    if problem := _split_rows(table, start, len(data), counts):
        message = {
            _BAD_ID: "expected a token's ID such as 1-2, and then a tab",
            _BAD_OFFSETS: "expected a token's offsets, such as 4-9, between tabs",
            _WRONG_WIDTH: f"this row does not have the {width} columns that the header requires",
        }[problem]
        raise chunk.problem(message, int(counts[_LINES]), "export the file again; a spreadsheet may have changed it")
    size = int(counts[_ROWS])
    if size and table.is_part[0]:
        raise chunk.problem("there is no token before this part of a token", int(table.lines[0]))
    cut = {name: getattr(table, name)[:size] for name in ("lines", "sentence_numbers", "is_part", "begins", "ends")}
    return table._replace(
        cells=table.cells[: size * (width + 1)], comments=table.comments[: 3 * counts[_COMMENTS]], **cut
    )


def read_spans(table: Table, layer: Layer) -> list[Span]:
    """Return the spans of a layer, in the order of their first rows."""
    rows, field_names = table.filled(layer.column, layer.width), layer.field_names
    tokens, is_part = ((1 - table.is_part).cumsum() - 1)[rows].tolist(), table.is_part[rows].tolist()

    @cache
    def parsed(cells: str) -> list[tuple[str, dict[str, str], int]]:
        return list(_described(cells, layer, field_names))

    spans: list[Span] = []
    latest: dict[tuple[str, int], tuple[Span, int, int]] = {}  # with the last token of each, and whether only a part
    texts = table.texts(rows, layer.column, layer.width)
    for row, token, part, cells in zip(rows.tolist(), tokens, is_part, texts, strict=True):
        shared = 0
        if cells[-1:] == "]" and "|" not in cells and (digits := cells[cells.rfind("[") + 1 : -1]).isdecimal():
            shared, cells = int(digits), cells.replace(f"[{digits}]", "")  # so few distinct cells are left to parse
        for place, (label, fields, own) in enumerate(parsed(cells)):
            number = own or shared
            span, last_token, was_part = latest.get((label, number), (None, -2, 0))
            # A token also lists a span that only its part has. The part's offsets are the true ones.
            narrows = part and not was_part and token == last_token
            if span is None or not (narrows or (number and token <= last_token + 1)):
                spans.append(span := Span(row, label, fields, number))
            elif narrows and span.first == span.last:
                span.first = row
            span.last = row
            span.items.append((row, place))
            latest[label, number] = span, token, part
    return spans


def items_of(cells: str) -> list[list[str]]:
    """Return the items that a row has in a layer's cells: for each stacked span, one for each column."""
    columns = [stacked(cell.strip(" ")) for cell in cells.split("\t")]
    longest = max(columns, key=len)
    for column in columns:
        for item in longest[len(column) :]:
            column.append(f"*[{number}]" if (number := split_item(item)[1]) else "*")
    return list(map(list, zip(*columns, strict=True)))


def _described(cells: str, layer: Layer, field_names: dict[int, str]) -> Iterator[tuple[str, dict[str, str], int]]:
    for items in items_of(cells):
        label, number = split_item(items[max(0, layer.label)])
        values = ((name, items[column]) for column, name in field_names.items() if items[column][:1] != "*")
        fields = {name: value for name, item in values if (value := split_item(item)[0])}
        yield (label if layer.label >= 0 else "") or layer.name, fields, number


@subroutine
def _number(data: Bytes, at: int, size: int, into: Ints, row: int) -> int:
    """Store the number that starts here and return its end, or return `size` if there is none."""
    value, start = 0, at
    while at < size and _ZERO <= data[at] <= _NINE and value <= _MAX_NUMBER:
        value, at = value * 10 + i64(data[at]) - _ZERO, at + 1
    into[row] = value
    return at if start < at and value <= _MAX_NUMBER else size


@subroutine
def _split_row(table: Table, at: int, end: int, row: int) -> int:
    data, first = table.data, row * (table.width + 1)
    table.cells[first], at = at, _number(data, at, end, table.sentence_numbers, row)
    if at == end or data[at] != _HYPHEN:
        return _BAD_ID
    at = _number(data, at + 1, end, table.begins, row)
    table.is_part[row] = at < end and data[at] == _DOT
    if table.is_part[row]:
        at = _number(data, at + 1, end, table.begins, row)
    if at == end or data[at] != _TAB:
        return _BAD_ID
    table.cells[first + 1], at = at + 1, _number(data, at + 1, end, table.begins, row)
    if at == end or data[at] != _HYPHEN:
        return _BAD_OFFSETS
    at = _number(data, at + 1, end, table.ends, row)
    if at == end or data[at] != _TAB or table.ends[row] < table.begins[row]:
        return _BAD_OFFSETS
    count = 2
    while at < end:
        if data[at] == _TAB:
            if count == table.width:
                return _WRONG_WIDTH
            table.cells[first + count], count = at + 1, count + 1
        at += 1
    table.cells[first + count] = end + 1
    return _FINE if count == table.width else _WRONG_WIDTH


@kernel
def _split_rows(table: Table, at: int, size: int, counts: Longs) -> int:
    """Fill the table and the counts, and return the problem of line `counts[_LINES]`, if any."""
    data, row, comment, line = table.data, 0, 0, 0
    while at < size:
        end = at
        while end < size and data[end] != _NEWLINE:
            end += 1
        following = end + 1
        while at < end and data[at] <= _SPACE:
            at += 1
        if at < end and data[at] == _HASH:
            table.comments[3 * comment], table.comments[3 * comment + 2] = at, row
            table.comments[3 * comment + 1], comment = end - (data[end - 1] == _RETURN), comment + 1
        elif at < end:
            while data[end - 1] <= _SPACE:
                end -= 1
            counts[_LINES], table.lines[row] = line, line
            problem = _split_row(table, at, end, row)
            if problem != _FINE:
                return problem
            row += 1
        at, line = following, line + 1
    counts[_ROWS], counts[_COMMENTS], counts[_LINES] = row, comment, line
    return _FINE
