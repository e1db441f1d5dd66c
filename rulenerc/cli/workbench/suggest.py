"""`rulenerc suggest` proposes rules and lexicon entries that fix a grammar's errors."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.listing import count, print_lines
from rulenerc.cli.options.corpus import GOLD_HELP, GRAMMAR_HELP, add_read_options, read_options_from

DESCRIPTION = """\
Suggest the rules and lexicon entries that fix the most errors of a grammar on
an annotated corpus. The output is grammar text to paste at the end of your
grammar."""
EXAMPLES = """\
# Suggest up to five rules and five entries
rulenerc suggest names.grammar train.conllu --limit 5"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("grammar", metavar="GRAMMAR", help=GRAMMAR_HELP)
    add("gold", metavar="GOLD", help=GOLD_HELP)
    add(
        "-n", "--limit", type=count, default=10, metavar="N", help="suggest at most N rules and N entries (default: 10)"
    )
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
        print("# No rule or entry to suggest: there are no errors, or they are too different from each other.")
        return 0
    scores = f"F1 {100 * found.before.f1:.2f} -> {100 * found.after.f1:.2f}"
    heading = "\n# Paste these suggestions at the end of the grammar. They were learned from two thirds of the corpus,"
    checked = f"# and tested on the other third ({found.before.gold:,} entities), where together they give {scores}."
    print_lines([heading, checked, found.text.rstrip("\n")])
    return 0
