"""The options that say what a feature table's rows and columns mean; `features` and `compile` share them."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace

from rulenerc.importers.presets import PRESETS, Preset


def add_table_options(parser: ArgumentParser, outside: tuple[str, ...]) -> None:
    add = parser.add_argument_group("what the table means").add_argument
    add("--preset", type=str.lower, choices=PRESETS, help="a paper's table; it sets the defaults of other options")
    add("--over", metavar="ROWS", help="tokens (default), input for the corpus's entities, or a grammar of candidates")
    add("--lexicons", metavar="GRAMMAR", help="the grammar whose lexicons a gaz column means")
    add("--language", metavar="CODE", help="whose rules give lower, stem and ending")
    add("--features", type=names, default=(), metavar="NAMES", help="morphological features that UD lacks")
    add("--outside", type=str.lower, choices=outside, help="what a position beyond the span is: __out__, or '?'")


def preset_from(arguments: Namespace) -> Preset:
    """The chosen preset, with the options that were given in place of its own."""
    given = {name: value for name in Preset._fields if (value := getattr(arguments, name, None)) is not None}
    return PRESETS.get(arguments.preset, Preset())._replace(**given)


def names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, re.split(r"[,\s]+", text))))
