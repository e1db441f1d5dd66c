"""Finds a grammar and gives its program: from the cache, without importing the parser, if no file has changed."""

from __future__ import annotations

import os
from pathlib import Path

from rulenerc import cache
from rulenerc.compiler.file_search import FileSearch, fingerprint
from rulenerc.compiler.program import RECORDS, Program


def find_grammar(name: str | Path) -> Path:
    """Return the file that a path, or the name of a shipped grammar, stands for."""
    return Path(name) if os.path.exists(name) and not os.path.isdir(name) else FileSearch().grammar(str(name))


def load_program(path: Path) -> Program:
    """Return the program of a grammar file. Compile and cache it unless every file that it consulted is unchanged."""
    version = cache.code_version("compiler", "syntax", "corpus", "lexicon")
    name = f"program-{cache.digest(str(path), os.path.abspath(path), version)}"
    main_digest = fingerprint(path)  # empty for a pipe, which is never cached
    stored: Program | None = cache.load_record(name, RECORDS) if main_digest else None
    if stored is not None and all(fingerprint(file) == digest for file, digest in stored.files):
        return stored
    from rulenerc.compiler.modules import compile_grammar

    program = compile_grammar(path)
    program = program._replace(files=((os.path.abspath(path), main_digest), *program.files))
    if main_digest:
        cache.save_record(name, program)
    return program
