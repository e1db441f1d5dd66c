"""The smallest tests on a reading, a token or a span, with every name resolved. Formulas join them by logic.

Each kind of atom is answered by one kind of probe, and `automata.group_atoms` lets atoms share probes. The two atoms
that hold a pattern are in `expressions.py`.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from rulenerc.compiler.program import Attribute, SpanSource
from rulenerc.diagnostics import Location


@dataclass(frozen=True)
class Atom:
    """A test that has no parts. Equal atoms are evaluated once."""


@dataclass(frozen=True)
class ValueAtom(Atom):
    """A test on the value of an attribute."""

    attribute: Attribute


@dataclass(frozen=True)
class InSet(ValueAtom):
    """`upos in {NOUN, PROPN}`, or `form = "of"`."""

    values: frozenset[str]


@dataclass(frozen=True)
class ComparesTo(ValueAtom):
    """`length < 4`: the value is a number on one side of the threshold, or with `inclusive` equal to it."""

    threshold: float
    below: bool
    inclusive: bool


@dataclass(frozen=True)
class MatchesRegex(ValueAtom):
    """`form ~ /[0-9]+/`."""

    regex: str
    ignore_case: bool
    at: Location = field(compare=False)


@dataclass(frozen=True)
class HasMember(ValueAtom):
    """`PronType has Rel`."""

    member: str


@dataclass(frozen=True)
class CoveredBy(Atom):
    """`in places`, `starts places` or `ends places`, as `bit` is COVERED, STARTS or ENDS."""

    source: SpanSource
    bit: int


@dataclass(frozen=True)
class StartsSpan(Atom):
    """A span of exactly `length` tokens starts with the token. The source's spans have at most `max_length`."""

    source: SpanSource
    length: int
    max_length: int


@dataclass(frozen=True)
class AtEdge(Atom):
    """The token starts or ends its sentence, as `bit` is FIRST_TOKEN or LAST_TOKEN."""

    bit: int


@dataclass(frozen=True)
class IsSpanOf(Atom):
    """`span in places`."""

    source: SpanSource
