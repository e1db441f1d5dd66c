"""A lexicon's entries as arrays of word numbers, cached if it is large."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Ints
from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, Language
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Location, error
from rulenerc.files import decode, read_bytes
from rulenerc.lexicon.entries import Entry, listed_entries, print_entry, read_entries
from rulenerc.lexicon.tables import Suspicion, suspicions
from rulenerc.native.interner import Interner, Ranges

UNTYPED = ""
OUTPUT_FIELDS = ("id", "name")
_WORTH_CACHING_BYTES = 4000
_MAX_KEPT_BYTES = 256 << 10


class LexiconDeclaration(NamedTuple):
    """A lexicon as a grammar declares it, with its paths resolved."""

    name: str
    paths: Sequence[str]
    entries: Sequence[str]
    by: str | None
    ignore_case: bool
    at: Location


Declared = LexiconDeclaration  # TRANSITIONAL


class Summary(NamedTuple):
    types: Sequence[str]
    type_of: Ints  # by entry
    longest: int
    fields: Ranges  # each entry's id and name, parted by a tab; empty if no entry has either
    suspicions: Sequence[Suspicion] = ()  # kept, so that a cached lexicon warns as a fresh one does


class EntryWords(NamedTuple):
    words: Ranges  # folded, each once
    codes: Ints  # the words of each entry in turn
    sizes: Ints
    changed_entries: Ints  # those whose last word has another stem before an ending
    changed_stems: Ints


class Lexicon:
    def __init__(self, request: _Request, summary: Summary, wording: EntryWords | None) -> None:
        self.key, self.language, self.summary = request.key, request.language, summary
        self.by, self.ignore_case = request.declared.by, request.declared.ignore_case
        self.types = [name for name in summary.types if name != UNTYPED]
        self.longest = summary.longest
        self.has_fields = len(summary.fields.starts) > 0
        self.request, self._wording = request, wording

    def wording(self) -> EntryWords:
        """Read only when it is needed, as a cached shelf spares it."""
        wording = self._wording or self.request.cached("wording")
        if wording is None:
            again = _Request(self.request.declared, self.language)
            if again != self.request:
                raise error("the lexicon changed while it was being read", again.declared.at, "try again")
            wording = again.compiled()[1]
        return wording

    def fields(self, entry: int) -> dict[str, str]:
        data, starts, ends = self.summary.fields
        stored = data[starts[entry] : ends[entry]]
        return {
            key: value for key, value in zip(OUTPUT_FIELDS, stored.tobytes().decode().split("\t"), strict=True) if value
        }


class _Request:
    """Compares by key alone, so that the in-process cache needs no copy of the content."""

    def __init__(self, declared: LexiconDeclaration, language: Language) -> None:
        self.declared, self.language = declared, language
        self.contents = [read_bytes(path) for path in declared.paths]
        options = list(declared.entries), declared.by, declared.ignore_case, language.key
        self.key = cache.digest(*self.contents, *options)
        self.size = sum(map(len, self.contents))
        self.worth_caching = self.size > _WORTH_CACHING_BYTES

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Request) and other.key == self.key

    def cached(self, part: str) -> Any:
        stored = cache.load_record(self._name(part), (Summary, EntryWords, Ranges, Suspicion))
        return stored[1] if stored and stored[0] == self.key else None

    def compiled(self) -> tuple[Summary, EntryWords]:
        summary, wording = _compile(self._entries(), self.declared, self.language)
        texts = map(decode, self.contents, self.declared.paths)
        found = [suspicion for file, text in enumerate(texts) for suspicion in suspicions(text, file)]
        parts = summary._replace(suspicions=found), wording
        for name, part in zip(("lexicon", "wording"), parts, strict=True) if self.worth_caching else ():
            cache.save_record(self._name(name), (self.key, part))
        return parts

    def lines(self) -> list[str] | None:
        """Return the entries as they were loaded, whatever has become of the files; None if they were too large."""
        return list(map(print_entry, self._entries())) if self.size <= _MAX_KEPT_BYTES else None

    def _name(self, part: str) -> str:
        """The same after an edit, so that the old entry gives way."""
        _, paths, _, by, ignore_case, _ = self.declared
        return f"{part}-{cache.digest(list(paths), by, ignore_case, self.language.key, code_version())}"

    def _entries(self) -> Iterator[Entry]:
        yield from listed_entries(self.declared.entries, self.declared.at)
        for path, content in zip(self.declared.paths, self.contents, strict=True):
            yield from read_entries(decode(content, path), path)


def code_version() -> str:
    return cache.code_version("lexicon", "native", "corpus")


def load_lexicon(declared: LexiconDeclaration, language: Language) -> Lexicon:
    request = _Request(declared, language)
    try:
        lexicon = _load(request)
        lexicon.request = request  # the same content may have come from other files before
        for suspicion in lexicon.summary.suspicions:
            suspicion.report(declared.paths[suspicion.file])
        return lexicon
    finally:
        if request.size > _MAX_KEPT_BYTES:
            request.contents = []


@lru_cache(maxsize=128)
def _load(request: _Request) -> Lexicon:
    summary = request.cached("lexicon") if request.worth_caching else None
    return Lexicon(request, summary, None) if summary else Lexicon(request, *request.compiled())


def _compile(entries: Iterable[Entry], declared: LexiconDeclaration, language: Language) -> tuple[Summary, EntryWords]:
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
    fields_kept = Ranges.of_texts(outputs if any(output != "\t" for output in outputs) else [])
    return Summary(list(types), type_of, max(sizes, default=0), fields_kept), EntryWords(
        Ranges(arena, offsets[:-1], offsets[1:]), codes[: len(words)], size,
        np.array([entry for entry, _ in changed], np.int32), codes[len(words) :],
    )  # fmt: skip


def _changed_stems(last_words: list[str], language: Language) -> list[tuple[int, str]]:
    return [
        (entry, stem)
        for old, new in language.stem_changes
        for entry, word in enumerate(last_words)
        if word.endswith(old) and len(stem := word.removesuffix(old) + new) >= SHORTEST_CHANGED_STEM
    ]
