"""Maps the jump code of a phase back to its syntax tree, so that a trace can name what it went through."""

from __future__ import annotations

from typing import NamedTuple

from rulenerc.syntax import tree


class CompiledCondition(NamedTuple):
    """The instructions of one condition.

    A jump that leaves `instructions` settles the condition: it holds if the target is `if_true`, and fails otherwise.
    """

    test: tree.Test
    instructions: range
    if_true: int


class SourceMap(NamedTuple):
    """Where the instructions of a phase of decisions come from. It is never cached."""

    owners: list[tree.Node]  # the statement or branch behind each instruction
    conditions: list[CompiledCondition]  # the parts of a compound condition come before the whole
    loop_bodies: set[int]  # the first instruction of each loop's body
    table_rows: dict[int, tree.Row]  # the row of a score table behind each row of weights

    @staticmethod
    def empty() -> SourceMap:
        """Return a map with no instructions, for the compiler to fill."""
        return SourceMap([], [], set(), {})
