"""The keys of a `language.yaml`: checks their values, and spells out the rules that use a class of letters."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from rulenerc.diagnostics import Location, RulenercError, did_you_mean, error
from rulenerc.files import read_text
from rulenerc.native.interner import SEPARATOR

MAX_ENDING_BYTES = 30  # an ending's size is a bit of a 32-bit number
MAX_RULES = 20_000  # under one key, with the classes of letters spelled out

# These are compared with folded words, and so are folded too.
_FOLDED_LISTS = (
    "endings", "stacked_endings", "dictionary_endings", "joiners", "suffix_marks", "prefixes", "elisions", "clitics",
    "compound_marks",
)  # fmt: skip
_LISTS = (
    *_FOLDED_LISTS, "agreement", "agreeing_words", "dictionary_cases", "abbreviations", "leading_abbreviations",
    "final_abbreviations", "number_abbreviations", "sentence_starters", "sentence_stops", "ordinals", "hyphen_suffixes",
    "hyphen_prefixes", "opening_quotes", "closing_quotes",
)  # fmt: skip
_RULES = ("stem_changes", "declensions", "restored_endings", "restored_modifiers", "restored_stems")
_GROUPED_RULES = {"from_lemma": "{ADJ Fem: {ý: á}}", "restored_heads": "{á: {u: a}}"}  # each with an example
_KINDS: dict[str, type] = {
    **dict.fromkeys(_LISTS, list),
    **dict.fromkeys((*_RULES, *_GROUPED_RULES, "letters", "lower"), dict),
    "head": str,
    "surname": str,
}
_KIND_NAMES: dict[type, str] = {list: "a list", dict: "a mapping", str: "one word"}
_CHOICES = {"ordinals": ("digits", "roman"), "head": ("first", "last"), "surname": ("first", "last")}

Lists = dict[str, list[str]]
Tables = dict[str, list[tuple[str, str]]]


def validated(content: Any, path: Path, fold: Callable[[str], str]) -> tuple[Lists, Tables]:
    """Return the lists and the mappings of a parsed file, by their keys.

    A mapping becomes pairs. Each group of rules is a mapping of its own, with a key like "from_lemma ADJ Fem".
    """
    if not isinstance(content, dict):
        raise error("a language file must contain keys such as 'endings: [a, ak]'", Location(str(path)))
    file = _File(path, fold)
    for key, value in content.items():
        if key not in _KINDS:
            hint = did_you_mean(key, _KINDS, f"the keys are {', '.join(_KINDS)}")
            raise error(f"unknown key '{key}'", Location(str(path)), hint)
        if not isinstance(value, _KINDS[key]):
            raise file.error(key, f"'{key}' must be {_KIND_NAMES[_KINDS[key]]}")
    lists = {key: file.listed(key, value) for key, value in content.items() if _KINDS[key] is not dict}
    joiner = max(("", *lists.get("joiners", ()), *lists.get("suffix_marks", ())), key=lambda own: len(own.encode()))
    for key in ("endings", "stacked_endings", "dictionary_endings"):
        for ending in lists.get(key, ()):
            if len((joiner + ending).encode()) > MAX_ENDING_BYTES:
                raise file.error(key, f"the ending '{joiner}{ending}' is longer than {MAX_ENDING_BYTES} bytes")
    classes = file.letter_classes(content.get("letters", {}))
    tables = {key: file.rules(key, content[key], classes) for key in _RULES if key in content}
    for key, example in _GROUPED_RULES.items():
        for group, rules in content.get(key, {}).items():
            if not isinstance(rules, dict):
                raise file.error(key, f"'{group}' must be a mapping", f"write it as in {key}: {example}")
            tables[f"{key} {group}"] = file.rules(key, rules, classes)
    tables["lower"] = [
        (old, new) for old, news in content.get("lower", {}).items() for new in file.words("lower", news)
    ]
    if not all(old and SEPARATOR not in old for old, _ in tables["lower"]):
        raise file.error(
            "lower", "'lower' must map upper-case letters to lower-case letters", "write it as in lower: {I: ı}"
        )
    return lists, tables


class _File:
    """Reads the values of one file, and locates their errors."""

    def __init__(self, path: Path, fold: Callable[[str], str]) -> None:
        self._path, self._fold = path, fold

    def error(self, key: str, message: str, hint: str = "") -> RulenercError:
        """Return an error at the line of a key."""
        text = read_text(self._path)
        found = re.search(rf"^[ \t]*[\"']?{re.escape(key)}[\"']?[ \t]*:", text, re.MULTILINE)
        return error(message, Location(str(self._path), text.count("\n", 0, found.start()) + 1 if found else 0), hint)

    def words(self, key: str, value: Any) -> list[str]:
        """Return the words of a value that is one word or a list of them."""
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) and SEPARATOR not in item for item in items):
            raise self.error(key, f"'{key}' must contain plain words", "quote any that have a colon or a bracket")
        return items

    def listed(self, key: str, value: Any) -> list[str]:
        """Return the checked words of a key that holds a list."""
        items = self.words(key, value)
        items = list(filter(None, map(self._fold, items) if key in _FOLDED_LISTS else items))
        for item in items:
            if item not in (choices := _CHOICES.get(key, (item,))):
                raise self.error(key, f"'{key}' cannot be '{item}'", f"write {' or '.join(choices)}")
            if key == "sentence_stops" and len(item) != 1:
                raise self.error(key, f"'{item}' in '{key}' is not a single character")
            if key == "suffix_marks" and not (len(item) == 1 and item.isascii() and not item.isalnum()):
                raise self.error(
                    key, f"'{item}' cannot be a suffix mark", "give one punctuation mark, such as an apostrophe"
                )
        return items

    def letter_classes(self, mapping: dict[str, Any]) -> Lists:
        """Return the members of each class under `letters`."""
        for name in mapping:
            if not (len(name) == 1 and name.isupper()):
                hint = "write it as in letters: {V: [a, e, i]}"
                raise self.error("letters", f"the name of the class '{name}' must be one upper-case letter", hint)
        return {name: self.words("letters", members) for name, members in mapping.items()}

    def rules(self, key: str, mapping: dict[str, Any], classes: Lists) -> list[tuple[str, str]]:
        """Return a mapping's pairs. A class of letters stands for the same member on both sides of a pair."""
        pairs: list[tuple[str, str]] = []
        for old, news in mapping.items():
            for new in self.words(key, news):
                used = {name: members for name, members in classes.items() if name in old + new}
                if len(pairs) + prod(map(len, used.values())) > MAX_RULES:
                    raise self.error(
                        key, f"'{key}' has more than {MAX_RULES:,} rules", "use smaller classes of letters"
                    )
                pairs += _spelled_out(self._fold(self.words(key, old)[0]), self._fold(new), used)
        return pairs


def _spelled_out(old: str, new: str, classes: Lists) -> Iterator[tuple[str, str]]:
    for members in product(*classes.values()):
        table = dict(zip(map(ord, classes), members, strict=True))
        yield old.translate(table), new.translate(table)
