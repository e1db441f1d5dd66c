"""Expands `*` and `?` in the names of input files, because cmd and PowerShell leave that to the program.

This is done on every system, so that a command means the same everywhere. Only arguments that name inputs are
expanded: the pattern `name*` of `search` must not become `names.grammar`.
"""

from __future__ import annotations

import glob
import os
from argparse import Namespace

from rulenerc.diagnostics import Location, error

_LISTS_OF_FILES = ("corpora", "grammars", "unlabelled", "lexicons")
_SINGLE_FILES = ("corpus", "gold", "predicted", "test", "grammar")


def expand_wildcards(arguments: Namespace) -> None:
    """Replace each pattern among the parsed arguments with the files that it matches, in order."""
    for name, given in vars(arguments).items():
        if name in _LISTS_OF_FILES and isinstance(given, list):
            setattr(arguments, name, [file for pattern in given for file in _matches(pattern)])
        elif name in _SINGLE_FILES and isinstance(given, str):
            first, *others = _matches(given)
            if others:
                message = f"this matches {len(others) + 1:,} files, but only one can be given here"
                raise error(message, Location(given), "name one file; a corpus may also be a folder")
            setattr(arguments, name, first)


def _matches(pattern: str) -> list[str]:
    if not {"*", "?"} & set(pattern) or "://" in pattern or os.path.lexists(pattern):
        return [pattern]
    if found := glob.glob(pattern.replace("[", "[[]")):  # brackets are ordinary characters on Windows
        return sorted(found)
    raise error("no file matches this pattern", Location(pattern))
