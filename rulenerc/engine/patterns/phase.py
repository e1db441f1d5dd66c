"""Runs a phase of rules: scan, filter, resolve, label, and take in the layers that it keeps."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rulenerc.compiler.program import NONE, Rule, RulePhase
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, error
from rulenerc.engine.context import BatchContext
from rulenerc.engine.errors import BatchTooLargeError
from rulenerc.engine.overlap import resolve
from rulenerc.engine.patterns import kernels
from rulenerc.engine.patterns.agreement import MAX_STEPS, TooManyStepsError
from rulenerc.engine.patterns.captures import CaptureReplay
from rulenerc.engine.patterns.scanner import MAX_CANDIDATES, TooManyCandidatesError

# Policies that the scan can apply as it goes, when no match can be filtered out afterwards.
_SHORT_CUTS = {"longest": kernels.LONGEST, "shortest": kernels.SHORTEST, "first": kernels.FIRST}
_Answer = TypeVar("_Answer")


class _Plan:
    """A phase's rules as arrays."""

    def __init__(self, phase: RulePhase) -> None:
        fixed = [_fixed_label(rule) for rule in phase.rules]
        self.labels = sorted({label for label in fixed if label})
        self.label = np.array([self.labels.index(label) if label else NONE for label in fixed], np.int32)
        self.origin = np.array([rule.origin for rule in phase.rules], np.int32)
        self.weight = np.array([rule.weight for rule in phase.rules], np.float64)
        self.names = [str(number) for number in range(len(phase.rules))]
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
    """In `candidates` and `chosen`, a span's label is the number of its rule in the phase."""

    def __init__(self, evidence: BatchContext, phase: RulePhase) -> None:
        evidence = evidence.seen_by(phase)
        self._plan = evidence.resources.plan(phase, lambda: _Plan(phase))
        self._evidence, self._phase = evidence, phase
        self._scan = evidence.scan(phase.automaton)

    def _matches(self, policy: int) -> Spans:
        scanner, symbols = self._scan
        try:
            start, end, rule = scanner.matches(symbols, self._evidence.tokens.sentences, policy)
        except TooManyCandidatesError as raised:
            raise self._too_many(raised.pattern) from None
        return Spans(start, end, rule, self._plan.origin.take(rule), self._plan.weight.take(rule), self._plan.names)

    def _too_many(self, rule: int) -> RulenercError:
        name, path, line = self._evidence.program.origins[self._phase.rules[rule].origin]
        message = f"the rule '{name}' proposes too many spans in one stretch of text; the limit is {MAX_CANDIDATES:,}"
        return BatchTooLargeError(Diagnostic(message, Location(path, line), "bound its repeats, as in name{1,20}"))

    def _replay(self, rule: int, matches: Spans, ask: Callable[[CaptureReplay], _Answer]) -> _Answer:
        try:
            return ask(CaptureReplay(self._evidence, self._phase.rules[rule], rule, self._scan, matches))
        except TooManyCandidatesError:
            raise self._too_many(rule) from None
        except TooManyStepsError:
            name, path, line = self._evidence.program.origins[self._phase.rules[rule].origin]
            message = f"the 'where' of rule '{name}' needs more than {MAX_STEPS:,} tries to choose one match's readings"
            raise error(message, Location(path, line), "compare fewer or shorter captures") from None

    def candidates(self) -> Spans:
        matches = self._matches(kernels.ALL)
        accepted = np.ones(matches.size, np.bool_)
        for rule in self._plan.filtered:
            if (own := matches.label == rule).any():
                accepted[own] = self._replay(rule, matches.at(own), CaptureReplay.acceptable)
        return matches.at(accepted) if self._plan.filtered else matches

    def chosen(self) -> Spans:
        if self._phase.policy in _SHORT_CUTS and not self._plan.filtered:
            return self._matches(_SHORT_CUTS[self._phase.policy])
        candidates = self.candidates()
        return candidates.at(resolve(candidates, candidates.label, self._phase.policy, self._evidence.tokens))

    def layer(self) -> Spans:
        plan, chosen = self._plan, self.chosen()
        fixed = Spans(chosen.start, chosen.end, plan.label.take(chosen.label), chosen.origin, chosen.score, plan.labels)
        parts = [fixed if plan.all_fixed else fixed.at(fixed.label != NONE)]
        for rule in plan.replayed:
            if (own := chosen.label == rule).any():
                parts += self._replay(rule, chosen.at(own), CaptureReplay.spans)
        if len(parts) == 1 and not self._phase.keeps and self._phase.policy != "all":
            return parts[0]
        own_spans = Spans.joined(parts)
        if len(parts) > 1:  # of equal spans, the better rule's stays; origins are numbered by rank
            own_spans = own_spans.at(own_spans.origin.argsort(kind="stable"))
        return Spans.joined([own_spans, *self._kept(chosen)]).in_order()

    def _kept(self, chosen: Spans) -> list[Spans]:
        kept, size = [], self._evidence.tokens.size
        taken = chosen.cover(size)
        for mode, source in self._phase.keeps:
            if mode == "fill":
                taken |= self._evidence.spans(source).cover(size)
        for mode, source in self._phase.keeps:
            spans = self._evidence.spans(source)
            kept.append(spans.clear_of(taken) if mode == "keep" else spans)
            taken |= kept[-1].cover(size)
        return kept
