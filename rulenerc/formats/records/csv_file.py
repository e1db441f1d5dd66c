"""CSV with a header and a text in each row. Entities are a list of spans, spelled as JSON in a column of their own.

    id,text,spans
    7,"Ada left, at last.","[{""start"": 0, ""end"": 3, ""label"": ""PER"", ""text"": ""Ada""}]"

Cells are separated by commas, semicolons or tabs. Those that do not change keep their bytes.
"""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np

from rulenerc.diagnostics import Location, error
from rulenerc.formats.chunks import MAX_SENTENCE_BYTES, Chunk
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.records.layout import TEXT_KEYS
from rulenerc.formats.records.reader import RecordReader
from rulenerc.formats.records.table import Changes, NewLists, Table
from rulenerc.formats.writer import Packer, WriteOptions

_MAX_TITLE_LINES = 3  # above the header, as spreadsheets have them
_SURVEYED_ROWS = 100
_SEVERAL_WORDS = r"\s|^\[.+\]$|[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff]{5}"  # some scripts have no spaces
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class Header(NamedTuple):
    """The titles of the columns, what separates cells, and how many lines precede the header."""

    titles: list[str]
    separator: str
    line: int = 0
    quoting: int = csv.QUOTE_MINIMAL
    skips_spaces: bool = False  # whether a space follows each separator


def _rows(lines: Any, header: Header) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SENTENCE_BYTES))
    dialect: dict[str, Any] = {"quoting": header.quoting, "skipinitialspace": header.skips_spaces}
    return csv.reader(lines, delimiter=header.separator, strict=True, **dialect)


def header_of(head: str, read_options: ReadOptions) -> Header | None:
    """Return the header, if one of the first lines names a column of texts."""
    wanted = {read_options.text_key.lower()} if read_options.text_key else {*TEXT_KEYS, "tokens"}
    lines = head.split("\n", 2 * _SURVEYED_ROWS)
    for number, line in islice(
        ((n, line) for n, line in enumerate(lines) if line.strip(" \r\t,;")), _MAX_TITLE_LINES + 1
    ):
        separator = max(",;\t", key=line.count)
        titles = [
            title.strip()
            for title in next(csv.reader([line[:10_000].replace("\r", "")], delimiter=separator, skipinitialspace=True))
        ]
        if not wanted.isdisjoint(map(str.lower, titles)):
            header = Header(titles, separator, number, skips_spaces=f"{separator} " in line)
            # Files with tabs often leave quotation marks as they are.
            cells = (cell for row in lines[:-1] for cell in row.split("\t")) if separator == "\t" else ()
            is_unquoted = any(re.match(r'"(?:[^"]|"")*+"[^"\r]', cell) for cell in cells)
            return header._replace(quoting=csv.QUOTE_NONE) if is_unquoted else header
    return None


def has_texts(head: str, path: str, read_options: ReadOptions) -> bool:
    """Tell whether this is a table whose rows hold texts, as opposed to tokens, entities, or lines of prose."""
    header = header_of(head, read_options)
    if header is None or read_options.fields:
        return False
    if read_options.text_key:
        return True
    titles, rows = list(map(str.lower, header.titles)), list[list[str]]()
    if {"start", "end"} <= set(titles) or not {"word", "token", "form"}.isdisjoint(titles):
        return False
    with suppress(csv.Error):  # the head may stop inside a cell, and the reader reports other faults
        body = _rows(head.splitlines(keepends=True)[header.line + 1 :], header)
        rows.extend(islice(filter(any, body), _SURVEYED_ROWS))
    if not re.search(r"(?i)\.[ct]sv(?:\.gz)?$", path):
        is_regular = len(titles) > 1 and 10 * sum(len(row) == len(titles) for row in rows) >= 9 * max(1, len(rows))
        if not is_regular or header.skips_spaces:  # prose has spaces after commas
            return False
    column = next(titles.index(key) for key in ("tokens", *TEXT_KEYS) if key in titles)
    cells = [row[column].strip() for row in rows if column < len(row) and row[column].strip()]
    return 2 * sum(bool(re.search(_SEVERAL_WORDS, cell)) for cell in cells) >= len(cells)


class CsvTable(Table):
    """The rows of a chunk. `_bounds` has the offsets of each, and those of the header come first in the first chunk."""

    def __init__(self, chunk: Chunk, header: Header) -> None:
        super().__init__(chunk)
        data = chunk.data if chunk.is_last else chunk.data[: chunk.data.rfind(b"\n") + 1]
        self.line_count, self._header = chunk._replace(data=data).count_lines(), header
        lines = _LINE.findall(data)
        offsets, done = list(accumulate(map(len, lines), initial=0)), header.line + 1 if chunk.is_first else 0
        self._header_end = offsets[min(done, len(lines))]
        self._rows, self._bounds, firsts, skipped = list[list[str]](), list[tuple[int, int]](), [], done
        reader = _rows(map(bytes.decode, lines[skipped:]), header)
        try:
            for row in reader:
                if any(row[len(header.titles) :]):
                    message = f"this row has {len(row)} cells, but the header has {len(header.titles)}"
                    self.fault = chunk.problem(message, done, "put a text in quotation marks if it has the separator")
                    break
                if any(map(str.strip, row)):
                    self._rows.append(row)
                    self._bounds.append((offsets[done], offsets[skipped + reader.line_num]))
                    firsts.append(done)
                done = skipped + reader.line_num
        except csv.Error as failure:
            is_open = "end of data" in str(failure)
            if chunk.is_last or not is_open:
                cause = (
                    "a quotation mark in this row is never closed" if is_open else f"this is not valid CSV: {failure}"
                )
                self.fault = chunk.problem(cause, done, 'within a quoted cell, write each " twice')
        self.size, self.lines = len(self._rows), np.array(firsts, np.int32)
        self.keys = dict.fromkeys(filter(None, header.titles), self.size)

    def decode(self, key: str) -> list[Any]:
        """Return the cells of a column."""
        column = self._header.titles.index(key)
        return [row[column] if column < len(row) else "" for row in self._rows]

    def end_of(self, row: int) -> int:
        """Return the end of a row's last line."""
        return self._bounds[row][1]

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Replace cells, and add a column at the end for each new key."""
        if not changes:
            return self.chunk.data
        data, added = self.chunk.data, [key for key in changes if key not in self.keys]
        titles = [*self._header.titles, *added]
        cells = {titles.index(key): new.by_row() if isinstance(new, NewLists) else new for key, new in changes.items()}
        parts, done = [data[: self._header_end]], self._header_end
        if self.chunk.is_first:
            body = parts[0].rstrip(b"\r\n")
            parts[0] = (
                body
                + "".join(self._header.separator + self._quoted(key) for key in added).encode()
                + parts[0][len(body) :]
            )
        for row in range(self.size) if added else sorted(set().union(*cells.values())):
            start, end = self._bounds[row]
            line = data[start:end].rstrip(b"\r\n")
            spelled = self._spelled_cells(line.decode(), self._rows[row])
            spelled += [""] * (len(titles) - len(spelled))
            for column, values in cells.items():
                if row in values:
                    spelled[column] = self._quoted(values[row])
            parts += data[done:start], self._header.separator.join(spelled).encode(errors="backslashreplace")
            done = start + len(line)
        return b"".join((*parts, data[done:]))

    def _spelled_cells(self, line: str, row: list[str]) -> list[str]:
        """Return a row's cells with their quotation marks, whose lengths follow from the cells that were read."""
        cells, at, quotes = [], 0, self._header.quoting != csv.QUOTE_NONE
        for cell in row:
            spaces = len(line) - at - len(line[at:].lstrip(" ")) if self._header.skips_spaces else 0
            size = spaces + len(cell) + (cell.count('"') + 2 if quotes and line.startswith('"', at + spaces) else 0)
            cells.append(line[at : at + size])
            at += size + 1
        return cells

    def _quoted(self, value: object) -> str:
        cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        is_plain = self._header.quoting == csv.QUOTE_NONE or not re.search(f'["\r\n{self._header.separator}]', cell)
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'


class CsvReader(RecordReader):
    """Reads the rows under a header."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        header = header_of(head, source.read_options)
        if header is None:
            message = f"the header has no column named {source.read_options.text_key or 'text'}"
            raise error(message, Location(source.path, 1), "give the name of the text column with --text-key")
        self._header = header
        super().__init__(head, source._replace(column_titles=(header.separator, *header.titles)))

    def table(self, chunk: Chunk) -> Table:
        """Read the rows."""
        return CsvTable(chunk, self._header)


class CsvPacker(Packer):
    """Joins files with the same columns under one header."""

    def __init__(self, options: WriteOptions, write: Callable[[bytes], object]) -> None:
        super().__init__(options, write)
        self._has_header = False

    def add(self, data: bytes, block: Parsed, is_converted: bool) -> None:
        """Write the rows of a block."""
        if block.chunk.is_first and self._has_header:
            header = header_of(block.chunk.data[:100_000].decode("utf-8-sig", "replace"), block.source.read_options)
            data = b"".join(_LINE.findall(data)[header.line + 1 if header else 0 :])
        self._has_header = True
        self.write(data + b"\n" * (self.options.several and data[-1:] not in b"\n"))
