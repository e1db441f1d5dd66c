"""Turns the lists of a language's file into the tables that the scanner consults.

All listed words share one hash table, whose value for a word is a set of flags. The scanner compares bytes, so a word
is stored in each spelling that a text may have: `Inc` also as `INC` and `inc`, in NFD, and with any apostrophe.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.language import Language
from rulenerc.formats.preprocess.tokenizer import characters
from rulenerc.native.interner import Interner, LiveTable, Ranges
from rulenerc.tuples import NamedTuple

ABBREVIATION, LEADING, FINAL, BEFORE_NUMBER = 1, 2, 4, 8
DOUBTFUL = 16  # an abbreviation with a capital, as it is in lower case: `ill` for `Ill`
LIKE_INITIAL = 32  # the same for a leading one: `gen` for `Gen`
STARTER, CLITIC, ELISION, JOINER = 64, 128, 256, 512
HYPHEN_PREFIX, HYPHEN_SUFFIX, SUFFIX_ENDING = 1024, 2048, 4096  # the last is the `ed` of `*ed`
WEB = 8192  # what starts a web address

_RULES: dict[str, Rules] = {}


class Rules(NamedTuple):
    """What the tokenizer knows of a language. `flags` has an element for each code of `words`."""

    characters: characters.CharacterTable
    words: LiveTable
    flags: Ints
    longest_word: int  # in bytes
    has_digit_ordinals: int
    has_roman_ordinals: int


def rules_of(language: Language) -> Rules:
    """Return a language's tables, which are built only once."""
    if language.key not in _RULES:
        flags, words = defaultdict[str, int](int), Interner()
        for word, flag in _flagged_words(language):
            for spelling in _spellings(word):
                flags[spelling] |= flag
        words.intern(listed := Ranges.of_texts(list(flags)))
        opening = language.listed("opening_quotes")
        kinds = dict.fromkeys(language.listed("closing_quotes"), characters.CLOSING_QUOTE)
        kinds |= dict.fromkeys(kinds.keys() & opening, characters.QUOTE)
        kinds |= dict.fromkeys(language.listed("sentence_stops"), characters.STOP)
        ordinals, values = language.listed("ordinals"), np.array(list(flags.values()), np.int32)
        table, longest = characters.CharacterTable(kinds), int((listed.ends - listed.starts).max())
        _RULES[language.key] = Rules(table, words.table, values, longest, "digits" in ordinals, "roman" in ordinals)
    return _RULES[language.key]


def _flagged_words(language: Language) -> Iterator[tuple[str, int]]:
    def uppered(word: str) -> str:
        for upper, lower in language.lower_letters:
            word = word.replace(lower, upper)
        return word.upper()

    def capitalized(word: str) -> str:
        return uppered(word[:1]) + word[1:]

    for key, flag, in_lower_case in (
        ("abbreviations", ABBREVIATION, DOUBTFUL),
        ("final_abbreviations", FINAL, DOUBTFUL),
        ("leading_abbreviations", LEADING, LIKE_INITIAL),
        ("number_abbreviations", BEFORE_NUMBER, BEFORE_NUMBER),
        ("clitics", CLITIC, CLITIC),
        ("elisions", ELISION, ELISION),
        ("hyphen_prefixes", HYPHEN_PREFIX, HYPHEN_PREFIX),
    ):
        for entry in language.listed(key):
            word = entry.removesuffix(".")
            yield from ((word, flag), (capitalized(word), flag), (uppered(word), flag))
            if (lowered := language.lowered(word)) != word:
                yield lowered, in_lower_case
    # In capitals, a sentence starter may well be a name: WHO, IT.
    yield from ((capitalized(word), STARTER) for word in language.listed("sentence_starters"))
    for word in language.listed("hyphen_suffixes"):
        yield (word[1:], SUFFIX_ENDING) if word.startswith("*") else (word, HYPHEN_SUFFIX)
    yield from ((joiner, JOINER) for joiner in language.listed("joiners"))
    yield from (("www", WEB), ("WWW", WEB))


def _spellings(word: str) -> list[str]:
    spellings = [word] if word.isascii() else [word, normalize("NFD", word)]
    for marks in (characters.APOSTROPHES, characters.HYPHENS):
        for written in filter(word.__contains__, marks):
            spellings = [spelling.replace(written, mark) for spelling in spellings for mark in marks]
    return spellings
