"""What a grammar found in a batch of tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rulenerc.corpus.spans import Spans
from rulenerc.tuples import NamedTuple

Fields = Mapping[int, Mapping[str, str]]  # by the row of a span; most spans have none
# The columns of the entity table. No field can have the name of one.
TABLE_COLUMNS = ("document", "sentence", "text", "base", "type", "rule", "start", "end")
LINK_FIELDS = ("id", "name")  # an entity gets these from any lexicon that lists it
BASE, REFERS_TO = "base", "refers_to"


class Origin(NamedTuple):
    """The rule or decision behind a span."""

    name: str
    path: str
    line: int


class Result(NamedTuple):
    """The spans that a grammar found, sorted by their start, the longer first.

    `origins` names the rules that `spans.origin` numbers. `fields` holds what rules and lexicons say of the spans.
    """

    spans: Spans
    origins: Sequence[Origin] = ()
    fields: Mapping[int, Mapping[str, str]] = {}
