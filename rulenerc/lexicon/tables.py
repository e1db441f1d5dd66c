"""Reads a lexicon that was saved from a spreadsheet.

A `.csv` or `.tsv` file is a table if its first row is a header of two or more columns. The first column has the
entries, and each other column is a field:

    name;type;ISO code
    "Washington, D.C.";LOC;US-DC

A file with one column, or with cells such as `type=LOC`, is an ordinary list whatever its suffix.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from rulenerc.diagnostics import Location, error
from rulenerc.lexicon.declaration import USUAL_LABEL

_SEPARATORS = "\t;,"  # of two that fit equally well, the earlier is less likely to be text
_SURVEYED_ROWS, _MAX_TITLE_ROWS = 50, 5
_SURVEYED_CHARACTERS = 1 << 16
_VALUE = rf"{USUAL_LABEL}|[-+]?[\d.,]+|(?:\w\.)+|Q\d+"  # what no column is named


class Row(NamedTuple):
    """An entry of a table, with its fields and the line on which it starts."""

    text: str
    fields: dict[str, str]
    line: int


def table_rows(text: str, path: str) -> Iterator[Row] | None:
    """Return the rows of a file's text, or None if it is no table."""
    separators, text = _possible_separators(text)
    head = text[:_SURVEYED_CHARACTERS]
    separator = max(separators, key=lambda separator: _fit(head, separator))
    if _fit(head, separator):
        return _rows(text, separator, path)
    for separator in separators:
        for line, cells in islice(_records(head, separator, path, strict=False), 1, _MAX_TITLE_ROWS + 1):
            if _has_known_field(cells):
                raise error("the table's header is not its first row", Location(path, line), "delete the rows above it")
    return None


def print_row(table: str, entry: str, fields: Mapping[str, str]) -> str:
    """Return a line to append to a table's text, with those of the fields that it has columns for."""
    separators, table = _possible_separators(table)
    separator = max(separators, key=lambda separator: _fit(table[:_SURVEYED_CHARACTERS], separator))
    _, header = next(_records(table, separator, "", strict=False))
    cells = [entry, *(fields.get(field_name(heading), "") for heading in header[1:])]
    csv.writer(line := io.StringIO(), delimiter=separator, lineterminator="").writerow(cells)
    return line.getvalue()


def _possible_separators(text: str) -> tuple[str, str]:
    """Return the separators that a table may have, and its text without a line that names one, as Excel's does."""
    stated = re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE)
    return (stated[1], text[stated.end() :]) if stated else (_SEPARATORS, text)


def field_name(heading: str) -> str:
    """Return the name by which a grammar reads a column: "ISO code" gives "iso_code"."""
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def _records(text: str, separator: str, path: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the cells of each row that is neither empty nor a comment."""
    reader, line = (
        csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict),
        1,
    )
    try:
        for record in reader:
            cells = [" ".join(cell.split()) for cell in record]
            if any(cells) and not cells[0].startswith("# ") and cells != ["#"]:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            hint = 'a quoted cell ends with its closing quote, and a quote inside it is written twice: "a ""b"" c"'
            raise error("this row has an unmatched quote", Location(path, line), hint) from None


def _fit(head: str, separator: str) -> float:
    """Return the share of the first rows that have the header's width, or 0 if the first row is no header."""
    records = list(islice(_records(head, separator, "", strict=False), _SURVEYED_ROWS))
    header, *rows = [cells for _, cells in records] or [[]]
    if not any(header[1:]) or any(re.match(r"\w+=", heading) for heading in header[1:]):
        return 0
    share = (1 + sum(len(row) == len(header) for row in rows)) / len(records)
    if _has_known_field(header):
        return share
    for column, heading in enumerate(header[1:], 1):
        recurs = any(row[column : column + 1] == [heading] for row in rows if row != header)
        if heading and (recurs or re.fullmatch(_VALUE, heading)):
            return 0
    if any(map(_has_known_field, rows[:_MAX_TITLE_ROWS])):
        return 0
    # A list of one column may have commas too, as in "Portland, Oregon". A spreadsheet writes no space after them.
    is_like_a_name = ", ".join(header) in head and header[0][:1].isupper() and field_name(header[0]) != "name"
    return 0 if separator == "," and (share <= 0.5 or is_like_a_name) else share


def _has_known_field(cells: list[str]) -> bool:
    return not {"type", "id", "name"}.isdisjoint(cell.lower() for cell in cells[1:])


def _rows(text: str, separator: str, path: str) -> Iterator[Row]:
    records = _records(text, separator, path, strict=True)
    line, header = next(records)
    names = [field_name(heading) for heading in header[1:]]
    if not header[0]:
        raise error(
            "the first column has no name",
            Location(path, line),
            "the first column must contain the entries; delete any row numbers",
        )
    if (first := field_name(header[0])) in ("id", "type") and "name" in names:
        hint = "move the names to the first column, or rename this column if it contains them"
        raise error(f"the first column must contain the entries, but it is named '{first}'", Location(path, line), hint)
    if twice := [name for number, name in enumerate(names) if name and name in names[:number]]:
        raise error(f"two columns are named '{twice[0]}'", Location(path, line), "give each column a name of its own")
    for line, cells in records:
        entry, *values = cells
        fields = {name: value for name, value in zip(names, values, strict=False) if value}
        if "" in fields or any(values[len(names) :]):
            hint = f"name every column in the first row, and quote a cell that contains {separator!r}"
            raise error("this row has a value in a column without a name", Location(path, line), hint)
        if not entry:
            raise error("an entry has no words", Location(path, line), "write the entry in the first column")
        if cells != header:  # tables that were joined end to end repeat it
            yield Row(entry, fields, line)
