"""A trie over word numbers, and the kernel that walks it from every token.

Its edges are one hash table, keyed on a node and a word, and the node that an edge leads to is numbered by the
edge's slot. Building it takes one pass.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import ANY_ROLE, ROLE_BITS, LookupKeys
from rulenerc.native.interner import check_offset, mix
from rulenerc.native.kernel import i64, kernel, subroutine

SOLE_ROOT = -1  # has no edges: the node of an entry's first word is that word's number
_BEGINS, _BEGINS_SEVERAL = 1, 2


class Paths(NamedTuple):
    """Entries: the words before their last are `words[firsts[e] : firsts[e] + leading[e]]`."""

    roots: Ints
    words: Ints
    firsts: Ints
    leading: Ints
    kinds: Ints  # of entries of one kind with the same words, only the first and the last are kept


class LastWords(NamedTuple):
    """Each way in which an entry can end, with the roles in which a token may have that word."""

    entries: Ints
    ways: Ints


class Trie(NamedTuple):
    edges: Longs
    size: int
    first_node: int  # that of the first slot; those below are roots, or first words
    heads: Ints  # by node: twice its latest place in `endings`, plus one if it has children
    endings: Ints  # pairs: an entry above its roles, and the place of the node's previous pair or 0
    begins: Bytes  # by a word's lowest bits: a quick test of whether entries may begin with it
    word_mask: int

    @staticmethod
    def of(paths: Paths, last: LastWords, first_node: int, sole_root: bool) -> Trie:
        leading = paths.leading.take(last.entries)
        steps = int(paths.leading.sum()) + len(leading) - sole_root * len(paths.leading)
        check_offset(max(first_node + 2 * steps, len(paths.leading) << ROLE_BITS, 2 * len(leading) + 2), "trie nodes")
        size, word_mask = 3 * steps // 2 + 1, (1 << (first_node if sole_root else 32 * len(leading)).bit_length()) - 1
        trie = Trie(
            np.zeros(size, np.int64), size, first_node, np.zeros(first_node + size, np.int32),
            np.zeros(2 * len(leading) + 2, np.int32), np.zeros(word_mask + 1, np.uint8), word_mask,
        )  # fmt: skip
        _insert(trie, paths, last, len(leading))
        return trie

    def walk(self, tokens: LookupKeys, sentences: Ints, roots: Ints | None, leading_role: int, several: bool) -> Ints:
        """Three rows: starts, in order, ends and entries.

        `roots` are by sentence. Words before the last count in that role, and with `several` there must be some.
        """
        roots = np.full(len(sentences), SOLE_ROOT, np.int32) if roots is None else roots
        most_ways = int((tokens.bounds[1:] - tokens.bounds[:-1]).max(initial=0))
        stack, room = np.empty(2 * (MAX_WORDS + 1) * (most_ways + 1), np.int64), 4 * len(tokens.bounds)
        while True:
            found = np.empty((3, room), np.int32)
            count = _walk(self, tokens, sentences, roots, len(sentences) - 1, leading_role, several, stack, found, room)
            if count <= room:
                return found[:, :count]
            room = count


@subroutine
def _slot(trie: Trie, key: int) -> int:
    """The one that holds the key, or the empty one where it belongs."""
    edges, size = trie.edges, trie.size
    slot = i64((mix(np.uint64(0), np.uint64(key)) >> np.uint64(32)) * np.uint64(size) >> np.uint64(32))
    while edges[slot] and edges[slot] != key:
        slot = slot + 1 if slot + 1 < size else 0
    return slot


@subroutine
def _key(node: int, word: int) -> int:
    return (node + 1) << 32 | word


@kernel
def _insert(trie: Trie, paths: Paths, last: LastWords, count: int) -> int:
    heads, endings, kinds, used = trie.heads, trie.endings, paths.kinds, 1
    for number in range(count):
        entry, way = last.entries[number], last.ways[number]
        roles, node, leading = way & ANY_ROLE, i64(paths.roots[entry]), paths.leading[entry]
        for depth in range(leading + 1):
            word = i64(paths.words[paths.firsts[entry] + depth] if depth < leading else way >> ROLE_BITS)
            if depth:
                heads[node] |= 1
            else:
                trie.begins[word & trie.word_mask] |= _BEGINS | _BEGINS_SEVERAL if leading else _BEGINS
            if node == SOLE_ROOT:
                node = word
            else:
                slot = _slot(trie, _key(node, word))
                trie.edges[slot], node = _key(node, word), trie.first_node + slot
        at, latest, alike = i64(heads[node] >> 1), 0, 0
        while at:
            if endings[2 * at] & ANY_ROLE == roles and kinds[endings[2 * at] >> ROLE_BITS] == kinds[entry]:
                latest, alike = latest or at, alike + 1
            at = i64(endings[2 * at + 1])
        if alike < 2:
            endings[2 * used + 1], heads[node] = heads[node] >> 1, 2 * used | heads[node] & 1
            latest, used = used, used + 1
        endings[2 * latest] = entry << ROLE_BITS | roles
    return used


@kernel
def _walk(
    trie: Trie, tokens: LookupKeys, sentences: Ints, roots: Ints, sentence_count: int, leading_role: int, several: int,
    stack: Longs, found: Ints, room: int,
) -> int:  # fmt: skip
    heads, endings, bounds, ways = trie.heads, trie.endings, tokens.bounds, tokens.ways
    count = sentence = 0
    start, beginning = 0, _BEGINS_SEVERAL if several else _BEGINS
    # Going by ways rather than by tokens, the loop has no branch that is hard to predict.
    for first_way in range(bounds[sentences[sentence_count]]):
        if not trie.begins[ways[first_way] >> ROLE_BITS & trie.word_mask] & beginning:
            continue
        while bounds[sentences[sentence + 1]] <= first_way:
            sentence += 1
        start = max(start, sentences[sentence])
        while bounds[start + 1] <= first_way:
            start += 1
        stack[0], stack[1], depth = roots[sentence], start, 2
        while depth:
            depth -= 2
            node, token = stack[depth], stack[depth + 1]
            for way in range(bounds[token], bounds[token + 1]) if token > start else range(first_way, first_way + 1):
                child = i64(ways[way] >> ROLE_BITS)
                if node != SOLE_ROOT:
                    slot = _slot(trie, _key(node, child))
                    if not trie.edges[slot]:
                        continue
                    child = trie.first_node + slot
                at = 0 if several and token == start else i64(heads[child] >> 1)
                while at:
                    if endings[2 * at] & ways[way] & ANY_ROLE:
                        if count < room:
                            found[count], found[room + count] = start, token + 1
                            found[2 * room + count] = endings[2 * at] >> ROLE_BITS
                        count += 1
                    at = i64(endings[2 * at + 1])
                if heads[child] & 1 and ways[way] & leading_role and token + 1 < sentences[sentence + 1]:
                    stack[depth], stack[depth + 1], depth = child, token + 1, depth + 2
    return count
