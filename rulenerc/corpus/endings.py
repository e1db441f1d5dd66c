"""Finds which of a language's endings each word has, by walking a trie of the endings from the word's last byte."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.corpus.language import SHORTEST_STEM, Language
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import lowest_bit
from rulenerc.tuples import NamedTuple

_MAX_SIZE = 30  # bytes of all of a word's endings together, so that the sizes fit a 32-bit bitset


class _Endings(NamedTuple):
    """A language's endings and stacked endings as tries, and a flag for each byte that is a suffix mark."""

    plain: Ints
    stacked: Ints
    is_mark: Bytes
    mark_count: int


_ENDINGS: dict[str, _Endings] = {}


def ending_sizes(folded: Words, language: Language) -> Ints:
    """Return a bitset for each word, where bit n is set if its last n bytes are an ending that leaves a stem.

    With the endings "ko" and "eko", "etxeko" gives 0b1100. An ending includes its joiner and the endings that are
    stacked after it. The words must have been through `Language.folded`.
    """

    def find() -> Ints:
        sizes, tails = np.empty(len(folded), np.int32), folded.cut(SHORTEST_STEM)[1]
        _find_endings(_endings(language), tails, len(folded), sizes)
        return sizes

    return folded.cached(("endings", language.key), find)


def longest_endings(folded: Words, language: Language) -> Ranges:
    """Return each word's longest ending, which is empty if it has none."""
    data, _, ends = folded.ranges
    longest = np.frexp(ending_sizes(folded, language) | 1)[1] - 1  # the index of the highest bit
    return Ranges(data, ends - longest, ends)


def suffix_trie(suffixes: Iterable[str]) -> tuple[Ints, list[int]]:
    """Return the trie of the suffixes, read backwards from node 0, and the node at which each suffix is complete.

    `trie[256 * node + byte]` is 0 if there is no such edge, and else twice the next node, plus one if a suffix is
    complete there.
    """
    edges: dict[int, int] = {}
    nodes = []
    for suffix in suffixes:
        node = edge = 0
        for byte in reversed(suffix.encode()):
            edge = 256 * node + byte
            node = edges.setdefault(edge, 2 * len(edges) + 2) >> 1
        if node:
            edges[edge] |= 1
        nodes.append(node)
    trie = np.zeros(256 * (len(edges) + 1), np.int32)
    trie[list(edges)] = list(edges.values())
    return trie, nodes


def _endings(language: Language) -> _Endings:
    if language.key not in _ENDINGS:
        marks, is_mark = language.own_list("suffix_marks"), np.zeros(256, np.uint8)
        is_mark[list(map(ord, marks))] = 1
        plain, stacked = (suffix_trie(own)[0] for own in (language.endings, language.own_list("stacked_endings")))
        _ENDINGS[language.key] = _Endings(plain, stacked, is_mark, len(marks))
    return _ENDINGS[language.key]


@subroutine
def _suffix_sizes(trie: Ints, data: Bytes, start: int, end: int) -> int:
    """Return a bitset of the sizes of the trie's suffixes that `data[start:end]` ends in."""
    node = found = 0
    for size in range(1, end - start + 1):
        edge = i64(trie[256 * node + data[end - size]])
        if not edge:
            break
        node = edge >> 1
        found |= (edge & 1) << size
    return found


@kernel
def _find_endings(endings: _Endings, words: Ranges, count: int, sizes: Ints) -> int:
    data = words.data
    for word in range(count):
        end = i64(words.ends[word])
        start = max(i64(words.starts[word]), end - _MAX_SIZE)
        found, stacks = 0, 1  # bit n of `stacks` says that the last n bytes are all stacked endings
        while stacks:
            stack = lowest_bit(stacks)
            found |= _suffix_sizes(endings.plain, data, start, end - stack) << stack
            stacks = (stacks & (stacks - 1)) | (_suffix_sizes(endings.stacked, data, start, end - stack) << stack)
        if endings.mark_count:
            for at in range(start, end - 1):
                found |= i64(endings.is_mark[data[at]]) << (end - at)
        sizes[word] = found
    return 0
