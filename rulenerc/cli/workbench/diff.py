"""`rulenerc diff` lists the entities that differ between two grammars."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import Spool, add_context_option, count, print_lines, print_rows
from rulenerc.cli.options.corpus import CORPUS_HELP, GRAMMAR_HELP, NO_GOLD_HELP, add_read_options, read_options_from

_KINDS = ("gained", "lost", "relabelled", "resized", "fixed", "broken")
DESCRIPTION = """\
Run two grammars on a corpus, and list the entities that differ. If the corpus
is annotated, also show whether each change fixes or breaks an entity."""
EXAMPLES = """\
# Compare two versions of a grammar
rulenerc diff old.grammar names.grammar dev.conllu
# List only what the new version breaks
rulenerc diff old.grammar names.grammar dev.conllu --only broken"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("old", metavar="OLD", help=GRAMMAR_HELP)
    add("new", metavar="NEW", help="the grammar to compare with OLD")
    add("corpus", metavar="CORPUS", help=CORPUS_HELP)
    add("--no-gold", action="store_true", help=NO_GOLD_HELP)
    add("--only", type=_kind, choices=_KINDS, metavar="KIND",
        help=f"list only one kind of change: {', '.join(_KINDS)} (default: all)")  # fmt: skip
    add("-n", "--limit", type=count, metavar="N", help="list only the first N changes (default: all)")
    add("--exit-code", action="store_true", help="exit with status 1 if there is any change")
    add_context_option(parser)
    add_read_options(parser)


def _kind(text: str) -> str:
    """Parse the value of `--only`, which also accepts `retyped` for `relabelled`."""
    return "relabelled" if text.lower() == "retyped" else text.lower()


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
        hint = f"use an annotated corpus, or remove --only {only}"
        raise error(f"the corpus has no entities, so nothing is {only}", Location(arguments.corpus), hint)
    diff.finish()
    named = ((sentence, diff.names(Category(*category)), text) for category, sentence, text in changes)
    rows = ([sentence, *names, text] for sentence, names, text in named if only is None or only in names)
    has_rows = print_rows(islice(rows, arguments.limit))
    print_lines(["", diff.summary()] if has_rows else [diff.summary()])
    return 1 if arguments.exit_code and diff.counts else 0
