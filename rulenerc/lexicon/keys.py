"""Lookup keys: the words of a lexicon that a token could be, each with the roles in which it is that word.

With the lemma "Bilbo", the token "Bilboko" has the keys Bilboko (FORM) and Bilbo (STEM, and again LEMMA). A word here
is a piece (see `corpus/pieces.py`), so one token may be several words in a row. Keys are therefore the edges of a small
graph that leads from START to END. "Coca-Colan" has

    START -Coca-> 1 -"-"-> 2 -Colan-> END  (FORM)        START -Coca-> 4 -"-"-> 5 -Cola-> END  (STEM)

The roles of a way through the graph are those that all its edges share. Each distinct value of a column is looked up
once, and its keys are kept with the column's vocabulary.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Column
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.vocabulary import repeated_rows
from rulenerc.corpus.words import Words
from rulenerc.native.growing import GrowableArray
from rulenerc.native.interner import check_offset
from rulenerc.tuples import NamedTuple

FORM = 1  # the token as it stands
LEMMA = 2
NO_PERIOD = 4  # the token without its final period
STEM = 8  # the token without an ending
INFLECTED = 16  # the token and the word have a stem in common
ANY_CASE_LEMMA = 32  # the lemma, in any letter case
PART = 64  # the end of a stem or a lemma, in any letter case
LEMMA_STEM = 128  # the lemma and the word differ only in their last letters, as another gender or number would
ANY_ROLE = 255

# A key is a row of four numbers. While keys are being collected, a fifth says which value has the key.
WORD, ROLES, SOURCE, TARGET, OWNER = range(5)
KEY_SIZE = 4
START, END = 0, -1
# A value's slice is a row of seven numbers: the boundaries of its keys, and five that `starts.py` describes.
FIRST_KEY, END_KEY, BEGINS, AS_FIRST, AFTER_FIRST, AS_SECOND, BEFORE_SECOND, SLICE_SIZE = range(8)
BEGINS_ENTRY, BEGINS_PHRASE = 1, 2  # the flags of BEGINS: any entry, and one of several tokens


class ValueKeys(NamedTuple):
    """The keys of some values, and a slice for each value. Each key comes after those that lead to it."""

    slices: Ints
    keys: Ints

    @staticmethod
    def collected(parts: Sequence[Ints], count: int) -> ValueKeys:
        """Sort keys that have an OWNER by it. The keys of each part must be in that order already."""
        keys = parts[0]
        if len(parts) > 1:
            keys = np.concatenate(parts)
            keys = keys.take(keys[:, OWNER].argsort(kind="stable"), axis=0)
        slices = np.zeros((count, SLICE_SIZE), np.int32)
        slices[:, END_KEY] = np.bincount(keys[:, OWNER], minlength=count).cumsum()
        slices[1:, FIRST_KEY] = slices[:-1, END_KEY]
        return ValueKeys(slices, np.ascontiguousarray(keys[:, :KEY_SIZE]))

    @property
    def begins(self) -> Ints:
        """The BEGINS of each value."""
        return self.slices[:, BEGINS]

    def as_column(self) -> ColumnKeys:
        """Return the keys of a column that has each of these values once."""
        return ColumnKeys(np.arange(len(self.slices), dtype=np.int32), self.slices, self.keys, is_used=True)


class ColumnKeys(NamedTuple):
    """The keys of a column. Each code has a row of `slices`, which points to its keys in `pool`."""

    codes: Ints
    slices: Ints
    pool: Ints
    is_used: int

    @staticmethod
    def of(column: Column, cache_key: Hashable, look_up: Callable[[Words], ValueKeys]) -> ColumnKeys:
        """Return the keys that `look_up` gives the column's values. `cache_key` names that function."""
        codes, vocabulary = column
        pool = vocabulary.cached(("key pool", cache_key), GrowableArray)

        def add_to_pool(first: int, end: int) -> Ints:
            found, used = look_up(vocabulary.between(first, end)), pool.used
            check_offset(used + len(found.keys), "lookup keys of words")
            pool.extend(found.keys, spare=1)  # the spare row gives even an empty pool its shape
            slices = found.slices.copy()
            slices[:, FIRST_KEY] += used
            slices[:, END_KEY] += used
            return slices

        slices = vocabulary.tabulated(("key slices", cache_key), codes, add_to_pool)
        return ColumnKeys(np.ascontiguousarray(codes), slices, pool.rows, is_used=True)

    def compacted(self) -> ColumnKeys:
        """Return the same keys with slices of their own, for only the values that occur."""
        firsts, codes = repeated_rows(self.codes.astype(np.int64).reshape(-1, 1), len(self.slices))
        return self._replace(codes=codes, slices=self.slices.take(self.codes.take(firsts), axis=0))

    def of_codes(self, codes: Ints) -> tuple[Ints, Ints]:
        """Return the keys of these codes in turn, and how many each has."""
        firsts, ends = self.slices[codes, FIRST_KEY], self.slices[codes, END_KEY]
        return self.pool.take(numbers_between(firsts, ends), axis=0), ends - firsts


UNUSED_COLUMN = ColumnKeys(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int32), is_used=False)


class TokenKeys(NamedTuple):
    """The keys of some tokens. Token t has the rows from `rows[t]` up to `rows[t + 1]` of each column.

    `surfaces` has the keys of the column of multiword tokens, in which `last_word` is the code that ends one.
    `lemma_stems` flags the rows whose keys count in the role LEMMA_STEM, and is read only for such keys.
    """

    rows: Ints
    forms: ColumnKeys
    lemmas: ColumnKeys = UNUSED_COLUMN
    surfaces: ColumnKeys = UNUSED_COLUMN
    last_word: int = 0
    lemma_stems: Ints = UNUSED_COLUMN.codes
