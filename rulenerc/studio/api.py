"""The requests that the page makes, each a function from JSON values to JSON values.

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
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import Diagnostic, RulenercError, error
from rulenerc.evaluate.comparison import whole_tokens
from rulenerc.studio.decision_tree import TreeNode, Verdicts
from rulenerc.studio.result_view import Json, ResultView
from rulenerc.studio.session import GrammarRun, StudioSession, Texts
from rulenerc.workbench.editor.assist import Assistant
from rulenerc.workbench.explanation import SentenceReport, reason_json
from rulenerc.workbench.passages import sentence_bounds
from rulenerc.workbench.search import Search


class StudioApi:
    """The handlers of the page's requests. A request's JSON object gives the keyword arguments."""

    def __init__(self, session: StudioSession) -> None:
        self._session, self._corpus = session, session.corpus

    def project(self, known: str = "") -> Json:
        """Return the files as they are on disk, unless the page knows this state of them."""
        self._session.refresh()
        corpus, state = self._corpus, cache.digest(self._session.stamps(), self._session.paths)
        if state == known:
            return {"state": state}
        return {
            "state": state,
            "files": [file._asdict() for file in self._session.files()],
            "corpus": Path(corpus.path).name,
            "target": Path(corpus.target).name,
            "obstacle": corpus.obstacle,
            "sentences": len(corpus.ids),
            "tokens": corpus.tokens.size,
            # A corpus that is still being labelled has a long tail without entities.
            "allLabelled": bool(corpus.reviewed[len(corpus.ids) * 3 // 4 :].any()),
        }

    def edit(self, texts: Texts, view: Json) -> Json:
        """Return the errors of the edited grammar or, if it has none, the new view."""
        try:
            self._session.run(texts)
        except RulenercError as raised:
            return {"problems": [problem_json(problem) for problem in raised.diagnostics]}
        return {"problems": [], "view": self.view(texts, view)}

    def view(self, texts: Texts | None, view: Json) -> Json:
        """Return the scores, and the page of sentences that the filters in `view` select."""
        current, saved = None if texts is None else self._session.run(texts), self._session.saved
        result = current.result if current else Result(Spans.none())
        result_view = ResultView(self._corpus, result, saved and current and saved.result.spans, view["allLabelled"])
        hits, failure = None, ""
        try:
            hits = self._hits(current, view)
        except RulenercError as raised:
            failure = in_one_line(raised)
        phases = current.draft.program.phases if current else ()
        return {
            "summary": result_view.summary(),
            "page": result_view.page(view["kind"], view.get("label"), hits, view["first"], view.get("pinned")),
            "searchProblem": failure,
            "labels": sorted(
                {*self._corpus.gold.spans.labels, *(current.draft.program.labels if current else ())} - {"", OUTSIDE}
            ),
            "decisions": [(n, phase.name) for n, phase in enumerate(phases) if isinstance(phase, DecisionPhase)],
            "unsavedLabels": self._corpus.unsaved,
            "canUndo": self._corpus.can_undo,
            "paths": self._session.paths,
        }

    def _hits(self, current: GrammarRun | None, view: Json) -> Spans | None:
        """Return the spans that a search, a rule or a branch of a tree picks out."""
        if pattern := view.get("pattern", "").strip():
            return Search(pattern, self._corpus.tokens, current.draft if current else None).matches
        if current is None or not (lines := view.get("lines")):
            return None
        if lines.get("phase") is not None:
            return self._verdicts(current, lines["phase"]).within(lines["first"], lines["last"])
        spans, origins = current.result[:2]
        named = [origin.name == lines["name"] and origin.line == lines["first"] for origin in origins]
        return spans.at(np.array([*named, False])[spans.origin])

    def _verdicts(self, current: GrammarRun, number: int) -> Verdicts:
        phases = current.draft.program.phases
        if number >= len(phases) or not isinstance(phase := phases[number], DecisionPhase):
            raise error("that phase is gone")
        return Verdicts(current.run, phase, whole_tokens(self._corpus.gold))

    def tree(self, texts: Texts, phase: int) -> Json:
        """Return a phase of decisions as a tree, with the number of cases in each branch."""
        current = self._session.run(texts)
        verdicts, node = self._verdicts(current, phase), current.draft.sources.phases[phase].node
        return {"path": os.path.realpath(node.at.path), "children": list(map(_node_json, verdicts.nodes(node)))}

    def _check_words(self, sentence: int, start: int, end: int) -> tuple[int, int]:
        """Make sure that the corpus has these words, and return the bounds of their sentence."""
        if not 0 <= sentence < len(self._corpus.ids):
            raise error("the corpus has no such sentence")
        first, last = sentence_bounds(self._corpus.tokens, sentence)
        if not 0 <= start < end <= last - first:
            raise error("the sentence has no such words")
        return first, last

    def why(self, texts: Texts, sentence: int, start: int, end: int, judged: bool) -> Json:
        """Return the reasons why these words are an entity, or are not."""
        self._check_words(sentence, start, end)
        gold = self._corpus.gold if judged else None
        report = SentenceReport(self._session.run(texts).draft, self._corpus.tokens, sentence, gold)
        reasons = [*report.words(start, end), report.explainer.analyses(start, end)]
        return {"reasons": list(map(reason_json, reasons))}

    def complete(self, texts: Texts, path: str, line: int, column: int) -> Json:
        """Return the completions at a place in a grammar file."""
        assistant = Assistant(path, texts)
        choices = [choice._asdict() for choice in assistant.completions(line, column)]
        return {"typed": assistant.typed_word(line, column), "choices": choices}

    def save(self, path: str, text: str, version: str) -> Json:
        """Save a grammar file."""
        file = self._session.grammar_files.save(path, text, version)
        self._session.refresh(always=True)
        return file._asdict()

    def label(self, sentence: int, start: int, end: int, label: str) -> Json:
        """Label some words, or remove their label if it is empty."""
        first, _ = self._check_words(sentence, start, end)
        self._corpus.label(first + start, first + end, label)
        return self._relabelled()

    def accept(self, texts: Texts, sentence: int | None) -> Json:
        """Take the grammar's entities for the labels of one sentence, or of all that have none yet."""
        if sentence is not None:
            self._check_words(sentence, 0, 1)
        sentences = np.flatnonzero(~self._corpus.reviewed) if sentence is None else [sentence]
        self._corpus.accept(self._session.run(texts).result.spans, sentences)
        return self._relabelled()

    def undo(self) -> Json:
        """Take back the last change of labels."""
        self._corpus.undo()
        return self._relabelled()

    def _relabelled(self) -> Json:
        self._session.labels_changed()
        return {}

    def save_labels(self) -> Json:
        """Save the corpus with its labels."""
        self._corpus.save()
        return {}

    def copy_labels(self) -> Json:
        """Return the labelled corpus as CoNLL-U, for download."""
        return {"text": self._corpus.as_conllu().decode()}


def problem_json(problem: Diagnostic) -> Json:
    """Return a diagnostic as the editor needs it."""
    path, line, column, width = problem.at
    place = {"path": path and os.path.realpath(path), "line": line, "column": column, "width": width}
    return {"message": problem.message, "hint": problem.hint, "severity": problem.severity, **place}


def in_one_line(raised: RulenercError) -> str:
    """Return an error's first message and its hint, on one line."""
    return "; ".join(filter(None, (raised.diagnostics[0].message, raised.diagnostics[0].hint)))


def _node_json(node: TreeNode) -> dict[str, Any]:
    return node._asdict() | {"children": list(map(_node_json, node.children))}
