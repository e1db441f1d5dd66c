"""Finds which of a language's endings each word has, by walking a trie of the endings from the word's last byte."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.language import SHORTEST_STEM, Language
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel

_TRIES: dict[str, Ints] = {}


def ending_sizes(folded: Words, language: Language) -> Ints:
    """Return a bitset for each word, where bit n is set if its last n bytes are an ending that leaves a stem.

    With the endings "ko" and "eko", "etxeko" gives 0b1100. The words must have been through `Language.folded`.
    """

    def find() -> Ints:
        sizes, tails = np.empty(len(folded), np.int32), folded.cut(SHORTEST_STEM)[1]
        _find_endings(_trie(language), tails, len(folded), sizes)
        return sizes

    return folded.cached(("endings", language.key), find)


def longest_endings(folded: Words, language: Language) -> Ranges:
    """Return each word's longest ending, which is empty if it has none."""
    data, _, ends = folded.ranges
    longest = np.frexp(ending_sizes(folded, language) | 1)[1] - 1  # the index of the highest bit
    return Ranges(data, ends - longest, ends)


def _trie(language: Language) -> Ints:
    """Return the trie of the language's endings, read backwards, with node 0 as its root.

    `trie[256 * node + byte]` is 0 if there is no such edge, and else twice the next node, plus one if an ending is
    complete there.
    """
    if language.key not in _TRIES:
        edges: dict[int, int] = {}
        for ending in filter(None, language.endings):
            node = edge = 0
            for byte in reversed(ending.encode()):
                edge = 256 * node + byte
                node = edges.setdefault(edge, 2 * len(edges) + 2) >> 1
            edges[edge] |= 1
        trie = np.zeros(256 * (len(edges) + 1), np.int32)
        trie[list(edges)] = list(edges.values())
        _TRIES[language.key] = trie
    return _TRIES[language.key]


@kernel
def _find_endings(trie: Ints, words: Ranges, count: int, sizes: Ints) -> int:
    data, starts, ends = words.data, words.starts, words.ends
    for word in range(count):
        node = found = 0
        for size in range(1, ends[word] - starts[word] + 1):
            edge = i64(trie[256 * node + data[ends[word] - size]])
            if not edge:
                break
            node = edge >> 1
            found |= (edge & 1) << size
        sizes[word] = found
    return 0
