"""Everything that a phase can ask about a batch of tokens, worked out on demand and only once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.compiler import program
from rulenerc.compiler.program import Attribute, Automaton, Probe, Program, Source
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import Column, Judge, ShortColumn, Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import error
from rulenerc.lexicon.index import Lexicon, load_lexicon
from rulenerc.lexicon.memory import recall
from rulenerc.match.scanner import Scanner
from rulenerc.match.values import JUDGES
from rulenerc.native.kernel import Ints, Longs

_MOST_WAITING_PHASES = 20


class Resources:
    """What outlives a batch: lexicons and judges, which threads share, and scanners, which they borrow."""

    def __init__(self, compiled: Program) -> None:
        self.program = compiled
        self.lexicons: list[Lexicon] = [
            load_lexicon(use.declared, compiled.languages[use.language]) for use in compiled.lexicons
        ]
        self.idle_scanners: list[dict[int, Scanner]] = []
        self.plans: dict[int, Any] = {}
        self._judges: dict[str, Judge] = {}

    def judged(self, probe: Probe, column: Column | ShortColumn) -> Ints:
        if probe.key not in self._judges:
            self._judges[probe.key] = JUDGES[probe.kind](probe)
        return column.judged(probe.key, self._judges[probe.key])


class Evidence:
    def __init__(self, resources: Resources, tokens: Tokens, run_phase: Callable[[Evidence, int], Spans]) -> None:
        self.resources, self.program, self.tokens = resources, resources.program, tokens
        self.scanners: dict[int, Scanner] = {}
        self._run_phase = run_phase
        self._waiting_phases = 0
        self._spans: dict[Source, Spans] = {}
        self._attributes: dict[tuple[str, int, int], Column | ShortColumn] = {}
        self._marks: dict[tuple[str, Source | None], NDArray[Any]] = {}

    def spans(self, source: Source) -> Spans:
        """Sorted by their bounds."""
        if source not in self._spans:
            self._spans[source] = self._find(source)
        return self._spans[source]

    def assume(self, source: Source, spans: Spans) -> None:
        """Takes these for the source's spans, as learners do for what they hold back."""
        self._spans[source] = spans

    def _find(self, source: Source) -> Spans:
        if source.label is not None:
            return self.spans(source._replace(label=None)).labelled(source.label)
        if source.kind == "layer":
            return self._layer(source.number)
        if source.kind == "lexicon":
            return self.resources.lexicons[source.number].find(self.tokens)
        if source.kind == "memory":
            _, part, names, language = self.program.memories[source.number]
            return recall(self.tokens, self.spans(names), part, self.program.languages[language])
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
        key = name, language, id(lexicons) if lexicons else 0
        if key not in self._attributes:
            if name == "gaz":
                found = {lexicon: self.spans(Source("lexicon", number)) for lexicon, number in lexicons}
                return attributes.gazetteer_tags(self.tokens, found)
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
        marks = np.zeros(self.tokens.size, np.int64 if probe.kind == "lengths" else np.int8)
        if probe.kind == "edge":
            marks[self.tokens.sentences[:-1]] = 1 << program.FIRST_TOKEN
            marks[self.tokens.sentences[1:] - 1] |= 1 << program.LAST_TOKEN
        elif not (spans := self.spans(probe.subject)).size:
            pass
        elif probe.kind == "cover":
            marks = spans.cover(self.tokens.size).view(np.int8)
            marks[spans.start] |= 1 << program.STARTS
            marks[spans.end - 1] |= 1 << program.ENDS
        else:
            sizes = (spans.end - spans.start).astype(np.int64)
            if sizes.max() > program.LONGEST_WHOLE_SPAN:
                name = self.program.phases[probe.subject.number].name
                message = f"@{name} may overlap, so a pattern cannot match its span of {sizes.max():,} words"
                raise error(
                    message, hint=f"the limit is {program.LONGEST_WHOLE_SPAN}; bound repeats, as in name{{1,20}}"
                )
            np.bitwise_or.at(marks, spans.start, 1 << (sizes - 1))
        return marks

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
        readings = self.tokens.readings
        classes = np.zeros(
            (self.tokens.size if readings is None else readings[-1], len(automaton.probes) or 1), np.int64
        )
        for number, probe in enumerate(automaton.probes):
            classes[:, number] = self.classes(probe)
        return scanner, scanner.alphabet.symbols(classes, readings)
