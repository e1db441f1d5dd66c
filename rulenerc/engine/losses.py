"""Tells why a candidate lost when overlaps were resolved: which span beat it, and by which criterion.

It reads the same sort keys as `overlap.resolve`, so the reason cannot drift from the policy. Only explanations import
this module.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Mask
from rulenerc.compiler.program import NONE, Policy
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine import overlap


class Criterion(Enum):
    """What the policy preferred in the winner."""

    EARLIER = auto()
    LONGER = auto()
    SHORTER = auto()
    BETTER_RANK = auto()
    LISTED_FIRST = auto()  # The two are equal by every criterion.
    HEAVIER = auto()  # Under `best`, the winners that overlap the loser weigh at least as much together.
    OUTRANKING = auto()  # Under `best`, the winner was chosen in a first round, before any scored span.
    NEGATIVE_WEIGHT = auto()  # Under `best`, there is no winner: leaving the span out weighs more.


_SORTING_CRITERIA = {
    overlap.EARLIER: Criterion.EARLIER,
    overlap.LONGER: Criterion.LONGER,
    overlap.SHORTER: Criterion.SHORTER,
    overlap.BETTER_RANK: Criterion.BETTER_RANK,
}


class Loss(NamedTuple):
    """Why a candidate was not chosen.

    `winner` is the row of the candidate that beat it, or NONE. `winning_score` is that one's score, or under `best` the
    total of all the winners that overlap the loser.
    """

    winner: int
    criterion: Criterion
    winning_score: float


class Resolution:
    """The outcome of `overlap.resolve`, whose arguments it takes, with the reason for each loss on request."""

    def __init__(
        self, candidates: Spans, rank: NDArray[Any], policy: Policy, tokens: Tokens, outranking: Mask | None = None
    ) -> None:
        self.candidates = candidates
        self.outranking = np.zeros(candidates.size, np.bool_) if outranking is None else outranking
        self._chosen = overlap.resolve(candidates, rank, policy, tokens, outranking)
        self._policy, self._keys = policy, overlap.sort_keys(candidates, rank, policy)

    def loss(self, row: int) -> Loss | None:
        """Return why a candidate lost, or None if it was chosen."""
        start, end, chosen = self.candidates.start, self.candidates.end, self._chosen
        winners = chosen[(start[chosen] < end[row]) & (end[chosen] > start[row])]
        if row in winners:
            return None
        if not len(winners):
            return Loss(NONE, Criterion.NEGATIVE_WEIGHT, 0.0)
        if self._policy is Policy.BEST:
            criterion = Criterion.HEAVIER
            if self.outranking[winners].any():
                winners = winners[self.outranking[winners]]
                criterion = Criterion.HEAVIER if self.outranking[row] else Criterion.OUTRANKING
            return Loss(int(winners[0]), criterion, float(self.candidates.score[winners].sum()))
        taken_first = min(winners.tolist(), key=lambda winner: [key[winner] for key in self._keys])
        return Loss(taken_first, self._first_difference(taken_first, row), float(self.candidates.score[taken_first]))

    def _first_difference(self, winner: int, loser: int) -> Criterion:
        for criterion, key in zip(overlap.CRITERIA[self._policy], self._keys, strict=True):
            if key[winner] != key[loser]:
                return _SORTING_CRITERIA[criterion]
        return Criterion.LISTED_FIRST
