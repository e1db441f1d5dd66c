"""Proves, without a corpus, that a rule can never match or that another always beats it.

Guards are searched for a token that passes them. A rule is beaten if one of better rank can follow
it state by state. The proofs are sound but not complete, and assume one reading a token.

Comparing every pair of rules would take quadratic time. So each rule is filed under a few rare test outcomes, one of
which all its matches need: `"New" "York"` under `form = "York"`, if other rules have "New" too. A rule is then
compared only with those that are filed under an outcome of its own tokens.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import groupby, takewhile

from rulenerc.compiler.program import NONE, Automaton, Program, RulePhase
from rulenerc.diagnostics import Diagnostic, Location
from rulenerc.engine.encode.prefilter import three_valued

_MAX_STEPS = 300
_MAX_STATES_COMPARED = 200
_Unknown = tuple[int, int]  # a probe, and its bit or NONE
_Outcome = tuple[_Unknown, int]
_Token = dict[_Unknown, int]
_Wanted = tuple[tuple[int, bool], ...]  # nodes and their verdicts


def hopeless_rules(program: Program, path: str) -> Iterator[Diagnostic]:
    for phase in program.phases:
        if not isinstance(phase, RulePhase) or not phase.rules or program.origins[phase.rules[0].origin].path != path:
            continue
        prover = _Prover(phase.automaton)
        rivals = _Rivals(phase, prover)
        for number, rule in enumerate(phase.rules):
            name, _, line = program.origins[rule.origin]
            if not prover.useful_states(number):
                message, hint = "can never match", "its tests contradict one another"
            elif (
                rival := next((rival for rival in rivals.of(number) if prover.includes(rival, number)), None)
            ) is not None:
                message = f"always loses to '{program.origins[phase.rules[rival].origin].name}'"
                hint = "put it first, or give it a higher priority"
            else:
                continue
            yield Diagnostic(f"the rule '{name}' {message}", Location(path, line), hint, severity="warning")


class _Rivals:
    """An index of a phase's rules by the outcomes that their matches need."""

    def __init__(self, phase: RulePhase, prover: _Prover) -> None:
        self._phase, self._prover = phase, prover
        self._filed: dict[_Outcome | None, list[int]] = {}
        for number, rule in enumerate(phase.rules if phase.policy != "all" else ()):
            if not (rule.agreements or any(outcome.source for outcome in rule.outcomes)):
                needed = prover.needed_outcomes(number)
                for outcome in (None,) if needed is None else needed:
                    self._filed.setdefault(outcome, []).append(number)

    def of(self, number: int) -> Iterator[int]:
        """Yield the rules that might always beat this one, the best ranked first."""
        rules, lists = self._phase.rules, (self._filed.get(own, ()) for own in (None, *self._prover.outcomes(number)))
        for rival, _ in groupby(takewhile(number.__gt__, merge(*lists))):
            if self._phase.policy != "best" or rules[rival].weight >= rules[number].weight:
                yield rival


def _united(parts: Iterable[set[_Outcome] | None]) -> set[_Outcome] | None:
    united: set[_Outcome] = set()
    for part in parts:
        if part is None:
            return None
        united |= part
    return united


class _Prover:
    def __init__(self, automaton: Automaton) -> None:
        self._nodes = automaton.nodes
        self._guard, self._first, self._last = (
            [NONE if guard == NONE else automaton.guard_nodes[guard] for guard in array.tolist()]
            for array in (automaton.guard, automaton.first_guard, automaton.last_guard)
        )
        bounds, follows = automaton.follow_bounds.tolist(), automaton.follows.tolist()
        self._follows = [follows[bounds[state] : bounds[state + 1]] for state in range(len(self._guard))]
        self._bounds = automaton.pattern_bounds.tolist()
        self._steps = 0
        self.useful_states, self._example = cache(self._useful_states), cache(self._find_example)
        self._needed = cache(self._needed_by_node)
        guards = (node for nodes in (self._guard, self._first, self._last) for node in nodes if node != NONE)
        self._uses = Counter[_Outcome]()
        for node, count in Counter(guards).items():
            self._uses.update(dict.fromkeys(self._mentioned(node), count))

    def _mentioned(self, node: int) -> set[_Outcome]:
        operation, arguments = self._nodes[node]
        if operation == "bit":
            return {((arguments[0], arguments[1]), 1)}
        if operation == "classes":
            return {((arguments[0], NONE), value) for value in arguments[1:]}
        return {outcome for part in arguments for outcome in self._mentioned(part)}

    def _needed_by_node(self, node: int) -> set[_Outcome] | None:
        """Return outcomes of which a token needs one to pass, or None if it may pass without any."""
        operation, arguments = self._nodes[node]
        if operation in ("bit", "classes"):
            return self._mentioned(node)
        if operation == "not":
            return None
        return (self._rarest if operation == "and" else _united)(map(self._needed, arguments))

    def _rarest(self, choices: Iterable[set[_Outcome] | None]) -> set[_Outcome] | None:
        known = (choice for choice in choices if choice is not None)
        return min(known, key=self._cost, default=None)

    def _cost(self, outcomes: set[_Outcome]) -> int:
        return sum(map(self._uses.__getitem__, outcomes))

    def needed_outcomes(self, rule: int) -> set[_Outcome] | None:
        """Return rare outcomes of which every match of the rule needs one, or None if there are none."""
        states = self.useful_states(rule)
        firsts, lasts = ({state for state in states if guards[state] != NONE} for guards in (self._first, self._last))
        needs = {state: own for state in states if (own := self._needed(self._guard[state])) is not None}
        rarest = sorted(needs, key=lambda state: self._cost(needs[state]))

        def blocks_all(count: int) -> bool:
            seen = set(rarest[:count])
            queue = list(firsts - seen)
            seen |= firsts
            for state in queue:
                queue += (new := [target for target in self._follows[state] if target in states and target not in seen])
                seen.update(new)
            return lasts.isdisjoint(queue)

        # Every match passes through one of the rarest few states, or else through the guards at its two ends.
        count = bisect_left(range(len(rarest) + 1), True, key=blocks_all)
        cuts = [(firsts, self._first), (lasts, self._last)]
        if count <= len(rarest):
            cuts.append((set(rarest[:count]), self._guard))
        return self._rarest(_united(self._needed(guards[state]) for state in cut) for cut, guards in cuts)

    def outcomes(self, rule: int) -> set[_Outcome]:
        """Return the outcomes of a sample token for each of the rule's states."""
        return {
            outcome
            for state in self.useful_states(rule)
            for guards in (self._guard, self._first, self._last)
            if guards[state] != NONE
            for outcome in (self._example(((self._guard[state], True), (guards[state], True))) or {}).items()
        }

    def _useful_states(self, rule: int) -> frozenset[int]:
        """Those on some path from a first state to a last one."""
        states = [
            state
            for state in range(*self._bounds[rule : rule + 2])
            if self._example(((self._guard[state], True),)) is not None
        ]
        earlier: dict[int, list[int]] = {state: [] for state in states}
        later = {state: [target for target in self._follows[state] if target in earlier] for state in states}
        for state, targets in later.items():
            for target in targets:
                earlier[target].append(state)
        return self._spread(self._first, later) & self._spread(self._last, earlier)

    def _spread(self, outer_guard: list[int], edges: dict[int, list[int]]) -> frozenset[int]:
        queue = [
            state
            for state in edges
            if outer_guard[state] != NONE
            and self._example(((self._guard[state], True), (outer_guard[state], True))) is not None
        ]
        reached = set(queue)
        for state in queue:
            queue += [target for target in edges[state] if target not in reached]
            reached.update(edges[state])
        return frozenset(reached)

    def includes(self, wider: int, narrower: int) -> bool:
        own, rivals = self.useful_states(narrower), self.useful_states(wider)
        firsts = [state for state in own if self._first[state] != NONE]

        def starts_like(state: int, rival: int) -> bool:
            return self._implies(state, self._first, rival) and self._implies(state, self._guard, rival)

        if max(len(own), len(rivals)) > _MAX_STATES_COMPARED or not all(
            any(starts_like(state, rival) for rival in rivals) for state in firsts
        ):
            return False
        pairs = {
            (state, rival)
            for state in own
            for rival in rivals
            if self._implies(state, self._guard, rival) and self._implies(state, self._last, rival)
        }
        while stuck := {
            (state, rival)
            for state, rival in pairs
            if not all(
                any((step, answer) in pairs for answer in self._follows[rival])
                for step in self._follows[state]
                if step in own
            )
        }:
            pairs -= stuck
        return all(any((state, rival) in pairs and starts_like(state, rival) for rival in rivals) for state in firsts)

    def _implies(self, state: int, guards: list[int], rival: int) -> bool:
        if NONE in (guards[state], guards[rival]):
            return guards[state] == NONE
        given = ((self._guard[state], True), (guards[state], True))
        if self._verdict(guards[rival], self._example(given) or {}, None) is False:  # the usual case, and a cheap one
            return False
        return self._example((*given, (guards[rival], False))) is None

    def _find_example(self, wanted: _Wanted) -> _Token | None:
        """None only if there is provably none."""
        self._steps = 0
        return self._search(wanted, {})

    def _search(self, wanted: _Wanted, token: _Token) -> _Token | None:
        open_tests: list[int] = []
        if any(self._verdict(node, token, open_tests) is (not verdict) for node, verdict in wanted):
            return None
        self._steps += 1
        if not open_tests or self._steps > _MAX_STEPS:
            return token
        operation, (probe, first, *_) = self._nodes[open_tests[0]][0], [*self._nodes[open_tests[0]][1], NONE]
        unknown = (probe, first if operation == "bit" else NONE)
        listed = [self._nodes[test].arguments for test in open_tests if self._nodes[test].operation == "classes"]
        values = (
            [1]
            if operation == "bit"
            else [value for arguments in listed if arguments[0] == probe for value in arguments[1:]]
        )
        # A class that none of the open tests lists stands for all such classes.
        tries = (self._search(wanted, token | {unknown: value}) for value in dict.fromkeys([*values, NONE]))
        return next((found for found in tries if found is not None), None)

    def _verdict(self, node: int, token: _Token, open_tests: list[int] | None) -> bool | None:
        """Without `open_tests`, whatever the token leaves open counts as failing."""
        operation, arguments = self._nodes[node]
        if operation not in ("classes", "bit"):
            return three_valued(operation, [self._verdict(part, token, open_tests) for part in arguments])
        value = token.get((arguments[0], arguments[1] if operation == "bit" else NONE))
        if value is None and open_tests is not None:
            open_tests.append(node)
            return None
        return value == 1 if operation == "bit" else value in arguments[1:]
