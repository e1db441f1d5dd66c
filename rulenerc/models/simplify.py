"""Makes a model shorter without changing a prediction.

Tests that ancestors decide are dropped, nested splits on one column become one split, and its
branches with equal outcomes merge. Equal subtrees share a number, so comparing them costs nothing.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rulenerc.features.feature import ANYTHING, Feature, FeatureTest, ValueSet
from rulenerc.models.model import Branch, Leaf, Node, Score, Split, Sum
from rulenerc.models.path_facts import PathFacts

# Up to this many levels a split keeps its natural form. Beyond that, its deepest branch goes last, as `elif`.
_MAX_PLAIN_NESTING = 6


class _NodeInfo(NamedTuple):
    node: Node  # kept alive, so that its id is not reused
    shape: int  # the same number for equal subtrees
    nesting: int


def simplify(root: Node) -> Node:
    """Return a model that predicts the same with fewer tests."""
    return _Simplifier().simplified(root, PathFacts())


def as_rules(root: Node) -> Node:
    """Rewrite each tree as one flat list, with a rule for each leaf."""
    if isinstance(root, Sum):
        return replace(root, parts=tuple(map(as_rules, root.parts)))
    if not isinstance(root, Split):
        return root
    paths = list(_paths(root, ()))
    rules = [Branch(tests, node) for path, node, _ in paths if (tests := PathFacts().undecided(path)) is not None]
    if all(exclusive for *_, exclusive in paths) and all(isinstance(rule.node, Leaf) for rule in rules):
        return _by_label(rules)
    return Split(tuple(rules[:-1]), rules[-1].node)


def _paths(
    node: Node, above: tuple[FeatureTest, ...], exclusive: bool = True
) -> Iterator[tuple[tuple[FeatureTest, ...], Node, bool]]:
    """Yield the tests on the way to each leaf, the leaf, and whether they exclude all earlier paths."""
    if not isinstance(node, Split):
        yield above, node, exclusive
        return
    for tests, child in node.branches:
        yield from _paths(child, above + tests, exclusive)
        if len(tests) == 1:
            above += (tests[0].negation(),)
        else:
            exclusive = False  # later rules then count on this one's coming first
    yield from _paths(node.otherwise, above, exclusive)


def _by_label(rules: list[Branch]) -> Node:
    """Group rules by label. They exclude each other, so any order will do, and the most frequent label needs none."""
    groups: dict[str, list[tuple[Branch, Leaf]]] = {}
    for rule in rules:
        if isinstance(rule.node, Leaf):
            groups.setdefault(rule.node.label, []).append((rule, rule.node))
    default = max(groups, key=lambda label: (sum(leaf.cases or 0 for _, leaf in groups[label]), len(groups[label])))
    rest = _pooled([leaf for _, leaf in groups.pop(default)])
    ranked = [sorted(groups[label], key=lambda pair: -(pair[1].cases or 0)) for label in sorted(groups)]
    return Split(tuple(rule for group in ranked for rule, _ in group), rest) if groups else rest


def _pooled(equals: list[Node]) -> Node:
    """Return one of several equal subtrees, with the training cases of all."""
    first = equals[0]
    if len(equals) == 1:
        return first
    if isinstance(first, Split):
        splits = [equal for equal in equals if isinstance(equal, Split)]
        branches = (
            Branch(tests, _pooled([split.branches[number].node for split in splits]))
            for number, (tests, _) in enumerate(first.branches)
        )
        return Split(tuple(branches), _pooled([split.otherwise for split in splits]))
    counts = [equal.cases for equal in equals if isinstance(equal, Leaf | Score) and equal.cases is not None]
    if isinstance(first, Leaf) and counts:
        return Leaf(first.label, sum(counts), sum(equal.errors for equal in equals if isinstance(equal, Leaf)))
    return replace(first, cases=sum(counts)) if isinstance(first, Score) and counts else first


def _only_feature(node: Node) -> Feature | None:
    """Return the feature of a split whose branches each make one test of that same feature."""
    if not isinstance(node, Split) or any(len(branch.tests) != 1 for branch in node.branches):
        return None
    features = {branch.tests[0].feature for branch in node.branches}
    return features.pop() if len(features) == 1 else None


class _Simplifier:
    def __init__(self) -> None:
        self._shapes: dict[Hashable, int] = {}
        self._infos: dict[int, _NodeInfo] = {}

    def simplified(self, node: Node, facts: PathFacts) -> Node:
        if isinstance(node, Sum):
            parts = [self.simplified(part, facts) for part in node.parts]
            kept = tuple(part for part in parts if part != Score())
            return replace(node, parts=kept) if kept else Score()
        if not isinstance(node, Split):
            return node
        feature = _only_feature(node)
        return self._partition(node, feature, facts) if feature else self._decision_list(node, facts)

    def _decision_list(self, split: Split, facts: PathFacts) -> Node:
        branches = []
        last = split.otherwise
        for tests, child in split.branches:
            needed = facts.undecided(tests)
            if needed == ():
                last = child
                break
            if needed is not None:
                branches.append(Branch(needed, self.simplified(child, facts.given(*needed))))
                facts = facts.given_failed(needed)
        last = self.simplified(last, facts)
        while branches and self._info(branches[-1].node).shape == self._info(last).shape:
            last = _pooled([last, branches.pop().node])
        return Split(tuple(branches), last) if branches else last

    def _partition(self, split: Split, feature: Feature, facts: PathFacts) -> Node:
        groups: dict[int, list[tuple[ValueSet, Node]]] = {}
        for values, child in _cells(split, feature, facts.possible(feature)):
            if isinstance(child, Split | Sum):
                child = self.simplified(child, facts.given(FeatureTest(feature, values)))
            for part, node in _cells(child, feature, values):
                groups.setdefault(self._info(node).shape, []).append((part, node))
        merged = [
            (ValueSet.union(values for values, _ in group), _pooled([node for _, node in group]))
            for group in groups.values()
        ]
        if not merged:
            return Score()  # no row comes here
        *first, (_, last) = self._ordered(merged)
        branches = tuple(Branch((FeatureTest(feature, values),), node) for values, node in first)
        return Split(branches, last) if branches else last

    def _ordered(self, cells: list[tuple[ValueSet, Node]]) -> list[tuple[ValueSet, Node]]:
        """Order a split's branches. The last needs no test, so the widest goes there, unless that nests too deeply."""
        cells = sorted(cells, key=lambda cell: (cell[0].negated, len(cell[0].listed), sorted(cell[0].listed)))
        nestings = [self._info(node).nesting for _, node in cells]
        deepest = nestings.index(max(nestings))
        if nestings[deepest] > nestings[-1] and (nestings[deepest] >= _MAX_PLAIN_NESTING or nestings[-1] == 0):
            cells.append(cells.pop(deepest))
        return cells

    def _info(self, node: Node) -> _NodeInfo:
        if id(node) not in self._infos:
            key: Hashable = id(node)
            nesting = 0
            if isinstance(node, Leaf):
                key = node.label
            elif isinstance(node, Score):
                key = node.weights
            elif isinstance(node, Split):
                children = [self._info(branch.node) for branch in node.branches]
                last = self._info(node.otherwise)
                tests = tuple(branch.tests for branch in node.branches)
                key = (tests, tuple(child.shape for child in children), last.shape)
                nesting = max([last.nesting, *(child.nesting + 1 for child in children)])
            elif isinstance(node, Sum):
                nesting = max((self._info(part).nesting for part in node.parts), default=0)
            self._infos[id(node)] = _NodeInfo(node, self._shapes.setdefault(key, len(self._shapes)), nesting)
        return self._infos[id(node)]


def _cells(node: Node, feature: Feature, possible: ValueSet) -> list[tuple[ValueSet, Node]]:
    """Divide the possible values among the subtrees below all adjoining splits on the feature."""
    cells = []
    pending = [(possible, node)]
    while pending:
        values, node = pending.pop()
        if not isinstance(node, Split) or _only_feature(node) != feature:
            cells.append((values, node))
            continue
        shares = values.partition([*(tests[0].values for tests, _ in node.branches), ANYTHING])
        children = [*(child for _, child in node.branches), node.otherwise]
        pending += ((taken, child) for taken, child in zip(shares, children, strict=True) if taken)
    return cells
