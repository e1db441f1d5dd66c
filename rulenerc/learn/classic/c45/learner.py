"""C4.5: grows a tree, prunes it, and names its tests."""

from __future__ import annotations

from rulenerc.features.feature import OTHER, ValueSet
from rulenerc.learn.classic.c45.grow import Grower, GrownTree, Question, number_of
from rulenerc.learn.classic.c45.prune import Pruner, collapsed, size_of
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters
from rulenerc.models.counted_tree import Classifier, Counted
from rulenerc.models.model import Model


def fit(examples: Examples, hyperparameters: Hyperparameters) -> FittedModel:
    """The estimator is the tree with its counts."""
    grower = Grower(examples, hyperparameters)
    pruner = Pruner(grower, hyperparameters.confidence)
    tree = pruner.pruned(collapsed(grower.grown(grower.all_cases))[0], grower.all_cases)
    if hyperparameters.max_nodes and size_of(tree) > hyperparameters.max_nodes:
        tree = pruner.cut_to(tree, hyperparameters.max_nodes)
    counted, labels = _named(tree, grower), examples.labels.values
    root = Classifier(labels, examples.is_unknown).deciding(counted)
    return FittedModel(Model(labels, root), size_of(tree), "node", counted)


def _named(tree: GrownTree, grower: Grower) -> Counted:
    if tree.question is None:
        return Counted(tree.counts)
    feature, values = grower.features[tree.question.feature], grower.values[tree.question.feature]
    if feature.numeric:
        low = ValueSet.at_most(number_of(values[len(tree.question.branches) - 1]))
        sets = {0: low, 1: ~low}
    else:
        sets = _value_sets(tree.question, list(tree.children), values)
    return Counted(
        tree.counts, feature, [(sets[branch], _named(child, grower)) for branch, child in tree.children.items()]
    )


def _value_sets(question: Question, branches: list[int], values: tuple[str, ...]) -> dict[int, ValueSet]:
    if question.codes is None:
        return {code: ValueSet.of(values[code]) - ValueSet.of(OTHER) for code in branches}
    sets = {
        branch: ValueSet(
            frozenset(values[code] for code in question.codes[question.branches == branch].tolist()) - {OTHER}
        )
        for branch in set(question.branches.tolist()) - {question.rest}
    }
    return sets | {question.rest: ~ValueSet.union(sets.values())}
