"""Entity tags: their schemes, and the `KEY=B-PER` items that hold them in MISC and in readings."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import OUTSIDE, Spans, split_tag, to_tags
from rulenerc.native.kernel import Ints

PREFIXED = re.compile(r"[BIESLU][-_][^\W\d].*", re.IGNORECASE)
NO_TAG = frozenset((OUTSIDE, "o", "_", "-", "*", ""))
BARE = "(no key)"
# The prefixes of an entity's first, middle, last and only token.
_SCHEMES = {"iob1": "IIII", "iob2": "BIIB", "bioes": "BIES", "bilou": "BILU", "io": ("",) * 4}
_USUAL_KEYS = frozenset(("ner", "ne", "name"))
_ESCAPED = {"\\": "\\\\", "|": "\\p", " ": "\\s", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_ESCAPES, _UNESCAPED = str.maketrans(_ESCAPED), {escaped: plain for plain, escaped in _ESCAPED.items()}


def is_tag(value: str) -> bool:
    return value in NO_TAG or PREFIXED.fullmatch(value) is not None


def scheme_of(tags: Sequence[str]) -> str:
    """That in which most of these running tags are written."""
    prefixes = {tag[0].upper() for tag in set(tags) if PREFIXED.fullmatch(tag)}
    if not prefixes:
        return "iob2" if NO_TAG.issuperset(tags) else "io"
    if prefixes & set("ESLU"):
        return "bioes" if prefixes & set("ES") else "bilou"
    parts = [split_tag(OUTSIDE if tag in NO_TAG else tag) for tag in (OUTSIDE, *tags)]
    openers = [prefix for (_, before), (prefix, label) in pairwise(parts) if label != before]
    return "iob1" if openers.count("I") > openers.count("B") else "iob2"


def encoded(spans: Spans, sentences: Ints, scheme: str) -> tuple[Ints, list[str]]:
    """Like `to_tags`, in any scheme."""
    codes, first = np.zeros(sentences[-1], np.int32), 5 * spans.label + 1
    codes[spans.token_numbers()] = (first + 1).repeat(spans.end - spans.start)
    codes[spans.end - 1] = first + 2
    codes[spans.start] = first + 3 * (spans.end - spans.start == 1)
    if scheme == "iob1":  # B- only parts neighbours of one type
        touching = np.flatnonzero((spans.start[1:] == spans.end[:-1]) & (spans.label[1:] == spans.label[:-1])) + 1
        touching = touching[sentences[sentences.searchsorted(spans.start[touching])] != spans.start[touching]]
        codes[spans.start[touching]] = first[touching] + 4
    prefixes = [prefix and f"{prefix}-" for prefix in (*_SCHEMES[scheme], "B")]
    return codes, [OUTSIDE, *(prefix + "_".join(label.split()) for label in spans.labels for prefix in prefixes)]


def items_of(result: Result, size: int, key: str) -> tuple[Ints, list[str]]:
    """What each token gains: `NER=B-PER`, `NER.2=…` for a nested entity, `NER.id=…` for a lexicon's field."""
    outermost, *nested = result.levels()
    item_of, tags = to_tags(outermost.spans, size)
    items = [f"{key}={tag.translate(_ESCAPES)}" for tag in tags]

    def extend(token: int, item: str) -> None:
        items.append(f"{items[item_of[token]]}|{item}" if item_of[token] else item)
        item_of[token] = len(items) - 1

    for depth, level in enumerate((outermost, *nested), 1):
        for start, end, label in level.spans.triples() if depth > 1 else ():
            for token in range(start, end):
                extend(token, f"{level_key(key, depth)}={'I' if token > start else 'B'}-{label.translate(_ESCAPES)}")
        for row, fields in level.fields.items():
            for name, value in fields.items():
                extend(int(level.spans.start[row]), f"{level_key(key, depth)}.{name}={value.translate(_ESCAPES)}")
    return item_of, items


def level_key(key: str, depth: int) -> str:
    return key if depth == 1 else f"{key}.{depth}"


def parsed_items(misc: str) -> dict[str, str]:
    items = {}
    for item in misc.split("|"):
        key, equals, value = item.partition("=")
        if equals:
            items[key] = (
                re.sub(r"\\.", lambda pair: _UNESCAPED.get(pair[0], pair[0]), value) if "\\" in value else value
            )
        elif item[:1].isupper() and is_tag(item):
            items[BARE] = item
    return items


def is_under(item: str, key: str) -> bool:
    """Whether the item is `KEY=…` or one of its companions."""
    return item.startswith((f"{key}=", f"{key}.")) or (key == BARE and BARE in parsed_items(item))


def keys_with_tags(parsed: Iterable[dict[str, str]]) -> list[str]:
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
    return opening and all(value[0].isupper() and is_tag(value) for value in values) and not are_chunks(values)


def are_chunks(tags: Iterable[str]) -> bool:
    """CoNLL-2000's phrase tags, which look like entity tags."""
    return any(tag[2:] in ("NP", "VP", "PP") for tag in tags)
