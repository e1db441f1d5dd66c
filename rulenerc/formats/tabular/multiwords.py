"""Entity tags on the lines of multiword tokens, where Stanza writes them.

    4-5  del  ner=E-ORG
    4    de   _
    5    el   _

For reading, such a tag is spread over the words: `de` gets `I-ORG` and `el` gets `E-ORG`. New tags are written on the
words, and then gathered on the token's line again if one tag can stand for them.
"""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn
from rulenerc.corpus.spans import numbers_between
from rulenerc.formats import tags
from rulenerc.formats.concat import concat_rows, spelled, strings
from rulenerc.formats.reader import Multiwords, Written
from rulenerc.native.interner import Ranges
from rulenerc.tuples import NamedTuple

# The prefixes of the first, middle and last word, by that of their token.
_WORD_PREFIXES = {"B": "BII", "E": "IIE", "L": "IIL", "S": "BIE", "U": "BIL", "W": "BME"}


class RangeLines(NamedTuple):
    """The multiword tokens of a chunk: the bounds of their words, their lines, and their FORM and MISC."""

    start: Ints
    end: Ints
    lines: Ints
    forms: Ranges
    misc: Ranges

    @staticmethod
    def within(sentences: Ints, start: Ints, end: Ints, lines: Ints, forms: Ranges, misc: Ranges) -> RangeLines:
        """Cut each token off at the end of its sentence and at the next one, and leave out those without words."""
        end = np.minimum(end, sentences.take(sentences.searchsorted(start, "right"), mode="clip"))
        end[:-1] = np.minimum(end[:-1], start[1:])
        return RangeLines(start, end, lines, forms, misc).at(start < end)

    def at(self, rows: Mask | Longs) -> RangeLines:
        """Return the tokens that these row numbers, or this mask, select."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return RangeLines(self.start[rows], self.end[rows], self.lines[rows], self.forms.at(rows), self.misc.at(rows))

    def multiwords(self) -> Multiwords | None:
        """Return what a grammar needs of the tokens, or None if there are none."""
        return Multiwords(self.start, self.end, self.forms) if len(self.start) else None

    def by_first_word(self) -> dict[int, tuple[str, int, str]]:
        """Return what `Content.multiword_tokens` does."""
        misc = (items or EMPTY for items in strings(self.misc))
        tokens = zip(strings(self.forms), (self.end - self.start).tolist(), misc, strict=True)
        return dict(zip(self.start.tolist(), tokens, strict=True))

    def with_items(self, key: str = "") -> RangeLines:
        """Return the tokens whose MISC has an entity's item: under this key, or else under any."""
        found = self.at(self.misc.ends - self.misc.starts > 1)
        if len(found.start) and key not in ("", tags.BARE) and key.encode() not in bytes(concat_rows(found.misc).data):
            return found.at(np.zeros(0, np.int64))
        items = (_items_under(misc, key) if key else _entity_items(misc) for misc in strings(found.misc))
        return found.at(np.array(list(map(bool, items)), np.bool_))

    def tied(self, changed: Mask) -> Mask:
        """Flag all words of each token of which one is flagged."""
        before = np.append(0, changed.cumsum())
        touched = before[self.end] > before[self.start]
        changed[numbers_between(self.start[touched], self.end[touched])] = True
        return changed

    def spread_items(self, misc: Column) -> Column:
        """Return the words' MISC, with the entities' items of their tokens. Words that have tags keep those."""
        if not len((tagged := self.with_items()).start):
            return misc
        rows = numbers_between(tagged.start, tagged.end)
        own, new = iter(strings(spelled(misc.at(rows)))), list[str]()
        for count, value in zip((tagged.end - tagged.start).tolist(), strings(tagged.misc), strict=True):
            words = [next(own) for _ in range(count)]
            if not any(tag.rpartition("=")[2] not in tags.NO_TAG for word in words for tag in _entity_items(word)):
                for item in _entity_items(value):
                    words = list(map("|".join, zip(words, _spread_item(item, count), strict=True)))
            new += words
        codes = misc.codes.copy()
        codes[rows] = misc.vocabulary.intern(Ranges.of_texts(new))
        return Column(codes, misc.vocabulary)

    def spread_tags(self, words: ShortColumn, own: list[str]) -> ShortColumn:
        """Return the words' tags, with the tokens' `own` ones spread over the words that have none."""
        codes, values = words.codes.copy(), list(words.values)
        for start, end, tag in zip(self.start.tolist(), self.end.tolist(), own, strict=True):
            if tag not in tags.NO_TAG and tags.NO_TAG.issuperset(words.at(slice(start, end)).texts()):
                codes[start:end] = np.arange(len(values), len(values) + end - start)
                values += _spread(tag, end - start)
        return ShortColumn(codes, values)

    def gather_items(self, written: Written, word_lines: Ints, column: int, key: str) -> Written:
        """Replace the tokens' items under the key by their words' new ones, or by none if one tag will not do."""
        if not len(self.start):
            return written
        lines = str(written.data, "utf-8").split("\n")
        for start, end, line in zip(self.start.tolist(), self.end.tolist(), self.lines.tolist(), strict=True):
            numbers = word_lines[start:end].tolist()
            items = ["|".join(_items_under(_field(lines[number], column)[0], key)) for number in numbers]
            whole = _gathered(items)
            for number, item in ((line, whole), *((number, "") for number in numbers if whole)):
                old = _field(lines[number], column)
                lines[number] = (
                    old.string[: old.start()] + tags.with_replaced(old[0], key, item) + old.string[old.end() :]
                )
        return written._replace(data="\n".join(lines).encode(), replaced=written.replaced + len(self.start))


def _entity_items(misc: str) -> list[str]:
    return list(filter(tags.is_entity_item, misc.split("|")))


def _items_under(misc: str, key: str) -> list[str]:
    return [item for item in misc.split("|") if tags.is_under(item, key)]


def _field(line: str, column: int) -> re.Match[str]:
    return list(re.finditer(r"[^\t\r ](?:[^\t\r]*[^\t\r ])?" if "\t" in line else r"[^ \r]+", line))[column]


def _spread(tag: str, count: int) -> list[str]:
    """Return the tags of that many words, whose token has this one."""
    if count == 1 or not tags.PREFIXED.fullmatch(tag) or tag[0] not in _WORD_PREFIXES:
        return [tag] * count
    first, middle, last = (prefix + tag[1:] for prefix in _WORD_PREFIXES[tag[0]])
    return [first, *[middle] * (count - 2), last]


def _spread_item(item: str, count: int) -> list[str]:
    key, equals, value = item.rpartition("=")
    if "." in key and not key.rpartition(".")[2].isdecimal():  # a field, which stands on an entity's first word
        return [item, *[""] * (count - 1)]
    return [key + equals + tag for tag in _spread(value, count)]


def _gathered(items: list[str]) -> str:
    """Return the item that `_spread_item` turns into these, or nothing if there is none."""
    if any("|" in item for item in items):
        return ""
    key, equals, value = items[0].rpartition("=")
    candidates = (items[0], *(key + equals + prefix + value[1:] for prefix in _WORD_PREFIXES))
    return next((item for item in candidates if _spread_item(item, len(items)) == items), "")
