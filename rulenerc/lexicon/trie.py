"""A trie over word ids, and the kernel that walks it from every token.

All edges are in one hash table, keyed on a node and a word. The node that an edge leads to is numbered by the edge's
slot, so building the trie takes one pass. A token may be any of several words, or several in a row (see `keys.py`), so
the walk is a depth-first search. Each step takes one token, or all the words of a multiword token. Most tokens begin no
entry, so a quick first pass lists those that may (`starts.py`).

An entry says in which roles its last token may match, and in which one role the earlier tokens must: FORM, LEMMA or
INFLECTED. So lexicons with different options share a trie.

A lexicon's trie has one root, SOLE_ROOT, which needs no edges: the node of an entry's first word is that word's id.
A document memory has a root for each document.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import (
    ANY_CASE_LEMMA,
    ANY_ROLE,
    END,
    END_KEY,
    FIRST_KEY,
    FORM,
    INFLECTED,
    KEY_SIZE,
    LEMMA,
    LEMMA_STEM,
    NO_PERIOD,
    ROLES,
    SLICE_SIZE,
    SOURCE,
    START,
    TARGET,
    WORD,
    ColumnKeys,
    TokenKeys,
)
from rulenerc.lexicon.paths import CHANGED_BY_LEMMA, EARLIER, SOLE_ROOT, Matches, Paths, word_of
from rulenerc.lexicon.starts import ANY_ENTRY, PHRASE, StartFilter, add_path, has_keys, item_of, possible_starts
from rulenerc.native.interner import check_offset, mix
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import prefetch
from rulenerc.tuples import NamedTuple

_HAS_CHILDREN = 1
_NOT_FIRST = -1
_PREFETCH_DISTANCE = 4  # starts
_PREFETCHED_TOKENS = 3  # of each start
_FILTER_WORDS_PER_NAME, _MAX_FILTER_WORDS = 256, (1 << 18) - 1  # of a memory
_STATE_SIZE, _REACHED_SIZE, _OUTPUT_SIZE = 4, 3, 3
_USUAL_STATES, _USUAL_MATCHES = 256, 16  # for one start


class _Search(NamedTuple):
    """The arguments of `Trie.walk`, and its working space. `stack` and `reached` hold `capacity` rows."""

    sentences: Ints
    roots: Ints
    token_count: int
    roles: int
    phrases_only: int
    starts: Ints  # the tokens to start from
    start_count: int
    stack: Longs  # rows of a node, the token to read there, the roles that the earlier tokens share, and `changed`
    reached: Longs  # rows of a node of one token's keys, the node of the trie that is reached there, and the roles
    capacity: int


class Trie(NamedTuple):
    """The entries of lexicons or of a memory, by their words.

    The entries that end at a node form a linked list in `outputs`, whose rows are an entry, its terms, and the next
    row. Row 0 ends a list.
    """

    edges: Longs  # the hash table; 0 is an empty slot
    size: int  # the number of slots
    first_node: int  # the node of slot 0; those below it are roots, or first words
    heads: Ints  # for each node, `first row of its list << 1 | _HAS_CHILDREN`
    outputs: Ints
    start_filter: StartFilter

    @staticmethod
    def of(paths: Paths, first_node: int, sole_root: bool) -> Trie:
        """Build a trie. `first_node` is the number of words if it has a sole root, and else the number of roots."""
        count = len(paths.entries)
        max_edges = int(paths.lengths.sum()) + (0 if sole_root else count)
        check_offset(max(first_node + 2 * max_edges, 2 * count + 2), "trie nodes")
        size = 3 * max_edges // 2 + 1
        filter_words = first_node if sole_root else min(_FILTER_WORDS_PER_NAME * count, _MAX_FILTER_WORDS)
        trie = Trie(
            edges=np.zeros(size, np.int64),
            size=size,
            first_node=first_node,
            heads=np.zeros(first_node + size, np.int32),
            outputs=np.zeros(_OUTPUT_SIZE * (count + 1), np.int32),
            start_filter=StartFilter.empty(filter_words, for_phrases=sole_root),
        )
        _insert(trie, paths, count)
        return trie

    def walk(
        self,
        tokens: TokenKeys,
        sentences: Ints,
        roots: Ints | None = None,
        roles: int = ANY_ROLE,
        phrases_only: bool = False,
        starts: Ints | None = None,
    ) -> Matches:
        """Find the entries that the tokens match in these roles. `roots` has one for each sentence.

        `phrases_only` leaves out the matches of one token that its form alone or its lemma alone settles. With
        `starts`, which must ascend, only the matches that start at those tokens are found.
        """
        roots = np.full(len(sentences), SOLE_ROOT, np.int32) if roots is None else roots
        starts = possible_starts(tokens, phrases_only) if starts is None else np.ascontiguousarray(starts)
        states, capacity = _USUAL_STATES, _USUAL_MATCHES * len(starts)
        while True:
            stack, reached = np.empty(_STATE_SIZE * states, np.int64), np.empty(_REACHED_SIZE * states, np.int64)
            search = _Search(
                sentences, roots, len(tokens.rows) - 1, roles, phrases_only, starts, len(starts), stack, reached, states
            )
            columns, changed = np.empty((4, capacity), np.int32), np.empty(capacity, np.int64)
            count = _walk(self, tokens, search, columns, changed, capacity)
            if 0 <= count <= capacity:
                start, end, entry, terms = columns[:, :count].copy()  # views would keep the spare capacity in memory
                return Matches(start, end, entry, terms, changed[:count].copy())
            states, capacity = (8 * states, capacity) if count < 0 else (states, count)


@subroutine
def _home_slot(trie: Trie, edge: int) -> int:
    hashed = mix(np.uint64(0), np.uint64(edge)) >> np.uint64(32)
    return i64((hashed * np.uint64(trie.size)) >> np.uint64(32))  # scales the hash to the size without a division


@subroutine
def _slot(trie: Trie, edge: int) -> int:
    """Return the slot that holds the edge, or the empty one where it belongs."""
    edges, size, slot = trie.edges, trie.size, _home_slot(trie, edge)
    while edges[slot] and edges[slot] != edge:
        slot = slot + 1 if slot + 1 < size else 0
    return slot


@subroutine
def _edge(node: int, word: int) -> int:
    return ((node + 1) << 32) | word


@kernel
def _insert(trie: Trie, paths: Paths, count: int) -> int:
    heads, outputs, kinds, used = trie.heads, trie.outputs, paths.kinds, 1
    for path in range(count):
        entry, terms, node, length = paths.entries[path], paths.terms[path], i64(paths.roots[path]), paths.lengths[path]
        add_path(trie.start_filter, paths, path)
        for depth in range(length + 1):
            word = word_of(paths, path, depth)
            if depth:
                heads[node] |= _HAS_CHILDREN
            if node == SOLE_ROOT:
                node = word
            else:
                slot = _slot(trie, _edge(node, word))
                trie.edges[slot], node = _edge(node, word), trie.first_node + slot
        # A third duplicate replaces the latest one, so that a name that recurs does not lengthen the list.
        row, latest, duplicates = i64(heads[node] >> 1), 0, 0
        while row:
            other = outputs[_OUTPUT_SIZE * row]
            if outputs[_OUTPUT_SIZE * row + 1] == terms and kinds[other] == kinds[entry]:
                latest, duplicates = latest or row, duplicates + (2 if other == entry else 1)
            row = i64(outputs[_OUTPUT_SIZE * row + 2])
        if duplicates < 2:
            outputs[_OUTPUT_SIZE * used + 1], outputs[_OUTPUT_SIZE * used + 2] = terms, heads[node] >> 1
            heads[node] = (used << 1) | (heads[node] & _HAS_CHILDREN)
            latest, used = used, used + 1
        outputs[_OUTPUT_SIZE * latest] = entry
    return used


@subroutine
def _follow(
    trie: Trie, column: ColumnKeys, row: int, node: int, begins: int, search: _Search, lemma_stems: Ints, used: int
) -> int:
    """Follow the keys of a column's row from a node, adding to the `used` rows of `reached`. Return their new number.

    The result is -1 if they do not fit. `begins` says what the keys must begin, or is _NOT_FIRST.
    """
    reached, pool, own = search.reached, column.pool, used
    listed = SLICE_SIZE * i64(column.codes[row])
    for key in range(column.slices[listed + FIRST_KEY], column.slices[listed + END_KEY] if used >= 0 else 0):
        at = KEY_SIZE * key
        word, source, target = i64(pool[at + WORD]), pool[at + SOURCE], pool[at + TARGET]
        key_roles = pool[at + ROLES] & search.roles
        if key_roles & LEMMA_STEM and not lemma_stems[row]:
            continue
        if (
            source == START
            and begins != _NOT_FIRST
            and not trie.start_filter.roles[item_of(trie.start_filter, word, begins)] & key_roles
        ):
            continue
        for origin in range(own, own + 1 if source == START else used):
            parent, roles = node, key_roles
            if source != START:
                if reached[_REACHED_SIZE * origin] != source:
                    continue
                parent, roles = reached[_REACHED_SIZE * origin + 1], roles & reached[_REACHED_SIZE * origin + 2]
            child = word
            if parent != SOLE_ROOT:
                slot = _slot(trie, _edge(parent, word))
                child = trie.first_node + slot if trie.edges[slot] else -1
            if child < 0 or not roles:
                continue
            # All columns of a token end in END, so their roles for one node are joined. Other nodes are this row's own.
            same = 0 if target == END else own
            while same < used and (
                reached[_REACHED_SIZE * same] != target or reached[_REACHED_SIZE * same + 1] != child
            ):
                same += 1
            if same == used:
                if used == search.capacity:
                    return -1
                reached[_REACHED_SIZE * same], reached[_REACHED_SIZE * same + 1] = target, child
                reached[_REACHED_SIZE * same + 2], used = 0, used + 1
            reached[_REACHED_SIZE * same + 2] |= roles
    return used


@subroutine
def _prefetch_keys(column: ColumnKeys, row: int) -> None:
    if column.is_used:
        prefetch(column.pool, KEY_SIZE * column.slices[SLICE_SIZE * column.codes[row] + FIRST_KEY])


@subroutine
def _first_word(column: ColumnKeys, row: int) -> int:
    return i64(column.pool[KEY_SIZE * column.slices[SLICE_SIZE * column.codes[row] + FIRST_KEY] + WORD])


@subroutine
def _prefetch_start(trie: Trie, tokens: TokenKeys, search: _Search, number: int) -> None:
    """Fetch, in two stages, what the first steps from later starts will read. Each read depends on the one before."""
    rows, forms, last = tokens.rows, tokens.forms, search.start_count - 1
    far = i64(search.starts[min(number + 2 * _PREFETCH_DISTANCE, last)])
    _prefetch_keys(tokens.lemmas, i64(rows[far]))
    for token in range(far, min(far + _PREFETCHED_TOKENS, search.token_count)):
        _prefetch_keys(forms, i64(rows[token]))
    near, node = i64(search.starts[min(number + _PREFETCH_DISTANCE, last)]), SOLE_ROOT
    token, end = near, min(near + _PREFETCHED_TOKENS, search.token_count)
    while token < end and search.roots[0] == SOLE_ROOT and has_keys(forms, i64(rows[token])):
        word = _first_word(forms, i64(rows[token]))
        if token == near:
            prefetch(trie.start_filter.roles, item_of(trie.start_filter, word, PHRASE))
            node = word
        else:
            slot = _home_slot(trie, _edge(node, word))
            prefetch(trie.edges, slot)
            node = trie.first_node + slot
        prefetch(trie.heads, node)
        token += 1


@kernel
def _walk(trie: Trie, tokens: TokenKeys, search: _Search, found: Ints, found_changed: Longs, capacity: int) -> int:
    """Write as many matches as fit into the four rows of `found`, and return how many there are in all.

    The result is -1 if the search needs more working space.
    """
    rows, stack, reached, outputs, count = tokens.rows, search.stack, search.reached, trie.outputs, 0
    start_count, sentence = search.start_count, 0
    for number in range(start_count):
        _prefetch_start(trie, tokens, search, number)
        start = i64(search.starts[number])
        while search.sentences[sentence + 1] <= start:
            sentence += 1
        limit = i64(search.sentences[sentence + 1])
        stack[0], stack[1], stack[2], stack[3], depth = search.roots[sentence], start, ANY_ROLE, 0, 1
        while depth:
            depth -= 1
            at = _STATE_SIZE * depth
            node, token, earlier, changed = stack[at], stack[at + 1], stack[at + 2], stack[at + 3]
            row = i64(rows[token])
            for is_multiword in range(1 + has_keys(tokens.surfaces, row)):
                only_phrases = search.phrases_only and token == start and not is_multiword
                begins = _NOT_FIRST if token > start else PHRASE if only_phrases else ANY_ENTRY
                used, end = 0, token + 1
                if is_multiword:
                    used = _follow(trie, tokens.surfaces, row, node, begins, search, tokens.lemma_stems, used)
                    while end < limit and tokens.surfaces.codes[rows[end - 1]] != tokens.last_word:
                        end += 1
                else:
                    if tokens.forms.is_used:
                        used = _follow(trie, tokens.forms, row, node, begins, search, tokens.lemma_stems, used)
                    for reading in range(row, rows[end] if tokens.lemmas.is_used else row):
                        used = _follow(trie, tokens.lemmas, reading, node, begins, search, tokens.lemma_stems, used)
                if used < 0 or depth + used > search.capacity:
                    return -1
                for item in range(used if end - start <= MAX_WORDS else 0):
                    if reached[_REACHED_SIZE * item] != END:
                        continue
                    child, roles = reached[_REACHED_SIZE * item + 1], reached[_REACHED_SIZE * item + 2]
                    now_changed, flag = changed, earlier & CHANGED_BY_LEMMA
                    if not roles & (FORM | NO_PERIOD):
                        now_changed |= 1 << (token - start)
                        flag = CHANGED_BY_LEMMA if roles & ANY_CASE_LEMMA else 0
                    output = 0 if only_phrases and not roles & ANY_CASE_LEMMA else i64(trie.heads[child] >> 1)
                    while output:
                        terms = outputs[_OUTPUT_SIZE * output + 1] & (roles | ~ANY_ROLE)
                        if (
                            terms & (ANY_CASE_LEMMA if only_phrases else ANY_ROLE)
                            and (terms >> EARLIER) & earlier & ANY_ROLE
                        ):
                            if count < capacity:
                                found[count], found[capacity + count] = start, end
                                found[2 * capacity + count] = outputs[_OUTPUT_SIZE * output]
                                found[3 * capacity + count], found_changed[count] = terms | flag, now_changed
                            count += 1
                        output = i64(outputs[_OUTPUT_SIZE * output + 2])
                    shared = (
                        earlier
                        & (roles | (INFLECTED if roles & (ANY_CASE_LEMMA | LEMMA_STEM) else 0))
                        & (FORM | LEMMA | INFLECTED)
                    )
                    if shared and trie.heads[child] & _HAS_CHILDREN and end < limit:
                        at = _STATE_SIZE * depth
                        stack[at], stack[at + 1], stack[at + 2], stack[at + 3] = (
                            child,
                            end,
                            shared | flag,
                            now_changed,
                        )
                        depth += 1
    return count
