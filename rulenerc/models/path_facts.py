"""Tracks what the tests on the path to a node have established, so that redundant tests can be dropped.

Positions depend on each other. If `before(1)` is empty, so is `before(2)`; if `word(3)` has a token, so has `word(2)`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rulenerc.features.feature import OUT, OUTSIDE, Feature, FeatureTest, ValueSet

_Direction = tuple[str, bool]
_UNBOUNDED = (0, 10**6)


@dataclass(frozen=True)
class PathFacts:
    """The values that each feature can still have, and how far the tokens are known to reach."""

    values: Mapping[Feature, ValueSet] = field(default_factory=dict)
    # In each direction: the farthest position known to hold a token, and the nearest known to hold none.
    reach: Mapping[_Direction, tuple[int, int]] = field(default_factory=dict)

    def possible(self, feature: Feature) -> ValueSet:
        """Return the values that the feature can have here."""
        values = self.values.get(feature, feature.possible)
        if feature.can_be_outside:
            present, absent = self.reach.get(_direction(feature), _UNBOUNDED)
            if abs(feature.number) <= present:
                return values - OUTSIDE
            if abs(feature.number) >= absent:
                return values & OUTSIDE
        return values

    def given(self, *tests: FeatureTest) -> PathFacts:
        """Return the facts after all these tests have passed."""
        values, reach = dict(self.values), dict(self.reach)
        facts = PathFacts(values, reach)
        for feature, passing in tests:
            remaining = values[feature] = facts.possible(feature) & passing
            if feature.can_be_outside:
                present, absent = reach.get(_direction(feature), _UNBOUNDED)
                if OUT not in remaining:
                    present = max(present, abs(feature.number))
                elif remaining == OUTSIDE:
                    absent = min(absent, abs(feature.number))
                reach[_direction(feature)] = present, absent
        return facts

    def given_failed(self, tests: tuple[FeatureTest, ...]) -> PathFacts:
        """Return the facts after a branch has failed. A failed conjunction says nothing about any one of its tests."""
        return self.given(tests[0].negation()) if len(tests) == 1 else self

    def undecided(self, tests: Iterable[FeatureTest]) -> tuple[FeatureTest, ...] | None:
        """Return the tests that are not implied, merged into one for each feature, or None if they cannot all hold."""
        joined: dict[Feature, ValueSet] = {}
        for feature, values in tests:
            joined[feature] = joined[feature] & values if feature in joined else values
        kept: list[FeatureTest] = []
        facts = self
        for feature, values in joined.items():
            possible = facts.possible(feature)
            if not possible & values:
                return None
            if possible - values:
                kept.append(FeatureTest(feature, values))
                facts = facts.given(kept[-1]) if len(joined) > 1 else facts
        return tuple(kept)


def _direction(feature: Feature) -> _Direction:
    return feature.side, feature.number < 0
