"""The features that each candidate has, in the order in which the grammar will add their weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import is_normalized

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import OTHER, Feature
from rulenerc.features.table import Coded, Extractor
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree

LEAST_COUNT = 2

Template = Feature | tree.Test  # a table of weights by value, or one condition


class Section(NamedTuple):
    """Templates that apply where `guard` holds.

    With `each_word` they apply to every word of the span, and are written for `word(1)`.
    """

    title: str
    templates: Sequence[Template]
    guard: tree.Test | None = None
    each_word: bool = False


class Slot(NamedTuple):
    """A template's features are numbered from `first`, one for each of `values`."""

    template: Template
    first: int
    values: Sequence[str]


class Rows(NamedTuple):
    """Row n has the features `features[bounds[n]:bounds[n + 1]]`. Feature 0 is in every row."""

    bounds: Longs
    features: Ints

    def keeping(self, kept: Mask) -> Rows:
        staying = kept.take(self.features)
        counts = np.add.reduceat(staying, self.bounds[:-1], dtype=np.int64)
        return Rows(np.concatenate(([0], counts.cumsum())), self.features[staying])


class Design(NamedTuple):
    spans: Spans
    rows: Rows
    sections: Sequence[tuple[Section, Sequence[Slot]]]
    size: int  # the number of features


def design(builder: GrammarBuilder, sections: Sequence[Section], spans: Spans) -> Design:
    extractor = Extractor(builder.tokens, builder.language)
    of_spans = [test for section in sections for test in _conditions(section, each_word=False)]
    of_words = [test for section in sections for test in _conditions(section, each_word=True)]
    covered = np.flatnonzero(spans.cover(builder.tokens.size)).astype(np.int32)
    words = Spans.plain(covered, covered + 1, np.zeros_like(covered), [""])
    verdicts = {
        False: builder.holding(of_spans, spans),
        True: builder.holding(of_words, words) if of_words else iter(()),
    }
    everywhere = np.arange(spans.size, dtype=np.int32)
    found, slotted, size = [(everywhere, np.zeros_like(everywhere))], [], 1
    for section in sections:
        rows = everywhere if section.guard is None else everywhere[next(verdicts[False])]
        subjects, chosen = (words, slice(None)) if section.each_word else (spans.at(rows), rows)
        slots, cells = [], []
        for template in section.templates:
            if isinstance(template, Feature):
                numbers, values = _numbered(extractor.table([template], subjects)[template], size)
            else:
                numbers, values = next(verdicts[section.each_word])[chosen] * np.int32(size), [""]
            slots.append(Slot(template, size, values))
            cells.append(numbers)
            size += len(values)
        slotted.append((section, slots))
        for having, at in _word_places(spans, rows, covered) if section.each_word else [(rows, slice(None))]:
            found += [(having[own > 0], own[own > 0]) for own in (numbers[at] for numbers in cells)]
    return Design(spans, _rows(found, spans.size), slotted, size)


def _conditions(section: Section, each_word: bool) -> Iterator[tree.Test]:
    if section.guard is not None and not each_word:
        yield section.guard
    if section.each_word == each_word:
        yield from (template for template in section.templates if not isinstance(template, Feature))


def _numbered(cells: Coded, first: int) -> tuple[Ints, list[str]]:
    """A feature for each cell, or 0 where its value is too rare; and the values that have one."""
    common = np.array(cells.counts()) >= LEAST_COUNT
    for code in np.flatnonzero(common).tolist():
        # A grammar is read in NFC, which a word may leave when it is lower-cased.
        common[code] = cells.values[code] != OTHER and is_normalized("NFC", cells.values[code])
    numbers = (common.cumsum(dtype=np.int32) + np.int32(first - 1)) * common
    return numbers.take(cells.codes), [cells.values[code] for code in np.flatnonzero(common).tolist()]


def _word_places(spans: Spans, rows: Ints, covered: Ints) -> Iterator[tuple[Ints, Longs]]:
    """For the first word, the second and so on: the rows that have one, and its place among the covered tokens."""
    at = covered.searchsorted(spans.start[rows])
    while len(rows):
        yield rows, at
        more = covered[at] + 1 < spans.end[rows]
        rows, at = rows[more], at[more] + 1


def _rows(found: list[tuple[Ints, Ints]], count: int) -> Rows:
    bounds = np.zeros(count + 1, np.int64)
    for rows, _ in found:
        bounds[1:][rows] += 1
    np.cumsum(bounds, out=bounds)
    features, filled = np.empty(bounds[-1], np.int32), bounds[:-1].copy()
    for rows, numbers in found:
        places = filled.take(rows)
        features[places] = numbers
        filled[rows] = places + 1
    return Rows(bounds, features)
