"""Entities as tags in running text: `<PERSON>…</PERSON>`, MUC's `<ENAMEX TYPE="PERSON">`, and IE-ER's `<b_enamex>`.

Other elements end a paragraph, apart from a few like `<b>`. `<DOC>` starts a document, and `<DOCNO>` names it.
"""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.diagnostics import RulenercError
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import one_line
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import OVERLAPPING, Content, CorpusFile, RetagOptions, Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.text import inline_style
from rulenerc.formats.text.inline_style import MARKUP, WITHIN_SENTENCES, InlineStyle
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

_PARAGRAPH_END = "\n\n"
_DOCUMENT_END = "</TEXT>\n</DOC>\n"


class _Markup(NamedTuple):
    """A chunk's text, the pair of tags of each of its entities, and the tags that are still open at its end."""

    text: PlainText
    pairs: list[tuple[re.Match[str], re.Match[str]]]
    unclosed: list[re.Match[str]]

    def fields(self) -> dict[int, dict[str, str]]:
        """Return the fields of the entities, by their index."""
        tags = (
            (index, tag)
            for index, (tag, _) in enumerate(self.pairs)
            if tag["attributes"].count("=") > (tag["name"].upper() in inline_style.TYPED)
        )
        return {index: found for index, tag in tags if (found := inline_style.fields_of(tag))}


class InlineReader(RunningTextReader):
    """Reads text with entities marked by tags, and writes new ones in the style of the file's head."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        super().__init__(head, source)
        self._style = InlineStyle(head)

    def parse(self, chunk: Chunk) -> Content:
        """Remove the markup, and tokenize what is left."""
        chunk.count_lines()  # which locates any bytes that are not UTF-8
        markup = _read_markup(chunk, decoded(chunk), self._style)
        if markup.unclosed:
            raise _problem(chunk, markup.unclosed[-1], "this entity is never closed")
        content = self.content(chunk, markup.text, partial(self._retag, chunk, markup))
        return with_fields(content, markup.text, markup.fields())

    def window_text(self, window: Chunk, source: str) -> tuple[PlainText, Callable[[int], int]]:
        """Return the text, which may be split after a token and its closing tags if no entity is open there."""
        last_tag = max(0, source.rfind("<"))
        if re.compile(r"<[\w/!?][^<>]*\Z").match(source, last_tag):  # the rest of it is not read yet
            source = source[:last_tag]
        text, pairs, unclosed = _read_markup(window, source, self._style)
        bounds = [(opening.start(), closing.end()) for opening, closing in pairs]
        starts, ends = np.array([*bounds, *((tag.start(), len(source) + 1) for tag in unclosed), (0, 0)]).T
        closed_at = {
            end: closing.end()
            for (start, end, _), (_, closing) in zip(text.entities, pairs, strict=True)
            if start < end
        }

        def source_offset(end: int) -> int:
            offset = closed_at.get(end) or int(text.in_source(np.array([end - 1]), np.array([end]))[1][0])
            return 0 if ((starts < offset) & (offset < ends)).any() else offset

        return text, source_offset

    def _retag(
        self, chunk: Chunk, markup: _Markup, words: TokenizedText, entities: Annotation | None, options: RetagOptions
    ) -> Written:
        edits, written = ([], Written(b"")) if entities is None else self._edits(markup, words, entities, options)
        string = edited(markup.text.source, edits)
        if 0 in options.marks and not any(start <= words.starts[0] for start in markup.text.documents):
            string = _document_start(options.marks[0]) + string
        if chunk.is_last and (options.marks or options.open_document) and not markup.text.documents:
            string += _DOCUMENT_END if string.endswith("\n") else f"\n{_DOCUMENT_END}"
        bom = BOM_UTF8 if chunk.is_first and chunk.data.startswith(BOM_UTF8) else b""
        return written._replace(data=bom + string.encode())

    def _edits(
        self, markup: _Markup, words: TokenizedText, entities: Annotation, options: RetagOptions
    ) -> tuple[list[Edit], Written]:
        """Return the changes to the source, and their counts. The tags of entities that stay are not touched."""
        text, old = markup.text, keys_of_characters(markup.text.entities, words.starts, words.ends)
        labels, rows = match_entities(old, entities, options.original is not None)
        tags.check_labels(entities.spans, tags.NO_TRIMMED_LINE, "inline markup")
        edits, kept = list[Edit](), list[tuple[int, int, int, int]]()
        fields = changed_fields(old, markup.fields(), entities) if entities.fields else {}
        for index, (key, label, (opening, closing)) in enumerate(zip(old, labels, markup.pairs, strict=True)):
            if label is None:
                edits += (*opening.span(), ""), (*closing.span(), "")
                continue
            if label:
                edits += self._style.relabelled(opening, closing, label)
            for name, value in fields.get(index, {}).items():
                found, end = inline_style.find_attribute(opening, as_name(name)), opening.end() - 1
                place = found.span() if found and found["name"] == as_name(name) else (end, end)
                edits.append((*place, inline_style.attributes_for({name: value})))
            if key:
                first, end, _, head, tail = key
                kept.append((words.starts[first] + head, words.ends[end - 1] - tail, opening.start(), closing.end()))
        added = entities.at(np.array(rows, np.int64))
        places = _places_among(added, words, text, kept)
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


def _read_markup(chunk: Chunk, source: str, style: InlineStyle) -> _Markup:
    pieces, size, done = list[str](), 0, 0
    segments, entities, documents = [(0, 0, 0)], list[tuple[int, int, str]](), dict[int, str]()
    pairs: list[tuple[re.Match[str], re.Match[str]]] = []
    open_tags: list[tuple[int, str, re.Match[str]]] = []

    def add(piece: str, start: int, end: int) -> None:
        nonlocal size
        if pieces[-1] == _PARAGRAPH_END if pieces else chunk.is_first:  # the spacing between elements is no text
            start, piece = start + len(piece) - len(piece.lstrip()), piece.lstrip()
        if piece:
            pieces.append(piece)
            segments.append((size, start, end))
            size += len(piece)

    for tag in MARKUP.finditer(source):
        add(source[done : tag.start()], done, tag.start())
        done, name = tag.end(), (tag["name"] or "").upper()
        if name and style.is_entity(name) and not tag[0].endswith("/>"):
            if not tag["closes"]:
                if not (label := inline_style.label_of(tag)):
                    raise _problem(chunk, tag, "this entity has no TYPE")
                open_tags.append((size, label, tag))
            elif not open_tags or open_tags[-1][2]["name"].upper() != name:
                raise _problem(chunk, tag, "this tag closes no entity of its kind")
            else:
                start, label, opening = open_tags.pop()
                entities.append((start, size, label))
                pairs.append((opening, tag))
        elif tag["sign"]:
            add(html.unescape(tag[0]), *tag.span())
        elif name == "DOC" and open_tags:
            raise _problem(chunk, open_tags[-1][2], "this entity is never closed")
        elif name not in WITHIN_SENTENCES:
            add(_PARAGRAPH_END, *tag.span())
            if name == "DOC" and not tag["closes"]:
                documents[size] = inline_style.attribute(tag, "id")
            elif (tag["about"] or "").upper() in ("DOCNO", "DOCID") and documents:
                documents[next(reversed(documents))] = html.unescape(tag["value"].strip())
    add(source[done:], done, len(source))
    text = PlainText(
        "".join(pieces), source, entities, documents, False, np.array([*segments, (size, 0, 0)], np.int64).T
    )
    return _Markup(text, pairs, [tag for _, _, tag in open_tags])


def _places_among(
    added: Annotation, words: TokenizedText, text: PlainText, kept: Sequence[tuple[int, int, int, int]]
) -> list[tuple[int, int, int]]:
    """Return (start, end, row) in the source for each new entity that crosses none of those kept.

    Each kept one is given by its bounds in the text, and then by those of its tags in the source. A new entity's tags
    go outside those of any that it contains.
    """
    bounds = added.character_offsets(words.starts, words.ends)
    by_start, by_end, places = sorted(kept), sorted((end, start) for start, end, _, _ in kept), []
    rows = zip(*(offsets.tolist() for offsets in (*bounds, *text.in_source(*bounds))), strict=True)
    for row, (start, end, first, last) in enumerate(rows):
        starting = by_start[bisect_left(by_start, (start,)) : bisect_left(by_start, (end,))]
        ending = by_end[bisect_left(by_end, (start + 1,)) : bisect_left(by_end, (end,))]
        if any(start < other[0] and end < other[1] for other in starting) or any(other < start for _, other in ending):
            continue
        inner = [other for other in starting if other[1] <= end and other[:2] != (start, end)]
        places.append((min([first, *(other[2] for other in inner)]), max([last, *(other[3] for other in inner)]), row))
    return places


def _tags_by_row(entities: Annotation, style: InlineStyle) -> Callable[[int], tuple[str, str]]:
    labels, fields = entities.spans.label.tolist(), entities.fields
    plain = list(map(style.tags, entities.spans.labels))
    return lambda row: (
        style.tags(entities.spans.labels[labels[row]], fields[row]) if row in fields else plain[labels[row]]
    )


def _document_start(name: str) -> str:
    return f"<DOC>\n<DOCNO> {html.escape(name)} </DOCNO>\n<TEXT>\n"


def _problem(chunk: Chunk, tag: re.Match[str], message: str) -> RulenercError:
    hint = 'expected <PERSON>…</PERSON> or <ENAMEX TYPE="PERSON">…</ENAMEX>'
    return chunk.problem(f"{message}: {one_line(tag[0][:60])!r}", tag.string.count("\n", 0, tag.start()), hint)
