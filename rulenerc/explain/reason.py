"""The tree of reasons that an explanation consists of. The terminal, the studio and JSON only render it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulenerc.diagnostics import NOWHERE, Location

_MAX_CODE_LENGTH = 200


class Reason(NamedTuple):
    """One line of an explanation, with the lines below it.

    `code` quotes the grammar, `text` says what became of it, and `holds` marks it as a success or a failure. In
    "✗ upos = NOUN  upos is VERB", the code is `upos = NOUN`, the text is "upos is VERB", and `holds` is False.
    """

    code: str = ""
    text: str = ""
    holds: bool | None = None
    at: Location = NOWHERE
    details: tuple[Reason, ...] = ()
    folded: bool = False  # Whether the details are shown only on request.
    is_phase: bool = False  # Whether this line is the heading of a phase.
    decides: bool = False  # Whether this is the phase that made the words an entity, or kept them from being one.


def fold(text: str, reasons: Iterable[Reason]) -> list[Reason]:
    """Return one folded line that stands for the reasons, or none if there are none. `{}` in `text` is their number."""
    details = tuple(reasons)
    return [Reason(text=text.format(len(details)), details=details, folded=True)] if details else []


def side_by_side(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    """Return reasons that explain something together. If there are several, each is folded."""
    return tuple(reason._replace(folded=len(reasons) > 1) for reason in reasons)


def shortened(code: str) -> str:
    """Cut a long quotation from the grammar short."""
    return code if len(code) <= _MAX_CODE_LENGTH else code[: _MAX_CODE_LENGTH - 1] + "…"
