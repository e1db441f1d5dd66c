"""Evaluations as plain-text tables and as JSON values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rulenerc.evaluate.bootstrap import CONFIDENCE, Intervals
from rulenerc.evaluate.corpora import Labelled
from rulenerc.evaluate.evaluation import Evaluation, Mistake
from rulenerc.evaluate.mistakes import MAX_MATRIX_LABELS, Confusion, Kind, RuleScore
from rulenerc.evaluate.notation import Entity, print_passage
from rulenerc.evaluate.scores import Counts, Scores
from rulenerc.evaluate.tables import plain_table

_SHOWN_RULES = 30
_CONTEXT_TOKENS = 4
_NO_TWIN = "(none)"


def evaluation_text(evaluation: Evaluation) -> str:
    intervals = [*evaluation.label_intervals.values(), evaluation.entity_intervals, evaluation.boundary_intervals]
    sections = [
        scores_table(evaluation.scores, intervals),
        _kinds_table(evaluation),
        (_confusion_table if len(evaluation.scores.by_label) <= MAX_MATRIX_LABELS else _confusion_list)(
            evaluation.confusion
        ),
    ]
    if evaluation.given_bounds:
        sections[0] += "\nthe grammar was given the gold boundaries"
    return "\n\n".join([*sections, _rules_table(evaluation.rules)] if evaluation.rules else sections)


def scores_table(scores: Scores, intervals: Sequence[Intervals] = ()) -> str:
    """`intervals`, if given, has an item for each row."""
    named = [*scores.by_label.items(), ("all entities", scores.entities), ("boundaries", scores.boundaries)]
    heading = ["", "precision", "recall", "F1", "correct", "predicted", "gold"]
    rows = [[name, *map(_percent, (row.precision, row.recall, row.f1)), *row] for name, row in named]
    if intervals:
        heading.append(f"F1, {CONFIDENCE:.0%} interval")
        rows = [[*row, " to ".join(map(_percent, own.f1))] for row, own in zip(rows, intervals, strict=True)]
    accuracy = f"{_percent(scores.type_accuracy)} ({scores.entities.correct} of {scores.rightly_bounded})"
    return f"{plain_table(heading, rows)}\ntype accuracy on the right boundaries: {accuracy}"


def _kinds_table(evaluation: Evaluation) -> str:
    predicted, gold = evaluation.predicted, evaluation.gold
    rows = [(f"wrong {_kind_name(kind)}", predicted.count(kind), gold.count(kind)) for kind in list(Kind)[1:-1]]
    alone = [("spurious", predicted.count(Kind.UNMATCHED), ""), ("missed", "", gold.count(Kind.UNMATCHED))]
    return plain_table(("errors", "predicted", "gold"), [*rows, *alone])


def _confusion_table(confusion: Confusion) -> str:
    labels = [*confusion.labels, _NO_TWIN]
    rows: list[list[object]] = [[label, *counts] for label, counts in zip(labels, confusion.counts, strict=True)]
    rows[-1][-1] = ""
    return plain_table(("gold \\ predicted", *labels), rows)


def _confusion_list(confusion: Confusion) -> str:
    """For more labels than a matrix can show: the pairs that differ, the commonest first."""
    rows = [(gold or _NO_TWIN, found or _NO_TWIN, count) for gold, found, count in confusion.pairs if gold != found]
    return plain_table(("gold", "predicted", "count"), sorted(rows, key=lambda row: -row[2]))


def _rules_table(rules: Sequence[RuleScore]) -> str:
    rows = [
        (
            f"{rule.origin.name} ({Path(rule.origin.path).name}:{rule.origin.line})",
            _percent(rule.precision),
            _percent(rule.boundary_precision),
            *rule.kinds,
        )
        for rule in rules[:_SHOWN_RULES]
    ]
    table = plain_table(("rule", "precision", "of bounds", "correct", "type", "boundaries", "both", "spurious"), rows)
    hidden = len(rules) - len(rows)
    return f"{table}\nand {hidden} more, with no more errors each; --json lists all" if hidden else table


def mistakes_text(evaluation: Evaluation, corpus: Labelled) -> str:
    """Each mistake at its line of the gold corpus, with a few tokens around it."""
    lines = []
    for mistake in evaluation.mistakes():
        by = f" (rule {mistake.origin.name})" if mistake.origin else ""
        lines.append(f"{corpus.place(mistake.start)}: {_mistake_name(mistake)}{by}")
        shown = _surroundings(mistake, corpus)
        for heading, entity in (("gold:     ", mistake.gold), ("predicted:", mistake.predicted)):
            if entity:
                marked = (entity[0] - shown.start, entity[1] - shown.start, entity[2])
                lines.append(f"    {heading} {print_passage(corpus.forms(shown), (), [marked])}")
    return "\n".join(lines)


def _surroundings(mistake: Mistake, corpus: Labelled) -> slice:
    sentence = corpus.tokens.sentence_of()[mistake.start]
    first, last = corpus.tokens.sentences[sentence : sentence + 2].tolist()
    end = max(entity[1] for entity in (mistake.gold, mistake.predicted) if entity)
    return slice(max(first, mistake.start - _CONTEXT_TOKENS), max(end, min(last, end + _CONTEXT_TOKENS)))


def _mistake_name(mistake: Mistake) -> str:
    if mistake.kind is Kind.UNMATCHED:
        return "missed" if mistake.gold else "spurious"
    return f"wrong {_kind_name(mistake.kind)}"


def _kind_name(kind: Kind) -> str:
    return kind.name.lower().replace("_", " ")


def evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    scores = evaluation.scores
    return {
        "entities": _counts_json(scores.entities, evaluation.entity_intervals),
        "boundaries": _counts_json(scores.boundaries, evaluation.boundary_intervals),
        "type_accuracy": scores.type_accuracy,
        "given_gold_boundaries": evaluation.given_bounds,
        "labels": {
            label: _counts_json(counts, evaluation.label_intervals[label]) for label, counts in scores.by_label.items()
        },
        "kinds": {
            "predicted": _kinds_json(map(evaluation.predicted.count, Kind), "spurious"),
            "gold": _kinds_json(map(evaluation.gold.count, Kind), "missed"),
        },
        "confusion": evaluation.confusion._asdict(),
        "rules": [
            {
                **rule.origin._asdict(),
                "precision": rule.precision,
                "boundary_precision": rule.boundary_precision,
                **_kinds_json(rule.kinds, "spurious"),
            }
            for rule in evaluation.rules
        ],
    }


def mistakes_json(evaluation: Evaluation, corpus: Labelled) -> list[dict[str, Any]]:
    def entity_json(entity: Entity | None) -> dict[str, Any] | None:
        if entity is None:
            return None
        start, end, label = entity
        return {"line": corpus.place(start).line, "words": corpus.forms(slice(start, end)), "label": label}

    return [
        {
            "kind": _mistake_name(mistake),
            "path": corpus.place(mistake.start).path,
            "gold": entity_json(mistake.gold),
            "predicted": entity_json(mistake.predicted),
            "rule": mistake.origin.name if mistake.origin else None,
        }
        for mistake in evaluation.mistakes()
    ]


def _counts_json(counts: Counts, intervals: Intervals) -> dict[str, Any]:
    ratios = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return {**ratios, **counts._asdict(), "intervals": intervals._asdict()}


def _kinds_json(counts: Iterable[int], unmatched: str) -> dict[str, int]:
    return dict(zip((*(kind.name.lower() for kind in list(Kind)[:-1]), unmatched), counts, strict=True))


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"
