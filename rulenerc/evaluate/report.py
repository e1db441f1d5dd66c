"""Evaluations as plain-text tables and as JSON values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rulenerc.evaluate.scores import Counts, Scores


def scores_json(scores: Scores) -> dict[str, Any]:
    return {
        "entities": _counts_json(scores.entities),
        "boundaries": _counts_json(scores.boundaries),
        "type_accuracy": scores.type_accuracy,
        "labels": {label: _counts_json(counts) for label, counts in scores.by_label.items()},
    }


def scores_table(scores: Scores) -> str:
    named = [*scores.by_label.items(), ("all entities", scores.entities), ("boundaries", scores.boundaries)]
    rows = [(name, *map(_percent, (row.precision, row.recall, row.f1)), *row) for name, row in named]
    accuracy = f"{_percent(scores.type_accuracy)} ({scores.entities.correct} of {scores.rightly_bounded})"
    table = _table(("", "precision", "recall", "F1", "correct", "predicted", "gold"), rows)
    return f"{table}\ntype accuracy on the right boundaries: {accuracy}"


def _counts_json(counts: Counts) -> dict[str, float]:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **counts._asdict()}


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The first column is set left, the others right."""
    cells = [list(map(str, row)) for row in (heading, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join((row[0].ljust(first), *map(str.rjust, row[1:], widths))) for row in cells)
