"""What a grammar found in a batch of tokens, as writers need it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error

MAX_LEVELS = 200


class Origin(NamedTuple):
    """The rule or decision behind a span."""

    name: str
    path: str
    line: int


class Result(NamedTuple):
    """Spans sorted by their start, the longer first. `fields` holds lexicons' `id` and `name` by span number."""

    spans: Spans
    origins: Sequence[Origin] = ()
    fields: Mapping[int, Mapping[str, str]] = {}

    def levels(self) -> list[Result]:
        """Sets of spans without overlap: the outermost, then those within them, and so on."""
        if not self.spans.overlapping():
            return [self]
        rows: list[list[int]] = []
        free_from: list[int] = []
        for row, (start, end) in enumerate(zip(self.spans.start.tolist(), self.spans.end.tolist(), strict=True)):
            level = next((level for level, free in enumerate(free_from) if free <= start), len(rows))
            if level == MAX_LEVELS:
                name, path, line = self.origins[self.spans.origin[row]] if self.spans.origin[row] >= 0 else ("", "", 0)
                message = f"entities overlap more than {MAX_LEVELS} deep" + f", those of '{name}' among them" * bool(
                    name
                )
                raise error(message, Location(path, line), "settle overlaps in the last phase, as 'longest' does")
            if level == len(rows):
                rows.append([])
                free_from.append(0)
            rows[level].append(row)
            free_from[level] = end
        return [
            Result(
                self.spans.at(np.array(level)),
                self.origins,
                {number: self.fields[row] for number, row in enumerate(level) if row in self.fields},
            )
            for level in rows
        ]
