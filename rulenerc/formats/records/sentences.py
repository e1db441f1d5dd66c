"""Records that each hold a tokenized sentence: a list of `tokens`, and lists that run parallel to it.

    {"id": "s1", "document": "d1", "tokens": ["in", "Bilbo"], "tags": ["O", "B-LOC"]}

Tags may be numbers, and a list of spans over tokens may take their place. A document starts wherever the value of
`document` changes.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import RulenercError
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import chosen, strings
from rulenerc.formats.detect import DOCSTART
from rulenerc.formats.reader import Gold, Record
from rulenerc.formats.records.labels import LABELS_HINT, USUAL_TAG_KEYS
from rulenerc.formats.records.layout import COLUMN_KEYS, COMMENT_KEYS, Layout
from rulenerc.formats.records.spans import FIELDS, RELATIONS, Span, SpanLists, fields_in, first_span
from rulenerc.formats.records.table import MAX_SURVEYED_KEYS, as_list, name_in
from rulenerc.formats.registry import Holds
from rulenerc.formats.tagged import TaggedScan
from rulenerc.native.interner import Ranges

TAGS = "tags"
EXAMPLE = 'expected a record such as {"tokens": ["Bilbo"], "tags": ["B-LOC"]}'
_IGNORED_NUMBER = -100  # what training scripts give the tokens that they leave out
_COLUMN_NAMES = frozenset(chain(*COLUMN_KEYS.values()))


class Sentences(TaggedScan):
    """The sentences of a chunk. `rows` has the record of each, since empty records and document marks are none."""

    def __init__(self, lists: SpanLists, layout: Layout, open_chunk: Callable[[Chunk], Sentences]) -> None:
        self.lists, self.layout, self.table, self._open_chunk = lists, layout, lists.table, open_chunk
        table, self.source, self.chunk = lists.table, lists.source, lists.table.chunk
        self._columns: dict[str, ShortColumn] = {}
        self._forms, self._sizes = self._read_forms()
        single = np.flatnonzero(self._sizes == 1)
        words = strings(self._forms.at(self._sizes.cumsum()[single] - 1))
        marks = single[np.array([bool(re.match(DOCSTART, word)) for word in words], np.bool_)]
        is_sentence = self._sizes > 0
        is_sentence[[*marks.tolist(), *lists.left_out()]] = False
        self.rows = np.flatnonzero(is_sentence)
        if self._sizes[~is_sentence].any():
            self._forms = self._forms.at(np.flatnonzero(is_sentence.repeat(self._sizes)))
        self.sizes = self._sizes[self.rows]
        self.sentences = np.append(0, self.sizes.cumsum()).astype(np.int32)
        self.lines = table.lines[self.rows].repeat(self.sizes)
        self.marked: list[int] = self.rows.searchsorted(marks).tolist()
        self._comments = {name: table.present(keys) for name, keys in COMMENT_KEYS.items()}
        self._stated: dict[str, list[Any]] = {}
        if self._comments["newdoc"] or self.chunk.context.before:
            stated = table.values(*self._comments["newdoc"])
            names = [self.chunk.context.before, *map(stated.__getitem__, self.rows.tolist())]
            changes = (
                at for at, (old, new) in enumerate(pairwise(names)) if old != new and name_in(old) != name_in(new)
            )
            self.marked = sorted((*self.marked, *changes))

    def _read_forms(self) -> tuple[Ranges, Any]:
        table, key = self.table, self.layout.key
        keys = table.present((key, *COLUMN_KEYS["form"]))
        sizes, forms = table.items(*keys)
        wrong = np.flatnonzero(~np.any([np.zeros(table.size, np.bool_), *map(table.has, keys)], axis=0)).tolist()
        if not isinstance(forms, Ranges):
            wrong += [row for row, value in enumerate(table.values(*keys)) if set(map(type, as_list(value))) - {str}]
        if wrong or not isinstance(forms, Ranges):
            hint = f'{EXAMPLE} or {{"text": "…"}}; choose another key with --text-key'
            raise table.problem(f"this record has no list of strings under '{key}'", min(wrong, default=0), hint)
        return forms, sizes

    def scan(self, chunk: Chunk) -> Sentences:
        """Parse another chunk of the same file."""
        return self._open_chunk(chunk)

    def comment(self, sentence: int, name: str) -> str:
        """Return what a record has in place of a CoNLL-U comment."""
        if name not in self._stated:
            self._stated[name] = self.table.values(*self._comments[name])
        return name_in(self._stated[name][self.rows[sentence]])

    def _parallel(self, keys: Sequence[str], strict: bool = True) -> tuple[Ranges | Longs | list[Any], Longs | None]:
        """Return the items under these keys, and each token's index among them or -1; None if they run alike."""
        sizes, values = self.table.items(*keys)
        if len(self.rows) == self.table.size and np.array_equal(sizes, self.sizes):
            return values, None
        own = sizes[self.rows]
        if strict and len(wrong := np.flatnonzero((own != self.sizes) & (own > 0))):
            message = f"there are {self.sizes[wrong[0]]} tokens, but {own[wrong[0]]} values under '{keys[0]}'"
            raise self.table.problem(message, int(self.rows[wrong[0]]))
        shifts = ((sizes.cumsum() - sizes)[self.rows] - self.sentences[:-1]).repeat(self.sizes)
        return values, np.where((own == self.sizes).repeat(self.sizes), np.arange(len(shifts)) + shifts, -1)

    def field(self, name: str) -> Ranges | None:
        """Return a column by its CoNLL-U name, unless the records lack it or give it as numbers without names."""
        if name == "form":
            return self._forms
        keys = [key for key in self.table.present(COLUMN_KEYS.get(name, ())) if self._is_column(key)]
        if not keys:
            return None
        values, places = self._parallel(keys)
        if isinstance(values, Ranges) and places is None:
            return values
        column = self._named(keys[0], values, places, self.layout.names.get(keys[0], ()), EMPTY)
        return chosen(list(column.values), column.codes)

    def _is_column(self, key: str) -> bool:
        return key in self.layout.names or isinstance(next(iter(as_list(self.table.sample(key))), None), str)

    def _named(self, key: str, values: Any, places: Longs | None, names: Sequence[str], missing: str) -> ShortColumn:
        """Return items as strings, as the file spells them or as `names` has them for its numbers."""
        if isinstance(values, Ranges):
            coded = self.chunk.coded("tags", values)
            present = distinct(coded.codes)
            codes, found = present.searchsorted(coded.codes), list[Any](strings(coded.vocabulary.ranges(present)))
        elif isinstance(values, list):
            spelled = [value if isinstance(value, (str, int, float, type(None))) else "" for value in values]
            numbers = {value: number for number, value in enumerate(dict.fromkeys(spelled))}
            codes, found = np.array([numbers[value] for value in spelled], np.int64), list(numbers)
        else:
            present = np.unique(values)
            codes, found = present.searchsorted(values), present.tolist()
        codes = (codes if places is None else np.append(codes, len(found))[places]).astype(np.int32)
        texts = [_name_of(value, names, missing) for value in found]
        if None in texts and len(tokens := np.flatnonzero(np.array([text is None for text in [*texts, ""]])[codes])):
            row = int(self.rows[self.sentences.searchsorted(tokens[0], "right") - 1])
            if not names:
                raise self.table.problem(f"'{key}' contains numbers, not the names of tags", row, LABELS_HINT)
            message = f"{found[codes[tokens[0]]]} under '{key}' has no name: those given go from 0 to {len(names) - 1}"
            raise self.table.problem(message, row, LABELS_HINT)
        return ShortColumn(
            np.asarray(codes, np.int32), [*(missing if text is None else text for text in texts), missing]
        )

    def names_under(self, key: str) -> Sequence[str]:
        """Return the tags that the numbers under a key stand for."""
        names = self.layout.names
        return self.source.read_options.labels or names.get(key) or names.get(key.partition(".")[0], ())

    def tags_under(self, key: str) -> ShortColumn:
        """Return each token's tag under a key, as the file spells it."""
        if key not in self._columns:
            self._columns[key] = self._named(key, *self._parallel([key]), self.names_under(key), OUTSIDE)
        return self._columns[key]

    def style(self) -> tags.Style:
        """Return the style of the file's own tags."""
        return tags.style_of(self.first_tags(self.gold_key()))

    def first_tags(self, key: str) -> list[str]:
        """Return the file's first tags under a key, without decoding the chunks of JSON in which it has only `O`."""
        name = json.dumps(key).encode()
        only_outside = re.compile(re.escape(name) + rb': ?\[\s*+(?:"O",?\s*+)*+\]')

        def find(chunk: Chunk) -> list[str]:
            if 0 < chunk.data.count(name) == len(only_outside.findall(chunk.data)):
                return []
            return tags.sample((self if chunk is self.chunk else self.scan(chunk)).tags_under(key))

        return self.chunk.first_in_file(("tags", key), find, tags.SAMPLE_SIZE)

    def numbers_under(self, key: str) -> Longs | None:
        """Return each token's number under a key or -1, or None if the key has no lists of numbers."""
        values, places = self._parallel([key], strict=False)
        if not isinstance(values, np.ndarray):
            return None
        return values if places is None else np.append(values, -1)[places]

    def keys_with_tags(self, known: Sequence[str] = ()) -> list[str]:
        """Return the keys under which this chunk has entity tags, besides those `known`. Names go before numbers."""
        table, found, like_chunks, numbered = self.table, list[str](), list[str](), list[str]()
        for key in table.keys if len(table.keys) < MAX_SURVEYED_KEYS else table.present(USUAL_TAG_KEYS):
            is_other = "." in key or key.lower() in _COLUMN_NAMES or key.removeprefix("nested_") in known
            if is_other or key == self.layout.key or not (items := as_list(table.sample(key))):
                continue
            usual, is_numbered = key.lower() in USUAL_TAG_KEYS, not isinstance(items[0], str) or items[0].isdecimal()
            if isinstance(items[0], (list, dict)) or not (
                usual or key in self.layout.names or tags.is_tag(str(items[0]))
            ):
                continue
            values = set(self.layout.names.get(key, ()))
            if not is_numbered:
                with suppress(RulenercError):  # reported if these are the tags that are read
                    column = self._named(key, *self._parallel([key], usual), (), "")
                    values = {column.values[code] for code in distinct(column.codes).tolist()} - {""}
                if not values and not (usual and OUTSIDE in items):
                    continue
            elif not values and not self._is_parallel(key):
                continue
            has_tags = OUTSIDE in values or any(map(tags.is_prefixed, values))
            usual = usual and (has_tags or key not in (TAGS, "tag", "label") or not values)
            if (usual or tags.are_mostly_tags(values)) and not tags.are_chunks(values):
                (numbered if is_numbered else found).append(key)
            elif usual:
                like_chunks.append(key)
        if known:
            return found if set(known).isdisjoint(self.layout.names) else []
        found = found or like_chunks or numbered
        return [key for key in found if key.removeprefix("nested_") not in found or not key.startswith("nested_")]

    def _is_parallel(self, key: str) -> bool:
        return isinstance(self.table.sample(key), list) or bool(
            (self.table.items(key).sizes[self.rows] == self.sizes).all()
        )

    def gold_key(self) -> str:
        """Return the key of the chunk's own tags, which is empty if it has none."""
        if named := self.source.read_options.gold_key:
            return next(iter(self.table.present([named])), named)
        known = self.layout.tag_keys
        return self.only([*known, *self.keys_with_tags(known)] or [""])

    def level_keys(self, key: str, count: int = 1) -> list[str]:
        """Return the key for each level of nesting that the records have, and for at least `count`."""
        keys = [key, *self.table.present([f"nested_{key}"])]
        while len(keys) < count or tags.level_key(key, len(keys) + 1) in self.table.keys:
            keys.append(tags.level_key(key, len(keys) + 1))
        return keys

    def tag_levels(self) -> list[Column | ShortColumn]:
        """Return the tags of each level of nesting."""
        columns = map(self.tags_under, self.level_keys(self.gold_key()))
        return [ShortColumn(codes, [normalize("NFC", tag) for tag in values]) for codes, values in columns]

    def fields_at(self, key: str) -> dict[int, dict[str, str]]:
        """Return the fields of the entities under a key, by their first tokens."""
        if f"{key}.{FIELDS}" not in self.table.keys:
            return {}
        lists, found = self.table.values(f"{key}.{FIELDS}"), dict[int, dict[str, str]]()
        for row, first, size in zip(self.rows.tolist(), self.sentences.tolist(), self.sizes.tolist(), strict=False):
            found |= {first + at: fields_in(item) for at, item in enumerate(as_list(lists[row])[:size]) if item}
        return found

    def _fields(self, spans: Spans, depth: int) -> dict[int, dict[str, str]]:
        fields = self.fields_at(self.level_keys(self.gold_key(), depth)[depth - 1])
        return (
            {row: fields[start] for row, start in enumerate(spans.start.tolist()) if fields.get(start)}
            if fields
            else {}
        )

    def has_spans(self) -> bool:
        """Tell whether the entities are spans over tokens, and not tags."""
        if named := self.source.read_options.gold_key:
            return bool(self.lists.in_file(("model", named), lambda table: first_span(table, named)))
        return self.layout.has_token_spans

    def gold(self) -> Gold:
        """Decode the chunk's own entities."""
        if not self.has_spans():
            return super().gold()
        spans, keys = self.placed(self.lists.gold_key())
        return Gold(Annotation.of_keys(keys, {index: span.fields for index, span in enumerate(spans) if span.fields}))

    def placed(self, key: str) -> tuple[list[Span], list[EntityKey | None]]:
        """Return the spans under a key, and where each lies on the chunk's tokens."""
        spans, keys = self.lists.spans(key, self.rows.tolist()), list[EntityKey | None]()
        firsts, sizes = dict(zip(self.rows.tolist(), self.sentences.tolist(), strict=False)), self._sizes.tolist()
        for row, item, start, last, label, _, _ in spans:
            end = last + self.layout.includes_end
            if not 0 <= start < end <= sizes[row]:
                message = f"the span from {start} to {last} is not within the {sizes[row]} tokens"
                raise self.table.item_problem(message, row, item, "if it counts characters, give --text-key text")
            keys.append((firsts[row] + start, firsts[row] + end, label, 0, 0))
        return spans, keys

    def _other_keys(self) -> list[str]:
        table = self.table
        columns = (key for key in table.keys if key.lower() in _COLUMN_NAMES and self._is_column(key))
        gold = self.lists.gold_key() if self.has_spans() else self.gold_key() or TAGS
        known = {self.layout.key, *columns, *self.level_keys(gold), *self.layout.number_keys, RELATIONS}
        return [key for key in table.keys if key.partition(".")[0] not in known]

    def records(self) -> list[Record]:
        """Return the keys that hold neither columns nor entities."""
        others = self.table.other_values(self.table.keys.keys() - set(self._other_keys()))
        return [Record(sentence, None, others[row]) for sentence, row in enumerate(self.rows.tolist())]

    def count_extras(self, holds: Holds) -> Mapping[str, int]:
        """Count what another format would leave out."""
        stated = set(chain(*self._comments.values()))
        keys = [] if holds.other_keys else [key for key in self._other_keys() if key not in stated]
        relations = sum(len(as_list(value)) for value in self.table.values(RELATIONS))
        return {**{f"value(s) of {key!r}": self.table.keys[key] for key in keys}, "relation(s)": relations}


def _name_of(value: object, names: Sequence[str], missing: str) -> str | None:
    """Return an item as a string, or None if it is a number without a name."""
    if isinstance(value, str) and not (names and value.isdecimal() and value not in names):
        return value
    if value is None or value == _IGNORED_NUMBER:
        return missing
    number = name_in(value)
    return names[int(number)] if number.isdecimal() and int(number) < len(names) else None
