"""`rulenerc diff` lists the entities that differ between two grammars."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import Spool, add_context_option, count, print_lines, print_rows
from rulenerc.cli.options.corpus import add_read_options, read_options_from

_KINDS = ("gained", "lost", "retyped", "resized", "fixed", "broken")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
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
    """List the changes and their totals."""
    from itertools import islice

    from rulenerc.diagnostics import Location, error
    from rulenerc.evaluate.hidden_labels import corpus_labels
    from rulenerc.formats.batches import read_batches
    from rulenerc.recognizer import Recognizer
    from rulenerc.workbench.diff.report import Category, CorpusDiff

    old, new = Recognizer.load(arguments.old), Recognizer.load(arguments.new)
    read_options = read_options_from(arguments).with_language(new.language)  # both must see the same tokens
    use_gold, only = not arguments.no_gold, arguments.only
    read_options = read_options._replace(role="reference" if use_gold else "")
    hides_labels = use_gold and (old.program.needs_input or new.program.needs_input)
    diff = CorpusDiff(old, new, use_gold, corpus_labels(arguments.corpus, read_options) if hides_labels else ())
    changes = Spool()
    for batch in read_batches(arguments.corpus, read_options, diff.needs_documents):
        for change in diff.add(batch, arguments.context, only, arguments.limit):
            changes.append(change)
    if only in ("fixed", "broken") and not diff.has_gold:
        raise error(f"the corpus has no entities, so nothing is {only}", Location(arguments.corpus))
    diff.finish()
    named = ((sentence, diff.names(Category(*category)), text) for category, sentence, text in changes)
    rows = ([sentence, *names, text] for sentence, names, text in named if only is None or only in names)
    has_rows = print_rows(islice(rows, arguments.limit))
    print_lines(["", diff.summary()] if has_rows else [diff.summary()])
    return 1 if arguments.exit_code and diff.counts else 0
