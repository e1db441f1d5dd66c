"""What is known about one batch of tokens while a program runs on it. This module is private to the engine.

The matches of lexicons and memories, and the values of attributes, are computed on demand and only once. Layers are
only stored here. Whoever wants one runs the missing phases first:

    for number in context.pending_phases([source]):
        context.store_layer(number, run_phase(context, number))
    context.spans(source)
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.compiler.program import (
    FIRST_TOKEN,
    LAST_TOKEN,
    Attribute,
    DecisionPhase,
    Phase,
    Program,
    SourceKind,
    SpanSource,
)
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.runtime import Runtime, Scanners

if TYPE_CHECKING:
    from rulenerc.lexicon.group import EntryMatches, LexiconGroup
    from rulenerc.lexicon.memory import DocumentMemory


class BatchContext:
    """The spans and attributes of one batch. It is for one thread at a time."""

    def __init__(self, runtime: Runtime, tokens: Tokens) -> None:
        self.runtime, self.program, self.tokens = runtime, runtime.program, tokens
        self.scanners: Scanners = {}  # borrowed from the runtime
        self.overridden: set[SpanSource] = set()
        self._layers: dict[int, Spans] = {}
        self._spans: dict[SpanSource, Spans] = {}
        self._entries: dict[tuple[LexiconGroup, bool], EntryMatches] = {}
        self._memories: dict[tuple[int, str | None, bool, bool], DocumentMemory] = {}  # by their language and options
        self._recalled_rows: dict[int, Ints] = {}  # for each memory, the row of each mention's name
        self._attributes: dict[Attribute, Column | ShortColumn] = {}
        self._edge_classes: Ints | None = None
        self._of_first_readings: BatchContext | None = None
        self._of_all_readings: BatchContext | None = None  # set only in a view of the first readings

    def seen_by(self, reader: Phase | Program) -> BatchContext:
        """Return the context of all readings, or a view of the first ones if the reader's file says `readings first`.

        Each of the two looks up lexicons and memories in its own readings. They share the layers, since a
        phase finds the same spans whoever asks.
        """
        whole = self._of_all_readings or self
        if not reader.first_readings or whole.tokens.readings is None:
            return whole
        if whole._of_first_readings is None:
            tokens = whole.tokens
            reduced = Tokens(tokens.sentences, tokens.documents, tokens.first_readings, tokens.entities)
            whole._of_first_readings = BatchContext(self.runtime, reduced)
        # Only a copy points back, because a reference cycle would keep the whole batch in memory.
        view = copy(whole._of_first_readings)
        view._of_all_readings, view._layers = whole, whole._layers
        view.scanners, view.overridden = whole.scanners, whole.overridden
        return view

    def override(self, source: SpanSource, spans: Spans) -> None:
        """Use these spans in place of the source's own. Call this before anything is computed."""
        self._spans[source] = spans
        self.overridden.add(source)
        if source.kind is SourceKind.LAYER and source.label is None:
            self.store_layer(source.number, spans)

    def store_layer(self, phase: int, spans: Spans) -> None:
        """Keep the output of a phase."""
        self._layers[phase] = spans

    def pending_phases(self, sources: Iterable[SpanSource]) -> Iterator[int]:
        """Yield the phases that must run before these sources can be read, each after those that it reads.

        The caller stores each phase's layer before it asks for the next.
        """
        stack = self._missing_layers(sources)
        while stack:
            if stack[-1] in self._layers:
                stack.pop()
            elif missing := self._missing_inputs(self.program.phases[stack[-1]]):
                stack += missing
            else:
                yield stack.pop()

    def _missing_inputs(self, phase: Phase) -> list[int]:
        missing = self._missing_layers(phase.reads)
        if missing and isinstance(phase, DecisionPhase) and phase.over is not None:
            if before_subjects := self._missing_layers([phase.over]):
                return before_subjects
            if not self.seen_by(phase).spans(phase.over).size:
                return []  # with nothing to decide, it will test nothing
        return missing

    def _missing_layers(self, sources: Iterable[SpanSource]) -> list[int]:
        """Return the layers that are not yet stored, among these sources and behind those that are memories."""
        missing = []
        for source in sources:
            while source.kind is SourceKind.MEMORY and source.unlabelled() not in self.overridden:
                source = self.program.memories[source.number].source
            if source.kind is SourceKind.LAYER and source.number not in self._layers:
                missing.append(source.number)
        return missing

    def spans(self, source: SpanSource) -> Spans:
        """Return a source's spans, sorted by their bounds. Its `pending_phases` must have run."""
        if self._of_all_readings and source in self.overridden:
            return self._of_all_readings.spans(source)
        if source not in self._spans:
            self._spans[source] = self._find(source)
        return self._spans[source]

    def _find(self, source: SpanSource) -> Spans:
        if source.label is not None:
            return self.spans(source.unlabelled()).labelled(source.label)
        match source.kind:
            case SourceKind.LAYER:
                return self._layers[source.number]
            case SourceKind.LEXICON:
                group, place = self.runtime.lexicon_groups[source.number]
                return group.spans(self.entries(group), place)
            case SourceKind.MEMORY:
                names = self.spans(self.program.memories[source.number].source)
                # A mention inherits the origin of its name, so rows given as origins lead back to the names.
                mentions = self.recall(source.number, names._replace(origin=np.arange(names.size, dtype=np.int32)))
                self._recalled_rows[source.number] = mentions.origin
                return mentions._replace(origin=names.origin.take(mentions.origin))
            case SourceKind.INPUT:
                return self.tokens.entities()

    def entries(self, group: LexiconGroup, phrases_only: bool = False) -> EntryMatches:
        """Return where the entries of a group of lexicons occur: all, or those that one value does not settle."""
        if (group, phrases_only) not in self._entries:
            self._entries[group, phrases_only] = group.find(self.tokens, phrases_only)
        return self._entries[group, phrases_only]

    def recall(self, memory: int, names: Spans) -> Spans:
        """Return the other mentions that a memory finds of these names."""
        declared = self.program.memories[memory]
        options = declared.language, declared.by, declared.ignore_case, declared.ignore_accents
        if options not in self._memories:
            from rulenerc.lexicon.memory import DocumentMemory
            from rulenerc.lexicon.spellings import Folding

            folding = Folding(self.program.languages[declared.language], declared.ignore_case, declared.ignore_accents)
            self._memories[options] = DocumentMemory(self.tokens, folding, declared.by)
        return self._memories[options].recall(names, declared.part)

    def recalled_names(self, memory: int, rows: Longs) -> Spans:
        """Return the name that each of these rows of a memory's spans recalls. The memory must not be overridden."""
        self.spans(SpanSource(SourceKind.MEMORY, memory))
        return self.spans(self.program.memories[memory].source).at(self._recalled_rows[memory][rows])

    def edge_classes(self) -> Ints:
        """Return the class that an EdgeProbe gives each token."""
        if self._edge_classes is None:
            self._edge_classes = np.zeros(self.tokens.size, np.int32)
            self._edge_classes[self.tokens.sentences[:-1]] = 1 << FIRST_TOKEN
            self._edge_classes[self.tokens.sentences[1:] - 1] |= 1 << LAST_TOKEN
        return self._edge_classes

    def attribute(self, attribute: Attribute) -> Column | ShortColumn:
        """Return an attribute's value for each reading."""
        if attribute not in self._attributes:
            name, language, lexicons = attribute
            if name.startswith(attributes.PARENT):
                own = self.attribute(attribute._replace(name=name.removeprefix(attributes.PARENT)))
                self._attributes[attribute] = attributes.of_parents(self.tokens, name, own)
            elif name == "gaz":
                found = {lexicon: self.spans(SpanSource(SourceKind.LEXICON, number)) for lexicon, number in lexicons}
                self._attributes[attribute] = attributes.gazetteer_tags(self.tokens, found)
            else:
                self._attributes[attribute] = attributes.attribute(self.tokens, name, self.program.languages[language])
        return self._attributes[attribute]
