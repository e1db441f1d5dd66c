"""Reads and saves grammar files. Only those that the studio was given are saved, and never over a newer version."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.file_search import fingerprint
from rulenerc.diagnostics import Diagnostic, Location, RulenercError, error
from rulenerc.files import is_read_only, read_bytes, read_text, replacing


class ChangedOnDiskError(RulenercError):
    """A file was not saved, because another program changed it after the studio had read it."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(Diagnostic(f"{Path(path).name} has changed on disk, so it was not overwritten"))


class GrammarFile(NamedTuple):
    """A file as it is on disk. `version` is a digest of its content."""

    path: str  # with symbolic links resolved
    name: str
    text: str
    version: str
    writable: bool


class GrammarFiles:
    """Access to grammar files, of which only the `writable` ones can be saved."""

    def __init__(self, writable: Iterable[Path]) -> None:
        self._writable = {os.path.realpath(path) for path in writable}

    def read(self, path: str) -> GrammarFile:
        """Return a file's text and version."""
        version = fingerprint(path)  # first, so that a change in between is a conflict and not a loss
        return GrammarFile(
            path, Path(path).name, read_text(path), version, path in self._writable and not is_read_only(path)
        )

    def save(self, path: str, text: str, version: str) -> GrammarFile:
        """Save a file with the line ends and byte-order mark that it had. `version` is the one that was edited."""
        if path not in self._writable:
            raise error("the studio was not given this file to write", Location(path), "start it with --edit FILE")
        old = read_bytes(path) if os.path.exists(path) else None
        data = text.encode(errors="replace")
        if old and b"\r\n" in old:
            data = data.replace(b"\n", b"\r\n")
        if old and old.startswith(BOM_UTF8):
            data = BOM_UTF8 + data
        with replacing(path) as stream:
            stream.write(data)
            if old is not None and fingerprint(path) != version:
                raise ChangedOnDiskError(path)
        return self.read(path)
