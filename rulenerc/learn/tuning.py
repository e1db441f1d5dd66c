"""Trains a span model within a budget of rules, with its settings chosen on held-back folds."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.learn.span_model import Problem, Schedule, best_features, tidied
from rulenerc.native.kernel import Floats, Ints, Mask

_PARTS = 5
_ENOUGH_HELD_BACK = 5000  # entities; a large corpus need not hold back every part in turn
_ENOUGH_STEPS, _FEWEST_EPOCHS, _MOST_EPOCHS = 80_000, 6, 20
_RATES = (0.1, 0.05, 0.2)
_LEANINGS = (0.5, 0.0, 0.25, 0.75, 1.0, 1.5, -0.5)  # weight taken from `reject`; ties go to the earlier
_PRUNING_STEPS = (3, 1)  # multiples of the budget


class Tuned(NamedTuple):
    weights: Floats
    held_back: Spans  # what models that never saw a part find in it
    f1: float


class Trainer(NamedTuple):
    """`folds` is by token, and only the tokens in `judged` are held back and scored."""

    problem: Problem
    folds: Ints
    judged: Mask
    rules: int
    seed: int
    progress: Callable[[str], None]

    def tuned(self, everywhere: bool = False) -> Tuned:
        """With `everywhere`, the held-back result covers the whole corpus."""
        problem, parts, entities = self.problem, self.folds % _PARTS, self.problem.tokens.entities()
        entities = entities.at(self.judged[entities.start])
        sizes = np.bincount(parts[entities.start], minlength=_PARTS)
        enough = min(_PARTS, int(sizes.cumsum().searchsorted(_ENOUGH_HELD_BACK)) + 1)
        tried = self.judged & (parts < enough)

        def f1(sums: Floats) -> float:
            found = problem.decoded(sums)
            return score(entities.at(tried[entities.start]), found.at(tried[found.start])).entities.f1

        def held_back(count: int, train: Callable[[Mask], Floats]) -> Floats:
            sums = np.zeros((problem.spans.size, len(problem.labels) + 1))
            for part in range(count):
                own = parts[problem.spans.start] == part
                sums[own] = problem.sums(train(parts != part))[own]
            return sums

        def rated(schedule: Schedule) -> float:
            self.progress(f"trying a rate of {schedule.rate}")
            return f1(held_back(enough, lambda among: problem.fit(schedule, self.seed, among).weights))

        epochs = int(np.clip(_ENOUGH_STEPS // len(problem.clusters), _FEWEST_EPOCHS, _MOST_EPOCHS))
        schedule = Schedule(epochs, _RATES[0])
        if not everywhere:
            schedule = max((Schedule(epochs, rate) for rate in _RATES), key=rated)
        self.progress("testing on held-back folds")
        sums = held_back(_PARTS if everywhere else enough, lambda among: self._pruned(schedule, among))
        leaning = max(_LEANINGS, key=lambda leaning: f1(_leant(sums, leaning)))
        self.progress("training on the whole corpus")
        weights = self._pruned(schedule, None)
        weights[0, 0] = round(weights[0, 0] - leaning, 2)
        sums = _leant(sums, leaning)
        return Tuned(weights, problem.decoded(sums), f1(sums))

    def _pruned(self, schedule: Schedule, among: Mask | None) -> Floats:
        problem = self.problem
        fit = problem.fit(schedule, self.seed, among)
        for multiple in _PRUNING_STEPS:
            if multiple * self.rules < problem.size:
                problem = problem.keeping(best_features(fit, multiple * self.rules))
                fit = problem.fit(schedule, self.seed, among)
        return tidied(fit.weights)


def _leant(sums: Floats, leaning: float) -> Floats:
    leant: Floats = sums - leaning * (np.arange(sums.shape[1]) == 0)
    return leant
