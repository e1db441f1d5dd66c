"""Declares what a document remembers of the first pass: its names, their parts, and the contexts that they occur in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from rulenerc.features.feature import NONE, OTHER, OUT, Feature
from rulenerc.features.table import Extractor
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree

_PARTS: dict[str, Literal["names", "last words", "first words", "acronyms"]] = {
    "named_elsewhere": "names",
    "last_of_a_name": "last words",
    "first_of_a_name": "first words",
    "acronym_of_a_name": "acronyms",
}
_MAX_TAGS, _MAX_CASES = 3, 10


def declare_memories(builder: GrammarBuilder, layer: tree.Name) -> list[str]:
    """Declare memories of a layer's names, their first and last words and their acronyms, and return their names."""
    memories = [tree.Memory(builder.unique_name(name), part, layer) for name, part in _PARTS.items()]
    builder.declarations += [tree.Comment(), *memories]
    return [memory.name for memory in memories]


def declare_context_memory(builder: GrammarBuilder, layer: tree.Name, case: Sequence[str]) -> list[str]:
    """Declare a memory of the tags beside each name and of its cases, and return its name if there is one.

    One mention after an article, for instance, is then evidence about all the other mentions of that name.
    """
    has_tags = has_column(builder.tokens, "upos")
    features = [Feature("upos", "before", 1), Feature("upos", "after", 1)] if has_tags else []
    features += [Feature(name, "word", -1) for name in case]
    rules = [
        _rule(f"{feature.side}_{number}", feature, value, layer)
        for feature in features
        for number, value in enumerate(
            commonest(builder, feature, _MAX_CASES if feature.side == "word" else _MAX_TAGS), 1
        )
    ]
    if not rules:
        return []
    phase = tree.Phase(builder.unique_name("settings"), tuple(rules), "all")
    memory = tree.Memory(builder.unique_name("set_elsewhere"), "names", tree.Name(phase.name, layer=True))
    builder.declarations += [tree.Comment(), tree.Comment("Where each name stands."), phase, tree.Comment(), memory]
    return [memory.name]


def commonest(builder: GrammarBuilder, feature: Feature, count: int) -> Iterator[str]:
    """Yield up to `count` values that the feature most often has for the corpus's entities."""
    cells = Extractor(builder.tokens, builder.language).table([feature], builder.tokens.entities())[feature].occurring()
    values = (cells.values[code] for code in np.argsort(cells.counts(), kind="stable")[::-1][:count].tolist())
    return (value for value in values if value not in (NONE, OTHER, OUT))


def _rule(name: str, feature: Feature, value: str, layer: tree.Name) -> tree.Rule:
    """Return the rule that marks the layer's spans for which the feature has the value."""
    token = tree.Bracket(tree.Compare(feature.attribute, "=", value))
    if feature.side == "before":
        return tree.Rule(name, layer, (tree.Outcome(f"after_{value}"),), left=tree.Context(token))
    if feature.side == "after":
        return tree.Rule(name, layer, (tree.Outcome(f"before_{value}"),), right=tree.Context(token))
    ending = tree.Sequence((tree.Repeat(tree.Bracket(), 0, None), token))
    return tree.Rule(name, tree.Intersection(layer, ending), (tree.Outcome(value),))
