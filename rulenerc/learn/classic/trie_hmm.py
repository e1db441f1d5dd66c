"""Character tries in a hidden Markov model, after Whitelaw and Patrick's system.

One trie reads a word from its start and one from its end. A node estimates the labels of the words that reach it,
smoothed towards its parent, and the deepest node that a word reaches speaks for it. The grammar has a table for each
depth, whose rows hold the step from parent to node, so the steps along a path add up to the last node's estimate.
Affixes are in lower case, so each way of capitalizing has its own tries.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.features.feature import NO, OTHER, OUT, YES, Feature, FeatureTest, ValueSet
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters, having, weights_of, whole
from rulenerc.models.model import Branch, Model, Node, Score, Split, Sum, Weights, WeightTable

_DEPTH = 8
_PARENT_CASES = 3.0  # how many cases the parent's estimate counts for
_LEAST_GAIN = 1.0  # in log likelihood, for a node to be kept
_TRUST = 0.6  # the two tries see the same word, so their evidence must not count twice
_UNSEEN_TRANSITION = 0.01

Writing = tuple[tuple[str, str], ...]  # attributes and their values
_WRITINGS: tuple[Writing, ...] = (
    (("capitalized", NO),),
    (("allcaps", YES),),
    (("initial", YES),),
    (),
)


class Trie(NamedTuple):
    """`nodes` has, by depth and value, the log of each label's odds against those of the root."""

    levels: list[Feature]
    nodes: dict[tuple[int, str], Floats]


class Tries(NamedTuple):
    """For the words that are written so, and in no earlier way."""

    writing: Writing
    root: Floats
    tries: list[Trie]


def features(by_token: bool) -> list[Feature]:
    flags = [Feature(name, "word", 1) for writing in _WRITINGS for name, _ in writing]
    return flags + [feature for levels in _readings(by_token) for feature in levels]


def fit(examples: Examples, _: Hyperparameters) -> FittedModel:
    """Over spans there is no sequence, so the shapes of the words at their bounds stand in for it.

    The estimator is the tries of each writing, and the transitions, whose last row and column are the sentence's edge.
    """
    codes, labels = examples.labels
    prior = np.bincount(codes) / len(codes)
    left, every, branches = np.ones(len(codes), np.bool_), [], []
    for writing in _WRITINGS:
        written = left.copy()
        for name, value in writing:
            written &= having(examples.cells[Feature(name, "word", 1)], value)
        left &= ~written
        rows = np.flatnonzero(written)
        root = _smoothed(np.bincount(codes[rows], minlength=len(labels)), prior)
        # A hidden Markov model wants the word given the label, and has the labels' own odds in its transitions.
        weights = whole(np.log(root if examples.sentences is None else root / prior))
        grown = [_grown(examples, rows, root, levels) for levels in _readings(examples.sentences is not None)]
        every.append(Tries(writing, weights, [trie for trie, _ in grown]))
        tests = tuple(FeatureTest(Feature(name, "word", 1), ValueSet.of(value)) for name, value in writing)
        first = Score(tuple(zip(labels, weights.tolist(), strict=True)))
        branches.append(Branch(tests, Sum((first, *(table for _, tables in grown for table in tables)))))
    steps = None if examples.sentences is None else _transitions(codes, examples.sentences, len(labels))
    ends = (*labels, OUT)
    transitions = None if steps is None else {end: weights_of(ends, row) for end, row in zip(ends, steps, strict=True)}
    model = Model(labels, Split(tuple(branches[:-1]), branches[-1].node), transitions)
    return FittedModel(model, sum(len(trie.nodes) for each in every for trie in each.tries), "node", (every, steps))


def _readings(by_token: bool) -> list[list[Feature]]:
    if by_token:
        return [_levels(1, "prefix"), _levels(1, "suffix")]
    bounds = (
        [Feature("shape", "before", 1)],
        [Feature("shape", "word", -1)],
        [Feature("shape", "after", 1)],
        [Feature("size")],
    )
    return [_levels(1, "prefix"), _levels(-1, "prefix"), _levels(-1, "suffix"), *bounds]


def _levels(word: int, affix: str) -> list[Feature]:
    return [Feature(f"{affix}{depth}", "word", word) for depth in range(1, _DEPTH + 1)]


def _smoothed(counts: Longs, parent: Floats) -> Floats:
    estimate: Floats = (counts + _PARENT_CASES * parent) / (counts.sum(axis=-1, keepdims=True) + _PARENT_CASES)
    return estimate


def _grown(examples: Examples, rows: Longs, root: Floats, levels: list[Feature]) -> tuple[Trie, list[Node]]:
    labels, classes = examples.labels.values, len(examples.labels.values)
    trie, tables = Trie(levels, {}), list[Node]()
    estimates, reached = root[None], np.zeros(len(rows), np.intp)  # each row's deepest node so far
    for depth, feature in enumerate(levels, 1):
        codes, values = examples.cells[feature]
        present, firsts, nodes = np.unique(codes[rows], return_index=True, return_inverse=True)
        counts = np.bincount(nodes * classes + examples.labels.codes[rows], minlength=len(present) * classes)
        counts, parents = counts.reshape(-1, classes), estimates[reached[firsts]]
        own = _smoothed(counts, parents)
        # An affix one short of the depth marks the word's end, and shorter ones repeat that node.
        fresh = np.array(
            [values[code] != OTHER and len(values[code]) >= depth - 1 for code in present.tolist()], np.bool_
        )
        kept = fresh & ((counts * np.log(own / parents)).sum(axis=1) >= _LEAST_GAIN)
        odds, earlier = (whole(_TRUST * np.log(estimate[kept] / root)) for estimate in (own, parents))
        table: dict[str, Weights] = {}
        for code, total, step in zip(present[kept].tolist(), odds, odds - earlier, strict=True):
            trie.nodes[depth, values[code]], table[values[code]] = total, weights_of(labels, step)
        tables.append(WeightTable(feature, table))
        reached = np.where(kept[nodes], len(estimates) + nodes, reached)
        estimates = np.concatenate((estimates, own))
    return trie, tables


def _transitions(tags: Ints, sentences: Ints, edge: int) -> Floats:
    path = np.insert(tags, sentences, edge)
    counts = np.full((edge + 1, edge + 1), _UNSEEN_TRANSITION)
    np.add.at(counts, (path[:-1], path[1:]), 1)
    steps = whole(np.log(counts / counts.sum(axis=1, keepdims=True)))
    steps[edge, edge] = 0  # no sentence is empty
    return steps
