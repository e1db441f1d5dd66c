"""What a `language.yaml` says about words: their lower case, their endings and their lemmas' marks."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from rulenerc import cache
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.files import read_text

SHORTEST_STEM = 2
SHORTEST_CHANGED_STEM = 3
LONGEST_ENDING_BYTES = 30
_KEYS = {"endings": list, "joiners": list, "stem_changes": dict, "compound_marks": list, "lower": dict}
_ENDING_TABLES: dict[str, dict[str, int]] = {}


class Language(NamedTuple):
    key: str = ""  # equal for languages that behave alike
    endings: Sequence[str] = ()
    stem_changes: Sequence[Sequence[str]] = ()
    compound_marks: Sequence[str] = ()
    lower_letters: Sequence[Sequence[str]] = ()

    def lower(self, words: list[str]) -> list[str]:
        for capital, small in self.lower_letters:
            words = [word.replace(capital, small) for word in words]
        return list(map(str.lower, words))

    def fold(self, words: list[str], ignore_case: bool, lemmas: bool = False) -> list[str]:
        """The keys by which lexicons compare words that are in NFC."""
        for mark in self.compound_marks if lemmas else ():
            words = [
                word[0] + word[1:-1].replace(mark, "") + word[-1] if mark in word[1:-1] else word for word in words
            ]
        words = [
            word if word.isascii() else word.replace("’", "'").replace("ʼ", "'").replace("‘", "'") for word in words
        ]
        return self.lower(words) if ignore_case else words

    def ending_sizes(self, words: list[str]) -> list[int]:
        """For each word, bit n is set if its last n bytes are an ending that leaves a stem."""
        table = self._ending_table()
        masks = []
        for word in words:
            mask = 0
            for cut in range(len(word) - 1, SHORTEST_STEM - 1, -1):
                bit = table.get(word[cut:])
                if bit is None:
                    break
                mask |= bit
            masks.append(mask)
        return masks

    def split_endings(self, words: list[str]) -> list[tuple[str, str]]:
        """Each word's shortest stem, and its ending."""
        folded = self.fold(words, ignore_case=False)
        endings = [
            key.encode(errors="replace")[1 - mask.bit_length() :].decode() if mask else ""
            for key, mask in zip(folded, self.ending_sizes(folded), strict=True)
        ]
        return [(word[: len(word) - len(ending)], ending) for word, ending in zip(words, endings, strict=True)]

    def _ending_table(self) -> dict[str, int]:
        """Every tail of an ending is listed, so that a search from the word's end can stop early."""
        if self.key not in _ENDING_TABLES:
            tails = {ending[cut:]: 0 for ending in self.endings for cut in range(len(ending))}
            _ENDING_TABLES[self.key] = tails | {ending: 1 << len(ending.encode()) for ending in self.endings}
        return _ENDING_TABLES[self.key]


def read_yaml(path: str | Path) -> Any:
    """Every scalar stays a string, so that the ending `on` is not read as true."""
    import yaml

    try:
        return yaml.load(normalize("NFC", read_text(path)), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as failure:
        mark = getattr(failure, "problem_mark", None)
        at = Location(str(path), mark.line + 1 if mark else 0)
        cause = getattr(failure, "problem", None) or getattr(failure, "reason", "")
        raise error(f"this is not valid YAML: {cause}", at, "indent with spaces, and quote signs") from None


def read_language(path: Path) -> Language:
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
        if not all(isinstance(item, str) for item in listed):
            raise error(f"'{key}' must hold plain words", at, "quote any that have a colon or a bracket")
        return Language().fold(listed, ignore_case=False)

    joiners, plain, marks = (words(key, content.get(key, ())) for key in ("joiners", "endings", "compound_marks"))
    endings = sorted({joiner + ending for ending in plain if ending for joiner in ("", *joiners)})
    if long := [ending for ending in endings if len(ending.encode()) > LONGEST_ENDING_BYTES]:
        raise error(f"the ending '{long[0]}' is longer than {LONGEST_ENDING_BYTES} bytes", at)
    changes, letters = (
        [(old, new) for old, news in content.get(key, {}).items() for new in words(key, news)]
        for key in ("stem_changes", "lower")
    )
    fields = endings, changes, list(filter(None, marks)), letters
    return Language(cache.digest(*fields), *fields)
