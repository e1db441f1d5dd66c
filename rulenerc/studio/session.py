"""The studio's state: one corpus, the saved grammar's result, and that of the grammar being typed."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, RulenercError
from rulenerc.engine.run import Run
from rulenerc.evaluate.examples import run_examples
from rulenerc.evaluate.hidden_labels import GIVEN_BOUNDS, HiddenLabels
from rulenerc.studio.grammar_files import GrammarFile, GrammarFiles
from rulenerc.studio.labels import LabelledCorpus
from rulenerc.studio.reruns import Reruns
from rulenerc.workbench.check import Checker
from rulenerc.workbench.draft import Draft

Texts = Mapping[str, str]  # the unsaved files, by their real paths


class GrammarRun(NamedTuple):
    """One version of the grammar, and what it finds in the corpus."""

    draft: Draft
    run: Run
    result: Result


class StudioSession:
    """The state of one studio. Callers hold `lock`, except for `warnings`, which is slow and must not delay typing."""

    def __init__(self, grammar: Path, corpus: LabelledCorpus, writable: Sequence[Path]) -> None:
        self.grammar, self.corpus, self.grammar_files = grammar, corpus, GrammarFiles(writable)
        self.lock, self._checking = threading.Lock(), threading.Lock()
        self.paths = list(dict.fromkeys(os.path.realpath(path) for path in (grammar, *writable)))
        self._reruns = Reruns(HiddenLabels(corpus.tokens, announce=False))
        self._watched: set[str] = set(self.paths)
        self._stamps: list[object] = []
        self._latest: GrammarRun | None = None
        self.saved: GrammarRun | None = None
        self.refresh()

    def refresh(self, always: bool = False) -> None:
        """Run the saved grammar again if a file that it reads has changed."""
        if always or self.stamps() != self._stamps:
            self._stamps, self._latest, self.saved = self.stamps(), None, None
            with suppress(RulenercError):  # the page asks for the same texts next, and is told
                self.saved = self.run({})
            self._stamps = self.stamps()

    def stamps(self) -> list[object]:
        """Return a value that changes whenever a file that the grammar reads does."""
        found = (os.stat(path) for path in sorted(self._watched) if os.path.exists(path))
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in found]

    def run(self, texts: Texts) -> GrammarRun:
        """Compile and run the grammar with these unsaved files, unless that has just been done."""
        for known in (self._latest, self.saved):
            if known and known.draft.unsaved == texts:
                return known
        self._trim_caches()
        try:
            draft = Draft(self.grammar, None, dict(texts))
        except RulenercError as raised:
            self._watch([problem.at.path for problem in raised.diagnostics if os.path.isfile(problem.at.path)])
            raise
        self._watch([*draft.sources.texts, *(path for path, _ in draft.program.files)], shown=len(draft.sources.texts))
        run = self._reruns.run(draft)
        self._latest = GrammarRun(draft, run, run.result)
        return self._latest

    def _watch(self, paths: Sequence[str], shown: int | None = None) -> None:
        """Watch files for changes, and give a tab to the grammars, which are the first `shown` if that is known."""
        real = [os.path.realpath(path) for path in paths]
        grammars = real[:shown] if shown else [path for path in real if path.endswith(".grammar")]
        self.paths = list(dict.fromkeys((*self.paths, *grammars)))
        unchanged = self.stamps() == self._stamps
        self._watched.update(real)
        self._stamps = self.stamps() if unchanged else self._stamps

    def _trim_caches(self) -> None:
        """Bound the verdicts that many edits leave in the vocabularies, unless a check is using them."""
        if self._checking.acquire(blocking=False):
            for column in self.corpus.text.columns.values():
                column.vocabulary.clear_cache_if_large()
            self._checking.release()

    def files(self) -> list[GrammarFile]:
        """Read the grammars that have a tab."""
        found = []
        for path in self.paths:
            with suppress(RulenercError):  # gone or unreadable; compiling says so
                found.append(self.grammar_files.read(path))
        return found

    def labels_changed(self) -> None:
        """Show grammars the corrected entities, and run the saved one again if any reads them."""
        self._reruns.tokens = HiddenLabels(self.corpus.tokens, announce=False)
        if any(known and known.draft.program.needs_input for known in (self._latest, self.saved)):
            self.refresh(always=True)

    def warnings(self, draft: Draft) -> list[Diagnostic]:
        """List what `check` says, and the examples that fail."""
        with self._checking:
            checker = Checker(draft.recognizer, draft.unsaved)
            checker.observe(self.corpus.tokens)
            found = [*draft.warnings, *checker.warnings()]
            if draft.program.needs_input and self.corpus.gold.spans.size:
                found.append(GIVEN_BOUNDS)
            examples = run_examples(draft.recognizer, draft.sources.texts[str(draft.path)], str(draft.path))
        return found + [example.failure._replace(severity="warning") for example in examples if example.failure]
