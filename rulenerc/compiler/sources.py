"""A program together with the text and syntax trees that it came from, for explanations. None of this is cached."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.program import Program, SpanSource
from rulenerc.compiler.reachability import reachable
from rulenerc.compiler.rules import ranked_rules
from rulenerc.compiler.scope import Scope
from rulenerc.syntax import tree


class PhaseSource(NamedTuple):
    """A phase as it was written."""

    node: tree.Phase
    scope: Scope
    source_map: SourceMap  # empty unless the phase is one of decisions
    lexicon_count: int  # how many had been declared, and so count for `gaz`

    def ranked_rules(self) -> list[tree.Rule]:
        """Return the rules in the order in which the compiled phase has them."""
        return ranked_rules(self.node)


class Sources(NamedTuple):
    """A program, and the source of each of its phases."""

    program: Program
    phases: Sequence[PhaseSource]
    texts: Mapping[str, str]  # of the grammar files, by the paths that locations have
    scope: Scope  # the main file's

    def reads(self, source: SpanSource) -> list[SpanSource]:
        """Return the sources that a layer or a memory consults."""
        return self.scope.builder.sources_read_by(source)

    def needed(self) -> list[SpanSource]:
        """Return the result, and every source that it depends on."""
        return reachable([self.scope.result.source], self.reads) if self.scope.result else []
