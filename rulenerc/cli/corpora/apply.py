"""`rulenerc apply` tags corpora with a grammar, here or on a cluster."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial

from rulenerc.cli.options.corpus import add_corpora, add_read_options, add_writing_options, read_options_from
from rulenerc.cli.progress import progress_line
from rulenerc.diagnostics import error, issue


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammar", metavar="GRAMMAR", help="a .grammar file, or a shipped one such as eu/eihera")
    add_corpora(parser)
    add_writing_options(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="share the work out on this Dask cluster")
    add_read_options(parser, writes=True)


def run(arguments: Namespace) -> int:
    """Tag the corpora, and print the notices."""
    from rulenerc.cli.compile_ahead import compiling_ahead
    from rulenerc.recognizer import Recognizer
    from rulenerc.tagging import tag_files

    with compiling_ahead(), progress_line() as show, ExitStack() as stack:
        recognizer, output = Recognizer.load(arguments.grammar), arguments.output or sys.stdout.buffer
        tag = tag_files
        if arguments.scheduler:
            from rulenerc.integrations.dask import connected, tag_files_on

            tag = partial(tag_files_on, stack.enter_context(connected(arguments.scheduler)))
        elif "://" in (arguments.output or ""):
            raise error("only a run on a cluster can write to a URL", hint="add --scheduler ADDRESS")
        notices = tag(
            recognizer, arguments.corpora, output, read_options_from(arguments), lambda done: show(f"{done:,} tokens"),
            arguments.to,
        )  # fmt: skip
    for notice in notices:
        issue(notice)  # some were issued already, and the command prints each once
    return 0
