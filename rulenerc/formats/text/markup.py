"""Puts tags around entities in running text."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rulenerc.arrays import Longs
from rulenerc.corpus.spans import Spans
from rulenerc.formats.block import Block
from rulenerc.formats.surface import Text

Edit = tuple[int, int, str]  # the characters to replace, and what with


def nested_tags(spans: Spans, starts: Longs, ends: Longs, tags: Callable[[int], tuple[str, str]]) -> list[Edit]:
    """Two edits for each span in order, from its tokens' offsets. One that crosses another's edge is left out."""
    edits, open_spans = list[Edit](), list[Edit]()
    for row, (start, end) in enumerate(zip(starts[spans.start].tolist(), ends[spans.end - 1].tolist(), strict=True)):
        while open_spans and open_spans[-1][0] <= start:
            edits.append(open_spans.pop())
        if not open_spans or end <= open_spans[-1][0]:
            opening, closing = tags(row)
            edits.append((start, start, opening))
            open_spans.append((end, end, closing))
    return edits + open_spans[::-1]


def at_sentences(block: Block, text: Text, inserted: dict[int, str]) -> list[Edit]:
    places = text.starts[block.sentences[list(inserted)]].tolist()
    return [(place, place, tag) for place, tag in zip(places, inserted.values(), strict=True)]


def edited(string: str, edits: Iterable[Edit], escape: Callable[[str], str] = str) -> str:
    """Edits at one place keep their order."""
    pieces, done = list[str](), 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += escape(string[done:start]), new
        done = end
    return "".join(pieces) + escape(string[done:])
