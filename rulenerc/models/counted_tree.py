"""Trees of the C4.5 family, which keep class counts and send an unknown value down every branch.

Only an empty position is ever unknown. Where a tree meets one, the grammar adds up the class
proportions of the leaves below, each weighted by its share of the training cases.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rulenerc.diagnostics import error
from rulenerc.features.feature import ANYTHING, OUTSIDE, Feature, FeatureTest, ValueSet
from rulenerc.models.model import Branch, Leaf, Node, Score, Split, Sum, Weights
from rulenerc.models.path_facts import PathFacts

_Part = TypeVar("_Part")
Vector = NDArray[np.float64]
MAX_UNFOLDED = 100_000


@dataclass
class Counted:
    """`counts` has the weight of each class. A value that no branch takes makes the node act as a leaf."""

    counts: Vector
    feature: Feature | None = None
    branches: list[tuple[ValueSet, Counted]] = field(default_factory=list)
    # Values near a soft threshold, each with the share of it that every branch takes.
    shared: list[tuple[ValueSet, Sequence[float]]] = field(default_factory=list)
    # The share of an unknown value that each branch takes, if that is not its share of the cases.
    unknown_shares: Sequence[float] | None = None

    @property
    def cases(self) -> float:
        return float(self.counts.sum())


@dataclass(frozen=True, eq=False)
class _Blend:
    """A constant and some choices to be summed. A vector has the class proportions, then the number of cases."""

    constant: Vector
    choices: tuple[tuple[Feature, tuple[tuple[ValueSet, _Blend], ...]], ...] = ()


@dataclass(frozen=True)
class Classifier:
    """`labels` name the counts. Of tied classes, `preferred` wins if it is among them, else the earliest."""

    labels: Sequence[str]
    is_unknown: Callable[[Feature], bool] = lambda _: False
    preferred: int = 0
    empty: float = 1e-4  # C5.0 takes a node with fewer cases for empty
    tie_margin: float = 0.0  # where proportions are summed, each class starts this far ahead of the next
    _steps: Iterator[int] = field(default_factory=count, init=False, compare=False)

    @property
    def ranked_labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.labels[self.preferred], *self.labels]))

    def deciding(self, root: Counted) -> Node:
        def at_leaf(node: Counted, cases: float) -> Node:
            best = self._winner(node.counts)
            return Leaf(self.labels[best], cases, cases and cases - float(node.counts[best]))

        return self._resolve(root, root, PathFacts(), at_leaf, self._summed)

    def probabilities(self, root: Counted, laplace: bool = False) -> Node:
        """The tree adds its class proportions, unrounded so that the sums over several trees tie where Weka's do."""

        def at_leaf(node: Counted, cases: float) -> Node:
            shares = (node.counts + laplace) / (node.cases + laplace * len(self.labels))
            return Score(self._weights(shares, float), cases)

        return self._resolve(root, root, PathFacts(), at_leaf, lambda blend, _: self._scores(blend, float))

    def voting(self, root: Counted) -> Node:
        """The tree adds C5.0's confidence to the class that it predicts."""
        priors = root.counts / root.cases

        def vote(vector: Vector, support: float | None = None) -> Node:
            best = self._winner(vector[:-1])
            confidence = (vector[-1] * vector[best] + priors[best]) / (vector[-1] + 1)
            return Score(((self.labels[best], _short(confidence)),), support)

        def multiplied(blend: _Blend, known: PathFacts) -> Node:
            self._spend()
            if not blend.choices:
                return vote(blend.constant)
            (feature, cells), *rest = blend.choices
            return _split(
                feature,
                [
                    (values, multiplied(_added([_Blend(blend.constant, tuple(rest)), part]), inner))
                    for values, part, inner in _reachable(feature, cells, known)
                ],
            )

        return self._resolve(root, root, PathFacts(), lambda node, cases: vote(_vector(node), cases), multiplied)

    def _resolve(
        self,
        node: Counted,
        parent: Counted,
        known: PathFacts,
        at_leaf: Callable[[Counted, float], Node],
        at_unknown: Callable[[_Blend, PathFacts], Node],
    ) -> Node:
        if node.cases < self.empty:
            return at_leaf(parent, 0.0)
        if node.feature is None:
            return at_leaf(node, node.cases)
        cells = []
        for values, target, inner in _reachable(node.feature, self._cells(node, node.feature), known):
            if isinstance(target, Counted):
                cells.append((values, self._resolve(target, node, inner, at_leaf, at_unknown)))
            else:
                cells.append((values, at_unknown(self._follow(node, target, 1.0, inner), inner)))
        return _split(node.feature, cells)

    def _cells(self, node: Counted, feature: Feature) -> list[tuple[ValueSet, Counted | Sequence[float]]]:
        """Where values lead: to a branch, or to a share of each. Values without a branch lead to an empty leaf."""
        shares = [child.cases / node.cases * (child.cases >= self.empty) for _, child in node.branches]
        unknown = [(OUTSIDE, node.unknown_shares or shares)] if self.is_unknown(feature) else []
        return [*unknown, *node.shared, *node.branches, (ANYTHING, Counted(np.zeros_like(node.counts)))]

    def _follow(self, node: Counted, target: Counted | Sequence[float], share: float, known: PathFacts) -> _Blend:
        if isinstance(target, Counted):
            return self._blend(target, node, share, known)
        taken = ((child, share * part) for (_, child), part in zip(node.branches, target, strict=True) if part)
        return _added([self._blend(child, node, part, known) for child, part in taken])

    def _blend(self, node: Counted, parent: Counted, share: float, known: PathFacts) -> _Blend:
        self._spend()
        if node.feature is None or node.cases < self.empty:
            return _Blend(share * _vector(parent if node.cases < self.empty else node))
        cells = tuple(
            (values, self._follow(node, target, share, inner))
            for values, target, inner in _reachable(node.feature, self._cells(node, node.feature), known)
        )
        return cells[0][1] if len(cells) == 1 else _Blend(np.zeros(len(self.labels) + 1), ((node.feature, cells),))

    def _spend(self) -> None:
        if next(self._steps) > MAX_UNFOLDED:
            raise error(
                f"with unknown values or soft thresholds, a tree unfolds into more than {MAX_UNFOLDED:,} branches",
                hint="train without boosting or soft thresholds, or on a table written without --outside unknown",
            )

    def _summed(self, blend: _Blend, _: PathFacts) -> Node:
        """A verdict where one class wins whatever the remaining tests say, else the sum itself."""
        if not blend.choices:
            return Leaf(self.labels[self._winner(blend.constant[:-1])])
        margins = _least_margins(blend) + np.eye(len(self.labels))
        certain = np.flatnonzero(margins.min(axis=1) > 1e-6)
        if len(certain):
            return Leaf(self.labels[certain[0]])
        scores = self._scores(blend, _short)
        if not self.tie_margin:
            return scores
        leads = self._weights(np.arange(len(self.labels), dtype=np.float64)[::-1] * self.tie_margin, _short)
        return Sum((Score(leads, note="ties go to the earlier class"), scores))

    def _weights(self, shares: Vector, rounded: Callable[[float], float]) -> Weights:
        return tuple((label, rounded(share)) for label, share in zip(self.labels, shares, strict=False) if share > 0)

    def _scores(self, blend: _Blend, rounded: Callable[[float], float]) -> Node:
        weights = self._weights(blend.constant, rounded)
        splits = [
            _split(feature, [(values, self._scores(part, rounded)) for values, part in cells])
            for feature, cells in blend.choices
        ]
        parts = [Score(weights), *splits] if weights else splits
        return parts[0] if len(parts) == 1 else Sum(tuple(parts))

    def _winner(self, weights: Vector) -> int:
        tied = np.flatnonzero(weights >= weights.max() * (1 - 1e-9))
        return self.preferred if self.preferred in tied else int(tied[0])


def _reachable(
    feature: Feature, cells: Sequence[tuple[ValueSet, _Part]], known: PathFacts
) -> list[tuple[ValueSet, _Part, PathFacts]]:
    shares = zip(known.possible(feature).shared_among(values for values, _ in cells), cells, strict=True)
    return [(taken, part, known.given(FeatureTest(feature, taken))) for taken, (_, part) in shares if taken]


def _split(feature: Feature, cells: list[tuple[ValueSet, Node]]) -> Node:
    branches = tuple(Branch((FeatureTest(feature, values),), node) for values, node in cells[:-1])
    return Split(branches, cells[-1][1]) if branches else cells[-1][1]


def _vector(node: Counted) -> Vector:
    return np.append(node.counts / node.cases, node.cases)


def _added(blends: list[_Blend]) -> _Blend:
    constant = np.sum([blend.constant for blend in blends], axis=0)
    return _Blend(constant, tuple(choice for blend in blends for choice in blend.choices))


def _least_margins(blend: _Blend) -> Vector:
    """A lower bound on how far each class leads each other one."""
    margins: Vector = np.subtract.outer(blend.constant[:-1], blend.constant[:-1])
    for _, cells in blend.choices:
        margins += np.min([_least_margins(part) for _, part in cells], axis=0)
    return margins


def _short(weight: float) -> float:
    """The tools count in single precision, so more digits would be noise."""
    return float(f"{weight:.8g}")
