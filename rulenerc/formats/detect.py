"""Recognizes a file's format from its head.

Most formats are known by the magic bytes, the pair of files or the sign in their entry of the registry. Column files
and raw text have no sign, so they are told apart by whether the lines agree in their fields and have entity tags.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from pathlib import Path

from rulenerc.diagnostics import Location, error
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.preprocess.tagset import UPOS, choose_tagset
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.tags import PREFIXED, is_prefixed

DOCSTART = r"(?:\d+[ \t]+)?(?:(?i:-+docstart-*|docstart-+)|DOCSTART)(?!\S)"
PLUS_HEADER = r"(?im)^[ \t]*#[ \t\xa0]*global\.columns[ \t\xa0]*=(.*)"
_NOT_A_TOKEN = re.compile(rf"#(?!\S*\t)|{DOCSTART}|</?(?:s|p|doc|text)\b[^\t]*>$")
_NUMBERED = re.compile(r"\d+(?:[-.]\d+)?[ \t]")
_BINARY = {b"%PDF-": "a PDF", b"PK\x03\x04": "a zip archive or an office document", b"\xfd7zXZ": "an xz archive",
           b"BZh91AY": "a bzip2 archive", b"{\\rtf": "an RTF document"}  # fmt: skip
_SURVEYED_LINES = 300
_MIN_ROWS = 10  # fewer lines may be alike by chance
_UNMISTAKABLE_TAG = r"O|[BI][-_][^\W\d].*|[ESLU][-_][A-Z][A-Z_-]*"  # unlike `o`, `e-mail` and `U-turn`
_WORD_WITH_PUNCTUATION = r'.*\w[,;:!?")]+\.?|.*\w{4}\.+|["(]\w.*'


def is_binary(data: bytes) -> bool:
    """Tell whether the data starts like a file in one of the binary formats."""
    return any(data.startswith(format.magic) for format in FORMATS.values())


def main_file(path: str) -> str:
    """Return the file that this one is the companion of, as `a.txt` is of brat's `a.ann`, or else the path itself."""
    for format in FORMATS.values():
        if format.companion and path.endswith(format.companion):
            main = path.removesuffix(format.companion) + format.suffix
            if Path(main).is_file():
                return main
    return path


def token_lines(head: str, limit: int = _SURVEYED_LINES) -> list[str]:
    """Return the first lines that are not blank, comments, document marks or markup."""
    lines = (line[0].rstrip() for line in re.finditer(r"\S.*", head))
    return list(islice((line for line in lines if not _NOT_A_TOKEN.match(line)), limit))


def fields_of(line: str) -> list[str]:
    """Split a line at its tabs or, if it has none, at its spaces."""
    if " " not in line:
        return line.split("\t")
    return [field.strip(" ") for field in line.split("\t")] if "\t" in line else re.split(" +", line)


def detect(data: bytes, head: str, path: str) -> str:
    """Return the name of a file's format. `data` is its first bytes, and `head` their whole lines as text."""
    for format in FORMATS.values():
        if data.startswith(format.magic):
            return format.name
    for format in FORMATS.values():
        if format.companion and main_file(path).endswith(format.suffix):
            return format.name
    for magic, kind in _BINARY.items():
        if data.startswith(magic):
            raise error(f"this is {kind}, not text", Location(path), "unpack it, or save it as plain text")
    lines = token_lines(head)
    rows = list(map(fields_of, lines))
    width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    numbered = 2 * sum(bool(_NUMBERED.match(line)) for line in lines) > len(lines)
    tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
    comments = head[: head.find(lines[0])] if lines else head
    if "global.columns" in comments.lower() and re.search(PLUS_HEADER, comments):
        return "conllup"
    if numbered and width == 10 and (tabbed or 2 * sum("_" in row for row in rows) > len(rows)):
        return "columns" if _have_tags([row[:-1] for row in rows]) else "conllu"
    tagged = _have_tags(rows) and (tabbed or not _may_be_prose(rows, agreeing))
    clearly_columns = tagged and (tabbed or agreeing == len(rows) > 2)
    for format in FORMATS.values():
        if format.sign and (format.sign_is_certain or not clearly_columns) and re.search(format.sign, head):
            return format.name
    if tagged:
        return "columns"
    if re.search(r"(?i)\.conll[ux](?:\.gz)?$", path) or (numbered and tabbed and (width > 7 or agreeing < len(rows))):
        return "conllu"  # a broken one, whose reader names the fault
    if not rows:
        if re.search(DOCSTART, head):
            return "columns"
        return "text" if re.match(r"\s*#(?!.*=| *newdoc)", head) else "conllu"
    like_csv = sum(bool(re.search(r'(?:^|[,;])"?(?:O|[BI]-[A-Z]+)"?(?:[,;]|$)', line[1:])) for line in lines)
    if 2 * like_csv > len(lines) > 1:
        raise error("the columns are separated by commas or semicolons", Location(path, 1), "save the file with tabs")
    return "columns" if 10 * agreeing >= 9 * len(rows) and _is_vertical(rows, width, tabbed) else "text"


def _have_tags(rows: list[list[str]]) -> bool:
    """Tell whether most rows have an entity tag in one place, counted from their end."""
    places = Counter(
        place - len(row)
        for row in rows
        for place, field in enumerate(row)
        if place and (field in ("O", "o") or PREFIXED.fullmatch(field) or is_prefixed(field))
    )
    count = max(places.values(), default=0)
    return 2 * count > len(rows) or (count > 0 and all(row[-1].isupper() and len(row) == 2 for row in rows))


def _may_be_prose(rows: list[list[str]], agreeing: int) -> bool:
    """Tell whether lines split at spaces, of which `agreeing` are equally wide, have words like tags by chance."""
    fields = {field for row in rows for field in row[1:]}
    if len(rows) < 3 and any(len(row) > 2 and not _is_tagged_token(row) for row in rows):
        return True
    if len(rows) < _MIN_ROWS and 2 * agreeing < len(rows):
        return True
    in_lower_case = "o" in fields and (len(rows) >= _MIN_ROWS or any(tag[:2] in ("b-", "i-") for tag in fields))
    return not (in_lower_case or any(re.fullmatch(_UNMISTAKABLE_TAG, field) for field in fields))


def _is_tagged_token(row: list[str]) -> bool:
    """Tell `Ann NNP O` and `New York B-LOC` from `Take vitamin O`."""
    clear = [field for field in row[1:] if re.fullmatch(_UNMISTAKABLE_TAG, field) and field != "O"]
    return bool(clear) or sum(not any(map(str.islower, field)) for field in row[1:]) > 1


def _are_parts_of_speech(column: tuple[str, ...]) -> bool:
    codes = set(column)
    if not "".join(codes).isupper() or len(codes) < 2:
        return False
    repeated = len(column) >= _MIN_ROWS and 2 * len(codes) <= len(column)
    return repeated or codes <= UPOS or choose_tagset(ReadOptions(), [[[code]] for code in column]) is not None


def _is_vertical(rows: list[list[str]], width: int, tabbed: bool) -> bool:
    """Tell whether lines of equal width without entity tags hold a token each."""
    if tabbed:
        return 2 * sum(" " not in "".join(row[:2]) for row in rows) > len(rows)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))[1:]
    if width == 1:  # in a list of tokens, punctuation has lines of its own
        attached = sum(bool(re.fullmatch(_WORD_WITH_PUNCTUATION, row[0])) for row in rows)
        return len(rows) > 2 and attached <= sum(row[0] in tuple(".,;:!?") for row in rows)
    return len(rows) > 2 and any(map(_are_parts_of_speech, columns))
