"""Turns the interpreter's steps into events that name the grammar's statements and conditions.

The compiler's source map says which instructions belong to each condition, and where it jumps if it holds. So every
outcome here is the interpreter's own. For a span of one lower-case word,

    if span.size = 1 and word(1)[capitalized]: PER
    reject

gives a `BranchTested` whose outcome fails, with a first part that holds and a second that fails, and then an
`Executed` for `reject`. A part that the interpreter skipped has no outcome. Only explanations import this module.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.compiler.decisions import instructions as op
from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.program import NONE
from rulenerc.engine.decisions.scalar import ADDED_ROW, FOLLOWING, INSTRUCTION
from rulenerc.syntax import tree


class ConditionOutcome(NamedTuple):
    """Whether a condition held, with the outcomes of those of its parts that were evaluated, in order.

    `last_token` is the word at which a `word(any)` or `word(every)` stopped; other conditions leave it meaningless.
    """

    test: tree.Test
    holds: bool
    parts: tuple[ConditionOutcome, ...]
    last_token: int


class BranchTested(NamedTuple):
    """The condition of an `if` or `elif` was evaluated. Inside a loop, `loop_token` is the loop's word."""

    node: tree.Branch
    outcome: ConditionOutcome
    loop_token: int


class Iteration(NamedTuple):
    """A loop's body began for a word."""

    node: tree.ForEachWord
    loop_token: int


class Executed(NamedTuple):
    """A verdict, a line of weights or a score table ran.

    `weight_row` is the row of weights that it added, or NONE. For a table, `table_row` is the source of that row.
    """

    node: tree.Node
    weight_row: int
    table_row: tree.Row | None
    loop_token: int


Event = BranchTested | Iteration | Executed


def split_by_span(trace: Longs, span_count: int) -> list[Longs]:
    """Cut a trace into the steps of each span. Every span's steps end in a jump to STOP, unless there is no code."""
    if not len(trace):
        return [trace] * span_count
    return np.split(trace, np.flatnonzero(trace[:-1, FOLLOWING] == op.STOP) + 1)


def effective_lines(trace: Longs, source_map: SourceMap, weight_rows: int) -> tuple[Ints, Ints]:
    """Return for each step that gave a verdict or added weights the number of its span, and its line in the grammar."""
    statements = (tree.Verdict, tree.AddWeights)
    of_owner = np.array([node.at.line if isinstance(node, statements) else 0 for node in source_map.owners], np.int32)
    of_row = np.zeros(weight_rows + 1, np.int32)  # The last item is for NONE.
    of_row[list(source_map.table_rows)] = [row.at.line for row in source_map.table_rows.values()]
    lines = of_owner[trace[:, INSTRUCTION]]
    lines = np.where(lines > 0, lines, of_row[trace[:, ADDED_ROW]])
    stops = trace[:, FOLLOWING] == op.STOP
    return (stops.cumsum(dtype=np.int32) - stops)[lines > 0], lines[lines > 0]


class TraceReader:
    """Reads the traces of one phase."""

    def __init__(self, source_map: SourceMap) -> None:
        self._map = source_map
        # Parts come before their whole, so the conditions are sorted by where their instructions end.
        self._ends = [condition.instructions.stop for condition in source_map.conditions]
        self._parents = [NONE] * len(self._ends)
        orphans: list[int] = []
        for number, condition in enumerate(source_map.conditions):
            while orphans and self._ends[orphans[-1]] > condition.instructions.start:
                self._parents[orphans.pop()] = number
            orphans.append(number)

    def events(self, steps: Longs) -> Iterator[Event]:
        """Yield what happened to one span, in order."""
        parts: dict[int, list[ConditionOutcome]] = {}
        for instruction, following, added_row, loop_token, search_token in steps.tolist():
            owner = self._map.owners[instruction]
            if isinstance(owner, tree.Branch):
                if outcome := self._settled(instruction, following, search_token, parts):
                    yield BranchTested(owner, outcome, loop_token)
            elif not isinstance(owner, tree.ForEachWord):
                yield Executed(owner, added_row, self._map.table_rows.get(added_row), loop_token)
            elif following in self._map.loop_bodies:
                yield Iteration(owner, loop_token)

    def _settled(
        self, instruction: int, following: int, search_token: int, parts: dict[int, list[ConditionOutcome]]
    ) -> ConditionOutcome | None:
        """Settle each condition that a jump leaves, from the innermost out. Return the branch's, if it is among them.

        `parts` collects the outcomes of the parts of each compound condition that is not settled yet.
        """
        number = bisect_right(self._ends, instruction)
        while following not in (condition := self._map.conditions[number]).instructions:
            holds = following == condition.if_true
            outcome = ConditionOutcome(condition.test, holds, tuple(parts.pop(number, ())), search_token)
            number = self._parents[number]
            if number == NONE:
                return outcome
            parts.setdefault(number, []).append(outcome)
        return None
