"""Document memory: a trie for each document, built from a layer's names and walked like a lexicon."""

from __future__ import annotations

from enum import StrEnum

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans, numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.entries import MAX_WORDS
from rulenerc.lexicon.keys import ANY_ROLE, FORM, ROLE_BITS, KeyLookup, LookupKeys
from rulenerc.lexicon.trie import LastWords, Paths, Trie
from rulenerc.native.interner import Interner

_OTHER, _OPENING, _CLOSING, _ACRONYM = range(4)


class MemoryPart(StrEnum):
    """The part of each name that a memory keeps, in the grammar's words."""

    NAMES = "names"
    FIRST_WORDS = "first words"
    LAST_WORDS = "last words"
    ACRONYMS = "acronyms"


class DocumentMemory:
    """Of one batch, in one language."""

    def __init__(self, tokens: Tokens, language: Language) -> None:
        self._tokens, self._language = tokens, language
        self._words: tuple[LookupKeys, Ints, Ints] | None = None

    def _spelled(self) -> tuple[LookupKeys, Ints, Ints]:
        """Each token's ways and its form's word, and each sentence's document."""
        tokens = self._tokens
        table = tokens.column("form").vocabulary.cached(("memory", self._language.key), Interner)
        # The table is its own key, as lemmas may still remember their words in an earlier one.
        ways = KeyLookup(table, table, self._language, ANY_ROLE, open=True).of_tokens(tokens)
        documents = tokens.documents[1:].searchsorted(tokens.sentences, "right").astype(np.int32)
        return ways, ways.ways.take(ways.bounds[:-1]) >> ROLE_BITS, documents

    def recall(self, names: Spans, part: str) -> Spans:
        """The other mentions, in their documents, of that part of the names."""
        tokens = self._tokens
        names, start, end = _remembered(tokens, names, part)
        if not names.size:
            return names
        ways, forms, documents = self._words = self._words or self._spelled()
        roots = documents.take(tokens.sentence_of().take(start))
        paths = Paths(roots, forms, start.copy(), end - start - 1, names.label.copy())
        firsts, ends = ways.bounds.take(end - 1), ways.bounds.take(end)
        entries = np.arange(names.size, dtype=np.int32).repeat(ends - firsts)
        last = LastWords(entries, ways.ways.take(numbers_between(firsts, ends)) | ANY_ROLE)
        trie = Trie.of(paths, last, len(tokens.documents), sole_root=False)
        start, end, name = trie.walk(ways, tokens.sentences, documents, FORM, several=False)
        elsewhere = np.flatnonzero((end <= names.start.take(name)) | (start >= names.end.take(name)))
        start, end, name = (array.take(elsewhere) for array in (start, end, name))
        # Of the names with one label that a mention recalls, the first stands for all.
        return names.at(name)._replace(start=start, end=end).in_order(name)


def _remembered(tokens: Tokens, names: Spans, part: str) -> tuple[Spans, Ints, Ints]:
    """The names that have the part, and its bounds."""
    if part == MemoryPart.NAMES:
        names = names.at(names.end - names.start <= MAX_WORDS)
        return names, names.start, names.end
    if part == MemoryPart.ACRONYMS:
        names = names.at(names.end + 3 <= tokens.sentences[tokens.sentence_of()[names.start] + 1])
        forms = tokens.first_readings("form")
        for offset, wanted in enumerate((_OPENING, _ACRONYM, _CLOSING)):
            names = names.at(forms.at(names.end + offset).judged_where_asked("acronym", _kinds) == wanted)
        return names, names.end + 1, names.end + 2
    names = names.at(names.end - names.start > 1)
    if part == MemoryPart.FIRST_WORDS:
        return names, names.start, names.start + 1
    return names, names.end - 1, names.end


def _kinds(forms: Words) -> list[int]:
    signs = {"(": _OPENING, ")": _CLOSING}
    return [signs.get(form, _ACRONYM if sum(map(str.isupper, form)) > 1 else _OTHER) for form in forms]


Memories = DocumentMemory  # TRANSITIONAL
