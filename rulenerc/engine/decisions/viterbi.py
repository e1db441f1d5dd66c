"""Finds the heaviest sequence of tags in each sentence, by the Viterbi algorithm."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints
from rulenerc.native.kernel import i64, kernel


class _Lattice(NamedTuple):
    """The weights of each token's tags and of their transitions, with a back pointer for each token and tag."""

    weights: Floats
    transitions: Floats
    tag_count: int
    back_pointers: Ints


def heaviest_tags(weights: Floats, transitions: Floats, sentences: Ints) -> Ints:
    """Return each token's tag in the heaviest sequence. Ties go to the tag with the lower number.

    `weights` has a row for each token and a column for each tag, and is overwritten. `transitions[a, b]` is the weight
    of tag b after tag a; its last row and column stand for the start and the end of a sentence.
    """
    tags = np.empty(len(weights), np.int32)
    lattice = _Lattice(weights, transitions, weights.shape[1], np.empty(weights.shape, np.int32))
    _viterbi(lattice, sentences, len(sentences) - 1, tags)
    return tags


@kernel
def _viterbi(lattice: _Lattice, sentences: Ints, sentence_count: int, tags: Ints) -> int:
    """Turn each weight into the total of the best path that ends there, and then follow the back pointers."""
    totals, transitions, count = lattice.weights, lattice.transitions, lattice.tag_count
    edge, width = count, count + 1
    for sentence in range(sentence_count):
        first, last = i64(sentences[sentence]), i64(sentences[sentence + 1]) - 1
        for tag in range(count):
            totals[first * count + tag] += transitions[edge * width + tag]
        for token in range(first + 1, last + 2):
            at_end = token > last  # Past the last token, the only tag is the sentence's edge.
            for tag in range(edge if at_end else 0, width if at_end else count):
                best, total = 0, totals[(token - 1) * count] + transitions[tag]
                for before in range(1, count):
                    through = totals[(token - 1) * count + before] + transitions[before * width + tag]
                    if through > total:
                        best, total = before, through
                if at_end:
                    tags[last] = best
                else:
                    lattice.back_pointers[token * count + tag] = best
                    totals[token * count + tag] += total
        for token in range(last, first, -1):
            tags[token - 1] = lattice.back_pointers[token * count + tags[token]]
    return 0
