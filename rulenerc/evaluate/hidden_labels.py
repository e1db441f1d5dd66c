"""What a grammar may see of a gold corpus while it is being scored: the entities' bounds, and never their labels.

A grammar reads a corpus's own entities as `@input`. Were it shown the labels, `keep @input` would score 100. With the
bounds alone, `phase … over input` still measures classification.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Diagnostic, warn

UNTYPED = "NE"
GIVEN_BOUNDS = Diagnostic(
    "the grammar reads @input, and was given the bounds of the gold entities without their labels",
    hint="scores measure how it labels them; to score it on another tool's entities, run apply and then eval",
    severity="warning",
)


class HiddenLabels(Tokens):
    """The same text with one label on all its entities. The first grammar that reads them causes a warning."""

    def __init__(self, tokens: Tokens, announce: bool = True) -> None:
        super().__init__(tokens.sentences, tokens.documents, tokens.column, self._bounds, tokens.readings)
        self._gold, self._announce = tokens, announce
        self.was_read = False

    def words_at(self, rows: NDArray[Any]) -> Tokens:
        return self._gold.words_at(rows)

    def _bounds(self) -> Spans:
        gold = self._gold.entities()
        if gold.size and not self.was_read:
            self.was_read = True
            if self._announce:
                warn(GIVEN_BOUNDS.message, hint=GIVEN_BOUNDS.hint)
        return gold._replace(label=np.zeros_like(gold.label), labels=[stand_in_label(gold)]).in_order()


def stand_in_label(gold: Spans) -> str:
    """Return the label that hides those of the gold entities, which is none of theirs."""
    label = UNTYPED
    while label in gold.labels:
        label += "_"
    return label


def restore_labels(found: Spans, gold: Spans) -> Spans:
    """Give the gold label back to each entity that a grammar only passed on, and drop others with the stand-in."""
    stand_in, labels = stand_in_label(gold), {(start, end): label for start, end, label in gold.triples()}
    return Spans.of(
        (start, end, labels[start, end] if label == stand_in else label)
        for start, end, label in found.triples()
        if label != stand_in or (start, end) in labels
    )
