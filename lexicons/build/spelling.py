"""The ways in which texts and tokenizers write one name."""

import unicodedata
from collections.abc import Iterable

import regex

# Letters that Unicode does not split into a base and an accent.
PLAIN_LETTERS = str.maketrans({"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i", "ß": "ss"})
LATIN_NAME = regex.compile(r"(?=\p{Lu})\p{Latin}[\p{Latin}\d .'&-]+")


def without_accents(name: str) -> str:
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", name.translate(PLAIN_LETTERS)))


def penn_tokens(name: str) -> str:
    """Part the words as English treebanks do: at hyphens and commas, and before a possessive."""
    return " ".join(regex.sub(r"([-,/]|'s\b|(?<=s)'(?= |$))", r" \1 ", name).split())


def spellings(names: Iterable[str]) -> set[str]:
    """Each capitalized name in Latin letters, with and without accents, whole and split at hyphens."""
    straight = (unicodedata.normalize("NFC", name).replace("’", "'").strip() for name in names)
    latin = {name for name in straight if LATIN_NAME.fullmatch(name)}
    latin |= set(map(without_accents, latin))
    return latin | set(map(penn_tokens, latin))
