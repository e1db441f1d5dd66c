"""Runs a phase that combines layers, by precedence or by vote, separately for boundaries and for types.

By precedence, a layer's spans are taken where no earlier layer has one. By vote, bounds are taken if the layers that
have them hold more than half of all the weight; of those that overlap, the heavier win. Each span then gets the label
of the first layer that has its bounds, or the label with the most weight.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Floats, Longs
from rulenerc.compiler.program import NONE, Ballot, CombinedPhase, CombineMethod, Voter
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.overlap import first_come


def combined_layer(context: BatchContext, phase: CombinedPhase) -> Spans:
    """Return the spans that the phase finds."""
    context = context.seen_by(phase)
    if phase.boundaries.method is CombineMethod.PRECEDENCE:
        spans = _by_precedence(context, phase.boundaries)
    else:
        spans = _retyped(_elected_bounds(context, phase.boundaries), _ranked_types(context, phase.boundaries))
    if phase.types is None or phase.types == phase.boundaries:
        return spans
    return _retyped(spans, _ranked_types(context, phase.types))


def _retyped(spans: Spans, typed: Spans) -> Spans:
    """Give each span the label and the origin of the first in `typed` with its bounds, if there is one."""
    rows = typed.find(spans.start, spans.end)
    retyped = typed.at(rows[rows != NONE])._replace(score=spans.score[rows != NONE])
    return Spans.joined([retyped, spans.at(rows == NONE)]).in_order()


def _by_precedence(context: BatchContext, ballot: Ballot) -> Spans:
    taken, parts = np.zeros(context.tokens.size, np.bool_), []
    for voter in ballot.voters:
        parts.append(context.spans(voter.source).clear_of(taken))
        taken |= parts[-1].cover(len(taken))
    return Spans.joined(parts).in_order()


def _votes(context: BatchContext, voter: Voter) -> Spans:
    """Return a voter's spans, each scored by the weight that the voter has for its label."""
    spans, label_weights = context.spans(voter.source), dict(voter.label_weights)
    weights = np.array([label_weights.get(label, voter.weight) for label in spans.labels], np.float64)
    return spans._replace(score=weights[spans.label])


def _heaviest_for_each_bounds(votes: Spans) -> Spans:
    """Keep one vote for any bounds, since a layer may have them with several labels."""
    votes = votes.at(np.lexsort((-votes.score, votes.keys())))
    return votes.at(np.diff(votes.keys(), prepend=-1) != 0)


def _tally(votes: Spans, groups: Longs) -> tuple[Longs, Floats]:
    """Return the row of each group's first vote, and the group's total weight."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return first, np.bincount(group, votes.score, len(first)).astype(np.float64)


def _elected_bounds(context: BatchContext, ballot: Ballot) -> Spans:
    """Return the bounds that win the vote, each scored by its total weight."""
    votes = Spans.joined([_heaviest_for_each_bounds(_votes(context, voter)) for voter in ballot.voters])
    first, totals = _tally(votes, votes.keys())
    has_majority = totals > sum(voter.weight for voter in ballot.voters) / 2
    winners = votes.at(first)._replace(score=totals).at(has_majority)
    heaviest_first = (-winners.score).argsort(kind="stable")
    return winners.at(first_come(winners, heaviest_first, context.tokens.size)).in_order()


def _ranked_types(context: BatchContext, ballot: Ballot) -> Spans:
    """Return all the voters' spans, sorted so that the winning label comes first among those with the same bounds."""
    votes = Spans.joined([_votes(context, voter) for voter in ballot.voters])
    if ballot.method is CombineMethod.PRECEDENCE:
        return votes.at(votes.keys().argsort(kind="stable"))
    _, bounds = np.unique(votes.keys(), return_inverse=True)
    first, totals = _tally(votes, bounds * len(votes.labels) + votes.label)
    return votes.at(first[np.lexsort((first, -totals, bounds[first]))])
