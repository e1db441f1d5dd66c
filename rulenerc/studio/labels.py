"""The corpus's own entities, as the user corrects them.

The corpus stays as it was read. Each correction gives a new `Annotation`, so undoing is going back to an earlier one,
and saving writes only the entities in which the current one differs from the file's.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.compiler.file_search import fingerprint
from rulenerc.corpus.annotation import Annotation, outermost
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.hidden_labels import stand_in_label
from rulenerc.files import is_same_file
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.output.saving import can_save_in_place, save_annotation, saved_path
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.grammar_files import ChangedOnDiskError

MAX_UNDO_STEPS = 200
_NEEDS_OUTPUT = "start the studio with -o FILE.conllu to save the labels there"


class LabelledCorpus:
    """A corpus, and the file that its labels are saved to.

    `text` has the tokens as they were read, and `tokens` has them with the current `gold`. `reviewed` flags the
    sentences that are known to be labelled.
    """

    def __init__(self, path: str, read_options: ReadOptions, output: str | None) -> None:
        self._in_place = not output or output == path or is_same_file(path, output)
        if output and os.path.lexists(output) and not self._in_place:
            raise error("this file exists", Location(output), "to go on labelling it, give it as the corpus")
        # Taken before reading, so that a change in between is a conflict and not a loss.
        versions = {file: fingerprint(file) for file in (path, output) if file}
        self._corpus = read_corpus(path, read_options)
        self.path, self.target = path, output or path
        if self._in_place:
            self.target = saved_path(self._corpus)
        self._version = versions[self.target] if self.target in versions else fingerprint(self.target)
        self.text, self.ids = self._corpus.tokens, self._corpus.sentence_ids()
        if not self.text.size:
            raise error("the corpus has no words", Location(path))
        self._saved = self.gold = self._corpus.annotation()
        self.tokens = self.text
        self.reviewed: Mask = np.zeros(len(self.ids), np.bool_)
        self.reviewed[self.text.sentence_of()[self.gold.spans.token_numbers()]] = True
        self._history: list[tuple[Annotation, Mask]] = []

    @property
    def unsaved(self) -> bool:
        """Whether the labels have changed since they were read or saved."""
        return self.gold is not self._saved

    @property
    def can_undo(self) -> bool:
        """Whether there is a change to undo."""
        return bool(self._history)

    @property
    def obstacle(self) -> str:
        """What the user must do before labels can be saved, or the empty string."""
        return _NEEDS_OUTPUT if self._in_place and not can_save_in_place(self._corpus) else ""

    def label(self, start: int, end: int, label: str) -> None:
        """Label some tokens of one sentence, in place of whatever overlaps them. An empty label only removes."""
        if label and (label != "".join(label.split()) or "|" in label or not label.isprintable()):
            raise error("a label has no spaces and no '|'")
        self._change(self.gold.replaced(start, end, label), [self.text.sentence_of()[start]])

    def accept(self, found: Spans, sentences: Sequence[int] | Longs) -> None:
        """Take a grammar's entities for the labels of these sentences.

        A gold entity that the grammar found exactly, or only passed on from `@input`, stays as it is.
        """
        is_chosen = np.zeros(len(self.ids), np.bool_)
        is_chosen[sentences] = True
        gold, in_chosen = self.gold, is_chosen[self.text.sentence_of()]
        found = outermost(found.at(in_chosen[found.start]).in_order())
        stand_in, outer = stand_in_label(gold.spans.labels), gold.outermost()
        found_triples = set(found.triples())
        is_exact, as_input = outer.is_aligned(self.text.sentences), gold.as_input(self.text.sentences)
        confirmed = [
            (start, end, stand_in) in found_triples or (exact and (start, end, label) in found_triples)
            for (start, end, label), exact in zip(as_input.triples(), is_exact.tolist(), strict=True)
        ]
        # An entity stays with those nested in it, which start on its tokens.
        kept = outer.spans.at(np.array(confirmed, np.bool_) | ~in_chosen[outer.spans.start]).cover(self.text.size)
        added = Spans.of(span for span in found.clear_of(kept).triples() if span[2] != stand_in)
        self._change(Annotation.joined([gold.at(kept[gold.spans.start]), Annotation(added)]), sentences)

    def undo(self) -> None:
        """Take back the last change, if there is one."""
        if self._history:
            gold, self.reviewed = self._history.pop()
            self._set_gold(gold)

    def save(self) -> None:
        """Write the labels to the target, unless that has changed on disk."""
        if self.obstacle:
            raise error("this corpus cannot hold labels", Location(self.path), self.obstacle)

        def check_unchanged() -> None:
            if fingerprint(self.target) not in (self._version, ""):
                raise ChangedOnDiskError(self.target)

        save_annotation(self._corpus, self.gold, self.target, check_unchanged)
        self._version, self._saved = fingerprint(self.target), self.gold

    def as_conllu(self) -> bytes:
        """Return a copy of the corpus with its current labels, for when the file cannot be saved."""
        copy = BytesIO()
        save_annotation(self._corpus, self.gold, copy)
        return copy.getvalue()

    def _change(self, gold: Annotation, sentences: Sequence[int] | Longs) -> None:
        self._history = [*self._history[-MAX_UNDO_STEPS:], (self.gold, self.reviewed.copy())]
        self._set_gold(gold)
        self.reviewed[sentences] = True

    def _set_gold(self, gold: Annotation) -> None:
        self.gold, self.tokens = gold, self.text.with_entities(gold)
