"""Arranges an explanation for a small panel: the answer first, and all else folded."""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.explain.reason import Reason, fold
from rulenerc.workbench.explanation import SentenceReport, reason_lines

_MAX_OPEN_ROWS = 8


def answer_first(report: SentenceReport, start: int, end: int) -> list[Reason]:
    """Say what happened to some words, then which step decided that, and then offer the other steps."""
    arranged = []
    for reason in report.words(start, end):
        phases = list(_phases(reason))
        rest = (detail for detail in reason.details if not any(_phases(detail)))
        arranged.append(reason._replace(details=tuple(rest)))
        arranged += [_opened(phase) for phase in phases if phase.decides]
        arranged += fold("other phases: {}", (phase._replace(folded=True) for phase in phases if not phase.decides))
    return [*arranged, report.explainer.analyses(start, end)._replace(folded=True)]


def _phases(reason: Reason) -> Iterator[Reason]:
    """Yield the headings of the phases in a reason, including those that are folded away."""
    if reason.is_phase:
        yield reason
    else:
        for detail in reason.details:
            yield from _phases(detail)


def _opened(phase: Reason) -> Reason:
    """Show a phase's own lines. Their details are folded unless all of them fit."""
    if len(list(reason_lines(phase))) <= _MAX_OPEN_ROWS:
        return phase
    return phase._replace(details=tuple(detail._replace(folded=True) for detail in phase.details))
