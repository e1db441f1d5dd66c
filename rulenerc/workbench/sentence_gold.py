"""The gold entities of one sentence, as `explain` and the studio show them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.evaluate.comparison import Comparison
from rulenerc.evaluate.notation import forms_of, print_passage
from rulenerc.workbench.passages import sentence_bounds


class GoldEntity(NamedTuple):
    """A gold entity, with the words of the sentence that it touches, counted from 0.

    `text` is as it was marked. `obstacle` says why no rule can match it exactly, and is empty if one can. `row` is its
    place among the comparison's gold entities.
    """

    start: int
    end: int
    label: str
    text: str
    obstacle: str
    row: int


class SentenceGold:
    """The gold `entities` that touch one sentence, including those that are nested or cross its boundaries."""

    def __init__(self, comparison: Comparison, sentence: int) -> None:
        self._scale, self._marked, touched = comparison.scale, comparison.exact_gold, comparison.gold.spans
        self._first, self._last = sentence_bounds(comparison.tokens, sentence)
        self._rows = np.flatnonzero((touched.start < self._last) & (touched.end > self._first))
        self._touched = touched.at(self._rows)
        self.forms = forms_of(comparison.tokens, self._first, self._last)
        self.entities = [
            self._entity(row, *span) for row, span in zip(self._rows.tolist(), self._touched.triples(), strict=True)
        ]

    def _entity(self, row: int, start: int, end: int, label: str) -> GoldEntity:
        if not self._scale.is_fine and self._first <= start and end <= self._last:
            start, end = start - self._first, end - self._first
            return GoldEntity(start, end, label, " ".join(self.forms[start:end]), "", row)
        words, ((first_word, end_word, _),) = self._scale.excerpt(start, end, self._marked.at(slice(row, row + 1)))
        obstacle = ""
        if start < self._first or end > self._last:
            obstacle = "it crosses a sentence boundary"
        elif len(words) > end - start:
            obstacle = "it starts or ends inside a token"
        start, end = max(start, self._first) - self._first, min(end, self._last) - self._first
        return GoldEntity(start, end, label, " ".join(words[first_word:end_word]), obstacle, row)

    def passage(self) -> str:
        """Print the sentence with its entities marked, and the words of neighbouring sentences that they include."""
        start, end = int(self._touched.start.min(initial=self._first)), int(self._touched.end.max(initial=self._last))
        words, entities = self._scale.excerpt(start, end, self._marked.at(self._rows))
        return print_passage(words, (), entities)
