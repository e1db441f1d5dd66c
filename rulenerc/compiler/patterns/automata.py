"""Turns position automata into the arrays of an `Automaton`, and the atoms of their guards into probes.

The two steps call each other, because a context is an atom whose probe holds an automaton of its own.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from rulenerc import cache
from rulenerc.compiler import program
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.atoms import (
    AtEdge,
    Atom,
    ComparesTo,
    CoveredBy,
    HasMember,
    InSet,
    IsSpanOf,
    MatchesRegex,
    StartsSpan,
)
from rulenerc.compiler.patterns.expressions import HasContext, MatchesSpan
from rulenerc.compiler.patterns.formulas import AT_END, AT_START, TRUE, Formula, all_of, any_of, atoms, negation
from rulenerc.compiler.patterns.positions import NEEDS_END, NEEDS_START, PLAIN, Fragment, Positions
from rulenerc.compiler.program import NONE, Automaton, BitTest, ClassTest, Connective, Node, Probe, Side
from rulenerc.corpus.attributes import spec_of

ProbeTest = ClassTest | BitTest
_Atom = TypeVar("_Atom", bound=Atom)


class GuardedPattern(NamedTuple):
    """A pattern among `Positions`, with what its first token, its last token and all its tokens must also pass."""

    fragment: Fragment
    end_state: int  # its states reach from the end of the pattern before it up to this one
    first: Formula = TRUE
    last: Formula = TRUE
    each: Formula = TRUE


def context_formula(pattern: expressions.Pattern, side: Side, negated: bool = False) -> Formula:
    """Return what a match's outermost token on that side must pass for the context to be there, or to be absent."""
    empty = Positions().add(pattern).empty
    edge, needs_edge = (AT_START, NEEDS_START) if side is Side.LEFT else (AT_END, NEEDS_END)
    holds: Formula = HasContext(side, pattern)
    if PLAIN in empty:
        holds = TRUE
    elif needs_edge in empty:
        holds = any_of(holds, edge)
    return negation(holds) if negated else holds


def automaton_of(patterns: Iterable[expressions.Pattern], reverse: bool = False) -> Automaton:
    """Compile patterns to one automaton, which with `reverse` reads the text backward."""
    positions = Positions()
    guarded = [GuardedPattern(positions.add(pattern), len(positions.guards)) for pattern in patterns]
    return build_automaton(positions, guarded, reverse)


def build_automaton(positions: Positions, patterns: Sequence[GuardedPattern], reverse: bool = False) -> Automaton:
    """Number the guards of patterns that have been added to `positions`, and store everything in arrays."""
    guards: dict[Formula, int] = {}
    guard, first_guard, last_guard, pattern = np.full((4, len(positions.guards)), NONE, np.int32)
    offsets = [0, *(guarded.end_state for guarded in patterns)]
    for number, (fragment, end, first, last, each) in enumerate(patterns):
        pattern[offsets[number] : end] = number
        for state in range(offsets[number], end):
            guard[state] = guards.setdefault(all_of(positions.guards[state], each), len(guards))
        for state, at_edge in fragment.first:
            first_guard[state] = guards.setdefault(all_of(first, AT_START) if at_edge else first, len(guards))
        for state, at_edge in fragment.last:
            last_guard[state] = guards.setdefault(all_of(last, AT_END) if at_edge else last, len(guards))
    follows = [sorted(targets) for targets in positions.follows]
    if reverse:
        first_guard, last_guard, follows = last_guard, first_guard, [[] for _ in follows]
        for state, targets in enumerate(positions.follows):
            for target in targets:
                follows[target].append(state)
    probes, tests = group_atoms(atom for formula in guards for atom in atoms(formula))
    nodes, guard_nodes = _number_nodes(guards, tests)
    automaton = Automaton(
        probes=tuple(probes),
        nodes=nodes,
        guard_nodes=guard_nodes,
        guard=guard,
        first_guard=first_guard,
        last_guard=last_guard,
        follow_offsets=np.array([0, *accumulate(map(len, follows))], np.int32),
        follows=np.array([target for targets in follows for target in targets], np.int32),
        firsts=np.flatnonzero(first_guard != NONE).astype(np.int32),
        pattern=pattern,
        pattern_offsets=np.array(offsets, np.int32),
        part=np.array(positions.parts, np.int32),
        key="",
    )
    arrays = [field for field in automaton if isinstance(field, np.ndarray)]
    formulas = [probe.identity for probe in probes], nodes, guard_nodes
    return automaton._replace(key=cache.digest(formulas, list(map(len, arrays)), *map(np.ndarray.tobytes, arrays)))


def _number_nodes(guards: Iterable[Formula], tests: dict[Atom, ProbeTest]) -> tuple[tuple[Node, ...], tuple[int, ...]]:
    """Return a node for each distinct subformula, parts before wholes, and the number of each guard's node."""
    numbers: dict[Formula, int] = {}
    nodes: list[Node] = []

    def number(formula: Formula) -> int:
        if formula not in numbers:
            if isinstance(formula, Atom):
                nodes.append(tests[formula])
            else:
                nodes.append(Connective(formula.operation, tuple(map(number, formula.parts))))
            numbers[formula] = len(nodes) - 1
        return numbers[formula]

    guard_nodes = tuple(map(number, guards))
    return tuple(nodes), guard_nodes


def group_atoms(wanted: Iterable[Atom]) -> tuple[list[Probe], dict[Atom, ProbeTest]]:
    """Return as few probes as answer all the atoms, and for each atom its test on one of them."""
    groups: dict[Hashable, list[Atom]] = {}
    for atom in dict.fromkeys(wanted):
        groups.setdefault(_sharing_key(atom), []).append(atom)
    probes: list[Probe] = []
    tests: dict[Atom, ProbeTest] = {}
    for group in groups.values():
        size = program.MAX_CONTEXTS_PER_PROBE if isinstance(group[0], HasContext) else len(group)
        for first in range(0, len(group), size):
            members = group[first : first + size]
            probe, member_tests = _shared_probe(members, len(probes))
            probes.append(probe)
            tests.update(zip(members, member_tests, strict=True))
    return probes, tests


def value_set_probe(attribute: program.Attribute, class_of: dict[str, int]) -> program.ValueSetProbe:
    """Return the probe that gives these values their classes, which count from 1."""
    values, classes = tuple(class_of), np.array(list(class_of.values()), np.int32)
    return program.ValueSetProbe(attribute, values, classes, cache.digest(values, classes.tobytes()))


def _sharing_key(atom: Atom) -> Hashable:
    """Return a value that is equal for atoms that one probe can answer."""
    match atom:
        case InSet(attribute) | ComparesTo(attribute):
            return type(atom).__name__, attribute
        case CoveredBy(source) | StartsSpan(source):
            return type(atom).__name__, source
        case HasContext(side):
            return HasContext, side
        case AtEdge():
            return AtEdge
    return atom


def _shared_probe(group: list[Atom], number: int) -> tuple[Probe, Sequence[ProbeTest]]:
    """Return the probe for atoms that have one sharing key, and their tests. `number` is the probe's own."""
    yes = [ClassTest(number, (1,))]
    match group[0]:
        case InSet():
            return _set_probe(_all_of_type(group, InSet), number)
        case ComparesTo():
            return _threshold_probe(_all_of_type(group, ComparesTo), number)
        case MatchesRegex(attribute, regex, ignore_case, at):
            return program.RegexProbe(attribute, regex, ignore_case, at), yes
        case HasMember(attribute, member):
            return program.MemberProbe(attribute, member, spec_of(attribute.name).separator), yes
        case CoveredBy(source):
            return program.CoverProbe(source), [BitTest(number, atom.bit) for atom in _all_of_type(group, CoveredBy)]
        case StartsSpan(source, _, max_length):
            tests = [BitTest(number, atom.length - 1) for atom in _all_of_type(group, StartsSpan)]
            return program.LengthsProbe(source, max_length), tests
        case AtEdge():
            return program.EdgeProbe(), [BitTest(number, atom.bit) for atom in _all_of_type(group, AtEdge)]
        case HasContext(side):
            patterns = [atom.pattern for atom in _all_of_type(group, HasContext)]
            probe = program.ContextProbe(side, automaton_of(patterns, reverse=side is Side.LEFT))
            return probe, [BitTest(number, bit) for bit in range(len(group))]
        case IsSpanOf(source):
            return program.SpanInProbe(source), yes
        case MatchesSpan(pattern):
            return program.SpanMatchProbe(automaton_of([pattern])), yes
    raise TypeError(f"no probe answers {group[0]!r}")


def _all_of_type(group: list[Atom], kind: type[_Atom]) -> list[_Atom]:
    return [atom for atom in group if isinstance(atom, kind)]


def _set_probe(group: list[InSet], number: int) -> tuple[Probe, list[ClassTest]]:
    """Give one class to all the values that are in exactly the same sets."""
    sets_of: dict[str, list[int]] = {}
    for member, atom in enumerate(group):
        for value in sorted(atom.values):
            sets_of.setdefault(value, []).append(member)
    classes: dict[tuple[int, ...], int] = {}
    class_of = {value: classes.setdefault(tuple(sets), len(classes) + 1) for value, sets in sets_of.items()}
    tests = [ClassTest(number, tuple(sorted({class_of[value] for value in atom.values}))) for atom in group]
    return value_set_probe(group[0].attribute, class_of), tests


def _threshold_probe(group: list[ComparesTo], number: int) -> tuple[Probe, list[ClassTest]]:
    thresholds = tuple(sorted({atom.threshold for atom in group}))
    tests = []
    for atom in group:
        equal = 2 * bisect_left(thresholds, atom.threshold) + 2
        classes = set(range(1, equal) if atom.below else range(equal + 1, 2 * len(thresholds) + 2))
        if atom.inclusive:
            classes.add(equal)
        tests.append(ClassTest(number, tuple(sorted(classes))))
    return program.ThresholdProbe(group[0].attribute, thresholds), tests
