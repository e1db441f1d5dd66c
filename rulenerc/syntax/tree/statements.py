"""The nodes of rules, decisions, phases and declarations."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from rulenerc.syntax.tree.expressions import Bracket, Name, Node, Pattern, Position, Test, Value, ValueSet
from rulenerc.syntax.trivia import Trivia

Policy = Literal["longest", "shortest", "first", "widest", "all", "best"]


# Rules


@dataclass(frozen=True)
class Example(Node):
    """A text with its expected entities marked or, with `counter`, one where a rule must not win."""

    text: str
    counter: bool = False


@dataclass(frozen=True)
class Context(Node):
    """A pattern that must, or must not, stand beside a rule's match."""

    pattern: Pattern
    negated: bool = False


@dataclass(frozen=True)
class Reference(Node):
    """A capture's text or, as in `g.base`, something that is known about the capture."""

    capture: str
    name: str | None = None


@dataclass(frozen=True)
class Template(Node):
    """A quoted value of a field, in which braces hold references, as in `"{y}-{m.number:02}"`."""

    text: str


@dataclass(frozen=True)
class Field(Node):
    """A field that a rule gives an entity, as in `surname = s.base`."""

    name: str
    value: Template | Reference


@dataclass(frozen=True)
class Outcome(Node):
    """What a rule gives its match or one capture: a label, Special.SKIP, or the Name after `label of`.

    `fields` is None if the outcome has no braces.
    """

    label: Value | Name
    capture: str | None = None
    fields: tuple[Field, ...] | None = None


@dataclass(frozen=True)
class Agreement(Node):
    """A condition on two captures, as in `where a.Case = b.Case`."""

    left: str
    left_attribute: str
    right: str
    right_attribute: str
    negated: bool = False


@dataclass(frozen=True)
class Rule(Node):
    """A rule, as in `rule name: left < pattern > right -> LABEL`."""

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

Weights = tuple[tuple[Value, float], ...]


@dataclass(frozen=True)
class Verdict(Node):
    """A label, Special.REJECT or Special.SAME. Without a weight it outranks every span that has a score."""

    label: Value
    weight: float | None = None


@dataclass(frozen=True)
class AddWeights(Node):
    """A statement that adds to labels' scores, as in `PER += 1, reject -= 0.5`."""

    weights: Weights


@dataclass(frozen=True)
class Branch(Node):
    """One arm of an If; the condition of `else` is None."""

    condition: Test | None
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class If(Node):
    """An `if` statement, with its `elif` and `else` branches."""

    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class ForEachWord(Node):
    """A loop over a span's words, or over those after the last one that passes `after_last`."""

    variable: str
    after_last: Bracket | Name | None
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Row(Node):
    """One row of a table of weights, as in `"Bilbo": LOC +2.1, PER -0.4`."""

    key: Value
    weights: Weights


@dataclass(frozen=True)
class ScoreTable(Node):
    """Weights by value, as in `score by word(1).lemma:`. Without a position, the attribute is the span's."""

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
    """A declaration of the labels that may be given, as in `labels PER, LOC`."""

    labels: tuple[Value, ...]


@dataclass(frozen=True)
class Transitions(Node):
    """The weights of each tag after another, with a row for each earlier tag."""

    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Keep(Node):
    """A line that adds another source's spans to a phase's layer, as in `keep @found`."""

    mode: Literal["keep", "keep all", "fill"]
    source: Name


@dataclass(frozen=True)
class Voter(Node):
    """A source in a combination, with its weight and any weights for single labels."""

    source: Name
    weight: float = 1.0
    label_weights: Weights = ()


@dataclass(frozen=True)
class Combine(Node):
    """A line that combines sources, as in `vote @one, @other` or `types by precedence @one, @other`."""

    method: Literal["vote", "precedence"]
    voters: tuple[Voter, ...]
    aspect: Literal["boundaries", "types"] | None = None


PhaseItem = Rule | Keep | Combine | Labels | Transitions | Example | Statement


@dataclass(frozen=True)
class Phase(Node):
    """A phase of rules, of decisions or of a combination, which makes one layer of spans.

    Decisions are made `over` Name("tokens"), Name("input") or a source. For the other phases it is None.
    """

    name: str
    body: tuple[PhaseItem, ...]
    policy: Policy | None = None
    over: Name | None = None


# Declarations


@dataclass(frozen=True)
class Language(Node):
    """The declaration `language eu`."""

    code: str


@dataclass(frozen=True)
class FirstReadings(Node):
    """The declaration `readings first`: this file's phases see only the first reading of each token."""


@dataclass(frozen=True)
class Features(Node):
    """A declaration of morphological features that Universal Dependencies lacks, as in `features Klass`."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Use(Node):
    """The inclusion of another grammar. With an `alias`, only its result is visible, as that layer."""

    path: str
    alias: str | None = None


@dataclass(frozen=True)
class Lexicon(Node):
    """A lexicon's declaration. It has either `paths` or `entries`, the lines of a list written in place."""

    name: str
    paths: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    by: Literal["form", "lemma", "stem", "every word", "last part"] | None = None
    ignore_case: bool = False
    ignore_accents: bool = False


@dataclass(frozen=True)
class Memory(Node):
    """A document memory's declaration, as in `memory seen = last words of @found`."""

    name: str
    part: Literal["names", "first words", "last words", "acronyms"]
    source: Name
    by: Literal["every word", "last part"] | None = None
    ignore_case: bool = False
    ignore_accents: bool = False


@dataclass(frozen=True)
class Let(Node):
    """A name for a pattern or a set of values, as in `let name = [upos = PROPN]`. A macro has `parameters`."""

    name: str
    value: Pattern | ValueSet
    parameters: tuple[str, ...] = ()


Declaration = Language | FirstReadings | Features | Labels | Use | Lexicon | Memory | Let | Phase | Example | Comment


@dataclass(frozen=True)
class Grammar:
    """A whole grammar file."""

    declarations: tuple[Declaration, ...]
    trivia: Trivia = field(default_factory=Trivia, compare=False, repr=False)
