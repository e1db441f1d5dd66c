"""Compiles the tests that tell which readings of a token passed the bracket that took it.

A pattern's automaton knows only that some reading passed. Agreement needs to know which, so each
bracket is compiled again as a test on one reading.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.compiler import program
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.formulas import FALSE, TRUE, Formula, Logic, any_of


def compile_brackets(pattern: expressions.Pattern) -> program.Brackets:
    tokens, operands = [], []
    for leaf, repeated in _leaves(pattern):
        if isinstance(leaf, expressions.Product):
            # The right side of a difference did not match, so none of its brackets took a token.
            for side in (leaf.left,) if leaf.negated else (leaf.left, leaf.right):
                operand = expressions.Repetition(side, 1, None) if repeated else side
                operands.append(program.Operand(leaf.part, automaton_of([operand]), compile_brackets(operand)))
        elif leaf.formula != TRUE:
            tokens.append(leaf)
    tests = [_separated(token.formula) for token in tokens]
    of_reading, of_token = ([expressions.Token(pair[side], 0) for pair in tests] for side in (0, 1))
    has_every = any(token.formula != FALSE for token in of_token)
    parts = [token.part for token in tokens]
    return program.Brackets(parts, automaton_of(of_reading), automaton_of(of_token) if has_every else None, operands)


def _leaves(
    pattern: expressions.Pattern, repeated: bool = False
) -> Iterator[tuple[expressions.Token | expressions.Product, bool]]:
    """The parts that hold brackets, from the left, each with whether it stands inside a repeat."""
    match pattern:
        case expressions.Token() | expressions.Product():
            yield pattern, repeated
        case expressions.Repetition(inner, _, most):
            yield from _leaves(inner, repeated or most != 1)
        case expressions.Concatenation(parts) | expressions.Union(parts):
            for part in parts:
                yield from _leaves(part, repeated)


def _separated(formula: Formula) -> tuple[Formula, Formula]:
    """Splits a choice of brackets into what its plain ones ask of a reading, and its `every[…]` of the token."""
    choices = formula.parts if isinstance(formula, Logic) and formula.operation == "or" else (formula,)
    plain = {choice: choice.parts[0] for choice in choices if isinstance(choice, Logic) and choice.operation == "some"}
    return any_of(*plain.values()), any_of(*(choice for choice in choices if choice not in plain))
