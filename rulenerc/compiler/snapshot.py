"""Snapshots: what a recognizer sends to another process when it is pickled.

A snapshot may travel with every task, so it is small. A small program travels whole, with its own small lexicons
written into it, and needs no file. Anything larger travels as a path and a digest: the receiver loads it, mostly from
the cache, and refuses it if the content differs. A program that was never a file always travels whole.
"""

from __future__ import annotations

import os
import pickle
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from rulenerc import cache
from rulenerc.compiler.load import load_program
from rulenerc.compiler.program import Program
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import SHIPPED
from rulenerc.lexicon.index import Lexicon

MAX_CARRIED_BYTES = 256 << 10  # of a program, and again of its lexicons, before compression


class _Snapshot(NamedTuple):
    path: str  # as it was given, which is how entities name their rules
    main_file: str  # absolute, or relative to the shipped files
    program: Program | None
    digest: str
    lexicon_keys: Sequence[str | None]  # None for a lexicon that is written into the program


class _HasLexicons(Protocol):
    lexicons: list[Lexicon]


_Recognizer = TypeVar("_Recognizer", bound=_HasLexicons)


def content_digest(program: Program) -> str:
    """Digest the files behind a program, wherever they lie. The order counts, since two lists may trade contents."""
    return cache.digest([digest for _, digest in program.files if digest])


def take_snapshot(program: Program, lexicons: Sequence[Lexicon], file: Path | None) -> bytes:
    """Serialize a program. `file` is the absolute path that it was loaded from, if it was."""
    shipped = file if file and any(file.is_relative_to(SHIPPED / name) for name in ("grammars", "compiled")) else None
    main_file, keys = (
        shipped.relative_to(SHIPPED).as_posix() if shipped else str(file),
        [lexicon.key for lexicon in lexicons],
    )
    snapshot = _Snapshot(program.path, main_file, None, content_digest(program), keys)
    if file is None or (not shipped and len(pickle.dumps(program)) <= MAX_CARRIED_BYTES):
        snapshot = _with_program(snapshot, program, lexicons)
    return zlib.compress(pickle.dumps(snapshot))


def _with_program(snapshot: _Snapshot, program: Program, lexicons: Sequence[Lexicon]) -> _Snapshot:
    """Put the program in the snapshot, with the entries of as many of the user's own lexicons as fit."""
    uses, keys, capacity = list(program.lexicons), list(snapshot.lexicon_keys), MAX_CARRIED_BYTES
    for number, (use, lexicon) in enumerate(zip(program.lexicons, lexicons, strict=True)):
        is_own = not all(Path(path).is_relative_to(SHIPPED / "lexicons") for path in use.declared.paths)
        if is_own and lexicon.request.size <= capacity and (lines := lexicon.request.lines()) is not None:
            uses[number] = use._replace(declared=use.declared._replace(paths=(), entries=tuple(lines)))
            keys[number] = None
            capacity -= lexicon.request.size
    return snapshot._replace(program=program._replace(lexicons=tuple(uses)), lexicon_keys=keys)


def restore_program(data: bytes, load: Callable[[Program], _Recognizer]) -> _Recognizer:
    """Give the program to `load`, and make sure that the outcome is the grammar that was sent."""
    snapshot: _Snapshot = pickle.loads(zlib.decompress(data))
    main_file, hint = str(SHIPPED / snapshot.main_file), "load the grammar again, and send that recognizer"
    message = "the grammar's files were changed or deleted after this recognizer was loaded"
    try:
        same_folder = os.path.abspath(snapshot.path) == main_file
        program = snapshot.program or load_program(Path(snapshot.path if same_folder else main_file))
        loaded = load(program)
    except RulenercError as failure:
        raise RulenercError(*error(message, Location(snapshot.path), hint).diagnostics, *failure.diagnostics) from None
    if content_digest(program) != snapshot.digest or any(
        key not in (None, lexicon.key) for key, lexicon in zip(snapshot.lexicon_keys, loaded.lexicons, strict=True)
    ):
        raise error(message, Location(snapshot.path), hint)
    return loaded
