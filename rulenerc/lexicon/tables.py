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
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rulenerc.diagnostics import Location, error
from rulenerc.lexicon.declaration import USUAL_LABEL

_SEPARATORS = "\t;,"  # of two that fit equally well, the earlier is less likely to be text
_SURVEYED_ROWS = 50
_SURVEYED_CHARACTERS = 1 << 16


class Row(NamedTuple):
    """An entry of a table, with its fields and the line on which it starts."""

    text: str
    fields: dict[str, str]
    line: int


def table_rows(text: str, path: str) -> Iterator[Row] | None:
    """Return the rows of a file's text, or None if it is no table."""
    separators = _SEPARATORS
    if stated := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):  # Excel's own way to name the separator
        separators, text = stated[1], text[stated.end() :]
    head = text[:_SURVEYED_CHARACTERS]
    separator = max(separators, key=lambda separator: _fit(head, separator))
    return _rows(text, separator, path) if _fit(head, separator) else None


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
            raise error("the quotes in this row do not pair up", Location(path, line), hint) from None


def _fit(head: str, separator: str) -> float:
    """Return the share of the first rows that have the header's width, or 0 if the first row is no header."""
    rows = [cells for _, cells in islice(_records(head, separator, "", strict=False), _SURVEYED_ROWS)]
    if not rows or not any(rows[0][1:]):
        return 0
    header = rows[0]
    for column, heading in enumerate(header[1:], 1):
        is_value = re.fullmatch(rf"{USUAL_LABEL}|[-+]?[\d.,]+|\w+=.*|(?:\w\.)+|Q\d+", heading)
        if heading and (is_value or any(row[column : column + 1] == [heading] for row in rows[1:] if row != header)):
            return 0
    share = sum(len(row) == len(header) for row in rows) / len(rows)
    # In a list of one column, only the odd entry has a comma.
    has_known_field = not {"type", "id", "name"}.isdisjoint(map(field_name, header[1:]))
    return share if share > 0.5 or has_known_field or separator != "," else 0


def _rows(text: str, separator: str, path: str) -> Iterator[Row]:
    records = _records(text, separator, path, strict=True)
    line, header = next(records)
    names = [field_name(heading) for heading in header[1:]]
    if not header[0]:
        raise error(
            "the first column has no name", Location(path, line), "it must hold the entries: delete row numbers"
        )
    if twice := [name for number, name in enumerate(names) if name and name in names[:number]]:
        raise error(f"two columns are named '{twice[0]}'", Location(path, line), "give each column a name of its own")
    for line, cells in records:
        entry, *values = cells
        fields = {name: value for name, value in zip(names, values, strict=False) if value}
        if "" in fields or any(values[len(names) :]):
            hint = f"name every column in the first row, and quote a cell that contains {separator!r}"
            raise error("this row has a value in a column without a name", Location(path, line), hint)
        if not entry:
            raise error("an entry has no words", Location(path, line), "the first column holds the entry")
        if cells != header:  # tables that were joined end to end repeat it
            yield Row(entry, fields, line)
