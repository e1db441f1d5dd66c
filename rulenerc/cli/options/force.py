"""The option `--force`, which every command that replaces files has."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace


def add_force_option(parser: ArgumentParser) -> None:
    """Add `--force`, which lifts the refusals of `rulenerc.generated`."""
    parser.add_argument(
        "--force", action="store_true", help="replace a read-only file, or a grammar, list or map that may be your work"
    )


def command_without_force(arguments: Namespace) -> str:
    """Give the command as it was typed, to head a file with. Running it again must not destroy later edits."""
    kept = [word for word in arguments.argv if not (word.startswith("--fo") and "--force".startswith(word))]
    return shlex.join(["rulenerc", *kept])
