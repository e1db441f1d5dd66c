"""Adds up the comparisons of a corpus's batches, in counters whose size does not depend on the corpus's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulenerc.corpus.result import Origin
from rulenerc.evaluate.bootstrap import Bootstrap, Intervals
from rulenerc.evaluate.comparison import Comparison
from rulenerc.evaluate.mistakes import (
    Confusion,
    Kind,
    LabelPairs,
    RuleScore,
    confusion,
    kinds_by_origin,
    label_pairs,
    rule_scores,
)
from rulenerc.evaluate.scores import NO_SCORES, Scores


@dataclass(frozen=True)
class Summary:
    """The figures for a whole corpus. `gold_kinds` and `predicted_kinds` count the spans of each `Kind`."""

    scores: Scores
    entity_intervals: Intervals
    boundary_intervals: Intervals
    label_intervals: dict[str, Intervals]
    gold_kinds: list[int]
    predicted_kinds: list[int]
    confusion: Confusion
    rules: list[RuleScore]
    origins: Sequence[Origin]
    given_boundaries: bool  # whether the grammar read the gold entities' boundaries as `@input`


class Tally:
    """The running totals of an evaluation. `origins` are those of the grammar, if there is one."""

    def __init__(self, origins: Sequence[Origin] = ()) -> None:
        self.scores, self._origins = NO_SCORES, origins
        self._bootstrap, self._pairs = Bootstrap(), LabelPairs()
        self._gold_kinds = np.zeros(len(Kind), np.int64)
        self._kinds_by_origin = np.zeros((len(origins) + 1, len(Kind)), np.int64)

    def add(self, batch: Comparison) -> None:
        """Count one batch."""
        self.scores = self.scores.plus(batch.scores)
        self._bootstrap.add(batch.exact_gold, batch.exact_predicted, batch.scale.edges(batch.tokens.sentences))
        self._pairs.update(label_pairs(batch.gold, batch.predicted))
        self._gold_kinds += np.bincount(batch.gold.kind, minlength=len(Kind))
        self._kinds_by_origin += kinds_by_origin(batch.predicted, len(self._origins))

    def summary(self, given_boundaries: bool = False) -> Summary:
        """Return the figures for all batches so far."""
        return Summary(
            self.scores,
            self._bootstrap.entity_intervals(),
            self._bootstrap.boundary_intervals(),
            self._bootstrap.label_intervals(),
            self._gold_kinds.tolist(),
            self._kinds_by_origin.sum(axis=0).tolist(),
            confusion(self._pairs),
            rule_scores(self._kinds_by_origin, self._origins),
            self._origins,
            given_boundaries,
        )
