"""Decides, for many matches at once, whether one reading for each captured token satisfies a whole `where`.

`a.Case = n.Case` must hold between every token of `a` and every token of `n`. Trying each choice of readings
would be exponential in the number of tokens, so this is constraint propagation, with a search over values.

Take an adjective that is Nom Sing or Gen Plur, and a noun that is Nom Plur. The comparison of Case drops the
second reading, as the noun has no Gen. That of Number then drops the first. A token is left without a reading,
so the match fails. Where propagation leaves a comparison open, the search tries one value both ways: for `=`,
that it is the common value and that it is not; for `!=`, that the left side has it and that the right side does.
Text with one reading for each token needs a single pass and no search.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.compiler.program import NONE

# The limit on the search for one match. `!=` can express satisfiability, so there must be one.
MAX_STEPS = 2000


class TooManyStepsError(Exception):
    """The search for one match passed MAX_STEPS."""


class CapturedReadings(NamedTuple):
    """A table with a row for each reading of each captured token.

    Tokens are numbered in ascending order, afresh for each match that captures them. Two matches of one token each, of
    which the first has two readings, give `match` = [0, 0, 1] and `token` = [0, 0, 1].
    """

    match: Longs
    token: Longs
    match_count: int

    def token_counts(self, rows: Longs) -> Longs:
        """Return, for each match, how many of its tokens have a reading among these rows."""
        firsts = rows[np.diff(self.token[rows], prepend=NONE) != 0]
        return np.bincount(self.match[firsts], minlength=self.match_count)


class _Comparison:
    """One comparison of a `where`, in many matches.

    `left` and `right` hold each row's coded value, or NONE if its token is not in that side's capture.
    """

    def __init__(self, readings: CapturedReadings, left: Longs, right: Longs) -> None:
        self._readings, self._left, self._right = readings, left, right
        self._value_count = int(max(left.max(initial=0), right.max(initial=0))) + 1

    def _keys(self, values: Longs, rows: Longs) -> Longs:
        """Return a number for each row, which is the same for rows with the same match and value."""
        return self._readings.match[rows] * self._value_count + values[rows]

    def _pivots(self, keys: Longs, rows: Longs) -> Longs:
        """Return, for each row, one value that its match has among the keys, or NONE."""
        pivots = np.full(self._readings.match_count, NONE, np.int64)
        np.maximum.at(pivots, *np.divmod(keys, self._value_count))
        return pivots[self._readings.match[rows]]


class Equal(_Comparison):
    """The comparison `=`, which holds if all the tokens of both captures have one value."""

    def __init__(self, readings: CapturedReadings, left: Longs, right: Longs) -> None:
        super().__init__(readings, left, right)
        self._value = np.maximum(left, right)
        self._consistent = (self._value != NONE) & ((left == right) | (left == NONE) | (right == NONE))
        self._token_counts = readings.token_counts(np.flatnonzero(self._value != NONE))

    def possible(self, rows: Longs) -> Mask:
        """Return which of these rows have a value that every other compared token can have too."""
        usable = rows[self._consistent[rows]]
        _, distinct = np.unique(
            self._readings.token[usable] * self._value_count + self._value[usable], return_index=True
        )
        keys, counts = np.unique(self._keys(self._value, usable[distinct]), return_counts=True)
        common = keys[counts == self._token_counts[keys // self._value_count]]
        kept: Mask = self._consistent[rows] & np.isin(self._keys(self._value, rows), common)
        kept |= self._value[rows] == NONE
        return kept

    def branches(self, rows: Longs) -> tuple[Mask, Mask, Mask]:
        """Return masks of the rows whose match is still open, and of the rows that each of two branches drops."""
        values = self._value[rows]
        keys = np.unique(self._keys(self._value, rows[values != NONE]))
        pivots = self._pivots(keys[1:][np.diff(keys // self._value_count) == 0], rows)
        return pivots != NONE, (values != NONE) & (values != pivots), values == pivots


class Unequal(_Comparison):
    """The comparison `!=`, which holds if no token of one capture has the value of a token of the other."""

    def possible(self, rows: Longs) -> Mask:
        """Return which of these rows have a value that is not the only one left to a token of the other side."""
        kept: Mask = (self._left[rows] != self._right[rows]) | (self._left[rows] == NONE)
        for this, other in ((self._left, self._right), (self._right, self._left)):
            if len(side := rows[this[rows] != NONE]):
                firsts = np.flatnonzero(np.diff(self._readings.token[side], prepend=NONE))
                fixed = np.minimum.reduceat(this[side], firsts) == np.maximum.reduceat(this[side], firsts)
                taken = self._keys(this, side[firsts[fixed]])
                kept &= (other[rows] == NONE) | ~np.isin(self._keys(other, rows), taken)
        return kept

    def branches(self, rows: Longs) -> tuple[Mask, Mask, Mask]:
        """Return masks of the rows whose match is still open, and of the rows that each of two branches drops."""
        left, right = (self._keys(side, rows[side[rows] != NONE]) for side in (self._left, self._right))
        pivots = self._pivots(np.intersect1d(left, right), rows)
        return pivots != NONE, self._right[rows] == pivots, self._left[rows] == pivots


def agreeing(readings: CapturedReadings, allowed: Mask, comparisons: Sequence[Equal | Unequal]) -> Mask:
    """Return which matches have an allowed reading for each token such that all the comparisons hold."""
    token_counts = readings.token_counts(np.arange(len(allowed)))
    # Equalities have few values to try, and settling them narrows the rest.
    comparisons = sorted(comparisons, key=lambda comparison: isinstance(comparison, Unequal))
    agreed, steps = np.zeros(readings.match_count, np.bool_), np.zeros(readings.match_count, np.int64)
    pending = [np.flatnonzero(allowed)]
    while pending:
        rows = pending.pop()
        rows = _propagated(readings, rows[~agreed[readings.match[rows]]], comparisons, token_counts)
        steps[readings.match[rows]] += 1
        if steps.max(initial=0) > MAX_STEPS:
            raise TooManyStepsError
        if _has_choices(readings, rows):
            for comparison in comparisons:
                is_open, dropped_first, dropped_second = comparison.branches(rows)
                if is_open.any():
                    pending += [rows[is_open & ~dropped_second], rows[is_open & ~dropped_first]]
                    rows = rows[~is_open]
        agreed[readings.match[rows]] = True
    return agreed


def _has_choices(readings: CapturedReadings, rows: Longs) -> bool:
    """Return whether some token has more than one reading among these rows."""
    return bool((np.diff(readings.token[rows]) == 0).any())


def _propagated(
    readings: CapturedReadings, rows: Longs, comparisons: Sequence[Equal | Unequal], token_counts: Longs
) -> Longs:
    """Return the rows that no comparison rules out, of the matches in which every token keeps a reading."""
    while len(rows):
        before = rows
        for comparison in comparisons:
            rows = rows[comparison.possible(rows)]
            rows = rows[(readings.token_counts(rows) == token_counts)[readings.match[rows]]]
        if len(rows) == len(before) or not _has_choices(readings, before):
            break
    return rows
