"""What the formats with running text share: tokenizing a chunk, and splitting a file where that changes no token.

A chunk ends right after the last token of a sentence. It takes along a margin of the text on either side, which is all
that the tokenizer ever consults: whether `B.` is an initial depends on the next word, and whether a line break ends a
paragraph on the lengths of two lines. A tagger sees whole passages, so with one a chunk ends between passages. If a
long document must be cut inside a passage, both chunks have it tagged and keep their own part.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from codecs import BOM_UTF8, getincrementaldecoder
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from rulenerc.arrays import Longs
from rulenerc.corpus import documents
from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats.chunks import Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.options import ENCODING_HINT, TAGGER_COLUMNS
from rulenerc.formats.preprocess.taggers import Tagger, load_tagger
from rulenerc.formats.preprocess.tokenizer import BLANK, MAX_WRAPPED_LINE, TokenizedText, paragraph_starts, tokenize
from rulenerc.formats.reader import Content, CorpusFile, Gold, Reader, RetagOptions, Text, Written
from rulenerc.native.interner import Ranges

PASSAGE_CHARACTERS = 200_000  # a longer paragraph is given to a tagger in passages of about this length
_MARGIN = MAX_WRAPPED_LINE + 10  # in characters other than white space
_TAIL_CHARACTERS = 3000
_MAX_TRIED_PLACES = 100
_CHARACTERS_PER_TOKEN = 4  # fewer than in most texts; it only decides when to start looking for a cut

Retag = Callable[[TokenizedText, Annotation | None, RetagOptions], Written]


class PlainText(NamedTuple):
    """A chunk's text without markup, and what the markup said of it. Offsets count the characters of `string`.

    `segments` has three rows, and a column for each stretch of text between markup: its start in `string`, and its
    start and end in `source`. A closing column has the length of `string`. It is None where the two are the same.
    """

    string: str
    source: str
    entities: Sequence[tuple[int, int, str]] = ()
    documents: Mapping[int, str] = {}  # their names by their starts
    by_lines: bool = False  # whether each line is a paragraph
    segments: Longs | None = None
    breaks: Sequence[int] = ()  # where a paragraph must start, as it does with each document

    def in_source(self, starts: Longs, ends: Longs) -> tuple[Longs, Longs]:
        """Return the offsets in `source` of these stretches, without any markup at their edges."""
        if self.segments is None:
            return starts, ends
        in_text, firsts, lasts = self.segments
        opening, closing = in_text.searchsorted(starts, "right") - 1, in_text.searchsorted(ends) - 1
        within = np.where(ends == in_text[closing + 1], lasts[closing], firsts[closing] + ends - in_text[closing])
        return firsts[opening] + starts - in_text[opening], within


class RunningTextReader(Reader):
    """Reads a format that has untokenized text."""

    block_share = 1 / 8

    def __init__(self, head: str, source: CorpusFile) -> None:
        if "\0" in head:
            line = head.count("\n", 0, head.index("\0")) + 1
            raise error("this is not UTF-8 text (byte 0x00)", Location("", line), ENCODING_HINT)
        self.source = source

    def window_text(self, window: Chunk, source: str) -> tuple[PlainText, Callable[[int], int]]:
        """Return the text of the bytes read so far, which may stop anywhere.

        The function that comes with it turns the end of a token into an offset in `source` where a chunk may end, or 0.
        """
        raise NotImplementedError

    def content(
        self,
        chunk: Chunk,
        text: PlainText,
        retag: Retag | None = None,
        extras: Mapping[str, int] = {},
        adjust: Callable[[TokenizedText], tuple[Longs, Longs, Longs]] | None = None,
    ) -> Content:
        """Tokenize a chunk's text, and return its content. `extras` counts what no other format can hold.

        `adjust` is for a file that lists some tokens itself. It gives other starts, ends and sentences.
        """
        words = self._tokenize(text, chunk.context)
        if adjust:
            starts, ends, sentences = adjust(words)
            forms = [text.string[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
            words = TokenizedText(starts, ends, sentences, {"form": forms})
        return _content(text, words, Annotation.of_characters(text.entities, *words[:2]), chunk.context, retag, extras)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after the last sentence or document that enough text follows for its end to be certain."""
        bom = len(BOM_UTF8) if window.is_first and window.data.startswith(BOM_UTF8) else 0
        try:
            source = getincrementaldecoder("utf-8")().decode(window.data[bom:])  # the last character may be incomplete
            text, source_offset = self.window_text(window, source)
        except (RulenercError, UnicodeDecodeError):
            return ChunkEnd(len(window.data))  # the main pass reports it, with its line
        string, context = text.string, window.context
        limit = len(string) - len(_margin_before(string, len(string)))
        starts = (
            self._document_starts(text, context, limit)
            if whole_documents
            else self._sentence_starts(text, context, limit)
        )
        for start, passage in starts:
            end = _end_of_token_before(string, start)
            if end and (offset := source_offset(end)):
                first, last = passage or (end, end)
                joined, shift = context.before + string, len(context.before)
                before = _margin_before(joined, shift + first) + joined[shift + first : shift + end]
                after = string[end:last] + _margin_after(string, last)
                return ChunkEnd(bom + len(source[:offset].encode()), ChunkContext(before, after, end - first))
        return ChunkEnd()

    @property
    def _tagger(self) -> Tagger | None:
        read_options = self.source.read_options
        return load_tagger(str(read_options.tagger)) if read_options.tags_words else None

    def _tokenize(self, text: PlainText, context: ChunkContext) -> TokenizedText:
        string, passages = self._passages(text, context)
        end = context.overlap + len(text.string)
        if tagger := self._tagger:
            count = bisect_left(passages, end)
            words = tagger.analyse(string[: [*passages, len(string)][count]], passages[:count])
        else:
            words = tokenize(string, passages)
        return words.between(context.overlap, end) if context.overlap or context.after else words

    def _passages(self, text: PlainText, context: ChunkContext) -> tuple[str, list[int]]:
        """Return the text with its overlap and what follows it, and where paragraphs or passages start in that."""
        joined, start = context.before + text.string + context.after, len(context.before) - context.overlap
        string = joined[start:]
        starts = [0, *(offset - start for offset in paragraph_starts(joined, text.by_lines) if offset > start)]
        starts = sorted({*starts, *(context.overlap + offset for offset in (*text.breaks, *text.documents))})
        if self.source.read_options.tags_words:
            starts = [
                start for bounds in pairwise((*starts, len(string))) for start in _passage_starts(string, *bounds)
            ]
        return string, starts

    def _sentence_starts(self, text: PlainText, context: ChunkContext, limit: int) -> Iterator[tuple[int, None]]:
        """Yield some offsets up to `limit` where the whole text has a new sentence, the last first."""
        string, passages = self._passages(text, context._replace(after=""))
        if self.source.read_options.tags_words:
            for start in passages[1 : bisect_right(passages, limit + context.overlap)][: -_MAX_TRIED_PLACES - 1 : -1]:
                yield max(0, start - context.overlap), None
            return
        # No token has a space, so tokenizing can begin at any.
        for first in dict.fromkeys((string.rfind(" ", 0, max(0, limit - _TAIL_CHARACTERS)) + 1, 0)):
            words = tokenize(string[first:], [start - first for start in passages[bisect_left(passages, first) :]])
            starts = words.starts[words.sentences[1:-1]] + first
            yield from ((start, None) for start in starts[starts <= limit][::-1][:_MAX_TRIED_PLACES].tolist())

    def _document_starts(
        self, text: PlainText, context: ChunkContext, limit: int
    ) -> Iterator[tuple[int, tuple[int, int] | None]]:
        """Yield some offsets up to `limit` where documents start, each with the bounds of a passage that it cuts."""
        marks = [start for start in text.documents if start <= limit]
        yield from ((start, None) for start in marks[::-1][:_MAX_TRIED_PLACES])
        if limit < _CHARACTERS_PER_TOKEN * documents.MAX_DOCUMENT_TOKENS:
            return
        context = context._replace(after="")
        passages = [start - context.overlap for start in self._passages(text, context)[1]]
        if self._tagger:  # the last passage may go on
            limit = passages[bisect_right(passages, limit) - 1]
        words = self._tokenize(text, context)
        marked = words.starts[words.sentences[:-1]].searchsorted(list(text.documents)).tolist()
        bounds = documents.split_documents(words.sentences.astype(np.int32), marked, in_document=True)[0]
        for token in bounds[-2:0:-1].tolist():
            start, end = int(words.starts[token]), int(words.ends[token - 1])
            following = bisect_left(passages, end)
            if start < limit:
                is_inside = self._tagger is not None and passages[following] > start
                yield start, (passages[following - 1], passages[following]) if is_inside else None


def decoded(chunk: Chunk) -> str:
    """Return a chunk as text, without the byte-order mark that may start a file."""
    return chunk.data.decode("utf-8-sig" if chunk.is_first else "utf-8")


def _content(
    text: PlainText,
    words: TokenizedText,
    gold: Annotation,
    context: ChunkContext,
    retag: Retag | None,
    extras: Mapping[str, int],
) -> Content:
    marked = words.starts[words.sentences[:-1]].searchsorted(list(text.documents)).tolist()
    names = dict(zip(marked, text.documents.values(), strict=True))
    newlines = np.flatnonzero(np.frombuffer(text.source.encode("utf-32-le"), np.uint32) == ord("\n"))
    in_source = text.in_source(words.starts, words.ends)
    runs_on = bool(context.after) and not regex.match(BLANK, context.after)

    def aligned(entities: Annotation) -> Content:
        edges = entities.character_offsets(words.starts, words.ends)
        split = _split_at_entities(words, text.string, *edges)
        return _content(text, split, _on_tokens(entities, *edges, split), context, retag, extras)

    return Content(
        words.sentences.astype(np.int32),
        newlines.searchsorted(in_source[0]).astype(np.int32),
        len(newlines),
        lambda name: Ranges.of_texts(words.columns[name]) if name in words.columns else None,
        lambda: Gold(gold),
        (lambda tokens, entities, options: retag(words, entities, options)) if retag else None,
        marked,
        comment=lambda sentence, name: names.get(sentence, "") if name == "newdoc" else "",
        text=lambda: Text(text.string, words.starts, words.ends, *in_source, original=True, runs_on=runs_on),
        characters=len(text.source),
        is_tagged=TAGGER_COLUMNS[0] in words.columns,
        aligned=aligned,
        count_extras=lambda holds: extras,
    )


def _on_tokens(entities: Annotation, starts: Longs, ends: Longs, words: TokenizedText) -> Annotation:
    """Return the entities, which have these character offsets, on other tokens of the same text."""
    marked = [(start, end, "") for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    keys = keys_of_characters(marked, words.starts, words.ends)
    bounds = np.array([key[:2] for key in keys if key], np.int32).reshape(-1, 2).T.copy()
    moved = entities._replace(spans=entities.spans._replace(start=bounds[0], end=bounds[1]), trims=None)
    return Annotation.joined([moved])


def _split_at_entities(words: TokenizedText, string: str, entity_starts: Longs, entity_ends: Longs) -> TokenizedText:
    """Split tokens and join sentences, so that no entity starts or ends inside a token, nor a sentence inside one."""
    starts, ends, sentences, columns = words
    if not len(entity_starts):
        return words
    edges = np.unique(np.append(entity_starts, entity_ends))
    holders = np.minimum(ends.searchsorted(edges, "right"), len(ends) - 1)
    alone = np.append(starts, -1)[holders + 1] != starts[holders]  # not the word of a multiword token
    inside = (starts[holders] < edges) & (edges < ends[holders]) & alone
    edges, holders, openings = edges[inside], holders[inside], starts[sentences[:-1]]
    if len(edges):
        old, split = np.insert(np.arange(len(starts)), holders, holders).tolist(), set(holders.tolist())
        starts, ends = np.insert(starts, holders + 1, edges), np.insert(ends, holders, edges)
        forms = [
            string[start:end] if word in split else columns["form"][word]
            for word, start, end in zip(old, starts.tolist(), ends.tolist(), strict=True)
        ]
        columns = {"form": forms}
    # A sentence starts inside an entity if more entities have started before it than have ended.
    crossed = np.sort(entity_starts).searchsorted(openings) > np.sort(entity_ends).searchsorted(openings, "right")
    return TokenizedText(starts, ends, np.append(starts.searchsorted(openings[~crossed]), len(starts)), columns)


def _passage_starts(string: str, start: int, end: int) -> list[int]:
    """Divide a paragraph for a tagger. A passage ends at the first sentence that is far enough from its start."""
    passages = [start]
    if end - start > PASSAGE_CHARACTERS:
        words = tokenize(string[start:end], ())
        sentences = (words.starts[words.sentences[:-1]] + start).tolist()
        first = sentences[0] if sentences else start
        for sentence in sentences:
            if sentence - first > PASSAGE_CHARACTERS:
                passages.append(sentence)
                first = sentence
    return passages


def _end_of_token_before(string: str, offset: int) -> int:
    """Return the end of the last token before this offset, or 0."""
    found = regex.compile(f"(?r)(?!{BLANK})(?s:.)").search(string, 0, offset)
    return found.end() if found else 0


def _margin_before(string: str, offset: int) -> str:
    found = regex.compile(rf"(?r)(?:\S\s*+){{0,{_MARGIN}}}").match(string, 0, offset)
    return found[0] if found else ""


def _margin_after(string: str, offset: int) -> str:
    found = regex.compile(rf"(?:\s*+\S){{0,{_MARGIN}}}").match(string, offset)
    return found[0] if found else ""
