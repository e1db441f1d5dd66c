"""Writes docs/commands.md from the parsers of the commands. Run it after you change an option or a help text.

The page is committed so that it can be read on a Git host. A test fails if it differs from what this script writes.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

from rulenerc.cli.main import COMMAND_GROUPS, COMMANDS, build_parser

PAGE = Path(__file__).resolve().parents[1] / "commands.md"
INTRODUCTION = """\
<!-- Do not edit this page. `python docs/tools/command_reference.py` writes it from the help texts. -->

# Commands

This page has the same text as `rulenerc COMMAND --help`. An argument in brackets is optional, and `...` means that
you can give several.
"""

# The first command that has an option, by the heading of the option's group and its row in the table.
FirstCommands = dict[tuple[str, str], str]


def page_text() -> str:
    parsers = subcommands(build_parser(list(COMMANDS)))
    parts = [INTRODUCTION]
    for heading, commands in COMMAND_GROUPS.items():
        rows = [f"| {link(name)} | {markdown(summary)} |" for name, (_, summary) in commands.items()]
        parts.append(table(capitalize(heading), "What it does", rows))
    first_commands: FirstCommands = {}
    for commands in COMMAND_GROUPS.values():
        for name in commands:
            parts += section(name, parsers[name], first_commands)
    return "\n\n".join(part.strip() for part in parts) + "\n"


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    actions = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return {name: subparser for action in actions for name, subparser in action.choices.items()}


def section(name: str, parser: argparse.ArgumentParser, first_commands: FirstCommands) -> Iterator[str]:
    yield f"{'#' * (1 + len(name.split()))} {name}"
    yield f"`{' '.join(without_colours(parser.format_usage()).split()[1:])}`"
    yield markdown(parser.description or "")
    if parser.epilog:
        examples = dedent(parser.epilog.removeprefix("examples:\n")).strip()
        yield f"<!-- not run: tests/cli/test_help.py checks these -->\n```sh\n{examples}\n```"
    positional, optional, *named_groups = parser._action_groups
    if rows := [*option_rows(positional).values(), *option_rows(optional).values()]:
        yield table("Argument", "Meaning", rows)
    for group in named_groups:
        if option_rows(group):
            yield from named_group(name, group, first_commands)
    for subname, subparser in subcommands(parser).items():
        yield from section(f"{name} {subname}", subparser, first_commands)


def named_group(command: str, group: argparse._ArgumentGroup, first_commands: FirstCommands) -> Iterator[str]:
    """Describe a group of options. Those that an earlier command has too are only named, with a link to it."""
    title = capitalize(group.title or "")
    new_rows, repeated = [], {}
    for option, row in option_rows(group).items():
        first = first_commands.setdefault((title, row), command)
        if first == command:
            new_rows.append(row)
        else:
            repeated.setdefault(first, []).append(f"`{option}`")
    references = [f"See {link(first)} for {', '.join(options)}." for first, options in repeated.items()]
    yield " ".join([f"**{title}.**", *filter(None, [markdown(group.description or "")]), *references])
    if new_rows:
        yield table("Option", "Meaning", new_rows)


def option_rows(group: argparse._ArgumentGroup) -> dict[str, str]:
    """Return a table row for each argument of the group, by its name."""
    formatter = argparse.HelpFormatter("rulenerc")
    rows = {}
    for action in group._group_actions:
        if action.help == argparse.SUPPRESS or isinstance(action, argparse._HelpAction | argparse._SubParsersAction):
            continue
        # Python's own way to print these differs between its versions.
        value = formatter._format_args(action, action.dest.upper())
        spellings = [f"{option} {value}".strip() for option in action.option_strings] or [action.metavar or action.dest]
        names = ", ".join(f"`{spelling}`" for spelling in spellings)
        long_name = next((option for option in action.option_strings if option.startswith("--")), spellings[0])
        rows[long_name] = f"| {names} | {markdown(formatter._expand_help(action))} |"
    return rows


def table(first_heading: str, second_heading: str, rows: list[str]) -> str:
    return "\n".join([f"| {first_heading} | {second_heading} |", "| --- | --- |", *rows])


def link(command: str) -> str:
    return f"[`{command}`](#{command.replace(' ', '-')})"


def capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def markdown(text: str) -> str:
    """Put a help text on one line, with options and special values as code, and Markdown's own marks escaped."""
    parts = re.split(r"(`[^`]+`|(?<![\w-])--?[a-z][a-z-]*|__\w+__)", " ".join(without_colours(text).split()))
    parts[::2] = [re.sub(r"[\\*|\[]|\b_|_\b", r"\\\g<0>", part).replace("<", "&lt;") for part in parts[::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8", newline="\n")
