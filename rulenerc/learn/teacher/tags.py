"""Checks the BIO tags that a teacher is trained on, and decodes those that it predicts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rulenerc.diagnostics import error


def checked_tags(sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[str]]) -> list[list[str]]:
    """Refuse what cannot be trained on, and open every entity with `B-`, as IOB1 does not."""
    if len(sentences) != len(tags):
        raise error(f"there are {len(sentences)} sentences, but tags for {len(tags)}")
    checked = []
    for number, (words, labels) in enumerate(zip(sentences, tags, strict=True), 1):
        if len(words) != len(labels):
            raise error(f"sentence {number} has {len(words)} words and {len(labels)} tags")
        for tag in labels:
            if tag != "O" and not (tag[:2] in ("B-", "I-") and tag[2:]):
                raise error(f"sentence {number} has the tag '{tag}'", hint="a tag is O, B-LABEL or I-LABEL")
        checked.append([tag if _follows(before, tag) else f"B{tag[1:]}" for before, tag in pairwise(["O", *labels])])
    if all(tag == "O" for labels in checked for tag in labels):
        raise error("the corpus has no labelled entity for a teacher to learn from")
    return checked


class TagDecoder:
    """Viterbi's search for the likeliest tags in which every `I-` continues an entity of its type."""

    def __init__(self, tags: Sequence[str]) -> None:
        self._tags = tags
        self._penalties = np.where([[_follows(before, tag) for tag in tags] for before in tags], 0, -np.inf)

    def decode(self, log_probabilities: NDArray[np.float32]) -> list[str]:
        """Return a sentence's tags, given a row of log probabilities for each word."""
        best = np.where([tag == "O" for tag in self._tags], 0, -np.inf)
        predecessors = []
        for row in log_probabilities:
            paths = best[:, None] + self._penalties
            predecessors.append(paths.argmax(axis=0))
            best = paths.max(axis=0) + row
        codes = np.empty(len(predecessors), int)
        code = best.argmax()
        for at in reversed(range(len(codes))):
            codes[at], code = code, predecessors[at][code]
        return [self._tags[code] for code in codes]


def _follows(before: str, tag: str) -> bool:
    return not tag.startswith("I-") or before[2:] == tag[2:]
