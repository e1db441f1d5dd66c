"""Runs a phase of rules.

One automaton finds the matches of all the rules. Those that fail a `where`, or lack a label to copy, are dropped, and
the rest are the candidates. The phase's policy chooses among them. Each chosen match is then labelled by its rule's
outcomes, and the spans of the `keep` and `fill` lines are added. If no rule can drop a match, the simpler policies are
applied by the scan itself, which then never lists the losers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import NONE, KeepMode, Policy, Rule, RulePhase
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.engine.context import BatchContext
from rulenerc.engine.errors import BatchTooLargeError
from rulenerc.engine.overlap import resolve
from rulenerc.engine.patterns.scanner import MAX_CANDIDATES, SCAN_POLICIES, TooManyCandidatesError
from rulenerc.engine.probing import scan
from rulenerc.engine.runtime import Runtime
from rulenerc.tuples import NamedTuple

if TYPE_CHECKING:
    from rulenerc.engine.patterns.captures import CaptureReplay

_UNLABELLED = ("",)
_Answer = TypeVar("_Answer")


class Matches(NamedTuple):
    """Whole matches of a phase's rules.

    The spans have no label yet; their origins and scores are their rules' origins and weights. `rule` gives each one's
    rule as an index into the phase's rules, which is also its rank.
    """

    spans: Spans
    rule: Ints

    def at(self, rows: Longs | Mask | slice) -> Matches:
        """Return the matches in these rows."""
        return Matches(self.spans.at(rows), self.rule[rows])


class _RulePlan:
    """A phase's rules as arrays, which are computed once.

    A rule has a fixed label if it gives the whole match one label that it names. Other rules are replayed on their
    matches, to find their captures: the `filtered` ones before overlaps are resolved, the `replayed` ones after.
    """

    def __init__(self, phase: RulePhase, _runtime: Runtime) -> None:
        fixed = [_fixed_label(rule) for rule in phase.rules]
        self.labels = sorted({label for label in fixed if label})
        self.label = np.array([self.labels.index(label) if label else NONE for label in fixed], np.int32)
        self.origin = np.array([rule.origin for rule in phase.rules], np.int32)
        self.weight = np.array([rule.weight for rule in phase.rules], np.float64)
        self.all_fixed = all(fixed)
        self.replayed = [number for number, rule in enumerate(phase.rules) if rule.outcomes and not fixed[number]]
        self.filtered = [
            number
            for number, rule in enumerate(phase.rules)
            if rule.agreements or any(outcome.source is not None for outcome in rule.outcomes)
        ]


def _fixed_label(rule: Rule) -> str | None:
    return rule.outcomes[0].label if len(rule.outcomes) == 1 and rule.outcomes[0].capture == NONE else None


class RuleRun:
    """One phase of rules over one batch. It holds a borrowed scanner, so it must not outlive the query that made it."""

    def __init__(self, context: BatchContext, phase: RulePhase) -> None:
        context = context.seen_by(phase)
        self._plan = context.runtime.phase_plan(phase, _RulePlan)
        self.context, self._phase = context, phase
        self._scan = scan(context, phase.automaton)
        self._chosen: Matches | None = None

    def candidates(self) -> Matches:
        """Return every match that passes its rule's `where` and finds the labels that its rule copies."""
        matches = self._matches(Policy.ALL)
        if not self._plan.filtered:
            return matches
        accepted = np.ones(len(matches.rule), np.bool_)
        for rule in self._plan.filtered:
            if (of_rule := matches.rule == rule).any():
                accepted[of_rule] = self._replay(rule, matches.spans.at(of_rule), lambda replay: replay.acceptable())
        return matches.at(accepted)

    def chosen(self) -> Matches:
        """Return the candidates that the phase's policy chooses."""
        if self._chosen is None:
            self._chosen = self._choose()
        return self._chosen

    def replays(self, is_wanted: Callable[[Rule], bool]) -> Iterator[tuple[Rule, CaptureReplay]]:
        """Yield each wanted rule that has chosen matches, with its replay on those."""
        chosen, numbers = self.chosen()
        for number in distinct(numbers).tolist():
            if is_wanted(rule := self._phase.rules[number]):
                yield rule, self._replay(number, chosen.at(numbers == number), lambda replay: replay)

    def _choose(self) -> Matches:
        if self._phase.policy in SCAN_POLICIES and self._phase.policy is not Policy.ALL and not self._plan.filtered:
            return self._matches(self._phase.policy)
        candidates = self.candidates()
        return candidates.at(resolve(candidates.spans, candidates.rule, self._phase.policy, self.context.tokens))

    def layer(self) -> Spans:
        """Return the spans that the phase finds or keeps."""
        plan, (chosen, rules) = self._plan, self.chosen()
        fixed = Spans(chosen.start, chosen.end, plan.label.take(rules), chosen.origin, chosen.score, plan.labels)
        parts = [fixed if plan.all_fixed else fixed.at(fixed.label != NONE)]
        for rule in plan.replayed:
            if (of_rule := rules == rule).any():
                parts += self._replay(rule, chosen.at(of_rule), lambda replay: replay.spans())
        if len(parts) == 1 and not self._phase.keeps and self._phase.policy is not Policy.ALL:
            return parts[0]
        found = Spans.joined(parts)
        if len(parts) > 1:  # Of equal spans the first stays, which must be the better rule's. Origins follow rank.
            found = found.at(found.origin.argsort(kind="stable"))
        return Spans.joined([found, *self._kept(chosen)]).in_order()

    def _matches(self, policy: Policy) -> Matches:
        scanner, symbols = self._scan
        try:
            start, end, rule = scanner.matches(symbols, self.context.tokens.sentences, policy)
        except TooManyCandidatesError as raised:
            raise self._too_many(raised.pattern) from None
        origin, weight = self._plan.origin.take(rule), self._plan.weight.take(rule)
        return Matches(Spans(start, end, np.zeros(len(rule), np.int32), origin, weight, _UNLABELLED), rule)

    def _too_many(self, rule: int) -> BatchTooLargeError:
        name, path, line = self.context.program.origins[self._phase.rules[rule].origin]
        message = f"the rule '{name}' has too many matches in one part of the text; the limit is {MAX_CANDIDATES:,}"
        return BatchTooLargeError(Diagnostic(message, Location(path, line), "limit its repetition, as in name{1,20}"))

    def _replay(self, rule: int, matches: Spans, ask: Callable[[CaptureReplay], _Answer]) -> _Answer:
        """Replay a rule on its matches and query the replay, naming the rule if a limit is passed."""
        from rulenerc.engine.patterns.agreement import MAX_STEPS, TooManyStepsError
        from rulenerc.engine.patterns.captures import CaptureReplay

        try:
            return ask(CaptureReplay(self.context, self._phase.rules[rule], rule, self._scan, matches))
        except TooManyCandidatesError:
            raise self._too_many(rule) from None
        except TooManyStepsError:
            name, path, line = self.context.program.origins[self._phase.rules[rule].origin]
            message = f"the 'where' of rule '{name}' needs more than {MAX_STEPS:,} tries to choose one match's readings"
            raise error(message, Location(path, line), "compare fewer or shorter captures") from None

    def _kept(self, chosen: Spans) -> list[Spans]:
        """Return the spans of `keep` and `fill` lines. A plain `keep` yields to matches, fills and earlier ones."""
        kept, size = [], self.context.tokens.size
        taken = chosen.cover(size)
        for mode, source in self._phase.keeps:
            if mode is KeepMode.FILL:
                taken |= self.context.spans(source).cover(size)
        for mode, source in self._phase.keeps:
            spans = self.context.spans(source)
            kept.append(spans.clear_of(taken) if mode is KeepMode.KEEP else spans)
            taken |= kept[-1].cover(size)
        return kept
