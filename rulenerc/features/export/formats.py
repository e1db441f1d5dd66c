"""How a feature table is written in ARFF, C4.5's files, CSV and CRFsuite's format."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from rulenerc.features.feature import ESCAPE, UNKNOWN
from rulenerc.features.schema import Schema

_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_FORMULA_START = "[-+=@\uff0d\uff0b\uff1d\uff20]"  # East Asian spreadsheets take the full-width signs too
_FORMULA = re.compile(rf"[\t\r]|\s*{_FORMULA_START}")
# Spreadsheets in many countries separate cells at semicolons, whatever the quotes say.
_INNER_FORMULA = re.compile(rf'[;\t\r\n][\s"]*{_FORMULA_START}')


class TableFormat(NamedTuple):
    """The quoting rules and the layout of one file format. `cell` quotes a value."""

    cell: Callable[[str], str]
    header: Callable[[Schema], str] = lambda _: ""
    # A value that the format cannot hold stays out of the schema, and so counts as `__other__`.
    can_hold: Callable[[str], bool] = lambda _: True
    declares_values: bool = False
    # The label comes first, cells are COLUMN=VALUE, unknown ones are left out, and a blank line ends a sentence.
    sequences: bool = False
    comment: str = ""  # the character that opens a comment, if the format has any
    needs_escape: Callable[[str], object] = lambda _: False

    def escaped(self, value: str) -> str:
        """Return the value, with ESCAPE before it if a spreadsheet would run it.

        A value that itself starts with ESCAPE is escaped in every format, so that unescaping is never ambiguous.
        """
        return ESCAPE + value if self.needs_escape(value) or value.startswith(ESCAPE) else value

    @property
    def unknown(self) -> str:
        """Return the text of an unknown value."""
        return "" if self.sequences else UNKNOWN


def _arff_cell(value: str) -> str:
    plain = value not in (UNKNOWN, "") and not re.search(r"""[\x00-\x20\s,'"%{}\\]""", value)
    return value if plain else f"'{value.translate(_ARFF_ESCAPES)}'"


def _arff_header(schema: Schema) -> str:
    types = {
        name: "numeric" if values is None else f"{{{','.join(map(_arff_cell, values))}}}"
        for name, values in schema.columns.items()
    }
    attributes = "".join(f"@attribute {_arff_cell(name)} {kind}\n" for name, kind in types.items())
    return f"@relation features\n\n{attributes}\n@data\n"


def _c45_cell(value: str) -> str:
    return re.sub(r"[\\,:.|]", r"\\\g<0>", value)


def _c45_can_hold(value: str) -> bool:
    regular = value == " ".join(value.split()) and len(value.encode()) < 500
    return regular and value not in (UNKNOWN, "N/A") and not value.startswith("[ordered]")


def names_file(schema: Schema) -> str:
    """Return the text of a `.names` file. The classes come first, which both C4.5 and C5.0 understand."""
    columns = (
        f"{_c45_cell(name)}: {'continuous' if values is None else ','.join(map(_c45_cell, values))}.\n"
        for name, values in schema.columns.items()
        if name != schema.target
    )
    return f"{','.join(map(_c45_cell, schema.labels))}.\n\n{''.join(columns)}"


def _csv_cell(value: str) -> str:
    return '"' + value.replace('"', '""') + '"' if re.search(r'[,"\r\n]', value) else value


def _csv_header(schema: Schema) -> str:
    return ",".join(_csv_cell(FORMATS["csv"].escaped(name)) for name in schema.columns) + "\n"


def _crfsuite_cell(value: str) -> str:
    return re.sub(r"[\\:]", r"\\\g<0>", value)


FORMATS = {
    "arff": TableFormat(_arff_cell, _arff_header, declares_values=True, comment="%"),
    "c45": TableFormat(_c45_cell, can_hold=_c45_can_hold, declares_values=True, comment="|"),
    "csv": TableFormat(
        _csv_cell, _csv_header, lambda value: not _INNER_FORMULA.search(value), needs_escape=_FORMULA.match
    ),
    "crfsuite": TableFormat(_crfsuite_cell, can_hold=lambda value: not re.search(r"[\t\r\n]", value), sequences=True),
}
SUFFIXES = {
    ".arff": "arff",
    ".csv": "csv",
    **dict.fromkeys((".names", ".data", ".test", ".cases"), "c45"),
    **dict.fromkeys((".crfsuite", ".crf"), "crfsuite"),
}
