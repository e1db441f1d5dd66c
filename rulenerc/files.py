"""Reads users' text files, finds shipped ones, and writes files whole or not at all."""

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
    """Decode UTF-8 without any byte-order mark, or raise an error that names the line of the first bad byte."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        at = Location(str(path), failure.object.count(b"\n", 0, failure.start) + 1)
        raise error(f"this is not UTF-8 text (byte 0x{failure.object[failure.start]:02X})", at, hint) from None


def read_bytes(path: str | Path) -> bytes:
    """Return a file's content, or raise an error that names the file."""
    try:
        return Path(path).read_bytes()
    except OSError as failure:
        raise error(f"cannot read it: {failure.strerror}", Location(str(path))) from None


def read_text(path: str | Path) -> str:
    """Return a UTF-8 file's text, with every line end as a line feed."""
    return decode(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")


def is_read_only(path: str | Path) -> bool:
    """Tell whether this is a write-protected file. Its mode counts for root too, whom the system lets write."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def is_same_file(path: str | Path, other: str | Path) -> bool:
    """Tell whether both paths exist and lead to one file."""
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


def check_writable(path: str | Path, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Raise if `path` is a folder, one of the `inputs` or, without `force`, a read-only file."""
    at = Location(str(path))
    if os.path.isdir(path):
        raise error("cannot write it: it is a folder", at)
    if os.path.isfile(path) and any(is_same_file(source, path) for source in inputs):
        raise error("the output would overwrite an input", at, "choose another output file")
    # Renaming a file over another needs no right to write that one, so the system would not refuse.
    if not force and is_read_only(path):
        raise error("this file is read-only, so nothing was written", at, "make it writable; --force replaces it")


def check_folder_exists(path: str | Path) -> None:
    """Raise before long work if its result could not be written at `path` for lack of a folder."""
    if not Path(path).parent.is_dir():
        raise error("cannot write it: its folder does not exist", Location(str(path)))


@contextmanager
def replacing(path: str | Path, inputs: Iterable[str | Path] = (), force: bool = False) -> Iterator[BinaryIO]:
    """Give a stream whose content appears at `path` only if the block succeeds, after `check_writable`."""
    check_writable(path, inputs, force)
    existing = os.stat(path) if os.path.exists(path) else None
    if existing and not stat.S_ISREG(existing.st_mode):  # a pipe or a device cannot be replaced
        with open(path, "wb") as stream:
            yield stream
        return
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


def write_text(path: str | Path, text: str, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Write the text as UTF-8, whole or not at all, as `replacing` does."""
    with replacing(path, inputs, force) as stream:
        stream.write(text.encode())
