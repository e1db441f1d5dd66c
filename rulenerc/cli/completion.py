"""`rulenerc completion` prints a shell's completion script, which shtab makes from the argument parser."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace, _SubParsersAction

import shtab

from rulenerc.cli.main import COMMANDS, build_parser

DESCRIPTION = """\
Print a script that lets your shell complete commands and options when you
press Tab. For bash, put `eval "$(rulenerc completion bash)"` in ~/.bashrc."""
EXAMPLES = """\
# Print the script for zsh
rulenerc completion zsh"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "shell", choices=shtab.SUPPORTED_SHELLS, metavar="SHELL", help=f"one of {', '.join(shtab.SUPPORTED_SHELLS)}"
    )


def run(arguments: Namespace) -> int:
    """Print the script."""
    parser = build_parser(list(COMMANDS))
    _prepare(parser)
    print(shtab.complete(parser, arguments.shell))
    return 0


def _prepare(parser: ArgumentParser) -> None:
    """Describe each command by its summary, and complete every argument that takes free text as a file name."""
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for listed in action._choices_actions:
                subparser = action.choices[listed.dest]
                subparser.description = listed.help  # zsh would show only the first line of the description
                _prepare(subparser)
        elif action.nargs != 0 and not action.choices and action.type not in (int, float):
            action.complete = shtab.FILE  # type: ignore[attr-defined]
