"""The cache. Entries are checksummed bytes, or records of JSON and arrays; nothing is unpickled.

An entry is looked up in the user's cache folder, and then among those that were built with the wheel
(`hatch_build.py`). The name of such an entry must depend only on content, not on paths or times.

Some entries are machine code, so whoever can write to the cache can run code as its user. Nothing is loaded unless
only that user and root can change the file, its folder, and every folder and link on the way there.
"""

from __future__ import annotations

import errno
import json
import mmap
import os
import stat
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from itertools import accumulate, chain, pairwise, repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from rulenerc.diagnostics import Location, RulenercError, warn
from rulenerc.files import read_bytes, replacing

try:  # the same function, without the 4 ms that `hashlib` takes to load OpenSSL
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

PREBUILT = os.path.join(os.path.dirname(__file__), "prebuilt")  # a checkout has no such folder
_MAX_ENTRIES = 400
_MAX_LINKS = 40
_MAX_COPIED_BYTES = 128 << 10
_CHECKSUM_BYTES = _ALIGNMENT = 8
_SCALARS = {str, int, float, bool, type(None)}
_SECOND = 10**9
_CLOCK_STEP = 2 * _SECOND  # of the coarsest file system

# The size, times and inode of a file, and the digest that it had with those.
KNOWN_FILES: dict[str, tuple[tuple[int, ...], str]] = {}
_wheel_folder: str | None = None


def digest(*parts: object) -> str:
    """Return a hash of bytes, and of other values by their `repr`, which must be the same in every process."""
    summed = blake2b(digest_size=16)
    for part in parts:
        summed.update(part if isinstance(part, bytes) else ascii(part).encode())
        summed.update(b"\0")
    return summed.hexdigest()


def file_digest(path: str | Path) -> str:
    """Return a digest of a file's content, or an empty string if there is no such regular file.

    Like Git, this does not read a known file again while its status is the same. That includes the time of the last
    change, which no program can set back. Windows does not report that time, so there the file is always read.
    """
    try:
        status = os.stat(path := os.fspath(path))
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(status.st_mode):
        return ""
    state = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    if (known := KNOWN_FILES.get(path)) and known[0] == state:
        return known[1]
    # A file that has only just changed could change again before the clock moves on.
    is_settled = os.name == "posix" and time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _CLOCK_STEP
    content_digest = digest(read_bytes(path))
    if is_settled:
        KNOWN_FILES[path] = state, content_digest
    return content_digest


@cache
def code_version(*packages: str) -> str:
    """Return a digest that changes with any file of these subpackages or folders, and so with every upgrade.

    It also changes with this file, which defines the format of entries.
    """
    own = os.stat(__file__)
    return digest(__file__, own.st_size, own.st_mtime_ns, *map(_package_version, packages))


@cache
def _package_version(package: str) -> str:
    files = ((entry.path, entry.stat()) for entry in _source_files(os.path.join(os.path.dirname(__file__), package)))
    return digest(sorted([(path, status.st_size, status.st_mtime_ns) for path, status in files]))


def save_for_wheel(folder: str) -> None:
    """Make this process use a folder that will become `PREBUILT` in a wheel, and not the user's cache."""
    global _wheel_folder
    _wheel_folder = folder


def _folder() -> str:
    """Return the cache's absolute path. It is a string because a run asks some fifty times, and `Path` is slow."""
    if chosen := os.environ.get("RULENERC_CACHE"):
        return chosen if os.path.isabs(chosen) else str(Path(chosen).absolute())
    # This is where platformdirs put it on an earlier run. Importing that again would add 2% to a short run.
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "rulenerc")
    if sys.platform == "linux" and os.path.isabs(usual) and os.path.isdir(usual):
        return usual
    from platformdirs import user_cache_path

    return str(user_cache_path("rulenerc", appauthor=False).absolute())


def _is_private_group(group_id: int) -> bool:
    """Tell whether this is the group that many systems make for each user alone."""
    import grp
    import pwd

    try:
        user, group = pwd.getpwuid(os.geteuid()), grp.getgrgid(group_id)
    except KeyError:
        return False
    return (group.gr_gid, group.gr_name) == (user.pw_gid, user.pw_name) and set(group.gr_mem) <= {user.pw_name}


def _exposure(status: os.stat_result, is_ancestor: bool = False) -> str:
    """Say why another user could change a file or folder, or return an empty string."""
    if os.name != "posix":  # Windows has no such modes
        return ""
    if status.st_uid != 0 and status.st_uid != os.geteuid():
        return "belongs to another user"
    # A link's mode means nothing, and in a sticky folder such as /tmp nobody can replace what is ours.
    if is_ancestor and (stat.S_ISLNK(status.st_mode) or status.st_mode & stat.S_ISVTX):
        return ""
    if status.st_mode & stat.S_IWOTH:
        return "can be written by every user"
    if status.st_mode & stat.S_IWGRP and not (is_ancestor and _is_private_group(status.st_gid)):
        return "can be written by its group"
    return ""


@cache
def _warn_once(message: str, folder: str, hint: str) -> None:
    warn(message, Location(folder), hint)


@cache
def _steps(path: str) -> tuple[str, ...]:
    """Return the parts of a path, the last first."""
    return Path(path).parts[::-1] or (".",)


@cache
def _joined(folder: str, step: str) -> str:
    return os.path.normpath(os.path.join(folder, step))


def _private_folder(create: bool = False) -> str | None:
    """Return the folder's real path, or warn and return None if others can change it. It may raise OSError.

    The path is followed a step at a time, as the system does, so that a link's own place is checked too.
    """
    if _wheel_folder:
        return _wheel_folder
    folder = _folder()
    real, pending, links = "", list(_steps(folder)), 0
    while pending:
        step = _joined(real, pending.pop())
        if create and not os.path.lexists(step):
            os.makedirs(step, mode=0o700, exist_ok=True)
        status = os.lstat(step)
        is_link = stat.S_ISLNK(status.st_mode)
        if exposure := _exposure(status, is_ancestor=is_link or bool(pending)):
            hint = (
                "every run has to compile again; set RULENERC_CACHE to a folder of your own, or remove that permission"
            )
            _warn_once(f"this cache is not used, because {step} {exposure}", folder, hint)
            return None
        if not is_link:
            real = step
        elif (links := links + 1) > _MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        else:
            pending += _steps(os.readlink(step))
    return real


def check_writable() -> bool:
    """Tell whether entries can be saved, and warn if they cannot."""
    from tempfile import TemporaryFile

    try:
        if folder := _private_folder(create=True):
            with TemporaryFile(dir=folder) as probe:
                probe.write(b"0")  # a full disk still has space for an empty file
        return folder is not None
    except OSError as failure:
        hint = "every run has to compile again; set RULENERC_CACHE to a folder that you can write to"
        _warn_once(f"cannot write to this cache: {failure.strerror}", _folder(), hint)
        return False


def _source_files(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry
        elif entry.name != "__pycache__":
            yield from _source_files(entry.path)


def load(name: str) -> memoryview | None:
    """Return an entry's content, or None if it is missing, damaged or open to other users."""
    with suppress(OSError):
        if (folder := _private_folder()) and (content := _read(folder, name)) is not None:
            return content
    with suppress(OSError):
        return _read(PREBUILT, name)
    return None


def _read(folder: str, name: str) -> memoryview | None:
    """Read an entry, or map it if it is large, which saves a copy.

    A mapping stays valid because an entry is only ever replaced or removed, never rewritten in place. Windows could
    do neither to a mapped file.
    """
    path, is_users = f"{folder}{os.sep}{name}.cache", folder != PREBUILT  # prebuilt entries are as safe as our code
    status = os.lstat(path)
    if is_users and (stat.S_ISLNK(status.st_mode) or _exposure(status)):
        _warn_once("files in this cache are not used, because other users could change them", folder, "")
        os.unlink(path)  # the entry that is built instead will be private
        return None
    with open(path, "rb", buffering=0) as stream:
        is_large = is_users and os.name == "posix" and status.st_size > _MAX_COPIED_BYTES
        if is_large:
            status = os.fstat(stream.fileno())  # the entry may have been replaced just now
        stored = _mapped(stream) if is_large else memoryview(stream.read())
        checksum, content = bytes(stored[:_CHECKSUM_BYTES]), stored[_CHECKSUM_BYTES:]
        # Checking a large entry would take a tenth of a short run, so it is done once. The result is kept in the
        # fraction of a second of the file's modification time, which any write to the file replaces.
        mark = zlib.crc32(f"{name} {status.st_size}".encode() + checksum) % _SECOND if is_large else None
        if status.st_mtime_ns % _SECOND == mark:
            return content
        if checksum != _checksum(name, content):
            return None
        if mark is not None:
            with suppress(OSError):
                os.fsync(stream.fileno())  # or else a power cut could leave the mark without the content
                os.utime(stream.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns // _SECOND * _SECOND + mark))
        return content


def _mapped(stream: BinaryIO) -> memoryview:
    try:
        return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError:  # not every file system can map
        return memoryview(stream.read())


def save(name: str, content: bytes, max_of_its_kind: int = _MAX_ENTRIES) -> None:
    """Store an entry if that is possible. Its kind is the part of its name before the first hyphen."""
    ignored = () if _wheel_folder else (OSError, RulenercError)  # without a cache, runs only start more slowly
    with suppress(*ignored):
        if (folder := _private_folder(create=True)) is None:
            return
        with replacing(Path(folder, f"{name}.cache")) as stream:
            os.chmod(stream.name, 0o600)  # whatever the umask allows
            stream.write(_checksum(name, content))
            stream.write(content)
        # Machine code is the costliest to rebuild and hardly grows, so each kind has its own limit.
        kind = name.partition("-")[0] + "-"
        same_kind = [file for file in os.listdir(folder) if file.startswith(kind)]
        if len(same_kind) > max_of_its_kind:
            paths = [Path(folder, file) for file in same_kind]
            for old in sorted(paths, key=os.path.getmtime)[: max_of_its_kind // 2]:
                old.unlink()


def _checksum(name: str, content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


def save_record(name: str, record: object, max_of_its_kind: int = _MAX_ENTRIES) -> None:
    """Store any nesting of named tuples, tuples, lists, enums, scalars and arrays, for `load_record`.

    The entry holds the length of a JSON text, that text, and the bytes of the arrays. Values are stored by columns,
    so that loading builds all the records of one class in one call. `(Point(1, "a"), Point(2, "b"))` becomes

        {"tuple": [[2], {"Point": [2, [1, 2], ["a", "b"]]}]}

    which reads: one tuple of 2 items; these are 2 points, with a column for each field.
    """
    arrays = bytearray()
    text = json.dumps(_encode_column([record], arrays), separators=(",", ":")).encode()
    text += b" " * (-len(text) % _ALIGNMENT)
    save(name, len(text).to_bytes(_ALIGNMENT) + text + arrays, max_of_its_kind)


def _encode_column(values: Sequence[Any], arrays: bytearray) -> object:
    """Return the values in a form that JSON can hold, and append the content of any arrays to `arrays`."""
    kinds = dict.fromkeys(map(type, values))
    if kinds.keys() <= _SCALARS:
        return values
    if len(kinds) > 1:
        numbers = {kind: number for number, kind in enumerate(kinds)}
        columns = [_encode_column([value for value in values if type(value) is kind], arrays) for kind in kinds]
        return {"mixed": [[numbers[type(value)] for value in values], *columns]}
    (kind,) = kinds
    if kind is np.ndarray:
        described = []
        for array in values:
            described.append((array.dtype.str, array.shape, array.size, len(arrays)))
            arrays += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
        return {"array": described}
    if kind in (tuple, list):
        items = list(chain.from_iterable(values))
        return {kind.__name__: [list(map(len, values)), _encode_column(items, arrays)]}
    if issubclass(kind, Enum):
        return {kind.__name__: [member.name for member in values]}
    if issubclass(kind, tuple):
        return {kind.__name__: [len(values), *(_encode_column(field, arrays) for field in zip(*values, strict=True))]}
    raise TypeError(f"the cache cannot store a {kind.__name__}")


def load_record(name: str, types: Iterable[type]) -> Any:
    """Return a value equal to the one that `save_record` stored, or None if `load` gives nothing.

    `types` lists the named tuples and enums in it. Its arrays are read-only.
    """
    stored = load(name)
    if stored is None:
        return None
    text_end = _ALIGNMENT + int.from_bytes(stored[:_ALIGNMENT])
    arrays = stored[text_end:]
    if len(arrays) <= _MAX_COPIED_BYTES:  # a mapping would keep a file open for as long as they live
        arrays = memoryview(bytes(arrays))
    decode = partial(_decode_column, {kind.__name__: kind for kind in types}, arrays)
    return json.loads(str(stored[_ALIGNMENT:text_end], "ascii"), object_hook=decode)[0]


def _decode_column(types: dict[str, Any], arrays: memoryview, column: dict[str, Any]) -> list[Any]:
    """Undo `_encode_column`, for a column whose inner columns are already lists."""
    ((tag, content),) = column.items()
    if tag == "mixed":
        numbers, *columns = content
        iterators = list(map(iter, columns))
        return list(map(next, map(iterators.__getitem__, numbers)))
    if tag == "array":
        return [np.frombuffer(arrays, dtype, size, offset).reshape(shape) for dtype, shape, size, offset in content]
    if tag in ("tuple", "list"):
        sizes, items = content
        if tag == "tuple":
            items = tuple(items)
        return [items[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
    if issubclass(kind := types[tag], Enum):
        return list(map(dict(kind.__members__).__getitem__, content))
    count, *fields = content
    rows = zip(*fields, strict=True) if fields else repeat((), count)
    return list(map(tuple.__new__, repeat(kind), rows))
