"""What is known of a language, as its `language.yaml` says it, and the folded keys by which words are compared."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache as memoize
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rulenerc import cache
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.files import SHIPPED, read_bytes, read_text
from rulenerc.native.interner import SEPARATOR
from rulenerc.tuples import NamedTuple

SHORTEST_STEM = 2
SHORTEST_CHANGED_STEM = 3
LANGUAGE_FILE = "language.yaml"
_SOFT_HYPHEN = "\N{SOFT HYPHEN}"
_PLAIN_MARKS = {
    **dict.fromkeys("’ʼ‘", "'"),
    **dict.fromkeys("\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{FIGURE DASH}\N{EN DASH}\N{MINUS SIGN}", "-"),
    **dict.fromkeys("\N{SMALL HYPHEN-MINUS}\N{FULLWIDTH HYPHEN-MINUS}", "-"),
}
# Unicode gives these letters no decomposition, though people who leave out accents write them so.
_PLAIN_LETTERS = dict(zip("øØłŁđĐħĦŧŦı", "oOlLdDhHtTi", strict=True))
_ACCENTS = "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]"  # not the vowel signs of Indic scripts, which are marks too
_AFFIX_LISTS = ("stacked_endings", "dictionary_endings", "prefixes", "elisions")
_BASIC_KEYS = ("endings", "dictionary_endings", "joiners", "stem_changes", "declensions", "compound_marks", "lower")
_FOLDED_LANGUAGES: dict[tuple[str, bool, bool], Language] = {}

Pairs = Sequence[Sequence[str]]


class Language(NamedTuple):
    """A language's rules for words. `Language()` has Unicode's lower case, no endings, and the default file's lists.

    `endings` has each ending alone and after each joiner. `stem_changes` has pairs of a word's end and what replaces it
    before an ending, as ("a", ""). `lower_letters` has pairs of a letter and its lower case, as ("I", "ı"). The file's
    other keys are in `lists` and `tables`. All is strings and sequences, since it is cached with compiled grammars.
    """

    key: str = ""  # equal for languages that behave alike
    endings: Sequence[str] = ()
    stem_changes: Pairs = ()
    compound_marks: Sequence[str] = ()
    lower_letters: Pairs = ()
    lists: Sequence[tuple[str, Sequence[str]]] = ()
    tables: Sequence[tuple[str, Pairs]] = ()

    def listed(self, key: str) -> Sequence[str]:
        """Return the list that the language's file has under a key, or else that of the default file."""
        own = dict(self.lists).get(key)
        return _default_lists().get(key, ()) if own is None else own

    def own_list(self, key: str) -> Sequence[str]:
        """Return the list that the language's own file has under a key. This never reads the default file."""
        return dict(self.lists).get(key, ())

    def table(self, key: str) -> Pairs:
        """Return the mapping that the language's file has under a key, as a pair for each value."""
        return dict(self.tables).get(key, ())

    def lowered(self, text: str) -> str:
        """Return the text in lower case."""
        for upper, lower in self.lower_letters:
            text = text.replace(upper, lower)
        return text.lower()

    def case_folded(self, text: str) -> str:
        """Return the text in Unicode's case folding, applied after the language's own letters."""
        for upper, lower in self.lower_letters:
            text = text.replace(upper, lower)
        return text.casefold()

    def without_marks(self, lemmas: str) -> str:
        """Drop compound marks from inside NUL-separated lemmas, as in "etxe#bizitza". A mark at an edge stays."""
        for mark in self.compound_marks:
            if mark in lemmas:
                literal = re.escape(mark)
                lemmas = re.sub(f"{literal}(?<=[^{SEPARATOR}]{literal})(?=[^{SEPARATOR}])", "", lemmas)
        return lemmas

    def fold(self, text: str, ignore_case: bool = False, ignore_accents: bool = False) -> str:
        """Return one text as `folded` would."""
        text = plain_key(text)
        text = self.case_folded(text) if ignore_case else text
        return _without_accents(text) if ignore_accents else text

    def folded(
        self, words: Words, ignore_case: bool = False, lemmas: bool = False, ignore_accents: bool = False
    ) -> Words:
        """Return words, which must be in NFC, in the form in which lexicons compare them."""
        words = (words.mapped(self.without_marks) if lemmas else words).mapped(plain_key)
        words = words.mapped(self.case_folded) if ignore_case else words
        return words.mapped(_without_accents) if ignore_accents else words

    def folded_in_place(self, words: Words) -> Words:
        """Return words with plain apostrophes and hyphens. Unlike in `folded`, each keeps its length."""
        return words.mapped(plain_marks)

    def for_keys(self, ignore_case: bool, ignore_accents: bool) -> Language:
        """Return the language whose endings and stem changes fit words that were folded with these options."""
        if not (self.key and (ignore_case or ignore_accents)):
            return self
        if (name := (self.key, ignore_case, ignore_accents)) not in _FOLDED_LANGUAGES:

            def fold(texts: Sequence[str]) -> list[str]:
                return self.fold(SEPARATOR.join(texts), *name[1:]).split(SEPARATOR) if texts else []

            folded = self._replace(
                endings=fold(self.endings),
                stem_changes=[tuple(fold(pair)) for pair in self.stem_changes],
                lists=[(key, fold(items) if key in _AFFIX_LISTS else items) for key, items in self.lists],
                tables=[
                    (key, [tuple(fold(pair)) for pair in pairs] if key == "declensions" else pairs)
                    for key, pairs in self.tables
                ],
            )
            # Most languages do not change, and keeping the key lets them share what is cached under it.
            _FOLDED_LANGUAGES[name] = self if folded == self else folded._replace(key=cache.digest(*name))
        return _FOLDED_LANGUAGES[name]


def plain_marks(text: str) -> str:
    """Return the text with straight apostrophes and one kind of hyphen."""
    if not text.isascii():
        for mark, plain in _PLAIN_MARKS.items():
            text = text.replace(mark, plain)
    return text


def plain_key(text: str) -> str:
    """Return the text with plain marks and without soft hyphens."""
    return plain_marks(text).replace(_SOFT_HYPHEN, "")


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    text = normalize("NFC", re.sub(_ACCENTS, "", normalize("NFD", text)))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return text


def read_yaml(path: str | Path) -> Any:
    """Read a YAML file. Scalars stay strings, so the ending `on` is not true, and no key may have two values."""
    import yaml

    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            mapping = super().construct_mapping(node, deep)
            earlier: dict[str, tuple[int, Any]] = {}
            for key, value in node.value:
                line, content = key.start_mark.line + 1, self.construct_object(value, deep)
                first_line, first_content = earlier.setdefault(key.value, (line, content))
                if content != first_content:
                    message = f"'{key.value}' has another value at line {first_line}"
                    raise error(message, Location(str(path), line), "give each key once, with all its values")
            return mapping

    try:
        return yaml.load(normalize("NFC", read_text(path)), Loader)
    except yaml.YAMLError as failure:
        mark = getattr(failure, "problem_mark", None)
        at = Location(str(path), mark.line + 1 if mark else 0)
        cause = getattr(failure, "problem", None) or getattr(failure, "reason", "")
        raise error(
            f"this is not valid YAML: {cause}", at, "indent with spaces, and put punctuation in quotes"
        ) from None


def read_language(path: Path) -> Language:
    """Read and validate a `language.yaml`.

    A user's file for a shipped language, such as `fi/language.yaml`, takes the keys that it lacks from the shipped
    file. The basic keys are the exception, so that a user's list of endings is never mixed with other stem changes.
    """
    from rulenerc.corpus.language_file import validated

    lists, tables = validated(read_yaml(path) or {}, path, plain_key)
    shipped = SHIPPED / "grammars" / path.parent.name.lower() / LANGUAGE_FILE
    if path.parent.name and os.path.isfile(shipped) and not shipped.samefile(path):
        more_lists, more_tables = validated(read_yaml(shipped), shipped, plain_key)
        lists = {key: items for key, items in more_lists.items() if key not in _BASIC_KEYS} | lists
        tables = {key: pairs for key, pairs in more_tables.items() if key not in _BASIC_KEYS} | tables
    bare = [*lists.pop("endings", ()), *lists.get("stacked_endings", ())]
    joiners = ("", *lists.get("joiners", ()), *lists.get("suffix_marks", ()))
    fields = (
        sorted({joiner + ending for ending in bare for joiner in joiners}),
        tables.pop("stem_changes", []),
        lists.pop("compound_marks", []),
        tables.pop("lower", []),
        sorted(lists.items()),
        list(tables.items()),
    )
    return Language(cache.digest(*fields), *fields)


def load_language(name: str) -> Language:
    """Return the language that a user names: by the path of its file or folder, or by the code of a shipped one."""
    shipped = SHIPPED / "grammars"
    for path in (Path(name), Path(name, LANGUAGE_FILE), shipped / name.lower() / LANGUAGE_FILE):
        if name and os.path.isfile(path):
            return read_language(path)
    known = sorted(path.parent.name for path in shipped.glob(f"*/{LANGUAGE_FILE}"))
    otherwise = f"give one of {', '.join(known)}, or the path of a {LANGUAGE_FILE}"
    raise error(f"there is no language '{name}'", hint=did_you_mean(name, known, otherwise))


@memoize
def _default_lists() -> dict[str, Sequence[str]]:
    """Return the default file's lists. They are cached on disk, because importing the YAML parser is slow."""
    path = SHIPPED / "grammars" / LANGUAGE_FILE
    name = f"language-{cache.digest(read_bytes(path))}"
    if (lists := cache.load_record(name, ())) is None:
        cache.save_record(name, lists := read_language(path).lists)
    return dict(lists)
