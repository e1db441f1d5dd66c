"""`rulenerc apply` tags corpora with a grammar, here or on a cluster."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial

from rulenerc.cli.options.corpus import (
    GRAMMAR_HELP,
    add_corpora,
    add_read_options,
    add_writing_options,
    read_options_from,
)
from rulenerc.cli.progress import progress_line
from rulenerc.diagnostics import error, issue

DESCRIPTION = """\
Find the named entities in plain text or in a corpus. The output is the input
with the entities added, unless you choose another format with --to or -o."""
EXAMPLES = """\
# List the names in an English text
rulenerc apply en news.txt --to tsv
# Tag a corpus with your own grammar
rulenerc apply names.grammar dev.conllu -o tagged.conllu"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammar", metavar="GRAMMAR", help=GRAMMAR_HELP)
    add_corpora(parser)
    add_writing_options(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address (default: on this computer)"
    )
    add_read_options(parser, writes=True)


def run(arguments: Namespace) -> int:
    """Tag the corpora, and print the notices."""
    from rulenerc.recognizer import Recognizer
    from rulenerc.tagging import tag_files

    with progress_line() as show, ExitStack() as stack:
        recognizer, output = Recognizer.load(arguments.grammar), arguments.output or sys.stdout.buffer
        tag = tag_files
        if arguments.scheduler:
            from rulenerc.integrations.dask import connected, tag_files_on

            tag = partial(tag_files_on, stack.enter_context(connected(arguments.scheduler)))
        elif "://" in (arguments.output or ""):
            raise error(
                "writing to a URL needs a Dask cluster", hint="add --scheduler ADDRESS, or write to a local file"
            )
        notices = tag(
            recognizer, arguments.corpora, output, read_options_from(arguments), lambda done: show(f"{done:,} tokens"),
            arguments.to,
        )  # fmt: skip
    for notice in notices:
        issue(notice)  # some were issued already, and the command prints each once
    return 0
