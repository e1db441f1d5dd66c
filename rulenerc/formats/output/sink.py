"""One output, which takes blocks in order and appears whole or not at all."""

import codecs
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Self, cast

from rulenerc.corpus.annotation import Annotation
from rulenerc.diagnostics import Location, error, warn
from rulenerc.files import file_identity, read_bytes, replacing
from rulenerc.formats.parsed import FilePosition, Parsed
from rulenerc.formats.reader import CorpusFile, RetagOptions, Written
from rulenerc.formats.registry import is_report, load
from rulenerc.formats.writer import Packer, WriteOptions, Writer, added_marks
from rulenerc.tuples import NamedTuple


class Conversion(NamedTuple):
    """A block to be printed by the output's writer, with entities that fit its tokens and the losses known so far."""

    block: Parsed
    entities: Annotation
    losses: Counter[str]


class Retagging(NamedTuple):
    """A block that stays in its format, with its new entities, or None if it keeps its own."""

    block: Parsed
    entities: Annotation | None
    options: RetagOptions
    restores_line_ends: bool = False  # whether a file whose lines end in carriage returns gets those back

    def run(self) -> Written:
        """Return the block's own bytes with the entities in them."""
        assert self.block.content.retag, "a format that holds entities can retag"
        written = self.block.content.retag(self.block.tokens, self.entities, self.options)
        if self.restores_line_ends and self.block.source.has_old_line_ends and written.companion is None:
            return written._replace(data=bytes(written.data).replace(b"\n", b"\r"))
        return written


class Sink:
    """Writes to a stream or a file, and sums up `losses` and the input's `replaced` tags."""

    def __init__(
        self,
        target: str | Path | BinaryIO,
        options: WriteOptions,
        protected: Collection[Hashable] = (),
        encoding: str = "utf-8",
        force: bool = False,
    ) -> None:
        """`protected` has the `file_identity` of each file that must not be overwritten."""
        self._encoding, self._encoder = encoding, codecs.getincrementalencoder(encoding)()
        self._target, self._options, self._protected, self._force = target, options, protected, force
        self._writer: Writer | None = None  # made when the first block needs converting
        self._packer: Packer | None = load(options.format.packer)(options, self._put) if options.format.packer else None
        self.added_tags: list[str] = []
        self._first: CorpusFile | None = None
        self._position = FilePosition()
        self._last_document = self._open_document = ""
        self._tail = b""
        self._companion: str | None = None
        self.losses: Counter[str] = Counter()
        self.replaced = 0

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Open the output. A file appears only if the `with` block succeeds."""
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
            if self._writer:
                self._emit(self._writer.closing())
            if self._packer:
                self._packer.close()
            if self.added_tags and not self._options.format.magic:  # a binary format names them in its metadata
                message = f"these tags had no numbers, and get the next free ones: {', '.join(self.added_tags)}"
                warn(message, hint="to read the numbers, add these names to --labels")
            if self._companion is not None:
                self._write_beside(self._options.format.companion, self._companion.encode(self._encoding))

    def write(self, block: Parsed, outcome: Conversion | Retagging | Written) -> None:
        """Write a block, given what is still to be done to it, or its bytes if they are ready."""
        follows_file = block.chunk.is_first and self._first is not None
        self._first = self._first or block.source
        if follows_file:
            self._check_columns(block.source, isinstance(outcome, Conversion))
        if isinstance(outcome, Conversion):
            written = self._converted(outcome)
        elif isinstance(outcome, Retagging):
            written = self._retagged(outcome._replace(block=block))
        else:
            written = outcome
        separator = self._options.format.file_separator
        if self._packer:
            self._packer.add(bytes(written.data), block, isinstance(outcome, Conversion))
            written = written._replace(data=b"")
        elif follows_file and self._tail and separator is not None:
            line_ends = self._tail[len(self._tail.rstrip()) :].count(b"\n")
            data = bytes(written.data).removeprefix(codecs.BOM_UTF8)
            written = written._replace(data=b"\n" * (separator - line_ends) + data)
        self._emit(written)

    def _emit(self, written: Written) -> None:
        self.losses += Counter(written.losses)
        self.replaced += written.replaced
        if written.companion is not None:
            self._companion = written.companion
        self._put(written.data)

    def _put(self, data: bytes | memoryview) -> None:
        self._tail = (self._tail + bytes(data[-8:]))[-8:]
        if self._encoding != "utf-8":
            try:
                data = self._encoder.encode(str(data, "utf-8"))
            except UnicodeEncodeError as failure:
                missing = failure.object[failure.start]
                message = f"{self._encoding}, the input's encoding, has no {missing!r} for the output"
                raise error(message, hint="to write UTF-8, give the format with --to") from None
        self._stream.write(data)

    def _converted(self, conversion: Conversion) -> Written:
        format, block = self._options.format, conversion.block
        if self._writer is None:
            if not format.writer:
                hint = "choose one format for all files with --to, or write to a folder with -o FOLDER/"
                raise error(
                    f"this cannot be joined to a file in the format {format.name}", Location(block.source.path), hint
                )
            self._writer = cast(Writer, load(format.writer)(self._options))
            self._emit(Written(self._writer.opening()))
        input_is_companion = block.source.is_raw_text and not self._options.several
        if format.companion and not (input_is_companion or isinstance(self._target, str | Path)):
            message = f"{format.name} needs two files, NAME{format.suffix} and NAME{format.companion}"
            raise error(message, hint=f"give -o NAME{format.suffix}, or a folder")
        # Sentences are counted here, since some may have been joined to fit the entities.
        block = block._replace(before=FilePosition() if block.chunk.is_first else self._position)
        self._position = block.after()
        self.losses += conversion.losses
        if not (format.holds.documents or is_report(format)):
            starts_output = block.chunk.is_first and block.source is self._first
            marks = [sentence for sentence in self._writer.new_documents(block) if sentence or not starts_output]
            self.losses += Counter({"document mark(s)": len(marks)})
        return self._writer.write(block, conversion.entities)

    def _retagged(self, retagging: Retagging) -> Written:
        """Retag a block in its turn. In a file among several, also mark where its documents start."""
        block, retagging = (
            retagging.block,
            retagging._replace(options=retagging.options._replace(added_tags=self.added_tags)),
        )
        if not self._options.several:
            return retagging.run()
        own, marks = block.document_starts(), added_marks(block, self._options)
        if not self._options.format.holds.documents:
            self.losses += Counter({"document mark(s)": 0 if block.source is self._first else len(marks)})
            return retagging.run()
        open_document = "" if block.chunk.is_first else self._open_document
        if block.chunk.is_first and own.get(0) == self._last_document:
            marks[0] = self._last_document
        if own:
            self._last_document, self._open_document = own[max(own)], ""
        else:
            self._last_document = self._open_document = marks[max(marks)] if marks else open_document
        return retagging._replace(options=retagging.options._replace(marks=marks, open_document=open_document)).run()

    def _check_columns(self, source: CorpusFile, is_converted: bool) -> None:
        first = cast(CorpusFile, self._first)
        if (
            first.column_titles
            and self._writer is None
            and (is_converted or first.column_titles != source.column_titles)
        ):
            hint = "choose one format for all files with --to, or write to a folder with -o FOLDER/"
            raise error(f"its columns differ from those of {first.path}", Location(source.path), hint)

    def _endangered(self, path: str | Path) -> list[str | Path]:
        return [path] if file_identity(path) in self._protected else []

    def _write_beside(self, suffix: str, content: bytes) -> None:
        """Write the output's second file. As the user did not name it, other content is replaced only with `force`."""
        if not isinstance(self._target, str | Path):
            return
        path = Path(self._target).with_suffix(suffix)
        if path == Path(self._target):
            raise error(f"this name is needed for the {suffix} file that goes with the output", Location(str(path)))
        if path.exists() and read_bytes(path).removeprefix(codecs.BOM_UTF8) == content.removeprefix(codecs.BOM_UTF8):
            return
        if path.exists() and not self._force:
            message = "the output's text must be written to this file, but it contains a different text"
            raise error(message, Location(str(path)), "choose another name, or add --force to overwrite it")
        with replacing(path, self._endangered(path), self._force) as stream:
            stream.write(content)
