"""Packs a grammar with the user's files that it needs, to be carried to another folder or machine."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rulenerc import cache
from rulenerc.diagnostics import Location, error
from rulenerc.files import SHIPPED, read_bytes, replacing

if TYPE_CHECKING:
    from rulenerc.recognizer import Recognizer

_SHIPPED_FOLDERS = [SHIPPED / name for name in ("grammars", "compiled", "lexicons")]


class Bundle(NamedTuple):
    """A main grammar and files, by paths relative to one folder. Without files, `main` names a shipped grammar."""

    main: str
    files: dict[str, bytes]

    @staticmethod
    def of(recognizer: Recognizer) -> Bundle:
        """Collect a recognizer's files, which must not have changed since it was loaded."""
        main = recognizer.file or Path(os.path.abspath(recognizer.path))
        for folder in _SHIPPED_FOLDERS:
            if recognizer.file and main.is_relative_to(folder):
                return Bundle(main.relative_to(folder).as_posix(), {})
        digests = {Path(file): digest for file, digest in recognizer.program.files if digest}
        user_files = [file for file in digests if not any(map(file.is_relative_to, _SHIPPED_FOLDERS))]
        if main not in user_files:
            raise error("only a grammar that was loaded from a file can be saved or sent to another process")
        if elsewhere := [file for file in user_files if Path(file.anchor) != Path(main.anchor)]:
            message = "this file is on another drive than the grammar, so they cannot be copied together"
            raise error(message, Location(str(elsewhere[0])), "move it to the grammar's folder")
        root = os.path.commonpath([file.parent for file in user_files])
        contents = {file: read_bytes(file) for file in user_files}
        for file, content in contents.items():
            if cache.digest(content) != digests[file]:
                raise error("this file has changed since the grammar was loaded", Location(str(file)), "load it again")
        files = {file.relative_to(root).as_posix(): content for file, content in contents.items()}
        return Bundle(main.relative_to(root).as_posix(), files)

    def unpack(self, folder: Path) -> str:
        """Write the files into a folder, and return the path or name to load."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as stream:
                stream.write(content)
        return str(folder / self.main) if self.files else self.main
