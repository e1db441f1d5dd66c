"""Loads a lexicon: reads its entries and turns them into arrays of word numbers.

The arrays of a large lexicon are cached on disk in two parts. Every run needs the summary, while the words are needed
only to build the trie of the lexicon's group, which has a cache entry of its own.
"""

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
from rulenerc.lexicon.declaration import UNTYPED, LexiconDeclaration
from rulenerc.lexicon.entries import Entry, EntryLines, listed_entries, print_entry, read_entries
from rulenerc.lexicon.lint import FormatWarning, format_warnings
from rulenerc.native.interner import Interner, Ranges

OUTPUT_FIELDS = ("id", "name")
_WORTH_CACHING_BYTES = 4000
_MAX_KEPT_BYTES = 256 << 10


class LexiconSummary(NamedTuple):
    """What is known of a lexicon's entries apart from their words."""

    types: Sequence[str]
    type_of: Ints  # each entry's index into `types`
    longest: int  # the number of words in the longest entry
    fields: Ranges  # each entry's id and name, separated by a tab; empty if no entry has either
    warnings: Sequence[FormatWarning] = ()  # kept, so that a cached lexicon warns too


class EntryWords(NamedTuple):
    """The words of a lexicon's entries.

    `words` has each folded word once. `codes` has the words of each entry in turn, and `sizes` their number. The
    entries "New York" and "York" give the words [New, York], the codes [0, 1, 1] and the sizes [2, 1]. The last word of
    the entry `changed_entries[i]` also has the stem `changed_stems[i]` before an ending.
    """

    words: Ranges
    codes: Ints
    sizes: Ints
    changed_entries: Ints
    changed_stems: Ints


class Lexicon:
    """A loaded lexicon. Its `key` is a digest of its content and options, and `LexiconGroup` matches it."""

    def __init__(self, request: LexiconRequest, summary: LexiconSummary, words: EntryWords | None) -> None:
        self.key, self.language, self.summary = request.key, request.language, summary
        self.by, self.ignore_case = request.declared.by, request.declared.ignore_case
        self.types = [name for name in summary.types if name != UNTYPED]
        self.longest = summary.longest
        self.has_fields = len(summary.fields.starts) > 0
        self.request, self._words = request, words

    def entry_words(self) -> EntryWords:
        """Return the entries' words, reading them from the cache or the files if they are not in memory."""
        words = self._words or self.request.cached("words")
        if words is None:
            reread = LexiconRequest(self.request.declared, self.language)
            if reread != self.request:
                raise error("the lexicon changed while it was being read", reread.declared.at, "try again")
            words = reread.compiled()[1]
        return words

    def fields(self, entry: int) -> dict[str, str]:
        """Return the `id` and `name` that an entry has. The lexicon must have fields."""
        data, starts, ends = self.summary.fields
        values = data[starts[entry] : ends[entry]].tobytes().decode().split("\t")
        return {key: value for key, value in zip(OUTPUT_FIELDS, values, strict=True) if value}

    def entry_source(self, entry: int, declared: LexiconDeclaration) -> tuple[str, Location]:
        """Return the text of an entry as it is written, and its file and line.

        Lexicons with the same content are one object, so `declared` says whose files are meant. An entry that is
        written in the grammar has the place of its declaration.
        """
        if declared.entries:
            return declared.entries[entry], declared.at
        for path in declared.paths:
            lines = _entry_lines(path, self.key)
            if entry < len(lines):
                number, text = lines[entry]
                return text, Location(path, number)
            entry -= len(lines)
        return "?", declared.at  # the file has shrunk since it was loaded


@lru_cache(maxsize=16)
def _entry_lines(path: str, version: str) -> EntryLines:
    """Index a file's entries. `version` only keeps an edited file from being served from this cache."""
    return EntryLines(decode(read_bytes(path), path))


class LexiconRequest:
    """A declaration together with the content of its files.

    Requests compare by their keys alone, so that the in-process cache needs no copy of the content.
    """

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
        return isinstance(other, LexiconRequest) and other.key == self.key

    def cached(self, part: str) -> Any:
        """Return the part "lexicon" or "words" from the cache, or None if it is missing or stale."""
        stored = cache.load_record(self._name(part), (LexiconSummary, EntryWords, Ranges, FormatWarning))
        return stored[1] if stored and stored[0] == self.key else None

    def compiled(self) -> tuple[LexiconSummary, EntryWords]:
        """Compile the entries, and cache the result if the lexicon is large."""
        summary, words = _compile(self._entries(), self.declared, self.language)
        texts = map(decode, self.contents, self.declared.paths)
        found = [warning for file, text in enumerate(texts) for warning in format_warnings(text, file)]
        summary = summary._replace(warnings=found)
        if self.worth_caching:
            cache.save_record(self._name("lexicon"), (self.key, summary))
            cache.save_record(self._name("words"), (self.key, words))
        return summary, words

    def lines(self) -> list[str] | None:
        """Return the entries as they were loaded, whatever has become of the files; None if they were too large."""
        return list(map(print_entry, self._entries())) if self.size <= _MAX_KEPT_BYTES else None

    def _name(self, part: str) -> str:
        """Return the name of a cache entry. It stays the same after an edit, so the old entry is replaced."""
        paths, by, ignore_case = self.declared.paths, self.declared.by, self.declared.ignore_case
        return f"{part}-{cache.digest(list(paths), by, ignore_case, self.language.key, code_version())}"

    def _entries(self) -> Iterator[Entry]:
        yield from listed_entries(self.declared.entries, self.declared.at)
        for path, content in zip(self.declared.paths, self.contents, strict=True):
            yield from read_entries(decode(content, path), path)


def code_version() -> str:
    """Return a digest of the code on which cached lexicons depend."""
    return cache.code_version("lexicon", "native", "corpus")


def load_lexicon(declared: LexiconDeclaration, language: Language) -> Lexicon:
    """Load a lexicon, from memory or the cache if its content is unchanged, and issue its warnings."""
    request = LexiconRequest(declared, language)
    try:
        lexicon = _load(request)
        lexicon.request = request  # the same content may have come from other files before
        for warning in lexicon.summary.warnings:
            warning.report(declared.paths[warning.file])
        return lexicon
    finally:
        if request.size > _MAX_KEPT_BYTES:
            request.contents = []


@lru_cache(maxsize=128)
def _load(request: LexiconRequest) -> Lexicon:
    summary = request.cached("lexicon") if request.worth_caching else None
    return Lexicon(request, summary, None) if summary else Lexicon(request, *request.compiled())


def _compile(
    entries: Iterable[Entry], declared: LexiconDeclaration, language: Language
) -> tuple[LexiconSummary, EntryWords]:
    words: list[str] = []
    sizes, type_numbers, outputs = [], [], []
    types = {UNTYPED: 0}
    for own_words, fields in entries:
        words += own_words
        sizes.append(len(own_words))
        type_numbers.append(types.setdefault(fields.get("type", UNTYPED), len(types)) if fields else 0)
        outputs.append(f"{fields.get('id', '')}\t{fields.get('name', '')}" if fields else "\t")
    words = list(language.folded(Words(words), declared.ignore_case, declared.by == "lemma"))
    size, type_of = np.array(sizes, np.int32), np.array(type_numbers, np.int32)
    last_words = [words[end - 1] for end in size.cumsum().tolist()] if declared.by == "stem" else []
    changed, table = _changed_stems(last_words, language), Interner()
    codes = table.intern(Ranges.of_texts(words + [stem for _, stem in changed]))
    _, offsets, arena = table.frozen()
    has_fields = any(output != "\t" for output in outputs)
    summary = LexiconSummary(
        list(types), type_of, max(sizes, default=0), Ranges.of_texts(outputs if has_fields else [])
    )
    return summary, EntryWords(
        words=Ranges(arena, offsets[:-1], offsets[1:]),
        codes=codes[: len(words)],
        sizes=size,
        changed_entries=np.array([entry for entry, _ in changed], np.int32),
        changed_stems=codes[len(words) :],
    )


def _changed_stems(last_words: list[str], language: Language) -> list[tuple[int, str]]:
    """Apply the language's stem changes, and return pairs of an entry and a changed stem of its last word."""
    return [
        (entry, stem)
        for old, new in language.stem_changes
        for entry, word in enumerate(last_words)
        if word.endswith(old) and len(stem := word.removesuffix(old) + new) >= SHORTEST_CHANGED_STEM
    ]
