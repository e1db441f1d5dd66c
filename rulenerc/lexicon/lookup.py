"""Looks the spellings of tokens up among the words of some lexicons, which gives their lookup keys.

Entries keep their words as they are written. What else a word may look like, such as the stem "Sanoma" of "Sanomat",
is a variant that leads back to it. So an entry is one path in the trie, however many of its words inflect.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.attributes import is_empty
from rulenerc.corpus.columns import Tokens, owners
from rulenerc.corpus.morphology.stems import entry_stems, token_stems
from rulenerc.corpus.multiwords import LAST_WORD, MULTIWORD, has_multiwords
from rulenerc.corpus.pieces import Pieces, cut
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.agreement import may_differ_from_lemma
from rulenerc.lexicon.keys import (
    ANY_CASE_LEMMA,
    END,
    FORM,
    INFLECTED,
    LEMMA,
    LEMMA_STEM,
    OWNER,
    PART,
    ROLES,
    SOURCE,
    START,
    TARGET,
    UNUSED_COLUMN,
    WORD,
    ColumnKeys,
    TokenKeys,
    ValueKeys,
)
from rulenerc.lexicon.spellings import Folding, Spellings, shortened, spellings_of, values_given
from rulenerc.lexicon.trie import Trie
from rulenerc.native.interner import Interner, Ranges, check_offset
from rulenerc.native.kernel import i64, kernel
from rulenerc.tuples import NamedTuple

_CASELESS_ROLES = ANY_CASE_LEMMA, PART
_VARIANT_ROLES = ANY_CASE_LEMMA | PART | LEMMA_STEM  # in these, a text is never the word itself
_MAX_ENTRY_ENDING_CHARACTERS = 3
_ROW_SIZE = OWNER + 1
_LAST_WORD = Ranges.of_texts([LAST_WORD])


class Variants(NamedTuple):
    """The words that each text of a table is a variant of. Text t has the rows from `offsets[t]` to `offsets[t + 1]`.

    The arrays are empty if `size`, the number of rows, is 0.
    """

    size: int
    offsets: Ints
    words: Ints
    roles: Ints

    @staticmethod
    def of(table: Interner, folding: Folding, words_in: Callable[[int], Ints], in_phrases: Ints) -> Variants:
        """Add to a table the variants of its words: stems, case foldings, and what a lemma may start with.

        `words_in` gives the words that may be matched in a role.
        """
        texts, words, roles = [], [], []
        inflecting, caseless_words = words_in(INFLECTED), {role: words_in(role) for role in _CASELESS_ROLES}
        if len(inflecting):
            offsets, stems = entry_stems(Words(table.ranges(inflecting)), folding.inflection)
            codes, sources = table.intern(stems), inflecting.take(owners(offsets))
            texts.append(codes[codes != sources])
            words.append(sources[codes != sources])
            roles.append(np.full(len(words[-1]), INFLECTED, np.int32))
        for role, caseless in caseless_words.items():
            if len(caseless):
                texts.append(table.intern(folding.caseless().folded(Words(table.ranges(caseless))).ranges))
                words.append(caseless)
                roles.append(np.full(len(caseless), role, np.int32))
        if len(in_phrases):
            folded = folding.caseless().folded(Words(table.ranges(in_phrases)))
            for stems, rows in shortened(folded, _MAX_ENTRY_ENDING_CHARACTERS):
                texts.append(table.intern(stems))
                words.append(in_phrases.take(rows))
                roles.append(np.full(len(rows), LEMMA_STEM, np.int32))
        if not texts:
            return Variants(0, *np.empty((3, 0), np.int32))
        codes, offsets = np.concatenate(texts), np.zeros(len(table) + 1, np.int32)
        np.cumsum(np.bincount(codes, minlength=len(table)), out=offsets[1:])
        order = codes.argsort()
        return Variants(len(codes), offsets, np.concatenate(words).take(order), np.concatenate(roles).take(order))


class KeyLookup(NamedTuple):
    """The words of a trie, with the settings by which tokens are looked up among them."""

    table: Interner
    variants: Variants
    trie: Trie
    folding: Folding
    roles: int  # a bitset of the roles to look up
    cache_key: Hashable  # names the results that are kept with the vocabularies

    def of_values(self, values: Words, column: str) -> ValueKeys:
        """Return the keys of each of these values of the column "form", "lemma" or MULTIWORD."""
        return values.cached((self.cache_key, column), lambda: self._look_up(values, column))

    def of_tokens(self, tokens: Tokens) -> TokenKeys:
        """Return the keys of each token: those of its form, of its lemmas, and of a multiword token that it starts."""

        def keys(name: str) -> ColumnKeys:
            return ColumnKeys.of(tokens.column(name), self.cache_key, partial(self.of_values, column=name))

        forms = keys("form") if self.roles & FORM else UNUSED_COLUMN
        has_lemmas = self.roles & LEMMA and not is_empty(tokens.column("lemma"))
        found = TokenKeys(tokens.row_bounds(), forms, keys("lemma") if has_lemmas else UNUSED_COLUMN)
        if self.roles & FORM and has_multiwords(tokens):
            last_word = tokens.column(MULTIWORD).vocabulary.codes(_LAST_WORD).item()
            found = found._replace(surfaces=keys(MULTIWORD), last_word=last_word)
        if self.roles & LEMMA_STEM and has_lemmas:
            found = found._replace(lemma_stems=may_differ_from_lemma(tokens))
        return found

    def _look_up(self, values: Words, column: str) -> ValueKeys:
        parts, nodes = [], 0
        for spellings in spellings_of(values, column, self.folding, self.roles):
            pieces = cut(spellings.texts)
            parts.append(self._keys(spellings, pieces, nodes))
            if not nodes and column != "lemma" and self.roles & INFLECTED:
                parts += self._inflected_pieces(spellings, pieces)
            nodes += len(pieces.texts.starts) + 1
            check_offset(nodes, "pieces of words")
        if len(parts) > 1 and self.roles & INFLECTED:  # each key must come after those that lead to it
            keys = np.concatenate(parts)
            parts = [
                keys.take((keys[:, OWNER].astype(np.int64) << 32 | keys[:, SOURCE]).argsort(kind="stable"), axis=0)
            ]
        if column == MULTIWORD:
            parts = [keys[np.isin(keys[:, OWNER], values_given(values), kind="table")] for keys in parts]
        found = ValueKeys.collected(parts, len(values))
        self.trie.start_filter.mark(found.slices, found.keys)
        return found

    def _keys(self, spellings: Spellings, pieces: Pieces, first_node: int) -> Ints:
        """Return the keys of texts, with their OWNER. Piece p leads from the node `first_node + p` to the next."""
        codes = self.table.codes(pieces.texts)
        capacity = 2 * len(codes)
        while True:
            keys = np.empty((capacity, _ROW_SIZE), np.int32)
            count = len(spellings.roles)
            used = _list_keys(spellings, count, pieces.offsets, codes, self.variants, first_node, keys, capacity)
            if used <= capacity:
                return keys[:used]
            check_offset(used, "lookup keys of words")
            capacity = used

    def _inflected_pieces(self, stems: Spellings, pieces: Pieces) -> list[Ints]:
        """Return keys beside those of each form of several pieces, for their stems, as in "Uudessa-Seelannissa"."""
        forms = np.flatnonzero((stems.roles & FORM != 0) & (pieces.offsets[1:] - pieces.offsets[:-1] > 1))
        if not len(forms):
            return []
        firsts, ends = pieces.offsets.take(forms), pieces.offsets.take(forms + 1)
        numbers, form_of = numbers_between(firsts, ends), np.arange(len(forms)).repeat(ends - firsts)
        offsets, texts = token_stems(Words(pieces.texts.at(numbers)), self.folding.inflection)
        each = np.arange(len(texts.starts) + 1, dtype=np.int32)
        keys = self._keys(Spellings(texts, np.full_like(each[1:], INFLECTED), owners(offsets)), Pieces(each, texts), 0)
        piece, form = numbers.take(keys[:, OWNER]), form_of.take(keys[:, OWNER])
        keys[:, SOURCE] = np.where(piece == firsts.take(form), START, piece)
        keys[:, TARGET] = np.where(piece + 1 == ends.take(form), END, piece + 1)
        keys[:, OWNER] = stems.owners.take(forms.take(form))
        return [keys]


@kernel
def _list_keys(
    spellings: Spellings,
    count: int,
    offsets: Ints,
    codes: Ints,
    variants: Variants,
    first_node: int,
    keys: Ints,
    capacity: int,
) -> int:
    """Write as many keys as fit, and return how many there are. `codes` has the table's code for each piece."""
    used = 0
    for text in range(count):
        first, end = i64(offsets[text]), i64(offsets[text + 1])
        is_complete = True
        for piece in range(first, end):
            is_complete &= codes[piece] >= 0
        if not is_complete and not spellings.roles[text] & FORM:  # only a form's pieces may be replaced by their stems
            continue
        for piece in range(first, end):
            code = i64(codes[piece])
            if code < 0:
                continue
            low = high = 0
            if variants.size:
                low, high = i64(variants.offsets[code]), i64(variants.offsets[code + 1])
            for variant in range(low - 1, high):  # the first round is for the text itself
                word, roles = code, spellings.roles[text] & ~_VARIANT_ROLES
                if variant >= low:
                    word, roles = i64(variants.words[variant]), spellings.roles[text] & variants.roles[variant]
                if roles and used < capacity:
                    at = _ROW_SIZE * used
                    keys[at + WORD], keys[at + ROLES], keys[at + OWNER] = word, roles, spellings.owners[text]
                    keys[at + SOURCE] = START if piece == first else first_node + piece
                    keys[at + TARGET] = END if piece + 1 == end else first_node + piece + 1
                used += roles != 0
    return used
