"""Compiles a phase of decisions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.compiler import program
from rulenerc.compiler.decisions import instructions as code
from rulenerc.compiler.decisions.conditions import FIRST_WORD, LAST_WORD, WHOLE_SPAN, ConditionCode, span_attribute
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import value_probe
from rulenerc.compiler.patterns.lower import Lowering, stored_value
from rulenerc.compiler.program import NONE
from rulenerc.compiler.rules import PhaseOutput
from rulenerc.compiler.scope import Scope
from rulenerc.corpus.spans import OUTSIDE, split_tag
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree
from rulenerc.syntax.tree import Special

TOKENS = tree.Name("tokens")


def compile_decisions(phase: tree.Phase, over: tree.Name, scope: Scope) -> tuple[program.DecisionPhase, PhaseOutput]:
    supply = None if over == TOKENS and "@tokens" not in scope.names else scope.supply(over, layer_first=True)
    if supply is None and phase.policy not in (None, "best"):
        raise error(f"'{phase.policy}' has no meaning over tokens", phase.at, "leave it out, or use 'best'")
    labels = _labels(phase, over_tokens=supply is None)
    output = PhaseOutput(phase.policy == "all" and supply is not None and supply.longest is not None)
    for label, at in labels.items():
        if isinstance(label, str) and (supply is not None or split_tag(label)[1]):
            output.add(label if supply else split_tag(label)[1], at)
    compiler = _StatementCode(phase, scope, list(labels), over_tokens=supply is None)
    entry = compiler.block([item for item in phase.body if isinstance(item, tree.Statement)], code.STOP)
    output.source_map = compiler.source_map
    if compiler.keeps_label and supply is not None:
        output.include(supply, over.at)
    return compiler.finished(supply.source if supply else None, entry), output


def compile_conditions(tests: Sequence[tree.Test], scope: Scope) -> program.DecisionPhase:
    """Compile conditions on spans, for `Run.holds`. A span reaches the MARK of each condition that holds for it."""
    compiler = _StatementCode(tree.Phase("conditions", ()), scope, [], over_tokens=False)
    phase = compiler.finished(program.SpanSource("input"), compiler.marks(tests))
    return phase._replace(first_readings=scope.first_readings)


def _mentions(items: Sequence[tree.Node]) -> Iterator[tuple[tree.Value, Location]]:
    for item in items:
        match item:
            case tree.Verdict(label) if isinstance(label, str):
                yield label, item.at
            case tree.AddWeights(weights) | tree.Row(_, weights):
                yield from ((label, item.at) for label, _ in weights)
            case tree.If(inner) | tree.Branch(_, inner) | tree.ForEachWord(_, _, inner) | tree.ScoreTable(_, _, inner):
                yield from _mentions(inner)
            case tree.Transitions(rows):
                named = ((label, row.at) for row in rows for label in (row.key, *dict(row.weights)))
                yield from ((label, at) for label, at in named if label is not Special.OUTSIDE)


def _labels(phase: tree.Phase, over_tokens: bool) -> dict[tree.Value, Location]:
    """In the order that settles ties. Over tokens, `reject` is the tag O."""
    declared = [(label, item.at) for item in phase.body if isinstance(item, tree.Labels) for label in item.labels]
    allowed = {label for label, _ in declared} | {Special.REJECT} | ({OUTSIDE} if over_tokens else set())
    labels: dict[tree.Value, Location] = {}
    for label, at in (*declared, *_mentions(phase.body)):
        if isinstance(label, Special) and label is not Special.REJECT:
            raise error(f"'{label.value}' cannot stand for a label here", at, "quote it if it is one")
        if declared and label not in allowed:
            known = (name for name in allowed if isinstance(name, str))
            raise error(f"no label named '{label}'", at, did_you_mean(str(label), known, "add it to 'labels'"))
        labels.setdefault(OUTSIDE if over_tokens and label is Special.REJECT else label, at)
    if over_tokens:
        labels.setdefault(OUTSIDE, phase.at)
    return labels


class _StatementCode:
    def __init__(self, phase: tree.Phase, scope: Scope, labels: list[tree.Value], over_tokens: bool) -> None:
        self.keeps_label = False
        self._phase, self._scope, self._over_tokens = phase, scope, over_tokens
        self._numbers = {label: number for number, label in enumerate(labels)}
        if over_tokens:
            self._numbers[Special.REJECT] = self._numbers[OUTSIDE]
        self._labels = labels
        self._code = ConditionCode(scope, labels, over_tokens and phase.policy != "best")
        self.source_map = self._code.source_map
        self._weights: list[tuple[int, float]] = []
        self._row_bounds = [0]
        self._outranking: list[int] = []
        self._tables: dict[tuple[bool, program.Attribute], list[tuple[int, dict[str, int], int]]] = {}

    def block(self, statements: Sequence[tree.Statement], then: int) -> int:
        for statement in reversed(statements):
            with self._scope.assembly.collecting_errors(statement):
                self._code.owner = statement
                then = self._statement(statement, then)
        return then

    def marks(self, tests: Sequence[tree.Test]) -> int:
        """Emit code that tries every condition in turn, and return its entry."""
        entry = code.STOP
        for number in reversed(range(len(tests))):
            mark = self._code.emit(code.MARK, yes=entry, condition=number)
            entry = self._code.condition(tests[number], mark, entry)
        return entry

    def _statement(self, statement: tree.Statement, then: int) -> int:
        match statement:
            case tree.Verdict():
                return self._verdict(statement)
            case tree.AddWeights(weights):
                return self._code.emit(code.ADD, yes=then, low=self._row(weights))
            case tree.If(branches):
                otherwise = then
                for branch in reversed(branches):
                    body = self.block(branch.body, then)
                    self._code.owner = branch
                    with self._scope.assembly.collecting_errors(branch):
                        otherwise = (
                            body
                            if branch.condition is None
                            else self._code.condition(branch.condition, body, otherwise)
                        )
                return otherwise
            case tree.ForEachWord():
                return self._loop(statement, then)
            case tree.ScoreTable():
                return self._table(statement, then)
        return then

    def _verdict(self, verdict: tree.Verdict) -> int:
        if verdict.label is Special.SAME:
            if self._over_tokens:
                raise error("a token comes with no label to keep", verdict.at, "write a tag, or O")
            self.keeps_label, label = True, code.SAME_LABEL
        else:
            label = self._numbers.get(verdict.label, code.REJECTED)
        self._weights.append((0, 1.0 if verdict.weight is None else verdict.weight))
        self._row_bounds.append(len(self._weights))
        origin = self._scope.assembly.origin(self._phase.name, verdict.at)
        if verdict.weight is None:
            self._outranking.append(origin)
        return self._code.emit(code.DECIDE, (0, origin), low=label, high=len(self._row_bounds) - 2)

    def _row(self, weights: tree.Weights) -> int:
        summed: dict[int, float] = {}
        for label, weight in weights:
            summed[self._numbers[label]] = summed.get(self._numbers[label], 0.0) + weight
        self._weights += summed.items()
        self._row_bounds.append(len(self._weights))
        return len(self._row_bounds) - 2

    def _loop(self, loop: tree.ForEachWord, then: int) -> int:
        emit, rows, cursor = self._code.emit, self._code.rows, code.LOOP_CURSOR
        if self._code.variable is not None:
            raise error("loops do not nest", loop.at)
        step = emit(code.STEP, (0, 1), no=then, cursor=cursor)
        self._code.variable = loop.variable
        rows[step][code.YES] = body = self.block(loop.body, step)
        self.source_map.loop_bodies.add(body)
        self._code.variable, self._code.owner = None, loop
        from_first = emit(code.SET, FIRST_WORD, body, cursor=cursor)
        if loop.after_last is None:
            return from_first
        limit = Lowering().pattern(loop.after_last, self._scope)
        if not isinstance(limit, expressions.Token):
            raise error("'after last' needs a test on one token", loop.after_last.at)
        back = emit(code.STEP, (0, -1), no=from_first, cursor=cursor)
        rows[back][code.YES] = self._code.token(limit.formula, (cursor, 0), step, back)
        return emit(code.SET, LAST_WORD, back, cursor=cursor)

    def _table(self, table: tree.ScoreTable, then: int) -> int:
        if table.position is None:
            place, attribute = WHOLE_SPAN, span_attribute(table.attribute, table.at)
        else:
            place, attribute = self._code.place(table.position), self._scope.attribute(table.attribute, table.at)
        rows: dict[tree.Value, int] = {}
        for row in table.rows:
            key = row.key if row.key in (Special.OUTSIDE, Special.ELSE) else stored_value(row.key, table.attribute)
            if key in rows:
                raise error("this table already has a row for that value", row.at, "merge the two rows")
            rows[key] = self._row(row.weights)
            self.source_map.table_rows[rows[key]] = row
        instruction = self._code.emit(code.LOOK_UP, place, then, high=rows.get(Special.OUTSIDE, NONE))
        by_value = {key: row for key, row in rows.items() if isinstance(key, str)}
        self._tables.setdefault((place == WHOLE_SPAN, attribute), []).append(
            (instruction, by_value, rows.get(Special.ELSE, NONE))
        )
        return instruction

    def _transitions(self) -> Floats:
        numbers = self._numbers | {Special.OUTSIDE: len(self._labels)}
        weights = np.zeros((len(self._labels) + 1,) * 2)
        for item in self._phase.body:
            if isinstance(item, tree.Transitions):
                if not (self._over_tokens and self._phase.policy == "best"):
                    raise error("transitions need a phase 'over tokens: best'", item.at)
                for row in item.rows:
                    for label, weight in row.weights:
                        weights[numbers[row.key], numbers[label]] += weight
        return weights

    def finished(self, over: program.SpanSource | None, entry: int) -> program.DecisionPhase:
        probes = {of_span: self._code.probes(of_span) for of_span in (False, True)}
        row_of_class: list[int] = []
        for (of_span, attribute), tables in self._tables.items():
            values = list(dict.fromkeys(value for _, by_value, _ in tables for value in by_value))
            for instruction, by_value, otherwise in tables:
                self._code.rows[instruction][code.PROBE] = len(probes[of_span])
                self._code.rows[instruction][code.LOW] = len(row_of_class)
                row_of_class += [otherwise, *(by_value.get(value, otherwise) for value in values)]
            probes[of_span].append(value_probe("set", attribute, (values,)))
        return program.DecisionPhase(
            name=self._phase.name,
            policy=self._phase.policy or "longest",
            over=over,
            origin=self._scope.assembly.origin(self._phase.name, self._phase.at),
            labels=[label if isinstance(label, str) else "" for label in self._labels],
            reject=self._numbers.get(Special.REJECT, NONE),
            code=np.array(self._code.rows, np.int32).reshape(-1, code.WIDTH),
            entry=entry,
            probes=probes[False],
            span_probes=probes[True],
            reach=(self._code.reach[0], self._code.reach[1]),
            truths=np.frombuffer(bytes(self._code.truths), np.uint8),
            row_of_class=np.array(row_of_class, np.int32),
            row_bounds=np.array(self._row_bounds, np.int32),
            row_labels=np.array([label for label, _ in self._weights], np.int32),
            row_weights=np.array([weight for _, weight in self._weights], np.float64),
            transitions=self._transitions(),
            outranking=np.array(self._outranking, np.int32),
        )
