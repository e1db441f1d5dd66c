"""Resolves the names of a grammar.

Each file has a `Scope`, which says what its names stand for. All the files add to one `ProgramBuilder`. Resolving a
name also records it as read, which is how the compiler learns what each phase depends on.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from rulenerc.compiler import program
from rulenerc.compiler.patterns.formulas import Formula
from rulenerc.compiler.patterns.positions import TooLargeError
from rulenerc.corpus import attributes
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Origin
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, did_you_mean, error
from rulenerc.syntax import tree

INPUT = "input"  # the name of the layer that holds the corpus's own entities

# The sources and the names of attributes that something reads, each with the place of its first use.
Reads = dict[program.SpanSource | str, Location]


def dependencies(reads: Reads) -> tuple[program.SpanSource, ...]:
    """Return the layers and memories among what was read."""
    kinds = (program.SourceKind.LAYER, program.SourceKind.MEMORY)
    return tuple(read for read in reads if isinstance(read, program.SpanSource) and read.kind in kinds)


def name_key(name: str, is_layer: bool) -> str:
    """Return a name as `Scope.names` has it."""
    return f"@{name}" if is_layer else name


class SpanSourceInfo(NamedTuple):
    """A source of spans, with what is known about them before any corpus is read."""

    source: program.SpanSource
    labels: frozenset[str]
    max_length: int | None  # None if its spans never overlap, and so may have any length
    any_label: bool = False  # whether it may have the input's labels too


class Definition(NamedTuple):
    """A `let`, with the scope in which it was written. Its names are resolved there, whichever file uses it."""

    value: tree.Pattern | tree.ValueSet
    scope: Scope


class Expansion(NamedTuple):
    """A `let` of one bracket, lowered: what it reads, and what it counts toward the limits."""

    formula: Formula
    reads: Reads
    steps: int
    depth: int


@dataclass
class ProgramBuilder:
    """The parts of the program so far, and the errors found."""

    phases: list[program.Phase] = field(default_factory=list)
    lexicons: list[program.LexiconUse] = field(default_factory=list)
    memories: list[program.Memory] = field(default_factory=list)
    languages: list[Language] = field(default_factory=lambda: [Language()])
    origins: list[Origin] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    # What the current declaration reads, and what each finished phase, memory and lexicon does.
    reads: Reads = field(default_factory=dict)
    reads_of: dict[program.SpanSource, Reads] = field(default_factory=dict)

    def add_origin(self, name: str, at: Location) -> int:
        """Register a rule or a line that can produce spans, and return its number."""
        self.origins.append(Origin(name, at.path, at.line))
        return len(self.origins) - 1

    def sources_read_by(self, source: program.SpanSource) -> list[program.SpanSource]:
        """Return the sources that a layer or a memory consults directly."""
        return [read for read in self.reads_of.get(source.unlabelled(), {}) if isinstance(read, program.SpanSource)]

    @contextmanager
    def collecting_errors(self, node: tree.Node) -> Iterator[None]:
        """Record an error and go on, so that one run reports them all."""
        try:
            yield
        except RulenercError as raised:
            self.problems += raised.diagnostics
        except TooLargeError as raised:
            what = f"'{node.name}'" if isinstance(node, tree.Rule | tree.Phase | tree.Let) else "this"
            self.problems.append(Diagnostic(f"{what} needs {raised}", node.at, "simplify it, or split the phase"))


@dataclass
class Scope:
    """The names and settings that one grammar file sees."""

    builder: ProgramBuilder
    language: int = 0
    first_readings: bool = False
    names: dict[str, Definition | SpanSourceInfo] = field(default_factory=dict)  # layers start with @
    features: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)  # names whose errors have been reported
    flags: frozenset[str] = frozenset(attributes.YES_OR_NO)  # the attributes that no `let` hides so far
    result: SpanSourceInfo | None = None  # the latest layer
    broken_language: bool = False  # whether an error in its language's file has been reported
    expansions: dict[int, Expansion] = field(default_factory=dict)  # by the id of a `let`'s test

    def define(self, name: str, meaning: Definition | SpanSourceInfo, at: Location) -> None:
        """Give a name its meaning. It must have no other."""
        if self.names.setdefault(name, meaning) is not meaning:
            raise error(f"'{name.removeprefix('@')}' is already defined", at, "give one of them another name")
        if isinstance(meaning, Definition):
            self.flags -= {name}

    def look_up(self, name: tree.Name, also: tuple[str, ...] = ()) -> Definition | SpanSourceInfo:
        """Return a name's meaning. If it has none, the error may suggest one of `also`."""
        key = name_key(name.name, name.layer)
        if key in self.names:
            return self.names[key]
        if key in self.broken:
            raise RulenercError
        if key == f"@{INPUT}":
            return SpanSourceInfo(program.SpanSource(program.SourceKind.INPUT), frozenset(), None, any_label=True)
        if name.layer:
            hint = did_you_mean(
                key, filter(lambda known: known[0] == "@", self.names), "a phase sees only earlier ones"
            )
            raise error(f"no layer named '{name.name}'", name.at, hint)
        hint = did_you_mean(key, (*self.names, *also), "declare it first, with 'let' or 'lexicon'; quote a form")
        raise error(f"nothing is named '{key}'", name.at, hint)

    def span_source(self, name: tree.Name, layer_first: bool = False) -> SpanSourceInfo:
        """Resolve a lexicon, a memory or a layer. With `layer_first`, a layer's `@` may be left out."""
        if layer_first and not name.layer and (name.name not in self.names or f"@{name.name}" in self.names):
            name = tree.Name(name.name, name.label, True, at=name.at)
        found = self.look_up(name)
        if not isinstance(found, SpanSourceInfo):
            raise error(f"'{name.name}' is not a lexicon, a memory or a layer", name.at)
        self.builder.reads.setdefault(found.source, name.at)
        if name.label is None:
            return found
        if name.label not in found.labels and not found.any_label:
            hint = did_you_mean(
                name.label, found.labels, f"its labels are: {', '.join(sorted(found.labels)) or 'none'}"
            )
            raise error(f"'{name.name}' has no label '{name.label}'", name.at, hint)
        return SpanSourceInfo(found.source._replace(label=name.label), frozenset({name.label}), found.max_length)

    def attribute(self, name: str, at: Location) -> program.Attribute:
        """Resolve an attribute of tokens, or a morphological feature."""
        if not attributes.is_attribute(name):
            feature, known = attributes.feature_name(name), attributes.UD_FEATURES | self.features
            if feature not in known and name not in known:
                otherwise = f"if the corpus has it, declare it: features {feature or name}"
                hint = did_you_mean(name, (*known, *attributes.ATTRIBUTES), otherwise)
                raise error(f"no {'feature' if feature else 'attribute'} named '{name}'", at, hint)
        self.builder.reads.setdefault(name, at)
        if name != "gaz":
            return program.Attribute(name, self.language)
        lexicons = {
            key: found.source
            for key, found in self.names.items()
            if isinstance(found, SpanSourceInfo) and found.source.kind is program.SourceKind.LEXICON
        }
        self.builder.reads.update(dict.fromkeys(lexicons.values(), at))
        return program.Attribute(name, lexicons=tuple((key, source.number) for key, source in lexicons.items()))
