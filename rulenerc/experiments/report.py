"""Formats results as Markdown tables, which also read well in a terminal, and as JSON values."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

from rulenerc.evaluate.report import scores_table
from rulenerc.evaluate.scores import Counts, Scores
from rulenerc.evaluate.tables import markdown_table
from rulenerc.experiments.curves import Curve
from rulenerc.experiments.validation import pooled

RATIOS = ("precision", "recall", "F1")


def percent(counts: Counts, ratio: str) -> str:
    """Format one of the `RATIOS` as a percentage."""
    return f"{100 * getattr(counts, ratio.lower()):.1f}"


def with_published(ours: str, published: float) -> str:
    """Format our figure with the published one in parentheses."""
    return f"{ours} ({published:.2f})"


def folds_text(fold_scores: Sequence[Scores]) -> str:
    """Format the pooled scores and, if there are several folds, the F1 of each."""
    text, f1s = scores_table(pooled(fold_scores)), [100 * scores.entities.f1 for scores in fold_scores]
    if len(f1s) == 1:
        return text
    by_fold = " ".join(f"{f1:.1f}" for f1 in f1s)
    return f"{text}\n\nF1 by fold: {by_fold}\nmean {fmean(f1s):.1f}, standard deviation {stdev(f1s):.1f}"


def curve_text(curve: Curve) -> str:
    """Format a curve as a table with a row for each point."""
    rows = [
        [
            str(setting),
            f"{size:,.0f}",
            *(percent(scores.entities, ratio) for ratio in RATIOS),
            percent(scores.boundaries, "F1"),
        ]
        for setting, size, scores in curve.points
    ]
    return markdown_table([curve.setting, curve.unit, *RATIOS, "F1 of boundaries"], rows)


def folds_json(fold_scores: Sequence[Scores]) -> dict[str, Any]:
    """Return the pooled scores, with those of each fold under "folds"."""
    return {**_scores_json(pooled(fold_scores)), "folds": list(map(_scores_json, fold_scores))}


def curve_json(curve: Curve) -> list[dict[str, Any]]:
    """Return an object for each point of a curve."""
    return [{"setting": setting, curve.unit: size, **_scores_json(scores)} for setting, size, scores in curve.points]


def _scores_json(scores: Scores) -> dict[str, Any]:
    def of(counts: Counts) -> dict[str, float]:
        return {name: getattr(counts, name) for name in (*map(str.lower, RATIOS), *Counts._fields)}

    return {
        "entities": of(scores.entities),
        "boundaries": of(scores.boundaries),
        "type_accuracy": scores.type_accuracy,
        "labels": {label: of(counts) for label, counts in scores.by_label.items()},
    }
