"""Describes the criterion by which the engine preferred one span to another."""

from __future__ import annotations

from rulenerc.engine.inspection import Criterion

_ADVANTAGES = {
    Criterion.EARLIER: "starts earlier",
    Criterion.LONGER: "is longer",
    Criterion.SHORTER: "is shorter",
    Criterion.HEAVIER: "is in a set of matches with a higher total weight, or the same weight and an earlier start",
}


def advantage(criterion: Criterion, by_rank: str) -> str:
    """Say why the winner beat the loser.

    Rules and decisions are ranked differently, so the caller gives the words for a win by rank or by a tie.
    """
    return _ADVANTAGES.get(criterion, by_rank)
