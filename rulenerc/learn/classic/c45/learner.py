"""C4.5: grows a tree, prunes it, and converts its coded tests to tests of features."""

from __future__ import annotations

from rulenerc.features.feature import OTHER, ValueSet
from rulenerc.learn.classic.c45.grow import GrownTree, NodeTest, TreeGrower, number_of
from rulenerc.learn.classic.c45.prune import Pruner, collapse, size_of
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters
from rulenerc.models.counted_tree import CountedNode, TreeConverter
from rulenerc.models.model import Model


def fit(examples: Examples, hyperparameters: Hyperparameters) -> FittedModel:
    """Fit a C4.5 tree. The estimator is the pruned tree with its class counts."""
    grower = TreeGrower(examples, hyperparameters)
    pruner = Pruner(grower, hyperparameters.confidence)
    tree = pruner.prune(collapse(grower.grow(grower.all_cases))[0], grower.all_cases)
    if hyperparameters.max_nodes and size_of(tree) > hyperparameters.max_nodes:
        tree = pruner.prune_to_size(tree, hyperparameters.max_nodes)
    counted, labels = _decoded(tree, grower), examples.labels.values
    root = TreeConverter(labels, examples.is_unknown).to_verdicts(counted)
    return FittedModel(Model(labels, root), size_of(tree), "node", counted)


def _decoded(tree: GrownTree, grower: TreeGrower) -> CountedNode:
    if tree.test is None:
        return CountedNode(tree.counts)
    feature, values = grower.features[tree.test.feature], grower.values[tree.test.feature]
    if feature.numeric:
        low = ValueSet.at_most(number_of(values[len(tree.test.branches) - 1]))
        sets = {0: low, 1: ~low}
    else:
        sets = _value_sets(tree.test, list(tree.children), values)
    return CountedNode(
        tree.counts, feature, [(sets[branch], _decoded(child, grower)) for branch, child in tree.children.items()]
    )


def _value_sets(test: NodeTest, branches: list[int], values: tuple[str, ...]) -> dict[int, ValueSet]:
    if test.codes is None:
        return {code: ValueSet.of(values[code]) - ValueSet.of(OTHER) for code in branches}
    sets = {
        branch: ValueSet(frozenset(values[code] for code in test.codes[test.branches == branch].tolist()) - {OTHER})
        for branch in set(test.branches.tolist()) - {test.rest}
    }
    return sets | {test.rest: ~ValueSet.union(sets.values())}
