"""The questions that the page asks, each a function from JSON values to JSON values.

`texts` holds the unsaved files of a grammar that compiles, or is None while none has.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from rulenerc import cache
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Diagnostic, RulenercError, error
from rulenerc.studio.comparison import Comparison, Json
from rulenerc.studio.decision_tree import TreeNode, Verdicts
from rulenerc.studio.session import GrammarRun, StudioSession, Texts
from rulenerc.workbench.editor.assist import Assistant
from rulenerc.workbench.explanation import SentenceReport, reason_json
from rulenerc.workbench.passages import entities_within, sentence_bounds
from rulenerc.workbench.search import Search


class StudioApi:
    def __init__(self, session: StudioSession) -> None:
        self._session, self._corpus = session, session.corpus

    def project(self, known: str = "") -> Json:
        """The files as they are on disk, unless the page knows this state of them."""
        self._session.refresh()
        corpus, state = self._corpus, cache.digest(self._session.stamps(), self._session.paths)
        if state == known:
            return {"state": state}
        return {
            "state": state,
            "files": [document._asdict() for document in self._session.files()],
            "corpus": Path(corpus.path).name,
            "target": Path(corpus.target).name,
            "obstacle": corpus.obstacle,
            "sentences": len(corpus.ids),
            "tokens": corpus.tokens.size,
            # A corpus that is still being labelled has a long tail without entities.
            "allLabelled": bool(corpus.reviewed[len(corpus.ids) * 3 // 4 :].any()),
        }

    def edit(self, texts: Texts, view: Json) -> Json:
        try:
            self._session.outcome(texts)
        except RulenercError as raised:
            return {"problems": [problem_json(problem) for problem in raised.diagnostics]}
        return {"problems": [], "view": self.view(texts, view)}

    def view(self, texts: Texts | None, view: Json) -> Json:
        outcome, saved = None if texts is None else self._session.outcome(texts), self._session.saved
        result = outcome.result if outcome else Result(Spans.none())
        comparison = Comparison(self._corpus, result, saved and outcome and saved.result.spans, view["allLabelled"])
        hits, failure = None, ""
        try:
            hits = self._hits(outcome, view)
        except RulenercError as raised:
            failure = in_one_line(raised)
        phases = outcome.draft.program.phases if outcome else ()
        return {
            "summary": comparison.summary(),
            "page": comparison.page(view["kind"], view.get("label"), hits, view["first"], view.get("pinned")),
            "searchProblem": failure,
            "labels": sorted({*self._corpus.gold.labels, *(outcome.draft.program.labels if outcome else ())} - {""}),
            "decisions": [(n, phase.name) for n, phase in enumerate(phases) if isinstance(phase, DecisionPhase)],
            "unsavedLabels": self._corpus.unsaved,
            "canUndo": self._corpus.can_undo,
            "paths": self._session.paths,
        }

    def _hits(self, outcome: GrammarRun | None, view: Json) -> Spans | None:
        """The spans that a search, a rule or a branch of a tree picks out."""
        if pattern := view.get("pattern", "").strip():
            return Search(pattern, self._corpus.tokens, outcome.draft if outcome else None).matches
        if outcome is None or not (lines := view.get("lines")):
            return None
        if lines.get("phase") is not None:
            return self._verdicts(outcome, lines["phase"]).within(lines["first"], lines["last"])
        spans, origins = outcome.result[:2]
        named = [origin.name == lines["name"] and origin.line == lines["first"] for origin in origins]
        return spans.at(np.array([*named, False])[spans.origin])

    def _verdicts(self, outcome: GrammarRun, number: int) -> Verdicts:
        phases = outcome.draft.program.phases
        if number >= len(phases) or not isinstance(phase := phases[number], DecisionPhase):
            raise error("that phase is gone")
        return Verdicts(outcome.run, phase, self._corpus.gold)

    def tree(self, texts: Texts, phase: int) -> Json:
        outcome = self._session.outcome(texts)
        verdicts, node = self._verdicts(outcome, phase), outcome.draft.sources.phases[phase].node
        return {"path": os.path.realpath(node.at.path), "twigs": list(map(_twig_json, verdicts.nodes(node)))}

    def _words(self, sentence: int, start: int, end: int) -> tuple[int, int]:
        if not 0 <= sentence < len(self._corpus.ids):
            raise error("the corpus has no such sentence")
        first, last = sentence_bounds(self._corpus.tokens, sentence)
        if not 0 <= start < end <= last - first:
            raise error("the sentence has no such words")
        return first, last

    def why(self, texts: Texts, sentence: int, start: int, end: int, judged: bool) -> Json:
        gold = entities_within(self._corpus.gold, *self._words(sentence, start, end)) if judged else None
        report = SentenceReport(self._session.outcome(texts).draft, self._corpus.tokens, sentence, gold)
        reasons = [*report.words(start, end), report.explainer.analyses(start, end)]
        return {"reasons": list(map(reason_json, reasons))}

    def complete(self, texts: Texts, path: str, line: int, column: int) -> Json:
        assistant = Assistant(path, texts)
        choices = [choice._asdict() for choice in assistant.completions(line, column)]
        return {"typed": assistant.typed_word(line, column), "choices": choices}

    def save(self, path: str, text: str, version: str) -> Json:
        document = self._session.documents.save(path, text, version)
        self._session.refresh(always=True)
        return document._asdict()

    def label(self, sentence: int, start: int, end: int, label: str) -> Json:
        first, _ = self._words(sentence, start, end)
        self._corpus.label(first + start, first + end, label)
        return self._relabelled()

    def accept(self, texts: Texts, sentence: int | None) -> Json:
        """Without a sentence, for all that have no labels yet."""
        if sentence is not None:
            self._words(sentence, 0, 1)
        sentences = np.flatnonzero(~self._corpus.reviewed) if sentence is None else [sentence]
        self._corpus.accept(self._session.outcome(texts).result.spans, sentences)
        return self._relabelled()

    def undo(self) -> Json:
        self._corpus.undo()
        return self._relabelled()

    def _relabelled(self) -> Json:
        self._session.labels_changed()
        return {}

    def save_labels(self) -> Json:
        self._corpus.save()
        return {}

    def copy_labels(self) -> Json:
        return {"text": self._corpus.as_conllu().decode()}


def problem_json(problem: Diagnostic) -> Json:
    path, line, column, width = problem.at
    place = {"path": path and os.path.realpath(path), "line": line, "column": column, "width": width}
    return {"message": problem.message, "hint": problem.hint, "severity": problem.severity, **place}


def in_one_line(raised: RulenercError) -> str:
    """The first problem, on one line."""
    return "; ".join(filter(None, (raised.diagnostics[0].message, raised.diagnostics[0].hint)))


def _twig_json(twig: TreeNode) -> dict[str, Any]:
    return dict(zip(twig._fields[:-1], twig, strict=False)) | {"twigs": list(map(_twig_json, twig.children))}
