"""What kind of mistake each span is, which labels are confused, and which rules are to blame."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.result import Origin
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import equal_in, ratio
from rulenerc.native.kernel import Ints, Longs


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
    """`counts[gold][predicted]` over spans with equal bounds. The last row and column hold those without a twin."""

    labels: list[str]
    counts: list[list[int]]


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
    twin, same_label = others.find(spans.start, spans.end), np.full(spans.size, -1)
    for label in range(len(spans.labels)):
        mine, theirs = spans.label == label, np.flatnonzero(others.label == label)
        same_label[mine] = np.append(theirs, -1)[_overlapper(others.at(theirs), spans.start[mine], spans.end[mine])]
    partners = np.array([equal_in(others, spans), twin, same_label, _overlapper(others, spans.start, spans.end)])
    kind = np.vstack((partners >= 0, np.ones(spans.size, np.bool_))).argmax(axis=0)
    return Judged(spans, kind, partners[np.minimum(kind, Kind.TYPE_AND_BOUNDARIES), np.arange(spans.size)])


def _overlapper(others: Spans, start: Ints, end: Ints) -> Longs:
    """Of the spans that start before each end, the one that reaches furthest overlaps if any does."""
    ends = np.append(0, others.end)
    reach = np.maximum.accumulate(ends)
    furthest = np.maximum.accumulate(np.where(ends == reach, np.arange(len(ends)), 0)) - 1
    earlier = others.start.searchsorted(end)
    return np.where(reach[earlier] > start, furthest[earlier], -1)


def confusion(gold: Judged, predicted: Judged) -> Confusion:
    labels = gold.spans.labels
    counts = np.zeros((len(labels) + 1, len(labels) + 1), np.int64)
    partners = np.where(gold.kind <= Kind.TYPE, gold.partner, -1)
    np.add.at(counts, (gold.spans.label, np.append(predicted.spans.label, -1)[partners]), 1)
    unpaired = np.ones(predicted.spans.size + 1, np.bool_)
    unpaired[partners] = False
    np.add.at(counts[-1], predicted.spans.label[unpaired[:-1]], 1)
    used = np.flatnonzero(counts[:-1].sum(axis=1) + counts[:, :-1].sum(axis=0)).tolist()
    return Confusion([labels[label] for label in used], counts[np.ix_([*used, -1], [*used, -1])].tolist())


def rule_scores(predicted: Judged, origins: Sequence[Origin]) -> list[RuleScore]:
    """Of the rules and decisions that made a span; those with most mistakes come first.

    Types are left out of that count if none is ever right, as in a phase that only finds boundaries.
    """
    counts = np.zeros((len(origins) + 1, len(Kind)), np.int64)
    np.add.at(counts, (predicted.spans.origin, predicted.kind), 1)  # spans without an origin fall in the spare row
    scores = [RuleScore(origin, kinds) for origin, kinds in zip(origins, counts.tolist(), strict=False) if any(kinds)]
    first_mistake = Kind.TYPE if predicted.count(Kind.CORRECT) else Kind.BOUNDARIES
    return sorted(scores, key=lambda rule: (-sum(rule.kinds[first_mistake:]), -rule.predicted))
