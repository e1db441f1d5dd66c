"""Everything that a phase can ask about a batch of tokens, worked out on demand and only once."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.compiler import program
from rulenerc.compiler.program import Attribute, Automaton, Probe, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.engine.encode import prefilter
from rulenerc.engine.encode.pack import packed_tokens
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.patterns.scanner import Scanner
from rulenerc.engine.runtime import Runtime as Runtime
from rulenerc.lexicon.group import Entries, LexiconGroup
from rulenerc.lexicon.memory import Memories

_MAX_WAITING_PHASES = 20


class BatchContext:
    def __init__(self, resources: Runtime, tokens: Tokens, run_phase: Callable[[BatchContext, int], Spans]) -> None:
        self.resources, self.program, self.tokens = resources, resources.program, tokens
        self.scanners: dict[int, Scanner] = {}
        self.assumed: set[SpanSource] = set()
        self._run_phase = run_phase
        self._waiting_phases = 0
        self._spans: dict[SpanSource, Spans] = {}
        self._entries: dict[tuple[LexiconGroup, bool], Entries] = {}
        self._memories: dict[int, Memories] = {}
        self._attributes: dict[tuple[object, ...], Column | ShortColumn] = {}
        self._of_first_readings: BatchContext | None = None
        self._of_all_readings: BatchContext | None = None  # set only in a view of the first readings

    def seen_by(self, reader: program.Phase | program.Program) -> BatchContext:
        """The evidence of all readings, or of the first ones if the reader's file says `readings first`.

        Each of the two looks up lexicons and memories in its own readings. They share the layers, since a
        phase finds the same spans whoever asks.
        """
        whole = self._of_all_readings or self
        if not reader.first_readings or whole.tokens.readings is None:
            return whole
        if whole._of_first_readings is None:
            tokens = whole.tokens
            reduced = Tokens(tokens.sentences, tokens.documents, tokens.first_readings, tokens.entities)
            whole._of_first_readings = BatchContext(self.resources, reduced, self._run_phase)
        # Only a copy points back, because a reference cycle would keep the whole batch in memory.
        view = copy(whole._of_first_readings)
        view._of_all_readings, view.scanners, view.assumed = whole, whole.scanners, whole.assumed
        return view

    def spans(self, source: SpanSource) -> Spans:
        """Sorted by their bounds."""
        if self._of_all_readings and (source.kind == "layer" or source in self.assumed):
            return self._of_all_readings.spans(source)
        if source not in self._spans:
            self._spans[source] = self._find(source)
        return self._spans[source]

    def assume(self, source: SpanSource, spans: Spans) -> None:
        """Takes these for the source's spans, as learners do for what they hold back."""
        self._spans[source] = spans
        self.assumed.add(source)

    def _find(self, source: SpanSource) -> Spans:
        if source.label is not None:
            return self.spans(source._replace(label=None)).labelled(source.label)
        if source.kind == "layer":
            return self._layer(source.number)
        if source.kind == "lexicon":
            shelf, place = self.resources.shelves[source.number]
            return shelf.spans(self.entries(shelf), place)
        if source.kind == "memory":
            return self.recall(source.number, self.spans(self.program.memories[source.number].source))
        return self.tokens.entities()

    def _layer(self, number: int) -> Spans:
        # A phase runs those that it reads. Down a long cascade, running them in order instead spares the stack.
        for earlier in range(number) if self._waiting_phases == _MAX_WAITING_PHASES else ():
            self.spans(SpanSource("layer", earlier))
        self._waiting_phases += 1
        try:
            return self._run_phase(self, number)
        finally:
            self._waiting_phases -= 1

    def entries(self, shelf: LexiconGroup, several_words: bool = False) -> Entries:
        if (shelf, several_words) not in self._entries:
            self._entries[shelf, several_words] = shelf.find(self.tokens, several_words)
        return self._entries[shelf, several_words]

    def recall(self, memory: int, names: Spans) -> Spans:
        _, part, _, language = self.program.memories[memory]
        if language not in self._memories:
            self._memories[language] = Memories(self.tokens, self.program.languages[language])
        return self._memories[language].recall(names, part)

    def attribute(self, attribute: Attribute) -> Column | ShortColumn:
        name, language, lexicons = attribute
        key = name, language, *map(tuple, lexicons)  # a cached program has lists
        if key not in self._attributes:
            if name == "gaz":
                found = {lexicon: self.spans(SpanSource("lexicon", number)) for lexicon, number in lexicons}
                self._attributes[key] = attributes.gazetteer_tags(self.tokens, found)
            else:
                self._attributes[key] = attributes.attribute(self.tokens, name, self.program.languages[language])
        return self._attributes[key]

    def by_place(self, probe: Probe) -> Longs:
        """What an "edge", "left" or "right" probe says of each token."""
        sentences, size = self.tokens.sentences, self.tokens.size
        classes = np.zeros(size, np.int64)
        if probe.kind == "edge":
            classes[sentences[:-1]] = 1 << program.FIRST_TOKEN
            classes[sentences[1:] - 1] |= 1 << program.LAST_TOKEN
            return classes
        scanner, symbols = self.scan(probe.subject)
        if probe.kind == "left":
            symbols, sentences = symbols[::-1].copy(), size - sentences[::-1]
        classes[:-1] = scanner.starting(symbols, sentences)[1:]
        classes[sentences[1:] - 1] = 0
        return classes[::-1] if probe.kind == "left" else classes

    def scan(self, automaton: Automaton, each_reading: bool = False) -> tuple[Scanner, Ints]:
        """The automaton's scanner, and the tokens as its symbols, or with `each_reading` their readings."""
        scanner = self.scanners.get(id(automaton))
        if scanner is None or scanner.over_budget:
            layout = self.resources.plan(automaton, lambda: RowLayout(automaton.probes, self.resources))
            scanner = self.scanners[id(automaton)] = Scanner(automaton, layout)
        large = self.tokens.size >= prefilter.MIN_TOKENS and self.tokens.readings is None
        if large and (gate := self.resources.plan(automaton.nodes, lambda: prefilter.find_prefilter(automaton))):
            return scanner, self._symbols_through(gate, scanner)
        return scanner, self._symbols(scanner, each_reading)

    def _symbols_through(self, gate: prefilter.Prefilter, scanner: Scanner) -> Ints:
        """The tokens that the gate stops enter no state, so one of them can stand for all."""
        column = self.attribute(gate.probe.subject)
        through = gate.passable.take(self.resources.verdicts(gate.probe, column).take(column.codes), mode="clip")
        rows = np.append(np.flatnonzero(through), through.argmin())
        found = BatchContext(self.resources, self.tokens.words_at(rows), self._run_phase)._symbols(scanner)
        symbols = np.full(self.tokens.size, found[-1], np.int32)
        symbols[rows] = found
        return symbols

    def _symbols(self, scanner: Scanner, each_reading: bool = False) -> Ints:
        packed = packed_tokens(self, scanner.alphabet.layout).matrix
        return scanner.alphabet.symbols(packed, None if each_reading else self.tokens.readings)
