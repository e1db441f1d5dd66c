"""Makes the nodes of patterns and token tests as the parser reduces their rules. `builder.py` adds all others."""

from __future__ import annotations

import math
from typing import Any

from lark import Token, Transformer

from rulenerc.diagnostics import Location, error
from rulenerc.syntax import tree
from rulenerc.syntax.layout import location_of
from rulenerc.syntax.literals import unquote

Parts = list[Any]

MAX_REPEAT = 1000


class PatternBuilder(Transformer[Token, Any]):
    """The part of `Builder` for patterns and tests, with what it must know of the file so far."""

    def __init__(self) -> None:
        super().__init__()
        self.begin("")

    def begin(self, path: str) -> None:
        """Get ready for another file."""
        self.path = path
        self._set_names: set[str] = set()
        self._has_imports = False  # if so, any word may name a set of another file

    def _at(self, part: Token | tree.Node) -> Location:
        return location_of(part, self.path) if isinstance(part, Token) else part.at

    def _number(self, token: Token | None, default: float = 1.0) -> float:
        number = default if token is None else float(token)
        if token is not None and not math.isfinite(number):
            raise error("this number is too large", self._at(token))
        return number

    def _whole_number(self, token: Token, minimum: int, maximum: int) -> int:
        number = float(token)
        if not (minimum <= number <= maximum and number.is_integer()):
            raise error(f"expected a whole number from {minimum:,} to {maximum:,}", self._at(token))
        return int(number)

    def group(self, parts: Parts) -> tree.Pattern:
        """Return the pattern in `(A)`. Around a call the parentheses stay, since `name(A)` may be two patterns."""
        inner = parts[0]
        while isinstance(inner, tree.Repeat | tree.Capture):
            inner = inner.pattern
        pattern: tree.Pattern = tree.Sequence((parts[0],), at=parts[0].at) if isinstance(inner, tree.Call) else parts[0]
        return pattern

    def call(self, parts: Parts) -> tree.Call:
        """Build the node for `quoted(A)`."""
        return tree.Call(str(parts[0]), arguments=tuple(parts[1:]), at=self._at(parts[0]))

    def choice(self, parts: Parts) -> tree.Choice:
        """Build the node for `A | B`."""
        return tree.Choice(tuple(parts), at=parts[0].at)

    def intersection(self, parts: Parts) -> tree.Intersection:
        """Build the node for `A & B`."""
        return tree.Intersection(parts[0], parts[1], at=parts[0].at)

    def difference(self, parts: Parts) -> tree.Intersection:
        """Build the node for `A - B`."""
        return tree.Intersection(parts[0], parts[1], True, at=parts[0].at)

    def sequence(self, parts: Parts) -> tree.Sequence:
        """Build the node for `A B`."""
        return tree.Sequence(tuple(parts), at=parts[0].at)

    def capture(self, parts: Parts) -> tree.Capture:
        """Build the node for `city:A`."""
        return tree.Capture(str(parts[0]), parts[1], at=self._at(parts[0]))

    def optional(self, parts: Parts) -> tree.Repeat:
        """Build the node for `A?`."""
        return tree.Repeat(parts[0], 0, 1, at=parts[0].at)

    def star(self, parts: Parts) -> tree.Repeat:
        """Build the node for `A*`."""
        return tree.Repeat(parts[0], 0, None, at=parts[0].at)

    def plus(self, parts: Parts) -> tree.Repeat:
        """Build the node for `A+`."""
        return tree.Repeat(parts[0], 1, None, at=parts[0].at)

    def exactly(self, parts: Parts) -> tree.Repeat:
        """Build the node for `A{2}`."""
        return self.between([*parts, parts[1]])

    def between(self, parts: Parts) -> tree.Repeat:
        """Build the node for `A{2,4}`."""
        minimum = 0 if parts[1] is None else self._whole_number(parts[1], 0, MAX_REPEAT)
        maximum = None if parts[2] is None else self._whole_number(parts[2], minimum, MAX_REPEAT)
        return tree.Repeat(parts[0], minimum, maximum, at=parts[0].at)

    def form(self, parts: Parts) -> tree.Form:
        """Build the node for `"de"`."""
        return tree.Form(text_of(parts[0]), at=self._at(parts[0]))

    def edge(self, parts: Parts) -> tree.Edge:
        """Build the node for `^` or `$`."""
        return tree.Edge(parts[0].value, at=self._at(parts[0]))

    def source(self, parts: Parts) -> tree.Name:
        """Build the node for `@found.LOC`."""
        name, label = parts
        at = self._at(name)
        if label is not None:
            at = at._replace(width=label.end_column - at.column)
        return tree.Name(name.removeprefix("@"), label and text_of(label), name.type == "LAYER", at=at)

    # Token tests

    def bracket(self, parts: Parts) -> tree.Bracket:
        """Build the node for `[upos = NOUN]`."""
        return tree.Bracket(parts[1], at=self._at(parts[0]))

    def every(self, parts: Parts) -> tree.Bracket:
        """Build the node for `every[upos = NOUN]`."""
        return tree.Bracket(parts[1], True, at=self._at(parts[0]))

    def any_of(self, parts: Parts) -> tree.Or:
        """Build the node for `a or b`."""
        return tree.Or(tuple(parts), at=parts[0].at)

    def all_of(self, parts: Parts) -> tree.And:
        """Build the node for `a and b`."""
        return tree.And(tuple(parts), at=parts[0].at)

    def negation(self, parts: Parts) -> tree.Not:
        """Build the node for `not a`."""
        return tree.Not(parts[0], at=parts[0].at)

    def name(self, parts: Parts) -> tree.Name:
        """Build the node for `capitalized`."""
        return tree.Name(str(parts[0]), at=self._at(parts[0]))

    def attribute(self, parts: Parts) -> Token:
        """Return a name such as `parent.lemma` as one token."""
        return Token.new_borrow_pos("NAME", ".".join(parts), parts[0])

    def flag(self, parts: Parts) -> tree.Compare:
        """Build the node for `parent.capitalized`."""
        name = self.attribute(parts)
        return tree.Compare(str(name), "=", "yes", at=self._at(name))

    def compare(self, parts: Parts) -> tree.Compare:
        """Build the node for `upos = NOUN`."""
        attribute, operator, operand = parts
        if operator == "~":
            source, _, flags = operand[1:].rpartition("/")
            operand = tree.Regex(source, bool(flags), at=self._at(operand))
        elif operator[0] in "<>":
            operand = self._number(operand)
        elif isinstance(operand, Token):
            operand = _value(operand)
        return tree.Compare(str(attribute), operator.value, operand, at=self._at(attribute))

    def covered(self, parts: Parts) -> tree.Covered:
        """Build the node for `in places`."""
        return tree.Covered(parts[0].value, parts[1], at=self._at(parts[0]))

    def value_set(self, parts: Parts) -> tree.ValueSet:
        """Build the node for `{NOUN, ADJ}`."""
        return tree.ValueSet(tuple(map(self._member, parts[1:])), at=self._at(parts[0]))

    def _member(self, token: Token) -> tree.Value:
        value = _value(token)
        if not (isinstance(value, str) and (self._has_imports or value in self._set_names)):
            return value
        member = tree.SetMember(value)
        member.quoted, member.at = token.type == "STRING", self._at(token)
        return member


def text_of(token: Token) -> str:
    """Return the text of a word or a string literal."""
    return unquote(token) if token.type == "STRING" else str(token)


def _value(token: Token) -> tree.Value:
    return tree.Special.NONE if token == "none" else text_of(token)
