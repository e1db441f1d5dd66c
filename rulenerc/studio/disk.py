"""Notices when another program changes a file, and names the hidden files in which the studio keeps unsaved work."""

from __future__ import annotations

import os
from pathlib import Path

from rulenerc.diagnostics import Diagnostic, RulenercError

Stamp = tuple[int, ...]


class ChangedOnDiskError(RulenercError):
    """A file was not saved, because another program changed it after the studio had read it."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(Diagnostic(f"{Path(path).name} has changed on disk, so it was not overwritten"))


def stamp(path: str | Path) -> Stamp:
    """Return a value that changes with a file's content. Take it before reading, so that no change is missed."""
    if not os.path.isfile(path):
        return ()
    try:
        status = os.stat(path)
    except OSError:  # it was removed just now
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def hidden_beside(path: str | Path, suffix: str) -> Path:
    """Return `.NAME.suffix` in a file's folder."""
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.{suffix}")


def in_one_line(raised: RulenercError) -> str:
    """Return an error's first message on one line, with its file's name and its hint."""
    problem = raised.diagnostics[0]
    name = "" if problem.at.path.startswith("<") else Path(problem.at.path).name
    place = name and f"{name}:{problem.at.line or ''}".rstrip(":") + ": "
    return place + "; ".join(filter(None, (problem.message, problem.hint)))
