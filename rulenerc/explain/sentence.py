"""What explanations are made of, and one sentence as the matcher saw it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.compiler.program import Attribute, Automaton, SpanSource
from rulenerc.compiler.sources import Sources
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import NOWHERE, Location
from rulenerc.engine.context import BatchContext
from rulenerc.engine.encode.pack import packed_tokens
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.patterns.scanner import Scanner
from rulenerc.files import decode, read_bytes
from rulenerc.lexicon.entries import EntryLines

_LONGEST_CODE = 200


class Reason(NamedTuple):
    """One line of an explanation: `code` quotes the grammar, and `text` says what became of it."""

    code: str = ""
    text: str = ""
    holds: bool | None = None
    at: Location = NOWHERE
    details: tuple[Reason, ...] = ()
    folded: bool = False  # whether the details are shown only on request


class Dependency(NamedTuple):
    """A span of a layer that another one rests on."""

    phase: int
    start: int
    end: int
    label: str


class SentenceView:
    """Positions count the tokens of the sentence's document."""

    def __init__(self, sources: Sources, evidence: BatchContext, sentence: int) -> None:
        self.sources, self.evidence, self.tokens = sources, evidence, evidence.tokens
        self.first, self.last = map(int, self.tokens.sentences[sentence : sentence + 2])
        self.leads: list[Dependency] = []
        self._rows = self.tokens.row_bounds()
        self._forms = self.tokens.first_readings("form")

    def words(self, start: int, end: int, label: str = "") -> str:
        text = " ".join(self._forms.at(slice(*sorted((start, end)))).texts())
        return f"[{text}]{label}" if label else f"“{text}”"

    def readings(self, token: int) -> range:
        """Counted from the sentence's first."""
        return range(self._rows[token] - self._rows[self.first], self._rows[token + 1] - self._rows[self.first])

    def value(self, attribute: Attribute, reading: int) -> str:
        row = self._rows[self.first] + reading
        return self.evidence.attribute(attribute).at(slice(row, row + 1)).texts()[0]

    def analysis(self, reading: int) -> str:
        lemma, *tags = (self.value(Attribute(name), reading) for name in ("lemma", "upos", "xpos", "feats"))
        return " ".join(([] if lemma == EMPTY else [f"lemma={lemma}"]) + [tag for tag in tags if tag != EMPTY])

    def scan(self, automaton: Automaton, each_reading: bool = False) -> tuple[Scanner, Ints]:
        """Of this sentence alone. With `each_reading`, every reading is a symbol of its own."""
        bounds, wanted = self._rows[self.first : self.last + 1], np.zeros(self.tokens.size, np.bool_)
        wanted[self.first : self.last] = True
        layout = RowLayout(automaton.probes, self.evidence.resources)
        scanner, packed = Scanner(automaton, layout), packed_tokens(self.evidence, layout, wanted).matrix
        single = each_reading or self.tokens.readings is None
        return scanner, scanner.alphabet.symbols(packed, None if single else bounds - bounds[0])

    def overlapping(self, source: SpanSource, start: int, end: int) -> Spans:
        return overlapping(self.evidence.spans(source), start, end)

    def listed(self, spans: Spans) -> str:
        return ", ".join(dict.fromkeys(self.words(*triple) for triple in spans.triples()))

    def name_of(self, source: SpanSource) -> str:
        program = self.sources.program
        if source.kind == "lexicon":
            name = program.lexicons[source.number].declared.name
        elif source.kind == "memory":
            name = program.memories[source.number].name
        else:
            name = f"@{program.phases[source.number].name}" if source.kind == "layer" else "@input"
        return name if source.label is None else f"{name}.{source.label}"

    def provenance(self, source: SpanSource, spans: Spans, follow: bool = False) -> list[Reason]:
        """Where these spans of a source come from. With `follow`, those of a layer become leads."""
        found = []
        for (start, end, label), origin in zip(spans.triples(), spans.origin.tolist(), strict=True):
            if source.kind == "lexicon":
                entry, at = self._entry(source, origin)
                found.append(Reason(self.name_of(source), f"has the entry “{' '.join(entry.split())}”", at=at))
            elif source.kind == "memory":
                found.append(Reason(self.name_of(source), f"recalls {self._recalled(source, start, end, label)}"))
            else:
                found.append(Reason(self.name_of(source), f"has {self.words(start, end, label)}"))
                if follow and source.kind == "layer":
                    self.leads.append(Dependency(source.number, start, end, label))
        return list(dict.fromkeys(found))

    def _entry(self, source: SpanSource, number: int) -> tuple[str, Location]:
        declared = self.sources.program.lexicons[source.number].declared
        if declared.entries:
            return declared.entries[number], declared.at
        for path in declared.paths:
            entries = _entry_lines(path, self.evidence.resources.lexicons[source.number].key)
            if number < len(entries):
                return entries[number][1], Location(path, entries[number][0])
            number -= len(entries)
        return "?", declared.at  # the file has shrunk since it was compiled

    def _recalled(self, source: SpanSource, start: int, end: int, label: str) -> str:
        names = self.evidence.spans(self.sources.program.memories[source.number].source)
        numbered = names._replace(origin=np.arange(names.size, dtype=np.int32))
        mentions = bounded(self.evidence.recall(source.number, numbered), start, end)
        name = names.at(mentions.labelled(label).origin[:1])
        distance = int(np.subtract(*self.tokens.sentence_of()[[name.start[0], start]]))
        sentences = f"{abs(distance)} sentence{'s' * (abs(distance) > 1)} {'earlier' if distance < 0 else 'later'}"
        return f"{self.listed(name)}, {sentences if distance else 'in this sentence'}"


@lru_cache(maxsize=16)
def _entry_lines(path: str, version: str) -> EntryLines:
    return EntryLines(decode(read_bytes(path), path))


def overlapping(spans: Spans, start: int, end: int) -> Spans:
    return spans.at((spans.start < end) & (spans.end > start))


def bounded(spans: Spans, start: int, end: int) -> Spans:
    return spans.at((spans.start == start) & (spans.end == end))


def fold(text: str, reasons: Iterable[Reason]) -> list[Reason]:
    """A line that stands for the reasons, if there are any. `text` may have a place for their number."""
    details = tuple(reasons)
    return [Reason(text=text.format(len(details)), details=details, folded=True)] if details else []


def shortened(code: str) -> str:
    return code if len(code) <= _LONGEST_CODE else code[: _LONGEST_CODE - 1] + "…"
