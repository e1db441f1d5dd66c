"""JSON Lines: an object for each sentence, with a list of `tokens` and lists that run parallel to it.

    {"id": "s1", "document": "d1", "tokens": ["in", "Bilbo"], "tags": ["O", "B-LOC"]}

A document starts wherever the value of `document` changes.
"""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from contextlib import suppress
from itertools import accumulate, chain, compress, pairwise
from typing import Any, TypeGuard

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn, Tokens
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import spelled, strings
from rulenerc.formats.detect import DOCSTART
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tagset import choose_tagset
from rulenerc.formats.reader import Content, CorpusFile, Reader, RetagOptions, Written, lost_fields
from rulenerc.formats.registry import Holds
from rulenerc.formats.tagged import TaggedScan, changed_tokens, merged_borders
from rulenerc.formats.tags import Style
from rulenerc.formats.writer import Writer
from rulenerc.native.interner import Ranges

# The keys that may hold each column; the first is the one that is written.
_KEYS = {
    "form": ("tokens", "words", "forms"),
    "lemma": ("lemmas", "lemma"),
    "upos": ("upos", "upos_tags"),
    "xpos": ("xpos", "xpos_tags", "pos", "pos_tags"),
    "feats": ("feats", "morph"),
}
_COMMENTS = {"sent_id": ("id", "sent_id", "idx"), "text": ("text",), "newdoc": ("document", "doc_id", "document_id")}
_TAGS = "tags"
_USUAL_TAG_KEYS = (_TAGS, "ner_tags", "ner", "labels")
_EXAMPLE = 'expected a line such as {"tokens": ["Bilbo"], "tags": ["B-LOC"]}'
_SURVEYED_CHARACTERS = 100_000
_DECODER = json.JSONDecoder()
_ENCODERS = {style: json.JSONEncoder(ensure_ascii=False, separators=style) for style in ((", ", ": "), (",", ":"))}
_BETWEEN_VALUES = re.compile(r"[\s\ufeff{:,]*")


class JsonlReader(Reader):
    """Reads records, with their entities under the keys where the file's head has tags."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        self._tag_keys, sample = list[str](), []
        with suppress(RulenercError):  # reported when the file is read
            data = head[: head.find("\n", _SURVEYED_CHARACTERS) + 1 or len(head)].encode()
            first = _JsonlScan(source, [], Chunk(data, Vocabularies()))
            self._tag_keys = first.keys_with_tags()
            columns = (first.listed(_KEYS[name], EMPTY)[:300] for name in ("upos", "xpos"))
            sample = [[list(row)] for row in zip(*columns, strict=True)]
        self.source = source._replace(tagset=choose_tagset(source.read_options, sample))

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after a sentence, and pass on the name of its document."""
        data = window.data
        split = super().split(window, True) if whole_documents else ChunkEnd(data.rfind(b"\n") + 1)
        offset = split.offset
        while offset:
            start = data.rfind(b"\n", 0, offset - 1) + 1
            try:
                last = _JsonlScan(self.source, self._tag_keys, Chunk(data[start:offset], window.vocabularies))
            except RulenercError:
                break  # the main pass reports it, with its line
            if last.records:
                return ChunkEnd(offset, split.context._replace(before=_stated(last.records[0], "newdoc")))
            offset = start
        return split._replace(offset=offset)

    def parse(self, chunk: Chunk) -> Content:
        """Decode each line."""
        scan = _JsonlScan(self.source, self._tag_keys, chunk)
        return Content(
            scan.sentences,
            scan.lines,
            scan.line_count,
            lambda name: scan.ranges(_KEYS[name], EMPTY) if name in _KEYS else None,
            scan.gold,
            scan.retag,
            scan.marked,
            comment=lambda sentence, name: _stated(scan.records[sentence], name),
            end_of=lambda token: len(chunk.data) - len(chunk.data.split(b"\n", scan.lines[token] + 1)[-1]),
            count_values=scan.count_values,
            count_extras=scan.count_extras,
        )


class _JsonlScan(TaggedScan):
    """The lines of a chunk, and a record for each that is a sentence."""

    def __init__(self, source: CorpusFile, tag_keys: list[str], chunk: Chunk) -> None:
        self.source, self.chunk, self._tag_keys, self.line_count = source, chunk, tag_keys, chunk.count_lines()
        self._texts = chunk.data.decode("utf-8-sig").split("\n")
        self._parallel = {*chain(*_KEYS.values()), *_USUAL_TAG_KEYS, *tag_keys}
        self.records: list[dict[str, Any]] = []
        self._numbers, self.marked, sizes, document = list[int](), list[int](), list[int](), chunk.context.before
        for number, line in enumerate(self._texts):
            if not line.strip():
                continue
            record, forms = self._record(number, line)
            if len(forms) == 1 and re.match(DOCSTART, forms[0]):
                self.marked.append(len(sizes))
            elif forms:
                previous, document = document, _stated(record, "newdoc")
                if document != previous:
                    self.marked.append(len(sizes))
                self.records.append(record)
                self._numbers.append(number)
                sizes.append(len(forms))
        self.sentences = np.array([0, *accumulate(sizes)], np.int32)
        self.lines = np.array(self._numbers, np.int32).repeat(sizes)

    def scan(self, chunk: Chunk) -> _JsonlScan:
        return _JsonlScan(self.source, self._tag_keys, chunk)

    def _record(self, number: int, line: str) -> tuple[dict[str, Any], list[str]]:
        problem = self.chunk.problem
        try:
            record = json.loads(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as failure:
            cause = getattr(failure, "msg", None) or getattr(failure, "reason", "it is nested too deeply or too long")
            raise problem(f"this line is not a JSON object: {cause}", number, _EXAMPLE) from None
        if not isinstance(record, dict):
            raise problem("this line is not a JSON object", number, f"{_EXAMPLE}; jq -c '.[]' splits an array")
        forms = _first_of(record, _KEYS["form"])
        if not _are_strings(forms):
            raise problem("this line has no list of strings under 'tokens'", number, _EXAMPLE)
        for key, values in record.items():
            if type(values) is list and len(values) != len(forms) and values and key in self._parallel:
                raise problem(f"there are {len(forms)} tokens, but {len(values)} values under '{key}'", number)
        return record, forms

    def listed(self, keys: tuple[str, ...], missing: str) -> list[str]:
        """Return a value for each token, from the first of these keys that its record has."""
        listed: list[str] = []
        for record, (start, end) in zip(self.records, pairwise(self.sentences.tolist()), strict=True):
            values = _first_of(record, keys)
            listed += values if _are_strings(values) and len(values) == end - start else [missing] * (end - start)
        return listed

    def ranges(self, keys: tuple[str, ...], missing: str) -> Ranges:
        """Return what `listed` does, without a look at each value if every record has a full list of strings."""
        lists = [_first_of(record, keys) for record in self.records]
        with suppress(TypeError, AttributeError):  # not all are strings
            if list(map(list.__len__, lists)) == np.diff(self.sentences).tolist():
                return Ranges.of_texts(list(chain.from_iterable(lists)))
        return Ranges.of_texts(self.listed(keys, missing))

    def count_values(self, name: str) -> int:
        lists = (_first_of(record, _KEYS.get(name, ())) for record in self.records)
        return sum(len(values) - values.count(EMPTY) for values in lists if isinstance(values, list))

    def count_extras(self, holds: Holds) -> dict[str, int]:
        gold_key = self.source.read_options.gold_key
        known = {
            *chain(*_KEYS.values(), *_COMMENTS.values()),
            *([gold_key] if gold_key else self._tag_keys or _USUAL_TAG_KEYS),
        }
        counts = Counter(chain.from_iterable(self.records))
        return {f"value(s) of {key!r}": counts[key] for key in counts if key.partition(".")[0] not in known}

    def keys_with_tags(self) -> list[str]:
        """Return the keys under which this chunk has entity tags."""
        keys = dict.fromkeys(key for record in self.records for key, value in record.items() if isinstance(value, list))
        found, like_chunks = [], []
        for key in keys if len(keys) < 100 else _USUAL_TAG_KEYS:
            if "." in key or key in chain(*_KEYS.values()) or not (values := set(self.listed((key,), "")) - {""}):
                continue
            has_tags = OUTSIDE in values or key != _TAGS or any(map(tags.is_prefixed, values))
            usual = key.lower() in _USUAL_TAG_KEYS and has_tags
            if (usual or tags.are_mostly_tags(values)) and not tags.are_chunks(values):
                found.append(key)
            elif usual:
                like_chunks.append(key)
        return found or like_chunks

    def _gold_key(self) -> str:
        named = self.source.read_options.gold_key
        return named or self.only(list(dict.fromkeys((*self._tag_keys, *self.keys_with_tags()))) or [""])

    def tag_levels(self) -> list[Column | ShortColumn]:
        key = self._gold_key()
        for record in self.records:
            for name in (key,) if key else _USUAL_TAG_KEYS:
                if isinstance(values := record.get(name), list) and not _are_strings(values):
                    message = f"'{name}' holds something other than the names of tags"
                    raise error(message, Location(self.source.path), _EXAMPLE)
        return list(map(self._tags_under, self._level_keys(key)))

    def _tags_under(self, key: str) -> Column:
        return self.chunk.coded("tags", self.ranges((key,), OUTSIDE))

    def _first_tags(self, key: str) -> list[str]:
        """Return the file's first tags under a key, without parsing the chunks in which it has only `O`."""
        name = json.dumps(key).encode()
        only_outside = re.compile(re.escape(name) + rb': ?\[(?:"O",? ?)*+\]')

        def find(chunk: Chunk) -> list[str]:
            if 0 < chunk.data.count(name) == len(only_outside.findall(chunk.data)):
                return []
            return tags.sample((self if chunk is self.chunk else self.scan(chunk))._tags_under(key))

        return self.chunk.first_in_file(("tags", key), find, tags.SAMPLE_SIZE)

    def _level_keys(self, key: str) -> list[str]:
        keys = [key]
        while any(tags.level_key(key, len(keys) + 1) in record for record in self.records):
            keys.append(tags.level_key(key, len(keys) + 1))
        return keys

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        lines = self._texts.copy()
        written = Written(b"") if entities is None else self._set_tags(lines, entities, options)
        if options.marks or options.open_document:
            self._set_documents(lines, options)
        bom = BOM_UTF8 if self.chunk.data.startswith(BOM_UTF8) else b""
        return written._replace(data=bom + "\n".join(lines).encode())

    def _set_documents(self, lines: list[str], options: RetagOptions) -> None:
        """Name the document in each of these lines that precedes the file's own marks."""
        document = options.open_document
        for sentence, (record, number) in enumerate(zip(self.records, self._numbers, strict=True)):
            document = "" if sentence in self.marked[:1] else options.marks.get(sentence, document)
            if document:
                lines[number] = _with_value(lines[number], record, "document", document)
            elif sentence in options.marks:  # the file before ended with a document of the same name
                lines[number] = '{"tokens": ["-DOCSTART-"]}\n' + lines[number]

    def _set_tags(self, lines: list[str], entities: Annotation, options: RetagOptions) -> Written:
        """Change the lists of tags in these lines, and return the counts without data."""
        is_edit = self.is_edit(options, lambda: options.key == self._gold_key())
        key = (is_edit and self._gold_key()) or self._output_key(options.key)
        model = (
            key if is_edit or key in self._tag_keys else next(iter(self._tag_keys), "")
        )  # a new list follows the old
        style = tags.style_of(self._first_tags(model) if model else [])
        changed = np.ones(self.sentences[-1], np.bool_)
        if is_edit and options.original is not None:
            changed = changed_tokens(options.original, entities, len(changed))
        old, depth = self.listed((key,), OUTSIDE), len(self._level_keys(key))
        levels = _tag_lists(entities, self.sentences, style if is_edit else Style(style.scheme), key, depth)
        if is_edit:
            old = list(compress(old, changed))
            levels = {
                name: np.where(changed, np.array(new, object), np.array(self.listed((name,), OUTSIDE), object)).tolist()
                for name, new in levels.items()
            }
        bounds, changed_before = self.sentences.tolist(), np.append(0, changed.cumsum())[self.sentences]
        for sentence in np.flatnonzero(np.diff(changed_before)).tolist():
            record, number = self.records[sentence], self._numbers[sentence]
            for name, listed in levels.items():
                new = listed[bounds[sentence] : bounds[sentence + 1]]
                if record.get(name) != new and (name == key or name in record or set(new) != {OUTSIDE}):
                    lines[number] = _with_value(lines[number], record, name, new)
        losses = {**lost_fields(entities), **merged_borders(entities, self.sentences, style)}
        return Written(b"", losses, len(old) - sum(map(tags.NO_TAG.__contains__, old)))

    def _output_key(self, key: str) -> str:
        if key == DEFAULT_KEY and key not in self._tag_keys:
            taken = any(_TAGS in record for record in self.records[:1])
            key = self.only(self._tag_keys or [key if taken else _TAGS], "--key")
        if key in chain(*_KEYS.values()):
            raise error(f"the tags would overwrite '{key}'", Location(self.source.path), "give --key a new name")
        return key


class JsonlWriter(Writer):
    """Writes a record for each sentence, with the columns that have values."""

    _document = ""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block with all its entities, in IOB2."""
        tokens, key = block.tokens, _TAGS if self.options.key == DEFAULT_KEY else self.options.key
        columns = {keys[0]: strings(spelled(tokens.first_readings(name))) for name, keys in _KEYS.items()}
        columns = {title: values for title, values in columns.items() if title == "tokens" or set(values) != {EMPTY}}
        levels, documents, lines = _tag_lists(entities, tokens.sentences, Style(), key), self.new_documents(block), []
        ids, bounds = block.sentence_ids(self.options.several), pairwise(tokens.sentences.tolist())
        for sentence, (name, (start, end)) in enumerate(zip(ids, bounds, strict=True)):
            if (document := documents.get(sentence)) is not None:  # only another name starts a document
                self._document = f"{document}#2" if document == self._document else document
            record: dict[str, object] = {"id": name, "document": self._document} if self._document else {"id": name}
            record |= {title: values[start:end] for title, values in (columns | {key: levels[key]}).items()}
            record |= {title: found[start:end] for title, found in levels.items() if set(found[start:end]) != {OUTSIDE}}
            lines.append(json.dumps(record, ensure_ascii=False) + "\n")
        return Written("".join(lines).encode())


def _tag_lists(entities: Annotation, sentences: Ints, style: Style, key: str, depth: int = 1) -> dict[str, list[str]]:
    """Return a tag for each token under the key of each level of nesting, for at least `depth` levels."""
    levels = [level.spans for level in entities.levels()]
    return {
        tags.level_key(key, level): ShortColumn(*tags.encoded(spans, sentences, style)).texts()
        for level, spans in enumerate(levels + [Spans.none()] * (depth - len(levels)), 1)
    }


def _are_strings(values: object) -> TypeGuard[list[str]]:
    try:
        return isinstance(values, list) and isinstance("".join(values), str)  # quicker than asking each
    except TypeError:
        return False


def _first_of(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in record:
            return record[key]
    return None


def _stated(record: dict[str, Any], comment: str) -> str:
    """Return what a record has in place of a CoNLL-U comment."""
    value = _first_of(record, _COMMENTS[comment])
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    return str(value) if isinstance(value, (str, int)) else ""


def _with_value(line: str, record: dict[str, Any], key: str, value: list[str] | str) -> str:
    """Return the line with a key set to this value. All else stays as it is spelled."""
    comma, colon = style = (", ", ": ") if '": ' in line else (",", ":")
    name, new = map(_ENCODERS[style].encode, (key, value))
    if key not in record:
        end = len(line.rstrip()[:-1].rstrip())
        return f"{line[:end]}{comma}{name}{colon}{new}{line[end:]}"
    # With one object in the line, the last such key is the one that was read.
    if (
        line.count("{") == 1
        and (at := line.rfind(name)) > 0
        and line[at - 1] != "\\"
        and line.startswith(colon + "[", at + len(name))
    ):
        start = at + len(name + colon)
        end = _DECODER.raw_decode(line, start)[1]
    else:
        start, end = _value_bounds(line)[key]
    return line[:start] + new + line[end:]


def _value_bounds(line: str) -> dict[str, tuple[int, int]]:
    """Return where the value of each key of the line's object starts and ends."""
    bounds, at = {}, 0
    while line[at := _BETWEEN_VALUES.match(line, at).end()] != "}":  # type: ignore[union-attr]
        name, after = _DECODER.raw_decode(line, at)
        start = len(line) - len(line[after:].lstrip()[1:].lstrip())
        at = _DECODER.raw_decode(line, start)[1]
        bounds[name] = start, at
    return bounds
