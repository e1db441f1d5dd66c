"""Lays position automata and their guards out as arrays, and groups the guards' atoms into probes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rulenerc import cache
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.formulas import AT_END, AT_START, TRUE, Atom, Formula, all_of, any_of, atoms, negation
from rulenerc.compiler.patterns.positions import NEEDS_END, NEEDS_START, PLAIN, Fragment, Positions
from rulenerc.compiler.program import CONTEXTS_PER_PROBE, NONE, Automaton, Node, Probe

_BIT_KINDS = ("cover", "lengths", "edge")


class Guarded(NamedTuple):
    """A pattern in a set of positions, with what its first, its last and all its tokens must also pass."""

    fragment: Fragment
    end_state: int
    first: Formula = TRUE
    last: Formula = TRUE
    each: Formula = TRUE


class Check(NamedTuple):
    """An atom holds where the probe gives one of the classes, or has the bit."""

    probe: int
    classes: Sequence[int] = ()
    bit: int | None = None


def context_formula(pattern: expressions.Pattern, side: str, negated: bool = False) -> Formula:
    """What a match's outermost token on that side must pass."""
    empty = Positions().add(pattern).empty
    edge, needed = (AT_START, NEEDS_START) if side == "left" else (AT_END, NEEDS_END)
    holds = TRUE if PLAIN in empty else any_of(Atom(side, None, pattern), *([edge] if needed in empty else []))
    return negation(holds) if negated else holds


def automaton_of(listed: Iterable[expressions.Pattern], reverse: bool = False) -> Automaton:
    positions = Positions()
    return lay_out(positions, [Guarded(positions.add(pattern), len(positions.guards)) for pattern in listed], reverse)


def lay_out(positions: Positions, listed: Sequence[Guarded], reverse: bool = False) -> Automaton:
    guards: dict[Formula, int] = {}
    guard, first_guard, last_guard, pattern = np.full((4, len(positions.guards)), NONE, np.int32)
    bounds = [0, *(guarded.end_state for guarded in listed)]
    for number, (fragment, end, first, last, each) in enumerate(listed):
        pattern[bounds[number] : end] = number
        for state in range(bounds[number], end):
            guard[state] = guards.setdefault(all_of(positions.guards[state], each), len(guards))
        for ends, array, also, edge in (
            (fragment.first, first_guard, first, AT_START),
            (fragment.last, last_guard, last, AT_END),
        ):
            for state, at_edge in ends:
                array[state] = guards.setdefault(all_of(also, edge) if at_edge else also, len(guards))
    follows = [sorted(targets) for targets in positions.follows]
    if reverse:
        first_guard, last_guard, follows = last_guard, first_guard, [[] for _ in follows]
        for state, targets in enumerate(positions.follows):
            for target in targets:
                follows[target].append(state)
    probes, checks = group_atoms(atom for formula in guards for atom in atoms(formula))
    nodes, guard_nodes = _nodes(guards, checks)
    return Automaton(
        probes, nodes, guard_nodes, guard, first_guard, last_guard,
        np.array([0, *accumulate(map(len, follows))], np.int32),
        np.array([target for targets in follows for target in targets], np.int32),
        np.flatnonzero(first_guard != NONE).astype(np.int32), pattern, np.array(bounds, np.int32),
        np.array(positions.parts, np.int32),
    )  # fmt: skip


def _nodes(guards: Iterable[Formula], checks: dict[Atom, Check]) -> tuple[list[Node], list[int]]:
    numbers: dict[Formula, int] = {}
    nodes: list[Node] = []

    def number(formula: Formula) -> int:
        if formula not in numbers:
            if isinstance(formula, Atom):
                probe, classes, bit = checks[formula]
                nodes.append(Node("classes", [probe, *classes]) if bit is None else Node("bit", [probe, bit]))
            else:
                nodes.append(Node(formula.operation, [number(part) for part in formula.parts]))
            numbers[formula] = len(nodes) - 1
        return numbers[formula]

    return nodes, [number(guard) for guard in guards]


def group_atoms(listed: Iterable[Atom]) -> tuple[list[Probe], dict[Atom, Check]]:
    """As few probes as settle the atoms: one for all the sets of an attribute, one for all its thresholds."""
    groups: dict[Hashable, list[Atom]] = {}
    for atom in dict.fromkeys(listed):
        groups.setdefault(
            (atom.kind, atom.subject, atom.operand if atom.kind in ("regex", "has") else None), []
        ).append(atom)
    probes: list[Probe] = []
    checks: dict[Atom, Check] = {}
    for group in groups.values():
        size = CONTEXTS_PER_PROBE if group[0].kind in ("left", "right") else len(group)
        for first in range(0, len(group), size):
            members = group[first : first + size]
            probe, found = _probe(members, len(probes))
            probes.append(probe)
            checks.update(zip(members, found, strict=True))
    return probes, checks


def value_probe(kind: str, subject: Hashable, operand: Sequence[object]) -> Probe:
    return Probe(kind, subject, operand, cache.digest(kind, operand))


def _probe(group: list[Atom], number: int) -> tuple[Probe, list[Check]]:
    kind, subject = group[0].kind, group[0].subject
    if kind == "set":
        sets_of: dict[str, list[int]] = {}
        for member, atom in enumerate(group):
            for value in sorted(atom.operand):
                sets_of.setdefault(value, []).append(member)
        classes: dict[tuple[int, ...], int] = {}
        class_of = {value: classes.setdefault(tuple(sets), len(classes) + 1) for value, sets in sets_of.items()}
        checks = [Check(number, sorted({class_of[value] for value in atom.operand})) for atom in group]
        return value_probe(kind, subject, (list(class_of), list(class_of.values()))), checks
    if kind == "number":
        thresholds = sorted({atom.operand[1] for atom in group})
        return value_probe(kind, subject, thresholds), [
            Check(number, _compared(thresholds, *atom.operand)) for atom in group
        ]
    if kind in ("regex", "has"):
        return value_probe(kind, subject, group[0].operand)._replace(at=group[0].at), [Check(number, [1])]
    if kind in _BIT_KINDS:
        return Probe(kind, subject), [Check(number, bit=atom.operand) for atom in group]
    if kind in ("left", "right"):
        automaton = automaton_of((atom.operand for atom in group), reverse=kind == "left")
        return Probe(kind, automaton), [Check(number, bit=bit) for bit in range(len(group))]
    return Probe(kind, automaton_of([subject]) if isinstance(subject, expressions.Pattern) else subject), [
        Check(number, [1])
    ]


def _compared(thresholds: list[float], operator: str, threshold: float) -> range:
    equal = 2 * bisect_left(thresholds, threshold) + 2
    if operator[0] == "<":
        return range(1, equal + (operator == "<="))
    return range(equal + (operator == ">"), 2 * len(thresholds) + 2)
