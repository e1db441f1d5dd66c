"""Lays out the classes of a list of probes as fields in a row of 64-bit words.

The probes of `[capitalized and upos = PROPN] [in places]` take five bits of one word:

    bit    0            1 to 3     4
    probe  capitalized  in places  upos

Fields are ordered by the column that answers them, so that what each distinct form or lemma contributes is a few
adjacent words, which can be remembered for that value. No field crosses from one word to the next.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Longs
from rulenerc.compiler.decisions.instructions import FIELD_WIDTH, MASK, SHIFT, WORD
from rulenerc.compiler.program import (
    ContextProbe,
    CoverProbe,
    EdgeProbe,
    Probe,
    SourceKind,
    SourceProbe,
    SpanMatchProbe,
    SpanSource,
    ValueProbe,
)
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import COLUMNS
from rulenerc.corpus.language import Language
from rulenerc.corpus.multiwords import MULTIWORD
from rulenerc.engine.encode.span_bits import SpanMarker
from rulenerc.tuples import NamedTuple

if TYPE_CHECKING:
    from rulenerc.lexicon.group import LexiconGroup

_SPAN_ATTRIBUTES = ("size", "label")
_LEXICONS, _OTHER = "lexicons", "other"
# Lexicons look at forms and at lemmas, so their fields stand between those two columns'.
_SECTIONS = (COLUMNS[0], _LEXICONS, *COLUMNS[1:], "deprel", "notes", MULTIWORD, _OTHER)

_SourceProbes = list[tuple[int, SourceProbe]]


class ColumnPart(NamedTuple):
    """The words of a row that one column fills. The key is equal in every program that asks the same of it."""

    key: str
    words: slice


class RowLayout:
    """The fields of a row, and its probes grouped by what answers them. Each is listed with its number.

    `lexicon_groups` has each lexicon's group and its place there.
    """

    def __init__(
        self,
        probes: Sequence[Probe],
        languages: Sequence[Language],
        lexicon_groups: Sequence[tuple[LexiconGroup, int]],
    ) -> None:
        self.probes, self._languages, self._lexicon_groups = probes, languages, lexicon_groups
        self.column_probes: dict[str, list[tuple[int, ValueProbe]]] = {}  # a reading's own values answer these
        self.attribute_probes: list[tuple[int, ValueProbe]] = []  # on other attributes, such as `initial` or `size`
        self.lexicon_probes: dict[SpanSource, _SourceProbes] = {}
        self.source_probes: dict[SpanSource, _SourceProbes] = {}  # on layers, memories and the input
        self.edge_probes: list[int] = []
        self.context_probes: list[tuple[int, ContextProbe]] = []
        self.match_probes: list[tuple[int, SpanMatchProbe]] = []
        self.first_bits, self.widths = [0] * len(probes), [probe.width for probe in probes]
        bit = 0
        for number, probe in sorted(enumerate(probes), key=lambda pair: _SECTIONS.index(_section(pair[1]))):
            if bit % 64 + self.widths[number] > 64:
                bit += 64 - bit % 64
            self.first_bits[number] = bit
            bit += self.widths[number]
            self._add(number, probe)
        self.words = max(1, (bit + 63) // 64)
        fields = [(*divmod(bit, 64), (1 << width) - 1) for bit, width in zip(self.first_bits, self.widths, strict=True)]
        self.fields = np.array(fields, np.int64).reshape(-1, FIELD_WIDTH)  # each probe's WORD, SHIFT and MASK
        self.group_markers = self._group_markers()
        self.columns = self._columns()
        self._markers: dict[tuple[SpanSource, tuple[str, ...]], SpanMarker] = {}

    def _add(self, number: int, probe: Probe) -> None:
        if isinstance(probe, ValueProbe):
            column = answering_column(probe)
            listed = self.column_probes.setdefault(column, []) if column else self.attribute_probes
            listed.append((number, probe))
        elif isinstance(probe, SourceProbe):
            by_source = self.lexicon_probes if probe.source.kind is SourceKind.LEXICON else self.source_probes
            by_source.setdefault(probe.source.unlabelled(), []).append((number, probe))
        elif isinstance(probe, EdgeProbe):
            self.edge_probes.append(number)
        elif isinstance(probe, ContextProbe):
            self.context_probes.append((number, probe))
        else:
            self.match_probes.append((number, probe))

    def _group_markers(self) -> dict[LexiconGroup, SpanMarker]:
        """Return a marker for each group of lexicons. Its labels are the types of all the group's lexicons."""
        wanted: dict[LexiconGroup, dict[int, _SourceProbes]] = {}
        for source, probes in self.lexicon_probes.items():
            group, place = self._lexicon_groups[source.number]
            wanted.setdefault(group, {}).setdefault(place, []).extend(probes)
        return {
            group: self._new_marker((by_place.get(place, []), label) for place, label in group.kinds)
            for group, by_place in wanted.items()
        }

    def _columns(self) -> dict[str, ColumnPart]:
        # For each column: the first bit of each field that it fills, and what is asked there, in terms of no program.
        questions: dict[str, list[tuple[int, object]]] = {}
        for name, value_probes in self.column_probes.items():
            questions[name] = [(self.first_bits[number], self._question(probe)) for number, probe in value_probes]
        for source, probes in self.lexicon_probes.items():
            group, place = self._lexicon_groups[source.number]
            for number, probe in probes:
                question = type(probe).__name__, probe.width, group.lexicons[place].key, probe.source.label
                for name in group.columns:
                    questions.setdefault(name, []).append((self.first_bits[number], question))
        columns = {}
        for name, asked in questions.items():
            words = [bit // 64 for bit, _ in asked]
            first_word = min(words)
            key = cache.digest(name, [(bit - 64 * first_word, question) for bit, question in asked])
            columns[name] = ColumnPart(key, slice(first_word, max(words) + 1))
        return columns

    def _question(self, probe: ValueProbe) -> object:
        return probe.key, probe.attribute.name, self._languages[probe.attribute.language].key

    def marker(self, source: SpanSource, labels: Sequence[str]) -> SpanMarker:
        """Return the marker for spans of a source, whose labels are numbered as in `labels`."""
        key = source, tuple(labels)
        if key not in self._markers:
            probes = self.source_probes.get(source) or self.lexicon_probes[source]
            self._markers[key] = self._new_marker((probes, label) for label in labels)
        return self._markers[key]

    def _new_marker(self, labels: Iterable[tuple[_SourceProbes, str]]) -> SpanMarker:
        """Return the marker for labels that are each given with the probes of their source."""
        by_label = [
            [number for number, probe in probes if probe.source.label in (None, label)] for probes, label in labels
        ]
        marked = [number for numbers in by_label for number in numbers]
        return SpanMarker(
            label_offsets=np.array([0, *accumulate(map(len, by_label))], np.int32),
            first_bit=np.array([self.first_bits[number] for number in marked], np.int32),
            width=np.array([self.widths[number] for number in marked], np.int32),
            is_cover=np.array([isinstance(self.probes[number], CoverProbe) for number in marked], np.uint8),
        )

    def mask(self, lexicons: Iterable[SpanSource]) -> Longs:
        """Return a row that has all the bits of the probes on these lexicons."""
        fields = self.fields[[number for source in lexicons for number, _ in self.lexicon_probes[source]]]
        mask = np.zeros(self.words, np.int64)
        np.bitwise_or.at(mask, fields[:, WORD], fields[:, MASK] << fields[:, SHIFT])
        return mask


def answering_column(probe: Probe) -> str | None:
    """Return the corpus column whose value alone settles the probe, or None if there is no such column."""
    if not isinstance(probe, ValueProbe) or probe.attribute.name in _SPAN_ATTRIBUTES:
        return None
    spec = attributes.spec_of(probe.attribute.name)
    return spec.column if spec.context is None else None


def _section(probe: Probe) -> str:
    if isinstance(probe, SourceProbe) and probe.source.kind is SourceKind.LEXICON:
        return _LEXICONS
    return answering_column(probe) or _OTHER
