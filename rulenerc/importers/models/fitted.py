"""Reads fitted scikit-learn and LightGBM objects.

Apart from forests and naive Bayes, estimators are recognized by their attributes, so compatible classes work too.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from rulenerc.importers.binding import Binding
from rulenerc.importers.models import lightgbm_text
from rulenerc.models.linear import from_coefficients
from rulenerc.models.model import MAX_TREE_DEPTH, Leaf, Model, Node, Score, Split, Sum

_SUPPORTED = "use a decision tree, random forest, extra trees, linear classifier, MultinomialNB or LightGBM"


def read(estimator: Any, feature_names: Sequence[str] | None, binding: Binding) -> Model:
    """Read an estimator or a pipeline. `feature_names` names its inputs, unless it knows them itself."""
    if hasattr(estimator, "steps"):
        estimator, feature_names = _unpacked(estimator, binding)
    if hasattr(estimator, "model_to_string"):
        return _booster(estimator, feature_names, binding)
    kind = type(estimator).__name__
    if not hasattr(estimator, "classes_"):
        raise binding.error(f"this {kind} is not a fitted classifier", "call fit first")
    if np.ndim(estimator.classes_[0]):
        raise binding.error(f"this {kind} predicts several columns")
    labels = tuple(binding.label_names([str(label) for label in estimator.classes_]).values())
    if hasattr(estimator, "booster_"):
        binding.labels = labels
        return _booster(estimator.booster_, feature_names, binding)
    input_names = _normalized(getattr(estimator, "feature_names_in_", None) if feature_names is None else feature_names)
    if len(input_names) != estimator.n_features_in_:
        hint = "pass feature_names=vectorizer.get_feature_names_out()"
        raise binding.error(
            f"the model has {estimator.n_features_in_} features, but {len(input_names)} are named", hint
        )
    binding.imply_schema(input_names)
    return Model(labels, _root(estimator, input_names, labels, binding), description=f"scikit-learn {kind}")


def _normalized(names: Sequence[str] | None) -> list[str]:
    return [] if names is None else [unicodedata.normalize("NFC", str(name)) for name in names]


def _unpacked(pipeline: Any, binding: Binding) -> tuple[Any, Sequence[str]]:
    """Return a pipeline's classifier, and the names that its first step gave the inputs."""
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

    first, *others = (step for _, step in pipeline.steps)
    if len(others) == 1 and hasattr(first, "vocabulary_") and getattr(first, "separator", "") == "=":
        return others[0], first.feature_names_
    parts = [part for _, part, _ in first.transformers_] if hasattr(first, "transformers_") else [first]
    encoders = [part for part in parts if isinstance(part, OneHotEncoder) and hasattr(part, "feature_names_in_")]
    unchanged = [
        part for part in parts if isinstance(part, str) or (isinstance(part, FunctionTransformer) and not part.func)
    ]
    if (
        len(others) != 1
        or not encoders
        or len(encoders + unchanged) < len(parts)
        or getattr(first, "transformer_weights", None)
    ):
        hint = "fit a OneHotEncoder on a DataFrame; in a ColumnTransformer, pass the other columns through"
        raise binding.error("a pipeline must be a fitted DictVectorizer or OneHotEncoder, and then a classifier", hint)
    names = _normalized(first.get_feature_names_out())
    columns = (pair for each in encoders for pair in zip(each.feature_names_in_, each.categories_, strict=True))
    binding.imply_schema([*names, *_normalized([f"{name}={value}" for name, values in columns for value in values])])
    return others[0], names


def _booster(booster: Any, feature_names: Sequence[str] | None, binding: Binding) -> Model:
    input_names = None if feature_names is None else _normalized(feature_names)
    return lightgbm_text.read(booster.model_to_string().split("\n"), binding, input_names)


def _root(estimator: Any, input_names: list[str], labels: tuple[str, ...], binding: Binding) -> Node:
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import SVC, NuSVC

    if hasattr(estimator, "tree_"):
        return _tree(estimator.tree_, input_names, labels, binding, deciding=True)
    if isinstance(estimator, RandomForestClassifier | ExtraTreesClassifier):
        trees = (_tree(each.tree_, input_names, labels, binding, deciding=False) for each in estimator.estimators_)
        return Sum(tuple(Sum((root,), f"Tree {number}") for number, root in enumerate(trees, 1)))
    if isinstance(estimator, MultinomialNB):
        return _linear(estimator.feature_log_prob_, estimator.class_log_prior_, input_names, labels, binding)
    if hasattr(estimator, "coef_") and not (isinstance(estimator, SVC | NuSVC) and len(labels) > 2):
        return _linear(estimator.coef_, estimator.intercept_, input_names, labels, binding)
    raise binding.error(f"a {type(estimator).__name__} cannot be compiled", _SUPPORTED)


def _tree(fitted: Any, input_names: list[str], labels: tuple[str, ...], binding: Binding, deciding: bool) -> Node:
    """Convert a tree. Its leaves are verdicts if it is `deciding` alone, and class proportions in a forest."""
    if fitted.max_depth > MAX_TREE_DEPTH:
        raise binding.error(f"the tree is more than {MAX_TREE_DEPTH:,} levels deep", "train it with a max_depth")
    shares, cases = fitted.value[:, 0], fitted.weighted_n_node_samples.tolist()
    lefts, rights, tested = fitted.children_left.tolist(), fitted.children_right.tolist(), fitted.feature.tolist()
    thresholds, unknown_left = fitted.threshold.tolist(), fitted.missing_go_to_left.tolist()
    nodes: dict[int, Node] = {}
    for number in reversed(range(fitted.node_count)):  # children come after their parent
        if lefts[number] >= 0:
            test = binding.input_at_most(input_names[tested[number]], thresholds[number], bool(unknown_left[number]))
            nodes[number] = Split.on(test, nodes.pop(lefts[number]), nodes.pop(rights[number]))
        elif deciding:
            best = shares[number].argmax()
            nodes[number] = Leaf(labels[best], cases[number], cases[number] * float(1 - shares[number, best]))
        else:
            weights = zip(labels, shares[number].tolist(), strict=True)
            nodes[number] = Score(tuple((label, share) for label, share in weights if share), cases[number])
    return nodes[0]


def _linear(
    coefficients: Any, intercepts: Any, input_names: list[str], labels: tuple[str, ...], binding: Binding
) -> Node:
    return from_coefficients(coefficients, intercepts, labels, lambda index: binding.linear_input(input_names[index]))
