"""The requests that the page makes, each a method whose keyword arguments and result are JSON values.

A request that changes something returns little. The page follows it with `sync`, and draws what that returns.
"""

from __future__ import annotations

import os
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import collected_warnings, error
from rulenerc.evaluate.comparison import whole_tokens
from rulenerc.studio.editing import additions
from rulenerc.studio.editing.checks import check_files
from rulenerc.studio.editing.references import runnable_copy
from rulenerc.studio.editing.runner import GrammarRun
from rulenerc.studio.session import StudioSession
from rulenerc.studio.views import state
from rulenerc.studio.views.decision_tree import Cases, anchor_at
from rulenerc.studio.views.listing import Filters
from rulenerc.studio.views.result_view import Json
from rulenerc.studio.views.why import answer_first
from rulenerc.workbench.editor.assist import Assistant
from rulenerc.workbench.explanation import SentenceReport, reason_json
from rulenerc.workbench.names import list_names
from rulenerc.workbench.passages import entities_within, sentence_bounds

_MAX_NAMES = 300


def _shown(session: StudioSession) -> GrammarRun:
    if session.shown is None:
        raise error("fix the errors in the grammar first")
    return session.shown


class StudioApi:
    """The quick requests, which hold the session's lock. Words are given with the `edition` of the corpus shown."""

    def __init__(self, session: StudioSession) -> None:
        self._session, self._corpus, self._buffers = session, session.corpus, session.buffers

    def sync(
        self, filters: Json, revisions: Mapping[str, int] = {}, texts: Mapping[str, str] = {}, known: str = ""
    ) -> Json:
        """Take the `texts` that were typed on top of these `revisions`, and return the state unless it is `known`."""
        self._session.refresh()
        revisions = dict(revisions)
        for path, text in texts.items():
            self._buffers[path].edit(text, revisions.get(path, -1))
            revisions[path] = self._buffers[path].revision
        self._buffers.keep_unsaved()  # before the run, which may take long
        self._session.update()
        if known == state.version(self._session):
            return {}
        return state.state(self._session, Filters(**filters), revisions)

    # The grammar

    def save(self, path: str) -> Json:
        """Save a grammar file."""
        self._buffers.save(path)
        self._buffers.keep_unsaved()
        return {}

    def load(self, path: str) -> Json:
        """Replace a file's unsaved text with the one on disk."""
        self._buffers[path].load()
        return {}

    def keep(self, path: str) -> Json:
        """Let a file's unsaved text overwrite the change on disk when it is saved."""
        self._buffers[path].keep()
        return {}

    def download(self, path: str) -> Json:
        """Return a copy of a grammar that runs. If the main one cannot be saved either, the copy starts from that."""
        main, used = os.path.realpath(self._session.grammar), self._session.working().draft.unsaved
        root = main if path in used and not self._buffers.is_writable(main) else self._buffers[path].path
        texts = {path: buffer.text for path, buffer in self._buffers.files.items()}
        name, data = runnable_copy(root, texts, self._buffers.edited())
        return {"name": name, "base64": b64encode(data).decode()}

    def complete(self, path: str, text: str, line: int, column: int) -> Json:
        """Return the completions at a place in a grammar file's text."""
        assistant = Assistant(self._buffers[path].path, self._buffers.edited() | {path: text})
        choices = [choice._asdict() for choice in assistant.completions(line, column)]
        return {"typed": assistant.typed_word(line, column), "choices": choices}

    def anchor(self, path: str, line: int, cases: bool) -> Json:
        """Return the filter for the rule or the branch on a line."""
        return anchor_at(_shown(self._session), path, line, cases)

    # The labels

    def _tokens(self, edition: int, sentence: int, start: int = 0, end: int = 1) -> tuple[int, int]:
        """Return the boundaries of some words of a sentence among all tokens, if the corpus has them."""
        if edition != self._corpus.edition:
            raise error("the corpus has changed, so select the words again")
        if not 0 <= sentence < len(self._corpus.ids):
            raise error("the corpus has no such sentence")
        first, last = sentence_bounds(self._corpus.tokens, sentence)
        if not 0 <= start < end <= last - first:
            raise error("the sentence has no such words")
        return first + start, first + end

    def why(self, edition: int, sentence: int, start: int, end: int) -> Json:
        """Return the reasons why these words are an entity, or are not."""
        self._tokens(edition, sentence, start, end)
        corpus, draft = self._corpus, _shown(self._session).draft
        gold = corpus.gold if corpus.reviewed[sentence] else None
        with collected_warnings():
            report = SentenceReport(draft, corpus.tokens if gold else _shown(self._session).run.tokens, sentence, gold)
            return {"reasons": list(map(reason_json, answer_first(report, start, end)))}

    def _relabelled(self) -> Json:
        self._corpus.keys.keep(state.labels_in_use(self._session))
        return {}

    def label(self, edition: int, sentence: int, start: int, end: int, label: str) -> Json:
        """Label some words, or remove their label if it is empty."""
        found = self._session.shown.result.spans if self._session.shown else Spans.none()
        self._corpus.label(*self._tokens(edition, sentence, start, end), label, found)
        return self._relabelled()

    def accept(self, edition: int, sentence: int) -> Json:
        """Mark a sentence as reviewed, as it is shown."""
        self._tokens(edition, sentence)
        self._corpus.accept(self._session.shown.result.spans if self._session.shown else Spans.none(), [sentence])
        return self._relabelled()

    def take(self, edition: int, sentence: int) -> Json:
        """Replace a sentence's labels with the grammar's entities."""
        self._tokens(edition, sentence)
        self._corpus.take(_shown(self._session).result.spans, sentence)
        return self._relabelled()

    def unread(self, edition: int, sentence: int) -> Json:
        """Mark a sentence as unread."""
        self._tokens(edition, sentence)
        self._corpus.set_reviewed(self._corpus.reviewed & (np.arange(len(self._corpus.ids)) != sentence))
        return {}

    def accept_all(self) -> Json:
        """Accept every unread sentence."""
        self._corpus.accept(_shown(self._session).result.spans, np.flatnonzero(~self._corpus.reviewed))
        return self._relabelled()

    def set_reviewed(self, which: str) -> Json:
        """Count as reviewed `all` sentences, `none`, or only those that are `labelled`."""
        has_entities = self._corpus.has_entities()
        self._corpus.set_reviewed(has_entities if which == "labelled" else np.full_like(has_entities, which == "all"))
        return {}

    def undo(self) -> Json:
        """Undo the last change of labels, and say which sentence it was in, if it was in one."""
        sentences = self._corpus.undo()
        return {"sentence": sentences[0] if len(sentences) == 1 else None}

    def discard_labels(self) -> Json:
        """Go back to the saved labels."""
        self._corpus.discard()
        return {}

    def forget_unplaced(self) -> Json:
        """Drop the unsaved labels of sentences that are gone."""
        self._corpus.forget_unplaced()
        return {}

    def save_labels(self) -> Json:
        """Save the corpus with its labels and its record of review."""
        if self._corpus.unsaved:
            self._corpus.save()
        return {}

    def copy_labels(self) -> Json:
        """Return the labelled corpus as CoNLL-U, for download."""
        return {"name": "labels.conllu", "base64": b64encode(self._corpus.as_conllu()).decode()}

    # From the labels back to the grammar

    def targets(self, edition: int, sentence: int, start: int, end: int) -> Json:
        """List the lexicons and the rules that words can be added to, and name the rule that found these."""
        current, bounds = self._session.working(), self._tokens(edition, sentence, start, end)
        spans = current.result.spans
        made_by = spans.origin[(spans.start < bounds[1]) & (spans.end > bounds[0]) & (spans.origin >= 0)]
        origins = [current.result.origins[origin] for origin in made_by.tolist()]
        places = {(os.path.realpath(origin.path), origin.line) for origin in origins}
        return {
            "lexicons": [
                {"name": own.name, "file": own.file, "types": own.types}
                for own in additions.word_lists(current.draft, self._buffers)
            ],
            "rules": [
                rule._asdict() | {"found": (rule.grammar, rule.line) in places}
                for rule in additions.rule_places(current.draft, self._buffers)
            ],
        }

    def add_entry(self, name: str, file: str, words: str, label: str) -> Json:
        """Add words to a lexicon."""
        for target in additions.word_lists(self._session.working().draft, self._buffers):
            if (target.name, target.file) == (name, file):
                additions.add_entry(target, words, label, self._buffers)
                self._session.tell(f"Added “{words}” to {Path(file).name or name}.")
                return {}
        raise error("the studio is not allowed to change this lexicon")

    def add_example(self, grammar: str, phase: str, name: str, edition: int, sentence: int) -> Json:
        """Make a sentence an example of a rule, and return the example's line."""
        self._tokens(edition, sentence)
        current, corpus = self._session.working(), self._corpus
        labels = entities_within(corpus.tokens.entities(), *sentence_bounds(corpus.tokens, sentence))
        for rule in additions.rule_places(current.draft, self._buffers):
            if rule[:3] == (name, phase, grammar):
                expected = labels if corpus.reviewed[sentence] else None
                return {"line": additions.add_example(rule, current, sentence, expected, self._buffers)}
        raise error("the studio is not allowed to change this rule")

    def learn(self) -> Json:
        """Start to learn from the reviewed sentences."""
        self._session.learn()
        return {}

    def accept_learned(self) -> Json:
        """Write the learned grammar, and continue with it."""
        self._session.accept_learned()
        return {}

    def drop_learned(self) -> Json:
        """Stop learning, or forget its result."""
        self._session.drop_learned()
        return {}


class BackgroundApi:
    """The slow requests. They only read, and hold the session's lock briefly, so the user can keep typing."""

    def __init__(self, session: StudioSession) -> None:
        self._session = session

    def check(self) -> Json:
        """Return the warnings about the open grammars, and their failing examples."""
        session, buffers = self._session, self._session.buffers
        with session.lock:
            current, tokens, version = session.current, session.corpus.tokens, state.grammar_version(session)
            texts, own = {path: file.text for path, file in buffers.files.items()}, {*buffers.given, *buffers.edited()}
            is_broken = bool(session.problems)
        problems = [] if is_broken or not current else check_files(current.draft, tokens, texts, own)
        return {"grammarVersion": version, "problems": list(map(state.problem_json, problems))}

    def tree(self, phase: int) -> Json:
        """Return a phase of decisions as a tree, with the number of cases in each branch."""
        with self._session.lock:
            shown, (gold, reviewed) = _shown(self._session), self._session.corpus.labels
        phases = shown.draft.program.phases
        if not (0 <= phase < len(phases) and isinstance(phases[phase], DecisionPhase)):
            raise error("that phase no longer exists")
        path = os.path.realpath(shown.draft.sources.phases[phase].node.at.path)
        return {"path": path, "children": Cases.of(shown, phase).tree(whole_tokens(gold), reviewed)}

    def names(self, containing: str = "") -> Json:
        """Return the most frequent names that the grammar finds, as `rulenerc names` lists them."""
        with self._session.lock:
            shown, source = _shown(self._session), self._session.corpus.store.corpus.source
        options, wanted = source.read_options._replace(role=""), containing.strip().casefold()
        if not os.path.exists(source.path):
            raise error("the index of names needs a corpus that can be read again, so save it to a file")
        with collected_warnings():
            names = shown.derived("names", lambda: list_names(source.path, shown.draft.recognizer, None, options))
        names = [name for name in names if any(wanted in text.casefold() for text in (name.name, *name.variants))]
        return {"total": len(names), "names": [name._asdict() for name in names[:_MAX_NAMES]]}
