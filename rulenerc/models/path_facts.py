"""What the tests on the way to a node have established."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rulenerc.features.feature import OUT, OUTSIDE, Feature, FeatureTest, ValueSet

_Direction = tuple[str, bool]
_UNBOUNDED = (0, 10**6)


@dataclass(frozen=True)
class PathFacts:
    values: Mapping[Feature, ValueSet] = field(default_factory=dict)
    # In each direction: the farthest position known to hold a token, and the nearest known to hold none.
    reach: Mapping[_Direction, tuple[int, int]] = field(default_factory=dict)

    def possible(self, column: Feature) -> ValueSet:
        values = self.values.get(column, column.possible)
        if column.can_be_outside:
            present, absent = self.reach.get(_direction(column), _UNBOUNDED)
            if abs(column.number) <= present:
                return values - OUTSIDE
            if abs(column.number) >= absent:
                return values & OUTSIDE
        return values

    def given(self, *tests: FeatureTest) -> PathFacts:
        values, reach = dict(self.values), dict(self.reach)
        known = PathFacts(values, reach)
        for column, passing in tests:
            left = values[column] = known.possible(column) & passing
            if column.can_be_outside:
                present, absent = reach.get(_direction(column), _UNBOUNDED)
                if OUT not in left:
                    present = max(present, abs(column.number))
                elif left == OUTSIDE:
                    absent = min(absent, abs(column.number))
                reach[_direction(column)] = present, absent
        return known

    def given_failed(self, tests: tuple[FeatureTest, ...]) -> PathFacts:
        """A failed conjunction says nothing about any one of its tests."""
        return self.given(tests[0].negation()) if len(tests) == 1 else self

    def undecided(self, tests: Iterable[FeatureTest]) -> tuple[FeatureTest, ...] | None:
        """The tests that are not implied, one for each column; None if they cannot all hold."""
        joined: dict[Feature, ValueSet] = {}
        for column, values in tests:
            joined[column] = joined[column] & values if column in joined else values
        kept: list[FeatureTest] = []
        known = self
        for column, values in joined.items():
            possible = known.possible(column)
            if not possible & values:
                return None
            if possible - values:
                kept.append(FeatureTest(column, values))
                known = known.given(kept[-1]) if len(joined) > 1 else known
        return tuple(kept)


def _direction(column: Feature) -> _Direction:
    return column.side, column.number < 0
