"""Takes inline markup apart into its text and its entities.

    A <LOC>Rome</LOC> &amp; B

is split into the *pieces* `A `, `<LOC>`, `Rome`, `</LOC>`, ` `, `&amp;` and ` B`, where text and tags alternate. Each
distinct tag is examined once. Replacing each tag by what it stands for gives the text, and the lengths of the pieces
give all offsets.
"""

from __future__ import annotations

import html
import re
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import factorized, one_line
from rulenerc.formats.text import inline_style
from rulenerc.formats.text.inline_style import MARKUP, WITHIN_SENTENCES, InlineStyle
from rulenerc.formats.text.running import PlainText

_PARAGRAPH_END = "\n\n"
_OTHER, _OPENING, _CLOSING, _DOCUMENT_START, _DOCUMENT_END, _DOCUMENT_NAME = range(6)


class _Tag(NamedTuple):
    """A tag or a character reference. `value` is an entity's label or a document's name."""

    match: re.Match[str]
    kind: int = _OTHER
    text: str = ""  # what it stands for
    name: str = ""
    value: str = ""


class Markup(NamedTuple):
    """A chunk's text, and the tags of its entities. The arrays have a column for each entity."""

    text: PlainText
    bounds: Longs  # its start and its end in the text
    pairs: Longs  # the start and the end of its opening tag in the source, and then those of its closing tag
    first_unclosed: int  # the offset of the first tag that is still open at the end, or else the source's length
    tags: list[_Tag]
    codes: Ints  # which of those opens each entity

    def fields(self) -> dict[int, dict[str, str]]:
        """Return the fields of the entities, by their index."""
        found = [inline_style.fields_of(tag.match) if tag.kind == _OPENING else {} for tag in self.tags]
        return {index: found[code] for index, code in enumerate(self.codes.tolist()) if found[code]}

    def tags_of(self, index: int) -> tuple[re.Match[str], re.Match[str]]:
        """Return an entity's opening and closing tag, as matches in the source."""
        opening, closing = (MARKUP.match(self.text.source, start) for start in self.pairs[::2, index].tolist())
        assert opening and closing
        return opening, closing


def read_markup(chunk: Chunk, source: str, style: InlineStyle, is_whole: bool) -> Markup:
    """Read a chunk's source. Unless it is whole, entities may be open at its end."""
    pieces = inline_style.WHOLE_TAG.split(source)
    sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
    in_source = np.append(0, sizes.cumsum())
    spellings, codes = factorized(pieces[1::2])
    tags = [_examined(spelling, style) for spelling in spellings]
    kinds = np.array([tag.kind for tag in tags], np.int64)[codes]
    openings, closings, unclosed, faults = _paired(tags, codes, kinds)
    if faults or (is_whole and len(unclosed)):
        _, number, message = min(faults, default=(0, unclosed.max(initial=0), "this entity is never closed"))
        hint = 'expected <PERSON>…</PERSON> or <ENAMEX TYPE="PERSON">…</ENAMEX>'
        shown, line = one_line(spellings[codes[number]][:60]), source.count("\n", 0, in_source[2 * number + 1])
        raise chunk.problem(f"{message}: {shown!r}", line, hint)

    pieces[1::2] = map([tag.text for tag in tags].__getitem__, codes.tolist())
    sizes[1::2] = np.array([len(tag.text) for tag in tags], np.int64)[codes]
    stripped = _strip_paragraphs(pieces, sizes, chunk.is_first)
    in_text, documents = np.append(0, (sizes - stripped).cumsum()), dict[int, str]()
    for number in np.flatnonzero((kinds == _DOCUMENT_START) | (kinds == _DOCUMENT_NAME)).tolist():
        tag = tags[codes[number]]
        if tag.kind == _DOCUMENT_START:
            documents[int(in_text[2 * number + 2])] = tag.value
        elif documents:
            documents[next(reversed(documents))] = tag.value
    filled = np.array([in_text[:-1], in_source[:-1] + stripped, in_source[1:]])[:, sizes > stripped]
    segments = np.column_stack(([0, 0, 0], filled, [in_text[-1], 0, 0]))
    bounds = in_text[np.array([2 * openings + 1, 2 * closings + 1])]
    labels = map([tag.value for tag in tags].__getitem__, codes[openings].tolist())
    text = PlainText(
        "".join(pieces), source, list(zip(*bounds.tolist(), labels, strict=True)), documents, False, segments
    )
    pairs = in_source[np.array([2 * openings + 1, 2 * openings + 2, 2 * closings + 1, 2 * closings + 2])]
    first_unclosed = in_source[2 * unclosed.min(initial=len(codes)) + 1]
    return Markup(text, bounds, pairs, int(first_unclosed), tags, codes[openings])


def _examined(spelling: str, style: InlineStyle) -> _Tag:
    tag = MARKUP.match(spelling)
    assert tag
    name = (tag["name"] or "").upper()
    if name and style.is_entity(name) and not spelling.endswith("/>"):
        return (
            _Tag(tag, _CLOSING, "", name)
            if tag["closes"]
            else _Tag(tag, _OPENING, "", name, inline_style.label_of(tag))
        )
    if tag["sign"]:
        return _Tag(tag, text=html.unescape(spelling))
    if name == "DOC":
        kind = _DOCUMENT_END if tag["closes"] else _DOCUMENT_START
        return _Tag(tag, kind, _PARAGRAPH_END, value=inline_style.attribute(tag, "id"))
    if (tag["about"] or "").upper() in ("DOCNO", "DOCID"):
        return _Tag(tag, _DOCUMENT_NAME, _PARAGRAPH_END, value=html.unescape(tag["value"].strip()))
    return _Tag(tag, text="" if name in WITHIN_SENTENCES else _PARAGRAPH_END)


def _paired(tags: list[_Tag], codes: Ints, kinds: Longs) -> tuple[Longs, Longs, Longs, list[tuple[int, int, str]]]:
    """Return the numbers of each entity's two tags, those of the tags that stay open, and the first faults.

    A fault is the number of the tag where it shows, that of the tag to blame, and a message.
    """
    is_opening, is_closing = kinds == _OPENING, kinds == _CLOSING
    depths = is_opening.cumsum() - is_closing.cumsum()  # after each tag
    # Among the tags at one level of nesting, each closing tag follows its opening one.
    numbers = np.flatnonzero(is_opening | is_closing)
    by_level = numbers[(depths + is_closing)[numbers].argsort(kind="stable")]
    previous = np.zeros(len(codes), np.int64)
    previous[by_level[1:]] = by_level[:-1]
    closings = np.flatnonzero(is_closing)
    openings, names = previous[closings], factorized([tag.name for tag in tags])[1][codes]

    is_stray = (depths[closings] < 0) | (names[openings] != names[closings])
    faults = [(number, number, "this closing tag has no matching opening tag") for number in closings[is_stray][:1]]
    lacks_label = is_opening & np.array([not tag.value for tag in tags], np.bool_)[codes]
    faults += [(number, number, "this entity has no TYPE attribute") for number in np.flatnonzero(lacks_label)[:1]]
    for number in np.flatnonzero(((kinds == _DOCUMENT_START) | (kinds == _DOCUMENT_END)) & (depths > 0))[:1]:
        innermost = np.flatnonzero((is_opening & (depths == depths[number]))[:number])[-1]
        faults.append((number, innermost, "this entity is never closed"))
    is_opening[openings] = False
    return openings, closings, np.flatnonzero(is_opening), faults


def _strip_paragraphs(pieces: list[str], sizes: Longs, is_first: bool) -> Longs:
    """Remove the white space at the start of each paragraph, and return how many characters each piece loses."""
    candidates = np.flatnonzero(sizes == len(_PARAGRAPH_END)).tolist()
    stripped, done = np.zeros(len(pieces), np.int64), -1
    for first in [0] * is_first + [index + 1 for index in candidates if pieces[index] == _PARAGRAPH_END]:
        for index in range(first, len(pieces)) if first > done else ():
            rest, done = pieces[index].lstrip(), index + 1
            stripped[index], pieces[index] = len(pieces[index]) - len(rest), rest
            if rest:
                break
    return stripped
