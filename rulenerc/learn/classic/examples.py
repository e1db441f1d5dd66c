"""What a method is given and what it hands back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.features.feature import Feature
from rulenerc.features.table import Coded
from rulenerc.models.model import Model, Weights

Cells = Mapping[Feature, Coded]
# Weights are whole thousandths. They add up exactly in any order, so a grammar breaks ties as its model does.
_SCALE = 1000


class Examples(NamedTuple):
    """A row for each token, with `sentences` as offsets among the rows, or for each span."""

    cells: Cells
    labels: Coded
    sentences: Ints | None = None
    unknown_beyond_span: bool = False

    @property
    def size(self) -> int:
        return len(self.labels.codes)

    def tidied(self, kept: Mask) -> Examples:
        """Those rows, with only the values and labels that they have. Labels are sorted."""
        cells = {feature: Coded(codes[kept], values).occurring() for feature, (codes, values) in self.cells.items()}
        codes, labels = Coded(self.labels.codes[kept], self.labels.values).occurring()
        ranks = np.argsort(np.argsort(labels)).astype(np.int32)
        sentences = self.sentences
        if sentences is not None:
            sentences = np.unique(np.append(0, kept.cumsum()).astype(np.int32)[sentences])
        return self._replace(cells=cells, labels=Coded(ranks[codes], tuple(sorted(labels))), sentences=sentences)

    def is_unknown(self, feature: Feature) -> bool:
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
    """`size` counts the model in `unit`s, such as nodes. `estimator` is the model in the method's own terms."""

    model: Model
    size: int
    unit: str
    estimator: Any = None


def having(cells: Coded, value: str) -> Mask:
    return np.array([own == value for own in cells.values], np.bool_).take(cells.codes)


def whole(weights: NDArray[Any] | float) -> Floats:
    rounded: Floats = np.rint(_SCALE * np.asarray(weights, np.float64)) + 0.0  # which turns -0 into 0
    return rounded


def weights_of(labels: tuple[str, ...], row: Floats) -> Weights:
    return tuple((label, weight) for label, weight in zip(labels, row.tolist(), strict=True) if weight)
