"""Notices a lexicon file that is really a table, or has comments after its entries.

Such a file opens, since any text can be an entry, but `Paris,LOC` then matches no token. Names do hold commas and
quotes, as `Washington, D.C.` and `1,2-butanediol` do, so most signs count only if at least half the entries have them.
Punctuation that stands between spaces is a word, as a tokenizer gives it, and is never a sign.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulenerc.diagnostics import Location, warn
from rulenerc.lexicon.entries import FIELD

_COLUMNS_HINT = "write one entry a line, and after a tab its fields as type=…, id=… or name=…"
_LABEL = r"(?:PER(?:SON)?|LOC(?:ATION)?|ORG(?:ANI[SZ]ATION)?|MISC|GPE)"
_ANY_SIGN = re.compile(r'[,;"#|]')
_MAX_SHOWN = 60


class _Sign(NamedTuple):
    """`usual` must be in half the entries, while one entry with `certain` is enough."""

    what: str
    hint: str
    usual: str
    certain: str = r"(?!)"


_SIGNS = {
    "comment": _Sign(
        "a comment at the end, which is read as part of the entry", "put each comment on a line of its own",
        r"\S\s+#", r"\S\s\s+#|\S\s#\s[a-z]",
    ),
    "quotes": _Sign(
        "a spreadsheet's quotes, which are read as part of the words", "remove the quotes; " + _COLUMNS_HINT,
        r'^"[^"\s][^"]*"(?:[,;]|$)', r'^"[^"\s][^",;]*[,;][^"]*"(?:[,;]|$)',
    ),
    "trailing": _Sign(
        "a comma or semicolon at the end, which is read as part of the last word", "remove them",
        r"^[^,;]*[^\s,;][,;]+$",
    ),
    "columns": _Sign(
        "columns, which are read as part of the words", _COLUMNS_HINT,
        r"[^\s\d,;|][,;|]\S|\d[,;|][^\s\d]|[^\s;];\s", rf"[^\s,;|][,;|]\s?{_LABEL}(?:[,;|]|$)",
    ),
}  # fmt: skip


class Suspicion(NamedTuple):
    """The first line of a file that shows a sign, and how many do."""

    file: int  # its place among the lexicon's files
    sign: str
    line: int
    text: str
    lines: int

    def report(self, path: str) -> None:
        sign, others = _SIGNS[self.sign], self.lines - 1
        more = f" (and {others:,} more line{'s' * (others > 1)})" if others else ""
        warn(f"{self.text!r}{more} has {sign.what}", Location(path, self.line), sign.hint)


def suspicions(text: str, file: int) -> Iterator[Suspicion]:
    """Yield the first sign that a file shows, if any."""
    if not _ANY_SIGN.search(text):
        return
    lines = [line.strip() for line in text.splitlines()]
    marked = [(number, line) for number, line in enumerate(lines, 1) if _ANY_SIGN.search(line)]
    entries = [(number, line) for number, line in marked if line.split(None, 1)[0] != "#"]
    total = len(lines) - lines.count("") - (len(marked) - len(entries))
    names = [(number, FIELD.split(line, 1)[0].rstrip()) for number, line in entries]
    for name, sign in _SIGNS.items():
        usual, certain = re.compile(sign.usual).search, re.compile(sign.certain).search
        searched = entries if name == "comment" else names
        found = [item for item in searched if usual(item[1]) or certain(item[1])]
        if 2 * len(found) < total:
            found = [item for item in found if certain(item[1])]
        if found:
            yield Suspicion(file, name, found[0][0], found[0][1][:_MAX_SHOWN], len(found))
            return
