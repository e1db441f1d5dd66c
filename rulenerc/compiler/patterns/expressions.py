"""Patterns with every name resolved. `part` counts the leaves from the left, and decides what captures get."""

from __future__ import annotations

from dataclasses import dataclass

from rulenerc.compiler.patterns.formulas import Formula
from rulenerc.compiler.program import SpanSource


@dataclass(frozen=True, eq=False)
class Token:
    formula: Formula
    part: int


@dataclass(frozen=True, eq=False)
class WholeSpan:
    source: SpanSource
    longest: int | None  # None if the source's spans never overlap, and so may have any length
    part: int


@dataclass(frozen=True, eq=False)
class Anchor:
    at_end: bool


@dataclass(frozen=True, eq=False)
class Concatenation:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, eq=False)
class Union:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True, eq=False)
class Repetition:
    pattern: Pattern
    least: int
    most: int | None


@dataclass(frozen=True, eq=False)
class Product:
    """The intersection, or with `negated` the difference."""

    left: Pattern
    right: Pattern
    negated: bool
    part: int


Pattern = Token | WholeSpan | Anchor | Concatenation | Union | Repetition | Product
