"""Tables as the libraries take them: numbered values, or a sparse matrix with a feature for each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.extras import require
from rulenerc.features.feature import NO, OTHER, Feature, FeatureTest, ValueSet
from rulenerc.learn.classic.examples import Cells


class Encoding(NamedTuple):
    """Each column's listed values, numbered from 1. Any other value is 0."""

    values: Mapping[Feature, tuple[str, ...]]

    @staticmethod
    def of(cells: Cells, least_count: int) -> Encoding:
        listed = {}
        for feature, coded in cells.items():
            counted = zip(coded.values, coded.counts(), strict=True)
            unlisted = (OTHER, NO) if feature.yes_or_no else (OTHER,)
            listed[feature] = tuple(value for value, count in counted if count >= least_count and value not in unlisted)
        return Encoding(listed) if any(listed.values()) or least_count == 1 else Encoding.of(cells, 1)

    def tests(self) -> list[FeatureTest]:
        """Return, for each column of `matrix`, the test that holds where that column is 1."""
        # A grammar is read in NFC, which a word may leave when it is lower-cased.
        return [
            FeatureTest(feature, ValueSet.of(normalize("NFC", value)))
            for feature, values in self.values.items()
            for value in values
        ]

    def numbers(self, cells: Cells) -> Ints:
        """A row for each example."""
        stacked = []
        for feature, values in self.values.items():
            numbers = {value: number for number, value in enumerate(values, 1)}
            stacked.append(
                np.array([numbers.get(value, 0) for value in cells[feature].values], np.int32)[cells[feature].codes]
            )
        return np.stack(stacked, axis=1)

    def matrix(self, cells: Cells) -> Any:
        numbers = self.numbers(cells)
        firsts = np.cumsum([0, *map(len, self.values.values())], dtype=np.int32)
        listed = numbers > 0
        indices, bounds = (numbers + (firsts[:-1] - 1))[listed], np.append(0, listed.sum(axis=1).cumsum())
        shape = len(numbers), firsts[-1]
        return require("scipy.sparse", "learn").csr_matrix((np.ones(len(indices)), indices, bounds), shape)
