"""Compares two grammars over a streamed corpus, and describes the changes and their totals.

Whether a change can be judged depends on the whole corpus: it is unjudged if gold never has its labels, and nothing is
judged if there is no gold at all. So each batch's changes get a provisional `Category`, which `CorpusDiff.names`
settles once all batches have been seen.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.comparison import Comparison, whole_tokens
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.notation import forms_of
from rulenerc.evaluate.scores import NO_SCORES
from rulenerc.formats.batches import Batch
from rulenerc.recognizer import Recognizer
from rulenerc.workbench.diff import Change, ChangeRow, Difference, Effect, difference, name_in_words
from rulenerc.workbench.passages import surroundings


class Category(NamedTuple):
    """A `Change`, the `Effect` that it has if it is judged, and the old and new labels; a missing span's is None."""

    change: int
    effect: int
    old_label: str | None
    new_label: str | None


class CorpusDiff:
    """The running totals of a comparison of two grammars.

    With `use_gold`, the corpus's entities judge the changes and their labels are hidden. `labels` is as for
    `HiddenLabels`.
    """

    def __init__(self, old: Recognizer, new: Recognizer, use_gold: bool, labels: Collection[str] = ()) -> None:
        self._streams, self._origins = (old.stream(), new.stream()), (old.program.origins, new.program.origins)
        self._use_gold, self._labels = use_gold, labels
        self._scores = [NO_SCORES, NO_SCORES]
        self.needs_documents = any(stream.needs_documents for stream in self._streams)
        self.counts = Counter[Category]()

    @property
    def has_gold(self) -> bool:
        """Whether the batches so far had any entities to judge by."""
        return self._scores[0].entities.gold > 0

    def add(
        self, batch: Batch, context: int, only: str | None = None, limit: int | None = None
    ) -> Iterator[tuple[Category, str, str]]:
        """Count a batch, and yield the category, the sentence's id and the text of the changes that may be listed.

        Those are the first `limit` of each category that could turn out to have the name `only`.
        """
        tokens, changes = batch.tokens, self._compare(batch.tokens, batch.block.annotated())
        for number, category in enumerate(_categories(changes)):
            self.counts[category] += 1
            names = name_in_words(Change(category.change)), name_in_words(Effect(category.effect))
            if only in (None, *names) and (limit is None or self.counts[category] <= limit):
                sentence = tokens.sentence_of()[changes.start[number]]
                yield category, batch.sentence_ids()[sentence], self._quote(changes.row(number), tokens, context)

    def finish(self) -> None:
        """Issue the warnings and notes about the corpus as a whole."""
        for stream in self._streams:
            stream.finish(refuse=False)

    def names(self, category: Category) -> list[str]:
        """Return the names of a category's effect, if there is gold, and of its change."""
        change = name_in_words(Change(category.change))
        return [name_in_words(self._effect(category)), change] if self.has_gold else [change]

    def summary(self) -> str:
        """Return the totals, and with gold the two F1 scores."""
        changes, effects = Counter[Change](), Counter[Effect]()
        for category, count in self.counts.items():
            changes[Change(category.change)] += count
            effects[self._effect(category)] += count
        lines = [", ".join(f"{changes[kind]:,} {name_in_words(kind)}" for kind in Change)]
        if not self.has_gold:
            return lines[0]
        judged = [kind for kind in Effect if kind is not Effect.UNJUDGED]
        lines.append(", ".join(f"{effects[kind]:,} {name_in_words(kind)}" for kind in judged))
        if unjudged := effects[Effect.UNJUDGED]:
            labels = {label for scores in self._scores for label in scores.by_label}
            unknown = " or ".join(sorted(label for label in labels if not self._is_in_gold(label)))
            lines.append(f"{unjudged:,} unjudged, because the corpus has no {unknown}; F1 counts those as errors")
        before, after = (100 * scores.entities.f1 for scores in self._scores)
        return "\n".join([*lines, f"F1 {before:.2f} -> {after:.2f} ({after - before:+.2f})"])

    def _compare(self, tokens: Tokens, annotated: Mask) -> Difference:
        gold = tokens.annotation() if self._use_gold else Annotation(Spans.none())
        shown = HiddenLabels(tokens, labels=self._labels) if self._use_gold else tokens
        old, new = (stream.find(shown).spans for stream in self._streams)
        if not annotated.all():
            counts = annotated[tokens.sentence_of()]
            gold, old, new = gold.at(counts[gold.spans.start]), old.at(counts[old.start]), new.at(counts[new.start])
        for side, spans in enumerate((old, new)):
            self._scores[side] = self._scores[side].plus(Comparison.of(tokens, gold, spans).scores)
        return difference(old, new, whole_tokens(gold), gold_labels={*old.labels, *new.labels})

    def _is_in_gold(self, label: str | None) -> bool:
        by_label = self._scores[0].by_label
        return label is not None and label in by_label and by_label[label].gold > 0

    def _effect(self, category: Category) -> Effect:
        is_judged = self._is_in_gold(category.old_label) or self._is_in_gold(category.new_label)
        return Effect(category.effect) if is_judged else Effect.UNJUDGED

    def _quote(self, row: ChangeRow, tokens: Tokens, context: int) -> str:
        """Quote the entity in its context, with what it was before and the rule that makes or made it."""
        span, origins = (row.new, self._origins[1]) if row.new.size else (row.old, self._origins[0])
        ((start, end, label),) = span.triples()
        notes = []
        if row.new.size and row.old.size:
            ((old_start, old_end, old_label),) = row.old.triples()
            old_words = f"[{' '.join(forms_of(tokens, old_start, old_end))}]"
            notes.append(f"was {old_label}" if row.change is Change.RELABELLED else f"was {old_words}{old_label}")
        if span.origin[0] >= 0:
            notes.append(f"by {origins[span.origin[0]].name}")
        left, words, right = surroundings(tokens, start, end, context)
        quote = f"{left} [{words}]{label} {right}".strip()
        return f"{quote}   ({', '.join(notes)})" if notes else quote


def _categories(changes: Difference) -> Iterator[Category]:
    assert changes.effect is not None
    old_labels, new_labels = (
        np.array([*spans.labels, None], object)[np.append(spans.label, -1)[rows]].tolist()
        for spans, rows in ((changes.old, changes.old_row), (changes.new, changes.new_row))
    )
    return map(Category, changes.change.tolist(), changes.effect.tolist(), old_labels, new_labels)
