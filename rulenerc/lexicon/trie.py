"""A trie over word ids, and the kernel that walks it from every token.

All edges are in one hash table, keyed on a node and a word. The node that an edge leads to is numbered by the edge's
slot, so building the trie takes one pass. A token may be several words (see `keys.py`), so the walk is a depth-first
search.

A lexicon's trie has one root, SOLE_ROOT, which needs no edges: the node of an entry's first word is that word's id.
A document memory has a root for each document.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import ANY_ROLE, ROLE_BITS, LookupKeys
from rulenerc.native.interner import check_offset, mix
from rulenerc.native.kernel import i64, kernel, subroutine

SOLE_ROOT = -1
_BEGINS_ENTRY, _BEGINS_PHRASE = 1, 2
_HAS_CHILDREN = 1


class EntryPrefixes(NamedTuple):
    """The words of each entry but its last. Entry e has `words[starts[e]:starts[e] + lengths[e]]`, under `roots[e]`."""

    roots: Ints
    words: Ints
    starts: Ints
    lengths: Ints
    kinds: Ints  # of entries of one kind with the same words, only the first and the last are kept


class LastWords(NamedTuple):
    """The words in which entries can end, as lookup keys whose roles are those that a token may match in.

    An entry has several rows if its last word has several stems, as "Zentrala" and "Zentral".
    """

    entries: Ints
    keys: Ints


class _Search(NamedTuple):
    """The sentences to search and the root to start from in each, with the options of `Trie.walk`."""

    sentences: Ints
    roots: Ints
    sentence_count: int
    prefix_role: int
    phrases_only: int


class Trie(NamedTuple):
    """The entries of lexicons or of a memory, by their words.

    The entries that end at a node form a linked list in `outputs`. Item i of the lists is the pair
    `outputs[2 * i] = entry << ROLE_BITS | roles` and `outputs[2 * i + 1] = next item`, where 0 ends the list.
    """

    edges: Longs  # the hash table; 0 is an empty slot
    size: int  # the number of slots
    first_node: int  # the node of slot 0; those below it are roots, or first words
    heads: Ints  # for each node, `first item of its list << 1 | _HAS_CHILDREN`
    outputs: Ints
    first_words: Bytes  # a prefilter on `word & word_mask`: whether an entry or a phrase may begin with the word
    word_mask: int

    @staticmethod
    def of(prefixes: EntryPrefixes, last: LastWords, first_node: int, sole_root: bool) -> Trie:
        """Build a trie. `first_node` is the number of words if it has a sole root, and else the number of roots."""
        entry_count, path_count = len(prefixes.lengths), len(last.entries)
        max_edges = int(prefixes.lengths.sum()) + path_count - (entry_count if sole_root else 0)
        check_offset(max(first_node + 2 * max_edges, entry_count << ROLE_BITS, 2 * path_count + 2), "trie nodes")
        size = 3 * max_edges // 2 + 1
        prefilter_size = 1 << (first_node if sole_root else 32 * path_count).bit_length()
        trie = Trie(
            edges=np.zeros(size, np.int64),
            size=size,
            first_node=first_node,
            heads=np.zeros(first_node + size, np.int32),
            outputs=np.zeros(2 * path_count + 2, np.int32),
            first_words=np.zeros(prefilter_size, np.uint8),
            word_mask=prefilter_size - 1,
        )
        _insert(trie, prefixes, last, path_count)
        return trie

    def walk(
        self, tokens: LookupKeys, sentences: Ints, roots: Ints | None, prefix_role: int, phrases_only: bool
    ) -> Ints:
        """Find the entries in the tokens, and return three rows: their starts, in order, their ends and their numbers.

        `roots` has a root for each sentence, or is None for SOLE_ROOT. The words before an entry's last must match in
        `prefix_role`. With `phrases_only`, entries of one word are left out.
        """
        roots = np.full(len(sentences), SOLE_ROOT, np.int32) if roots is None else roots
        search = _Search(sentences, roots, len(sentences) - 1, prefix_role, phrases_only)
        max_keys = int((tokens.offsets[1:] - tokens.offsets[:-1]).max(initial=0))
        stack = np.empty(2 * (MAX_WORDS + 1) * (max_keys + 1), np.int64)
        capacity = 4 * len(tokens.offsets)
        while True:
            found = np.empty((3, capacity), np.int32)
            count = _walk(self, tokens, search, stack, found, capacity)
            if count <= capacity:
                return found[:, :count]
            capacity = count


@subroutine
def _slot(trie: Trie, edge: int) -> int:
    """Return the slot that holds the edge, or the empty one where it belongs."""
    edges, size = trie.edges, trie.size
    hashed = mix(np.uint64(0), np.uint64(edge)) >> np.uint64(32)
    slot = i64((hashed * np.uint64(size)) >> np.uint64(32))  # scales the hash to the size without a division
    while edges[slot] and edges[slot] != edge:
        slot = slot + 1 if slot + 1 < size else 0
    return slot


@subroutine
def _edge(node: int, word: int) -> int:
    return ((node + 1) << 32) | word


@kernel
def _insert(trie: Trie, prefixes: EntryPrefixes, last: LastWords, count: int) -> int:
    heads, outputs, kinds, used = trie.heads, trie.outputs, prefixes.kinds, 1
    for number in range(count):
        entry, key = last.entries[number], last.keys[number]
        roles, node, length = key & ANY_ROLE, i64(prefixes.roots[entry]), prefixes.lengths[entry]
        for depth in range(length + 1):
            word = i64(prefixes.words[prefixes.starts[entry] + depth] if depth < length else key >> ROLE_BITS)
            if depth:
                heads[node] |= _HAS_CHILDREN
            else:
                trie.first_words[word & trie.word_mask] |= (_BEGINS_ENTRY | _BEGINS_PHRASE) if length else _BEGINS_ENTRY
            if node == SOLE_ROOT:
                node = word
            else:
                slot = _slot(trie, _edge(node, word))
                trie.edges[slot], node = _edge(node, word), trie.first_node + slot
        # A third duplicate replaces the latest one, so that a name that recurs does not lengthen the list.
        item, latest, duplicates = i64(heads[node] >> 1), 0, 0
        while item:
            if (outputs[2 * item] & ANY_ROLE) == roles and kinds[outputs[2 * item] >> ROLE_BITS] == kinds[entry]:
                latest, duplicates = latest or item, duplicates + 1
            item = i64(outputs[2 * item + 1])
        if duplicates < 2:
            outputs[2 * used + 1] = heads[node] >> 1
            heads[node] = (used << 1) | (heads[node] & _HAS_CHILDREN)
            latest, used = used, used + 1
        outputs[2 * latest] = (entry << ROLE_BITS) | roles
    return used


@kernel
def _walk(trie: Trie, tokens: LookupKeys, search: _Search, stack: Longs, found: Ints, capacity: int) -> int:
    """Write as many matches as fit into the three rows of `found`, and return how many there are in all."""
    heads, outputs, offsets, keys, sentences = trie.heads, trie.outputs, tokens.offsets, tokens.keys, search.sentences
    count = sentence = start = 0
    wanted = _BEGINS_PHRASE if search.phrases_only else _BEGINS_ENTRY
    # Going by keys rather than by tokens, the loop has no branch that is hard to predict.
    for first_key in range(offsets[sentences[search.sentence_count]]):
        if not trie.first_words[(keys[first_key] >> ROLE_BITS) & trie.word_mask] & wanted:
            continue
        while offsets[sentences[sentence + 1]] <= first_key:
            sentence += 1
        start = max(start, sentences[sentence])
        while offsets[start + 1] <= first_key:
            start += 1
        stack[0], stack[1], depth = search.roots[sentence], start, 2  # pairs of a node and the token to read there
        while depth:
            depth -= 2
            node, token = stack[depth], stack[depth + 1]
            first, end = first_key, first_key + 1
            if token > start:
                first, end = offsets[token], offsets[token + 1]
            for at in range(first, end):
                child = i64(keys[at] >> ROLE_BITS)
                if node != SOLE_ROOT:
                    slot = _slot(trie, _edge(node, child))
                    if not trie.edges[slot]:
                        continue
                    child = trie.first_node + slot
                item = 0 if search.phrases_only and token == start else i64(heads[child] >> 1)
                while item:
                    if outputs[2 * item] & keys[at] & ANY_ROLE:
                        if count < capacity:
                            found[count], found[capacity + count] = start, token + 1
                            found[2 * capacity + count] = outputs[2 * item] >> ROLE_BITS
                        count += 1
                    item = i64(outputs[2 * item + 1])
                can_continue = heads[child] & _HAS_CHILDREN and keys[at] & search.prefix_role
                if can_continue and token + 1 < sentences[sentence + 1]:
                    stack[depth], stack[depth + 1], depth = child, token + 1, depth + 2
    return count
