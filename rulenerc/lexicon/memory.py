"""Document memory: a trie for each document, built from a layer's names and walked like a lexicon."""

from __future__ import annotations

import numpy as np

from rulenerc.corpus.columns import Tokens, owners
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans
from rulenerc.lexicon.entries import MOST_WORDS
from rulenerc.lexicon.trie import LastWords, Paths, Walk, WordLists, build_trie, walk
from rulenerc.lexicon.words import Folding, word_lists
from rulenerc.native.interner import Interner
from rulenerc.native.kernel import Ints

_OTHER, _OPENING, _CLOSING, _ACRONYM = range(4)


def recall(tokens: Tokens, names: Spans, part: str, language: Language, starts: Ints | None = None) -> Spans:
    """The other mentions, in their documents, of that part of the names; all, or those at `starts`."""
    names, start, end = _remembered(tokens, names, part)
    if not names.size:
        return names
    form_column, key = tokens.column("form"), ("memory", language.key)
    table = form_column.vocabulary.kept(key, Interner)
    forms = word_lists(form_column, Folding(language, stems=True), table, key, adding=True)
    lemmas = word_lists(tokens.column("lemma"), Folding(language, lemmas=True), table, key, adding=True)
    rows, documents, sizes = tokens.row_bounds(), tokens.documents[1:], end - start
    words = forms.pool.take(forms.at(rows.take(names._replace(start=start, end=end).token_numbers()))).clip(0)
    roots = documents.searchsorted(start, "right").astype(np.int32)
    paths = Paths(roots, words, sizes.cumsum(dtype=np.int32) - sizes, sizes - 1, names.label)
    trie = build_trie(len(documents), paths, _last_words(rows[end - 1], rows[end], forms, lemmas))
    if starts is None:
        task = Walk(np.arange(tokens.size, dtype=np.int32), owners(tokens.documents))
    else:
        task = Walk(starts, documents.searchsorted(starts, "right").astype(np.int32))
    found_start, found_end, name = walk(trie, tokens, task, forms, lemmas, False)[0].T
    elsewhere = (found_end <= names.start[name]) | (found_start >= names.end[name])
    return names.at(name[elsewhere])._replace(start=found_start[elsewhere], end=found_end[elsewhere]).in_order()


def _remembered(tokens: Tokens, names: Spans, part: str) -> tuple[Spans, Ints, Ints]:
    """The names that have the part, and its bounds."""
    if part == "names":
        names = names.at(names.end - names.start <= MOST_WORDS)
        return names, names.start, names.end
    if part == "acronyms":
        names = names.at(names.end + 3 <= tokens.sentences[tokens.sentence_of()[names.start] + 1])
        forms = tokens.first_readings("form")
        for offset, wanted in enumerate((_OPENING, _ACRONYM, _CLOSING)):
            names = names.at(forms.at(names.end + offset).judged("acronym", _kinds) == wanted)
        return names, names.end + 1, names.end + 2
    names = names.at(names.end - names.start > 1)
    return (names, names.start, names.start + 1) if part == "first words" else (names, names.end - 1, names.end)


def _kinds(forms: list[str]) -> list[int]:
    signs = {"(": _OPENING, ")": _CLOSING}
    return [signs.get(form, _ACRONYM if sum(map(str.isupper, form)) > 1 else _OTHER) for form in forms]


def _last_words(first_rows: Ints, end_rows: Ints, forms: WordLists, lemmas: WordLists) -> LastWords:
    ways = []
    entries, pointers = np.arange(len(first_rows), dtype=np.int32), forms.at(first_rows)
    while len(entries):
        ways.append((entries, forms.pool[pointers]))
        more = forms.pool[pointers + 1] >= 0
        entries, pointers = entries[more], pointers[more] + 1
    for reading in range(int((end_rows - first_rows).max())):
        entries = np.flatnonzero(first_rows + reading < end_rows).astype(np.int32)
        ways.append((entries, lemmas.pool[lemmas.at(first_rows[entries] + reading)]))
    entries, words = map(np.concatenate, zip(*ways, strict=True))
    known = words >= 0
    return LastWords(entries[known], words[known], np.zeros(known.sum(), np.bool_))
