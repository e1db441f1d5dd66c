"""Patterns with every name resolved: regular expressions whose leaves are formulas and sources of spans.

Leaves are numbered from the left in `part`, which is how captures refer to them. In `a:"the" b:([] [])` the capture
`a` holds part 0, and `b` holds parts 1 and 2. Expressions are compared by identity.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rulenerc.compiler.patterns.atoms import Atom
from rulenerc.compiler.patterns.formulas import Formula
from rulenerc.compiler.program import Side, SpanSource


@dataclass(frozen=True, eq=False)
class OneToken:
    """Any token that passes the formula, or several tokens that spell one of the quoted strings (see `strings.py`)."""

    formula: Formula
    part: int
    strings: frozenset[tuple[str, ...]] = frozenset()


@dataclass(frozen=True, eq=False)
class WholeSpan:
    """The tokens of any one span of the source."""

    source: SpanSource
    max_length: int | None  # None if the source's spans never overlap, and so may have any length
    part: int
    written_length: int | None = None  # for a lexicon inside `&` or `-`, the words of its longest entry
    split_length: int = 0  # and the most tokens that an entry may be split into


@dataclass(frozen=True, eq=False)
class Anchor:
    """The start of the sentence, `^`, or its end, `$`."""

    at_end: bool


@dataclass(frozen=True, eq=False)
class Concatenation:
    """The parts one after another."""

    parts: tuple[Pattern, ...]


@dataclass(frozen=True, eq=False)
class Union:
    """Any one of the parts."""

    parts: tuple[Pattern, ...]


@dataclass(frozen=True, eq=False)
class Repetition:
    """The pattern from `minimum` to `maximum` times. A maximum of None sets no limit."""

    pattern: Pattern
    minimum: int
    maximum: int | None


@dataclass(frozen=True, eq=False)
class Product:
    """The intersection of two patterns, or with `negated` their difference. Captures see it as a single leaf."""

    left: Pattern
    right: Pattern
    negated: bool
    part: int


Pattern = OneToken | WholeSpan | Anchor | Concatenation | Union | Repetition | Product


def leaves(pattern: Pattern, excluded_too: bool = True) -> Iterator[OneToken | WholeSpan]:
    """Yield the pattern's tokens and spans from the left, with or without those on the right of a `-`."""
    match pattern:
        case OneToken() | WholeSpan():
            yield pattern
        case Product(left, right, negated):
            yield from leaves(left, excluded_too)
            yield from leaves(right, excluded_too) if excluded_too or not negated else ()
        case Concatenation(parts) | Union(parts):
            for part in parts:
                yield from leaves(part, excluded_too)
        case Repetition(repeated):
            yield from leaves(repeated, excluded_too)


def whole_spans(pattern: Pattern, excluded_too: bool = True) -> list[SpanSource]:
    """Return the distinct sources among the pattern's `leaves`."""
    return list(dict.fromkeys(leaf.source for leaf in leaves(pattern, excluded_too) if isinstance(leaf, WholeSpan)))


@dataclass(frozen=True)
class HasContext(Atom):
    """The atom that holds for a token if the pattern matches just before it, or just after it."""

    side: Side
    pattern: Pattern


@dataclass(frozen=True)
class MatchesSpan(Atom):
    """The atom of `span matches PATTERN`."""

    pattern: Pattern
