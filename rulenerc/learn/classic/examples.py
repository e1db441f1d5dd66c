"""The input and the output of a learning method: `Examples` and `Hyperparameters` in, a `FittedModel` out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.features.feature import Feature
from rulenerc.features.table import CodedValues
from rulenerc.models.model import Model, Weights

Cells = Mapping[Feature, CodedValues]
# Weights are whole thousandths. They add up exactly in any order, so a grammar breaks ties as its model does.
_SCALE = 1000


class Examples(NamedTuple):
    """A training table, with a row for each token or for each span.

    For tokens, `sentences` has the offset of each sentence among the rows. `unknown_beyond_span` says that a position
    past the span's end is an unknown value, rather than the value OUT.
    """

    cells: Cells
    labels: CodedValues
    sentences: Ints | None = None
    unknown_beyond_span: bool = False

    @property
    def size(self) -> int:
        """Return the number of rows."""
        return len(self.labels.codes)

    def select(self, kept: Mask) -> Examples:
        """Return the kept rows, with only the values and labels that they have. The labels are sorted."""
        cells = {
            feature: CodedValues(codes[kept], values).occurring() for feature, (codes, values) in self.cells.items()
        }
        codes, labels = CodedValues(self.labels.codes[kept], self.labels.values).occurring()
        ranks = np.argsort(np.argsort(labels)).astype(np.int32)
        sentences = self.sentences
        if sentences is not None:
            sentences = np.unique(np.append(0, kept.cumsum()).astype(np.int32)[sentences])
        return self._replace(cells=cells, labels=CodedValues(ranks[codes], tuple(sorted(labels))), sentences=sentences)

    def is_unknown(self, feature: Feature) -> bool:
        """Return whether an empty position of this feature counts as an unknown value."""
        return self.unknown_beyond_span and feature.side == "word" and feature.can_be_outside


@dataclass(frozen=True)
class Hyperparameters:
    """The tuning options of all methods. Those of C4.5 have Quinlan's defaults, apart from `subsets`."""

    max_nodes: int | None = None
    confidence: float = 0.25
    min_cases: int = 2
    subsets: bool = True
    cost: float = 0.3
    rounds: int = 100
    depth: int = 3
    previous_tags: bool = True
    seed: int = 0


class FittedModel(NamedTuple):
    """A model with its `size` in `unit`s, such as nodes. `estimator` is the model in the method's own terms."""

    model: Model
    size: int
    unit: str
    estimator: Any = None


def has_value(cells: CodedValues, value: str) -> Mask:
    """Return whether each row has this value."""
    return np.array([own == value for own in cells.values], np.bool_).take(cells.codes)


def to_thousandths(weights: NDArray[Any] | float) -> Floats:
    """Convert weights to whole numbers of thousandths."""
    rounded: Floats = np.rint(_SCALE * np.asarray(weights, np.float64)) + 0.0  # which turns -0 into 0
    return rounded


def weights_of(labels: tuple[str, ...], row: Floats) -> Weights:
    """Pair the labels with their weights, and leave out the zeros."""
    return tuple((label, weight) for label, weight in zip(labels, row.tolist(), strict=True) if weight)
