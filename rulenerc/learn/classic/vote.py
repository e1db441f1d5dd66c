"""Declares votes among layers, either simple or weighted by each voter's precision for the label that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import comparable, equal_in
from rulenerc.syntax import tree


class VoterOutput(NamedTuple):
    """A voter's layer, and what it found in the training corpus."""

    layer: tree.Name
    found: Spans


def ballot(aspect: Literal["boundaries", "types"], outputs: Sequence[VoterOutput], gold: Spans | None) -> tree.Combine:
    """Return the statement that votes on one aspect. It is weighted if the `gold` entities are given.

    A voter's precision for types is measured only on the spans whose bounds are correct.
    """
    if gold is None:
        return tree.Combine("vote", tuple(tree.Voter(output.layer) for output in outputs), aspect)
    voters = []
    for layer, found in outputs:
        entities, found = comparable(gold, found)
        correct = entities.find(found.start, found.end) >= 0
        if aspect == "types":
            found = found.at(correct)
            correct = equal_in(entities, found) >= 0
        given = np.unique(found.label).tolist()
        by_label = tuple((found.labels[label], _precision(correct[found.label == label])) for label in given)
        voters.append(tree.Voter(layer, _precision(correct), by_label if len(by_label) > 1 else ()))
    return tree.Combine("vote", tuple(voters), aspect)


def _precision(correct: Mask) -> float:
    """Estimate precision by Laplace's rule, so that a label given only a few times is not trusted fully."""
    return round((int(correct.sum()) + 1) / (len(correct) + 2), 3)
