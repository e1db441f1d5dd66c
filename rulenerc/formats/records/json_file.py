"""JSON files of objects: one on each line, or all in an array, or pretty-printed one after the other.

Python's `json` checks and decodes everything. `json_marks` only finds where each object and each of its values lies.
So a long array can be cut between objects, the values of one key are decoded in one call, and a new value is spliced
into the file's own bytes.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.chunks import Chunk, is_utf8
from rulenerc.formats.concat import chosen, concat_rows, spliced
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.records.json_marks import find_marks, split_string_lists
from rulenerc.formats.records.reader import RecordReader
from rulenerc.formats.records.table import MAX_SURVEYED_KEYS, Changes, Items, NewLists, Table
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.writer import Packer, WriteOptions
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges, check_offset

_COLON, _OPEN_LIST, _OPEN, _CLOSE = b":[{}"
_EXAMPLE = 'expected objects such as {"text": "in Bilbo"} or {"tokens": ["in", "Bilbo"]}, on lines or in an array'
_DECODER = json.JSONDecoder()
_DOCUMENT_MARK = b'{"tokens": ["-DOCSTART-"]}\n'
_ARRAY_FORMATS = ("json", "label-studio")


class JsonTable(Table):
    """The objects of a chunk. A *member* is one key of one object, with its value."""

    def __init__(self, chunk: Chunk, is_array: bool = False) -> None:
        super().__init__(chunk)
        self._is_array, data = is_array, chunk.array
        offsets, befores, afters = find_marks(chunk.data)
        kinds = data[offsets]
        self.starts, self._ends = offsets[kinds == _OPEN], offsets[kinds == _CLOSE] + 1
        self.size, self._last_value_ends = len(self.starts), befores[kinds == _CLOSE]
        colons = np.flatnonzero(kinds == _COLON)
        self._names = Ranges(data, afters[colons - 1], np.maximum(afters[colons - 1], befores[colons]))
        self._members = Ranges(data, afters[colons], np.maximum(afters[colons], befores[colons + 1]))
        self._owners = ((kinds == _OPEN).cumsum(dtype=np.int32) - 1)[colons]
        self._colon = ": " if len(colons) and afters[colons[0]] > offsets[colons[0]] + 1 else ":"
        codes = chunk.coded("keys", self._names).codes
        self._codes, self._codes_of, self._found = codes, dict[str, list[int]](), dict[str, Longs]()
        counts, keys = np.bincount(codes), dict[str, int]()
        firsts = np.zeros(len(counts), np.int64)
        firsts[codes[::-1]] = np.arange(len(codes))[::-1]
        for first in np.sort(firsts[counts > 0]).tolist():
            with suppress(ValueError):  # reported by `check`
                key = str(json.loads(chunk.data[self._names.starts[first] : self._names.ends[first]]))
                self._codes_of.setdefault(key, []).append(int(codes[first]))
                keys[key] = keys.get(key, 0) + int(counts[codes[first]])
        self.keys = keys
        self._lists: dict[str, Items | None] = {}

    @cached_property
    def _line_ends(self) -> Longs:
        return np.flatnonzero(self.chunk.array == ord("\n"))

    @cached_property
    def _is_utf8(self) -> bool:
        return is_utf8(self.chunk.data[: self._ends.max(initial=0)])

    @property
    def lines(self) -> Ints:  # type: ignore[override]
        """The line where each object starts."""
        return np.asarray(self._line_ends.searchsorted(self.starts), np.int32)

    @property
    def line_count(self) -> int:  # type: ignore[override]
        """The number of line ends."""
        return len(self._line_ends)

    def _members_of(self, key: str) -> Longs:
        """Return each object's last member with this key, or -1."""
        if key not in self._found:
            found = np.full(self.size, -1)
            for code in self._codes_of.get(key, ()):  # a key may be spelled with escapes too
                members = np.flatnonzero(self._codes == code)
                found[self._owners[members]] = members
            self._found[key] = found
        return self._found[key]

    def has(self, key: str) -> Mask:
        """Flag the objects that have this key."""
        return self._members_of(key) >= 0

    def _loads(self, data: bytes) -> Any:
        try:
            return json.loads(data.decode())
        except (ValueError, RecursionError) as failure:
            self.check()
            raise self.problem(f"this is not valid JSON: {failure}", 0) from None

    def decode(self, key: str) -> list[Any]:
        """Decode the values of a key as one array."""
        members = self._members_of(key)
        spelled = self._members.at(members[members >= 0])
        values: list[Any] = self._loads(b"[%b]" % concat_rows(spelled, ",").data[:-1].tobytes())
        if len(values) != len(spelled.starts):  # the only one is missing
            self.check()
        if len(values) == self.size:
            return values
        given = iter(values)
        return [next(given, None) if has else None for has in (members >= 0).tolist()]

    def value(self, row: int, key: str) -> Any:
        """Decode one value."""
        member = self._members_of(key)[row]
        return (
            self._loads(self.chunk.data[self._members.starts[member] : self._members.ends[member]])
            if member >= 0
            else None
        )

    def sample(self, key: str) -> Any:
        """Decode values only until one is not empty."""
        members = self._members_of(key)
        rows = np.flatnonzero(members >= 0)
        spelled = self._members.at(members[rows])
        rows = rows[(spelled.ends - spelled.starts != 2) | (self.chunk.array[spelled.starts] != _OPEN_LIST)]
        return next((value for row in rows if (value := self.value(row, key)) and value != "[]"), None)

    def items(self, *keys: str) -> Items:
        """Return the lists under these keys, whose strings must be valid Unicode."""
        if len(keys) == 1 and (found := self._string_lists(keys[0])):
            return found
        found = super().items(*keys)
        if isinstance(found.values, Ranges) and not is_utf8(found.values.data.tobytes()):
            texts = (json.dumps(value, ensure_ascii=False) for value in self.values(*keys))
            row = next(row for row, text in enumerate(texts) if re.search("[\ud800-\udfff]", text))
            raise self.problem("a string has half of a UTF-16 surrogate pair", row, "is the file truncated?")
        return found

    def _string_lists(self, key: str) -> Items | None:
        """Return the items under a key if all its values are valid lists of strings. Only escapes are decoded."""
        if key not in self._lists:
            members, self._lists[key] = self._members_of(key), None
            if self._is_utf8 and (split := split_string_lists(self._members.at(members[members >= 0]))):
                sizes = np.zeros(self.size, np.int32)
                sizes[members >= 0], values, escaped = split
                with suppress(ValueError):  # found again when the key is decoded as a whole
                    self._lists[key] = Items(sizes, _unescaped(values, escaped))
        return self._lists[key]

    def end_of(self, row: int) -> int:
        """Return the end of an object, or of its line if nothing else is on that."""
        end = int(self._ends[row])
        rest = re.compile(rb"[ \t\r]*\n").match(self.chunk.data, end)
        return rest.end() if rest else end

    def objects(self) -> list[bytes]:
        """Return each object as it is spelled."""
        return [
            self.chunk.data[start:end] for start, end in zip(self.starts.tolist(), self._ends.tolist(), strict=True)
        ]

    def check(self, used: Sequence[str] = ()) -> None:
        """Check the chunk. The values that will be used are decoded now, and left out of the rest of the check."""
        lists = (
            [key for key in self.keys if self._string_lists(key)] if used and len(self.keys) < MAX_SURVEYED_KEYS else []
        )
        members = np.sort(np.concatenate([np.full(1, -1), *map(self._members_of, (*used, *lists))]))
        if members[-1] >= 0:
            for key in (key for key in used if key not in lists):
                self.values(key)
            spelled = self._members.at(distinct(members[members >= 0].astype(np.int32)))
            rest = spliced(spelled, chosen(["0"], np.zeros(len(spelled.starts), np.int32)))
            with suppress(RulenercError):  # found again below, with its line
                return JsonTable(self.chunk._replace(data=rest), self._is_array).check()
        return self._check_all()

    def _check_all(self) -> None:
        """Check each object, and what lies between them. Only a chunk without any may stop inside one."""
        chunk, data = self.chunk, self.chunk.data
        if self.size or chunk.is_last:
            chunk.count_lines()  # which locates any bytes that are not UTF-8
        # In Latin-1, characters have the offsets of bytes, and JSON's syntax is the same.
        text, starts, ends, first_wrong = (
            data.decode("latin-1"),
            self.starts.tolist(),
            self._ends.tolist(),
            len(data) + 1,
        )
        scan: Callable[[str, int], object] = _DECODER.scan_once  # type: ignore[attr-defined]
        for start in starts:
            try:
                scan(text, start)
            except (ValueError, StopIteration, RecursionError):
                first_wrong = start
                break
        bom = len(chunk.bom)
        opening = between = closing = r"(?:\s|\xef\xbb\xbf)*+"
        if self._is_array:
            between = r"\s*+(?:,|\]\s*\[)\s*+"  # the second is for files that were joined
            opening, closing = r"\s*+\[\s*+" if chunk.is_first else between, r"\s*+\]\s*+" if chunk.is_last else r"\s*+"
        if not self.size:
            closing = (r"\s*+\[" if self._is_array and chunk.is_first else "") + closing
        gaps = [text[start:end] for start, end in zip(ends, starts[1:], strict=False)]
        odd = {gap for gap in set(gaps) if not re.fullmatch(between, gap)}
        stretches = [(bom, starts[0], opening)] if starts else []
        stretches += [(ends[at], starts[at + 1], between) for at, gap in enumerate(gaps if odd else ()) if gap in odd][
            :1
        ]
        for start, end, pattern in (*stretches, (ends[-1] if ends else bom, len(text), closing)):
            if start <= first_wrong and not re.compile(pattern).fullmatch(text, start, end):
                skipped = re.compile(r"\s*+[,\[]?\s*+" if self._is_array else r"\s*+").match(text, start)
                first_wrong = skipped.end() if skipped else start
                if text.startswith("{", first_wrong) and first_wrong == end:
                    raise self._problem_at(first_wrong, "a comma or a bracket is missing before this object")
                break
        if first_wrong <= len(data) and (problem := self._syntax_problem(text, first_wrong)):
            raise problem

    def _syntax_problem(self, text: str, start: int) -> RulenercError | None:
        """Return what is wrong from an offset on, or None if more of the file must be read to know."""
        is_cut = not self.chunk.is_last and not self.size
        if start == len(text):
            return (
                None
                if is_cut
                else self._problem_at(len(text.rstrip()), "the array is not closed; is the file truncated?")
            )
        try:
            _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as failure:
            stops = failure.pos > len(text) - 10 or failure.msg.startswith("Unterminated")
            if is_cut and stops:
                return None
            at = min(failure.pos, len(text.rstrip()))
            if not self._is_array and text.startswith("\n{", at - 1) and at > start:  # a line that was cut short
                at = len(text[:at].rstrip())
            return self._problem_at(
                at, f"this is not valid JSON: {failure.msg.removesuffix(' at').removesuffix(' starting')}"
            )
        except (ValueError, RecursionError):
            return self._problem_at(start, "this is nested too deeply, or a number is too long")
        return self._problem_at(start, "this is not a JSON object")

    def _problem_at(self, offset: int, message: str) -> RulenercError:
        return self.chunk.problem(message, self.chunk.data.count(b"\n", 0, offset), _EXAMPLE)

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Replace the values, and add missing keys at the end of their objects, with the file's spacing."""
        comma = self._colon.replace(":", ",")
        encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(comma, self._colon)).encode
        starts, ends, parts = list[Ints](), list[Ints](), list[Ranges]()
        for key, change in changes.items():
            rows = change.rows if isinstance(change, NewLists) else np.fromiter(change, np.int64, len(change))
            if not len(rows):
                continue
            new = _spelled_lists(change, encode, comma) if isinstance(change, NewLists) else _spelled(change, encode)
            members, added = self._members_of(key)[rows], self._last_value_ends[rows]
            starts.append(np.where(members < 0, added, self._members.starts[members]))
            ends.append(np.where(members < 0, added, self._members.ends[members]))
            parts.append(
                concat_rows(chosen(["", comma + encode(key) + self._colon], (members < 0).astype(np.int32)), new)
            )
        if not parts:
            return self.chunk.data
        shifts = np.cumsum([0, *(len(part.data) for part in parts)]).tolist()
        bounds = (
            np.concatenate([part[side] + shift for part, shift in zip(parts, shifts, strict=False)]) for side in (1, 2)
        )
        order = np.concatenate(starts).argsort(kind="stable")
        old = Ranges(self.chunk.array, np.concatenate(starts), np.concatenate(ends))
        return spliced(old.at(order), Ranges(np.concatenate([part.data for part in parts]), *bounds).at(order))


def _unescaped(values: Ranges, rows: Longs) -> Ranges:
    """Decode the escapes in these rows. Raise ValueError for a wrong one, or for half of a surrogate pair."""
    if not len(rows):
        return values
    texts = json.loads(b"[%b]" % concat_rows('"', values.at(rows), '",').data[:-1].tobytes())
    "".join(texts).encode()
    plain, size = Ranges.of_texts(texts), len(values.data)
    check_offset(size + len(plain.data), "bytes of text")
    values.starts[rows], values.ends[rows] = plain.starts + size, plain.ends + size
    return values._replace(data=np.concatenate((values.data, plain.data)))


def _spelled(values: Mapping[int, Any], encode: Callable[[Any], str]) -> Ranges:
    # Half of a surrogate pair can be written only as an escape.
    return Ranges.of_separated("\0".join(map(encode, values.values())).encode(errors="backslashreplace").decode())


def _spelled_lists(lists: NewLists, encode: Callable[[Any], str], comma: str) -> Ranges:
    """Spell lists that are not empty. Each value has four forms: within a list, first, last, and alone."""
    ends, codes = lists.sizes.cumsum(), 4 * lists.codes
    codes[ends - lists.sizes] += 1
    codes[ends - 1] += 2
    forms = [
        form
        for value in map(encode, lists.values)
        for form in (value + comma, f"[{value}{comma}", f"{value}]", f"[{value}]")
    ]
    items = concat_rows(chosen(forms, codes))
    return Ranges(items.data, items.starts[ends - lists.sizes], items.ends[ends - 1])


def _is_array(data: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*\[", data))


class JsonReader(RecordReader):
    """Reads any of the formats in JSON. Unless the user names a tool, the first records show which it is."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        super().__init__(head, source)
        self.is_array = _is_array(head.encode())

    def table(self, chunk: Chunk) -> Table:
        """Find the objects."""
        return JsonTable(chunk, self.is_array)

    def survey(self, table: Table, names: Mapping[str, Sequence[str]]) -> None:
        """Find the layout, and name the format by it."""
        try:
            super().survey(table, names)
        finally:
            name = self.layout.kind if self.layout.kind != "sentences" else "json" if self.is_array else "jsonl"
            self.source = self.source._replace(format=name)


class JsonPacker(Packer):
    """Puts the objects of several files, or those from a writer, on lines or into one array."""

    def __init__(self, options: WriteOptions, write: Callable[[bytes], object]) -> None:
        super().__init__(options, write)
        self._is_array: bool | None = None
        self._source_is_array, self._count, self._last_document, self._tail = False, 0, "", b"\n"

    def add(self, data: bytes, block: Parsed, is_converted: bool) -> None:
        """Write a block's objects."""
        if not (is_converted or self.options.several):
            self.write(data)
            return
        if block.chunk.is_first:
            self._source_is_array = not is_converted and _is_array(block.chunk.data)
        if self._is_array is None:
            self._is_array = self.options.format.name in _ARRAY_FORMATS if is_converted else self._source_is_array
        documents = {} if is_converted or FORMATS[block.source.format].is_text else block.document_starts()
        if block.chunk.is_first and documents.get(0) == self._last_document:  # only another name starts a document
            data = _DOCUMENT_MARK + data.removeprefix(BOM_UTF8)
        self._last_document = documents[max(documents)] if documents else self._last_document
        if self._is_array or self._source_is_array:
            self._write_objects(JsonTable(block.chunk._replace(data=data)).objects())
        elif data:
            self.write(b"\n" * (block.chunk.is_first and self._tail != b"\n") + data)
            self._tail = data[-1:]

    def _write_objects(self, objects: list[bytes]) -> None:
        if not objects:
            return
        if self._is_array:
            self.write((b",\n" if self._count else b"[\n") + b",\n".join(objects))
        else:
            lines = (re.sub(rb"[\r\n]\s*", b" ", one) + b"\n" for one in objects)
            self.write(b"\n" * (self._tail != b"\n") + b"".join(lines))
        self._count, self._tail = self._count + len(objects), b"\n"

    def close(self) -> None:
        """Close the array."""
        if self._is_array:
            self.write(b"\n]\n" if self._count else b"[]\n")
