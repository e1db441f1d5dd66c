"""How scores change with the size of the tree, of the training corpus and of the gazetteers."""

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
from rulenerc.experiments.gazetteers import Lists, sampled
from rulenerc.experiments.validation import Fold, Learner, pooled, scored, training_part
from rulenerc.learn.classic.learner import train
from rulenerc.learn.classic.methods import C45
from rulenerc.learn.classic.recipe import Recipe
from rulenerc.learn.corpus import sentence_folds
from rulenerc.learn.output import Learned
from rulenerc.learn.settings import Progress, Settings

_RUNS = 20  # into which a corpus without documents is cut, to be drawn at random


class Point(NamedTuple):
    """`size` is what the setting came to, averaged over the folds."""

    setting: int
    size: float
    scores: Scores


class Curve(NamedTuple):
    setting: str
    unit: str
    points: list[Point]


class Experiment(NamedTuple):
    """Scores learners for one recipe, or for the default learner, on the same splits."""

    splits: Sequence[Fold]
    recipe: Recipe | None
    progress: Progress

    def tree_sizes(self, limits: Sequence[int], settings: Settings) -> Curve:
        recipe = self.recipe
        if recipe is None or [*recipe.finders, *recipe.typers] != [C45]:
            raise error("this curve is of one C4.5 tree", hint="use --method c45, without a vote or --classifier")

        def learn(limit: int, training: Tokens) -> tuple[Learned, int]:
            outcome = train(
                training, replace(recipe, hyperparameters=replace(recipe.hyperparameters, max_nodes=limit)), settings
            )
            return outcome.learned, sum(fit.size for _, fit in outcome.fits.values())

        return Curve("at most", "nodes", self._points(limits, learn))

    def training_sizes(self, percents: Sequence[int], learner: Learner, seed: int) -> Curve:
        """A smaller part lies within each larger one."""

        def learn(percent: int, training: Tokens) -> tuple[Learned, int]:
            documents = len(training.documents) - 1
            units = sentence_folds(training, documents // 2 if documents >= 2 * _RUNS else _RUNS)
            order = np.random.default_rng(seed).permutation(units.max() + 1)[units].argsort(kind="stable")
            part = training_part(training, order.argsort() < len(order) * percent / 100)
            return learner(part), part.size

        return Curve("%", "tokens", self._points(percents, learn))

    def gazetteer_sizes(
        self, percents: Sequence[int], lists: Lists, learner: Callable[[Lists], Learner], seed: int
    ) -> Curve:
        """`learner` is given samples in place of the lists."""
        with TemporaryDirectory(prefix="rulenerc-") as folder:
            samples = {percent: sampled(lists, percent / 100, seed, Path(folder, str(percent))) for percent in percents}

            def learn(percent: int, training: Tokens) -> tuple[Learned, int]:
                return learner(samples[percent].lists)(training), samples[percent].entries

            return Curve("%", "entries", self._points(percents, learn))

    def _points(self, settings: Sequence[int], learn: Callable[[int, Tokens], tuple[Learned, int]]) -> list[Point]:
        points: list[Point] = []
        for setting in settings:
            sizes, every = [], []
            for number, (training, test) in enumerate(self.splits, 1):
                self.progress(f"point {len(points) + 1} of {len(settings)}, fold {number} of {len(self.splits)}")
                learned, size = learn(setting, training)
                sizes.append(size)
                every.append(scored(learned, test, self.recipe))
            points.append(Point(setting, fmean(sizes), pooled(every)))
        return points
