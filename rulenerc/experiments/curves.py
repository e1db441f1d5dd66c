"""Measures how scores change with the size of the tree, of the training corpus and of the gazetteers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import error
from rulenerc.evaluate.scores import Scores
from rulenerc.experiments.gazetteers import WordLists, sample_lists
from rulenerc.experiments.validation import Fold, Learner, pooled, score_learned, training_part
from rulenerc.learn.classic.learner import train
from rulenerc.learn.classic.methods import C45
from rulenerc.learn.classic.recipe import Recipe
from rulenerc.learn.corpus import sentence_folds
from rulenerc.learn.output import Learned
from rulenerc.learn.settings import Progress, Settings

_SAMPLING_UNITS = 20  # a corpus with few documents is cut into this many runs of sentences, to be drawn at random


class CurvePoint(NamedTuple):
    """The scores at one setting. `size` is the actual size that it gave, averaged over the folds."""

    setting: int
    size: float
    scores: Scores


class Curve(NamedTuple):
    """A series of points, with the headings for their settings and for their sizes."""

    setting: str
    unit: str
    points: list[CurvePoint]


class Experiment(NamedTuple):
    """Scores learners for one recipe, or for the default learner, on the same splits."""

    splits: Sequence[Fold]
    recipe: Recipe | None
    progress: Progress

    def tree_sizes(self, limits: Sequence[int], settings: Settings) -> Curve:
        """Score a C4.5 tree at each limit on its nodes."""
        recipe = self.recipe
        if recipe is None or [*recipe.finders, *recipe.typers] != [C45]:
            raise error("this curve needs a single C4.5 tree", hint="use --method c45, without a vote or --classifier")

        def learn(limit: int, training: Tokens) -> tuple[Learned, int]:
            limited = replace(recipe.hyperparameters, max_nodes=limit)
            trained = train(training, replace(recipe, hyperparameters=limited), settings)
            return trained.learned, sum(fit.size for _, fit in trained.fits.values())

        return Curve("at most", "nodes", self._points(limits, learn))

    def training_sizes(self, percents: Sequence[int], learner: Learner, seed: int) -> Curve:
        """Score a learner on random parts of the training corpus. A smaller part lies within each larger one."""

        def learn(percent: int, training: Tokens) -> tuple[Learned, int]:
            documents = len(training.documents) - 1
            units = sentence_folds(training, documents // 2 if documents >= 2 * _SAMPLING_UNITS else _SAMPLING_UNITS)
            order = np.random.default_rng(seed).permutation(units.max() + 1)[units].argsort(kind="stable")
            ranks = order.argsort()  # of each sentence, once the units are shuffled
            part = training_part(training, ranks < len(ranks) * percent / 100)
            return learner(part), part.size

        return Curve("%", "tokens", self._points(percents, learn))

    def gazetteer_sizes(
        self, percents: Sequence[int], lists: WordLists, learner: Callable[[WordLists], Learner], seed: int
    ) -> Curve:
        """Score a learner with random parts of its lists. `learner` makes one that reads the given lists."""
        with TemporaryDirectory(prefix="rulenerc-") as folder:
            samples = {
                percent: sample_lists(lists, percent / 100, seed, Path(folder, str(percent))) for percent in percents
            }

            def learn(percent: int, training: Tokens) -> tuple[Learned, int]:
                return learner(samples[percent].lists)(training), samples[percent].entries

            return Curve("%", "entries", self._points(percents, learn))

    def _points(self, settings: Sequence[int], learn: Callable[[int, Tokens], tuple[Learned, int]]) -> list[CurvePoint]:
        points: list[CurvePoint] = []
        for setting in settings:
            sizes, fold_scores = [], []
            for number, (training, test) in enumerate(self.splits, 1):
                self.progress(f"point {len(points) + 1} of {len(settings)}, fold {number} of {len(self.splits)}")
                learned, size = learn(setting, training)
                sizes.append(size)
                fold_scores.append(score_learned(learned, test, self.recipe))
            points.append(CurvePoint(setting, fmean(sizes), pooled(fold_scores)))
        return points
