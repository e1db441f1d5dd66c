"""`rulenerc init` starts a small working project."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("language", metavar="LANGUAGE", help="a code such as en, eu, hu or fi")
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, default=Path(), help="default: this one")


def run(arguments: Namespace) -> int:
    """Write the project, and print some commands to try."""
    from rulenerc.workbench.project import CORPUS, GRAMMAR, start_project, starter_languages

    for path in start_project(arguments.language, arguments.folder):
        print(f"wrote {path}")
    if arguments.language.strip().lower() not in starter_languages():
        print("\nThe word lists and the sample are English; replace them with your own.")
    print("\nTry:")
    if arguments.folder != Path():
        print(f"    cd {shlex.quote(str(arguments.folder))}")
    print(f"    rulenerc test {GRAMMAR}")
    for command in ("eval", "explain", "studio"):
        print(f"    rulenerc {command} {GRAMMAR} {CORPUS}")
    return 0
