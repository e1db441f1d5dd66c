"""The options that say what a feature table's rows and columns mean; `features` and `compile` share them."""

from __future__ import annotations

import re
from argparse import ArgumentParser

from rulenerc.features.presets import PRESETS

TABLE_OPTIONS = ("preset", "over", "lexicons", "language", "features", "outside")


def add_table_options(parser: ArgumentParser, outside: tuple[str, ...]) -> None:
    """Declare the options. `outside` has the choices that the command offers for `--outside`."""
    add = parser.add_argument_group("what the table means (default: as recorded with --schema)").add_argument
    add("--preset", type=str.lower, choices=PRESETS, help="a paper's table; it sets the defaults of other options")
    add("--over", metavar="ROWS", help="tokens (default), input for the corpus's entities, or a grammar of candidates")
    add("--lexicons", metavar="GRAMMAR", help="the grammar whose lexicons a gaz column means")
    add("--language", metavar="CODE", help="whose rules give lower, stem and ending")
    add("--features", type=names, metavar="NAMES", help="morphological features that UD lacks")
    add("--outside", type=str.lower, choices=outside, help="what a position beyond the span is: __out__, or '?'")


def names(text: str) -> tuple[str, ...]:
    """Split an option's value at commas and spaces, and drop repeated names."""
    return tuple(dict.fromkeys(filter(None, re.split(r"[,\s]+", text))))
