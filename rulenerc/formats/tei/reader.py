"""Reads TEI in the encoding that it declares, and cuts a long file between documents or paragraphs.

A chunk's context has the file's prolog and the start tags that are open, so that expat can parse the chunk alone.
"""

from __future__ import annotations

import codecs
import re
from collections import deque
from functools import partial
from xml.parsers import expat

from rulenerc.corpus.annotation import Annotation
from rulenerc.diagnostics import Location, error, warn
from rulenerc.formats.chunks import Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import Content, CorpusFile, RetagOptions, Written
from rulenerc.formats.tei import elements
from rulenerc.formats.tei.extract import Extracted, extract, new_parser
from rulenerc.formats.text.markup import with_fields
from rulenerc.formats.text.running import RunningTextReader

_MAX_TRIED_CUTS = 4
_BOM = "\ufeff"
_STRUCTURE = r"""(?sx)<(?: !--.*?(?:-->|\Z) | !\[CDATA\[.*?(?:\]\]>|\Z)
  | /(?:[\w.-]++:)? (?P<paragraph>p|ab|lg|sp|u|item|entry|person|place|org|bibl) \s*>
  | (?P<closes>/)? (?P<qualified>(?:[\w.-]++:)?
        (?P<name>teiCorpus(?:\.2)?|TEI(?:\.2)?|text|group|front|body|back|div\d?|list[A-Za-z]*))
    (?P<attributes>\s(?:[^>"']++|"[^"]*+"|'[^']*+')*+)? > )"""

_OpenTags = tuple[re.Match[str], ...]


class TeiReader(RunningTextReader):
    """Reads the text and the entities of a TEI document or corpus."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        self.source = source
        self._encoding = _encoding_of(head) if source.read_options.is_utf8 else "utf-8"

    def parse(self, chunk: Chunk) -> Content:
        """Extract the text, and tokenize it."""
        source = self._decoded(chunk, is_whole=True)
        bom = _BOM if chunk.is_first and source.startswith(_BOM) else ""
        extracted = extract(source[len(bom) :], chunk.context.before, chunk.is_last)
        at = Location(self.source.path)
        if extracted.unknown_references:
            message = f"references such as {extracted.unknown_references[0]} are not expanded, and are read as \ufffd"
            warn(message, at, "no other file is opened; xmllint --loaddtd --noent expands them")
        if chunk.is_first and chunk.is_last and not extracted.has_text_element:
            warn(
                "this file has no <text> element",
                at,
                "files that it includes are not opened; give their folder as the corpus",
            )
        retag = partial(self._retag, chunk, extracted, bom)
        extras = {"other element(s) of TEI": extracted.element_count}
        content = self.content(chunk._replace(context=ChunkContext()), extracted.text, retag, extras)
        return with_fields(content, extracted.text, lambda: extracted.fields)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split before the last document, or else after one of the last paragraphs that only divisions enclose."""
        before = window.context.before
        try:
            source = before + self._decoded(window, is_whole=False)
        except UnicodeError:
            return ChunkEnd(len(window.data))  # the main pass reports it, with its line
        for offset, open_tags in _possible_cuts(source, len(before), whole_documents):
            if _is_well_formed(source[:offset] + "".join(f"</{tag['qualified']}>" for tag in open_tags[::-1]), True):
                prolog = source[: open_tags[0].start()].removeprefix(_BOM)
                taken = source[len(before) : offset]
                characters = window.context.overlap + len(taken) - (window.is_first and taken.startswith(_BOM))
                context = ChunkContext(prolog + "".join(tag[0] for tag in open_tags), overlap=characters)
                return ChunkEnd(len(taken.encode(self._encoding)), context)
        return ChunkEnd(0 if _is_well_formed(source, False) else len(window.data))

    def _decoded(self, chunk: Chunk, is_whole: bool) -> str:
        try:
            return codecs.getincrementaldecoder(self._encoding)().decode(chunk.data, is_whole and chunk.is_last)
        except UnicodeDecodeError as failure:
            if not is_whole:
                raise
            line = chunk.data[: failure.start].decode(self._encoding, "replace").count("\n") + 1
            hint = "fix the encoding in the XML declaration, or give the correct one with --encoding"
            raise error(f"this is not {self._encoding.upper()} text", Location("", line), hint) from None

    def _retag(
        self,
        chunk: Chunk,
        extracted: Extracted,
        bom: str,
        words: TokenizedText,
        entities: Annotation | None,
        options: RetagOptions,
    ) -> Written:
        if entities is None:
            return Written(chunk.data)
        from rulenerc.formats.tei.insert import with_entities

        source, losses = with_entities(extracted, words, entities, options.original is not None, chunk.context.overlap)
        return Written((bom + source).encode(self._encoding, "xmlcharrefreplace"), losses)


def _encoding_of(head: str) -> str:
    """Return the encoding of a file whose first bytes, read as UTF-8, give this text."""
    if found := re.match("\ufffd{0,2}(?:(\0.)|.\0)", head, re.DOTALL):
        return "utf-16-be" if found[1] else "utf-16-le"
    declared = re.match(r"""<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)""", head)
    try:
        # A file that could be read this far is not in UTF-16, whatever it says.
        return declared[1] if declared and "<".encode(declared[1]) == b"<" else "utf-8"
    except (LookupError, ValueError):
        hint = "give the file's encoding with --encoding"
        raise error(f"no encoding is named {declared and declared[1]!r}", Location("", 1), hint) from None


def _possible_cuts(source: str, start: int, whole_documents: bool) -> list[tuple[int, _OpenTags]]:
    """Return some offsets after `start`, the best first, each with the divisions that are open there."""
    documents, paragraphs = (deque[tuple[int, _OpenTags]](maxlen=_MAX_TRIED_CUTS) for _ in range(2))
    open_tags: _OpenTags = ()
    for tag in re.finditer(_STRUCTURE, source):
        if tag["paragraph"] or tag["closes"]:
            open_tags = open_tags[:-1] if tag["closes"] else open_tags
            if not whole_documents and len(open_tags) > 2:
                paragraphs.append((tag.end(), open_tags))
        elif tag["name"] and not tag[0].endswith("/>"):
            type = "document" if re.search(r"""\stype=["']document["']""", tag[0]) else ""
            parent = open_tags[-1] if open_tags and tag.start() > start else None
            if parent and elements.starts_document(tag["name"], parent["name"], type):
                documents.append((tag.start(), open_tags))
            open_tags += (tag,)
    return [*reversed(documents), *reversed(paragraphs)]


def _is_well_formed(source: str, is_whole: bool) -> bool:
    parser = new_parser()
    parser.DefaultHandler = None  # expansion stays off, and no Python code is called
    try:
        parser.Parse(source.encode(), is_whole)
    except expat.ExpatError:
        return False
    return True
