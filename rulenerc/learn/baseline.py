"""Keeps a learner from doing worse than the grammar that it builds on, by comparing the two on held-out text."""

from __future__ import annotations

import math
import os
from collections.abc import Callable

from rulenerc.compiler.load import find_grammar
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import NO_COUNTS, score
from rulenerc.learn.corpus import MIN_ENTITIES, sentence_folds, with_outermost
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.given import build_on
from rulenerc.learn.output import Learned, recognizer_of
from rulenerc.learn.settings import Settings
from rulenerc.syntax import tree

_FOLDS = 3
_LARGE_CORPUS = 1000  # entities; with as many, one fold is enough, and so is a learner's own estimate


def no_worse_than_given(learn: Callable[[Tokens], Learned], tokens: Tokens, settings: Settings) -> Learned:
    """Return what `learn` makes of the corpus, or the grammar of `on_top_of` unchanged if that scores higher."""
    learned = learn(tokens)
    if not settings.on_top_of:
        return learned
    builder = GrammarBuilder.of(tokens)
    found = builder.spans(build_on(builder, settings.on_top_of)[0])
    if not set(found.labels) & set(tokens.entities().labels):  # it answers another question
        return learned
    if tokens.entities().size >= _LARGE_CORPUS and not math.isnan(learned.f1):
        own, given = learned.f1, score(tokens.entities(), found).entities.f1
    else:
        own, given = _held_out_scores(learn, tokens, found)
    comparison = f"F1 on held-out parts of the corpus: {100 * own:.1f}, and {100 * given:.1f} for the given grammar."
    if own >= given:
        return learned._replace(summary=(*learned.summary, comparison))
    path = os.path.abspath(find_grammar(settings.on_top_of))
    phase = tree.Phase("learned", (tree.Keep("keep", tree.Name("given", layer=True)),))
    return Learned(
        (tree.Use(path, "given"), phase), summary=(comparison, "So the given grammar's result is kept unchanged.")
    )


def _held_out_scores(learn: Callable[[Tokens], Learned], tokens: Tokens, found: Spans) -> tuple[float, float]:
    """Return the F1 of grammars learned without each fold, and that of the spans `found`, on the same folds.

    Nothing is found in a fold if the others are too small to learn from.
    """
    folds, entities = sentence_folds(tokens, _FOLDS), tokens.entities()
    own = given = NO_COUNTS
    for fold in range(1 if entities.size >= _LARGE_CORPUS else int(folds.max()) + 1):
        held_out = (folds == fold)[tokens.sentence_of()]
        given = given.plus(score(entities.at(held_out[entities.start]), found.at(held_out[found.start])).entities)
        test, predicted = tokens.select(folds == fold), Spans.none()
        if (~held_out[entities.start]).sum() >= MIN_ENTITIES:
            training = tokens.select(folds != fold)
            recognizer = recognizer_of(learn(with_outermost(training, training.entities())))
            predicted = recognizer.run_unchecked(test.with_entities(Spans.none())).result.spans
        own = own.plus(score(test.entities(), predicted).entities)
    return own.f1, given.f1
