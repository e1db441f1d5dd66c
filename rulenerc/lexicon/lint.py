"""Notices a list that is really a table without a header, or has comments after its entries.

Such a file opens, since any text can be an entry, but `Paris,LOC` then matches no token. Names do hold commas and
quotes, as `Washington, D.C.` and `1,2-butanediol` do, so most symptoms count only if at least half the entries have
them. Punctuation that stands between spaces is a word, as a tokenizer gives it, and is never a symptom.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from rulenerc.diagnostics import Location, warn
from rulenerc.lexicon.declaration import USUAL_LABEL
from rulenerc.lexicon.entries import FIELD, FIELDS_HINT
from rulenerc.tuples import NamedTuple

_SUSPECT_CHARACTERS = ',;"#|'
_MAX_SHOWN, _MAX_HEADER = 60, 1000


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
        "quotes from a spreadsheet, which are read as part of the words",
        "remove the quotes, or add a second column and a header",
        r'^"[^"\s][^"]*"(?:[,;]|$)', r'^"[^"\s][^",;]*[,;][^"]*"(?:[,;]|$)',
    ),
    "trailing": _Symptom(
        "a comma or semicolon at the end, which is read as part of the last word", "remove them",
        r"^[^,;]*[^\s,;][,;]+$",
    ),
    "columns": _Symptom(
        "columns, which are read as part of the words", FIELDS_HINT,
        r"[^\s\d,;|][,;|]\S|\d[,;|][^\s\d]|[^\s;];\s", rf"[^\s,;|][,;|]\s?{USUAL_LABEL}(?:[,;|]|$)",
    ),
}  # fmt: skip
_SPACED_HEADER = "spaced header"
_ALL_SYMPTOMS = {
    **_SYMPTOMS,
    _SPACED_HEADER: _Symptom(
        "column names that are separated only by spaces, so each row is read as one entry",
        "separate the columns with tabs, commas or semicolons",
        r"(?i)\A\s*(\w+(?: +\w+)* +(?:type|id)\b[ \w]*)",
    ),
}


class FormatWarning(NamedTuple):
    """The first line of a file that shows a symptom, and the number of lines that do."""

    file: int  # its place among the lexicon's files
    symptom: str
    line: int
    text: str
    lines: int

    def report(self, path: str) -> None:
        """Issue the warning for the file at `path`."""
        symptom, others = _ALL_SYMPTOMS[self.symptom], self.lines - 1
        more = f" (and {others:,} more {'line' if others == 1 else 'lines'})" if others else ""
        warn(f"{self.text!r}{more} has {symptom.what}", Location(path, self.line), symptom.hint)


def _suspect_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that has a suspect character. Most lists have few."""
    lines = text.splitlines()
    joined, ends = "\n".join((*lines, "")), set()
    for character in _SUSPECT_CHARACTERS:
        at = joined.find(character)
        while at >= 0:
            ends.add(end := joined.index("\n", at))
            at = joined.find(character, end)
    line = 0
    for start, end in pairwise([0, *sorted(ends)]):
        line += joined.count("\n", start, end)
        yield line + 1, lines[line].strip()


def format_warnings(text: str, file: int, may_be_table: bool = False) -> Iterator[FormatWarning]:
    """Yield the first symptom that a file shows, if any."""
    header = re.match(_ALL_SYMPTOMS[_SPACED_HEADER].usual, text[:_MAX_HEADER]) if may_be_table else None
    if header and not text.startswith("=", header.end()):
        yield FormatWarning(file, _SPACED_HEADER, text.count("\n", 0, header.start(1)) + 1, header[1][:_MAX_SHOWN], 1)
        return
    marked = list(_suspect_lines(text))
    entries = [(number, line) for number, line in marked if line.split(None, 1)[0] != "#"]
    if not entries:
        return
    lines = list(map(str.strip, text.splitlines()))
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
