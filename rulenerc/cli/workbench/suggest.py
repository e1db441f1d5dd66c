"""`rulenerc suggest` proposes rules and lexicon entries that fix a grammar's errors."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import count, print_lines
from rulenerc.cli.options.corpus import add_read_options, read_options_from


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grammar", metavar="GRAMMAR", help="a .grammar file, or a shipped one such as eu/eihera")
    add("gold", metavar="GOLD", help="a corpus with the right entities")
    add("-n", "--limit", type=count, default=10, metavar="N", help="at most N rules and N entries (default: 10)")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Print the suggestions as grammar text."""
    from rulenerc.evaluate.corpora import no_gold_error
    from rulenerc.formats.stream import read_annotated
    from rulenerc.workbench.draft import Draft
    from rulenerc.workbench.suggest import suggest

    draft = Draft.load(arguments.grammar)
    read_options = read_options_from(arguments).with_language(draft.recognizer.language)
    tokens = read_annotated(arguments.gold, read_options)
    gold = tokens.annotation()
    if not gold.spans.size:
        raise no_gold_error(arguments.gold)
    found = suggest(draft, tokens, gold, arguments.limit)
    if not found.suggestions:
        print("# No rule or entry to suggest: the errors, if any, have too little in common.")
        return 0
    scores = f"F1 {100 * found.before.f1:.2f} -> {100 * found.after.f1:.2f}"
    heading = "\n# Suggestions, for the end of the grammar. They were found in two thirds of the corpus,"
    checked = f"# and checked on the other third ({found.before.gold:,} entities), where together they give {scores}."
    print_lines([heading, checked, found.text.rstrip("\n")])
    return 0
