"""Builds the sparse design matrix: which indicators are active for each candidate span.

A template is a `Feature`, which has one indicator for each of its common values, or a condition, which has a single
one. Indicator 0 is the bias. Every other indicator that keeps a weight becomes one line of the grammar.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import is_normalized

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import OTHER, OUT, Feature
from rulenerc.features.table import Extractor
from rulenerc.learn.evidence import cluster_numbers
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree

Template = Feature | tree.Test  # a table of weights by value, or one condition


class TemplateSection(NamedTuple):
    """Templates that apply where `guard` holds. The grammar has the `title` as a heading above them."""

    title: str
    templates: Sequence[Template]
    guard: tree.Test | None = None
    mixes_types: bool = False  # whether one type may speak for another, as a place does within a firm's name


class Indicator(NamedTuple):
    """A condition, or the test that a feature has one of the `values`, in the section with that number."""

    section: int
    template: Template | None  # None for the bias
    values: tuple[str, ...] = ()


class SparseRows(NamedTuple):
    """A 0/1 matrix in compressed sparse rows. Row n has the indicators `indicators[bounds[n]:bounds[n + 1]]`.

    The bounds [0, 2, 5] and the indicators [0, 7, 0, 3, 7] give the rows {0, 7} and {0, 3, 7}.
    """

    bounds: Longs
    indicators: Ints

    def renumbered(self, numbers: Ints) -> SparseRows:
        """Return the rows with each indicator's new number, and without those numbered -1. Indicator 0 must stay."""
        indicators = numbers.take(self.indicators)
        is_kept = indicators >= 0
        counts = np.add.reduceat(is_kept, self.bounds[:-1], dtype=np.int64)
        return SparseRows(np.concatenate(([0], counts.cumsum())), indicators[is_kept])

    def having(self, indicator: int) -> Longs:
        """Return the rows that have the indicator."""
        return self.bounds.searchsorted(np.flatnonzero(self.indicators == indicator), "right") - 1


class Design(NamedTuple):
    """The candidates, their rows of indicators, and what each indicator means."""

    spans: Spans
    rows: SparseRows
    sections: Sequence[TemplateSection]
    indicators: Sequence[Indicator]


def design(builder: GrammarBuilder, sections: Sequence[TemplateSection], spans: Spans, min_count: int = 2) -> Design:
    """Evaluate the templates for every candidate span.

    A feature's value gets an indicator if it occurs at `min_count` places, and a condition if it holds at all.
    """
    extractor = Extractor(builder.tokens, builder.language)
    tests = (test for section in sections for test in (section.guard, *section.templates))
    conditions = list(dict.fromkeys(test for test in tests if test is not None and not isinstance(test, Feature)))
    holds = dict(zip(conditions, map(np.packbits, builder.evaluate_conditions(conditions, spans)), strict=True))

    def mask(test: tree.Test) -> Mask:
        return np.unpackbits(holds[test], count=spans.size).view(np.bool_)

    everywhere, clusters = np.arange(spans.size), cluster_numbers(spans)
    found: list[tuple[Longs, Ints | int]] = [(everywhere, 0)]
    indicators = [Indicator(-1, None)]
    for number, section in enumerate(sections):
        guarded = np.ones(spans.size, np.bool_) if section.guard is None else mask(section.guard)
        rows, subjects = everywhere[guarded], spans.at(guarded)
        for template in section.templates:
            if isinstance(template, Feature):
                codes, values = extractor.table([template], subjects)[template]
                common = [
                    code
                    for code in _common_values(codes, values, clusters[rows], min_count)
                    if _is_telling(template, values[code])
                ]
                numbers = np.zeros(len(values), np.int32)
                numbers[common] = len(indicators) + np.arange(len(common))
                active = np.flatnonzero(cells := numbers.take(codes))
                found.append((rows[active], cells[active]))
                indicators += (Indicator(number, template, (values[code],)) for code in common)
            elif len(active := np.flatnonzero(mask(template) & guarded)):
                found.append((active, len(indicators)))
                indicators.append(Indicator(number, template))
    return Design(spans, _rows(found, spans.size), sections, indicators)


def _common_values(codes: Ints, values: Sequence[str], clusters: Longs, min_count: int) -> list[int]:
    """Return the codes that occur in enough clusters, and whose values a grammar can name."""
    counts = np.bincount(np.unique(clusters * len(values) + codes) % len(values), minlength=len(values))
    # A grammar is read in NFC, which a word may leave when it is lower-cased.
    return [
        code
        for code in np.flatnonzero(counts >= min_count).tolist()
        if values[code] not in (OTHER, OUT) and is_normalized("NFC", values[code])
    ]


def _is_telling(feature: Feature, value: str) -> bool:
    """Leave out suffixes that are a whole word or no letters, and the words of names, which belong in lists."""
    if feature.attribute.startswith("suffix"):
        return value.isalpha() and feature.attribute == f"suffix{len(value)}"
    return feature.attribute != "form" or not value[:1].isupper()


def _rows(found: Sequence[tuple[Longs, Ints | int]], count: int) -> SparseRows:
    """Assemble the matrix from pairs of rows and their indicators."""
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
