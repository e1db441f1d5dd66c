"""What a grammar may see of a gold corpus while it is being scored: the entities' boundaries, and never their labels.

A grammar reads a corpus's own entities as `@input`. If it saw the labels, `keep @input` would score 100. With the
boundaries alone, `phase … over input` still measures classification.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Diagnostic, warn
from rulenerc.formats.batches import read_batches
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.sources import can_reopen

UNTYPED = "NE"
GIVEN_BOUNDARIES = Diagnostic(
    "the grammar reads @input, and was given the boundaries of the gold entities without their labels",
    hint="the scores measure only its labels; to score it on another tool's entities, run apply and then eval",
    severity="warning",
)


class HiddenLabels(Tokens):
    """The same text with one label on all its entities. The first grammar that reads them causes a warning.

    If the tokens are one batch of a corpus, `labels` has those of the other batches, so that all get the same stand-in.
    """

    def __init__(self, tokens: Tokens, announce: bool = True, labels: Collection[str] = ()) -> None:
        self._gold, self._input = tokens, _GoldBounds(tokens, announce, labels)
        super().__init__(
            tokens.sentences, tokens.documents, tokens.column, self._input, tokens.readings, cuts=tokens.cuts
        )

    @property
    def was_read(self) -> bool:
        """Whether a grammar has been given any entity."""
        return self._input.was_read

    def words_at(self, rows: NDArray[Any]) -> Tokens:
        return self._gold.words_at(rows)


class _GoldBounds:
    """Reads the entities for `HiddenLabels`. A method would form a reference cycle, and keep each batch in memory."""

    def __init__(self, tokens: Tokens, announce: bool, labels: Collection[str]) -> None:
        self._tokens, self._announce, self._labels = tokens, announce, labels
        self.was_read = False

    def __call__(self) -> Spans:
        gold = self._tokens.entities()
        if gold.size and not self.was_read:
            self.was_read = True
            if self._announce:
                warn(GIVEN_BOUNDARIES.message, hint=GIVEN_BOUNDARIES.hint)
        stand_in = stand_in_label({*self._tokens.annotation().spans.labels, *self._labels})
        return gold._replace(label=np.zeros_like(gold.label), labels=[stand_in]).in_order()


def corpus_labels(path: str | Path, read_options: ReadOptions) -> set[str]:
    """Read a corpus for its labels alone. A pipe cannot be read twice, so it gives none."""
    if not (os.path.isdir(path) or can_reopen(str(path), read_options)):
        return set()
    batches = read_batches(path, read_options._replace(tagger=None), whole_documents=False)
    return {label for batch in batches for label in batch.tokens.annotation().spans.labels}


def stand_in_label(gold_labels: Collection[str]) -> str:
    """Return the label that hides those of the gold entities, which is none of theirs."""
    label = UNTYPED
    while label in gold_labels:
        label += "_"
    return label
