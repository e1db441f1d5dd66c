"""Character tries in a hidden Markov model, after Whitelaw and Patrick's system.

One trie reads a word from its start and one from its end. A node estimates the labels of the words that reach it,
smoothed towards its parent, and a word gets the estimate of the deepest node that it reaches. The grammar has a table
for each depth, whose rows hold the difference between a node and its parent. For "Bilbo", the rows of "b", "bi" and
"bil" thus add up to the estimate of "bil".

Affixes are in lower case, so each kind of capitalization has its own tries.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.features.feature import NO, OTHER, OUT, YES, Feature, FeatureTest, ValueSet
from rulenerc.learn.classic.examples import (
    Examples,
    FittedModel,
    Hyperparameters,
    has_value,
    to_thousandths,
    weights_of,
)
from rulenerc.models.model import Branch, Model, Node, Score, Split, Sum, Weights, WeightTable

_MAX_DEPTH = 8
_PARENT_CASES = 3.0  # how many cases the parent's estimate counts for
_MIN_GAIN = 1.0  # in log likelihood, for a node to be kept
_TRIE_WEIGHT = 0.6  # the two tries see the same word, so their evidence must not count twice
_UNSEEN_TRANSITION = 0.01

Casing = tuple[tuple[str, str], ...]  # attributes and their values
_CASINGS: tuple[Casing, ...] = (
    (("capitalized", NO),),
    (("allcaps", YES),),
    (("initial", YES),),
    (),
)


class AffixTrie(NamedTuple):
    """A trie with a feature for each depth, such as `prefix1`, `prefix2` and so on.

    `nodes` maps a depth and a value to the log of each label's probability relative to that at the root.
    """

    levels: list[Feature]
    nodes: dict[tuple[int, str], Floats]


class CasingTries(NamedTuple):
    """The tries for the words that have this casing, and none that comes earlier in the list."""

    casing: Casing
    root: Floats
    tries: list[AffixTrie]


def features(by_token: bool) -> list[Feature]:
    """Return the features that this method reads, in place of the user's attributes."""
    flags = [Feature(name, "word", 1) for casing in _CASINGS for name, _ in casing]
    return flags + [feature for levels in _trie_levels(by_token) for feature in levels]


def fit(examples: Examples, _: Hyperparameters) -> FittedModel:
    """Fit the tries and, over tokens, the transitions. Over spans, the shapes of the words at the bounds replace them.

    The estimator is the tries of each casing and the matrix of transitions, whose last row and column stand for the
    sentence's edge.
    """
    codes, labels = examples.labels
    prior = np.bincount(codes) / len(codes)
    remaining, all_tries, branches = np.ones(len(codes), np.bool_), [], []
    for casing in _CASINGS:
        has_casing = remaining.copy()
        for name, value in casing:
            has_casing &= has_value(examples.cells[Feature(name, "word", 1)], value)
        remaining &= ~has_casing
        rows = np.flatnonzero(has_casing)
        root = _smoothed(np.bincount(codes[rows], minlength=len(labels)), prior)
        # A hidden Markov model needs P(word | label), since its transitions already hold the labels' priors.
        weights = to_thousandths(np.log(root if examples.sentences is None else root / prior))
        grown = [_grow_trie(examples, rows, root, levels) for levels in _trie_levels(examples.sentences is not None)]
        all_tries.append(CasingTries(casing, weights, [trie for trie, _ in grown]))
        tests = tuple(FeatureTest(Feature(name, "word", 1), ValueSet.of(value)) for name, value in casing)
        first = Score(tuple(zip(labels, weights.tolist(), strict=True)))
        branches.append(Branch(tests, Sum((first, *(table for _, tables in grown for table in tables)))))
    steps = None if examples.sentences is None else _transitions(codes, examples.sentences, len(labels))
    ends = (*labels, OUT)
    transitions = None if steps is None else {end: weights_of(ends, row) for end, row in zip(ends, steps, strict=True)}
    model = Model(labels, Split(tuple(branches[:-1]), branches[-1].node), transitions)
    size = sum(len(trie.nodes) for each in all_tries for trie in each.tries)
    return FittedModel(model, size, "node", (all_tries, steps))


def _trie_levels(by_token: bool) -> list[list[Feature]]:
    """Return the levels of each trie."""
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
    return [Feature(f"{affix}{depth}", "word", word) for depth in range(1, _MAX_DEPTH + 1)]


def _smoothed(counts: Longs, parent: Floats) -> Floats:
    estimate: Floats = (counts + _PARENT_CASES * parent) / (counts.sum(axis=-1, keepdims=True) + _PARENT_CASES)
    return estimate


def _grow_trie(examples: Examples, rows: Longs, root: Floats, levels: list[Feature]) -> tuple[AffixTrie, list[Node]]:
    """Grow a trie level by level, and return it with its table for each depth."""
    labels, classes = examples.labels.values, len(examples.labels.values)
    trie, tables = AffixTrie(levels, {}), list[Node]()
    estimates, reached = root[None], np.zeros(len(rows), np.intp)  # each row's deepest node so far
    for depth, feature in enumerate(levels, 1):
        codes, values = examples.cells[feature]
        present, firsts, nodes = np.unique(codes[rows], return_index=True, return_inverse=True)
        counts = np.bincount(nodes * classes + examples.labels.codes[rows], minlength=len(present) * classes)
        counts, parents = counts.reshape(-1, classes), estimates[reached[firsts]]
        own = _smoothed(counts, parents)
        # An affix one short of the depth marks the word's end, and shorter ones repeat that node.
        is_new_node = np.array(
            [values[code] != OTHER and len(values[code]) >= depth - 1 for code in present.tolist()], np.bool_
        )
        kept = is_new_node & ((counts * np.log(own / parents)).sum(axis=1) >= _MIN_GAIN)
        odds, earlier = (to_thousandths(_TRIE_WEIGHT * np.log(estimate[kept] / root)) for estimate in (own, parents))
        table: dict[str, Weights] = {}
        for code, total, step in zip(present[kept].tolist(), odds, odds - earlier, strict=True):
            trie.nodes[depth, values[code]], table[values[code]] = total, weights_of(labels, step)
        tables.append(WeightTable(feature, table))
        reached = np.where(kept[nodes], len(estimates) + nodes, reached)
        estimates = np.concatenate((estimates, own))
    return trie, tables


def _transitions(tags: Ints, sentences: Ints, edge: int) -> Floats:
    """Return the log probability of each tag after each other. `edge` is the code for a sentence's edge."""
    path = np.insert(tags, sentences, edge)
    counts = np.full((edge + 1, edge + 1), _UNSEEN_TRANSITION)
    np.add.at(counts, (path[:-1], path[1:]), 1)
    steps = to_thousandths(np.log(counts / counts.sum(axis=1, keepdims=True)))
    steps[edge, edge] = 0  # no sentence is empty
    return steps
