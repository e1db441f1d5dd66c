"""One program over one batch of tokens. A phase runs when its layer is first asked for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rulenerc.compiler.program import NONE, DecisionPhase, Phase, RulePhase, SpanSource
from rulenerc.corpus.columns import ShortColumn, Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.engine.combine import combined_layer
from rulenerc.engine.context import BatchContext, Runtime
from rulenerc.engine.decisions.phase import decided_layer, token_tags
from rulenerc.engine.patterns.phase import RuleRun
from rulenerc.lexicon.index import UNTYPED
from rulenerc.native.forking import delaying_fork


def _run_phase(evidence: BatchContext, number: int) -> Spans:
    phase = evidence.program.phases[number]
    if not evidence.tokens.size:
        return Spans.none()
    if isinstance(phase, RulePhase):
        return RuleRun(evidence, phase).layer()
    return decided_layer(evidence, phase) if isinstance(phase, DecisionPhase) else combined_layer(evidence, phase)


class Run:
    """Names are those that the main grammar file sees."""

    def __init__(self, resources: Runtime, tokens: Tokens) -> None:
        self.program, self.tokens = resources.program, tokens
        self._evidence = BatchContext(resources, tokens, _run_phase)

    @contextmanager
    def evidence(self) -> Iterator[BatchContext]:
        """Borrows a set of scanners, whose DFAs are warm from earlier batches."""
        idle = self._evidence.resources.idle_scanners
        try:
            self._evidence.scanners = idle.pop()
        except IndexError:
            self._evidence.scanners = {}
        with delaying_fork():
            yield self._evidence
        idle.append(self._evidence.scanners)

    def spans(self, source: SpanSource) -> Spans:
        with self.evidence() as evidence:
            return evidence.seen_by(self.program).spans(source)

    def source(self, name: str) -> SpanSource:
        """Of a lexicon, a memory or an `@layer`."""
        names = {"@input": SpanSource("input"), **dict(self.program.names)}
        if name not in names:
            raise error(f"the grammar has nothing named '{name}'", hint=did_you_mean(name, names))
        return names[name]

    def layer(self, phase: str) -> Spans:
        return self.spans(self.source(f"@{phase}"))

    def lexicon_spans(self, name: str) -> Spans:
        return self.spans(self.source(name))

    def phase(self, name: str) -> Phase:
        return self.program.phases[self.source(f"@{name}").number]

    def chosen_matches(self, phase: RulePhase) -> Spans:
        """Whole matches, those of `skip` included; their origins name the rules."""
        with self.evidence() as evidence:
            return RuleRun(evidence, phase).chosen()

    def tags(self, phase: DecisionPhase) -> ShortColumn:
        """What a phase over tokens gives each token, before it is decoded into spans."""
        with self.evidence() as evidence:
            return ShortColumn(token_tags(evidence, phase).label, phase.labels)

    @property
    def result(self) -> Result:
        if self.program.result == NONE:
            raise error("the grammar has no phase, so it finds nothing", hint="add one: phase names: longest")
        spans = self.spans(SpanSource("layer", self.program.result))
        return Result(spans, self.program.origins, self._fields(spans))

    def _fields(self, spans: Spans) -> dict[int, dict[str, str]]:
        """From the first lexicon, and its first entry, that has the span's bounds and no other type."""
        fields: dict[int, dict[str, str]] = {}
        for number, lexicon in enumerate(self._evidence.resources.lexicons):
            if not (lexicon.has_fields and spans.size):
                continue
            entries = self.spans(SpanSource("lexicon", number))
            keys = entries.keys()
            firsts, ends = (keys.searchsorted(spans.keys(), side) for side in ("left", "right"))
            for row in (firsts < ends).nonzero()[0].tolist():
                for at in range(firsts[row], ends[row]):
                    fits = entries.labels[entries.label[at]] in (UNTYPED, spans.labels[spans.label[row]])
                    if fits and row not in fields and (found := lexicon.fields(entries.origin[at])):
                        fields[row] = found
        return fields
