"""Encodes a table as the libraries take it: with numbered values, or as a sparse one-hot matrix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.extras import require
from rulenerc.features.feature import NO, OTHER, Feature, FeatureTest, ValueSet
from rulenerc.learn.classic.examples import Cells


class OneHotEncoding(NamedTuple):
    """The listed values of each feature, which are numbered from 1. Any other value is 0.

    With ("NOUN", "VERB") listed, the column VERB, ADJ, NOUN has the numbers 2, 0, 1, and the one-hot rows 01, 00, 10.
    """

    values: Mapping[Feature, tuple[str, ...]]

    @staticmethod
    def of(cells: Cells, min_count: int) -> OneHotEncoding:
        """List the values that occur at least `min_count` times, or all of them if none does."""
        listed = {}
        for feature, coded in cells.items():
            counted = zip(coded.values, coded.counts(), strict=True)
            unlisted = (OTHER, NO) if feature.yes_or_no else (OTHER,)
            listed[feature] = tuple(value for value, count in counted if count >= min_count and value not in unlisted)
        return OneHotEncoding(listed) if any(listed.values()) or min_count == 1 else OneHotEncoding.of(cells, 1)

    def tests(self) -> list[FeatureTest]:
        """Return, for each column of `matrix`, the test that holds where that column is 1."""
        # A grammar is read in NFC, which a word may leave when it is lower-cased.
        return [
            FeatureTest(feature, ValueSet.of(normalize("NFC", value)))
            for feature, values in self.values.items()
            for value in values
        ]

    def numbers(self, cells: Cells) -> Ints:
        """Return a matrix of value numbers, with a row for each example and a column for each feature."""
        stacked = []
        for feature, values in self.values.items():
            numbers = {value: number for number, value in enumerate(values, 1)}
            stacked.append(
                np.array([numbers.get(value, 0) for value in cells[feature].values], np.int32)[cells[feature].codes]
            )
        return np.stack(stacked, axis=1)

    def matrix(self, cells: Cells) -> Any:
        """Return SciPy's sparse matrix, with a row for each example and a column for each listed value."""
        numbers = self.numbers(cells)
        offsets = np.cumsum([0, *map(len, self.values.values())], dtype=np.int32)
        listed = numbers > 0
        indices, row_offsets = (numbers + (offsets[:-1] - 1))[listed], np.append(0, listed.sum(axis=1).cumsum())
        shape = len(numbers), offsets[-1]
        return require("scipy.sparse", "learn").csr_matrix((np.ones(len(indices)), indices, row_offsets), shape)
