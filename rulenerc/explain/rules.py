"""What became of a rule at some words: chosen, beaten by another, or stopped by a test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.compiler.program import Attribute, Outcome, RulePhase
from rulenerc.compiler.sources import PhaseSource
from rulenerc.corpus.spans import Spans
from rulenerc.engine.patterns.captures import CaptureReplay
from rulenerc.engine.patterns.phase import RuleRun
from rulenerc.explain.patterns import MatchStep, PatternChart
from rulenerc.explain.sentence import Reason, SentenceView, bounded, fold, overlapping, shortened
from rulenerc.explain.token_tests import TokenTests, shown_value
from rulenerc.lexicon.index import UNTYPED
from rulenerc.native.forking import cached_property
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import BREAK, print_name, print_pattern, unbroken
from rulenerc.syntax.printer import breakable_rule

_MAX_RIVALS = 40


class Attempt(NamedTuple):
    """`progress` counts the words that the pattern took; a condition that fails takes away half a word."""

    rule: str
    fate: Literal["chosen", "lost", "failed"]
    progress: float
    reason: Reason


class RuleExplainer:
    def __init__(self, scene: SentenceView, phase: RulePhase, source: PhaseSource) -> None:
        self._scene, self._phase, self._scope = scene, phase, source.scope
        self._tests = TokenTests(scene, source.lexicon_count)
        self._trials: dict[int, PatternChart] = {}
        self._run = RuleRun(scene.evidence, phase)
        self._keeps = [item for item in source.node.body if isinstance(item, tree.Keep)]
        self.rules = source.ranked_rules()
        self.chosen = overlapping(self._run.chosen(), scene.first, scene.last)

    @cached_property
    def candidates(self) -> Spans:
        return overlapping(self._run.candidates(), self._scene.first, self._scene.last)

    def _trial(self, pattern: tree.Pattern, forward: bool = True) -> PatternChart:
        if id(pattern) not in self._trials:
            self._trials[id(pattern)] = PatternChart.of(self._tests, pattern, self._scope, forward)
        return self._trials[id(pattern)]

    def _heading(self, rule: int, text: str, holds: bool, details: list[Reason]) -> Reason:
        node = self.rules[rule]
        body = Reason(shortened(unbroken(breakable_rule(node).partition(BREAK)[2])))
        return Reason(f"rule {node.name}", text, holds, node.at, (body, *details))

    def why(self, start: int, end: int, label: str, origin: int) -> list[Reason]:
        """For a span of the phase's layer."""
        own = self.chosen.at((self.chosen.origin == origin) & (self.chosen.start <= start) & (self.chosen.end >= end))
        if own.size:
            own = bounded(own, start, end) if bounded(own, start, end).size else own
            rule, first, last = int(own.label[0]), int(own.start[0]), int(own.end[0])
            return [self._chosen(rule, first, last, follow=True), *self.rivals(first, last)]
        for line, keep in zip(self._keeps, self._phase.keeps, strict=True):
            kept = bounded(self._scene.evidence.spans(keep.source), start, end).labelled(label)
            if kept.size:
                self._scene.provenance(keep.source, kept, follow=True)
                code = f"{line.mode} {print_name(line.source)}"
                return [Reason(code, "takes it over", True, line.at), *self.rivals(start, end)]
        return []

    def kept(self, start: int, end: int, layer: Spans) -> Iterator[Reason]:
        """What the `keep` and `fill` lines did with spans at exactly these words."""
        for line, keep in zip(self._keeps, self._phase.keeps, strict=True):
            for span in bounded(self._scene.evidence.spans(keep.source), start, end).triples():
                code, words = f"{line.mode} {print_name(line.source)}", self._scene.words(*span)
                if span in layer.triples():
                    yield Reason(code, f"takes over {words}", True, line.at)
                    continue
                matches = overlapping(self.chosen, start, end).at(slice(1))
                rival = tuple(self._chosen(int(rule), first, last) for first, last, rule in matches.triples())
                text = f"drops {words}, as {'a match' if rival else self._scene.listed(layer)} overlaps it"
                yield Reason(code, text, False, line.at, rival)

    def _chosen(self, rule: int, start: int, end: int, follow: bool = False) -> Reason:
        scanner, symbols = self._scene.evidence.scan(self._phase.automaton)
        parts = scanner.parts(symbols, rule, np.array([start], np.int32), np.array([end], np.int32)).tolist()
        steps = [MatchStep(part, token, token + 1) for token, part in enumerate(parts, start)]
        details = self._trial(self.rules[rule].pattern).taken(steps, follow)
        left, right = self._contexts(rule, start, end, follow)
        tests = [*self._agreements(rule, start, end), *self._copied_labels(rule, start, end, follow)]
        return self._heading(rule, f"matches {self._scene.words(start, end)}", True, left + details + right + tests)

    def rivals(self, start: int, end: int) -> list[Reason]:
        """The matches that overlap these words and were not chosen; of each rule's, the longest is shown first."""
        matches, shown, others = overlapping(self.candidates, start, end), list[Reason](), list[Reason]()
        seen = set(overlapping(self.chosen, start, end).label.tolist())
        rows = np.lexsort((matches.label, matches.start - matches.end))
        for first, last, rule in zip(*(column[rows].tolist() for column in matches[:3]), strict=True):
            if not self._has(self.chosen, rule, first, last) and (rule not in seen or len(others) < _MAX_RIVALS):
                text = f"matches {self._scene.words(first, last)}, but {self._defeat(rule, first, last)}"
                reason = Reason(f"rule {self.rules[rule].name}", text, False, self.rules[rule].at)
                (others if rule in seen else shown).append(reason)
                seen.add(rule)
        return shown + fold("other matches that lost: {}", others)

    @staticmethod
    def _has(matches: Spans, rule: int, start: int, end: int) -> bool:
        return rule in bounded(matches, start, end).label

    def _defeat(self, rule: int, start: int, end: int) -> str:
        winners = overlapping(self.chosen, start, end)
        if not winners.size:
            return "its weight is below zero"
        first, last, other = (int(column[blocker(self._phase.policy, winners)]) for column in winners[:3])
        own, winner = self.rules[rule], self.rules[other]
        higher = "has a higher priority" if winner.priority > own.priority else "stands earlier in the phase"
        why = defeat(self._phase.policy, (start, end), (first, last), higher if other != rule else "")
        if self._phase.policy == "best":
            why += f" (weight {winners.score.sum():g} against {own.weight:g})"
        return f"loses to {self._scene.words(first, last)} of rule {winner.name}, which {why}"

    def attempt(self, rule: int, start: int, end: int | None = None) -> Attempt:
        """Without an end, for the chosen match from that start, or else the longest."""
        name, trial = self.rules[rule].name, self._trial(self.rules[rule].pattern)
        walk = trial.walk(start, end)
        if end is None:
            own = (
                spans.end[(spans.start == start) & (spans.label == rule)] for spans in (self.chosen, self.candidates)
            )
            end = next((int(ends.max()) for ends in own if len(ends)), max(walk.ends, default=None))
        if end is None or end not in walk.ends:
            taken = walk.furthest - start
            text = f"stops after {self._scene.words(start, walk.furthest)}" if taken else ""
            text = text or f"cannot start at {self._scene.words(start, start + 1)}"
            return Attempt(name, "failed", taken, self._heading(rule, text, False, trial.obstacles(walk)))
        if self._has(self.chosen, rule, start, end):
            return Attempt(name, "chosen", end - start, self._chosen(rule, start, end))
        words, details = self._scene.words(start, end), trial.taken(trial.steps(walk, end))
        if self._has(self.candidates, rule, start, end):
            reason = self._heading(rule, f"matches {words}, but {self._defeat(rule, start, end)}", False, details)
            return Attempt(name, "lost", end - start, reason._replace(folded=True))
        left, right = self._contexts(rule, start, end)
        details = [*left, *details, *right, *self._filled(start, end)]
        if all(reason.holds for reason in details):
            details += [*self._agreements(rule, start, end), *self._copied_labels(rule, start, end)]
        text = f"fits {words}, but a condition fails"
        progress = end - start - sum(not reason.holds for reason in details) / 2
        return Attempt(name, "failed", progress, self._heading(rule, text, False, details))

    def _contexts(self, rule: int, start: int, end: int, follow: bool = False) -> Iterator[list[Reason]]:
        for context, origin, forward in ((self.rules[rule].left, start, False), (self.rules[rule].right, end, True)):
            if context is None:
                yield []
                continue
            trial = self._trial(context.pattern, forward)
            walk = trial.walk(origin)
            code = "not " * context.negated + shortened(print_pattern(context.pattern))
            text, side = "does not match", "right" if forward else "left"
            if walk.ends:
                far = max(walk.ends, key=lambda position: abs(position - origin))
                text = f"matches {self._scene.words(origin, far)}" if far != origin else "matches without a word"
                details = trial.taken(trial.steps(walk, far), follow)
            else:
                details = trial.obstacles(walk)
            holds = bool(walk.ends) != context.negated
            code = f"> {code}" if forward else f"{code} <"
            yield [Reason(code, f"the {side} context {text}", holds, details=tuple(details), folded=holds)]

    def _filled(self, start: int, end: int) -> Iterator[Reason]:
        for line, (mode, source) in zip(self._keeps, self._phase.keeps, strict=True):
            if mode == "fill" and (taken := self._scene.overlapping(source, start, end)).size:
                text = f"leaves no room: it has {self._scene.listed(taken)}"
                yield Reason(f"fill {print_name(line.source)}", text, False, line.at)

    def _replay(self, rule: int, start: int, end: int, **changes: object) -> CaptureReplay:
        evidence, changed = self._scene.evidence, self._phase.rules[rule]._replace(**changes)  # type: ignore[arg-type]
        return CaptureReplay(
            evidence, changed, rule, evidence.scan(self._phase.automaton), Spans.of([(start, end, "")])
        )

    def _captured(self, rule: int, start: int, end: int, capture: int) -> Spans:
        """Its runs of tokens; for NONE, the whole match."""
        return self._replay(rule, start, end, outcomes=[Outcome(capture, "")]).spans()[0]

    def _agreements(self, rule: int, start: int, end: int) -> Iterator[Reason]:
        verdicts = []
        for node, test in zip(self.rules[rule].agreements, self._phase.rules[rule].agreements, strict=True):
            replay, sides = self._replay(rule, start, end, agreements=[test], outcomes=[]), []
            for name, capture, attribute in ((node.left, *test[:2]), (node.right, *test[2:4])):
                tokens, rows = self._captured(rule, start, end, capture).token_numbers(), replay.passing_rows(capture)
                values = (self._values(token, attribute, rows) for token in tokens.tolist())
                sides.append(", ".join(values) or f"{name} took no word")
            code = f"{node.left}.{node.left_attribute} {'!' * node.negated}= {node.right}.{node.right_attribute}"
            verdicts.append(bool(replay.acceptable()[0]))
            yield Reason(f"where {code}", ", and ".join(sides), verdicts[-1], node.at)
        if verdicts and all(verdicts) and not self._replay(rule, start, end, outcomes=[]).acceptable()[0]:
            yield Reason("where", "no one choice of readings passes all the comparisons", False)

    def _values(self, token: int, attribute: Attribute, passing_rows: Longs) -> str:
        words, rows = self._scene.words(token, token + 1), range(*self._scene.tokens.row_bounds()[token : token + 2])
        passing = [
            reading for reading, row in zip(self._scene.readings(token), rows, strict=True) if row in passing_rows
        ]
        if not passing:
            return f"{words} has no reading that passes all its brackets"
        shown = dict.fromkeys(shown_value(self._scene.value(attribute, reading), attribute.name) for reading in passing)
        return f"{words} has {' or '.join(shown)}" + " where it passes its bracket" * (len(passing) < len(rows))

    def _copied_labels(self, rule: int, start: int, end: int, follow: bool = False) -> Iterator[Reason]:
        for node, outcome in zip(self.rules[rule].outcomes, self._phase.rules[rule].outcomes, strict=False):
            if outcome.source is None or not isinstance(node.label, tree.Name):
                continue
            code, runs = f"label of {print_name(node.label)}", self._captured(rule, start, end, outcome.model)
            if not self._replay(rule, start, end, agreements=[], outcomes=[outcome]).acceptable()[0]:
                text = f"finds no label for {self._scene.listed(runs)}" if runs.size else "took no word"
                yield Reason(code, text, False, node.at)
                continue
            models = bounded(self._scene.evidence.spans(outcome.source), int(runs.start[-1]), int(runs.end[-1]))
            model = models.at(np.flatnonzero([label != UNTYPED for _, _, label in models.triples()])[:1])
            details = tuple(self._scene.provenance(outcome.source, model, follow))
            yield Reason(code, f"is {model.triples()[0][2]}", True, details=details)


def blocker(policy: str, winners: Spans) -> int:
    """Of the chosen spans that overlap a loser, the one that the policy took first."""
    return int((winners.end - winners.start).argmax()) if policy == "widest" else 0


def defeat(policy: str, loser: tuple[int, int], winner: tuple[int, int], higher: str) -> str:
    """What the policy prefers in the winner. `higher` says why it ranks higher, and is empty if it does not."""
    if policy == "best":
        return "is part of a choice that weighs more, or as much and comes first"
    if policy == "widest" and winner[1] - winner[0] > loser[1] - loser[0]:
        return "is longer"
    if winner[0] != loser[0]:
        return "starts earlier"
    if winner[1] == loser[1] or (policy == "first" and higher):
        return higher or "has the same bounds and comes first"
    return "is longer" if winner[1] > loser[1] else "is shorter"
