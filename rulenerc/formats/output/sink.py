"""One output, which appears whole or not at all."""

from __future__ import annotations

import codecs
import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Location, error
from rulenerc.files import read_bytes, replacing
from rulenerc.formats.block import Block, CorpusFile
from rulenerc.formats.options import RAW_TEXT
from rulenerc.formats.writer import Writer

SCHEMES = ("iob1", "iob2", "bioes")
Data = bytes | memoryview


class Sink:
    """`writer` only states the format; the format's own is imported once a block needs converting."""

    def __init__(
        self,
        target: str | Path | BinaryIO,
        writer: Writer,
        protected: Collection[str],
        encoding: str,
        force: bool = False,
    ) -> None:
        self._encoding, self._encoder = encoding, codecs.getincrementalencoder(encoding)()
        self._target, self._writer, self._protected = target, writer, protected
        self._force, self._converting = force, False
        self._first: CorpusFile | None = None
        self._last: CorpusFile | None = None
        self._tail = b""
        self._companions: dict[str, bytes] = {}

    @contextmanager
    def opened(self) -> Iterator[Sink]:
        with ExitStack() as stack:
            if not isinstance(self._target, str | Path):
                self._stream = self._target
            else:
                self._stream = stack.enter_context(replacing(self._target, self._endangered(self._target), self._force))
                if str(self._target).endswith(".gz"):
                    import gzip

                    packed = gzip.GzipFile("", "wb", 6, self._stream, mtime=0)
                    self._stream = cast(BinaryIO, stack.enter_context(packed))
            yield self
            self._emit(self._writer.closing())
            for suffix, content in (self._companions | self._writer.companions()).items():
                self._write_beside(suffix, content)

    def write(self, block: Block, outcome: Result | Data) -> None:
        """Takes a block's entities, or its bytes if they are in the output's format already."""
        new_file = self._last is not None and block.source is not self._last
        self._first, self._last = self._first or block.source, block.source
        if new_file:
            self._check_columns(block.source, isinstance(outcome, Result))
        if isinstance(outcome, Result):
            data = self._converted(block, outcome)
        else:
            data = outcome
            self._companions = {suffix: text.encode(self._encoding) for suffix, text in block.companions().items()}
        if new_file and self._tail and self._writer.format not in ("html", "text", "brat", "tsv", "csv"):
            data = bytes(data).removeprefix(codecs.BOM_UTF8)
            newlines = self._tail[len(self._tail.rstrip()) :].count(b"\n")
            self._emit(b"\n" * ((1 if self._writer.format.endswith("jsonl") else 2) - newlines))
        self._emit(data)
        self._tail = (self._tail + bytes(data[-8:]))[-8:]

    def _emit(self, data: Data) -> None:
        if self._encoding != "utf-8":
            try:
                data = self._encoder.encode(str(data, "utf-8"))
            except UnicodeEncodeError as failure:
                message = (
                    f"{self._encoding}, the input's encoding, has no {failure.object[failure.start]!r} for the output"
                )
                raise error(message, hint="name the format with --to, and the output is UTF-8") from None
        self._stream.write(data)

    def _converted(self, block: Block, result: Result) -> Data:
        if not self._converting:
            self._writer, self._converting = self._writer.for_its_format(), True
            self._emit(self._writer.opening())
        has_text = block.source.format in RAW_TEXT and not self._writer.several
        if self._writer.format == "brat" and not (has_text or isinstance(self._target, str | Path)):
            raise error("brat needs two files, NAME.ann and NAME.txt", hint="give -o NAME.ann, or a folder")
        self._writer.lost_entities = 0
        data = self._writer.write(block, result)
        block.lost_entities = self._writer.lost_entities
        return data

    def _check_columns(self, source: CorpusFile, converted: bool) -> None:
        first = cast(CorpusFile, self._first)
        kept = self._writer.format in ("columns", "conllup", *SCHEMES) and not self._converting
        if kept and (converted or first.layout.titles != source.layout.titles):
            hint = "give --to a format for all of them, or -o a folder/"
            raise error(f"its columns are not those of {first.path}", Location(source.path), hint)

    def _endangered(self, path: str | Path) -> list[str | Path]:
        return [path] if os.path.realpath(path) in self._protected else []

    def _write_beside(self, suffix: str, content: bytes) -> None:
        """Not over other content without `force`, since the user did not name this file."""
        if not isinstance(self._target, str | Path):
            return
        path = Path(self._target).with_suffix(suffix)
        if path == Path(self._target):
            raise error(f"this name is needed for the {suffix} file that goes with the output", Location(str(path)))
        if path.exists() and read_bytes(path).removeprefix(codecs.BOM_UTF8) == content:
            return
        if path.exists() and not self._force:
            message = "the output's text belongs here, but this file holds another"
            raise error(message, Location(str(path)), "choose another name; --force replaces it")
        with replacing(path, self._endangered(path), self._force) as stream:
            stream.write(content)
