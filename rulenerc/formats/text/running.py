"""What the formats with running text share: tokenizing a chunk, and splitting a file where that changes no token.

A chunk ends right after the last token of a sentence. It takes along a margin of the text on either side, which is all
that the tokenizer ever consults: whether `B.` is an initial depends on the next word, and whether a line break ends a
paragraph on the lines around it. A tagger sees whole passages, so with one a chunk ends between passages. If a
long document must be cut inside a passage, both chunks have it tagged and keep their own part.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from codecs import getincrementaldecoder
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus import documents
from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.corpus.language import Language, load_language
from rulenerc.diagnostics import Location, RulenercError, collected_warnings, error
from rulenerc.formats.chunks import Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.concat import concat_rows
from rulenerc.formats.options import ENCODING_HINT, TAGGER_COLUMNS
from rulenerc.formats.preprocess.tokenizer import CONTEXT_CHARACTERS, TokenizedText, find_paragraphs, tokenize
from rulenerc.formats.preprocess.tokenizer.characters import BLANKS
from rulenerc.formats.reader import Content, CorpusFile, Gold, Reader, RetagOptions, Text, Written
from rulenerc.tuples import NamedTuple

PASSAGE_CHARACTERS = 200_000  # a longer paragraph is given to a tagger in passages of about this length
_MARGIN = rf"(?:\W*+\w?){{{CONTEXT_CHARACTERS}}}"  # counts only letters and digits, which errs on the safe side
_TOUCHING_BREAK = "\0"  # the context after a chunk whose last token a break and the next token follow at once
_TAIL_CHARACTERS = 3000
_MAX_TRIED_PLACES = 100
_CHARACTERS_PER_TOKEN = 4  # fewer than in most texts; it only decides when to start looking for a cut
_named_language = cache(load_language)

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

    def forced_breaks(self, shift: int = 0) -> list[int]:
        """Return where paragraphs must start, in order, with `shift` added."""
        return sorted({offset + shift for offset in (*self.breaks, *self.documents)})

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

    block_share = 1 / 4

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
            words = TokenizedText.of_offsets(text.string, *adjust(words))
        return text_content(text, words, None, chunk.context, retag, extras)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after the last sentence or document that enough text follows for its end to be certain."""
        bom = len(window.bom) if window.is_first else 0
        try:
            source = getincrementaldecoder("utf-8")().decode(window.data[bom:])  # the last character may be incomplete
            text, source_offset = self.window_text(window, source)
        except (RulenercError, UnicodeDecodeError):
            return ChunkEnd(len(window.data))  # the main pass reports it, with its line
        string, context, breaks = text.string, window.context, text.forced_breaks()
        limit = len(string) - len(_margin_before(string))
        starts = (
            self._document_starts(text, context, limit)
            if whole_documents
            else self._sentence_starts(text, context, limit)
        )
        for start, passage in starts:
            end = _end_of_token_before(string, start)
            if end and (offset := source_offset(end)):
                first, last = passage or (end, end)
                # Nothing beyond a forced break matters, and the neighbouring chunk would not know of the break.
                following = bisect_left(breaks, last)
                opening = breaks[earlier - 1] if (earlier := bisect_right(breaks, first)) else -len(context.before)
                closing = breaks[following] if following < len(breaks) else len(string)
                joined, shift = context.before + string, len(context.before)
                before = _margin_before(joined[shift + opening : shift + first]) + joined[shift + first : shift + end]
                after = string[end:last] + _margin_after(string[last:closing])
                following_context = ChunkContext(
                    before, after or (_TOUCHING_BREAK if start == end else " "), end - first
                )
                return ChunkEnd(bom + len(source[:offset].encode()), following_context)
        return ChunkEnd()

    @property
    def _language(self) -> Language:
        language = self.source.read_options.language
        return _named_language(language) if isinstance(language, str) else language or Language()

    def _tokenize(self, text: PlainText, context: ChunkContext) -> TokenizedText:
        read_options = self.source.read_options
        if read_options.tags_words:
            from rulenerc.formats.preprocess.taggers import load_tagger

            (string, passages), start = self._passages(text, context), context.overlap
            count = bisect_left(passages, start + len(text.string))
            words = load_tagger(str(read_options.tagger)).analyse(
                string[: [*passages, len(string)][count]], passages[:count]
            )
        else:
            string, start = context.before + text.string + context.after, len(context.before)
            words = tokenize(string, self._language, text.by_lines, text.forced_breaks(start), start)
        return words.between(start, start + len(text.string)) if start or context.after else words

    def _passages(self, text: PlainText, context: ChunkContext) -> tuple[str, list[int]]:
        """Return the text with its overlap and what follows it, and where a tagger's passages start in that."""
        joined, start = context.before + text.string + context.after, len(context.before) - context.overlap
        paragraphs = find_paragraphs(joined, text.by_lines, text.forced_breaks(len(context.before)))
        string, starts = joined[start:], [0, *(offset - start for offset in paragraphs if offset > start)]
        bounds = pairwise((*starts, len(string)))
        return string, [start for each in bounds for start in _passage_starts(string, *each, self._language)]

    def _sentence_starts(self, text: PlainText, context: ChunkContext, limit: int) -> Iterator[tuple[int, None]]:
        """Yield some offsets up to `limit` where the whole text has a new sentence, the last first."""
        context = context._replace(after="")
        if self.source.read_options.tags_words:
            passages = self._passages(text, context)[1]
            for start in passages[1 : bisect_right(passages, limit + context.overlap)][: -_MAX_TRIED_PLACES - 1 : -1]:
                yield max(0, start - context.overlap), None
            return
        # Nothing before a blank line matters, so the text after one near the end is tried first.
        marks = ("\n",) if text.by_lines else ("\n\n", "\n\r\n")
        near_end = max(text.string.rfind(mark, 0, max(0, limit - _TAIL_CHARACTERS)) for mark in marks)
        for first in dict.fromkeys((max(0, near_end), 0)):
            breaks = [offset for offset in text.forced_breaks(-first) if offset >= 0]
            tail = PlainText(text.string[first:], "", by_lines=text.by_lines, breaks=breaks)
            with collected_warnings():  # the last sentence is incomplete
                words = self._tokenize(tail, ChunkContext() if first else context)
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
        passages = list[int]()
        if self.source.read_options.tags_words:  # the last passage may go on
            passages = [start - context.overlap for start in self._passages(text, context)[1]]
            limit = passages[bisect_right(passages, limit) - 1]
        words = self._tokenize(text, context)
        marked = words.starts[words.sentences[:-1]].searchsorted(list(text.documents)).tolist()
        bounds = documents.split_documents(words.sentences.astype(np.int32), marked, in_document=True)[0]
        for token in bounds[-2:0:-1].tolist():
            start, end = int(words.starts[token]), int(words.ends[token - 1])
            following = bisect_left(passages, end)
            if start < limit:
                is_inside = bool(passages) and passages[following] > start
                yield start, (passages[following - 1], passages[following]) if is_inside else None


def decoded(chunk: Chunk) -> str:
    """Return a chunk as text, without the byte-order mark that may start a file."""
    return chunk.data.decode("utf-8-sig" if chunk.is_first else "utf-8")


def text_content(
    text: PlainText,
    words: TokenizedText,
    gold: Annotation | None,
    context: ChunkContext = ChunkContext(),  # noqa: B008
    retag: Retag | None = None,
    extras: Mapping[str, int] = {},
) -> Content:
    """Return the content of a text whose words are known. Without `gold`, it has the text's own entities."""
    marked = words.starts[words.sentences[:-1]].searchsorted(list(text.documents)).tolist()
    names = dict(zip(marked, text.documents.values(), strict=True))
    in_source = text.in_source(words.starts, words.ends)
    if (lines := words.lines) is None or text.source is not text.string:
        newlines = np.flatnonzero(np.frombuffer(text.source.encode("utf-32-le"), np.uint32) == ord("\n"))
        lines = newlines.searchsorted(in_source[0]).astype(np.int32)
    runs_on = context.after == _TOUCHING_BREAK or context.after[:1] not in BLANKS

    def aligned(entities: Annotation) -> Content:
        edges = entities.character_offsets(words.starts, words.ends)
        split = _split_at_entities(words, text.string, *edges)
        return text_content(text, split, _on_tokens(entities, *edges, split), context, retag, extras)

    return Content(
        words.sentences.astype(np.int32),
        lines,
        text.source.count("\n"),
        words.columns.get,
        lambda: Gold(Annotation.of_characters(text.entities, words.starts, words.ends) if gold is None else gold),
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
    starts, ends, sentences, columns, _ = words
    if not len(entity_starts):
        return words
    edges = np.unique(np.append(entity_starts, entity_ends))
    holders = np.minimum(ends.searchsorted(edges, "right"), len(ends) - 1)
    alone = np.append(starts, -1)[holders + 1] != starts[holders]  # not the word of a multiword token
    inside = (starts[holders] < edges) & (edges < ends[holders]) & alone
    edges, holders, openings = edges[inside], holders[inside], starts[sentences[:-1]]
    if len(edges):
        old, is_split = np.insert(np.arange(len(starts)), holders, holders), np.zeros(len(starts), np.bool_)
        is_split[holders] = True
        starts, ends = np.insert(starts, holders + 1, edges), np.insert(ends, holders, edges)
        # The words of a multiword token are not spelled as the text is, so only split words take their forms from it.
        kept, spelled = (
            columns["form"].at(old),
            TokenizedText.of_offsets(string, starts, ends, sentences).columns["form"],
        )
        kept = kept._replace(ends=np.where(is_split[old], kept.starts, kept.ends))
        columns = {
            "form": concat_rows(kept, spelled._replace(ends=np.where(is_split[old], spelled.ends, spelled.starts)))
        }
    # A sentence starts inside an entity if more entities have started before it than have ended.
    crossed = np.sort(entity_starts).searchsorted(openings) > np.sort(entity_ends).searchsorted(openings, "right")
    return TokenizedText(starts, ends, np.append(starts.searchsorted(openings[~crossed]), len(starts)), columns)


def _passage_starts(string: str, start: int, end: int, language: Language) -> list[int]:
    """Divide a paragraph for a tagger. A passage ends at the first sentence that is far enough from its start."""
    passages = [start]
    if end - start > PASSAGE_CHARACTERS:
        with collected_warnings():  # they are about words, which the tagger will find
            words = tokenize(string[start:end], language)
        sentences = (words.starts[words.sentences[:-1]] + start).tolist()
        first = sentences[0] if sentences else start
        for sentence in sentences:
            if sentence - first > PASSAGE_CHARACTERS:
                passages.append(sentence)
                first = sentence
    return passages


def _end_of_token_before(string: str, offset: int) -> int:
    """Return the end of the last token before this offset, or 0."""
    return len(string[:offset].rstrip(BLANKS))


def _margin_before(string: str) -> str:
    size = 4 * CONTEXT_CHARACTERS
    while len(margin := _margin_after(string[: -size - 1 : -1])) == size:
        size *= 2
    return margin[::-1]


def _margin_after(string: str) -> str:
    found = re.match(_MARGIN, string)
    return found[0] if found else ""
