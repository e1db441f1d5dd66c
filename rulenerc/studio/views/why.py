"""Arranges an explanation for a small panel: the answer first, and all else folded."""

from __future__ import annotations

from rulenerc.compiler.program import DecisionPhase, SourceKind
from rulenerc.explain.reason import Reason, fold
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.explanation import SentenceReport, reason_lines

_MAX_OPEN_ROWS = 8


def answer_first(draft: Draft, report: SentenceReport, start: int, end: int) -> list[Reason]:
    """Say what happened to some words, then which step decided that, and then offer the other steps."""
    is_found, arranged = any(entity[:2] == (start, end) for entity in report.found), []
    for reason in report.words(start, end):
        phases = [detail for detail in reason.details if detail.code.startswith("phase ")]
        arranged.append(reason._replace(details=tuple(detail for detail in reason.details if detail not in phases)))
        if phases:
            deciding = phases[0] if is_found else _deciding_phase(draft, phases)
            others = (phase._replace(folded=True) for phase in phases if phase is not deciding)
            arranged += [_opened(deciding), *fold("other phases: {}", others)]
    return [*arranged, report.explainer.analyses(start, end)._replace(folded=True)]


def _deciding_phase(draft: Draft, phases: list[Reason]) -> Reason:
    """Choose among the phases after the last that still had the words: one that decided on them, or else the last."""
    numbers = sorted({source.number for source in draft.sources.needed() if source.kind is SourceKind.LAYER})
    had_them = max((index for index, phase in enumerate(phases) if phase.holds), default=-1)
    later = [(number, phase) for number, phase in zip(numbers, phases, strict=True) if phase.details]
    later = [(number, phase) for number, phase in later if phases.index(phase) > had_them]
    decisions = [phase for number, phase in later if isinstance(draft.program.phases[number], DecisionPhase)]
    return (decisions or [phase for _, phase in later] or phases)[-1]


def _opened(phase: Reason) -> Reason:
    """Show a phase's own lines. Their details are folded unless all of them fit."""
    if len(list(reason_lines(phase))) <= _MAX_OPEN_ROWS:
        return phase
    return phase._replace(details=tuple(detail._replace(folded=True) for detail in phase.details))
