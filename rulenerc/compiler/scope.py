"""What the names of one grammar file stand for, and the program that all its files build together."""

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

INPUT = "input"


class SpanSourceInfo(NamedTuple):
    """A source of spans, with what is known about them before any corpus is read."""

    source: program.SpanSource
    labels: frozenset[str]
    longest: int | None  # None if its spans never overlap
    any_label: bool = False  # whether it may have the input's labels too


class Definition(NamedTuple):
    """A `let` is read where it was written, whichever file uses it."""

    value: tree.Pattern | tree.ValueSet
    scope: Scope


class Expansion(NamedTuple):
    """A `let` of one bracket, lowered: what it reads, and what it counts toward the limits."""

    formula: Formula
    reads: dict[program.SpanSource | str, Location]
    steps: int
    depth: int


@dataclass
class Assembly:
    phases: list[program.Phase] = field(default_factory=list)
    lexicons: list[program.LexiconUse] = field(default_factory=list)
    memories: list[program.Memory] = field(default_factory=list)
    languages: list[Language] = field(default_factory=lambda: [Language()])
    origins: list[Origin] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    # What the declaration in hand reads; kept for each phase and memory, to tell what the result depends on.
    reads: dict[program.SpanSource | str, Location] = field(default_factory=dict)
    reads_of: dict[program.SpanSource, dict[program.SpanSource | str, Location]] = field(default_factory=dict)

    def origin(self, name: str, at: Location) -> int:
        self.origins.append(Origin(name, at.path, at.line))
        return len(self.origins) - 1

    @contextmanager
    def collecting_errors(self, node: tree.Node) -> Iterator[None]:
        """Records an error and goes on, so that one run reports them all."""
        try:
            yield
        except RulenercError as raised:
            self.problems += raised.diagnostics
        except TooLargeError as raised:
            what = f"'{node.name}'" if isinstance(node, tree.Rule | tree.Phase | tree.Let) else "this"
            self.problems.append(Diagnostic(f"{what} needs {raised}", node.at, "simplify it, or split the phase"))


@dataclass
class Scope:
    assembly: Assembly
    language: int = 0
    first_readings: bool = False
    names: dict[str, Definition | SpanSourceInfo] = field(default_factory=dict)  # layers start with @
    features: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)  # names whose errors have been reported
    flags: frozenset[str] = frozenset(attributes.YES_OR_NO)  # the attributes that no `let` hides so far
    result: SpanSourceInfo | None = None
    expansions: dict[int, Expansion] = field(default_factory=dict)  # by the id of a `let`'s test

    def define(self, name: str, meaning: Definition | SpanSourceInfo, at: Location) -> None:
        if self.names.setdefault(name, meaning) is not meaning:
            raise error(f"'{name.removeprefix('@')}' is already defined", at, "give one of them another name")
        if isinstance(meaning, Definition):
            self.flags -= {name}

    def look_up(self, name: tree.Name, also: tuple[str, ...] = ()) -> Definition | SpanSourceInfo:
        key = "@" * name.layer + name.name
        if key in self.names:
            return self.names[key]
        if key in self.broken:
            raise RulenercError
        if key == f"@{INPUT}":
            return SpanSourceInfo(program.SpanSource(INPUT), frozenset(), None, any_label=True)
        if name.layer:
            hint = did_you_mean(
                key, filter(lambda known: known[0] == "@", self.names), "a phase sees only earlier ones"
            )
            raise error(f"no layer named '{name.name}'", name.at, hint)
        hint = did_you_mean(key, (*self.names, *also), "declare it first, with 'let' or 'lexicon'; quote a form")
        raise error(f"nothing is named '{key}'", name.at, hint)

    def supply(self, name: tree.Name, layer_first: bool = False) -> SpanSourceInfo:
        """With `layer_first`, the `@` may be left out."""
        if layer_first and not name.layer and (name.name not in self.names or f"@{name.name}" in self.names):
            name = tree.Name(name.name, name.label, True, at=name.at)
        found = self.look_up(name)
        if not isinstance(found, SpanSourceInfo):
            raise error(f"'{name.name}' is not a lexicon, a memory or a layer", name.at)
        self.assembly.reads.setdefault(found.source, name.at)
        if name.label is None:
            return found
        if name.label not in found.labels and not found.any_label:
            hint = did_you_mean(
                name.label, found.labels, f"its labels are: {', '.join(sorted(found.labels)) or 'none'}"
            )
            raise error(f"'{name.name}' has no label '{name.label}'", name.at, hint)
        return SpanSourceInfo(found.source._replace(label=name.label), frozenset({name.label}), found.longest)

    def attribute(self, name: str, at: Location) -> program.Attribute:
        if not attributes.is_attribute(name):
            feature, known = attributes.feature_name(name), attributes.UD_FEATURES | self.features
            if feature not in known and name not in known:
                otherwise = f"if the corpus has it, declare it: features {feature or name}"
                hint = did_you_mean(name, (*known, *attributes.NAMES, "prefix3", "suffix3"), otherwise)
                raise error(f"no {'feature' if feature else 'attribute'} named '{name}'", at, hint)
        self.assembly.reads.setdefault(name, at)
        if name != "gaz":
            return program.Attribute(name, self.language)
        lexicons = {
            key: found.source
            for key, found in self.names.items()
            if isinstance(found, SpanSourceInfo) and found.source.kind == "lexicon"
        }
        self.assembly.reads.update(dict.fromkeys(lexicons.values(), at))
        return program.Attribute(name, lexicons=tuple((key, source.number) for key, source in lexicons.items()))
