"""Puts tags around entities in running text, and decides what becomes of the entities that a file has."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Content, Gold, Text
from rulenerc.formats.text.running import PlainText

Edit = tuple[int, int, str]  # the start and end of the characters to replace, and their replacement
Fields = Mapping[int, Mapping[str, str]]  # of a file's entities, by their index
NOT_IN_XML = "[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ATTRIBUTE_SPACES = {9: "&#9;", 10: "&#10;", 13: "&#13;"}  # a parser would read these characters as spaces


def with_fields(content: Content, text: PlainText, fields: Callable[[], Fields]) -> Content:
    """Return the content of this text, with fields on its entities."""

    def gold() -> Gold:
        assert content.text
        words = content.text()
        return Gold(Annotation.of_characters(text.entities, words.starts, words.ends, fields()))

    return content._replace(gold=gold)


def changed_fields(old: Sequence[EntityKey | None], fields: Fields, new: Annotation) -> dict[int, dict[str, str]]:
    """Return the new values of fields for those of a file's entities that were found again, by their index."""
    if not (old and new.fields):
        return {}
    keys, changed = new.keys(), {}
    wanted = {keys[row]: values for row, values in new.fields.items()}
    present = {(old[index], *item) for index, values in fields.items() for item in values.items()}
    for index, key in enumerate(old):
        if key in wanted and (values := dict(item for item in wanted[key].items() if (key, *item) not in present)):
            changed[index] = values
    return changed


def as_name(field: str) -> str:
    """Return a field's name as one that XML, brat and UIMA accept: `date of birth` gives `date_of_birth`."""
    return re.sub(r"^(?=\d|$)", "_", "".join(each if f"a{each}".isidentifier() else "_" for each in field))


def attributes_of(values: Mapping[str, str]) -> str:
    """Return the values as attributes of XML, each after a space."""
    escaped = (re.sub(NOT_IN_XML, " ", html.escape(value)).translate(_ATTRIBUTE_SPACES) for value in values.values())
    return "".join(f' {name}="{value}"' for name, value in zip(values, escaped, strict=True))


def without_crossing(entities: Iterable[tuple[int, int, int]]) -> Iterator[tuple[int, int, int]]:
    """Yield each (start, end, row) in order, the outer first, unless it crosses the edge of an earlier one."""
    open_ends: list[int] = []
    for entity in sorted(entities, key=lambda entity: (entity[0], -entity[1])):
        while open_ends and open_ends[-1] <= entity[0]:
            open_ends.pop()
        if not open_ends or entity[1] <= open_ends[-1]:
            open_ends.append(entity[1])
            yield entity


def nested_tags(entities: Iterable[tuple[int, int, int]], tags: Callable[[int], tuple[str, str]]) -> list[Edit]:
    """Return two edits for each (start, end, row), in order. An entity that crosses another's edge is left out.

    `tags` gives the opening and the closing tag for a row.
    """
    edits, open_entities = list[Edit](), list[Edit]()
    for start, end, row in without_crossing(entities):
        while open_entities and open_entities[-1][0] <= start:
            edits.append(open_entities.pop())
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


def edited(string: str, edits: Iterable[Edit], escape: Callable[[str], str] | None = None) -> str:
    """Apply the edits, and escape the text between them. Edits at one place keep their order."""
    pieces, done = list[str](), 0
    for start, end, new in sorted(edits, key=itemgetter(0, 1)):
        pieces += string[done:start], new
        done = end
    pieces.append(string[done:])
    if escape:
        pieces[::2] = map(escape, pieces[::2])
    return "".join(pieces)


def match_entities(
    old: Sequence[EntityKey | None], new: Annotation, is_edit: bool
) -> tuple[list[str | None], list[int]]:
    """Decide what becomes of a file's own entities. Return a label for each, and the rows of `new` to be added.

    The label is None for an entity that goes, empty for one that stays as it is, and else its new label. An entity
    stays if it is among the new ones. In an edit, so does one that has only been given another label, and one
    that touches no token, which nobody can have removed.
    """
    known, keys = set(old), new.keys()
    added = {key: row for row, key in enumerate(keys) if key not in known}
    kept = known.intersection(keys)
    by_bounds = {key[:2] + key[3:]: key for key in added} if is_edit else {}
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
