"""Lists the tokens at which a walk of a trie may find something. Most tokens begin no entry.

Each distinct value has five numbers beside its keys, which a trie's `StartFilter` fills in. BEGINS says whether the
value may begin an entry. The others rule out most pairs of tokens, since many entries start with "the" but few words
follow it in any. Words fall into classes by their numbers, and these four are bitsets of classes:

    first token   AS_FIRST: its own, if it begins a longer entry     AFTER_FIRST: those of the words after it there
    second token  BEFORE_SECOND: those of the first words before it  AS_SECOND: its own

So the tokens of "the Hague" share a class in both columns, and those of "the house" most likely do not.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Bytes, Ints
from rulenerc.lexicon.keys import (
    AFTER_FIRST,
    ANY_CASE_LEMMA,
    ANY_ROLE,
    AS_FIRST,
    AS_SECOND,
    BEFORE_SECOND,
    BEGINS,
    BEGINS_ENTRY,
    BEGINS_PHRASE,
    END,
    END_KEY,
    FIRST_KEY,
    KEY_SIZE,
    LEMMA_STEM,
    ROLES,
    SLICE_SIZE,
    SOURCE,
    START,
    TARGET,
    WORD,
    ColumnKeys,
    TokenKeys,
)
from rulenerc.lexicon.paths import EARLIER, Paths, word_of
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import prefetch
from rulenerc.tuples import NamedTuple

ANY_ENTRY, PHRASE = 0, 1  # what a word may begin
_BEFORE, _AFTER = 0, 1
_WORD_CLASSES = 30
_SEVERAL_WORDS = 1 << _WORD_CLASSES  # one more class, for a first token of several words
_PREFETCH_DISTANCE = 32  # tokens


class StartFilter(NamedTuple):
    """What a trie's entries begin with. Both arrays have two items for each `word & word_mask`."""

    roles: Bytes  # the roles in which the word may begin ANY_ENTRY, and a PHRASE
    neighbors: Ints  # the classes of the words before it as a second word, and after it as a first
    word_mask: int
    for_phrases: int  # whether walks may ask for `phrases_only`; if not, `neighbors` is empty

    @staticmethod
    def empty(word_count: int, for_phrases: bool) -> StartFilter:
        """Return a filter that tells apart about that many words. `add_path` fills it."""
        size = 1 << word_count.bit_length()
        neighbors = np.zeros(2 * size * for_phrases, np.int32)
        return StartFilter(np.zeros(2 * size, np.uint8), neighbors, size - 1, for_phrases)

    def mark(self, slices: Ints, keys: Ints) -> None:
        """Write into the slices of some values what they may begin. A walk relies on that."""
        _mark(self, slices, len(slices), keys)


def possible_starts(tokens: TokenKeys, phrases_only: bool) -> Ints:
    """Return the tokens at which a match may start, in order. `phrases_only` is as for `Trie.walk`."""
    starts = np.empty(len(tokens.rows), np.int32)
    return starts[: _list_starts(tokens, len(tokens.rows) - 1, phrases_only, starts)].copy()


@subroutine
def has_keys(column: ColumnKeys, row: int) -> bool:
    """Tell whether a row of a column has any key."""
    at = SLICE_SIZE * column.codes[row] if column.is_used else 0
    return bool(column.is_used and column.slices[at + FIRST_KEY] < column.slices[at + END_KEY])


@subroutine
def item_of(known: StartFilter, word: int, which: int) -> int:
    """Return where the filter's arrays have one of a word's two items."""
    return 2 * (word & known.word_mask) + which


@subroutine
def _class_of(word: int) -> int:
    return 1 << word % _WORD_CLASSES


@subroutine
def add_path(known: StartFilter, paths: Paths, path: int) -> None:
    """Add the words of a path to the filter."""
    terms, length, first = paths.terms[path], paths.lengths[path], word_of(paths, path, 0)
    first_roles = ((terms >> EARLIER) & ANY_ROLE if length else 0) | (terms & (ANY_CASE_LEMMA | LEMMA_STEM))
    known.roles[item_of(known, first, ANY_ENTRY)] = ANY_ROLE
    known.roles[item_of(known, first, PHRASE)] |= first_roles
    for depth in range(1, 1 + length * known.for_phrases):
        word = word_of(paths, path, depth)
        known.neighbors[item_of(known, word, _BEFORE)] |= _class_of(first) if depth == 1 else _SEVERAL_WORDS
        known.neighbors[item_of(known, first, _AFTER)] |= _class_of(word) if depth == 1 else 0


@kernel
def _mark(known: StartFilter, slices: Ints, count: int, keys: Ints) -> int:
    for at in range(0, SLICE_SIZE * count, SLICE_SIZE):
        begins = as_first = after_first = as_second = before_second = 0
        for key in range(KEY_SIZE * slices[at + FIRST_KEY], KEY_SIZE * slices[at + END_KEY], KEY_SIZE):
            word, roles = i64(keys[key + WORD]), keys[key + ROLES] * (keys[key + SOURCE] == START)
            begins |= BEGINS_ENTRY * (known.roles[item_of(known, word, ANY_ENTRY)] & roles != 0)
            if roles and known.for_phrases:
                as_second |= _class_of(word)
                before_second |= known.neighbors[item_of(known, word, _BEFORE)]
                if known.roles[item_of(known, word, PHRASE)] & roles:
                    is_one_word, begins = keys[key + TARGET] == END, begins | BEGINS_PHRASE
                    as_first |= _class_of(word) if is_one_word else _SEVERAL_WORDS
                    after_first |= known.neighbors[item_of(known, word, _AFTER)] if is_one_word else -1
        slices[at + BEGINS], slices[at + AS_FIRST], slices[at + AFTER_FIRST] = begins, as_first, after_first
        slices[at + AS_SECOND], slices[at + BEFORE_SECOND] = as_second, before_second
    return 0


@kernel
def _list_starts(tokens: TokenKeys, count: int, phrases_only: int, starts: Ints) -> int:
    forms, lemmas, rows, kept = tokens.forms, tokens.lemmas, tokens.rows, 0
    if phrases_only and forms.is_used and not (lemmas.is_used or tokens.surfaces.is_used):
        slices, as_first, after_first = forms.slices, 0, 0  # Every match then has two tokens or more.
        for token in range(count):
            prefetch(slices, SLICE_SIZE * forms.codes[rows[min(token + _PREFETCH_DISTANCE, count - 1)]] + AFTER_FIRST)
            at = SLICE_SIZE * i64(forms.codes[rows[token]])
            starts[kept] = token - 1
            kept += (as_first & slices[at + BEFORE_SECOND] != 0) & (after_first & slices[at + AS_SECOND] != 0)
            as_first, after_first = i64(slices[at + AS_FIRST]), i64(slices[at + AFTER_FIRST])
        return kept
    wanted = BEGINS_PHRASE if phrases_only else BEGINS_ENTRY
    for token in range(count):
        row = i64(rows[token])
        begins = forms.slices[SLICE_SIZE * forms.codes[row] + BEGINS] if forms.is_used else 0
        for reading in range(row, rows[token + 1] if lemmas.is_used else row):
            begins |= lemmas.slices[SLICE_SIZE * lemmas.codes[reading] + BEGINS]
        starts[kept] = token
        kept += bool(begins & wanted) | has_keys(tokens.surfaces, row)
    return kept
