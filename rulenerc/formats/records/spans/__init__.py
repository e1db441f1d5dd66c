"""Lists of spans in records, in the shapes that tools give them.

    [0, 3, "PER"]
    {"id": 7, "start_offset": 0, "end_offset": 3, "label": "PER"}
    {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"], "fields": {"gender": "Fem"}}

A span that stays keeps all its keys, and a new one gets the shape of the file's first.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.diagnostics import Location, RulenercError, error, warn
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import CorpusFile, RetagOptions, lost_fields
from rulenerc.formats.records.labels import numbered
from rulenerc.formats.records.spans.offsets import CODE_POINTS, UTF16
from rulenerc.formats.records.spans.relations import remaining_relations
from rulenerc.formats.records.table import MAX_SURVEYED_KEYS, Changes, Table, as_list, name_in, spelled_like
from rulenerc.formats.registry import ANY_FIELD
from rulenerc.formats.text.markup import match_entities

FIELDS = "fields"
RELATIONS = "relations"
ANSWER, DECLINED = "answer", ("reject", "ignore")
USUAL_SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations", "ents", "ner")
_BOUNDS = (
    ("start", "end"), ("start_offset", "end_offset"), ("startOffset", "endOffset"), ("begin", "end"),
    ("start_char", "end_char"), ("char_start", "char_end"), ("start_idx", "end_idx"), ("start_index", "end_index"),
    ("start_pos", "end_pos"), ("start_position", "end_position"), ("token_start", "token_end"),
)  # fmt: skip
_LABEL_KEYS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "category", "class", "entity")
_TEXT_KEYS = ("text", "word", "entity_value", "mention", "surface")
_NO_FIELDS: Mapping[str, str] = {}
_EXAMPLE = 'expected a span such as [0, 3, "PER"] or {"start": 0, "end": 3, "label": "PER"}'


class Shape(NamedTuple):
    """Where a span has its parts: keys in an object, or positions in a list."""

    start: Any
    end: Any
    label: Any
    text: str | None = None


_TRIPLE = Shape(0, 1, 2)


class Span(NamedTuple):
    """One label of one item in a record's list, with the offsets that the file gives."""

    record: int
    item: int
    start: int
    end: int
    label: str
    text: str | None
    fields: Mapping[str, str]


class Edit(NamedTuple):
    """Changes to a table, with the names for `Table.edited` and the counts for `Written`."""

    changes: Changes
    names: Mapping[str, Sequence[str]] = {}
    losses: Mapping[str, int] = {}
    replaced: int = 0


Place = tuple[int, int, int, str]  # an entity's record, its offsets as the file counts them, and its text


def shape_of(item: object) -> Shape | None:
    """Return the shape of a span, or None if this is none."""
    if isinstance(item, dict):
        return _shape_of_keys(tuple(item))
    if type(item) is list and len(item) == 3 and type(item[0]) is type(item[1]) is int:
        return _TRIPLE
    if not isinstance(item, list) or len(item) < 3 or any(isinstance(extra, str) for extra in item[3:]):
        return None
    if _number(item[1]) is None:
        return None
    return _TRIPLE if _number(item[0]) is not None else Shape(1, 2, 0) if _number(item[2]) is not None else None


@lru_cache(maxsize=64)
def _shape_of_keys(keys: tuple[str, ...]) -> Shape | None:
    bounds = next((pair for pair in _BOUNDS if set(pair) <= set(keys)), None)
    label, text = (next((name for name in names if name in keys), None) for names in (_LABEL_KEYS, _TEXT_KEYS))
    return Shape(*bounds, label, text) if bounds and label else None


def _number(value: object) -> int | None:
    name = name_in(value)
    return int(name) if name.removeprefix("-").isdecimal() and len(name) < 18 else None


def first_span(table: Table, key: str) -> Any:
    """Return the first item under a key if it is a span, or else None."""
    sample = table.sample(key)
    if isinstance(sample, str) and not sample.lstrip().startswith("["):
        return None
    values = table.values(key) if isinstance(sample, dict) and key in USUAL_SPAN_KEYS else [sample]
    item = next((items[0] for items in map(as_list, values) if items), None)
    shape = shape_of(item)
    # Lists of numbers alone, such as boxes on a page, are spans only under the usual keys.
    is_named = shape and (key in USUAL_SPAN_KEYS or _number(item[shape.label]) is None)  # type: ignore[index]
    return item if is_named else None


def span_keys(table: Table) -> list[str]:
    """Return the keys under which these records have spans."""
    keys = table.keys if len(table.keys) < MAX_SURVEYED_KEYS else table.present(USUAL_SPAN_KEYS)
    return [key for key in keys if key not in ("tokens", RELATIONS) and first_span(table, key) is not None]


def fields_in(value: object) -> dict[str, str]:
    """Return an entity's fields from the object that holds them."""
    return {name: text for name, item in value.items() if (text := name_in(item))} if isinstance(value, dict) else {}


class SpanLists:
    """The spans of some records. A subclass adds the rules of one tool."""

    default_key = "spans"
    unannotated_hint = ""
    default_span: Any = {"start": 0, "end": 0, "label": "", "text": ""}  # noqa: RUF012

    def __init__(
        self, table: Table, source: CorpusFile, table_of: Callable[..., Table], names: Mapping[str, Sequence[str]]
    ) -> None:
        """`table_of` opens another chunk of the file, and `names` has what the numbers under some keys stand for."""
        self.table, self.source, self._table_of, self._names = table, source, table_of, names
        self.is_gold = source.read_options.role in ("gold", "reference")
        self.unit = UTF16 if source.format in ("doccano", "dataturks") else CODE_POINTS

    def in_file(self, question: object, find: Callable[[Table], Any]) -> Any:
        """Return the first answer that `find` gives for the file's chunks in turn, or None if it never has one."""

        def answers(chunk: Any) -> list[str]:
            answer = find(self.table if chunk is self.table.chunk else self._table_of(chunk))
            return [json.dumps(answer, default=str)] if answer else []

        return json.loads("".join(self.table.chunk.first_in_file(("spans", question), answers, 1)) or "null")

    def gold_key(self, option: str = "--gold-key") -> str:
        """Return the key of the file's own spans, or the one that they would be written under."""
        if named := self.source.read_options.gold_key:
            return next(iter(self.table.present([named])), named)
        return self._own_key(option)

    def _own_key(self, option: str) -> str:
        keys = list(dict.fromkeys((*(self.in_file("keys", span_keys) or ()), *span_keys(self.table))))
        if len(keys) > 1:
            message = f"there are spans under both {keys[0]} and {keys[1]}"
            raise error(message, Location(self.source.path), f"choose one, as in {option} {keys[0]}")
        return keys[0] if keys else str(self.in_file("free key", self._free_key) or self.default_key)

    def _free_key(self, table: Table) -> str:
        """Return a usual key whose lists are empty or of an unknown shape, or else one that is not in use."""
        for key in table.present(USUAL_SPAN_KEYS):
            if isinstance(sample := table.sample(key), list) and isinstance(sample[0], (list, dict)):
                return key
        empty = (key for key in table.present(USUAL_SPAN_KEYS) if [] in table.values(key) and not table.sample(key))
        return next(empty, DEFAULT_KEY if table.sample(self.default_key) else self.default_key)

    def own_keys(self) -> list[str]:
        """Return the keys that make no sense in another format."""
        return [self.gold_key()]

    def unannotated(self) -> Sequence[int]:
        """Return the records that nobody has annotated, if the format shows that."""
        return ()

    def left_out(self) -> set[int]:
        """Return the records that are not to be read, and say why.

        Neither the spans of a task that Prodigy's user declined are right, nor its lack of any.
        """
        at, role = Location(self.source.path), self.source.read_options.role
        answers = self.table.values(ANSWER) if ANSWER in self.table.keys else []
        if declined := [row for row, answer in enumerate(answers) if answer in DECLINED]:
            warn("tasks whose answer is 'reject' or 'ignore' are skipped", at)
        unannotated = self.unannotated() if self.is_gold else ()
        if unannotated:
            warn("tasks that nobody has annotated are skipped", at, self.unannotated_hint)
        return {*declined, *(unannotated if role == "gold" else ())}

    def overwriting(self, key: str) -> RulenercError:
        """Return the error for a `--key` that holds something else."""
        return error(f"the entities would overwrite '{key}'", Location(self.source.path), "give --key a new name")

    def lists(self, key: str) -> list[list[Any]]:
        """Return each record's items under a key."""
        return [value if type(value) is list else as_list(value) for value in self.table.values(key)]

    def spans(self, key: str, records: Iterable[int]) -> list[Span]:
        """Return the spans of these records."""
        lists, spans, names = self.lists(key), list[Span](), self._names_under(key)
        for record in records:
            for number, item in enumerate(lists[record]):
                if (shape := shape_of(item)) is None:
                    shown = json.dumps(item, ensure_ascii=False, default=str)[:60]
                    raise self.table.problem(f"{shown} under '{key}' is not a span", record, _EXAMPLE)
                start, end, label = item[shape.start], item[shape.end], item[shape.label]
                if type(start) is not int or type(end) is not int:
                    start, end = _number(start), _number(end)
                    if start is None or end is None:
                        raise self.table.problem("the offsets of a span are not whole numbers", record, _EXAMPLE)
                text, fields = None, _NO_FIELDS
                if type(item) is dict:
                    if item.get(ANSWER) in DECLINED:  # Prodigy's verdict on one span
                        continue
                    text = item[shape.text] if shape.text and isinstance(item[shape.text], str) else None
                    fields = fields_in(item[FIELDS]) if FIELDS in item else fields
                for one in label if type(label) is list else (label,):
                    name = one if type(one) is str and one else self._label(one, names, record)
                    spans.append(Span(record, number, start, end, name, text, fields))
        return spans

    def _names_under(self, key: str) -> Sequence[str]:
        return self.source.read_options.labels or self._names.get(key, ())

    def _label(self, value: object, names: Sequence[str], record: int) -> str:
        if (number := _number(value)) is None:
            raise self.table.problem("a span has no label", record, _EXAMPLE)
        if names and not 0 <= number < len(names):
            raise self.table.problem(f"the label {number} has no name: there are only {len(names)}", record)
        return names[number] if names else str(number)

    def output_key(self, options: RetagOptions) -> str:
        """Return the key to write under."""
        return self._own_key("--key") if options.key == DEFAULT_KEY else options.key

    def edit(
        self,
        entities: Annotation,
        places: Sequence[Place],
        old_under: Callable[[str], tuple[list[Span], Sequence[EntityKey | None]]],
        records: Sequence[int],
        options: RetagOptions,
    ) -> Edit:
        """Put the entities into these records. `old_under` gives the spans under a key, and their places on tokens."""
        key = self.output_key(options)
        if (sample := self.table.sample(key)) and as_list(sample) and first_span(self.table, key) is None:
            raise self.overwriting(key)
        is_edit = options.original is not None and key == self.gold_key()
        has_any = self.in_file("keys", span_keys)  # spares two more searches through a file without spans
        model = has_any and self.in_file(("model", key), lambda table: first_span(table, key))
        model, lists = model or self._usual_span(key), self.lists(key)
        shape = shape_of(model)
        assert shape
        spell, known = self._label_writer(key, model[shape.label], options)
        updated, added = _matched(*old_under(key), lists, entities, is_edit, spell)

        new_items: dict[int, list[Any]] = defaultdict(list)
        make, labels, numbers = (
            self.span_maker(model, shape, lists),
            entities.spans.labels,
            entities.spans.label.tolist(),
        )
        for row in added:
            item = make(places[row], spell(labels[numbers[row]]))
            if row in entities.fields and type(item) is dict:
                item[FIELDS] = dict(entities.fields[row])
            new_items[places[row][0]].append(item)

        values, lost = self.table.values(key), lost_fields(entities, self._held_fields(model))
        written: dict[int, Any] = {} if is_edit else {row: [] for row in records if values[row] in (None, "")}
        old_relations, relations = self.table.values(*[RELATIONS] * (key == self.gold_key())), dict[int, Any]()
        for record in {*new_items, *(record for record, _ in updated)}:
            written[record], old = new_items.get(record, []), lists[record]
            kept = {n: new for n, item in enumerate(old) if (new := updated.get((record, n), item))} if old else {}
            if kept:
                written[record] = sorted((*kept.values(), *written[record]), key=_start_of)
            if old and (own := as_list(old_relations[record] or [])):
                relations[record] = remaining_relations(own, old, kept, written[record])
                lost["relation(s) of entities that were removed"] += len(own) - len(relations[record])
        form = has_any and self.in_file(("form", key), lambda table: table.sample(key))
        if isinstance(form, (str, dict)):
            written = {record: spelled_like(form, items) for record, items in written.items()}
        # A table gets a new column in every block or in none, so it is enough that the grammar has rules.
        changes: Changes = {key: written} if written or entities.origins or not is_edit else {}
        changes |= {RELATIONS: relations} if relations else {}
        return Edit(changes, {key: [*known, *(options.added_tags or ())]} if known else {}, lost, len(updated))

    def _held_fields(self, model: object) -> Sequence[str]:
        return () if isinstance(model, list) else ("id",) if self.source.format == "pubtator" else ANY_FIELD

    def _usual_span(self, key: str) -> Any:
        if self.source.format == "spacy-pairs":
            return [0, 0, ""]
        if self.source.format != "doccano":
            return self.default_span
        return {"id": 0, "label": "", "start_offset": 0, "end_offset": 0} if key == "entities" else [0, 0, ""]

    def _label_writer(
        self, key: str, model: object, options: RetagOptions
    ) -> tuple[Callable[[str], Any], Sequence[str]]:
        """Return a function that spells a label as `model` is spelled, and the names of the numbers that it gives."""
        names = self._names_under(key)
        if isinstance(model, int) and names:
            known = {name: number for number, name in enumerate(names)}
            added = [] if options.added_tags is None else options.added_tags
            return lambda label: numbered([label], known, added)[0], names
        return (lambda label: [label]) if isinstance(model, list) else str, ()

    def span_maker(self, model: Any, shape: Shape, lists: list[list[Any]]) -> Callable[[Place, Any], Any]:
        """Return a function that makes a new item in the model's shape, from a place and a label."""
        if isinstance(model, list):
            if shape.label:
                return lambda place, label: [place[1], place[2], label]
            return lambda place, label: [label, place[1], place[2]]
        last_ids: dict[int, int] = {}
        start_key, end_key, label_key, text_key = shape
        has_ids = isinstance(model.get("id"), int)

        def make(place: Place, label: Any) -> Any:
            record, start, end, text = place
            item = {start_key: start, end_key: end, label_key: label}
            if text_key:
                item[text_key] = text
            if not has_ids:
                return item
            if record not in last_ids:
                ids = (_number(old.get("id")) or 0 for old in lists[record] if isinstance(old, dict))
                last_ids[record] = max(ids, default=0)
            last_ids[record] += 1
            return {"id": last_ids[record], **item}

        return make


def _matched(
    old: Sequence[Span],
    old_keys: Sequence[EntityKey | None],
    lists: list[list[Any]],
    entities: Annotation,
    is_edit: bool,
    spell: Callable[[str], Any],
) -> tuple[dict[tuple[int, int], Any], Sequence[int]]:
    """Return the items that change, by their record and position, and the rows of the entities that are to be added.

    A changed item is a copy with another label or other fields, or None if it goes.
    """
    if not old:
        return {}, range(entities.spans.size)
    labels, added = match_entities(old_keys, entities, is_edit)
    updated: dict[tuple[int, int], Any] = {
        span[:2]: None for span, label in zip(old, labels, strict=True) if label is None
    }
    if not (updated or entities.fields or any(labels)):
        return {}, added
    staying = [(span, key, label) for span, key, label in zip(old, old_keys, labels, strict=True) if label is not None]
    row_of = {key: row for row, key in enumerate(entities.keys())} if staying else {}
    rows = {}
    for span, key, label in staying:
        if key is None:
            continue
        row = rows[span[:2], span.label] = row_of[key[0], key[1], label or key[2], key[3], key[4]]
        item, fields = lists[span.record][span.item], entities.fields.get(row, span.fields)
        if (label or (fields != span.fields and isinstance(item, dict))) and (shape := shape_of(item)):
            copy = item | {FIELDS: dict(fields)} if fields and isinstance(item, dict) else item.copy()
            copy[shape.label] = spell(label or span.label)
            has_others = isinstance(item[shape.label], list) and len(item[shape.label]) > 1
            updated[span[:2]] = None if has_others else copy
    # The labels of one item go together, so those that stay are added again.
    return updated, sorted({*added, *(row for (item, _), row in rows.items() if updated.get(item, ...) is None)})


def _start_of(item: Any) -> int:
    shape = shape_of(item)
    return (_number(item[shape.start]) or 0) if shape else 0
