"""Converts trees of the C4.5 family, which keep class counts and send an unknown value down every branch.

Only an empty position is ever unknown. Where a tree meets one, the grammar adds up the class proportions of the leaves
below, each weighted by its share of the training cases. If 30 cases went left and 10 right, an unknown value gets 0.75
of the left subtree's proportions and 0.25 of the right one's. Those subtrees may test other features, so such a sum is
kept as a `_Mixture` until it is written as scores.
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
class CountedNode:
    """A tree node with the weight of each class in `counts`. It acts as a leaf for a value that no branch takes."""

    counts: Vector
    feature: Feature | None = None
    branches: list[tuple[ValueSet, CountedNode]] = field(default_factory=list)
    # Values near a soft threshold, each with the share of it that every branch takes.
    shared: list[tuple[ValueSet, Sequence[float]]] = field(default_factory=list)
    # The share of an unknown value that each branch takes, if that is not its share of the cases.
    unknown_shares: Sequence[float] | None = None

    @property
    def cases(self) -> float:
        """Return the total weight of the training cases at the node."""
        return float(self.counts.sum())


@dataclass(frozen=True, eq=False)
class _Mixture:
    """A constant plus, for each of the `choices`, the mixture that the feature's value selects.

    A vector holds the class proportions, followed by the number of cases.
    """

    constant: Vector
    choices: tuple[tuple[Feature, tuple[tuple[ValueSet, _Mixture], ...]], ...] = ()


@dataclass(frozen=True)
class TreeConverter:
    """Turns a tree of `CountedNode`s into a model's nodes.

    `labels` name the counts. Of tied classes, `preferred` wins if it is among them, and otherwise the earliest.
    """

    labels: Sequence[str]
    is_unknown: Callable[[Feature], bool] = lambda _: False
    preferred: int = 0
    min_cases: float = 1e-4  # C5.0 treats a node with fewer cases as empty
    tie_margin: float = 0.0  # where proportions are summed, each class starts this far ahead of the next
    _steps: Iterator[int] = field(default_factory=count, init=False, compare=False)

    @property
    def ranked_labels(self) -> tuple[str, ...]:
        """Return the labels in the order in which they win ties."""
        return tuple(dict.fromkeys([self.labels[self.preferred], *self.labels]))

    def to_verdicts(self, root: CountedNode) -> Node:
        """Return a tree that predicts the best class."""

        def at_leaf(node: CountedNode, cases: float) -> Node:
            best = self._winner(node.counts)
            return Leaf(self.labels[best], cases, cases and cases - float(node.counts[best]))

        return self._resolve(root, root, PathFacts(), at_leaf, self._summed)

    def to_probabilities(self, root: CountedNode, laplace: bool = False) -> Node:
        """Return a tree that adds its class proportions as scores.

        They are not rounded, so that the sums over several trees tie where Weka's do.
        """

        def at_leaf(node: CountedNode, cases: float) -> Node:
            shares = (node.counts + laplace) / (node.cases + laplace * len(self.labels))
            return Score(self._weights(shares, float), cases)

        return self._resolve(root, root, PathFacts(), at_leaf, lambda mixture, _: self._scores(mixture, float))

    def to_votes(self, root: CountedNode) -> Node:
        """Return a tree that adds C5.0's confidence to the class that it predicts."""
        priors = root.counts / root.cases

        def vote(vector: Vector, support: float | None = None) -> Node:
            best = self._winner(vector[:-1])
            confidence = (vector[-1] * vector[best] + priors[best]) / (vector[-1] + 1)
            return Score(((self.labels[best], _to_single_precision(confidence)),), support)

        def multiplied(mixture: _Mixture, facts: PathFacts) -> Node:
            self._count_step()
            if not mixture.choices:
                return vote(mixture.constant)
            (feature, cells), *rest = mixture.choices
            return _split(
                feature,
                [
                    (values, multiplied(_added([_Mixture(mixture.constant, tuple(rest)), part]), inner))
                    for values, part, inner in _reachable(feature, cells, facts)
                ],
            )

        return self._resolve(root, root, PathFacts(), lambda node, cases: vote(_vector(node), cases), multiplied)

    def _resolve(
        self,
        node: CountedNode,
        parent: CountedNode,
        facts: PathFacts,
        at_leaf: Callable[[CountedNode, float], Node],
        at_unknown: Callable[[_Mixture, PathFacts], Node],
    ) -> Node:
        """Convert a subtree, with `at_leaf` for its leaves and `at_unknown` where a case is shared among branches."""
        if node.cases < self.min_cases:
            return at_leaf(parent, 0.0)
        if node.feature is None:
            return at_leaf(node, node.cases)
        cells = []
        for values, target, inner in _reachable(node.feature, self._cells(node, node.feature), facts):
            if isinstance(target, CountedNode):
                cells.append((values, self._resolve(target, node, inner, at_leaf, at_unknown)))
            else:
                cells.append((values, at_unknown(self._follow(node, target, 1.0, inner), inner)))
        return _split(node.feature, cells)

    def _cells(self, node: CountedNode, feature: Feature) -> list[tuple[ValueSet, CountedNode | Sequence[float]]]:
        """Return where each set of values leads: to one branch, or to a share of each.

        Values without a branch lead to an empty leaf.
        """
        shares = [child.cases / node.cases * (child.cases >= self.min_cases) for _, child in node.branches]
        unknown = [(OUTSIDE, node.unknown_shares or shares)] if self.is_unknown(feature) else []
        return [*unknown, *node.shared, *node.branches, (ANYTHING, CountedNode(np.zeros_like(node.counts)))]

    def _follow(
        self, node: CountedNode, target: CountedNode | Sequence[float], share: float, facts: PathFacts
    ) -> _Mixture:
        if isinstance(target, CountedNode):
            return self._mixture(target, node, share, facts)
        taken = ((child, share * part) for (_, child), part in zip(node.branches, target, strict=True) if part)
        return _added([self._mixture(child, node, part, facts) for child, part in taken])

    def _mixture(self, node: CountedNode, parent: CountedNode, share: float, facts: PathFacts) -> _Mixture:
        self._count_step()
        if node.feature is None or node.cases < self.min_cases:
            return _Mixture(share * _vector(parent if node.cases < self.min_cases else node))
        cells = tuple(
            (values, self._follow(node, target, share, inner))
            for values, target, inner in _reachable(node.feature, self._cells(node, node.feature), facts)
        )
        return cells[0][1] if len(cells) == 1 else _Mixture(np.zeros(len(self.labels) + 1), ((node.feature, cells),))

    def _count_step(self) -> None:
        if next(self._steps) > MAX_UNFOLDED:
            raise error(
                f"with unknown values or soft thresholds, a tree expands to more than {MAX_UNFOLDED:,} branches",
                hint="train without boosting or soft thresholds, or on a table written without --outside unknown",
            )

    def _summed(self, mixture: _Mixture, _: PathFacts) -> Node:
        """Return a verdict if one class wins whatever the remaining tests say, and otherwise the sum itself."""
        if not mixture.choices:
            return Leaf(self.labels[self._winner(mixture.constant[:-1])])
        margins = _min_margins(mixture) + np.eye(len(self.labels))
        certain = np.flatnonzero(margins.min(axis=1) > 1e-6)
        if len(certain):
            return Leaf(self.labels[certain[0]])
        scores = self._scores(mixture, _to_single_precision)
        if not self.tie_margin:
            return scores
        leads = self._weights(
            np.arange(len(self.labels), dtype=np.float64)[::-1] * self.tie_margin, _to_single_precision
        )
        return Sum((Score(leads, note="in a tie, the earlier label wins"), scores))

    def _weights(self, shares: Vector, rounded: Callable[[float], float]) -> Weights:
        return tuple((label, rounded(share)) for label, share in zip(self.labels, shares, strict=False) if share > 0)

    def _scores(self, mixture: _Mixture, rounded: Callable[[float], float]) -> Node:
        weights = self._weights(mixture.constant, rounded)
        splits = [
            _split(feature, [(values, self._scores(part, rounded)) for values, part in cells])
            for feature, cells in mixture.choices
        ]
        parts = [Score(weights), *splits] if weights else splits
        return parts[0] if len(parts) == 1 else Sum(tuple(parts))

    def _winner(self, weights: Vector) -> int:
        tied = np.flatnonzero(weights >= weights.max() * (1 - 1e-9))
        return self.preferred if self.preferred in tied else int(tied[0])


def _reachable(
    feature: Feature, cells: Sequence[tuple[ValueSet, _Part]], facts: PathFacts
) -> list[tuple[ValueSet, _Part, PathFacts]]:
    """Return the cells that some value can reach, each with those values and the facts that hold inside it."""
    shares = zip(facts.possible(feature).partition(values for values, _ in cells), cells, strict=True)
    return [(taken, part, facts.given(FeatureTest(feature, taken))) for taken, (_, part) in shares if taken]


def _split(feature: Feature, cells: list[tuple[ValueSet, Node]]) -> Node:
    branches = tuple(Branch((FeatureTest(feature, values),), node) for values, node in cells[:-1])
    return Split(branches, cells[-1][1]) if branches else cells[-1][1]


def _vector(node: CountedNode) -> Vector:
    return np.append(node.counts / node.cases, node.cases)


def _added(mixtures: list[_Mixture]) -> _Mixture:
    constant = np.sum([mixture.constant for mixture in mixtures], axis=0)
    return _Mixture(constant, tuple(choice for mixture in mixtures for choice in mixture.choices))


def _min_margins(mixture: _Mixture) -> Vector:
    """Return a lower bound on how far each class leads each other one."""
    margins: Vector = np.subtract.outer(mixture.constant[:-1], mixture.constant[:-1])
    for _, cells in mixture.choices:
        margins += np.min([_min_margins(part) for _, part in cells], axis=0)
    return margins


def _to_single_precision(weight: float) -> float:
    """Round a weight. The tools count in single precision, so more digits would be noise."""
    return float(f"{weight:.8g}")
