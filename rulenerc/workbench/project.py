"""Starts a project by copying one of the examples in `starters/`."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rulenerc.compiler.file_search import FileSearch
from rulenerc.diagnostics import Location, error
from rulenerc.files import read_text, write_text
from rulenerc.syntax.literals import quote_if_needed

GRAMMAR, CORPUS = "names.grammar", "sample.conllu"
_STARTERS = Path(__file__).with_name("starters")
_FALLBACK_LANGUAGE = "en"
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*")


def starter_languages() -> list[str]:
    """List the languages that have an example of their own."""
    return sorted(folder.name for folder in _STARTERS.iterdir() if (folder / GRAMMAR).is_file())


def start_project(language: str, folder: Path) -> list[Path]:
    """Write a project's files and return their paths. If any of them exists, nothing is written.

    A language without an example of its own gets the English one to adapt.
    """
    code = language.strip().lower()
    if not _LANGUAGE_CODE.fullmatch(code):
        hint = f"give one such as fi or pt-br; {', '.join(starter_languages())} come with examples of their own"
        raise error(f"'{language}' is not a language code", hint=hint)
    starter = code if code in starter_languages() else _FALLBACK_LANGUAGE
    files = {folder / path.name: read_text(path) for path in sorted((_STARTERS / starter).iterdir())}
    declaration = f"language {quote_if_needed(code)}\n"
    files[folder / GRAMMAR] = files[folder / GRAMMAR].replace(f"language {starter}\n", declaration)
    if FileSearch().language(code, folder) is None:
        files[folder / code / "language.yaml"] = read_text(_STARTERS / "language.yaml")
    for path in files:
        if os.path.lexists(path):
            raise error("this file exists, so nothing was written", Location(str(path)), "name another folder")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, text)
    return list(files)
