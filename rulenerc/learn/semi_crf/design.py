"""Builds the sparse design matrix: which indicators are active for each candidate span.

A template is a `Feature`, which has one indicator for each of its common values, or a condition, which has a single
one. Indicator 0 is the bias. A candidate's indicators are listed in the order in which the grammar adds their weights,
so that both round their sums in the same way.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import is_normalized

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import OTHER, Feature
from rulenerc.features.table import CodedValues, Extractor
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree

MIN_COUNT = 2

Template = Feature | tree.Test  # a table of weights by value, or one condition


class TemplateSection(NamedTuple):
    """Templates that apply where `guard` holds. The grammar has the `title` as a comment above them.

    With `each_word` they apply to every word of the span, and are written for `word(1)`.
    """

    title: str
    templates: Sequence[Template]
    guard: tree.Test | None = None
    each_word: bool = False


class TemplateSlot(NamedTuple):
    """The indicators of a template, which are numbered from `first`, one for each of `values`."""

    template: Template
    first: int
    values: Sequence[str]


class SparseRows(NamedTuple):
    """A 0/1 matrix in compressed sparse rows. Row n has the indicators `indicators[bounds[n]:bounds[n + 1]]`.

    The bounds [0, 2, 5] and the indicators [0, 7, 0, 3, 7] give the rows {0, 7} and {0, 3, 7}.
    """

    bounds: Longs
    indicators: Ints

    def restricted_to(self, kept: Mask) -> SparseRows:
        """Return the rows with only the indicators that are `kept`, which must include 0."""
        is_kept = kept.take(self.indicators)
        counts = np.add.reduceat(is_kept, self.bounds[:-1], dtype=np.int64)
        return SparseRows(np.concatenate(([0], counts.cumsum())), self.indicators[is_kept])


class Design(NamedTuple):
    """The candidates, their rows of indicators, and the template that each indicator belongs to."""

    spans: Spans
    rows: SparseRows
    sections: Sequence[tuple[TemplateSection, Sequence[TemplateSlot]]]
    size: int  # the number of indicators


def design(builder: GrammarBuilder, sections: Sequence[TemplateSection], spans: Spans) -> Design:
    """Evaluate the templates for every candidate span."""
    extractor = Extractor(builder.tokens, builder.language)
    of_spans = [test for section in sections for test in _conditions(section, each_word=False)]
    of_words = [test for section in sections for test in _conditions(section, each_word=True)]
    covered = np.flatnonzero(spans.cover(builder.tokens.size)).astype(np.int32)
    words = Spans.plain(covered, covered + 1, np.zeros_like(covered), [""])
    # The masks come in the order of `_conditions`, and the loop below takes them in that same order.
    span_masks = builder.evaluate_conditions(of_spans, spans)
    word_masks = builder.evaluate_conditions(of_words, words) if of_words else iter(())
    everywhere = np.arange(spans.size, dtype=np.int32)
    found, slots_by_section, size = [(everywhere, np.zeros_like(everywhere))], [], 1
    for section in sections:
        rows = everywhere if section.guard is None else everywhere[next(span_masks)]
        subjects = words if section.each_word else spans.at(rows)
        slots, cells = [], []
        for template in section.templates:
            if isinstance(template, Feature):
                numbers, values = _numbered(extractor.table([template], subjects)[template], size)
            else:
                holds = next(word_masks) if section.each_word else next(span_masks)[rows]
                numbers, values = np.where(holds, np.int32(size), np.int32(0)), [""]
            slots.append(TemplateSlot(template, size, values))
            cells.append(numbers)
            size += len(values)
        slots_by_section.append((section, slots))
        passes = _word_indexes(spans, rows, covered) if section.each_word else [(rows, slice(None))]
        for active_rows, at in passes:
            found += [(active_rows[own > 0], own[own > 0]) for own in (numbers[at] for numbers in cells)]
    return Design(spans, _rows(found, spans.size), slots_by_section, size)


def _conditions(section: TemplateSection, each_word: bool) -> Iterator[tree.Test]:
    if section.guard is not None and not each_word:
        yield section.guard
    if section.each_word == each_word:
        yield from (template for template in section.templates if not isinstance(template, Feature))


def _numbered(cells: CodedValues, first: int) -> tuple[Ints, list[str]]:
    """Return each row's indicator, or 0 where its value is too rare, and the values that have an indicator."""
    common = np.array(cells.counts()) >= MIN_COUNT
    for code in np.flatnonzero(common).tolist():
        # A grammar is read in NFC, which a word may leave when it is lower-cased.
        common[code] = cells.values[code] != OTHER and is_normalized("NFC", cells.values[code])
    numbers = (common.cumsum(dtype=np.int32) + np.int32(first - 1)) * common
    return numbers.take(cells.codes), [cells.values[code] for code in np.flatnonzero(common).tolist()]


def _word_indexes(spans: Spans, rows: Ints, covered: Ints) -> Iterator[tuple[Ints, Longs]]:
    """Yield, for the first word, the second and so on, the rows that have one and its index in `covered`."""
    at = covered.searchsorted(spans.start[rows])
    while len(rows):
        yield rows, at
        more = covered[at] + 1 < spans.end[rows]
        rows, at = rows[more], at[more] + 1


def _rows(found: list[tuple[Ints, Ints]], count: int) -> SparseRows:
    """Assemble the matrix from pairs of rows and their indicators, keeping the order of the pairs within each row."""
    bounds = np.zeros(count + 1, np.int64)
    for rows, _ in found:
        bounds[1:][rows] += 1
    np.cumsum(bounds, out=bounds)
    indicators, filled = np.empty(bounds[-1], np.int32), bounds[:-1].copy()
    for rows, numbers in found:
        positions = filled.take(rows)
        indicators[positions] = numbers
        filled[rows] = positions + 1
    return SparseRows(bounds, indicators)
