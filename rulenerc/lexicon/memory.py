"""Document memory: finds the other mentions of names that an earlier phase found.

The names are put in a trie with a root for each document, which is then walked like a lexicon's. So once
"Ada Lovelace" is found, a memory of last words finds "Lovelace" and "Lovelaceren" elsewhere in that document.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.declaration import MemoryPart
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import ANY_ROLE, FORM, ROLE_BITS, KeyLookup, LookupKeys
from rulenerc.lexicon.trie import EntryPrefixes, LastWords, Trie
from rulenerc.native.interner import Interner

_OTHER, _OPENING, _CLOSING, _ACRONYM = range(4)


class DocumentMemory:
    """The memories of one batch of tokens in one language, which share the work of looking the tokens up."""

    def __init__(self, tokens: Tokens, language: Language) -> None:
        self._tokens, self._language = tokens, language
        self._looked_up: tuple[LookupKeys, Ints, Ints] | None = None

    def _look_up(self) -> tuple[LookupKeys, Ints, Ints]:
        """Return the tokens' lookup keys, the word id of each token's form, and each sentence's document."""
        tokens = self._tokens
        table = tokens.column("form").vocabulary.cached(("memory", self._language.key), Interner)
        # The table is its own cache key, as the lemmas' vocabulary may still hold keys into an earlier table.
        lookup = KeyLookup(table, table, self._language, ANY_ROLE, adds_words=True).of_tokens(tokens)
        documents = tokens.documents[1:].searchsorted(tokens.sentences, "right").astype(np.int32)
        return lookup, lookup.keys.take(lookup.offsets[:-1]) >> ROLE_BITS, documents

    def recall(self, names: Spans, part: MemoryPart) -> Spans:
        """Return the other mentions, in their documents, of that part of the names."""
        tokens = self._tokens
        names, start, end = _remembered(tokens, names, part)
        if not names.size:
            return names
        lookup, forms, documents = self._looked_up = self._looked_up or self._look_up()
        roots = documents.take(tokens.sentence_of().take(start))
        prefixes = EntryPrefixes(roots, forms, start.copy(), end - start - 1, names.label.copy())
        # A name ends in any word that its last token could be, and a mention may have that word in any role.
        first_keys, end_keys = lookup.offsets.take(end - 1), lookup.offsets.take(end)
        entries = np.arange(names.size, dtype=np.int32).repeat(end_keys - first_keys)
        last = LastWords(entries, lookup.keys.take(numbers_between(first_keys, end_keys)) | ANY_ROLE)
        trie = Trie.of(prefixes, last, len(tokens.documents), sole_root=False)
        start, end, name = trie.walk(lookup, tokens.sentences, documents, FORM, phrases_only=False)
        elsewhere = np.flatnonzero((end <= names.start.take(name)) | (start >= names.end.take(name)))
        start, end, name = (array.take(elsewhere) for array in (start, end, name))
        # Of the names with one label that a mention recalls, the first stands for all.
        return names.at(name)._replace(start=start, end=end).in_order(name)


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
