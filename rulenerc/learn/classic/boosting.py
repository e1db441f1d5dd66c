"""Sums of small trees, grown by LightGBM: a tree for each label in each round."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.extras import require
from rulenerc.learn.classic.examples import Examples, Fit, whole
from rulenerc.learn.classic.one_hot import Encoding
from rulenerc.learn.classic.recipe import Hyperparameters
from rulenerc.models.model import Score, Sum

_LEAST_COUNT = 5


def fit_adaboost(examples: Examples, tuning: Hyperparameters) -> Fit:
    """AdaBoost.MH with confidence-rated trees. Newton steps on the exponential loss make it Gentle AdaBoost."""
    signs = np.where(examples.labels.codes[:, None] == np.arange(len(examples.labels.values)), 1.0, -1.0)

    def reweighted(scores: Floats, _: object) -> tuple[Floats, Floats]:
        margins = signs * scores
        weights = np.exp(margins.min(axis=0) - margins)
        weights /= weights.mean(axis=0)
        return -signs * weights, weights

    return _boosted(examples, tuning, objective=reweighted, learning_rate=0.5)


def fit_boosted_trees(examples: Examples, tuning: Hyperparameters) -> Fit:
    return _boosted(examples, tuning, objective="multiclass", learning_rate=0.2)


def _boosted(examples: Examples, tuning: Hyperparameters, **parameters: Any) -> Fit:
    lightgbm = require("lightgbm", "learn")
    encoding, (codes, labels) = Encoding.of(examples.cells, _LEAST_COUNT), examples.labels
    parameters |= {
        "num_class": len(labels), "max_depth": tuning.depth, "num_leaves": 2**tuning.depth, "lambda_l2": 1.0,
        "min_data_in_leaf": _LEAST_COUNT, "feature_pre_filter": False, "seed": tuning.seed % 2**31,
        "deterministic": True, "force_row_wise": True, "num_threads": 1, "verbosity": -1,
    }  # fmt: skip
    booster = lightgbm.train(parameters, lightgbm.Dataset(encoding.matrix(examples.cells), codes), tuning.rounds)
    for number, leaves in enumerate(re.findall(r"^num_leaves=(\d+)", booster.model_to_string(), re.MULTILINE)):
        for leaf in range(int(leaves)):
            booster.set_leaf_output(number, leaf, float(whole(booster.get_leaf_output(number, leaf))))
    model = encoding.read(booster, labels)
    weighed = Sum((Score(((labels[0], 0.0),)), model.root))  # a span without any weight would be rejected
    return Fit(replace(model, root=weighed), booster.num_trees(), "tree", (encoding, booster))
