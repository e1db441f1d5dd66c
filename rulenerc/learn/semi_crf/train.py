"""Trains a span model within a budget of rules, with its settings chosen on held-back folds."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.learn.semi_crf.model import Problem, Schedule, tidied
from rulenerc.learn.settings import Progress

_PARTS = 5
_PLENTY = 75_000  # candidates; a larger corpus holds back one part only, and has no use for a tuned rate
_ENOUGH_STEPS, _MIN_EPOCHS, _MAX_EPOCHS = 60_000, 5, 15
_RATES = (0.1, 0.05)
_LEANINGS = (0.5, 0.0, 1.0, -0.5, 1.5)  # weight taken from `reject`
_NEARLY_ALL = 0.98
_CLEAR_GAIN = 0.002  # in F1, without which the first, usual setting stays
_TEMPLATES_BY_ROOT = 6  # tables and conditions, for the square root of the rules
_PRUNING_STEPS = (3, 1)  # multiples of the budget


class Tuned(NamedTuple):
    weights: Floats
    held_back: Spans  # what models that did not learn from a part find in it
    f1: float


class Trainer(NamedTuple):
    """`folds` is by token, and only the tokens in `judged` are scored."""

    problem: Problem
    folds: Ints
    judged: Mask
    rules: int
    seed: int
    progress: Progress

    def tuned(self) -> Tuned:
        if not self.judged.all():  # the teacher has seen every fold, so none can be held back from its student
            self.progress("training on the corpus and the teacher's labels")
            return Tuned(self._pruned(self._usual(), None)[1], Spans.none(), math.nan)
        schedule, parts = self._usual(), int(np.clip(_PLENTY // self.problem.spans.size, 1, _PARTS))
        if self.problem.spans.size < _PLENTY:
            schedule = schedule._replace(rate=_best(_RATES, partial(self._rated, schedule, parts)))
        sums = self._held_back(parts, lambda among: self._pruned(schedule, among)[1], "testing")
        self.progress("training on the whole corpus")
        return self._leaning_best(self._pruned(schedule, None)[1], sums, parts)

    def cross_validated(self) -> Tuned:
        """For a model that another builds on: its held-back result covers the corpus."""
        return self._leaning_best(*self._everywhere(), _PARTS)

    def lenient(self) -> Tuned:
        """Like `cross_validated`, but leaning so far that nearly every right span passes."""
        weights, sums = self._everywhere()
        shortfalls = (sums[:, 0] - sums[:, 1:].max(axis=1))[self.problem.truth > 0]
        return self._leant(weights, sums, _PARTS, round(float(np.quantile(shortfalls, _NEARLY_ALL)), 2) + 0.01)

    def _everywhere(self) -> tuple[Floats, Floats]:
        """The weights, and held-back sums for the whole corpus. The rules are chosen only once, which is quicker."""
        self.progress("training on the whole corpus")
        schedule = self._usual()
        pruned, weights = self._pruned(schedule, None)
        return weights, self._held_back(_PARTS, lambda among: pruned.fit(schedule, self.seed, among).weights, "tagging")

    def _usual(self) -> Schedule:
        epochs = np.clip(_ENOUGH_STEPS // len(self.problem.clusters), _MIN_EPOCHS, _MAX_EPOCHS)
        return Schedule(int(epochs), _RATES[0])

    def _rated(self, schedule: Schedule, parts: int, rate: float) -> float:
        fit = partial(self.problem.fit, schedule._replace(rate=rate), self.seed)
        return self._f1(self._held_back(parts, lambda among: fit(among).weights, f"trying the rate {rate} on"), parts)

    def _pruned(self, schedule: Schedule, among: Mask | None) -> tuple[Problem, Floats]:
        problem = self.problem
        fit = problem.fit(schedule, self.seed, among)
        for rules in (multiple * self.rules for multiple in _PRUNING_STEPS):
            problem = problem.best(fit, rules, int(_TEMPLATES_BY_ROOT * rules**0.5))
            fit = problem.fit(schedule, self.seed, among)
        return problem, tidied(fit.weights)

    def _held_back(self, parts: int, train: Callable[[Mask], Floats], doing: str) -> Floats:
        problem, part_of = self.problem, self.folds % _PARTS
        sums = np.zeros((problem.spans.size, len(problem.labels) + 1))
        for part in range(parts):
            self.progress(f"{doing} held-back part {part + 1} of {parts}")
            own = part_of[problem.spans.start] == part
            sums[own] = problem.sums(train(part_of != part))[own]
        return sums

    def _f1(self, sums: Floats, parts: int) -> float:
        scored = self.judged & (self.folds % _PARTS < parts)
        gold, found = self.problem.tokens.entities(), self.problem.decoded(sums)
        return score(gold.at(scored[gold.start]), found.at(scored[found.start])).entities.f1

    def _leaning_best(self, weights: Floats, sums: Floats, parts: int) -> Tuned:
        rejecting = np.arange(sums.shape[1]) == 0
        leaning = _best(_LEANINGS, lambda leaning: self._f1(sums - leaning * rejecting, parts))
        return self._leant(weights, sums, parts, leaning)

    def _leant(self, weights: Floats, sums: Floats, parts: int, leaning: float) -> Tuned:
        weights[0, 0] = round(weights[0, 0] - leaning, 2)
        sums[:, 0] -= leaning
        return Tuned(weights, self.problem.decoded(sums), self._f1(sums, parts))


def _best(settings: tuple[float, ...], f1: Callable[[float], float]) -> float:
    return max(settings, key=lambda setting: f1(setting) + _CLEAR_GAIN * (setting == settings[0]))
