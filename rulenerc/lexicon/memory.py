"""Document memory: finds the other mentions of names that an earlier phase found.

The names are put in a trie with a root for each document, which is then walked like a lexicon's. So once
"Ada Lovelace" is found, a memory of last words finds "Lovelace" and "Lovelaceren" elsewhere in that document.

A name may itself be inflected, so two tokens count as one word if they have any spelling in common. Names and mentions
were tokenized alike, so whole tokens are compared and not their pieces.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.attributes import has_flag, is_empty
from rulenerc.corpus.characters import STARTS_UPPER
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.agreement import plausible
from rulenerc.lexicon.declaration import MemoryPart
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import (
    ANY_CASE_LEMMA,
    ANY_ROLE,
    END,
    FIRST_KEY,
    FORM,
    INFLECTED,
    LEMMA,
    OWNER,
    PART,
    ROLES,
    SOURCE,
    START,
    STEM,
    TARGET,
    UNUSED_COLUMN,
    WORD,
    ColumnKeys,
    TokenKeys,
    ValueKeys,
)
from rulenerc.lexicon.paths import CAPITALIZED, EARLIER, EVERY_WORD, Matches, Paths
from rulenerc.lexicon.spellings import Folding, spellings_of
from rulenerc.lexicon.trie import Trie
from rulenerc.native.interner import Interner, Ranges

_OTHER, _OPENING, _CLOSING, _ACRONYM = range(4)
_ROLES = {
    None: FORM | STEM | LEMMA,
    "last part": FORM | STEM | LEMMA | PART,
    "every word": FORM | INFLECTED | ANY_CASE_LEMMA,
}
# Most stems of a name are no words, and a shorter one would be the end of too many other words.
MIN_REMEMBERED_PART_CHARACTERS = 4


class DocumentMemory:
    """The memories of one batch of tokens that match alike, which share the work of looking the tokens up."""

    def __init__(self, tokens: Tokens, folding: Folding, by: str | None) -> None:
        self._tokens, self._folding, self._by = tokens, folding, by
        self._looked_up: tuple[TokenKeys, Ints] | None = None

    def recall(self, names: Spans, part: MemoryPart) -> Spans:
        """Return the other mentions, in their documents, of that part of the names."""
        names, start, end = _remembered(self._tokens, names, part)
        if not names.size:
            return names
        keys, documents = self._looked_up = self._looked_up or self._look_up()
        roots = documents.take(self._tokens.sentence_of().take(start))
        find = self._find_inflected if self._by == "every word" else self._find
        parts = names._replace(start=start, end=end)
        start, end, name, *_ = find(keys, documents, parts, roots)
        # The trie keeps only the first few names of a key, and a mention may overlap all of those. If any name is
        # clear of it, then so is the one that ends first or the one that starts last.
        for bound in (names.end, -names.start) if names.overlapping() else ():
            order = bound.argsort(kind="stable").astype(np.int32)
            starts, ends, rows, *_ = find(keys, documents, parts.at(order), roots.take(order))
            start, end, name = np.append(start, starts), np.append(end, ends), np.append(name, order.take(rows))
        elsewhere = np.flatnonzero((end <= names.start.take(name)) | (start >= names.end.take(name)))
        start, end, name = (array.take(elsewhere) for array in (start, end, name))
        # Of the names with one label that a mention recalls, the first stands for all.
        names = names.with_labels(sorted(names.labels))
        kept = ordered(start, -end, names.label.take(name), distinct=True, tiebreak=name)
        return names.at(name.take(kept))._replace(start=start.take(kept), end=end.take(kept))

    def _look_up(self) -> tuple[TokenKeys, Ints]:
        """Return the tokens' lookup keys, and each sentence's document."""
        tokens = self._tokens
        table = tokens.column("form").vocabulary.cached(("memory", self._folding.key, self._by), Interner)
        # The table is its own cache key, as the lemmas' vocabulary may still hold keys into an earlier table.
        forms, lemmas = (
            UNUSED_COLUMN
            if name == "lemma" and is_empty(tokens.column(name))
            else ColumnKeys.of(tokens.column(name), table, partial(self._keys_of_values, table, name)).compacted()
            for name in ("form", "lemma")
        )
        documents = tokens.documents[1:].searchsorted(tokens.sentences, "right").astype(np.int32)
        return TokenKeys(tokens.row_bounds(), forms, lemmas), documents

    def _keys_of_values(self, table: Interner, column: str, values: Words) -> ValueKeys:
        """Return a key for each spelling of the values. Only those of a part of a word have no role but PART."""
        parts = []
        for spellings in spellings_of(values, column, self._folding, _ROLES[self._by]):
            if (spellings.roles[:1] == PART).any():
                # The parts of one text end at the same byte, and the whole text comes first.
                is_whole = np.diff(spellings.texts.ends, prepend=-1) != 0
                long_enough = Words(spellings.texts).lengths() >= MIN_REMEMBERED_PART_CHARACTERS
                spellings = spellings._replace(roles=spellings.roles | STEM * is_whole).at(np.flatnonzero(long_enough))
            keys = np.empty((len(spellings.roles), OWNER + 1), np.int32)
            keys[:, WORD], keys[:, ROLES], keys[:, OWNER] = table.intern(spellings.texts), *spellings[1:]
            keys[:, SOURCE], keys[:, TARGET] = START, END
            parts.append(keys)
        return ValueKeys.collected(parts, len(values))

    def _find(self, keys: TokenKeys, documents: Ints, parts: Spans, roots: Ints) -> Matches:
        """Find mentions whose earlier words have the same forms, and whose last word shares a spelling."""
        lengths = parts.end - parts.start - 1
        earlier = keys.forms.codes.take(keys.rows.take(numbers_between(parts.start, parts.end - 1)))
        words = keys.forms.pool[keys.forms.slices[earlier, FIRST_KEY], WORD]
        name, last = _keys_of_tokens(keys, parts.end - 1)
        if self._by == "last part":
            name, last = name[last[:, ROLES] != PART], last[last[:, ROLES] != PART]
        starts, terms = (
            lengths.cumsum(dtype=np.int32) - lengths,
            np.full(len(name), FORM << EARLIER | ANY_ROLE, np.int32),
        )
        paths = Paths(
            name, roots.take(name), words, starts.take(name), lengths.take(name), last[:, WORD].copy(), terms,
            parts.label.copy(),
        )  # fmt: skip
        return self._walk(paths, keys, documents)

    def _walk(self, paths: Paths, keys: TokenKeys, documents: Ints) -> Matches:
        trie = Trie.of(paths, len(self._tokens.documents), sole_root=False)
        for column in (keys.forms, keys.lemmas):
            if column.is_used:
                trie.start_filter.mark(column.slices, column.pool)
        return trie.walk(keys, self._tokens.sentences, documents)

    def _find_inflected(self, keys: TokenKeys, documents: Ints, parts: Spans, roots: Ints) -> Matches:
        """Find mentions in which each word shares a spelling with the name's.

        The trie's words are the distinct tokens of the names, and each token's keys are translated to those.
        """
        tokens, sizes = self._tokens, parts.end - parts.start
        owner, own_keys = _keys_of_tokens(keys, parts.token_numbers())
        offsets = owner.searchsorted(np.arange(sizes.sum() + 1)).astype(np.int32)
        words = Interner().intern(Ranges.of_rows(own_keys[:, :1], offsets))
        is_first = np.diff(np.maximum.accumulate(words), prepend=-1) > 0  # codes are given out in order
        rows = np.flatnonzero(is_first.take(owner))
        translated = _translated(keys, own_keys.take(rows, axis=0), words.take(owner.take(rows)))
        ends = sizes.cumsum(dtype=np.int32)
        first_forms = tokens.first_readings("form").at(parts.start)
        terms = has_flag(first_forms, STARTS_UPPER)
        terms = terms * (0 if self._folding.ignore_case else CAPITALIZED) | EVERY_WORD | ANY_ROLE
        each = np.arange(parts.size, dtype=np.int32)
        paths = Paths(each, roots, words, ends - sizes, sizes - 1, words.take(ends - 1), terms, parts.label.copy())
        return plausible(self._walk(paths, translated, documents), tokens, self._folding.language)


def _keys_of_tokens(keys: TokenKeys, tokens: Ints | Longs) -> tuple[Ints, Ints]:
    """Return the keys of some tokens in turn, with the form's own first, and for each key its place among `tokens`."""
    firsts, ends = keys.rows.take(tokens), keys.rows.take(tokens + 1)
    places, found = [], []
    each = np.arange(len(tokens), dtype=np.int32)
    for column, rows, place in (
        (keys.forms, firsts, each),
        (keys.lemmas, numbers_between(firsts, ends), each.repeat(ends - firsts)),
    ):
        if column.is_used:
            own, counts = column.of_codes(column.codes.take(rows))
            places.append(place.repeat(counts))
            found.append(own)
    place = np.concatenate(places)
    order = place.argsort(kind="stable")
    return place.take(order), np.concatenate(found).take(order, axis=0)


def _translated(keys: TokenKeys, known: Ints, words: Ints) -> TokenKeys:
    """Replace each key of the tokens by one for each word that has it. `words[n]` has the key `known[n]`."""
    order = known[:, WORD].argsort()
    known, words = known.take(order, axis=0), words.take(order)
    spellings = np.ascontiguousarray(known[:, WORD])

    def translated(column: ColumnKeys) -> ColumnKeys:
        if not column.is_used:
            return column
        values = np.arange(len(column.slices), dtype=np.int32)
        own, counts = column.of_codes(values)
        shared = np.flatnonzero(np.isin(own[:, WORD], spellings))
        own, value = own.take(shared, axis=0), values.repeat(counts).take(shared)
        first, end = (spellings.searchsorted(own[:, WORD], side) for side in ("left", "right"))
        rows, new = (
            numbers_between(first, end),
            np.column_stack((own, value)).astype(np.int32).repeat(end - first, axis=0),
        )
        new[:, WORD] = words.take(rows)
        new[:, ROLES] &= known[rows, ROLES] | ~FORM  # a token is unchanged only if it has the name's own form
        return ValueKeys.collected([new], len(values)).as_column()._replace(codes=column.codes)

    return keys._replace(forms=translated(keys.forms), lemmas=translated(keys.lemmas))


def _remembered(tokens: Tokens, names: Spans, part: MemoryPart) -> tuple[Spans, Ints, Ints]:
    """Return the names that have the part, with the part's starts and ends."""
    if part == MemoryPart.NAMES:
        names = names.at(names.end - names.start <= MAX_WORDS)
        return names, names.start, names.end
    if part == MemoryPart.ACRONYMS:
        names = names.at(names.end + 3 <= tokens.sentences[tokens.sentence_of()[names.start] + 1])
        forms = tokens.first_readings("form")
        for offset, wanted in enumerate((_OPENING, _ACRONYM, _CLOSING)):
            names = names.at(forms.at(names.end + offset).judged_where_asked("acronym", _acronym_roles) == wanted)
        return names, names.end + 1, names.end + 2
    names = names.at(names.end - names.start > 1)
    if part == MemoryPart.FIRST_WORDS:
        return names, names.start, names.start + 1
    return names, names.end - 1, names.end


def _acronym_roles(forms: Words) -> list[int]:
    """Classify each form by what it could be in "( EITB )"."""
    brackets = {"(": _OPENING, ")": _CLOSING}
    return [brackets.get(form, _ACRONYM if sum(map(str.isupper, form)) > 1 else _OTHER) for form in forms]
