"""Formats evaluations as plain-text tables and as JSON values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rulenerc.corpus.result import Origin
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location
from rulenerc.evaluate.bootstrap import CONFIDENCE, Intervals
from rulenerc.evaluate.comparison import Comparison, MistakeRows
from rulenerc.evaluate.mistakes import MAX_MATRIX_LABELS, Confusion, Kind, RuleScore
from rulenerc.evaluate.notation import print_passage
from rulenerc.evaluate.scores import Counts, Scores
from rulenerc.evaluate.tables import plain_table
from rulenerc.evaluate.tally import Summary

MAX_RULES_SHOWN = 30
_CONTEXT_TOKENS = 4
_NO_PARTNER = "(none)"
_WRONG_KINDS = (Kind.TYPE, Kind.BOUNDARIES, Kind.TYPE_AND_BOUNDARIES)


def evaluation_text(evaluation: Summary) -> str:
    """Return the tables that `rulenerc eval` prints."""
    intervals = [*evaluation.label_intervals.values(), evaluation.entity_intervals, evaluation.boundary_intervals]
    scores = scores_table(evaluation.scores, intervals)
    if evaluation.given_boundaries:
        scores += "\nthe grammar was given the gold boundaries"
    fits_matrix = len(evaluation.scores.by_label) <= MAX_MATRIX_LABELS
    confusion = _confusion_table(evaluation.confusion) if fits_matrix else _confusion_list(evaluation.confusion)
    sections = [scores, _kinds_table(evaluation), confusion]
    if evaluation.rules:
        sections.append(_rules_table(evaluation.rules))
    return "\n\n".join(sections)


def scores_table(scores: Scores, intervals: Sequence[Intervals] = ()) -> str:
    """Return the table of scores by label. `intervals`, if given, has an item for each row."""
    named = [*scores.by_label.items(), ("all entities", scores.entities), ("boundaries", scores.boundaries)]
    heading = ["", "precision", "recall", "F1", "correct", "predicted", "gold"]
    rows = [[name, *map(_percent, (row.precision, row.recall, row.f1)), *row] for name, row in named]
    if intervals:
        heading.append(f"F1, {CONFIDENCE:.0%} interval")
        rows = [[*row, " to ".join(map(_percent, bounds.f1))] for row, bounds in zip(rows, intervals, strict=True)]
    accuracy = f"{_percent(scores.type_accuracy)} ({scores.entities.correct} of {scores.correct_boundaries})"
    return f"{plain_table(heading, rows)}\ntype accuracy (correct labels among correct boundaries): {accuracy}"


def _kinds_table(evaluation: Summary) -> str:
    predicted, gold = evaluation.predicted_kinds, evaluation.gold_kinds
    rows = [(kind.description, predicted[kind], gold[kind]) for kind in _WRONG_KINDS]
    unmatched = [("spurious", predicted[Kind.UNMATCHED], ""), ("missed", "", gold[Kind.UNMATCHED])]
    return plain_table(("errors", "predicted", "gold"), [*rows, *unmatched])


def _confusion_table(confusion: Confusion) -> str:
    labels = [*confusion.labels, _NO_PARTNER]
    rows: list[list[object]] = [[label, *counts] for label, counts in zip(labels, confusion.counts, strict=True)]
    rows[-1][-1] = ""
    return plain_table(("gold \\ predicted", *labels), rows)


def _confusion_list(confusion: Confusion) -> str:
    """List the pairs that differ, the most frequent first. This is for more labels than a matrix can show."""
    rows = [
        (gold or _NO_PARTNER, found or _NO_PARTNER, count) for gold, found, count in confusion.pairs if gold != found
    ]
    return plain_table(("gold", "predicted", "count"), sorted(rows, key=lambda row: -row[2]))


def _rules_table(rules: Sequence[RuleScore]) -> str:
    rows = [
        (
            f"{rule.origin.name} ({Path(rule.origin.path).name}:{rule.origin.line})",
            _percent(rule.precision),
            _percent(rule.boundary_precision),
            *rule.kinds,
        )
        for rule in rules[:MAX_RULES_SHOWN]
    ]
    table = plain_table(
        ("rule", "precision", "boundary precision", "correct", "label", "boundaries", "both", "spurious"), rows
    )
    hidden = len(rules) - len(rows)
    return (
        f"{table}\nand {hidden} more rules with as many errors or fewer; to list all, add --json" if hidden else table
    )


def mistake_lines(batch: Comparison, location: Callable[[int], Location], origins: Sequence[Origin]) -> Iterator[str]:
    """Yield lines that show each mistake of a batch at its place in the gold corpus, with a few tokens around it."""
    for mistake in batch.mistakes():
        rule = _rule_name(batch, mistake, origins)
        yield f"{location(mistake.start)}: {_mistake_name(mistake)}" + (f" (rule {rule})" if rule else "")
        start, end = _context(batch, mistake)
        for heading, entity in zip(("gold:     ", "predicted:"), _entities(batch, mistake), strict=True):
            if entity is not None:
                words, marked = batch.scale.excerpt(start, end, entity)
                yield f"    {heading} {print_passage(words, (), marked)}"


def mistakes_json(
    batch: Comparison, location: Callable[[int], Location], origins: Sequence[Origin]
) -> Iterator[dict[str, Any]]:
    """Yield a JSON value for each mistake of a batch."""

    def entity_json(entity: Spans | None) -> dict[str, Any] | None:
        if entity is None:
            return None
        ((start, end, label),) = batch.scale.in_tokens(entity).triples()
        words, ((first, last, _),) = batch.scale.excerpt(start, end, entity)
        return {"line": location(start).line, "words": words[first:last], "label": label}

    for mistake in batch.mistakes():
        gold, predicted = map(entity_json, _entities(batch, mistake))
        yield {
            "kind": _mistake_name(mistake).replace("label", "type"),  # programs rely on these values
            "path": location(mistake.start).path,
            "gold": gold,
            "predicted": predicted,
            "rule": _rule_name(batch, mistake, origins),
        }


def _entities(batch: Comparison, mistake: MistakeRows) -> list[Spans | None]:
    """Return a mistake's gold and predicted entity on the batch's scale, or None for one that it lacks."""
    sides = (batch.exact_gold, mistake.gold), (batch.exact_predicted, mistake.predicted)
    return [None if row < 0 else spans.at(slice(row, row + 1)) for spans, row in sides]


def _context(batch: Comparison, mistake: MistakeRows) -> tuple[int, int]:
    """Return the tokens to quote: the mistake's, and a few more within the sentences where it starts and ends."""
    sides = (batch.gold, mistake.gold), (batch.predicted, mistake.predicted)
    end = max(int(side.spans.end[row]) for side, row in sides if row >= 0)
    sentences = batch.tokens.sentences
    first = int(sentences[sentences.searchsorted(mistake.start, "right") - 1])
    last = int(sentences[sentences.searchsorted(end)])
    return max(first, mistake.start - _CONTEXT_TOKENS), min(last, end + _CONTEXT_TOKENS)


def _rule_name(batch: Comparison, mistake: MistakeRows, origins: Sequence[Origin]) -> str | None:
    origin = batch.predicted.spans.origin[mistake.predicted] if mistake.predicted >= 0 else -1
    return origins[origin].name if origin >= 0 else None


def _mistake_name(mistake: MistakeRows) -> str:
    if mistake.kind is Kind.UNMATCHED:
        return "missed" if mistake.gold >= 0 else "spurious"
    return mistake.kind.description


def evaluation_json(evaluation: Summary) -> dict[str, Any]:
    """Return what `rulenerc eval --json` prints."""
    scores = evaluation.scores
    return {
        "entities": _counts_json(scores.entities, evaluation.entity_intervals),
        "boundaries": _counts_json(scores.boundaries, evaluation.boundary_intervals),
        "type_accuracy": scores.type_accuracy,
        "given_gold_boundaries": evaluation.given_boundaries,
        "labels": {
            label: _counts_json(counts, evaluation.label_intervals[label]) for label, counts in scores.by_label.items()
        },
        "kinds": {
            "predicted": _kinds_json(evaluation.predicted_kinds, "spurious"),
            "gold": _kinds_json(evaluation.gold_kinds, "missed"),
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


def _counts_json(counts: Counts, intervals: Intervals) -> dict[str, Any]:
    ratios = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return {**ratios, **counts._asdict(), "intervals": intervals._asdict()}


def _kinds_json(counts: Iterable[int], unmatched: str) -> dict[str, int]:
    names = [unmatched if kind is Kind.UNMATCHED else kind.name.lower() for kind in Kind]
    return dict(zip(names, counts, strict=True))


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"
