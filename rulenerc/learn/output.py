"""A learner's result, and how it becomes a grammar file with a folder of lists beside it."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rulenerc.compiler.modules import compile_with_sources
from rulenerc.compiler.program import Program
from rulenerc.compiler.sources import Sources
from rulenerc.corpus.language import read_language
from rulenerc.diagnostics import Location, error
from rulenerc.files import SHIPPED, check_folder_exists, is_same_file, relative_path, replacing
from rulenerc.generated import check_replaceable, write_generated
from rulenerc.learn.corrections import corrections_text, with_corrections
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

LISTS = "lists"  # stands for the folder of lists, until it is known where the grammar is saved
LANGUAGE_FILE = "language.yaml"
_COMMAND = "learn"
# Every name that a learner may give a file, so that the folder can be checked before the learning starts.
_OWN_FILE = re.compile(
    r"((known|doubtful|grown|taught|not)-names|(triggers|usually|often|once|two)-(before|after)|name-endings"
    r"|(first|last|name|common|more-common|lower-case-name|opening|linking|closing)-words)(-\d+)?\.txt"
    r"|language\.yaml"
)


class Learned(NamedTuple):
    """A learned grammar that is not saved yet.

    Its declarations name their own files as `lists/NAME` and their own language as `lists`. Other paths are absolute.
    """

    declarations: tuple[tree.Declaration, ...]
    files: Mapping[str, str] = {}  # the text of each, by its name in the folder
    summary: tuple[str, ...] = ()  # lines for the user, which also head the grammar
    f1: float = math.nan  # on held-out folds, if the learner measured it


def compiled(learned: Learned) -> Sources:
    """Compile a learned grammar without saving it.

    Its own lists are inlined, so that the cache keeps no lexicon of a folder that is gone.
    """

    def inlined(declaration: tree.Declaration) -> tree.Declaration:
        if not (isinstance(declaration, tree.Lexicon) and any(map(_is_own, declaration.paths))):
            return declaration
        lines = (line for path in declaration.paths for line in learned.files[Path(path).name].split("\n"))
        return replace(declaration, paths=(), entries=tuple(line for line in lines if line and line[:2] != "# "))

    with TemporaryDirectory(prefix="rulenerc-") as folder:
        Path(folder, LISTS).mkdir()
        Path(folder, LISTS, LANGUAGE_FILE).write_bytes(learned.files.get(LANGUAGE_FILE, "").encode())
        return compile_with_sources(
            Path(folder, "learned.grammar"), tree.Grammar(tuple(map(inlined, learned.declarations)))
        )


def recognizer_of(learned: Learned) -> Recognizer:
    """Return a recognizer for a learned grammar, without saving it."""
    return Recognizer(compiled(learned).program)


class Destination(NamedTuple):
    """Where a learned grammar and its lists go. No file of `inputs` may be overwritten."""

    grammar: Path
    inputs: Sequence[str | Path] = ()
    lists: str = ""  # the folder, relative to the grammar; by default NAME-lists
    force: bool = False
    corrections: Path | None = None  # the user's file, which is written only if it is missing

    @property
    def _folder(self) -> str:
        return Path(self.lists).as_posix() if self.lists else f"{self.grammar.stem}-{LISTS}"

    def check(self) -> None:
        """Raise, before the learning starts, any error that writing would raise after it."""
        check_folder_exists(self.grammar)
        folder = self.grammar.parent / self._folder
        if folder.exists() and not folder.is_dir():
            raise error(
                "the word lists need a folder with this name",
                Location(str(folder)),
                "choose another folder with --lists",
            )
        if self.corrections:
            check_folder_exists(self.corrections)
            if self.corrections.is_dir() or is_same_file(self.corrections, self.grammar):
                hint = "choose another file with --corrections"
                raise error("the corrections need a separate file", Location(str(self.corrections)), hint)
        for path in (self.grammar, *sorted(path for path in folder.glob("*") if _OWN_FILE.fullmatch(path.name))):
            check_replaceable(path, _COMMAND, self.inputs, self.force)

    def write(self, learned: Learned, header: Sequence[str]) -> list[Path]:
        """Write every file, headed by `header`, or none, and return their paths."""
        comment = ["Learned by rulenerc.", *(line for text in header for line in text.splitlines())]
        heading = "".join(f"# {line}\n" for line in comment)
        declarations = [_relocated(item, self.grammar.parent, self._folder) for item in learned.declarations]
        new_corrections = self._add_corrections(learned, declarations, self.corrections) if self.corrections else None
        opening = tree.Comment("\n".join((*comment, *learned.summary))), tree.Comment()
        folder = self.grammar.parent / self._folder
        texts = {self.grammar: print_grammar(tree.Grammar((*opening, *declarations)))}
        texts |= {folder / name: heading + text for name, text in learned.files.items()}
        if learned.files:
            folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if self.corrections and new_corrections:
                stack.enter_context(replacing(self.corrections, self.inputs)).write(new_corrections.encode())
            write_generated(texts, _COMMAND, self.inputs, self.force)
        return [*texts, *([self.corrections] if self.corrections and new_corrections else [])]

    def _add_corrections(self, learned: Learned, declarations: list[tree.Declaration], file: Path) -> str | None:
        """Append the declarations that put the corrections first. Return the text of their file, if it is missing."""
        program = compiled(learned).program
        declarations += with_corrections(program, file, _seen_from(self.grammar.parent, file))
        if os.path.lexists(file):
            return None
        folder = _seen_from(file.parent, self.grammar.parent / self._folder)
        languages = [item for item in learned.declarations if isinstance(item, tree.Language)] or language_of(program)
        codes = (folder if item.code == LISTS else _relocated_path(item.code, file.parent) for item in languages)
        return corrections_text(self.grammar.name, program, [*map(tree.Language, codes)])


def language_of(program: Program) -> list[tree.Language]:
    """Return the declaration of the program's language, by its full path, or nothing if it has none."""
    files = (Path(path) for path, found in program.files if found and Path(path).name == LANGUAGE_FILE)
    own = program.languages[program.language]
    return [tree.Language(str(file.parent)) for file in files if read_language(file).key == own.key][:1]


def _relocated_path(path: str, beside: Path) -> str:
    return _seen_from(beside, Path(path)) if os.path.isabs(path) else path


def _relocated(declaration: tree.Declaration, beside: Path, folder: str) -> tree.Declaration:
    """Rewrite a declaration's paths for a grammar in the folder `beside`, whose lists are in `folder`."""

    def moved(path: str) -> str:
        return folder + path.removeprefix(LISTS) if _is_own(path) else _relocated_path(path, beside)

    match declaration:
        case tree.Language(code) if code == LISTS:
            return tree.Language(folder)
        case tree.Language(code):
            return tree.Language(moved(code))
        case tree.Use(path):
            return replace(declaration, path=moved(path))
        case tree.Lexicon(paths=paths):
            return replace(declaration, paths=tuple(map(moved, paths)))
    return declaration


def _seen_from(beside: Path, path: Path) -> str:
    """Return a path relative to the grammar. A shipped file keeps its shipped name, which works in any installation."""
    path = path.resolve()
    for shipped in (SHIPPED / "grammars", SHIPPED / "compiled", SHIPPED / "lexicons"):
        if path.is_relative_to(shipped):
            name = path.relative_to(shipped)
            if not (beside / name).exists() or (beside / name).samefile(path):
                return name.as_posix()
    return relative_path(path, beside.resolve())


def _is_own(path: str) -> bool:
    return path.startswith(f"{LISTS}/")
