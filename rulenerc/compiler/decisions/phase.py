"""Compiles a phase of decisions: its statements become jump code, and its weights a sparse matrix.

Like conditions, statements are emitted back to front: each takes the instruction that follows it (`then`), and
returns its own first instruction.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.compiler import program
from rulenerc.compiler.decisions import instructions as op
from rulenerc.compiler.decisions.conditions import FIRST_WORD, LAST_WORD, WHOLE_SPAN, ConditionCompiler, span_attribute
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import value_set_probe
from rulenerc.compiler.patterns.lower import Lowering, stored_value
from rulenerc.compiler.program import NONE, Policy, SourceKind, SpanSource
from rulenerc.compiler.rules import PhaseOutput
from rulenerc.compiler.scope import Scope, dependencies
from rulenerc.corpus.spans import OUTSIDE, split_tag
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.syntax import tree
from rulenerc.syntax.tree import Special

TOKENS = tree.Name("tokens")


def compile_decisions(phase: tree.Phase, over: tree.Name, scope: Scope) -> tuple[program.DecisionPhase, PhaseOutput]:
    """Compile a phase that runs over tokens, or over the spans of a source."""
    over_tokens = over == TOKENS and "@tokens" not in scope.names
    subjects = None if over_tokens else scope.span_source(over, layer_first=True)
    policy = Policy(phase.policy or Policy.LONGEST)
    if over_tokens and phase.policy is not None and policy is not Policy.BEST:
        raise error(f"'{policy}' cannot be used in a phase over tokens", phase.at, "remove it, or use 'best'")
    labels = _labels(phase, over_tokens)
    output = PhaseOutput(policy is Policy.ALL and subjects is not None and subjects.max_length is not None)
    for label, at in labels.items():
        if not isinstance(label, str):
            continue
        if not over_tokens:
            output.add(label, at)
        elif entity_label := split_tag(label)[1]:
            output.add(entity_label, at)
    compiler = _StatementCompiler(phase, policy, scope, list(labels), over_tokens)
    entry = compiler.block([item for item in phase.body if isinstance(item, tree.Statement)], op.STOP)
    output.source_map = compiler.source_map
    if compiler.keeps_label and subjects is not None:
        output.include(subjects, over.at)
    return compiler.finish(subjects.source if subjects else None, entry), output


def compile_conditions(tests: Sequence[tree.Test], scope: Scope) -> program.DecisionPhase:
    """Compile conditions on spans, for `Run.holds`. A span reaches the MARK of each condition that holds for it."""
    scope.builder.reads = {}
    compiler = _StatementCompiler(tree.Phase("conditions", ()), Policy.ALL, scope, [], over_tokens=False)
    phase = compiler.finish(SpanSource(SourceKind.INPUT), compiler.marks(tests))
    return phase._replace(reads=dependencies(scope.builder.reads), first_readings=scope.first_readings)


def _mentions(items: Sequence[tree.Node]) -> Iterator[tuple[tree.Value, Location]]:
    """Yield each label that the statements name, and where."""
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
    """Return the phase's labels in the order that settles ties. Over tokens, `reject` is the tag O."""
    declared = [(label, item.at) for item in phase.body if isinstance(item, tree.Labels) for label in item.labels]
    allowed = {label for label, _ in declared} | {Special.REJECT} | ({OUTSIDE} if over_tokens else set())
    labels: dict[tree.Value, Location] = {}
    for label, at in (*declared, *_mentions(phase.body)):
        if isinstance(label, Special) and label is not Special.REJECT:
            raise error(
                f"'{label.value}' cannot be used as a label here", at, "if it is the name of a label, put it in quotes"
            )
        if declared and label not in allowed:
            known = (name for name in allowed if isinstance(name, str))
            raise error(f"no label named '{label}'", at, did_you_mean(str(label), known, "add it to 'labels'"))
        labels.setdefault(OUTSIDE if over_tokens and label is Special.REJECT else label, at)
    if over_tokens:
        labels.setdefault(OUTSIDE, phase.at)
    return labels


class _PendingTable(NamedTuple):
    """A score table whose LOOK_UP has yet to get its probe, which all the tables on one attribute share."""

    instruction: int
    row_of_value: dict[str, int]
    else_row: int


class _StatementCompiler:
    def __init__(
        self, phase: tree.Phase, policy: Policy, scope: Scope, labels: list[tree.Value], over_tokens: bool
    ) -> None:
        self.keeps_label = False
        self._phase, self._policy, self._scope, self._over_tokens = phase, policy, scope, over_tokens
        self._numbers = {label: number for number, label in enumerate(labels)}
        if over_tokens:
            self._numbers[Special.REJECT] = self._numbers[OUTSIDE]
        self._labels = labels
        self._code = ConditionCompiler(scope, labels, sees_previous=over_tokens and policy is not Policy.BEST)
        self.source_map = self._code.source_map
        self._weights: list[tuple[int, float]] = []
        self._row_bounds = [0]
        self._outranking: list[int] = []
        # The key tells whether the attribute is a span's.
        self._tables: dict[tuple[bool, program.Attribute], list[_PendingTable]] = {}

    def block(self, statements: Sequence[tree.Statement], then: int) -> int:
        """Emit the statements, and return their first instruction."""
        for statement in reversed(statements):
            with self._scope.builder.collecting_errors(statement):
                self._code.owner = statement
                then = self._statement(statement, then)
        return then

    def marks(self, tests: Sequence[tree.Test]) -> int:
        """Emit code that tries every condition in turn, and return its first instruction."""
        entry = op.STOP
        for number in reversed(range(len(tests))):
            mark = self._code.emit(op.MARK, yes=entry, condition=number)
            entry = self._code.condition(tests[number], mark, entry)
        return entry

    def _statement(self, statement: tree.Statement, then: int) -> int:
        match statement:
            case tree.Verdict():
                return self._verdict(statement)
            case tree.AddWeights(weights):
                return self._code.emit(op.ADD, yes=then, added_row=self._add_row(weights))
            case tree.If(branches):
                return self._branches(branches, then)
            case tree.ForEachWord():
                return self._loop(statement, then)
            case tree.ScoreTable():
                return self._table(statement, then)
        return then

    def _branches(self, branches: Sequence[tree.Branch], then: int) -> int:
        otherwise = then
        for branch in reversed(branches):
            body = self.block(branch.body, then)
            self._code.owner = branch
            if branch.condition is None:
                otherwise = body
                continue
            with self._scope.builder.collecting_errors(branch):
                otherwise = self._code.condition(branch.condition, body, otherwise)
        return otherwise

    def _verdict(self, verdict: tree.Verdict) -> int:
        if verdict.label is Special.SAME:
            if self._over_tokens:
                raise error("a token has no label to keep", verdict.at, "write a tag, or O")
            self.keeps_label, label = True, op.SAME_LABEL
        else:
            label = self._numbers.get(verdict.label, op.REJECTED)
        self._weights.append((0, 1.0 if verdict.weight is None else verdict.weight))
        origin = self._scope.builder.add_origin(self._phase.name, verdict.at)
        if verdict.weight is None:
            self._outranking.append(origin)
        return self._code.emit(op.DECIDE, label=label, weight_row=self._end_row(), origin=origin)

    def _add_row(self, weights: tree.Weights) -> int:
        summed: dict[int, float] = {}
        for label, weight in weights:
            summed[self._numbers[label]] = summed.get(self._numbers[label], 0.0) + weight
        self._weights += summed.items()
        return self._end_row()

    def _end_row(self) -> int:
        """Make a row of the weights that were added since the last one, and return its number."""
        self._row_bounds.append(len(self._weights))
        return len(self._row_bounds) - 2

    def _loop(self, loop: tree.ForEachWord, then: int) -> int:
        emit, rows, cursor = self._code.emit, self._code.rows, op.LOOP_CURSOR
        if self._code.variable is not None:
            raise error("a loop cannot be inside another loop", loop.at)
        step = emit(op.STEP, no=then, cursor=cursor, stride=1)
        self._code.variable = loop.variable
        rows[step][op.YES] = body = self.block(loop.body, step)
        self.source_map.loop_bodies.add(body)
        self._code.variable, self._code.owner = None, loop
        from_first = emit(op.SET, FIRST_WORD, body, cursor=cursor)
        if loop.after_last is None:
            return from_first
        # Search backward for the last word that passes, and start after it. If none does, start at the first word.
        limit = Lowering().pattern(loop.after_last, self._scope)
        if not isinstance(limit, expressions.OneToken):
            raise error("'after last' needs a test on one token", loop.after_last.at)
        back = emit(op.STEP, no=from_first, cursor=cursor, stride=-1)
        rows[back][op.YES] = self._code.test_at(limit.formula, (cursor, 0), step, back)
        return emit(op.SET, LAST_WORD, back, cursor=cursor)

    def _table(self, table: tree.ScoreTable, then: int) -> int:
        if table.position is None:
            place, attribute = WHOLE_SPAN, span_attribute(table.attribute, table.at)
        else:
            place, attribute = self._code.place(table.position), self._scope.attribute(table.attribute, table.at)
        rows: dict[tree.Value, int] = {}
        written: set[tree.Value] = set()
        for row in table.rows:
            key = row.key if row.key in (Special.OUTSIDE, Special.ELSE) else stored_value(row.key, table.attribute)
            if key in written:
                raise error("this table already has a row for that value", row.at, "merge the two rows")
            written.add(key)
            # Two lemmas may differ only in their compound marks. The first row then counts.
            key = self._scope.without_marks(key, attribute) if isinstance(key, str) else key
            if key not in rows:
                rows[key] = self._add_row(row.weights)
                self.source_map.table_rows[rows[key]] = row
        instruction = self._code.emit(op.LOOK_UP, place, then, outside_row=rows.get(Special.OUTSIDE, NONE))
        row_of_value = {key: row for key, row in rows.items() if isinstance(key, str)}
        pending = _PendingTable(instruction, row_of_value, rows.get(Special.ELSE, NONE))
        self._tables.setdefault((place == WHOLE_SPAN, attribute), []).append(pending)
        return instruction

    def _transitions(self) -> Floats:
        numbers = self._numbers | {Special.OUTSIDE: len(self._labels)}
        weights = np.zeros((len(self._labels) + 1, len(self._labels) + 1))
        for item in self._phase.body:
            if isinstance(item, tree.Transitions):
                if not (self._over_tokens and self._policy is Policy.BEST):
                    raise error("transitions need a phase 'over tokens: best'", item.at)
                for row in item.rows:
                    for label, weight in row.weights:
                        weights[numbers[row.key], numbers[label]] += weight
        return weights

    def finish(self, over: SpanSource | None, entry: int) -> program.DecisionPhase:
        """Give the tests and tables their probes, and return the compiled phase."""
        token_probes, span_probes = self._code.assign_probes()
        row_of_class: list[int] = []
        for (of_span, attribute), tables in self._tables.items():
            probes = span_probes if of_span else token_probes
            values = dict.fromkeys(value for table in tables for value in table.row_of_value)
            for instruction, row_of_value, else_row in tables:
                self._code.rows[instruction][op.PROBE] = len(probes)
                self._code.rows[instruction][op.TABLE_OFFSET] = len(row_of_class)
                row_of_class += [else_row, *(row_of_value.get(value, else_row) for value in values)]
            probes.append(value_set_probe(attribute, {value: number for number, value in enumerate(values, 1)}))
        return program.DecisionPhase(
            name=self._phase.name,
            policy=self._policy,
            over=over,
            origin=self._scope.builder.add_origin(self._phase.name, self._phase.at),
            labels=tuple(label if isinstance(label, str) else "" for label in self._labels),
            reject=self._numbers.get(Special.REJECT, NONE),
            code=np.array(self._code.rows, np.int32).reshape(-1, op.WIDTH),
            entry=entry,
            probes=tuple(token_probes),
            span_probes=tuple(span_probes),
            reach=(self._code.reach_before, self._code.reach_after),
            truths=np.frombuffer(bytes(self._code.truths), np.uint8),
            row_of_class=np.array(row_of_class, np.int32),
            row_bounds=np.array(self._row_bounds, np.int32),
            row_labels=np.array([label for label, _ in self._weights], np.int32),
            row_weights=np.array([weight for _, weight in self._weights], np.float64),
            transitions=self._transitions(),
            outranking=np.array(self._outranking, np.int32),
        )
