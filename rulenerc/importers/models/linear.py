"""Gathers the weights of one-hot and numeric features into a table for each column."""

from __future__ import annotations

from collections import defaultdict

from rulenerc.features.feature import Feature, Test, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import Branch, Node, Score, Split, Sum, Table, Weights

LONGEST_COUNTED = 300  # a table needs a row for each number, so larger ones count as this one
_ORDER = ("word", "span", "before", "after", "previous")


class LinearWeights:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._rows: dict[Feature, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        self._unlisted: dict[Test, dict[str, float]] = defaultdict(dict)
        self._slopes: dict[Feature, dict[str, float]] = defaultdict(dict)
        self._tests: dict[str, Test] = {}

    def add(self, feature: str, label: str, weight: float) -> None:
        if not weight:
            return
        if self._binding.is_numeric(feature):
            rows = [self._slopes[self._binding.column(feature)]]
        else:
            if feature not in self._tests:
                self._tests[feature] = self._binding.indicator(feature)
            column, values = test = self._tests[feature]
            rows = [self._unlisted[test]] if values.negated else [self._rows[column][value] for value in values.listed]
        for row in rows:
            row[label] = row.get(label, 0.0) + weight

    def root(self, bias: Weights = ()) -> Node:
        parts: dict[Feature, list[Node]] = defaultdict(list)
        for column, rows in self._rows.items():
            parts[column].append(Table(column, {value: tuple(row.items()) for value, row in rows.items()}))
        for test, row in self._unlisted.items():
            parts[test.column].append(Split((Branch((test,), Score(tuple(row.items()))),)))
        for column, slopes in self._slopes.items():
            multiples = {
                str(n): tuple((label, n * w) for label, w in slopes.items()) for n in range(1, LONGEST_COUNTED)
            }
            largest = Score(tuple((label, LONGEST_COUNTED * slope) for label, slope in slopes.items()))
            beyond = Test(column, ~ValueSet.at_most(LONGEST_COUNTED - 1))
            parts[column] += [Table(column, multiples), Split((Branch((beyond,), largest),))]
        if self._slopes:
            self._binding.warnings.append(f"a length or size above {LONGEST_COUNTED} counts as {LONGEST_COUNTED}")
        ordered = sorted(parts, key=lambda column: (_ORDER.index(column.side), column.number % 1000, column.attribute))
        return Sum((Score(bias), *(part for column in ordered for part in parts[column])))
