"""The help of every command is complete, and its examples work."""

import argparse
import shlex
import shutil

import pytest

from rulenerc.cli.main import COMMANDS, build_parser, run


def subparsers(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                yield subparser
                yield from subparsers(subparser)


def examples(parser):
    return [shlex.split(line)[1:] for line in parser.epilog.splitlines() if line.startswith("  rulenerc ")]


ROOT = build_parser(list(COMMANDS))
PARSERS = {parser.prog.removeprefix("rulenerc "): parser for parser in subparsers(ROOT)}


@pytest.mark.parametrize("command", PARSERS)
def test_a_command_has_a_description_valid_examples_and_help_for_each_argument(command):
    parser = PARSERS[command]
    assert parser.description.endswith(".")
    assert examples(parser)
    for example in examples(parser):
        assert " ".join(example).startswith(command)
        ROOT.parse_args(example)
    assert not [action.dest for action in parser._actions if not action.help and action.metavar != "EXPERIMENT"]


def test_the_overview_lists_every_command_with_its_summary():
    lines = [line.split(maxsplit=1) for line in build_parser([]).format_help().splitlines()]
    assert all([name, summary] in lines for name, (_, summary) in COMMANDS.items())


def test_zsh_offers_each_command_with_its_summary(capsys):
    assert run(["completion", "zsh"]) == 0
    assert COMMANDS["eval"][1] in capsys.readouterr().out


def test_a_usage_line_shows_only_what_is_required():
    assert PARSERS["learn"].format_usage() == "usage: rulenerc learn [options] -o GRAMMAR TRAIN [TRAIN ...]\n"


def test_the_examples_run_on_the_files_of_a_new_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["init", "en"]) == 0
    (tmp_path / "news.txt").write_text("Maria Kendrick flew to Lisbon on Monday.\n")
    shutil.copy("names.grammar", "old.grammar")
    for name in ("train.conllu", "dev.conllu"):
        shutil.copy("sample.conllu", name)
    commands = "apply recognizers names convert init search explain suggest fmt check test eval diff features"
    for command in commands.split():
        for example in examples(PARSERS[command]):
            assert run(example) == 0, example


@pytest.mark.parametrize(
    ("command", "current", "released"),
    [
        ("learn a -o b", "--label-voter c45", "--type-voter c45"),
        ("features a", "--one-label", "--untyped"),
        ("diff a b c", "--only relabelled", "--only retyped"),
    ],
)
def test_a_renamed_option_keeps_its_released_name(command, current, released):
    assert ROOT.parse_args(f"{command} {current}".split()) == ROOT.parse_args(f"{command} {released}".split())
