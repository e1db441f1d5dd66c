"""Compiles a grammar file, and those that it uses, declaration by declaration into one program."""

from __future__ import annotations

import os
from collections.abc import Mapping
from copy import copy
from pathlib import Path

from rulenerc.compiler import program
from rulenerc.compiler.file_search import FileSearch, language_hint
from rulenerc.compiler.patterns.lower import Lowering
from rulenerc.compiler.phases import compile_phase
from rulenerc.compiler.program import LONGEST_WHOLE_SPAN, NONE, SpanSource
from rulenerc.compiler.rules import PhaseOutput
from rulenerc.compiler.scope import INPUT, Assembly, Definition, Scope, SpanSourceInfo
from rulenerc.compiler.sources import PhaseSource, Sources
from rulenerc.corpus import attributes
from rulenerc.corpus.language import Language, read_language
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, did_you_mean, error
from rulenerc.files import read_text
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.index import Declared, load_lexicon
from rulenerc.syntax import tree
from rulenerc.syntax.parser import parse_grammar, source_lines

_MAX_NESTED_USES = 50
_MAX_REPORTED = 50


def compile_grammar(
    path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] = {}
) -> program.Program:
    """`source` stands in for the file at `path`, and `unsaved` for files that it uses, by absolute path."""
    return compile_with_sources(path, source, unsaved).program


def compile_with_sources(
    path: Path, source: str | tree.Grammar | None = None, unsaved: Mapping[str, str] = {}
) -> Sources:
    compiler = _Compiler(unsaved)
    scope = compiler.module(path, source)
    if problems := compiler.assembly.problems:
        ordered = sorted(set(problems), key=lambda problem: problem.at)[:_MAX_REPORTED]
        # The warnings follow, because a mistyped language may be the cause of the errors.
        raise RulenercError(*map(compiler.with_source_line, (*ordered, *compiler.warnings)))
    return Sources(compiler.finished(path, scope), compiler.phases, compiler.texts, scope)


class _Compiler:
    def __init__(self, unsaved: Mapping[str, str]) -> None:
        self.assembly = Assembly()
        self.phases: list[PhaseSource] = []
        self.warnings: list[Diagnostic] = []
        self._unsaved = unsaved
        self._search = FileSearch()
        self.texts: dict[str, str] = {}
        self._done: dict[str, Scope] = {}
        self._open: dict[str, Path] = {}
        self._outputs: dict[SpanSource, PhaseOutput] = {}
        self._languages: dict[Path | None, int] = {None: 0}

    def module(self, path: Path, source: str | tree.Grammar | None = None) -> Scope:
        identity = os.path.realpath(path)
        if source is None:
            source = self._unsaved[identity] if identity in self._unsaved else read_text(path)
        if isinstance(source, str):
            self.texts[str(path)] = source
            source = parse_grammar(source, str(path))
        self._open[identity] = path
        scope = Scope(self.assembly)
        scope.first_readings = any(isinstance(item, tree.FirstReadings) for item in source.declarations)
        languages = [item for item in source.declarations if isinstance(item, tree.Language)]
        for declaration in (*languages, *(item for item in source.declarations if not isinstance(item, tree.Language))):
            self.assembly.reads = {}
            with self.assembly.collecting_errors(declaration):
                self._declare(declaration, scope, path.parent, first_language=languages[:1] == [declaration])
            if isinstance(declaration, tree.Let | tree.Lexicon | tree.Memory | tree.Phase):
                scope.broken.add("@" * isinstance(declaration, tree.Phase) + declaration.name)
            elif isinstance(declaration, tree.Use) and self.assembly.problems:
                break  # whatever it should have defined would be reported as unknown
        self._check_labels(source, scope)
        del self._open[identity]
        self._done[identity] = scope
        return scope

    def _declare(self, declaration: tree.Declaration, scope: Scope, folder: Path, first_language: bool) -> None:
        match declaration:
            case tree.Language():
                if not first_language:
                    raise error("a file has one language", declaration.at)
                scope.language = self._language(declaration, folder)
            case tree.Features(names):
                scope.features.update(names)
            case tree.Use():
                self._use(declaration, scope, folder)
            case tree.Lexicon(name):
                scope.define(name, self._lexicon(declaration, scope, folder), declaration.at)
            case tree.Memory(name):
                scope.define(name, self._memory(declaration, scope), declaration.at)
            case tree.Let(name, value):
                if not isinstance(value, tree.ValueSet):
                    Lowering().pattern(value, scope)
                scope.define(name, Definition(value, copy(scope)), declaration.at)
            case tree.Phase():
                self._phase(declaration, scope)

    def _language(self, node: tree.Language, folder: Path) -> int:
        path = self._search.language(node.code, folder) or self._search.language(node.code.lower(), folder)
        if path is None:
            message = f"the language '{node.code}' has no file, so it has no endings and no lower case of its own"
            self.warnings.append(Diagnostic(message, node.at, language_hint(node.code, folder), severity="warning"))
        if path not in self._languages:
            language = read_language(path) if path else Language()
            if language not in self.assembly.languages:
                self.assembly.languages.append(language)
            self._languages[path] = self.assembly.languages.index(language)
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
        elif not self.assembly.problems:
            raise error(f"'{use.path}' has no phase, and so no result", use.at, f"leave out 'as {use.alias}'")
        scope.result = used.result or scope.result

    def _lexicon(self, node: tree.Lexicon, scope: Scope, folder: Path) -> SpanSourceInfo:
        language = self.assembly.languages[scope.language]
        if node.by == "stem" and not language.endings:
            raise error("'by stem' needs a language with endings", node.at, "declare one first, such as: language eu")
        paths = [os.path.abspath(self._search.lexicon(name, folder, node.at)) for name in node.paths]
        declared = Declared(node.name, paths, node.entries, node.by, node.ignore_case, node.at)
        lexicon = load_lexicon(declared, language)
        source = SpanSource("lexicon", len(self.assembly.lexicons))
        self.assembly.lexicons.append(program.LexiconUse(declared, scope.language))
        self.assembly.reads_of[source] = {"lemma" if node.by == "lemma" else "form": node.at}
        return SpanSourceInfo(source, frozenset(lexicon.types), lexicon.longest)

    def _memory(self, node: tree.Memory, scope: Scope) -> SpanSourceInfo:
        names = scope.supply(node.source, layer_first=True)
        source = SpanSource("memory", len(self.assembly.memories))
        self.assembly.memories.append(program.Memory(node.name, node.part, names.source, scope.language))
        self.assembly.reads_of[source] = self.assembly.reads
        return names._replace(source=source, longest=MAX_WORDS if node.part == "names" else 1)

    def _phase(self, node: tree.Phase, scope: Scope) -> None:
        if node.name == INPUT:
            raise error(f"'{INPUT}' names the corpus's own entities", node.at, "give the phase another name")
        phase, output = compile_phase(node, scope)
        source = SpanSource("layer", len(self.assembly.phases))
        self.assembly.phases.append(phase._replace(first_readings=scope.first_readings))
        self.phases.append(PhaseSource(node, scope, output.source_map, len(self.assembly.lexicons)))
        self.assembly.reads_of[source], self._outputs[source] = self.assembly.reads, output
        longest = LONGEST_WHOLE_SPAN if output.overlapping else None
        # After an error some labels are missing, and should not be reported again.
        scope.result = SpanSourceInfo(
            source, frozenset(output.labels), longest, output.any_label or bool(self.assembly.problems)
        )
        scope.define(f"@{node.name}", scope.result, node.at)

    def _check_labels(self, grammar: tree.Grammar, scope: Scope) -> None:
        allowed = {
            str(label) for item in grammar.declarations if isinstance(item, tree.Labels) for label in item.labels
        }
        for label, at in self._outputs[scope.result.source].labels.items() if allowed and scope.result else ():
            if label not in allowed:
                hint = did_you_mean(label, allowed, "add it to 'labels'")
                self.assembly.problems.append(Diagnostic(f"no label named '{label}'", at, hint))

    def with_source_line(self, problem: Diagnostic) -> Diagnostic:
        lines = source_lines(self.texts.get(problem.at.path, ""))
        if problem.source_line or not 0 < problem.at.line <= len(lines):
            return problem
        return problem._replace(source_line=lines[problem.at.line - 1])

    def finished(self, path: Path, scope: Scope) -> program.Program:
        assembly = self.assembly
        reads: dict[SpanSource | str, Location] = {scope.result.source: Location()} if scope.result else {}
        for read in (queue := list(reads)):
            for further, at in assembly.reads_of.get(read, {}).items() if isinstance(read, SpanSource) else ():
                if further not in reads:
                    reads[further] = at
                    queue.append(further)
        tested = {name: at for name, at in reads.items() if isinstance(name, str)}
        return program.Program(
            path=str(path),
            phases=assembly.phases,
            result=scope.result.source.number if scope.result else NONE,
            names=[(name, found.source) for name, found in scope.names.items() if isinstance(found, SpanSourceInfo)],
            lexicons=assembly.lexicons,
            memories=assembly.memories,
            languages=assembly.languages,
            language=scope.language,
            origins=assembly.origins,
            labels=sorted(scope.result.labels) if scope.result else [],
            needs_documents="seen_lower" in tested
            or any(isinstance(read, SpanSource) and read.kind == "memory" for read in reads),
            needs_input=SpanSource(INPUT) in reads,
            tested_columns=list({attributes.column_of(name): at for name, at in reversed(tested.items())}.items()),
            tested_features=[(name, at) for name, at in tested.items() if not attributes.is_attribute(name)],
            files=list(self._search.consulted.items()),
            lets=[
                (name, isinstance(found.value, tree.Bracket) and not found.value.every)
                for name, found in scope.names.items()
                if isinstance(found, Definition)
            ],
            first_readings=scope.first_readings,
            warnings=list(map(self.with_source_line, self.warnings)),
        )
