"""Reads and prints the lines of a lexicon file.

A line holds the words of one entry, and then any fields, as in `New York type=LOC id=Q60`. `tables.py`
reads the files that come from spreadsheets.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, repeat
from typing import TYPE_CHECKING
from unicodedata import normalize

from rulenerc.diagnostics import Location, error
from rulenerc.tuples import NamedTuple

if TYPE_CHECKING:
    from rulenerc.lexicon.tables import Row

MAX_WORDS = 63
# After a tab, any name starts a field. After a space it must be a lower-case word, so that "Formula E=mc2" is an entry.
FIELD = re.compile(r"(?:\t *(?=[^\W\d])|\s(?=(?i:type|id|name)=|[a-z][a-z0-9_]+=\S))(\w+)=")
_FIELD_AFTER_COMMA = re.compile(r'[,;]"?(?:type|id|name)=', re.IGNORECASE)
_GAP = r"\n[^\S\n]*+(?=\n|#\s)"  # the start of a line that `read_entries` skips: a blank one, or a comment
FIELDS_HINT = (
    "write fields as type=… after a tab, or save the list as a .csv or .tsv file with a header such as name,type"
)
_NO_FIELDS: Mapping[str, str] = {}


class Entry(NamedTuple):
    """One line of a lexicon: its words, and its fields, whose names are in lower case."""

    words: list[str]
    fields: Mapping[str, str] = _NO_FIELDS


def read_entries(text: str, path: str) -> Iterator[Entry]:
    """Yield the entries of a file's text, skipping blank lines and comments."""
    text = normalize("NFC", text)
    if (rows := _table_rows(text, path)) is not None:
        yield from (_checked(Entry(row.text.split(), row.fields), Location(path, row.line), "") for row in rows)
        return
    yield from filter(None, map(line_entry, text.splitlines(), repeat(path), count(1)))


def line_entry(line: str, path: str, number: int) -> Entry | None:
    """Return the entry on a line of a list, or None if the line is blank or a comment."""
    words = line.split()
    if not words or words[0] == "#":
        return None
    plain = "=" not in line and "\t" not in line and "\\" not in line and len(words) <= MAX_WORDS
    return Entry(words) if plain else _entry(line, Location(path, number))


def entry_lines(text: str, path: str) -> EntryLines | list[tuple[int, str]]:
    """Return the number and the text of each entry's line."""
    rows = _table_rows(normalize("NFC", text), path)
    if rows is None:
        return EntryLines(text)
    return [(row.line, print_entry(Entry(row.text.split(), row.fields))) for row in rows]


def may_be_table(path: str) -> bool:
    """Tell whether a file's suffix is one of a spreadsheet."""
    return path.lower().endswith((".csv", ".tsv"))


def is_table(text: str, path: str) -> bool:
    """Tell whether a file is read as a table."""
    return _table_rows(text, path) is not None


def _table_rows(text: str, path: str) -> Iterator[Row] | None:
    if not may_be_table(path):
        return None
    from rulenerc.lexicon.tables import table_rows

    return table_rows(text, path)


class EntryLines:
    """Finds the line of a file's nth entry, without a step in Python for each entry."""

    def __init__(self, text: str) -> None:
        self._lines = text.splitlines()
        joined, line, position = "\n".join(("", *self._lines, "")), 0, 0
        self._entries_before_gaps: list[int] = []
        for gap in re.finditer(_GAP, joined):
            line, position = line + joined.count("\n", position, gap.start()), gap.start()
            self._entries_before_gaps.append(line - len(self._entries_before_gaps))

    def __len__(self) -> int:
        return len(self._lines) - len(self._entries_before_gaps)

    def __getitem__(self, entry: int) -> tuple[int, str]:
        """Return the line's number, from 1, and its text."""
        line = entry + bisect_right(self._entries_before_gaps, entry)
        return line + 1, self._lines[line]


def listed_entries(lines: Iterable[str], at: Location) -> Iterator[Entry]:
    """Yield the entries of a list that is written in a grammar, where no line is a comment."""
    return (_entry(line, at) for line in lines)


def _entry(line: str, at: Location) -> Entry:
    name, *parts = FIELD.split(line)
    fields = {key.lower(): value.strip() for key, value in zip(parts[::2], parts[1::2], strict=True) if value.strip()}
    words = name.split()
    shown = "" if at.column else line
    if "\t" in name.strip() or any("\t" in value for value in fields.values()):
        raise error("a tab is not followed by a field", at, FIELDS_HINT, shown)
    if found := _FIELD_AFTER_COMMA.search(line):
        raise error(f"a field follows '{found[0][0]}'", at, "save the list with tabs between its fields", shown)
    return _checked(Entry(["#", *words[1:]] if words[:1] == ["\\#"] else words, fields), at, shown)


def _checked(entry: Entry, at: Location, shown: str) -> Entry:
    if not entry.words:
        raise error("an entry has no words", at, source_line=shown)
    if len(entry.words) > MAX_WORDS:
        raise error(f"an entry has more than {MAX_WORDS} words", at, "write one entry per line", shown)
    return entry


def print_entry(entry: Entry) -> str:
    """Return the entry as a line of a lexicon file, without a line end."""
    text = " ".join(entry.words)
    fields = "".join(f"\t{key}={' '.join(value.split())}" for key, value in entry.fields.items())
    escape = "\\" if entry.words[0] == "#" else ""
    return escape + text + fields


def can_print(entry: Entry) -> bool:
    """Tell whether the printed entry would be read back, and none of its words taken for a field."""
    text = " ".join(entry.words)
    return 0 < len(entry.words) <= MAX_WORDS and not FIELD.search(text) and not _FIELD_AFTER_COMMA.search(text)
