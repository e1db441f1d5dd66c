"""The option `--force`, which every command that replaces files has."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.shell import command_line


def add_force_option(parser: ArgumentParser) -> None:
    """Add `--force`, which turns off the checks of `rulenerc.generated`."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="overwrite the output even if it is read-only, or is a grammar, list or map that you may have edited",
    )


def command_without_force(arguments: Namespace) -> str:
    """Return the command line for a file's header. It omits `--force`, so that a rerun does not destroy later edits."""
    kept = [word for word in arguments.argv if not (word.startswith("--fo") and "--force".startswith(word))]
    return command_line(["rulenerc", *kept])
