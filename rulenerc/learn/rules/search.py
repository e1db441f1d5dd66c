"""Searches for the token tests that make a rule worth having. `learn --method rules` and `suggest` share it.

A template is a rule with empty slots for tests, such as `[SLOT 0] < name > [SLOT 1] -> PER`. Its places are all its
matches in a corpus, and each has a gain: what the result would win or lose if the rule applied there. One pass over
the places adds each gain to every test that the slots' tokens pass, which scores all possible conditions at once.

The search is a beam search from general to specific, as in FOIL and RIPPER. A condition is kept for refinement if it
concentrates the positive gains, even where it is a loss by itself: `[lower = "in"] <` may pay only together with
`[not seen_lower]`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.learn.rules.token_tests import TokenTests
from rulenerc.native.kernel import kernel

_BEAM_WIDTH = 3
_RESULTS_PER_STEP = 2


class Condition(NamedTuple):
    """A test, by its number in `TokenTests`, on the token of one slot."""

    slot: int
    test: int


Conditions = tuple[Condition, ...]


class Places(NamedTuple):
    """The matches of a template. `tested[place, slot]` is the token that a slot reads at a place.

    Neighbouring places with the same `start` compete, and a rule applies only at the first that passes its tests.
    So the longer match comes first. `costs[slot, test]` is the gain that a condition must add to be worth its
    length, and is infinite for one that makes no sense in that slot.
    """

    start: Ints
    tested: Ints
    costs: Floats

    def passing(self, tests: TokenTests, conditions: Conditions, rows: Ints | None = None) -> Ints:
        """Return the places, of all or of these `rows`, that pass every condition."""
        rows = np.arange(len(self.start), dtype=np.int32) if rows is None else rows.copy()
        for slot, test in conditions:
            rows = rows[: _keep_passing(tests, self.tested, len(self.costs), slot, test, rows, len(rows))]
        return rows

    def applied(self, rows: Ints) -> Ints:
        """Return those of the passing places where the rule applies: the first for each start."""
        starts = self.start.take(rows)
        is_first: Mask = np.ones(len(rows), np.bool_)
        np.not_equal(starts[1:], starts[:-1], out=is_first[1:])
        return rows[is_first]

    def cost(self, conditions: Conditions) -> float:
        """Return the gain that the conditions must bring together."""
        return sum(float(self.costs[condition]) for condition in conditions)


class _Sums(NamedTuple):
    """For each condition, the sums of the positive and the negative gains, and the last start that was counted."""

    won: Floats
    lost: Floats
    last_start: Ints


class _Node(NamedTuple):
    conditions: Conditions
    rows: Ints
    precision: float  # the share of the positive gains in all gains, by size


def search(
    tests: TokenTests, places: Places, gains: Floats, rows: Ints, max_conditions: int, given: Conditions = ()
) -> dict[Conditions, float]:
    """Return promising sets of conditions, each with its gain less its cost, which is positive.

    Only the places `rows` count. Every set includes the `given` conditions, which those places must pass.
    """
    found: dict[Conditions, float] = {}
    applied_gains = gains.take(places.applied(rows))
    if (net := float(applied_gains.sum()) - places.cost(given)) > 0:
        found[given] = net
    beam = [_Node(given, rows, float(applied_gains.clip(0).sum() / (np.abs(applied_gains).sum() + 1)))]
    for _ in range(max_conditions - len(given)):
        extensions: dict[Conditions, tuple[float, _Node, Condition, float]] = {}
        for node in beam:
            won, lost = sum_gains(tests, places, gains, node.rows)
            surplus = won - places.costs.ravel() - places.cost(node.conditions)
            usable = np.flatnonzero(surplus > 0)
            won, lost, nets = won[usable], lost[usable], surplus[usable] - lost[usable]
            precisions = won / (won + lost + 1)
            information = won * np.log(precisions / max(node.precision, 1e-3))  # FOIL's gain
            for at in _best(nets, _RESULTS_PER_STEP):
                condition = Condition(*divmod(int(usable[at]), len(tests.tests)))
                if condition not in node.conditions:
                    found[_extended(node.conditions, condition)] = float(nets[at])
            for at in _best(information, _BEAM_WIDTH):
                condition = Condition(*divmod(int(usable[at]), len(tests.tests)))
                extensions[_extended(node.conditions, condition)] = information[at], node, condition, precisions[at]
        best = sorted(extensions.items(), key=lambda item: -item[1][0])[:_BEAM_WIDTH]
        beam = [
            _Node(conditions, places.passing(tests, (condition,), node.rows), precision)
            for conditions, (_, node, condition, precision) in best
        ]
    return found


def _extended(conditions: Conditions, condition: Condition) -> Conditions:
    return tuple(sorted({*conditions, condition}))


def _best(scores: Floats, count: int) -> list[int]:
    """Return the indexes of the highest positive scores. Of equal ones, the earlier test is taken."""
    positive = np.flatnonzero(scores > 0)
    indexes: list[int] = positive[np.argsort(-scores[positive], kind="stable")[:count]].tolist()
    return indexes


def sum_gains(tests: TokenTests, places: Places, gains: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """Return, for each condition in the order of `places.costs`, what a rule with it would win and lose at the rows."""
    size = places.costs.size
    sums = _Sums(np.zeros(size), np.zeros(size), np.full(size, -1, np.int32))
    _add_gains(tests, len(tests.tests), places, len(places.costs), gains, rows, len(rows), sums)
    return sums.won, sums.lost


@kernel
def _add_gains(
    tests: TokenTests, test_count: int, places: Places, slots: int, gains: Floats, rows: Ints, count: int, sums: _Sums
) -> int:
    for number in range(count):
        row = rows[number]
        start, won, lost = places.start[row], max(gains[row], 0.0), max(-gains[row], 0.0)
        for slot in range(slots):
            token = places.tested[row * slots + slot]
            for at in range(tests.offsets[token], tests.offsets[token + 1]):
                condition = slot * test_count + tests.passed[at]
                if sums.last_start[condition] != start:
                    sums.last_start[condition] = start
                    sums.won[condition] += won
                    sums.lost[condition] += lost
    return 0


@kernel
def _keep_passing(tests: TokenTests, tested: Ints, slots: int, slot: int, test: int, rows: Ints, count: int) -> int:
    """Move the rows that pass the condition to the front, and return their number."""
    kept = 0
    for number in range(count):
        row = rows[number]
        token = tested[row * slots + slot]
        for at in range(tests.offsets[token], tests.offsets[token + 1]):
            if tests.passed[at] == test:
                rows[kept] = row
                kept += 1
    return kept
