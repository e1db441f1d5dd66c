"""Dataturks' exports: a `content` with an `annotation`, whose `points` end with their last character and not after it.

    {"content": "Ada left", "annotation": [{"label": ["PER"], "points": [{"start": 0, "end": 2, "text": "Ada"}]}]}

Each pair of a label and a point is an entity. The annotation of a text that nobody has labelled is null.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import RetagOptions, lost_fields
from rulenerc.formats.records.spans import Edit, Place, Span, SpanLists
from rulenerc.formats.records.table import Table, as_list
from rulenerc.formats.text.markup import match_entities

ANNOTATION, POINTS = "annotation", "points"
_EXAMPLE = 'expected an item such as {"label": ["PER"], "points": [{"start": 0, "end": 2, "text": "Ada"}]}'


def is_dataturks(table: Table) -> bool:
    """Tell whether these records have Dataturks' points, or its two keys and no annotation yet."""
    if ANNOTATION not in table.keys:
        return False
    sample = table.sample(ANNOTATION)
    return _has_points(sample) if sample else "content" in table.keys and "extras" in table.keys


def _has_points(value: object) -> bool:
    return any(isinstance(item, dict) and POINTS in item for item in as_list(value))


class DataturksSpans(SpanLists):
    """The points of each record's annotation."""

    def gold_key(self, option: str = "--gold-key") -> str:
        """Return `annotation`, unless the user names another key."""
        return self.source.read_options.gold_key or ANNOTATION

    def output_key(self, options: RetagOptions) -> str:
        """Return the key to write under."""
        return ANNOTATION if options.key == DEFAULT_KEY else options.key

    def unannotated(self) -> Sequence[int]:
        """Return the records whose annotation is null."""
        return [row for row, value in enumerate(self.table.values(self.gold_key())) if value is None]

    def spans(self, key: str, records: Iterable[int]) -> list[Span]:
        """Return a span for each label and point. Those of one item share its number."""
        lists, spans = self.lists(key), list[Span]()
        for record in records:
            for number, item in enumerate(lists[record]):
                if (found := _spans_of(item)) is None:
                    raise self.table.problem(f"item {number + 1} under '{key}' is not a span", record, _EXAMPLE)
                spans += (Span(record, number, *span, {}) for span in found)
        return spans

    def edit(
        self,
        entities: Annotation,
        places: Sequence[Place],
        old_under: Callable[[str], tuple[list[Span], Sequence[EntityKey | None]]],
        records: Sequence[int],
        options: RetagOptions,
    ) -> Edit:
        """Keep each item whose entities all stay, and add an item for each other entity."""
        key = self.output_key(options)
        if (sample := self.table.sample(key)) and not _has_points(sample):
            raise self.overwriting(key)
        is_edit = options.original is not None and key == self.gold_key()
        old, old_keys = old_under(key)
        changes = match_entities(old_keys, entities, is_edit)[0]
        removed = {span[:2] for span, change in zip(old, changes, strict=True) if change != ""}
        kept = {place for span, place in zip(old, old_keys, strict=True) if span[:2] not in removed}
        added: Mapping[int, list[Any]] = defaultdict(list)
        for entity, (record, start, end, text) in zip(entities.keys(), places, strict=True):
            if entity not in kept:
                added[record].append({"label": [entity[2]], POINTS: [{"start": start, "end": end - 1, "text": text}]})
        lists, values = self.lists(key), self.table.values(key)
        unset = () if is_edit else (record for record in records if values[record] is None)
        written = {
            record: [item for number, item in enumerate(lists[record]) if (record, number) not in removed]
            + added[record]
            for record in sorted({*unset, *added, *(record for record, _ in removed)})
        }
        return Edit({key: written}, losses=lost_fields(entities), replaced=len(removed))


def _spans_of(item: object) -> list[tuple[int, int, str, str | None]] | None:
    """Return the start, end, label and text of each entity in an item, or None if the item has another shape."""
    if not (isinstance(item, dict) and isinstance(item.get(POINTS), list)):
        return None
    labels, spans = item.get("label"), []
    for point in item[POINTS]:
        if not (isinstance(point, dict) and type(point.get("start")) is type(point.get("end")) is int):
            return None
        text = point["text"] if isinstance(point.get("text"), str) else None
        for label in labels if isinstance(labels, list) else [labels]:
            if not (isinstance(label, str) and label):
                return None
            spans.append((point["start"], point["end"] + 1, label, text))
    return spans
