"""C4.5's error-based pruning, and pruning to a number of nodes by the same estimate of errors."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, sqrt
from statistics import NormalDist

from rulenerc.arrays import Floats
from rulenerc.learn.classic.c45.grow import TOLERANCE, Grower, GrownTree
from rulenerc.learn.classic.c45.splits import EPSILON, Cases

_WORTH_KEEPING = 0.1 + EPSILON  # errors that a larger tree must save


def collapsed(tree: GrownTree) -> tuple[GrownTree, float]:
    """Without the tests that save no error on the training cases. Gives those errors too."""
    as_leaf = float(tree.counts.sum() - tree.counts.max())
    parts = {branch: collapsed(child) for branch, child in tree.children.items()}
    errors = sum(errors for _, errors in parts.values())
    if not parts or errors >= as_leaf - TOLERANCE:
        return GrownTree(tree.counts), as_leaf
    return tree._replace(children={branch: child for branch, (child, _) in parts.items()}), errors


def size_of(tree: GrownTree) -> int:
    return 1 + sum(map(size_of, tree.children.values()))


class Pruner:
    """A leaf's errors are estimated by the upper limit of their rate, at that confidence."""

    def __init__(self, grower: Grower, confidence: float) -> None:
        self._grower, self._confidence = grower, confidence
        self._deviate = NormalDist().inv_cdf(1 - confidence)

    def pruned(self, tree: GrownTree, cases: Cases) -> GrownTree:
        """From the bottom up, a subtree gives way to a leaf or to its largest branch if that would err no more."""
        if tree.question is None:
            return tree
        parts = self._grower.parted(cases, tree.question)
        tree = tree._replace(children={branch: self.pruned(tree.children[branch], part) for branch, part in parts})
        raised = self._refilled(max(reversed(list(tree.children.values())), key=_rounded_weight), cases)
        as_leaf, as_is, as_raised = self.leaf_errors(tree.counts), self._errors(tree), self._errors(raised)
        if as_leaf < min(as_is, as_raised) + _WORTH_KEEPING:
            return GrownTree(tree.counts)
        return self.pruned(raised, cases) if as_raised < as_is + _WORTH_KEEPING else tree

    def cut_to(self, tree: GrownTree, most_nodes: int) -> GrownTree:
        """Of all the ways to turn subtrees into leaves that leave so few nodes, the one with the fewest errors."""
        return min(self._best_by_size(tree, most_nodes).values(), key=lambda option: option[0])[1]

    def leaf_errors(self, counts: Floats) -> float:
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

    def _refilled(self, tree: GrownTree | None, cases: Cases) -> GrownTree:
        counts = self._grower.counted(cases)
        if tree is None or tree.question is None:
            return GrownTree(counts)
        parts = self._grower.parted(cases, tree.question)
        children = {branch: self._refilled(tree.children.get(branch), part) for branch, part in parts}
        return GrownTree(counts, tree.question if children else None, children)

    def _best_by_size(self, tree: GrownTree, most: int) -> dict[int, tuple[float, GrownTree]]:
        best = {1: (self.leaf_errors(tree.counts), GrownTree(tree.counts))}
        if not 0 < len(tree.children) < most:
            return best
        partial: dict[int, tuple[float, Mapping[int, GrownTree]]] = {1: (0.0, {})}
        for branch, child in tree.children.items():
            options, earlier, partial = self._best_by_size(child, most - len(tree.children)), partial, {}
            for size, (errors, children) in earlier.items():
                for more, (added, option) in options.items():
                    if size + more <= most and errors + added < partial.get(size + more, (inf,))[0]:
                        partial[size + more] = errors + added, {**children, branch: option}
        return best | {size: (errors, tree._replace(children=children)) for size, (errors, children) in partial.items()}


def _rounded_weight(tree: GrownTree) -> float:
    return round(float(tree.counts.sum()), 6)
