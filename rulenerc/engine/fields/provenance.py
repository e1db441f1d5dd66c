"""Follows the spans of a layer back to the spans that they were made from.

Spans carry only their bounds, label and origin, so that a grammar without fields pays nothing for them. Those suffice
to find a span again in the source that a phase took it from. `keep @found` leaves all three as they are, and a phase
of decisions leaves the bounds.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.compiler.program import (
    CombinedPhase,
    CombineMethod,
    DecisionPhase,
    Phase,
    RulePhase,
    SourceKind,
    SpanSource,
)
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.engine.context import BatchContext
from rulenerc.engine.runtime import Runtime

if TYPE_CHECKING:
    from rulenerc.lexicon.group import LexiconGroup

_NO_SPANS = Spans.none()


class Link(NamedTuple):
    """Some rows of a list of spans and, row for row, the spans of a source that they come from."""

    rows: Longs
    source: SpanSource
    spans: Spans


class Pools:
    """Gives the spans of any source that may have the bounds of some given spans.

    A lexicon is searched only where those start. A search of the whole text would cost more than the grammar does.
    """

    def __init__(self, spans: Spans) -> None:
        self._wanted = spans
        self._spans: dict[tuple[LexiconGroup, Tokens], dict[int, Spans]] = {}

    def of(self, context: BatchContext, source: SpanSource) -> Spans:
        """Return those spans of a source and perhaps others, sorted by their bounds."""
        if source.kind is not SourceKind.LEXICON or {source, source.unlabelled()} & context.overridden:
            return context.spans(source)
        (group, place), tokens = context.runtime.lexicon_groups[source.number], context.tokens
        if (group, tokens) not in self._spans:
            wanted = self._wanted.in_order()
            matches = group.find(tokens, starts=distinct(wanted.start)).matches
            rows = np.flatnonzero(wanted.find(matches.start, matches.end) >= 0)
            self._spans[group, tokens] = group.spans_by_place(matches.at(rows))
        found = self._spans[group, tokens].get(place, _NO_SPANS)
        return found if source.label is None else found.labelled(source.label)


def same_rows(pool: Spans, spans: Spans, same_origin: bool = False) -> Longs:
    """Return for each span the first row of the sorted `pool` that has its bounds and its label, or -1."""
    numbers = {label: number for number, label in enumerate(pool.labels)}
    labels = np.array([numbers.get(label, -1) for label in spans.labels], np.int32).take(spans.label)
    if same_origin:
        values = (pool.origin.astype(np.int64) << 32) + pool.label, (spans.origin.astype(np.int64) << 32) + labels
        return pool.find(spans.start, spans.end, values)
    return pool.find(spans.start, spans.end, (pool.label, labels))


def nearest_rows(pool: Spans, spans: Spans) -> Longs:
    """Return for each span the row of `pool` with its bounds, or -1. One with its label is preferred."""
    rows = same_rows(pool, spans)
    return np.where(rows >= 0, rows, pool.find(spans.start, spans.end))


def link(source: SpanSource, pool: Spans, found: Longs) -> Link:
    """Return the link to a source, given its spans, and the row among them of each span or -1."""
    rows = np.flatnonzero(found >= 0)
    return Link(rows, source, pool.at(found[rows]))


def antecedents(
    context: BatchContext, phase: Phase, spans: Spans, for_fields: bool, pools: Pools | None = None
) -> Iterator[Link]:
    """Yield the spans that some spans of a phase come from, those that count most first.

    With `for_fields`, outcomes that list their own fields are left out. `pools` must serve these spans.
    """
    context, pools = context.seen_by(phase), pools or Pools(spans)
    if isinstance(phase, DecisionPhase):
        if phase.over is not None:
            yield link(phase.over, pool := pools.of(context, phase.over), nearest_rows(pool, spans))
    elif isinstance(phase, CombinedPhase):
        yield from _voters(context, phase, spans)
    else:
        for _, source in phase.keeps:
            yield link(source, pool := pools.of(context, source), same_rows(pool, spans, same_origin=True))
        for sources, origins in context.runtime.phase_plan(phase, _rules_by_sources)[for_fields].items():
            if (of_rules := np.isin(spans.origin, origins)).any():
                for source in sources:
                    if (pool := pools.of(context, source)).size:
                        yield link(source, pool, np.where(of_rules, nearest_rows(pool, spans), -1))


def _rules_by_sources(phase: RulePhase, _: Runtime) -> dict[bool, dict[tuple[SpanSource, ...], list[int]]]:
    """Group the origins of rules by the sources that their outcomes match, once for each value of `for_fields`."""
    groups: dict[bool, dict[tuple[SpanSource, ...], list[int]]] = {False: {}, True: {}}
    for for_fields, origins in groups.items():
        for rule in phase.rules:
            outcomes = (outcome for outcome in rule.outcomes if outcome.fields is None or not for_fields)
            if sources := tuple(dict.fromkeys(source for outcome in outcomes for source in outcome.matched)):
                origins.setdefault(sources, []).append(rule.origin)
    return groups


def _voters(context: BatchContext, phase: CombinedPhase, spans: Spans) -> Iterator[Link]:
    """Yield the spans that a precedence took, and then those that agree with the outcome of any other ballot."""
    ballots = [phase.boundaries, *([phase.types] if phase.types not in (None, phase.boundaries) else [])]
    if phase.boundaries.method is CombineMethod.PRECEDENCE:
        taken = np.zeros(context.tokens.size, np.bool_)
        for voter in ballots.pop(0).voters:
            pool = context.spans(voter.source).clear_of(taken)
            taken |= pool.cover(len(taken))
            yield link(voter.source, pool, nearest_rows(pool, spans))
    for voter in (voter for ballot in ballots if ballot for voter in ballot.voters):
        yield link(voter.source, pool := context.spans(voter.source), same_rows(pool, spans))


def recalled(context: BatchContext, memory: SpanSource, mentions: Spans) -> tuple[SpanSource, Spans]:
    """Return a memory's source and, row for row with some of its mentions, the names that they recall."""
    names = context.recalled_names(memory.number, same_rows(context.spans(memory.unlabelled()), mentions))
    return context.program.memories[memory.number].source, names
