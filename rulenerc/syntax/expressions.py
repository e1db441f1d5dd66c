"""Prints tests, conditions and patterns. A line may be broken wherever the text has one of BREAKS."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import assert_never

from rulenerc.syntax import tree
from rulenerc.syntax.literals import print_number, quote, quote_if_needed

# Stand for a space, from the best place to break a line to the worst. Strings escape these characters.
BREAKS = "".join(map(chr, range(9)))
BREAK = BREAKS[0]
_DEMOTED, _SPACES = str.maketrans(BREAKS[:-1], BREAKS[1:]), str.maketrans(BREAKS, " " * len(BREAKS))
_TEXT_ATTRIBUTE = re.compile(r"form|lemma|lower|stem|ending|shape|(?:pre|suf)fix\d+")
_REPEATS = {(0, 1): "?", (0, None): "*", (1, None): "+"}
_CHOICE, _INTERSECTION, _SEQUENCE, _CAPTURE, _REPEAT = range(5)
_OR, _AND, _NOT = range(3)


def unbroken(text: str) -> str:
    return text.translate(_SPACES)


def joined(parts: Iterable[str], operator: str = "") -> str:
    """A line breaks between the parts sooner than inside one."""
    return (BREAK + operator).join(part.translate(_DEMOTED) for part in parts)


def print_pattern(pattern: tree.Pattern) -> str:
    return unbroken(breakable_pattern(pattern))


def print_test(test: tree.Test) -> str:
    return unbroken(breakable_test(test))


def breakable_pattern(pattern: tree.Pattern, binding: int = _CHOICE) -> str:
    match pattern:
        case tree.Bracket(test, every):
            return f"{'every' * every}[{'' if test is None else breakable_test(test)}]"
        case tree.Form(text):
            return quote(text)
        case tree.Name():
            return print_name(pattern)
        case tree.Edge(side):
            return side
        case tree.Repeat(inner, least, most):
            counts = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
            own, text = _REPEAT, breakable_pattern(inner, _REPEAT) + _REPEATS.get((least, most), counts)
        case tree.Capture(name, inner):
            own, text = _CAPTURE, f"{name}:{breakable_pattern(inner, _REPEAT)}"
        case tree.Sequence(parts):
            own, text = _SEQUENCE, joined(breakable_pattern(part, _CAPTURE) for part in parts)
        case tree.Intersection(left, right, negated):
            sides = breakable_pattern(left, _INTERSECTION), breakable_pattern(right, _SEQUENCE)
            own, text = _INTERSECTION, joined(sides, "- " if negated else "& ")
        case tree.Choice(parts):
            own, text = _CHOICE, joined((breakable_pattern(part, _INTERSECTION) for part in parts), "| ")
        case _:
            assert_never(pattern)
    return f"({text})" if own < binding else text


def breakable_test(test: tree.Test, binding: int = _OR) -> str:
    match test:
        case tree.Or(parts):
            # `and` binds tighter, but few readers trust that without parentheses.
            own, text = _OR, joined((breakable_test(part, _NOT) for part in parts), "or ")
        case tree.And(parts):
            own, text = _AND, joined((breakable_test(part, _NOT) for part in parts), "and ")
        case tree.Not(part):
            return f"not {breakable_test(part, _NOT)}"
        case tree.Compare():
            return f"{test.attribute} {test.operator} {_operand(test)}"
        case tree.Covered(relation, source):
            return f"{relation} {print_name(source)}"
        case tree.Name():
            return print_name(test)
        case tree.At(position, bracket):
            return print_position(position) + " " * bracket.every + breakable_pattern(bracket)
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
    return f"({text})" if own < binding else text


def breakable_set(items: Iterable[str]) -> str:
    return "{" + f",{BREAK}".join(items) + "}"


def print_name(name: tree.Name) -> str:
    return "@" * name.layer + name.name + ("" if name.label is None else f".{quote_if_needed(name.label)}")


def print_position(position: tree.Position) -> str:
    if position.side == "loop":
        return str(position.index)
    return f"{position.side}({'last' if position.index == -1 else position.index})"


def print_value(value: tree.Value, attribute: str) -> str:
    """Words of the text are always quoted, tags only when they must be."""
    if isinstance(value, str) and _TEXT_ATTRIBUTE.fullmatch(attribute):
        return quote(value)
    return (
        value
        if isinstance(value, str) and value.isascii() and value.isdecimal() and attribute != "label"
        else quote_if_needed(value)
    )


def _operand(compare: tree.Compare) -> str:
    match operand := compare.operand:
        case tree.ValueSet(values):
            return breakable_set(print_value(value, compare.attribute) for value in values)
        case tree.Name():
            return print_name(operand)
        case tree.Regex(source, ignore_case):
            escaped = re.sub(r"\\?([/\x00-\x08\n])|\\.", _escaped_in_regex, source)
            return f"/{escaped}/{'i' * ignore_case}"
        case str() | tree.Special():
            return print_value(operand, compare.attribute)
    return print_number(operand)


def _escaped_in_regex(found: re.Match[str]) -> str:
    return found[0] if found[1] is None else r"\/" if found[1] == "/" else f"\\x{ord(found[1]):02x}"
