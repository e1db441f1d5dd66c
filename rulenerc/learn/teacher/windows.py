"""Cuts sentences into the windows and batches that an encoder takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np


class Window(NamedTuple):
    """A run of one sentence's word pieces. It predicts the tags of `words`, and the other pieces are only context."""

    sentence: int
    words: range
    pieces: list[int]
    first_pieces: list[int]  # where each of `words` starts in `pieces`


def windows(sentence: int, words: Sequence[Sequence[int]], capacity: int) -> Iterator[Window]:
    """Cover each word, given as its pieces, once, by windows of at most `capacity` pieces.

    Where a sentence is cut, up to a quarter of the window is context, so that no word is judged at an edge.
    """
    margin = capacity // 4
    words = [word[:margin] for word in words]
    pieces = [piece for word in words for piece in word]
    offsets = list(accumulate(map(len, words), initial=0))
    start = 0
    while start < len(words):
        left = offsets[int(np.searchsorted(offsets, offsets[start] - margin))]
        right = min(left + capacity, len(pieces))
        reach = right if right == len(pieces) else right - margin
        stop = int(np.searchsorted(offsets, reach, side="right")) - 1
        yield Window(sentence, range(start, stop), pieces[left:right], [at - left for at in offsets[start:stop]])
        start = stop


def batches_by_length(all_windows: Sequence[Window], pieces: int) -> Iterator[list[Window]]:
    """Group windows of similar length, about `pieces` to a batch, so that little time is spent on padding."""
    batch: list[Window] = []
    for window in sorted(all_windows, key=lambda window: len(window.pieces)):
        if batch and (len(batch) + 1) * len(window.pieces) > pieces:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def shuffled_batches(all_windows: Sequence[Window], pieces: int, random: np.random.Generator) -> list[list[Window]]:
    """Return one epoch's batches. Shuffling first varies which windows of the same length share a batch."""
    batches = list(batches_by_length([all_windows[index] for index in random.permutation(len(all_windows))], pieces))
    return [batches[index] for index in random.permutation(len(batches))]
