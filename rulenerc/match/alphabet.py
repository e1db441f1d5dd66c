"""Turns tokens into the symbols of an automaton.

Tests on a token overlap, so they are not letters. What the probes say about a token is one: guards are
judged once for each distinct letter, and letters that pass the same guards share a symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from weakref import ref

import numpy as np

from rulenerc.compiler.program import Automaton, Node
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Bytes, Ints, Longs, Mask


class Alphabet:
    def __init__(self, automaton: Automaton) -> None:
        self.symbol_bytes = len(automaton.guard_nodes) // 8 + 1
        self._automaton = automaton
        self._letters, self._symbols = Interner(), Interner()
        self._symbol_of = np.empty(0, np.int32)
        self._keys, self._symbol_of_key = Interner(), np.empty(0, np.int32)
        self._key_scheme: Callable[[], object] = lambda: None

    @property
    def verdicts(self) -> Bytes:
        """For each symbol, a bit for each guard."""
        return self._symbols.table.arena

    @property
    def bytes_used(self) -> int:
        return self._letters.nbytes + self._symbols.nbytes + self._keys.nbytes

    def symbols(self, classes: Longs, readings: Ints | None) -> Ints:
        """`classes` has a row for each reading and a column for each probe."""
        letters = self._letters.intern(Ranges.of_rows(classes, readings))
        known = len(self._symbol_of)
        if len(self._letters) > known:
            _, offsets, arena = self._letters.frozen()
            rows = arena[offsets[known] :].view(np.int64).reshape(-1, classes.shape[1])
            bounds = (offsets[known:] - offsets[known]) // (8 * classes.shape[1])
            values = _evaluate(
                self._automaton.nodes, np.ascontiguousarray(rows.T), None if len(bounds) > len(rows) else bounds
            )
            passed = np.zeros((8 * self.symbol_bytes, len(rows)), np.bool_)
            for guard, node in enumerate(self._automaton.guard_nodes):
                passed[guard] = values[node]
            packed = np.packbits(passed, axis=0, bitorder="little").T[bounds[:-1]]
            self._symbol_of = np.concatenate((self._symbol_of, self._symbols.intern(Ranges.of_rows(packed))))
        return self._symbol_of.take(letters)

    def symbols_of_keys(self, keys: Longs, scheme: object, unpacked: Callable[[Longs], Longs]) -> Ints:
        """For rows that stand for the classes in short. They keep their meaning while `scheme` is the same."""
        if self._key_scheme() is not scheme:
            self._keys, self._symbol_of_key, self._key_scheme = Interner(), np.empty(0, np.int32), ref(scheme)
        codes, known = self._keys.intern(Ranges.of_rows(keys)), len(self._symbol_of_key)
        if len(self._keys) > known:
            new = self._keys.frozen().arena.view(np.int64).reshape(-1, keys.shape[1])[known:]
            self._symbol_of_key = np.concatenate((self._symbol_of_key, self.symbols(unpacked(new), None)))
        return self._symbol_of_key.take(codes)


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
