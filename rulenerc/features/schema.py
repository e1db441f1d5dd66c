"""Reads the schema of a training table: its columns, and the values that each can have.

ARFF and C4.5's `.names` declare them. CSV and CRFsuite's format do not, so their values are collected from the rows.
The format is recognized by its content.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rulenerc.diagnostics import Location, error
from rulenerc.features.feature import UNKNOWN, Feature
from rulenerc.features.lines import read_lines
from rulenerc.features.options import OptionsRecord, read_record

LABEL = "label"
Row = tuple[list[str | None], float]  # the values, None for an unknown one, and the case's weight

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_ITEM = re.compile(rf"{_QUOTED}|[^\x00-\x20,{{}}%]+|[{{}}%]")
# Those of Java's StreamTokenizer, which Weka reads with.
_ARFF_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_ARFF_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ARFF_UNLISTED = ("numeric", "real", "integer", "string", "date", "relational")
# A period ends an entry only before white space or a comment.
_NAMES_ITEM = re.compile(r"\|[^\n]*|((?:\\.|[^\\,:|.\n]|\.(?![\s|]|\Z))+)|([,:.\n])")


@dataclass(frozen=True)
class Schema:
    """The values of each column, in the table's order, or None for a numeric one. The class column is included.

        {"upos_word1": ("NOUN", "PROPN", "__other__"), "length_word1": None, "label": ("B-PER", "O")}

    `target` names the class column, and `rows` reads the table's rows where its format has them.
    """

    columns: Mapping[str, tuple[str, ...] | None]
    target: str = LABEL
    path: str = ""
    rows: Callable[[], Iterable[Row]] = field(default=tuple, compare=False)
    declared: bool = True  # False where the lists are just the values that a table or a model happens to hold
    record: OptionsRecord | None = None  # the options that the table was written with
    is_csv: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        """Return the classes, in the table's order."""
        return self.columns.get(self.target) or ()


def read_schema(path: Path) -> Schema:
    """Read a table's schema, with the options that were recorded for it."""
    lines = read_lines(path)
    return replace(_read_by_content(lines, path), record=read_record(path, lines))


def _read_by_content(lines: list[str], path: Path) -> Schema:
    first = next((line.strip() for line in lines if line.strip() and line.lstrip()[0] not in "%|"), "")
    if first.lower().startswith(("@relation", "@attribute")):
        return _arff(lines, str(path))
    if "\t" in first and "=" in first:
        return _crfsuite(lines, str(path))
    if path.suffix.lower() in (".csv", ".tsv") or re.search(rf'[,;\t] *"?{LABEL}"?$', first, re.IGNORECASE):
        return _csv(lines, str(path))
    return _names(lines, path)


def one_hot_schema(names: Iterable[str], path: str = "", labels: Iterable[str] = ()) -> Schema:
    """Return the schema that `COLUMN=VALUE` names imply. Any other name is a numeric column."""
    listed: dict[str, dict[str, None]] = {}
    for name in names:
        column_name, equals, value = name.partition("=")
        seen = listed.setdefault(column_name, {})
        if equals:
            seen[value] = None
    columns = {name: None if _numeric(name) else tuple(values) or None for name, values in listed.items()}
    return Schema({**columns, LABEL: tuple(labels)}, LABEL, path, declared=False)


def _numeric(name: str) -> bool:
    feature = Feature.parse(name)
    return feature is not None and feature.numeric


def _arff(lines: list[str], path: str) -> Schema:
    columns: dict[str, tuple[str, ...] | None] = {}
    depth = 0  # the attributes within a relational one are not columns
    for number, line in enumerate(lines, 1):
        keyword, *items = _arff_items(line) or ["@relation"]
        if (keyword := keyword.lower()) == "@data" and columns:
            break
        if keyword == "@end" and depth > 0:
            depth -= 1
        if keyword in ("@relation", "@end"):
            continue
        if keyword != "@attribute" or len(items) < 2 or (kind := items[1].lower()) not in ("{", *_ARFF_UNLISTED):
            raise error("expected '@attribute NAME TYPE'", Location(path, number), source_line=line)
        if kind == "{" and items[-1] != "}":
            raise error("the list of values has no closing brace", Location(path, number), "is the file truncated?")
        if not depth:
            columns[_arff_value(items[0])] = tuple(map(_arff_value, items[2:-1])) if kind == "{" else None
        if kind == "relational":
            depth += 1
    else:
        raise error("the ARFF header ends without '@data'", Location(path), "the file is truncated; copy it again")

    def rows() -> Iterator[Row]:
        omitted = [values[0] if values else "0" for values in columns.values()]
        for at, line in enumerate(lines[number:], number + 1):
            try:
                if items := _arff_items(line):
                    yield _arff_row(items, omitted)
            except (ValueError, IndexError):
                message = f"expected {len(columns)} values or {{INDEX VALUE, …}}, and perhaps a {{WEIGHT}}"
                raise error(message, Location(path, at), source_line=line) from None

    return Schema(columns, LABEL if LABEL in columns else list(columns)[-1], path, rows)


def _arff_row(items: list[str], omitted: list[str]) -> Row:
    """Parse a dense or sparse row. `omitted` holds the values that a sparse row leaves out."""
    weight = 1.0
    if len(items) > 3 and items[-3::2] == ["{", "}"]:
        items, weight = items[:-3], float(items[-2])
    values: list[str | None] = list(omitted)
    if (items[0], items[-1]) == ("{", "}"):
        given = zip(map(int, items[1:-1:2]), items[2:-1:2], strict=True)
    else:
        given = zip(range(len(values)), items, strict=True)
    for index, item in given:
        values[index] = None if item == UNKNOWN else _arff_value(item)
    return values, weight


def _arff_items(text: str) -> list[str]:
    items = _ARFF_ITEM.findall(text)
    return items[: items.index("%")] if "%" in items else items


def _arff_value(item: str) -> str:
    if item[0] not in "'\"":
        return item
    return _ARFF_ESCAPE.sub(
        lambda found: chr(int(found[1], 8)) if found[1] else _ARFF_LETTERS.get(found[2], found[2]), item[1:-1]
    )


def _names(lines: list[str], path: Path) -> Schema:
    entries = list(_entries(lines, ends="."))
    if len(entries) < 2 or entries[0][1] is not None:
        raise error("this is not a schema", Location(str(path)), "give the training table: ARFF, .names or CSV")
    classes = entries[0][2]
    columns: dict[str, tuple[str, ...] | None] = {}
    for number, name, values in entries[1:]:
        if name is None or not values:
            raise error("expected 'COLUMN: VALUE, VALUE.'", Location(str(path), number), source_line=lines[number - 1])
        unlisted = len(values) == 1 and re.fullmatch(r"continuous|ignore|label|discrete \d+|=.*", values[0])
        columns[name] = None if unlisted else (values[0].removeprefix("[ordered]").strip(), *values[1:])
    target = classes[0] if len(classes) == 1 and classes[0] in columns else None
    if target is None:
        columns[LABEL] = tuple(classes)

    def rows() -> Iterator[Row]:
        data = path.with_suffix(".data")
        if not data.is_file():
            return
        for _, _, values in _entries(read_lines(data), ends=".\n"):
            yield [None if value == UNKNOWN else value for value in values], 1

    return Schema(columns, target or LABEL, str(path), rows)


def _entries(lines: list[str], ends: str) -> Iterator[tuple[int, str | None, list[str]]]:
    """Yield the line number, the name if any, and the values of each entry in a `.names` or `.data` file.

    An entry is closed by one of `ends`, or by a line's end unless that follows a comma or a colon.
    """
    name: str | None = None
    values: list[str] = []
    number, continues = 1, False
    for text, mark in _NAMES_ITEM.findall("\n".join(lines) + "\n"):
        if text.strip():
            values.append(re.sub(r"\\(.)", r"\1", " ".join(text.split())))
            continues = False
        elif mark == ":" and values:
            name, continues = values.pop(), True
        elif mark == ",":
            continues = True
        elif mark and (mark in ends or not continues) and (values or name):
            yield number, name, values
            name, values = None, []
        number += mark == "\n"
    if values or name:
        yield number - 1, name, []


def _csv(lines: list[str], path: str) -> Schema:
    """Read a CSV table. A spreadsheet may have used another delimiter, and said so in a first line."""
    filled = [line for line in lines if line.strip(" \t,;") and not line.startswith("sep=")]
    delimiter = max(",;\t", key="".join(filled[:1]).count)
    try:
        header, *rows = [*csv.reader(filled, delimiter=delimiter, skipinitialspace=True)] or [[]]
    except csv.Error as failure:
        raise error(f"this is not valid CSV: {failure}", Location(path)) from None
    if not rows:
        raise error("the table has no rows, so it lists no values", Location(path), "give the whole training table")
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise error(f"row {number} has {len(row)} fields, but the header has {len(header)}", Location(path))
    names = [LABEL if name.strip().lower() == LABEL else name.strip() for name in header]
    values = [tuple(sorted({row[index].strip(" ") for row in rows})) for index in range(len(names))]
    columns = {name: None if _numeric(name) else listed for name, listed in zip(names, values, strict=True)}
    return Schema(columns, LABEL if LABEL in columns else names[-1], path, declared=False, is_csv=True)


def _crfsuite(lines: list[str], path: str) -> Schema:
    rows = [line.split("\t") for line in lines if line.strip()]
    names = dict.fromkeys(name for row in rows for name in row[1:])
    labels = sorted({row[0] for row in rows})
    return one_hot_schema((re.sub(r"\\([\\:])", r"\1", name) for name in names), path, labels)
