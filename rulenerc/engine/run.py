"""The engine's public interface: one program over one batch of tokens.

A `Run` is lazy. A phase runs when its layer is first asked for, and the layer is then kept. Besides layers, a run
gives the intermediate results that tools need: a phase's candidates, its decisions, and the values of attributes.

    run = recognizer.run(tokens)
    run.result                                    # the entities
    run.candidates(run.phase("names"))            # every match, before overlaps are resolved
    run.with_overrides({"@names": gold}).result   # the entities, had that phase found the gold spans

To keep start-up short, the engine imports a module that only some grammars need when it first uses it. That is always
within a query, which delays forks, so no child process inherits the lock of an unfinished import.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING

from rulenerc.arrays import Mask
from rulenerc.compiler.program import NONE, Attribute, DecisionPhase, Phase, RulePhase, SourceKind, SpanSource
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import did_you_mean, error
from rulenerc.engine.context import BatchContext
from rulenerc.engine.decisions.results import Decisions
from rulenerc.engine.patterns.phase import RuleRun
from rulenerc.engine.runtime import Runtime
from rulenerc.native.forking import delaying_fork

if TYPE_CHECKING:
    from rulenerc.engine.fields.store import FieldStore
    from rulenerc.engine.inspection import Inspector

__all__ = ["Decisions", "Run"]


class Run:
    """A program applied to a batch of tokens. Names are resolved as the main grammar file sees them."""

    def __init__(self, runtime: Runtime, tokens: Tokens) -> None:
        self.program, self.tokens = runtime.program, tokens
        self._runtime = runtime
        self._context = BatchContext(runtime, tokens)
        self._fields: FieldStore | None = None  # made when the first layer has fields

    def with_overrides(self, overrides: Mapping[str, Spans] | Mapping[SpanSource, Spans]) -> Run:
        """Return a new run over the same tokens, in which the given sources have the given spans.

        A key is a source, or its name as for `source`. Spans must be sorted by `Spans.keys`. This run is unchanged,
        and the new one inherits neither its layers nor its overrides.
        """
        run = copy(self)
        run._context, run._fields = BatchContext(self._runtime, self.tokens), None
        for source, spans in overrides.items():
            run._context.override(self.source(source) if isinstance(source, str) else source, spans)
        return run

    @contextmanager
    def _working(self, sources: Iterable[SpanSource]) -> Iterator[BatchContext]:
        """Lend out the context for one query, after running the phases that these sources depend on."""
        context = self._context
        with delaying_fork(), self._runtime.borrowed_scanners() as context.scanners:
            for number in context.pending_phases(sources):
                context.store_layer(number, self._run_phase(context, number))
            yield context

    def source(self, name: str) -> SpanSource:
        """Return the lexicon, memory or `@layer` that has this name."""
        names = {"@input": SpanSource(SourceKind.INPUT), **dict(self.program.names)}
        if name not in names:
            raise error(f"the grammar has nothing named '{name}'", hint=did_you_mean(name, names))
        return names[name]

    def phase(self, name: str) -> Phase:
        """Return the compiled phase that has this name, which is given without `@`."""
        return self.program.phases[self.source(f"@{name}").number]

    def spans(self, source: SpanSource) -> Spans:
        """Return a source's spans, sorted by `Spans.keys`."""
        with self._working((source,)) as context:
            return context.seen_by(self.program).spans(source)

    def layer(self, phase: str) -> Spans:
        """Return the spans that the named phase finds."""
        return self.spans(self.source(f"@{phase}"))

    def lexicon_spans(self, name: str) -> Spans:
        """Return every occurrence of an entry of the named lexicon or memory."""
        return self.spans(self.source(name))

    def attribute(self, attribute: Attribute) -> Column | ShortColumn:
        """Return an attribute's value for each reading. `Scope.attribute` resolves a name to an `Attribute`."""
        with self._working(()) as context:
            return context.attribute(attribute)

    def candidates(self, phase: RulePhase) -> Spans:
        """Return every match of a phase's rules, before overlaps are resolved. See `chosen_matches`."""
        with self._working(phase.reads) as context:
            return RuleRun(context, phase).candidates().spans

    def chosen_matches(self, phase: RulePhase) -> Spans:
        """Return the matches that the phase's policy chooses, including those of rules that `skip`.

        These are whole matches and not yet entities, so they have no label. Each one's origin is its rule's.
        """
        with self._working(phase.reads) as context:
            return RuleRun(context, phase).chosen().spans

    def subjects(self, phase: DecisionPhase) -> Spans:
        """Return the spans that a phase of decisions runs over. Over tokens, each token is a span."""
        with self._working((phase.over,) if phase.over else ()) as context:
            from rulenerc.engine.decisions.phase import subjects

            return subjects(context, phase)

    def decisions(self, phase: DecisionPhase, spans: Spans) -> Decisions:
        """Return what a phase decides for each span, before overlaps are resolved. Spans are sorted by `Spans.keys`."""
        with self._working(phase.reads) as context:
            from rulenerc.engine.decisions.phase import decide

            return decide(context, phase, spans)

    def holds(self, conditions: DecisionPhase, spans: Spans) -> Iterator[Mask]:
        """Return, for each condition in turn, the mask of the spans that satisfy it.

        `conditions` comes from `compile_conditions`, in the scope of this run's grammar. Spans are sorted by
        `Spans.keys`. All conditions are evaluated at once, and each mask is unpacked when it is taken.
        """
        with self._working(conditions.reads) as context:
            from rulenerc.engine.decisions.phase import conditions_holding

            return conditions_holding(context, conditions, spans)

    def tags(self, phase: DecisionPhase) -> ShortColumn:
        """Return the tag that a phase over tokens gives each token, before tags are decoded into spans."""
        with self._working(phase.reads) as context:
            from rulenerc.engine.decisions.phase import token_tags

            return ShortColumn(token_tags(context, phase).label, phase.labels)

    def inspect(self, phase: Phase | None = None) -> Inspector:
        """Return an `Inspector`, which gives the reasons for the results, as seen by a phase if one is given."""
        with delaying_fork():  # A child would inherit the lock of an unfinished import.
            from rulenerc.engine.inspection import Inspector

        return Inspector(self._working, phase)

    @property
    def result(self) -> Result:
        """The grammar's entities, with their origins and their fields."""
        return self.entities()

    def entities(self, phase: str | None = None, base: bool = False, refers_to: bool = False) -> Result:
        """Return the result, or the layer of a named phase, with two more fields if they are asked for.

        `base` is given to the entities that a lexicon's entry matched, and `refers_to` to those that a memory recalls.
        """
        program = self.program
        if program.result == NONE:
            raise error(
                "the grammar has no phase, so it finds nothing",
                hint="add a line such as 'phase names: longest', with rules below it",
            )
        source = SpanSource(SourceKind.LAYER, program.result) if phase is None else self.source(f"@{phase}")
        memories = [SpanSource(SourceKind.MEMORY, number) for number in program.needed_memories if refers_to]
        with self._working((source, *memories)) as context:
            context = context.seen_by(program)
            spans = context.spans(source)
            fields = self._fields.layers.get(source.number, {}) if self._fields else {}
            base = base and bool(program.lexicons or program.needed_memories)
            refers_to = any(context.spans(memory).size for memory in memories)
            if spans.size and (base or refers_to or self._runtime.linking_lexicons):
                from rulenerc.engine.fields.entities import completed_fields

                fields = completed_fields(context, source, spans, fields, base, refers_to)
        return Result(spans, program.origins, fields)

    def _run_phase(self, context: BatchContext, number: int) -> Spans:
        phase, rules = self.program.phases[number], None
        if not context.tokens.size:
            return Spans.none()
        if isinstance(phase, RulePhase):
            layer = (rules := RuleRun(context, phase)).layer()
        elif isinstance(phase, DecisionPhase):
            from rulenerc.engine.decisions.phase import decided_layer

            layer = decided_layer(context, phase)
        else:
            from rulenerc.engine.combine import combined_layer

            layer = combined_layer(context, phase)
        if number in self.program.layers_with_fields and layer.size:
            from rulenerc.engine.fields.store import FieldStore
            from rulenerc.engine.fields.values import given_fields

            store = self._fields = self._fields or FieldStore(self.tokens)
            store.add_layer(context, phase, layer, given_fields(store, rules, layer) if rules else {})
        return layer
