"""A compiled grammar: plain data for the matcher's fixed kernels, which the cache can store as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rulenerc.arrays import Bytes, Floats, Ints
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Origin
from rulenerc.diagnostics import Diagnostic, Location
from rulenerc.lexicon.index import Declared

NONE = -1
# The bits of "cover" and "edge" probes. A "lengths" probe has bit n-1 where a span of n tokens starts.
COVERED, STARTS, ENDS = 0, 1, 2
FIRST_TOKEN, LAST_TOKEN = 0, 1
LONGEST_WHOLE_SPAN = 63
CONTEXTS_PER_PROBE = 30


class SpanSource(NamedTuple):
    """Spans of a "lexicon", a "layer", a "memory" or the "input", perhaps of one label only."""

    kind: str
    number: int = 0
    label: str | None = None


class Attribute(NamedTuple):
    name: str
    language: int = 0
    lexicons: Sequence[tuple[str, int]] = ()  # what `gaz` looks at

    def limit_lexicons(self, count: int) -> Attribute:
        """Return the attribute as it was when only the first `count` lexicons had been declared."""
        return self._replace(lexicons=tuple((name, number) for name, number in self.lexicons if number < count))


class Probe(NamedTuple):
    """Gives each reading, or each span, a small number that settles many tests at once.

    kind      subject    operand                the number
    set       attribute  values, their classes  the class, by default the value's number from 1; or 0
    number    attribute  sorted thresholds      0 if no number; else odd between thresholds, even on one
    regex     attribute  source, ignore case    1 or 0
    has       attribute  member                 1 or 0
    cover     source                            bits
    lengths   source                            bits
    opens     source                            1 if an entry of several words can begin here
    edge                                        bits
    left      automaton, reversed               bit n: context n ends before the token
    right     automaton                         bit n: context n starts after the token
    in        source                            1 if it has the span
    matches   automaton                         1 if it matches the span
    """

    kind: str
    subject: Any = None
    operand: Sequence[Any] = ()
    key: str = ""  # equal for probes that judge values alike
    at: Location = Location()


class Node(NamedTuple):
    """ "and", "or", "not" or "some" (reading) of earlier nodes; "classes" or "bit" of the probe `arguments[0]`."""

    operation: str
    arguments: Sequence[int]


class Automaton(NamedTuple):
    """A position automaton: a state is entered by a token that passes its guard, and there are no empty moves."""

    probes: Sequence[Probe]
    nodes: Sequence[Node]
    guard_nodes: Sequence[int]
    guard: Ints
    first_guard: Ints  # what a token must also pass to start a match in this state, or NONE
    last_guard: Ints  # the same, to end one
    follow_bounds: Ints
    follows: Ints
    firsts: Ints
    pattern: Ints  # each state's pattern; a pattern's states are consecutive
    pattern_bounds: Ints
    part: Ints  # the part of its pattern that the state stems from, counted from the left


class Capture(NamedTuple):
    side: str  # "match", "left" or "right"
    parts: Sequence[int]


class Outcome(NamedTuple):
    """Labels the match, or a capture, with `label` or like the span of `source` at the capture `model`."""

    capture: int
    label: str | None
    source: SpanSource | None = None
    model: int = NONE


class Agreement(NamedTuple):
    left: int
    left_attribute: Attribute
    right: int
    right_attribute: Attribute
    negated: bool


class Brackets(NamedTuple):
    """The brackets of a pattern, as tests on readings. State n of both automata stands for `parts[n]`."""

    parts: Sequence[int]  # ascending; any reading passes a part that is neither here nor among the operands
    of_reading: Automaton
    of_token: Automaton | None  # for `every[…]`, which lets all readings pass or none
    operands: Sequence[Operand]


class Operand(NamedTuple):
    """A side of `&`, or the left side of `-`, which is replayed on the tokens that the whole `part` took."""

    part: int
    automaton: Automaton
    brackets: Brackets


class Rule(NamedTuple):
    origin: int
    weight: float
    outcomes: Sequence[Outcome]  # none for `skip`
    captures: Sequence[Capture]
    agreements: Sequence[Agreement]
    left: Automaton | None  # the context again, if it has captures
    right: Automaton | None
    brackets: Sequence[tuple[str, Brackets]]  # for each side that has a capture which `where` compares


class Keep(NamedTuple):
    mode: str
    source: SpanSource


class RulePhase(NamedTuple):
    """Rules are in order of rank, and rule n is the automaton's pattern n."""

    name: str
    policy: str
    rules: Sequence[Rule]
    automaton: Automaton
    keeps: Sequence[Keep]
    first_readings: bool = False  # whether its file says `readings first`


class DecisionPhase(NamedTuple):
    name: str
    policy: str
    over: SpanSource | None  # None for tokens
    origin: int
    labels: Sequence[str]
    reject: int  # the label that stands for `reject`, or NONE
    code: Ints  # see instructions.py
    entry: int
    probes: Sequence[Probe]
    span_probes: Sequence[Probe]
    reach: tuple[int, int]  # tokens looked at before and after a span
    truths: Bytes
    row_of_class: Ints
    row_bounds: Ints
    row_labels: Ints
    row_weights: Floats
    transitions: Floats  # from and to each label, and last the sentence's edge
    outranking: Ints  # the origins of the verdicts that have no weight
    first_readings: bool = False


class Voter(NamedTuple):
    source: SpanSource
    weight: float
    label_weights: Sequence[tuple[str, float]]


class Ballot(NamedTuple):
    method: str
    voters: Sequence[Voter]


class CombinedPhase(NamedTuple):
    name: str
    boundaries: Ballot
    types: Ballot | None
    first_readings: bool = False


Phase = RulePhase | DecisionPhase | CombinedPhase


class Memory(NamedTuple):
    name: str
    part: str
    source: SpanSource
    language: int


class LexiconUse(NamedTuple):
    declared: Declared
    language: int


class Program(NamedTuple):
    path: str
    phases: Sequence[Phase]
    result: int  # NONE if the grammar only declares things
    names: Sequence[tuple[str, SpanSource]]  # as the main file sees them; layers start with @
    lexicons: Sequence[LexiconUse]
    memories: Sequence[Memory]
    languages: Sequence[Language]
    language: int
    origins: Sequence[Origin]
    labels: Sequence[str]  # those that the result can have, besides the input's own
    needs_documents: bool
    needs_input: bool  # whether the result depends on the corpus's own entities
    tested_columns: Sequence[tuple[str, Location]]
    tested_features: Sequence[tuple[str, Location]]
    files: Sequence[tuple[str, str]]  # every path consulted, with its content's digest, or "" if it was missing
    lets: Sequence[tuple[str, bool]] = ()  # as the main file sees them, and whether each is a test on one token
    first_readings: bool = False  # whether the main file says `readings first`
    warnings: Sequence[Diagnostic] = ()  # kept here, so that a cached program gives them too


RECORDS = (
    SpanSource, Attribute, Probe, Node, Automaton, Capture, Outcome, Agreement, Rule, Keep, RulePhase, DecisionPhase,
    Voter, Ballot, CombinedPhase, Memory, LexiconUse, Program, Declared, Language, Origin, Location, Brackets, Operand,
    Diagnostic,
)  # fmt: skip
