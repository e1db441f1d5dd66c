"""The ways in which a token can be a word of some table: by its form, by a stem before an ending, or by a lemma."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import EMPTY, Column, Tokens
from rulenerc.corpus.endings import ending_sizes
from rulenerc.corpus.language import Language
from rulenerc.corpus.words import Words
from rulenerc.native.growing import Growing
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Bytes, Ints, kernel, wide
from rulenerc.native.primitives import lowest_bit, prefetch

FORM, STEM, LEMMA = 1, 2, 4
ANY_ROLE, ROLE_BITS = FORM | STEM | LEMMA, 3
_USUAL_WAYS, _AHEAD = 4, 8
_NO_LEMMA = ord(EMPTY)
_UNREAD = (np.empty(0, np.int32),) * 3


class Ways(NamedTuple):
    """A token's stretch of `ways` has its words, each above the bits of its roles. The form's is first."""

    bounds: Ints
    ways: Ints


class Spelling(NamedTuple):
    """A table of words, and how tokens are looked up in it. If it is `open`, every word is added when first met."""

    table: Interner
    key: Hashable
    language: Language
    roles: int
    ignore_case: bool = False
    open: bool = False

    def of_values(self, values: Words, lemmas: bool) -> Ways:
        return values.kept((self.key, lemmas), lambda: self._look_up(values, lemmas))

    def of_tokens(self, tokens: Tokens) -> Ways:
        forms = self._of_column(tokens.column("form"), False) if self.roles & FORM else _UNREAD
        lemmas = self._of_column(tokens.column("lemma"), True) if self.roles & LEMMA else _UNREAD
        rows, bounds = tokens.row_bounds(), np.zeros(tokens.size + 1, np.int32)
        room = _USUAL_WAYS * (int(rows[-1]) + 2)
        while not _join(*forms, *lemmas, self.roles, rows, tokens.size, bounds, ways := np.empty(room, np.int32), room):
            room *= 2
        return Ways(bounds, ways)

    def _look_up(self, values: Words, lemmas: bool) -> Ways:
        keys = self.language.folded(values, self.ignore_case, lemmas)
        data, starts, ends = keys.ranges
        sizes = ending_sizes(keys, self.language) if self.roles & STEM and not lemmas else np.zeros(len(keys), np.int32)
        bounds = np.zeros(len(keys) + 1, np.int32)
        parts = np.empty((3, len(keys) + int(np.bitwise_count(sizes).sum())), np.int32)
        count = _list_parts(data, starts, ends, sizes, len(keys), LEMMA if lemmas else FORM, bounds, *parts)
        firsts, lasts, roles = parts[:, :count]
        words = (self.table.intern if self.open else self.table.codes)(Ranges(data, firsts, lasts))
        known = np.flatnonzero(words >= 0)
        before = np.zeros(count + 1, np.int32)
        np.cumsum(words >= 0, out=before[1:])
        return Ways(before.take(bounds), (words << ROLE_BITS | roles).take(known))

    def _of_column(self, column: Column, lemmas: bool) -> tuple[Ints, Ints, Ints]:
        """The codes, each value's first and end in a pool of ways, and that pool."""
        codes, vocabulary = column
        pool = vocabulary.kept(("pool", self.key, lemmas), Growing)

        def stretches(first: int, end: int) -> Ints:
            (bounds, ways), used = self.of_values(vocabulary.between(first, end), lemmas), pool.used
            pool.extend(ways, spare=_USUAL_WAYS)
            return np.column_stack((bounds[:-1], bounds[1:])) + used

        table = vocabulary.tabulated(("ways", self.key, lemmas), codes, stretches)
        return np.ascontiguousarray(codes), table, pool.rows


@kernel
def _list_parts(
    data: Bytes, starts: Ints, ends: Ints, endings: Ints, count: int, role: int,
    bounds: Ints, firsts: Ints, lasts: Ints, roles: Ints,
) -> int:  # fmt: skip
    """Each value whole, and then without each of its endings."""
    listed = 0
    for value in range(count):
        start, end = starts[value], ends[value]
        cuts = 0 if role == LEMMA and end - start == 1 and data[start] == _NO_LEMMA else wide(endings[value]) | 1
        while cuts:
            firsts[listed], lasts[listed], roles[listed] = start, end - lowest_bit(cuts), role if cuts & 1 else STEM
            listed, cuts = listed + 1, cuts & (cuts - 1)
        bounds[value + 1] = listed
    return listed


@kernel
def _join(
    forms: Ints, form_stretches: Ints, form_pool: Ints, lemmas: Ints, lemma_stretches: Ints, lemma_pool: Ints,
    roles: int, rows: Ints, count: int, bounds: Ints, ways: Ints, room: int,
) -> int:  # fmt: skip
    """Returns whether there was room."""
    used = 0
    for token in range(count):
        own, first, size = used, 0, 0
        if roles & FORM:
            prefetch(form_stretches, 2 * forms[rows[min(token + 2 * _AHEAD, count - 1)]])
            prefetch(form_pool, form_stretches[2 * forms[rows[min(token + _AHEAD, count - 1)]]])
            first = wide(form_stretches[2 * forms[rows[token]]])
            size = form_stretches[2 * forms[rows[token]] + 1] - first
        if used + size + rows[token + 1] - rows[token] + _USUAL_WAYS > room:
            return 0
        for way in range(_USUAL_WAYS if roles & FORM else 0):  # a loop of a fixed length is never mispredicted
            ways[used + way] = form_pool[first + way]
        for way in range(_USUAL_WAYS, size):
            ways[used + way] = form_pool[first + way]
        used += size
        for row in range(rows[token], rows[token + 1] if roles & LEMMA else 0):
            prefetch(lemma_stretches, 2 * lemmas[min(row + _AHEAD, rows[count] - 1)])
            way = lemma_pool[lemma_stretches[2 * lemmas[row]]]
            known = lemma_stretches[2 * lemmas[row]] < lemma_stretches[2 * lemmas[row] + 1]
            ways[used], at = way, own
            if row == rows[token]:
                at = own if ways[own] ^ way <= ANY_ROLE else used
            else:
                while ways[at] ^ way > ANY_ROLE:
                    at += 1
            ways[at] |= way * known
            used += known & (at == used)
        bounds[token + 1] = used
    return 1
