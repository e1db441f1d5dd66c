"""Chooses the shipped word lists that suit a corpus, and recognizes the corpus's language."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.columns import Tokens
from rulenerc.files import SHIPPED, read_text
from rulenerc.lexicon.entries import read_entries

_LEXICONS = SHIPPED / "lexicons"
_WORLD = _LEXICONS / "world"
_MIN_FREQUENT_SHARE = 0.6  # of a language's commonest words, which a corpus in that language has
# The lists from open data that a language's folder may have. Its other lists may have been made from a corpus.
_OWN_NAMES = (
    "cities", "countries", "regions", "towns", "foreign-towns", "given-names", "surnames", "proper-names",
    "typed-names", "cldr-places", "geonames-towns", "xuxen-people", "xuxen-places", "wordnet-peoples",
    "wordnet-persons", "wordnet-places", "wordnet-organisations",
)  # fmt: skip
_DICTIONARIES = [name for name in _OWN_NAMES if name != "foreign-towns"]
_MIN_DICTIONARY_LENGTH = 4
_OWN_WORDS = ("common-words", "xuxen-common-words")
# Two corpora share few names of several words. A list with this share of them in common was made from the corpus.
_SAME_CORPUS_SHARE, _MIN_LONG_NAMES = 0.4, 10
_STEM_LENGTH = 3


class ShippedList(NamedTuple):
    """A lexicon to declare. With `of_words` it has single words that are no whole names."""

    name: str
    paths: Sequence[Path]
    of_words: bool = False
    ignore_case: bool = False


def further_lists(tokens: Tokens, code: str | None) -> Iterator[ShippedList]:
    """Yield the classes of words, the names of other corpora, and the lists of the language `code`."""
    yield ShippedList("word_class", [_WORLD / "words" / "capitalized.txt"], of_words=True)
    yield ShippedList("meaning", [_WORLD / "words" / "lower-case.txt"], of_words=True, ignore_case=True)
    if others := _other_corpora(tokens):
        yield ShippedList("other_corpora", others)
    for path in _own_lists(code, (*_OWN_NAMES, *_OWN_WORDS)):
        of_words = path.stem in _OWN_WORDS
        yield ShippedList(f"{code}_{path.stem.replace('-', '_')}", [path], of_words, ignore_case=of_words)


def dictionary_words(code: str | None) -> frozenset[str]:
    """Return the names of one word in the language's lists, which hold dictionary forms."""
    names = (name for path in _own_lists(code, _DICTIONARIES) for name in _names_in(path))
    return frozenset(name[0] for name in names if len(name) == 1 and len(name[0]) >= _MIN_DICTIONARY_LENGTH)


def _own_lists(code: str | None, names: Iterable[str]) -> list[Path]:
    paths = (_LEXICONS / code / f"{name}.txt" for name in names) if code and code.isalpha() else ()
    return [path for path in paths if path.is_file()]


def _names_in(path: Path) -> Iterator[list[str]]:
    """Yield the words of each entry of a shipped list. This is quicker than reading its fields too."""
    return (line.partition("\t")[0].split() for line in read_text(path).splitlines() if not line.startswith("# "))


def recognized_language(tokens: Tokens) -> str | None:
    """Return the code of the language whose commonest words cover most of the corpus, if it has most of them."""
    counts = Counter(form.lower() for form in tokens.first_readings("form").texts())
    path, frequent = _WORLD / "words" / "frequent.txt", defaultdict(list)
    for entry in read_entries(read_text(path), str(path)):
        frequent[entry.fields["type"]].append(counts[entry.words[0]])
    present = {
        code: sum(found)
        for code, found in frequent.items()
        if sum(map(bool, found)) >= _MIN_FREQUENT_SHARE * len(found)
    }
    return max(present, key=present.__getitem__, default=None)


def _other_corpora(tokens: Tokens) -> list[Path]:
    """Return the shipped lists of other corpora's names, without any that was made from this corpus or a part of it."""
    forms = tokens.first_readings("form").texts()
    names = [forms[start:end] for start, end, _ in tokens.entities().triples()]
    min_words = 2 if len(_keys(names, 2)) >= _MIN_LONG_NAMES else 1
    own, others = _keys(names, min_words), []
    for path in sorted((_WORLD / "corpora").glob("*.txt")):
        listed = _keys(_names_in(path), min_words)
        if len(own & listed) < _SAME_CORPUS_SHARE * min(len(own), len(listed)):
            others.append(path)
    return others


def _keys(names: Iterable[Sequence[str]], min_words: int) -> set[tuple[str, ...]]:
    """Return the capitalized names with that many words, each cut so that its inflection does not count."""
    return {(*name[:-1], name[-1][:_STEM_LENGTH]) for name in names if len(name) >= min_words and name[0][:1].isupper()}
