"""Scores a grammar, or its result, against gold.

`evaluate_corpus` streams a corpus, and gives the `Summary` that `rulenerc eval` prints. `evaluate` and
`evaluate_grammar` take tokens that are in memory, and keep the verdict on each span too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.engine.run import Run
from rulenerc.evaluate.comparison import Comparison, as_marked
from rulenerc.evaluate.corpora import IllFormed, Listener, no_gold_error, scored_entities
from rulenerc.evaluate.hidden_labels import HiddenLabels, corpus_labels
from rulenerc.evaluate.mistakes import (
    Judged,
    Kind,
)
from rulenerc.evaluate.notation import Entity
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.evaluate.tally import Summary, Tally
from rulenerc.formats.batches import map_corpus
from rulenerc.formats.options import ReadOptions
from rulenerc.recognizer import Recognizer
from rulenerc.recognizer.runs import ResultOfInput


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
    given_boundaries = isinstance(result, ResultOfInput) and _reveals_gold(result.tokens, gold)
    if isinstance(result, ResultOfInput) and given_boundaries:
        result = result.rerun(HiddenLabels(result.tokens))
    return _evaluation(Comparison.of(tokens, as_marked(tokens, gold), result.spans), result.origins, given_boundaries)


def evaluate_grammar(
    recognizer: Recognizer, tokens: Tokens, gold: Spans | Annotation, phase: str | None = None
) -> Evaluation:
    """Score a grammar's result, or the layer of one phase, without letting it see the gold labels."""
    shown, stream = HiddenLabels(tokens), recognizer.stream(all_phases=bool(phase))
    run = stream.run(shown)
    stream.finish(refuse=True)
    comparison = Comparison.of(tokens, as_marked(tokens, gold), _scored_spans(run, phase))
    return _evaluation(comparison, run.program.origins, shown.was_read)


def evaluate_corpus(
    recognizer: Recognizer,
    path: str | Path,
    read_options: ReadOptions,
    phase: str | None = None,
    strict: bool = False,
    listener: Listener | None = None,
) -> Summary:
    """Score a grammar's result, or one phase's layer, on a gold corpus. `strict` ignores ill-formed gold entities."""
    stream, tally = recognizer.stream(all_phases=bool(phase)), Tally(recognizer.program.origins)
    read_options = read_options._replace(role="gold").with_language(recognizer.language)
    labels = corpus_labels(path, read_options) if recognizer.program.needs_input else ()

    def compare(tokens: Tokens) -> tuple[Comparison, bool]:
        shown = HiddenLabels(tokens, labels=labels)
        if not (phase or recognizer.program.needs_input):  # the result cannot depend on the gold labels
            shown.whole = tokens.whole  # so small files can be matched together
        predicted = _scored_spans(stream.run(shown), phase)
        return Comparison.of(tokens, scored_entities(tokens, strict), predicted), shown.was_read

    given_boundaries = has_entities = False
    ill_formed = IllFormed()
    for batch, (whole, read_input) in map_corpus(path, compare, read_options, stream.needs_documents):
        comparison = whole.within(batch.block.annotated())
        tally.add(comparison)
        given_boundaries |= read_input
        ill_formed.add(batch)
        has_entities = has_entities or (strict and bool(batch.tokens.annotation().spans.size))
        if listener:
            listener(comparison, batch.block.location)
    if not tally.scores.entities.gold:
        raise no_gold_error(path, has_entities)
    if strict:
        ill_formed.report_left_out(path)
    stream.finish(refuse=True)
    return tally.summary(given_boundaries)


def _scored_spans(run: Run, phase: str | None) -> Spans:
    """Return the layer of the named phase, or else the result."""
    return run.layer(phase.removeprefix("@")) if phase else run.result.spans


def _evaluation(comparison: Comparison, origins: Sequence[Origin], given_boundaries: bool) -> Evaluation:
    tally = Tally(origins)
    tally.add(comparison)
    return Evaluation(**vars(tally.summary(given_boundaries)), comparison=comparison)


def _reveals_gold(seen: Tokens, gold: Spans | Annotation) -> bool:
    """Tell whether a grammar's input held the gold. Either may be a part of the other, such as one label's entities."""
    wanted = gold.spans if isinstance(gold, Annotation) else gold
    for shown in (seen.entities(), seen.annotation().spans):
        first, second = comparable(shown, wanted)
        if 0 < int((equal_in(second, first) >= 0).sum()) == min(first.size, second.size):
            return True
    return False
