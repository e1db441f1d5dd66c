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
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Column
from rulenerc.corpus.words import Words
from rulenerc.native.growing import GrowableArray
from rulenerc.native.interner import check_offset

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
SLICE_SIZE = 3
# A value's `begins` has two flags and two bitsets. Words fall into classes by their numbers. One bitset has the classes
# of the value's last word, and the other those of the words that its first word follows in some entry.
BEGINS_ENTRY, BEGINS_PHRASE = 1, 2
WORD_CLASSES = 14
OWN_CLASSES, PREVIOUS_CLASSES = 2, 2 + WORD_CLASSES  # the first bit of each bitset


class ValueKeys(NamedTuple):
    """The keys of some values. Value v has `keys[offsets[v]:offsets[v + 1]]`, each after those leading to it."""

    offsets: Ints
    keys: Ints
    begins: Ints  # for each value, whether it may begin any entry, and one of several tokens; see above

    @staticmethod
    def collected(parts: Sequence[Ints], count: int, beginnings: Callable[[Ints], Ints] | None = None) -> ValueKeys:
        """Sort keys that have an OWNER by it. `beginnings` is that method of a trie, if the trie is known."""
        keys = parts[0]
        if len(parts) > 1:
            keys = np.concatenate(parts)
            keys = keys.take(keys[:, OWNER].argsort(kind="stable"), axis=0)
        offsets, begins = np.zeros(count + 1, np.int32), np.zeros(count, np.int32)
        np.cumsum(np.bincount(keys[:, OWNER], minlength=count), out=offsets[1:])
        if beginnings is None:
            begins[:] = BEGINS_ENTRY
        elif len(keys):
            with_keys = np.flatnonzero(np.diff(offsets))
            begins[with_keys] = np.bitwise_or.reduceat(beginnings(keys), offsets.take(with_keys))
        return ValueKeys(offsets, np.ascontiguousarray(keys[:, :KEY_SIZE]), begins)

    def slices(self, first: int = 0) -> Ints:
        """Return the `slices` of `ColumnKeys`, for keys that lie in its pool from row `first` on."""
        slices = np.empty((len(self.begins), SLICE_SIZE), np.int32)
        slices[:, 0], slices[:, 1], slices[:, 2] = (
            self.offsets[:-1] + first,
            self.offsets[1:] + first,
            self.begins,
        )
        return slices

    def as_column(self) -> ColumnKeys:
        """Return the keys of a column that has each of these values once."""
        return ColumnKeys(np.arange(len(self.begins), dtype=np.int32), self.slices(), self.keys, is_used=True)


class ColumnKeys(NamedTuple):
    """The keys of a column. `slices` has for each code the bounds of its rows in `pool`, and its `begins`."""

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
            return found.slices(used)

        slices = vocabulary.tabulated(("key slices", cache_key), codes, add_to_pool)
        return ColumnKeys(np.ascontiguousarray(codes), slices, pool.rows, is_used=True)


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
