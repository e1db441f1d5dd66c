"""Gets a corpus's bytes as UTF-8, in pieces: from files, gzip, standard input, URLs and folders."""

from __future__ import annotations

import codecs
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedReader
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any, cast

from rulenerc.diagnostics import Location, RulenercError, error, warn
from rulenerc.extras import require
from rulenerc.files import is_utf16, warn_if_garbled
from rulenerc.formats.detect import is_binary, main_file
from rulenerc.formats.options import REVIEW_SUFFIX, STANDARD_INPUT, ReadOptions

PIECE_BYTES = 1 << 18
MAX_KEPT_BYTES = 16 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_DAMAGED = "the gzip file is truncated or damaged"
_NOT_CORPORA = ("readme", "license", "licence", "dataset_info.json", "dataset_infos.json", "thumbs.db", "desktop.ini")


def name_of(path: str | Path) -> str:
    """Return what messages and document IDs call an input. It has forward slashes on every system."""
    return "<standard input>" if path == STANDARD_INPUT else str(path).replace(os.sep, "/")


def corpus_files(path: str | Path) -> list[str]:
    """Return the path itself, or the corpus files under a folder in order. A pair like brat's counts once."""
    if not os.path.isdir(path):
        return [str(path)]
    files = [file for file in _files_under(str(path)) if main_file(file) == file]
    by_target: dict[str, str] = {}
    for file in sorted(files, key=os.path.islink):
        if not os.path.exists(file):
            raise error("cannot read it: the link is broken", Location(file), "fix the link, or remove it")
        by_target.setdefault(os.path.realpath(file), file)
    _report_repeats(sorted(set(files) - set(by_target.values())))
    files = sorted(by_target.values(), key=lambda file: (os.path.dirname(file).split(os.sep), file))
    if not files:
        raise error("the folder contains no files", Location(str(path)))
    return files


def _files_under(root: str) -> Iterator[str]:
    """Follow links to folders, after the real folders, and enter each folder once."""

    def refuse(failure: OSError) -> None:
        raise error(f"cannot read it: {failure.strerror}", Location(str(failure.filename)))

    # A link to a folder above the corpus is a cycle too, and would bring in the corpus's neighbours.
    seen, tops, repeats = set(map(str, Path(root).resolve().parents)), [root], []
    for top in tops:
        for folder, subfolders, names in os.walk(top, onerror=refuse):
            if (real := os.path.realpath(folder)) in seen:
                repeats.append(folder)
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
            tops += filter(os.path.islink, (os.path.join(folder, name) for name in subfolders))
            yield from (os.path.join(folder, name) for name in sorted(names) if is_corpus(name))
    _report_repeats(repeats)


def _report_repeats(links: list[str]) -> None:
    if links:
        others = f", and {len(links) - 1:,} more like it" if len(links) > 1 else ""
        warn(f"skipped this link, because its target is already in the corpus{others}", Location(links[0]))


def is_corpus(name: str) -> bool:
    """Tell a corpus file's name from that of a hidden file, a backup, a README, a licence or a tool's own file."""
    name = name.lower()
    is_auxiliary = name.startswith(".") or name.endswith(("~", ".conf", REVIEW_SUFFIX))
    return not (is_auxiliary or {name, Path(name).stem} & set(_NOT_CORPORA))


def pieces(path: str | Path, read_options: ReadOptions) -> Iterator[bytes]:
    """Yield a file's bytes, unpacked and as UTF-8, about `PIECE_BYTES` at a time."""
    at = Location(name_of(path))
    try:
        with ExitStack() as stack:
            stream = cast(
                BufferedReader,
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(_open(str(path), read_options)),
            )
            if stream.peek(2)[:2] == _GZIP_MAGIC:
                import gzip

                stream = cast(BufferedReader, stack.enter_context(gzip.GzipFile(fileobj=stream)))
            head, raw = stream.peek(2), iter(lambda: _next_piece(stream), b"")
            if read_options.is_utf8 and _is_utf16_text(head, at):
                yield from _as_utf8(raw, "utf-16", at)
            else:
                yield from raw if read_options.is_utf8 or is_binary(head) else _as_utf8(raw, read_options.encoding, at)
    except (EOFError, zlib.error):
        raise error(_DAMAGED, at) from None
    except OSError as failure:  # only gzip's own have no number
        raise error(f"cannot read it: {failure.strerror}" if failure.errno else _DAMAGED, at) from None


def _is_utf16_text(head: bytes, at: Location) -> bool:
    """Tell whether a byte-order mark says UTF-16. XML with a declaration is left to its reader, which must keep it."""
    if not is_utf16(head):
        return False
    text = head.decode("utf-16", "ignore")
    warn_if_garbled(text.rpartition("\n")[0] or text, at.path)
    return not text.startswith("<?xml")


def _next_piece(stream: BufferedReader) -> bytes:
    """Read `PIECE_BYTES`. A plain `read` would put off a signal that came between its calls until a pipe gave more."""
    if stream.seekable():
        return stream.read(PIECE_BYTES)
    parts, missing = [], PIECE_BYTES
    while missing and (part := stream.read1(missing)):
        parts.append(part)
        missing -= len(part)
    return b"".join(parts)


def can_reopen(path: str, read_options: ReadOptions) -> bool:
    """Tell a file from a pipe, which can be read only once."""
    return path != STANDARD_INPUT and (is_url(path) or os.path.isfile(os.path.join(read_options.base, path)))


def is_url(path: str | Path) -> bool:
    """Tell an address for fsspec, such as `s3://bucket/file`, from a local path."""
    return "://" in str(path) and not os.path.exists(path)


def file_system(url: str) -> tuple[Any, str]:
    """Return fsspec's file system for the URL, and the path within it."""
    try:
        found: tuple[Any, str] = require("fsspec", "dask").url_to_fs(url)
    except (ImportError, ValueError) as failure:
        raise error(f"cannot reach it: {failure}", Location(url)) from None
    return found


def _open(path: str, read_options: ReadOptions) -> BufferedReader:
    if not is_url(path):
        return open(os.path.join(read_options.base, path), "rb")
    files, inner = file_system(path)
    if not files.isfile(inner):
        raise error("cannot read it: there is no such file", Location(path))
    return BufferedReader(files.open(inner, "rb"))


def _as_utf8(raw: Iterable[bytes], encoding: str, at: Location) -> Iterator[bytes]:
    line = 1
    try:
        for text in codecs.iterdecode(raw, encoding):
            line += text.count("\n")
            yield text.encode()
    except UnicodeError as failure:
        if isinstance(failure, UnicodeDecodeError):
            line += failure.object[: failure.start].decode(encoding, errors="replace").count("\n")
        raise error(
            f"this is not {encoding} text", at._replace(line=line), "give another encoding with --encoding"
        ) from None


class ReplayablePipe:
    """Keeps the first `MAX_KEPT_BYTES` of a pipe, which cannot be opened again, for several readers."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._lock = pieces, Lock()
        self._kept: list[bytes] = []
        self._size = 0
        self._failure: RulenercError | None = None

    def beginning(self) -> Iterator[bytes]:
        """Yield the pieces that are kept."""
        for number in count():
            with self._lock:
                if number == len(self._kept) and not self._keep_another():
                    return
            yield self._kept[number]

    def whole(self) -> Iterator[bytes]:
        """Yield every piece. Only one reader may do so."""
        yield from self.beginning()
        if self._failure:
            raise self._failure
        yield from self._pieces

    def _keep_another(self) -> bool:
        try:
            if self._size >= MAX_KEPT_BYTES or (piece := next(self._pieces, None)) is None:
                return False
        except RulenercError as failure:
            self._failure = failure
            return False
        self._kept.append(piece)
        self._size += len(piece)
        return True
