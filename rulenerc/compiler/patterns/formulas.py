"""Formulas: atoms joined by logic. Their constructors simplify them, so that equal tests are mostly equal values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from rulenerc.compiler.patterns.atoms import AtEdge, Atom, ValueAtom
from rulenerc.compiler.program import FIRST_TOKEN, LAST_TOKEN, Operation
from rulenerc.native.forking import cached_property


@dataclass(frozen=True)
class Logic:
    """A connective and its parts. Build one with `all_of`, `any_of`, `negation` or `some_reading`."""

    operation: Operation
    parts: tuple[Formula, ...]

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Formulas are dictionary keys at every level, so hashing them afresh would be quadratic.
        return hash((self.operation, self.parts))

    @cached_property
    def all_atoms(self) -> tuple[Atom, ...]:
        """The atoms from the left. Many guards share their parts, so each part is walked once."""
        return tuple(chain.from_iterable(map(atoms, self.parts)))


Formula = Atom | Logic

TRUE, FALSE = Logic(Operation.AND, ()), Logic(Operation.OR, ())
AT_START, AT_END = AtEdge(FIRST_TOKEN), AtEdge(LAST_TOKEN)


def operands(formula: Formula, operation: Operation) -> tuple[Formula, ...]:
    """Return the parts that the formula joins by this operation, or else the formula alone."""
    return formula.parts if isinstance(formula, Logic) and formula.operation is operation else (formula,)


def _join(operation: Operation, parts: Iterable[Formula], absorbing: Formula) -> Formula:
    flat = dict.fromkeys(operand for part in parts for operand in operands(part, operation))
    negated = [part.parts[0] for part in flat if isinstance(part, Logic) and part.operation is Operation.NOT]
    if absorbing in flat or not flat.keys().isdisjoint(negated):
        return absorbing
    return next(iter(flat)) if len(flat) == 1 else Logic(operation, tuple(flat))


def all_of(*parts: Formula) -> Formula:
    """Return the conjunction of the parts."""
    return _join(Operation.AND, parts, FALSE)


def any_of(*parts: Formula) -> Formula:
    """Return the disjunction of the parts."""
    return _join(Operation.OR, parts, TRUE)


def negation(formula: Formula) -> Formula:
    """Return the formula that holds where this one fails."""
    if isinstance(formula, Logic) and formula.operation is Operation.NOT:
        return formula.parts[0]
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return Logic(Operation.NOT, (formula,))


def some_reading(formula: Formula) -> Formula:
    """Turn a formula on a reading into one on a token, which holds if any of its readings passes."""
    return formula if formula in (TRUE, FALSE) else Logic(Operation.SOME, (formula,))


def limit_lexicons(formula: Formula, count: int) -> Formula:
    """Return the formula with `gaz` looking at only the first `count` lexicons."""
    if isinstance(formula, Logic):
        return Logic(formula.operation, tuple(limit_lexicons(part, count) for part in formula.parts))
    if isinstance(formula, ValueAtom):
        return replace(formula, attribute=formula.attribute.limit_lexicons(count))
    return formula


def atoms(formula: Formula) -> Iterator[Atom]:
    """Return the formula's atoms from the left."""
    return iter(formula.all_atoms if isinstance(formula, Logic) else (formula,))
