"""What a document remembers of the first pass: its names, their parts, and the settings in which they stand."""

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
    """Gives their names."""
    memories = [tree.Memory(builder.fresh(name), part, layer) for name, part in _PARTS.items()]
    builder.declarations += [tree.Comment(), *memories]
    return [memory.name for memory in memories]


def declare_settings(builder: GrammarBuilder, layer: tree.Name, case: Sequence[str]) -> list[str]:
    """A memory of the tags beside each name and of its cases: one mention after an article tells of all the others."""
    features = [Feature("upos", "before", 1), Feature("upos", "after", 1)] * has_column(builder.tokens, "upos")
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
    phase = tree.Phase(builder.fresh("settings"), tuple(rules), "all")
    memory = tree.Memory(builder.fresh("set_elsewhere"), "names", tree.Name(phase.name, layer=True))
    builder.declarations += [tree.Comment(), tree.Comment("Where each name stands."), phase, tree.Comment(), memory]
    return [memory.name]


def commonest(builder: GrammarBuilder, feature: Feature, most: int) -> Iterator[str]:
    """The values that the column most often has for the corpus's entities."""
    cells = Extractor(builder.tokens, builder.language).table([feature], builder.tokens.entities())[feature].occurring()
    values = (cells.values[code] for code in np.argsort(cells.counts(), kind="stable")[::-1][:most].tolist())
    return (value for value in values if value not in (NONE, OTHER, OUT))


def _rule(name: str, feature: Feature, value: str, layer: tree.Name) -> tree.Rule:
    token = tree.Bracket(tree.Compare(feature.attribute, "=", value))
    if feature.side == "before":
        return tree.Rule(name, layer, (tree.Outcome(f"after_{value}"),), left=tree.Context(token))
    if feature.side == "after":
        return tree.Rule(name, layer, (tree.Outcome(f"before_{value}"),), right=tree.Context(token))
    ending = tree.Sequence((tree.Repeat(tree.Bracket(), 0, None), token))
    return tree.Rule(name, tree.Intersection(layer, ending), (tree.Outcome(value),))
