"""Entity tags: their schemes, and the `KEY=B-PER` items that hold them in MISC and in readings.

A token's items are separated by `|`. Nested entities and fields get keys of their own, so the `Bilbo` of
"Bilbo Udala" may have `NER=B-ORG|NER.2=B-LOC|NER.2.id=Q8692`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans, split_tag
from rulenerc.diagnostics import Location, error, warn

PREFIXED = re.compile(r"[BIESLU][-_][^\W\d].*", re.IGNORECASE)
NO_TAG = frozenset((OUTSIDE, "o", "_", "-", "*", ""))
BARE = "(no key)"
SAMPLE_SIZE = 500  # how many of its first tags show a file's style
_SHOWN_STRAYS = 5
# Patterns for `check_labels`.
CONTROL_OR_ODD_SPACE = r"[\0-\x1f]|[^\S ]"
NO_TRIMMED_LINE = rf"{CONTROL_OR_ODD_SPACE}|^ | $"
NO_SINGLE_WORD = r"[\0-\x1f\s]"
_NO_BARE_LABEL = r"^[Oo_*-]$|(?i:^[BIESLU][-_].)"
# The prefixes of an entity's first, middle, last and only token.
_SCHEMES = {"iob1": "IIII", "iob2": "BIIB", "bioes": "BIES", "bilou": "BILU", "io": ("",) * 4}
_USUAL_KEYS = frozenset(("ner", "ne", "name"))
_ENTITY_OR_SPACING = r"(?i:ner|ne|name)[=.]|(?:[^=]+=)?(?:O$|[BIESLU]-)|Spaces?[A-Z]|TokenRange="
_ESCAPED = {"\\": "\\\\", "|": "\\p", " ": "\\s", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPED = {escaped: plain for plain, escaped in _ESCAPED.items()}
_UNSAFE_IN_VALUE = re.compile(r"[\\|\s\0-\x1f]")
_UNSAFE_IN_NAME = re.compile(r"^[0-9]|[^\w\-\U00010000-\U0010ffff]")  # a number would be taken for a depth of nesting


def is_tag(value: str) -> bool:
    """Tell whether this is a prefixed tag, or one of the ways to write that a token has none."""
    return value in NO_TAG or PREFIXED.fullmatch(value) is not None


def is_prefixed(value: str) -> bool:
    """Tell whether this is a tag as we write it. Unlike `PREFIXED`, this allows any label, such as `1st`."""
    return value[1:2] == "-" and value[0] in "BIESLU" and len(value) > 2


class Style(NamedTuple):
    """How a file writes its tags. The scheme `io` has bare labels, such as `PER`."""

    scheme: str = "iob2"
    separator: str = "-"  # between a prefix and its label
    marks_ends: bool = False  # whether any tag closes an entity, as `E-` and `S-` do

    def is_stray(self, value: str) -> bool:
        """Tell whether the value is out of place among prefixed tags, as `0`, `BPER` and `I-` are."""
        return self.scheme != "io" and value not in NO_TAG and _separator(value) != self.separator


def _separator(tag: str) -> str:
    """Return what follows the tag's prefix, or nothing if it has none."""
    return tag[1] if split_tag(tag)[1] not in (tag, "") else ""


def sample(column: Column | ShortColumn) -> list[str]:
    """Return the first tags of a column's entities, with one `O` before each run of them."""
    codes, values = column.factorized()
    rows = np.flatnonzero(np.array([value not in NO_TAG for value in values], np.bool_)[codes])[:SAMPLE_SIZE]
    runs = zip(codes[rows].tolist(), (np.diff(rows, prepend=-2) > 1).tolist(), strict=True)
    return [tag for code, opens in runs for tag in (*[OUTSIDE] * opens, values[code])]


def style_of(tags: Sequence[str]) -> Style:
    """Return the style in which most of these running tags are written."""
    counts = Counter(tag for tag in tags if tag not in NO_TAG)
    separators = Counter[str]()
    for tag, count in counts.items():
        if any(map(str.isalpha, tag)):  # however often `0` is typed for `O`, it is no sign of bare labels
            separators[_separator(tag)] += count
    if counts and (separators[""] > separators["-"] + separators["_"] or not separators):
        return Style("io")
    style = Style(separator=max("-_", key=separators.__getitem__))
    split = {tag: split_tag(tag) for tag in counts if not style.is_stray(tag)}
    parts = [split.get(tag, (OUTSIDE, "")) for tag in (OUTSIDE, *tags)]
    openers = Counter(prefix for (_, before), (prefix, label) in pairwise(parts) if label and label != before)
    prefixes = Counter(prefix for prefix, _ in parts)
    bioes, bilou = prefixes["E"] + prefixes["S"], prefixes["L"] + prefixes["U"]
    style = style._replace(marks_ends=bioes + bilou > 0)
    if 2 * (bioes + bilou) >= max(1, openers.total(), prefixes["B"]):
        return style._replace(scheme="bioes" if bioes >= bilou else "bilou")
    return style._replace(scheme="iob1" if openers["I"] > openers["B"] else "iob2")


class Strays(NamedTuple):
    """The values that were read as `O` because they are no tags: how many, and the first few with their lines."""

    number: int = 0
    first: tuple[tuple[int, str], ...] = ()

    def plus(self, lines: Sequence[int], values: Column | ShortColumn) -> Strays:
        """Return these strays and further ones, given by their lines."""
        shown = zip(lines, values.at(slice(_SHOWN_STRAYS)).texts(), strict=False)
        return self.joined(Strays(len(lines), tuple(shown)))

    def joined(self, later: Strays, lines_before: int = 0) -> Strays:
        """Return these strays and those of a later block."""
        first = sorted((*self.first, *((line + lines_before, value) for line, value in later.first)))
        return Strays(self.number + later.number, tuple(first[:_SHOWN_STRAYS]))

    def report(self, path: str) -> None:
        """Warn of all the strays at once."""
        if not self.number:
            return
        (line, value), *others = self.first
        message = f"{value[:40]!r} is not written like the file's other entity tags, and is read as O"
        if others:
            places = ", ".join(f"{value[:40]!r} in line {line}" for line, value in others)
            total = f" ({self.number:,} in all)" if self.number > len(self.first) else ""
            message += f"; likewise {places}{total}"
        warn(message, Location(path, line), "correct it to O, or to a prefix and a label such as B-PER")


def check_labels(spans: Spans, unfit: str, where: str, hint: str = "write conllu or jsonl, which hold any") -> None:
    """Refuse to write a label that would read back as another, which is one that the pattern `unfit` is found in."""
    for number, label in enumerate(spans.labels):
        if re.search(unfit, label) and (spans.label == number).any():
            raise error(f"the label {label!r} cannot be written in {where}", hint=f"rename it, or {hint}")


def encoded(spans: Spans, sentences: Ints, style: Style) -> tuple[Ints, list[str]]:
    """Encode spans that do not overlap. Return a code for each token, and the tags, of which O is the first.

    Each label has five codes: for an entity's first, middle, last and only token, and for IOB1's `B-`.
    """
    scheme = style.scheme
    if scheme == "io":
        check_labels(spans, _NO_BARE_LABEL, "a file whose tags have no prefixes", "give --to iob2")
    codes, first = np.zeros(sentences[-1], np.int32), 5 * spans.label + 1
    codes[spans.token_numbers()] = (first + 1).repeat(spans.end - spans.start)
    codes[spans.end - 1] = first + 2
    codes[spans.start] = np.where(spans.end - spans.start == 1, first + 3, first)
    if scheme == "iob1":  # B- only separates neighbours of one type
        rows = touching(spans, sentences)
        codes[spans.start[rows]] = first[rows] + 4
    prefixes = [prefix and prefix + style.separator for prefix in (*_SCHEMES[scheme], "B")]
    return codes, [OUTSIDE, *(prefix + label for label in spans.labels for prefix in prefixes)]


def touching(spans: Spans, sentences: Ints) -> Longs:
    """Return the rows of the spans that directly follow one with the same label in their sentence."""
    rows = np.flatnonzero((spans.start[1:] == spans.end[:-1]) & (spans.label[1:] == spans.label[:-1])) + 1
    inside: Longs = rows[sentences[sentences.searchsorted(spans.start[rows])] != spans.start[rows]]
    return inside


def items_of(entities: Annotation, sentences: Ints, key: str, style: Style = Style()) -> tuple[Ints, list[str]]:  # noqa: B008
    """Return a code for each token, and the items that the codes stand for. The code 0 is for no items."""
    outermost, *nested = entities.levels()
    item_of, tags = encoded(outermost.spans, sentences, style)
    items = [item(key, tag) for tag in tags]

    def extend(token: int, added: str) -> None:
        items.append(f"{items[item_of[token]]}|{added}" if item_of[token] else added)
        item_of[token] = len(items) - 1

    for depth, level in enumerate((outermost, *nested), 1):
        if depth > 1:
            codes, tags = encoded(level.spans, sentences, style)
            for token in level.spans.token_numbers().tolist():
                extend(token, item(level_key(key, depth), tags[codes[token]]))
        for row, fields in level.fields.items():
            for name, value in fields.items():
                extend(
                    int(level.spans.start[row]),
                    item(f"{level_key(key, depth)}.{_escaped(name, _UNSAFE_IN_NAME)}", value),
                )
    return item_of, items


def item(key: str, value: str) -> str:
    """Return `KEY=value`, escaped as UDPipe escapes `SpacesAfter`."""
    escaped = _escaped(value, _UNSAFE_IN_VALUE)
    return escaped if key == BARE else f"{key}={escaped}"


def _escaped(text: str, unsafe: re.Pattern[str]) -> str:
    return unsafe.sub(lambda found: _ESCAPED.get(found[0]) or f"\\u{ord(found[0]):04x}", text)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    escape = r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|\\."
    return re.sub(
        escape, lambda found: chr(int(found[1], 16)) if found[1] else _UNESCAPED.get(found[0], found[0]), text
    )


def fields_under(items: dict[str, str], key: str) -> dict[str, str]:
    """Return the fields of the entity under a key: `NER.id=Q1` is one of `NER`, and `NER.2.id=Q2` is not."""
    named = ((name[len(key) + 1 :], value) for name, value in items.items() if name.startswith(f"{key}."))
    return {_unescaped(name): value for name, value in named if not "0" <= name[:1] <= "9"}


def level_key(key: str, depth: int) -> str:
    """Return the key for entities at this depth of nesting, counted from 1."""
    return key if depth == 1 else f"{key}.{depth}"


def parsed_items(misc: str) -> dict[str, str]:
    """Return the values of MISC by their keys. A tag that has no key gets `BARE`."""
    items = {}
    for item in misc.split("|"):
        key, equals, value = item.partition("=")
        if equals:
            items[key] = _unescaped(value)
        elif item[:1].isupper() and is_tag(item):
            items[BARE] = item
    return items


def has_notes(misc: str) -> bool:
    """Tell whether MISC holds more than entities, spacing and offsets, which formats have their own ways to write."""
    return not all(re.match(_ENTITY_OR_SPACING, item) for item in misc.split("|"))


def is_under(item: str, key: str) -> bool:
    """Tell whether the item is `KEY=…` or one of its companions."""
    return item.startswith((f"{key}=", f"{key}.")) or (key == BARE and BARE in parsed_items(item))


def keys_with_tags(parsed: Iterable[dict[str, str]]) -> list[str]:
    """Return the keys that hold entity tags, among the parsed items of some tokens."""
    values: dict[str, set[str]] = defaultdict(set)
    for items in parsed:
        for key, value in items.items():
            values[key].add(value)
    return [key for key, seen in values.items() if "." not in key and _are_entity_tags(key, seen - NO_TAG)]


def _are_entity_tags(key: str, values: set[str]) -> bool:
    if key.lower() in _USUAL_KEYS:
        return bool(values)
    # A lone `Gloss=I-said` or `Translit=U-Bahn` is no tag.
    opening = any(value[0] in "BS" or value.isupper() for value in values)
    return opening and are_mostly_tags(values, cased=True) and not are_chunks(values)


def are_mostly_tags(values: set[str], cased: bool = False) -> bool:
    """Judge distinct values, allowing for a few strays."""
    return 2 * sum(is_tag(value) and (not cased or value[0].isupper()) for value in values) > len(values)


def are_chunks(tags: Iterable[str]) -> bool:
    """Tell whether these are CoNLL-2000's phrase tags, which look like entity tags."""
    return any(tag[2:] in ("NP", "VP", "PP") for tag in tags)
