"""What outlives a batch of tokens."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rulenerc.arrays import Ints
from rulenerc.compiler.program import Probe, Program
from rulenerc.corpus.columns import Column, Judge, ShortColumn
from rulenerc.diagnostics import issue
from rulenerc.engine.encode.value_tests import JUDGES
from rulenerc.lexicon.group import shelved
from rulenerc.lexicon.index import Lexicon, load_lexicon

if TYPE_CHECKING:
    from rulenerc.engine.patterns.scanner import Scanner

_Plan = TypeVar("_Plan")


class Runtime:
    """Threads share lexicons, judges and plans, and borrow scanners."""

    def __init__(self, compiled: Program) -> None:
        for warning in compiled.warnings:  # every route comes through here, wherever the program is from
            issue(warning)
        self.program = compiled
        self.lexicons: list[Lexicon] = [
            load_lexicon(use.declared, compiled.languages[use.language]) for use in compiled.lexicons
        ]
        self.shelves = shelved(self.lexicons)
        self.idle_scanners: list[dict[int, Scanner]] = []
        self._plans: dict[int, tuple[object, Any]] = {}
        self._judges: dict[str, Judge] = {}
        self._short_verdicts: dict[tuple[str, tuple[str, ...]], Ints] = {}

    def plan(self, part: object, make: Callable[[], _Plan]) -> _Plan:
        """What is worked out once for a part of the program."""
        found: _Plan = (self._plans.get(id(part)) or self._plans.setdefault(id(part), (part, make())))[1]
        return found

    def verdicts(self, probe: Probe, column: Column | ShortColumn) -> Ints:
        """By code."""
        if probe.key not in self._judges:
            self._judges[probe.key] = JUDGES[probe.kind](probe)
        judge = self._judges[probe.key]
        if isinstance(column, Column) or not isinstance(column.values, tuple):  # a tuple is the same in every batch
            return column.verdicts(probe.key, judge)
        if (key := (probe.key, column.values)) not in self._short_verdicts:
            self._short_verdicts[key] = column.verdicts(probe.key, judge)
        return self._short_verdicts[key]
