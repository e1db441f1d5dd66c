"""Recognizes the files that no reader takes, so that they are refused by name and not tagged as prose."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice

from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats.options import ENCODING_HINT

_AS_TEXT = "to read it as plain text anyway, add --from text"
_UNPACK, _SAVE = "unpack it first", "save its text as plain text"
_BINARY = (
    (rb"\s*%PDF-", "a PDF", "extract its text first, as pdftotext does"),
    (rb"PK\x03\x04", "a zip archive or an office document", "unpack it, or save it as plain text or CSV"),
    (rb"\xd0\xcf\x11\xe0", "an office document", "save it as plain text or CSV"),
    (rb"\{\\rtf", "an RTF document", _SAVE),
    (rb"%!PS|AT&TFORM", "a PostScript or DjVu document", _SAVE),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"BZh\d1AY", "a bzip2 archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\x1f\x8b|(?s:.{257})ustar[\0 ]", "an archive", _UNPACK),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", "an image", "extract its text with an OCR program"),
    (rb"SQLite format 3\0", "an SQLite database", "export the table as CSV"),
    (rb"ARROW1\0|\xff\xff\xff\xff", "an Arrow table", "save it as Parquet or JSON Lines"),
    (rb"\x80[\x02-\x05]", "a Python pickle", "save its data as JSON Lines"),
    (rb"(?:[\t-~]\0){4}|(?:\0[\t-~]){4}", "UTF-16 without a byte-order mark", "give --encoding utf-16-le or utf-16-be"),
)
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_CONTROLS = bytes((*range(8), *range(14, 26), *range(28, 32)))
_SURVEYED_BYTES = 4096
_SURVEYED_ROWS = 100
_PROLOG = r"\s*(?:(?:<\?.*?\?>|<!--(?s:.*?)-->)\s*)*+"
_HTML_ELEMENTS = "head|body|meta|title|div|p|span|h[1-6]|ul|ol|table|article|section|script|style|a|br|img"
_STRING = r"""(?:"(?:\\.|[^"\n])*+"|'[^'\n]*+')"""
_JSON_START = (
    rf"\s*+(?:[\[{{]\s*+){{0,20}}(?:\{{\s*+{_STRING}\s*+:"  # an object's first key
    rf"""|\[\s*+{_STRING}\s*+(?:,\s*+["'\d\[{{]|\]\s*+(?:[,\]]|\Z))"""  # a list that starts with a string
    r"|\[\s*+\[\s*+-?[\d.]+\s*+,|(?:\[\s*+\]|\{\s*+\}|\[[\d\s.-]++,[\d\s.,-]++\])\s*+\Z)"  # numbers, or nothing
)
# Each is found at the start of the head.
_TEXTUAL = (
    (rf"(?i){_PROLOG}<(?:!doctype\s+html|html\b)|\s*<(?:{_HTML_ELEMENTS})(?:\s[^<>]*)?/?>", "HTML", _SAVE),
    (rf"\s*<\?xml|{_PROLOG}<(?:!DOCTYPE|[\w:.-]+\s[^<>]*=\s*[\"']|[\w:.-]+>\s*<[\w!]|([\w:.-]+)>(?s:.*)</\1>\s*\Z)",
     "XML that is neither TEI nor inline markup", "to read its elements as entities, add --from inline"),
    (_JSON_START, "JSON without tokens or texts", 'write a line such as {"text": "…"} for each document'),
    (r"""\s*(?:\w+ *= *)?\[\s*\(\s*["'].*["']\s*,""", "a Python list", "save it as JSON Lines"),
    (r"T\d+\t\S+ \d+ \d+", "brat's annotations", "name them NAME.ann, with their text in NAME.txt"),
    (r"#FORMAT=", "an annotation tool's export", "export it as WebAnno TSV 3 or as CoNLL"),
    (r"(?:[*#].*+\s++)*+\s*+\(\s*+(?:ROOT|TOP)?\s*+\([A-Z][\w=-]*\s+\(", "a treebank", "convert it to CoNLL-U"),
    (r"(?i)(?:\s*%.*)*+\s*@relation\s", "a Weka table", "give the corpus that the table was made from"),
    (r"(?:\s*%.*)*+\s*\\documentclass", "LaTeX", _SAVE),
)  # fmt: skip
_BY_SUFFIX = r"(?i)\.(csv|tsv|jsonl?|xml|x?html?)(?:\.gz)?$"
_TABLE_HINT = "add a header row with 'text', or with 'word' and 'tag'; or name the columns with --fields"


def refuse_binary(data: bytes, path: str) -> None:
    """Raise an error if a file that starts with these bytes is no text."""
    start = data[:_SURVEYED_BYTES]
    if start.startswith(_BYTE_ORDER_MARKS):
        raise error("this is not UTF-8 text", Location(path, 1), ENCODING_HINT)
    if start[:5].isalpha() and b"\0" not in start:
        return  # no kind below starts so, and this spares compiling the patterns
    for magic, kind, hint in _BINARY:
        if re.match(magic, start):
            raise error(f"this is {kind}, not plain text", Location(path), hint)


def refuse_unknown(head: str, path: str) -> None:
    """Raise an error if a file in which no format was recognized is binary, markup, data or a table with commas."""
    start = head[:_SURVEYED_BYTES].encode()
    controls = len(start) - len(start.translate(None, _CONTROLS))
    if controls > 3 and 20 * controls > len(start):
        raise error("this is a binary file, not plain text", Location(path), _SAVE)
    if re.match(r"\s*(?:[<\[{(#*%@\\]|T\d|\w+ *=)", head):
        for sign, kind, hint in _TEXTUAL:
            if re.match(sign, head):
                raise _refusal(kind, path, hint)
    for separator, name in ((";", "semicolons"), (",", "commas"), ("|", "bars")):
        if _is_table(head, separator):
            raise _refusal(f"a table with {name} between its columns", path, _TABLE_HINT)


def refuse_as_prose(is_tabbed_table: bool, path: str) -> None:
    """Raise an error if a file that is left to be read as prose has columns, or is named like something else."""
    if is_tabbed_table:
        raise _refusal("a table with tabs between its columns", path, _TABLE_HINT)
    if suffix := re.search(_BY_SUFFIX, path):
        raise _refusal(f"{suffix[1].upper()} by its name, but not by its content", path, "give its format with --from")


def csv_rows(head: str, separator: str, limit: int) -> list[list[str]]:
    """Return the first rows of CSV that are not empty, as far as they can be read."""
    import csv

    rows: list[list[str]] = []
    try:
        found = csv.reader((line[0] for line in re.finditer(r".+\n?", head)), delimiter=separator)
        rows.extend(islice((row for row in found if "".join(row).strip()), limit))
    except csv.Error:
        pass
    return rows


def _refusal(kind: str, path: str, hint: str) -> RulenercError:
    return error(f"this looks like {kind}", Location(path, 1), f"{hint}; {_AS_TEXT}")


def _is_table(head: str, separator: str) -> bool:
    """Tell a table from prose, whose lines differ in their number of commas and have a space after each."""
    first_line = head.lstrip()[:_SURVEYED_BYTES].partition("\n")[0]
    if not re.search(rf"[{separator}]\S", first_line):
        return False
    rows = csv_rows(head, separator, _SURVEYED_ROWS)
    width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width < 2 or agreeing < 2 or 10 * agreeing < 9 * len(rows):
        return False
    has_titles = all(re.fullmatch(r"|[^\W\d][\w#:-]*(?: [\w#]+)?", cell) for cell in rows[0])
    like_prose = sum(any(cell.startswith(" ") for cell in row[1:]) or _has_number_in_prose(row) for row in rows)
    return 2 * like_prose < len(rows) and (has_titles or agreeing >= 5)


def _has_number_in_prose(row: list[str]) -> bool:
    """Tell whether the row is one only by a number such as 1,000."""
    return len(row) > 1 and bool(re.search(r"\s\W?\d+$", row[0]) and re.match(r"\d+\W", row[1]))
