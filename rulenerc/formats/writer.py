"""What a format's module provides for writing blocks that were read from another format: a `Writer`."""

from collections.abc import Callable

from rulenerc.corpus import documents
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.language import Language
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Written
from rulenerc.formats.registry import FORMATS, Format
from rulenerc.tuples import NamedTuple


class WriteOptions(NamedTuple):
    """The settings of one output. `several` tells whether it joins several files."""

    format: Format
    key: str
    language: Language
    several: bool = False
    fields: tuple[str, ...] = ()  # those that the grammar may give its entities


class Writer:
    """Writes one output from blocks that come in order."""

    def __init__(self, options: WriteOptions) -> None:
        self.options = options

    def opening(self) -> bytes:
        """Return what comes before the first block."""
        return b""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a block with these entities, each of which is whole tokens of one sentence.

        The caller counts the losses that follow from `Format.holds`, and the writer any others.
        """
        raise NotImplementedError

    def closing(self) -> Written:
        """Return what comes after the last block, and the second file if the format has one."""
        return Written(b"")

    def new_documents(self, block: Parsed) -> dict[int, str]:
        """Return the names of all documents to be marked in the block, by their first sentences and in order."""
        return dict(sorted((added_marks(block, self.options) | block.document_starts()).items()))


class Packer:
    """Makes one file of the bytes that `retag` and a `Writer` give for its blocks, as rows make a Parquet file."""

    def __init__(self, options: WriteOptions, write: Callable[[bytes], object]) -> None:
        self.options, self.write = options, write

    def add(self, data: bytes, block: Parsed, is_converted: bool) -> None:
        """Take the bytes of the next block."""
        raise NotImplementedError

    def close(self) -> None:
        """Write all that is still missing."""


def added_marks(block: Parsed, options: WriteOptions) -> dict[int, str]:
    """Return the marks that the output needs besides the block's own, to have the same documents as its input.

    A file needs one at its start if it follows another, or if it is one document only by being text. Sentences without
    marks need one at each cut, if the output would otherwise be read as one long document.
    """
    target, path, before = options.format, block.source.path, block.before
    source_is_text = FORMATS[block.source.format].is_text
    unmarked = 0 if before.documents else min(block.content.marked, default=len(block.tokens.sentences) - 1)
    marks = {}
    becomes_tokens = source_is_text and target.holds.documents and not target.is_text
    if unmarked and not before.sentences and (options.several or becomes_tokens):
        marks[0] = path
    if target.holds.documents and not source_is_text and (options.several or target.is_text):
        for sentence in documents.unmarked_cuts(before.sentences, before.sentences + unmarked):
            marks[sentence - before.sentences] = part_name(path, sentence)
    return marks


def part_name(path: str, sentence: int) -> str:
    """Return the name of the document that holds this sentence of a file without marks."""
    part = sentence // documents.UNMARKED_SENTENCES + 1
    return path if part == 1 else f"{path}#part{part}"
