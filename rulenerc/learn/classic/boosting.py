"""Boosted trees, grown by LightGBM: each round adds one small tree for each label."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.extras import require
from rulenerc.features.feature import FeatureTest
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters, to_thousandths
from rulenerc.learn.classic.one_hot import OneHotEncoding
from rulenerc.models.model import Model, Node, Score, Split, Sum

_MIN_COUNT = 5
_REPEATABLE = {"deterministic": True, "force_row_wise": True, "num_threads": 1}


def fit_adaboost(examples: Examples, hyperparameters: Hyperparameters) -> FittedModel:
    """Fit AdaBoost.MH with confidence-rated trees. Newton steps on the exponential loss make it Gentle AdaBoost."""
    signs = np.where(examples.labels.codes[:, None] == np.arange(len(examples.labels.values)), 1.0, -1.0)

    def gradient_and_hessian(scores: Floats, _: object) -> tuple[Floats, Floats]:
        margins = signs * scores
        weights = np.exp(margins.min(axis=0) - margins)
        weights /= weights.mean(axis=0)
        return -signs * weights, weights

    return _boosted(examples, hyperparameters, objective=gradient_and_hessian, learning_rate=0.5)


def fit_boosted_trees(examples: Examples, hyperparameters: Hyperparameters) -> FittedModel:
    """Fit gradient-boosted trees with the softmax loss."""
    return _boosted(examples, hyperparameters, objective="multiclass", learning_rate=0.2)


def _boosted(examples: Examples, hyperparameters: Hyperparameters, **parameters: Any) -> FittedModel:
    lightgbm = require("lightgbm", "learn")
    encoding, (codes, labels) = OneHotEncoding.of(examples.cells, _MIN_COUNT), examples.labels
    parameters |= {
        "num_class": len(labels),
        "max_depth": hyperparameters.depth,
        "num_leaves": 2**hyperparameters.depth,
        "lambda_l2": 1.0,
        "min_data_in_leaf": _MIN_COUNT,
        "feature_pre_filter": False,
        "seed": hyperparameters.seed % 2**31,
        "verbosity": -1,
        **_REPEATABLE,
    }
    booster = lightgbm.train(
        parameters, lightgbm.Dataset(encoding.matrix(examples.cells), codes), hyperparameters.rounds
    )
    for number, leaves in enumerate(re.findall(r"^num_leaves=(\d+)", booster.model_to_string(), re.MULTILINE)):
        for leaf in range(int(leaves)):
            booster.set_leaf_output(number, leaf, float(to_thousandths(booster.get_leaf_output(number, leaf))))
    tests = encoding.tests()
    parts: list[Node] = [Score(((labels[0], 0.0),))]  # a span without any weight would be rejected
    for number, dumped in enumerate(booster.dump_model()["tree_info"]):
        round_index, label_index = divmod(number, len(labels))
        root, label = dumped["tree_structure"], labels[label_index]
        if dumped["num_leaves"] > 1:
            node = _to_node(root, label, tests)
        else:
            node = Score(((label, float(root["leaf_value"])),)) if root["leaf_value"] else Score()
        parts.append(Sum((node,), f"Round {round_index + 1}: {label}"))
    return FittedModel(Model(labels, Sum(tuple(parts))), booster.num_trees(), "tree", (encoding, booster))


def _to_node(dumped: dict[str, Any], label: str, tests: list[FeatureTest]) -> Node:
    """Convert a node of LightGBM's `dump_model`. Every input is one-hot, so the left child is where it is 0."""
    if "leaf_value" in dumped:
        return Score(((label, float(dumped["leaf_value"])),), float(dumped["leaf_count"]))
    left, right = (_to_node(dumped[child], label, tests) for child in ("left_child", "right_child"))
    return Split.on(tests[dumped["split_feature"]].negation(), left, right)
