"""Entities as tags in running text: `<PERSON>…</PERSON>`, MUC's `<ENAMEX TYPE="PERSON">`, and IE-ER's `<b_enamex>`.

Other elements end a paragraph, apart from a few like `<b>`. `<DOC>` starts a document, and `<DOCNO>` names it.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from functools import partial
from itertools import repeat

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import OVERLAPPING, Content, CorpusFile, RetagOptions, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.text import inline_style
from rulenerc.formats.text.inline_style import InlineStyle
from rulenerc.formats.text.inline_text import Markup, read_markup
from rulenerc.formats.text.markup import (
    Edit,
    as_name,
    at_sentences,
    changed_fields,
    edited,
    in_characters,
    match_entities,
    nested_tags,
    with_fields,
)
from rulenerc.formats.text.running import PlainText, RunningTextReader, decoded
from rulenerc.formats.writer import Writer

_TAIL_CHARACTERS = 20_000
_DOCUMENT_END = "</TEXT>\n</DOC>\n"


class InlineReader(RunningTextReader):
    """Reads text with entities marked by tags, and writes new ones in the style of the file's head."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        super().__init__(head, source)
        self._style = InlineStyle(head)

    def parse(self, chunk: Chunk) -> Content:
        """Remove the markup, and tokenize what is left."""
        chunk.count_lines()  # which locates any bytes that are not UTF-8
        markup = read_markup(chunk, decoded(chunk), self._style, is_whole=True)
        content = self.content(chunk, markup.text, partial(self._retag, chunk, markup))
        return with_fields(content, markup.text, markup.fields)

    def window_text(self, window: Chunk, source: str) -> tuple[PlainText, Callable[[int], int]]:
        """Return the text, which may be split after a token and its closing tags if no entity is open there."""
        last_tag = max(0, source.rfind("<"))
        if re.compile(r"<[\w/!?][^<>]*\Z").match(source, last_tag):  # the rest of it is not read yet
            source = source[:last_tag]
        skipped = _before_last_documents(source)
        markup = read_markup(window, source[skipped:], self._style, is_whole=False)
        text, (starts, _, _, ends) = markup.text, markup.pairs
        text_starts, text_ends = markup.bounds

        def source_offset(end: int) -> int:
            last_character = text.in_source(np.array([end - 1]), np.array([end]))[1][0]
            offset = int(ends[(text_starts < end) & (text_ends == end)].max(initial=last_character))
            is_in_entity = offset > markup.first_unclosed or ((starts < offset) & (offset < ends)).any()
            return 0 if is_in_entity else skipped + offset

        return text, source_offset

    def _retag(
        self, chunk: Chunk, markup: Markup, words: TokenizedText, entities: Annotation | None, options: RetagOptions
    ) -> Written:
        edits, written = ([], Written(b"")) if entities is None else self._edits(markup, words, entities, options)
        string = edited(markup.text.source, edits)
        if 0 in options.marks and not any(start <= words.starts[0] for start in markup.text.documents):
            string = _document_start(options.marks[0]) + string
        if chunk.is_last and (options.marks or options.open_document) and not markup.text.documents:
            string += _DOCUMENT_END if string.endswith("\n") else f"\n{_DOCUMENT_END}"
        bom = chunk.bom if chunk.is_first else b""
        return written._replace(data=bom + string.encode())

    def _edits(
        self, markup: Markup, words: TokenizedText, entities: Annotation, options: RetagOptions
    ) -> tuple[list[Edit], Written]:
        """Return the changes to the source, and their counts. The tags of entities that stay are not touched."""
        text, old = markup.text, keys_of_characters(markup.text.entities, words.starts, words.ends)
        labels, rows = match_entities(old, entities, options.original is not None)
        tags.check_labels(entities.spans, tags.NO_TRIMMED_LINE, "inline markup")
        is_removed = np.array([label is None for label in labels], np.bool_)
        removed = markup.pairs[:, is_removed].T.reshape(-1, 2).T.tolist()
        edits: list[Edit] = list(zip(*removed, repeat("")))
        for index in (index for index, label in enumerate(labels) if label):
            edits += self._style.relabelled(*markup.tags_of(index), labels[index] or "")
        for index, values in changed_fields(old, markup.fields() if entities.fields else {}, entities).items():
            opening = markup.tags_of(index)[0]
            for name, value in values.items():
                found, end = inline_style.find_attribute(opening, as_name(name)), opening.end() - 1
                place = found.span() if found and found["name"] == as_name(name) else (end, end)
                edits.append((*place, inline_style.attributes_for({name: value})))
        added, stays = entities.at(np.array(rows, np.int64)), ~is_removed & np.fromiter(map(bool, old), np.bool_)
        starts, ends = markup.bounds[:, stays]  # white space at their edges is then left out, as in their keys
        starts = np.maximum(starts, words.starts[words.ends.searchsorted(starts, "right")])
        ends = np.minimum(ends, words.ends[words.starts.searchsorted(ends) - 1])
        places = _places_among(added, words, text, np.array([starts, ends, *markup.pairs[::3, stays]]))
        new_tags = nested_tags(places, _tags_by_row(added, self._style))
        losses = {OVERLAPPING: len(rows) - len(new_tags) // 2}
        return new_tags + edits, Written(b"", losses, len(labels) - labels.count(""))


class InlineWriter(Writer):
    """Writes text with MUC's tags."""

    _in_document = False

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's text, with all entities but those that cross another."""
        text, spans, openings = text_of(block), entities.spans, {}
        for sentence, name in self.new_documents(block).items():
            openings[sentence] = (_DOCUMENT_END if self._in_document else "") + _document_start(name)
            self._in_document = True
        tags.check_labels(spans, tags.NO_TRIMMED_LINE, "inline markup")
        edits = nested_tags(in_characters(entities, text.starts, text.ends), _tags_by_row(entities, InlineStyle()))
        newline = "\n" if text.original else "\n\n"  # only a blank line is sure to end a sentence when read again
        marked = edited(
            text.string,
            at_sentences(block, text, openings) + edits,
            lambda plain: html.escape(plain, False).replace("\n", newline),
        )
        return Written(marked.encode(), {OVERLAPPING: spans.size - len(edits) // 2})

    def closing(self) -> Written:
        """Close the last document."""
        return Written(_DOCUMENT_END.encode() if self._in_document else b"")


def _before_last_documents(source: str) -> int:
    """Return the start of the last few documents, or 0. Nothing before them matters for where a chunk ends."""
    start = len(source) - _TAIL_CHARACTERS
    for _ in range(2):  # a chunk can end only after a whole one
        start = max(source.rfind(tag, 0, max(0, start)) for tag in ("<DOC>", "<DOC "))
    return max(0, start)


def _places_among(added: Annotation, words: TokenizedText, text: PlainText, kept: Longs) -> list[tuple[int, int, int]]:
    """Return (start, end, row) in the source for each new entity that crosses none of those kept.

    Each kept one is a column: its bounds in the text, and then those of its tags in the source. A new entity's tags go
    outside those of any that it contains.
    """
    starts, ends = added.character_offsets(words.starts, words.ends)
    firsts, lasts = text.in_source(starts, ends)
    by_start, by_end = kept[:, kept[0].argsort()], kept[:, kept[1].argsort()]
    starting = by_start[0].searchsorted([starts, ends])  # the ranges of those that start, or end, within each
    ending = by_end[1].searchsorted([starts + 1, ends])
    fits = np.ones(len(starts), np.bool_)
    for row in np.flatnonzero((starting[0] < starting[1]) | (ending[0] < ending[1])).tolist():
        start, end, others = starts[row], ends[row], by_start[:, slice(*starting[:, row])].T.tolist()
        runs_past = any(start < other[0] and end < other[1] for other in others)
        fits[row] = not runs_past and start <= min(by_end[0, slice(*ending[:, row])], default=start)
        inner = [other for other in others if other[1] <= end and other[:2] != [start, end]]
        firsts[row] = min([firsts[row], *(other[2] for other in inner)])
        lasts[row] = max([lasts[row], *(other[3] for other in inner)])
    return list(zip(firsts[fits].tolist(), lasts[fits].tolist(), np.flatnonzero(fits).tolist(), strict=True))


def _tags_by_row(entities: Annotation, style: InlineStyle) -> Callable[[int], tuple[str, str]]:
    labels, fields = entities.spans.label.tolist(), entities.fields
    plain = list(map(style.tags, entities.spans.labels))
    return lambda row: (
        style.tags(entities.spans.labels[labels[row]], fields[row]) if row in fields else plain[labels[row]]
    )


def _document_start(name: str) -> str:
    return f"<DOC>\n<DOCNO> {html.escape(name)} </DOCNO>\n<TEXT>\n"
