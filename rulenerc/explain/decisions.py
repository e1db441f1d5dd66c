"""Explains what a phase of decisions did with a span: its path, its weights, and any overlap that it lost."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler.decisions.instructions import REJECTED, SAME_LABEL
from rulenerc.compiler.program import DecisionPhase, Policy
from rulenerc.compiler.sources import PhaseSource
from rulenerc.diagnostics import NOWHERE
from rulenerc.engine.inspection import Criterion, Resolution
from rulenerc.explain.conditions import ConditionExplainer, Subject
from rulenerc.explain.decision_path import DecisionPath
from rulenerc.explain.losses import advantage
from rulenerc.explain.reason import Reason, fold
from rulenerc.explain.sentence import SentenceView, overlapping
from rulenerc.native.forking import cached_property

_MAX_OTHER_CANDIDATES = 3
_MAX_LABELS = 5


class ExplainedDecision(NamedTuple):
    """The decision on one span, with its reason. `label` is empty if the span was rejected."""

    start: int
    end: int
    label: str
    score: float
    reason: Reason


class DecisionExplainer:
    """Explains one phase of decisions in one sentence. A row is the index of a subject among the sentence's."""

    def __init__(self, view: SentenceView, phase: DecisionPhase, source: PhaseSource) -> None:
        self._view, self._phase, self._body = view, phase, source.node.body
        self._conditions = ConditionExplainer(view, source)
        self._subjects = overlapping(view.inspector.subjects(phase), view.first, view.last)
        self._trace = view.inspector.trace(phase, source.source_map, self._subjects)
        self._found = self._trace.decisions

    @cached_property
    def _labels(self) -> list[str]:
        """Each subject's new label, or "" if it is rejected."""
        numbers = self._found.label
        if self._phase.over is None:
            numbers = self._view.inspector.tags(self._phase)[self._view.first : self._view.last]
        names = dict(enumerate(self._phase.labels)) | {REJECTED: ""}
        return [
            old_label if number == SAME_LABEL else names[number]
            for number, (_, _, old_label) in zip(numbers.tolist(), self._subjects.triples(), strict=True)
        ]

    @cached_property
    def _resolution(self) -> Resolution:
        return self._view.inspector.resolved_decisions(self._phase)

    def rows(self, start: int, end: int, exactly: bool = False) -> list[int]:
        """Return the subjects that overlap these words. With `exactly`, spans must have just these boundaries."""
        subjects = self._subjects
        if exactly and self._phase.over is not None:
            return np.flatnonzero((subjects.start == start) & (subjects.end == end)).tolist()
        return np.flatnonzero((subjects.start < end) & (subjects.end > start)).tolist()

    def why(self, start: int, end: int, label: str) -> list[Reason]:
        """Explain a span of the phase's layer: its own decision, and then those of the candidates that overlap it."""
        rows = self.rows(start, end, exactly=True)
        if self._phase.over is None:
            return [self.decision(row, follow=True).reason for row in rows]
        # Several subjects may have got these boundaries and this label. The layer has the decision of one of them.
        accepted, kept = self._resolution.candidates, self._accepted_row(start, end, label)
        is_kept = (self._found.origin == accepted.origin[kept]) & (self._found.score == accepted.score[kept])
        winner = next(row for row in rows if self._labels[row] == label and is_kept[row])
        others = [self.decision(row).reason._replace(folded=True) for row in self.rows(start, end) if row != winner]
        shown, rest = others[:_MAX_OTHER_CANDIDATES], others[_MAX_OTHER_CANDIDATES:]
        return [self.decision(winner, follow=True).reason, *shown, *fold("other candidates: {}", rest)]

    def decision(self, row: int, follow: bool = False) -> ExplainedDecision:
        """Explain the decision on one subject. With `follow`, the spans that it relied on become dependencies."""
        span, over = self._subjects.at(slice(row, row + 1)), self._phase.over
        ((start, end, old_label),) = span.triples()
        label, score = self._labels[row], float(self._found.score[row])
        subject = Subject(start, end, old_label, self._labels[:row] if over is None else [], follow)
        path = DecisionPath(self._conditions, self._phase, subject, self._trace.events(row))
        details = path.explain(self._body)
        if follow and over is not None:
            self._view.provenance(over, span, follow)
        text = f"{self._view.words(start, end)} {f'gets {label}' if label else 'is rejected'}"
        if path.verdict is None:
            text += self._totals(row, path.weighed)
        holds = None
        if over is not None:
            is_outranking = path.verdict is not None and path.verdict.weight is None
            loss = self._loss(start, end, label, score, is_outranking) if label else ""
            text, holds = text + loss, bool(label and not loss)
        at = path.verdict.at if path.verdict else NOWHERE
        return ExplainedDecision(start, end, label, score, Reason("", text, holds, at, tuple(details)))

    def _totals(self, row: int, weighed: bool) -> str:
        """Describe the highest-scoring labels of a subject that met no verdict."""
        weights, labels = self._found.weights[row], self._phase.labels
        order = np.argsort(-weights, kind="stable")[:_MAX_LABELS]
        text = ", ".join(f"{labels[label] or 'reject'} {weights[label]:.4g}" for label in order)
        if self._phase.over is None and self._phase.policy is Policy.BEST:
            before = labels.index(self._labels[row - 1]) if row else len(labels)
            step = self._phase.transitions[before, labels.index(self._labels[row])]
            return f" in the best-scoring sequence: {text}; {step:+.4g} for following {[*labels, 'the start'][before]}"
        if not weighed:
            return ": it got no weight"
        if len(order) > 1 and weights[order[0]] == weights[order[1]]:
            return f": {text}; in a tie, the label that is named first wins"
        return f": {text}"

    def _accepted_row(self, start: int, end: int, label: str) -> int:
        spans = self._resolution.candidates
        is_same = (spans.start == start) & (spans.end == end) & (spans.label == spans.labels.index(label))
        return int(is_same.argmax())

    def _loss(self, start: int, end: int, label: str, score: float, is_outranking: bool) -> str:
        """Say why an accepted span is not in the layer, or return "" if it is."""
        loss = self._resolution.loss(self._accepted_row(start, end, label))
        if loss is None:
            return ""
        if loss.criterion is Criterion.NEGATIVE_WEIGHT:
            return f"; but its score, {score:.4g}, is below zero"
        winner = self._view.listed(self._resolution.candidates.at(slice(loss.winner, loss.winner + 1)))
        if self._resolution.outranking[loss.winner] and not is_outranking:
            by_verdict = "got its label directly, without a weight, and that beats any score"
            why = by_verdict if self._phase.policy is Policy.BEST else advantage(loss.criterion, by_verdict)
            return f"; but it loses to {winner}, which {why}"
        why = advantage(
            loss.criterion, "scores higher" if loss.winning_score > score else "has the same score and comes first"
        )
        return f"; but it loses to {winner}, which {why} ({loss.winning_score:.4g} against {score:.4g})"
