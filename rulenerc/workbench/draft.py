"""A compiled grammar that still has its syntax tree, which tools need and the cache does not keep."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from rulenerc.compiler.load import find_grammar
from rulenerc.compiler.modules import compile_with_sources
from rulenerc.compiler.program import NONE, SourceKind, SpanSource
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location, collected_warnings, error, issue
from rulenerc.explain.explainer import Explainer
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote


class Draft:
    """A grammar that is being worked on, with its `sources`, its `program` and a `recognizer`."""

    def __init__(
        self, path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] | None = None
    ) -> None:
        """Compile a grammar. `source` replaces the file, and `unsaved` for any file, by its real path."""
        self.path, self.unsaved = path, unsaved or {}
        with collected_warnings() as self.warnings:
            self.sources = compile_with_sources(path, source, self.unsaved)
            self.program = self.sources.program
            self.recognizer = Recognizer(self.program)
        for warning in self.warnings:
            issue(warning)

    @staticmethod
    def load(grammar: str | Path) -> Draft:
        """Compile a grammar from a file, or a built-in one by its name."""
        return Draft(find_grammar(grammar))

    def explainer(self, tokens: Tokens, sentence: int) -> Explainer:
        """Return the explainer for one sentence of the tokens."""
        if not self.program.uses_documents:  # the rest of a long document would only cost time
            tokens, sentence = tokens.select(slice(sentence, sentence + 1)), 0
        return Explainer(self.sources, self.recognizer.run_unchecked, tokens, sentence)

    def use_line(self) -> str:
        """Return the `use` statement that brings this grammar into another."""
        return f"use {quote(os.path.abspath(self.path))}"

    def result_name(self) -> str:
        """Return the name of the `@layer` that is the grammar's result."""
        if self.program.result == NONE:
            hint = "add a line such as 'phase names: longest', with rules below it"
            raise error("the grammar has no phase, so it finds nothing", Location(str(self.path)), hint)
        result = SpanSource(SourceKind.LAYER, self.program.result)
        return next(name for name, source in self.program.names if source == result)

    def unused_name(self, wanted: str) -> str:
        """Return a name for a new phase, lexicon or `let`: the wanted one, with a number if that is taken."""
        taken = {name.removeprefix("@") for name in self.sources.scope.names}
        name, number = wanted, 1
        while name in taken:
            number += 1
            name = f"{wanted}_{number}"
        return name
