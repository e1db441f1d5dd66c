"""Error analysis: the kind of each mistake, the labels that are confused, and the rules that are responsible."""

from __future__ import annotations

from collections import Counter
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

    @property
    def description(self) -> str:
        """The wording in reports, such as "wrong label". The names with TYPE are part of the API and the JSON."""
        return "wrong " + self.name.lower().replace("type", "label").replace("_", " ")


class Judged(NamedTuple):
    """The sorted spans of one side, each with its Kind and the row of its partner on the other side, or -1."""

    spans: Spans
    kind: Longs
    partner: Longs

    def count(self, kind: Kind) -> int:
        """Count the spans of one kind."""
        return int((self.kind == kind).sum())


class Confusion(NamedTuple):
    """How the labels of spans with equal boundaries pair up.

    `pairs` has every gold and predicted label that meet, with their count; None stands for a span without a partner.
    `counts[gold][predicted]` is the same as a matrix over `labels`, whose last row and column are for None. A matrix
    grows with the square of the labels, so it has only the most frequent `MAX_MATRIX_LABELS`.
    """

    labels: list[str]
    counts: list[list[int]]
    pairs: list[tuple[str | None, str | None, int]]


class RuleScore(NamedTuple):
    """How the spans that one rule or decision made compare with gold."""

    origin: Origin
    kinds: list[int]  # the number of its spans of each Kind

    @property
    def predicted(self) -> int:
        """The number of spans that it made."""
        return sum(self.kinds)

    @property
    def correct(self) -> int:
        """The number of them that are correct."""
        return self.kinds[Kind.CORRECT]

    @property
    def precision(self) -> float:
        """The share of them that are correct."""
        return ratio(self.correct, self.predicted)

    @property
    def boundary_precision(self) -> float:
        """The share of them that have the right boundaries."""
        return ratio(self.correct + self.kinds[Kind.TYPE], self.predicted)


def judge(spans: Spans, others: Spans) -> Judged:
    """Find each span's Kind and its partner among the others. The two must be `comparable`."""
    # There is a row of possible partners for each Kind but the last, and a span takes the first that it has.
    partners = np.array(
        [
            equal_in(others, spans),
            others.find(spans.start, spans.end),
            _overlapping_with_same_label(others, spans),
            _overlapping(others.start, others.end, spans.start, spans.end),
        ]
    )
    kind = np.vstack((partners >= 0, np.ones(spans.size, np.bool_))).argmax(axis=0)
    return Judged(spans, kind, partners[np.minimum(kind, Kind.TYPE_AND_BOUNDARIES), np.arange(spans.size)])


def _overlapping_with_same_label(others: Spans, spans: Spans) -> Longs:
    """Shift each label's spans to a range of positions of their own, so that only they can overlap."""
    order = others.label.argsort(kind="stable")
    other_shift, shift = others.label[order].astype(np.int64) << 32, spans.label.astype(np.int64) << 32
    found = _overlapping(
        others.start[order] + other_shift, others.end[order] + other_shift, spans.start + shift, spans.end + shift
    )
    rows: Longs = np.append(order, -1)[found]
    return rows


def _overlapping(other_starts: Ints | Longs, other_ends: Ints | Longs, start: Ints | Longs, end: Ints | Longs) -> Longs:
    """Return for each span the row of another that overlaps it, or -1.

    Of the others that start before the span ends, the one that reaches furthest overlaps it if any does.
    """
    ends = np.append(0, other_ends)
    reach = np.maximum.accumulate(ends)
    furthest = np.maximum.accumulate(np.where(ends == reach, np.arange(len(ends)), 0)) - 1
    earlier = other_starts.searchsorted(end)
    return np.where(reach[earlier] > start, furthest[earlier], -1)


LabelPairs = Counter[tuple[str | None, str | None]]


def label_pairs(gold: Judged, predicted: Judged) -> LabelPairs:
    """Count the gold and predicted labels of spans with equal boundaries. A span without a partner pairs with None."""
    names = [*gold.spans.labels, None]
    no_label = len(names) - 1
    partners = np.where(gold.kind <= Kind.TYPE, gold.partner, -1)
    unpaired = np.ones(predicted.spans.size, np.bool_)
    unpaired[partners[partners >= 0]] = False
    partner_labels = np.append(predicted.spans.label, no_label)[partners]
    pairs = Counter(zip(gold.spans.label.tolist(), partner_labels.tolist(), strict=True))
    pairs.update((no_label, label) for label in predicted.spans.label[unpaired].tolist())
    return Counter({(names[row], names[column]): count for (row, column), count in pairs.items()})


def confusion(pairs: LabelPairs) -> Confusion:
    """Arrange counted pairs of labels in alphabetical order, with None last."""
    totals = Counter[str]()
    for pair, count in pairs.items():
        for label in pair:
            if label is not None:
                totals[label] += count
    labels = sorted(totals)
    rank: dict[str | None, int] = {label: number for number, label in enumerate([*labels, None])}
    most_frequent = sorted(labels, key=lambda label: -totals[label])[:MAX_MATRIX_LABELS]
    axis = [*sorted(most_frequent), None]
    ordered = sorted(pairs, key=lambda pair: (rank[pair[0]], rank[pair[1]]))
    return Confusion(
        sorted(most_frequent),
        [[pairs[row, column] for column in axis] for row in axis],
        [(*pair, pairs[pair]) for pair in ordered],
    )


def kinds_by_origin(predicted: Judged, origin_count: int) -> Longs:
    """Count the spans of each Kind, in a row for each origin. A last row counts those without an origin."""
    counts = np.zeros((origin_count + 1, len(Kind)), np.int64)
    rows = predicted.spans.origin if origin_count else np.full_like(predicted.spans.origin, -1)
    np.add.at(counts, (rows, predicted.kind), 1)
    return counts


def rule_scores(counts: Longs, origins: Sequence[Origin]) -> list[RuleScore]:
    """List the rules and decisions that made a span, those with most mistakes first. See `kinds_by_origin`.

    Wrong labels do not affect the order if no label is ever right, as in a phase that only finds boundaries.
    """
    scores = [RuleScore(origin, kinds) for origin, kinds in zip(origins, counts.tolist(), strict=False) if any(kinds)]
    first_mistake = Kind.TYPE if counts[:, Kind.CORRECT].any() else Kind.BOUNDARIES
    return sorted(scores, key=lambda rule: (-sum(rule.kinds[first_mistake:]), -rule.predicted))
