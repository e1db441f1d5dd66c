"""Lays layers together by precedence or by vote, separately for boundaries and for types."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Floats, Longs
from rulenerc.compiler.program import NONE, Ballot, CombinedPhase, Voter
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.overlap import first_come


def combined_layer(evidence: BatchContext, phase: CombinedPhase) -> Spans:
    evidence = evidence.seen_by(phase)
    by_precedence = phase.boundaries.method == "precedence"
    spans = _precedence(evidence, phase.boundaries) if by_precedence else _elected_bounds(evidence, phase.boundaries)
    if not by_precedence:
        spans = _retyped(spans, _elected_types(evidence, phase.boundaries))
    if phase.types is None or phase.types == phase.boundaries:
        return spans
    return _retyped(spans, _elected_types(evidence, phase.types))


def _retyped(spans: Spans, typed: Spans) -> Spans:
    rows = typed.find(spans.start, spans.end)
    retyped = typed.at(rows[rows != NONE])._replace(score=spans.score[rows != NONE])
    return Spans.joined([retyped, spans.at(rows == NONE)]).in_order()


def _precedence(evidence: BatchContext, ballot: Ballot) -> Spans:
    taken, parts = np.zeros(evidence.tokens.size, np.bool_), []
    for voter in ballot.voters:
        parts.append(evidence.spans(voter.source).clear_of(taken))
        taken |= parts[-1].cover(len(taken))
    return Spans.joined(parts).in_order()


def _votes(spans: Spans, voter: Voter) -> Spans:
    weights = dict(voter.label_weights)
    return spans._replace(
        score=np.array([weights.get(label, voter.weight) for label in spans.labels], np.float64)[spans.label]
    )


def _tally(votes: Spans, groups: Longs) -> tuple[Longs, Floats]:
    """Each group's first vote and its total."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return first, np.bincount(group, votes.score, len(first)).astype(np.float64)


def _elected_bounds(evidence: BatchContext, ballot: Ballot) -> Spans:
    layers = [_votes(evidence.spans(voter.source), voter) for voter in ballot.voters]
    layers = [layer.at(np.lexsort((-layer.score, layer.keys()))) for layer in layers]  # each votes once, its heaviest
    votes = Spans.joined([layer.at(np.diff(layer.keys(), prepend=-1) != 0) for layer in layers])
    first, totals = _tally(votes, votes.keys())
    winners = votes.at(first)._replace(score=totals).at(totals > sum(voter.weight for voter in ballot.voters) / 2)
    return winners.at(first_come(winners, (-winners.score).argsort(kind="stable"), evidence.tokens.size)).in_order()


def _elected_types(evidence: BatchContext, ballot: Ballot) -> Spans:
    """All the layers' bounds, sorted so that the winning label comes first."""
    votes = Spans.joined([_votes(evidence.spans(voter.source), voter) for voter in ballot.voters])
    if ballot.method == "precedence":
        return votes.at(votes.keys().argsort(kind="stable"))
    bounds = np.unique(votes.keys(), return_inverse=True)[1]
    first, totals = _tally(votes, bounds * len(votes.labels) + votes.label)
    return votes.at(first[np.lexsort((first, -totals, bounds[first]))])
