"""Raw text, and the base of the formats that mark entities by characters in it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import to_tags
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, error
from rulenerc.formats import block, writer
from rulenerc.formats.block import TAGGED_COLUMNS, CorpusFile, FilePosition
from rulenerc.formats.options import ENCODING_HINT
from rulenerc.formats.preprocess.taggers import load_tagger
from rulenerc.formats.preprocess.tokenizer import TokenizedText, paragraph_starts, tokenize
from rulenerc.formats.surface import Text
from rulenerc.native.interner import Ranges


class Content(NamedTuple):
    """Offsets count characters of `string`."""

    string: str
    entities: list[tuple[int, int, str]]
    documents: dict[int, str]
    by_lines: bool = False


class Block(block.Block):
    usual_bytes = 1 << 18

    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        if "\0" in head:
            line = head.count("\n", 0, head.index("\0")) + 1
            raise error("this is not UTF-8 text (byte 0x00)", Location("", line), ENCODING_HINT)
        return source

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        """Without blank lines, after a line or at last a sentence that seems to be whole."""
        cut = super().last_cut(data, coded, source, False)
        for ending in (b"\n",) if source.format == "lines" else (b".\n", b".\r\n", b". ", b"\n"):
            if not cut and (found := data.rfind(ending)) >= 0:
                cut = found + len(ending)
        return cut

    def _content(self) -> Content:
        return Content(self.decoded, [], {}, self.source.format == "lines")

    def _in_source(self, starts: Longs, ends: Longs) -> tuple[Longs, Longs]:
        """The same places, in `decoded`."""
        return starts, ends

    def _parse(self) -> None:
        self.decoded = self.data.decode("utf-8-sig")
        content = self.content = self._content()
        read_options, paragraphs = self.source.read_options, paragraph_starts(content.string, content.by_lines)
        tagger = load_tagger(str(read_options.tagger)) if read_options.tags_words else None
        words = (tagger.analyse if tagger else tokenize)(content.string, paragraphs)
        self._words = _split_at_entities(words, content) if read_options.split_at_entities else words
        self.sentences = self._words.sentences.astype(np.int32)
        firsts = self._words.starts[self.sentences[:-1]]
        self.marked = firsts.searchsorted(list(content.documents)).tolist()
        self._names = dict(zip(self.marked, content.documents.values(), strict=True))
        newlines = np.flatnonzero(np.frombuffer(self.decoded.encode("utf-32-le"), np.uint32) == ord("\n"))
        self.lines = newlines.searchsorted(self._in_source(*self._words[:2])[0]).astype(np.int32)

    def _run_tagger(self) -> None:
        if TAGGED_COLUMNS[0] not in self._words.columns:
            super()._run_tagger()

    def _field(self, name: str) -> Ranges | None:
        return Ranges.of_texts(self._words.columns[name]) if name in self._words.columns else None

    def text(self) -> Text:
        starts, ends = self._in_source(*self._words[:2])
        before = self.before.characters
        return Text(self.content.string, *self._words[:2], starts + before, ends + before, original=True)

    def comment(self, sentence: int, name: str) -> str:
        return self._names.get(sentence, "") if name.startswith("newdoc") else ""

    def after(self) -> FilePosition:
        return super().after()._replace(characters=self.before.characters + len(self.decoded))

    def in_tokens(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that these characters touch, within one sentence."""
        first, last = self._words.ends.searchsorted(start, "right"), self._words.starts.searchsorted(end)
        sentence = min(int(self._words.sentences.searchsorted(first, "right")), len(self.sentences) - 1)
        return int(first), int(min(last, self.sentences[sentence]))

    def annotation(self) -> Annotation:
        return Annotation.of_characters(self.content.entities, *self._words[:2])

    def _tag_levels(self) -> list[Column | ShortColumn]:
        return [ShortColumn(*to_tags(self.annotation().as_input(self.sentences), self.size))]


def _split_at_entities(words: TokenizedText, content: Content) -> TokenizedText:
    """So that no entity starts or ends inside a token, and no sentence inside an entity."""
    starts, ends, sentences, columns = words
    if not (content.entities and len(starts)):
        return words
    edges = np.array([entity[:2] for entity in content.entities], np.int64)
    cuts = np.unique(edges)
    holders = np.minimum(ends.searchsorted(cuts, "right"), len(ends) - 1)
    alone = np.append(starts, -1)[holders + 1] != starts[holders]  # not the word of a multiword token
    inside = (starts[holders] < cuts) & (cuts < ends[holders]) & alone
    cuts, holders, openings = cuts[inside], holders[inside], starts[sentences[:-1]]
    if len(cuts):
        old = np.insert(np.arange(len(starts)), holders, holders).tolist()
        starts, ends, split = (
            np.insert(starts, holders + 1, cuts),
            np.insert(ends, holders, cuts),
            set(holders.tolist()),
        )
        forms = [
            content.string[start:end] if word in split else columns["form"][word]
            for word, start, end in zip(old, starts.tolist(), ends.tolist(), strict=True)
        ]
        columns = {"form": forms}
    firsts = np.sort(np.minimum(starts.searchsorted(edges[:, 0]), len(starts) - 1))
    crossed = starts[firsts].searchsorted(openings) > np.sort(edges[:, 1]).searchsorted(openings, "right")
    return TokenizedText(starts, ends, np.append(starts.searchsorted(openings[~crossed]), len(starts)), columns)


class Writer(writer.Writer):
    _written = False

    def write(self, block: block.Block, result: Result) -> bytes:
        parting = "\n\n" if self._written and block.before == FilePosition() else ""
        self._written = True
        return (parting + block.text().string).encode()
