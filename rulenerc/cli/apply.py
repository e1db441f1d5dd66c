"""`rulenerc apply`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from rulenerc.cli.corpus_options import add_reading_options, add_writing_options, reading_from
from rulenerc.cli.progress import progress_line
from rulenerc.files import replacing
from rulenerc.recognizer import Recognizer
from rulenerc.tagging import tag_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("grammar", metavar="GRAMMAR", help="a .grammar file, or a shipped one such as eu/eihera")
    parser.add_argument("corpora", metavar="CORPUS", nargs="*", default=["-"], help="default: standard input")
    add_writing_options(parser)
    add_reading_options(parser, writes=True)


def run(arguments: Namespace) -> int:
    recognizer = Recognizer.load(arguments.grammar)
    inputs = [*arguments.corpora, *(path for path, _ in recognizer.program.files)]
    destination = replacing(arguments.output, inputs) if arguments.output else nullcontext(sys.stdout.buffer)
    with destination as output, progress_line() as show:
        notices = tag_files(
            recognizer, arguments.corpora, output, reading_from(arguments), lambda tokens: show(f"{tokens:,} tokens")
        )
    for notice in notices:
        print(notice, file=sys.stderr)
    return 0
