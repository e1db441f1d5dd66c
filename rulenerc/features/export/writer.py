"""Writes a feature table, with a schema of its own or with that of an earlier table.

Each distinct value is quoted once, and the rows are then joined from those strings, a chunk at a time. A value that
the schema does not list is written as `__other__`. The table's options are recorded with it (see `options.py`).
"""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rulenerc.diagnostics import Location, error, warn
from rulenerc.features.export.formats import FORMATS, SUFFIXES, TableFormat, names_file
from rulenerc.features.feature import NO, NONE, OTHER, OUT, UNKNOWN, YES, Feature, unescaped
from rulenerc.features.labelled_table import FeatureTable
from rulenerc.features.lines import to_lines
from rulenerc.features.options import COMMENT, TableOptions, checksum, is_as_written, record_path
from rulenerc.features.schema import LABEL, Schema
from rulenerc.files import check_folder_exists, read_bytes, replacing
from rulenerc.generated import check_output

_CHUNK_ROWS = 20_000
_INERT = re.compile(r"=|[-+@][^(|!]*")  # no function, link or reference to another sheet


@dataclass(frozen=True)
class TableFiles:
    """The files of a table: its `rows` (None for standard output), C4.5's `names`, and a `record` of its options."""

    table_format: TableFormat
    rows: Path | None
    names: Path | None = None
    record: Path | None = None
    inputs: Sequence[str] = ()
    force: bool = False

    @staticmethod
    def of(output: str | None, format_name: str | None, inputs: Sequence[str] = (), force: bool = False) -> TableFiles:
        """Choose the files, and immediately refuse any that cannot be written or would replace a user's own file."""
        format_name = _format_for(output, format_name)
        files = TableFiles(FORMATS[format_name], Path(output) if output else None, inputs=inputs, force=force)
        if (path := files.rows) is None:
            return files
        if format_name == "c45" and path.suffix.lower() not in (".test", ".cases"):
            stem = path.with_suffix("") if path.suffix.lower() in (".names", ".data") else path
            files = replace(files, rows=Path(f"{stem}.data"), names=Path(f"{stem}.names"))
        elif not files.table_format.comment and _is_regular_file(path):
            files = replace(files, record=record_path(path))
        check_folder_exists(path)
        for each in filter(None, (files.rows, files.names, files.record)):
            check_output(each, inputs, force)
        _check_names(files.names or path, force)
        return files


def write_table(table: FeatureTable, files: TableFiles, options: TableOptions, schema: Schema | None = None) -> None:
    """Write the table's files, all or none. With `schema`, use an earlier table's columns and values."""
    writer = _FeatureTableWriter(
        table, files.table_format, options.outside == "unknown", schema is not None and schema.is_csv
    )
    schema = writer.adapted_schema(schema) if schema else writer.own_schema(options.min_count or 1)
    folder = files.rows.resolve().parent if files.rows and _is_regular_file(files.rows) else None
    chunks = (chunk.encode(errors="replace") for chunk in writer.chunks(schema))
    header, comment = next(chunks), f"{files.table_format.comment} {COMMENT}"
    if header and files.table_format.comment:
        header = f"{comment}{options.to_json(folder)}\n".encode() + header
    with ExitStack() as stack:
        rows, names, record = (
            stack.enter_context(replacing(path, files.inputs, files.force)) if path else None
            for path in (files.rows, files.names, files.record)
        )
        if rows and record:
            lines = _copied_lines(chain([header], chunks), rows)
            record.write(f"{options.to_json(folder, checksum(lines))}\n".encode())
        else:
            (rows or sys.stdout.buffer).writelines(chain([header], chunks))
        if names:
            text = names_file(schema).encode(errors="replace")
            names.write(f"{comment}{options.to_json(folder, checksum(to_lines(text, '')))}\n".encode() + text)
        for stream in filter(None, (rows, names, record)):
            stream.flush()  # a full disk must show before the first file is renamed
    if options.non_default and not (files.table_format.comment or files.record):
        warn("this format has no comments, so the table's options are not recorded", hint="write it with -o FILE")


def _copied_lines(chunks: Iterable[bytes], stream: BinaryIO) -> Iterator[str]:
    """Write the chunks, and yield their lines as a reader of the file will see them."""
    for chunk in chunks:
        stream.write(chunk)
        yield from to_lines(chunk, "")


def _format_for(output: str | None, chosen: str | None) -> str:
    name = chosen or (SUFFIXES.get(Path(output).suffix.lower()) if output else "arff")
    if name is None:
        hint = f"use one of the extensions {', '.join(SUFFIXES)}, or add --format"
        raise error("the file name does not show which format to write", Location(output or ""), hint)
    if name == "c45" and not output:
        raise error("C4.5's format needs two files", hint="name them with -o STEM.names")
    return name


def _is_regular_file(path: Path) -> bool:
    """Return whether another file can be put beside this one, which is not so for a pipe or a device.

    `/dev/stdout` counts as a device even where it leads to a file.
    """
    return (path.is_file() or not path.exists()) and not os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))


def _check_names(path: Path, force: bool) -> None:
    """Refuse to replace a `.names` file that a user wrote or edited. Lists of names get that suffix too."""
    if force or path.suffix.lower() != ".names" or not path.is_file() or not (content := read_bytes(path)):
        return
    if not is_as_written(to_lines(content.decode(errors="replace").encode(), path)):
        hint = "move it, choose another output, or add --force to overwrite it"
        raise error("this file was edited, or is your own, so nothing was written", Location(str(path)), hint)


@dataclass(frozen=True)
class _FeatureTableWriter:
    table: FeatureTable
    table_format: TableFormat
    unknown: bool  # whether a position beyond the span is written as an unknown value
    earlier_csv: bool  # whether the schema is a CSV table

    def own_schema(self, min_count: int) -> Schema:
        """Build the table's schema.

        An attribute has the same list of values at all its positions, so that a grammar can name that list once.
        """
        counts: dict[str, Counter[str]] = {}
        for feature, cells in self.table.cells.items():
            seen = Counter(dict(zip(cells.values, cells.counts(), strict=True)))
            counts[feature.attribute] = counts.get(feature.attribute, Counter()) | seen
        lists = {name: self._frequent(seen, min_count) for name, seen in counts.items()}
        columns: dict[str, tuple[str, ...] | None] = {}
        for feature in self.table.cells:
            inside = (YES, NO) if feature.yes_or_no else lists[feature.attribute]
            empty = (OUT,) if feature.can_be_outside and not self._is_unknown(feature) else ()
            columns[feature.name] = None if feature.numeric else inside + empty
        labels = self.table.labels
        used = sorted(label for label, count in zip(labels.values, labels.counts(), strict=True) if count)
        return Schema({**columns, LABEL: tuple(map(self.table_format.escaped, used))})

    def adapted_schema(self, schema: Schema) -> Schema:
        """Return an earlier table's schema, reduced to what this format can state."""
        columns = dict(schema.columns)
        columns[schema.target] = tuple(map(self._as_listed, schema.labels))
        for feature in self.table.cells:
            if values := schema.columns[name := feature.name]:
                kept_values = tuple(self._as_listed(value) for value in values if self._can_hold(value))
                if not (schema.declared or OUT in kept_values or feature.side == "word"):
                    kept_values += (OUT,)  # that table never met a sentence's edge
                is_unchanged = schema.declared and self.table_format.declares_values and kept_values == values
                columns[name] = kept_values if OTHER in kept_values or is_unchanged else (*kept_values, OTHER)
        return replace(schema, columns=columns)

    def chunks(self, schema: Schema) -> Iterator[str]:
        """Yield the header, and then the rows. The schema's lists hold values in their escaped form."""
        lists = {name: {unescaped(value): value for value in values or ()} for name, values in schema.columns.items()}
        for name in (*schema.columns, *self.table.labels.occurring().values):
            if not self.table_format.can_hold(name):
                raise error(f"this format cannot store the label or column '{name}'", hint="rename it, or write ARFF")
        spelled = {
            feature.name: cells.renamed(partial(self._cell, feature, lists[feature.name], schema))
            for feature, cells in self.table.cells.items()
        }
        spelled[schema.target] = self.table.labels.renamed(partial(self._label, lists[schema.target]))
        order = list(schema.columns)
        ends = np.full(self.table.size, "\n", object)
        if self.table_format.sequences:
            order.sort(key=lambda name: name != schema.target)
            ends[np.array(self.table.sequences[1:], np.intp) - 1] = "\n\n"
        columns = [(spelled[name].codes, np.array(spelled[name].values, object)) for name in order]
        separator = "" if self.table_format.sequences else ","
        yield self.table_format.header(schema)
        for start in range(0, self.table.size, _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            lines = map(separator.join, zip(*(texts[codes[rows]].tolist() for codes, texts in columns), strict=True))
            yield "".join(map(str.__add__, lines, ends[rows].tolist()))

    def _frequent(self, seen: Counter[str], min_count: int) -> tuple[str, ...]:
        kept = (value for value, count in seen.items() if count >= min_count or value == NONE)
        kept_values = sorted(value for value in kept if value not in (OUT, OTHER) and self._can_hold(value))
        return (*map(self.table_format.escaped, kept_values), OTHER)

    def _as_listed(self, value: str) -> str:
        """Return a value as the earlier table wrote it, which is what a model expects, unless that is unsafe here."""
        if not self.table_format.needs_escape(value) or (self.earlier_csv and _INERT.fullmatch(value)):
            return value
        return self.table_format.escaped(value)

    def _can_hold(self, value: str) -> bool:
        return self.table_format.can_hold(value) and not (self.unknown and self.table_format.cell(value) == UNKNOWN)

    def _is_unknown(self, feature: Feature) -> bool:
        return self.unknown and feature.side == "word" and feature.can_be_outside

    def _label(self, listed: dict[str, str], label: str) -> str:
        if self.table_format.declares_values and label not in listed:
            return self.table_format.unknown
        return self.table_format.cell(listed.get(label, self.table_format.escaped(label)))

    def _cell(self, feature: Feature, listed: dict[str, str], schema: Schema, value: str) -> str:
        if value == OUT and (self._is_unknown(feature) or (self.unknown and listed and OUT not in listed)):
            return self.table_format.unknown
        if feature.numeric:
            value = "0" if value == OUT else value
        elif value not in listed:
            if value == OUT or OTHER not in listed:
                hint = "if an empty position is '?' in that table, add --outside unknown" if value == OUT else ""
                raise error(f"the schema has no value '{value}' for '{feature.name}'", Location(schema.path), hint)
            value = OTHER
        value = listed.get(value, value)
        if self.table_format.sequences:
            return "\t" + self.table_format.cell(f"{feature.name}={value}")
        return self.table_format.cell(value)
