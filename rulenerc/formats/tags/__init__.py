"""Entity tags: their schemes, and the `KEY=B-PER` items that hold them in MISC and in readings.

A `Style` says how one file spells its tags, be it `B-PER`, `PER_B`, a bare `B` or `(PER*`. It translates them to the
usual spelling for decoding, and gives the file's own spelling for writing.

A token's items are separated by `|`. Nested entities and fields get keys of their own, so the `Bilbo` of
"Bilbo Udala" may have `NER=B-ORG|NER.2=B-LOC|NER.2.id=Q8692`.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import error
from rulenerc.tuples import NamedTuple

PREFIXED = re.compile(r"[BIESLUMW][-_][^\W\d].*", re.IGNORECASE)
SUFFIXED = re.compile(r"[^\W\d]\S*[-_][BIESLUMW]")
BRACKETED = re.compile(r"((?:\([^\s()*]+)*)(?:\*|(?<=[^()*])(?=\)))(\)*)")  # `(PER*`, `*`, `*)` or `(PER)`
NUMBERED = re.compile(r"(.+?)_(\d{1,18})(?:-(?=.)|$)")  # each entity in NameTag's `ORG_2-LOC_3`
UNTYPED_LABEL = "ENTITY"  # of the entities in a file whose tags are just B, I and O
NAMETAG_KEY = "NE"
NO_TAG = frozenset((OUTSIDE, "o", "_", "-", "*", ""))
BARE = "(no key)"
SAMPLE_SIZE = 500  # how many of its first tags show a file's style
# Patterns for `check_labels`.
CONTROL_OR_ODD_SPACE = r"[\0-\x1f]|[^\S ]"
NO_TRIMMED_LINE = rf"{CONTROL_OR_ODD_SPACE}|^ | $"
NO_SINGLE_WORD = r"[\0-\x1f\s]"
_NO_BARE_LABEL = r"^[OoBI_*-]$|(?i:^[BIESLUMW][-_].)|.[-_][BI]$"
_STACK_SIGN = r"[|+;,](?=(?:[BIESLUMW][-_][^|+;,]|O[|+;,]|O$))"
# The prefixes of an entity's first, middle, last and only token.
_SCHEMES = {
    "iob1": "IIII", "iob2": "BIIB", "ioe2": "IIEE", "bioes": "BIES", "bilou": "BILU", "bmes": "BMES", "bmewo": "BMEW",
}  # fmt: skip
_USUAL_PREFIX = dict(zip("BIESLUMW", "BIESESIS", strict=True))
_FIRST, _LAST, _ALONE = "first", "last", "alone"
_USUAL_KEYS = frozenset(("ner", "ne", "name"))
_ENTITY_OR_SPACING = r"(?i:ner|ne|name)[=.]|(?:[^=]+=)?(?:O$|[BIESLUMW]-)|Spaces?[A-Z]|TokenRange="
_ENTITY_ITEM = r"(?i:ner|ne|name)[=.].*|(?!Gloss|L?Translit|Correct)(?:[\w:.-]+=)?(?:O|[BIESLUMW][-_][^\W\d].*)"
_ESCAPED = {"\\": "\\\\", "|": "\\p", " ": "\\s", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPED = {escaped: plain for plain, escaped in _ESCAPED.items()}
_UNSAFE_IN_VALUE = re.compile(r"[\\|\s\0-\x1f]")
_UNSAFE_IN_NAME = re.compile(r"^[0-9]|[^\w\-\U00010000-\U0010ffff]")  # a number would be taken for a depth of nesting


def is_tag(value: str) -> bool:
    """Tell whether this is a prefixed tag, or one of the ways to write that a token has none."""
    return value in NO_TAG or PREFIXED.fullmatch(value) is not None


def is_prefixed(value: str) -> bool:
    """Tell whether this is a tag as we write it. Unlike `PREFIXED`, this allows any label, such as `1st`."""
    return value[1:2] == "-" and value[0] in _USUAL_PREFIX and len(value) > 2


def is_tag_in_any_style(value: str) -> bool:
    """Tell whether this may be a tag in a column of them, where `B`, `PER-B` and `(PER*` are tags too."""
    if is_tag(value) or is_prefixed(value) or value in _USUAL_PREFIX:
        return True
    return bool(SUFFIXED.fullmatch(value) or BRACKETED.fullmatch(value))


class Style(NamedTuple):
    """How a file writes its tags.

    Besides the schemes with prefixes, `io` has bare labels such as `PER`, `brackets` has OntoNotes' `(PER*` and `*)`,
    and `numbered` has NameTag's `PER_1`.
    """

    scheme: str = "iob2"
    separator: str = "-"  # between a prefix and its label
    marks_ends: bool = False  # whether any tag closes an entity, as `E-` and `S-` do
    prefix_place: str = _FIRST  # as in `B-PER`; `last` as in `PER-B`; or `alone`, without a label
    stack_sign: str = ""  # what joins the tags of nested entities, as in `I-ORG|B-LOC`, if the file has such
    outside: str = OUTSIDE

    @property
    def has_labels(self) -> bool:
        """Whether the tags name their entities' types."""
        return self.prefix_place != _ALONE

    def usual(self, value: str) -> str | None:
        """Return a tag as `from_tags` reads it, or None for a value that is out of place, as `0` and `BPER` are."""
        if value in NO_TAG:
            return OUTSIDE
        if self.scheme not in _SCHEMES:
            return value
        prefix, label = _split(value, self.prefix_place, self.separator)
        return f"{_USUAL_PREFIX[prefix]}-{label}" if prefix else None

    def spelled(self, label: str) -> list[str]:
        """Return the tags of an entity's first, middle, last and only token, and then IOB1's `B-`."""
        if self.scheme == "brackets":
            return [f"({label}*", "*", "*)", f"({label})", ""]
        if self.scheme not in _SCHEMES:
            return [label] * 5
        before = label + self.separator if self.prefix_place == _LAST else ""
        after = self.separator + label if self.prefix_place == _FIRST else ""
        return [before + prefix + after for prefix in (*_SCHEMES[self.scheme], "B")]


def _split(tag: str, place: str, separator: str) -> tuple[str, str]:
    """Return the prefix and the label of a tag that is spelled in this way, and else two empty strings."""
    if place == _ALONE:
        prefix, label = tag, UNTYPED_LABEL
    elif place == _FIRST:
        prefix, label = tag[:1].upper(), tag[2:] if tag[1:2] == separator else ""
    else:
        prefix, label = tag[-1:], tag[:-2] if tag[-2:-1] == separator else ""
    return (prefix, label) if label and prefix in _USUAL_PREFIX else ("", "")


def unstacked(value: str) -> list[str]:
    """Return the tags in a value such as `I-ORG|B-LOC`. Any other value is one tag."""
    parts = re.split(_STACK_SIGN, value)
    return parts if len(parts) > 1 and all(map(is_tag_in_any_style, parts)) else [value]


def sample(column: Column | ShortColumn) -> list[str]:
    """Return the first tags of a column's entities, with one `O` before each run of them."""
    codes, values = column.factorized()
    rows = np.flatnonzero(np.array([value not in NO_TAG for value in values], np.bool_)[codes])[:SAMPLE_SIZE]
    runs = zip(codes[rows].tolist(), (np.diff(rows, prepend=-2) > 1).tolist(), strict=True)
    return [tag for code, opens in runs for tag in (*[OUTSIDE] * opens, values[code])]


def style_of(tags: Sequence[str]) -> Style:
    """Return the style in which most of these running tags are written."""
    stacks = {tag: unstacked(tag) for tag in dict.fromkeys(tags)}
    stack_sign = next((tag[len(parts[0])] for tag, parts in stacks.items() if len(parts) > 1), "")
    tags = [stacks[tag][0] for tag in tags]
    style = _spelling_of(Counter(tag for tag in tags if tag not in NO_TAG))._replace(stack_sign=stack_sign)
    if style.scheme not in _SCHEMES:
        return style
    split = {tag: _split(tag, style.prefix_place, style.separator) for tag in set(tags)}
    parts = [("", ""), *map(split.__getitem__, tags)]
    openers = Counter(prefix for (_, before), (prefix, label) in pairwise(parts) if label and label != before)
    prefixes = Counter(prefix for prefix, _ in parts)
    bioes, bilou = prefixes["E"] + prefixes["S"] + prefixes["W"], prefixes["L"] + prefixes["U"]
    style = style._replace(marks_ends=bioes + bilou > 0)
    if 2 * (bioes + bilou) < max(1, openers.total(), prefixes["B"]):
        return style._replace(scheme="iob1" if openers["I"] > openers["B"] else "iob2")
    if bilou > bioes:
        return style._replace(scheme="bilou")
    if prefixes["W"] > prefixes["S"]:
        return style._replace(scheme="bmewo")
    if prefixes["M"] > prefixes["I"]:
        return style._replace(scheme="bmes")
    return style._replace(scheme="bioes" if prefixes["B"] or prefixes["S"] else "ioe2")


def _spelling_of(counts: Counter[str]) -> Style:
    """Return a style with the place and the separator of most tags' prefixes, or else one of those without any."""
    if 2 * sum(count for tag, count in counts.items() if BRACKETED.fullmatch(tag)) > counts.total():
        return Style("brackets", outside="*")
    # However often `0` is typed for `O`, it is no sign of bare labels.
    lettered = {tag: count for tag, count in counts.items() if any(map(str.isalpha, tag))}
    for place in (_FIRST, _LAST, _ALONE):
        found = {sign: [tag for tag in lettered if _split(tag, place, sign)[0]] for sign in "-_"}
        tags = {*found["-"], *found["_"]}
        has_opener = place == _FIRST or any(tag[-1] in "BI" or (place == _LAST and tag[-1] in "SU") for tag in tags)
        if tags and has_opener and 2 * sum(map(counts.__getitem__, tags)) >= sum(lettered.values()):
            separator = max("-_", key=lambda sign: sum(map(counts.__getitem__, found[sign])))
            return Style(separator=separator, prefix_place=place)
    return Style("io" if counts else "iob2")


def check_labels(
    spans: Spans, unfit: str, where: str, hint: str = "write conllu or jsonl, which can store any label"
) -> None:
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
    elif scheme == "brackets":
        check_labels(spans, r"[()*\s]", "brackets", "give --to iob2")
    else:
        check_labels(spans, _STACK_SIGN, "a tag, where it would be read as two labels", "write brat")
    codes, first = np.zeros(sentences[-1], np.int32), 5 * spans.label + 1
    codes[spans.token_numbers()] = (first + 1).repeat(spans.end - spans.start)
    codes[spans.end - 1] = first + 2
    codes[spans.start] = np.where(spans.end - spans.start == 1, first + 3, first)
    if scheme == "iob1":  # B- only separates neighbours of one type
        rows = touching(spans, sentences)
        codes[spans.start[rows]] = first[rows] + 4
    return codes, [style.outside, *(tag for label in spans.labels for tag in style.spelled(label))]


def touching(spans: Spans, sentences: Ints) -> Longs:
    """Return the rows of the spans that directly follow one with the same label in their sentence."""
    rows = np.flatnonzero((spans.start[1:] == spans.end[:-1]) & (spans.label[1:] == spans.label[:-1])) + 1
    inside: Longs = rows[sentences[sentences.searchsorted(spans.start[rows])] != spans.start[rows]]
    return inside


def items_of(
    entities: Annotation,
    sentences: Ints,
    key: str,
    style: Style = Style(),  # noqa: B008
    with_outermost: bool = True,
) -> tuple[Ints, list[str]]:
    """Return a code for each token, and the items that the codes stand for. The code 0 is for no items.

    The outermost entities' tags can be left out, for a file that has a column for them.
    """
    outermost, *nested = entities.levels()
    item_of, tags = encoded(outermost.spans, sentences, style)
    items = [item(key, tag) for tag in tags]
    if not with_outermost:
        item_of[:] = 0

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


def is_entity_item(item: str) -> bool:
    """Tell by its look whether an item of MISC holds an entity's tag or field."""
    return re.fullmatch(_ENTITY_ITEM, item) is not None


def without_entities(misc: str, keys: Sequence[str] = ()) -> str:
    """Return MISC without the items that look like an entity's, and without those under these keys."""
    items = misc.split("|")
    tagged = [item.partition("=")[0] for item in items if is_entity_item(item)]
    kept = (
        item for item in items if not (is_entity_item(item) or any(is_under(item, key) for key in (*keys, *tagged)))
    )
    return "|".join(kept) or EMPTY


def is_under(item: str, key: str) -> bool:
    """Tell whether the item is `KEY=…` or one of its companions."""
    return item.startswith((f"{key}=", f"{key}.")) or (key == BARE and BARE in parsed_items(item))


def with_replaced(misc: str, key: str, items: str) -> str:
    """Return MISC with these items, which may be none, in the place of those under the key."""
    old = [] if misc in (EMPTY, "") else misc.split("|")
    kept = [item for item in old if not is_under(item, key)]
    kept.insert(next((place for place, item in enumerate(old) if is_under(item, key)), len(kept)), items)
    return "|".join(filter(None, kept)) or EMPTY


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
    return any(re.fullmatch(r"..[NVP]P|[NVP]P[-_][BI]|.*\([NVP]P\b.*", tag) for tag in tags)
