"""A tool-independent form of learned models. Importers and learners build them, and `to_grammar.py` prints them.

A tree is `Split`s over `Leaf`s. An ensemble is a `Sum` of `Split`s over `Score`s, a rule set is a `Sum` of one-branch
`Split`s, and a linear model or a CRF is a `Sum` of `WeightTable`s. This tree tags proper nouns as persons:

    is_proper = FeatureTest(Feature("upos", "word", 1), ValueSet.of("PROPN"))
    Model(("O", "B-PER"), Split.on(is_proper, Leaf("B-PER"), Leaf("O")))
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulenerc.features.feature import Feature, FeatureTest

Weights = tuple[tuple[str, float], ...]
MAX_TREE_DEPTH = 2_000


@dataclass(frozen=True)
class Leaf:
    """A node that decides on a label. `cases` training rows reached it, and `errors` of them had another label."""

    label: str
    cases: float | None = None
    errors: float = 0.0


@dataclass(frozen=True)
class Score:
    """A node that adds weights to labels. Without weights it does nothing."""

    weights: Weights = ()
    cases: float | None = None
    note: str = ""


class Branch(NamedTuple):
    """A node to follow if all the tests hold."""

    tests: tuple[FeatureTest, ...]
    node: Node


@dataclass(frozen=True)
class Split:
    """A node that follows the first branch whose tests all hold, or else `otherwise`."""

    branches: tuple[Branch, ...]
    otherwise: Node = Score()

    @staticmethod
    def on(test: FeatureTest, passed: Node, failed: Node) -> Split:
        """Return a two-way split on one test."""
        return Split((Branch((test,), passed),), failed)


@dataclass(frozen=True)
class WeightTable:
    """A node that adds the row for the feature's value. `otherwise` serves the values without a row."""

    feature: Feature
    rows: Mapping[str, Weights]
    otherwise: Weights = ()


@dataclass(frozen=True)
class Sum:
    """A node that runs every part. The note is printed above them."""

    parts: tuple[Node, ...]
    note: str = ""


Node = Leaf | Score | Split | WeightTable | Sum


@dataclass(frozen=True)
class Model:
    """A whole classifier. Ties go to the earliest of `labels`.

    With `transitions`, the weights from each tag to the next, the best sequence of tags is chosen. OUT stands there for
    the start and the end of the sentence.
    """

    labels: tuple[str, ...]
    root: Node
    transitions: Mapping[str, Weights] | None = None
    description: str = ""
    # Models that run first, on the same rows, by the names of their layers.
    stages: Mapping[str, Model] = field(default_factory=dict)


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and all its descendants, parents first."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Split):
            pending += [node.otherwise, *(branch.node for branch in reversed(node.branches))]
        elif isinstance(node, Sum):
            pending += reversed(node.parts)


def map_leaves(node: Node, change: Callable[[Leaf | Score], Node]) -> Node:
    """Return a model with the same tests, in which each `Leaf` and `Score` is changed."""
    if isinstance(node, Split):
        branches = tuple(Branch(tests, map_leaves(child, change)) for tests, child in node.branches)
        return Split(branches, map_leaves(node.otherwise, change))
    if isinstance(node, Sum):
        return replace(node, parts=tuple(map_leaves(part, change) for part in node.parts))
    return node if isinstance(node, WeightTable) else change(node)


def tests_in(root: Node) -> Iterator[FeatureTest]:
    """Yield every test of a model's splits."""
    for node in walk(root):
        if isinstance(node, Split):
            yield from (test for branch in node.branches for test in branch.tests)


def features_in(root: Node) -> set[Feature]:
    """Return the features that a model tests or has tables for."""
    tables = {node.feature for node in walk(root) if isinstance(node, WeightTable)}
    return tables | {test.feature for test in tests_in(root)}


def support(cases: float | None, errors: float = 0.0) -> str:
    """Describe a leaf's training cases for a comment, such as "155 of 171 cases"."""
    if cases is None:
        return ""
    if cases == 0:
        return "no training case"
    total, right = (f"{count:.1f}".removesuffix(".0") for count in (cases, cases - errors))
    if right != total:
        return f"{right} of {total} cases"
    return "1 case" if total == "1" else f"{total} cases"


def are_tags(labels: Iterable[str]) -> bool:
    """Return whether the labels are BIO tags, as in a table with a row for each token."""
    return any(label == "B" or label.startswith(("B-", "I-")) for label in labels)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raise the recursion limit for trees over one-hot columns, which grow one level for each value."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 6 * MAX_TREE_DEPTH))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
