"""Translates the patterns of spaCy's Matcher, EntityRuler and SpanRuler into a grammar.

Each token pattern becomes a rule, and all phrase patterns become one lexicon. A pattern that has no counterpart is kept
as a comment, with a warning.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rulenerc.corpus.attributes import feature_name, is_attribute
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.files import read_text
from rulenerc.importers.rules.spacy_language import LIKE_NUM, SpacyLanguage
from rulenerc.importers.rules.spacy_sequences import SequenceTranslator
from rulenerc.importers.rules.spacy_tokens import UntranslatableError
from rulenerc.lexicon.entries import Entry, can_print, print_entry
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants

_EXPECTED = 'expected lines such as {"label": "ORG", "pattern": […]}, or one object such as {"ORG": [[…], […]]}'


class _SpacyPattern(NamedTuple):
    label: str
    pattern: Any
    identifier: str
    at: Location


def import_patterns(path: Path, policy: tree.Policy | None, language: str) -> tuple[tree.Grammar, list[Diagnostic]]:
    """Return the grammar for a file of patterns, and what could not be translated.

    By default a ruler's overlaps are resolved as the EntityRuler does, and all of a Matcher's matches are kept.
    """
    listed, is_ruler = _read(path)
    rules: list[tree.PhaseItem] = []
    phrases: dict[str, list[str]] = {}
    problems: list[Diagnostic] = []
    spacy_language, names = SpacyLanguage(language), Counter[str]()
    sequences = SequenceTranslator(spacy_language)

    def rule(label: str, pattern: tree.Pattern, note: str = "") -> tree.Rule:
        stem = re.sub(r"^(?![a-z])", "rule_", re.sub(r"[^a-z0-9]+", "_", label.lower()))
        names[stem] += 1
        return tree.Rule(f"{stem}_{names[stem]}", pattern, (tree.Outcome(label),), note=note)

    for label, pattern, identifier, at in listed:
        try:
            if isinstance(pattern, str):
                phrases.setdefault(label, []).append(_phrase(pattern.split(), label, identifier))
                continue
            rules.append(rule(label, sequences.pattern(pattern), identifier and f"id: {identifier}"))
            if identifier:
                problems.append(Diagnostic(f"the id {identifier!r} is kept only as a comment", at, severity="note"))
        except UntranslatableError as cause:
            rules.append(
                tree.Comment(f"Not translated, because of {cause}: {json.dumps({label: pattern}, ensure_ascii=False)}")
            )
            problems.append(
                Diagnostic(f"a pattern for {label!r} is not translated, because of {cause}", at, severity="warning")
            )
    rules += [rule(label, tree.Name("phrases", label)) for label in phrases]
    if not any(isinstance(item, tree.Rule) for item in rules):
        raise error(
            "no pattern could be translated", Location(str(path)), problems[0].message if problems else _EXPECTED
        )
    phase = tree.Phase("patterns", tuple(rules), policy or ("widest" if is_ruler else "all"))
    tested = {
        node.attribute
        for node in descendants(phase)
        if isinstance(node, tree.Compare) and not is_attribute(node.attribute)
    }
    features = sorted(name for name in tested if feature_name(name) not in UD_FEATURES)
    declarations: list[tree.Declaration] = [tree.Comment(f"Imported from the spaCy patterns in {path.name}.")]
    if features:
        declarations.append(tree.Features(tuple(features)))
    if phrases:
        declarations.append(
            tree.Lexicon("phrases", entries=tuple(line for lines in phrases.values() for line in lines), by="form")
        )
    declarations += sequences.lexicons()
    if any(isinstance(node, tree.Name) and node.name == LIKE_NUM for node in descendants(phase)):
        declarations.append(tree.Let(LIKE_NUM, tree.Bracket(spacy_language.like_num())))
    return tree.Grammar((*declarations, phase)), problems


def _phrase(words: list[str], label: str, identifier: str) -> str:
    if not all(
        can_print(Entry(["", *text.split()])) and text == " ".join(text.split()) for text in (label, identifier)
    ) or not can_print(Entry(words)):
        raise UntranslatableError("a phrase that a lexicon cannot store")
    return print_entry(Entry(words, {"type": label} | ({"id": identifier} if identifier else {}))).replace("\t", " ")


def _read(path: Path) -> tuple[list[_SpacyPattern], bool]:
    """Return the file's patterns, and whether they are a ruler's rather than a Matcher's."""
    listed, is_ruler = [], True
    for value, at in _values(read_text(path), str(path)):
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and isinstance(item.get("label"), str) and item["label"] and "pattern" in item:
                listed.append(_SpacyPattern(item["label"], item["pattern"], str(item.get("id") or ""), at))
            elif (
                isinstance(item, dict)
                and "pattern" not in item
                and all(label and isinstance(patterns, list) for label, patterns in item.items())
            ):
                listed += [
                    _SpacyPattern(label, pattern, "", at) for label, patterns in item.items() for pattern in patterns
                ]
                is_ruler = False
            else:
                raise error("this is not a spaCy pattern", at, _EXPECTED)
    return listed, is_ruler


def _values(text: str, path: str) -> Iterator[tuple[Any, Location]]:
    """Yield the JSON values that follow one another in the text, which covers both JSON and JSON Lines."""

    def to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if entries.setdefault(key, value) != value:
                message = f"the JSON that begins here gives the key '{key}' two values"
                raise error(message, Location(path, line), "join them, or delete one")
        return entries

    decoder, end, line, next_value = json.JSONDecoder(object_pairs_hook=to_object), 0, 1, re.compile(r"\S")
    while found := next_value.search(text, end):
        line += text.count("\n", end, found.start())
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as failure:
            raise error(f"this is not valid JSON: {failure.msg}", Location(path, failure.lineno), _EXPECTED) from None
        except RecursionError:
            raise error("this JSON is nested too deeply", Location(path, line)) from None
        yield value, Location(path, line)
        line += text.count("\n", found.start(), end)
