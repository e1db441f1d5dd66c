"""Reading users' text files, finding shipped ones, and writing files whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rulenerc.diagnostics import Location, error

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the data inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def decode(data: bytes, path: str | Path, hint: str = "save the file as UTF-8") -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        at = Location(str(path), failure.object.count(b"\n", 0, failure.start) + 1)
        raise error(f"this is not UTF-8 text (byte 0x{failure.object[failure.start]:02X})", at, hint) from None


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as failure:
        raise error(f"cannot read it: {failure.strerror}", Location(str(path))) from None


def read_text(path: str | Path) -> str:
    """The file's text, with line ends as `\\n`."""
    return decode(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: str | Path, inputs: Iterable[str | Path] = ()) -> Iterator[BinaryIO]:
    """A stream whose content appears at `path` only if the block succeeds. Refuses to overwrite `inputs`."""
    existing = os.stat(path) if os.path.exists(path) else None
    if existing and not stat.S_ISREG(existing.st_mode):  # a pipe or a device cannot be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    if existing and any(os.path.exists(source) and os.path.samefile(source, path) for source in inputs):
        raise error("the output would overwrite an input", Location(str(path)), "choose another output file")
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb") as stream:
            if existing:
                os.chmod(partial, stat.S_IMODE(existing.st_mode))
            yield stream
        os.replace(partial, target)
    except OSError as failure:
        if failure.filename not in (None, str(partial)):
            raise
        raise error(f"cannot write it: {failure.strerror}", Location(str(path))) from None
    finally:
        if partial.exists():
            partial.unlink()


def write_text(path: str | Path, text: str, inputs: Iterable[str | Path] = ()) -> None:
    with replacing(path, inputs) as stream:
        stream.write(text.encode())
