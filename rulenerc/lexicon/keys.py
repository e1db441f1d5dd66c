"""Finds the words of a lexicon that each token could be: its form, a stem before an ending, or a lemma.

Each distinct form or lemma is looked up once, and its keys are kept with the column's vocabulary. For a batch of
tokens, a kernel then merges the keys of each token's form with those of its lemmas. The trie is walked over the result.
"""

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
_USUAL_KEYS = 4  # few forms have more keys than this
_PREFETCH_DISTANCE = 8  # tokens
_NO_LEMMA = ord(EMPTY)


class LookupKeys(NamedTuple):
    """The lexicon words that each token could be: its form, its stems and its lemmas.

    Token t has `keys[offsets[t]:offsets[t + 1]]`. A key is `word_id << ROLE_BITS | roles`, where roles is a bitset of
    FORM, STEM and LEMMA. If the lexicon has the form, its key comes first. "Bilboko", with the lemma "Bilbo", gives
    Bilboko (FORM) and Bilbo (STEM | LEMMA).
    """

    offsets: Ints
    keys: Ints


class _ColumnKeys(NamedTuple):
    """The keys of a column's values. A row with code c has `pool[slices[2 * c]:slices[2 * c + 1]]`."""

    codes: Ints
    slices: Ints
    pool: Ints


class _Substrings(NamedTuple):
    """Byte ranges to look up, with their roles. Value v has those from `offsets[v]` to `offsets[v + 1]`."""

    offsets: Ints
    starts: Ints
    ends: Ints
    roles: Ints


_UNUSED_COLUMN = _ColumnKeys(*np.empty((3, 0), np.int32))


class KeyLookup(NamedTuple):
    """A table of words, with the settings by which tokens are looked up in it."""

    table: Interner
    cache_key: Hashable  # names the results that are kept with the vocabularies
    language: Language
    roles: int  # a bitset of the roles to look up
    ignore_case: bool = False
    adds_words: bool = False  # whether a word that the table lacks is added to it

    def of_values(self, values: Words, lemmas: bool) -> LookupKeys:
        """Return the keys of each of these forms, or of these lemmas."""
        return values.cached((self.cache_key, lemmas), lambda: self._look_up(values, lemmas))

    def of_tokens(self, tokens: Tokens) -> LookupKeys:
        """Return the keys of each token, from its form and the lemmas of all its readings."""
        forms = self._of_column(tokens.column("form"), False) if self.roles & FORM else _UNUSED_COLUMN
        lemmas = self._of_column(tokens.column("lemma"), True) if self.roles & LEMMA else _UNUSED_COLUMN
        rows, offsets = tokens.row_bounds(), np.zeros(tokens.size + 1, np.int32)
        capacity = _USUAL_KEYS * (int(rows[-1]) + 2)
        while True:
            check_offset(capacity, "lookup keys of tokens")
            merged = LookupKeys(offsets, np.empty(capacity, np.int32))
            if _merge(forms, lemmas, self.roles, rows, tokens.size, merged, capacity):
                return merged
            capacity *= 2

    def _look_up(self, values: Words, lemmas: bool) -> LookupKeys:
        folded, count = self.language.folded(values, self.ignore_case, lemmas), len(values)
        endings = ending_sizes(folded, self.language) if self.roles & STEM and not lemmas else np.zeros(count, np.int32)
        offsets = np.zeros(count + 1, np.int32)
        capacity = count + int(np.bitwise_count(endings).sum())
        check_offset(capacity, "words and stems")
        buffer = np.empty((3, capacity), np.int32)
        used = _list_substrings(folded.ranges, endings, count, LEMMA if lemmas else FORM, _Substrings(offsets, *buffer))
        starts, ends, roles = buffer[:, :used]
        substrings = Ranges(folded.ranges.data, starts, ends)
        words = self.table.intern(substrings) if self.adds_words else self.table.codes(substrings)
        check_offset(len(self.table) << ROLE_BITS, "pairs of a word and its roles")
        is_known = words >= 0
        known_before = np.zeros(used + 1, np.int32)
        np.cumsum(is_known, out=known_before[1:])
        keys = (words << ROLE_BITS) | roles
        return LookupKeys(known_before.take(offsets), keys.take(np.flatnonzero(is_known)))

    def _of_column(self, column: Column, lemmas: bool) -> _ColumnKeys:
        codes, vocabulary = column
        pool = vocabulary.cached(("key pool", self.cache_key, lemmas), GrowableArray)

        def add_to_pool(first: int, end: int) -> Ints:
            offsets, keys = self.of_values(vocabulary.between(first, end), lemmas)
            used = pool.used
            check_offset(used + len(keys), "lookup keys of words")
            pool.extend(keys, spare=_USUAL_KEYS)
            return np.column_stack((offsets[:-1], offsets[1:])) + used

        slices = vocabulary.tabulated(("key slices", self.cache_key, lemmas), codes, add_to_pool)
        return _ColumnKeys(np.ascontiguousarray(codes), slices, pool.rows)


@kernel
def _list_substrings(values: Ranges, endings: Ints, count: int, role: int, substrings: _Substrings) -> int:
    """List each value whole, and then without each of its endings. Return the number of substrings."""
    data, used = values.data, 0
    for value in range(count):
        start, end = values.starts[value], values.ends[value]
        is_missing = role == LEMMA and end - start == 1 and data[start] == _NO_LEMMA
        cuts = 0 if is_missing else i64(endings[value]) | 1  # bit n says to cut n bytes off
        while cuts:
            substrings.starts[used], substrings.ends[used] = start, end - lowest_bit(cuts)
            substrings.roles[used] = role if cuts & 1 else STEM
            used += 1
            cuts &= cuts - 1  # clears the lowest bit
        substrings.offsets[value + 1] = used
    return used


@kernel
def _merge(
    forms: _ColumnKeys, lemmas: _ColumnKeys, roles: int, rows: Ints, count: int, merged: LookupKeys, capacity: int
) -> int:
    """Write each token's keys, and return whether they fitted. Token t has the rows from `rows[t]` to `rows[t + 1]`."""
    keys, used = merged.keys, 0
    for token in range(count):
        token_start, first, size = used, 0, 0
        if roles & FORM:
            prefetch(forms.slices, 2 * forms.codes[rows[min(token + 2 * _PREFETCH_DISTANCE, count - 1)]])
            prefetch(forms.pool, forms.slices[2 * forms.codes[rows[min(token + _PREFETCH_DISTANCE, count - 1)]]])
            first = i64(forms.slices[2 * forms.codes[rows[token]]])
            size = forms.slices[2 * forms.codes[rows[token]] + 1] - first
        if used + size + rows[token + 1] - rows[token] + _USUAL_KEYS > capacity:
            return 0
        for number in range(_USUAL_KEYS if roles & FORM else 0):  # a loop of a fixed length is never mispredicted
            keys[used + number] = forms.pool[first + number]
        for number in range(_USUAL_KEYS, size):
            keys[used + number] = forms.pool[first + number]
        used += size
        for row in range(rows[token], rows[token + 1] if roles & LEMMA else 0):
            prefetch(lemmas.slices, 2 * lemmas.codes[min(row + _PREFETCH_DISTANCE, rows[count] - 1)])
            key = lemmas.pool[lemmas.slices[2 * lemmas.codes[row]]]
            is_known = lemmas.slices[2 * lemmas.codes[row]] < lemmas.slices[2 * lemmas.codes[row] + 1]
            # The key is written past the end, where it stops the search for an earlier key of the same word. Two
            # keys are of one word if they differ only in their roles. The first lemma is only compared with the
            # first key, which needs no loop, and an unknown lemma is dropped without a branch.
            keys[used], at = key, token_start
            if row == rows[token]:
                at = token_start if (keys[token_start] ^ key) <= ANY_ROLE else used
            else:
                while (keys[at] ^ key) > ANY_ROLE:
                    at += 1
            keys[at] |= key * is_known
            used += is_known & (at == used)
        merged.offsets[token + 1] = used
    return 1
