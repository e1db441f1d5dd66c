"""Compiles the declarations of lexicons and memories, and adds them to the program."""

from __future__ import annotations

import os
from pathlib import Path

from rulenerc.compiler import program
from rulenerc.compiler.file_search import FileSearch
from rulenerc.compiler.program import SourceKind, SpanSource
from rulenerc.compiler.scope import Scope, SpanSourceInfo
from rulenerc.diagnostics import error
from rulenerc.lexicon.declaration import LexiconDeclaration, MemoryPart
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.index import load_lexicon
from rulenerc.syntax import tree


def declare_lexicon(node: tree.Lexicon, scope: Scope, search: FileSearch, folder: Path) -> SpanSourceInfo:
    """Load a lexicon whose files are looked up from `folder`, and return it as a source of spans."""
    builder = scope.builder
    language = builder.languages[scope.language]
    if node.by == "stem" and not language.endings and not scope.broken_language:
        raise error("'by stem' needs a language with endings", node.at, "declare one first, such as: language eu")
    paths = tuple(os.path.abspath(search.lexicon(name, folder, node.at)) for name in node.paths)
    declared = LexiconDeclaration(
        node.name, paths, node.entries, node.by, node.ignore_case, node.at, node.ignore_accents
    )
    lexicon = load_lexicon(declared, language)
    source = SpanSource(SourceKind.LEXICON, len(builder.lexicons))
    builder.lexicons.append(program.LexiconUse(declared, scope.language))
    builder.reads_of[source] = {"lemma" if node.by == "lemma" else "form": node.at}
    return SpanSourceInfo(source, frozenset(lexicon.types), lexicon.longest)


def declare_memory(node: tree.Memory, scope: Scope) -> SpanSourceInfo:
    """Return a document memory as a source of spans."""
    builder, names, part = scope.builder, scope.span_source(node.source, layer_first=True), MemoryPart(node.part)
    source = SpanSource(SourceKind.MEMORY, len(builder.memories))
    options = node.by, node.ignore_case, node.ignore_accents
    builder.memories.append(program.Memory(node.name, part, names.source, scope.language, *options))
    builder.reads_of[source] = builder.reads
    return names._replace(source=source, max_length=MAX_WORDS if part is MemoryPart.NAMES else 1)
