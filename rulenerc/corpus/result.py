"""What a grammar found in a batch of tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulenerc.corpus.spans import Spans


class Origin(NamedTuple):
    """The rule or decision behind a span."""

    name: str
    path: str
    line: int


class Result(NamedTuple):
    """The spans that a grammar found, sorted by their start, the longer first.

    `origins` names the rules that `spans.origin` numbers. `fields` holds lexicons' `id` and `name` by row.
    """

    spans: Spans
    origins: Sequence[Origin] = ()
    fields: Mapping[int, Mapping[str, str]] = {}
