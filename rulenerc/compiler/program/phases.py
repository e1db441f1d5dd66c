"""The three kinds of compiled phase: rules, decisions, and combinations of layers.

Every phase has a `name`, and three fields that say where it stands in its program:

    number          its place among the program's phases, or NONE if it was compiled on its own
    reads           the layers and memories that it consults, without labels; their phases must run first
    first_readings  whether its file says `readings first`
"""

from enum import StrEnum

from rulenerc.arrays import Bytes, Floats, Ints
from rulenerc.compiler.program.automaton import Automaton, Probe, Side
from rulenerc.compiler.program.references import NONE, Attribute, SpanSource
from rulenerc.diagnostics import Location
from rulenerc.tuples import NamedTuple


class Policy(StrEnum):
    """How a phase chooses among spans that overlap, in the grammar's words."""

    LONGEST = "longest"
    SHORTEST = "shortest"
    FIRST = "first"
    WIDEST = "widest"
    BEST = "best"
    ALL = "all"


class KeepMode(StrEnum):
    """How a phase takes in the spans of an earlier source, in the grammar's words."""

    KEEP = "keep"  # those that overlap none of its own
    KEEP_ALL = "keep all"
    FILL = "fill"  # all of them, and its rules match only in the gaps


class CombineMethod(StrEnum):
    """How layers are combined, in the grammar's words."""

    VOTE = "vote"
    PRECEDENCE = "precedence"


class Capture(NamedTuple):
    """The leaves of one side's pattern that a capture holds. See `Automaton.part`."""

    side: Side
    parts: tuple[int, ...]


class Reference(NamedTuple):
    """A part of a field's value that comes from a capture: its text if `name` is None, or else `capture.name`."""

    capture: int
    name: str | None
    sources: tuple[SpanSource, ...]  # those in the capture whose spans may give the value
    attribute: Attribute | None  # gives the value if no span does
    formats: tuple[str, ...]  # applied in turn


class Field(NamedTuple):
    """A field that an outcome gives its spans. Its value is the pieces joined."""

    name: str
    pieces: tuple[str | Reference, ...]
    language: int
    at: Location


class Outcome(NamedTuple):
    """A span that a rule produces. It has either a fixed `label`, or that of a span of `source`.

    `capture` gives its bounds, and `model` those of the span whose label it copies. Both are numbers of the rule's
    captures, or NONE for the whole match.

    `matched` lists the sources of which a single span can be all of this one. Such a span gives its dictionary form
    and, if `fields` is None, its fields.
    """

    capture: int
    label: str | None
    source: SpanSource | None = None
    model: int = NONE
    fields: tuple[Field, ...] | None = None
    matched: tuple[SpanSource, ...] = ()


class Agreement(NamedTuple):
    """A test of `where`, such as `a.Case = b.Case`. `left` and `right` are numbers of the rule's captures."""

    left: int
    left_attribute: Attribute
    right: int
    right_attribute: Attribute
    negated: bool


class Brackets(NamedTuple):
    """The brackets of a pattern, as tests on readings. State n of both automata stands for `parts[n]`."""

    parts: tuple[int, ...]  # ascending; any reading passes a part that is neither here nor among the operands
    of_reading: Automaton
    of_token: Automaton | None  # for `every[…]`, which lets all readings pass or none
    operands: "tuple[Operand, ...]"


class Operand(NamedTuple):
    """A side of `&`, or the left side of `-`, which is replayed on the tokens that the whole `part` took."""

    part: int
    automaton: Automaton
    brackets: Brackets


class Rule(NamedTuple):
    """What a rule does with its matches. Its pattern and contexts are part of its phase's automaton."""

    origin: int
    weight: float
    outcomes: tuple[Outcome, ...]  # none for `skip`
    captures: tuple[Capture, ...]
    agreements: tuple[Agreement, ...]
    left: Automaton | None  # the context again, if it has captures
    right: Automaton | None
    brackets: tuple[tuple[Side, Brackets], ...]  # for each side that has a capture which `where` compares


class Keep(NamedTuple):
    """A `keep` or `fill` line."""

    mode: KeepMode
    source: SpanSource


class RulePhase(NamedTuple):
    """A phase of rules. They are in order of rank, and rule n is the automaton's pattern n."""

    name: str
    policy: Policy
    rules: tuple[Rule, ...]
    automaton: Automaton
    keeps: tuple[Keep, ...]
    number: int = NONE
    reads: tuple[SpanSource, ...] = ()
    first_readings: bool = False


class DecisionPhase(NamedTuple):
    """A phase of decisions, as the jump code that `decisions/instructions.py` describes.

    Weights are a sparse matrix. Row n adds `row_weights[i]` to the label `row_labels[i]`, for each i from
    `row_bounds[n]` up to `row_bounds[n + 1]`.
    """

    name: str
    policy: Policy
    over: SpanSource | None  # None for tokens
    origin: int
    labels: tuple[str, ...]
    reject: int  # the label that stands for `reject`, or NONE
    code: Ints
    entry: int  # the first instruction to run
    probes: tuple[Probe, ...]  # those of tokens
    span_probes: tuple[Probe, ...]
    reach: tuple[int, int]  # how many tokens it looks at before and after a span
    truths: Bytes  # the truth tables of tests, end to end
    row_of_class: Ints  # the score tables, end to end: a row of weights for each class, or NONE
    row_bounds: Ints
    row_labels: Ints
    row_weights: Floats
    transitions: Floats  # the weight from each label to each; the last row and column are the sentence's edge
    outranking: Ints  # the origins of the verdicts that have no weight, and so outrank every score
    number: int = NONE
    reads: tuple[SpanSource, ...] = ()
    first_readings: bool = False


class Voter(NamedTuple):
    """A source that takes part in a combination, with its weight, and any other weights for single labels."""

    source: SpanSource
    weight: float
    label_weights: tuple[tuple[str, float], ...]


class Ballot(NamedTuple):
    """A `vote` or `precedence` line."""

    method: CombineMethod
    voters: tuple[Voter, ...]


class CombinedPhase(NamedTuple):
    """A phase that combines layers: one ballot settles the boundaries, and another may settle the types."""

    name: str
    boundaries: Ballot
    types: Ballot | None
    number: int = NONE
    reads: tuple[SpanSource, ...] = ()
    first_readings: bool = False


Phase = RulePhase | DecisionPhase | CombinedPhase
