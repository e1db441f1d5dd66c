"""Naive Bayes and the linear support vector machine, fitted by scikit-learn. Each feature gets a table of weights."""

from __future__ import annotations

import warnings

import numpy as np

from rulenerc.extras import require
from rulenerc.learn.classic.examples import Examples, FittedModel, Hyperparameters, to_thousandths, weights_of
from rulenerc.learn.classic.one_hot import OneHotEncoding
from rulenerc.models.linear import from_coefficients
from rulenerc.models.model import Model, Node, Score, Sum, WeightTable

# Naive Bayes keeps a row for every listed value, and pools the rest, which also stands for unseen words.
_BAYES_MIN_COUNT, _SVM_MIN_COUNT = 5, 2
_SVM_PASSES = 40  # later ones take ten times as long, and hardly change a prediction


def fit_naive_bayes(examples: Examples, _: Hyperparameters) -> FittedModel:
    """Fit categorical naive Bayes with Laplace smoothing.

    A row has each label's log probability minus that of the commonest label, which therefore needs no weight.
    """
    encoding, (codes, labels) = OneHotEncoding.of(examples.cells, _BAYES_MIN_COUNT), examples.labels
    widths = [len(values) + 1 for values in encoding.values.values()]
    bayes = require("sklearn.naive_bayes", "learn").CategoricalNB(min_categories=widths)
    bayes.fit(encoding.numbers(examples.cells), codes)
    commonest = bayes.class_count_.argmax()
    bayes.class_log_prior_ = to_thousandths(bayes.class_log_prior_)
    bayes.feature_log_prob_ = [to_thousandths(logs - logs[commonest]) for logs in bayes.feature_log_prob_]
    parts: list[Node] = [Score(tuple(zip(labels, bayes.class_log_prior_.tolist(), strict=True)))]
    for (feature, values), logs in zip(encoding.values.items(), bayes.feature_log_prob_, strict=True):
        unlisted, *rows = (weights_of(labels, row) for row in logs.T)
        parts.append(WeightTable(feature, dict(zip(values, rows, strict=True)), unlisted))
    return FittedModel(Model(labels, Sum(tuple(parts))), sum(widths), "row", (encoding, bayes))


def fit_svm(examples: Examples, hyperparameters: Hyperparameters) -> FittedModel:
    """Fit an SVM for each label against the rest. The L1 penalty zeroes most weights, so the grammar stays short."""
    encoding, (codes, labels) = OneHotEncoding.of(examples.cells, _SVM_MIN_COUNT), examples.labels
    svm = require("sklearn.svm", "learn").LinearSVC("l1", C=hyperparameters.cost, tol=0.003, max_iter=_SVM_PASSES)
    svm.set_params(random_state=hyperparameters.seed % 2**32)
    with warnings.catch_warnings(action="ignore", category=require("sklearn.exceptions", "learn").ConvergenceWarning):
        svm.fit(encoding.matrix(examples.cells), codes)
    svm.coef_, svm.intercept_ = to_thousandths(svm.coef_), to_thousandths(svm.intercept_)
    root = from_coefficients(svm.coef_, svm.intercept_, labels, encoding.tests().__getitem__)
    return FittedModel(Model(labels, root), int(np.any(svm.coef_, axis=0).sum()), "row", (encoding, svm))
