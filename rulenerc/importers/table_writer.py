"""Writes a feature table, with its own schema or against an earlier table's."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from rulenerc.diagnostics import Location, error
from rulenerc.files import replacing, write_text
from rulenerc.importers.columns import NO, NONE, OTHER, OUT, UNKNOWN, YES, Column
from rulenerc.importers.features import FeatureTable
from rulenerc.importers.schema import LABEL, Schema
from rulenerc.importers.table_formats import FORMATS, SUFFIXES, TableFormat, names_file

_ROWS_AT_ONCE = 20_000


def format_for(output: str | None, chosen: str | None) -> str:
    name = chosen or (SUFFIXES.get(Path(output).suffix.lower()) if output else "arff")
    if name is None:
        hint = f"end it in {', '.join(SUFFIXES)}, or add --format"
        raise error("the name does not say which format to write", Location(output or ""), hint)
    if name == "c45" and not output:
        raise error("C4.5's format is two files", hint="name them with -o STEM.names")
    return name


def write_table(
    table: FeatureTable,
    output: str | None,
    format_name: str,
    schema: Schema | None = None,
    least_count: int = 1,
    unknown: bool = False,
    inputs: Sequence[str] = (),
) -> None:
    """With `unknown`, a position beyond the span is written as an unknown value."""
    writer = _Writer(table, FORMATS[format_name], unknown)
    schema = writer.fitted(schema) if schema else writer.own_schema(least_count)
    chunks = (chunk.encode(errors="replace") for chunk in writer.chunks(schema))
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        return
    path, suffix = Path(output), Path(output).suffix.lower()
    with_names = format_name == "c45" and suffix not in (".test", ".cases")
    stem = path.with_suffix("") if suffix in (".names", ".data") else path
    with replacing(f"{stem}.data" if with_names else path, inputs) as stream:
        stream.writelines(chunks)
        if with_names:
            write_text(f"{stem}.names", names_file(schema), inputs)


@dataclass(frozen=True)
class _Writer:
    table: FeatureTable
    spelling: TableFormat
    unknown: bool

    def own_schema(self, least_count: int) -> Schema:
        """An attribute has one list for all its positions, so a grammar can name that list once."""
        counts: dict[str, Counter[str]] = {}
        for column, cells in self.table.cells.items():
            seen = Counter(dict(zip(cells.values, cells.counts(), strict=True)))
            counts[column.attribute] = counts.get(column.attribute, Counter()) | seen
        lists = {name: self._frequent(seen, least_count) for name, seen in counts.items()}
        columns: dict[str, tuple[str, ...] | None] = {}
        for column in self.table.cells:
            inside = (YES, NO) if column.yes_or_no else lists[column.attribute]
            empty = (OUT,) if column.can_be_outside and not self._is_unknown(column) else ()
            columns[column.name] = None if column.numeric else inside + empty
        labels = self.table.labels
        used = sorted(label for label, count in zip(labels.values, labels.counts(), strict=True) if count)
        return Schema({**columns, LABEL: tuple(used)})

    def fitted(self, schema: Schema) -> Schema:
        """An earlier table's schema, as this format can state it."""
        columns = dict(schema.columns)
        for column in self.table.cells:
            if values := schema.columns[name := column.name]:
                held = tuple(value for value in values if self._can_hold(value))
                if not (schema.declared or OUT in held or column.side == "word"):
                    held += (OUT,)  # that table never met a sentence's edge
                complete = OTHER in held or (schema.declared and self.spelling.declares_values and held == values)
                columns[name] = held if complete else (*held, OTHER)
        return replace(schema, columns=columns)

    def chunks(self, schema: Schema) -> Iterator[str]:
        spelled = {
            column.name: cells.renamed(
                partial(self._cell, column, frozenset(schema.columns[column.name] or ()), schema)
            )
            for column, cells in self.table.cells.items()
        }
        spelled[schema.target] = self.table.labels.renamed(partial(self._label, schema))
        order = list(schema.columns)
        ends = np.full(self.table.size, "\n", object)
        if self.spelling.sequences:
            order.sort(key=lambda name: name != schema.target)
            ends[np.array(self.table.sequences[1:], np.intp) - 1] = "\n\n"
        columns = [(spelled[name].codes, np.array(spelled[name].values, object)) for name in order]
        separator = "" if self.spelling.sequences else ","
        yield self.spelling.header(schema)
        for start in range(0, self.table.size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            lines = map(separator.join, zip(*(texts[codes[rows]].tolist() for codes, texts in columns), strict=True))
            yield "".join(map(str.__add__, lines, ends[rows].tolist()))

    def _frequent(self, seen: Counter[str], least_count: int) -> tuple[str, ...]:
        kept = (value for value, count in seen.items() if count >= least_count or value == NONE)
        return (*sorted(value for value in kept if value not in (OUT, OTHER) and self._can_hold(value)), OTHER)

    def _can_hold(self, value: str) -> bool:
        return self.spelling.can_hold(value) and not (self.unknown and self.spelling.cell(value) == UNKNOWN)

    def _is_unknown(self, column: Column) -> bool:
        return self.unknown and column.side == "word" and column.can_be_outside

    def _label(self, schema: Schema, label: str) -> str:
        undeclared = self.spelling.declares_values and label not in schema.labels
        return self.spelling.unknown if undeclared else self.spelling.cell(label)

    def _cell(self, column: Column, listed: frozenset[str], schema: Schema, value: str) -> str:
        if value == OUT and (self._is_unknown(column) or (self.unknown and listed and OUT not in listed)):
            return self.spelling.unknown
        if column.numeric:
            value = "0" if value == OUT else value
        elif value not in listed:
            if value == OUT or OTHER not in listed:
                hint = "if an empty position is '?' in that table, add --outside unknown" * (value == OUT)
                raise error(f"the schema has no value '{value}' for '{column.name}'", Location(schema.path), hint)
            value = OTHER
        if self.spelling.sequences:
            return "\t" + self.spelling.cell(f"{column.name}={value}")
        return self.spelling.cell(value)
