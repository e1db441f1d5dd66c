"""Matches several lexicons with one trie, so that a token is looked up once however many they are.

Lexicons can share a trie if they fold words alike: they have the same language and treatment of case, and either all
or none of them match by lemma alone. A large group's trie is cached on disk.
"""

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
from rulenerc.lexicon.trie import SOLE_ROOT, EntryPrefixes, LastWords, Trie
from rulenerc.native.interner import Interner, StringTable

_ROLES = {"form": FORM, "lemma": LEMMA, None: FORM | LEMMA, "stem": ANY_ROLE}
_WORTH_CACHING_ENTRIES, _MAX_CACHED = 20_000, 24


class EntryMatches(NamedTuple):
    """The places where a group's entries occur, sorted by start.

    An entry is listed once for each word that its last token matches, such as both a stem and a lemma.
    """

    start: Ints
    end: Ints
    kind: Ints
    entry: Ints


class LexiconGroup:
    """Lexicons that share one trie.

    Entries are numbered through all the lexicons. A kind is a pair of a lexicon's place in the group and one of its
    types, and `kinds` lists them, as in `[(0, ""), (0, "LOC"), (1, "")]`, where "" is for entries without a type.
    `columns` names the corpus columns that the group reads, and `has_phrases` tells whether an entry has several words.
    """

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
        worth_caching, name = len(self._kind_of) > _WORTH_CACHING_ENTRIES, f"group-{self.key}"
        stored = cache.load_record(name, (StringTable, Trie)) if worth_caching else None
        built: tuple[StringTable, Trie] = stored or self._build()
        words, self._trie = built
        if worth_caching and not stored:
            cache.save_record(name, built, _MAX_CACHED)
        roles = int(np.bitwise_or.reduce([_ROLES[lexicon.by] for lexicon in lexicons]))
        self._lookup = KeyLookup(Interner(words), self.key, lexicons[0].language, roles, lexicons[0].ignore_case)
        self._prefix_role = FORM if roles & FORM else LEMMA
        self.columns = [column for column, role in (("form", FORM), ("lemma", LEMMA)) if roles & role]

    def _build(self) -> tuple[StringTable, Trie]:
        """Number the words of all the lexicons in one table, and build the trie over those ids."""
        table = Interner()
        all_words, all_sizes, last_keys, stem_entries, stem_keys = [], [], [], [], []
        for lexicon, first_entry in zip(self.lexicons, self._first_entries, strict=False):
            own = lexicon.entry_words()
            word_ids = table.intern(own.words)
            words = word_ids.take(own.codes)
            all_words.append(words)
            all_sizes.append(own.sizes)
            last_keys.append((words.take(own.sizes.cumsum() - 1) << ROLE_BITS) | _ROLES[lexicon.by])
            stem_entries.append(own.changed_entries + first_entry)
            stem_keys.append((word_ids.take(own.changed_stems) << ROLE_BITS) | STEM)
        sizes = np.concatenate(all_sizes)
        roots, starts = np.full(len(sizes), SOLE_ROOT, np.int32), sizes.cumsum(dtype=np.int32) - sizes
        prefixes = EntryPrefixes(roots, np.concatenate(all_words), starts, sizes - 1, self._kind_of)
        entries = np.concatenate([np.arange(len(sizes), dtype=np.int32), *stem_entries])
        last = LastWords(entries, np.concatenate(last_keys + stem_keys))
        return table.frozen(), Trie.of(prefixes, last, len(table), sole_root=True)

    def find(self, tokens: Tokens, several_words: bool = False) -> EntryMatches:
        """Find all the entries in the tokens or, with `several_words`, only those of more than one word."""
        return self._walk(self._lookup.of_tokens(tokens), tokens.sentences, several_words)

    def find_single_words(self, values: Words, column: str) -> EntryMatches:
        """Find the entries of one word among these values of a column. A match's start is the value's index."""
        keys = self._lookup.of_values(values, lemmas=column == "lemma")
        return self._walk(keys, np.arange(len(values) + 1, dtype=np.int32), several_words=False)

    def _walk(self, keys: LookupKeys, sentences: Ints, several_words: bool) -> EntryMatches:
        start, end, entry = self._trie.walk(keys, sentences, None, self._prefix_role, several_words)
        return EntryMatches(start, end, self._kind_of.take(entry), entry)

    def spans(self, found: EntryMatches, place: int) -> Spans:
        """Return the matches of the lexicon at that place in the group, sorted by bounds and then by entry."""
        first, after = self._first_entries[place : place + 2]
        own, summary = np.flatnonzero((found.entry >= first) & (found.entry < after)), self.lexicons[place].summary
        start, end, entry = found.start.take(own), found.end.take(own), found.entry.take(own) - first
        spans = Spans(start, end, summary.type_of.take(entry), entry, np.ones(len(entry)), summary.types)
        return spans.at(ordered(start, -end, entry, distinct=True))


def group_lexicons(lexicons: Sequence[Lexicon]) -> list[tuple[LexiconGroup, int]]:
    """Group the lexicons that can share a trie, and return each lexicon's group and its place there."""
    compatible: dict[object, list[Lexicon]] = {}
    for lexicon in dict.fromkeys(lexicons):
        compatible.setdefault((lexicon.language.key, lexicon.ignore_case, lexicon.by == "lemma"), []).append(lexicon)
    groups = map(_cached_group, map(tuple, compatible.values()))
    places = {lexicon: (group, place) for group in groups for place, lexicon in enumerate(group.lexicons)}
    return [places[lexicon] for lexicon in lexicons]


_cached_group = lru_cache(maxsize=6)(LexiconGroup)  # an edit to a grammar mostly leaves its lexicons alone
