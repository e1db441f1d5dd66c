"""A trie over word numbers, built level by level with NumPy, and the kernel that walks it from every token.

Nodes are numbered breadth first, so a node's children are a sorted stretch of one array.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.lexicon.entries import MOST_WORDS
from rulenerc.native.kernel import Bytes, Ints, Longs, Mask, kernel, subroutine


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
    """At `pool[pointers[codes[row]]]`: the row's own word number or -1, those of its stems, and -1.

    Pointer 0 has none.
    """

    codes: Ints
    pointers: Ints
    pool: Ints

    def at(self, rows: Ints | Longs) -> Ints:
        return self.pointers.take(self.codes.take(rows))


class Walk(NamedTuple):
    """The tokens to walk from, each with its root, and the fewest words of an entry that counts."""

    starts: Ints
    roots: Ints
    fewest_words: int = 1


def build_trie(root_count: int, paths: Paths, last: LastWords, word_count: int = 0) -> Trie:
    """The first root gets a child for each of `word_count` words, so that it needs no search."""
    node_of = paths.roots.astype(np.int64)
    final = np.empty(len(last.entries), np.int64)
    levels, count = [np.full(root_count, -1, np.int64)], root_count
    last_depth = paths.leading[last.entries]
    for depth in range(int(paths.leading.max(initial=-1)) + 1):
        going, ending = np.flatnonzero(paths.leading > depth), np.flatnonzero(last_depth == depth)
        steps = (
            node_of[going] << 32 | paths.words[paths.firsts[going] + depth],
            node_of[last.entries[ending]] << 32 | last.words[ending],
            np.arange(0 if depth else word_count),
        )
        edges, nodes = np.unique(np.concatenate(steps), return_inverse=True)
        node_of[going], final[ending], _ = np.split(nodes + count, [len(going), len(going) + len(ending)])
        levels.append(edges)
        count += len(edges)
    edges = np.concatenate(levels)
    kinds = paths.kinds[last.entries].astype(np.int64) * 2 + last.need_ending
    groups = final << 32 | kinds
    order = groups.argsort()
    firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    entries = (last.entries * 2 + last.need_ending)[order]
    extremes = np.column_stack((np.minimum.reduceat(entries, firsts), np.maximum.reduceat(entries, firsts)))
    different = np.column_stack((np.ones(len(firsts), np.bool_), extremes[:, 0] != extremes[:, 1]))
    children = np.bincount(edges[root_count:] >> 32, minlength=count).cumsum() + root_count
    ends = np.bincount(final[order[firsts]], different.sum(axis=1), count).cumsum()
    arrays = edges & 0xFFFFFFFF, np.append(root_count, children), np.append(0, ends), extremes[different]
    return Trie._make(array.astype(np.int32) for array in arrays)


def walk(
    trie: Trie, tokens: Tokens, task: Walk, forms: WordLists, lemmas: WordLists, by_lemma: bool
) -> tuple[Ints, Mask]:
    """Rows of start, end and entry; and for each start, whether an entry of several words can begin with it."""
    rows, starts = tokens.row_bounds(), task.starts
    most_readings = 1 if tokens.readings is None else int(np.diff(rows).max(initial=1))
    stack, room = np.empty(2 * (MOST_WORDS + 1) * (most_readings + 1), np.int64), 2 * len(starts) + 8
    opens = np.zeros(len(starts), np.uint8)
    while True:
        found = np.empty((room, 3), np.int32)
        count = _walk(
            *trie, *task, len(starts), tokens.sentences, tokens.sentence_of(), rows, *forms, *lemmas, by_lemma,
            stack, opens, found, room,
        )  # fmt: skip
        if count <= room:
            return found[:count], opens.view(np.bool_)
        room = count


@subroutine
def _child(words: Ints, children: Ints, node: int, word: int) -> int:
    """A binary search without unpredictable branches."""
    low, size = np.int64(children[node]), np.int64(children[node + 1] - children[node])
    if word < size and words[low + word] == word:  # a lexicon's root has every word
        return int(low + word)
    while size > 1:
        half = size >> 1
        low, size = low + half * (words[low + half] <= word), size - half
    return int(low) if size and words[low] == word else -1


@kernel
def _walk(
    words: Ints, children: Ints, ends: Ints, entries: Ints, starts: Ints, roots: Ints, fewest_words: int,
    start_count: int, sentences: Ints, sentence_of: Ints, rows: Ints, forms: Ints, form_pointers: Ints, form_pool: Ints,
    lemmas: Ints, lemma_pointers: Ints, lemma_pool: Ints, by_lemma: int,
    stack: Longs, opens: Bytes, found: Ints, room: int,
) -> int:  # fmt: skip
    count = 0
    for number in range(start_count):
        start = starts[number]
        row = rows[start]
        if form_pointers[forms[row]] == 0 and lemma_pointers[lemmas[row]] == 0 and rows[start + 1] == row + 1:
            continue
        stack[0], stack[1], depth = roots[number], start, 2
        while depth:
            depth -= 2
            node, token = stack[depth], stack[depth + 1]
            first, pointer = rows[token], form_pointers[forms[rows[token]]]
            listed = 1
            while form_pool[pointer + listed] >= 0:
                listed += 1
            # The token's ways to be a word: its form, its stems, and each reading's lemma.
            for way in range(listed + rows[token + 1] - first):
                if way < listed:
                    word = form_pool[pointer + way]
                else:
                    word = lemma_pool[lemma_pointers[lemmas[first + way - listed]]]
                    for earlier in range(first, first + way - listed):
                        word = -1 if lemma_pool[lemma_pointers[lemmas[earlier]]] == word else word
                    word = -1 if word == form_pool[pointer] else word
                child = _child(words, children, node, word) if word >= 0 else -1
                if child < 0:
                    continue
                for end in range(ends[child], ends[child + 1]):
                    if (0 < way < listed or not entries[end] & 1) and token + 1 - start >= fewest_words:
                        if count < room:
                            found[3 * count], found[3 * count + 1] = start, token + 1
                            found[3 * count + 2] = entries[end] >> 1
                        count += 1
                if children[child] < children[child + 1] and (way == 0 or by_lemma):
                    opens[number] = 1
                    if token + 1 < sentences[sentence_of[start] + 1]:
                        stack[depth], stack[depth + 1], depth = child, token + 1, depth + 2
    return count
