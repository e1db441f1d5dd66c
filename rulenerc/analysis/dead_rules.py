"""Proves, without a corpus, that a rule can never match or that another always beats it.

A guard is satisfiable if a backtracking search finds a token that passes it. A rule is beaten if one of better rank
simulates it, that is, can follow it state by state. The proofs are sound but not complete, and assume that no token
is part of a multiword token. The search tries only tokens with one reading, so it proves nothing about a goal that
several readings could meet together, such as passing `[upos = NOUN]` and failing `every[upos = NOUN]`.

Comparing every pair of rules would take quadratic time. So each rule is indexed under a few rare facts, one of which
all its matches need: `"New" "York"` under `form = "York"`, if other rules have "New" too. A rule is then compared only
with those that are indexed under a fact about its own tokens.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from heapq import merge
from itertools import groupby, takewhile

from rulenerc.compiler.program import (
    NONE,
    Automaton,
    BitTest,
    ClassTest,
    Connective,
    Operation,
    Policy,
    Program,
    RulePhase,
    ValueProbe,
)
from rulenerc.compiler.reachability import GuardEvaluator, reachable, successors
from rulenerc.corpus.attributes import SURFACE_SPELLING, column_of
from rulenerc.diagnostics import Diagnostic, Location

_MAX_SEARCH_STEPS = 300
_MAX_STATES_COMPARED = 200
_READING_COLUMNS = ("lemma", "upos", "xpos", "feats")  # the columns in which a token's readings can differ

_Variable = tuple[int, int]  # a probe and one of its bits, or NONE for its whole class
_Fact = tuple[_Variable, int]  # a variable and its value
_Assignment = dict[_Variable, int]  # what has been chosen about a token
_Goal = tuple[tuple[int, bool], ...]  # guards, and whether each must pass or fail


def dead_rules(program: Program, path: str) -> Iterator[Diagnostic]:
    """Yield a warning for each rule in the file at `path` that can never produce a span."""
    for phase in program.phases:
        if not isinstance(phase, RulePhase) or not phase.rules or program.origins[phase.rules[0].origin].path != path:
            continue
        prover = _Prover(phase.automaton, phase.first_readings)
        index = _RuleIndex(phase, prover)
        for number, rule in enumerate(phase.rules):
            name, _, line = program.origins[rule.origin]
            winners = (rival for rival in index.rivals(number) if prover.simulates(rival, number))
            if not prover.useful_states(number):
                message, hint = "can never match", "its tests contradict each other"
            elif (winner := next(winners, None)) is not None:
                message = f"always loses to '{program.origins[phase.rules[winner].origin].name}'"
                hint = "put it first, or give it a higher priority"
            else:
                continue
            yield Diagnostic(f"the rule '{name}' {message}", Location(path, line), hint, severity="warning")


class _RuleIndex:
    """An index of a phase's rules by the facts that their matches need. Those that need none are listed under None."""

    def __init__(self, phase: RulePhase, prover: _Prover) -> None:
        self._phase, self._prover = phase, prover
        self._rules_of: dict[_Fact | None, list[int]] = {}
        if phase.policy is Policy.ALL:  # nothing ever loses
            return
        for number, rule in enumerate(phase.rules):
            may_drop_matches = rule.agreements or any(outcome.source for outcome in rule.outcomes)
            if not may_drop_matches:
                needed = prover.needed_facts(number)
                for fact in (None,) if needed is None else needed:
                    self._rules_of.setdefault(fact, []).append(number)

    def rivals(self, number: int) -> Iterator[int]:
        """Yield the rules that might always beat this one, the best ranked first."""
        rules = self._phase.rules
        lists = [self._rules_of.get(fact, ()) for fact in (None, *self._prover.example_facts(number))]
        for rival, _ in groupby(takewhile(lambda rival: rival < number, merge(*lists))):
            if self._phase.policy is not Policy.BEST or rules[rival].weight >= rules[number].weight:
                yield rival


def _variable(test: ClassTest | BitTest) -> _Variable:
    return test.probe, test.bit if isinstance(test, BitTest) else NONE


def _passing_values(test: ClassTest | BitTest) -> tuple[int, ...]:
    return (1,) if isinstance(test, BitTest) else test.classes


def _union(parts: Iterable[set[_Fact] | None]) -> set[_Fact] | None:
    """Return the union of the sets, or None if any is None."""
    union: set[_Fact] = set()
    for part in parts:
        if part is None:
            return None
        union |= part
    return union


class _Prover:
    """Answers questions about the patterns of one automaton."""

    def __init__(self, automaton: Automaton, first_readings: bool) -> None:
        self._first_readings = first_readings
        self._automaton, self._nodes, self._follows = automaton, automaton.nodes, successors(automaton)
        self._guard: list[int] = automaton.guard.tolist()
        self._first: list[int] = automaton.first_guard.tolist()
        self._last: list[int] = automaton.last_guard.tolist()
        self._steps = 0
        self._assumed: _Assignment = {
            (number, NONE): NONE
            for number, probe in enumerate(automaton.probes)
            if isinstance(probe, ValueProbe) and probe.attribute.name == SURFACE_SPELLING
        }
        self.useful_states = cache(self._useful_states)
        self._example, self._needed = cache(self._find_example), cache(self._needed_by_node)
        self._readings_needed = cache(self._count_readings)
        self._uses = Counter[_Fact]()
        for guard, count in Counter(self._guard + self._first + self._last).items():
            if guard != NONE:
                self._uses.update(dict.fromkeys(self._mentioned(automaton.guard_nodes[guard]), count))

    def _mentioned(self, number: int) -> set[_Fact]:
        node = self._nodes[number]
        if isinstance(node, Connective):
            return {fact for part in node.parts for fact in self._mentioned(part)}
        return {(_variable(node), value) for value in _passing_values(node)}

    def _needed_by_node(self, number: int) -> set[_Fact] | None:
        """Return facts of which a token needs one to pass, or None if it may pass without any."""
        node = self._nodes[number]
        if not isinstance(node, Connective):
            return self._mentioned(number)
        if node.operation is Operation.NOT:
            return None
        parts = map(self._needed, node.parts)
        return self._rarest(parts) if node.operation is Operation.AND else _union(parts)

    def _needed_by_guard(self, guard: int) -> set[_Fact] | None:
        return self._needed(self._automaton.guard_nodes[guard])

    def _rarest(self, choices: Iterable[set[_Fact] | None]) -> set[_Fact] | None:
        known = (choice for choice in choices if choice is not None)
        return min(known, key=self._frequency, default=None)

    def _frequency(self, facts: set[_Fact]) -> int:
        return sum(self._uses[fact] for fact in facts)

    def needed_facts(self, rule: int) -> set[_Fact] | None:
        """Return rare facts of which every match of the rule needs one, or None if there are none."""
        states = self.useful_states(rule)
        firsts = {state for state in states if self._first[state] != NONE}
        lasts = {state for state in states if self._last[state] != NONE}
        needs = {state: facts for state in states if (facts := self._needed_by_guard(self._guard[state])) is not None}
        rarest = sorted(needs, key=lambda state: self._frequency(needs[state]))

        def cuts_every_path(count: int) -> bool:
            remaining = states.difference(rarest[:count])
            return lasts.isdisjoint(reachable(firsts, self._follows.__getitem__, remaining.__contains__))

        # Every match passes the guards at its two ends, and perhaps one of the rarest few states.
        count = bisect_left(range(len(rarest) + 1), True, key=cuts_every_path)
        cuts = [(firsts, self._first), (lasts, self._last)]
        if count <= len(rarest):
            cuts.append((set(rarest[:count]), self._guard))
        return self._rarest(_union(self._needed_by_guard(guards[state]) for state in cut) for cut, guards in cuts)

    def example_facts(self, rule: int) -> set[_Fact]:
        """Return the facts about an example token for each of the rule's states."""
        return {
            fact
            for state in self.useful_states(rule)
            for guards in (self._guard, self._first, self._last)
            for fact in (self._example_for(state, guards) or {}).items()
        }

    def _example_for(self, state: int, guards: list[int]) -> _Assignment | None:
        """Return a token that enters the state and also passes its guard among `guards`, if there can be one."""
        return None if guards[state] == NONE else self._example(((self._guard[state], True), (guards[state], True)))

    def _useful_states(self, rule: int) -> frozenset[int]:
        """Return the states that lie on some path from a first state to a last one."""
        first_state, end_state = self._automaton.pattern_offsets[rule : rule + 2].tolist()
        states = {state for state in range(first_state, end_state) if self._example_for(state, self._guard) is not None}
        firsts = [state for state in states if self._example_for(state, self._first) is not None]
        reached = reachable(firsts, self._follows.__getitem__, states.__contains__)
        predecessors: dict[int, list[int]] = {}
        for state in reached:
            for target in self._follows[state]:
                predecessors.setdefault(target, []).append(state)
        lasts = [state for state in reached if self._example_for(state, self._last) is not None]
        return frozenset(reachable(lasts, lambda state: predecessors.get(state, ())))

    def simulates(self, wider: int, narrower: int) -> bool:
        """Tell whether the first rule provably matches every span that the second does."""
        own, rivals = self.useful_states(narrower), self.useful_states(wider)
        firsts = [state for state in own if self._first[state] != NONE]

        def starts_like(state: int, rival: int) -> bool:
            return self._implies(state, self._first, rival) and self._implies(state, self._guard, rival)

        if max(len(own), len(rivals)) > _MAX_STATES_COMPARED:
            return False
        if not all(any(starts_like(state, rival) for rival in rivals) for state in firsts):
            return False
        pairs = {
            (state, rival)
            for state in own
            for rival in rivals
            if self._implies(state, self._guard, rival) and self._implies(state, self._last, rival)
        }

        def can_follow(state: int, rival: int) -> bool:
            steps = (step for step in self._follows[state] if step in own)
            return all(any((step, answer) in pairs for answer in self._follows[rival]) for step in steps)

        while stuck := {pair for pair in pairs if not can_follow(*pair)}:
            pairs -= stuck
        return all(any((state, rival) in pairs and starts_like(state, rival) for rival in rivals) for state in firsts)

    def _implies(self, state: int, guards: list[int], rival: int) -> bool:
        """Tell whether a token that enters `state` and passes its guard among `guards` must pass the rival's too."""
        if NONE in (guards[state], guards[rival]):
            return guards[state] == NONE
        # Mostly the known example is already a counterexample, with whatever it leaves open taken as failing.
        example = self._example_for(state, guards) or {}
        evaluator = GuardEvaluator(self._automaton, lambda test: bool(_judge(test, example)))
        if not evaluator.verdict(guards[rival]):
            return False
        return self._example(((self._guard[state], True), (guards[state], True), (guards[rival], False))) is None

    def _find_example(self, goal: _Goal) -> _Assignment | None:
        """Return None only if no token can meet the goal. A search that runs too long returns what it has so far."""
        self._steps = 0
        found = self._search(goal, self._assumed)
        if found is not None or self._first_readings:
            return found
        needed = (self._readings_needed(self._automaton.guard_nodes[guard], wanted) for guard, wanted in set(goal))
        return self._assumed if sum(needed) > 1 else None

    def _count_readings(self, number: int, wanted: bool) -> int:
        """Return how many different readings a token may need for a node to pass, or to fail."""
        node = self._nodes[number]
        if not isinstance(node, Connective):
            return 0
        if node.operation is Operation.NOT:
            return self._readings_needed(node.parts[0], not wanted)
        if node.operation is Operation.SOME:
            probes = (self._automaton.probes[probe] for (probe, _), _ in self._mentioned(number))
            columns = {column_of(probe.attribute.name) for probe in probes if isinstance(probe, ValueProbe)}
            return int(wanted and not columns.isdisjoint(_READING_COLUMNS))
        counts = [self._readings_needed(part, wanted) for part in node.parts]
        return sum(counts) if wanted == (node.operation is Operation.AND) else max(counts, default=0)

    def _search(self, goal: _Goal, token: _Assignment) -> _Assignment | None:
        open_tests: list[ClassTest | BitTest] = []

        def judge(test: ClassTest | BitTest) -> bool | None:
            if (verdict := _judge(test, token)) is None:
                open_tests.append(test)
            return verdict

        evaluator = GuardEvaluator(self._automaton, judge)
        if any(evaluator.verdict(guard) is (not wanted) for guard, wanted in goal):
            return None
        self._steps += 1
        if not open_tests or self._steps > _MAX_SEARCH_STEPS:
            return token
        variable = _variable(open_tests[0])
        values = [value for test in open_tests if _variable(test) == variable for value in _passing_values(test)]
        for value in dict.fromkeys([*values, NONE]):  # NONE stands for every value that passes none of these tests
            if (found := self._search(goal, token | {variable: value})) is not None:
                return found
        return None


def _judge(test: ClassTest | BitTest, token: Mapping[_Variable, int]) -> bool | None:
    value = token.get(_variable(test))
    return None if value is None else value in _passing_values(test)
