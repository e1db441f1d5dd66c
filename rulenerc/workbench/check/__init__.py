"""Finds everything that is wrong, or probably wrong, with a grammar.

Errors come from the compiler. Warnings come from the grammar alone (unused names, rules that cannot match), and from
running it over a corpus (values that never occur, rules that never fire).
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from rulenerc.analysis.dead_rules import dead_rules
from rulenerc.compiler.modules import compile_grammar
from rulenerc.compiler.program import RulePhase
from rulenerc.compiler.rules import LAZY_REPEAT_HINT, looks_lazy
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import LINK_FIELDS
from rulenerc.corpus.universal import UNIVERSAL_VALUES
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, collected_warnings
from rulenerc.formats.batches import read_batches
from rulenerc.formats.options import ReadOptions
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.check.entries import unmatchable_entries
from rulenerc.workbench.check.values import impossible_tests, split_values, tested_attributes, unknown_values
from rulenerc.workbench.editor.names import Outline, Outliner


def check_grammar(
    path: Path, text: str | None = None, tokens: Tokens | None = None, unsaved: Mapping[str, str] | None = None
) -> list[Diagnostic]:
    """List a grammar's errors or, if it has none, its warnings.

    `text` replaces the file, and `unsaved` for any file, by its real path. `tokens` is a corpus to try it on.
    """
    unsaved = {**(unsaved or {}), **({} if text is None else {os.path.realpath(path): text})}
    return _problems(path, unsaved, lambda language, whole_documents: () if tokens is None else [tokens])


def check_on_corpus(path: Path, corpus: str | Path, read_options: ReadOptions) -> list[Diagnostic]:
    """Do what `check_grammar` does, but stream the corpus from a file or folder. Errors in the corpus are raised."""
    return _problems(
        path,
        {},
        lambda language, whole_documents: (
            batch.tokens for batch in read_batches(corpus, read_options.with_language(language), whole_documents)
        ),
    )


def _problems(
    path: Path, unsaved: Mapping[str, str], read: Callable[[Language, bool], Iterable[Tokens]]
) -> list[Diagnostic]:
    with collected_warnings() as issued:
        try:
            recognizer = Recognizer(compile_grammar(path, unsaved=unsaved))
            checker = Checker(recognizer, unsaved)
        except RulenercError as raised:
            return list(raised.diagnostics)
        for tokens in read(recognizer.language, checker.needs_documents):
            try:
                checker.observe(tokens)
            except RulenercError as raised:  # a rule has hit one of the engine's limits
                return list(raised.diagnostics)
        found = checker.warnings()
    return sorted(dict.fromkeys(issued + found), key=lambda problem: problem.at)


class Checker:
    """Gathers the warnings about the main file of a grammar that compiles, and about any batches that it observes."""

    def __init__(self, recognizer: Recognizer, unsaved: Mapping[str, str]) -> None:
        program = recognizer.program
        self._recognizer, self._outline = recognizer, Outliner(unsaved).outline(recognizer.path)
        self._stream = recognizer.stream(all_phases=True, each_feature=True)
        self.needs_documents = self._stream.needs_documents
        self._values = {name: set[str]() for name in tested_attributes(self._outline)} if self._outline else {}
        self._phases = [
            phase
            for phase in program.phases
            if isinstance(phase, RulePhase) and phase.rules
            if program.origins[phase.rules[0].origin].path == program.path
        ]
        # Rules are known by the numbers of their origins.
        self._never_chosen = {rule.origin for phase in self._phases for rule in phase.rules}
        self._never_matched = set(self._never_chosen)

    def observe(self, tokens: Tokens) -> None:
        """Note which values occur in a batch, and which rules fire in it."""
        if not tokens.size:
            return
        run = self._stream.run(tokens)
        for name, values in self._values.items():
            values.update(attributes.attribute(tokens, name, self._recognizer.language).factorized()[1])
        for phase in self._phases:
            rules = {rule.origin for rule in phase.rules}
            if rules & self._never_chosen:
                self._never_chosen -= set(run.chosen_matches(phase).origin.tolist())
            if rules & self._never_chosen & self._never_matched:
                self._never_matched -= set(np.unique(run.candidates(phase).origin).tolist())

    def warnings(self) -> list[Diagnostic]:
        """List the warnings, in the order of their places."""
        program, outline = self._recognizer.program, self._outline
        if outline is None:
            return []
        found = [*_unused(outline, self._recognizer), *dead_rules(program, program.path)]
        found += [*impossible_tests(outline, self._recognizer.language), *_lazy_repeats(outline)]
        found += split_values(outline, self._recognizer.language)
        if self._stream.coverage.size:
            found += unknown_values(outline, self._values, "the corpus")
            reported = {problem.at.line for problem in found}
            found += [problem for problem in self._idle_rules() if problem.at.line not in reported]
        else:
            found += unknown_values(outline, {"upos": UNIVERSAL_VALUES["upos"]}, "Universal Dependencies")
        found = [problem._replace(at=problem.at._replace(path=program.path)) for problem in found]
        found += unmatchable_entries(self._recognizer)
        return sorted(found + self._stream.diagnostics(), key=lambda problem: problem.at)

    def _idle_rules(self) -> Iterator[Diagnostic]:
        for origin in sorted(self._never_chosen):
            name, path, line = self._recognizer.program.origins[origin]
            why = "nothing matches it" if origin in self._never_matched else "it matches, but other matches always win"
            yield Diagnostic(
                f"the rule '{name}' never finds anything in the corpus", Location(path, line), why, "", "warning"
            )


def _lazy_repeats(outline: Outline) -> Iterator[Diagnostic]:
    """Warn of `A+?`. Its tree is that of `(A+)?`, which is intentional, so only the source can distinguish them."""
    lines = outline.grammar.trivia.source_lines
    for line in {node.at.line for node in descendants(outline.grammar) if looks_lazy(node)}:
        code = re.sub(r'"(?:[^"\\]|\\.)*"|~\s*/(?:[^/\\]|\\.)*/|#.*', lambda text: " " * len(text[0]), lines[line - 1])
        for found in re.finditer(r"[+*]\?", code):
            at = Location("", line, found.start() + 1, 2)
            yield Diagnostic(f"'{found[0]}' matches as many tokens as it can", at, LAZY_REPEAT_HINT, severity="warning")


def _unused(outline: Outline, recognizer: Recognizer) -> Iterator[Diagnostic]:
    """Warn of declarations that are never used. The result counts as used, as do lexicons that link or give `gaz`."""
    declarations = outline.grammar.declarations
    results = [node for node in declarations if isinstance(node, tree.Phase | tree.Use)]
    if not any(isinstance(node, tree.Phase) for node in results):
        return  # a file of declarations is there for others to use
    used = {symbol.key for _, symbol in outline.uses}
    tests_gaz = any(getattr(node, "attribute", "").endswith("gaz") for node in descendants(outline.grammar))
    with_fields = {
        use.declared.name
        for use, lexicon in zip(recognizer.program.lexicons, recognizer.lexicons, strict=True)
        if not set(LINK_FIELDS).isdisjoint(lexicon.field_names)
    }
    in_this_file = set(map(id, declarations))
    for key, at, node in outline.symbols.values():
        implied = node is results[-1] or (isinstance(node, tree.Lexicon) and (tests_gaz or key in with_fields))
        if id(node) in in_this_file and key not in used and not implied:
            hint = f"only the last phase is the result; add 'keep {key}' to a later one" if key[0] == "@" else ""
            yield Diagnostic(f"'{key.removeprefix('@')}' is never used", at, hint, severity="warning")
