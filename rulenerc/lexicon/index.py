"""A lexicon's entries as arrays of word numbers, cached if it is large."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulenerc import cache
from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, Language
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Location
from rulenerc.files import decode, read_bytes
from rulenerc.lexicon.entries import Entry, listed_entries, read_entries
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Ints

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


class Compiled(NamedTuple):
    words: Ranges  # folded, each once
    codes: Ints  # the words of each entry in turn
    sizes: Ints
    changed_entries: Ints  # those whose last word has another stem before an ending
    changed_stems: Ints
    types: Sequence[str]
    type_of: Ints
    longest: int
    fields: Ranges  # each entry's id and name, parted by a tab; empty if no entry has either


class Lexicon:
    def __init__(self, key: str, declared: Declared, language: Language, compiled: Compiled) -> None:
        self.key, self.language, self.compiled = key, language, compiled
        self.by, self.ignore_case = declared.by, declared.ignore_case
        self.types = [name for name in compiled.types if name != UNTYPED]
        self.longest = compiled.longest
        self.has_fields = len(compiled.fields.starts) > 0

    def fields(self, entry: int) -> dict[str, str]:
        data, starts, ends = self.compiled.fields
        stored = data[starts[entry] : ends[entry]]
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


def code_version() -> str:
    return cache.code_version("lexicon", "native", "corpus")


def load_lexicon(declared: Declared, language: Language) -> Lexicon:
    request = _Request(declared, language)
    try:
        return _load(request)
    finally:
        request.contents = []


@lru_cache(maxsize=128)
def _load(request: _Request) -> Lexicon:
    declared = request.declared
    options = declared.by, declared.ignore_case, request.language.key, code_version()
    name = f"lexicon-{cache.digest(list(declared.paths), options)}"
    worth_caching = sum(map(len, request.contents)) > _WORTH_CACHING_BYTES
    stored = cache.load_record(name, (Compiled, Ranges)) if worth_caching else None
    if stored is None or stored[0] != request.key:
        stored = request.key, _compile(request.entries(), declared, request.language)
        if worth_caching:
            cache.save_record(name, stored)
    return Lexicon(request.key, declared, request.language, stored[1])


def _compile(entries: Iterable[Entry], declared: Declared, language: Language) -> Compiled:
    words: list[str] = []
    sizes, type_numbers, outputs = [], [], []
    types = {UNTYPED: 0}
    for entry_words, fields in entries:
        words += entry_words
        sizes.append(len(entry_words))
        type_numbers.append(types.setdefault(fields.get("type", UNTYPED), len(types)) if fields else 0)
        outputs.append(f"{fields.get('id', '')}\t{fields.get('name', '')}" if fields else "\t")
    words = list(language.folded(Words(words), declared.ignore_case, declared.by == "lemma"))
    size, type_of = np.array(sizes, np.int32), np.array(type_numbers, np.int32)
    last_words = [words[end - 1] for end in size.cumsum().tolist()] if declared.by == "stem" else []
    changed, table = _changed_stems(last_words, language), Interner()
    codes = table.intern(Ranges.of_texts(words + [stem for _, stem in changed]))
    _, offsets, arena = table.frozen()
    return Compiled(
        Ranges(arena, offsets[:-1], offsets[1:]), codes[: len(words)], size,
        np.array([entry for entry, _ in changed], np.int32), codes[len(words) :], list(types), type_of,
        max(sizes, default=0), Ranges.of_texts(outputs if any(output != "\t" for output in outputs) else []),
    )  # fmt: skip


def _changed_stems(last_words: list[str], language: Language) -> list[tuple[int, str]]:
    return [
        (entry, stem)
        for old, new in language.stem_changes
        for entry, word in enumerate(last_words)
        if word.endswith(old) and len(stem := word.removesuffix(old) + new) >= SHORTEST_CHANGED_STEM
    ]
