"""Why a sentence has its entities, and why it lacks others.

The verdicts are the matcher's own: its layers, its candidates, its choices and its trails. Nothing is
recorded while a corpus is tagged; an explanation runs the program again over one document.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.compiler.program import NONE, CombinedPhase, DecisionPhase, RulePhase, SpanSource
from rulenerc.compiler.sources import Sources
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Origin
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.engine.run import Run
from rulenerc.explain.decisions import DecisionExplainer
from rulenerc.explain.rules import Attempt, RuleExplainer
from rulenerc.explain.sentence import Dependency, Reason, SentenceView, bounded, fold, overlapping
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_name
from rulenerc.syntax.printer import print_line

_NEAREST_RULES = 2
_MAX_LEADS = 40


class Explained(NamedTuple):
    """An entity of the result, with a reason for each phase that it went through, the last one first."""

    start: int
    end: int
    label: str
    origin: Origin | None
    phases: list[Reason]


class Explainer:
    """For one sentence of a corpus. Its methods count that sentence's words from 0."""

    def __init__(self, sources: Sources, run_over: Callable[[Tokens], Run], tokens: Tokens, sentence: int) -> None:
        document = int(tokens.documents.searchsorted(tokens.sentences[sentence], "right")) - 1
        first, last = tokens.sentences.searchsorted(tokens.documents[document : document + 2]).tolist()
        run = run_over(_excerpt(tokens, first, last))
        result = run.result.spans
        with run.evidence() as evidence:
            self._scene = SentenceView(sources, evidence, sentence - first)
        evidence.scanners = {}  # the borrowed ones have gone back
        self._sources, self._sentence, self._first = sources, sentence - first, self._scene.first
        self._result = overlapping(result, self._first, self._scene.last)
        self._explainers: dict[int, RuleExplainer | DecisionExplainer | None] = {}

    def _scene_of(self, number: int) -> SentenceView:
        """The sentence as that phase saw it."""
        evidence = self._scene.evidence.seen_by(self._sources.program.phases[number])
        if evidence is self._scene.evidence:
            return self._scene
        scene = SentenceView(self._sources, evidence, self._sentence)
        scene.leads = self._scene.leads
        return scene

    def phase(self, number: int) -> RuleExplainer | DecisionExplainer | None:
        """None for a phase that combines layers."""
        if number not in self._explainers:
            phase, source = self._sources.program.phases[number], self._sources.phases[number]
            if isinstance(phase, RulePhase):
                self._explainers[number] = RuleExplainer(self._scene_of(number), phase, source)
            elif isinstance(phase, DecisionPhase):
                self._explainers[number] = DecisionExplainer(self._scene_of(number), number, phase, source)
        return self._explainers.get(number)

    def found(self) -> list[tuple[int, int, str]]:
        """The result's entities in this sentence."""
        return [(start - self._first, end - self._first, label) for start, end, label in self._result.triples()]

    def entities(self, words: tuple[int, int] | None = None) -> list[Explained]:
        """All of them, or those with these bounds."""
        spans = bounded(self._result, self._first + words[0], self._first + words[1]) if words else self._result
        origins = [*self._sources.program.origins, None]
        return [
            Explained(first - self._first, last - self._first, label, origins[origin], self._why(first, last, label))
            for (first, last, label), origin in zip(spans.triples(), spans.origin.tolist(), strict=True)
        ]

    def _why(self, start: int, end: int, label: str) -> list[Reason]:
        leads = self._scene.leads  # all the phases' scenes share this list
        leads[:] = [Dependency(self._sources.program.result, start, end, label)]
        found: dict[Dependency, list[Reason]] = {}
        for lead in leads:  # grows as it is read
            if lead not in found and len(found) < _MAX_LEADS:
                found[lead] = self._in_phase(*lead)
        by_phase: dict[int, list[Reason]] = {}
        for lead in sorted(found, key=lambda lead: (-lead.phase, lead.start)):
            by_phase.setdefault(lead.phase, []).extend(found[lead])
        return [self._heading(number, "", list(dict.fromkeys(reasons))) for number, reasons in by_phase.items()]

    def _heading(self, number: int, text: str, details: list[Reason]) -> Reason:
        node = self._sources.phases[number].node
        code = f"phase {node.name}" + (f" over {print_name(node.over)}" if node.over else "")
        readings = sum(len(self._scene.readings(token)) for token in range(self._first, self._scene.last))
        if self._sources.program.phases[number].first_readings and readings > self._scene.last - self._first:
            text += "; " * bool(text) + "sees only first readings"
        return Reason(code, text, None, node.at, tuple(details))

    def _in_phase(self, number: int, start: int, end: int, label: str) -> list[Reason]:
        explainer = self.phase(number)
        if isinstance(explainer, DecisionExplainer):
            return explainer.why(start, end, label)
        if explainer is None:
            return list(self._ballots(number, start, end, follow=True))
        span = bounded(self._scene.evidence.spans(SpanSource("layer", number)), start, end).labelled(label)
        return explainer.why(start, end, label, int(span.origin[0]))

    def _ballots(self, number: int, start: int, end: int, follow: bool = False) -> Iterator[Reason]:
        phase, source = self._sources.program.phases[number], self._sources.phases[number]
        assert isinstance(phase, CombinedPhase)
        scene = self._scene_of(number)
        for line in (item for item in source.node.body if isinstance(item, tree.Combine)):
            ballot = phase.types if line.aspect == "types" and phase.types else phase.boundaries
            votes, total = [], 0.0
            for node, voter in zip(line.voters, ballot.voters, strict=True):
                near = scene.overlapping(voter.source, start, end)
                own = bounded(near, start, end)
                scene.provenance(voter.source, own, follow)
                weights = [dict(voter.label_weights).get(label, voter.weight) for _, _, label in own.triples()]
                text = f"has {scene.listed(own if own.size else near) or 'nothing here'}"
                text += f", with weight {weights[0]:g}" if weights and line.method == "vote" else ""
                votes.append(Reason(print_name(node.source), text, bool(own.size)))
                total += sum(weights[:1])
            text = "the first layer with a span here decides"
            if line.method == "vote":
                half = sum(voter.weight for voter in ballot.voters) / 2
                text = f"these bounds get {total:g}, and need more than {half:g}"
                text = "the heaviest label wins" if line.aspect == "types" else text
            yield Reason(print_line(line), text, None, line.at, tuple(votes))

    def why_not(self, start: int, end: int, wanted: str = "") -> list[Reason]:
        """What each phase that the result depends on made of exactly these words, the first phase first.

        Of the rules that fail, those that could give the `wanted` label come first.
        """
        needed = sorted({source.number for source in self._sources.needed() if source.kind == "layer"})
        return [self._at_words(number, self._first + start, self._first + end, wanted) for number in needed]

    def _at_words(self, number: int, start: int, end: int, wanted: str = "") -> Reason:
        explainer, near = self.phase(number), self._scene.overlapping(SpanSource("layer", number), start, end)
        text = f"leaves {self._scene.listed(near) or 'nothing here'}"
        if isinstance(explainer, RuleExplainer):
            details = self._nearest(explainer, start, end, wanted, list(explainer.kept(start, end, near)))
        elif explainer is None:
            details = list(self._ballots(number, start, end))
        else:
            details = [explainer.decision(row).reason for row in explainer.rows(start, end, exactly=True)]
            text += "" if details else "; these words are not among the spans that it runs over"
        return self._heading(number, text, details)._replace(holds=bool(bounded(near, start, end).size))

    def _nearest(self, explainer: RuleExplainer, start: int, end: int, wanted: str, kept: list[Reason]) -> list[Reason]:
        attempts = [explainer.attempt(rule, start, end) for rule in range(len(explainer.rules))]
        apt = {rule.name for rule in explainer.rules if any(outcome.label == wanted for outcome in rule.outcomes)}
        attempts.sort(key=lambda own: (own.fate != "chosen", own.fate != "lost", own.rule not in apt, -own.progress))
        matched = sum(attempt.fate != "failed" for attempt in attempts)
        near = min(_NEAREST_RULES, len(apt) or sum(attempt.progress > 0 for attempt in attempts))
        shown = matched if matched or kept else near or min(_NEAREST_RULES, len(attempts))
        reasons = [attempt.reason for attempt in attempts]
        rest = (reason._replace(folded=True) for reason in reasons[shown:])
        return [*kept, *reasons[:shown], *fold("other rules that fail: {}", rest)]

    def analyses(self, start: int, end: int) -> Reason:
        """What the corpus says of each word."""
        lines = (
            Reason("", f"{self._scene.words(token, token + 1)} {self._scene.analysis(reading)}")
            for token in range(self._first + start, self._first + end)
            for reading in self._scene.readings(token)
        )
        return Reason("", "the words in the corpus", details=tuple(lines))

    def rule(self, name: str, words: tuple[int, int] | None = None) -> list[Reason]:
        """What became of each rule or phase of that name, which may be `phase.rule`: at the words, or anywhere."""
        start, end = (self._first + words[0], self._first + words[1]) if words else (self._first, self._scene.last)
        found, known = [], []
        for number, source in enumerate(self._sources.phases):
            phase = source.node.name
            named = [(rule.name, f"{phase}.{rule.name}", phase) for rule in source.ranked_rules()]
            known += [phase, *(names[0] for names in named)]
            rules = [rule for rule, names in enumerate(named) if name in names]
            if not (rules or name == phase):
                continue
            explainer = self.phase(number)
            if isinstance(explainer, RuleExplainer):
                details = [reason for rule in rules for reason in self._attempts(explainer, rule, words)]
                found.append(self._heading(number, "", details))
            elif isinstance(explainer, DecisionExplainer):
                details = [explainer.decision(row).reason for row in explainer.rows(start, end)]
                found.append(self._heading(number, "" if details else "has no span to decide on here", details))
            else:
                found.append(self._at_words(number, start, end))
        if not found:
            raise error(f"the grammar has no rule or phase named '{name}'", hint=did_you_mean(name, known))
        return found

    def _attempts(self, explainer: RuleExplainer, rule: int, words: tuple[int, int] | None) -> list[Reason]:
        if words:
            return [explainer.attempt(rule, self._first + words[0], self._first + words[1]).reason]
        attempts: list[Attempt] = []
        won = explainer.chosen.at(explainer.chosen.label == rule)
        for start in range(self._first, self._scene.last):
            if start in won.start or not overlapping(won, start, start + 1).size:
                attempts.append(explainer.attempt(rule, start))
        furthest = max((attempt.progress for attempt in attempts if attempt.fate == "failed"), default=0.0)
        best = [attempt for attempt in attempts if attempt.fate == "failed" and attempt.progress == furthest]
        shown = [attempt for attempt in attempts if attempt.fate != "failed"]
        shown += best[:3] if furthest > 0 or not shown else []
        rest = (attempt.reason._replace(folded=True) for attempt in attempts if attempt not in shown)
        return [*(attempt.reason for attempt in shown), *fold("attempts from other words: {}", rest)]


def _excerpt(tokens: Tokens, first: int, last: int) -> Tokens:
    """Those sentences as one document. Their columns share the corpus's vocabularies, and so its verdicts."""
    sentences = tokens.sentences[first : last + 1]
    start, end = int(sentences[0]), int(sentences[-1])
    readings = None if tokens.readings is None else tokens.readings[start : end + 1]
    rows = slice(start, end) if readings is None else slice(readings[0], readings[-1])

    def entities() -> Spans:
        spans = overlapping(tokens.entities(), start, end)
        return spans._replace(start=spans.start - start, end=spans.end - start, origin=np.full_like(spans.origin, NONE))

    return Tokens(
        sentences - start,
        np.array([0, end - start], np.int32),
        lambda name: tokens.column(name).at(rows),
        entities,
        None if readings is None else readings - readings[0],
    )
