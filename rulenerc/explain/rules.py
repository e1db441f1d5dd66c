"""Explains what happened to a rule at some words: it was chosen, it lost to another match, or a test stopped it.

The engine says which of these it was, and which match won and why. Only a failure is explained by the chart
in `patterns.py`, since the engine knows nothing of matches that are not complete.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.compiler.program import Attribute, KeepMode, RulePhase
from rulenerc.compiler.sources import PhaseSource
from rulenerc.corpus.spans import Spans
from rulenerc.engine.inspection import Criterion, Matches, Resolution
from rulenerc.explain.chart import MatchStep
from rulenerc.explain.losses import advantage
from rulenerc.explain.patterns import PatternExplainer
from rulenerc.explain.reason import Reason, fold, shortened
from rulenerc.explain.sentence import SentenceView
from rulenerc.explain.token_tests import TokenTests, shown_value
from rulenerc.lexicon.declaration import UNTYPED
from rulenerc.native.forking import cached_property
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import BREAK, print_name, print_pattern, unbroken
from rulenerc.syntax.printer import breakable_rule

_MAX_RIVALS = 40


class Attempt(NamedTuple):
    """What happened to a rule at some words.

    `progress` ranks attempts by how near they came. It counts the words that the pattern took, less half a word for
    each condition that failed.
    """

    rule: str
    status: Literal["chosen", "lost", "failed"]
    progress: float
    reason: Reason


class RuleExplainer:
    """Explains one phase of rules in one sentence. A rule is given by its index in `rules`, which are in rank order."""

    def __init__(self, view: SentenceView, phase: RulePhase, source: PhaseSource) -> None:
        self._view, self._inspector, self._phase, self._scope = view, view.inspector, phase, source.scope
        self._tests = TokenTests(view, source.lexicon_count)
        self._patterns: dict[int, PatternExplainer] = {}
        self._keep_lines = [item for item in source.node.body if isinstance(item, tree.Keep)]
        self.rules = source.ranked_rules()
        chosen = self._inspector.chosen(phase)
        self.chosen = chosen.at(_overlaps(chosen, view.first, view.last))

    @cached_property
    def _resolved(self) -> tuple[Matches, Resolution]:
        return self._inspector.resolved_matches(self._phase)

    @property
    def _candidates(self) -> Matches:
        return self._resolved[0]

    def why(self, start: int, end: int, label: str, origin: int) -> list[Reason]:
        """Explain a span of the phase's layer, by the match or the `keep` line that gave it and the matches it beat."""
        spans = self.chosen.spans
        # The span may be a capture, and so lie within its match.
        within = (spans.origin == origin) & (spans.start <= start) & (spans.end >= end)
        whole = within & (spans.start == start) & (spans.end == end)
        if within.any():
            rule, first, last = _match(self.chosen, int((whole if whole.any() else within).argmax()))
            return [self._chosen(rule, first, last, follow=True), *self._rivals(first, last)]
        for line, keep in zip(self._keep_lines, self._phase.keeps, strict=True):
            kept = self._view.with_bounds(keep.source, start, end).labelled(label)
            if kept.size:
                self._view.provenance(keep.source, kept, follow=True)
                code = f"{line.mode} {print_name(line.source)}"
                return [Reason(code, "keeps it", True, line.at), *self._rivals(start, end)]
        return []

    def kept(self, start: int, end: int, layer: Spans) -> Iterator[Reason]:
        """Say what the `keep` and `fill` lines did with spans at exactly these words. `layer` is the result there."""
        for line, keep in zip(self._keep_lines, self._phase.keeps, strict=True):
            for span in self._view.with_bounds(keep.source, start, end).triples():
                code, words = f"{line.mode} {print_name(line.source)}", self._view.words(*span)
                if span in layer.triples():
                    yield Reason(code, f"keeps {words}", True, line.at)
                    continue
                rows = np.flatnonzero(_overlaps(self.chosen, start, end))
                rival = tuple(self._chosen(*_match(self.chosen, row)) for row in rows[:1])
                text = f"drops {words}, because {'a match' if rival else self._view.listed(layer)} overlaps it"
                yield Reason(code, text, False, line.at, rival)

    def attempt(self, rule: int, start: int, end: int | None = None) -> Attempt:
        """Explain a rule at these words. Without an end, take its chosen match from that start, or else its longest."""
        name, pattern = self.rules[rule].name, self._pattern(self.rules[rule].pattern)
        chart = pattern.chart(start, end)
        if end is None:
            ends = _ends(self.chosen, rule, start) or _ends(self._candidates, rule, start) or chart.ends
            end = max(ends, default=None)
        if end is not None and end in _ends(self.chosen, rule, start):
            return Attempt(name, "chosen", end - start, self._chosen(rule, start, end))
        if end is not None and end in _ends(self._candidates, rule, start):
            text = f"matches {self._view.words(start, end)}, but {self._loss(rule, start, end)}"
            reason = self._heading(rule, text, False, pattern.taken(pattern.steps(chart, end)))
            return Attempt(name, "lost", end - start, reason._replace(folded=True))
        if end is None or end not in chart.ends:
            if chart.furthest > start:
                text = f"stops after {self._view.words(start, chart.furthest)}"
            else:
                text = f"cannot start at {self._view.words(start, start + 1)}"
            return Attempt(
                name, "failed", chart.furthest - start, self._heading(rule, text, False, pattern.obstacles(chart))
            )
        left, right = self._contexts(rule, start, end)
        details = [*left, *pattern.taken(pattern.steps(chart, end)), *right, *self._filled(start, end)]
        if all(reason.holds for reason in details):
            details += [*self._agreements(rule, start, end), *self._copied_labels(rule, start, end)]
        text = f"matches {self._view.words(start, end)}, but a condition fails"
        progress = end - start - sum(not reason.holds for reason in details) / 2
        return Attempt(name, "failed", progress, self._heading(rule, text, False, details))

    def _pattern(self, pattern: tree.Pattern, forward: bool = True) -> PatternExplainer:
        if id(pattern) not in self._patterns:
            self._patterns[id(pattern)] = PatternExplainer.of(self._tests, pattern, self._scope, forward)
        return self._patterns[id(pattern)]

    def _heading(self, rule: int, text: str, holds: bool, details: list[Reason]) -> Reason:
        node = self.rules[rule]
        _, _, body = breakable_rule(node).partition(BREAK)
        return Reason(f"rule {node.name}", text, holds, node.at, (Reason(shortened(unbroken(body))), *details))

    def _chosen(self, rule: int, start: int, end: int, follow: bool = False) -> Reason:
        parts = self._inspector.parts(self._phase, rule, start, end)
        steps = [MatchStep(part, token, token + 1) for token, part in enumerate(parts, start)]
        details = self._pattern(self.rules[rule].pattern).taken(steps, follow)
        left, right = self._contexts(rule, start, end, follow)
        tests = [*self._agreements(rule, start, end), *self._copied_labels(rule, start, end, follow)]
        return self._heading(rule, f"matches {self._view.words(start, end)}", True, left + details + right + tests)

    def _rivals(self, start: int, end: int) -> list[Reason]:
        """List the matches that overlap these words and lost. Only the longest of each rule is shown unfolded."""
        matches = self._candidates.at(_overlaps(self._candidates, start, end))
        rules_shown = set(self.chosen.rule[_overlaps(self.chosen, start, end)].tolist())
        shown: list[Reason] = []
        others: list[Reason] = []
        for row in np.lexsort((matches.rule, matches.spans.start - matches.spans.end)).tolist():
            rule, first, last = _match(matches, row)
            if (rule in rules_shown and len(others) >= _MAX_RIVALS) or last in _ends(self.chosen, rule, first):
                continue
            text = f"matches {self._view.words(first, last)}, but {self._loss(rule, first, last)}"
            reason = Reason(f"rule {self.rules[rule].name}", text, False, self.rules[rule].at)
            (others if rule in rules_shown else shown).append(reason)
            rules_shown.add(rule)
        return shown + fold("other matches that lost: {}", others)

    def _loss(self, rule: int, start: int, end: int) -> str:
        candidates, resolution = self._resolved
        is_loser = (candidates.rule == rule) & (candidates.spans.start == start) & (candidates.spans.end == end)
        loss = resolution.loss(int(is_loser.argmax()))
        assert loss is not None, "the scan and the policy chose different matches"
        if loss.criterion is Criterion.NEGATIVE_WEIGHT:
            return "its weight is below zero"
        winning_rule, first, last = _match(candidates, loss.winner)
        loser, winner = self.rules[rule], self.rules[winning_rule]
        by_rank = "has a higher priority" if winner.priority > loser.priority else "comes earlier in the phase"
        why = advantage(loss.criterion, by_rank)
        if loss.criterion is Criterion.HEAVIER:
            why += f" (weight {loss.winning_score:g} against {loser.weight:g})"
        return f"loses to {self._view.words(first, last)} of rule {winner.name}, which {why}"

    def _contexts(self, rule: int, start: int, end: int, follow: bool = False) -> tuple[list[Reason], list[Reason]]:
        """Explain the left and the right context. Each list is empty if the rule has no such context."""
        left, right = self.rules[rule].left, self.rules[rule].right
        return (
            [self._context(left, start, False, follow)] if left else [],
            [self._context(right, end, True, follow)] if right else [],
        )

    def _context(self, context: tree.Context, origin: int, forward: bool, follow: bool) -> Reason:
        pattern = self._pattern(context.pattern, forward)
        chart = pattern.chart(origin)
        if chart.ends:
            far = max(chart.ends, key=lambda position: abs(position - origin))
            text = f"matches {self._view.words(origin, far)}" if far != origin else "matches zero words"
            details = pattern.taken(pattern.steps(chart, far), follow)
        else:
            text, details = "does not match", pattern.obstacles(chart)
        holds = bool(chart.ends) != context.negated
        code = ("not " if context.negated else "") + shortened(print_pattern(context.pattern))
        code, side = (f"> {code}", "right") if forward else (f"{code} <", "left")
        return Reason(code, f"the {side} context {text}", holds, details=tuple(details), folded=holds)

    def _filled(self, start: int, end: int) -> Iterator[Reason]:
        for line, (mode, source) in zip(self._keep_lines, self._phase.keeps, strict=True):
            if mode is KeepMode.FILL and (taken := self._view.overlapping(source, start, end)).size:
                text = f"blocks the match: it already has {self._view.listed(taken)}"
                yield Reason(f"fill {print_name(line.source)}", text, False, line.at)

    def _agreements(self, rule: int, start: int, end: int) -> Iterator[Reason]:
        """Explain each comparison of the rule's `where` alone, and then all together if only that fails."""
        agreements, match, each_holds = self._phase.rules[rule].agreements, (self._phase, rule, start, end), True
        for node, test in zip(self.rules[rule].agreements, agreements, strict=True):
            sides = []
            for name, capture, attribute in (
                (node.left, test.left, test.left_attribute),
                (node.right, test.right, test.right_attribute),
            ):
                tokens = self._inspector.captured(*match, capture).token_numbers().tolist()
                compared = self._inspector.compared_readings(*match, capture)
                values = (self._values(token, attribute, compared) for token in tokens)
                sides.append(", ".join(values) or f"{name} captured no word")
            operator, holds = "!=" if node.negated else "=", self._inspector.agrees(*match, [test])
            code = f"where {node.left}.{node.left_attribute} {operator} {node.right}.{node.right_attribute}"
            each_holds &= holds
            yield Reason(code, ", and ".join(sides), holds, node.at)
        if agreements and each_holds and not self._inspector.agrees(*match, agreements):
            yield Reason("where", "no single choice of readings passes all the comparisons", False)

    def _values(self, token: int, attribute: Attribute, compared: Longs) -> str:
        words, readings = self._view.words(token, token + 1), self._view.readings(token)
        passing = [reading for reading in readings if reading in compared]
        if not passing:
            return f"{words} has no reading that passes all its tests"
        shown = dict.fromkeys(shown_value(self._view.value(attribute, reading), attribute.name) for reading in passing)
        qualifier = " in the readings that pass its tests" if len(passing) < len(readings) else ""
        return f"{words} has {' or '.join(shown)}{qualifier}"

    def _copied_labels(self, rule: int, start: int, end: int, follow: bool = False) -> Iterator[Reason]:
        for node, outcome in zip(self.rules[rule].outcomes, self._phase.rules[rule].outcomes, strict=False):
            if outcome.source is None or not isinstance(node.label, tree.Name):
                continue
            code = f"label of {print_name(node.label)}"
            captured = self._inspector.captured(self._phase, rule, start, end, outcome.model)
            if not self._inspector.finds_label(self._phase, rule, start, end, outcome):
                text = f"finds no label for {self._view.listed(captured)}" if captured.size else "captured no word"
                yield Reason(code, text, False, node.at)
                continue
            spans = self._view.with_bounds(outcome.source, int(captured.start[-1]), int(captured.end[-1]))
            first_labelled = spans.at(np.flatnonzero([label != UNTYPED for _, _, label in spans.triples()])[:1])
            ((_, _, label),) = first_labelled.triples()
            details = tuple(self._view.provenance(outcome.source, first_labelled, follow))
            yield Reason(code, f"is {label}", True, details=details)


def _overlaps(matches: Matches, start: int, end: int) -> Mask:
    return (matches.spans.start < end) & (matches.spans.end > start)


def _match(matches: Matches, row: int) -> tuple[int, int, int]:
    """Return the rule, the start and the end of one match."""
    return int(matches.rule[row]), int(matches.spans.start[row]), int(matches.spans.end[row])


def _ends(matches: Matches, rule: int, start: int) -> list[int]:
    """Return where the matches of a rule from this start end."""
    ends: list[int] = matches.spans.end[(matches.rule == rule) & (matches.spans.start == start)].tolist()
    return ends
