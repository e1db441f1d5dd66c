"""Grows a tree as C4.5 does (Quinlan 1993).

At each node, `splits.py` rates one test for each feature. Among the tests of at least average gain, the one with the
best gain ratio is chosen. Growth stops at a node that is pure or has too few cases.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints
from rulenerc.features.feature import OUT, Feature
from rulenerc.features.table import CodedValues
from rulenerc.learn.classic.c45 import splits
from rulenerc.learn.classic.c45.splits import EPSILON, NO_BRANCH, UNKNOWN, Cases, Ratings, SplitBuffers, TrainingData
from rulenerc.learn.classic.examples import Examples, Hyperparameters

_MAX_DEPTH = 140  # a grammar nests 150 levels
_MANY_VALUES = 0.3  # a feature with this many values for each row stays out of the average gain
TOLERANCE = 1e-3


class NodeTest(NamedTuple):
    """The test at a node, on the feature with the index `feature`.

    The values in the sorted `codes` take the corresponding `branches`, and all others take `rest`. Without `codes`,
    each value has a branch of its own, numbered by its code.
    """

    feature: int
    codes: Ints | None = None
    branches: Ints = np.zeros(0, np.int32)
    rest: int = NO_BRANCH

    def branches_of(self, codes: Ints) -> Ints:
        """Return the branch that each of the coded values takes."""
        if self.codes is None:
            return codes
        indexes = self.codes.searchsorted(codes)
        return np.where(
            self.codes.take(indexes, mode="clip") == codes, self.branches.take(indexes, mode="clip"), self.rest
        )


class GrownTree(NamedTuple):
    """A tree over coded values, with the weight of each class in `counts`. A leaf has no test."""

    counts: Floats
    test: NodeTest | None = None
    children: Mapping[int, GrownTree] = {}


class TreeGrower:
    """Grows trees on one table, and splits sets of its rows for the pruner."""

    def __init__(self, examples: Examples, hyperparameters: Hyperparameters) -> None:
        self.features = list(examples.cells)
        ordered = [_in_order(feature, cells) for feature, cells in examples.cells.items()]
        self.values = [values for _, values in ordered]
        codes = np.array([codes for codes, _ in ordered], np.int32)
        for number, (feature, values) in enumerate(zip(self.features, self.values, strict=True)):
            if examples.is_unknown(feature) and OUT in values:
                codes[number, codes[number] == values.index(OUT)] = UNKNOWN
        nominal = splits.SUBSETS if hyperparameters.subsets else splits.EACH_VALUE
        kinds = np.array([splits.THRESHOLD if feature.numeric else nominal for feature in self.features], np.int32)
        value_counts = np.array(list(map(len, self.values)), np.int32)
        labels, classes = examples.labels.codes, len(examples.labels.values)
        self._data = TrainingData(codes, examples.size, kinds, value_counts, labels, classes, hyperparameters.min_cases)
        self._buffers = _allocate_buffers(int(value_counts.max()), classes)
        self._ratings = Ratings(*np.empty((2, len(self.features))))
        has_few_values = (value_counts < _MANY_VALUES * examples.size) | (kinds != splits.EACH_VALUE)
        self._in_average = has_few_values if has_few_values.any() else np.ones_like(has_few_values)
        self.all_cases = Cases(np.arange(examples.size, dtype=np.int32), np.ones(examples.size))

    def grow(self, cases: Cases, depth: int = 0) -> GrownTree:
        """Return the unpruned tree for these cases."""
        counts = self.class_counts(cases)
        total = counts.sum()
        is_leaf = total < 2 * self._data.min_cases - EPSILON or total - counts.max() < EPSILON or depth == _MAX_DEPTH
        if is_leaf or not (test := self._best_test(cases)):
            return GrownTree(counts)
        children = {branch: self.grow(part, depth + 1) for branch, part in self.split_cases(cases, test)}
        return GrownTree(counts, test, children)

    def class_counts(self, cases: Cases) -> Floats:
        """Return the total weight of each class among the cases."""
        counts = np.bincount(self._data.labels[cases.rows], cases.weights, self._data.classes)
        return counts.astype(np.float64, copy=False)

    def split_cases(self, cases: Cases, test: NodeTest) -> list[tuple[int, Cases]]:
        """Return each branch that gets cases, with those cases.

        A case with an unknown value goes down every branch, with a weight in proportion to the known cases there.
        """
        codes = self._data.codes[test.feature].take(cases.rows)
        known, unknown = np.flatnonzero(codes != UNKNOWN), np.flatnonzero(codes == UNKNOWN)
        taken = test.branches_of(codes[known])
        order = taken.argsort(kind="stable")
        branches, starts = np.unique(taken[order], return_index=True)
        known_weight, parts = cases.weights[known].sum(), []
        for branch, own in zip(branches.tolist(), np.split(known[order], starts[1:]), strict=False):
            rows, weights = cases.rows[own], cases.weights[own]
            if len(unknown):
                rows = np.concatenate((rows, cases.rows[unknown]))
                weights = np.concatenate((weights, cases.weights[unknown] * (weights.sum() / known_weight)))
            parts.append((branch, Cases(rows, weights)))
        return parts  # a generator would hold the arrays above at every level of a deep tree

    def _rate(self, cases: Cases, first: int, end: int) -> int:
        return splits.rate_features(self._data, cases, len(cases.rows), first, end, self._buffers, self._ratings)

    def _best_test(self, cases: Cases) -> NodeTest | None:
        self._rate(cases, 0, len(self.features))
        gains = self._ratings.gains[self._in_average & (self._ratings.gains >= 0)]
        if not len(gains):
            return None
        ratios = np.where(self._ratings.gains >= gains.mean() - TOLERANCE, self._ratings.ratios, 0.0)
        feature = int((ratios >= ratios.max() - EPSILON).argmax())
        if ratios[feature] < EPSILON:
            return None
        if self._data.kinds[feature] == splits.EACH_VALUE:
            return NodeTest(feature)
        count = self._rate(cases, feature, feature + 1)  # again, so that the buffers describe this feature's test
        if self._data.kinds[feature] == splits.SUBSETS:
            return self._subsets(feature, count, cases)
        return self._threshold(feature)

    def _subsets(self, feature: int, count: int, cases: Cases) -> NodeTest:
        """Build a test on subsets. Values unseen at the node go with its rare ones, or else with most cases."""
        codes, branches = self._buffers.code_of_row, self._buffers.branches
        order = codes[:count].argsort()
        test = NodeTest(feature, codes[order], branches[order], rest=int(branches[count]))
        if test.rest != NO_BRANCH:
            return test
        return test._replace(rest=max(self.split_cases(cases, test), key=lambda part: part[1].weights.sum())[0])

    def _threshold(self, feature: int) -> NodeTest:
        """Build a test on a threshold, which is the table's largest value that does not exceed the midpoint."""
        numbers = np.array(list(map(number_of, self.values[feature])))
        below = np.flatnonzero(numbers <= numbers[self._buffers.branches[:2]].mean()).astype(np.int32)
        return NodeTest(feature, below, np.zeros_like(below), 1)


def _allocate_buffers(max_values: int, classes: int) -> SplitBuffers:
    rows = max_values + 2
    max_subsets = max(splits.MAX_SEPARATE_VALUES, splits.SHARE_BUCKETS * classes) + 1
    return SplitBuffers(
        row_of_code=np.full(rows, UNKNOWN, np.int32),
        code_of_row=np.full(rows, UNKNOWN, np.int32),
        branches=np.full(rows, NO_BRANCH, np.int32),
        counts=np.empty(2 * rows * classes),
        parents=np.zeros(2 * max_subsets, np.int32),
        losses=np.empty(min(rows, max_subsets) ** 2),
        rating=np.zeros(2),
    )


def number_of(value: str) -> int:
    """Return a numeric feature's value as a number. An empty position is 0."""
    return 0 if value == OUT else int(value)


def _in_order(feature: Feature, cells: CodedValues) -> CodedValues:
    """Recode a numeric column so that the codes follow the order of the numbers."""
    if not feature.numeric:
        return cells
    values = sorted(cells.values, key=number_of)
    return CodedValues(np.array(list(map(values.index, cells.values)), np.int32).take(cells.codes), tuple(values))
