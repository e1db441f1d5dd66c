"""Resolves the names of a grammar.

Each file has a `Scope`, which says what its names stand for. All the files add to one `ProgramBuilder`. Resolving a
name also records it as read, which is how the compiler learns what each phase depends on.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulenerc.compiler import program
from rulenerc.compiler.patterns.formulas import Formula
from rulenerc.compiler.patterns.positions import TooLargeError
from rulenerc.corpus import attributes
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Origin
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, collected_warnings, did_you_mean, error, issue
from rulenerc.syntax import tree
from rulenerc.syntax.layout import MAX_NESTING

INPUT = "input"  # the name of the layer that holds the corpus's own entities

# The sources and the names of attributes that something reads, each with the place of its first use.
Reads = dict[program.SpanSource | str, Location]
# The fields that the spans of a source can have, each with an estimate of its length.
FieldSizes = dict[str, int]

# What other tools call the attributes.
_OTHER_NAMES = {
    "pos": "upos", "cpos": "upos", "category": "upos", "tag": "xpos", "morph": "feats", "dep": "deprel",
    "text": "form", "word": "form", "orth": "form", "string": "form", "head": "parent.form",
    "spaceafter": "misc.SpaceAfter", "misc": "misc.KEY", "parent": "parent.ATTRIBUTE",
}  # fmt: skip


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
    parameters: tuple[str, ...] = ()  # those of a macro


def _passed(argument: Definition) -> Definition | SpanSourceInfo:
    """Return what a parameter stands for. An argument that is a name may be that of a set or a source too."""
    value, scope, _ = argument
    if type(value) is not tree.Name or value.source_name in scope.flags:
        return argument
    found = scope.look_up(value)
    return scope.span_source(value) if isinstance(found, SpanSourceInfo) or value.label is not None else found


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
    warnings: list[Diagnostic] = field(default_factory=list)
    # What the current declaration reads, and what each finished phase, memory and lexicon does.
    reads: Reads = field(default_factory=dict)
    reads_of: dict[program.SpanSource, Reads] = field(default_factory=dict)
    layer_fields: list[FieldSizes] = field(default_factory=list)  # for each finished phase
    entry_fields: dict[int, Collection[str]] = field(default_factory=dict)  # of the lexicons asked about so far

    def add_origin(self, name: str, at: Location) -> int:
        """Register a rule or a line that can produce spans, and return its number."""
        self.origins.append(Origin(name, at.path, at.line))
        return len(self.origins) - 1

    def sources_read_by(self, source: program.SpanSource) -> list[program.SpanSource]:
        """Return the sources that a layer or a memory consults directly."""
        return [read for read in self.reads_of.get(source.unlabelled(), {}) if isinstance(read, program.SpanSource)]

    @contextmanager
    def collecting_errors(self, node: tree.Node) -> Iterator[None]:
        """Record an error and go on, so that one run reports them all.

        A warning without a place gets the node's, and is kept for the program, which issues it whenever it is loaded.
        """
        earlier = len(self.warnings)
        try:
            with collected_warnings() as warnings:
                yield
        except RulenercError as raised:
            self.problems += raised.diagnostics
        except TooLargeError as raised:
            what = f"'{node.name}'" if isinstance(node, tree.Rule | tree.Phase | tree.Let) else "this"
            self.problems.append(Diagnostic(f"{what} needs {raised}", node.at, "simplify it, or split the phase"))
        for warning in warnings:
            if warning.at.path:
                issue(warning)
            # A phase builds its rules' contexts again, which is no reason for a second warning.
            elif all(known.message != warning.message for known in self.warnings[earlier:]):
                self.warnings.append(warning._replace(at=node.at))


@dataclass
class Scope:
    """The names and settings that one grammar file sees."""

    builder: ProgramBuilder
    language: int = 0
    used_language: int = 0  # of the first grammar that it uses and that has one, even if under another name
    first_readings: bool = False
    names: dict[str, Definition | SpanSourceInfo] = field(default_factory=dict)  # layers start with @
    features: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)  # names whose errors have been reported
    flags: frozenset[str] = frozenset(attributes.YES_OR_NO)  # the attributes that no `let` hides so far
    result: SpanSourceInfo | None = None  # the latest layer
    broken_language: bool = False  # whether an error in its language's file has been reported
    expansions: dict[int, Expansion] = field(default_factory=dict)  # by the id of a `let`'s test
    arguments: dict[str, Definition] = field(default_factory=dict)  # in a macro's body, by parameter
    calls: dict[int, tuple[tree.Call, Definition]] = field(default_factory=dict)  # by the id of the call

    def define(self, name: str, meaning: Definition | SpanSourceInfo, at: Location) -> None:
        """Give a name its meaning. It must have no other."""
        if self.names.setdefault(name, meaning) is not meaning:
            raise error(f"'{name.removeprefix('@')}' is already defined", at, "give one of them another name")
        if isinstance(meaning, Definition):
            self.flags -= {name}

    def look_up(self, name: tree.Name, also: tuple[str, ...] = ()) -> Definition | SpanSourceInfo:
        """Return a name's meaning. If it has none, the error may suggest one of `also`."""
        key = name_key(name.name, name.layer)
        if key in self.arguments:
            return _passed(self.arguments[key])
        if key in self.names:
            found = self.names[key]
            return self._called(name, found) if isinstance(name, tree.Call) or self.is_macro(key) else found
        if key in self.broken:
            raise RulenercError
        if key == f"@{INPUT}":
            return SpanSourceInfo(program.SpanSource(program.SourceKind.INPUT), frozenset(), None, any_label=True)
        if name.layer:
            hint = did_you_mean(
                key, filter(lambda known: known[0] == "@", self.names), "a phase can use only the phases before it"
            )
            raise error(f"no layer named '{name.name}'", name.at, hint)
        hint = did_you_mean(
            key, (*self.names, *also), "define it first with 'let' or 'lexicon'; to match a word, put it in quotes"
        )
        raise error(f"undefined name '{key}'", name.at, hint)

    def is_macro(self, name: str) -> bool:
        """Tell whether the name was declared with parameters."""
        found = self.names.get(name)
        return isinstance(found, Definition) and bool(found.parameters)

    def _called(self, call: tree.Name, macro: Definition | SpanSourceInfo) -> Definition:
        """Return a macro's body, in a scope where its parameters stand for the call's arguments."""
        if not (isinstance(macro, Definition) and macro.parameters):
            hint = f"only a macro takes arguments, as in: let {call.name}(X, Y) = X Y"
            raise error(f"'{call.name}' takes no arguments", call.at, hint)
        count = len(macro.parameters)
        if not isinstance(call, tree.Call) or len(call.arguments) != count:
            hint = f"write {call.name}({', '.join(macro.parameters)}), with no space before the parenthesis"
            raise error(f"'{call.name}' takes {count} argument{'s' * (count > 1)}", call.at, hint)
        if id(call) not in self.calls:
            pairs = zip(macro.parameters, call.arguments, strict=True)
            arguments = {parameter: Definition(argument, self) for parameter, argument in pairs}
            flags = macro.scope.flags - arguments.keys()
            bound = replace(macro.scope, flags=flags, arguments=arguments, expansions={}, calls={})
            self.calls[id(call)] = call, Definition(macro.value, bound)
        return self.calls[id(call)][1]

    def span_source(self, name: tree.Name, layer_first: bool = False) -> SpanSourceInfo:
        """Resolve a lexicon, a memory or a layer. With `layer_first`, a layer's `@` may be left out."""
        if layer_first and not name.layer and (name.name not in self.names or f"@{name.name}" in self.names):
            name = tree.Name(name.name, name.label, True, at=name.at)
        found = self.look_up(name)
        if not isinstance(found, SpanSourceInfo):
            raise error(f"'{name.name}' is not a lexicon, a memory or a layer", name.at)
        self.builder.reads.setdefault(found.source.unlabelled(), name.at)
        if name.label is None:
            return found
        if name.label not in found.labels and not found.any_label:
            hint = did_you_mean(
                name.label, found.labels, f"its labels are: {', '.join(sorted(found.labels)) or 'none'}"
            )
            raise error(f"'{name.name}' has no label '{name.label}'", name.at, hint)
        return SpanSourceInfo(found.source._replace(label=name.label), frozenset({name.label}), found.max_length)

    def without_marks(self, value: str, attribute: program.Attribute) -> str:
        """Return a tested value as the attribute has it, which for a lemma is without compound marks."""
        is_lemma = attributes.without_parents(attribute.name) == "lemma"
        return self.builder.languages[attribute.language].without_marks(value) if is_lemma else value

    def has_attribute(self, name: str) -> bool:
        """Tell whether the name is that of an attribute, or of a universal or a declared feature."""
        name = attributes.without_parents(name)
        if attributes.is_attribute(name):
            return True
        return not {name, attributes.feature_name(name)}.isdisjoint(UD_FEATURES | self.features)

    def _unknown_attribute(self, name: str, at: Location) -> RulenercError:
        feature, other = attributes.feature_name(name), _OTHER_NAMES.get(name.lower().rstrip("_"))
        if name.startswith("head."):
            other = name.replace("head", "parent", 1)
        if other:
            hint = f"did you mean '{other}'?"
        elif "." in name:
            hint = "only 'parent' and 'misc' can come before a dot; test a source with [in SOURCE.LABEL]"
        else:
            otherwise = f"if FEATS has it, declare it: features {feature or name}; if MISC has it, write misc.{name}"
            hint = did_you_mean(name, (*UD_FEATURES, *self.features, *attributes.ATTRIBUTES), otherwise)
        return error(f"no {'feature' if feature else 'attribute'} named '{name}'", at, hint)

    def attribute(self, name: str, at: Location) -> program.Attribute:
        """Resolve an attribute of tokens, or a morphological feature."""
        own_name = attributes.without_parents(name)
        if not self.has_attribute(name):
            raise self._unknown_attribute(own_name, at)
        if name.count(attributes.PARENT) > MAX_NESTING:
            raise error(f"nested more than {MAX_NESTING} levels deep", at)
        self.builder.reads.setdefault(name, at)
        self.builder.reads.setdefault(own_name, at)
        if own_name != "gaz":
            return program.Attribute(name, self.language)
        lexicons = {
            key: found.source
            for key, found in self.names.items()
            if isinstance(found, SpanSourceInfo) and found.source.kind is program.SourceKind.LEXICON
        }
        self.builder.reads.update(dict.fromkeys(lexicons.values(), at))
        return program.Attribute(name, lexicons=tuple((key, source.number) for key, source in lexicons.items()))
