"""`rulenerc convert`: writes corpora in another format, with their own entities."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.cli.options.corpus import add_corpora, add_read_options, add_writing_options, read_options_from
from rulenerc.cli.progress import progress_line

DESCRIPTION = """\
Convert a corpus to another format, and keep its entities. Plain text is split
into sentences and words."""
EXAMPLES = """\
# From CoNLL-U to one token and one IOB2 tag per line
rulenerc convert dev.conllu --to iob2
# Tokenize an English text
rulenerc convert news.txt --language en -o news.conllu"""


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add_corpora(parser)
    add_writing_options(parser)
    parser.add_argument(
        "--language", metavar="CODE", help="tokenize plain text as this language, such as de (default: general rules)"
    )
    add_read_options(parser, writes=True)


def run(arguments: Namespace) -> int:
    """Convert the corpora, and print the notices."""
    from rulenerc.formats.output.corpora import write_corpora

    read_options = read_options_from(arguments)._replace(split_at_entities=True)
    output = arguments.output or sys.stdout.buffer
    with progress_line() as show:
        notices = write_corpora(
            arguments.corpora, output, arguments.to, read_options, progress=lambda done: show(f"{done:,} tokens")
        )
    for notice in notices:
        print(notice, file=sys.stderr)
    return 0
