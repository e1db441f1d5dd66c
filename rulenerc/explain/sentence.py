"""One sentence as a phase saw it: its words, its readings, and the spans that each source has in it."""

from __future__ import annotations

from typing import NamedTuple

from rulenerc.compiler.program import Attribute, Program, SourceKind, SpanSource
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.spans import Spans
from rulenerc.engine.inspection import Inspector
from rulenerc.explain.reason import Reason


class Dependency(NamedTuple):
    """A span of a phase's layer that an explanation relied on, and that must therefore be explained in its turn."""

    phase: int
    start: int
    end: int
    label: str


class SentenceView:
    """Describes the tokens from `first` up to `last`, which are numbered within the sentence's document.

    `dependencies` is a queue that the views of all phases share. `provenance` appends to it.
    """

    def __init__(self, program: Program, inspector: Inspector, sentence: int, dependencies: list[Dependency]) -> None:
        self.inspector, self.tokens, self.dependencies = inspector, inspector.tokens, dependencies
        self.first, self.last = map(int, self.tokens.sentences[sentence : sentence + 2])
        self._program = program
        self._reading_offsets = self.tokens.row_bounds()
        self._forms = self.tokens.first_readings("form")
        self._values: dict[Attribute, list[str]] = {}

    def words(self, start: int, end: int, label: str = "") -> str:
        """Quote the words between two positions, given in either order, as “Ana Ruiz” or [Ana Ruiz]PER."""
        return quoted(" ".join(self._forms.at(slice(*sorted((start, end)))).texts()), label)

    def listed(self, spans: Spans) -> str:
        """Quote each of the spans once, with commas between them."""
        return ", ".join(dict.fromkeys(self.words(*triple) for triple in spans.triples()))

    def readings(self, token: int) -> range:
        """Return the rows of a token's readings."""
        return range(self._reading_offsets[token], self._reading_offsets[token + 1])

    def value(self, attribute: Attribute, reading: int) -> str:
        """Return an attribute's value in one of the sentence's readings."""
        first, end = self._reading_offsets[self.first], self._reading_offsets[self.last]
        if attribute not in self._values:
            self._values[attribute] = self.inspector.attribute(attribute).at(slice(first, end)).texts()
        return self._values[attribute][reading - int(first)]

    def analysis(self, reading: int) -> str:
        """Describe a reading by the columns that it has, as in "lemma=run VERB Tense=Past"."""
        lemma, *tags = (self.value(Attribute(name), reading) for name in ("lemma", "upos", "xpos", "feats"))
        parts = [] if lemma == EMPTY else [f"lemma={lemma}"]
        return " ".join(parts + [tag for tag in tags if tag != EMPTY])

    def overlapping(self, source: SpanSource, start: int, end: int) -> Spans:
        """Return the spans of a source that overlap these words."""
        return overlapping(self.inspector.spans(source), start, end)

    def with_bounds(self, source: SpanSource, start: int, end: int) -> Spans:
        """Return the spans of a source that have exactly these words."""
        return with_bounds(self.inspector.spans(source), start, end)

    def provenance(self, source: SpanSource, spans: Spans, follow: bool = False) -> list[Reason]:
        """Say where these spans of a source come from. With `follow`, those of a layer become dependencies."""
        name, found = self._name_of(source), []
        for (start, end, label), origin in zip(spans.triples(), spans.origin.tolist(), strict=True):
            if source.kind is SourceKind.LEXICON:
                entry, at = self.inspector.entry_source(source, origin)
                found.append(Reason(name, f"has the entry “{' '.join(entry.split())}”", at=at))
            elif source.kind is SourceKind.MEMORY:
                found.append(Reason(name, f"remembers {self._recalled(source, start, end, label)}"))
            else:
                found.append(Reason(name, f"has {self.words(start, end, label)}"))
                if follow and source.kind is SourceKind.LAYER:
                    self.dependencies.append(Dependency(source.number, start, end, label))
        return list(dict.fromkeys(found))

    def _name_of(self, source: SpanSource) -> str:
        if source.kind is SourceKind.LEXICON:
            name = self._program.lexicons[source.number].declared.name
        elif source.kind is SourceKind.MEMORY:
            name = self._program.memories[source.number].name
        else:
            name = f"@{self._program.phases[source.number].name}" if source.kind is SourceKind.LAYER else "@input"
        return name if source.label is None else f"{name}.{source.label}"

    def _recalled(self, memory: SpanSource, start: int, end: int, label: str) -> str:
        name, sentence_of = self.inspector.recalled_name(memory, start, end, label), self.tokens.sentence_of()
        distance = int(sentence_of[name.start[0]] - sentence_of[start])
        if not distance:
            return f"{self.listed(name)}, in this sentence"
        unit = "sentence" if abs(distance) == 1 else "sentences"
        return f"{self.listed(name)}, {abs(distance)} {unit} {'earlier' if distance < 0 else 'later'}"


def quoted(text: str, label: str = "") -> str:
    """Show words as [Ana Ruiz]PER, or as “Ana Ruiz” if they have no label."""
    return f"[{text}]{label}" if label else f"“{text}”"


def overlapping(spans: Spans, start: int, end: int) -> Spans:
    """Return the spans that share a token with these boundaries."""
    return spans.at((spans.start < end) & (spans.end > start))


def with_bounds(spans: Spans, start: int, end: int) -> Spans:
    """Return the spans that have exactly these boundaries."""
    return spans.at((spans.start == start) & (spans.end == end))
