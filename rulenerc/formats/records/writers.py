"""Writes any corpus as records: tokenized sentences, or texts with spans for an annotation tool."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY
from rulenerc.formats.concat import spelled, strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Record, Text, Written, lost_fields
from rulenerc.formats.records.layout import COLUMN_KEYS
from rulenerc.formats.records.sentences import TAGS
from rulenerc.formats.records.spans import FIELDS, RELATIONS, Place, label_studio, offsets
from rulenerc.formats.records.tag_lists import tag_lists
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.surface import text_of
from rulenerc.formats.writer import Writer

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str)


class SentenceWriter(Writer):
    """Writes a record for each sentence, with the columns that have values, and its entities in IOB2."""

    default_key = TAGS
    _document = ""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a line for each sentence."""
        return Written(_lines(self.records(block, entities)))

    @property
    def key(self) -> str:
        """The key of the tags."""
        return self.default_key if self.options.key == DEFAULT_KEY else self.options.key

    def records(self, block: Parsed, entities: Annotation) -> Iterator[dict[str, Any]]:
        """Yield the record of each sentence."""
        tokens, documents = block.tokens, self.new_documents(block)
        columns = {keys[0]: strings(spelled(tokens.first_readings(name))) for name, keys in COLUMN_KEYS.items()}
        columns = {title: values for title, values in columns.items() if title == "tokens" or set(values) != {EMPTY}}
        levels = tag_lists(entities, tokens.sentences, self.key)
        others, other_keys = {record.sentence: record.other_keys for record in _records_of(block)}, dict[str, object]()
        ids, bounds = block.sentence_ids(self.options.several), pairwise(tokens.sentences.tolist())
        for sentence, (name, (start, end)) in enumerate(zip(ids, bounds, strict=True)):
            if (document := documents.get(sentence)) is not None:  # only another name starts a document
                self._document = f"{document}#2" if document == self._document else document
            record: dict[str, Any] = {"id": name, "document": self._document} if self._document else {"id": name}
            record |= {title: values[start:end] for title, values in columns.items()}
            record |= {title: lists[sentence] for title, lists in levels.items() if lists[sentence] is not None}
            if sentence in others:
                other_keys = {key: value for key, value in others[sentence].items() if key not in ("id", "document")}
            yield _with_others(record, other_keys)


class TextWriter(Writer):
    """Writes a record for each document, or for each sentence outside documents, in the format of one tool."""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a line for each record."""
        text, tokens, name = text_of(block), block.tokens, self.options.format.name
        records = _records_of(block) or _new_records(block, self.options.several)
        bounds = np.append(tokens.sentences[[record.sentence for record in records]], tokens.size)
        starts, ends = (edges.tolist() for edges in entities.character_offsets(text.starts, text.ends))
        rows, triples = entities.spans.start.searchsorted(bounds).tolist(), entities.spans.triples()
        written = []
        for record, (first, end), own in zip(records, pairwise(bounds.tolist()), pairwise(rows), strict=True):
            origin = int(text.starts[first] - (0 if record.text is None else text.reported_starts[first]))
            string = text.string[origin : text.ends[end - 1]] if record.text is None else record.text
            spans = [
                (
                    (0, starts[row] - origin, ends[row] - origin, text.string[starts[row] : ends[row]]),
                    triples[row][2],
                    entities.fields.get(row),
                )
                for row in range(*own)
            ]
            others = {key: value for key, value in record.other_keys.items() if key != "text"}
            if name == "label-studio":
                results = [label_studio.result_of(number, *span) for number, span in enumerate(spans, 1)]
                version = label_studio.MODEL_VERSION if self.options.key == DEFAULT_KEY else self.options.key
                predictions = [{"model_version": version, "result": results}]
                written.append({label_studio.DATA: {"text": string, **others}, label_studio.PREDICTIONS: predictions})
                continue
            new: dict[str, Any] = {"text": string}
            if name == "doccano":
                items: list[Any] = _doccano_spans(string, spans)
            else:
                items = [_span(*span) for span in spans]
            if name == "doccano" and self.options.key == "entities":  # as a project with relations needs them
                keys = "id", "start_offset", "end_offset", "label"
                items = [dict(zip(keys, (number, *item), strict=True)) for number, item in enumerate(items, 1)]
                new[RELATIONS] = []
            if name == "prodigy":
                new["tokens"] = _prodigy_tokens(text, first, end, origin, items)
            usual_key = "label" if name == "doccano" else "spans"
            new[usual_key if self.options.key == DEFAULT_KEY else self.options.key] = items
            written.append(_with_others(new, others))
        return Written(_lines(written), lost_fields(entities) if name == "doccano" else {})


_Span = tuple[Place, str, Mapping[str, str] | None]


def _span(place: Place, label: str, fields: Mapping[str, str] | None) -> dict[str, Any]:
    span = {"start": place[1], "end": place[2], "label": label, "text": place[3]}
    return span | {FIELDS: dict(fields)} if fields else span


def _doccano_spans(text: str, spans: list[_Span]) -> list[list[int | str]]:
    scale = offsets.scale_of(text, offsets.UTF16)
    return [[offsets.in_units(scale, place[1]), offsets.in_units(scale, place[2]), label] for place, label, _ in spans]


def _prodigy_tokens(text: Text, first: int, end: int, origin: int, spans: list[Any]) -> list[dict[str, Any]]:
    """Return a task's tokens, and give its spans their numbers. The words of a multiword token may share one."""
    bounds = dict.fromkeys(zip(text.starts[first:end].tolist(), text.ends[first:end].tolist(), strict=True))
    tokens: list[dict[str, Any]] = [
        {"text": text.string[start:stop], "start": start - origin, "end": stop - origin, "id": number,
         "ws": text.string[stop : stop + 1].isspace() and number < len(bounds) - 1}
        for number, (start, stop) in enumerate(bounds)
    ]  # fmt: skip
    firsts, lasts = ({token[edge]: token["id"] for token in tokens} if spans else {} for edge in ("start", "end"))
    for span in spans:
        span["token_start"], span["token_end"] = firsts[span["start"]], lasts[span["end"]]
    return tokens


def _records_of(block: Parsed) -> list[Record]:
    return list(block.content.records()) if block.content.records else []


def _new_records(block: Parsed, several: bool) -> list[Record]:
    """Return a record for each document and its ID, or for each sentence or line where no document is marked."""
    tokens, source = block.tokens, block.source
    firsts = tokens.sentences.searchsorted(tokens.documents[:-1]).tolist() if tokens.size else []
    names = dict(zip(firsts, block.document_ids(), strict=False))
    if source.format == "lines":
        lines = (block.content.lines[tokens.sentences[:-1]] + block.before.lines + 1).tolist()
        names = {at: f"{source.path}:{line}" for at, line in enumerate(lines) if not at or line != lines[at - 1]}
    elif not (block.before.documents or FORMATS[source.format].is_text):
        ids = block.sentence_ids(several)
        names |= dict(enumerate(ids[: min(block.content.marked, default=len(ids))]))
    return [Record(sentence, None, {"id": name}) for sentence, name in sorted(names.items())]


def _with_others(record: dict[str, Any], others: Mapping[str, object]) -> dict[str, Any]:
    """Add the keys that pass through. One whose name is taken gets another."""
    for key, value in others.items():
        record[f"original_{key}" if key in record else key] = value
    return record


def _lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    # Half of a surrogate pair can be written only as an escape.
    return "".join(f"{_ENCODER.encode(record)}\n" for record in records).encode(errors="backslashreplace")
