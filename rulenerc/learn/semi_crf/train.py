"""Trains a span model within a budget of rules, and tunes it on out-of-fold predictions.

Training fits all indicators, and then twice prunes the least salient and fits again. Two settings are tuned by F1: the
learning rate, and the reject bias, which is subtracted from the score of `reject` to trade precision for recall.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.learn.semi_crf.model import Schedule, SpanProblem, round_weights
from rulenerc.learn.settings import Progress

_CV_FOLDS = 5
_LARGE_CORPUS = 75_000  # candidates; a larger corpus holds out one fold only, and gains nothing from a tuned rate
_TARGET_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 60_000, 5, 15
_RATE_GRID = (0.1, 0.05)
_REJECT_BIAS_GRID = (0.5, 0.0, 1.0, -0.5, 1.5)  # the first value of a grid is the default
_TARGET_RECALL = 0.98
_MIN_F1_GAIN = 0.002  # another setting must beat the default by this much
_TEMPLATES_PER_ROOT = 6  # the limit on templates, as a multiple of the square root of the rules
_PRUNING_STEPS = (3, 1)  # multiples of the budget


class TunedModel(NamedTuple):
    """A model's weights, with its out-of-fold predictions and their F1."""

    weights: Floats
    out_of_fold: Spans  # what is found in each fold by a model that was trained on the others
    f1: float


class SpanTrainer(NamedTuple):
    """Trains one phase. `folds` has each token's fold, and only the tokens in `is_gold` are scored."""

    problem: SpanProblem
    folds: Ints
    is_gold: Mask
    rules: int
    seed: int
    progress: Progress

    def train(self) -> TunedModel:
        """Train a final model, with the learning rate and the reject bias that give the best F1."""
        schedule = self._default_schedule()
        if not self.is_gold.all():  # the teacher has seen every fold, so none can be held out from its student
            self.progress("training on the corpus and the teacher's labels")
            return TunedModel(self._final_weights(schedule), Spans.none(), math.nan)
        fold_count = int(np.clip(_LARGE_CORPUS // self.problem.spans.size, 1, _CV_FOLDS))
        if self.problem.spans.size < _LARGE_CORPUS:
            rate = _best_setting(_RATE_GRID, partial(self._f1_at_rate, schedule, fold_count))
            schedule = schedule._replace(rate=rate)
        scores = self._out_of_fold_scores(fold_count, partial(self._final_weights, schedule), "testing")
        self.progress("training on the whole corpus")
        return self._tune_reject_bias(self._final_weights(schedule), scores, fold_count)

    def train_for_stacking(self) -> TunedModel:
        """Train a model that another builds on, so that its out-of-fold predictions cover the whole corpus."""
        return self._tune_reject_bias(*self._fit_with_out_of_fold_scores(), _CV_FOLDS)

    def train_for_recall(self) -> TunedModel:
        """Train a filter that keeps 98% of the gold spans.

        Lowers the score of `reject` until that share is accepted in out-of-fold predictions. Precision is left to the
        next phase, which cannot recover what this one drops.
        """
        weights, scores = self._fit_with_out_of_fold_scores()
        reject_margins = (scores[:, 0] - scores[:, 1:].max(axis=1))[self.problem.gold_labels > 0]
        reject_bias = round(float(np.quantile(reject_margins, _TARGET_RECALL)), 2) + 0.01
        return self._with_reject_bias(weights, scores, _CV_FOLDS, reject_bias)

    def _fit_with_out_of_fold_scores(self) -> tuple[Floats, Floats]:
        """Return the weights, and out-of-fold scores for the whole corpus. To save time, pruning is done only once."""
        self.progress("training on the whole corpus")
        schedule = self._default_schedule()
        pruned, weights = self._fit_and_prune(schedule, None)
        return weights, self._out_of_fold_scores(
            _CV_FOLDS, lambda training: pruned.fit(schedule, self.seed, training).weights, "tagging"
        )

    def _default_schedule(self) -> Schedule:
        epochs = np.clip(_TARGET_STEPS // len(self.problem.clusters), _MIN_EPOCHS, _MAX_EPOCHS)
        return Schedule(int(epochs), _RATE_GRID[0])

    def _f1_at_rate(self, schedule: Schedule, fold_count: int, rate: float) -> float:
        def train(training: Mask) -> Floats:
            return self.problem.fit(schedule._replace(rate=rate), self.seed, training).weights

        return self._f1(self._out_of_fold_scores(fold_count, train, f"trying the rate {rate} on"), fold_count)

    def _fit_and_prune(self, schedule: Schedule, training: Mask | None) -> tuple[SpanProblem, Floats]:
        problem = self.problem
        fit = problem.fit(schedule, self.seed, training)
        for rules in (multiple * self.rules for multiple in _PRUNING_STEPS):
            problem = problem.pruned(fit, rules, int(_TEMPLATES_PER_ROOT * rules**0.5))
            fit = problem.fit(schedule, self.seed, training)
        return problem, round_weights(fit.weights)

    def _final_weights(self, schedule: Schedule, training: Mask | None = None) -> Floats:
        return self._fit_and_prune(schedule, training)[1]

    def _out_of_fold_scores(self, fold_count: int, train: Callable[[Mask], Floats], activity: str) -> Floats:
        """Score the candidates of each of the first `fold_count` folds, by weights trained on all the others."""
        problem, fold_of = self.problem, self.folds % _CV_FOLDS
        scores = np.zeros((problem.spans.size, len(problem.labels) + 1))
        for fold in range(fold_count):
            self.progress(f"{activity} held-out fold {fold + 1} of {fold_count}")
            own = fold_of[problem.spans.start] == fold
            scores[own] = problem.scores(train(fold_of != fold))[own]
        return scores

    def _f1(self, scores: Floats, fold_count: int) -> float:
        scored = self.is_gold & (self.folds % _CV_FOLDS < fold_count)
        gold, found = self.problem.tokens.entities(), self.problem.decode(scores)
        return score(gold.at(scored[gold.start]), found.at(scored[found.start])).entities.f1

    def _tune_reject_bias(self, weights: Floats, scores: Floats, fold_count: int) -> TunedModel:
        is_reject = np.arange(scores.shape[1]) == 0
        reject_bias = _best_setting(_REJECT_BIAS_GRID, lambda bias: self._f1(scores - bias * is_reject, fold_count))
        return self._with_reject_bias(weights, scores, fold_count, reject_bias)

    def _with_reject_bias(self, weights: Floats, scores: Floats, fold_count: int, reject_bias: float) -> TunedModel:
        weights[0, 0] = round(weights[0, 0] - reject_bias, 2)
        scores[:, 0] -= reject_bias
        return TunedModel(weights, self.problem.decode(scores), self._f1(scores, fold_count))


def _best_setting(grid: tuple[float, ...], f1: Callable[[float], float]) -> float:
    """Return the value with the best F1. The default, which is the first, gets a head start."""
    return max(grid, key=lambda value: f1(value) + (_MIN_F1_GAIN if value == grid[0] else 0.0))
