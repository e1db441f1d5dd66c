"""Scores a learner on text that it has not seen, by running the grammar that it learned.

The scores are those of `rulenerc eval`. Test text is tokenized as `apply` would tokenize it, without a look at its
entities, and the gold is compared as it was marked, character by character.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.comparison import Comparison
from rulenerc.evaluate.hidden_labels import UNTYPED
from rulenerc.evaluate.scores import NO_COUNTS, NO_SCORES, Counts, Scores
from rulenerc.features.gold import read_gold
from rulenerc.formats.sources import can_reopen
from rulenerc.formats.stream import ReadOptions, read_annotated
from rulenerc.learn.classic.recipe import Recipe
from rulenerc.learn.corpus import (
    MIN_ENTITIES,
    check_learnable,
    join_files,
    learnable,
    sentence_folds,
)
from rulenerc.learn.output import Learned, recognizer_of
from rulenerc.learn.settings import Progress

Learner = Callable[[Tokens], Learned]


class Fold(NamedTuple):
    """One split of a corpus: a part to learn from, and a part to score on."""

    training: Tokens
    test: Tokens


def read_folds(paths: Sequence[str], read_options: ReadOptions, count: int) -> list[Fold]:
    """Read a corpus and split it for cross-validation. If its entities do not fit its tokens, it is read twice."""
    corpora = [read_annotated(path, read_options) for path in paths]
    fitted = [_fitted(tokens, path, read_options) for tokens, path in zip(corpora, paths, strict=True)]
    tokens = join_files(zip(paths, fitted, strict=True), labelled=True)
    check_learnable(learnable(tokens), Location(paths[0]))
    return make_folds(tokens, count, None if fitted == corpora else Tokens.concat(corpora))


def _fitted(tokens: Tokens, path: str, read_options: ReadOptions) -> Tokens:
    """Return a file's text with tokens and sentences that fit its entities."""
    if tokens.annotation().is_aligned(tokens.sentences).all():
        return tokens
    if not (os.path.isdir(path) or can_reopen(path, read_options)):
        message = (
            "some entities do not fit the tokens, so the corpus must be read twice, which is not possible with a pipe"
        )
        raise error(message, Location(path), "save it to a file")
    return read_gold(path, read_options)


def make_folds(tokens: Tokens, count: int, as_applied: Tokens | None = None) -> list[Fold]:
    """Split a corpus for cross-validation.

    Documents stay whole, so that no name is learned from its own story. With too few, a fold is a run of sentences.
    If `tokens` were fitted to their entities, the test parts come from `as_applied`, the same text without that help.
    """
    if (sentences := len(tokens.sentences) - 1) < count:
        raise error(
            f"{count} folds need at least {count} sentences, but the corpus has {sentences}", hint="lower --folds"
        )
    folds = sentence_folds(tokens, count)
    test, test_folds = tokens, folds
    if as_applied is not None:
        # Fitting only joins sentences, so each sentence of `as_applied` lies within one of `tokens`.
        starts, test_starts = (each.character_bounds()[each.sentences[:-1]] for each in (tokens, as_applied))
        test, test_folds = as_applied, folds[starts.searchsorted(test_starts, "right") - 1]
    return [Fold(training_part(tokens, folds != fold), test.select(test_folds == fold)) for fold in range(count)]


def read_test(paths: Sequence[str], read_options: ReadOptions) -> Tokens:
    """Read a corpus to score on, as `apply` reads it."""
    tokens = Tokens.concat([read_annotated(path, read_options) for path in paths])
    if not tokens.annotation().spans.size:
        raise error(
            "the test corpus has no entities", Location(paths[0]), "give the key or column of its tags with --key"
        )
    return tokens


def training_part(tokens: Tokens, sentences: Mask) -> Tokens:
    """Select sentences to learn from, or raise an error if they have too few entities."""
    part = learnable(tokens.select(sentences))
    if (count := part.entities().size) < MIN_ENTITIES:
        message = f"learning needs at least {MIN_ENTITIES} entities, and a part of the corpus has {count}"
        raise error(message, hint="use a larger corpus, or larger parts of it")
    return part


def score_learned(learned: Learned, test: Tokens, recipe: Recipe | None) -> Scores:
    """Score a learned grammar on a test corpus. Only a classifier sees the gold boundaries, without labels."""
    shown = with_one_label(test.entities()) if recipe and recipe.only_types else Spans.none()
    found = recognizer_of(learned).run(test.with_entities(shown)).result.spans
    return score_spans(test, found, labelled=not (recipe and recipe.task == "identification"))


def score_spans(test: Tokens, found: Spans, labelled: bool = True) -> Scores:
    """Score spans against the corpus's entities as they were marked. Without `labelled`, those are all NE."""
    gold = test.annotation()
    return Comparison.of(test, gold if labelled else gold._replace(spans=with_one_label(gold.spans)), found).scores


def cross_validate(learner: Learner, splits: Sequence[Fold], recipe: Recipe | None, progress: Progress) -> list[Scores]:
    """Learn from each split's training part, and return the scores on its test part."""
    fold_scores = []
    for number, (training, test) in enumerate(splits, 1):
        progress(f"fold {number} of {len(splits)}")
        fold_scores.append(score_learned(learner(training), test, recipe))
    return fold_scores


def pooled(fold_scores: Sequence[Scores]) -> Scores:
    """Add up the scores, as if the folds were one test corpus."""
    return reduce(Scores.plus, fold_scores, NO_SCORES)


def counts_of(scores: Scores, label: str | None) -> Counts:
    """Return the counts for one label, or for all entities."""
    return scores.by_label.get(label, NO_COUNTS) if label else scores.entities


def with_one_label(spans: Spans) -> Spans:
    """Return the spans with the label NE."""
    return spans._replace(label=np.zeros_like(spans.label), labels=[UNTYPED])
