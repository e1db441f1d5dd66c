"""Reads users' text files, finds shipped ones, and writes files whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_LE
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from unicodedata import normalize

from rulenerc.diagnostics import Location, error, warn

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds the data inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

_ENCODING_HINT = "save the file as UTF-8"
_CONSOLE_CODE_PAGES = ("cp437", "cp850", "cp852", "cp857", "cp775", "cp866")
_REPLACE_DELAYS = (0.01, 0.05, 0.2, 0.5)  # in seconds


def is_utf16(data: bytes) -> bool:
    """Tell whether a file starts with the byte-order mark of UTF-16, as those that Windows PowerShell writes do."""
    return data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) and not data.startswith(BOM_UTF32_LE)


def decode(data: bytes, path: str | Path, hint: str = _ENCODING_HINT) -> str:
    """Decode a whole file, which is UTF-8 unless a byte-order mark says UTF-16."""
    if not is_utf16(data):
        return decode_utf8(data, path, hint)
    try:
        text = data.decode("utf-16")
    except UnicodeDecodeError as failure:
        at = Location(str(path), data[: failure.start].decode("utf-16", "replace").count("\n") + 1)
        raise error("this file starts as UTF-16 text, but the rest is not", at, hint) from None
    warn_if_garbled(text, path)
    return text


def warn_if_garbled(text: str, path: str | Path) -> None:
    """Warn if the text of a UTF-16 file is UTF-8 that was decoded with the code page of a Windows console.

    Windows PowerShell does that to the output of a program, so that `ä` becomes `├ñ`. Ordinary text practically never
    turns into valid UTF-8 when it is encoded with such a code page.
    """
    for code_page in () if text.isascii() else _CONSOLE_CODE_PAGES:
        with suppress(UnicodeError):
            text.encode(code_page).decode()
            hint = "write the file again with -o FILE, or use cmd or PowerShell 7.4 or later"
            warn("PowerShell's '>' has damaged the letters that are not ASCII", Location(str(path)), hint)
            return


def encode_like(text: str, old: bytes) -> bytes:
    """Encode a text with the encoding, the byte-order mark and the line ends of a file's old content."""
    if is_utf16(old):
        mark, encoding = old[:2], "utf-16-le" if old.startswith(BOM_UTF16_LE) else "utf-16-be"
    else:
        mark, encoding = BOM_UTF8 if old.startswith(BOM_UTF8) else b"", "utf-8"
    if "\r\n".encode(encoding) in old:
        text = text.replace("\n", "\r\n")
    return mark + text.encode(encoding, "replace")


def decode_utf8(data: bytes, path: str | Path, hint: str = _ENCODING_HINT) -> str:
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
    """Return a file's text, with every line end as a line feed."""
    return decode(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")


def is_read_only(path: str | Path) -> bool:
    """Tell whether this is a write-protected file. Its mode counts for root too, whom the system lets write."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def file_identity(path: str | Path) -> Hashable:
    """Return a value that all paths to one existing file share. Comparing paths fails where case is ignored."""
    with suppress(OSError, ValueError):
        if (status := os.stat(path)).st_ino:  # some network drives do not number their files
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def folded_name(path: str | Path) -> str:
    """Return a path as macOS compares it: ignoring case, and whether accents are separate characters."""
    return normalize("NFC", str(path)).casefold()


def is_same_file(path: str | Path, other: str | Path) -> bool:
    """Tell whether both paths lead to one file, or will when it is written."""
    if os.path.exists(path) or os.path.exists(other):
        return file_identity(path) == file_identity(other)
    first, second = Path(os.path.realpath(path)), Path(os.path.realpath(other))
    if first == second or folded_name(first) != folded_name(second):
        return first == second
    # Whether such names differ depends on the disk, not on the operating system, so the disk is asked.
    from tempfile import TemporaryDirectory

    folder = next(filter(Path.is_dir, first.parents), first.parent)
    rest = len(folder.parts)
    with suppress(OSError), TemporaryDirectory(prefix=".", dir=folder) as trial:
        Path(trial, *first.parts[rest:]).mkdir(parents=True)
        return is_same_file(folder, Path(*second.parts[:rest])) and Path(trial, *second.parts[rest:]).exists()
    return False


def relative_path(path: str | Path, folder: str | Path = ".") -> str:
    """Return a path as seen from a folder, with forward slashes. It stays absolute if it is on another drive."""
    try:
        found = os.path.relpath(path, folder)
    except ValueError:
        found = os.path.abspath(path)
    return found.replace(os.sep, "/")


def spelled_as_on_disk(folder: Path, name: str) -> Path:
    """Return `folder / name`, or an existing path that another system would find by that name.

    A grammar from Windows may separate folders with backslashes. A file from macOS may have its accents as separate
    characters (NFD), while a grammar's text is always read as NFC.
    """
    if (name.isascii() and "\\" not in name) or os.path.exists(folder / name):
        return folder / name
    found = folder
    for part in Path(name.replace("\\", "/")).parts:
        names = [part]
        if not os.path.exists(found / part):
            with suppress(OSError, ValueError):
                names += sorted(own for own in os.listdir(found) if normalize("NFC", own) == normalize("NFC", part))
        found /= names[-1]
    return found if os.path.exists(found) else folder / name


def check_writable(path: str | Path, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Raise if `path` is a folder, one of the `inputs` or, without `force`, a read-only file."""
    at = Location(str(path))
    if os.path.isdir(path):
        raise error("cannot write it: it is a folder", at)
    if os.path.isfile(path) and any(is_same_file(source, path) for source in inputs):
        raise error("the output would overwrite an input", at, "choose another output file")
    # Renaming a file over another needs no right to write that one, so the system would not refuse.
    if not force and is_read_only(path):
        raise error(
            "this file is read-only, so nothing was written", at, "make it writable, or add --force to overwrite it"
        )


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
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb") as stream:
            if existing:
                os.chmod(partial, stat.S_IMODE(existing.st_mode))
            yield stream
        if sys.platform == "win32":
            _replace_on_windows(partial, target)
        else:
            os.replace(partial, target)
    except OSError as failure:
        if failure.filename not in (None, str(partial)):
            raise
        raise error(f"cannot write it: {failure.strerror}", Location(str(path))) from None
    finally:
        if os.path.exists(partial):
            _remove(partial)


def _remove(path: Path) -> None:
    if sys.platform == "win32":  # Windows does not remove a read-only file
        os.chmod(path, stat.S_IWRITE)
    path.unlink()


def _replace_on_windows(partial: Path, target: Path) -> None:
    """Replace a file, which Windows refuses while it is read-only or open. Virus scanners open files for a moment."""
    if was_read_only := is_read_only(target):
        os.chmod(target, stat.S_IWRITE)
    for delay in (0, *_REPLACE_DELAYS):
        time.sleep(delay)
        with suppress(PermissionError):
            return os.replace(partial, target)
    if was_read_only:
        os.chmod(target, stat.S_IREAD)
    hint = "close it in any program that has it open, such as Excel"
    raise error("cannot replace it: it is in use or protected", Location(str(target)), hint)


def is_closed_pipe(failure: OSError) -> bool:
    """Tell whether writing failed because the program that read our output has ended, as `head` does."""
    if sys.platform == "win32" and failure.errno == errno.EINVAL and failure.filename is None:
        with suppress(OSError, ValueError):
            return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(failure, BrokenPipeError)


def write_text(path: str | Path, text: str, inputs: Iterable[str | Path] = (), force: bool = False) -> None:
    """Write the text as UTF-8, whole or not at all, as `replacing` does."""
    with replacing(path, inputs, force) as stream:
        stream.write(text.encode())
