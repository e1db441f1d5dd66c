"""Describes the whole session to a page, which draws it and keeps no copy of its own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from rulenerc import cache
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.diagnostics import Diagnostic
from rulenerc.evaluate.comparison import labels_in
from rulenerc.studio.session import StudioSession
from rulenerc.studio.views.listing import Filters, listing
from rulenerc.studio.views.result_view import Json, ResultView


def grammar_version(session: StudioSession) -> str:
    """Return a value that changes with any open file, and with the grammar's result."""
    files = [(path, own.revision, own.is_edited, own.has_conflict) for path, own in session.buffers.files.items()]
    runs = [run and run.number for run in (session.current, session.saved, session.proposed)]
    return cache.digest(files, runs, session.problems)


def version(session: StudioSession) -> str:
    """Return a value that changes whenever `state` does."""
    corpus, learning = session.corpus, session.learning and (session.learning.state, session.learning.lines)
    return cache.digest(grammar_version(session), corpus.revision, corpus.problem, learning, session.notice)


def labels_in_use(session: StudioSession) -> set[str]:
    """Return the labels of the corpus and of the grammar."""
    of_grammar = set(session.shown.draft.program.labels if session.shown else ())
    return (labels_in(session.corpus.gold.spans) | of_grammar) - {"", OUTSIDE}


def state(session: StudioSession, filters: Filters, revisions: Mapping[str, int]) -> Json:
    """Return all that the page shows. A file's text is left out if the page has that revision."""
    current_version = version(session)  # first, since the learner's thread may move on meanwhile
    shown, baseline, buffers, learning = session.shown, session.baseline, session.buffers, session.learning
    view = ResultView(session.corpus, shown.result if shown else None, baseline.result.spans if baseline else None)
    phases = shown.draft.program.phases if shown else ()
    return {
        "version": current_version,
        "grammarVersion": grammar_version(session),
        "main": os.path.realpath(session.grammar),
        "files": [
            {
                "path": path,
                "title": buffers.title(path),
                "revision": buffer.revision,
                "text": None if revisions.get(path) == buffer.revision else buffer.text,
                "loadedAt": buffer.loaded_at,
                "edited": buffer.is_edited,
                "conflict": buffer.has_conflict,
                "writable": buffers.is_writable(path),
            }
            for path, buffer in buffers.files.items()
        ],
        "editsAreKept": buffers.is_kept,
        "problems": list(map(problem_json, session.problems)),
        "hasResult": shown is not None,
        "notice": session.notice,
        "corpus": _corpus_json(session),
        "labels": session.corpus.keys.order(labels_in_use(session)),
        "summary": view.summary(),
        "page": listing(view, shown, filters),
        "decisions": [(n, phase.name) for n, phase in enumerate(phases) if isinstance(phase, DecisionPhase)],
        "learning": learning and {"state": learning.state, "lines": learning.lines, "text": learning.text},
        "isProposal": session.proposed is not None,
    }


def _corpus_json(session: StudioSession) -> Json:
    corpus, store = session.corpus, session.corpus.store
    return {
        "name": Path(store.path).name,
        "target": Path(store.target).name,
        "obstacle": store.obstacle,
        "problem": corpus.problem,
        "edition": corpus.edition,
        "revision": corpus.revision,
        "sentences": len(corpus.ids),
        "tokens": corpus.text.size,
        "reviewed": int(corpus.reviewed.sum()),
        "labelled": int(corpus.has_entities().sum()),
        "isAllGold": store.is_all_gold and bool(corpus.reviewed.all()),
        "unsaved": len(corpus.unsaved),
        "unplaced": [change.words for change in corpus.unplaced],
        "canUndo": corpus.can_undo,
    }


def problem_json(problem: Diagnostic) -> Json:
    """Return a diagnostic as the editor needs it."""
    path, line, column, width = problem.at
    place = {"path": path and os.path.realpath(path), "line": line, "column": column, "width": width}
    return {"message": problem.message, "hint": problem.hint, "severity": problem.severity, **place}
