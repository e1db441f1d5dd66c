"""Compiles the fields of a rule's outcomes, and works out which fields each source's spans can have.

A value becomes a list of pieces. The template `"{y}-{m.number:02}"` has three: the text of the capture `y`, a hyphen,
and the field `number` of the entry that `m` matched, with the format `02`.

A template may copy a field that an earlier template made, so values could double in length with each phase. The
length of each field is therefore estimated here, and bounded.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from rulenerc.compiler import program
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.lower import comparison
from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.compiler.scope import FieldSizes, ProgramBuilder, Scope
from rulenerc.corpus.result import BASE, LINK_FIELDS, REFERS_TO, TABLE_COLUMNS
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.lexicon.index import load_lexicon
from rulenerc.syntax import tree

MAX_FIELD_LENGTH = 10_000
ANY_FIELD = ""  # among the fields of a source that may have those of the input, which are not known
_REFERENCE_LENGTH = 10  # what a value from the text or a lexicon counts toward the limit
_FORMAT = r"/(?:[^/\\]|\\.)*/|[^:{}/]*"
_PIECE = re.compile(
    rf"(?P<text>(?:[^{{}}]|\{{\{{|\}}\}})+)"
    rf"|\{{\s*(?P<capture>[\w-]+)(?:\.(?P<name>[^:{{}}]+?))?\s*(?P<formats>(?::(?:{_FORMAT}))*)\}}"
)


class Captured(NamedTuple):
    """A capture's number in its rule, and the sources whose spans it can hold."""

    number: int
    sources: list[SpanSource]


def fields_of(source: SpanSource, builder: ProgramBuilder) -> FieldSizes:
    """Return the fields that a source's spans carry. A lexicon's `id` and `name` reach entities in another way."""
    while source.kind is SourceKind.MEMORY:
        source = builder.memories[source.number].source
    if source.kind is SourceKind.LEXICON:
        names = (name for name in _entry_fields(source, builder) if name not in (*TABLE_COLUMNS, *LINK_FIELDS))
        return dict.fromkeys(names, _REFERENCE_LENGTH)
    return {ANY_FIELD: _REFERENCE_LENGTH} if source.kind is SourceKind.INPUT else builder.layer_fields[source.number]


def _entry_fields(lexicon: SpanSource, builder: ProgramBuilder) -> Collection[str]:
    if lexicon.number not in builder.entry_fields:
        declared, language = builder.lexicons[lexicon.number]
        builder.entry_fields[lexicon.number] = load_lexicon(declared, builder.languages[language]).field_names
    return builder.entry_fields[lexicon.number]


def layer_fields(phase: program.Phase, builder: ProgramBuilder) -> FieldSizes:
    """Return the fields that a phase gives its spans, and those that it passes on."""
    given: list[FieldSizes] = []
    if isinstance(phase, program.RulePhase):
        outcomes = [outcome for rule in sorted(phase.rules, key=lambda rule: rule.origin) for outcome in rule.outcomes]
        passed = [keep.source for keep in phase.keeps]
        passed += [source for outcome in outcomes if outcome.fields is None for source in outcome.matched]
        given = [{field.name: _length(field, builder)} for outcome in outcomes for field in outcome.fields or ()]
    elif isinstance(phase, program.DecisionPhase):
        passed = [] if phase.over is None else [phase.over]
    else:
        passed = [voter.source for ballot in (phase.boundaries, phase.types) if ballot for voter in ballot.voters]
    sizes: FieldSizes = {}
    for fields in (*(fields_of(source, builder) for source in dict.fromkeys(passed)), *given):
        sizes.update({name: max(size, sizes.get(name, 0)) for name, size in fields.items()})
    return sizes


def _length(field: program.Field, builder: ProgramBuilder) -> int:
    def of_reference(reference: program.Reference) -> int:
        copied = (fields_of(source, builder).get(reference.name or "", 0) for source in reference.sources)
        return max(_REFERENCE_LENGTH, *copied, 0)

    return sum(len(piece) if isinstance(piece, str) else of_reference(piece) for piece in field.pieces)


def sources_within(pattern: expressions.Pattern, parts: Collection[int]) -> list[SpanSource]:
    """Return the sources whose whole spans these parts of a pattern can take, from the left."""
    match pattern:
        case expressions.WholeSpan(source, _, part):
            return [source] if part in parts else []
        case expressions.Product(left, right, negated, _):
            inner = [left] if negated else [left, right]
        case expressions.Concatenation(listed) | expressions.Union(listed):
            inner = list(listed)
        case expressions.Repetition(repeated):
            inner = [repeated]
        case _:
            inner = []
    return list(dict.fromkeys(source for each in inner for source in sources_within(each, parts)))


def sole_sources(pattern: expressions.Pattern, parts: Collection[int] | None = None) -> tuple[list[SpanSource], bool]:
    """Return the sources of which one span can be all that a pattern, or these parts of it, take.

    The second value tells whether they can take nothing. `title? people` gives `people`, and `people "Jr."` none.
    """
    match pattern:
        case expressions.OneToken() | expressions.WholeSpan() | expressions.Product() if (
            parts is not None and pattern.part not in parts
        ):
            return [], True
        case expressions.WholeSpan(source):
            return [source], False
        case expressions.Product(left, right, negated):
            sides = [sole_sources(side) for side in ([left] if negated else [left, right])]
            return [source for sources, _ in sides for source in sources], all(empty for _, empty in sides)
        case expressions.Repetition(repeated, minimum):
            sources, empty = sole_sources(repeated, parts)
            return sources if minimum < 2 or empty else [], empty or not minimum
        case expressions.Union(listed):
            found = [sole_sources(each, parts) for each in listed]
            return [source for sources, _ in found for source in sources], any(empty for _, empty in found)
        case expressions.Concatenation(listed):
            found = [sole_sources(each, parts) for each in listed]
            required = [sources for sources, empty in found if not empty]
            if required:
                return required[0] if len(required) == 1 else [], False
            return [source for sources, _ in found for source in sources], True
    return [], isinstance(pattern, expressions.Anchor)


class FieldCompiler:
    """Compiles the fields of one rule. `capture` resolves the name of one of its captures."""

    def __init__(self, scope: Scope, capture: Callable[[str, Location], Captured]) -> None:
        self._scope, self._capture = scope, capture

    def compiled(self, fields: Iterable[tree.Field]) -> tuple[program.Field, ...]:
        """Return the fields of one outcome."""
        done: dict[str, program.Field] = {}
        for field in fields:
            if field.name in TABLE_COLUMNS:
                hint = f"give the field another name; the reserved names are {', '.join(TABLE_COLUMNS)}"
                raise error(f"'{field.name}' is a column of the entity table, so it cannot be a field", field.at, hint)
            if field.name in done:
                raise error(f"the field '{field.name}' is given twice", field.at)
            if not field.name.strip():
                raise error("a field needs a name", field.at)
            value = field.value
            pieces = self._template(value) if isinstance(value, tree.Template) else [self._reference(value, ())]
            done[field.name] = program.Field(field.name, tuple(pieces), self._scope.language, value.at)
            if _length(done[field.name], self._scope.builder) > MAX_FIELD_LENGTH:
                message = f"the field '{field.name}' can be longer than {MAX_FIELD_LENGTH:,} characters"
                raise error(
                    message,
                    value.at,
                    f"a reference counts as {_REFERENCE_LENGTH} characters, "
                    "or as the length of the field that it copies",
                )
        return tuple(done.values())

    def _template(self, template: tree.Template) -> Iterator[str | program.Reference]:
        text, offset = template.text, 0
        if len(text) > MAX_FIELD_LENGTH:
            raise error(f"this template is longer than {MAX_FIELD_LENGTH:,} characters", template.at)
        while offset < len(text):
            piece = _PIECE.match(text, offset)
            at = _within(template, offset, piece.end() if piece else offset + 1)
            if piece is None:
                hint = "write {capture}, {capture.name} or {capture.name:format}, and {{ or }} for a brace itself"
                raise error("this brace is not part of a valid reference", at, hint)
            if piece["text"]:
                yield piece["text"].replace("{{", "{").replace("}}", "}")
            else:
                formats = tuple(re.findall(f":({_FORMAT})", piece["formats"]))
                yield self._reference(tree.Reference(piece["capture"], piece["name"], at=at), formats)
            offset = piece.end()

    def _reference(self, node: tree.Reference, formats: tuple[str, ...]) -> program.Reference:
        for format in formats:
            self._check_format(format, node.at)
        (number, sources), name = self._capture(node.capture, node.at), node.name
        if name is None or name == "text":
            return program.Reference(number, None, (), None, formats)
        known = {source: self._known_names(source, name) for source in sources}
        giving = tuple(source for source, names in known.items() if name in names or ANY_FIELD in names)
        if name == BASE:
            return program.Reference(number, name, tuple(sources), None, formats)
        if not giving and (sources and not self._scope.has_attribute(name)):
            names = sorted({name for names in known.values() for name in names} | {BASE})
            hint = did_you_mean(name, names, f"it has {', '.join(names)}, and the attributes of its last token")
            raise error(f"'{node.capture}' has no field or attribute named '{name}'", node.at, hint)
        if giving and not self._scope.has_attribute(name):
            return program.Reference(number, name, giving, None, formats)
        reads = self._scope.builder.reads
        if any(name in names for names in known.values()):  # a corpus then need not have the attribute's column
            self._scope.builder.reads = {}
        attribute, self._scope.builder.reads = self._scope.attribute(name, node.at), reads
        return program.Reference(number, name, giving, attribute, formats)

    def _known_names(self, source: SpanSource, wanted: str) -> set[str]:
        """Return all that a reference can ask of a span of the source. A lexicon's fields ignore letter case."""
        builder = self._scope.builder
        if source.kind is SourceKind.LEXICON:
            return {"type", *(wanted if name == wanted.lower() else name for name in _entry_fields(source, builder))}
        recalled = [REFERS_TO] if source.kind is SourceKind.MEMORY else []
        return {"type", *LINK_FIELDS, *fields_of(source, builder), *recalled}

    def _check_format(self, name: str, at: Location) -> None:
        from rulenerc.corpus.field_formats import FORMAT_NAMES, formatter

        if name.startswith("/"):  # It has the limits of any other regex.
            test = tree.Compare("form", "~", tree.Regex(name[1:-1], at=at))
            comparison(test, program.Attribute("form"), self._scope)
        try:
            formatter(name, self._scope.builder.languages[self._scope.language])
        except ValueError as failure:
            raise error(str(failure), at, f"the formats are {FORMAT_NAMES}") from None


def _within(template: tree.Template, start: int, end: int) -> Location:
    """Locate a part of a template, or else the whole, if escapes have shifted its columns."""
    at = template.at
    return at._replace(column=at.column + 1 + start, width=end - start) if at.width == len(template.text) + 2 else at
