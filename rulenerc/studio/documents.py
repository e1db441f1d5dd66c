"""Files that the studio saves: only those that it was given, and never over a change made meanwhile."""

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
    def __init__(self, path: str | Path) -> None:
        super().__init__(Diagnostic(f"{Path(path).name} has changed on disk, so it was not overwritten"))


class Document(NamedTuple):
    path: str  # the real one
    name: str
    text: str
    version: str
    writable: bool


class Documents:
    def __init__(self, writable: Iterable[Path]) -> None:
        self._writable = {os.path.realpath(path) for path in writable}

    def read(self, path: str) -> Document:
        version = fingerprint(path)  # first, so that a change in between is a conflict and not a loss
        return Document(
            path, Path(path).name, read_text(path), version, path in self._writable and not is_read_only(path)
        )

    def save(self, path: str, text: str, version: str) -> Document:
        """Keeps the file's line ends and byte-order mark. `version` is that of the text that was edited."""
        if path not in self._writable:
            raise error("the studio was not given this file to write", Location(path), "start it with --edit FILE")
        old = read_bytes(path) if os.path.exists(path) else None
        data = text.encode(errors="replace")
        if old is not None:
            data = BOM_UTF8 * old.startswith(BOM_UTF8) + (data.replace(b"\n", b"\r\n") if b"\r\n" in old else data)
        with replacing(path) as stream:
            stream.write(data)
            if old is not None and fingerprint(path) != version:
                raise ChangedOnDiskError(path)
        return self.read(path)
