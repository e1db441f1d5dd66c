"""Translates a sequence of spaCy's tokens, so that it also matches text that was tokenized otherwise.

spaCy splits `Rolls-Royce` in three, and other tokenizers do not. Tokens that spell a text therefore become one string,
or an entry of a lexicon if they ignore case, since both match however the text was cut. Where the words around a hyphen
are not spelled out, the pattern gets an alternative of one token.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import regex

from rulenerc.importers.rules.spacy_language import DIGIT, SpacyLanguage
from rulenerc.importers.rules.spacy_tokens import UntranslatableError, token_pattern
from rulenerc.lexicon.entries import Entry, can_print, print_entry
from rulenerc.syntax import tree

_LEXICON = "any_case"
_SPELLED = ("ORTH", "TEXT", "LOWER")
_UNWRITTEN_SPACE = r" (?=[-/.,:;!?%)\]](?: |$)|['’]s\b)|(?:(?<= [-/(\[])|(?<=^[-/(\[])) "
_WORDS = {"IS_ALPHA": r"\p{L}+", "IS_TITLE": r"\p{Lu}\p{Ll}*", "IS_LOWER": r"\p{Ll}+", "IS_UPPER": r"\p{Lu}+",
          "IS_DIGIT": f"{DIGIT}+", "LIKE_NUM": f"{DIGIT}+"}  # fmt: skip

_Token = dict[str, Any]


class SequenceTranslator:
    """Translates the token patterns of one file, and collects the lexicon that they need."""

    def __init__(self, language: SpacyLanguage) -> None:
        self._language, self._types = language, dict[tuple[str, ...], str]()

    def pattern(self, tokens: Any) -> tree.Pattern:
        """Return the pattern for a list of spaCy's tokens, or raise `UntranslatableError`."""
        if not isinstance(tokens, list):
            raise UntranslatableError("a pattern without tokens")
        if odd := [token for token in tokens if not isinstance(token, dict)]:
            raise UntranslatableError(f"a token written as {type(odd[0]).__name__}")
        tokens = [{key.upper(): value for key, value in token.items()} for token in tokens]
        # White space is never a token here, so the tokens around it follow one another.
        tokens = [token for token in tokens if token.get("IS_SPACE") is not True or token.get("OP") == "!"]
        if not tokens:
            raise UntranslatableError("a pattern without tokens")
        parts = tuple(self._parts(tokens))
        pattern = tree.Sequence(parts) if len(parts) > 1 else parts[0]
        if all(isinstance(part, tree.Repeat) and not part.minimum for part in parts):  # spaCy reports no empty match
            return tree.Intersection(pattern, tree.Repeat(tree.Bracket(), 1, None))
        return pattern

    def lexicons(self) -> list[tree.Lexicon]:
        """Return the declarations for the patterns so far."""
        entries = (
            print_entry(Entry(_as_written(words), {"type": type})).replace("\t", " ")
            for words, type in self._types.items()
        )
        return [tree.Lexicon(_LEXICON, entries=tuple(entries), by="form", ignore_case=True)] if self._types else []

    def _parts(self, tokens: list[_Token]) -> Iterator[tree.Pattern]:
        start = 0
        while start < len(tokens):
            words, ignores_case = _spelled(tokens[start:])
            size, one_token = _hyphenated(tokens[start:])
            is_text = len(words) >= max(size, 2) and any(not word[0].isalnum() for word in words)
            if is_text and can_print(Entry(words)) and _hyphenated(tokens[start + len(words) - 1 :])[0] == 1:
                yield self._entry(words) if ignores_case else tree.Form(" ".join(words))
                start += len(words)
                continue
            parts = tuple(token_pattern(token, self._language) for token in tokens[start : start + size])
            whole = tree.Bracket(tree.Compare("form", "~", tree.Regex(one_token)))
            yield tree.Choice((tree.Sequence(parts), whole)) if size > 1 else parts[0]
            start += size

    def _entry(self, words: list[str]) -> tree.Pattern:
        stem = "_".join(re.findall("[a-z]+", " ".join(words))) or "text"
        return tree.Name(_LEXICON, self._types.setdefault(tuple(words), f"{stem}_{len(self._types) + 1}"))


def _as_written(tokens: tuple[str, ...]) -> list[str]:
    """Return the words of the text that spaCy splits so: `e`, `-`, `mail` give `e-mail`. An entry is also a base."""
    words = re.sub(_UNWRITTEN_SPACE, "", " ".join(tokens)).split()
    return words if can_print(Entry(words)) else list(tokens)


def _spelled(tokens: list[_Token]) -> tuple[list[str], bool]:
    """Return the words that the first tokens spell, and whether all of them ignore case, as opposed to none."""
    words, cases = list[str](), set[bool]()
    for token in tokens:
        key, word = next(iter(token.items()), ("", ""))
        if len(token) != 1 or key not in _SPELLED or not isinstance(word, str) or word.split() != [word]:
            break
        own = {key == "LOWER"} if word.lower() != word.upper() else set()
        if len(cases | own) > 1 or (key == "LOWER" and word != word.lower()):
            break
        words.append(word)
        cases |= own
    return words, True in cases


def _hyphenated(tokens: list[_Token]) -> tuple[int, str]:
    """Return how many of the first tokens are words with hyphens between them, and a regex for those as one token."""
    size, source = 1, _word(tokens[0])
    while source and size + 1 < len(tokens) and _may_be_hyphen(tokens[size]) and (word := _word(tokens[size + 1])):
        size, source = size + 2, rf"{source}-(?=\p{{L}}){word}"  # spaCy splits only before a letter
    return size, source


def _may_be_hyphen(token: _Token) -> bool:
    tests = {key: value for key, value in token.items() if key != "OP" or value not in ("1", "?", "*", "+")}
    return tests == {"IS_PUNCT": True} or "-" in _alternatives(tests)


def _word(token: _Token) -> str:
    """Return a regex for the words that a token matches, or an empty string if it tests more than their letters."""
    if words := [word for word in _alternatives(token) if word.isalnum()]:
        return f"(?{'i' if 'LOWER' in token else ''}:{'|'.join(map(regex.escape, words))})"
    return next((source for flag, source in _WORDS.items() if token == {flag: True}), "")


def _alternatives(token: _Token) -> list[str]:
    """Return the forms that a token lists, if that is all it tests."""
    key, value = next(iter(token.items()), ("", None))
    if len(token) != 1 or key not in _SPELLED:
        return []
    values = value["IN"] if isinstance(value, dict) and list(value) == ["IN"] else [value]
    return [each for each in values if isinstance(each, str)] if isinstance(values, list) else []
