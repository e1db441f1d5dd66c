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

    def possible(self, feature: Feature) -> ValueSet:
        values = self.values.get(feature, feature.possible)
        if feature.can_be_outside:
            present, absent = self.reach.get(_direction(feature), _UNBOUNDED)
            if abs(feature.number) <= present:
                return values - OUTSIDE
            if abs(feature.number) >= absent:
                return values & OUTSIDE
        return values

    def given(self, *tests: FeatureTest) -> PathFacts:
        values, reach = dict(self.values), dict(self.reach)
        known = PathFacts(values, reach)
        for feature, passing in tests:
            left = values[feature] = known.possible(feature) & passing
            if feature.can_be_outside:
                present, absent = reach.get(_direction(feature), _UNBOUNDED)
                if OUT not in left:
                    present = max(present, abs(feature.number))
                elif left == OUTSIDE:
                    absent = min(absent, abs(feature.number))
                reach[_direction(feature)] = present, absent
        return known

    def given_failed(self, tests: tuple[FeatureTest, ...]) -> PathFacts:
        """A failed conjunction says nothing about any one of its tests."""
        return self.given(tests[0].negation()) if len(tests) == 1 else self

    def undecided(self, tests: Iterable[FeatureTest]) -> tuple[FeatureTest, ...] | None:
        """The tests that are not implied, one for each column; None if they cannot all hold."""
        joined: dict[Feature, ValueSet] = {}
        for feature, values in tests:
            joined[feature] = joined[feature] & values if feature in joined else values
        kept: list[FeatureTest] = []
        known = self
        for feature, values in joined.items():
            possible = known.possible(feature)
            if not possible & values:
                return None
            if possible - values:
                kept.append(FeatureTest(feature, values))
                known = known.given(kept[-1]) if len(joined) > 1 else known
        return tuple(kept)


def _direction(feature: Feature) -> _Direction:
    return feature.side, feature.number < 0
