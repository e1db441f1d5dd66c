"""A grammar as it stands, saved or not: compiled, and with its sources at hand."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from rulenerc.compiler.load import find_grammar
from rulenerc.compiler.modules import compile_with_sources
from rulenerc.compiler.program import NONE, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location, collected_warnings, error, issue
from rulenerc.explain.explainer import Explainer
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote


class Draft:
    def __init__(
        self, path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] | None = None
    ) -> None:
        """`source` stands in for the file, and `unsaved` for any file, by its real path."""
        self.path, self.unsaved = path, unsaved or {}
        with collected_warnings() as self.warnings:
            self.sources = compile_with_sources(path, source, self.unsaved)
            self.program = self.sources.program
            self.recognizer = Recognizer(self.program)
        for warning in self.warnings:
            issue(warning)

    @staticmethod
    def load(grammar: str | Path) -> Draft:
        """From a file, or a shipped grammar's name."""
        return Draft(find_grammar(grammar))

    def explainer(self, tokens: Tokens, sentence: int) -> Explainer:
        return Explainer(self.sources, self.recognizer.run_unchecked, tokens, sentence)

    def use_line(self) -> str:
        """What brings this grammar into another."""
        return f"use {quote(os.path.abspath(self.path))}"

    def result_name(self) -> str:
        """The `@layer` that is its result."""
        if self.program.result == NONE:
            raise error("the grammar has no phase, so it finds nothing", Location(str(self.path)))
        return next(name for name, source in self.program.names if source == SpanSource("layer", self.program.result))

    def unused_name(self, wanted: str) -> str:
        """For a new phase, lexicon or `let`."""
        taken = {name.removeprefix("@") for name in self.sources.scope.names}
        return next(
            name for name in (wanted, *(f"{wanted}_{n}" for n in range(2, len(taken) + 3))) if name not in taken
        )
