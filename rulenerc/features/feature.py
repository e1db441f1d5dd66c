"""The columns of a feature table, and sets of their values."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from rulenerc.corpus.attributes import spec_of
from rulenerc.syntax import tree

NONE = "__none__"  # the token lacks the feature
OUT = "__out__"  # no token stands at the position; a table writes it as 0 in a numeric column
OTHER = "__other__"  # any value that the schema does not list
ESCAPE = "__text__"  # stands before a value that a spreadsheet would run, and is no part of it
UNKNOWN = "?"
YES, NO = "yes", "no"

Side = Literal["word", "before", "after", "span", "previous"]


_NAME = re.compile(r"(.+)_(?:(word|before|after|previous)([1-9][0-9]{0,2})|(wordlast)|span)")
_LARGEST_THRESHOLD = 100_000  # tools write huge ones for tests that every number passes


def unescaped(value: str) -> str:
    return value.removeprefix(ESCAPE)


class Feature(NamedTuple):
    """An attribute at a position. The last word has index -1, and the span itself index 0.

    Besides the language's token attributes there are `in_SOURCE` (of a token or the span), `size_span`,
    `label_span` and `tag_previousN`. With `condition`, the column says whether that condition holds.
    """

    attribute: str
    side: Side = "span"
    number: int = 0
    condition: tree.Test | None = None

    @staticmethod
    def parse(name: str) -> Feature | None:
        if not (found := _NAME.fullmatch(name)):
            return None
        if found[2]:
            return Feature(found[1], cast(Side, found[2]), int(found[3]))
        return Feature(found[1], "word", -1) if found[4] else Feature(found[1])

    @property
    def name(self) -> str:
        return f"{self.attribute}_{self.side}{'last' if self.number == -1 else self.number or ''}"

    @property
    def position(self) -> tree.Position | None:
        return None if self.side in ("span", "previous") else tree.Position(self.side, self.number)

    @property
    def source(self) -> tree.Name | None:
        """The lexicon or layer of an `in_places`, `in_names.PER` or `in_@found` column."""
        if not self.attribute.startswith("in_"):
            return None
        name, _, label = self.attribute[3:].partition(".")
        return tree.Name(name.removeprefix("@"), label or None, name.startswith("@"))

    @property
    def numeric(self) -> bool:
        return self.attribute == "size" or spec_of(self.attribute).numeric

    @property
    def yes_or_no(self) -> bool:
        return spec_of(self.attribute).yes_or_no or self.attribute.startswith("in_") or self.condition is not None

    @property
    def can_be_outside(self) -> bool:
        return self.side != "span" and not (self.side == "word" and abs(self.number) == 1)

    @property
    def possible(self) -> ValueSet:
        if self.yes_or_no:
            return ValueSet.of(YES, NO, OUT) if self.can_be_outside else ValueSet.of(YES, NO)
        return ANYTHING if self.can_be_outside else ~OUTSIDE


@dataclass(frozen=True, slots=True)
class ValueSet:
    """The `listed` values or, if `negated`, all others. Numbers are listed as decimal strings."""

    listed: frozenset[str]
    negated: bool = False

    @staticmethod
    def of(*values: str) -> ValueSet:
        return ValueSet(frozenset(values))

    @staticmethod
    def at_most(threshold: float) -> ValueSet:
        if threshold > _LARGEST_THRESHOLD:
            return ANYTHING
        if threshold < 0:
            return NOTHING
        return ValueSet.of(OUT, *map(str, range(1, math.floor(threshold) + 1)))

    @staticmethod
    def union(sets: Iterable[ValueSet]) -> ValueSet:
        listed: set[str] = set()
        open_ended = NOTHING
        for values in sets:
            if values.negated:
                open_ended |= values
            else:
                listed |= values.listed
        return open_ended | ValueSet(frozenset(listed))

    def shared_among(self, claims: Iterable[ValueSet]) -> Iterator[ValueSet]:
        """What each claim gets of these values, after the earlier ones. Linear, for splits with a branch a word."""
        left, negated = set(self.listed), self.negated
        for claim in claims:
            if claim.negated:
                rest = ValueSet(frozenset(left), negated)
                yield rest & claim
                left, negated = set((rest - claim).listed), False
            elif negated:
                yield ValueSet(frozenset(value for value in claim.listed if value not in left))
                left |= claim.listed
            else:
                yield ValueSet(claim.listed & left)
                left -= claim.listed

    def __invert__(self) -> ValueSet:
        return ValueSet(self.listed, not self.negated)

    def __and__(self, other: ValueSet) -> ValueSet:
        if self.negated and other.negated:
            return ValueSet(self.listed | other.listed, True)
        if self.negated:
            return ValueSet(other.listed - self.listed)
        return ValueSet(self.listed - other.listed if other.negated else self.listed & other.listed)

    def __or__(self, other: ValueSet) -> ValueSet:
        return ~(~self & ~other)

    def __sub__(self, other: ValueSet) -> ValueSet:
        return self & ~other

    def __contains__(self, value: str) -> bool:
        return (value in self.listed) != self.negated

    def __bool__(self) -> bool:
        return self.negated or bool(self.listed)


NOTHING = ValueSet.of()
ANYTHING = ~NOTHING
OUTSIDE = ValueSet.of(OUT)


class FeatureTest(NamedTuple):
    """The column has one of the values, which never include OTHER: negation expresses it."""

    feature: Feature
    values: ValueSet

    def negation(self) -> FeatureTest:
        return FeatureTest(self.feature, ~self.values)
