"""Trains a span model within a budget of lines, and tests it on held-out folds.

The held-out predictions also tune the reject bias, which is subtracted from the score of `reject` to trade precision
for recall.
"""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.learn.semi_crf.model import Schedule, SpanProblem
from rulenerc.learn.semi_crf.plausibility import Plausibility
from rulenerc.learn.semi_crf.shrinking import Limits, Model, rounded, shrink
from rulenerc.learn.settings import Progress

_CV_FOLDS = 3
_TARGET_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 40_000, 3, 30
_REJECT_BIAS_GRID = (0.5, 0.0, 1.0, -0.5, 1.5)  # the first value is the default
_TARGET_RECALL = 0.98
_MIN_F1_GAIN = 0.002  # another bias must beat the default by this much
# The first fit, of all the indicators, would overfit without smaller steps and more dropout.
_FIRST_RATE, _FIRST_DROPOUT = 0.1, 0.3


class TunedModel(NamedTuple):
    """A model's weights, with its out-of-fold predictions and their F1."""

    problem: SpanProblem  # with the indicators that are left
    weights: Floats
    out_of_fold: Spans  # what is found in each fold by weights that were fitted on the others
    f1: float


class SpanTrainer(NamedTuple):
    """Trains one phase. `folds` has each token's fold, and only the tokens in `is_gold` are scored."""

    problem: SpanProblem
    folds: Ints
    is_gold: Mask
    limits: Limits
    seed: int
    progress: Progress

    def train(self) -> TunedModel:
        """Train a model, with the reject bias that gives the best F1."""
        model, scores = self._fit()
        is_reject = np.arange(scores.shape[1]) == 0

        def f1(bias: float) -> float:
            return self._f1(scores - bias * is_reject) + (_MIN_F1_GAIN if bias == _REJECT_BIAS_GRID[0] else 0.0)

        return self._with_reject_bias(model, scores, max(_REJECT_BIAS_GRID, key=f1))

    def train_for_recall(self) -> TunedModel:
        """Train a filter that keeps 98% of the gold spans.

        Lowers the score of `reject` until that share is accepted in out-of-fold predictions. Precision is left to the
        next phase, which cannot recover what this one drops.
        """
        model, scores = self._fit()
        reject_margins = (scores[:, 0] - scores[:, 1:].max(axis=1))[self.problem.gold_labels > 0]
        steps = np.floor(np.quantile(reject_margins, _TARGET_RECALL) / self.limits.step) + 1
        return self._with_reject_bias(model, scores, float(steps) * self.limits.step)

    def _fit(self) -> tuple[Model, Floats]:
        """Return a short model with round weights, and out-of-fold scores for the whole corpus."""
        epochs = int(np.clip(_TARGET_STEPS // len(self.problem.clusters), _MIN_EPOCHS, _MAX_EPOCHS))
        schedule, seeds = Schedule(epochs), count(self.seed << 16)

        def refit(model: Model) -> Model:
            self.progress(f"fitting {len(model.fit.weights):,} lines")
            return model._replace(fit=model.problem.fit(model.fit, schedule, next(seeds)))

        self.progress("fitting the weights of all features")
        start = self.problem.untrained(np.ones(self.problem.shape, np.bool_))
        fit = self.problem.fit(start, Schedule(2 * epochs, _FIRST_RATE, _FIRST_DROPOUT), next(seeds))
        full = Model(self.problem, fit, Plausibility.of(self.problem))
        model = rounded(shrink(full, self.limits, refit), self.limits.step, refit)
        return model, self._out_of_fold_scores(model, schedule._replace(epochs=epochs + 1))

    def _out_of_fold_scores(self, model: Model, schedule: Schedule) -> Floats:
        """Score the candidates of each fold by the model's lines, with weights fitted anew on the other folds."""
        problem, fold_of = model.problem, self.folds % _CV_FOLDS
        scores = np.zeros((problem.spans.size, len(problem.labels) + 1))
        for fold in range(_CV_FOLDS):
            self.progress(f"testing on held-out fold {fold + 1} of {_CV_FOLDS}")
            own = fold_of[problem.spans.start] == fold
            fit = problem.fit(problem.untrained(model.fit.free), schedule, self.seed, fold_of != fold)
            scores[own] = problem.scores(fit.weights)[own]
        return scores

    def _f1(self, scores: Floats) -> float:
        gold, found = self.problem.tokens.entities(), self.problem.decode(scores)
        return score(gold.at(self.is_gold[gold.start]), found.at(self.is_gold[found.start])).entities.f1

    def _with_reject_bias(self, model: Model, scores: Floats, reject_bias: float) -> TunedModel:
        model.fit.weights[0, 0] -= reject_bias
        scores[:, 0] -= reject_bias
        return TunedModel(model.problem, model.fit.weights, self.problem.decode(scores), self._f1(scores))
