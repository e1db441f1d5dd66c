"""Translates one token of a spaCy pattern: `{"POS": "PROPN", "OP": "+"}` becomes `[upos = PROPN]+`.

Flags and shapes that the rule language lacks become regular expressions on the form.
"""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any

import regex

from rulenerc.corpus.attributes import feature_name
from rulenerc.importers.rules.spacy_language import DIGIT, LIKE_NUM, SpacyLanguage
from rulenerc.syntax import tree
from rulenerc.syntax.builder import MAX_REPEAT


class UntranslatableError(Exception):
    """A part of a pattern has no counterpart in the rule language. The message names it."""


_ATTRIBUTES = {
    "ORTH": "form",
    "TEXT": "form",
    "LOWER": "lower",
    "LEMMA": "lemma",
    "POS": "upos",
    "TAG": "xpos",
    "LENGTH": "length",
}
_UPPER, _LOWER, _CASED = r"[\p{Uppercase}\p{Lt}]", r"\p{Lowercase}", r"\p{Uppercase}\p{Lowercase}\p{Lt}"
_FLAGS = {
    "IS_ALPHA": r"\p{L}+",
    "IS_ASCII": r"\p{ASCII}+",
    "IS_DIGIT": f"{DIGIT}+",
    "IS_PUNCT": r"\p{P}+",
    "IS_CURRENCY": r"\p{Sc}+",
    "IS_BRACKET": r"[(){}\[\]<>]",
    "IS_LOWER": rf"(?=.*{_LOWER})[^\p{{Uppercase}}\p{{Lt}}]+",
    "IS_TITLE": rf"[^{_CASED}]*(?:{_UPPER}{_LOWER}*+(?:[^{_CASED}]++|$))+",
}
_SHAPE_CLASSES = {"X": r"\p{Lu}", "x": r"[^\P{L}\p{Lu}]", "d": DIGIT}
_MAX_SHAPE_RUN = 4  # spaCy cuts longer runs to this
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_NEVER = tree.Compare("form", "in", tree.ValueSet(()))
_OTHER_FLAGS: dict[str, tree.Test] = {
    "IS_UPPER": tree.Name("allcaps"),
    "LIKE_NUM": tree.Name(LIKE_NUM),
    "IS_SPACE": _NEVER,
}


def token_pattern(token: dict[str, Any], language: SpacyLanguage) -> tree.Pattern:
    """Return the pattern for one token's dictionary, whose keys are in upper case, or raise `UntranslatableError`."""
    keys = dict(token)
    operator = keys.pop("OP", "1")
    starts = [keys.pop(key) for key in ("IS_SENT_START", "SENT_START") if key in keys]
    test = _all([_test(key, value, language) for key, value in keys.items()])
    if starts:
        if operator != "1":
            raise UntranslatableError("IS_SENT_START together with OP")
        if not starts[0] > 0:
            raise UntranslatableError("IS_SENT_START: false")
        return tree.Sequence((tree.Edge("^"), tree.Bracket(test)))
    if operator == "!":
        return tree.Bracket(tree.Not(test) if test else _NEVER)
    return tree.Bracket(test) if operator == "1" else tree.Repeat(tree.Bracket(test), *_counts(operator))


def _counts(operator: Any) -> tuple[int, int | None]:
    """Return the minimum and maximum repeats that an OP allows, with None for no limit."""
    if isinstance(operator, str) and operator in _REPEATS:
        return _REPEATS[operator]
    if found := re.fullmatch(r"\{(?=.*\d)(\d{0,9})(,?)(\d{0,9})\}", str(operator)):
        low, comma, high = found.groups()
        minimum = int(low or 0)
        maximum = int(high) if high else minimum
        if minimum <= maximum <= MAX_REPEAT:
            return minimum, None if comma and not high else maximum
    raise UntranslatableError(f"OP {operator}")


def _all(tests: list[tree.Test]) -> tree.Test | None:
    return tree.And(tuple(tests)) if len(tests) > 1 else tests[0] if tests else None


def _any(tests: list[tree.Test]) -> tree.Test:
    return tree.Or(tuple(tests)) if len(tests) > 1 else tests[0] if tests else _NEVER


def _form(source: str) -> tree.Test:
    return tree.Compare("form", "~", tree.Regex(source))


def _test(key: str, value: Any, language: SpacyLanguage) -> tree.Test:
    if (key in _FLAGS or key in _OTHER_FLAGS) and isinstance(value, bool):
        flag = _OTHER_FLAGS.get(key) or _form(_FLAGS[key])
        return flag if value else tree.Not(flag)
    if isinstance(value, dict):
        tests = [_predicate(key, name.upper(), operand, language) for name, operand in value.items()]
        return _all(tests) or tree.Not(_NEVER)
    return _one_of(key, [value], language)


def _predicate(key: str, name: str, operand: Any, language: SpacyLanguage) -> tree.Test:
    if name in ("IN", "NOT_IN") and isinstance(operand, list):
        test = _one_of(key, operand, language)
        return test if name == "IN" else tree.Not(test)
    if key == "LENGTH" and type(operand) in (int, float):
        if name in ("<", "<=", ">", ">="):
            return tree.Compare("length", name, float(operand))  # type: ignore[arg-type]
        if name in ("==", "!="):
            return tree.Compare("length", "=" if name == "==" else "!=", f"{operand:g}")
    if name == "REGEX" and key in _ATTRIBUTES and key != "LENGTH" and isinstance(operand, str):
        try:
            re.compile(operand)
        except re.error as failure:
            raise UntranslatableError(f"the regex {operand!r}: {failure}") from None
        return tree.Compare(_ATTRIBUTES[key], "~", tree.Regex(f".*?(?:{operand}).*"))  # spaCy searches
    if key == "MORPH" and isinstance(operand, list):
        members = [_feature(item) for item in operand]
        if name == "INTERSECTS":
            return _any(members)
        if name == "IS_SUPERSET":
            return _all(members) or tree.Not(_NEVER)
    raise UntranslatableError(f"{key} with {name}")


def _feature(item: Any) -> tree.Test:
    name, _, value = str(item).partition("=")
    if not feature_name(name) or not value or "|" in value or "," in value:
        raise UntranslatableError(f"the feature {item!r}")
    return tree.Compare(name, "has", value)


def _one_of(key: str, values: list[Any], language: SpacyLanguage) -> tree.Test:
    if not all(type(value) is (int if key == "LENGTH" else str) for value in values):
        raise UntranslatableError(key)
    if key == "NORM":
        return language.norm_in(values)
    if key == "SHAPE":
        return _any([_form(_shape(value)) for value in values])
    if key == "ENT_TYPE" and all(values):
        return _any([tree.Covered("in", tree.Name("input", value, layer=True)) for value in values])
    if key == "MORPH":
        attribute, values = "feats", ["|".join(sorted(value.split("|"))) for value in values]
    elif (attribute := _ATTRIBUTES.get(key, "")) == "":
        raise UntranslatableError(key)
    spelled = tuple(
        str(value) or (tree.Special.NONE if attribute in ("lemma", "upos", "xpos", "feats") else "") for value in values
    )
    return (
        tree.Compare(attribute, "=", spelled[0])
        if len(spelled) == 1
        else tree.Compare(attribute, "in", tree.ValueSet(spelled))
    )


def _shape(shape: str) -> str:
    """Return a regular expression for the words that have this shape in spaCy."""
    runs = [(character, len(list(run))) for character, run in groupby(shape)]
    if any(
        size > _MAX_SHAPE_RUN or (character.isalnum() and character not in _SHAPE_CLASSES) for character, size in runs
    ):
        return "(?!)"
    counts = {1: "", _MAX_SHAPE_RUN: f"{{{_MAX_SHAPE_RUN},}}"}
    return "".join(
        _SHAPE_CLASSES.get(character, regex.escape(character)) + counts.get(size, f"{{{size}}}")
        for character, size in runs
    )
