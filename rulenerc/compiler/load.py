"""Finds a grammar and gives its program: from the cache, without importing the parser, if no file has changed."""

from __future__ import annotations

import os
from pathlib import Path

from rulenerc import cache
from rulenerc.compiler.file_search import FileSearch
from rulenerc.compiler.program import RECORDS, Program


def find_grammar(name: str | Path) -> Path:
    """Return the file that a path, or the name of a shipped grammar, stands for."""
    return Path(name) if os.path.exists(name) and not os.path.isdir(name) else FileSearch().grammar(str(name))


def load_program(path: Path) -> Program:
    """Return the program of a grammar file. Compile and cache it unless every file that it consulted is unchanged."""
    version = cache.code_version("compiler", "syntax", "corpus", "lexicon")
    name = f"program-{cache.digest(str(path), os.path.abspath(path), version)}"
    stored = cache.load_record(name, RECORDS) if os.path.isfile(path) else None  # a pipe is never cached
    if stored:
        program: Program = stored[0]
        cache.KNOWN_FILES.update(stored[1])
        if all(cache.file_digest(file) == digest for file, digest in program.files):
            if _known_files(program) != stored[1]:
                cache.save_record(name, (program, _known_files(program)))
            return program
    from rulenerc.compiler.modules import compile_grammar

    main_digest = cache.file_digest(main_file := os.path.abspath(path))
    program = compile_grammar(path)
    program = program._replace(files=((main_file, main_digest), *program.files))
    if main_digest and cache.check_writable():
        cache.save_record(name, (program, _known_files(program)))
    return program


def _known_files(program: Program) -> list[tuple[str, tuple[tuple[int, ...], str]]]:
    """Return what lets the next process check the program's files without reading them."""
    return [(file, cache.KNOWN_FILES[file]) for file, _ in program.files if file in cache.KNOWN_FILES]
