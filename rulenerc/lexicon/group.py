"""Lexicons that spell words alike, in one trie, so that a token is looked up once however many they are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.words import Words
from rulenerc.lexicon.index import Lexicon, code_version
from rulenerc.lexicon.keys import ANY_ROLE, FORM, LEMMA, ROLE_BITS, STEM, KeyLookup, LookupKeys
from rulenerc.lexicon.trie import SOLE_ROOT, LastWords, Paths, Trie
from rulenerc.native.interner import Interner, Table

_ROLES = {"form": FORM, "lemma": LEMMA, None: FORM | LEMMA, "stem": ANY_ROLE}
_WORTH_CACHING_ENTRIES, _MAX_CACHED = 20_000, 24


class EntryMatches(NamedTuple):
    """Where entries stand in a text, sorted by start. One that a token ends in several ways is there several times."""

    start: Ints
    end: Ints
    kind: Ints
    entry: Ints


class LexiconGroup:
    """Entries are numbered through all the lexicons. So are `kinds`: each lexicon's types, by its place here."""

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self.lexicons = lexicons
        self.key = cache.digest([lexicon.key for lexicon in lexicons], code_version())
        self.kinds = [(place, name) for place, lexicon in enumerate(lexicons) for name in lexicon.summary.types]
        self.has_phrases = any(lexicon.longest > 1 for lexicon in lexicons)
        self._first_entries = [0, *accumulate(len(lexicon.summary.type_of) for lexicon in lexicons)]
        first_kinds = [0, *accumulate(len(lexicon.summary.types) for lexicon in lexicons)]
        self._kind_of = np.concatenate(
            [lexicon.summary.type_of + first for lexicon, first in zip(lexicons, first_kinds, strict=False)]
        )
        worth_caching = len(self._kind_of) > _WORTH_CACHING_ENTRIES
        stored = cache.load_record(f"shelf-{self.key}", (Table, Trie)) if worth_caching else None
        built: tuple[Table, Trie] = stored or self._build()
        words, self._trie = built
        if worth_caching and not stored:
            cache.save_record(f"shelf-{self.key}", built, _MAX_CACHED)
        roles = int(np.bitwise_or.reduce([_ROLES[lexicon.by] for lexicon in lexicons]))
        self._spelling = KeyLookup(Interner(words), self.key, lexicons[0].language, roles, lexicons[0].ignore_case)
        self._leading_role = FORM if roles & FORM else LEMMA
        self.columns = [name for name, role in (("form", FORM), ("lemma", LEMMA)) if roles & role]

    def _build(self) -> tuple[Table, Trie]:
        table, words, ways, changed = Interner(), [], [], []
        wordings = [lexicon.wording() for lexicon in self.lexicons]
        for lexicon, own, first_entry in zip(self.lexicons, wordings, self._first_entries, strict=False):
            numbers = table.intern(own.words)
            words.append(numbers.take(own.codes))
            ways.append(words[-1].take(own.sizes.cumsum() - 1) << ROLE_BITS | _ROLES[lexicon.by])
            changed.append((own.changed_entries + first_entry, numbers.take(own.changed_stems) << ROLE_BITS | STEM))
        sizes = np.concatenate([own.sizes for own in wordings])
        roots, firsts = np.full(len(sizes), SOLE_ROOT, np.int32), sizes.cumsum(dtype=np.int32) - sizes
        whole = np.arange(len(sizes), dtype=np.int32), np.concatenate(ways)
        last = LastWords(*map(np.concatenate, zip(whole, *changed, strict=True)))
        paths = Paths(roots, np.concatenate(words), firsts, sizes - 1, self._kind_of)
        return table.frozen(), Trie.of(paths, last, len(table), sole_root=True)

    def find(self, tokens: Tokens, several_words: bool = False) -> EntryMatches:
        return self._walk(self._spelling.of_tokens(tokens), tokens.sentences, several_words)

    def find_single_words(self, values: Words, column: str) -> EntryMatches:
        """The entries of one word that these values of a column are."""
        ways = self._spelling.of_values(values, lemmas=column == "lemma")
        return self._walk(ways, np.arange(len(values) + 1, dtype=np.int32), several_words=False)

    find_alone = find_single_words  # TRANSITIONAL

    def _walk(self, ways: LookupKeys, sentences: Ints, several_words: bool) -> EntryMatches:
        start, end, entry = self._trie.walk(ways, sentences, None, self._leading_role, several_words)
        return EntryMatches(start, end, self._kind_of.take(entry), entry)

    def spans(self, found: EntryMatches, place: int) -> Spans:
        """One lexicon's, sorted by bounds and then by entry."""
        first, after = self._first_entries[place : place + 2]
        own, summary = np.flatnonzero((found.entry >= first) & (found.entry < after)), self.lexicons[place].summary
        start, end, entry = found.start.take(own), found.end.take(own), found.entry.take(own) - first
        spans = Spans(start, end, summary.type_of.take(entry), entry, np.ones(len(entry)), summary.types)
        return spans.at(ordered(start, -end, entry, distinct=True))


def group_lexicons(lexicons: Sequence[Lexicon]) -> list[tuple[LexiconGroup, int]]:
    """Each lexicon's shelf, and its place there."""
    alike: dict[object, list[Lexicon]] = {}
    for lexicon in dict.fromkeys(lexicons):
        alike.setdefault((lexicon.language.key, lexicon.ignore_case, lexicon.by == "lemma"), []).append(lexicon)
    shelves = map(_shelf, map(tuple, alike.values()))
    places = {lexicon: (shelf, place) for shelf in shelves for place, lexicon in enumerate(shelf.lexicons)}
    return [places[lexicon] for lexicon in lexicons]


_shelf = lru_cache(maxsize=6)(LexiconGroup)  # an edit to a grammar mostly leaves its lexicons alone
shelved, Entries = group_lexicons, EntryMatches  # TRANSITIONAL
