"""What kind of mistake each span is, which labels are confused, and which rules are to blame."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.result import Origin
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import equal_in, ratio

MAX_MATRIX_LABELS = 100


class Kind(IntEnum):
    """How the nearest span on the other side differs. A span takes the first kind that fits."""

    CORRECT = 0
    TYPE = 1
    BOUNDARIES = 2
    TYPE_AND_BOUNDARIES = 3
    UNMATCHED = 4  # a spurious prediction, or a missed gold entity


class Judged(NamedTuple):
    """The spans of one side in order, each with its Kind and its partner's row on the other side, or -1."""

    spans: Spans
    kind: Longs
    partner: Longs

    def count(self, kind: Kind) -> int:
        return int((self.kind == kind).sum())


class Confusion(NamedTuple):
    """How the labels of spans with equal bounds pair up.

    `pairs` has every gold and predicted label that meet, with their count; None stands for a span without a twin.
    `counts[gold][predicted]` is the same as a matrix over `labels`, whose last row and column are for None. A matrix
    grows with the square of the labels, so it has only the commonest `MAX_MATRIX_LABELS`.
    """

    labels: list[str]
    counts: list[list[int]]
    pairs: list[tuple[str | None, str | None, int]]


class RuleScore(NamedTuple):
    origin: Origin
    kinds: list[int]  # its spans of each Kind

    @property
    def predicted(self) -> int:
        return sum(self.kinds)

    @property
    def correct(self) -> int:
        return self.kinds[Kind.CORRECT]

    @property
    def precision(self) -> float:
        return ratio(self.correct, self.predicted)

    @property
    def boundary_precision(self) -> float:
        return ratio(self.correct + self.kinds[Kind.TYPE], self.predicted)


def judge(spans: Spans, others: Spans) -> Judged:
    """The two must be `comparable`."""
    twin, overlapper = (
        others.find(spans.start, spans.end),
        _overlapper(others.start, others.end, spans.start, spans.end),
    )
    partners = np.array([equal_in(others, spans), twin, _overlapper_of_same_label(others, spans), overlapper])
    kind = np.vstack((partners >= 0, np.ones(spans.size, np.bool_))).argmax(axis=0)
    return Judged(spans, kind, partners[np.minimum(kind, Kind.TYPE_AND_BOUNDARIES), np.arange(spans.size)])


def _overlapper_of_same_label(others: Spans, spans: Spans) -> Longs:
    """Each label's spans move to a stretch of positions of their own, where no others can overlap them."""
    order = others.label.argsort(kind="stable")
    theirs, mine = (own.astype(np.int64) << 32 for own in (others.label[order], spans.label))
    found = _overlapper(others.start[order] + theirs, others.end[order] + theirs, spans.start + mine, spans.end + mine)
    rows: Longs = np.append(order, -1)[found]
    return rows


def _overlapper(starts: Ints | Longs, ends: Ints | Longs, start: Ints | Longs, end: Ints | Longs) -> Longs:
    """Of the spans that start before each end, the one that reaches furthest overlaps if any does."""
    ends = np.append(0, ends)
    reach = np.maximum.accumulate(ends)
    furthest = np.maximum.accumulate(np.where(ends == reach, np.arange(len(ends)), 0)) - 1
    earlier = starts.searchsorted(end)
    return np.where(reach[earlier] > start, furthest[earlier], -1)


def confusion(gold: Judged, predicted: Judged) -> Confusion:
    names = [*gold.spans.labels, None]
    none, partners = len(names) - 1, np.where(gold.kind <= Kind.TYPE, gold.partner, -1)
    unpaired = np.ones(predicted.spans.size + 1, np.bool_)
    unpaired[partners] = False
    alone = predicted.spans.label[unpaired[:-1]]
    rows = np.append(gold.spans.label, np.full(len(alone), none)).astype(np.int64)
    columns = np.append(np.append(predicted.spans.label, none)[partners], alone)
    cells, counts = np.unique(rows * len(names) + columns, return_counts=True)
    pairs = {divmod(cell, len(names)): count for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)}
    totals = np.bincount(np.append(rows, columns), minlength=len(names))[:-1]
    commonest = np.argsort(-totals, kind="stable")[:MAX_MATRIX_LABELS]
    shown = [*sorted(commonest[totals[commonest] > 0].tolist()), none]
    return Confusion(
        [gold.spans.labels[label] for label in shown[:-1]],
        [[pairs.get((row, column), 0) for column in shown] for row in shown],
        [(names[row], names[column], count) for (row, column), count in pairs.items()],
    )


def rule_scores(predicted: Judged, origins: Sequence[Origin]) -> list[RuleScore]:
    """Of the rules and decisions that made a span; those with most mistakes come first.

    Types are left out of that count if none is ever right, as in a phase that only finds boundaries.
    """
    counts = np.zeros((len(origins) + 1, len(Kind)), np.int64)
    np.add.at(counts, (predicted.spans.origin, predicted.kind), 1)  # spans without an origin fall in the spare row
    scores = [RuleScore(origin, kinds) for origin, kinds in zip(origins, counts.tolist(), strict=False) if any(kinds)]
    first_mistake = Kind.TYPE if predicted.count(Kind.CORRECT) else Kind.BOUNDARIES
    return sorted(scores, key=lambda rule: (-sum(rule.kinds[first_mistake:]), -rule.predicted))
