"""The corpus's own entities, as the user reviews and corrects them.

Each change gives new `Labels`, so undoing is going back to earlier ones. It is written to the journal before it counts,
and to the corpus only when the user saves.
"""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.corpus.annotation import Annotation, outermost
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError, error
from rulenerc.evaluate.comparison import labels_in
from rulenerc.evaluate.hidden_labels import stand_in_label
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.output.saving import save_annotation
from rulenerc.studio.disk import hidden_beside, in_one_line
from rulenerc.studio.labelling.journal import Change, Journal, SentenceChanges
from rulenerc.studio.labelling.keys import LabelKeys
from rulenerc.studio.labelling.store import CorpusStore, Labels

MAX_UNDO_STEPS = 200
Sentences = Sequence[int] | Longs


class LabelledCorpus:
    """A corpus with its current `labels`.

    `text` has the tokens as they were read, and `tokens` has them with the current entities. `revision` grows with each
    change of labels, and `edition` whenever the sentences themselves change. `unsaved` lists sentences by number.
    """

    def __init__(self, path: str, read_options: ReadOptions, output: str | None) -> None:
        self.store = CorpusStore(path, read_options, output)
        self.keys = LabelKeys(hidden_beside(self.store.target, "keys"))
        self._journal = Journal(hidden_beside(self.store.target, "unsaved"))
        self._history: list[Labels] = []
        self._savable: set[str] = set()
        self.unplaced: list[Change] = []
        self.revision = self.edition = 0
        self.problem = ""  # why the file on disk cannot be read
        self.text = self.store.corpus.tokens
        self._start([] if self.store.obstacle else self._journal.read())

    @property
    def gold(self) -> Annotation:
        """The current entities."""
        return self.labels.entities

    @property
    def reviewed(self) -> Mask:
        """A flag for each sentence that has been reviewed."""
        return self.labels.reviewed

    @property
    def can_undo(self) -> bool:
        """Whether there is a change to undo."""
        return bool(self._history)

    def has_entities(self) -> Mask:
        """Flag the sentences that an entity touches."""
        flags = np.zeros(len(self.ids), np.bool_)
        flags[self.text.sentence_of()[self.gold.spans.token_numbers()]] = True
        return flags

    def _start(self, changes: Sequence[Change]) -> list[int]:
        """Put changes on the corpus that was just read. Return the sentences in which they displace its entities."""
        old, new = self.text, self.store.corpus.tokens
        forms = (tokens.first_readings("form").texts() for tokens in (old, new))
        if old is not new and not (np.array_equal(old.sentences, new.sentences) and next(forms) == next(forms)):
            self.edition, self._history = self.edition + 1, []
        self.text, self.ids, self._changes = new, self.store.corpus.sentence_ids(), SentenceChanges(new)
        labels, overruled, self.unplaced = self._changes.merged(self.store.saved, changes)
        self._show(labels)
        if not self.store.obstacle:
            self._journal.replace(self._pending())
        return overruled

    def _pending(self) -> list[Change]:
        return [*self.unplaced, *self._changes.changes(self.store.saved, self.labels, self.unsaved)]

    def refresh(self) -> str:
        """Read the corpus again if another program has changed it, keeping unsaved labels. Return a notice."""
        try:
            if not self.store.has_changed():
                return ""
            changes = self._pending()
            self.store.read()
        except RulenercError as raised:
            self.problem = in_one_line(raised)
            return ""
        self.problem, self._history = "", []  # undoing would take back the other program's changes too
        overruled = ", ".join(str(number + 1) for number in self._start(changes))
        kept = " Your unsaved labels are kept." if self.unsaved else ""
        displaced = f" They override the file's new labels in sentence {overruled}." if overruled else ""
        return f"The corpus has changed on disk, and was read again.{kept}{displaced}"

    def label(self, start: int, end: int, label: str, found: Spans) -> None:
        """Label some tokens of one sentence, in place of whatever overlaps them. An empty label only removes.

        The sentence becomes reviewed. If it was unread, the correction is made to what `accept` would have given it.
        """
        is_known = label in self.gold.spans.labels
        if not is_known and label and (label != "".join(label.split()) or "|" in label or not label.isprintable()):
            raise error("a label cannot contain spaces or '|'")
        sentences = [int(self.text.sentence_of()[start])]
        self._review(self._accepted(found, sentences).replaced(start, end, label), sentences)

    def accept(self, found: Spans, sentences: Sentences) -> None:
        """Mark sentences as reviewed. Those that are unread and have no entities get the ones that a grammar found."""
        self._review(self._accepted(found, sentences), sentences)

    def take(self, found: Spans, sentence: int) -> None:
        """Replace a sentence's entities with those that a grammar found."""
        self._review(self._replaced(found, self._flags([sentence])), [sentence])

    def set_reviewed(self, reviewed: Mask) -> None:
        """Say which sentences are reviewed, and leave their entities as they are."""
        self._change(Labels(self.gold, reviewed))

    def _flags(self, sentences: Sentences) -> Mask:
        flags = np.zeros(len(self.ids), np.bool_)
        flags[sentences] = True
        return flags

    def _accepted(self, found: Spans, sentences: Sentences) -> Annotation:
        chosen = self._flags(sentences) & ~self.reviewed & ~self.has_entities()
        return self._replaced(found, chosen) if chosen.any() else self.gold

    def _replaced(self, found: Spans, chosen: Mask) -> Annotation:
        """Return the entities with a grammar's in the chosen sentences.

        A gold entity that the grammar found exactly, or only passed on from `@input`, stays as it is.
        """
        gold, in_chosen = self.gold, chosen[self.text.sentence_of()]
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
        return Annotation.joined([gold.at(kept[gold.spans.start]), Annotation(added)])

    def _review(self, entities: Annotation, sentences: Sentences) -> None:
        self._change(Labels(entities, self.reviewed | self._flags(sentences)))

    def _change(self, labels: Labels) -> None:
        if self.store.obstacle:
            raise error(self.store.obstacle)
        for label in sorted(labels_in(labels.entities.spans) - {*self._savable, *self.gold.spans.labels}):
            self.store.check_label(label)
            self._savable.add(label)
        before = self.labels
        if self._move_to(labels):
            self._history = [*self._history[1 - MAX_UNDO_STEPS :], before]

    def _move_to(self, labels: Labels) -> list[int]:
        """Make these the current labels, and return the sentences that change."""
        if sentences := self._changes.differing(self.labels, labels):
            self._journal.append(self._changes.changes(self.store.saved, labels, sentences))
            self._show(labels)
        return sentences

    def _show(self, labels: Labels) -> None:
        self.labels, self.tokens = labels, self.text.with_entities(labels.entities)
        self.unsaved = self._changes.differing(self.store.saved, labels)
        self.revision += 1

    def undo(self) -> list[int]:
        """Undo the last change, if there is one, and return the sentences that it touched."""
        if not self._history:
            return []
        sentences = self._move_to(self._history[-1])
        self._history.pop()
        return sentences

    def discard(self) -> None:
        """Go back to the saved labels. This can be undone."""
        self._change(self.store.saved)

    def forget_unplaced(self) -> None:
        """Drop the unsaved labels of the sentences that the corpus no longer has."""
        self.unplaced = []
        self._journal.replace(self._pending())
        self.revision += 1

    def save(self) -> None:
        """Write the labels to the target, unless that has changed on disk."""
        if self.store.obstacle:
            raise error(self.store.obstacle)
        self.store.save(self.labels)
        self._start(self.unplaced)

    def as_conllu(self) -> bytes:
        """Return a copy of the corpus with its current labels, for when the file cannot be saved."""
        copy = BytesIO()
        save_annotation(self.store.corpus, self.gold, copy)
        return copy.getvalue()
