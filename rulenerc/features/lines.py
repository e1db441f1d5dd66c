"""Reads models, schemas and label lists as lines of NFC text."""

from __future__ import annotations

import re
from pathlib import Path
from unicodedata import normalize

from rulenerc.files import decode, read_bytes

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_lines(path: str | Path) -> list[str]:
    """Read a file as `to_lines` decodes it."""
    return to_lines(read_bytes(path), path)


def to_lines(data: bytes, path: str | Path) -> list[str]:
    """Decode a tool's output and split it into lines, without terminal colours."""
    return (
        normalize("NFC", _TERMINAL_COLOUR.sub("", decode(data, path)))
        .replace("\r\n", "\n")
        .replace("\r", "\n")
        .split("\n")
    )
