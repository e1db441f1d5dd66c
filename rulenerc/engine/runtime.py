"""What outlives a batch of tokens: a program's lexicons, the plans derived from it, and warm scanners."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from rulenerc.arrays import Ints
from rulenerc.compiler.program import NONE, Automaton, Phase, Probe, Program, ValueProbe
from rulenerc.corpus.columns import Column, Judge, ShortColumn
from rulenerc.corpus.result import LINK_FIELDS
from rulenerc.diagnostics import issue
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.encode.value_tests import judge_for
from rulenerc.engine.patterns.scanner import Scanner, ScanPlan

if TYPE_CHECKING:
    from rulenerc.lexicon.group import LexiconGroup
    from rulenerc.lexicon.index import Lexicon

__all__ = ["Runtime", "Scanners", "judge_for"]

Scanners = dict[str, Scanner]  # by the keys of their automata
_MAX_CHOSEN_FORMS = 150_000  # about 50 MB
_Phase = TypeVar("_Phase", bound=Phase)
_Plan = TypeVar("_Plan")


class Runtime:
    """A program that is ready to run. Threads share its lexicons and plans, and each borrows its own scanners."""

    def __init__(self, program: Program) -> None:
        for warning in program.warnings:  # every route comes through here, wherever the program is from
            issue(warning)
        self.program = program
        self.lexicons: list[Lexicon] = []
        self.lexicon_groups: list[tuple[LexiconGroup, int]] = []
        if program.lexicons:
            from rulenerc.lexicon.group import group_lexicons
            from rulenerc.lexicon.index import load_lexicon

            self.lexicons = [load_lexicon(use.declared, program.languages[use.language]) for use in program.lexicons]
            self.lexicon_groups = group_lexicons(self.lexicons)
        self.linking_lexicons = [  # those that give entities their `id` or `name`
            number for number, lexicon in enumerate(self.lexicons) if set(LINK_FIELDS) & set(lexicon.field_names)
        ]
        self._idle_scanners: list[Scanners] = []
        self._scan_plans: dict[str, ScanPlan] = {}
        self._phase_plans: dict[tuple[int, object], Any] = {}
        self._judges: dict[Hashable, Judge] = {}
        self._short_classes: dict[tuple[Hashable, tuple[str, ...]], Ints] = {}
        self._chosen_forms: dict[Hashable, dict[Hashable, str]] = {}

    @contextmanager
    def borrowed_scanners(self) -> Iterator[Scanners]:
        """Lend a set of scanners, whose DFAs are warm from earlier batches. After an error they are dropped."""
        try:
            scanners = self._idle_scanners.pop()
        except IndexError:
            scanners = {}
        yield scanners
        self._idle_scanners.append(scanners)

    def row_layout(self, probes: Sequence[Probe]) -> RowLayout:
        """Return a new layout for the classes of these probes."""
        return RowLayout(probes, self.program.languages, self.lexicon_groups)

    def scan_plan(self, automaton: Automaton) -> ScanPlan:
        """Return what all the scanners of an automaton share. Equal automata have one plan."""
        if automaton.key not in self._scan_plans:
            self._scan_plans.setdefault(automaton.key, ScanPlan(automaton, self.row_layout(automaton.probes)))
        return self._scan_plans[automaton.key]

    def phase_plan(self, phase: _Phase, make: Callable[[_Phase, Runtime], _Plan]) -> _Plan:
        """Return `make(phase, self)`, cached by the phase's number and by `make`, which is therefore no lambda.

        A phase that was compiled on its own has no number, and gets a new plan each time.
        """
        if phase.number == NONE:
            return make(phase, self)
        if (phase.number, make) not in self._phase_plans:
            self._phase_plans.setdefault((phase.number, make), make(phase, self))
        plan: _Plan = self._phase_plans[phase.number, make]
        return plan

    def chosen_forms(self, language: int, lexicons: tuple[int, ...]) -> dict[Hashable, str]:
        """Return the dictionary forms that have been chosen from these lexicons, for the caller to add to."""
        known = self._chosen_forms.get((language, lexicons))
        if known is None or len(known) > _MAX_CHOSEN_FORMS:  # replaced and not cleared, as threads may be using it
            known = self._chosen_forms[language, lexicons] = {}
        return known

    def classes(self, probe: ValueProbe, column: Column | ShortColumn) -> Ints:
        """Return the class that a probe gives each distinct value of a column, indexed by the value's code."""
        key = probe.key
        if key not in self._judges:
            self._judges[key] = judge_for(probe)
        judge = self._judges[key]
        # A column remembers its own verdicts. A short one does not, but a tuple of values recurs in every batch.
        if isinstance(column, Column) or not isinstance(column.values, tuple):
            return column.verdicts(key, judge)
        if (key, column.values) not in self._short_classes:
            self._short_classes[key, column.values] = column.verdicts(key, judge)
        return self._short_classes[key, column.values]
