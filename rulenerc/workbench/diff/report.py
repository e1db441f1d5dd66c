"""A difference in words."""

from __future__ import annotations

from collections.abc import Sequence

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.workbench.diff import Change, Difference, Effect, Row, spoken
from rulenerc.workbench.passages import forms_of, surroundings


def kinds(row: Row) -> list[str]:
    return [spoken(kind) for kind in (row.effect, row.change) if kind is not None]


def cells(row: Row, old: Result, new: Result, tokens: Tokens, ids: Sequence[str], context: int) -> list[str]:
    """The sentence, the kinds of change, and the entity in its context, with the rule that makes or made it."""
    span, origins = (row.new, new.origins) if row.new.size else (row.old, old.origins)
    ((start, end, label),) = span.triples()
    left, words, right = surroundings(tokens, start, end, context)
    notes = [f"by {origins[span.origin[0]].name}"] if span.origin[0] >= 0 else []
    for first, last, before in row.old.triples() if row.new.size else ():
        notes.insert(
            0, f"was {before}" if row.change is Change.RETYPED else f"was {marked(tokens, first, last, before)}"
        )
    text = f"{left} [{words}]{label} {right}".strip() + (f"   ({', '.join(notes)})" if notes else "")
    return [ids[tokens.sentence_of()[start]], *kinds(row), text]


def marked(tokens: Tokens, start: int, end: int, label: str) -> str:
    return f"[{' '.join(forms_of(tokens, start, end))}]{label}"


def summary(changes: Difference, old: Spans, new: Spans, gold: Spans | None) -> str:
    text = ", ".join(f"{changes.count(kind):,} {spoken(kind)}" for kind in Change)
    if gold is None:
        return text
    scores = [score(gold, spans) for spans in (old, new)]
    before, after = (100 * own.entities.f1 for own in scores)
    effects = ", ".join(f"{changes.count(kind):,} {spoken(kind)}" for kind in Effect if kind is not Effect.UNJUDGED)
    if unjudged := changes.count(Effect.UNJUDGED):
        unknown = sorted({label for own in scores for label, counts in own.by_label.items() if not counts.gold})
        effects += f"\n{unjudged:,} unjudged, since the corpus has no {' or '.join(unknown)}; F1 counts those as errors"
    return f"{text}\n{effects}\nF1 {before:.2f} -> {after:.2f} ({after - before:+.2f})"
