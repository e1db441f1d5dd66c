"""Turns the weights of a linear model into a table of weights for each feature.

A library sees a categorical feature as many one-hot inputs, such as `upos_word1=PROPN` and `upos_word1=NOUN`. Their
weights become the rows of one table for `upos_word1`. The weight of a numeric input is multiplied out into a row for
each number, because a grammar only adds.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from rulenerc.features.feature import Feature, FeatureTest, ValueSet
from rulenerc.models.model import Branch, Node, Score, Split, Sum, Weights, WeightTable

LinearInput = FeatureTest | Feature
"""One input of a linear model: the test under which a one-hot input is 1, or a numeric feature."""

MAX_COUNTED = 300  # a table needs a row for each number, so larger ones count as this one
_SIDE_ORDER = ("word", "span", "before", "after", "previous")


class LinearWeights:
    """Collects a linear model's weights one at a time."""

    def __init__(self) -> None:
        self._rows: dict[Feature, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        self._unlisted: dict[FeatureTest, dict[str, float]] = defaultdict(dict)
        self._slopes: dict[Feature, dict[str, float]] = defaultdict(dict)

    def add(self, model_input: LinearInput, label: str, weight: float) -> None:
        """Add to the weight that an input gives to a label."""
        if isinstance(model_input, Feature):
            rows = [self._slopes[model_input]]
        elif model_input.values.negated:
            rows = [self._unlisted[model_input]]
        else:
            rows = [self._rows[model_input.feature][value] for value in model_input.values.listed]
        for row in rows:
            row[label] = row.get(label, 0.0) + weight

    def root(self, bias: Weights = ()) -> Node:
        """Return the model as the sum of the bias and the tables, which are ordered by position."""
        parts: dict[Feature, list[Node]] = defaultdict(list)
        for feature, rows in self._rows.items():
            parts[feature].append(WeightTable(feature, {value: tuple(row.items()) for value, row in rows.items()}))
        for test, row in self._unlisted.items():
            parts[test.feature].append(Split((Branch((test,), Score(tuple(row.items()))),)))
        for feature, slopes in self._slopes.items():
            multiples = {str(number): _times(number, slopes) for number in range(1, MAX_COUNTED)}
            beyond = FeatureTest(feature, ~ValueSet.at_most(MAX_COUNTED - 1))
            parts[feature] += [
                WeightTable(feature, multiples),
                Split((Branch((beyond,), Score(_times(MAX_COUNTED, slopes))),)),
            ]
        return Sum((Score(bias), *(part for feature in sorted(parts, key=_table_order) for part in parts[feature])))


def from_coefficients(
    coefficients: Any, intercepts: Any, labels: tuple[str, ...], input_at: Callable[[int], LinearInput]
) -> Node:
    """Build a model from scikit-learn's `coef_` and `intercept_`.

    The matrix has a row for each label and a column for each input, whose meaning `input_at` gives. With two labels
    it may have a single row, which scores the second label against 0.
    """
    rows = np.atleast_2d(coefficients.toarray() if hasattr(coefficients, "toarray") else coefficients)
    scored_labels = labels[-len(rows) :]
    weights = LinearWeights()
    for index, row in zip(*np.nonzero(rows.T), strict=True):
        weights.add(input_at(index), scored_labels[row], float(rows[row, index]))
    bias = dict(zip(scored_labels, np.broadcast_to(intercepts, len(rows)).tolist(), strict=True))
    return weights.root(tuple((label, bias.get(label, 0.0)) for label in labels))


def _times(number: int, slopes: dict[str, float]) -> Weights:
    return tuple((label, number * slope) for label, slope in slopes.items())


def _table_order(feature: Feature) -> tuple[int, bool, int, str]:
    is_last_word = feature.number < 0
    return _SIDE_ORDER.index(feature.side), is_last_word, feature.number, feature.attribute
