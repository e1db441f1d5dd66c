"""Prints tests, conditions and patterns, with parentheses only where precedence or clarity needs them.

The `breakable_` functions write a control character of BREAKS for each space at which a line may be broken. The
deeper the space lies in the expression, the later its character comes in BREAKS, so the printer can break a long line
at its outermost operators first. The `print_` functions give plain text on one line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import assert_never

from rulenerc.syntax import tree
from rulenerc.syntax.literals import print_number, quote, quote_if_needed

# These stand for a space, from the best place to break a line to the worst. Strings escape them.
BREAKS = "".join(map(chr, range(9)))
BREAK = BREAKS[0]
_DEMOTED, _SPACES = str.maketrans(BREAKS[:-1], BREAKS[1:]), str.maketrans(BREAKS, " " * len(BREAKS))
_TEXT_ATTRIBUTE = re.compile(r"(?:parent\.)*(?:form|lemma|lower|stem|ending|shape|(?:pre|suf)fix\d+)")
_REPEATS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_CHOICE, _INTERSECTION, _SEQUENCE, _CAPTURE, _REPEAT, _ATOM = range(6)
_OR, _AND, _NOT = range(3)


def unbroken(text: str) -> str:
    """Turn every break mark into a space."""
    return text.translate(_SPACES)


def joined(parts: Iterable[str], operator: str = "") -> str:
    """Join breakable texts so that a line breaks between them sooner than inside one."""
    return (BREAK + operator).join(part.translate(_DEMOTED) for part in parts)


def comma_separated(parts: Iterable[str]) -> str:
    """Join breakable texts with commas, so that a line breaks after a comma sooner than inside a part."""
    return f",{BREAK}".join(part.translate(_DEMOTED) for part in parts)


def print_pattern(pattern: tree.Pattern) -> str:
    """Print a pattern on one line."""
    return unbroken(breakable_pattern(pattern))


def print_test(test: tree.Test) -> str:
    """Print a token test or a condition on one line."""
    return unbroken(breakable_test(test))


def breakable_pattern(pattern: tree.Pattern, min_precedence: int = _CHOICE) -> str:
    """Print a pattern with break marks, in parentheses if it binds less tightly than `min_precedence`."""
    match pattern:
        case tree.Bracket(test, every):
            bracket = "[]" if test is None else f"[{breakable_test(test)}]"
            return f"every{bracket}" if every else bracket
        case tree.Form(text):
            return quote(text)
        case tree.Call(name, arguments=arguments):
            return f"{name}({comma_separated(map(breakable_pattern, arguments))})"
        case tree.Name():
            return print_name(pattern)
        case tree.Edge(side):
            return side
        case tree.Repeat(inner, minimum, maximum):
            counts = f"{{{minimum}}}" if minimum == maximum else f"{{{minimum},{'' if maximum is None else maximum}}}"
            # Without parentheses, `(A+)?` would look like the lazy repeat of regular expressions.
            looks_lazy = (minimum, maximum) == (0, 1) and isinstance(inner, tree.Repeat) and not _is_of_call(inner)
            repeated = breakable_pattern(inner, _ATOM if looks_lazy else _REPEAT)
            precedence, text = _REPEAT, repeated + _REPEATS.get((minimum, maximum), counts)
        case tree.Capture(name, inner):
            precedence, text = _CAPTURE, f"{name}:{breakable_pattern(inner, _REPEAT)}"
        case tree.Sequence(parts):
            precedence, text = _SEQUENCE, joined(breakable_pattern(part, _CAPTURE) for part in parts)
        case tree.Intersection(left, right, negated):
            sides = breakable_pattern(left, _INTERSECTION), breakable_pattern(right, _SEQUENCE)
            precedence, text = _INTERSECTION, joined(sides, "- " if negated else "& ")
        case tree.Choice(parts):
            precedence, text = _CHOICE, joined((breakable_pattern(part, _INTERSECTION) for part in parts), "| ")
        case _:
            assert_never(pattern)
    return f"({text})" if precedence < min_precedence else text


def _is_of_call(pattern: tree.Pattern) -> bool:
    """Tell whether this is a repeated call, whose meaning parentheses may change."""
    while isinstance(pattern, tree.Repeat):
        pattern = pattern.pattern
    return isinstance(pattern, tree.Call)


def breakable_test(test: tree.Test, min_precedence: int = _OR) -> str:
    """Print a test with break marks, in parentheses if it binds less tightly than `min_precedence`."""
    match test:
        case tree.Or(parts):
            # `and` binds tighter, but few readers trust that without parentheses.
            precedence, text = _OR, joined((breakable_test(part, _NOT) for part in parts), "or ")
        case tree.And(parts):
            precedence, text = _AND, joined((breakable_test(part, _NOT) for part in parts), "and ")
        case tree.Not(part):
            return f"not {breakable_test(part, _NOT)}"
        case tree.Compare():
            return f"{test.attribute} {test.operator} {_operand(test)}"
        case tree.Covered(relation, source):
            return f"{relation} {print_name(source)}"
        case tree.Name():
            return print_name(test)
        case tree.At(position, bracket):
            return print_position(position) + (" " if bracket.every else "") + breakable_pattern(bracket)
        case tree.SpanIn(source):
            return f"span in {print_name(source)}"
        case tree.SpanPattern(relation, pattern):
            return f"span {relation} ({breakable_pattern(pattern)})"
        case tree.SpanCompare(compare):
            return f"span.{breakable_test(compare)}"
        case tree.Previous(distance, labels):
            printed = list(map(quote_if_needed, labels))
            tags = f"= {printed[0]}" if len(printed) == 1 else f"in {breakable_set(printed)}"
            return f"previous({distance}) {tags}"
        case _:
            assert_never(test)
    return f"({text})" if precedence < min_precedence else text


def breakable_set(items: Iterable[str]) -> str:
    """Put printed items in braces, with a break mark after each comma."""
    return "{" + f",{BREAK}".join(items) + "}"


def print_name(name: tree.Name) -> str:
    """Print a name with any label, as in `places` or `@found.LOC`."""
    return name.source_name + ("" if name.label is None else f".{quote_if_needed(name.label)}")


def print_position(position: tree.Position) -> str:
    """Print a position, as in `word(last)` or `before(2)`."""
    if position.side == "loop":
        return str(position.index)
    return f"{position.side}({'last' if position.index == -1 else position.index})"


def print_value(value: tree.Value, attribute: str) -> str:
    """Print a value of the attribute. Words of the text are always quoted, and tags only if they must be."""
    if isinstance(value, tree.SetMember):
        return quote(value) if value.quoted else str(value)
    if isinstance(value, str) and _TEXT_ATTRIBUTE.fullmatch(attribute):
        return quote(value)
    if isinstance(value, str) and value.isascii() and value.isdecimal() and attribute != "label":
        return value
    return quote_if_needed(value)


def print_member(value: tree.Value, attribute: str = "label") -> str:
    """Print a member of a set. One that starts in lower case is quoted, so that it cannot name a set."""
    is_like_name = type(value) is str and value[:1].islower() and not attribute.endswith("deprel")
    return quote(str(value)) if is_like_name else print_value(value, attribute)


def _operand(compare: tree.Compare) -> str:
    match operand := compare.operand:
        case tree.ValueSet(values):
            return breakable_set(print_member(value, compare.attribute) for value in values)
        case tree.Name():
            return print_name(operand)
        case tree.Regex(source, ignore_case):
            escaped = re.sub(r"\\?([/\x00-\x08\n])|\\.", _escaped_in_regex, source)
            return f"/{escaped}/i" if ignore_case else f"/{escaped}/"
        case str() | tree.Special():
            return print_value(operand, compare.attribute)
    return print_number(operand)


def _escaped_in_regex(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else r"\/" if found[1] == "/" else f"\\x{ord(found[1]):02x}"
