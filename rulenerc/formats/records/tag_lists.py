"""Puts new entities into tokenized records, as the file has its own: names, numbers, both, or spans."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.formats import tags
from rulenerc.formats.concat import strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import RetagOptions, Written
from rulenerc.formats.records.labels import numbered
from rulenerc.formats.records.layout import COLUMN_KEYS
from rulenerc.formats.records.sentences import TAGS, Sentences
from rulenerc.formats.records.spans import FIELDS, Edit
from rulenerc.formats.records.table import Changes, NewLists, as_list, spelled_like
from rulenerc.formats.tagged import changed_tokens, merged_borders

_ALL_PAIRS = 1 << 30


def retag(scan: Sentences, entities: Annotation | None, options: RetagOptions) -> Written:
    """Return the chunk with these entities, or with its own for None."""
    if options.key == scan.layout.key or any(options.key in keys for keys in COLUMN_KEYS.values()):
        raise scan.lists.overwriting(options.key)
    edit = Edit({})
    if entities is not None:
        edit = (_set_spans if scan.layout.has_token_spans else _set_tags)(scan, entities, options)
    changes = edit.changes | _document_names(scan, options)
    return Written(scan.table.edited(changes, edit.names), edit.losses, edit.replaced)


def _document_names(scan: Sentences, options: RetagOptions) -> Changes:
    """Name the document in each record that precedes the file's own marks."""
    names, document = dict[int, Any](), options.open_document
    if options.marks or document:
        for sentence, row in enumerate(scan.rows[: next(iter(scan.marked), None)].tolist()):
            if document := options.marks.get(sentence, document):
                names[row] = document
    return {"document": names} if names else {}


def _set_spans(scan: Sentences, entities: Annotation, options: RetagOptions) -> Edit:
    spans, forms = entities.spans, scan.field("form")
    assert forms
    sentences, words = scan.sentences.searchsorted(spans.start, "right") - 1, strings(forms)
    rows = zip(scan.rows[sentences].tolist(), scan.sentences[sentences].tolist(), spans.triples(), strict=True)
    places = [
        (row, start - first, end - first - scan.layout.includes_end, " ".join(words[start:end]))
        for row, first, (start, end, _) in rows
    ]
    return scan.lists.edit(entities, places, scan.placed, scan.rows.tolist(), options)


def _set_tags(scan: Sentences, entities: Annotation, options: RetagOptions) -> Edit:
    is_edit = scan.is_edit(options, lambda: options.key == scan.gold_key())
    key = (is_edit and scan.gold_key()) or _output_key(scan, options.key)
    own_keys = [key for key in scan.layout.tag_keys if not _lacks_names(scan, key)]
    model = key if is_edit or key in own_keys else next(iter(own_keys), "")  # a new list follows the old
    style = tags.style_of(scan.first_tags(model) if model else [])
    if not is_edit and (model != key or not style.has_labels):
        style = tags.Style(style.scheme if style.has_labels else "iob2")
    changed = np.ones(scan.sentences[-1], np.bool_)
    if is_edit and options.original is not None:
        changed = changed_tokens(options.original, entities, len(changed))
    if is_edit and not changed.any():
        return Edit({})
    levels, changes, names, replaced = entities.levels(), Changes(), dict[str, Sequence[str]](), 0
    for depth, name in enumerate(scan.level_keys(key, len(levels))):
        level = levels[depth] if depth < len(levels) else Annotation(Spans.none())
        old = ShortColumn(*(scan.tags_under(name)).factorized())
        codes, spelled = tags.encoded(level.spans, scan.sentences, style)
        values = list(dict.fromkeys((*old.values, *spelled)))
        codes = np.where(changed, np.array(list(map(values.index, spelled)), np.int32)[codes], old.codes)
        differs = _any_by_sentence(scan, codes != old.codes)
        if not depth:
            replaced = int(np.array([tag not in tags.NO_TAG for tag in old.values], np.bool_)[old.codes[changed]].sum())
            differs |= not is_edit and scan.table.items(name).sizes[scan.rows] == 0
        lists = NewLists(scan.rows[differs], scan.sizes[differs], codes[differs.repeat(scan.sizes)], values)
        if depth and not differs.any():
            pass
        elif (known := _known_numbers(scan, key, name)) is not None:
            changes[name] = _as_numbers(lists, known, options)
            names[name] = [*scan.names_under(key), *(options.added_tags or ())]
        else:
            changes[name] = lists
        for mirror in scan.layout.number_keys if not depth and key in own_keys and differs.any() else ():
            changes[mirror] = _as_numbers(lists, _mirrored_numbers(scan, key, mirror, lists), options)
            names[mirror] = [*scan.names_under(mirror), *(options.added_tags or ())]
        changes |= _changed_fields(scan, name, level, changed)
    for name, change in changes.items():
        if isinstance(change, NewLists) and isinstance(form := scan.table.sample(name), str):
            changes[name] = {row: spelled_like(form, items) for row, items in change.by_row().items()}
    return Edit(changes, names, merged_borders(entities, scan.sentences, style), replaced)


def _any_by_sentence(scan: Sentences, flags: Mask) -> Mask:
    found: Mask = np.diff(np.append(0, flags.cumsum())[scan.sentences]) > 0
    return found


def _is_numbered(scan: Sentences, key: str) -> bool:
    return any(type(item) is int for item in as_list(scan.table.sample(key))[:1])


def _lacks_names(scan: Sentences, key: str) -> bool:
    return _is_numbered(scan, key) and not scan.names_under(key)


def _output_key(scan: Sentences, key: str) -> str:
    """Return the key to write under. Numbers without names stay as they are, beside a new list."""
    if key == DEFAULT_KEY and key not in scan.layout.tag_keys:
        own = [key for key in scan.layout.tag_keys if not _lacks_names(scan, key)]
        return scan.only(own or [key if scan.layout.uses_tags_key else TAGS], "--key")
    return key


def _known_numbers(scan: Sentences, key: str, level_key: str) -> Mapping[str, int] | None:
    """Return the number of each tag, if the file gives those under this key as numbers."""
    if not (key in scan.layout.names or _is_numbered(scan, key)):
        return None
    return {name: number for number, name in enumerate(scan.names_under(level_key) or scan.names_under(key))}


def _mirrored_numbers(scan: Sentences, key: str, mirror: str, lists: NewLists) -> Mapping[str, int]:
    """Return the number of each tag, in a file that has both. It is searched only for a tag that this chunk lacks."""
    if names := scan.names_under(mirror):
        return {name: number for number, name in enumerate(names)}
    known = dict(tag_numbers(scan, key, mirror))
    if not all(lists.values[code] in known for code in distinct(lists.codes).tolist()):

        def spelled(other: Sentences) -> list[str]:
            return [f"{number} {tag}" for tag, number in tag_numbers(other, key, mirror)]

        pairs = (pair.split(" ", 1) for pair in set(scan.first_in_file(("pairs", mirror), spelled, _ALL_PAIRS)))
        known |= {tag: int(number) for number, tag in sorted(pairs)}
    return known


def tag_numbers(scan: Sentences, key: str, other_key: str) -> list[tuple[str, int]]:
    """Return the distinct pairs of a token's tag under one key and its number under another."""
    if (numbers := scan.numbers_under(other_key)) is None:
        return []
    codes, values = scan.tags_under(key).factorized()
    pairs = np.unique((numbers * len(values) + codes)[numbers >= 0]).tolist()
    return [(values[pair % len(values)], pair // len(values)) for pair in pairs]


def _as_numbers(lists: NewLists, known: Mapping[str, int], options: RetagOptions) -> NewLists:
    """Return the lists with numbers for their tags. New tags are numbered in the order in which they occur."""
    present, firsts = np.unique(lists.codes, return_index=True)
    codes, added = present[firsts.argsort()].tolist(), [] if options.added_tags is None else options.added_tags
    numbers = dict(zip(codes, numbered([str(lists.values[code]) for code in codes], known, added), strict=True))
    return lists._replace(values=[numbers.get(code, 0) for code in range(len(lists.values))])


def _changed_fields(scan: Sentences, key: str, level: Annotation, changed: Mask) -> Changes:
    old = scan.fields_at(key)
    new = {token: fields for token, fields in old.items() if not changed[token]} | fields_by_token(level)
    tokens = [token for token in old.keys() | new.keys() if old.get(token) != new.get(token)]
    lists: dict[int, Any] = {}
    for sentence in np.unique(scan.sentences.searchsorted(tokens, "right") - 1).tolist():
        lists[int(scan.rows[sentence])] = list(map(new.get, range(*scan.sentences[sentence : sentence + 2].tolist())))
    return {f"{key}.{FIELDS}": lists} if lists else {}


def fields_by_token(level: Annotation) -> dict[int, dict[str, str]]:
    """Return the fields of entities that do not overlap, by their first tokens."""
    return {int(level.spans.start[row]): dict(fields) for row, fields in level.fields.items()}


def tag_lists(entities: Annotation, bounds: Any, key: str) -> dict[str, list[Any]]:
    """Return each sentence's IOB2 tags and fields by their keys. It has None for a further list that says nothing."""
    found, sentences = dict[str, list[Any]](), list(pairwise(bounds.tolist()))
    for depth, level in enumerate(entities.levels(), 1):
        name, listed = tags.level_key(key, depth), ShortColumn(*tags.encoded(level.spans, bounds, tags.Style())).texts()
        lists = (listed[start:end] for start, end in sentences)
        found[name] = [one if depth == 1 or set(one) != {OUTSIDE} else None for one in lists]
        if fields := fields_by_token(level):
            rows = (list(map(fields.get, range(start, end))) for start, end in sentences)
            found[f"{name}.{FIELDS}"] = [one if any(one) else None for one in rows]
    return found
