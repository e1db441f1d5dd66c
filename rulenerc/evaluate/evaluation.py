"""Everything that `rulenerc eval` reports, as values.

A `Tally` adds up the comparisons of a corpus's batches in counters whose size does not depend on the corpus's, and
gives a `Summary`. `evaluate` does the same for tokens that are in memory, and keeps each span's verdict too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.engine.run import Run
from rulenerc.evaluate.bootstrap import Bootstrap, Intervals
from rulenerc.evaluate.comparison import Comparison, as_marked
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.mistakes import (
    Confusion,
    Judged,
    Kind,
    LabelPairs,
    RuleScore,
    confusion,
    kinds_by_origin,
    label_pairs,
    rule_scores,
)
from rulenerc.evaluate.notation import Entity
from rulenerc.evaluate.scores import NO_SCORES, Scores, comparable, equal_in
from rulenerc.recognizer import Recognizer
from rulenerc.recognizer.runs import ResultOfInput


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
    given_bounds: bool  # whether the grammar read the gold entities' bounds as `@input`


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

    def summary(self, given_bounds: bool = False) -> Summary:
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
            given_bounds,
        )


class Mistake(NamedTuple):
    """A wrong prediction with the gold entity nearest to it, or a gold entity that no prediction accounts for."""

    kind: Kind
    gold: Entity | None
    predicted: Entity | None
    origin: Origin | None


@dataclass(frozen=True)
class Evaluation(Summary):
    """The figures for tokens that are in memory, with the verdict on each span."""

    comparison: Comparison

    @property
    def gold(self) -> Judged:
        """The tokens that each gold entity touches, with its kind and its partner."""
        return self.comparison.gold

    @property
    def predicted(self) -> Judged:
        """The predicted spans, each with its kind and its partner."""
        return self.comparison.predicted

    def mistakes(self) -> list[Mistake]:
        """List the mistakes in the order of the text."""
        gold, predicted = ([*side.spans.triples(), None] for side in (self.gold, self.predicted))
        origins = [*self.origins, None]
        origin_of_row = [*self.predicted.spans.origin.tolist(), -1]
        return [
            Mistake(kind, gold[gold_row], predicted[row], origins[origin_of_row[row]] if self.origins else None)
            for _, kind, gold_row, row in self.comparison.mistakes()
        ]


def evaluate(tokens: Tokens, gold: Spans | Annotation, result: Result) -> Evaluation:
    """Score a grammar's result, or `Result(spans)` for entities from elsewhere.

    Given `tokens.entities()` or `tokens.annotation()`, it scores the corpus's entities as they were marked. A grammar
    that has read the gold entities as `@input` is run again without their labels.
    """
    given_bounds = isinstance(result, ResultOfInput) and _reveals_gold(result.tokens, gold)
    if isinstance(result, ResultOfInput) and given_bounds:
        result = result.rerun(HiddenLabels(result.tokens))
    return _evaluation(Comparison.of(tokens, as_marked(tokens, gold), result.spans), result.origins, given_bounds)


def evaluate_grammar(
    recognizer: Recognizer, tokens: Tokens, gold: Spans | Annotation, phase: str | None = None
) -> Evaluation:
    """Score a grammar's result, or the layer of one phase, without letting it see the gold labels."""
    shown, stream = HiddenLabels(tokens), recognizer.stream(all_phases=bool(phase))
    run = stream.run(shown)
    stream.finish(refuse=True)
    comparison = Comparison.of(tokens, as_marked(tokens, gold), scored_spans(run, phase))
    return _evaluation(comparison, run.program.origins, shown.was_read)


def scored_spans(run: Run, phase: str | None) -> Spans:
    """Return the layer of the named phase, or else the result."""
    return run.layer(phase.removeprefix("@")) if phase else run.result.spans


def _evaluation(comparison: Comparison, origins: Sequence[Origin], given_bounds: bool) -> Evaluation:
    tally = Tally(origins)
    tally.add(comparison)
    return Evaluation(**vars(tally.summary(given_bounds)), comparison=comparison)


def _reveals_gold(seen: Tokens, gold: Spans | Annotation) -> bool:
    """Tell whether a grammar's input held the gold. Either may be a part of the other, such as one label's entities."""
    wanted = gold.spans if isinstance(gold, Annotation) else gold
    for own in (seen.entities(), seen.annotation().spans):
        first, second = comparable(own, wanted)
        if 0 < int((equal_in(second, first) >= 0).sum()) == min(first.size, second.size):
            return True
    return False
