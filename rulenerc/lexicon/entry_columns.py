"""Reads a lexicon's entries into arrays, without a step in Python for each line.

Nearly every line of a large list is plain: words with single spaces between them, and perhaps `type=LOC` after a tab.
Such an entry is just two slices of the file's bytes. Every other line goes through `entries.py`, which defines the
format.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Bytes, Ints, Mask
from rulenerc.lexicon.declaration import UNTYPED
from rulenerc.lexicon.entries import MAX_WORDS, Entry, is_table, line_entry, read_entries
from rulenerc.native.interner import Ranges, check_offset

_LABEL_FIELD = b"\ttype="
_OTHER_LINE_ENDS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # for `str.splitlines`
# Control characters, the signs of the format, and the first bytes of Unicode's other spaces.
_UNUSUAL = {*range(ord(" ")), *b"=#\\", 0xC2, 0xE1, 0xE2, 0xE3} - {ord("\n")}
_IS_UNUSUAL = bytes(byte in _UNUSUAL for byte in range(256))


class EntryColumns(NamedTuple):
    """Each entry's words with single spaces between them, its label, and by its number any other fields."""

    texts: Ranges
    labels: Ranges
    fields: dict[int, Mapping[str, str]]


def columns_of(entries: Iterable[Entry]) -> EntryColumns:
    """Return entries as columns."""
    entries = list(entries)
    return EntryColumns(
        Ranges.of_texts([" ".join(entry.words) for entry in entries]),
        Ranges.of_texts([entry.fields.get("type", UNTYPED) for entry in entries]),
        {number: entry.fields for number, entry in enumerate(entries) if len(entry.fields) > ("type" in entry.fields)},
    )


def read_columns(text: str, path: str) -> EntryColumns:
    """Return what `read_entries` yields, as columns."""
    if is_table(text, path):
        return columns_of(read_entries(text, path))
    text = normalize("NFC", text)
    if any(end in text for end in _OTHER_LINE_ENDS):
        text = "\n".join(text.splitlines())
    content = f"\n{text}\n".encode(errors="surrogatepass")
    texts, labels, is_kept = _plain_lines(content)
    others = np.flatnonzero(~is_kept)
    lines = zip(others.tolist(), texts.starts[others].tolist(), labels.ends[others].tolist(), strict=True)
    entries = {
        line: entry
        for line, start, end in lines
        if (entry := line_entry(content[start:end].decode(errors="surrogatepass"), path, line + 1))
    }
    parsed, parsed_lines = columns_of(entries.values()), list(entries)
    is_kept[parsed_lines] = True
    rows = np.arange(len(is_kept))
    rows[parsed_lines] = len(is_kept) + np.arange(len(entries))
    rows, entry_of_line = rows[is_kept], is_kept.cumsum() - 1
    texts, labels = _concatenated([texts, parsed.texts]), _concatenated([labels, parsed.labels])
    return EntryColumns(
        Ranges(texts.data, texts.starts[rows], texts.ends[rows]),
        Ranges(labels.data, labels.starts[rows], labels.ends[rows]),
        {int(entry_of_line[parsed_lines[number]]): fields for number, fields in parsed.fields.items()},
    )


def _plain_lines(content: bytes) -> tuple[Ranges, Ranges, Mask]:
    """Split each line into its words and its label, and tell which lines are plain. A line feed surrounds each."""
    check_offset(len(content), "bytes of a lexicon")
    data: Bytes = np.frombuffer(content, np.uint8)
    line_feeds: Ints = np.flatnonzero(data == ord("\n")).astype(np.int32)
    starts, ends = line_feeds[:-1] + 1, line_feeds[1:]
    tabs: Ints = np.flatnonzero(data == ord("\t")).astype(np.int32)
    for offset, byte in enumerate(_LABEL_FIELD):
        tabs = tabs[data[tabs + offset] == byte]
    tabs = tabs[data[tabs + len(_LABEL_FIELD)] > ord(" ")]
    text_ends = ends.copy()
    text_ends[ends.searchsorted(tabs)] = tabs
    tabs = text_ends[text_ends < ends]  # one for each line at most
    is_unusual, is_space = np.frombuffer(content.translate(_IS_UNUSUAL), np.bool_).copy(), data <= ord(" ")
    is_unusual[tabs] = is_unusual[tabs + len(_LABEL_FIELD) - 1] = False
    is_unusual[1:] |= is_space[1:] & is_space[:-1]  # also a blank line, and a space at either end of one
    is_plain = text_ends - starts <= 2 * MAX_WORDS
    is_plain[ends.searchsorted(np.flatnonzero(is_unusual))] = False
    label_starts = np.minimum(text_ends + len(_LABEL_FIELD), ends)
    return Ranges(data, starts, text_ends), Ranges(data, label_starts, ends), is_plain


def joined_columns(parts: Sequence[EntryColumns]) -> EntryColumns:
    """Return the entries of all the parts, in turn."""
    fields, first = {}, 0
    for part in parts:
        fields.update({first + number: own for number, own in part.fields.items()})
        first += len(part.texts.starts)
    texts, labels = _concatenated([part.texts for part in parts]), _concatenated([part.labels for part in parts])
    return EntryColumns(texts, labels, fields)


def _concatenated(parts: Sequence[Ranges]) -> Ranges:
    *offsets, size = accumulate((len(part.data) for part in parts), initial=0)
    check_offset(size, "bytes of a lexicon")
    shifted = [(part.data, part.starts + at, part.ends + at) for part, at in zip(parts, offsets, strict=True)]
    return Ranges._make(map(np.concatenate, zip(*shifted, strict=True)))
