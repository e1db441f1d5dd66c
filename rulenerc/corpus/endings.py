"""Finds the endings of a language that words have."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.corpus.language import SHORTEST_STEM, Language
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel

_TRIES: dict[str, Ints] = {}


def ending_sizes(folded: Words, language: Language) -> Ints:
    """For each word, bit n is set if its last n bytes are an ending that leaves a stem."""

    def find() -> Ints:
        sizes, stems = np.empty(len(folded), np.int32), folded.cut(SHORTEST_STEM)[1]
        _find_endings(_trie(language), *stems, len(folded), sizes)
        return sizes

    return folded.cached(("endings", language.key), find)


def longest_endings(folded: Words, language: Language) -> Ranges:
    data, _, ends = folded.ranges
    longest = np.frexp(ending_sizes(folded, language) | 1)[1] - 1
    return Ranges(data, ends - longest, ends)


def _trie(language: Language) -> Ints:
    """Of the endings' bytes from the last, by node and byte: twice the next node, plus one if an ending is whole."""
    if language.key not in _TRIES:
        moves: dict[int, int] = {}
        for ending in filter(None, language.endings):
            node = move = 0
            for byte in reversed(ending.encode()):
                move = 256 * node + byte
                node = moves.setdefault(move, 2 * len(moves) + 2) >> 1
            moves[move] |= 1
        trie = np.zeros(256 * (len(moves) + 1), np.int32)
        trie[list(moves)] = list(moves.values())
        _TRIES[language.key] = trie
    return _TRIES[language.key]


@kernel
def _find_endings(trie: Ints, data: Bytes, starts: Ints, ends: Ints, count: int, sizes: Ints) -> int:
    for word in range(count):
        node = found = 0
        for size in range(1, ends[word] - starts[word] + 1):
            move = i64(trie[256 * node + data[ends[word] - size]])
            if not move:
                break
            node, found = move >> 1, found | (move & 1) << size
        sizes[word] = found
    return 0
