"""Resolves overlaps among candidate spans by a phase's policy. It knows spans, and nothing of automata.

Most policies sort the candidates by three criteria, and then greedily take each one that overlaps none taken before.
Of the candidates [New York], [New York Times] and [York Times Square Hotel], `longest` takes the second, since it
starts earliest and is then the longest; `shortest` takes the first, and `widest` the third. `best` takes the set with
the greatest total score, and `all` takes every candidate. `losses.py` tells why a candidate was not taken.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Bytes, Floats, Ints, Longs, Mask
from rulenerc.compiler.program import Policy
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans
from rulenerc.native.kernel import kernel
from rulenerc.tuples import NamedTuple

EARLIER, LONGER, SHORTER, BETTER_RANK = range(4)

# What each policy prefers, with the most important criterion first.
CRITERIA: dict[Policy, tuple[int, int, int]] = {
    Policy.LONGEST: (EARLIER, LONGER, BETTER_RANK),
    Policy.SHORTEST: (EARLIER, SHORTER, BETTER_RANK),
    Policy.FIRST: (EARLIER, BETTER_RANK, LONGER),
    Policy.WIDEST: (LONGER, EARLIER, BETTER_RANK),
    Policy.BEST: (EARLIER, LONGER, BETTER_RANK),  # This only breaks ties between equal totals.
    Policy.ALL: (EARLIER, LONGER, BETTER_RANK),  # This only orders the result.
}


class _Intervals(NamedTuple):
    """Candidates in the order in which a kernel considers them."""

    start: Ints
    end: Ints
    size: int


def choose(spans: Spans, policy: Policy | str, tokens: Tokens) -> Spans:
    """Return the spans that a policy, or its name, chooses, leftmost first. A higher score ranks better."""
    return spans.at(resolve(spans, -spans.score, Policy(policy), tokens))


def resolve(
    candidates: Spans, rank: NDArray[Any], policy: Policy, tokens: Tokens, outranking: Mask | None = None
) -> Longs:
    """Return the rows of the candidates that a policy chooses, leftmost first. A lower rank is better.

    Under `best`, the candidates marked as `outranking` are resolved among themselves first, so that no set of other
    candidates can displace one.
    """
    if policy is Policy.BEST and outranking is not None and outranking.any():
        return _resolve_in_two_rounds(candidates, rank, tokens, outranking)
    keys = sort_keys(candidates, rank, policy)
    if policy is Policy.WIDEST:
        rows = first_come(candidates, np.lexsort(keys[::-1]), tokens.size)
        return rows[candidates.start[rows].argsort()]
    order = ordered(*keys)  # This sort is quicker when the rows are nearly in order, as they are by their starts.
    if policy is Policy.ALL:
        return order
    return _heaviest(candidates, order, tokens) if policy is Policy.BEST else first_come(candidates, order, tokens.size)


def sort_keys(candidates: Spans, rank: NDArray[Any], policy: Policy) -> list[NDArray[Any]]:
    """Return an array for each of the policy's `CRITERIA`, in which the preferred candidate has the lower value."""
    keys = []
    for criterion in CRITERIA[policy]:
        if criterion == LONGER:
            keys.append(candidates.start - candidates.end)
        elif criterion == SHORTER:
            keys.append(candidates.end - candidates.start)
        else:
            keys.append(candidates.start if criterion == EARLIER else rank)
    return keys


def first_come(candidates: Spans, order: Longs, token_count: int) -> Longs:
    """Go through the rows in `order`, and return each one that overlaps none taken before it."""
    chosen = np.zeros(len(order), np.uint8)
    intervals = _Intervals(candidates.start[order], candidates.end[order], len(order))
    _take_greedily(intervals, np.zeros(token_count, np.uint8), chosen)
    return order[chosen.view(np.bool_)]


def _heaviest(candidates: Spans, order: Longs, tokens: Tokens) -> Longs:
    chosen, totals, best = np.zeros(len(order), np.uint8), np.empty(tokens.size + 1), np.empty(tokens.size, np.int64)
    intervals, sentences = _Intervals(candidates.start[order], candidates.end[order], len(order)), tokens.sentences
    _schedule(intervals, candidates.score[order], sentences, len(sentences) - 1, totals, best, chosen)
    return order[chosen.view(np.bool_)]


def _resolve_in_two_rounds(candidates: Spans, rank: NDArray[Any], tokens: Tokens, outranking: Mask) -> Longs:
    order = ordered(*sort_keys(candidates, rank, Policy.BEST))
    first = _heaviest(candidates, order[outranking[order]], tokens)
    covered_before = np.concatenate(([0], candidates.at(first).cover(tokens.size).cumsum()))
    remaining = ~outranking & (covered_before[candidates.start] == covered_before[candidates.end])
    if not remaining.any():
        return first
    rows = np.concatenate((first, _heaviest(candidates, order[remaining[order]], tokens)))
    return rows[candidates.start[rows].argsort(kind="stable")]


@kernel
def _take_greedily(intervals: _Intervals, taken: Bytes, chosen: Bytes) -> int:
    for span in range(intervals.size):
        token, end = intervals.start[span], intervals.end[span]
        while token < end and not taken[token]:
            token += 1
        if token == end:
            chosen[span] = 1
            for covered in range(intervals.start[span], end):
                taken[covered] = 1
    return 0


@kernel
def _schedule(
    intervals: _Intervals, weights: Floats, sentences: Ints, sentence_count: int, totals: Floats, best: Longs,
    chosen: Bytes,
) -> int:  # fmt: skip
    """Solve weighted interval scheduling, from right to left, for intervals that are sorted by their starts.

    `totals[t]` becomes the greatest total from token t on, and `best[t]` the interval that starts it there, or -1.
    Totals restart with each sentence, so that rounding never depends on the batch.
    """
    span = intervals.size - 1
    for sentence in range(sentence_count - 1, -1, -1):
        totals[sentences[sentence + 1]] = 0.0
        for token in range(sentences[sentence + 1] - 1, sentences[sentence] - 1, -1):
            totals[token], best[token] = totals[token + 1], -1
            while span >= 0 and intervals.start[span] == token:
                total = weights[span] + totals[intervals.end[span]]
                if total >= totals[token]:
                    totals[token], best[token] = total, span
                span -= 1
    token = 0
    while token < sentences[sentence_count]:
        if best[token] >= 0:
            chosen[best[token]] = 1
        token = intervals.end[best[token]] if best[token] >= 0 else token + 1
    return 0
