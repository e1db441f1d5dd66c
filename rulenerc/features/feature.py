"""Features, which are the columns of a feature table, and tests of their values.

A feature is a token attribute at a position relative to a span. For the span "Jon Sarasua" in "gaur Jon Sarasua etorri
da", `form_before1` is "gaur", `form_wordlast` is "Sarasua" and `form_word3` is OUT. A table of tokens treats each token
as a span of one word.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from rulenerc.corpus.attributes import spec_of
from rulenerc.syntax import tree

NONE = "__none__"  # the token lacks the feature
OUT = "__out__"  # no token is at the position; a table writes it as 0 in a numeric column
OTHER = "__other__"  # any value that the schema does not list
ESCAPE = "__text__"  # a prefix that keeps a spreadsheet from running a value as a formula
UNKNOWN = "?"
YES, NO = "yes", "no"

Side = Literal["word", "before", "after", "span", "previous"]


_NAME = re.compile(r"(.+)_(?:(word|before|after|previous)([1-9][0-9]{0,2})|(wordlast)|span)")
_MAX_THRESHOLD = 100_000  # tools write huge ones for tests that every number passes


def unescaped(value: str) -> str:
    """Return a table's value without the ESCAPE prefix."""
    return value.removeprefix(ESCAPE)


class Feature(NamedTuple):
    """An attribute at a position: `upos_before1` is `Feature("upos", "before", 1)`.

    The last word has the `number` -1, and the span itself has 0. Besides the language's token attributes there are
    `in_SOURCE` (of a token or the span), `size_span`, `label_span` and `tag_previousN`. With `condition`, the feature
    says whether that condition holds.
    """

    attribute: str
    side: Side = "span"
    number: int = 0
    condition: tree.Test | None = None

    @staticmethod
    def parse(name: str) -> Feature | None:
        """Return the feature that a column name stands for, or None if it is not of the form ATTRIBUTE_POSITION."""
        if not (found := _NAME.fullmatch(name)):
            return None
        if found[2]:
            return Feature(found[1], cast(Side, found[2]), int(found[3]))
        return Feature(found[1], "word", -1) if found[4] else Feature(found[1])

    @property
    def name(self) -> str:
        """Return the name of the feature's column, which `parse` reads back."""
        suffix = {-1: "last", 0: ""}.get(self.number, str(self.number))
        return f"{self.attribute}_{self.side}{suffix}"

    @property
    def position(self) -> tree.Position | None:
        """Return the position as a grammar writes it, or None if the feature is not a token's attribute."""
        return None if self.side in ("span", "previous") else tree.Position(self.side, self.number)

    @property
    def source(self) -> tree.Name | None:
        """Return the lexicon or layer of a feature such as `in_places`, `in_names.PER` or `in_@found`."""
        if not self.attribute.startswith("in_"):
            return None
        name, _, label = self.attribute[3:].partition(".")
        return tree.Name(name.removeprefix("@"), label or None, name.startswith("@"))

    @property
    def numeric(self) -> bool:
        """Return whether the values are numbers, which are compared with thresholds."""
        return self.attribute == "size" or spec_of(self.attribute).numeric

    @property
    def yes_or_no(self) -> bool:
        """Return whether the values are YES and NO."""
        return spec_of(self.attribute).yes_or_no or self.attribute.startswith("in_") or self.condition is not None

    @property
    def can_be_outside(self) -> bool:
        """Return whether the position can be empty. A span always has a first and a last word."""
        return self.side != "span" and not (self.side == "word" and abs(self.number) == 1)

    @property
    def possible(self) -> ValueSet:
        """Return all the values that the feature can have."""
        if self.yes_or_no:
            return ValueSet.of(YES, NO, OUT) if self.can_be_outside else ValueSet.of(YES, NO)
        return ANYTHING if self.can_be_outside else ~OUTSIDE


@dataclass(frozen=True, slots=True)
class ValueSet:
    """A finite set of values or, if `negated`, the complement of one.

    `ValueSet.of("NOUN")` holds one value, and `~ValueSet.of("NOUN")` every other, including those never seen. Numbers
    are listed as decimal strings.
    """

    listed: frozenset[str]
    negated: bool = False

    @staticmethod
    def of(*values: str) -> ValueSet:
        """Return the set of these values."""
        return ValueSet(frozenset(values))

    @staticmethod
    def at_most(threshold: float) -> ValueSet:
        """Return the whole numbers up to a threshold. OUT stands for 0."""
        if threshold > _MAX_THRESHOLD:
            return ANYTHING
        if threshold < 0:
            return NOTHING
        return ValueSet.of(OUT, *map(str, range(1, math.floor(threshold) + 1)))

    @staticmethod
    def union(sets: Iterable[ValueSet]) -> ValueSet:
        """Return the union of many sets, in linear time."""
        listed: set[str] = set()
        open_ended = NOTHING
        for values in sets:
            if values.negated:
                open_ended |= values
            else:
                listed |= values.listed
        return open_ended | ValueSet(frozenset(listed))

    def partition(self, candidates: Iterable[ValueSet]) -> Iterator[ValueSet]:
        """Yield, for each candidate set, those of these values that it holds and no earlier one does.

        This takes linear time, which matters for a split that has a branch for every word.
        """
        left, negated = set(self.listed), self.negated
        for candidate in candidates:
            if candidate.negated:
                rest = ValueSet(frozenset(left), negated)
                yield rest & candidate
                left, negated = set((rest - candidate).listed), False
            elif negated:
                yield ValueSet(frozenset(value for value in candidate.listed if value not in left))
                left |= candidate.listed
            else:
                yield ValueSet(candidate.listed & left)
                left -= candidate.listed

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
    """The test that a feature has one of the values. They never include OTHER, which negation expresses."""

    feature: Feature
    values: ValueSet

    def negation(self) -> FeatureTest:
        """Return the test that holds where this one fails."""
        return FeatureTest(self.feature, ~self.values)
