"""Probes, and the automata whose guards test them.

A probe asks one question of each reading, or of each span, and answers with a small number: its class. One class
settles many tests at once. For `[upos = PROPN] [upos in {NOUN, PROPN}]`, a single probe gives 1 for PROPN, 2 for NOUN
and 0 for the rest, and the two guards become `ClassTest(0, (1,))` and `ClassTest(0, (1, 2))`.

Every probe has a `width`, the number of bits that its class needs, and an `identity`, a hashable value that is equal
for probes of one program that always answer alike. Probes are compared by their identities, never as tuples.
"""

from collections.abc import Hashable, Iterable, Iterator
from enum import StrEnum

from rulenerc.arrays import Ints
from rulenerc.compiler.program.references import Attribute, SpanSource
from rulenerc.diagnostics import Location
from rulenerc.tuples import NamedTuple

COVERED, STARTS, ENDS = range(3)  # the bits of a CoverProbe
FIRST_TOKEN, LAST_TOKEN = range(2)  # the bits of an EdgeProbe
MAX_SPAN_LENGTH = 63  # a LengthsProbe has a bit for each length, and must fit in a signed word
MAX_CONTEXTS_PER_PROBE = 30


class Side(StrEnum):
    """A part of a rule: `LEFT < MATCH > RIGHT`."""

    MATCH = "match"
    LEFT = "left"
    RIGHT = "right"


class ValueSetProbe(NamedTuple):
    """Gives `classes[n]` where the attribute is `values[n]`, and 0 for any other value."""

    attribute: Attribute
    values: tuple[str, ...]
    classes: Ints
    key: str  # equal for probes that classify values alike, whatever their attributes and programs

    @property
    def width(self) -> int:
        """The bits of the highest class."""
        return int(self.classes.max(initial=1)).bit_length()

    @property
    def identity(self) -> Hashable:
        """The classification and the attribute."""
        return self.key, self.attribute


class ThresholdProbe(NamedTuple):
    """Places a numeric attribute among sorted thresholds.

    With the thresholds 3 and 7, the class is 1 below 3, 2 at 3, 3 between them, 4 at 7, and 5 above. It is 0 for a
    value that is not a number.
    """

    attribute: Attribute
    thresholds: tuple[float, ...]

    @property
    def key(self) -> Hashable:
        """A value that is equal for probes that classify values alike."""
        return "thresholds", self.thresholds

    @property
    def width(self) -> int:
        """The bits of the class above all thresholds."""
        return (2 * len(self.thresholds) + 1).bit_length()

    @property
    def identity(self) -> Hashable:
        """The classification and the attribute."""
        return self.key, self.attribute


class RegexProbe(NamedTuple):
    """Gives 1 where the regex matches the attribute's whole value, and 0 elsewhere."""

    attribute: Attribute
    regex: str
    ignore_case: bool
    at: Location  # for the message if it takes too long

    @property
    def key(self) -> Hashable:
        """A value that is equal for probes that classify values alike."""
        return "regex", self.regex, self.ignore_case

    @property
    def width(self) -> int:
        """One bit."""
        return 1

    @property
    def identity(self) -> Hashable:
        """The classification and the attribute."""
        return self.key, self.attribute


class MemberProbe(NamedTuple):
    """Gives 1 where the attribute's value is a list that has the member, as `Int,Rel` has `Rel`, and 0 elsewhere."""

    attribute: Attribute
    member: str
    separator: str

    @property
    def key(self) -> Hashable:
        """A value that is equal for probes that classify values alike."""
        return "member", self.member, self.separator

    @property
    def width(self) -> int:
        """One bit."""
        return 1

    @property
    def identity(self) -> Hashable:
        """The classification and the attribute."""
        return self.key, self.attribute


class CoverProbe(NamedTuple):
    """Gives a token the bits COVERED, STARTS and ENDS if a span of the source covers it, starts or ends with it."""

    source: SpanSource

    @property
    def width(self) -> int:
        """Three bits."""
        return 3

    @property
    def identity(self) -> Hashable:
        """The question and the source."""
        return "cover", self.source


class LengthsProbe(NamedTuple):
    """Gives a token bit n - 1 if a span of n tokens starts with it. It serves sources whose spans may overlap."""

    source: SpanSource
    max_length: int

    @property
    def width(self) -> int:
        """A bit for each length."""
        return self.max_length

    @property
    def identity(self) -> Hashable:
        """The question and the source."""
        return "lengths", self.source


class SpanInProbe(NamedTuple):
    """Gives a span 1 if the source has a span with the same bounds, and 0 otherwise."""

    source: SpanSource

    @property
    def width(self) -> int:
        """One bit."""
        return 1

    @property
    def identity(self) -> Hashable:
        """The question and the source."""
        return "in", self.source


class EdgeProbe(NamedTuple):
    """Gives a token the bits FIRST_TOKEN and LAST_TOKEN if it starts or ends its sentence."""

    @property
    def width(self) -> int:
        """Two bits."""
        return 2

    @property
    def identity(self) -> Hashable:
        """The question alone."""
        return "edge"


class ContextProbe(NamedTuple):
    """Gives a token bit n if the automaton's pattern n matches just before it, or just after it.

    The automaton of a left context is reversed, and reads the text backward.
    """

    side: Side
    automaton: "Automaton"

    @property
    def width(self) -> int:
        """A bit for each pattern."""
        return self.automaton.pattern_count

    @property
    def identity(self) -> Hashable:
        """The side and the automaton."""
        return self.side, self.automaton.key


class SpanMatchProbe(NamedTuple):
    """Gives a span 1 if the automaton's only pattern matches all of it, and 0 otherwise."""

    automaton: "Automaton"

    @property
    def width(self) -> int:
        """One bit."""
        return 1

    @property
    def identity(self) -> Hashable:
        """The question and the automaton."""
        return "matches", self.automaton.key


ValueProbe = ValueSetProbe | ThresholdProbe | RegexProbe | MemberProbe
SourceProbe = CoverProbe | LengthsProbe | SpanInProbe
Probe = ValueProbe | SourceProbe | EdgeProbe | ContextProbe | SpanMatchProbe


class Operation(StrEnum):
    """A logical connective. SOME holds for a token if its only part holds for at least one reading."""

    AND = "and"
    OR = "or"
    NOT = "not"
    SOME = "some"


class ClassTest(NamedTuple):
    """Holds where the automaton's probe of this number gives one of the classes, which are in ascending order."""

    probe: int
    classes: tuple[int, ...]


class BitTest(NamedTuple):
    """Holds where the automaton's probe of this number gives a class that has the bit."""

    probe: int
    bit: int


class Connective(NamedTuple):
    """Joins earlier nodes, given by their numbers. With no parts, AND is true and OR is false."""

    operation: Operation
    parts: tuple[int, ...]


Node = ClassTest | BitTest | Connective


class Automaton(NamedTuple):
    """A position automaton for one or more patterns. It has no empty moves.

    A token enters a state if it passes the state's guard. A guard is a formula over probes: `nodes` holds all the
    formulas, parts before wholes, and guard n is `nodes[guard_nodes[n]]`. For `"New" [capitalized]+`, with guard 2
    always true:

        guard        [0, 1]       follow_offsets   [0, 1, 2]    firsts   [0]
        first_guard  [2, NONE]    follows          [1, 1]       pattern  [0, 0]
        last_guard   [NONE, 2]    pattern_offsets  [0, 2]       part     [0, 1]
    """

    probes: tuple[Probe, ...]
    nodes: tuple[Node, ...]
    guard_nodes: tuple[int, ...]
    guard: Ints  # each state's guard
    first_guard: Ints  # what a token must also pass to start a match in this state, or NONE if none starts here
    last_guard: Ints  # the same, to end a match
    follow_offsets: Ints  # state n leads to follows[follow_offsets[n] : follow_offsets[n + 1]]
    follows: Ints
    firsts: Ints  # the states that have a first guard
    pattern: Ints  # each state's pattern
    pattern_offsets: Ints  # pattern n has the states from pattern_offsets[n] up to pattern_offsets[n + 1]
    part: Ints  # the leaf of its pattern that each state comes from, counted from the left
    key: str  # a digest of all of the above, apart from locations in files

    @property
    def pattern_count(self) -> int:
        """The number of patterns."""
        return len(self.pattern_offsets) - 1


def probes_within(probes: Iterable[Probe]) -> Iterator[Probe]:
    """Yield the probes, and those of every automaton inside them."""
    for probe in probes:
        yield probe
        if isinstance(probe, ContextProbe | SpanMatchProbe):
            yield from probes_within(probe.automaton.probes)
