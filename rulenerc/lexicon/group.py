"""Matches several lexicons with one trie, so that a token is looked up once however many they are.

Lexicons can share a trie if they fold words alike: they have the same language, and the same treatment of case and
accents. A large group's trie is cached on disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import accumulate, pairwise
from operator import or_

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.multiwords import has_multiwords
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.corpus.words import Words
from rulenerc.lexicon.agreement import plausible
from rulenerc.lexicon.index import Lexicon, code_version
from rulenerc.lexicon.keys import (
    ANY_CASE_LEMMA,
    ANY_ROLE,
    FORM,
    INFLECTED,
    LEMMA,
    LEMMA_STEM,
    NO_PERIOD,
    PART,
    STEM,
    UNUSED_COLUMN,
    TokenKeys,
)
from rulenerc.lexicon.lookup import KeyLookup, Variants
from rulenerc.lexicon.paths import CAPITALIZED, EARLIER, EVERY_WORD, SOLE_ROOT, Matches, Paths
from rulenerc.lexicon.starts import StartFilter
from rulenerc.lexicon.trie import Trie
from rulenerc.native.interner import Interner, StringTable
from rulenerc.tuples import NamedTuple

_AS_WRITTEN = FORM << EARLIER | FORM | NO_PERIOD
# The terms of an entry, as `paths.py` defines them, under each option.
TERMS = {
    "form": _AS_WRITTEN,
    None: _AS_WRITTEN | LEMMA,
    "stem": _AS_WRITTEN | LEMMA | STEM,
    "last part": _AS_WRITTEN | LEMMA | STEM | PART,
    "lemma": LEMMA << EARLIER | LEMMA,
    "every word": EVERY_WORD | FORM | NO_PERIOD | LEMMA | INFLECTED | ANY_CASE_LEMMA | LEMMA_STEM,
}
_WORTH_CACHING_ENTRIES, _MAX_CACHED = 20_000, 48


class EntryMatches(NamedTuple):
    """The places where a group's entries occur, and the kind of each. A match may be listed more than once."""

    matches: Matches
    kind: Ints


class LexiconGroup:
    """Lexicons that share one trie.

    Entries are numbered through all the lexicons. A kind is a pair of a lexicon's place in the group and one of its
    types, and `kinds` lists them, as in `[(0, ""), (0, "LOC"), (1, "")]`, where "" is for entries without a type.
    `columns` names the corpus columns whose values alone can match an entry.
    """

    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self.lexicons = lexicons
        self.key = cache.digest([lexicon.key for lexicon in lexicons], code_version())
        self.kinds = [(place, name) for place, lexicon in enumerate(lexicons) for name in lexicon.summary.types]
        self._first_entries = [0, *accumulate(len(lexicon.summary.type_of) for lexicon in lexicons)]
        self._longest_of_kind = np.array([lexicons[place].longest for place, _ in self.kinds], np.int32)
        is_shipped = all(lexicon.request.is_shipped for lexicon in lexicons)
        worth_caching, name = is_shipped or self._first_entries[-1] > _WORTH_CACHING_ENTRIES, f"group-{self.key}"
        stored = cache.load_record(name, (StringTable, Variants, Trie, StartFilter)) if worth_caching else None
        built: tuple[StringTable, Variants, Trie, Ints] = stored or self._build()
        words, variants, self._trie, self._kind_of = built
        if worth_caching and not stored:
            cache.save_record(name, built, _MAX_CACHED)
        roles = reduce(or_, (TERMS[lexicon.by] for lexicon in lexicons)) & ANY_ROLE
        self.lookup = KeyLookup(Interner(words), variants, self._trie, lexicons[0].folding, roles, self.key)
        self.columns = [column for column, role in (("form", FORM), ("lemma", LEMMA)) if roles & role]
        self._has_phrases = roles & ANY_CASE_LEMMA or any(lexicon.summary.max_pieces > 1 for lexicon in lexicons)

    def _build(self) -> tuple[StringTable, Variants, Trie, Ints]:
        """Return one table of all the lexicons' words, their variants, the trie, and each entry's kind."""
        table, columns, word_ids = Interner(), [], []
        for lexicon, first_entry in zip(self.lexicons, self._first_entries, strict=False):
            own = lexicon.entry_words()
            word_ids.append(table.intern(own.words))
            terms = np.full(len(own.sizes), TERMS[lexicon.by], np.int32)
            if TERMS[lexicon.by] & ANY_CASE_LEMMA:
                flags = np.array([word[0].isupper() for word in Words(own.words)], np.int32) * CAPITALIZED
                terms |= flags.take(own.codes.take(own.sizes.cumsum() - own.sizes))
            terms[own.sizes == 1] &= ~LEMMA_STEM  # without other words to confirm it, that would match too much
            columns.append((word_ids[-1].take(own.codes), own.sizes, own.entries + first_entry, terms))
        words, sizes, entries, terms = map(np.concatenate, zip(*columns, strict=True))

        def words_in(roles: int) -> Ints:
            is_wanted = np.zeros(len(table), np.bool_)
            for lexicon, ids in zip(self.lexicons, word_ids, strict=True):
                is_wanted[ids] |= bool(TERMS[lexicon.by] & roles)
            return np.flatnonzero(is_wanted).astype(np.int32)

        ends = sizes.cumsum(dtype=np.int32)
        in_phrases = distinct(words[(terms & LEMMA_STEM != 0).repeat(sizes)])
        folding = self.lexicons[0].folding
        variants = Variants.of(table, folding, words_in, in_phrases)
        roots = np.full(len(sizes), SOLE_ROOT, np.int32)
        summaries = [lexicon.summary for lexicon in self.lexicons]
        first_kinds = accumulate((len(summary.types) for summary in summaries), initial=0)
        kinds = np.concatenate([own.type_of + first for own, first in zip(summaries, first_kinds, strict=False)])
        paths = Paths(entries, roots, words, ends - sizes, sizes - 1, words.take(ends - 1), terms, kinds)
        return table.frozen(), variants, Trie.of(paths, len(table), sole_root=True), kinds

    def find(self, tokens: Tokens, phrases_only: bool = False, starts: Ints | None = None) -> EntryMatches:
        """Find all the entries in the tokens or, with `phrases_only`, those that `find_single_words` cannot.

        With `starts`, which must ascend, only those that start at these tokens are found.
        """
        if phrases_only and not self._has_phrases and not has_multiwords(tokens):
            return _NO_MATCHES
        keys = self.lookup.of_tokens(tokens)
        found = self._trie.walk(keys, tokens.sentences, phrases_only=phrases_only, starts=starts)
        if keys.surfaces.is_used:
            found = found.at(found.end - found.start <= self._longest_of_kind.take(self._kind_of.take(found.entry)))
        if self.lookup.roles & INFLECTED:
            found = plausible(found, tokens, self.lookup.folding.language)
        return EntryMatches(found, self._kind_of.take(found.entry))

    def rejected(self, tokens: Tokens, place: int) -> Spans:
        """Return the spans that have the words of an entry of the lexicon at that place, but are no match of it."""
        found = self._trie.walk(self.lookup.of_tokens(tokens), tokens.sentences)
        spans = self.spans(EntryMatches(found, self._kind_of.take(found.entry)), place)
        return spans.at(self.spans(self.find(tokens), place).find(spans.start, spans.end) < 0)

    def find_single_words(self, values: Words, column: str) -> EntryMatches:
        """Find the entries that these values of a column match on their own. A match's start is the value's index."""
        keys, bounds = self.lookup.of_values(values, column).as_column(), np.arange(len(values) + 1, dtype=np.int32)
        tokens = TokenKeys(bounds, keys) if column == "form" else TokenKeys(bounds, UNUSED_COLUMN, keys)
        roles = ANY_ROLE & ~(ANY_CASE_LEMMA | LEMMA_STEM)  # those two depend on other columns too
        found = self._trie.walk(tokens, bounds, roles=roles)
        return EntryMatches(found, self._kind_of.take(found.entry))

    def spans(self, found: EntryMatches, place: int) -> Spans:
        """Return the matches of the lexicon at that place in the group, sorted by bounds and then the best first."""
        entries = found.matches.entry
        is_own = (entries >= self._first_entries[place]) & (entries < self._first_entries[place + 1])
        by_place = self.spans_by_place(found.matches.at(np.flatnonzero(is_own)))
        return by_place.get(place) or Spans.none()._replace(labels=self.lexicons[place].summary.types)

    def spans_by_place(self, found: Matches) -> dict[int, Spans]:
        """Return what `spans` does for each lexicon that has any of these matches, by its place in the group."""
        distance = self._distances(found)
        rows = ordered(found.start, -found.end, found.entry, distinct=True, tiebreak=distance)
        if distance.any():
            rows = rows.take(ordered(found.start.take(rows), -found.end.take(rows), distance.take(rows)))
        places = np.searchsorted(self._first_entries, found.entry.take(rows), "right") - 1
        rows = rows.take(places.astype(np.int16).argsort(kind="stable"))
        starts, ends, entries, spans = found.start.take(rows), found.end.take(rows), found.entry.take(rows), {}
        for place, (first, end) in enumerate(pairwise([0, *np.bincount(places).cumsum().tolist()])):
            if first < end:
                summary, own = self.lexicons[place].summary, entries[first:end] - self._first_entries[place]
                labels, scores = summary.type_of.take(own), np.ones(len(own))
                spans[place] = Spans(starts[first:end], ends[first:end], labels, own, scores, summary.types)
        return spans

    def _distances(self, found: Matches) -> Ints:
        """Rank each match by how far its tokens are from its entry. Of entries that rank alike, the earliest wins."""
        roles = found.terms & ANY_ROLE
        distances: Ints = (roles == NO_PERIOD).astype(np.int32)
        is_inflected = (found.terms & EVERY_WORD != 0) & (found.changed != 0)
        distances += is_inflected * np.where(roles & (LEMMA | ANY_CASE_LEMMA), 2, 4)
        for lexicon, (first, end) in zip(self.lexicons, pairwise(self._first_entries), strict=True):
            if lexicon.by == "last part":  # the longest part is the best
                rows = np.flatnonzero((roles == PART) & (found.entry >= first) & (found.entry < end))
                sizes = lexicon.summary.byte_sizes
                distances[rows] += 2 + sizes.max(initial=0) - sizes.take(found.entry.take(rows) - first)
        return distances


_NONE = np.empty(0, np.int32)
_NO_MATCHES = EntryMatches(Matches(_NONE, _NONE, _NONE, _NONE, np.empty(0, np.int64)), _NONE)


def group_lexicons(lexicons: Sequence[Lexicon]) -> list[tuple[LexiconGroup, int]]:
    """Group the lexicons that can share a trie, and return each lexicon's group and its place there."""
    compatible: dict[object, list[Lexicon]] = {}
    for lexicon in dict.fromkeys(lexicons):
        compatible.setdefault(lexicon.folding.key, []).append(lexicon)
    groups = map(_cached_group, map(tuple, compatible.values()))
    places = {lexicon: (group, place) for group in groups for place, lexicon in enumerate(group.lexicons)}
    return [places[lexicon] for lexicon in lexicons]


_cached_group = lru_cache(maxsize=6)(LexiconGroup)  # an edit to a grammar mostly leaves its lexicons alone
