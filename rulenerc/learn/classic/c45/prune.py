"""C4.5's error-based pruning, and pruning to a number of nodes by the same estimate of errors."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, sqrt
from statistics import NormalDist

from rulenerc.arrays import Floats
from rulenerc.learn.classic.c45.grow import TOLERANCE, GrownTree, TreeGrower
from rulenerc.learn.classic.c45.splits import EPSILON, Cases

_MIN_ERRORS_SAVED = 0.1 + EPSILON  # errors that a larger tree must save


def collapse(tree: GrownTree) -> tuple[GrownTree, float]:
    """Remove the tests that save no error on the training cases. Return the tree and its number of errors."""
    as_leaf = float(tree.counts.sum() - tree.counts.max())
    parts = {branch: collapse(child) for branch, child in tree.children.items()}
    errors = sum(errors for _, errors in parts.values())
    if not parts or errors >= as_leaf - TOLERANCE:
        return GrownTree(tree.counts), as_leaf
    return tree._replace(children={branch: child for branch, (child, _) in parts.items()}), errors


def size_of(tree: GrownTree) -> int:
    """Return the number of nodes, leaves included."""
    return 1 + sum(map(size_of, tree.children.values()))


class Pruner:
    """Prunes by estimated errors. A leaf's estimate is the upper confidence limit of its error rate."""

    def __init__(self, grower: TreeGrower, confidence: float) -> None:
        self._grower, self._confidence = grower, confidence
        self._deviate = NormalDist().inv_cdf(1 - confidence)

    def prune(self, tree: GrownTree, cases: Cases) -> GrownTree:
        """Replace subtrees, from the bottom up, by a leaf or by their largest branch where that errs no more."""
        if tree.test is None:
            return tree
        parts = self._grower.split_cases(cases, tree.test)
        tree = tree._replace(children={branch: self.prune(tree.children[branch], part) for branch, part in parts})
        raised = self._recount(max(reversed(list(tree.children.values())), key=_rounded_weight), cases)
        as_leaf, as_is, as_raised = self.leaf_errors(tree.counts), self._errors(tree), self._errors(raised)
        if as_leaf < min(as_is, as_raised) + _MIN_ERRORS_SAVED:
            return GrownTree(tree.counts)
        return self.prune(raised, cases) if as_raised < as_is + _MIN_ERRORS_SAVED else tree

    def prune_to_size(self, tree: GrownTree, max_nodes: int) -> GrownTree:
        """Turn subtrees into leaves so that at most `max_nodes` are left, with the fewest estimated errors."""
        return min(self._best_by_size(tree, max_nodes).values(), key=lambda option: option[0])[1]

    def leaf_errors(self, counts: Floats) -> float:
        """Return the estimated number of errors at a leaf with these class counts."""
        listed = counts.tolist()
        return self._upper_limit(sum(listed), sum(listed) - max(listed))

    def _upper_limit(self, cases: float, errors: float) -> float:
        if cases < EPSILON:
            return 0.0
        if errors < 1:
            without_errors = cases * (1 - float(self._confidence ** (1 / cases)))
            return without_errors + errors * (max(self._upper_limit(cases, 1), 1) - without_errors)
        if errors + 0.5 >= cases:
            return cases
        rate, square = (errors + 0.5) / cases, self._deviate**2
        spread = self._deviate * sqrt((rate - rate * rate + square / (4 * cases)) / cases)
        return cases * (rate + square / (2 * cases) + spread) / (1 + square / cases)

    def _errors(self, tree: GrownTree) -> float:
        return sum(map(self._errors, tree.children.values())) if tree.children else self.leaf_errors(tree.counts)

    def _recount(self, tree: GrownTree | None, cases: Cases) -> GrownTree:
        """Return a subtree with the counts of other cases, as when it is raised to its parent's place."""
        counts = self._grower.class_counts(cases)
        if tree is None or tree.test is None:
            return GrownTree(counts)
        parts = self._grower.split_cases(cases, tree.test)
        children = {branch: self._recount(tree.children.get(branch), part) for branch, part in parts}
        return GrownTree(counts, tree.test if children else None, children)

    def _best_by_size(self, tree: GrownTree, max_nodes: int) -> dict[int, tuple[float, GrownTree]]:
        """Return, for each size, the fewest errors and the pruned tree that has them.

        This is a knapsack over the children: each in turn is combined with the best choices for the earlier ones.
        """
        best = {1: (self.leaf_errors(tree.counts), GrownTree(tree.counts))}
        if not 0 < len(tree.children) < max_nodes:
            return best
        partial: dict[int, tuple[float, Mapping[int, GrownTree]]] = {1: (0.0, {})}
        for branch, child in tree.children.items():
            options, earlier, partial = self._best_by_size(child, max_nodes - len(tree.children)), partial, {}
            for size, (errors, children) in earlier.items():
                for more, (added, option) in options.items():
                    if size + more <= max_nodes and errors + added < partial.get(size + more, (inf,))[0]:
                        partial[size + more] = errors + added, {**children, branch: option}
        return best | {size: (errors, tree._replace(children=children)) for size, (errors, children) in partial.items()}


def _rounded_weight(tree: GrownTree) -> float:
    return round(float(tree.counts.sum()), 6)
