"""Computes the values of features for a corpus, as integer-coded columns.

The values come from the matcher's own attribute code, so a model is trained on exactly what its grammar will see. An
attribute is computed once for all tokens, and each position then picks its tokens from that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.attributes import attribute, gazetteer_tags
from rulenerc.corpus.columns import ABSENT, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import OUTSIDE, Spans, to_tags
from rulenerc.features.feature import NO, NONE, OTHER, OUT, YES, Feature, Side

_RESERVED = {ABSENT: NONE, NONE: OTHER, OUT: OTHER}  # a word spelled like a special value is just a rare word


class CodedValues(NamedTuple):
    """A column of a table, as codes into `values`. A numeric column's values are decimal strings and OUT.

    The codes [1, 0, 1] with the values ("NOUN", "VERB") stand for VERB, NOUN, VERB.
    """

    codes: Ints
    values: tuple[str, ...]

    def counts(self) -> list[int]:
        """Return how often each of `values` occurs."""
        counted: list[int] = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return counted

    def renamed(self, rename: Callable[[str], str]) -> CodedValues:
        """Return the column with each value renamed. Values that get the same name are merged."""
        new_codes: dict[str, int] = {}
        codes = [new_codes.setdefault(rename(value), len(new_codes)) for value in self.values]
        return CodedValues(np.array(codes, np.int32).take(self.codes), tuple(new_codes))

    def occurring(self) -> CodedValues:
        """Return the column without the values that no row has."""
        used = np.bincount(self.codes, minlength=len(self.values)) > 0
        new_codes = used.cumsum(dtype=np.int32) - 1
        return CodedValues(new_codes.take(self.codes), tuple(compress(self.values, used.tolist())))

    def texts(self) -> list[str]:
        """Return the value of each row."""
        return list(map(self.values.__getitem__, self.codes.tolist()))


@dataclass
class Extractor:
    """Computes features from a corpus and the spans that were found in it.

    `sources` has the spans of each lexicon by its name and of each layer by `@name`, sorted by `Spans.keys`. `gaz`
    joins the lexicons among them. `previous` has the tags that `tag_previousN` reads, which by default are the gold
    ones.
    """

    tokens: Tokens
    language: Language = field(default_factory=Language)
    sources: Mapping[str, Spans] = field(default_factory=dict)
    previous: CodedValues | None = None
    _attributes: dict[str, CodedValues] = field(default_factory=dict)

    def table(self, features: Iterable[Feature], rows: Spans | None = None) -> dict[Feature, CodedValues]:
        """Return a column for each feature, with a row for each of the spans `rows`, or else for each token."""
        rows = Spans.each_token(self.tokens.size) if rows is None else rows
        token_indexes: dict[tuple[Side, int], tuple[Ints, Mask]] = {}
        table = {}
        for feature in features:
            if feature.side == "span":
                table[feature] = self._of_span(feature, rows)
                continue
            if (position := (feature.side, feature.number)) not in token_indexes:
                side = "before" if feature.side == "previous" else feature.side
                token_indexes[position] = tokens_at(self.tokens, rows, side, feature.number)
            tokens, present = token_indexes[position]
            codes, values = self._of_tokens(feature)
            cells = np.where(present, codes.take(tokens, mode="clip"), np.int32(len(values)))
            table[feature] = CodedValues(cells, (*values, OUT))
        return table

    def _of_tokens(self, feature: Feature) -> CodedValues:
        if feature.side == "previous":
            return self.previous or token_labels(self.tokens)
        if feature.attribute not in self._attributes:
            self._attributes[feature.attribute] = self._computed(feature)
        return self._attributes[feature.attribute]

    def _computed(self, feature: Feature) -> CodedValues:
        if feature.source:
            return _yes_where(self._source(feature).cover(self.tokens.size))
        lexicons = {name: spans for name, spans in self.sources.items() if not name.startswith("@")}
        values_by_reading = (
            gazetteer_tags(self.tokens, lexicons)
            if feature.attribute == "gaz"
            else attribute(self.tokens, feature.attribute, self.language)
        )
        codes, values = values_by_reading.at(self.tokens.row_bounds()[:-1]).factorized()
        return CodedValues(codes, tuple(values)).renamed(lambda value: _RESERVED.get(value, value))

    def _of_span(self, feature: Feature, rows: Spans) -> CodedValues:
        if feature.source:
            return _yes_where(self._source(feature).find(rows.start, rows.end) >= 0)
        if feature.attribute == "label":
            return CodedValues(rows.label, tuple(rows.labels))
        if feature.attribute != "size":
            raise ValueError(f"only the matcher can compute {feature.name}")
        sizes, codes = np.unique(rows.end - rows.start, return_inverse=True)
        return CodedValues(codes.astype(np.int32), tuple(map(str, sizes.tolist())))

    def _source(self, feature: Feature) -> Spans:
        assert feature.source
        spans = self.sources[feature.source.source_name]
        return spans.labelled(feature.source.label) if feature.source.label else spans


def _yes_where(mask: Mask) -> CodedValues:
    return CodedValues(mask.astype(np.int32), (NO, YES))


def token_labels(tokens: Tokens) -> CodedValues:
    """Return the BIO tag of each token, for the corpus's outermost entities."""
    codes, tags = to_tags(outermost(tokens.entities().in_order()), tokens.size)
    return CodedValues(codes, tuple(tags))


def span_labels(rows: Spans, entities: Spans) -> CodedValues:
    """Return, for each row, the label of the entity with the same boundaries, or O."""
    entities = entities.in_order()
    labels = np.append(entities.label + 1, 0).astype(np.int32)
    return CodedValues(labels[entities.find(rows.start, rows.end)], (OUTSIDE, *entities.labels))


def window(attributes: Sequence[str], context: int, words: Sequence[int] = (1,)) -> list[Feature]:
    """Return the features of the attributes at each position, from left to right.

    The positions are `context` tokens on each side, and the span's `words`, of which -1 is the last.
    """
    positions: list[tuple[Side, int]] = [("before", number) for number in range(context, 0, -1)]
    positions += [("word", number) for number in words]
    positions += [("after", number) for number in range(1, context + 1)]
    return [Feature(name, side, number) for side, number in positions for name in attributes]
