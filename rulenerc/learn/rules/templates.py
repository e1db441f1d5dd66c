"""Templates: rules with empty slots for token tests, and the rules that filling those slots gives.

The template `name_word name_word*` with a test before it and one on its first word gives the rule
`[in titles] < [name_word and in given_names] name_word* -> PER`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans
from rulenerc.learn.rules.token_tests import TokenTests
from rulenerc.syntax import tree


class Slot(IntEnum):
    """The tokens in and around a match that a rule can test."""

    FIRST = 0
    LAST = 1
    BEFORE = 2
    AFTER = 3
    SECOND_BEFORE = 4
    SECOND_AFTER = 5


POSITIONS = (("word", 1), ("word", -1), ("before", 1), ("after", 1), ("before", 2), ("after", 2))
CONTEXT_SLOTS = frozenset({Slot.BEFORE, Slot.AFTER, Slot.SECOND_BEFORE, Slot.SECOND_AFTER})


class Template(NamedTuple):
    """A sequence of patterns, and the slots that take tests.

    The tests of FIRST go to the part `first_part`, and those of LAST to the last part. If the template `is_whole`,
    it has one part of any length, and they go to the ends of its match.
    """

    parts: tuple[tree.Pattern, ...]
    slots: frozenset[Slot]
    is_whole: bool = False
    first_part: int = 0
    between: tuple[tree.Bracket, tree.Bracket] | None = None  # what must stand before and after the match

    @staticmethod
    def around(source: tree.Pattern) -> Template:
        """Return the template that puts tests around one pattern, such as a lexicon or a layer."""
        return Template((source,), frozenset({Slot.FIRST, Slot.LAST, Slot.BEFORE, Slot.AFTER}), is_whole=True)

    def rule(self, name: str, outcome: tree.Outcome, tests: Iterable[tuple[int, tree.Test]] = ()) -> tree.Rule:
        """Return the rule that has these tests, each given with its slot."""
        in_slot: list[list[tree.Test]] = [[] for _ in Slot]
        for slot, test in tests:
            in_slot[slot].append(test)
        for slot, bracket in zip((Slot.BEFORE, Slot.AFTER), self.between or (), strict=False):
            in_slot[slot] += filter(None, [bracket.test])
        left = _context(in_slot[Slot.BEFORE], in_slot[Slot.SECOND_BEFORE], is_left=True)
        right = _context(in_slot[Slot.AFTER], in_slot[Slot.SECOND_AFTER], is_left=False)
        return tree.Rule(name, self._pattern(in_slot[Slot.FIRST], in_slot[Slot.LAST]), (outcome,), left, right)

    def _pattern(self, first: Sequence[tree.Test], last: Sequence[tree.Test]) -> tree.Pattern:
        parts = list(self.parts)
        if not self.is_whole:
            parts[self.first_part] = _with_tests(parts[self.first_part], first)
            parts[-1] = _with_tests(parts[-1], last)
            return _sequence(parts)
        pattern, anything = parts[0], tree.Repeat(tree.Bracket(), 0, None)
        if first:
            pattern = tree.Intersection(pattern, tree.Sequence((_bracket(first), anything)))
        return tree.Intersection(pattern, tree.Sequence((anything, _bracket(last)))) if last else pattern


def slot_of(position: tree.Position) -> Slot:
    """Return the slot that reads a position such as `before(1)`."""
    return Slot(POSITIONS.index((position.side, int(position.index))))


def tested_tokens(tokens: Tokens, spans: Spans, tests: TokenTests) -> Ints:
    """Return the token that each slot reads, with a row for each span."""
    positions = (tokens_at(tokens, spans, side, number) for side, number in POSITIONS)
    return np.column_stack([np.where(exists, at, tests.outside) for at, exists in positions]).astype(np.int32)


def _with_tests(part: tree.Pattern, tests: Sequence[tree.Test]) -> tree.Pattern:
    if not tests:
        return part
    own = part.test if isinstance(part, tree.Bracket) else part
    assert own is None or isinstance(own, tree.Test)
    return _bracket([*(own.parts if isinstance(own, tree.And) else filter(None, [own])), *tests])


def _bracket(tests: Sequence[tree.Test]) -> tree.Bracket:
    """Return the bracket that makes all the tests, with the negations last."""
    parts = tuple(sorted(tests, key=lambda test: isinstance(test, tree.Not)))
    return tree.Bracket(tree.And(parts) if len(parts) > 1 else parts[0] if parts else None)


def _context(near: Sequence[tree.Test], far: Sequence[tree.Test], is_left: bool) -> tree.Context | None:
    if far:
        brackets = _bracket(near), _bracket(far)
        return tree.Context(tree.Sequence(brackets[::-1] if is_left else brackets))
    excluded = tuple(test.part for test in near if isinstance(test, tree.Not))
    if len(excluded) < len(near):
        return tree.Context(_bracket(near))
    if not excluded:
        return None
    # Negations alone also hold at the edge of the sentence, where a bracket would find no token.
    return tree.Context(tree.Bracket(tree.Or(excluded) if len(excluded) > 1 else excluded[0]), negated=True)


def _sequence(parts: Sequence[tree.Pattern]) -> tree.Pattern:
    """Join the parts, writing `A A*` and `A* A` as `A+`."""
    joined: list[tree.Pattern] = []
    for part in parts:
        if joined and (repeat := _one_more(part, joined[-1]) or _one_more(joined[-1], part)):
            joined[-1] = repeat
        else:
            joined.append(part)
    return tree.Sequence(tuple(joined)) if len(joined) > 1 else joined[0]


def _one_more(repeat: tree.Pattern, token: tree.Pattern) -> tree.Repeat | None:
    if not (isinstance(repeat, tree.Repeat) and repeat.pattern == token):
        return None
    return tree.Repeat(token, repeat.minimum + 1, None if repeat.maximum is None else repeat.maximum + 1)
