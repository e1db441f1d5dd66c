"""Everything that a phase can ask about a batch of tokens, worked out on demand and only once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.compiler import program
from rulenerc.compiler.program import Attribute, Automaton, Probe, Source
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import error
from rulenerc.lexicon.memory import recall
from rulenerc.match import word_types
from rulenerc.match.gates import Gate, find_gate
from rulenerc.match.marks import mark_spans
from rulenerc.match.resources import Resources as Resources
from rulenerc.match.scanner import Scanner
from rulenerc.match.values import JUDGES
from rulenerc.match.word_types import Profiles, WordTypes
from rulenerc.native.kernel import Ints, Longs

_MOST_WAITING_PHASES = 20


class Evidence:
    def __init__(self, resources: Resources, tokens: Tokens, run_phase: Callable[[Evidence, int], Spans]) -> None:
        self.resources, self.program, self.tokens = resources, resources.program, tokens
        self.scanners: dict[int, Scanner] = {}
        self._run_phase = run_phase
        self._waiting_phases = 0
        self._assumes = False
        self._types: WordTypes | None = None
        self._recalled: dict[Source, tuple[Ints, Spans]] = {}
        self._spans: dict[Source, Spans] = {}
        self._attributes: dict[tuple[object, ...], Column | ShortColumn] = {}
        self._marks: dict[tuple[str, Source | None], NDArray[Any]] = {}

    def spans(self, source: Source) -> Spans:
        """Sorted by their bounds."""
        if source not in self._spans:
            self._spans[source] = self._find(source)
        return self._spans[source]

    def assume(self, source: Source, spans: Spans) -> None:
        """Takes these for the source's spans, as learners do for what they hold back."""
        self._spans[source] = spans
        self._assumes |= source.kind == "lexicon"  # word types answer for lexicons only

    def _find(self, source: Source) -> Spans:
        if source.label is not None:
            return self.spans(source._replace(label=None)).labelled(source.label)
        if source.kind == "layer":
            return self._layer(source.number)
        if source.kind == "lexicon":
            return self.resources.lexicons[source.number].find(self.tokens)
        if source.kind == "memory":
            return self._recall(source.number)
        return self.tokens.entities()

    def _layer(self, number: int) -> Spans:
        # A phase runs those that it reads. Down a long cascade, running them in order instead spares the stack.
        for earlier in range(number) if self._waiting_phases == _MOST_WAITING_PHASES else ():
            self.spans(Source("layer", earlier))
        self._waiting_phases += 1
        try:
            return self._run_phase(self, number)
        finally:
            self._waiting_phases -= 1

    def attribute(self, attribute: Attribute) -> Column | ShortColumn:
        name, language, lexicons = attribute
        key = name, language, *map(tuple, lexicons)  # a cached program has lists
        if key not in self._attributes:
            if name == "gaz":
                found = {lexicon: self.spans(Source("lexicon", number)) for lexicon, number in lexicons}
                self._attributes[key] = attributes.gazetteer_tags(self.tokens, found)
            else:
                self._attributes[key] = attributes.attribute(self.tokens, name, self.program.languages[language])
        return self._attributes[key]

    def classes(self, probe: Probe, rows: Longs | None = None) -> NDArray[Any]:
        """What the probe says of each reading, or only of those in `rows`."""
        if probe.kind in JUDGES:
            column = self.attribute(probe.subject)
            return self.resources.judged(probe, column if rows is None else column.at(rows))
        if probe.kind in ("left", "right"):
            marks = self._contexts(probe.subject, reverse=probe.kind == "left")
        elif (marks := self._marks.get((probe.kind, probe.subject))) is None:  # type: ignore[assignment]
            marks = self._marks[probe.kind, probe.subject] = self._mark(probe)
        marks = self.tokens.per_reading(marks)
        return marks if rows is None else marks.take(rows)

    def _mark(self, probe: Probe) -> NDArray[Any]:
        if probe.kind == "opens":
            return self.resources.lexicons[int(probe.subject.number)].openings(self.tokens)
        marks = np.zeros((self.tokens.size, 1), np.int64)
        if probe.kind == "edge":
            marks[self.tokens.sentences[:-1]] = 1 << program.FIRST_TOKEN
            marks[self.tokens.sentences[1:] - 1] |= 1 << program.LAST_TOKEN
        else:
            rows = np.arange(self.tokens.size + 1, dtype=np.int32)
            self.mark_spans(probe, self.spans(probe.subject._replace(label=None)), marks, rows, 0)
        return marks[:, 0]

    def mark_spans(self, probe: Probe, spans: Spans, matrix: NDArray[Any], rows: Ints, bit: int) -> None:
        """Sets the bits of a "cover" or "lengths" probe, from `bit` on, in the rows that `rows` gives each token."""
        if (size := mark_spans(probe, spans, matrix, rows, bit)) > program.LONGEST_WHOLE_SPAN:
            name = self.program.phases[probe.subject.number].name
            message = f"@{name} may overlap, so a pattern cannot match its span of {size:,} words"
            raise error(message, hint=f"the limit is {program.LONGEST_WHOLE_SPAN}; bound repeats, as in name{{1,20}}")

    def spans_at(self, source: Source, starts: Ints) -> Spans:
        """At least the source's spans that start at these tokens."""
        whole = source._replace(label=None)
        if source.kind != "memory" or whole in self._spans:
            return self.spans(source)
        if self._recalled.get(whole, (None,))[0] is not starts:
            self._recalled[whole] = starts, self._recall(source.number, distinct(starts))
        return self._recalled[whole][1] if source.label is None else self._recalled[whole][1].labelled(source.label)

    def _recall(self, number: int, starts: Ints | None = None) -> Spans:
        _, part, names, language = self.program.memories[number]
        return recall(self.tokens, self.spans(names), part, self.program.languages[language], starts)

    def profiles(self, probes: Sequence[Probe]) -> Profiles | None:
        """The short cut through word types, where it pays."""
        if self.tokens.size < word_types.FEWEST_TOKENS or self.tokens.readings is not None or self._assumes:
            return None
        if self._types is None:
            resources, run_phase = self.resources, self._run_phase  # no cycle, so that the batch is freed at once
            self._types = WordTypes(self.tokens, resources, lambda words: Evidence(resources, words, run_phase).classes)
        return self._types.profiles(probes)

    def _contexts(self, automaton: Automaton, reverse: bool) -> Longs:
        scanner, symbols = self.scan(automaton)
        sentences, size = self.tokens.sentences, self.tokens.size
        if reverse:
            symbols, sentences = symbols[::-1].copy(), size - sentences[::-1]
        beside = np.zeros(size, np.int64)
        beside[:-1] = scanner.starting(symbols, sentences)[1:]
        beside[sentences[1:] - 1] = 0
        return beside[::-1] if reverse else beside

    def scan(self, automaton: Automaton) -> tuple[Scanner, Ints]:
        """The automaton's scanner, and the tokens as its symbols."""
        scanner = self.scanners.get(id(automaton))
        if scanner is None or scanner.over_budget:
            scanner = self.scanners[id(automaton)] = Scanner(automaton)
        if profiles := self.profiles(automaton.probes):
            return scanner, self._symbols_by_profile(scanner, profiles)
        large = self.tokens.size >= word_types.FEWEST_TOKENS and self.tokens.readings is None
        if large and (gate := find_gate(automaton)):
            return scanner, self._symbols_through(gate, scanner)
        return scanner, self._symbols(scanner)

    def _symbols_through(self, gate: Gate, scanner: Scanner) -> Ints:
        """The tokens that the gate stops enter no state, so one of them can stand for all."""
        through = gate.passable.take(self.classes(gate.probe), mode="clip")
        rows = np.append(np.flatnonzero(through), through.argmin())
        found = Evidence(self.resources, self.tokens.words_at(rows), self._run_phase)._symbols(scanner)
        symbols = np.full(self.tokens.size, found[-1], np.int32)
        symbols[rows] = found
        return symbols

    def _symbols(self, scanner: Scanner) -> Ints:
        automaton, readings = scanner.automaton, self.tokens.readings
        classes = np.zeros(
            (self.tokens.size if readings is None else readings[-1], len(automaton.probes) or 1), np.int64
        )
        for number, probe in enumerate(automaton.probes):
            classes[:, number] = self.classes(probe)
        return scanner.alphabet.symbols(classes, readings)

    def _symbols_by_profile(self, scanner: Scanner, profiles: Profiles) -> Ints:
        """A token's key is its profile, with the bits of what its place adds packed after it."""
        plan, rows = profiles.plan, self.tokens.row_bounds()
        keys = np.zeros((self.tokens.size, plan.key_words), np.int64)
        keys[:, 0] = profiles.numbers()
        for number, bit, _ in plan.fields:
            probe = plan.probes[number]
            if probe.kind in ("cover", "lengths"):
                self.mark_spans(probe, self.spans_beyond_words(probe.subject, profiles), keys, rows, bit)
            else:
                keys[:, bit // 64] |= np.left_shift(self.classes(probe), bit % 64, dtype=np.int64)
        return scanner.alphabet.symbols_of_keys(keys, profiles.store, profiles.unpacked)

    def spans_beyond_words(self, source: Source, profiles: Profiles) -> Spans:
        """The spans, of any label, that profiles do not account for."""
        return (
            profiles.types.phrases(source.number)
            if source.kind == "lexicon"
            else self.spans(source._replace(label=None))
        )
