"""Finds tags that a grammar tests and that do not exist."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from rulenerc.corpus.attributes import is_attribute
from rulenerc.corpus.columns import ABSENT, EMPTY
from rulenerc.diagnostics import Diagnostic, did_you_mean
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants
from rulenerc.workbench.editor.names import Outline

_MAX_VALUES_LISTED = 20


def tested_attributes(outline: Outline) -> set[str]:
    """Return the names of the tags and features whose values the grammar compares."""
    return {comparison.attribute for comparison in _comparisons(outline)}


def unknown_values(outline: Outline, values: Mapping[str, Collection[str]], where: str) -> Iterator[Diagnostic]:
    """Warn of each tested value that an attribute never has. An attribute without any `values` is not checked."""
    known_values = {
        name: {part for value in listed for part in (value, *value.split(","))} - {ABSENT, EMPTY}
        for name, listed in values.items()
    }
    for node in _comparisons(outline):
        known = known_values.get(node.attribute)
        for value in _tested_values(node, outline):
            if known and value not in known:
                message = f"{node.attribute} is never '{value}' in {where}"
                yield Diagnostic(message, node.at, _hint(value, known), severity="warning")


def _hint(value: str, known: set[str]) -> str:
    if prefixes := [other for other in sorted(known) if value.casefold().startswith(other.casefold())]:
        return f"did you mean '{max(prefixes, key=len)}'?"
    return did_you_mean(value, known, f"it has {', '.join(sorted(known))}" if len(known) <= _MAX_VALUES_LISTED else "")


def _comparisons(outline: Outline) -> Iterator[tree.Compare]:
    """Yield the comparisons of a token's tags and features. A list of words is meant to go beyond any one corpus."""
    of_spans = {id(node.test) for node in descendants(outline.grammar) if isinstance(node, tree.SpanCompare)}
    for node in descendants(outline.grammar):
        if not isinstance(node, tree.Compare) or id(node) in of_spans:
            continue
        if node.attribute in ("upos", "xpos") or not is_attribute(node.attribute):
            yield node


def _tested_values(compare: tree.Compare, outline: Outline) -> list[str]:
    operand: object = compare.operand
    if isinstance(operand, tree.Name) and operand.name in outline.symbols:
        operand = getattr(outline.symbols[operand.name].node, "value", None)
    values = operand.values if isinstance(operand, tree.ValueSet) else (operand,)
    return [value for value in values if isinstance(value, str)]
