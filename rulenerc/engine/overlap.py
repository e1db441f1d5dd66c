"""Settles overlaps among candidate spans. It knows spans, not automata."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans
from rulenerc.native.kernel import kernel


def resolve(candidates: Spans, rank: NDArray[Any], policy: str, tokens: Tokens) -> Longs:
    """The rows that the policy chooses, leftmost first. A lower rank is better."""
    start, end = candidates.start, candidates.end
    order = ordered(start, *{"shortest": (end, rank), "first": (rank, -end)}.get(policy, (-end, rank)))
    if policy == "all":
        return order
    if policy == "widest":
        rows = first_come(candidates, np.lexsort((rank, start, start - end)), tokens.size)
        return rows[start[rows].argsort()]
    if policy != "best":
        return first_come(candidates, order, tokens.size)
    chosen, totals = np.zeros(len(order), np.uint8), np.empty(tokens.size + 1)
    _heaviest(
        start[order], end[order], candidates.score[order], len(order), tokens.sentences, len(tokens.sentences) - 1,
        totals, np.empty(tokens.size, np.int64), chosen,
    )  # fmt: skip
    return order[chosen.view(np.bool_)]


def first_come(candidates: Spans, order: Longs, size: int) -> Longs:
    """Going through the rows in `order`, those that overlap none taken before."""
    chosen = np.zeros(len(order), np.uint8)
    _first_come(candidates.start[order], candidates.end[order], len(order), np.zeros(size, np.uint8), chosen)
    return order[chosen.view(np.bool_)]


@kernel
def _first_come(start: Ints, end: Ints, count: int, taken: Bytes, chosen: Bytes) -> int:
    for span in range(count):
        token = start[span]
        while token < end[span] and not taken[token]:
            token += 1
        if token == end[span]:
            chosen[span] = 1
            for covered in range(start[span], end[span]):
                taken[covered] = 1
    return 0


@kernel
def _heaviest(
    start: Ints, end: Ints, weight: Floats, count: int, sentences: Ints, sentence_count: int,
    totals: Floats, best: Longs, chosen: Bytes,
) -> int:  # fmt: skip
    """Weighted interval scheduling. Sums restart with each sentence, so rounding never depends on the batch."""
    span = count - 1
    for sentence in range(sentence_count - 1, -1, -1):
        totals[sentences[sentence + 1]] = 0.0
        for token in range(sentences[sentence + 1] - 1, sentences[sentence] - 1, -1):
            totals[token], best[token] = totals[token + 1], -1
            while span >= 0 and start[span] == token:
                if weight[span] + totals[end[span]] >= totals[token]:
                    totals[token], best[token] = weight[span] + totals[end[span]], span
                span -= 1
    at = 0
    while at < sentences[sentence_count]:
        if best[at] >= 0:
            chosen[best[at]] = 1
        at = end[best[at]] if best[at] >= 0 else at + 1
    return 0


def choose(spans: Spans, policy: str, tokens: Tokens) -> Spans:
    """Return the spans that a policy chooses, leftmost first. A higher score ranks better."""
    return spans.at(resolve(spans, -spans.score, policy, tokens))
