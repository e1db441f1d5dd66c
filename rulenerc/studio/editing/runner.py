"""Compiles and runs versions of a grammar, and knows when a file that one of them read has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rulenerc.compiler.file_search import fingerprint
from rulenerc.compiler.program import Phase, SourceKind
from rulenerc.compiler.reachability import reachable
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Diagnostic, RulenercError
from rulenerc.engine.run import Run
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.files import read_text
from rulenerc.studio.disk import Stamp, stamp
from rulenerc.studio.editing.references import references
from rulenerc.studio.editing.reruns import Reruns
from rulenerc.workbench.draft import Draft

_Value = TypeVar("_Value")
_NUMBERS = count()


class GrammarRun:
    """One version of a grammar, and what it finds in the corpus. No two have the same `number`."""

    def __init__(self, draft: Draft, run: Run) -> None:
        self.draft, self.run, self.result, self.number = draft, run, run.result, next(_NUMBERS)
        self._derived: dict[Hashable, Any] = {}

    def with_inputs_of(self, phase: Phase) -> Run:
        """Return a separate run, for use on another thread, that is given every layer on which a phase depends.

        An `Inspector` cannot split a corpus that is too large for those layers' rules, as a run does.
        """
        run, sources = self.run.with_overrides({}), reachable(phase.reads, self.draft.sources.reads)
        return run.with_overrides({own: run.spans(own) for own in sources if own.kind is SourceKind.LAYER})

    def derived(self, key: Hashable, compute: Callable[[], _Value], again: bool = False) -> _Value:
        """Return a value that is computed once for this run, or once more if `again` is set."""
        if again or key not in self._derived:
            self._derived[key] = compute()
        value: _Value = self._derived[key]
        return value


class Attempt(NamedTuple):
    """The outcome of running a grammar with some unsaved texts: a `run`, or else `problems`.

    `stamps` has each file that was read or looked for. A stamp of None means that the file may have changed meanwhile.
    """

    run: GrammarRun | None
    problems: tuple[Diagnostic, ...]
    stamps: dict[str, Stamp | None]
    path: Path
    texts: Mapping[str, str]

    def grammars(self) -> list[str]:
        """List the grammar files that are known to take part."""
        if self.run:
            return list(self.run.draft.sources.texts)
        return [problem.at.path for problem in self.problems if problem.at.path.endswith(".grammar")]


class Runner:
    """Runs grammars over a corpus, without its labels. It remembers the last attempt under each name."""

    def __init__(self, tokens: Tokens) -> None:
        self._reruns = Reruns(HiddenLabels(tokens, announce=False))
        self._attempts: dict[str, Attempt] = {}

    def relabel(self, tokens: Tokens) -> None:
        """Take the same text with other entities, which matters only to the grammars that read them."""
        self._reruns.tokens = HiddenLabels(tokens, announce=False)
        self._attempts = {
            name: attempt
            for name, attempt in self._attempts.items()
            if not (attempt.run and attempt.run.draft.program.needs_input)
        }

    def run(self, draft: Draft) -> GrammarRun:
        """Run a compiled grammar."""
        return GrammarRun(draft, self._reruns.run(draft))

    def attempt(self, name: str, path: Path, texts: Mapping[str, str]) -> Attempt:
        """Compile and run a grammar with these unsaved texts, unless that was just done and no file has changed."""
        stamps = {file: stamp(file) for attempt in self._attempts.values() for file in attempt.stamps}
        for known in self._attempts.values():
            if (known.path, known.texts) == (path, texts) and known.stamps.items() <= stamps.items():
                break
        else:
            known = self._attempt(path, texts, stamps | {os.path.abspath(path): stamp(path)})
        self._attempts[name] = known
        return known

    def _attempt(self, path: Path, texts: Mapping[str, str], before: Mapping[str, Stamp]) -> Attempt:
        """`before` has the stamps that files had before they were read, so that a change during the run is noticed."""
        try:
            draft = Draft(path, None, texts)
            # Searches and checks compile it again, and must get this version even if a file is broken by then.
            draft.unsaved = {os.path.realpath(file): text for file, text in draft.sources.texts.items()}
            run = self.run(draft)
        except RulenercError as raised:
            blamed = {os.path.abspath(problem.at.path) for problem in raised.diagnostics if problem.at.path}
            files = blamed | _named_files(path, texts)
            return Attempt(None, raised.diagnostics, {file: before.get(file) for file in files}, path, texts)
        stamps: dict[str, Stamp | None] = {os.path.abspath(path): before[os.path.abspath(path)]}
        for file, version in draft.program.files:
            stamps[file] = before[file] if file in before else _stamp_of_version(file, version)
        return Attempt(run, (), stamps, path, texts)


def _stamp_of_version(file: str, version: str) -> Stamp | None:
    found = stamp(file)
    with suppress(RulenercError):
        return found if fingerprint(file) == version else None
    return None


def _named_files(main: Path, texts: Mapping[str, str]) -> set[str]:
    """Return the user's files that a grammar names, directly or not, whether they exist or are still to be made."""
    grammars, named = [main], {os.path.abspath(main)}
    for path in grammars:
        with suppress(RulenercError):
            text = texts[real] if (real := os.path.realpath(path)) in texts else read_text(path)
            for reference in references(text, path):
                new = [file for file in reference.own_candidates() if os.path.abspath(file) not in named]
                named.update(map(os.path.abspath, new))
                grammars += filter(os.path.isfile, new) if reference.kind == "grammar" else ()
    return named
