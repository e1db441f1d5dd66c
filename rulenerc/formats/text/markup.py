"""Puts tags around entities in running text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Text

Edit = tuple[int, int, str]  # the start and end of the characters to replace, and their replacement


def nested_tags(entities: Iterable[tuple[int, int, int]], tags: Callable[[int], tuple[str, str]]) -> list[Edit]:
    """Return two edits for each (start, end, row), in order. An entity that crosses another's edge is left out.

    `tags` gives the opening and the closing tag for a row.
    """
    edits, open_entities = list[Edit](), list[Edit]()
    for start, end, row in sorted(entities, key=lambda entity: (entity[0], -entity[1])):
        while open_entities and open_entities[-1][0] <= start:
            edits.append(open_entities.pop())
        if not open_entities or end <= open_entities[-1][0]:
            opening, closing = tags(row)
            edits.append((start, start, opening))
            open_entities.append((end, end, closing))
    return edits + open_entities[::-1]


def in_characters(entities: Annotation, starts: Longs, ends: Longs) -> list[tuple[int, int, int]]:
    """Return (start, end, row) for each entity, in a text whose tokens have these offsets."""
    firsts, lasts = entities.character_offsets(starts, ends)
    return list(zip(firsts.tolist(), lasts.tolist(), range(len(firsts)), strict=True))


def at_sentences(block: Parsed, text: Text, inserted: Mapping[int, str]) -> list[Edit]:
    """Return the edits that insert a string before each of some sentences."""
    places = text.starts[block.tokens.sentences[list(inserted)]].tolist()
    return [(place, place, tag) for place, tag in zip(places, inserted.values(), strict=True)]


def edited(string: str, edits: Iterable[Edit], escape: Callable[[str], str] = str) -> str:
    """Apply the edits, and escape the text between them. Edits at one place keep their order."""
    pieces, done = list[str](), 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += escape(string[done:start]), new
        done = end
    return "".join(pieces) + escape(string[done:])


def match_entities(
    old: Sequence[EntityKey | None], new: Annotation, is_edit: bool
) -> tuple[list[str | None], list[int]]:
    """Decide what becomes of a file's own entities. Return a label for each, and the rows of `new` to be added.

    The label is None for an entity that goes, empty for one that stays as it is, and else its new label. An entity
    stays if it is among the new ones. In an edit, so does one that has only been given another label, and one
    that touches no token, which nobody can have removed.
    """
    kept = set(old)
    added = {key: row for row, key in enumerate(new.keys()) if key not in kept}
    kept.intersection_update(new.keys())
    by_bounds = {key[:2] + key[3:]: key for key in added}
    labels: list[str | None] = []
    for key in old:
        if key is None:
            labels.append("" if is_edit else None)
        elif key in kept:
            labels.append("")
        elif is_edit and (relabelled := by_bounds.pop(key[:2] + key[3:], None)):
            labels.append(relabelled[2])
            del added[relabelled]
        else:
            labels.append(None)
    return labels, list(added.values())
