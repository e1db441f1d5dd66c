"""Loads a lexicon: reads its entries and turns them into arrays of word numbers.

The arrays of a large lexicon are cached on disk in three parts. Every run needs the summary. The words are needed
only to build the trie of the lexicon's group, which has a cache entry of its own. The texts are needed only by outputs
that name the entry behind an entity.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from rulenerc import cache
from rulenerc.arrays import Ints
from rulenerc.corpus.language import Language
from rulenerc.corpus.pieces import cut
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import SHIPPED, decode, read_bytes
from rulenerc.lexicon.declaration import UNTYPED, LexiconDeclaration
from rulenerc.lexicon.entries import (
    MAX_WORDS,
    Entry,
    EntryLines,
    entry_lines,
    is_table,
    listed_entries,
    may_be_table,
    print_entry,
    read_entries,
)
from rulenerc.lexicon.lint import FormatWarning, format_warnings
from rulenerc.lexicon.spellings import Folding
from rulenerc.native.interner import Interner, Ranges
from rulenerc.tuples import NamedTuple

if TYPE_CHECKING:
    from rulenerc.lexicon.entry_columns import EntryColumns

MAX_EXTRA_WORDS = 4  # the words that multiword tokens can add to a match of the longest entry
_WORTH_CACHING_BYTES = 4000
_MAX_KEPT_BYTES = 256 << 10
# The built-in recognizers together have 500 lexicons. Every run needs their summaries, which are small.
_MAX_CACHED = {"lexicon": 2000, "words": 400, "texts": 800}
_SHIPPED_FOLDERS = tuple(f"{SHIPPED / name}{os.sep}" for name in ("lexicons", "compiled"))


class LexiconSummary(NamedTuple):
    """What is known of a lexicon's entries apart from their words."""

    types: Sequence[str]
    type_of: Ints  # each entry's index into `types`
    max_words: int  # in one entry
    max_pieces: int
    field_names: Sequence[str]  # all but `type`
    fields: Ranges  # each entry's values, separated by tabs; empty if there are no `field_names`
    byte_sizes: Ints  # of each entry, if the lexicon matches by last part
    warnings: Sequence[FormatWarning] = ()  # kept, so that a cached lexicon warns too


class EntryWords(NamedTuple):
    """The words of a lexicon's entries.

    `words` has each folded piece once. `codes` has the words of each path in turn, `sizes` their number, and `entries`
    the entry that the path spells. "New York" and "York" give the words [New, York], the codes [0, 1, 1], the sizes
    [2, 1] and the entries [0, 1]. An entry with compound marks has a second path without them.
    """

    words: Ranges
    codes: Ints
    sizes: Ints
    entries: Ints


class _Compiled(NamedTuple):
    summary: LexiconSummary
    words: EntryWords | None = None
    texts: Ranges | None = None


class Lexicon:
    """A loaded lexicon. Its `key` is a digest of its content and options, and `LexiconGroup` matches it.

    `longest` is the most tokens that an entry can match.
    """

    def __init__(self, request: LexiconRequest, compiled: _Compiled) -> None:
        self.request, self.key, self.folding, self.by = request, request.key, request.folding, request.declared.by
        self.summary, self._words, self._texts = compiled
        self.types = [name for name in self.summary.types if name != UNTYPED]
        self.longest = min(self.summary.max_pieces + MAX_EXTRA_WORDS * (self.by != "lemma"), MAX_WORDS)
        self.field_names = self.summary.field_names
        self.has_fields = bool(self.field_names)

    def entry_words(self) -> EntryWords:
        """Return the entries' words, reading them from the cache or the files if they are not in memory."""
        words: EntryWords = self._words or self._reloaded("words")
        return words

    def entry_text(self, entry: int) -> str:
        """Return an entry's words as they are written, with single spaces between them."""
        return _text_at(self._loaded_texts(), entry)

    def entry_texts(self, entries: Ints | slice = slice(None)) -> list[str]:
        """Return the `entry_text` of these entries, or of all."""
        data, starts, ends = self._loaded_texts()
        return list(Words(Ranges(data, starts[entries], ends[entries])))

    def _loaded_texts(self) -> Ranges:
        texts = self._texts = self._texts or self._reloaded("texts")
        return texts

    def _reloaded(self, part: str) -> Any:
        if (stored := self.request.cached(part)) is not None:
            return stored
        return getattr(self.request.compiled(), part)

    def fields(self, entry: int) -> dict[str, str]:
        """Return all the fields that an entry has, except its type."""
        values = _text_at(self.summary.fields, entry).split("\t") if self.field_names else ()
        return {name: value for name, value in zip(self.field_names, values, strict=False) if value}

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


def _text_at(texts: Ranges, row: int) -> str:
    return texts.data[texts.starts[row] : texts.ends[row]].tobytes().decode(errors="surrogatepass")


@lru_cache(maxsize=16)
def _entry_lines(path: str, version: str) -> EntryLines | list[tuple[int, str]]:
    """Index a file's entries. `version` only keeps an edited file from being served from this cache."""
    return entry_lines(decode(read_bytes(path), path), path)


class LexiconRequest:
    """A declaration together with the state of its files.

    A user's small files are read now and kept, for `lines`. Other files are read only if the cache lacks their entries.
    Requests compare by their keys alone.
    """

    def __init__(self, declared: LexiconDeclaration, language: Language) -> None:
        self.declared, self.folding = declared, Folding(language, declared.ignore_case, declared.ignore_accents)
        self.is_shipped = bool(declared.paths) and all(path.startswith(_SHIPPED_FOLDERS) for path in declared.paths)
        self.size = sum(map(_size, declared.paths))
        self._kept = None if self.is_shipped or self.size > _MAX_KEPT_BYTES else list(map(read_bytes, declared.paths))
        self._digests = list(map(cache.digest, self._kept) if self._kept else map(cache.file_digest, declared.paths))
        self._content_key = cache.digest(
            (self._digests, list(declared.entries), list(map(may_be_table, declared.paths)))
        )
        self.key = cache.digest(self._content_key, declared.by, self.folding.key)
        self.worth_caching = self.is_shipped or self.size > _WORTH_CACHING_BYTES

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LexiconRequest) and other.key == self.key

    def cached(self, part: str) -> Any:
        """Return the part "lexicon", "words" or "texts" from the cache, or None if it is missing or stale."""
        stored = cache.load_record(self._name(part), (LexiconSummary, EntryWords, Ranges, FormatWarning))
        return stored[1] if stored and stored[0] == self._key_of(part) else None

    def compiled(self) -> _Compiled:
        """Compile the entries, and cache the result if the lexicon is large."""
        from rulenerc.lexicon.entry_columns import columns_of, joined_columns, read_columns

        files = self._files()
        listed = columns_of(listed_entries(self.declared.entries, self.declared.at))
        columns = joined_columns([listed, *(read_columns(text, path) for text, path in files)])
        summary, words, texts = _compile(columns, self.declared.by, self.folding)
        warnings: list[FormatWarning] = []
        for file, (text, path) in enumerate(files):
            if not is_table(text, path):
                warnings += format_warnings(text, file, may_be_table(path))
        summary = summary._replace(warnings=warnings)
        if self.worth_caching:
            for part, record in (("lexicon", summary), ("words", words), ("texts", texts)):
                cache.save_record(self._name(part), (self._key_of(part), record), _MAX_CACHED[part])
        return _Compiled(summary, words, texts)

    def lines(self) -> list[str] | None:
        """Return the entries as they were loaded, whatever has become of the files.

        The result is None if they were too large, or if a table has a cell that a line of a list cannot hold.
        """
        if self.size > _MAX_KEPT_BYTES:
            return None
        with suppress(RulenercError):
            entries = list(self._entries())
            lines = list(map(print_entry, entries))
            if (
                not any(map(may_be_table, self.declared.paths))
                or list(listed_entries(lines, self.declared.at)) == entries
            ):
                return lines
        return None

    def _key_of(self, part: str) -> str:
        return self._content_key if part == "texts" else self.key  # the texts do not depend on the options

    def _name(self, part: str) -> str:
        """Return the name of a cache entry. It stays the same after an edit, so the old entry is replaced.

        That of the texts does not, since a recognizer that is still running may ask for them much later.
        """
        place = list(self.declared.paths), self.declared.by, self.folding.key
        return f"{part}-{cache.digest(self._content_key if part == 'texts' else place, code_version())}"

    def _entries(self) -> Iterator[Entry]:
        yield from listed_entries(self.declared.entries, self.declared.at)
        for text, path in self._files():
            yield from read_entries(text, path)

    def _files(self) -> list[tuple[str, str]]:
        """Return the text and the path of each file, as they were when the key was made."""
        contents = self._kept or list(map(read_bytes, self.declared.paths))
        if list(map(cache.digest, contents)) != self._digests:
            raise error("the lexicon changed while it was being read", self.declared.at, "try again")
        return [(decode(content, path), path) for content, path in zip(contents, self.declared.paths, strict=True)]


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return len(read_bytes(path))  # which raises our own error


def code_version() -> str:
    """Return a digest of the code on which cached lexicons depend."""
    return cache.code_version("lexicon", "native", "corpus")


def load_lexicon(declared: LexiconDeclaration, language: Language) -> Lexicon:
    """Load a lexicon, from memory or the cache if its content is unchanged, and issue its warnings."""
    request = LexiconRequest(declared, language)
    lexicon = _load(request)
    lexicon.request = request  # the same content may have come from other files before
    for warning in lexicon.summary.warnings:
        warning.report(declared.paths[warning.file])
    return lexicon


@lru_cache(maxsize=128)
def _load(request: LexiconRequest) -> Lexicon:
    summary = request.cached("lexicon") if request.worth_caching else None
    return Lexicon(request, _Compiled(summary) if summary else request.compiled())


def _compile(entries: EntryColumns, by: str | None, folding: Folding) -> tuple[LexiconSummary, EntryWords, Ranges]:
    written, labels = Words(entries.texts), Interner()
    labels.intern(Ranges.of_texts([UNTYPED]))
    label_of = labels.intern(entries.labels)
    names: dict[str, None] = {}
    values = [""] * len(written) if entries.fields else []
    for entry, fields in entries.fields.items():
        names.update(dict.fromkeys(name for name in fields if name != "type"))
        values[entry] = "\t".join([fields.get(name, "") for name in names])
    paths, owners = _paths(written, by, folding)
    offsets, pieces = cut(folding.folded(paths).ranges)
    table, sizes = Interner(), np.diff(offsets)
    codes = table.intern(pieces)
    data, starts, ends = entries.texts
    spaces = np.flatnonzero(data == ord(" "))
    summary = LexiconSummary(
        types=list(Words(_strings(labels))),
        type_of=label_of,
        max_words=int((spaces.searchsorted(ends) - spaces.searchsorted(starts)).max(initial=-1)) + 1,
        max_pieces=int(sizes.max(initial=0)),
        field_names=list(names),
        fields=Ranges.of_texts(values),
        byte_sizes=(ends - starts)[: None if by == "last part" else 0],
    )
    return summary, EntryWords(_strings(table), codes, sizes[sizes > 0], owners[sizes > 0]), entries.texts


def _strings(table: Interner) -> Ranges:
    _, bounds, arena = table.frozen()
    return Ranges(arena, bounds[:-1], bounds[1:])


def _paths(written: Words, by: str | None, folding: Folding) -> tuple[Words, Ints]:
    """Return each entry as written, followed by itself without compound marks if it has any; and each one's entry."""
    language = folding.language
    if by == "form" or (unmarked := written.mapped(language.without_marks)) is written:
        return written, np.arange(len(written), dtype=np.int32)
    texts, owners = list(written), list(range(len(written)))
    for entry in [entry for entry, (old, new) in enumerate(zip(written, unmarked, strict=True)) if old != new]:
        if (joined := " ".join(map(language.without_marks, texts[entry].split()))) != texts[entry]:
            texts.append(joined)
            owners.append(entry)
    data, starts, ends = Ranges.of_texts(texts)
    order = np.argsort(owners, kind="stable")
    return Words(Ranges(data, starts[order], ends[order])), np.array(owners, np.int32)[order]
