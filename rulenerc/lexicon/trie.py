"""A trie over word numbers, built level by level with NumPy, and the kernel that walks it from every token.

Nodes are numbered breadth first, so a node's children are a sorted stretch of one array.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.lexicon.entries import MOST_WORDS
from rulenerc.native.kernel import Ints, Longs, Mask, kernel, subroutine


class Trie(NamedTuple):
    words: Ints  # the word that leads to each node
    children: Ints  # offsets into nodes
    ends: Ints  # offsets into `entries`
    entries: Ints  # twice the entry's number, plus one if the last word must have an ending


class Paths(NamedTuple):
    """Entries: the words before their last are `words[firsts[e] : firsts[e] + leading[e]]`."""

    roots: Ints
    words: Ints
    firsts: Ints
    leading: Ints
    kinds: Ints  # of entries of one kind with the same words, only the first and the last are kept


class LastWords(NamedTuple):
    """Each way in which an entry can end."""

    entries: Ints
    words: Ints
    need_ending: Mask


class WordLists(NamedTuple):
    """At `pool[pointers[row]]`: the row's own word number or -1, those of its stems, and -1. Pointer 0 has none."""

    pointers: Ints
    pool: Ints


def build_trie(root_count: int, paths: Paths, last: LastWords) -> Trie:
    node_of = paths.roots.astype(np.int64)
    final = np.empty(len(last.entries), np.int64)
    levels, count = [np.full(root_count, -1, np.int64)], root_count
    last_depth = paths.leading[last.entries]
    for depth in range(int(paths.leading.max(initial=-1)) + 1):
        going, ending = np.flatnonzero(paths.leading > depth), np.flatnonzero(last_depth == depth)
        steps = (
            node_of[going] << 32 | paths.words[paths.firsts[going] + depth],
            node_of[last.entries[ending]] << 32 | last.words[ending],
        )
        edges, nodes = np.unique(np.concatenate(steps), return_inverse=True)
        node_of[going], final[ending] = np.split(nodes + count, [len(going)])
        levels.append(edges)
        count += len(edges)
    edges = np.concatenate(levels)
    kinds = paths.kinds[last.entries].astype(np.int64) * 2 + last.need_ending
    order = np.lexsort((last.entries, kinds, final))
    changes = np.diff(final[order] << 32 | kinds[order], prepend=-1, append=-1) != 0
    kept = order[changes[:-1] | changes[1:]]
    every_node = np.arange(count + 1)
    arrays = (
        edges & 0xFFFFFFFF, (edges >> 32).searchsorted(every_node), final[kept].searchsorted(every_node),
        last.entries[kept] * 2 + last.need_ending[kept],
    )  # fmt: skip
    return Trie._make(array.astype(np.int32) for array in arrays)


def walk(trie: Trie, tokens: Tokens, roots: Ints, forms: WordLists, lemmas: WordLists, by_lemma: bool) -> Ints:
    """Rows of start, end and entry, in no order. `roots` has a node for each sentence."""
    rows = tokens.row_bounds()
    most_readings = 1 if tokens.readings is None else int(np.diff(rows).max(initial=1))
    stack, room = np.empty(2 * (MOST_WORDS + 1) * (most_readings + 1), np.int64), tokens.size // 4 + 8
    while True:
        found = np.empty((room, 3), np.int32)
        count = _walk(*trie, tokens.sentences, len(roots), roots, rows, *forms, *lemmas, by_lemma, stack, found, room)
        if count <= room:
            return found[:count]
        room = count


@subroutine
def _child(words: Ints, children: Ints, node: int, word: int) -> int:
    low, high = np.int64(children[node]), np.int64(children[node + 1])
    while low < high:
        middle = (low + high) >> 1
        if words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < children[node + 1] and words[low] == word else -1


@kernel
def _walk(
    words: Ints, children: Ints, ends: Ints, entries: Ints, sentences: Ints, sentence_count: int, roots: Ints,
    rows: Ints, form_pointers: Ints, form_pool: Ints, lemma_pointers: Ints, lemma_pool: Ints, by_lemma: int,
    stack: Longs, found: Ints, room: int,
) -> int:  # fmt: skip
    count = 0
    for sentence in range(sentence_count):
        for start in range(sentences[sentence], sentences[sentence + 1]):
            row = rows[start]
            if form_pointers[row] == 0 and lemma_pointers[row] == 0 and rows[start + 1] == row + 1:
                continue
            stack[0], stack[1], depth = roots[sentence], start, 2
            while depth:
                depth -= 2
                node, token = stack[depth], stack[depth + 1]
                first, pointer = rows[token], form_pointers[rows[token]]
                listed = 1
                while form_pool[pointer + listed] >= 0:
                    listed += 1
                # The token's ways to be a word: its form, its stems, and each reading's lemma.
                for way in range(listed + rows[token + 1] - first):
                    if way < listed:
                        word = form_pool[pointer + way]
                    else:
                        word = lemma_pool[lemma_pointers[first + way - listed]]
                        for earlier in range(first, first + way - listed):
                            word = -1 if lemma_pool[lemma_pointers[earlier]] == word else word
                        word = -1 if word == form_pool[pointer] else word
                    child = _child(words, children, node, word) if word >= 0 else -1
                    if child < 0:
                        continue
                    for end in range(ends[child], ends[child + 1]):
                        if 0 < way < listed or not entries[end] & 1:
                            if count < room:
                                found[3 * count], found[3 * count + 1] = start, token + 1
                                found[3 * count + 2] = entries[end] >> 1
                            count += 1
                    goes_on = token + 1 < sentences[sentence + 1] and children[child] < children[child + 1]
                    if goes_on and (way == 0 or by_lemma):
                        stack[depth], stack[depth + 1], depth = child, token + 1, depth + 2
    return count
