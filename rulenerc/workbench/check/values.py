"""Finds tags that a grammar tests and that do not exist, and tests that no token can pass."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

from rulenerc.corpus.attributes import is_attribute, without_parents
from rulenerc.corpus.columns import ABSENT, EMPTY
from rulenerc.corpus.language import Language
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import Diagnostic, collected_warnings, did_you_mean
from rulenerc.formats.preprocess.tokenizer import tokenize
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.editor.names import Outline

_MAX_VALUES_LISTED = 20
_MAX_IMPOSSIBLE = 50
_PLAIN_REGEX = re.compile(r"(?:[\w '-]|\\[.-])+")
_WORD_WITH_MARKS = re.compile(r"\w+(?:[^\w\s]+\w+)+")


def tested_attributes(outline: Outline) -> set[str]:
    """Return the names of the tags and features whose values the grammar compares."""
    return {without_parents(comparison.attribute) for comparison in _comparisons(outline)}


def unknown_values(outline: Outline, values: Mapping[str, Collection[str]], where: str) -> Iterator[Diagnostic]:
    """Warn of each tested value that an attribute never has. An attribute without any `values` is not checked."""
    known_values = {
        name: {part for value in listed for part in (value, *value.split(","))} - {ABSENT, EMPTY}
        for name, listed in values.items()
    }
    for node in _comparisons(outline):
        known = known_values.get(without_parents(node.attribute))
        for value in _tested_values(node, outline):
            if known and value not in known:
                message = f"{node.attribute} is never '{value}' in {where}"
                yield Diagnostic(message, node.at, _hint(value, known), severity="warning")


def _hint(value: str, known: set[str]) -> str:
    if prefixes := [other for other in sorted(known) if value.casefold().startswith(other.casefold())]:
        return f"did you mean '{max(prefixes, key=len)}'?"
    return did_you_mean(
        value, known, f"its values are {', '.join(sorted(known))}" if len(known) <= _MAX_VALUES_LISTED else ""
    )


def _comparisons(outline: Outline) -> Iterator[tree.Compare]:
    """Yield the comparisons of a token's tags and features. Words are skipped, as no corpus has them all."""
    of_spans = {id(node.test) for node in descendants(outline.grammar) if isinstance(node, tree.SpanCompare)}
    for node in descendants(outline.grammar):
        if not isinstance(node, tree.Compare) or id(node) in of_spans:
            continue
        name = without_parents(node.attribute)
        if name in ("upos", "xpos", "deprel") or not is_attribute(name):
            yield node


def _tested_values(compare: tree.Compare, outline: Outline) -> list[str]:
    operand: object = compare.operand
    if isinstance(operand, tree.Name) and operand.name in outline.symbols:
        operand = getattr(outline.symbols[operand.name].node, "value", None)
    values: list[object] = [*operand.values] if isinstance(operand, tree.ValueSet) else [operand]
    included: set[str] = set()
    for value in values:  # Including a set appends its members.
        if isinstance(value, tree.SetMember) and not value.quoted and value not in included:
            match value in outline.symbols and outline.symbols[value].node:
                case tree.Let(_, tree.ValueSet(members)):
                    included.add(value)
                    values += members
    return [value for value in values if isinstance(value, str) and value not in included]


def impossible_tests(outline: Outline, language: Language) -> Iterator[Diagnostic]:
    """Warn of comparisons with a value that the attribute has on no token, such as `lower = "New York"`."""

    def problems() -> Iterator[Diagnostic]:
        for node in descendants(outline.grammar):
            if not isinstance(node, tree.Compare):
                continue
            values, name = _tested_values(node, outline), without_parents(node.attribute)
            if isinstance(regex := node.operand, tree.Regex) and _PLAIN_REGEX.fullmatch(regex.source):
                text = regex.source.replace("\\", "")
                values = [language.lowered(text) if regex.ignore_case and name != "shape" else text]
            wrong = [(value, why) for value in values if (why := _why_never(name, value, language))]
            if wrong:
                others = f", nor {len(wrong) - 1:,} more of these values" if len(wrong) > 1 else ""
                message = f"{node.attribute} is never {quote(wrong[0][0])}{others}"
                yield Diagnostic(message, node.at, wrong[0][1], severity="warning")

    return islice(problems(), _MAX_IMPOSSIBLE)


def split_values(outline: Outline, language: Language) -> Iterator[Diagnostic]:
    """Report tests for a word, such as `lower = "m/s"`, that the tokenizer makes several tokens of.

    These are only notes, since a tagger or a corpus of tokens may keep the word whole.
    """
    for node in descendants(outline.grammar):
        if not isinstance(node, tree.Compare) or (name := without_parents(node.attribute)) not in ("form", "lower"):
            continue
        for value in filter(_WORD_WITH_MARKS.fullmatch, _tested_values(node, outline)):
            spellings = {value, value.capitalize(), value.upper()} if name == "lower" else {value}
            # A clitic is a token only after another word.
            texts = [before + spelling for spelling in spellings for before in ("", "was")]
            if not any(_tokens(text, language)[-1] in spellings for text in texts):
                pieces = " ".join(_tokens(value, language))
                message = f"{node.attribute} is never {quote(value)} in plain text, which is split into: {pieces}"
                lexicon = f"lexicon NAME = {{{quote(value)}}} by form ignoring case"
                hint = f"write {quote(value)} without brackets" if name == "form" else f"use a lexicon: {lexicon}"
                yield Diagnostic(message, node.at, f"brackets test one token; {hint}", severity="note")
                break


def _tokens(text: str, language: Language) -> list[str]:
    with collected_warnings():
        return list(Words(tokenize(text, language).columns["form"])) or [""]


def _why_never(attribute: str, value: str, language: Language) -> str:
    """Return why no token has this value, with the way to write the test; or else an empty string."""
    affix = re.fullmatch(r"(?:pre|suf)fix(\d+)", attribute)
    # Some treebanks have numbers such as "10 000" as one token.
    if attribute in ("form", "lower", "lemma", "stem") and re.search(r"\D\s|\s\D", value):
        if attribute == "form":
            return f"brackets test one token; to match several words, write {quote(value)} without brackets"
        option = {"lower": "by form ignoring case"}.get(attribute, f"by {attribute}")
        return f"brackets test one token; use a lexicon: lexicon NAME = {{{quote(value)}}} {option}"
    if (attribute == "lower" or affix) and language.lowered(value) != value:
        return f"this attribute is in lower case; write {quote(language.lowered(value))}"
    if affix and len(value) > int(affix[1]):
        return f"this attribute has at most {affix[1]} characters; test {attribute[:6]}{len(value)}"
    if attribute == "shape" and re.search(r"(.)\1|[^\W_Xx9]", value):
        return "a shape has X, x and 9 for letters and digits, and never the same twice in a row: Oslo is Xx"
    if attribute.lower() in ("spaceafter", "spacesafter"):
        return f"it is an item of MISC, not of FEATS; test misc.{attribute}"
    return "this attribute is a number" if attribute == "length" and not value.isdecimal() else ""
