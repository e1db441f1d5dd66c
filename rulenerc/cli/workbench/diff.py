"""`rulenerc diff`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import add_context_option, count, print_lines, print_rows
from rulenerc.cli.options.corpus import add_read_options, read_options_from

_KINDS = ("gained", "lost", "retyped", "resized", "fixed", "broken")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a .grammar file, or a shipped one such as eu/eihera")
    add("new", metavar="NEW", help="another")
    add("corpus", metavar="CORPUS", help="if it has entities, each change is judged by them")
    add("--no-gold", action="store_true", help="judge nothing, and show the entities as @input, as apply does")
    add("--only", type=str.lower, choices=_KINDS, help="list only such changes")
    add("-n", "--limit", type=count, metavar="N", help="list only the first N changes")
    add("--exit-code", action="store_true", help="exit with 1 if anything changes")
    add_context_option(parser)
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    from itertools import islice

    from rulenerc.diagnostics import Location, error
    from rulenerc.evaluate.hidden_labels import HiddenLabels
    from rulenerc.formats.stream import read_corpus
    from rulenerc.recognizer import Recognizer
    from rulenerc.workbench.diff import difference
    from rulenerc.workbench.diff import report as diff_report

    recognizers = [Recognizer.load(name) for name in (arguments.old, arguments.new)]
    corpus = read_corpus(arguments.corpus, read_options_from(arguments))
    tokens, ids = corpus.tokens, corpus.sentence_ids()
    entities = tokens.entities()
    gold = entities if entities.size and not arguments.no_gold else None
    if gold is None and arguments.only in ("fixed", "broken"):
        raise error(f"the corpus has no entities, so nothing is {arguments.only}", Location(arguments.corpus))
    shown = tokens if gold is None else HiddenLabels(tokens)
    old, new = (recognizer.run_corpus(shown, refuse=False).result for recognizer in recognizers)
    changes = difference(old.spans, new.spans, gold)
    rows = (row for row in changes.rows() if arguments.only in (None, *diff_report.kinds(row)))
    lines = [diff_report.cells(row, old, new, tokens, ids, arguments.context) for row in islice(rows, arguments.limit)]
    print_rows(lines)
    print_lines(["\n" * bool(lines) + diff_report.summary(changes, old.spans, new.spans, gold)])
    return int(arguments.exit_code and len(changes.start) > 0)
