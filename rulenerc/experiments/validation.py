"""Scores a learner on text that it has not seen, by running the grammar that it learned."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.scores import Counts, Scores, score
from rulenerc.formats.stream import ReadOptions
from rulenerc.learn.classic.recipe import UNTYPED, Recipe
from rulenerc.learn.corpus import MIN_ENTITIES, outermost, read_texts, selected, sentence_folds, with_entities
from rulenerc.learn.output import Learned, recognizer_of
from rulenerc.learn.settings import Progress

Learner = Callable[[Tokens], Learned]
_NOTHING = Counts(0, 0, 0)


class Fold(NamedTuple):
    """One split of a corpus: a part to learn from, and a part to score on."""

    training: Tokens
    test: Tokens


def make_folds(tokens: Tokens, count: int) -> list[Fold]:
    """Split a corpus for cross-validation.

    Documents stay whole, so that no name is learned from its own story. With too few, a fold is a run of sentences.
    """
    if (sentences := len(tokens.sentences) - 1) < count:
        raise error(f"{count} folds need as many sentences, and the corpus has {sentences}", hint="lower --folds")
    folds = sentence_folds(tokens, count)
    return [Fold(training_part(tokens, folds != fold), selected(tokens, folds == fold)) for fold in range(count)]


def read_test(path: str, read_options: ReadOptions) -> Tokens:
    tokens = read_texts([path], read_options, labelled=True)
    if not tokens.entities().size:
        raise error("the test corpus has no entities", Location(path), "--key names the key or column of its tags")
    return with_entities(tokens, outermost(tokens.entities()))


def training_part(tokens: Tokens, sentences: Mask) -> Tokens:
    """Select sentences to learn from, or raise an error if they have too few entities."""
    part = selected(tokens, sentences)
    if (count := part.entities().size) < MIN_ENTITIES:
        message = f"learning needs at least {MIN_ENTITIES} entities, and a part of the corpus has {count}"
        raise error(message, hint="use a larger corpus, or larger parts of it")
    return with_entities(part, outermost(part.entities()))


def score_learned(learned: Learned, test: Tokens, recipe: Recipe | None) -> Scores:
    """Only a classifier is shown the gold bounds, and nothing the gold labels."""
    gold = test.entities()
    shown = untyped(gold) if recipe and recipe.only_types else Spans.none()
    found = recognizer_of(learned).run(with_entities(test, shown)).result.spans
    return score(untyped(gold) if recipe and recipe.task == "identification" else gold, found)


def cross_validate(learner: Learner, splits: Sequence[Fold], recipe: Recipe | None, progress: Progress) -> list[Scores]:
    """Learn from each split's training part, and return the scores on its test part."""
    fold_scores = []
    for number, (training, test) in enumerate(splits, 1):
        progress(f"fold {number} of {len(splits)}")
        fold_scores.append(score_learned(learner(training), test, recipe))
    return fold_scores


def pooled(fold_scores: Sequence[Scores]) -> Scores:
    """Add up the scores, as if the folds were one test corpus."""
    labels = sorted({label for scores in fold_scores for label in scores.by_label})
    return Scores(
        _summed(scores.entities for scores in fold_scores),
        _summed(scores.boundaries for scores in fold_scores),
        {label: _summed(counts_of(scores, label) for scores in fold_scores) for label in labels},
        sum(scores.rightly_bounded for scores in fold_scores),
    )


def counts_of(scores: Scores, label: str | None) -> Counts:
    """Return the counts for one label, or for all entities."""
    return scores.by_label.get(label, _NOTHING) if label else scores.entities


def untyped(spans: Spans) -> Spans:
    """Return the spans with the label NE."""
    return spans._replace(label=np.zeros_like(spans.label), labels=[UNTYPED])


def _summed(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))
