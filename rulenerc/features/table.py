"""Feature tables as integer-coded columns. Values come from the matcher's own attribute code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.attributes import attribute, gazetteer_tags
from rulenerc.corpus.columns import ABSENT, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import OUTSIDE, Spans, to_tags
from rulenerc.features.feature import NO, NONE, OTHER, OUT, YES, Feature, Side

_RESERVED = {ABSENT: NONE, NONE: OTHER, OUT: OTHER}  # a word spelled like a special value is just a rare word


class Coded(NamedTuple):
    """A column's cells, as codes into `values`. A numeric column's values are digits, and OUT."""

    codes: Ints
    values: tuple[str, ...]

    def counts(self) -> list[int]:
        counted: list[int] = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return counted

    def renamed(self, rename: Callable[[str], str]) -> Coded:
        places: dict[str, int] = {}
        codes = [places.setdefault(rename(value), len(places)) for value in self.values]
        return Coded(np.array(codes, np.int32).take(self.codes), tuple(places))

    def occurring(self) -> Coded:
        """Without the values that no cell has."""
        used = np.bincount(self.codes, minlength=len(self.values)) > 0
        return Coded((used.cumsum(dtype=np.int32) - 1).take(self.codes), tuple(compress(self.values, used.tolist())))

    def texts(self) -> list[str]:
        return list(map(self.values.__getitem__, self.codes.tolist()))


@dataclass
class Extractor:
    """What columns are computed from.

    `sources` has the spans, sorted by `keys`, of each lexicon by its name and of each layer by `@name`.
    `gaz` joins the lexicons among them. `previous` has the tags that `tag_previousN` reads.
    """

    tokens: Tokens
    language: Language = field(default_factory=Language)
    sources: Mapping[str, Spans] = field(default_factory=dict)
    previous: Coded | None = None
    _attributes: dict[str, Coded] = field(default_factory=dict)

    def table(self, features: Iterable[Feature], rows: Spans | None = None) -> dict[Feature, Coded]:
        """A row for each of the spans, or else for each token."""
        rows = each_token(self.tokens) if rows is None else rows
        places: dict[tuple[Side, int], tuple[Ints, Mask]] = {}
        table = {}
        for feature in features:
            if feature.side == "span":
                table[feature] = self._of_span(feature, rows)
                continue
            if (position := (feature.side, feature.number)) not in places:
                side = "before" if feature.side == "previous" else feature.side
                places[position] = tokens_at(self.tokens, rows, side, feature.number)
            tokens, present = places[position]
            codes, values = self._of_tokens(feature)
            cells = np.where(present, codes.take(tokens, mode="clip"), np.int32(len(values)))
            table[feature] = Coded(cells, (*values, OUT))
        return table

    def _of_tokens(self, feature: Feature) -> Coded:
        if feature.side == "previous":
            return self.previous or token_labels(self.tokens)
        if feature.attribute not in self._attributes:
            self._attributes[feature.attribute] = self._computed(feature)
        return self._attributes[feature.attribute]

    def _computed(self, feature: Feature) -> Coded:
        if feature.source:
            return _yes_where(self._source(feature).cover(self.tokens.size))
        lexicons = {name: spans for name, spans in self.sources.items() if not name.startswith("@")}
        readings = (
            gazetteer_tags(self.tokens, lexicons)
            if feature.attribute == "gaz"
            else attribute(self.tokens, feature.attribute, self.language)
        )
        codes, values = readings.at(self.tokens.row_bounds()[:-1]).factorized()
        return Coded(codes, tuple(values)).renamed(lambda value: _RESERVED.get(value, value))

    def _of_span(self, feature: Feature, rows: Spans) -> Coded:
        if feature.source:
            return _yes_where(self._source(feature).find(rows.start, rows.end) >= 0)
        if feature.attribute == "label":
            return Coded(rows.label, tuple(rows.labels))
        if feature.attribute != "size":
            raise ValueError(f"only the matcher can compute {feature.name}")
        sizes, codes = np.unique(rows.end - rows.start, return_inverse=True)
        return Coded(codes.astype(np.int32), tuple(map(str, sizes.tolist())))

    def _source(self, feature: Feature) -> Spans:
        assert feature.source
        spans = self.sources["@" * feature.source.layer + feature.source.name]
        return spans.labelled(feature.source.label) if feature.source.label else spans


def _yes_where(mask: Mask) -> Coded:
    return Coded(mask.astype(np.int32), (NO, YES))


def each_token(tokens: Tokens) -> Spans:
    start = np.arange(tokens.size, dtype=np.int32)
    return Spans.plain(start, start + 1, np.zeros(tokens.size, np.int32), [OUTSIDE])


def distinct_bounds(spans: Spans) -> Spans:
    """In the order of a table's rows."""
    spans = spans.in_order()
    return spans.at(np.diff(spans.keys(), prepend=-1) != 0)


def token_labels(tokens: Tokens) -> Coded:
    """The BIO tags of the corpus's outermost entities."""
    entities = distinct_bounds(tokens.entities())
    reached = np.maximum.accumulate(np.concatenate(([0], entities.end)))[:-1]
    codes, tags = to_tags(entities.at(entities.start >= reached), tokens.size)
    return Coded(codes, tuple(tags))


def span_labels(rows: Spans, entities: Spans) -> Coded:
    """The label of the entity with each row's bounds, or O."""
    entities = entities.in_order()
    labels = np.append(entities.label + 1, 0).astype(np.int32)
    return Coded(labels[entities.find(rows.start, rows.end)], (OUTSIDE, *entities.labels))


def window(attributes: Sequence[str], context: int, words: Sequence[int] = (1,)) -> list[Feature]:
    """The attributes at each position from left to right; word -1 is the last."""
    positions: list[tuple[Side, int]] = [("before", number) for number in range(context, 0, -1)]
    positions += [("word", number) for number in words]
    positions += [("after", number) for number in range(1, context + 1)]
    return [Feature(name, side, number) for side, number in positions for name in attributes]
