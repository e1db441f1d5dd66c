"""Counts the faults in a file's tags, block by block, for one warning of each kind."""

from __future__ import annotations

from collections.abc import Sequence

from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.diagnostics import Location, warn
from rulenerc.tuples import NamedTuple

_SHOWN_STRAYS = 5


class Strays(NamedTuple):
    """The faults in a file's tags: how many there are of each kind, and the first few with their lines.

    A stray is a value that is read as `O` because it is no tag. A repaired entity has tags that break the file's
    scheme, as one does that opens with `I-` in IOB2.
    """

    number: int = 0
    first: tuple[tuple[int, str], ...] = ()
    repaired: int = 0
    first_repaired: tuple[int, ...] = ()

    def plus(self, lines: Sequence[int], values: Column | ShortColumn) -> Strays:
        """Return these strays and further ones, given by their lines."""
        shown = zip(lines, values.at(slice(_SHOWN_STRAYS)).texts(), strict=False)
        return self.joined(Strays(len(lines), tuple(shown)))

    def plus_repaired(self, lines: Sequence[int]) -> Strays:
        """Return these faults and the repaired entities that start in these lines."""
        return self.joined(Strays(repaired=len(lines), first_repaired=tuple(lines[:_SHOWN_STRAYS])))

    def joined(self, later: Strays, lines_before: int = 0) -> Strays:
        """Return these strays and those of a later block."""
        first = sorted((*self.first, *((line + lines_before, value) for line, value in later.first)))
        repaired = sorted({*self.first_repaired, *(line + lines_before for line in later.first_repaired)})
        return Strays(
            self.number + later.number,
            tuple(first[:_SHOWN_STRAYS]),
            self.repaired + later.repaired,
            tuple(repaired[:_SHOWN_STRAYS]),
        )

    def report(self, path: str) -> None:
        """Warn once of each kind of fault."""
        if self.number:
            (line, value), *others = self.first
            message = f"{value[:40]!r} is not written like the file's other entity tags, and is read as O"
            if others:
                places = ", ".join(f"{value[:40]!r} in line {line}" for line, value in others)
                total = f" ({self.number:,} in total)" if self.number > len(self.first) else ""
                message += f"; also {places}{total}"
            warn(message, Location(path, line), "correct it to O, or to a tag in the file's scheme")
        if self.repaired:
            line, *later = self.first_repaired
            entities = "1 entity" if self.repaired == 1 else f"{self.repaired:,} entities"
            message = f"repaired {entities} whose first or last tag does not follow the file's scheme"
            if later:
                message += f"; the next {'are in lines' if later[1:] else 'is in line'} {', '.join(map(str, later))}"
            warn(message, Location(path, line), "as in conlleval, any tag can open or close an entity")
