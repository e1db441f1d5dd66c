"""A program with the text that it came from, for explanations. The cache holds none of this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulenerc.compiler.decisions.source_map import SourceMap
from rulenerc.compiler.program import Program, SpanSource
from rulenerc.compiler.scope import Scope
from rulenerc.syntax import tree


class PhaseSource(NamedTuple):
    node: tree.Phase
    scope: Scope
    source_map: SourceMap  # empty unless the phase is one of decisions
    lexicon_count: int  # how many had been declared, and so count for `gaz`

    @property
    def owners(self) -> list[tree.Node]:  # TRANSITIONAL
        return self.source_map.owners

    def ranked_rules(self) -> list[tree.Rule]:
        """In the order of the compiled phase's rules."""
        return sorted((item for item in self.node.body if isinstance(item, tree.Rule)), key=lambda rule: -rule.priority)


class Sources(NamedTuple):
    program: Program
    phases: Sequence[PhaseSource]
    texts: Mapping[str, str]  # of the grammar files, by the paths that locations have
    scope: Scope  # the main file's

    def reads(self, source: SpanSource) -> list[SpanSource]:
        """The sources that a layer or a memory consults."""
        read = self.scope.assembly.reads_of.get(source._replace(label=None), {})
        return [other for other in read if isinstance(other, SpanSource)]

    def needed(self) -> list[SpanSource]:
        """The result, and every source that it depends on."""
        queue = [self.scope.result.source] if self.scope.result else []
        for source in queue:
            queue += [other for other in self.reads(source) if other not in queue]
        return queue
