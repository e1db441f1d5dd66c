"""Declares what a document remembers of the first pass: its names, their parts and their acronyms."""

from __future__ import annotations

from typing import Literal

from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree

_PARTS: dict[str, Literal["names", "last words", "first words", "acronyms"]] = {
    "named_elsewhere": "names",
    "last_of_a_name": "last words",
    "first_of_a_name": "first words",
    "acronym_of_a_name": "acronyms",
}


def declare_memories(builder: GrammarBuilder, layer: tree.Name) -> list[str]:
    """Declare memories of a layer's names, their first and last words and their acronyms, and return their names."""
    memories = [tree.Memory(builder.unique_name(name), part, layer) for name, part in _PARTS.items()]
    builder.declarations += [tree.Comment(), *memories]
    return [memory.name for memory in memories]
