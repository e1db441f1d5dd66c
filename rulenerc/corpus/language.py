"""Reads what a `language.yaml` says about words: their lower case, their endings and their lemmas' marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from rulenerc import cache
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.files import read_text
from rulenerc.native.interner import SEPARATOR

SHORTEST_STEM = 2
SHORTEST_CHANGED_STEM = 3
LONGEST_ENDING_BYTES = 30
_KEYS = {"endings": list, "joiners": list, "stem_changes": dict, "compound_marks": list, "lower": dict}


class Language(NamedTuple):
    """A language's rules for words. The default has Unicode's lower case and no endings.

    `stem_changes` has pairs of a word's end and what replaces it before an ending, as ("a", ""). `lower_letters` has
    pairs of a letter and its lower case, as ("I", "ı").
    """

    key: str = ""  # equal for languages that behave alike
    endings: Sequence[str] = ()
    stem_changes: Sequence[Sequence[str]] = ()
    compound_marks: Sequence[str] = ()
    lower_letters: Sequence[Sequence[str]] = ()

    def lowered(self, text: str) -> str:
        """Return the text in lower case."""
        for upper, lower in self.lower_letters:
            text = text.replace(upper, lower)
        return text.lower()

    def without_marks(self, lemmas: str) -> str:
        """Drop compound marks from inside NUL-separated lemmas, as in "etxe#bizitza". A mark at an edge stays."""
        for mark in self.compound_marks:
            if mark in lemmas:
                literal = re.escape(mark)
                lemmas = re.sub(f"{literal}(?<=[^{SEPARATOR}]{literal})(?=[^{SEPARATOR}])", "", lemmas)
        return lemmas

    def folded(self, words: Words, ignore_case: bool = False, lemmas: bool = False) -> Words:
        """Return words, which must be in NFC, in the form in which lexicons compare them."""
        words = (words.mapped(self.without_marks) if lemmas else words).mapped(_straighten_apostrophes)
        return words.mapped(self.lowered) if ignore_case else words


def _straighten_apostrophes(text: str) -> str:
    return text.replace("’", "'").replace("ʼ", "'").replace("‘", "'")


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
        raise error(f"this is not valid YAML: {cause}", at, "indent with spaces, and quote signs") from None


def read_language(path: Path) -> Language:
    """Read and validate a `language.yaml`."""
    at, content = Location(str(path)), read_yaml(path) or {}
    if not isinstance(content, dict):
        raise error("a language file holds keys such as 'endings: [a, ak]'", at)
    for key, value in content.items():
        if key not in _KEYS:
            raise error(f"unknown key '{key}'", at, did_you_mean(key, _KEYS, f"the keys are {', '.join(_KEYS)}"))
        if not isinstance(value, _KEYS[key]):
            raise error(f"'{key}' must be a {'list' if _KEYS[key] is list else 'mapping'}", at)

    def words(key: str, items: Any) -> list[str]:
        listed = [items] if isinstance(items, str) else list(items)
        if not all(isinstance(item, str) and SEPARATOR not in item for item in listed):
            raise error(f"'{key}' must hold plain words", at, "quote any that have a colon or a bracket")
        return list(map(_straighten_apostrophes, listed))

    joiners, plain, marks = (words(key, content.get(key, ())) for key in ("joiners", "endings", "compound_marks"))
    endings = sorted({joiner + ending for ending in plain if ending for joiner in ("", *joiners)})
    if long := [ending for ending in endings if len(ending.encode()) > LONGEST_ENDING_BYTES]:
        raise error(f"the ending '{long[0]}' is longer than {LONGEST_ENDING_BYTES} bytes", at)
    changes, letters = (
        [(old, new) for old, replacements in content.get(key, {}).items() for new in words(key, replacements)]
        for key in ("stem_changes", "lower")
    )
    if not all(old and SEPARATOR not in old for old, _ in letters):
        raise error("'lower' must give letters their lower case", at, "write it as in lower: {I: ı}")
    fields = endings, changes, list(filter(None, marks)), letters
    return Language(cache.digest(*fields), *fields)
