"""A lexicon compiled for lookup, and cached if it is large."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulenerc import cache
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, Language
from rulenerc.corpus.spans import Spans, bounds_key
from rulenerc.diagnostics import Location
from rulenerc.files import decode, read_bytes
from rulenerc.lexicon.entries import Entry, listed_entries, read_entries
from rulenerc.lexicon.trie import LastWords, Paths, Trie, Walk, build_trie, walk
from rulenerc.lexicon.words import Folding, no_words, word_lists
from rulenerc.native.interner import Interner, Ranges, Table
from rulenerc.native.kernel import Bytes, Ints, Mask

UNTYPED = ""
OUTPUT_FIELDS = ("id", "name")
_WORTH_CACHING_BYTES = 4000


class Declared(NamedTuple):
    """A lexicon as a grammar declares it, with its paths resolved."""

    name: str
    paths: Sequence[str]
    entries: Sequence[str]
    by: str | None
    ignore_case: bool
    at: Location


class _Compiled(NamedTuple):
    words: Table
    trie: Trie
    types: Sequence[str]
    type_of: Ints
    longest: int
    fields: Bytes  # each entry's id and name, parted by a tab; empty if no entry has either
    field_starts: Ints
    field_ends: Ints


class Lexicon:
    def __init__(self, key: str, by: str | None, folding: Folding, compiled: _Compiled) -> None:
        self.types = [name for name in compiled.types if name != UNTYPED]
        self.longest = compiled.longest
        self.columns = [by] if by in ("form", "lemma") else ["form", "lemma"]
        self.has_fields = len(compiled.fields) > 0
        self.key, self._by, self._folding, self._compiled = key, by, folding, compiled
        self._words = Interner(compiled.words)

    def find(self, tokens: Tokens, starts: Ints | None = None, fewest_words: int = 1) -> Spans:
        """The entries at every token, or at `starts`, sorted by bounds and then by entry."""
        start, end, entry = self._walk(tokens, starts, fewest_words)[0].T
        order = np.lexsort((entry, bounds_key(start, end)))
        entry = entry[order]
        return Spans(
            start[order],
            end[order],
            self._compiled.type_of.take(entry),
            entry,
            np.ones(len(entry)),
            self._compiled.types,
        )

    def openings(self, tokens: Tokens) -> Mask:
        """The tokens with which an entry of several words can begin."""
        return self._walk(tokens, None, 2)[1]

    def _walk(self, tokens: Tokens, starts: Ints | None, fewest_words: int) -> tuple[Ints, Mask]:
        rows, folding = tokens.row_bounds()[-1], self._folding
        forms = (
            no_words(rows) if self._by == "lemma" else word_lists(tokens.column("form"), folding, self._words, self.key)
        )
        folding = folding._replace(lemmas=True, stems=False)
        lemmas = (
            no_words(rows) if self._by == "form" else word_lists(tokens.column("lemma"), folding, self._words, self.key)
        )
        starts = np.arange(tokens.size, dtype=np.int32) if starts is None else starts
        task = Walk(starts, np.zeros(len(starts), np.int32), fewest_words)
        return walk(self._compiled.trie, tokens, task, forms, lemmas, self._by == "lemma")

    def fields(self, entry: int) -> dict[str, str]:
        stored = self._compiled.fields[self._compiled.field_starts[entry] : self._compiled.field_ends[entry]]
        return {
            key: value for key, value in zip(OUTPUT_FIELDS, stored.tobytes().decode().split("\t"), strict=True) if value
        }


class _Request:
    """Compares by key alone, so that the in-process cache needs no copy of the content."""

    def __init__(self, declared: Declared, language: Language) -> None:
        self.declared, self.language = declared, language
        self.contents = [read_bytes(path) for path in declared.paths]
        options = list(declared.entries), declared.by, declared.ignore_case, language.key
        self.key = cache.digest(*self.contents, *options)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Request) and other.key == self.key

    def entries(self) -> Iterator[Entry]:
        yield from listed_entries(self.declared.entries, self.declared.at)
        for path, content in zip(self.declared.paths, self.contents, strict=True):
            yield from read_entries(decode(content, path), path)


def load_lexicon(declared: Declared, language: Language) -> Lexicon:
    request = _Request(declared, language)
    try:
        return _load(request)
    finally:
        request.contents = []


@lru_cache(maxsize=128)
def _load(request: _Request) -> Lexicon:
    declared = request.declared
    folding = Folding(request.language, declared.ignore_case, stems=declared.by == "stem")
    options = declared.by, declared.ignore_case, request.language.key, cache.code_version("lexicon", "native", "corpus")
    name = f"lexicon-{cache.digest(list(declared.paths), options)}"
    worth_caching = sum(map(len, request.contents)) > _WORTH_CACHING_BYTES
    stored = cache.load_record(name, (_Compiled, Table, Trie)) if worth_caching else None
    if stored is None or stored[0] != request.key:
        stored = request.key, _compile(request.entries(), folding._replace(lemmas=declared.by == "lemma"))
        if worth_caching:
            cache.save_record(name, stored)
    return Lexicon(request.key, declared.by, folding, stored[1])


def _compile(entries: Iterable[Entry], folding: Folding) -> _Compiled:
    words: list[str] = []
    sizes, type_numbers, outputs = [], [], []
    types = {UNTYPED: 0}
    for entry_words, fields in entries:
        words += entry_words
        sizes.append(len(entry_words))
        type_numbers.append(types.setdefault(fields.get("type", UNTYPED), len(types)) if fields else 0)
        outputs.append(f"{fields.get('id', '')}\t{fields.get('name', '')}" if fields else "\t")
    words = folding.language.fold(words, folding.ignore_case, folding.lemmas)
    size, type_of = np.array(sizes, np.int32), np.array(type_numbers, np.int32)
    last = size.cumsum(dtype=np.int32) - 1
    changed = _changed_stems([words[at] for at in last.tolist()], folding) if folding.stems else []
    table = Interner()
    codes = table.intern(Ranges.of_texts(words + [stem for _, stem in changed]))
    endings = LastWords(
        np.concatenate((np.arange(len(size), dtype=np.int32), np.array([entry for entry, _ in changed], np.int32))),
        np.concatenate((codes[last], codes[len(words) :])),
        np.arange(len(size) + len(changed)) >= len(size),
    )
    paths = Paths(np.zeros(len(size), np.int32), codes, last - size + 1, size - 1, type_of)
    trie = build_trie(1, paths, endings, len(table))
    stored_fields = Ranges.of_texts(outputs if any(output != "\t" for output in outputs) else [])
    return _Compiled(table.frozen(), trie, list(types), type_of, max(sizes, default=0), *stored_fields)


def _changed_stems(last_words: list[str], folding: Folding) -> list[tuple[int, str]]:
    return [
        (entry, stem)
        for old, new in folding.language.stem_changes
        for entry, word in enumerate(last_words)
        if word.endswith(old) and len(stem := word.removesuffix(old) + new) >= SHORTEST_CHANGED_STEM
    ]
