"""Compiles the tests that tell which readings of a token passed the bracket that took it.

A pattern's automaton knows only that some reading passed. Agreement needs to know which, so each
bracket is compiled again as a test on one reading.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.compiler import program
from rulenerc.compiler.patterns import expressions
from rulenerc.compiler.patterns.automata import automaton_of
from rulenerc.compiler.patterns.formulas import FALSE, TRUE, Formula, Logic, any_of, negation, operands


def compile_brackets(pattern: expressions.Pattern) -> program.Brackets:
    """Compile each bracket of the pattern as a test on one reading."""
    tokens, replayed = [], []
    for leaf, repeated in _leaves(pattern):
        if isinstance(leaf, expressions.Product):
            # The right side of a difference did not match, so none of its brackets took a token.
            for side in (leaf.left,) if leaf.negated else (leaf.left, leaf.right):
                operand = expressions.Repetition(side, 1, None) if repeated else side
                replayed.append(program.Operand(leaf.part, automaton_of([operand]), compile_brackets(operand)))
        elif leaf.formula != TRUE:
            tokens.append(leaf)
    tests = [_split_choice(_with_strings(token)) for token in tokens]
    of_reading = [expressions.OneToken(formula, 0) for formula, _ in tests]
    of_token = [expressions.OneToken(formula, 0) for _, formula in tests]
    has_every = any(token.formula != FALSE for token in of_token)
    return program.Brackets(
        parts=tuple(token.part for token in tokens),
        of_reading=automaton_of(of_reading),
        of_token=automaton_of(of_token) if has_every else None,
        operands=tuple(replayed),
    )


def _leaves(
    pattern: expressions.Pattern, repeated: bool = False
) -> Iterator[tuple[expressions.OneToken | expressions.Product, bool]]:
    """Yield the parts that hold brackets, from the left, each with whether it stands inside a repeat."""
    match pattern:
        case expressions.OneToken() | expressions.Product():
            yield pattern, repeated
        case expressions.Repetition(inner, _, maximum):
            yield from _leaves(inner, repeated or maximum != 1)
        case expressions.Concatenation(parts) | expressions.Union(parts):
            for part in parts:
                yield from _leaves(part, repeated)


def _with_strings(leaf: expressions.OneToken) -> Formula:
    """Let any reading pass for a token that failed the leaf's formula, and so was taken as a part of a string."""
    if not leaf.strings:
        return leaf.formula
    return Logic(program.Operation.OR, (*operands(leaf.formula, program.Operation.OR), negation(leaf.formula)))


def _split_choice(formula: Formula) -> tuple[Formula, Formula]:
    """Split a choice of brackets into what its plain ones ask of a reading, and its `every[…]` of the token."""
    of_reading, of_token = [], []
    for choice in operands(formula, program.Operation.OR):
        if isinstance(choice, Logic) and choice.operation is program.Operation.SOME:
            of_reading.append(choice.parts[0])
        else:
            of_token.append(choice)
    return any_of(*of_reading), any_of(*of_token)
