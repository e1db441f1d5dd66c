"""Errors and warnings with their places in files. They are values, which each front end only renders."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from rulenerc.tuples import NamedTuple


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    path: str = ""
    line: int = 0
    column: int = 0
    width: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


NOWHERE = Location()
_SHOWN_COLUMNS = 120


class Diagnostic(NamedTuple):
    """A message about a place. With a `source_line` and a column, it prints that line with carets under the place."""

    message: str
    at: Location = NOWHERE
    hint: str = ""
    source_line: str = ""
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        heading = f"{str(self.at) or 'rulenerc'}: {self.severity}: {self.message}"
        if not (self.source_line and self.at.column):
            return "\n    ".join(filter(None, (heading, printable(self.source_line[:_SHOWN_COLUMNS]), self.hint)))
        skipped = max(0, self.at.column - _SHOWN_COLUMNS + 20)
        shown = printable(self.source_line[skipped : skipped + _SHOWN_COLUMNS])
        indent = self.at.column - 1 - skipped
        carets = "^" * max(1, min(self.at.width, len(shown) - indent))
        return f"{heading}\n    {shown}\n    {' ' * indent}{carets} {self.hint}".rstrip()


class RulenercError(Exception):
    """The root of every error that bad input causes."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(message: str, at: Location = NOWHERE, hint: str = "", source_line: str = "") -> RulenercError:
    """Return the exception for one problem, for the caller to raise."""
    return RulenercError(Diagnostic(message, at, hint, source_line))


class RulenercWarning(UserWarning):
    """Input was usable, but something in it was ignored or is probably a mistake."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


_COLLECTED: ContextVar[list[Diagnostic] | None] = ContextVar("collected_warnings", default=None)


def warn(message: str, at: Location = NOWHERE, hint: str = "") -> None:
    """Issue a Python warning, so that it reaches the user through every interface. The command prints each one once."""
    issue(Diagnostic(message, at, hint, severity="warning"))


def issue(diagnostic: Diagnostic) -> None:
    """Issue a ready diagnostic as `warn` does."""
    if (collected := _COLLECTED.get()) is None:
        warnings.warn(RulenercWarning(diagnostic), stacklevel=3)
    elif diagnostic not in collected:
        collected.append(diagnostic)


@contextmanager
def collected_warnings() -> Iterator[list[Diagnostic]]:
    """Gather this thread's warnings, each once, instead of issuing them. `catch_warnings` is not safe for threads."""
    collected: list[Diagnostic] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)


def did_you_mean(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Return a hint that names the closest of the known names, or `otherwise` if none is close."""
    import difflib

    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"did you mean '{by_folded[close[0]]}'?" if close else otherwise


def printable(text: str) -> str:
    """Replace each control character with a space, so that a file's text cannot control the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)
