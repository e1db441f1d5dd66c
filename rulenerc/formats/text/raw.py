"""Raw text, which has no markup and no entities."""

from __future__ import annotations

from collections.abc import Callable

from rulenerc.corpus.annotation import Annotation
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Content, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.text.running import PlainText, RunningTextReader, decoded
from rulenerc.formats.writer import Writer


class TextReader(RunningTextReader):
    """Reads prose or, as the format `lines`, a paragraph on each line."""

    def parse(self, chunk: Chunk) -> Content:
        """Tokenize the text."""
        chunk.count_lines()  # which locates any bytes that are not UTF-8
        return self.content(chunk, self.window_text(chunk, decoded(chunk))[0])

    def window_text(self, window: Chunk, source: str) -> tuple[PlainText, Callable[[int], int]]:
        """Return the text as it is, which may be split after any token."""
        return PlainText(source, source, by_lines=self.source.format == "lines"), lambda end: end


class TextWriter(Writer):
    """Writes the text alone, with a blank line between files."""

    _has_text = False

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's text."""
        separator = "\n\n" if self._has_text and block.chunk.is_first else ""
        self._has_text = True
        return Written((separator + text_of(block).string).encode())
