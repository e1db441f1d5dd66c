"""Finds what changes between two results, and whether gold agrees.

Spans that both results have are dropped. Of the rest, an old and a new span that are each other's nearest partner form
one change, which is a change of label or of boundaries. Every other span is gained or lost.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.comparison import labels_in
from rulenerc.evaluate.mistakes import Kind, judge
from rulenerc.evaluate.scores import comparable, equal_in

_MAX_POSITION = np.iinfo(np.int32).max


class Change(IntEnum):
    """How the new result differs from the old one at one place."""

    GAINED = 0
    LOST = 1
    RELABELLED = 2
    RESIZED = 3  # one entity was replaced by one that overlaps it


class Effect(IntEnum):
    """Whether a change is an improvement, according to gold."""

    FIXED = 0  # a correct entity was added, or a wrong one was removed
    BROKEN = 1
    STILL_WRONG = 2
    UNJUDGED = 3  # gold never has these labels


class ChangeRow(NamedTuple):
    """One change. `old` and `new` each hold one span or none."""

    change: Change
    effect: Effect | None
    old: Spans
    new: Spans


class Difference(NamedTuple):
    """Arrays with an item for each change, in the order of the text.

    `old_row` and `new_row` index `old` and `new`, and are -1 where that side has no span.
    """

    old: Spans
    new: Spans
    old_row: Longs
    new_row: Longs
    start: Longs
    change: Longs
    effect: Longs | None  # None without gold

    def count(self, kind: Change | Effect) -> int:
        """Count the changes of one kind, or with one effect."""
        kinds = self.change if isinstance(kind, Change) else self.effect
        return 0 if kinds is None else int((kinds == kind).sum())

    def places(self) -> Spans:
        """Return for each change the tokens that its old and its new span cover together."""
        old_start = np.append(self.old.start, _MAX_POSITION)[self.old_row]
        new_start = np.append(self.new.start, _MAX_POSITION)[self.new_row]
        start = np.minimum(old_start, new_start).astype(np.int32)
        end = np.maximum(np.append(self.old.end, 0)[self.old_row], np.append(self.new.end, 0)[self.new_row])
        return Spans.plain(start, end.astype(np.int32), np.zeros_like(start), [""])

    def row(self, number: int) -> ChangeRow:
        """Return one change."""
        old, new = self.old_row[number : number + 1], self.new_row[number : number + 1]
        effect = None if self.effect is None else Effect(self.effect[number])
        return ChangeRow(Change(self.change[number]), effect, self.old.at(old[old >= 0]), self.new.at(new[new >= 0]))

    def rows(self, numbers: slice | Longs = slice(None)) -> Iterator[ChangeRow]:
        """Yield the selected changes, by default all."""
        return map(self.row, np.arange(len(self.start))[numbers].tolist())


def difference(
    old: Spans, new: Spans, gold: Spans | None = None, gold_labels: Collection[str] | None = None
) -> Difference:
    """Compare two results. Only changes with one of `gold_labels` are judged; by default those are what `gold` has."""
    old, new = comparable(old, new)
    old, new = old.at(equal_in(new, old) < 0), new.at(equal_in(old, new) < 0)
    removed, added = judge(old, new), judge(new, old)
    mutual = (added.partner >= 0) & (np.append(removed.partner, -1)[added.partner] == np.arange(new.size))
    lost = np.setdiff1d(np.arange(old.size), added.partner[mutual])
    old_row = np.concatenate((np.where(mutual, added.partner, -1), lost))
    new_row = np.concatenate((np.arange(new.size), np.full(len(lost), -1)))
    paired = np.where(added.kind == Kind.TYPE, Change.RELABELLED, Change.RESIZED)
    change = np.concatenate((np.where(mutual, paired, Change.GAINED), np.full(len(lost), Change.LOST)))
    start = np.concatenate((new.start, old.start[lost])).astype(np.int64)
    order = start.argsort(kind="stable")
    changes = Difference(old, new, old_row[order], new_row[order], start[order], change[order], None)
    if gold is None:
        return changes
    return changes._replace(effect=_effects(changes, gold, labels_in(gold) if gold_labels is None else gold_labels))


def _effects(changes: Difference, gold: Spans, gold_labels: Collection[str]) -> Longs:
    old, new, old_row, new_row, _, change, _ = changes
    # A row of -1 selects the appended item, which stands for the missing span.
    was_right, is_right = np.append(among(old, gold), False)[old_row], np.append(among(new, gold), False)[new_row]
    fixed = ~was_right & (is_right | (change == Change.LOST))
    broken = ~is_right & (was_right | (change == Change.GAINED))
    known = np.array([*(label in gold_labels for label in new.labels), False])
    judged = known[np.append(old.label, -1)[old_row]] | known[np.append(new.label, -1)[new_row]]
    return np.select([~judged, fixed, broken], [Effect.UNJUDGED, Effect.FIXED, Effect.BROKEN], Effect.STILL_WRONG)


def among(spans: Spans, others: Spans) -> Mask:
    """Flag the spans that the others have too, with the same label."""
    labels = sorted({*spans.labels, *others.labels})
    return equal_in(others.with_labels(labels).in_order(), spans.with_labels(labels)) >= 0


def name_in_words(kind: Change | Effect) -> str:
    """Return the name that reports use, such as `still wrong`."""
    return kind.name.lower().replace("_", " ")
