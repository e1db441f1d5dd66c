"""What a learner hands over, and how it becomes a grammar file with a folder of lists beside it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulenerc.compiler.modules import compile_grammar
from rulenerc.compiler.program import Program
from rulenerc.diagnostics import Location, error
from rulenerc.files import SHIPPED, read_bytes, replacing
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

LISTS = "lists"  # stands for the folder of lists, until the grammar has a place
LANGUAGE_FILE = "language.yaml"
SIGNATURE = "Learned by rulenerc"


class Learned(NamedTuple):
    """Declarations name their own files as `lists/NAME` and their own language as `lists`; other paths are absolute."""

    declarations: tuple[tree.Declaration, ...]
    files: Mapping[str, str] = {}  # the text of each, by its name in the folder
    summary: tuple[str, ...] = ()  # lines for the user, which also head the grammar


def compiled(learned: Learned) -> Program:
    """Own lists are written in place, so that the cache keeps no lexicon of a folder that is gone."""

    def in_place(declaration: tree.Declaration) -> tree.Declaration:
        if not (isinstance(declaration, tree.Lexicon) and any(map(_is_own, declaration.paths))):
            return declaration
        lines = (line for path in declaration.paths for line in learned.files[Path(path).name].split("\n"))
        return replace(declaration, paths=(), entries=tuple(line for line in lines if line and line[:2] != "# "))

    with TemporaryDirectory(prefix="rulenerc-") as folder:
        Path(folder, LISTS).mkdir()
        Path(folder, LISTS, LANGUAGE_FILE).write_bytes(learned.files.get(LANGUAGE_FILE, "").encode())
        return compile_grammar(
            Path(folder, "learned.grammar"), tree.Grammar(tuple(map(in_place, learned.declarations)))
        )


def recognizer_of(learned: Learned) -> Recognizer:
    return Recognizer(compiled(learned))


def lists_folder(grammar: Path) -> str:
    return f"{grammar.stem}-{LISTS}"


def check_destination(grammar: Path, inputs: Iterable[str | Path]) -> None:
    """Fails before the learning, where writing would fail after it."""
    if grammar.is_dir() or not grammar.parent.is_dir():
        cause = "it is a folder" if grammar.is_dir() else "its folder does not exist"
        raise error(f"cannot write it: {cause}", Location(str(grammar)))
    if grammar.exists() and any(os.path.exists(path) and grammar.samefile(path) for path in inputs):
        raise error("the output would overwrite an input", Location(str(grammar)), "choose another output file")


def write_learned(
    learned: Learned, grammar: Path, header: Sequence[str], inputs: Sequence[str | Path] = (), folder: str = ""
) -> list[Path]:
    """Writes every file, headed by `header`, or none. Gives their paths."""
    folder = folder or lists_folder(grammar)
    comment = [f"{SIGNATURE}.", *(line for text in header for line in text.splitlines())]
    heading = "".join(f"# {line}\n" for line in comment)
    declarations = [_relocated(item, grammar.parent, folder) for item in learned.declarations]
    opening = tree.Comment("\n".join((*comment, *learned.summary))), tree.Comment()
    texts = {grammar: print_grammar(tree.Grammar((*opening, *declarations)))}
    for name, text in learned.files.items():
        path = grammar.parent / folder / name
        if path.exists() and SIGNATURE.encode() not in read_bytes(path)[:100]:
            raise error("this file was not learned, and would be overwritten", Location(str(path)), "move it away")
        texts[path] = heading + text
    if learned.files:
        (grammar.parent / folder).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for path, text in texts.items():
            stream = stack.enter_context(replacing(path, inputs))
            stream.write(text.encode(errors="replace"))
            stream.flush()
    return list(texts)


def _relocated(declaration: tree.Declaration, beside: Path, folder: str) -> tree.Declaration:
    def moved(path: str) -> str:
        if _is_own(path):
            return folder + path.removeprefix(LISTS)
        return _seen_from(beside, Path(path)) if os.path.isabs(path) else path

    match declaration:
        case tree.Language(code) if code == LISTS:
            return tree.Language(folder)
        case tree.Use(path):
            return replace(declaration, path=moved(path))
        case tree.Lexicon(paths=paths):
            return replace(declaration, paths=tuple(map(moved, paths)))
    return declaration


def _seen_from(beside: Path, path: Path) -> str:
    """A shipped file goes by its shipped name, so that the grammar works wherever rulenerc is installed."""
    path = path.resolve()
    for shipped in (SHIPPED / "grammars", SHIPPED / "compiled", SHIPPED / "lexicons"):
        if path.is_relative_to(shipped):
            name = path.relative_to(shipped)
            if not (beside / name).exists() or (beside / name).samefile(path):
                return name.as_posix()
    return Path(os.path.relpath(path, beside.resolve())).as_posix()


def _is_own(path: str) -> bool:
    return path.startswith(f"{LISTS}/")
