"""Finds the entries of lexicons that no ordinary text can match."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from rulenerc.diagnostics import Diagnostic
from rulenerc.files import SHIPPED
from rulenerc.lexicon.declaration import LexiconDeclaration
from rulenerc.lexicon.index import Lexicon
from rulenerc.recognizer import Recognizer

_MAX_LISTED = 10  # for one cause in one lexicon
_UNSEEN = "[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
# A regex for each cause, with its wording and a hint.
_CAUSES = (
    ("(?m)^[\xad ]+$", "has nothing but soft hyphens", "delete it"),
    ("\ufffd|[ÃÂ][\x80-\xbf]|â€", "was saved in the wrong encoding", "export the list again, as UTF-8"),
    (_UNSEEN, "has the invisible character U+{code:04X}", "delete that character"),
)


def unmatchable_entries(recognizer: Recognizer) -> Iterator[Diagnostic]:
    """Warn of such entries in the user's own lexicons, each at its line."""
    for use, lexicon in zip(recognizer.program.lexicons, recognizer.lexicons, strict=True):
        if not any(Path(path).is_relative_to(SHIPPED / "lexicons") for path in use.declared.paths):
            yield from _warnings(lexicon, use.declared)


def _warnings(lexicon: Lexicon, declared: LexiconDeclaration) -> Iterator[Diagnostic]:
    texts, reported = lexicon.entry_texts(), set[int]()
    lines = "\n".join(texts)
    for pattern, cause, hint in _CAUSES:
        found = {entry: mark for entry, mark in _lines_with(pattern, lines) if entry not in reported}
        reported.update(found)
        for number, (entry, mark) in enumerate(list(found.items())[:_MAX_LISTED], 1):
            more = f" (and {len(found) - number:,} more)" if number == _MAX_LISTED < len(found) else ""
            message = f"the entry {texts[entry]!r}{more} cannot match, as it {cause.format(code=ord(mark[0]))}"
            yield Diagnostic(message, lexicon.entry_source(entry, declared)[1], hint, severity="warning")


def _lines_with(pattern: str, text: str) -> Iterator[tuple[int, str]]:
    """Yield each match with the number of its line, from 0."""
    line = position = 0
    for match in re.finditer(pattern, text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        yield line, match[0]
