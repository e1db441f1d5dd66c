"""Notices a lexicon file that is really a table, or has comments after its entries.

Such a file opens, since any text can be an entry, but `Paris,LOC` then matches no token. Names do hold commas and
quotes, as `Washington, D.C.` and `1,2-butanediol` do, so most symptoms count only if at least half the entries have
them. Punctuation that stands between spaces is a word, as a tokenizer gives it, and is never a symptom.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulenerc.diagnostics import Location, warn
from rulenerc.lexicon.entries import FIELD

_COLUMNS_HINT = "write one entry a line, and after a tab its fields as type=…, id=… or name=…"
_LABEL = r"(?:PER(?:SON)?|LOC(?:ATION)?|ORG(?:ANI[SZ]ATION)?|MISC|GPE)"
_SUSPECT_CHARACTER = re.compile(r'[,;"#|]')
_MAX_SHOWN = 60


class _Symptom(NamedTuple):
    """A mistake and two regexes for it. `usual` must match half the entries, and `certain` only one."""

    what: str
    hint: str
    usual: str
    certain: str = r"(?!)"


_SYMPTOMS = {
    "comment": _Symptom(
        "a comment at the end, which is read as part of the entry", "put each comment on a line of its own",
        r"\S\s+#", r"\S\s\s+#|\S\s#\s[a-z]",
    ),
    "quotes": _Symptom(
        "a spreadsheet's quotes, which are read as part of the words", "remove the quotes; " + _COLUMNS_HINT,
        r'^"[^"\s][^"]*"(?:[,;]|$)', r'^"[^"\s][^",;]*[,;][^"]*"(?:[,;]|$)',
    ),
    "trailing": _Symptom(
        "a comma or semicolon at the end, which is read as part of the last word", "remove them",
        r"^[^,;]*[^\s,;][,;]+$",
    ),
    "columns": _Symptom(
        "columns, which are read as part of the words", _COLUMNS_HINT,
        r"[^\s\d,;|][,;|]\S|\d[,;|][^\s\d]|[^\s;];\s", rf"[^\s,;|][,;|]\s?{_LABEL}(?:[,;|]|$)",
    ),
}  # fmt: skip


class FormatWarning(NamedTuple):
    """The first line of a file that shows a symptom, and the number of lines that do."""

    file: int  # its place among the lexicon's files
    symptom: str
    line: int
    text: str
    lines: int

    def report(self, path: str) -> None:
        """Issue the warning for the file at `path`."""
        symptom, others = _SYMPTOMS[self.symptom], self.lines - 1
        more = f" (and {others:,} more {'line' if others == 1 else 'lines'})" if others else ""
        warn(f"{self.text!r}{more} has {symptom.what}", Location(path, self.line), symptom.hint)


def format_warnings(text: str, file: int) -> Iterator[FormatWarning]:
    """Yield the first symptom that a file shows, if any."""
    if not _SUSPECT_CHARACTER.search(text):
        return
    lines = [line.strip() for line in text.splitlines()]
    marked = [(number, line) for number, line in enumerate(lines, 1) if _SUSPECT_CHARACTER.search(line)]
    entries = [(number, line) for number, line in marked if line.split(None, 1)[0] != "#"]
    total = len(lines) - lines.count("") - (len(marked) - len(entries))
    names = [(number, FIELD.split(line, 1)[0].rstrip()) for number, line in entries]
    for name, symptom in _SYMPTOMS.items():
        usual, certain = re.compile(symptom.usual).search, re.compile(symptom.certain).search
        searched = entries if name == "comment" else names
        found = [item for item in searched if usual(item[1]) or certain(item[1])]
        if 2 * len(found) < total:
            found = [item for item in found if certain(item[1])]
        if found:
            yield FormatWarning(file, name, found[0][0], found[0][1][:_MAX_SHOWN], len(found))
            return
