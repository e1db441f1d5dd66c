"""Explains why a sentence has its entities, and why it lacks others.

Nothing is recorded while a corpus is tagged. An explanation runs the program again over the sentence's document, and
asks the engine for its layers, candidates, losses and traces (`engine/inspection.py`). An entity is explained by the
last phase first. Each span of an earlier layer that this relies on is queued as a dependency, and explained in turn.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.program import DecisionPhase, RulePhase, SourceKind, SpanSource
from rulenerc.compiler.sources import Sources
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.engine.run import Run
from rulenerc.explain.decisions import DecisionExplainer
from rulenerc.explain.reason import Reason, fold, shortened
from rulenerc.explain.rules import RuleExplainer
from rulenerc.explain.sentence import Dependency, SentenceView, overlapping, with_bounds
from rulenerc.explain.votes import VoteExplainer
from rulenerc.files import SHIPPED
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_name
from rulenerc.syntax.literals import quote
from rulenerc.syntax.printer import print_field

_NEAREST_RULES = 2
_NEAREST_ATTEMPTS = 3
_MAX_DEPENDENCIES = 40

PhaseExplainer = RuleExplainer | DecisionExplainer | VoteExplainer


def _is_shipped(path: str) -> bool:
    return any(Path(path).is_relative_to(SHIPPED / folder) for folder in ("grammars", "compiled"))


class ExplainedEntity(NamedTuple):
    """An entity of the result, with a reason for each phase that it went through. One of them `decides`."""

    start: int
    end: int
    label: str
    origin: Origin | None
    phases: list[Reason]
    fields: list[Reason]


class Explainer:
    """Explains one sentence of a corpus. Its public methods count that sentence's words from 0."""

    def __init__(self, sources: Sources, run_over: Callable[[Tokens], Run], tokens: Tokens, sentence: int) -> None:
        document = int(tokens.documents.searchsorted(tokens.sentences[sentence], "right")) - 1
        first, last = tokens.sentences.searchsorted(tokens.documents[document : document + 2]).tolist()
        self._sources, self._program, self._sentence = sources, sources.program, sentence - first
        self._run = run_over(tokens.select(slice(first, last)))
        self._view = SentenceView(self._program, self._run.inspect(), self._sentence, [])
        self._first, self._last = self._view.first, self._view.last
        result = self._run.entities(refers_to=True)
        self._result = overlapping(result.spans, self._first, self._last)
        self._fields = {span: result.fields.get(row, {}) for row, span in enumerate(result.spans.triples())}
        self._explainers: dict[int, PhaseExplainer] = {}

    def phase(self, number: int) -> PhaseExplainer:
        """Return the explainer of one phase. It counts words from the document's start."""
        if number not in self._explainers:
            phase, source = self._program.phases[number], self._sources.phases[number]
            view = SentenceView(self._program, self._run.inspect(phase), self._sentence, self._view.dependencies)
            if isinstance(phase, RulePhase):
                self._explainers[number] = RuleExplainer(view, phase, source)
            elif isinstance(phase, DecisionPhase):
                self._explainers[number] = DecisionExplainer(view, phase, source)
            else:
                self._explainers[number] = VoteExplainer(view, phase, source)
        return self._explainers[number]

    def found(self) -> list[tuple[int, int, str]]:
        """Return the result's entities in this sentence."""
        return [(start - self._first, end - self._first, label) for start, end, label in self._result.triples()]

    def entities(self, words: tuple[int, int] | None = None) -> list[ExplainedEntity]:
        """Explain all the sentence's entities, or those with these boundaries."""
        spans = with_bounds(self._result, self._first + words[0], self._first + words[1]) if words else self._result
        explained = []
        for (start, end, label), origin in zip(spans.triples(), spans.origin.tolist(), strict=True):
            made_by, phases = self._program.origins[origin] if origin >= 0 else None, self._why(start, end, label)
            fields = [self._field(*item, made_by) for item in self._fields[start, end, label].items()]
            explained.append(ExplainedEntity(start - self._first, end - self._first, label, made_by, phases, fields))
        return explained

    def _field(self, name: str, value: str, origin: Origin | None) -> Reason:
        """Show a field's value, with the words that give it if they are in the entity's own rule."""
        rules = (rule for source in self._sources.phases for rule in source.node.body if isinstance(rule, tree.Rule))
        for rule in rules:
            if (rule.name, rule.at.path, rule.at.line) == origin:
                listed = [field for outcome in rule.outcomes for field in outcome.fields or () if field.name == name]
                if len(listed) == 1:
                    return Reason(shortened(print_field(listed[0])), f"gives {quote(value)}", at=listed[0].at)
        return Reason(text=f"field {name} is {quote(value)}")

    def why_not(self, start: int, end: int, wanted: str = "") -> list[Reason]:
        """Say what each phase that the result depends on did with exactly these words, in the order of the phases.

        A user's grammar on top of a built-in one has its last phase first. Of the rules that fail, those that could
        give the `wanted` label come first. One phase is marked as the one that `decides`.
        """
        needed = sorted({source.number for source in self._sources.needed() if source.kind is SourceKind.LAYER})
        phases = {number: self._at_words(number, self._first + start, self._first + end, wanted) for number in needed}
        if not phases:
            return []
        deciding = self._rejecting(phases)
        phases[deciding] = phases[deciding]._replace(decides=True)
        reasons = list(phases.values())
        if not (built_in := self._built_in(reasons)):
            return reasons
        shown = phases[deciding] if phases[deciding] in built_in else built_in[-1]
        return self._own_first([reasons[-1], *reasons[:-1]], deciding=shown)

    def _rejecting(self, phases: dict[int, Reason]) -> int:
        """Choose among the phases after the last that had the words: one that decided on them, or else the last."""
        had_them = max((number for number, phase in phases.items() if phase.holds), default=-1)
        later = [number for number, phase in phases.items() if number > had_them and phase.details]
        decisions = [number for number in later if isinstance(self._program.phases[number], DecisionPhase)]
        return max(decisions or later or phases)

    def analyses(self, start: int, end: int) -> Reason:
        """List the readings that the corpus gives each of these words."""
        lines = (
            Reason("", f"{self._view.words(token, token + 1)} {self._view.analysis(reading)}")
            for token in range(self._first + start, self._first + end)
            for reading in self._view.readings(token)
        )
        return Reason("", "the analyses in the corpus", details=tuple(lines))

    def rule(self, name: str, words: tuple[int, int] | None = None) -> list[Reason]:
        """Explain each rule or phase with this name, which may be `phase.rule`, at these words or anywhere."""
        start, end = (self._first + words[0], self._first + words[1]) if words else (self._first, self._last)
        found, known = [], []
        for number, source in enumerate(self._sources.phases):
            phase, rule_names = source.node.name, [rule.name for rule in source.ranked_rules()]
            known += [phase, *rule_names]
            rules = [rank for rank, rule in enumerate(rule_names) if name in (rule, f"{phase}.{rule}", phase)]
            if not (rules or name == phase):
                continue
            explainer = self.phase(number)
            if isinstance(explainer, RuleExplainer):
                if words:
                    details = [explainer.attempt(rule, start, end).reason for rule in rules]
                else:
                    details = [reason for rule in rules for reason in self._attempts_anywhere(explainer, rule)]
                found.append(self._heading(number, "", details))
            elif isinstance(explainer, DecisionExplainer):
                details = [explainer.decision(row).reason for row in explainer.rows(start, end)]
                found.append(self._heading(number, "" if details else "has no candidate span here", details))
            else:
                found.append(self._at_words(number, start, end))
        if not found:
            raise error(f"the grammar has no rule or phase named '{name}'", hint=did_you_mean(name, known))
        return found

    def _why(self, start: int, end: int, label: str) -> list[Reason]:
        queue = self._view.dependencies
        queue[:] = [Dependency(self._program.result, start, end, label)]
        found: dict[Dependency, list[Reason]] = {}
        for span in queue:  # Explaining a span appends those that it depends on.
            if span not in found and len(found) < _MAX_DEPENDENCIES:
                found[span] = self._in_phase(*span)
        by_phase: dict[int, list[Reason]] = {}
        for span in sorted(found, key=lambda span: (-span.phase, span.start)):
            by_phase.setdefault(span.phase, []).extend(found[span])
        phases = [self._heading(number, "", list(dict.fromkeys(reasons))) for number, reasons in by_phase.items()]
        origin = with_bounds(self._result, start, end).labelled(label).origin[0]
        deciding = self._containing(phases, self._program.origins[origin]) if origin >= 0 else 0
        phases[deciding] = phases[deciding]._replace(decides=True)
        if not (built_in := self._built_in(phases)):
            return phases
        return self._own_first(phases, deciding=phases[deciding] if phases[deciding] in built_in else None)

    @staticmethod
    def _containing(phases: list[Reason], origin: Origin) -> int:
        """Return the index of the phase in which a rule or a branch is written, or else 0."""
        above = [at for at, phase in enumerate(phases) if phase.at.path == origin.path and phase.at.line <= origin.line]
        return max(above, key=lambda at: phases[at].at.line, default=0)

    def _built_in(self, phases: list[Reason]) -> list[Reason]:
        """Return the phases that a user's grammar has from built-in ones."""
        return [] if _is_shipped(self._program.path) else [phase for phase in phases if _is_shipped(phase.at.path)]

    def _own_first(self, phases: list[Reason], deciding: Reason | None) -> list[Reason]:
        """Show the user's phases and the built-in one that decides, and fold the other built-in ones."""
        built_in = self._built_in(phases)
        shown = [phase for phase in phases if phase not in built_in] + ([deciding] if deciding else [])
        rest = [phase for phase in built_in if phase is not deciding]
        return shown + [line._replace(at=rest[0].at) for line in fold("other built-in phases: {}", rest)]

    def _in_phase(self, number: int, start: int, end: int, label: str) -> list[Reason]:
        explainer = self.phase(number)
        if isinstance(explainer, DecisionExplainer):
            return explainer.why(start, end, label)
        if isinstance(explainer, VoteExplainer):
            return list(explainer.ballots(start, end, follow=True))
        span = self._view.with_bounds(SpanSource(SourceKind.LAYER, number), start, end).labelled(label)
        return explainer.why(start, end, label, int(span.origin[0]))

    def _heading(self, number: int, text: str, details: list[Reason]) -> Reason:
        node = self._sources.phases[number].node
        code = f"phase {node.name}" + (f" over {print_name(node.over)}" if node.over else "")
        is_ambiguous = any(len(self._view.readings(token)) > 1 for token in range(self._first, self._last))
        if self._program.phases[number].first_readings and is_ambiguous:
            text = f"{text}; sees only first readings" if text else "sees only first readings"
        return Reason(code, text, None, node.at, tuple(details), is_phase=True)

    def _at_words(self, number: int, start: int, end: int, wanted: str = "") -> Reason:
        explainer, near = self.phase(number), self._view.overlapping(SpanSource(SourceKind.LAYER, number), start, end)
        text = f"finds {self._view.listed(near) or 'nothing here'}"
        if isinstance(explainer, RuleExplainer):
            details = self._nearest_rules(explainer, start, end, wanted, list(explainer.kept(start, end, near)))
        elif isinstance(explainer, VoteExplainer):
            details = list(explainer.ballots(start, end))
        else:
            details = [explainer.decision(row).reason for row in explainer.rows(start, end, exactly=True)]
            text += "" if details else "; these words are not a candidate span"
        return self._heading(number, text, details)._replace(holds=bool(with_bounds(near, start, end).size))

    def _nearest_rules(
        self, explainer: RuleExplainer, start: int, end: int, wanted: str, kept: list[Reason]
    ) -> list[Reason]:
        """Show the rules that match these words, or else those that came nearest, and fold the rest."""
        attempts = [explainer.attempt(rule, start, end) for rule in range(len(explainer.rules))]
        suitable = {rule.name for rule in explainer.rules if any(outcome.label == wanted for outcome in rule.outcomes)}
        statuses = ("chosen", "lost", "failed")
        attempts.sort(key=lambda each: (statuses.index(each.status), each.rule not in suitable, -each.progress))
        shown = sum(attempt.status != "failed" for attempt in attempts)
        if not (shown or kept):
            promising = len(suitable) or sum(attempt.progress > 0 for attempt in attempts)
            shown = min(_NEAREST_RULES, promising or len(attempts))
        reasons = [attempt.reason for attempt in attempts]
        rest = (reason._replace(folded=True) for reason in reasons[shown:])
        return [*kept, *reasons[:shown], *fold("other rules that fail: {}", rest)]

    def _attempts_anywhere(self, explainer: RuleExplainer, rule: int) -> list[Reason]:
        """Try a rule from each word that is not inside a chosen match of it. Show its matches and its best failures."""
        chosen = explainer.chosen.spans.at(explainer.chosen.rule == rule)
        attempts = [
            explainer.attempt(rule, start)
            for start in range(self._first, self._last)
            if start in chosen.start or not overlapping(chosen, start, start + 1).size
        ]
        failed = [attempt for attempt in attempts if attempt.status == "failed"]
        shown = [attempt for attempt in attempts if attempt.status != "failed"]
        furthest = max((attempt.progress for attempt in failed), default=0.0)
        if furthest > 0 or not shown:
            shown += [attempt for attempt in failed if attempt.progress == furthest][:_NEAREST_ATTEMPTS]
        rest = (attempt.reason._replace(folded=True) for attempt in attempts if attempt not in shown)
        return [*(attempt.reason for attempt in shown), *fold("attempts from other words: {}", rest)]
