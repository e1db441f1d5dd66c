"""The syntax tree of a grammar: what the parser, the importers and the learners produce.

Positions and comments take no part in equality, so `parse(print(tree)) == tree`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from rulenerc.diagnostics import NOWHERE, Location
from rulenerc.syntax.remarks import Remarks


class Special(Enum):
    """Keywords that stand where a value or a label can. A string is never one of them."""

    NONE = "none"
    OUTSIDE = "outside"
    ELSE = "else"
    SKIP = "skip"
    REJECT = "reject"
    SAME = "same"


Value = str | Special
Policy = Literal["longest", "shortest", "first", "widest", "all", "best"]


@dataclass(frozen=True)
class Node:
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


# Token tests. And, Or and Not also join the conditions of decisions.


@dataclass(frozen=True)
class ValueSet(Node):
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Regex(Node):
    source: str
    ignore_case: bool = False


@dataclass(frozen=True)
class Compare(Node):
    """The operand is a Value for `=`, `!=` and `has`, a set or its Name for `in`, a float for `<`."""

    attribute: str
    operator: Literal["=", "!=", "in", "not in", "has", "~", "<", "<=", ">", ">="]
    operand: Value | ValueSet | Name | Regex | float


@dataclass(frozen=True)
class Covered(Node):
    relation: Literal["in", "starts", "ends"]
    source: Name


@dataclass(frozen=True)
class And(Node):
    parts: tuple[Test, ...]


@dataclass(frozen=True)
class Or(Node):
    parts: tuple[Test, ...]


@dataclass(frozen=True)
class Not(Node):
    part: Test


# Patterns


@dataclass(frozen=True)
class Bracket(Node):
    test: Test | None = None
    every: bool = False


@dataclass(frozen=True)
class Form(Node):
    text: str


@dataclass(frozen=True)
class Edge(Node):
    side: Literal["^", "$"]


@dataclass(frozen=True)
class Repeat(Node):
    pattern: Pattern
    minimum: int
    maximum: int | None

    @property
    def least(self) -> int:  # TRANSITIONAL
        return self.minimum

    @property
    def most(self) -> int | None:  # TRANSITIONAL
        return self.maximum


@dataclass(frozen=True)
class Capture(Node):
    name: str
    pattern: Pattern


@dataclass(frozen=True)
class Sequence(Node):
    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Intersection(Node):
    """`left & right`, or with `negated` the difference `left - right`."""

    left: Pattern
    right: Pattern
    negated: bool = False


@dataclass(frozen=True)
class Choice(Node):
    parts: tuple[Pattern, ...]


Pattern = Bracket | Form | Name | Edge | Repeat | Capture | Sequence | Intersection | Choice


# Rules


@dataclass(frozen=True)
class Example(Node):
    text: str
    counter: bool = False


@dataclass(frozen=True)
class Context(Node):
    pattern: Pattern
    negated: bool = False


@dataclass(frozen=True)
class Outcome(Node):
    """A label, Special.SKIP, or the Name after `label of`; for the whole match or one capture."""

    label: Value | Name
    capture: str | None = None


@dataclass(frozen=True)
class Agreement(Node):
    left: str
    left_attribute: str
    right: str
    right_attribute: str
    negated: bool = False


@dataclass(frozen=True)
class Rule(Node):
    name: str
    pattern: Pattern
    outcomes: tuple[Outcome, ...]
    left: Context | None = None
    right: Context | None = None
    priority: int = 0
    weight: float = 1.0
    agreements: tuple[Agreement, ...] = ()
    examples: tuple[Example, ...] = ()


# Decisions


@dataclass(frozen=True)
class Position(Node):
    """`word(2)`, `before(1)`, `after(1)`; `word(last)` has index -1. A loop's variable is the index of a "loop"."""

    side: Literal["word", "before", "after", "loop"]
    index: int | str  # for "word" also "any" or "every"


@dataclass(frozen=True)
class At(Node):
    position: Position
    bracket: Bracket


@dataclass(frozen=True)
class SpanIn(Node):
    source: Name


@dataclass(frozen=True)
class SpanPattern(Node):
    relation: Literal["matches", "follows", "precedes"]
    pattern: Pattern


@dataclass(frozen=True)
class SpanCompare(Node):
    """`span.size > 2`: a Compare whose attribute is `size` or `label`."""

    test: Compare


@dataclass(frozen=True)
class Previous(Node):
    distance: int
    labels: tuple[str, ...]


Test = Compare | Covered | Name | And | Or | Not | At | SpanIn | SpanPattern | SpanCompare | Previous
Weights = tuple[tuple[Value, float], ...]


@dataclass(frozen=True)
class Verdict(Node):
    """A label, Special.REJECT or Special.SAME. Without a weight it outranks every span that has a score."""

    label: Value
    weight: float | None = None


@dataclass(frozen=True)
class AddWeights(Node):
    weights: Weights


@dataclass(frozen=True)
class Branch(Node):
    """One arm of an If; the condition of `else` is None."""

    condition: Test | None
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class If(Node):
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class ForEachWord(Node):
    variable: str
    after_last: Bracket | Name | None
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Row(Node):
    key: Value
    weights: Weights


@dataclass(frozen=True)
class ScoreTable(Node):
    """Without a position the attribute is the span's."""

    position: Position | None
    attribute: str
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Comment(Node):
    """Comment lines in a generated grammar, or a blank line if empty. The parser makes none."""

    text: str = ""


Statement = Verdict | AddWeights | If | ForEachWord | ScoreTable | Comment


# Phases


@dataclass(frozen=True)
class Labels(Node):
    labels: tuple[Value, ...]


@dataclass(frozen=True)
class Transitions(Node):
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Keep(Node):
    mode: Literal["keep", "keep all", "fill"]
    source: Name


@dataclass(frozen=True)
class Voter(Node):
    source: Name
    weight: float = 1.0
    label_weights: Weights = ()


@dataclass(frozen=True)
class Combine(Node):
    method: Literal["vote", "precedence"]
    voters: tuple[Voter, ...]
    aspect: Literal["boundaries", "types"] | None = None


PhaseItem = Rule | Keep | Combine | Labels | Transitions | Example | Statement


@dataclass(frozen=True)
class Phase(Node):
    """`over` is Name("tokens"), Name("input") or a source; None for rules and combinations."""

    name: str
    body: tuple[PhaseItem, ...]
    policy: Policy | None = None
    over: Name | None = None


# Declarations


@dataclass(frozen=True)
class Language(Node):
    code: str


@dataclass(frozen=True)
class FirstReadings(Node):
    """`readings first`: the phases of this file see only the first reading of each token."""


@dataclass(frozen=True)
class Features(Node):
    names: tuple[str, ...]


@dataclass(frozen=True)
class Use(Node):
    path: str
    alias: str | None = None


@dataclass(frozen=True)
class Lexicon(Node):
    """Has either `paths` or `entries`, the lines of a list written in place."""

    name: str
    paths: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    by: Literal["form", "lemma", "stem"] | None = None
    ignore_case: bool = False


@dataclass(frozen=True)
class Memory(Node):
    name: str
    part: Literal["names", "first words", "last words", "acronyms"]
    source: Name


@dataclass(frozen=True)
class Let(Node):
    name: str
    value: Pattern | ValueSet


Declaration = Language | FirstReadings | Features | Labels | Use | Lexicon | Memory | Let | Phase | Example | Comment


@dataclass(frozen=True)
class Grammar:
    declarations: tuple[Declaration, ...]
    remarks: Remarks = field(default_factory=Remarks, compare=False, repr=False)
