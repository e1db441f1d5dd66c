"""Grows a tree as C4.5 does (Quinlan 1993): the best gain ratio among the tests of at least average gain."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints
from rulenerc.features.feature import OUT, Feature
from rulenerc.features.table import Coded
from rulenerc.learn.classic.c45 import splits
from rulenerc.learn.classic.c45.splits import NO_BRANCH, TINY, UNKNOWN
from rulenerc.learn.classic.examples import Examples
from rulenerc.learn.classic.recipe import Hyperparameters

_DEEPEST = 140  # a grammar nests 150 levels
_MANY_VALUES = 0.3  # of the rows; such a column's gain stays out of the average
SLACK = 1e-3


class Cases(NamedTuple):
    """A row whose value was unknown at a test above has only part of its weight."""

    rows: Ints
    weights: Floats


class Question(NamedTuple):
    """The sorted `codes` take their `branches`, and others take `rest`. Without codes each value has its branch."""

    column: int
    codes: Ints | None = None
    branches: Ints = np.zeros(0, np.int32)
    rest: int = NO_BRANCH

    def answers(self, codes: Ints) -> Ints:
        if self.codes is None:
            return codes
        places = self.codes.searchsorted(codes)
        return np.where(
            self.codes.take(places, mode="clip") == codes, self.branches.take(places, mode="clip"), self.rest
        )


class Tree(NamedTuple):
    counts: Floats
    question: Question | None = None
    children: Mapping[int, Tree] = {}


class Grower:
    def __init__(self, examples: Examples, tuning: Hyperparameters) -> None:
        self.columns = list(examples.cells)
        ordered = [_in_order(column, cells) for column, cells in examples.cells.items()]
        self.values = [values for _, values in ordered]
        self._codes = np.array([codes for codes, _ in ordered], np.int32)
        for number, (column, values) in enumerate(zip(self.columns, self.values, strict=True)):
            if examples.is_unknown(column) and OUT in values:
                self._codes[number, self._codes[number] == values.index(OUT)] = UNKNOWN
        self._labels, self._classes = examples.labels.codes, len(examples.labels.values)
        self._least = tuning.min_cases
        nominal = splits.SUBSETS if tuning.subsets else splits.EACH_VALUE
        self._kinds = np.array([splits.THRESHOLD if column.numeric else nominal for column in self.columns], np.int32)
        self._widths = np.array(list(map(len, self.values)), np.int32)
        few = (self._widths < _MANY_VALUES * examples.size) | (self._kinds != splits.EACH_VALUE)
        self._averaged = few | ~few.any()
        widest, kinds = int(self._widths.max()) + 2, max(splits.MAX_SEPARATE, splits.SHARES * self._classes) + 1
        self._places, self._present, self._branches = np.full((3, widest), UNKNOWN, np.int32)
        self._room = (
            np.empty(2 * widest * self._classes), np.zeros(2 * kinds, np.int32), np.empty(min(widest, kinds) ** 2),
            np.zeros(2),
        )  # fmt: skip
        self._gains, self._ratios = np.empty((2, len(self.columns)))
        self.everything = Cases(np.arange(examples.size, dtype=np.int32), np.ones(examples.size))

    def grown(self, cases: Cases, depth: int = 0) -> Tree:
        counts = self.counted(cases)
        total = counts.sum()
        settled = total < 2 * self._least - TINY or total - counts.max() < TINY or depth == _DEEPEST
        if settled or not (question := self._best_question(cases)):
            return Tree(counts)
        children = {branch: self.grown(part, depth + 1) for branch, part in self.parted(cases, question)}
        return Tree(counts, question, children)

    def counted(self, cases: Cases) -> Floats:
        return np.bincount(self._labels[cases.rows], cases.weights, self._classes).astype(np.float64, copy=False)

    def parted(self, cases: Cases, question: Question) -> list[tuple[int, Cases]]:
        """The branches that get cases. One with an unknown value goes down each, in proportion to the others."""
        codes = self._codes[question.column].take(cases.rows)
        known, unknown = np.flatnonzero(codes != UNKNOWN), np.flatnonzero(codes == UNKNOWN)
        answers = question.answers(codes[known])
        order = answers.argsort(kind="stable")
        branches, starts = np.unique(answers[order], return_index=True)
        known_weight, parts = cases.weights[known].sum(), []
        for branch, own in zip(branches.tolist(), np.split(known[order], starts[1:]), strict=False):
            rows, weights = cases.rows[own], cases.weights[own]
            if len(unknown):
                rows = np.concatenate((rows, cases.rows[unknown]))
                weights = np.concatenate((weights, cases.weights[unknown] * (weights.sum() / known_weight)))
            parts.append((branch, Cases(rows, weights)))
        return parts  # a generator would hold the arrays above at every level of a deep tree

    def _rate(self, cases: Cases, first: int, end: int) -> int:
        return splits.rate_columns(
            self._codes, len(self._labels), self._kinds, self._widths, first, end, self._labels, self._classes,
            self._least, cases.rows, cases.weights, len(cases.rows), self._places, self._present, self._branches,
            *self._room, self._gains, self._ratios,
        )  # fmt: skip

    def _best_question(self, cases: Cases) -> Question | None:
        self._rate(cases, 0, len(self.columns))
        gains = self._gains[self._averaged & (self._gains >= 0)]
        if not len(gains):
            return None
        ratios = np.where(self._gains >= gains.mean() - SLACK, self._ratios, 0.0)
        column = int((ratios >= ratios.max() - TINY).argmax())
        if ratios[column] < TINY:
            return None
        if self._kinds[column] == splits.EACH_VALUE:
            return Question(column)
        count = self._rate(cases, column, column + 1)
        return self._subsets(column, count, cases) if self._kinds[column] == splits.SUBSETS else self._threshold(column)

    def _subsets(self, column: int, count: int, cases: Cases) -> Question:
        """Values that the node has not met go with its rare ones, or else with most cases."""
        order = self._present[:count].argsort()
        question = Question(column, self._present[order], self._branches[order], int(self._branches[count]))
        if question.rest != NO_BRANCH:
            return question
        return question._replace(rest=max(self.parted(cases, question), key=lambda part: part[1].weights.sum())[0])

    def _threshold(self, column: int) -> Question:
        """The largest value of the whole table that does not pass the midpoint."""
        numbers = np.array(list(map(number_of, self.values[column])))
        below = np.flatnonzero(numbers <= numbers[self._branches[:2]].mean()).astype(np.int32)
        return Question(column, below, np.zeros_like(below), 1)


def number_of(value: str) -> int:
    return 0 if value == OUT else int(value)


def _in_order(column: Feature, cells: Coded) -> Coded:
    if not column.numeric:
        return cells
    values = sorted(cells.values, key=number_of)
    return Coded(np.array(list(map(values.index, cells.values)), np.int32).take(cells.codes), tuple(values))
