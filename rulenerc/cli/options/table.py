"""The options that say what a feature table's rows and columns mean; `features` and `compile` share them."""

from __future__ import annotations

import re
from argparse import ArgumentParser

from rulenerc.features.presets import PRESETS

TABLE_OPTIONS = ("preset", "over", "lexicons", "language", "features", "outside")
PRESET_HELP = f"use the features of a published paper as the defaults: {', '.join(PRESETS)}"
_OUTSIDE_VALUES = {"out": "__out__", "unknown": "?", "other": "__other__"}


def add_table_options(parser: ArgumentParser, outside: tuple[str, ...]) -> None:
    """Declare the options. `outside` has the choices that the command offers for `--outside`."""
    add = parser.add_argument_group(
        "what the rows and columns mean", "With --schema, these default to the options recorded with that table."
    ).add_argument
    add("--preset", type=str.lower, choices=PRESETS, metavar="NAME", help=PRESET_HELP)
    add("--over", metavar="ROWS", help="what a row is: 'tokens', 'input' (the corpus's entities), or a grammar that "
        "finds candidate spans (default: tokens)")  # fmt: skip
    add("--lexicons", metavar="GRAMMAR", help="the grammar whose lexicons the columns gaz and in_NAME refer to")
    add("--language", metavar="CODE", help="the language for the attributes lower, stem and ending, such as fi")
    add("--features", type=names, metavar="NAMES",
        help="morphological features that are not in Universal Dependencies, separated by commas")  # fmt: skip
    meanings = ", ".join(f"'{choice}' for {_OUTSIDE_VALUES[choice]}" for choice in outside)
    add("--outside", type=str.lower, choices=outside,
        help=f"the value at a position beyond the end of the span: {meanings} (default: out)")  # fmt: skip


def names(text: str) -> tuple[str, ...]:
    """Split an option's value at commas and spaces, and drop repeated names."""
    return tuple(dict.fromkeys(filter(None, re.split(r"[,\s]+", text))))
