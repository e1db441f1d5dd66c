"""Finds which words of a table each value of a column can stand for: itself, or a stem before an ending."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import EMPTY, Column
from rulenerc.corpus.language import LONGEST_ENDING_BYTES, Language
from rulenerc.lexicon.trie import WordLists
from rulenerc.native.interner import Interner, Ranges, find
from rulenerc.native.kernel import Bytes, Ints, Longs, kernel, wide

_NO_WORDS = np.full(2, -1, np.int32)


class Folding(NamedTuple):
    language: Language
    ignore_case: bool = False
    lemmas: bool = False
    stems: bool = False


class _Pool:
    def __init__(self) -> None:
        self.words, self.used = _NO_WORDS.copy(), len(_NO_WORDS)

    @property
    def nbytes(self) -> int:
        return self.words.nbytes


def no_words(rows: int) -> WordLists:
    return WordLists(np.zeros(rows, np.int32), np.zeros(1, np.int32), _NO_WORDS)


def word_lists(column: Column, folding: Folding, table: Interner, name: Hashable, adding: bool = False) -> WordLists:
    """`name` identifies the table. With `adding`, every value and stem is first made one of its words."""
    name = name, folding.lemmas, column.derivation
    pool = column.vocabulary.kept(("pool", name), _Pool)

    def list_words(codes: Ints) -> Ints:
        keys, endings = _keys(column._replace(codes=codes), folding)
        if adding:
            value, size = np.nonzero((endings[:, None] | 1) >> np.arange(LONGEST_ENDING_BYTES + 1, dtype=np.int32) & 1)
            table.intern(Ranges(keys.data, keys.starts[value], (keys.ends[value] - size).astype(np.int32)))
        needed = pool.used + 2 * len(codes) + int(np.bitwise_count(endings).sum())
        if needed > len(pool.words):
            pool.words = np.concatenate((pool.words[: pool.used], np.empty(needed, np.int32)))
        pointers = np.empty(len(codes), np.int32)
        with table.lock:
            slots, offsets, arena = table.table
            pool.used = _list_words(
                slots, len(slots), offsets, arena, *keys, endings, len(codes), pool.words, pool.used, pointers
            )
        return pointers

    pointers = column.vocabulary.tabulated(("words", name), list_words)
    return WordLists(np.ascontiguousarray(column.codes), pointers, pool.words)


def _keys(column: Column, folding: Folding) -> tuple[Ranges, Ints]:
    """Folded values and the sizes of their endings, worked out once for all lexicons that fold alike."""
    language, ignore_case, lemmas, stems = folding
    name = language.key, ignore_case, lemmas
    keys = column.vocabulary.kept(("keys", name), Interner)

    def fold(values: list[str]) -> list[str]:
        return language.fold([value * (value != EMPTY) for value in values] if lemmas else values, ignore_case, lemmas)

    codes = column.judged(("key", name), lambda values: keys.intern(Ranges.of_texts(fold(values))).tolist())
    if not stems:
        return keys.ranges(codes), np.zeros(len(codes), np.int32)
    return keys.ranges(codes), column.judged(("endings", name), lambda values: language.ending_sizes(fold(values)))


@kernel
def _list_words(
    slots: Longs, size: int, offsets: Ints, arena: Bytes, data: Bytes, starts: Ints, ends: Ints, endings: Ints,
    count: int, pool: Ints, used: int, pointers: Ints,
) -> int:  # fmt: skip
    for value in range(count):
        at, cuts, cut, any_found = used, wide(endings[value]) | 1, 0, False
        start, end = wide(starts[value]), wide(ends[value])
        while cuts:
            if cuts & 1:
                word = find(slots, size, offsets, arena, data, start, end - cut) if end > start else -1
                if word >= 0 or cut == 0:
                    pool[at], at = word, at + 1
                any_found |= word >= 0
            cuts, cut = cuts >> 1, cut + 1
        pool[at] = -1
        pointers[value] = used if any_found else 0
        used = at + 1 if any_found else used
    return used
