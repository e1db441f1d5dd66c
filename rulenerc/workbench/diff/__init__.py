"""What changes between two results, and whether gold agrees."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.mistakes import Kind, judge
from rulenerc.evaluate.scores import comparable, equal_in

_FAR = np.iinfo(np.int32).max


class Change(IntEnum):
    GAINED = 0
    LOST = 1
    RETYPED = 2
    RESIZED = 3  # one entity gave way to one that overlaps it


class Effect(IntEnum):
    FIXED = 0  # a right entity came, or a wrong one went
    BROKEN = 1
    STILL_WRONG = 2
    UNJUDGED = 3  # gold never has these labels


class Row(NamedTuple):
    change: Change
    effect: Effect | None
    old: Spans  # one span, or none
    new: Spans


class Difference(NamedTuple):
    """A row for each change, in the order of the text. `old_row` and `new_row` are -1 where that side has no span."""

    old: Spans
    new: Spans
    old_row: Longs
    new_row: Longs
    start: Longs
    change: Longs
    effect: Longs | None  # None without gold

    def count(self, kind: Change | Effect) -> int:
        kinds = self.change if isinstance(kind, Change) else self.effect
        return 0 if kinds is None else int((kinds == kind).sum())

    def places(self) -> Spans:
        """For each change, the stretch that its old and its new span cover."""
        old, new = self.old, self.new
        start = np.minimum(np.append(old.start, _FAR)[self.old_row], np.append(new.start, _FAR)[self.new_row])
        end = np.maximum(np.append(old.end, 0)[self.old_row], np.append(new.end, 0)[self.new_row])
        return Spans.plain(start.astype(np.int32), end.astype(np.int32), np.zeros(len(start), np.int32), [""])

    def rows(self, numbers: slice | Longs = slice(None)) -> Iterator[Row]:
        for number in np.arange(len(self.start))[numbers].tolist():
            old, new = (rows[number : number + 1] for rows in (self.old_row, self.new_row))
            effect = None if self.effect is None else Effect(self.effect[number])
            yield Row(Change(self.change[number]), effect, self.old.at(old[old >= 0]), self.new.at(new[new >= 0]))


def difference(old: Spans, new: Spans, gold: Spans | None = None) -> Difference:
    old, new = comparable(old, new)
    old, new = old.at(equal_in(new, old) < 0), new.at(equal_in(old, new) < 0)
    went, came = judge(old, new), judge(new, old)
    mutual = (came.partner >= 0) & (np.append(went.partner, -1)[came.partner] == np.arange(new.size))
    lost = np.setdiff1d(np.arange(old.size), came.partner[mutual])
    old_row = np.concatenate((np.where(mutual, came.partner, -1), lost))
    new_row = np.concatenate((np.arange(new.size), np.full(len(lost), -1)))
    paired = np.where(came.kind == Kind.TYPE, Change.RETYPED, Change.RESIZED)
    change = np.concatenate((np.where(mutual, paired, Change.GAINED), np.full(len(lost), Change.LOST)))
    start = np.concatenate((new.start, old.start[lost])).astype(np.int64)
    order = start.argsort(kind="stable")
    old_row, new_row, start, change = old_row[order], new_row[order], start[order], change[order]
    if gold is None:
        return Difference(old, new, old_row, new_row, start, change, None)
    was_right, is_right = np.append(among(old, gold), False)[old_row], np.append(among(new, gold), False)[new_row]
    fixed = ~was_right & (is_right | (change == Change.LOST))
    broken = ~is_right & (was_right | (change == Change.GAINED))
    gold_labels = {gold.labels[label] for label in np.unique(gold.label).tolist()}
    known = np.array([*(label in gold_labels for label in new.labels), False])
    judged = known[np.append(old.label, -1)[old_row]] | known[np.append(new.label, -1)[new_row]]
    effect = np.select([~judged, fixed, broken], [Effect.UNJUDGED, Effect.FIXED, Effect.BROKEN], Effect.STILL_WRONG)
    return Difference(old, new, old_row, new_row, start, change, effect)


def among(spans: Spans, others: Spans) -> Mask:
    """Which of the spans the others have too, with the same label."""
    labels = sorted({*spans.labels, *others.labels})
    return equal_in(others.with_labels(labels).in_order(), spans.with_labels(labels)) >= 0


def spoken(kind: Change | Effect | Kind) -> str:
    return kind.name.lower().replace("_", " ")
