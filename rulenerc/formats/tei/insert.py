"""Puts new elements around entities in TEI, and changes nothing else.

A new element must start and end within the same parent. Its tags therefore move outward past each element whose text
lies wholly in the entity. If an element also holds other text, the entity is divided there, and its parts are linked:

    <persName><hi>Tom</hi> Harlan</persName>
    <hi>Dear <persName xml:id="a" next="#b">Tom</persName></hi> <persName xml:id="b" prev="#a">Harlan</persName>
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache

import numpy as np

from rulenerc.corpus.annotation import Annotation, keys_of_characters
from rulenerc.formats import tags
from rulenerc.formats.preprocess.tokenizer import TokenizedText
from rulenerc.formats.reader import OVERLAPPING
from rulenerc.formats.tei import elements
from rulenerc.formats.tei.extract import Element, Extracted
from rulenerc.formats.text.markup import changed_fields, edited, in_characters, nested_tags, without_crossing

_Place = tuple[int, int, Element]  # where the two tags of a new element go in the source, and its parent


def with_entities(
    extracted: Extracted, words: TokenizedText, entities: Annotation, is_edit: bool, characters_before: int
) -> tuple[str, Counter[str]]:
    """Return the source with an element for each entity that has none, and count what could not be written."""
    text, spans, losses = extracted.text, entities.spans, Counter[str]()
    tags.check_labels(spans, tags.NO_TRIMMED_LINE, "TEI")
    old, new = keys_of_characters(text.entities, words.starts, words.ends), entities.keys()
    own = set(filter(None, old))
    rows, removed = [row for row, key in enumerate(new) if key not in own], own.difference(new)
    taken, unmarked = {key[:2] + key[3:] for key in (removed if is_edit else own)} if rows else set(), len(rows)
    rows = [row for row in rows if new[row][:2] + new[row][3:] not in taken] if taken else rows
    if is_edit:
        losses["change(s) to the editor's own elements"] = len(removed)
    else:
        losses["other label(s) for names that the editor has marked"] = unmarked - len(rows)
    changed = changed_fields(old, extracted.fields, entities)
    losses["field(s) for names that the editor has marked"] = sum(map(len, changed.values()))

    if not rows:
        return text.source, +losses

    added, placer = entities.at(np.array(rows, np.int64)), _Placer(extracted)
    bounds, pairs = list[tuple[int, int, int]](), list[tuple[str, str]]()
    labels, placed = added.spans.label.tolist(), 0
    plain = cache(lambda label, prefix: elements.tags_for(label, {}, prefix))
    for start, end, row in without_crossing(in_characters(added, words.starts, words.ends)):
        places, label = placer.places(start, end), spans.labels[labels[row]]
        placed += bool(places)
        name = ""
        if len(places) > 1:
            name = f"name-{characters_before + places[0][0]}-{end - start}-{labels[row]}"
            while f'"{name}-1"' in text.source:
                name += "a"
        for number, (first, last, parent) in enumerate(places, 1):
            bounds.append((first, last, len(pairs)))
            if name or row in added.fields:
                links = _links(name, number, len(places))
                pairs.append(elements.tags_for(label, added.fields.get(row, {}), _prefix(parent), links))
            else:
                pairs.append(plain(label, _prefix(parent)))
    losses[OVERLAPPING] = len(rows) - placed
    edits = nested_tags(bounds, pairs.__getitem__)
    if placer.cdata:
        edits = [(at, at, f"]]>{tag}<![CDATA[" if placer.is_in_cdata(at) else tag) for at, _, tag in edits]
    return edited(text.source, edits), +losses


class _Placer:
    """Finds the places in the source for the tags of a stretch of the text."""

    def __init__(self, extracted: Extracted) -> None:
        assert extracted.text.segments is not None
        self._string, self._source, self._holders = extracted.text.string, extracted.text.source, extracted.holders
        self._starts, self._firsts, self._lasts = extracted.text.segments.tolist()
        self._continuations, self.cdata = extracted.continuations, extracted.cdata.tolist()
        self._references = extracted.references

    def is_in_cdata(self, offset: int) -> bool:
        return bool(bisect_left(self.cdata, offset) % 2 or bisect_right(self.cdata, offset) % 2)

    def places(self, start: int, end: int) -> list[_Place]:
        """Return a place for each part of an entity; none if it crosses another entity or divides a reference."""
        starts, holders = self._starts, self._holders
        head, tail = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
        first, last = self._firsts[head] + start - starts[head], self._firsts[tail] + end - starts[tail]
        if end == starts[tail + 1]:
            last = self._lasts[tail]
        if (head in self._references and start > starts[head]) or (tail in self._references and end < starts[tail + 1]):
            return []
        left, right = holders[head], holders[tail]
        if left is right and left.name not in elements.NO_NAMES_INSIDE:
            return [(first, last, left)]

        # These segments have the nearest text before and after the entity.
        before = head if start > starts[head] else self._next_text(head, -1)
        after = tail if end < starts[tail + 1] else self._next_text(tail, 1)
        obstacle = None
        while left is not right:
            is_left = left.depth >= right.depth
            element = left if is_left else right
            if self._holds(element, before if is_left else after):
                if element.label:
                    return []
                obstacle = element
            elif element.role in (elements.BLOCK, elements.RECORD, elements.ASIDE, elements.VARIANT):
                obstacle = element
            if is_left:
                first, left = self._bounds(left)[0], left.parent
            else:
                last, right = self._bounds(right)[1], right.parent
        if obstacle:
            return self._divided(start, end, head, obstacle)
        while left.name in elements.NO_NAMES_INSIDE and not (self._holds(left, before) or self._holds(left, after)):
            (first, last), left = self._bounds(left), left.parent
        return [(first, last, left)]

    def _divided(self, start: int, end: int, head: int, obstacle: Element) -> list[_Place]:
        """Return the places for the text on either side of the element's edge."""
        starts_inside, last = self._holds(obstacle, head), head
        while self._holds(obstacle, following := self._next_text(last, 1)) == starts_inside:
            last = following
        parts = self.places(start, self._starts[last + 1]), self.places(self._starts[following], end)
        return parts[0] + parts[1] if all(parts) else []

    def _next_text(self, segment: int, step: int) -> int:
        """Return the nearest segment in this direction that is from the source, or -1."""
        segment += step
        while 0 <= segment < len(self._holders):
            if self._holders[segment].name:
                return segment
            segment += step
        return -1

    def _holds(self, element: Element, segment: int) -> bool:
        if segment < 0:
            return False
        holder = self._holders[segment]
        while holder.depth > element.depth:
            holder = holder.parent
        return holder is element

    def _bounds(self, element: Element) -> tuple[int, int]:
        """Return the characters at which an element's start tag starts and its end tag ends."""
        start, end = self._continuations.searchsorted((element.start, element.end)).tolist()
        return element.start - start, self._source.index(">", element.end - end) + 1


def _prefix(element: Element) -> str:
    """Return the prefix that stands for TEI's namespace within this element."""
    while ":" in element.name:
        element = element.parent
    return element.prefix


def _links(name: str, number: int, count: int) -> dict[str, str]:
    """Return the attributes that join this part of an entity to the others."""
    links = {"xml:id": f"{name}-{number}"} if count > 1 else {}
    if number > 1:
        links["prev"] = f"#{name}-{number - 1}"
    if number < count:
        links["next"] = f"#{name}-{number + 1}"
    return links
