"""Turns tokens into the symbols of an automaton.

Tests on a token overlap, so they are not letters. What the probes say about a token is one: guards are
judged once for each distinct letter, and letters that pass the same guards share a symbol.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs, Mask
from rulenerc.compiler.program import Automaton, Node
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.native.interner import Interner, Ranges

_MAX_LETTER_BYTES = 64 << 20


class Alphabet:
    def __init__(self, automaton: Automaton, layout: RowLayout) -> None:
        self.layout = layout
        self.symbol_bytes = len(automaton.guard_nodes) // 8 + 1
        self._automaton = automaton
        self._letters, self._symbols = Interner(), Interner()
        self._symbol_of = np.empty(0, np.int32)

    @property
    def verdicts(self) -> Bytes:
        """For each symbol, a bit for each guard."""
        return self._symbols.table.arena

    @property
    def size(self) -> int:
        return len(self._symbols)

    @property
    def bytes_used(self) -> int:
        return self._letters.nbytes + self._symbols.nbytes

    def symbols(self, packed: Longs, readings: Ints | None) -> Ints:
        """Return each token's symbol, from a packed row for each reading."""
        slices: list[Ints] = []
        for letters in Ranges.slices_of_rows(packed, readings):
            if slices and self._letters.nbytes > _MAX_LETTER_BYTES:  # letters only spare work; symbols must stay
                self._letters, self._symbol_of = Interner(), np.empty(0, np.int32)
            slices.append(self._symbols_of_letters(self._letters.intern(letters), packed.shape[1]))
        return slices[0] if len(slices) == 1 else np.concatenate(slices)

    def _symbols_of_letters(self, letters: Ints, words: int) -> Ints:
        known = len(self._symbol_of)
        if len(self._letters) > known:
            _, offsets, arena = self._letters.frozen()
            rows = arena[offsets[known] :].view(np.int64).reshape(-1, words)
            bounds = (offsets[known:] - offsets[known]) // (8 * words)
            values = _evaluate(
                self._automaton.nodes, self.layout.unpacked(rows), None if len(bounds) > len(rows) else bounds
            )
            passed = np.zeros((8 * self.symbol_bytes, len(rows)), np.bool_)
            for guard, node in enumerate(self._automaton.guard_nodes):
                passed[guard] = values[node]
            verdicts = np.packbits(passed, axis=0, bitorder="little").T[bounds[:-1]]
            self._symbol_of = np.concatenate((self._symbol_of, self._symbols.intern(Ranges.of_rows(verdicts))))
        return self._symbol_of.take(letters)


def _evaluate(nodes: Sequence[Node], classes: Longs, readings: Ints | None) -> list[Mask]:
    values: list[Mask] = []
    always = np.ones(classes.shape[1], np.bool_)
    for operation, arguments in nodes:
        if operation == "classes":
            probed = classes[arguments[0]]
            value = probed == arguments[1] if len(arguments) == 2 else _among(probed, arguments[1:])
        elif operation == "bit":
            value = classes[arguments[0]] & (1 << arguments[1]) != 0
        elif operation == "not":
            value = ~values[arguments[0]]
        elif operation == "some":
            value = values[arguments[0]]
            if readings is not None:
                value = np.logical_or.reduceat(value, readings[:-1]).repeat(np.diff(readings))
        elif arguments:
            value = reduce(np.logical_and if operation == "and" else np.logical_or, map(values.__getitem__, arguments))
        else:
            value = always if operation == "and" else ~always
        values.append(value)
    return values


def _among(classes: Longs, wanted: Sequence[int]) -> Mask:
    """Like np.isin, at a fraction of its fixed cost."""
    table = np.zeros(max(wanted, default=0) + 2, np.bool_)
    table[list(wanted)] = True
    return table.take(classes, mode="clip")
