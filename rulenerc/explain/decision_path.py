"""Describes one span's path through a phase of decisions.

The engine's trace lists the branches that were tested and the statements that ran, in order. This module walks the
syntax tree alongside, to nest those events as the grammar does, and chooses what to show: the path to a verdict, or the
statements that weigh most. Conditions that failed on the way are folded at the end.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from rulenerc.compiler.program import NONE, DecisionPhase
from rulenerc.engine.inspection import BranchTested, Event, Executed, Iteration
from rulenerc.explain.conditions import ConditionExplainer, Subject
from rulenerc.explain.reason import Reason, fold, shortened
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test
from rulenerc.syntax.printer import print_line

_MAX_STATEMENTS = 12  # Of a large model, only those that weigh most are shown unfolded.
_MAX_WEIGHTS = 4
_MAX_BRANCHES = 4
_MAX_CONDITIONS = 150  # Beyond these, a condition is shown without the values that decided it.
_Event = TypeVar("_Event", BranchTested, Iteration, Executed)


class DecisionPath:
    """The path of one span.

    After `explain`, `verdict` is the verdict that it met, if any, and `weighed` says whether it got a weight.
    """

    def __init__(
        self, conditions: ConditionExplainer, phase: DecisionPhase, subject: Subject, events: Iterable[Event]
    ) -> None:
        self.verdict: tree.Verdict | None = None
        self.weighed = False
        self._conditions, self._phase, self._subject = conditions, phase, subject
        self._events = deque(events)
        self._failed: list[BranchTested] = []
        self._largest_weight = 0.0  # This is within the top-level statement that is being explained.
        self._conditions_shown = 0

    def explain(self, body: Sequence[tree.Node]) -> list[Reason]:
        """Return the reasons for the statements of the phase's body that the span went through."""
        found: list[tuple[float, list[Reason]]] = []
        for statement in body:
            self._largest_weight = 0.0
            if reasons := list(self._statement(statement)):
                found.append((self._largest_weight, reasons))
        assert not self._events, "the trace has events that the phase's statements do not account for"
        heaviest = sorted(range(len(found)), key=lambda number: -found[number][0])[:_MAX_STATEMENTS]
        shown = [reason for number in sorted(heaviest) for reason in found[number][1]]
        if lighter := [reasons for number, (_, reasons) in enumerate(found) if number not in heaviest]:
            text = f"and {len(lighter)} more with smaller weights"
            shown.append(Reason("", text, True, details=tuple(chain(*lighter)), folded=True))
        failed = (self._condition("if", tested) for tested in self._failed[:_MAX_CONDITIONS])
        return [*shown, *fold("conditions that fail: {}", failed)]

    def _next_event(self, kind: type[_Event], node: tree.Node) -> _Event | None:
        """Take the next event if it is this node's. Otherwise the span did not reach the node."""
        event = self._events[0] if self._events else None
        if not isinstance(event, kind) or event.node is not node:
            return None
        self._events.popleft()
        return event

    def _block(self, body: Sequence[tree.Statement]) -> list[Reason]:
        return [reason for statement in body for reason in self._statement(statement)]

    def _statement(self, statement: tree.Node) -> Iterator[Reason]:
        if isinstance(statement, tree.If):
            yield from self._branches(statement.branches)
        elif isinstance(statement, tree.ForEachWord):
            while iteration := self._next_event(Iteration, statement):
                if details := self._block(statement.body):
                    word = self._conditions.view.words(iteration.loop_token, iteration.loop_token + 1)
                    yield Reason(f"for {statement.variable} in span", word, None, statement.at, tuple(details))
        elif executed := self._next_event(Executed, statement):
            if isinstance(statement, tree.Verdict):
                self.verdict, self._largest_weight = statement, np.inf
                yield Reason(print_line(statement), at=statement.at)
            elif executed.weight_row != NONE:
                yield self._weights(executed)

    def _weights(self, executed: Executed) -> Reason:
        phase, statement = self._phase, executed.node
        cells = slice(*phase.row_bounds[executed.weight_row : executed.weight_row + 2])
        added = list(zip(phase.row_weights[cells].tolist(), phase.row_labels[cells].tolist(), strict=True))
        added.sort(key=lambda cell: -abs(cell[0]))
        self.weighed = True
        self._largest_weight = max([self._largest_weight, *(abs(weight) for weight, _ in added)])
        weights = [f"{phase.labels[label] or 'reject'} {weight:+.4g}" for weight, label in added[:_MAX_WEIGHTS]]
        summary = ", ".join(weights) + (", …" if len(added) > _MAX_WEIGHTS else "")
        if not isinstance(statement, tree.ScoreTable):
            is_short = len(added) <= _MAX_WEIGHTS and all(round(weight, 4) == weight for weight, _ in added)
            return Reason(print_line(statement) if is_short else summary, at=statement.at)
        assert executed.table_row is not None
        value = self._conditions.table_value(statement, executed.table_row, self._subject, executed.loop_token)
        position = print_position(statement.position) if statement.position else "span"
        return Reason(f"score by {position}.{statement.attribute}", f"{value}: {summary}", at=executed.table_row.at)

    def _branches(self, branches: Sequence[tree.Branch]) -> Iterator[Reason]:
        failed: list[BranchTested] = []
        for branch in branches:
            tested = self._next_event(BranchTested, branch)
            is_reached_else = branch.condition is None and bool(failed)
            if is_reached_else or (tested and tested.outcome.holds):
                yield from self._taken(branch, tested, failed)
                return
            if tested is None:
                break
            failed.append(tested)
        self._failed += failed

    def _taken(self, branch: tree.Branch, tested: BranchTested | None, failed: list[BranchTested]) -> Iterator[Reason]:
        """Explain the branch that was taken, which is an `else` if it was not tested, after those that `failed`."""
        if tested is None:
            heading = Reason("else", holds=True, at=branch.at)
        else:
            heading = self._condition("elif" if failed else "if", tested)
        inner = self._block(branch.body)
        if self.verdict or (inner and tested is None):  # Then what failed is part of the reason.
            tried = [self._condition("elif" if number else "if", earlier) for number, earlier in enumerate(failed)]
            if len(tried) <= _MAX_BRANCHES:
                yield from tried
            else:
                yield Reason("", f"the {len(tried)} earlier branches", False, details=tuple(tried), folded=True)
        else:
            self._failed += failed
        if len(branch.body) == 1 and isinstance(branch.body[0], tree.Verdict | tree.AddWeights):
            yield heading._replace(code=f"{heading.code}: {inner[0].code}")
        elif self.verdict:  # The path through a tree reads best as a flat list.
            yield from (heading, *inner)
        elif inner:
            yield heading._replace(details=(*fold("because", heading.details), *inner), folded=False)

    def _condition(self, keyword: str, tested: BranchTested) -> Reason:
        branch, outcome, loop_token = tested
        reason = Reason(f"{keyword} {shortened(print_test(outcome.test))}", "", outcome.holds, branch.at)
        self._conditions_shown += 1
        if self._conditions_shown > _MAX_CONDITIONS:
            return reason
        subject = self._subject._replace(follow=self._subject.follow and outcome.holds)
        summary, details = self._conditions.summarize(outcome, subject, loop_token)
        return reason._replace(text=summary, details=details, folded=True)
