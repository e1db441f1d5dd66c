"""Votes among layers: simple, or with each voter weighted by its precision for the label that it gives."""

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


def ballot(aspect: Literal["boundaries", "types"], records: Sequence[VoterOutput], gold: Spans | None) -> tree.Combine:
    """Weighted if the `gold` entities are given. Types are judged only where the bounds are right."""
    if gold is None:
        return tree.Combine("vote", tuple(tree.Voter(record.layer) for record in records), aspect)
    voters = []
    for layer, found in records:
        entities, found = comparable(gold, found)
        right = entities.find(found.start, found.end) >= 0
        if aspect == "types":
            found = found.at(right)
            right = equal_in(entities, found) >= 0
        given = np.unique(found.label).tolist()
        by_label = tuple((found.labels[label], _precision(right[found.label == label])) for label in given)
        voters.append(tree.Voter(layer, _precision(right), by_label if len(by_label) > 1 else ()))
    return tree.Combine("vote", tuple(voters), aspect)


def _precision(right: Mask) -> float:
    """By Laplace's rule, so that a label given a few times earns no certainty."""
    return round((int(right.sum()) + 1) / (len(right) + 2), 3)
