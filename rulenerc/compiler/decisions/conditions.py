"""Compiles the conditions of decisions to jump code, which `instructions.py` describes.

Code is emitted back to front, so that jump targets are always known: each method takes the instructions to go on to
if its test holds (`yes`) and if it fails (`no`), and returns its own first instruction. `a and b` is thus compiled as
`condition(a, yes=condition(b, yes, no), no=no)`.
"""

from __future__ import annotations

from rulenerc.compiler.decisions import instructions as op
from rulenerc.compiler.decisions.source_map import CompiledCondition, SourceMap
from rulenerc.compiler.patterns.atoms import Atom, IsSpanOf
from rulenerc.compiler.patterns.automata import ProbeTest, context_formula, group_atoms
from rulenerc.compiler.patterns.expressions import MatchesSpan
from rulenerc.compiler.patterns.formulas import Formula, negation
from rulenerc.compiler.patterns.lower import Lowering, comparison
from rulenerc.compiler.program import Attribute, BitTest, Operation, Probe, Side
from rulenerc.compiler.scope import Scope
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree

Place = tuple[int, int]  # an instruction's PLACE and INDEX

FIRST_WORD, LAST_WORD, WHOLE_SPAN = (op.FROM_START, 0), (op.FROM_END, 1), (op.SPAN, 0)
_SPAN_ATTRIBUTES = ("size", "label")


class ConditionCompiler:
    """Collects the instructions of one phase, and emits those of its conditions."""

    def __init__(self, scope: Scope, labels: list[tree.Value], sees_previous: bool) -> None:
        self.rows: list[list[int]] = []
        self.source_map = SourceMap.empty()
        self.truths = bytearray()
        self.reach_before = self.reach_after = 0
        self.owner = tree.Node()  # the statement or branch that is being compiled
        self.variable: str | None = None  # that of the enclosing loop
        self._scope, self._labels, self._sees_previous = scope, labels, sees_previous
        # The instructions that have yet to get their probes.
        self._token_tests: list[tuple[int, Atom]] = []
        self._span_tests: list[tuple[int, Atom]] = []

    def emit(
        self, operation: int, place: Place = FIRST_WORD, yes: int = op.STOP, no: int = op.STOP, **operands: int
    ) -> int:
        """Add an instruction and return its number. Operands are named like their columns, in lower case."""
        row = [0] * op.WIDTH
        row[op.OPERATION], row[op.YES], row[op.NO] = operation, yes, no
        row[op.PLACE], row[op.INDEX] = place
        for name, value in operands.items():
            row[getattr(op, name.upper())] = value
        self.rows.append(row)
        self.source_map.owners.append(self.owner)
        return len(self.rows) - 1

    def condition(self, test: tree.Test, yes: int, no: int) -> int:
        """Emit a condition on a span, and return its first instruction."""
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
                if position.side == "word" and position.index == "any":
                    return self._any_word(formula, yes, no)
                if position.side == "word" and position.index == "every":
                    return self._any_word(negation(formula), no, yes)
                return self.test_at(formula, self.place(position), yes, no)
            case tree.SpanIn(source):
                return self.test_at(IsSpanOf(self._scope.span_source(source).source), WHOLE_SPAN, yes, no)
            case tree.SpanCompare(compare):
                formula = comparison(compare, span_attribute(compare.attribute, compare.at), self._scope)
                return self.test_at(formula, WHOLE_SPAN, yes, no)
            case tree.SpanPattern(relation, pattern):
                lowered = Lowering().pattern(pattern, self._scope)
                if relation == "matches":
                    return self.test_at(MatchesSpan(lowered), WHOLE_SPAN, yes, no)
                side, place = (Side.LEFT, FIRST_WORD) if relation == "follows" else (Side.RIGHT, LAST_WORD)
                return self.test_at(context_formula(lowered, side), place, yes, no)
            case tree.Previous():
                return self._previous(test, yes, no)
        raise error("a test on a token needs a position", test.at, "write word(1)[…]")

    def place(self, position: tree.Position) -> Place:
        """Return the place of a position such as `word(1)` or `before(2)`, and widen the phase's reach to it."""
        side, index = position.side, position.index
        if side == "loop":
            if index != self.variable:
                hint = "write word(1), word(last) or before(1)"
                raise error(f"'{index}' is not a loop variable", position.at, hint)
            return op.LOOP_CURSOR, 0
        if isinstance(index, str):
            raise error(f"a table needs one word, not '{index}'", position.at, "use a loop: for word in span")
        if side == "word":
            return (op.FROM_START, index - 1) if index > 0 else (op.FROM_END, -index)
        if side == "before":
            self.reach_before = max(self.reach_before, index)
            return op.BEFORE, index
        self.reach_after = max(self.reach_after, index)
        return op.AFTER, index - 1

    def test_at(self, formula: Formula, place: Place, yes: int, no: int) -> int:
        """Emit a test on the token at a place, or on the span. It fails where the place has no token."""
        if isinstance(formula, Atom):
            return self._some_reading(formula, place, yes, no)
        if formula.operation is Operation.SOME:
            return self._some_reading(formula.parts[0], place, yes, no)
        return self.emit(op.ENTER, place, self._logic(formula, place, yes, no, on_reading=False), no)

    def _some_reading(self, formula: Formula, place: Place, yes: int, no: int) -> int:
        """Emit a single TEST for an atom or its negation, and a loop over the readings for anything else."""
        if isinstance(formula, Atom):
            return self._emit_test(op.TEST, formula, place, yes, no)
        if isinstance(opposite := negation(formula), Atom):
            return self._emit_test(op.TEST, opposite, place, yes, no, negated=True)
        again = self.emit(op.NEXT, no=no)
        self.rows[again][op.YES] = first = self._logic(formula, place, yes, again, on_reading=True)
        return self.emit(op.ENTER, place, first, no)

    def _logic(self, formula: Formula, place: Place, yes: int, no: int, on_reading: bool) -> int:
        """Emit a formula on a token that is known to exist, or on its current reading."""
        if isinstance(formula, Atom) and on_reading:
            return self._emit_test(op.CHECK, formula, place, yes, no)
        if isinstance(formula, Atom) or formula.operation is Operation.SOME:
            return self.test_at(formula, place, yes, no)
        if formula.operation is Operation.NOT:
            return self._logic(formula.parts[0], place, no, yes, on_reading)
        if formula.operation is Operation.AND:
            for part in reversed(formula.parts):
                yes = self._logic(part, place, yes, no, on_reading)
            return yes
        for part in reversed(formula.parts):
            no = self._logic(part, place, yes, no, on_reading)
        return no

    def _emit_test(self, operation: int, atom: Atom, place: Place, yes: int, no: int, negated: bool = False) -> int:
        instruction = self.emit(operation, place, yes, no, negated=int(negated))
        (self._span_tests if place == WHOLE_SPAN else self._token_tests).append((instruction, atom))
        return instruction

    def _any_word(self, formula: Formula, yes: int, no: int) -> int:
        step = self.emit(op.STEP, no=no, cursor=op.SEARCH_CURSOR, stride=1)
        self.rows[step][op.YES] = test = self.test_at(formula, (op.SEARCH_CURSOR, 0), yes, step)
        return self.emit(op.SET, FIRST_WORD, test, cursor=op.SEARCH_CURSOR)

    def _previous(self, test: tree.Previous, yes: int, no: int) -> int:
        if not self._sees_previous:
            raise error("'previous' needs a phase over tokens, without 'best'", test.at, "with 'best', use transitions")
        if unknown := [label for label in test.labels if label not in self._labels]:
            hint = did_you_mean(unknown[0], map(str, self._labels))
            raise error(f"this phase never gives '{unknown[0]}'", test.at, hint)
        offset = len(self.truths)
        self.truths += bytes(label in test.labels for label in self._labels)
        return self.emit(op.PREVIOUS, yes=yes, no=no, distance=test.distance, truth_offset=offset)

    def assign_probes(self) -> tuple[list[Probe], list[Probe]]:
        """Complete every TEST and CHECK, now that all atoms are known. Return the probes of tokens and of spans."""
        return self._assign_probes(self._token_tests), self._assign_probes(self._span_tests)

    def _assign_probes(self, pending: list[tuple[int, Atom]]) -> list[Probe]:
        probes, tests = group_atoms(atom for _, atom in pending)
        operands = {atom: self._operands(test) for atom, test in tests.items()}
        for instruction, atom in pending:
            row = self.rows[instruction]
            row[op.PROBE], row[op.MODE], row[op.LOW], row[op.HIGH] = operands[atom]
        return probes

    def _operands(self, test: ProbeTest) -> tuple[int, int, int, int]:
        """Return PROBE, MODE, LOW and HIGH. Classes that are not one range get a new truth table."""
        if isinstance(test, BitTest):
            return test.probe, op.BIT, test.bit, 0
        low, high = (test.classes[0], test.classes[-1]) if test.classes else (1, 0)
        if high - low + 1 == len(test.classes):
            return test.probe, op.RANGE, low, high
        offset = len(self.truths)
        self.truths += bytes(high + 1)
        for passing in test.classes:
            self.truths[offset + passing] = 1
        return test.probe, op.TRUTHS, offset, high


def span_attribute(name: str, at: Location) -> Attribute:
    """Resolve the name in `span.size` or `span.label`."""
    if name not in _SPAN_ATTRIBUTES:
        hint = "it has size and label; for token attributes, use word(1) or word(last)"
        raise error(f"a span has no attribute '{name}'", at, hint)
    return Attribute(name)
