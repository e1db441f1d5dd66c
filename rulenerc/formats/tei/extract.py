"""Extracts the running text of TEI, and keeps the place of each piece of it in the source.

    <p>In Lon<lb break="no"/>don<note>Or Paris.</note> we <choice><sic>mett</sic><corr>met</corr></choice>.</p>

gives two paragraphs, `In London we met.` and `Or Paris.`. expat reports the text in pieces, which are added to a
*flow*. A note has a flow of its own, which is put after the paragraph that holds the note. White space and breaks are
not added at once: they set the flow's *gap*, and the strongest gap decides what stands before the next piece.
"""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple
from xml.parsers import expat

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats.tei import elements
from rulenerc.formats.text.running import PlainText

MAX_ENTITY_CHARACTERS = 200  # of the text that a reference such as `&author;` may stand for
_BLANKS, _HYPHENS, _SOFT_HYPHENS = " \t\r\n", "-‐⸗=", "¬\xad"
_XML_ID = "http://www.w3.org/XML/1998/namespace id xml"

# Gaps, from the weakest. The first two give a space only where two words would otherwise run together.
_NO_GAP, _BEFORE_CAPITAL, _BETWEEN_WORDS, _SPACE, _LINE_END, _WORD_GOES_ON, _PARAGRAPH_START = range(7)
_GAPS = {elements.PHRASE: _BEFORE_CAPITAL, elements.WORD: _BETWEEN_WORDS, elements.SPACE: _SPACE,
         elements.PAGE_BREAK: _BEFORE_CAPITAL, elements.LINE_BREAK: _LINE_END}  # fmt: skip
_BLOCKS, _ASIDES = (elements.BLOCK, elements.RECORD), (elements.ASIDE, elements.VARIANT)
_DECIDING = (elements.RECORD, elements.ALTERNATIVES, elements.SPACE)  # such a parent decides the roles of its children
# A piece that is not from the source has one of these in place of its offset.
_NAME_START, _NAME_END, _DOCUMENT_START, _SEPARATOR, _PARAGRAPH_END = range(-5, 0)


class Element:
    """An element, with the byte offsets of its start tag and of its end tag."""

    __slots__ = ("attributes", "depth", "end", "is_read", "label", "name", "outer", "parent", "prefix", "role", "start")

    def __init__(self, name: str, prefix: str, role: int, attributes: Mapping[str, str], parent: Element | None):
        self.name, self.prefix, self.role, self.attributes = name, prefix, role, attributes
        self.parent: Element = parent or self
        self.depth: int = parent.depth + 1 if parent else 0
        self.start = self.end = 0
        self.label, self.is_read = "", False  # the second tells whether one of its alternatives has been read
        self.outer: _Flow | None = None  # the flow that goes on after it


_Piece = tuple[str, int, Element]
_NO_ELEMENT = Element("", "", elements.BLOCK, {}, None)


class Extracted(NamedTuple):
    """The text of a chunk, and what is needed to put new elements into its source."""

    text: PlainText
    fields: dict[int, dict[str, str]]  # by the index of the entity
    holders: list[Element]  # the innermost element around each of the text's segments
    references: set[int]  # the segments that stand for one, such as `&amp;`
    continuations: Longs  # the offsets of the bytes that start no character
    cdata: Longs  # where the content of each CDATA section starts, and where it ends, in characters
    element_count: int
    unknown_references: list[str]
    has_text_element: bool


class _Flow:
    __slots__ = ("asides", "gap", "has_names", "open_names", "pieces")

    def __init__(self) -> None:
        self.pieces, self.asides = list[_Piece](), list[_Piece]()
        self.gap, self.open_names, self.has_names = _PARAGRAPH_START, 0, False

    def end_paragraph(self) -> None:
        if self.open_names:
            self.gap = max(self.gap, _SPACE)
            return
        if self.gap != _PARAGRAPH_START:
            self.pieces.append(("\n\n", _PARAGRAPH_END, _NO_ELEMENT))
            self.gap = _PARAGRAPH_START
        if self.asides:
            self.pieces += self.asides
            self.asides = []

    def close_gap(self, following: str) -> None:
        """Add a space, or remove the hyphen of a divided word, as the gap before this character requires."""
        gap, self.gap, pieces = self.gap, _NO_GAP, self.pieces
        if gap == _PARAGRAPH_START:
            return
        if gap != _SPACE:
            index = len(pieces) - 1
            while index and not pieces[index][0]:
                index -= 1
            text, last = pieces[index][0], pieces[index][0][-1:]
            if gap == _BEFORE_CAPITAL and not (following.isupper() and (last.islower() or last == ".")):
                return
            if gap == _BETWEEN_WORDS and not (following.isalnum() and last.isalnum()):
                return
            is_dash = (pieces[index - 1][0][-1:] + text)[-2:-1] in (" ", "-")
            is_hyphen = gap >= _LINE_END and last in _HYPHENS + _SOFT_HYPHENS and not is_dash
            if is_hyphen and (following.islower() or last in _SOFT_HYPHENS):
                pieces[index] = (text[:-1], *pieces[index][1:])
            if is_hyphen or gap == _WORD_GOES_ON:
                return
        pieces.append((" ", _SEPARATOR, _NO_ELEMENT))


def new_parser() -> expat.XMLParserType:
    """Return a parser of UTF-8 that expands no entities in the text. expat by itself never opens a file."""
    parser = expat.ParserCreate("utf-8", " ")
    parser.namespace_prefixes = parser.specified_attributes = True
    parser.DefaultHandler = len  # any such handler turns expansion off
    return parser


def extract(source: str, before: str, is_last: bool) -> Extracted:
    """Parse a chunk. `before` is the file's prolog, with the start tags of the elements that are open at its start."""
    return _Extractor(source, before).run(is_last)


class _Extractor:
    def __init__(self, source: str, before: str) -> None:
        self._source, self._data, self._before = source, source.encode(), before.encode()
        self._shift, self._parser = len(self._before), new_parser()
        self._element, self._main = _NO_ELEMENT, _Flow()
        self._flow: _Flow | None = None  # None where text is not read
        self._namespace: str | None = None
        self._known: dict[str, tuple[str, str, int]] = {}
        self._cdata, self._declared, self._unknown = list[int](), dict[str, str](), list[str]()
        self._count, self._has_text = 0, False

    def run(self, is_last: bool) -> Extracted:
        parser = self._parser
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.DefaultHandler = self._characters, self._other
        parser.StartCdataSectionHandler = lambda: self._cdata.append(self._offset() + len("<![CDATA["))
        parser.EndCdataSectionHandler = lambda: self._cdata.append(self._offset())
        parser.EntityDeclHandler = self._declare
        try:
            parser.Parse(self._before + self._data, is_last)
        except expat.ExpatError as failure:
            raise self._malformed(failure) from None
        finally:
            del self._parser, parser  # the handlers form a cycle, which would keep the chunk in memory
        self._main.end_paragraph()
        return self._result(self._main.pieces)

    def _offset(self) -> int:
        return self._parser.CurrentByteIndex - self._shift

    def _classify(self, qualified: str) -> tuple[str, str, int]:
        """Return an element's name, prefix and role. Names of other namespaces keep their prefix, or a colon."""
        namespace, name, prefix = [*qualified.split(" "), ""][:3] if " " in qualified else ("", qualified, "")
        if self._namespace is None:
            self._namespace = namespace
        if namespace == self._namespace:
            return name, prefix and f"{prefix}:", elements.ROLES.get(name, elements.INLINE)
        return f"{prefix}:{name}", "", elements.INLINE if prefix and prefix not in ("m", "mml") else elements.IGNORED

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        if (known := self._known.get(qualified)) is None:
            known = self._known[qualified] = self._classify(qualified)
        (name, prefix, role), parent, flow = known, self._element, self._flow
        element = self._element = Element(name, prefix, role, attributes, parent)
        element.start, element.outer = self._parser.CurrentByteIndex - self._shift, flow
        if flow is None:
            if name == "text" and (parent.name.startswith("TEI") or parent is _NO_ELEMENT):
                self._flow, self._has_text = self._main, True
            elif name.startswith("TEI"):
                self._mark_document(element)
            return
        self._count += 1
        if parent.role in _DECIDING or role == elements.VARIANT:
            role = element.role = _role_within(element, parent)
        if role in _GAPS:
            if (gap := _gap_before(role, attributes) if attributes else _GAPS[role]) > flow.gap:
                flow.gap = gap
        elif role in _BLOCKS:
            flow.end_paragraph()
            if name in elements.DOCUMENT_ELEMENTS and flow is self._main:
                self._mark_document(element)
        elif role in _ASIDES:
            flow = self._flow = _Flow()
        elif role == elements.IGNORED:
            self._flow = None
            return
        if name in elements.NAME_ELEMENTS and (label := elements.label_of(name, attributes)):
            element.label, flow.has_names = label, True
            flow.open_names += 1
            flow.pieces.append(("", _NAME_START, element))

    def _end(self, qualified: str) -> None:
        element, flow = self._element, self._flow
        self._element, self._flow = element.parent, element.outer
        if flow is None:
            return
        element.end, role = self._parser.CurrentByteIndex - self._shift, element.role
        if element.label:
            flow.open_names -= 1
            flow.pieces.append(("", _NAME_END, element))
        if role in _BLOCKS:
            flow.end_paragraph()
        elif role in _ASIDES and element.outer and (role == elements.ASIDE or flow.has_names):
            flow.end_paragraph()
            element.outer.asides += flow.pieces
            element.outer.has_names |= flow.has_names
        element.outer = None

    def _characters(self, data: str) -> None:
        if (flow := self._flow) is None:
            return
        if not (text := data.strip(_BLANKS)):
            if flow.gap < _SPACE and self._element.role != elements.ALTERNATIVES:
                flow.gap = _SPACE
            return
        offset = self._parser.CurrentByteIndex - self._shift
        if data[0] != text[0]:
            offset += data.index(text[0])
            if flow.gap < _SPACE:
                flow.gap = _SPACE
        if flow.gap:
            flow.close_gap(text[0])
        flow.pieces.append((text, offset, self._element))
        if data[-1] != text[-1]:
            flow.gap = _SPACE

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if not is_parameter and value is not None and len(value) <= MAX_ENTITY_CHARACTERS:
            self._declared[f"&{name};"] = re.sub("<[^<>]*>", "", value)

    def _other(self, data: str) -> None:
        """Read a reference as the text that the file itself declares for it, or else as HTML's character."""
        if data.startswith("&") and self._flow is not None:
            text = html.unescape(self._declared.get(data, data))
            if re.search(r"&[\w.:-]+;", text) or (data not in self._declared and text.endswith(";")):
                self._unknown.append(data)
                text = "\ufffd"
            self._characters(" ".join(text.split()) or text[:1])

    def _mark_document(self, element: Element) -> None:
        type = element.attributes.get("type", "")
        if element.start >= 0 and elements.starts_document(element.name, element.parent.name, type):
            self._main.pieces.append(("", _DOCUMENT_START, element))

    def _malformed(self, failure: expat.ExpatError) -> RulenercError:
        cause, hint = expat.errors.messages[failure.code], ""
        at = max(0, self._parser.ErrorByteIndex - self._shift)
        if cause in (expat.errors.XML_ERROR_TAG_MISMATCH, expat.errors.XML_ERROR_NO_ELEMENTS) and self._element.name:
            hint = f"expected </{self._element.prefix}{self._element.name.lstrip(':')}>"
            cause = "the file ends too early" if at >= len(self._data) else cause
        elif cause == expat.errors.XML_ERROR_INVALID_TOKEN:
            cause, hint = "this character is not allowed here", "in text, write & as &amp; and < as &lt;"
        elif cause == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            hint = "write the character itself, or its number, as in &#160;"
        start = max(self._data.rfind(b"\n", 0, at) + 1, at - 60)
        shown = self._data[start : at + 60].partition(b"\n")[0].decode(errors="ignore").strip()
        line = self._data.count(b"\n", 0, min(at, len(self._data.rstrip()))) + 1
        return error(f"the XML is not well-formed: {cause}", Location("", line), hint, shown)

    def _result(self, pieces: list[_Piece]) -> Extracted:
        texts, offsets, holders = (list(map(itemgetter(part), pieces)) for part in range(3))
        string, places = "".join(texts), np.array(offsets, np.int64)
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        starts, data = sizes.cumsum() - sizes, np.frombuffer(self._data, np.uint8)
        marks = np.flatnonzero(places < _SEPARATOR).tolist()
        entities, fields, documents = _marked(string, [pieces[mark] for mark in marks], starts[marks].tolist())

        continuations = np.flatnonzero((data & 0xC0) == 0x80)
        rows, cdata = np.flatnonzero(sizes), np.array(self._cdata, np.int64)
        in_bytes = np.maximum(places[rows], 0)
        firsts = in_bytes - continuations.searchsorted(in_bytes)
        lasts = firsts + sizes[rows]
        is_reference = (data[in_bytes] == ord("&")) & (cdata.searchsorted(in_bytes, "right") % 2 == 0)
        is_reference &= places[rows] >= 0
        lasts[is_reference] = [self._source.index(";", first) + 1 for first in firsts[is_reference].tolist()]
        segments = np.append([starts[rows], firsts, lasts], [[len(string)], [0], [0]], axis=1)
        breaks = (starts[places == _PARAGRAPH_END] + 2).tolist()
        return Extracted(
            PlainText(string, self._source, entities, documents, segments=segments, breaks=breaks),
            fields,
            [holders[row] for row in rows.tolist()],
            set(np.flatnonzero(is_reference).tolist()),
            continuations,
            cdata - continuations.searchsorted(cdata),
            self._count - len(entities),
            self._unknown,
            self._has_text,
        )


def _gap_before(role: int, attributes: Mapping[str, str]) -> int:
    """Return the gap that an element stands for, unless its attributes call for another."""
    if "prev" in attributes:  # a later part may go on with a word
        return _NO_GAP
    if attributes.get("break") == "no" or attributes.get("type") == "inWord":
        return _WORD_GOES_ON
    return _SPACE if attributes.get("break") == "yes" else _GAPS[role]


def _role_within(element: Element, parent: Element) -> int:
    """Return the role of an element whose parent decides it."""
    if element.name == "del" and parent.name == "restore":
        return elements.INLINE
    if parent.role == elements.SPACE:  # such as the description of a gap
        return elements.VARIANT
    if element.role in (elements.ASIDE, elements.VARIANT, elements.IGNORED) or parent.name == "subst":
        return element.role
    if parent.role == elements.RECORD:
        return elements.RECORD if element.role == elements.RECORD else elements.BLOCK
    if parent.is_read or element.name in elements.SOURCE_READINGS:
        return elements.VARIANT
    parent.is_read = True
    return element.role


def _marked(
    string: str, marks: list[_Piece], offsets: list[int]
) -> tuple[list[tuple[int, int, str]], dict[int, dict[str, str]], dict[int, str]]:
    """Return the entities, their fields and the documents. Adjacent elements that `next` links are one entity."""
    entities, fields, documents = list[tuple[int, int, str]](), dict[int, dict[str, str]](), dict[int, str]()
    starts, awaited = list[int](), dict[str, int]()
    for (_, kind, element), offset in zip(marks, offsets, strict=True):
        attributes = element.attributes
        if kind == _DOCUMENT_START:
            documents[offset] = attributes.get(_XML_ID) or attributes.get("n") or documents.get(offset, "")
        elif kind == _NAME_START:
            starts.append(offset)
        elif not attributes:
            entities.append((starts.pop(), offset, element.label))
        else:
            start, index = starts.pop(), awaited.pop(attributes.get(_XML_ID, ""), -1)
            if index >= 0 and entities[index][2] == element.label and not string[entities[index][1] : start].strip():
                entities[index] = (entities[index][0], offset, element.label)
            else:
                index = len(entities)
                entities.append((start, offset, element.label))
            if own := elements.fields_of(attributes):
                fields.setdefault(index, own)
            if following := attributes.get("next", "").lstrip("#"):
                awaited[following] = index
    return entities, fields, documents
