"""Tests on a token, with every name resolved: atoms joined by logic."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rulenerc.compiler.program import FIRST_TOKEN, LAST_TOKEN, Attribute
from rulenerc.diagnostics import NOWHERE, Location
from rulenerc.native.forking import cached_property


@dataclass(frozen=True)
class Atom:
    """One test on what a probe of this kind finds out about the subject."""

    kind: str
    subject: Hashable
    operand: Any = None
    at: Location = field(default=NOWHERE, compare=False)


@dataclass(frozen=True)
class Logic:
    """ "and", "or" or "not"; or "some", which holds for a token if its part does for one reading."""

    operation: str
    parts: tuple[Formula, ...]

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Formulas are dictionary keys at every level, so hashing them afresh would be quadratic."""
        return hash((self.operation, self.parts))


Formula = Atom | Logic

TRUE, FALSE = Logic("and", ()), Logic("or", ())
AT_START, AT_END = Atom("edge", None, FIRST_TOKEN), Atom("edge", None, LAST_TOKEN)


def _joined(operation: str, parts: Iterable[Formula], absorbing: Formula) -> Formula:
    flat: dict[Formula, None] = {}
    for part in parts:
        flat |= dict.fromkeys(part.parts if isinstance(part, Logic) and part.operation == operation else (part,))
    if absorbing in flat or any(negation(part) in flat for part in flat):
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else Logic(operation, tuple(flat))


def all_of(*parts: Formula) -> Formula:
    return _joined("and", parts, FALSE)


def any_of(*parts: Formula) -> Formula:
    return _joined("or", parts, TRUE)


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Logic) and formula.operation == "not":
        return formula.parts[0]
    return FALSE if formula == TRUE else TRUE if formula == FALSE else Logic("not", (formula,))


def some_reading(formula: Formula) -> Formula:
    return formula if formula in (TRUE, FALSE) else Logic("some", (formula,))


def limit_lexicons(formula: Formula, count: int) -> Formula:
    """Return the formula with `gaz` looking at only the first `count` lexicons."""
    if isinstance(formula, Logic):
        return Logic(formula.operation, tuple(limit_lexicons(part, count) for part in formula.parts))
    if isinstance(formula.subject, Attribute):
        return Atom(formula.kind, formula.subject.limit_lexicons(count), formula.operand, formula.at)
    return formula


def atoms(formula: Formula) -> Iterator[Atom]:
    if isinstance(formula, Atom):
        yield formula
    else:
        for part in formula.parts:
            yield from atoms(part)
