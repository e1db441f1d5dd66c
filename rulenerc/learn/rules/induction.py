"""Builds an ordered list of rules by local search on the list's F1.

Each round searches every template for rules that would gain at one rank of the list, and then inserts the best of
them, each where it gains most. Now and then every rule is reviewed: it is taken out, and put back only if it still
pays, at its best rank, and with a condition more or less if that pays better. A rule and each of its conditions have a
cost, which keeps out what only fits the corpus by chance, so the list's length follows the evidence.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints
from rulenerc.learn.rules.rule_list import Matches, RuleList
from rulenerc.learn.rules.search import Conditions, Places, search
from rulenerc.learn.rules.token_tests import TokenTests
from rulenerc.learn.settings import Progress

_MAX_CONDITIONS, _PASSES = 4, 3
_SEARCHED_RANKS = (1.0, 0.0, 0.5)  # as shares of the list's length


class Family(NamedTuple):
    """The rules of one template and one outcome: their places, and each place's end and gain."""

    places: Places
    end: Ints
    gain: Floats


class RuleKey(NamedTuple):
    """A rule, as the number of its family and the conditions in its slots."""

    family: int
    conditions: Conditions


class Induction:
    """The search for a list of at most `max_rules` rules, over `size` positions."""

    def __init__(
        self, tests: TokenTests, families: Sequence[Family], size: int, max_rules: int, rule_cost: float
    ) -> None:
        self._tests, self._families, self._max_rules, self._rule_cost = tests, families, max_rules, rule_cost
        self._rules = RuleList[RuleKey](size)

    def run(self, start: Sequence[RuleKey], progress: Progress) -> RuleList[RuleKey]:
        """Return the best list that the search finds from the list `start`."""
        self._rules = RuleList(self._rules.size, tuple(start), tuple(map(self._matches, start)))
        for number in range(1, _PASSES + 1):
            progress(f"searching for rules, pass {number} of {_PASSES}: {len(self._rules.rules)} so far")
            for share in _SEARCHED_RANKS:
                self._insert_best(self._proposals(round(share * len(self._rules.rules))))
            for rule in self._rules.rules:
                self._review(rule)
            self._cut_to_size()
        return self._rules

    def rows(self, rule: RuleKey) -> Ints:
        """Return the places of its family at which a rule would apply."""
        places = self._families[rule.family].places
        return places.applied(places.passing(self._tests, rule.conditions))

    def _proposals(self, rank: int) -> Iterable[RuleKey]:
        for number, family in enumerate(self._families):
            rows = np.flatnonzero(self._rules.is_open(family.places.start, rank)).astype(np.int32)
            found = search(self._tests, family.places, _advantages(self._rules, family), rows, _MAX_CONDITIONS)
            yield from (RuleKey(number, conditions) for conditions, net in found.items() if net > self._rule_cost)

    def _insert_best(self, proposals: Iterable[RuleKey]) -> None:
        """Insert the proposals that pay, the best first. One is judged again only when it is next in line."""
        matches = {rule: self._matches(rule) for rule in proposals if rule not in self._rules.rules}
        queue = [(self._cost(rule) - self._rules.best_rank(found)[1], rule) for rule, found in matches.items()]
        heapq.heapify(queue)
        while queue:
            _, rule = heapq.heappop(queue)
            rank, gain = self._rules.best_rank(matches[rule])
            loss = self._cost(rule) - gain
            if loss >= 0:
                continue
            if queue and loss > queue[0][0]:
                heapq.heappush(queue, (loss, rule))
            elif (trial := self._rules.inserted(rank, rule, matches[rule])).total > self._rules.total + self._cost(
                rule
            ):
                self._rules = trial

    def _review(self, rule: RuleKey) -> None:
        """Keep, move, change or remove a rule, whichever is best."""
        rank = self._rules.rules.index(rule)
        others, family = self._rules.without(rank), self._families[rule.family]
        rows = family.places.passing(self._tests, rule.conditions)
        rows = rows[others.is_open(family.places.start[rows], rank)]
        limit = min(len(rule.conditions) + 1, _MAX_CONDITIONS)
        narrower = search(self._tests, family.places, _advantages(others, family), rows, limit, rule.conditions)
        broader = [tuple(kept for kept in rule.conditions if kept != dropped) for dropped in rule.conditions]
        variants = [RuleKey(rule.family, conditions) for conditions in (*broader, rule.conditions, *narrower)]
        matches = {variant: self._matches(variant) for variant in variants if variant not in others.rules}
        best = max(matches, key=lambda variant: others.best_rank(matches[variant])[1] - self._cost(variant))
        changed = others.inserted(others.best_rank(matches[best])[0], best, matches[best])
        options = ((others, 0.0), (changed, self._cost(best)), (self._rules, self._cost(rule)))
        self._rules = max(options, key=lambda option: round(option[0].total - option[1], 6))[0]

    def _cut_to_size(self) -> None:
        """Remove the rules that are missed least, until the list is short enough."""
        while (excess := len(self._rules.rules) - self._max_rules) > 0:
            totals = [self._rules.without(rank).total + self._cost(rule) for rank, rule in enumerate(self._rules.rules)]
            # Two rules may each be unneeded only because of the other, so few go at a time.
            for rank in sorted(np.argsort(totals, kind="stable")[-(1 + excess // 4) :].tolist(), reverse=True):
                self._rules = self._rules.without(rank)

    def _matches(self, rule: RuleKey) -> Matches:
        (places, end, gain), rows = self._families[rule.family], self.rows(rule)
        return Matches(places.start.take(rows), end.take(rows), gain.take(rows))

    def _cost(self, rule: RuleKey) -> float:
        return self._rule_cost + self._families[rule.family].places.cost(rule.conditions)


def _advantages(rules: RuleList[RuleKey], family: Family) -> Floats:
    return rules.advantages(Matches(family.places.start, family.end, family.gain))
