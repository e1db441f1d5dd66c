"""What the formats share that mark entities by a tag on each token: finding the tags, decoding them, and editing them.

An edit rewrites only the tokens of the entities that changed, in the file's own scheme and under its own key. Every
other token keeps its bytes, be they `NER=O`, a stray value or an entity that opens with `I-`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import Self

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans, from_tags, split_tag
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import chosen, strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import MERGED, OVERLAPPING, CorpusFile, Gold, RetagOptions, lost_fields
from rulenerc.formats.tags import Style, nesting
from rulenerc.formats.tags.strays import Strays
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges
from rulenerc.tuples import NamedTuple

_COMMENT = r"(?im)(?:^[\ufeff \t]*|\[)#[ \t\xa0]*{}[ \t\xa0]*=[ \t\xa0]?([^\r\n]*)"
UNTYPED = "entity label(s), because the file's tags are only B, I and O"
_TAGGERS_KEYS = (tags.NAMETAG_KEY, "ner")  # NameTag's and Stanza's, under which new entities follow the old ones' style


class ItemEdit(NamedTuple):
    """The tokens whose items under `key` must change, and for each an index into `items`, the new ones."""

    key: str
    tokens: Longs
    item_of: Ints
    items: list[str]  # joined by `|`; the first is empty
    losses: Mapping[str, int]


class TagEdit(NamedTuple):
    """The tokens whose tags must change and their new tags, with the counts for `Written`."""

    tokens: Longs
    tags: Ranges
    losses: Mapping[str, int]
    replaced: int


class TaggedScan:
    """The tokens of one chunk and their tags. From those it gives `gold`, and what a format's `retag` must change.

    A subclass parses the chunk in its constructor, sets the four attributes below, and overrides `scan`. If tags have a
    place of their own, it overrides `tag_levels`, and its `retag` uses `tag_edit`. If they are `KEY=tag` items among
    others, it overrides `misc`, and uses `item_edit`.
    """

    source: CorpusFile
    chunk: Chunk
    sentences: Ints
    lines: Ints
    _item_key = ""

    def scan(self, chunk: Chunk) -> Self:
        """Parse another chunk of the same file."""
        raise NotImplementedError

    def misc(self) -> Column | ShortColumn:
        """Return each token's `KEY=value` items."""
        return ShortColumn(np.zeros(self.sentences[-1], np.int32), [EMPTY])

    def tag_levels(self) -> list[Column | ShortColumn]:
        """Return the tags of the outermost entities, then of those within them, and so on.

        This default takes them from the items of `misc`: first `NER=`, then `NER.2=`.
        """
        codes, parsed = self._items
        levels: list[Column | ShortColumn] = []
        while True:
            key = tags.level_key(self.item_key, len(levels) + 1)
            if levels and not any(key in items for items in parsed):
                return levels
            levels.append(ShortColumn(codes, [items.get(key, OUTSIDE) for items in parsed]))

    def tag_bounds(self) -> Ints:
        """Return the token offsets that no entity runs over, which are usually those of the sentences."""
        return self.sentences

    def gold(self) -> Gold:
        """Decode the chunk's own entities."""
        levels = [ShortColumn(*level.factorized()) for level in self.tag_levels()]
        style = Style() if all(tags.NO_TAG.issuperset(level.values) for level in levels) else self.style()
        parts, strays, bounds = [], Strays(), self.tag_bounds()
        for depth, column in enumerate(levels, 1):
            if style.scheme == "brackets":
                parts.append(Annotation.joined([Annotation(nesting.from_brackets(column, bounds, self._problem))]))
            elif style.scheme == "numbered":
                parts.append(Annotation.joined([Annotation(nesting.from_numbered(column, bounds))]))
            else:
                for place, level in enumerate(nesting.unstacked(column, bounds, style)):
                    entities, strays = self._decoded(level, style, strays)
                    parts.append(entities if place else entities._replace(fields=self._fields(entities.spans, depth)))
        return Gold(parts[0] if len(parts) == 1 else Annotation.joined(parts), strays)

    def _decoded(self, level: ShortColumn, style: Style, strays: Strays) -> tuple[Annotation, Strays]:
        """Decode one tag for each token, and add their faults to `strays`."""
        usual = list(map(style.usual, level.values))
        if None in usual:
            rows = np.flatnonzero(np.array([tag is None for tag in usual])[level.codes])
            strays = strays.plus((self.lines[rows] + 1).tolist(), level.at(rows))
        values = [tag or OUTSIDE for tag in usual]
        spans, prefixes = from_tags(level.codes, values, self.tag_bounds()), [split_tag(tag)[0] for tag in values]
        unopened = np.array([prefix not in "BSU" for prefix in prefixes], np.bool_)[level.codes[spans.start]]
        unclosed = np.array([prefix not in "ELSU" for prefix in prefixes], np.bool_)[level.codes[spans.end - 1]]
        if style.scheme not in ("io", "iob1"):
            repaired = {"iob2": unopened, "ioe2": unclosed}.get(style.scheme, unopened | unclosed)
            strays = strays.plus_repaired((self.lines[spans.start[repaired]] + 1).tolist())
        return Annotation(spans, ill_formed=unopened | (unclosed & style.marks_ends)), strays

    def _problem(self, message: str, token: int) -> RulenercError:
        return self.chunk.problem(message, int(self.lines[token]), "expected (PERSON* and *), or (PERSON) for one word")

    def style(self) -> Style:
        """Return the style of the file's first tags."""
        sample = self.sample(None, lambda scan: scan.tag_levels()[0])
        style = tags.style_of(sample)
        if nesting.are_numbered(sample) and self._file_key().upper() == tags.NAMETAG_KEY:
            return Style("numbered")
        return style

    def sample(self, place: Hashable, column: Callable[[Self], Column | ShortColumn]) -> list[str]:
        """Return the file's first tags in the place where `column` finds those of a chunk."""
        return self.first_in_file(("tags", place), lambda scan: tags.sample(column(scan)), tags.SAMPLE_SIZE)

    def first_in_file(self, question: Hashable, find: Callable[[Self], list[str]], limit: int) -> list[str]:
        """Do what `Chunk.first_in_file` does, without parsing this chunk again."""
        return self.chunk.first_in_file(
            question, lambda chunk: find(self if chunk is self.chunk else self.scan(chunk)), limit
        )

    def only(self, candidates: list[str], option: str = "--gold-key", advice: str = "") -> str:
        """Return the one place that holds entity tags, or ask the user to choose."""
        if len(candidates) > 1:
            message = f"there are entity tags under both {candidates[0]} and {candidates[1]}"
            raise error(message, Location(self.source.path), f"choose one, as in {option} {candidates[0]}{advice}")
        return candidates[0]

    def is_edit(self, options: RetagOptions, key_holds_gold: Callable[[], bool]) -> bool:
        """Tell whether the entities are an edited copy of the file's own, and are to be written in the same place.

        Only then do untouched ones keep their bytes. The place is the same if the user named no key. Otherwise
        `key_holds_gold` is asked whether `options.key` is the key or column that the file's own were read from.
        """
        if options.original is None:
            return False
        return (options.key == DEFAULT_KEY and not self.source.read_options.gold_key) or key_holds_gold()

    def tag_edit(self, entities: Annotation, options: RetagOptions, unfit_label: str) -> TagEdit:
        """Return what must change in a format that has just one tag for each token, in the file's own style.

        Labels in which the pattern `unfit_label` is found are refused, and so is a key, as there is no second place.
        """
        if options.key != DEFAULT_KEY:
            message = f"{self.source.format} has one tag for each token, and no place for the key {options.key}"
            raise error(message, Location(self.source.path), "remove --key, or give --to conllu")
        codes, names, losses = outermost_tags(entities, self.sentences, self.style(), unfit_label, self.source.format)
        losses |= lost_fields(entities)
        old_codes, old_tags = self.tag_levels()[0].factorized()
        had_tag = np.array([tag not in tags.NO_TAG for tag in old_tags], np.bool_)[old_codes]
        changed = (
            had_tag | (codes > 0)
            if options.original is None
            else changed_tokens(options.original, entities, len(codes))
        )
        return TagEdit(np.flatnonzero(changed), chosen(names, codes[changed]), losses, int(had_tag[changed].sum()))

    def tied(self, changed: Mask) -> Mask:
        """Flag the tokens that must be written anew along with these, because they share a tag in the file."""
        return changed

    def item_edit(self, entities: Annotation, options: RetagOptions) -> ItemEdit | None:
        """Return what must change in the items, or None if the entities are to replace all under their key in IOB2."""
        size = int(self.sentences[-1])
        if options.original is not None and self.is_edit(options, lambda: options.key == self._file_key()):
            changed = np.flatnonzero(self.tied(changed_tokens(options.original, entities, size)))
        elif options.key in _TAGGERS_KEYS and {self._file_key(), *self._entity_keys()} == {options.key}:
            changed = np.arange(size)
        else:
            return None
        if not len(changed):
            return ItemEdit(self.item_key, changed, np.zeros(0, np.int32), [""], {})
        key, style = self._file_key(), self.style()
        losses = merged_borders(entities, self.sentences, style)
        if key == tags.BARE:  # nested entities and fields would need a key
            outermost = entities.outermost()
            losses |= {OVERLAPPING: entities.spans.size - outermost.spans.size, **lost_fields(entities)}
            entities = outermost._replace(fields={})
        if style.scheme == "numbered":
            item_of, values = nesting.to_numbered(entities.spans, self._free_numbers())
            items, losses = [tags.item(key, value) for value in values], {**lost_fields(entities)}
        else:
            item_of, items = tags.items_of(entities, self.sentences, key, style)
        item_of, items = item_of[changed], ["", *items[1:]]
        if outside := "".join(self.first_in_file("outside", lambda scan: scan._first_outside(key), 1)):
            item_of[item_of == 0] = len(items)
            items.append(tags.item(key, outside))
        return ItemEdit(key, changed, item_of, items, losses)

    def _free_numbers(self) -> Longs:
        """Return for each token the first of some numbers that no entity of the file has, and no other token gets.

        They grow with the token's offset in the file, which a chunk knows without waiting for those before it.
        """
        highest = self.first_in_file("numbers", lambda scan: [str(nesting.top_number(scan.tag_levels()[0]))], 1 << 30)
        line_starts = np.append(0, np.flatnonzero(self.chunk.array == ord("\n")) + 1)
        free: Longs = line_starts[self.lines] + (max(map(int, highest)) + 1 + self.chunk.offset)
        return free

    @property
    def item_key(self) -> str:
        """The key of the items that hold this chunk's entities."""
        # A cached_property would hold a lock while it waits for the lookahead, whose holder needs that lock too.
        self._item_key = self._item_key or self._find_item_key()
        return self._item_key

    def _find_item_key(self) -> str:
        read_options, parsed = self.source.read_options, self._items[1]
        if wanted := read_options.gold_key:
            keys = {key for items in parsed for key in items}
            return (
                wanted
                if wanted in keys
                else min((key for key in keys if key.lower() == wanted.lower()), default=wanted)
            )
        if not (own := self._entity_keys()):
            return read_options.key
        return self.only(list(dict.fromkeys(self.first_in_file("key", TaggedScan._entity_keys, 1) + own)))

    def _file_key(self) -> str:
        """Return the key of the file's entities, even if this chunk has none."""
        if self.source.read_options.gold_key:
            return self.item_key
        return next(iter(self.first_in_file("key", TaggedScan._entity_keys, 1)), self.item_key)

    @cached_property
    def _items(self) -> tuple[Ints, list[dict[str, str]]]:
        """A code for each token, and the parsed items that the codes stand for."""
        misc = self.misc()
        if isinstance(misc, ShortColumn):
            return misc.codes, list(map(tags.parsed_items, misc.values))
        present = distinct(misc.codes)
        values = strings(misc.vocabulary.ranges(present))
        return present.searchsorted(misc.codes).astype(np.int32), list(map(tags.parsed_items, values))

    def _entity_keys(self) -> list[str]:
        return tags.keys_with_tags(self._items[1])

    def _first_outside(self, key: str) -> list[str]:
        """Return the value under the key for the first token outside entities, which is empty if it has none."""
        codes, parsed = self._items
        values = [items.get(key, "") for items in parsed]
        is_outside = np.array([value in tags.NO_TAG for value in values], np.bool_)[codes]
        return [values[codes[is_outside.argmax()]]] if is_outside.any() else []

    def _fields(self, spans: Spans, depth: int) -> dict[int, dict[str, str]]:
        (codes, parsed), key = self._items, tags.level_key(self.item_key, depth)
        fields = [tags.fields_under(items, key) for items in parsed]
        if not any(fields):
            return {}
        return {row: fields[code] for row, code in enumerate(codes[spans.start].tolist()) if fields[code]}


def changed_tokens(original: Annotation, edited: Annotation, size: int) -> Mask:
    """Flag the tokens whose tags must be written anew.

    They are those of the entities that were added, removed or changed, and of all that overlap them, whose depth of
    nesting may change. An entity that opens with `I-` also needs a new first tag if one with its label now precedes it.
    """
    old, new = _identities(original), _identities(edited)
    changed = Spans.of(key[:3] for key, _ in set(old) ^ set(new)).cover(size)
    if not changed.any():
        return changed
    spans = Spans.joined([original.spans, edited.spans]).in_order()
    reach = np.maximum.accumulate(spans.end)
    groups = np.append(0, (spans.start[1:] >= reach[:-1]).cumsum())  # of spans that overlap one another
    changed = spans.at(np.isin(groups, groups[changed[spans.start]])).cover(size)
    if original.ill_formed is not None:
        new_ends = {(end, label) for _, end, label in edited.spans.at(changed[edited.spans.start]).triples()}
        for start, _, label in original.spans.at(original.ill_formed).triples():
            changed[start] |= (start, label) in new_ends
    return changed


def outermost_tags(
    entities: Annotation, sentences: Ints, style: Style, unfit_label: str, where: str
) -> tuple[Ints, list[str], dict[str, int]]:
    """Encode entities as one tag for each token. Return the tokens' codes, the tags, and what these leave out.

    A label in which the pattern `unfit_label` is found is refused, as one that cannot be written `where`.
    """
    outermost = entities.outermost()
    tags.check_labels(outermost.spans, unfit_label, where)
    losses = {OVERLAPPING: entities.spans.size - outermost.spans.size, **merged_borders(outermost, sentences, style)}
    return *tags.encoded(outermost.spans, sentences, style), losses


def merged_borders(entities: Annotation, sentences: Ints, style: Style) -> dict[str, int]:
    """Count what tags in this style leave out: borders if they have no `B-`, and types if they have no labels."""
    if not style.has_labels:
        return {UNTYPED: entities.spans.size - entities.spans.labelled(tags.UNTYPED_LABEL).size}
    if style.scheme != "io":
        return {}
    return {MERGED: sum(len(tags.touching(level.spans, sentences)) for level in entities.levels())}


def comment_before(data: bytes, offsets: Ints, token: int, name: str) -> str:
    """Return the value of `# name = …` between a token and the one before it. `offsets` has each token's start."""
    start, end = offsets.item(token - 1) if token else 0, offsets.item(token)
    if (first := data.find(b"#", start, end)) < 0:
        return ""
    lines = data[max(start, data.rfind(b"\n", start, first)) : end].decode()
    values: list[str] = _comment_pattern(name).findall(lines)
    return values[-1].rstrip() if values else ""


@cache
def _comment_pattern(name: str) -> re.Pattern[str]:
    return re.compile(_COMMENT.format(r"(?:newdoc[ _]+id|(?:\w+:)?document_id)" if name == "newdoc" else name))


def _identities(entities: Annotation) -> list[tuple[tuple[int, int, str, int, int], frozenset[tuple[str, str]]]]:
    return [(key, frozenset(entities.fields.get(row, {}).items())) for row, key in enumerate(entities.keys())]
