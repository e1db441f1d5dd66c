"""`rulenerc init` starts a small working project."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rulenerc.shell import command_line

DESCRIPTION = """\
Create a small working project: a grammar, word lists and sample text. This is
the best way to start writing your own rules."""
EXAMPLES = """\
# Start a Finnish project in a new folder
rulenerc init fi my-project"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("language", metavar="LANGUAGE", help="a language code, such as en, fi or pt")
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path, default=Path(),
        help="where to create the files (default: the current folder)")  # fmt: skip


def run(arguments: Namespace) -> int:
    """Write the project, and print some commands to try."""
    from rulenerc.workbench.project import CORPUS, GRAMMAR, MAIN_GRAMMAR, TEXT, start_project, starter_languages

    paths = start_project(arguments.language, arguments.folder)
    for path in paths:
        print(f"wrote {path}")
    main = MAIN_GRAMMAR if arguments.folder / MAIN_GRAMMAR in paths else GRAMMAR
    if main == MAIN_GRAMMAR:
        print(f"\nWrite your own rules in {GRAMMAR}. {main} gives them priority over the built-in recognizer.")
    if arguments.language.strip().lower() not in starter_languages():
        print("\nThe word lists and the samples are English; replace them with your own.")
    print("\nTry:")
    if arguments.folder != Path():
        print("    " + command_line(["cd", str(arguments.folder)]))
    print(f"    rulenerc apply {main} {TEXT} --to tsv")
    print(f"    rulenerc test {GRAMMAR}")
    for command in ("eval", "explain"):
        print(f"    rulenerc {command} {main} {CORPUS}")
    print(f"    rulenerc studio {main} {CORPUS}" + f" --edit {GRAMMAR}" * (main != GRAMMAR))
    return 0
