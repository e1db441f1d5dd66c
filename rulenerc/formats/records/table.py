"""The records of one chunk, key by key, whatever the syntax of their file."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.chunks import Chunk
from rulenerc.native.interner import Ranges

MAX_SURVEYED_KEYS = 100
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""


class Items(NamedTuple):
    """The items of a list in each record, end to end: as strings, as whole numbers, or else as they were decoded."""

    sizes: Ints
    values: Ranges | Longs | list[Any]


class NewLists(NamedTuple):
    """New lists for some records. Their items lie end to end in `codes`, which index `values`."""

    rows: Longs
    sizes: Ints
    codes: Ints
    values: Sequence[str] | Sequence[int]

    def by_row(self) -> dict[int, Any]:
        """Return each record's list."""
        items, ends = [self.values[code] for code in self.codes.tolist()], self.sizes.cumsum().tolist()
        rows = zip(self.rows.tolist(), self.sizes.tolist(), ends, strict=True)
        return {row: items[end - size : end] for row, size, end in rows}


Changes = dict[str, NewLists | dict[int, Any]]  # new values by their key and their record


class Table:
    """Some whole records. A subclass sets the attributes below, and decodes a key's values only when asked to."""

    chunk: Chunk
    size: int
    lines: Ints  # where each record starts, counted from 0 in the chunk
    line_count: int
    keys: Mapping[str, int]  # how many records have each
    fault: RulenercError | None = None  # what stopped the reading; the records before it can still make a chunk

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self._values: dict[str, list[Any]] = {}

    def decode(self, key: str) -> list[Any]:
        """Return each record's value under one of `keys`, or None where it has none."""
        raise NotImplementedError

    def end_of(self, row: int) -> int:
        """Return the byte offset at which a chunk can end after this record."""
        raise NotImplementedError

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Return the chunk with these changes. `names` has what the numbers under some keys now stand for."""
        raise NotImplementedError

    def check(self, used: Sequence[str] = ()) -> None:
        """Raise an error if the chunk's syntax is wrong anywhere. The keys `used` will be asked for later."""
        if self.fault:
            raise self.fault

    def has(self, key: str) -> Mask:
        """Flag the records that have this key, even if its value is null."""
        return np.full(self.size, key in self.keys)

    def problem(self, message: str, row: int, hint: str = "") -> RulenercError:
        """Return an error at a record, which gets its number if it shares its line."""
        if self.chunk.is_first and (self.lines == self.lines[row]).sum() > 1:
            message += f" (record {row + 1})"
        return self.chunk.problem(message, int(self.lines[row]), hint)

    def item_problem(self, message: str, row: int, item: int, hint: str = "") -> RulenercError:
        """Return an error at one of a record's spans."""
        return self.problem(message, row, hint)

    def present(self, names: Iterable[str]) -> list[str]:
        """Return the keys that have these names in any letter case, in the order of the names."""
        return [key for name in dict.fromkeys(map(str.lower, names)) for key in self.keys if key.lower() == name]

    def values(self, *keys: str) -> list[Any]:
        """Return each record's value under the first of these keys that it has."""
        found = [key for key in keys if key in self.keys]
        for key in found:
            if key not in self._values:
                self._values[key] = self.decode(key)
        if len(found) < 2:
            return self._values[found[0]] if found else [None] * self.size
        columns = zip(*(self._values[key] for key in found), strict=True)
        return [next((value for value in values if value is not None), None) for values in columns]

    def value(self, row: int, key: str) -> Any:
        """Return one record's value under a key."""
        return self.values(key)[row]

    def sample(self, key: str) -> Any:
        """Return the first value under a key that is not empty, or else None."""
        return next((value for value in self.values(key) if value and value != "[]"), None)

    def items(self, *keys: str) -> Items:
        """Return the lists under these keys. A record without one has no items."""
        lists = self.values(*keys)
        if set(map(type, lists)) != {list}:
            lists = list(map(as_list, lists))
        sizes, items = np.fromiter(map(len, lists), np.int32, len(lists)), list(chain.from_iterable(lists))
        with suppress(TypeError):  # not all are strings
            return Items(sizes, Ranges.of_texts(items))
        if set(map(type, items)) == {int}:
            with suppress(OverflowError):
                return Items(sizes, np.array(items, np.int64))
        return Items(sizes, items)

    def other_values(self, known: Iterable[str]) -> list[dict[str, Any]]:
        """Return each record without the known keys."""
        records: list[dict[str, Any]] = [{} for _ in range(self.size)]
        skipped = set(known)
        for key in (key for key in self.keys if key not in skipped):
            values = self.values(key)
            for row in np.flatnonzero(self.has(key)).tolist():
                records[row][key] = values[row]
        return records


def as_list(value: object) -> list[Any]:
    """Return a value as a list. In a string, that may be spelled as JSON, as Python prints it, or with spaces alone.

    An object of parallel lists, which is how Hugging Face stores a sequence of objects, gives those objects.
    """
    if isinstance(value, str):
        value = _parsed_list(value.strip())
    if isinstance(value, dict) and value and all(isinstance(column, list) for column in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
    return value if isinstance(value, list) else []


def spelled_like(model: object, items: list[Any]) -> object:
    """Return a list in the form of `model`, which is a value that `as_list` has read."""
    if isinstance(model, str):
        return json.dumps(items, ensure_ascii=False) if model.lstrip().startswith("[") else " ".join(map(str, items))
    if isinstance(model, dict):
        return {key: [item.get(key) for item in items] for key in dict.fromkeys(chain(model, *items))}
    return items


def _parsed_list(text: str) -> object:
    if not (text.startswith("[") and text.endswith("]")):
        return text.split()
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    import ast

    # NumPy prints no commas, and Python would join the strings.
    is_numpy = re.fullmatch(rf"\[\s*+(?:(?:{_QUOTED}|-?\d++)\s*+)*+\]", text)
    literal = "[" + ",".join(re.findall(rf"{_QUOTED}|-?\d+", text)) + "]" if is_numpy else text
    try:
        return [list(item) if isinstance(item, tuple) else item for item in ast.literal_eval(literal)]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text.split()


def name_in(value: object) -> str:
    """Return an ID as a string, or an empty one if the value is no ID."""
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    return str(value) if isinstance(value, (str, int)) else ""
