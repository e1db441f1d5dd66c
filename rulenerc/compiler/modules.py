"""Compiles a grammar file, and those that it uses, declaration by declaration into one program.

A file is compiled once, however many others use it. A declaration sees only those before it, so no phase can depend
on itself. After an error the compiler goes on with the next declaration, and reports all the errors together.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path

from rulenerc.compiler import program
from rulenerc.compiler.fields import ANY_FIELD, layer_fields
from rulenerc.compiler.file_search import FileSearch, language_hint
from rulenerc.compiler.macros import check_macro, disambiguated
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.phases import compile_phase
from rulenerc.compiler.program import MAX_SPAN_LENGTH, NONE, SourceKind, SpanSource
from rulenerc.compiler.reachability import reachable
from rulenerc.compiler.rules import PhaseOutput
from rulenerc.compiler.scope import (
    INPUT,
    Definition,
    ProgramBuilder,
    Reads,
    Scope,
    SpanSourceInfo,
    dependencies,
    name_key,
)
from rulenerc.compiler.sources import PhaseSource, Sources
from rulenerc.compiler.span_sources import declare_lexicon, declare_memory
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import EXTRA_COLUMNS
from rulenerc.corpus.language import Language, read_language
from rulenerc.corpus.result import REFERS_TO
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, did_you_mean, error
from rulenerc.files import read_text
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines

_MAX_NESTED_USES = 50
_MAX_REPORTED = 50


def compile_grammar(
    path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] = {}
) -> program.Program:
    """Compile a grammar, without the cache.

    `source` stands in for the file at `path`. `unsaved` maps absolute paths to texts that stand in for those files.
    """
    return compile_with_sources(path, source, unsaved).program


def compile_with_sources(
    path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] = {}
) -> Sources:
    """Compile a grammar as `compile_grammar` does, and keep what explanations need of its source."""
    compiler = _Compiler(unsaved)
    scope = compiler.module(path, source)
    if problems := compiler.builder.problems:
        ordered = sorted(set(problems), key=lambda problem: problem.at)[:_MAX_REPORTED]
        # The warnings follow, because a mistyped language may be the cause of the errors.
        raise RulenercError(*map(compiler.with_source_line, (*ordered, *compiler.warnings)))
    return Sources(compiler.finish(path, scope), compiler.phases, compiler.texts, scope)


class _Compiler:
    def __init__(self, unsaved: Mapping[str, str]) -> None:
        self.builder = ProgramBuilder()
        self.phases: list[PhaseSource] = []
        self.warnings = self.builder.warnings
        self._unsaved = unsaved
        self._search = FileSearch()
        self.texts: dict[str, str] = {}
        self._done: dict[str, Scope] = {}
        self._open: dict[str, Path] = {}
        self._outputs: dict[SpanSource, PhaseOutput] = {}
        self._languages: dict[Path | None, int] = {None: 0}

    def module(self, path: Path, source: str | tree.Grammar | None = None) -> Scope:
        """Compile one file, and return the names that it defines."""
        identity = os.path.realpath(path)
        if source is None:
            source = self._unsaved[identity] if identity in self._unsaved else read_text(path)
        if isinstance(source, str):
            self.texts[str(path)] = source
            source = parse_grammar(source, str(path))
        self._open[identity] = path
        scope = Scope(self.builder)
        scope.first_readings = any(isinstance(item, tree.FirstReadings) for item in source.declarations)
        languages = [item for item in source.declarations if isinstance(item, tree.Language)]
        for declaration in (*languages, *(item for item in source.declarations if not isinstance(item, tree.Language))):
            self.builder.reads = {}
            with self.builder.collecting_errors(declaration):
                self._declare(declaration, scope, path.parent, first_language=languages[:1] == [declaration])
            if isinstance(declaration, tree.Let | tree.Lexicon | tree.Memory | tree.Phase):
                scope.broken.add(name_key(declaration.name, is_layer=isinstance(declaration, tree.Phase)))
            elif isinstance(declaration, tree.Use) and self.builder.problems:
                break  # whatever it should have defined would be reported as unknown
        self._check_labels(source, scope)
        del self._open[identity]
        self._done[identity] = scope
        return scope

    def _declare(self, declaration: tree.Declaration, scope: Scope, folder: Path, first_language: bool) -> None:
        match declaration:
            case tree.Language():
                if not first_language:
                    raise error("a file can declare only one language", declaration.at)
                try:
                    scope.language = self._language(declaration, folder)
                except RulenercError:
                    scope.broken_language = True
                    raise
            case tree.Features(names):
                scope.features.update(names)
            case tree.Use():
                self._use(declaration, scope, folder)
            case tree.Lexicon(name):
                scope.define(name, declare_lexicon(declaration, scope, self._search, folder), declaration.at)
            case tree.Memory(name):
                scope.define(name, declare_memory(declaration, scope), declaration.at)
            case tree.Let(name):
                let = disambiguated(declaration, scope)
                if let.parameters:
                    check_macro(let, scope)
                elif not isinstance(let.value, tree.ValueSet):
                    Lowering().pattern(let.value, scope)
                scope.define(name, Definition(let.value, copy(scope), let.parameters), let.at)
            case tree.Phase():
                self._phase(disambiguated(declaration, scope), scope)

    def _language(self, node: tree.Language, folder: Path) -> int:
        path = self._search.language(node.code, folder) or self._search.language(node.code.lower(), folder)
        if path is None:
            message = f"the language '{node.code}' has no file, so it has no endings and no rules for lower case"
            self.warnings.append(Diagnostic(message, node.at, language_hint(node.code, folder), severity="warning"))
        if path not in self._languages:
            language = read_language(path) if path else Language()
            if language not in self.builder.languages:
                self.builder.languages.append(language)
            self._languages[path] = self.builder.languages.index(language)
        return self._languages[path]

    def _use(self, use: tree.Use, scope: Scope, folder: Path) -> None:
        path = self._search.grammar(use.path, folder, use.at)
        identity = os.path.realpath(path)
        if identity in self._open:
            cycle = [*list(self._open.values())[list(self._open).index(identity) :], path]
            raise error("these grammars use one another in a cycle", use.at, " uses ".join(file.name for file in cycle))
        if len(self._open) > _MAX_NESTED_USES:
            raise error(f"grammars use one another more than {_MAX_NESTED_USES} deep", use.at)
        used = self._done.get(identity) or self.module(path)
        if use.alias is None:
            for name, meaning in used.names.items():
                scope.define(name, meaning, use.at)
            scope.features |= used.features
            scope.language = scope.language or used.language
        elif used.result is not None:
            scope.define(f"@{use.alias}", used.result, use.at)
        elif not self.builder.problems:
            raise error(f"'{use.path}' has no phase, so it has no result", use.at, f"remove 'as {use.alias}'")
        scope.used_language = scope.used_language or used.language or used.used_language
        scope.result = used.result or scope.result

    def _phase(self, node: tree.Phase, scope: Scope) -> None:
        if node.name == INPUT:
            raise error(f"'{INPUT}' is reserved for the corpus's own entities", node.at, "give the phase another name")
        phase, output = compile_phase(node, scope)
        source = SpanSource(SourceKind.LAYER, len(self.builder.phases))
        reads = dependencies(self.builder.reads)
        self.builder.phases.append(
            phase._replace(number=source.number, reads=reads, first_readings=scope.first_readings)
        )
        self.builder.layer_fields.append(layer_fields(phase, self.builder))
        self.phases.append(PhaseSource(node, scope, output.source_map, len(self.builder.lexicons)))
        self.builder.reads_of[source], self._outputs[source] = self.builder.reads, output
        max_length = MAX_SPAN_LENGTH if output.overlapping else None
        # After an error some labels are missing, and should not be reported again.
        scope.result = SpanSourceInfo(
            source, frozenset(output.labels), max_length, output.any_label or bool(self.builder.problems)
        )
        scope.define(f"@{node.name}", scope.result, node.at)

    def _check_labels(self, grammar: tree.Grammar, scope: Scope) -> None:
        allowed = {
            str(label) for item in grammar.declarations if isinstance(item, tree.Labels) for label in item.labels
        }
        if not allowed or scope.result is None:
            return
        for label, at in self._outputs[scope.result.source].labels.items():
            if label not in allowed:
                hint = did_you_mean(label, allowed, "add it to 'labels'")
                self.builder.problems.append(Diagnostic(f"no label named '{label}'", at, hint))

    def with_source_line(self, problem: Diagnostic) -> Diagnostic:
        """Return the diagnostic with the line of the grammar that it points at."""
        lines = source_lines(self.texts.get(problem.at.path, ""))
        if problem.source_line or not 0 < problem.at.line <= len(lines):
            return problem
        return problem._replace(source_line=lines[problem.at.line - 1])

    def finish(self, path: Path, scope: Scope) -> program.Program:
        """Return the program whose main file has this scope."""
        builder, needed = self.builder, self._needed_by(scope)
        tested = {name: at for name, at in needed.items() if isinstance(name, str)}
        names, memories = scope.names.items(), _numbers(needed, SourceKind.MEMORY)
        fields = [*builder.layer_fields[scope.result.source.number]] if scope.result else []
        fields += [REFERS_TO] if memories else []
        return program.Program(
            path=str(path),
            phases=tuple(builder.phases),
            result=scope.result.source.number if scope.result else NONE,
            names=tuple((name, found.source) for name, found in names if isinstance(found, SpanSourceInfo)),
            lets=tuple(
                (name, isinstance(found.value, tree.Bracket) and not found.value.every)
                for name, found in names
                if isinstance(found, Definition) and not found.parameters
            ),
            lexicons=tuple(builder.lexicons),
            memories=tuple(builder.memories),
            languages=tuple(builder.languages),
            language=scope.language or scope.used_language,
            first_readings=scope.first_readings,
            origins=tuple(builder.origins),
            labels=tuple(sorted(scope.result.labels)) if scope.result else (),
            fields=tuple(name for name in dict.fromkeys(fields) if name != ANY_FIELD),
            layers_with_fields=tuple(number for number, sizes in enumerate(builder.layer_fields) if sizes),
            needed_lexicons=_numbers(needed, SourceKind.LEXICON),
            needed_memories=memories,
            reads_extra_columns=bool(fields) or any(attributes.column_of(name) in EXTRA_COLUMNS for name in tested),
            needs_documents=_looks_at_documents(needed),
            uses_documents=bool(builder.memories) or any(map(_looks_at_documents, builder.reads_of.values())),
            needs_input=SpanSource(SourceKind.INPUT) in needed,
            tested_columns=_tested_columns(tested),
            tested_features=tuple((name, at) for name, at in tested.items() if not attributes.is_attribute(name)),
            files=tuple(self._search.consulted.items()),
            warnings=tuple(map(self.with_source_line, self.warnings)),
        )

    def _needed_by(self, scope: Scope) -> Reads:
        """Return all that the file's result reads, directly or not, each with its use that is nearest the result."""
        if scope.result is None:
            return {}
        reads_of = self.builder.reads_of
        needed: Reads = {scope.result.source: Location()}
        for source in reachable([scope.result.source], self.builder.sources_read_by):
            for read, at in reads_of.get(source, {}).items():
                needed.setdefault(read, at)
        return needed


def _numbers(reads: Reads, kind: SourceKind) -> tuple[int, ...]:
    return tuple(sorted({read.number for read in reads if isinstance(read, SpanSource) and read.kind is kind}))


def _tested_columns(tested: dict[str, Location]) -> tuple[tuple[str, Location], ...]:
    """Return the columns that these attributes need. An input without `SpaceAfter` just has spaces everywhere."""
    columns = {
        "misc" if name.startswith(attributes.MISC) else attributes.column_of(name): at
        for name, at in reversed(tested.items())
        if name.lower() != "misc.spaceafter"
    }
    return tuple(columns.items())


def _looks_at_documents(reads: Reads) -> bool:
    """Tell whether any of these looks beyond a sentence, at the rest of its document."""
    return any(
        attributes.spec_of(read).context == "document" if isinstance(read, str) else read.kind is SourceKind.MEMORY
        for read in reads
    )
