"""Compiles the conditions of decisions to jump code, back to front: each takes its targets and gives its entry."""

from __future__ import annotations

import numpy as np

from rulenerc.compiler.decisions import instructions as code
from rulenerc.compiler.decisions.source_map import CompiledCondition, SourceMap
from rulenerc.compiler.patterns.automata import Check, context_formula, group_atoms
from rulenerc.compiler.patterns.formulas import Atom, Formula, Logic, negation
from rulenerc.compiler.patterns.lower import Lowering, comparison
from rulenerc.compiler.program import Attribute, Probe
from rulenerc.compiler.scope import Scope
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree

Place = tuple[int, int]

FIRST_WORD, LAST_WORD, WHOLE_SPAN = (code.FROM_START, 0), (code.FROM_END, 1), (code.SPAN, 0)
_SPAN_ATTRIBUTES = ("size", "label")


class ConditionCode:
    def __init__(self, scope: Scope, labels: list[tree.Value], sees_previous: bool) -> None:
        self.rows: list[list[int]] = []
        self.source_map = SourceMap.empty()
        self.truths = bytearray()
        self.reach = [0, 0]
        self.owner = tree.Node()
        self.variable: str | None = None
        self._scope, self._labels, self._sees_previous = scope, labels, sees_previous
        self._pending: dict[bool, list[tuple[int, Atom]]] = {False: [], True: []}  # by whether they test the span

    def emit(
        self, operation: int, place: Place = FIRST_WORD, yes: int = code.STOP, no: int = code.STOP, **fields: int
    ) -> int:
        row = [operation, *place, 0, 0, 0, 0, 0, yes, no]
        for name, value in fields.items():
            row[getattr(code, name.upper())] = value
        self.rows.append(row)
        self.source_map.owners.append(self.owner)
        return len(self.rows) - 1

    def condition(self, test: tree.Test, yes: int, no: int) -> int:
        first = len(self.rows)
        entry = self._condition(test, yes, no)
        self.source_map.conditions.append(CompiledCondition(test, range(first, len(self.rows)), yes))
        return entry

    def _condition(self, test: tree.Test, yes: int, no: int) -> int:
        match test:
            case tree.And(parts):
                for part in reversed(parts):
                    yes = self.condition(part, yes, no)
                return yes
            case tree.Or(parts):
                for part in reversed(parts):
                    no = self.condition(part, yes, no)
                return no
            case tree.Not(part):
                return self.condition(part, no, yes)
            case tree.At(position, bracket):
                formula = Lowering().token(bracket, self._scope)
                if position.side == "word" and position.index in ("any", "every"):
                    return (
                        self._any_word(formula, yes, no)
                        if position.index == "any"
                        else self._any_word(negation(formula), no, yes)
                    )
                return self.token(formula, self.place(position), yes, no)
            case tree.SpanIn(source):
                return self.token(Atom("in", self._scope.supply(source).source), WHOLE_SPAN, yes, no)
            case tree.SpanCompare(compare):
                formula = comparison(compare, span_attribute(compare.attribute, compare.at), self._scope)
                return self.token(formula, WHOLE_SPAN, yes, no)
            case tree.SpanPattern(relation, pattern):
                lowered = Lowering().pattern(pattern, self._scope)
                if relation == "matches":
                    return self.token(Atom("matches", lowered), WHOLE_SPAN, yes, no)
                side, place = ("left", FIRST_WORD) if relation == "follows" else ("right", LAST_WORD)
                return self.token(context_formula(lowered, side), place, yes, no)
            case tree.Previous():
                return self._previous(test, yes, no)
        raise error("a test on a token needs a position", test.at, "write word(1)[…]")

    def place(self, position: tree.Position) -> Place:
        side, index = position.side, position.index
        if side == "loop":
            if index != self.variable:
                raise error(
                    f"'{index}' is not a loop's variable", position.at, "write word(1), word(last) or before(1)"
                )
            return code.LOOP_CURSOR, 0
        if isinstance(index, str):
            raise error(f"a table needs one word, not '{index}'", position.at, "use a loop: for word in span")
        if side == "word":
            return (code.FROM_START, index - 1) if index > 0 else (code.FROM_END, -index)
        self.reach[side == "after"] = max(self.reach[side == "after"], index)
        return (code.BEFORE, index) if side == "before" else (code.AFTER, index - 1)

    def token(self, formula: Formula, place: Place, yes: int, no: int) -> int:
        """Fails where the place has no token."""
        if isinstance(formula, Atom) or formula.operation == "some":
            return self._some_reading(formula.parts[0] if isinstance(formula, Logic) else formula, place, yes, no)
        return self.emit(code.ENTER, place, self._logic(formula, place, yes, no), no)

    def _some_reading(self, formula: Formula, place: Place, yes: int, no: int) -> int:
        for negated, atom in enumerate((formula, negation(formula))):
            if isinstance(atom, Atom):
                return self._atom(self.emit(code.TEST, place, yes, no, negated=negated), atom, place)
        again = self.emit(code.NEXT, no=no)
        self.rows[again][code.YES] = first = self._logic(formula, place, yes, again, on_reading=True)
        return self.emit(code.ENTER, place, first, no)

    def _logic(self, formula: Formula, place: Place, yes: int, no: int, on_reading: bool = False) -> int:
        """On a token that exists, or without a place on the reading in hand."""
        if isinstance(formula, Atom) and on_reading:
            return self._atom(self.emit(code.CHECK, place, yes, no), formula, place)
        if isinstance(formula, Atom) or formula.operation == "some":
            return self.token(formula, place, yes, no)
        if formula.operation == "not":
            return self._logic(formula.parts[0], place, no, yes, on_reading)
        entry = yes if formula.operation == "and" else no
        for part in reversed(formula.parts):
            entry = self._logic(part, place, *((entry, no) if formula.operation == "and" else (yes, entry)), on_reading)
        return entry

    def _atom(self, instruction: int, atom: Atom, place: Place) -> int:
        self._pending[place == WHOLE_SPAN].append((instruction, atom))
        return instruction

    def _any_word(self, formula: Formula, yes: int, no: int) -> int:
        step = self.emit(code.STEP, (0, 1), no=no, cursor=code.SEARCH_CURSOR)
        self.rows[step][code.YES] = test = self.token(formula, (code.SEARCH_CURSOR, 0), yes, step)
        return self.emit(code.SET, FIRST_WORD, test, cursor=code.SEARCH_CURSOR)

    def _previous(self, test: tree.Previous, yes: int, no: int) -> int:
        if not self._sees_previous:
            raise error("'previous' needs a phase over tokens, without 'best'", test.at, "with 'best', use transitions")
        if unknown := [label for label in test.labels if label not in self._labels]:
            raise error(
                f"this phase never gives '{unknown[0]}'", test.at, did_you_mean(unknown[0], map(str, self._labels))
            )
        offset = len(self.truths)
        self.truths += bytes(label in test.labels for label in self._labels)
        return self.emit(code.PREVIOUS, (0, test.distance), yes, no, low=offset)

    def probes(self, of_span: bool) -> list[Probe]:
        """Completes the tests, now that all the atoms of each attribute are known."""
        probes, checks = group_atoms(atom for _, atom in self._pending[of_span])
        fields = {atom: self._fields(check) for atom, check in checks.items()}
        for instruction, atom in self._pending[of_span]:
            self.rows[instruction][code.PROBE : code.HIGH + 1] = fields[atom]
        return probes

    def _fields(self, check: Check) -> list[int]:
        if check.bit is not None:
            return [check.probe, code.BIT, check.bit, 0]
        low, high = (check.classes[0], check.classes[-1]) if check.classes else (1, 0)
        if high - low + 1 == len(check.classes):
            return [check.probe, code.RANGE, low, high]
        truths = np.zeros(high + 1, np.uint8)
        truths[check.classes] = 1
        self.truths += truths.tobytes()
        return [check.probe, code.TRUTHS, len(self.truths) - len(truths), high]


def span_attribute(name: str, at: Location) -> Attribute:
    if name not in _SPAN_ATTRIBUTES:
        raise error(
            f"a span has no attribute '{name}'", at, "it has size and label; for others use word(1) or word(last)"
        )
    return Attribute(name)
