"""MUC-style markup in running text: `<ENAMEX TYPE="PERSON">…</ENAMEX>`, and IE-ER's `<b_enamex …>…<e_enamex>`."""

from __future__ import annotations

import html
import re
from codecs import BOM_UTF8

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.formats import block, tags, writer
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.text import raw
from rulenerc.formats.text.markup import Edit, at_sentences, edited, nested_tags
from rulenerc.formats.text.raw import Content
from rulenerc.formats.writer import one_line

_MARKUP = re.compile(
    r"<(?P<about>DOCNO|DOCID|DOCTYPE|DATE_TIME|STORYID|DD)\b[^<>]*>(?P<value>[^<]*)</(?P=about)>"
    r"|<(?P<closes>/|e_)?(?:b_)?(?P<name>[a-z][\w:.-]*+)(?P<attributes>[^<>]*)>|<[!?][^<>]*>|(?P<sign>&#?\w{1,30};)",
    re.IGNORECASE,
)
_PARAGRAPH_END = "\n\n"
_TYPED = ("ENAMEX", "TIMEX", "NUMEX")
_NAMED = ("PER", "PERSON", "LOC", "LOCATION", "ORG", "ORGANIZATION", "MISC")  # as in <PERSON>…</PERSON>
_WITHIN_SENTENCES = ("A", "B", "I", "U", "EM", "STRONG", "SPAN", "HI")
_ELEMENT_OF = dict.fromkeys(("DATE", "TIME", "DURATION"), "TIMEX") | dict.fromkeys(
    ("MONEY", "PERCENT", "CARDINAL", "MEASURE"), "NUMEX"
)


class Block(raw.Block):
    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        return super().surveyed(head, source)._replace(layout=bool(re.search("(?i)<b_(?:ena|ti|nu)mex|<IEER", head)))

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        """Anywhere else, an entity may be open."""
        return found.end() if (found := re.match(rb"(?is).*</doc>", data)) else 0

    def _content(self) -> Content:
        pieces, content, size, done = list[str](), Content("", [], {}), 0, 0
        segments = [(0, 0, 0)]  # where each piece starts in the text, and its bounds in the source
        open_tags: list[tuple[int, str, re.Match[str]]] = []
        self._old_tags: list[Edit] = []

        def add(piece: str, start: int, end: int) -> None:
            nonlocal size
            if not pieces or pieces[-1] == _PARAGRAPH_END:  # the spacing between elements is no text
                start, piece = start + len(piece) - len(piece.lstrip()), piece.lstrip()
            if piece:
                pieces.append(piece)
                segments.append((size, start, end))
                size += len(piece)

        for tag in _MARKUP.finditer(self.decoded):
            add(self.decoded[done : tag.start()], done, tag.start())
            done, name = tag.end(), (tag["name"] or "").upper()
            if name in _TYPED or name in _NAMED:
                self._old_tags.append((*tag.span(), ""))
                if not tag["closes"]:
                    open_tags.append((size, name if name in _NAMED else self._type(tag), tag))
                elif not open_tags or open_tags[-1][2]["name"].upper() != name:
                    raise self._problem_at(tag, "this tag closes no entity of its kind")
                else:
                    start, label, _ = open_tags.pop()
                    content.entities.append((start, size, label))
            elif tag["sign"]:
                add(html.unescape(tag[0]), *tag.span())
            elif name == "DOC" and open_tags:
                break
            elif name not in _WITHIN_SENTENCES:
                add(_PARAGRAPH_END, *tag.span())
                if name == "DOC" and not tag["closes"]:
                    content.documents[size] = _attribute(tag, "id")
                elif (tag["about"] or "").upper() in ("DOCNO", "DOCID") and content.documents:
                    content.documents[next(reversed(content.documents))] = html.unescape(tag["value"].strip())
        if open_tags:
            raise self._problem_at(open_tags[-1][2], "this entity is never closed")
        add(self.decoded[done:], done, len(self.decoded))
        self._segments = np.array([*segments, (size, 0, 0)], np.int64).T
        return content._replace(string="".join(pieces))

    def _type(self, tag: re.Match[str]) -> str:
        if not (label := _attribute(tag, "type")):
            raise self._problem_at(tag, "this entity has no TYPE")
        return label

    def _problem_at(self, tag: re.Match[str], message: str) -> RulenercError:
        hint = 'expected <ENAMEX TYPE="PERSON">…</ENAMEX>'
        return self.problem(f"{message}: {one_line(tag[0][:60])!r}", self.decoded.count("\n", 0, tag.start()), hint)

    def _in_source(self, starts: Longs, ends: Longs) -> tuple[Longs, Longs]:
        in_text, firsts, lasts = self._segments
        opening, closing = in_text.searchsorted(starts, "right") - 1, in_text.searchsorted(ends) - 1
        within = np.where(ends == in_text[closing + 1], lasts[closing], firsts[closing] + ends - in_text[closing])
        return firsts[opening] + starts - in_text[opening], within

    def tagged(self, result: Result) -> bytes:
        edits = _entity_tags(result.spans, *self._in_source(*self._words[:2]), self.source.layout)
        self.replaced_tags, self.lost_entities = len(self.content.entities), result.spans.size - len(edits) // 2
        mark = BOM_UTF8 if self.data.startswith(BOM_UTF8) else b""
        return mark + edited(self.decoded, edits + self._old_tags).encode()


def _attribute(tag: re.Match[str], name: str) -> str:
    found = re.search(rf"""(?i)\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", tag["attributes"])
    return html.unescape(found[1] or found[2] or found[3] or "").strip() if found else ""


def _entity_tags(spans: Spans, starts: Longs, ends: Longs, as_ieer: bool) -> list[Edit]:
    tags.check_labels(spans, tags.NO_TRIMMED_LINE, "inline markup")
    pairs = []
    for label in spans.labels:
        name, value = _ELEMENT_OF.get(label, "ENAMEX"), html.escape(label)
        ieer = f'<b_{name.lower()} type="{value}">', f"<e_{name.lower()}>"
        pairs.append(ieer if as_ieer else (f'<{name} TYPE="{value}">', f"</{name}>"))
    return nested_tags(spans, starts, ends, lambda row: pairs[spans.label[row]])


class Writer(writer.Writer):
    _in_document = False

    def write(self, block: block.Block, result: Result) -> bytes:
        text, openings = block.text(), {}
        for sentence, name in self.new_documents(block).items():
            openings[sentence] = f"{self.closing().decode()}<DOC>\n<DOCNO> {html.escape(name)} </DOCNO>\n<TEXT>\n"
            self._in_document = True
        edits = _entity_tags(result.spans, text.starts, text.ends, False)
        self.lost_entities += result.spans.size - len(edits) // 2
        newline = "\n" if text.original else "\n\n"  # only a blank line is sure to end a sentence when read again
        edits = at_sentences(block, text, openings) + edits
        return edited(text.string, edits, lambda plain: html.escape(plain, False).replace("\n", newline)).encode()

    def closing(self) -> bytes:
        return b"</TEXT>\n</DOC>\n" if self._in_document else b""
