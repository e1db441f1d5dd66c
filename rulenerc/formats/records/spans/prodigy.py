"""Prodigy's tasks: a `text` with `spans`, and often its `tokens`, which every span must fit.

{"text": "Ada left", "tokens": [{"text": "Ada", "start": 0, "end": 3, "id": 0}, …],
 "spans": [{"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": "PER"}], "answer": "accept"}
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.spans import numbers_between
from rulenerc.formats.records.spans import ANSWER, DECLINED, Place, Shape, SpanLists
from rulenerc.formats.records.table import Table
from rulenerc.native.forking import cached_property

TOKENS = "tokens"
ANSWERS = ("accept", *DECLINED)
_OWN_KEYS = (TOKENS, ANSWER, "_input_hash", "_task_hash", "_view_id")


def is_prodigy(table: Table) -> bool:
    """Tell whether these records have Prodigy's hashes, answers or tokens."""
    return "_input_hash" in table.keys or table.sample(ANSWER) in ANSWERS or has_token_offsets(table)


def has_token_offsets(table: Table) -> bool:
    """Tell whether the records list their tokens as objects with offsets."""
    tokens = table.sample(TOKENS)
    return isinstance(tokens, list) and isinstance(tokens[0], dict) and {"start", "end"} <= tokens[0].keys()


class ListedTokens(NamedTuple):
    """The tokens of some tasks, end to end. `bounds` has each task's first, and a closing one."""

    bounds: list[int]
    starts: Longs  # -1 where a token has no such number
    ends: Longs
    objects: list[Any]

    def offsets(self, rows: list[int], texts: list[str]) -> tuple[Longs, Longs, Longs]:
        """Return how many tokens each of these tasks has, and their offsets. Only those that fit a text count."""
        bounds, starts, ends = np.array(self.bounds), self.starts, self.ends
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)).repeat(np.diff(bounds))
        outside = np.append(0, ((starts < 0) | (ends < 0) | (ends > sizes)).cumsum())
        firsts, lasts = bounds[rows], bounds[1:][rows]
        fits = (firsts < lasts) & (outside[firsts] == outside[lasts])
        final = lasts[fits] - 1
        found = zip(
            np.array(rows, np.int64)[fits].tolist(),
            final.tolist(),
            starts[final].tolist(),
            ends[final].tolist(),
            strict=True,
        )
        fits[fits] = [
            texts[row][start:end] == self.objects[token].get("text") and not texts[row][end:].strip()
            for row, token, start, end in found
        ]
        tokens = numbers_between(firsts[fits], lasts[fits])
        return (lasts - firsts) * fits, starts[tokens], ends[tokens]


def _numbers(tokens: list[Any], key: str) -> Longs:
    try:
        return np.fromiter(map(itemgetter(key), tokens), np.int64, len(tokens))
    except (TypeError, LookupError, ValueError, OverflowError):
        values = (token.get(key) if isinstance(token, dict) else None for token in tokens)
        return np.array([value if type(value) is int and abs(value) < 2**31 else -1 for value in values], np.int64)


def without_blanks(starts: Longs, ends: Longs, visible_starts: Longs, visible_ends: Longs) -> tuple[Longs, Longs]:
    """Drop the tokens that overlap an earlier one, and those that touch no visible one: spaCy has tokens of spaces."""
    is_visible = visible_ends.searchsorted(starts, "right") < visible_starts.searchsorted(ends)
    kept = is_visible & (starts < ends) & (starts >= np.maximum.accumulate(np.append(0, ends))[:-1])
    return starts[kept], ends[kept]


class ProdigySpans(SpanLists):
    """Spans that also name their first and last token."""

    @cached_property
    def tokens(self) -> ListedTokens:
        """The tokens that the tasks list."""
        lists = self.lists(TOKENS)
        bounds, tokens = list(accumulate(map(len, lists), initial=0)), list(chain.from_iterable(lists))
        return ListedTokens(bounds, _numbers(tokens, "start"), _numbers(tokens, "end"), tokens)

    def own_keys(self) -> list[str]:
        """Return the keys that only Prodigy can use."""
        return [*super().own_keys(), *_OWN_KEYS]

    def unannotated(self) -> Sequence[int]:
        """Return the tasks without an answer, in a file where others have one."""
        rows = [row for row, answer in enumerate(self.table.values(ANSWER)) if answer is None]
        return rows if rows and self.in_file("answers", lambda table: table.sample(ANSWER) in ANSWERS) else ()

    def span_maker(self, model: Any, shape: Shape, lists: list[list[Any]]) -> Callable[[Place, Any], Any]:
        """Return a function that makes a span, with the numbers of its tokens if the task lists them."""
        make, bounds = super().span_maker(model, shape, lists), self.tokens.bounds
        starts, ends = self.tokens.starts.tolist(), self.tokens.ends.tolist()

        def with_tokens(place: Place, label: Any) -> Any:
            row, start, end, _ = place
            item, low, high = make(place, label), bounds[row], bounds[row + 1]
            first, last = bisect_right(starts, start, low, high) - 1, bisect_left(ends, end, low, high)
            if type(item) is dict and low <= first and last < high and (starts[first], ends[last]) == (start, end):
                item["token_start"], item["token_end"] = first - low, last - low
            return item

        return with_tokens
