"""The ways in which a token can be a word of some table: by its form, by a stem before an ending, or by a lemma."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import EMPTY, Column, Tokens
from rulenerc.corpus.endings import ending_sizes
from rulenerc.corpus.language import Language
from rulenerc.corpus.words import Words
from rulenerc.native.growing import GrowableArray
from rulenerc.native.interner import Interner, Ranges, check_offset
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import lowest_bit, prefetch

FORM, STEM, LEMMA = 1, 2, 4
ANY_ROLE, ROLE_BITS = FORM | STEM | LEMMA, 3
_USUAL_WAYS, _AHEAD = 4, 8
_NO_LEMMA = ord(EMPTY)


class LookupKeys(NamedTuple):
    """A token's stretch of `ways` has its words, each above the bits of its roles. The form's is first."""

    bounds: Ints
    ways: Ints


class _ColumnWays(NamedTuple):
    """The ways of a column's values. `stretches` has two offsets into `pool` for each code."""

    codes: Ints
    stretches: Ints
    pool: Ints


class _Parts(NamedTuple):
    """Byte ranges to look up, with their roles. `bounds` says which of them belong to each value."""

    bounds: Ints
    firsts: Ints
    lasts: Ints
    roles: Ints


_UNREAD = _ColumnWays(*np.empty((3, 0), np.int32))


class KeyLookup(NamedTuple):
    """A table of words, and how tokens are looked up in it. If it is `open`, every word is added when first met."""

    table: Interner
    key: Hashable
    language: Language
    roles: int
    ignore_case: bool = False
    open: bool = False

    def of_values(self, values: Words, lemmas: bool) -> LookupKeys:
        return values.cached((self.key, lemmas), lambda: self._look_up(values, lemmas))

    def of_tokens(self, tokens: Tokens) -> LookupKeys:
        forms = self._of_column(tokens.column("form"), False) if self.roles & FORM else _UNREAD
        lemmas = self._of_column(tokens.column("lemma"), True) if self.roles & LEMMA else _UNREAD
        rows, bounds = tokens.row_bounds(), np.zeros(tokens.size + 1, np.int32)
        room = _USUAL_WAYS * (int(rows[-1]) + 2)
        while True:
            check_offset(room, "spellings of tokens")
            joined = LookupKeys(bounds, np.empty(room, np.int32))
            if _join(forms, lemmas, self.roles, rows, tokens.size, joined, room):
                return joined
            room *= 2

    def _look_up(self, values: Words, lemmas: bool) -> LookupKeys:
        keys = self.language.folded(values, self.ignore_case, lemmas)
        sizes = ending_sizes(keys, self.language) if self.roles & STEM and not lemmas else np.zeros(len(keys), np.int32)
        bounds = np.zeros(len(keys) + 1, np.int32)
        room = len(keys) + int(np.bitwise_count(sizes).sum())
        check_offset(room, "words and stems")
        parts = np.empty((3, room), np.int32)
        count = _list_parts(keys.ranges, sizes, len(keys), LEMMA if lemmas else FORM, _Parts(bounds, *parts))
        firsts, lasts, roles = parts[:, :count]
        words = (self.table.intern if self.open else self.table.codes)(Ranges(keys.ranges.data, firsts, lasts))
        check_offset(len(self.table) << ROLE_BITS, "pairs of a word and its roles")
        known = np.flatnonzero(words >= 0)
        before = np.zeros(count + 1, np.int32)
        np.cumsum(words >= 0, out=before[1:])
        return LookupKeys(before.take(bounds), (words << ROLE_BITS | roles).take(known))

    def _of_column(self, column: Column, lemmas: bool) -> _ColumnWays:
        codes, vocabulary = column
        pool = vocabulary.cached(("pool", self.key, lemmas), GrowableArray)

        def stretches(first: int, end: int) -> Ints:
            (bounds, ways), used = self.of_values(vocabulary.between(first, end), lemmas), pool.used
            check_offset(used + len(ways), "spellings of words")
            pool.extend(ways, spare=_USUAL_WAYS)
            return np.column_stack((bounds[:-1], bounds[1:])) + used

        table = vocabulary.tabulated(("ways", self.key, lemmas), codes, stretches)
        return _ColumnWays(np.ascontiguousarray(codes), table, pool.rows)


@kernel
def _list_parts(values: Ranges, endings: Ints, count: int, role: int, parts: _Parts) -> int:
    """Each value whole, and then without each of its endings."""
    data, listed = values.data, 0
    for value in range(count):
        start, end = values.starts[value], values.ends[value]
        cuts = 0 if role == LEMMA and end - start == 1 and data[start] == _NO_LEMMA else i64(endings[value]) | 1
        while cuts:
            parts.firsts[listed], parts.lasts[listed] = start, end - lowest_bit(cuts)
            parts.roles[listed] = role if cuts & 1 else STEM
            listed, cuts = listed + 1, cuts & (cuts - 1)
        parts.bounds[value + 1] = listed
    return listed


@kernel
def _join(
    forms: _ColumnWays, lemmas: _ColumnWays, roles: int, rows: Ints, count: int, joined: LookupKeys, room: int
) -> int:
    """Returns whether there was room."""
    ways, used = joined.ways, 0
    for token in range(count):
        own, first, size = used, 0, 0
        if roles & FORM:
            prefetch(forms.stretches, 2 * forms.codes[rows[min(token + 2 * _AHEAD, count - 1)]])
            prefetch(forms.pool, forms.stretches[2 * forms.codes[rows[min(token + _AHEAD, count - 1)]]])
            first = i64(forms.stretches[2 * forms.codes[rows[token]]])
            size = forms.stretches[2 * forms.codes[rows[token]] + 1] - first
        if used + size + rows[token + 1] - rows[token] + _USUAL_WAYS > room:
            return 0
        for way in range(_USUAL_WAYS if roles & FORM else 0):  # a loop of a fixed length is never mispredicted
            ways[used + way] = forms.pool[first + way]
        for way in range(_USUAL_WAYS, size):
            ways[used + way] = forms.pool[first + way]
        used += size
        for row in range(rows[token], rows[token + 1] if roles & LEMMA else 0):
            prefetch(lemmas.stretches, 2 * lemmas.codes[min(row + _AHEAD, rows[count] - 1)])
            way = lemmas.pool[lemmas.stretches[2 * lemmas.codes[row]]]
            known = lemmas.stretches[2 * lemmas.codes[row]] < lemmas.stretches[2 * lemmas.codes[row] + 1]
            ways[used], at = way, own
            if row == rows[token]:
                at = own if ways[own] ^ way <= ANY_ROLE else used
            else:
                while ways[at] ^ way > ANY_ROLE:
                    at += 1
            ways[at] |= way * known
            used += known & (at == used)
        joined.bounds[token + 1] = used
    return 1
