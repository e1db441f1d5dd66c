"""Puts into words the criterion by which the engine preferred one span to another."""

from __future__ import annotations

from rulenerc.engine.inspection import Criterion

_ADVANTAGES = {
    Criterion.EARLIER: "starts earlier",
    Criterion.LONGER: "is longer",
    Criterion.SHORTER: "is shorter",
    Criterion.HEAVIER: "is part of a choice that weighs more, or as much and comes first",
}


def advantage(criterion: Criterion, by_rank: str) -> str:
    """Say what the winner has over the loser.

    Rules and decisions are ranked differently, so the caller gives the words for a win by rank or by a tie.
    """
    return _ADVANTAGES.get(criterion, by_rank)
