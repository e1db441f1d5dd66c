"""Where each probe's class stands in a packed row of bits, and where the row's parts come from."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Longs
from rulenerc.compiler.decisions.instructions import FIELD_WIDTH, MASK, SHIFT, WORD
from rulenerc.compiler.program import LONGEST_WHOLE_SPAN, Probe, SpanSource
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import COLUMNS
from rulenerc.engine.encode.span_bits import Marks
from rulenerc.engine.encode.value_tests import JUDGES
from rulenerc.lexicon.group import LexiconGroup

if TYPE_CHECKING:
    from rulenerc.engine.runtime import Runtime

_WIDTHS = {"cover": 3, "edge": 2}
_OF_SPANS = ("cover", "lengths", "in")
_LEXICONS = "lexicons"
_ORDER = (COLUMNS[0], _LEXICONS, *COLUMNS[1:], "")  # keeps together what forms say, and what lemmas do


class RowLayout:
    """Probes are parted by what answers them, and listed by their numbers. No field crosses a 64-bit word."""

    def __init__(self, probes: Sequence[Probe], resources: Runtime) -> None:
        self.probes = probes
        self.of_columns: dict[str, list[int]] = {}
        self.of_sources: dict[SpanSource, list[int]] = {}
        self.of_places: list[int] = []
        self.bits, self._widths = [0] * len(probes), [_width(probe, resources) for probe in probes]
        self._marks: dict[Hashable, Marks] = {}
        bit = 0
        for number, probe in sorted(enumerate(probes), key=lambda pair: _ORDER.index(_home(pair[1]))):
            bit += -bit % 64 if bit % 64 + self._widths[number] > 64 else 0
            self.bits[number], bit = bit, bit + self._widths[number]
            if is_of_word(probe):
                self.of_columns.setdefault(_home(probe), []).append(number)
            elif probe.kind in _OF_SPANS:
                self.of_sources.setdefault(probe.subject._replace(label=None), []).append(number)
            else:
                self.of_places.append(number)
        self.words = max(1, (bit + 63) // 64)
        fields = [(*divmod(bit, 64), (1 << width) - 1) for bit, width in zip(self.bits, self._widths, strict=True)]
        self.fields = np.array(fields, np.int64).reshape(-1, FIELD_WIDTH)
        self.of_lexicons = {
            source: self.of_sources.pop(source) for source in list(self.of_sources) if source.kind == "lexicon"
        }
        self.shelves = self._shelves(resources)
        self.columns = self._columns(resources)

    def _shelves(self, resources: Runtime) -> dict[LexiconGroup, Marks]:
        wanted: dict[LexiconGroup, dict[int, list[int]]] = {}
        for source, numbers in self.of_lexicons.items():
            shelf, place = resources.shelves[source.number]
            wanted.setdefault(shelf, {}).setdefault(place, []).extend(numbers)
        return {
            shelf: self._marks_of([(by_place.get(place, ()), label) for place, label in shelf.kinds])
            for shelf, by_place in wanted.items()
        }

    def _columns(self, resources: Runtime) -> dict[str, tuple[str, slice]]:
        """For each column, a key that is the same in any grammar that asks the same of it, and the words it fills."""
        asked = {name: list(numbers) for name, numbers in self.of_columns.items()}
        for source, numbers in self.of_lexicons.items():
            for name in resources.shelves[source.number][0].columns:
                asked.setdefault(name, []).extend(numbers)
        columns = {}
        for name, numbers in asked.items():
            low, high = (extreme(self.bits[number] for number in numbers) // 64 for extreme in (min, max))
            parts = [(self.bits[number] - 64 * low, _identity(self.probes[number], resources)) for number in numbers]
            columns[name] = cache.digest(name, parts), slice(low, high + 1)
        return columns

    def marks(self, source: SpanSource, labels: Sequence[str]) -> Marks:
        key = source, tuple(labels)
        if key not in self._marks:
            numbers = self.of_sources.get(source) or self.of_lexicons[source]
            self._marks[key] = self._marks_of([(numbers, label) for label in labels])
        return self._marks[key]

    def _marks_of(self, labels: Sequence[tuple[Sequence[int], str]]) -> Marks:
        return Marks.of(
            [
                (self.bits[number], 0 if self.probes[number].kind == "cover" else self._widths[number])
                for number in numbers
                if self.probes[number].subject.label in (None, label)
            ]
            for numbers, label in labels
        )

    def mask(self, numbers: Sequence[int]) -> Longs:
        """A row with all the bits of these probes."""
        mask, fields = np.zeros(self.words, np.int64), self.fields[list(numbers)]
        np.bitwise_or.at(mask, fields[:, WORD], fields[:, MASK] << fields[:, SHIFT])
        return mask

    def unpacked(self, rows: Longs) -> Longs:
        """By probe and row."""
        classes: Longs = rows.T[self.fields[:, WORD]] >> self.fields[:, SHIFT, None] & self.fields[:, MASK, None]
        return classes


def is_of_word(probe: Probe) -> bool:
    if probe.kind not in JUDGES:
        return False
    name = probe.subject.name
    return name not in ("size", "label") and not attributes.depends_on_context(name)


def _home(probe: Probe) -> str:
    if is_of_word(probe):
        return attributes.column_of(probe.subject.name)
    return _LEXICONS if probe.kind in _OF_SPANS and probe.subject.kind == "lexicon" else ""


def _identity(probe: Probe, resources: Runtime) -> object:
    if probe.kind in JUDGES:
        return probe.key, probe.subject.name, resources.program.languages[probe.subject.language].key
    return probe.kind, resources.lexicons[probe.subject.number].key, probe.subject.label


def _width(probe: Probe, resources: Runtime) -> int:
    if probe.kind == "lengths":
        of_lexicon = probe.subject.kind == "lexicon"
        return max(1, resources.lexicons[probe.subject.number].longest) if of_lexicon else LONGEST_WHOLE_SPAN
    if probe.kind in ("left", "right"):
        return len(probe.subject.pattern_bounds) - 1
    if probe.kind == "set":
        listed, *classes = probe.operand
        return (max(classes[0], default=0) if classes else len(listed)).bit_length() or 1
    return (2 * len(probe.operand) + 1).bit_length() if probe.kind == "number" else _WIDTHS.get(probe.kind, 1)
