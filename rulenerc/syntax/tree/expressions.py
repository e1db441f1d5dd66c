"""The nodes of token tests, patterns and conditions, and the base of all nodes."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from rulenerc.diagnostics import NOWHERE, Location


class Special(Enum):
    """Keywords that stand where a value or a label can. A string is never one of them."""

    NONE = "none"
    OUTSIDE = "outside"
    ELSE = "else"
    SKIP = "skip"
    REJECT = "reject"
    SAME = "same"


Value = str | Special


class SetMember(str):
    """A word in a set that is, or may be, the name of another set. It names that set only if it is not `quoted`."""

    quoted: bool
    at: Location


@dataclass(frozen=True)
class Node:
    """The base of all nodes, with the place in the source that messages point to."""

    at: Location = field(default=NOWHERE, compare=False, repr=False, kw_only=True)
    # Printed as a comment at the end of the node's line; for generated grammars.
    note: str = field(default="", compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Name(Node):
    """A `let`, a yes-or-no attribute, a lexicon, a memory or, with `layer`, an `@layer`."""

    name: str
    label: str | None = None
    layer: bool = False

    @property
    def source_name(self) -> str:
        """Return the name as a grammar writes it, without the label: `places` or `@found`."""
        return f"@{self.name}" if self.layer else self.name


@dataclass(frozen=True)
class Call(Name):
    """A name with arguments, as in `quoted(A)`. If the name is no macro's, this is the sequence of the name and `A`."""

    arguments: tuple[Pattern, ...] = ()


# Token tests. And, Or and Not also join the conditions of decisions.


@dataclass(frozen=True)
class ValueSet(Node):
    """A set of values, as in `{NOUN, ADJ}`."""

    values: tuple[Value, ...]


@dataclass(frozen=True)
class Regex(Node):
    """A regular expression, as in `/ko$/i`."""

    source: str
    ignore_case: bool = False


@dataclass(frozen=True)
class Compare(Node):
    """A test of an attribute, as in `upos = NOUN`.

    The operand is a Value for `=`, `!=` and `has`, a ValueSet or its Name for `in`, a Regex for `~`, and else a float.
    """

    attribute: str
    operator: Literal["=", "!=", "in", "not in", "has", "~", "<", "<=", ">", ">="]
    operand: Value | ValueSet | Name | Regex | float


@dataclass(frozen=True)
class Covered(Node):
    """A test that a span of the source covers, starts at or ends at the token, as in `in places`."""

    relation: Literal["in", "starts", "ends"]
    source: Name


@dataclass(frozen=True)
class And(Node):
    """A test that holds if all its parts do."""

    parts: tuple[Test, ...]


@dataclass(frozen=True)
class Or(Node):
    """A test that holds if any of its parts does."""

    parts: tuple[Test, ...]


@dataclass(frozen=True)
class Not(Node):
    """A test that holds if its part does not."""

    part: Test


# Patterns


@dataclass(frozen=True)
class Bracket(Node):
    """One token, as in `[upos = NOUN]`. With `every`, all its readings must pass, and without a test any token does."""

    test: Test | None = None
    every: bool = False


@dataclass(frozen=True)
class Form(Node):
    """One token with this form, as in `"de"`."""

    text: str


@dataclass(frozen=True)
class Edge(Node):
    """The start or the end of the sentence."""

    side: Literal["^", "$"]


@dataclass(frozen=True)
class Repeat(Node):
    """A repeated pattern, as in `A*` or `A{2,4}`. A `maximum` of None sets no limit."""

    pattern: Pattern
    minimum: int
    maximum: int | None


@dataclass(frozen=True)
class Capture(Node):
    """A pattern whose match has a name, as in `city:A`."""

    name: str
    pattern: Pattern


@dataclass(frozen=True)
class Sequence(Node):
    """Patterns that match one after the other. One of a single part stands for parentheses around a call."""

    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Intersection(Node):
    """The pattern `left & right` or, with `negated`, the difference `left - right`."""

    left: Pattern
    right: Pattern
    negated: bool = False


@dataclass(frozen=True)
class Choice(Node):
    """Alternative patterns, as in `A | B`."""

    parts: tuple[Pattern, ...]


Pattern = Bracket | Form | Name | Edge | Repeat | Capture | Sequence | Intersection | Choice


# Conditions of decisions


@dataclass(frozen=True)
class Position(Node):
    """A token in or beside a span, as in `word(2)`, `before(1)` or `after(1)`.

    `word(last)` has the index -1. A loop's variable has the side "loop", and its name as the index.
    """

    side: Literal["word", "before", "after", "loop"]
    index: int | str  # for "word" also "any" or "every"


@dataclass(frozen=True)
class At(Node):
    """A condition on the token at a position, as in `before(1)[capitalized]`."""

    position: Position
    bracket: Bracket


@dataclass(frozen=True)
class SpanIn(Node):
    """The condition that a source has a span with the same bounds, as in `span in places`."""

    source: Name


@dataclass(frozen=True)
class SpanPattern(Node):
    """The condition that a pattern matches the span or its context, as in `span follows (A)`."""

    relation: Literal["matches", "follows", "precedes"]
    pattern: Pattern


@dataclass(frozen=True)
class SpanCompare(Node):
    """A test of the span's `size` or `label`, as in `span.size > 2`."""

    test: Compare


@dataclass(frozen=True)
class Previous(Node):
    """A test of the tag just given to an earlier token, as in `previous(1) = B-PER`."""

    distance: int
    labels: tuple[str, ...]


Test = Compare | Covered | Name | And | Or | Not | At | SpanIn | SpanPattern | SpanCompare | Previous
