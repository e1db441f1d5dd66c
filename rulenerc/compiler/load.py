"""Finds a grammar and gives its program: from the cache, without importing the parser, if no file has changed."""

from __future__ import annotations

import os
from pathlib import Path

from rulenerc import cache
from rulenerc.compiler.file_search import FileSearch, fingerprint
from rulenerc.compiler.program import RECORDS, Program


def find_grammar(name: str | Path) -> Path:
    """A path, or the name of a shipped grammar."""
    return Path(name) if os.path.exists(name) and not os.path.isdir(name) else FileSearch().grammar(str(name))


def load_program(path: Path) -> Program:
    version = cache.code_version("compiler", "syntax", "corpus", "lexicon")
    name = f"program-{cache.digest(str(path), os.path.abspath(path), version)}"
    own = os.path.abspath(path), fingerprint(path)
    stored: Program | None = cache.load_record(name, RECORDS) if own[1] else None
    if stored is not None and all(fingerprint(file) == digest for file, digest in stored.files):
        return stored
    from rulenerc.compiler.modules import compile_grammar

    program = compile_grammar(path)
    program = program._replace(files=[own, *program.files])
    if own[1]:
        cache.save_record(name, program)
    return program
