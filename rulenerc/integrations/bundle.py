"""A grammar with the user's files that it needs, to be carried to another folder or machine."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rulenerc.diagnostics import error
from rulenerc.files import SHIPPED, read_bytes, replacing

if TYPE_CHECKING:
    from rulenerc.recognizer import Recognizer

_SHIPPED_FOLDERS = [SHIPPED / name for name in ("grammars", "compiled", "lexicons")]


class Bundle(NamedTuple):
    """The files keep their places relative to one another. Without any, `main` names a shipped grammar."""

    main: str
    files: dict[str, bytes]

    @staticmethod
    def of(recognizer: Recognizer) -> Bundle:
        main = Path(os.path.abspath(recognizer.path))
        for folder in filter(main.is_relative_to, _SHIPPED_FOLDERS):
            return Bundle(main.relative_to(folder).as_posix(), {})
        present = (Path(file) for file, digest in recognizer.program.files if digest)
        own = [file for file in present if not any(map(file.is_relative_to, _SHIPPED_FOLDERS))]
        if main not in own:
            raise error("only a grammar that was loaded from a file can be carried elsewhere")
        root = os.path.commonpath([file.parent for file in own])
        return Bundle(
            main.relative_to(root).as_posix(), {file.relative_to(root).as_posix(): read_bytes(file) for file in own}
        )

    def unpack(self, folder: Path) -> str:
        """Returns what to load."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder / name) as stream:
                stream.write(content)
        return str(folder / self.main) if self.files else self.main
