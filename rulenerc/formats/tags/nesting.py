"""Decodes and encodes the notations in which one value holds a token's place in several entities.

With the LOC `Norvale` inside the ORG `Norvale Bank`, the two tokens have:

    stacked tags    B-ORG|B-LOC    I-ORG
    brackets        (ORG(LOC*)     *)
    numbered        ORG_1-LOC_2    ORG_1

Only the tokens that have such a value are looked at in Python.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.corpus.spans import OUTSIDE, Spans, split_tag
from rulenerc.formats import tags
from rulenerc.formats.tags import Style


def unstacked(column: ShortColumn, bounds: Ints, style: Style) -> list[ShortColumn]:
    """Return a column for each depth, in which every entity keeps one depth from its first token to its last."""
    stacks = list(map(tags.unstacked, column.values))
    if style.scheme == "io" or all(len(stack) == 1 for stack in stacks):
        return [column]
    numbers = {tag: code for code, tag in enumerate(dict.fromkeys((OUTSIDE, *(t for stack in stacks for t in stack))))}
    levels = np.zeros((max(map(len, stacks)), len(column.codes)), np.int32)
    levels[0] = np.array([numbers[stack[0]] for stack in stacks], np.int32)[column.codes]
    is_stacked = np.array([len(stack) > 1 for stack in stacks])[column.codes]
    is_tagged = np.array([value not in tags.NO_TAG for value in column.values])[column.codes]
    opens_run = ~np.roll(is_tagged, 1)
    opens_run[bounds[:-1]] = True
    runs = opens_run.cumsum()
    rows = np.flatnonzero(is_tagged & np.isin(runs, runs[is_stacked]))

    moves: dict[tuple[tuple[str, ...], int], tuple[tuple[str, ...], list[int]]] = {}
    placed, start = [], ("",) * len(levels)
    open_labels = start
    for code, opens in zip(column.codes[rows].tolist(), opens_run[rows].tolist(), strict=True):
        if (move := (start if opens else open_labels, code)) not in moves:
            following, stack = _placed(stacks[code], move[0], style)
            moves[move] = following, [numbers[tag] for tag in stack]
        open_labels, codes = moves[move]
        placed.append(codes)
    levels[:, rows] = np.array(placed, np.int32).T
    return [ShortColumn(codes, list(numbers)) for codes in levels]


def _placed(stack: list[str], open_labels: tuple[str, ...], style: Style) -> tuple[tuple[str, ...], list[str]]:
    """Give each tag the depth of the entity that it continues, or else a free one. Return the labels left open too."""
    parts = {tag: split_tag(style.usual(tag) or OUTSIDE) for tag in (OUTSIDE, *stack)}
    placed, new = [OUTSIDE] * len(open_labels), []
    for own_depth, tag in enumerate(stack):
        prefix, label = parts[tag]
        depths = [at for at, found in enumerate(open_labels) if found == label and placed[at] == OUTSIDE]
        if prefix in "IE" and depths:
            placed[own_depth if own_depth in depths else depths[0]] = tag
        elif tag != OUTSIDE:
            new.append(tag)
    for tag in new:
        placed[placed.index(OUTSIDE)] = tag
    return tuple(parts[tag][1] if parts[tag][0] in "BI" else "" for tag in placed), placed


def to_stacked(entities: Annotation, sentences: Ints, style: Style) -> tuple[Ints, list[str]]:
    """Return a code for each token, and the values, in which the outer entities' tags come first."""
    outermost, *nested = entities.levels()
    codes, values = tags.encoded(outermost.spans, sentences, style)
    stacks: dict[int, list[str]] = {}
    for depth, level in enumerate(nested, 1):
        inner_codes, inner_tags = tags.encoded(level.spans, sentences, style)
        for token in level.spans.token_numbers().tolist():
            stack = stacks.setdefault(token, [values[codes[token]]])
            stack += [*[OUTSIDE] * (depth - len(stack)), inner_tags[inner_codes[token]]]
    codes[list(stacks)] = np.arange(len(values), len(values) + len(stacks))
    return codes, [*values, *map(style.stack_sign.join, stacks.values())]


def from_brackets(column: ShortColumn, bounds: Ints, problem: Callable[[str, int], Exception]) -> Spans:
    """Decode brackets. `problem` gives the error for a message and a token."""
    found = list(map(tags.BRACKETED.fullmatch, column.values))
    steps = [match and (match[1].split("(")[1:], len(match[2])) for match in found]
    rows, sentences = _tagged_rows(column, bounds)
    triples, opened = [], list[tuple[int, str, int]]()
    for token, code, sentence in zip(rows.tolist(), column.codes[rows].tolist(), sentences, strict=True):
        if opened and opened[0][2] != sentence:
            break
        if (step := steps[code]) is None:
            raise problem(f"{column.values[code][:40]!r} is not a bracket of an entity", token)
        opened += [(token, label, sentence) for label in step[0]]
        if step[1] > len(opened):
            raise problem("this bracket closes no entity", token)
        for _ in range(step[1]):
            start, label, _ = opened.pop()
            triples.append((start, token + 1, label))
    if opened:
        raise problem("this entity's bracket is not closed in its sentence", opened[0][0])
    return Spans.of(reversed(triples))  # of two with the same bounds, the outer comes first


def are_numbered(values: Sequence[str]) -> bool:
    """Tell whether most of these values are like `PER_1`, apart from `O`."""
    found = [not tags.NUMBERED.sub("", value) for value in values if value not in tags.NO_TAG]
    return 2 * sum(found) > len(found) and not all(map(tags.is_tag, values))


def from_numbered(column: ShortColumn, bounds: Ints) -> Spans:
    """Decode NameTag's notation, in which the neighbours that share a label and a number are one entity."""
    named = [tags.NUMBERED.findall(value) or [(value, "")] for value in column.values]
    rows, sentences = _tagged_rows(column, bounds)
    starts, ends, labels, latest = list[int](), list[int](), [], dict[tuple[tuple[str, str], int], int]()
    for token, code, sentence in zip(rows.tolist(), column.codes[rows].tolist(), sentences, strict=True):
        for entity in named[code]:
            if (row := latest.get((entity, sentence))) is not None and ends[row] >= token:
                ends[row] = token + 1
            else:
                latest[entity, sentence] = len(starts)
                starts.append(token)
                ends.append(token + 1)
                labels.append(entity[0])
    return Spans.of(zip(starts, ends, labels, strict=True))


def top_number(column: Column | ShortColumn) -> int:
    """Return the highest number that an entity has in NameTag's notation."""
    return max(
        (int(number) for value in column.factorized()[1] for _, number in tags.NUMBERED.findall(value)), default=0
    )


def to_numbered(spans: Spans, free_numbers: Longs) -> tuple[Ints, list[str]]:
    """Return a code for each token, and the values. An entity's number counts on from its first token's free one."""
    tags.check_labels(spans, r"_\d+-", "NameTag's notation", "remove --key")
    named: dict[int, list[str]] = {}
    for start, end, label in spans.triples():
        name = f"{label}_{free_numbers[start] + len(named.get(start, ()))}"
        for token in range(start, end):
            named.setdefault(token, []).append(name)
    codes = np.zeros(len(free_numbers), np.int32)
    codes[list(named)] = np.arange(1, len(named) + 1)
    return codes, [OUTSIDE, *map("-".join, named.values())]


def _tagged_rows(column: ShortColumn, bounds: Ints) -> tuple[Longs, list[int]]:
    """Return the tokens that have a value, and a number for the sentence of each."""
    rows = np.flatnonzero(np.array([value not in tags.NO_TAG for value in column.values], np.bool_)[column.codes])
    return rows, bounds.searchsorted(rows, "right").tolist()
