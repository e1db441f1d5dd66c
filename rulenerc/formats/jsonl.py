"""JSON Lines: an object for each sentence, with a list of `tokens` and lists that run parallel to it."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from contextlib import suppress
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import block, tags, writer
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.concat import spelled, strings
from rulenerc.formats.detect import DOCSTART
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.preprocess.tagset import choose_tagset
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


class JsonLayout(NamedTuple):
    tag_keys: tuple[str, ...] = ()


class Block(block.Block):
    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        layout, sample = JsonLayout(), []
        with suppress(RulenercError):  # reported when the file is read
            data = head[: head.find("\n", _SURVEYED_CHARACTERS) + 1 or len(head)].encode()
            first = cls(data, Vocabularies(), CorpusFile(layout=JsonLayout()))
            keys = first._tag_keys()
            columns = zip(*(first.column(name).texts()[:300] for name in ("upos", "xpos")), strict=True)
            layout = JsonLayout(tuple(keys))
            sample = [[list(row)] for row in columns]
        return source._replace(layout=layout, tagset=choose_tagset(source.read_options, sample))

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        cut = data.rfind(b"\n") + 1
        return cls._cut_by_parsing(data[:cut], coded, source, True) if whole_documents else cut

    def _parse(self) -> None:
        self._texts = self.data.decode("utf-8-sig").split("\n")
        self._records: list[dict[str, Any]] = []
        self._parallel = {*chain(*_KEYS.values()), *_USUAL_TAG_KEYS, *self.source.layout.tag_keys}
        self._numbers, self.marked, sizes, document = list[int](), [], list[int](), ""
        for number, line in enumerate(self._texts):
            if not line.strip():
                continue
            record, forms = self._record(number, line)
            if len(forms) == 1 and re.match(DOCSTART, forms[0]):
                self.marked.append(len(sizes))
            elif forms:
                if document != (document := _stated(record, "newdoc")):
                    self.marked.append(len(sizes))
                self._records.append(record)
                self._numbers.append(number)
                sizes.append(len(forms))
        self.sentences = np.array([0, *accumulate(sizes)], np.int32)
        self.lines = np.array(self._numbers, np.int32).repeat(sizes)

    def _record(self, number: int, line: str) -> tuple[dict[str, Any], list[str]]:
        try:
            record = json.loads(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as failure:
            cause = getattr(failure, "msg", None) or getattr(failure, "reason", "it is nested too deeply or too long")
            raise self.problem(f"this line is not a JSON object: {cause}", number, _EXAMPLE) from None
        if not isinstance(record, dict):
            raise self.problem("this line is not a JSON object", number, f"{_EXAMPLE}; jq -c '.[]' splits an array")
        forms = _first_of(record, _KEYS["form"])
        if not _are_strings(forms):
            raise self.problem("this line has no list of strings under 'tokens'", number, _EXAMPLE)
        for key, values in record.items():
            if type(values) is list and len(values) != len(forms) and values and key in self._parallel:
                raise self.problem(f"there are {len(forms)} tokens, but {len(values)} values under '{key}'", number)
        return record, forms

    def _listed(self, key: str | tuple[str, ...], missing: str) -> list[str]:
        keys, listed = (key,) if isinstance(key, str) else key, list[str]()
        for record, (start, end) in zip(self._records, pairwise(self.sentences.tolist()), strict=True):
            values = _first_of(record, keys)
            listed += values if _are_strings(values) and len(values) == end - start else [missing] * (end - start)
        return listed

    def _ranges(self, keys: tuple[str, ...], missing: str) -> Ranges:
        """`_listed`, without a look at each value where every record has a full list of strings."""
        lists = [_first_of(record, keys) for record in self._records]
        with suppress(TypeError, AttributeError):  # not all are strings
            if list(map(list.__len__, lists)) == np.diff(self.sentences).tolist():
                return Ranges.of_texts(list(chain.from_iterable(lists)))
        return Ranges.of_texts(self._listed(keys, missing))

    def _field(self, name: str) -> Ranges | None:
        return self._ranges(_KEYS[name], EMPTY) if name in _KEYS else None

    def filled(self, name: str) -> int:
        lists = (_first_of(record, _KEYS.get(name, ())) for record in self._records)
        return sum(len(values) - values.count(EMPTY) for values in lists if isinstance(values, list))

    def _end_of(self, token: int) -> int:
        return len(self.data) - len(self.data.split(b"\n", self.lines[token] + 1)[-1])

    def comment(self, sentence: int, name: str) -> str:
        return _stated(self._records[sentence], "newdoc" if name.startswith("newdoc") else name)

    def _tag_keys(self) -> list[str]:
        keys = dict.fromkeys(
            key for record in self._records for key, value in record.items() if isinstance(value, list)
        )
        found, like_chunks = [], []
        for key in keys if len(keys) < 100 else _USUAL_TAG_KEYS:
            values = set() if "." in key or key in chain(*_KEYS.values()) else set(self._listed(key, "")) - {""}
            usual = key.lower() in _USUAL_TAG_KEYS and (
                OUTSIDE in values or key != _TAGS or any(map(tags.is_prefixed, values))
            )
            if values and (usual or tags.are_mostly_tags(values)) and not tags.are_chunks(values):
                found.append(key)
            elif values and usual:
                like_chunks.append(key)
        return found or like_chunks

    def extras(self) -> Counter[str]:
        entities = (
            (self.source.read_options.gold_key,) if self.source.read_options.gold_key else self.source.layout.tag_keys
        )
        known = {*chain(*_KEYS.values(), *_COMMENTS.values()), *(entities or _USUAL_TAG_KEYS)}
        counts = Counter(chain.from_iterable(self._records))
        return Counter({f"value(s) of {key!r}": counts[key] for key in counts if key.partition(".")[0] not in known})

    def _tag_levels(self) -> list[Column | ShortColumn]:
        key = self.source.read_options.gold_key or self._only(
            list(dict.fromkeys((*self.source.layout.tag_keys, *self._tag_keys()))) or [""]
        )
        for record in self._records:
            for name in (key,) if key else _USUAL_TAG_KEYS:
                if isinstance(values := record.get(name), list) and not _are_strings(values):
                    message = f"'{name}' holds something other than the names of tags"
                    raise error(message, Location(self.source.path), _EXAMPLE)
        return list(map(self._tags_under, self._level_keys(key)))

    def _tags_under(self, key: str) -> Column:
        return self._coded("tags", self._ranges((key,), OUTSIDE))

    def _level_keys(self, key: str) -> list[str]:
        keys = [key]
        while any(tags.level_key(key, len(keys) + 1) in record for record in self._records):
            keys.append(tags.level_key(key, len(keys) + 1))
        return keys

    def tagged(self, result: Result) -> bytes:
        layout, key = self.source.layout, self.source.read_options.key
        if key == DEFAULT_KEY and key not in layout.tag_keys:
            taken = any(_TAGS in record for record in self._records[:1])
            key = self._only(list(layout.tag_keys) or [key if taken else _TAGS], "--key")
        if key in chain(*_KEYS.values()):
            raise error(f"the tags would overwrite '{key}'", Location(self.source.path), "give --key a new name")
        old = self._listed(key, OUTSIDE)
        self.replaced_tags = len(old) - sum(map(tags.NO_TAG.__contains__, old))
        model = key if key in layout.tag_keys else next(iter(layout.tag_keys), "")  # a new list follows the file's own
        sample = self._sample(model, lambda block: block._tags_under(model)) if model else []
        scheme = tags.style_of(sample).scheme
        for level in result.levels() if scheme == "io" else ():
            self._count_merged(level.spans, scheme)
        levels = _levels(result, self.sentences, scheme, key, len(self._level_keys(key)))
        lines = self._texts.copy()
        for record, number, (start, end) in zip(
            self._records, self._numbers, pairwise(self.sentences.tolist()), strict=True
        ):
            for name, listed in levels.items():
                new = listed[start:end]
                if record.get(name) != new and (name == key or name in record or set(new) != {OUTSIDE}):
                    lines[number] = _with_value(lines[number], record, name, new)
        return (BOM_UTF8 if self.data.startswith(BOM_UTF8) else b"") + "\n".join(lines).encode()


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
    value = _first_of(record, _COMMENTS[comment])
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    return str(value) if isinstance(value, (str, int)) else ""


def _levels(result: Result, sentences: Ints, scheme: str, key: str, least: int = 1) -> dict[str, list[str]]:
    levels = [level.spans for level in result.levels()]
    return {
        tags.level_key(key, depth): ShortColumn(*tags.encoded(spans, sentences, scheme)).texts()
        for depth, spans in enumerate(levels + [Spans.none()] * (least - len(levels)), 1)
    }


def _with_value(line: str, record: dict[str, Any], key: str, value: list[str]) -> str:
    """All else in the line stays as it is spelled."""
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
    bounds, at = {}, 0
    while line[at := _BETWEEN_VALUES.match(line, at).end()] != "}":  # type: ignore[union-attr]
        name, after = _DECODER.raw_decode(line, at)
        start = len(line) - len(line[after:].lstrip()[1:].lstrip())
        at = _DECODER.raw_decode(line, start)[1]
        bounds[name] = start, at
    return bounds


class Writer(writer.Writer):
    _document = ""

    def write(self, block: block.Block, result: Result) -> bytes:
        columns = {keys[0]: strings(spelled(block.first(name))) for name, keys in _KEYS.items()}
        columns = {key: values for key, values in columns.items() if key == "tokens" or set(values) != {EMPTY}}
        key = _TAGS if self.key == DEFAULT_KEY else self.key
        levels, documents, lines = _levels(result, block.sentences, "iob2", key), self.new_documents(block), []
        bounds = pairwise(block.sentences.tolist())
        for sentence, (name, (start, end)) in enumerate(zip(self.sentence_ids(block), bounds, strict=True)):
            self._document = documents.get(sentence, self._document)
            record: dict[str, object] = {"id": name, "document": self._document} if self._document else {"id": name}
            record |= {title: values[start:end] for title, values in (columns | {key: levels[key]}).items()}
            record |= {title: found[start:end] for title, found in levels.items() if set(found[start:end]) != {OUTSIDE}}
            lines.append(json.dumps(record, ensure_ascii=False) + "\n")
        return "".join(lines).encode()
