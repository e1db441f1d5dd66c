"""Label Studio's tasks: the text is in `data`, and the spans are results of `annotations` or of `predictions`.

    {"data": {"text": "Ada left"}, "annotations": [{"result": [{"from_name": "label", "to_name": "text",
     "type": "labels", "value": {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}}]}]}

People make annotations, so only these are gold, and a grammar never changes them. What it finds is a prediction.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.diagnostics import Location, warn
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import RetagOptions
from rulenerc.formats.records.spans import FIELDS, Edit, Place, Span, SpanLists, fields_in
from rulenerc.formats.records.table import Table, as_list

DATA, ANNOTATIONS, PREDICTIONS = "data", "annotations", "predictions"
MODEL_VERSION = "rulenerc"
_ANNOTATION_KEYS = (ANNOTATIONS, "completions")  # the second is from before version 1
_USUAL_NAMES = ("label", "text")  # of the Labels and Text tags in the template for named entities


def is_label_studio(table: Table) -> bool:
    """Tell whether these records are tasks."""
    return isinstance(table.sample(DATA), dict) and "text" not in table.keys


def text_key_of(table: Table, usual: Sequence[str]) -> str:
    """Return the key of the text in `data`: the one that has the first span, else a usual one, else the longest."""
    data = table.sample(DATA) or {}
    for task, *lists in zip(
        table.values(DATA), table.values(*_ANNOTATION_KEYS), table.values(PREDICTIONS), strict=True
    ):
        attempts = [attempt for listed in lists for attempt in _objects(listed)]
        for value in (result["value"] for attempt in attempts for result in _span_results(attempt)):
            strings = {key: text for key, text in (task if isinstance(task, dict) else {}).items() if type(text) is str}
            start, stated = value["start"], value.get("text")
            if isinstance(start, int) and isinstance(stated, str) and stated:
                fitting = [key for key, text in strings.items() if text.startswith(stated, start)]
                if len(fitting) == 1:
                    return str(fitting[0])
    lengths = {key: len(text) for key, text in data.items() if isinstance(text, str)}
    return next((key for key in usual if key in lengths), max(lengths, key=lengths.__getitem__, default=usual[0]))


def result_of(
    number: int, place: Place, label: str, fields: Mapping[str, str] | None, names: Sequence[str] = _USUAL_NAMES
) -> Any:
    """Return a span as a result. `names` are those of the project's Labels and Text tags."""
    value = {"start": place[1], "end": place[2], "text": place[3], "labels": [label]}
    result = {"id": f"r{number}", "from_name": names[0], "to_name": names[1], "type": "labels", "value": value}
    return result | {"meta": {FIELDS: dict(fields)}} if fields else result


def _objects(value: object) -> list[dict[str, Any]]:
    """Return the objects in a list. An export may give predictions by their IDs alone."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _span_results(attempt: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    """Return the results that label spans, as opposed to choices, notes and relations."""
    results = _objects(attempt.get("result")) if attempt else []
    return [result for result in results if isinstance(value := result.get("value"), dict) and _is_span(value)]


def _is_span(value: Mapping[str, Any]) -> bool:
    return "start" in value and ("labels" in value or "hypertextlabels" in value or "paragraphlabels" in value)


def _identity(result: Mapping[str, Any]) -> str:
    return repr([result["value"].get(key) for key in ("start", "end", "labels")])


def _finished(annotations: object) -> list[dict[str, Any]]:
    return [one for one in _objects(annotations) if not (one.get("was_cancelled") or one.get("skipped"))]


def _has_annotations(table: Table) -> bool:
    return any(map(_finished, table.values(*_ANNOTATION_KEYS)))


def _tag_names(table: Table) -> list[Any] | None:
    attempts = (
        one for key in (*_ANNOTATION_KEYS, PREDICTIONS) for value in table.values(key) for one in _objects(value)
    )
    results = (result for attempt in attempts for result in _span_results(attempt))
    return next(([one["from_name"], one["to_name"]] for one in results if {"from_name", "to_name"} <= one.keys()), None)


class LabelStudioSpans(SpanLists):
    """The spans of one annotation or prediction for each task. A key is either of these, or a model's version."""

    unannotated_hint = "predictions are not gold, unless you give --gold-key predictions"

    def gold_key(self, option: str = "--gold-key") -> str:
        """Return `annotations`, unless the user asks for predictions or the file has nothing else."""
        read_options = self.source.read_options
        if read_options.gold_key:
            return read_options.gold_key
        if self.is_gold:
            return ANNOTATIONS
        if read_options.role == "predicted":
            has_any = self.in_file(PREDICTIONS, lambda table: any(map(_objects, table.values(PREDICTIONS))))
            return PREDICTIONS if has_any else ANNOTATIONS
        return ANNOTATIONS if self.in_file(ANNOTATIONS, _has_annotations) else PREDICTIONS

    def output_key(self, options: RetagOptions) -> str:
        """Return the key whose spans show how the task counts offsets, since new ones go beside them."""
        return self.gold_key()

    def own_keys(self) -> list[str]:
        """Return all keys of a task, whose `data` alone is the user's."""
        return [key for key in self.table.keys if key not in ("id", "meta")]

    def unannotated(self) -> Sequence[int]:
        """Return the tasks with no annotation, or only cancelled ones."""
        return [row for row, attempt in enumerate(self._attempts(self.gold_key())) if attempt is None]

    def _attempts(self, key: str) -> list[dict[str, Any] | None]:
        """Return the annotation or prediction that counts for each task."""
        if key == ANNOTATIONS:
            return list(map(self._best_annotation, self.table.values(*_ANNOTATION_KEYS)))
        chosen: list[dict[str, Any] | None] = []
        for predictions in map(_objects, self.table.values(PREDICTIONS)):
            version = MODEL_VERSION if key == PREDICTIONS else key
            named = [one for one in predictions if one.get("model_version") == version]
            chosen.append(next(reversed(named or (predictions if key == PREDICTIONS else [])), None))
        return chosen

    def _best_annotation(self, annotations: object) -> dict[str, Any] | None:
        """Return the one that is marked as ground truth, or else the latest."""
        finished = _finished(annotations)
        if len(finished) < 2:
            return finished[0] if finished else None
        candidates = [one for one in finished if one.get("ground_truth")] or finished
        if len({frozenset(map(_identity, _span_results(one))) for one in candidates}) > 1:
            message = "where a task has several annotations that differ, the latest is read"
            warn(message, Location(self.source.path), "to choose another, mark it as ground truth in Label Studio")
        return max(candidates[::-1], key=lambda one: str(one.get("updated_at") or one.get("created_at") or ""))

    def lists(self, key: str) -> list[list[Any]]:
        """Return the value of each span result, with its fields."""
        return [list(map(_item_of, _span_results(attempt))) for attempt in self._attempts(key)]

    def spans(self, key: str, records: Iterable[int]) -> list[Span]:
        """Return the spans of these tasks."""
        for row, attempt in enumerate(self._attempts(key)):
            if any("labels" not in one["value"] or "startOffset" in one["value"] for one in _span_results(attempt)):
                message = "this task has spans in HTML or in a dialogue, whose offsets do not count in one text"
                raise self.table.problem(message, row, "only projects with a Text tag can be read")
        return super().spans(key, records)

    def edit(
        self,
        entities: Annotation,
        places: Sequence[Place],
        old_under: Callable[[str], tuple[list[Span], Sequence[EntityKey | None]]],
        records: Sequence[int],
        options: RetagOptions,
    ) -> Edit:
        """Give each task our prediction. An edit skips tasks that it leaves alone; a person's is an annotation."""
        rows_of: dict[int, list[int]] = defaultdict(list)
        for row, place in enumerate(places):
            rows_of[place[0]].append(row)
        gold_key, labels = self.gold_key(), [label for _, _, label in entities.spans.triples()]
        old_of: dict[int, dict[EntityKey | None, Span]] = defaultdict(dict)
        keys = entities.keys() if options.original is not None else []
        if options.original is not None:
            for span, key in zip(*old_under(gold_key), strict=True):
                old_of[span.record][key] = span
        version = MODEL_VERSION if options.key in (DEFAULT_KEY, PREDICTIONS) else options.key
        if options.original is not None and options.key in (DEFAULT_KEY, gold_key):
            records = [
                record for record in records
                if {key: span.fields for key, span in old_of[record].items() if key}
                != {keys[row]: entities.fields.get(row, {}) for row in rows_of[record]}
            ]  # fmt: skip
        if not records:
            return Edit({})
        annotates = options.by_user and (gold_key == ANNOTATIONS or not self.source.read_options.gold_key)
        if annotates and gold_key != ANNOTATIONS:  # the file will be read by its annotations from now on
            annotates = not self.in_file(PREDICTIONS, lambda table: any(map(_objects, table.values(PREDICTIONS))))
        target = next(iter(self.table.present(_ANNOTATION_KEYS)), ANNOTATIONS) if annotates else PREDICTIONS
        names, values = self.in_file("names", _tag_names) or _USUAL_NAMES, self.table.values(target)
        attempts, written, replaced = self._attempts(ANNOTATIONS if annotates else version), {}, 0
        for record in records:
            rows, attempt = rows_of.get(record, []), attempts[record]
            kept: list[Any] = []
            if annotates and attempt:
                kept, rows = _surviving(attempt, old_of[record], {keys[row]: row for row in rows})
            taken = {result.get("id") for result in kept}
            numbers = (number for number in count(1) if f"r{number}" not in taken)
            results = kept + [
                result_of(number, places[row], labels[row], entities.fields.get(row), names)
                for row, number in zip(rows, numbers, strict=False)
            ]
            new = (attempt or ({} if annotates else {"model_version": version})) | {"result": results}
            others = as_list(values[record])
            written[record] = [new if one is attempt else one for one in others] if attempt else [*others, new]
            replaced += 0 if annotates else len(_span_results(attempt))
        return Edit({target: written}, replaced=replaced)


def _item_of(result: Mapping[str, Any]) -> Any:
    meta = result.get("meta")
    return result["value"] | {FIELDS: fields_in(meta.get(FIELDS))} if isinstance(meta, dict) else result["value"]


def _surviving(
    annotation: Mapping[str, Any], old: Mapping[EntityKey | None, Span], new: Mapping[EntityKey, int]
) -> tuple[list[Any], list[int]]:
    """Return the results that a person's edit leaves, and the rows of the entities that must be added to them."""
    spans = _span_results(annotation)
    removed = {span.item for key, span in old.items() if key and key not in new}
    gone = [spans[item] for item in removed]
    ids = [result["id"] for result in gone if "id" in result]
    kept = [
        result for result in _objects(annotation.get("result"))
        if result not in gone and not any(result.get(key) in ids for key in ("id", "from_id", "to_id"))
    ]  # fmt: skip
    return kept, [row for key, row in new.items() if key not in old or old[key].item in removed]
