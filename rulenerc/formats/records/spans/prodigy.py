"""Prodigy's tasks: a `text` with `spans`, and often its `tokens`, which every span must fit.

{"text": "Ada left", "tokens": [{"text": "Ada", "start": 0, "end": 3, "id": 0}, …],
 "spans": [{"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": "PER"}], "answer": "accept"}
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Longs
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
    starts: list[Any]
    ends: list[Any]
    objects: list[Any]

    def offsets(self, row: int, text: str) -> tuple[list[int], list[int]] | None:
        """Return where a task's tokens start and end, or None if it has none that fit its text."""
        first, end = self.bounds[row : row + 2]
        starts, ends = self.starts[first:end], self.ends[first:end]
        with suppress(TypeError, LookupError):
            fits = text[starts[-1] : ends[-1]] == self.objects[end - 1]["text"] and not text[ends[-1] :].strip()
            if fits and min(starts) >= 0 and max(ends) <= len(text) and isinstance(sum(starts) + sum(ends), int):
                return starts, ends
        return None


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
        try:
            starts, ends = (list(map(itemgetter(key), tokens)) for key in ("start", "end"))
        except (TypeError, KeyError):
            starts, ends = ([one.get(key) if type(one) is dict else None for one in tokens] for key in ("start", "end"))
        return ListedTokens(bounds, starts, ends, tokens)

    def own_keys(self) -> list[str]:
        """Return the keys that only Prodigy can use."""
        return [*super().own_keys(), *_OWN_KEYS]

    def unannotated(self) -> Sequence[int]:
        """Return the tasks without an answer, in a file where others have one."""
        rows = [row for row, answer in enumerate(self.table.values(ANSWER)) if answer is None]
        return rows if rows and self.in_file("answers", lambda table: table.sample(ANSWER) in ANSWERS) else ()

    def span_maker(self, model: Any, shape: Shape, lists: list[list[Any]]) -> Callable[[Place, Any], Any]:
        """Return a function that makes a span, with the numbers of its tokens if the task lists them."""
        make, (bounds, starts, ends, _) = super().span_maker(model, shape, lists), self.tokens

        def with_tokens(place: Place, label: Any) -> Any:
            row, start, end, _ = place
            item, low, high = make(place, label), bounds[row], bounds[row + 1]
            try:
                first, last = bisect_right(starts, start, low, high) - 1, bisect_left(ends, end, low, high)
                if low <= first and last < high and starts[first] == start and ends[last] == end:
                    item["token_start"], item["token_end"] = first - low, last - low
            except TypeError:
                pass  # its tokens have no offsets, or its spans are lists
            return item

        return with_tokens
