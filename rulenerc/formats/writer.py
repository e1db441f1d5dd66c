"""What every format's writer offers, for blocks that were read from another format."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.formats.block import Block
from rulenerc.formats.options import WRITERS

_LINE_BREAKS = dict.fromkeys(map(ord, "\0\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


class Writer:
    """Writes one output from blocks that come in order, perhaps from `several` files."""

    def __init__(self, format: str, key: str, language: Language, several: bool) -> None:
        self.format, self.key, self.language, self.several = format, key, language, several
        self.lost_entities = 0

    def for_its_format(self) -> Writer:
        """The format's own writer, imported only now."""
        to = "conllu" if self.format == "conllx" else self.format
        kind: type[Writer] = import_module(f"rulenerc.formats.{WRITERS[to]}").Writer
        return kind(to, self.key, self.language, self.several)

    def opening(self) -> bytes:
        return b""

    def write(self, block: Block, result: Result) -> bytes | memoryview:
        raise NotImplementedError

    def closing(self) -> bytes:
        return b""

    def companions(self) -> dict[str, bytes]:
        """The files that must lie beside the output, by their suffixes."""
        return {}

    def outermost(self, result: Result) -> Spans:
        """For formats that hold no more."""
        spans = result.levels()[0].spans
        self.lost_entities += result.spans.size - spans.size
        return spans

    def new_documents(self, block: Block) -> dict[int, str]:
        """Their names by their first sentences. One file among several is a document too."""
        opens_file = self.several and block.size and not block.before.sentences
        return ({0: block.source.path} if opens_file else {}) | block.document_starts()

    def sentence_ids(self, block: Block) -> list[str]:
        """Distinct across files."""
        prefix = f"{Path(block.source.path).with_suffix('').as_posix().strip('./')}-" if self.several else ""
        return [
            prefix.replace("/", "-").replace(" ", "_") + name if name.isdecimal() else name
            for name in block.sentence_ids()
        ]


def one_line(text: str) -> str:
    """Of the same length."""
    return text if text.isprintable() else text.translate(_LINE_BREAKS)
