"""Learned models in terms that no tool owns: what readers and learners build, and `translate` prints.

A tree is Splits over Leaves. An ensemble is a Sum of Splits over Scores, a rule set a Sum of
one-branch Splits, and a linear model or a CRF a Sum of Tables.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulenerc.features.feature import Feature, FeatureTest

Weights = tuple[tuple[str, float], ...]
DEEPEST_TREE = 2_000


@dataclass(frozen=True)
class Leaf:
    """Decides on a label. `cases` training rows came here, and `errors` of them had another."""

    label: str
    cases: float | None = None
    errors: float = 0.0


@dataclass(frozen=True)
class Score:
    """Adds weights; with none, it does nothing."""

    weights: Weights = ()
    cases: float | None = None
    note: str = ""


class Branch(NamedTuple):
    tests: tuple[FeatureTest, ...]
    node: Node


@dataclass(frozen=True)
class Split:
    """Follows the first branch whose tests all hold."""

    branches: tuple[Branch, ...]
    otherwise: Node = Score()

    @staticmethod
    def on(test: FeatureTest, passed: Node, failed: Node) -> Split:
        return Split((Branch((test,), passed),), failed)


@dataclass(frozen=True)
class WeightTable:
    """Adds the row of the column's value; `otherwise` serves values without a row."""

    feature: Feature
    rows: Mapping[str, Weights]
    otherwise: Weights = ()


@dataclass(frozen=True)
class Sum:
    """Runs every part. The note is printed above them."""

    parts: tuple[Node, ...]
    note: str = ""


Node = Leaf | Score | Split | WeightTable | Sum


@dataclass(frozen=True)
class Model:
    """Ties go to the earliest of `labels`. With `transitions`, whose ends are OUT, the best sequence is chosen."""

    labels: tuple[str, ...]
    root: Node
    transitions: Mapping[str, Weights] | None = None
    description: str = ""
    # Models that run first, on the same rows, by the names of their layers.
    stages: Mapping[str, Model] = field(default_factory=dict)


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Split):
            pending += [node.otherwise, *(branch.node for branch in reversed(node.branches))]
        elif isinstance(node, Sum):
            pending += reversed(node.parts)


def map_ends(node: Node, change: Callable[[Leaf | Score], Node]) -> Node:
    """The same tests, with each Leaf and Score changed."""
    if isinstance(node, Split):
        branches = tuple(Branch(tests, map_ends(child, change)) for tests, child in node.branches)
        return Split(branches, map_ends(node.otherwise, change))
    if isinstance(node, Sum):
        return replace(node, parts=tuple(map_ends(part, change) for part in node.parts))
    return node if isinstance(node, WeightTable) else change(node)


def tests_in(root: Node) -> Iterator[FeatureTest]:
    for node in walk(root):
        if isinstance(node, Split):
            yield from (test for branch in node.branches for test in branch.tests)


def features_in(root: Node) -> set[Feature]:
    tables = {node.feature for node in walk(root) if isinstance(node, WeightTable)}
    return tables | {test.feature for test in tests_in(root)}


def support(cases: float | None, errors: float = 0.0) -> str:
    if cases is None:
        return ""
    if cases == 0:
        return "no training case"
    total, right = (f"{count:.1f}".removesuffix(".0") for count in (cases, cases - errors))
    return f"{right} of {total} cases" if right != total else f"{total} case{'s' * (total != '1')}"


def are_tags(labels: Iterable[str]) -> bool:
    """Whether the labels are those of a table with a row for each token."""
    return any(label == "B" or label.startswith(("B-", "I-")) for label in labels)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for trees over one-hot columns, which grow one level for each value."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 6 * DEEPEST_TREE))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
