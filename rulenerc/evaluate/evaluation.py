"""Everything that `rulenerc eval` reports, as values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.bootstrap import Intervals, intervals, intervals_by_label
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.mistakes import Confusion, Judged, Kind, RuleScore, confusion, judge, rule_scores
from rulenerc.evaluate.notation import Entity
from rulenerc.evaluate.scores import Scores, comparable, equal_in, score, without_labels
from rulenerc.recognizer import Recognizer, ResultOfInput


class Mistake(NamedTuple):
    """A wrong prediction with the gold entity nearest to it, or a gold entity that no prediction accounts for."""

    kind: Kind
    gold: Entity | None
    predicted: Entity | None
    origin: Origin | None

    @property
    def start(self) -> int:
        return min(entity[0] for entity in (self.gold, self.predicted) if entity)


class Evaluation(NamedTuple):
    scores: Scores
    entity_intervals: Intervals
    boundary_intervals: Intervals
    label_intervals: dict[str, Intervals]
    gold: Judged
    predicted: Judged
    confusion: Confusion
    rules: list[RuleScore]
    origins: Sequence[Origin]
    given_bounds: bool = False  # whether the grammar read the gold entities' bounds as `@input`

    def mistakes(self) -> list[Mistake]:
        """In the order of the text."""
        return sorted(self._mistakes(), key=lambda mistake: mistake.start)

    def _mistakes(self) -> Iterator[Mistake]:
        gold, predicted = ([*side.spans.triples(), None] for side in (self.gold, self.predicted))
        origins = [*self.origins, None]

        def mistake(kind: int, gold_row: int, row: int) -> Mistake:
            origin = None if row < 0 else origins[self.predicted.spans.origin[row]]
            return Mistake(Kind(kind), gold[gold_row], predicted[row], origin)

        wrong = np.flatnonzero(self.predicted.kind)
        for row in wrong.tolist():
            yield mistake(self.predicted.kind[row], self.predicted.partner[row], row)
        for row in np.setdiff1d(np.flatnonzero(self.gold.kind), self.predicted.partner[wrong]).tolist():
            yield mistake(self.gold.kind[row], row, self.gold.partner[row])


def evaluate_grammar(recognizer: Recognizer, tokens: Tokens, gold: Spans, phase: str | None = None) -> Evaluation:
    """Score a grammar's result, or the layer of one phase, without letting it see the gold labels."""
    shown = HiddenLabels(tokens)
    run = recognizer.run_corpus(shown)
    result = Result(run.layer(phase.removeprefix("@")), run.program.origins) if phase else run.result
    return _evaluated(tokens, gold, result)._replace(given_bounds=shown.was_read)


def evaluate(tokens: Tokens, gold: Spans, result: Result) -> Evaluation:
    """`result` is a grammar's, or `Result(spans)` for entities from elsewhere.

    A grammar that has read the gold entities as `@input` is run again without their labels.
    """
    if isinstance(result, ResultOfInput) and _gives_away(result.tokens.entities(), gold):
        again = result.recognizer.run_unchecked(HiddenLabels(result.tokens)).result
        return _evaluated(tokens, gold, again)._replace(given_bounds=True)
    return _evaluated(tokens, gold, result)


def _gives_away(seen: Spans, gold: Spans) -> bool:
    """Either may be a part of the other, as the outermost entities or those of one label are."""
    seen, gold = comparable(seen, gold)
    return 0 < int((equal_in(gold, seen) >= 0).sum()) == min(seen.size, gold.size)


def _evaluated(tokens: Tokens, gold: Spans, result: Result) -> Evaluation:
    gold, predicted = comparable(gold, result.spans)
    scores, sentences = score(gold, predicted), tokens.sentences
    judged_gold, judged = judge(gold, predicted), judge(predicted, gold)
    return Evaluation(
        scores,
        intervals(gold, predicted, sentences),
        intervals(without_labels(gold), without_labels(predicted), sentences),
        intervals_by_label(gold, predicted, sentences),
        judged_gold,
        judged,
        confusion(judged_gold, judged),
        rule_scores(judged, result.origins),
        result.origins,
    )
