"""Finds the grammars, lexicons and languages that a grammar names: first beside it, then among the shipped ones."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rulenerc import cache
from rulenerc.diagnostics import NOWHERE, Location, did_you_mean, error
from rulenerc.files import SHIPPED, read_bytes, spelled_as_on_disk

SUFFIX = ".grammar"
_SHIPPED_GRAMMARS = (SHIPPED / "grammars", SHIPPED / "compiled")


def fingerprint(path: str | Path) -> str:
    """Return a digest of a file's content, or an empty string if there is no such regular file."""
    return cache.digest(read_bytes(path)) if os.path.isfile(path) else ""


def shipped_grammars() -> list[str]:
    """Return the names of the grammars that come with the package, such as `eu/eihera`."""
    found = (path.relative_to(folder) for folder in _SHIPPED_GRAMMARS for path in folder.rglob(f"*{SUFFIX}"))
    return sorted(path.with_suffix("").as_posix() for path in found)


def language_hint(code: str, beside: Path) -> str:
    """Return advice on a language without a file. A longer code or name (`tur`, `tr-TR`, `Turkish`) suggests `tr`."""
    files = (file for folder in (beside, SHIPPED / "grammars") for file in folder.glob("*/language.yaml"))
    known, given = sorted({file.parent.name for file in files}), code.casefold()
    without_region = re.split(r"[-_.]", given)[0]
    shortened = [own for own in known if re.match(".*?".join(map(re.escape, own.casefold())), without_region)]
    shortened.sort(key=lambda own: not given.startswith(own.casefold()))
    otherwise = f"the built-in languages are {', '.join(known)}; write {code}/language.yaml, or remove the language"
    if shortened:
        return f"did you mean '{shortened[0]}'? Otherwise write {code}/language.yaml, or remove the language"
    return did_you_mean(code, known, otherwise)


class FileSearch:
    """Finds files. It remembers every path that it tried, since a file that appears there later changes the grammar."""

    def __init__(self) -> None:
        self.consulted: dict[str, str] = {}

    def _first(self, candidates: list[Path]) -> Path | None:
        for candidate in candidates:
            path = os.path.abspath(candidate)
            if path not in self.consulted:
                self.consulted[path] = cache.file_digest(path)
            if self.consulted[path]:
                return candidate
        return None

    def grammar(self, name: str, beside: Path = Path(), at: Location = NOWHERE) -> Path:
        """Return the file of a grammar, whose name may leave out the suffix."""
        folders = (beside, *_SHIPPED_GRAMMARS)
        found = self._first(
            [spelled_as_on_disk(folder, spelling) for folder in folders for spelling in (name, name + SUFFIX)]
        )
        if found is None:
            nearby = [(Path(name).parent / path.name).as_posix() for path in (beside / name).parent.glob(f"*{SUFFIX}")]
            hint = did_you_mean(
                name, nearby + shipped_grammars(), f"built-in grammars: {', '.join(shipped_grammars())}"
            )
            raise error(f"no grammar named '{name}'", at, hint)
        return found

    def lexicon(self, name: str, beside: Path, at: Location) -> Path:
        """Return the file of a lexicon."""
        folders = (beside, SHIPPED / "lexicons")
        found = self._first([spelled_as_on_disk(folder, name) for folder in folders])
        if found is None:
            known = [
                (Path(name).parent / path.name).as_posix()
                for folder in folders
                for path in (folder / name).parent.glob("*.*")
            ]
            hint = did_you_mean(name, known, "it is not in the grammar's folder, and it is not a built-in lexicon")
            raise error(f"no lexicon file '{name}'", at, hint)
        return found

    def language(self, code: str, beside: Path) -> Path | None:
        """Return a language's `language.yaml`, or None if it has none."""
        return self._first(
            [spelled_as_on_disk(folder, code) / "language.yaml" for folder in (beside, SHIPPED / "grammars")]
        )
