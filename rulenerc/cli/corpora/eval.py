"""`rulenerc eval` scores a tagged corpus, or a grammar, against gold entities."""

from __future__ import annotations

import json
import os
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from rulenerc.cli.options.corpus import GOLD_HELP, GRAMMAR_HELP, add_read_options, read_options_from
from rulenerc.diagnostics import NOWHERE, Location, error
from rulenerc.formats.options import STANDARD_INPUT

if TYPE_CHECKING:
    from rulenerc.cli.listing import Spool
    from rulenerc.corpus.result import Origin
    from rulenerc.evaluate.comparison import Comparison

DESCRIPTION = """\
Compare predicted entities with the correct (gold) ones, and print precision,
recall and F1. The predictions come from a grammar or from a tagged copy of
the corpus."""
EXAMPLES = """\
# Score a grammar, and list its errors
rulenerc eval dev.conllu names.grammar --errors
# Score a corpus that is already tagged
rulenerc eval dev.conllu tagged.conllu"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("gold", metavar="GOLD", help=GOLD_HELP)
    add("predicted", metavar="PREDICTED", nargs="?",
        help="the same corpus with predicted entities, or a grammar; a grammar may also come before GOLD")  # fmt: skip
    add("--grammar", help=f"the grammar to run on GOLD, instead of PREDICTED: {GRAMMAR_HELP}")
    add("--phase", metavar="NAME", help="score the result of this phase (default: the grammar's final result)")
    add("--predicted-key", metavar="KEY",
        help="the MISC key, layer or column that contains the entities in PREDICTED (default: detected)")  # fmt: skip
    add("--strict", action="store_true", help="ignore entities with invalid tags, such as I-PER after O in IOB2")
    add("--errors", action="store_true", help="also list each error, with its line number in GOLD")
    add("--json", action="store_true", help="print JSON instead of tables")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Score the corpus, and print the errors and the report."""
    from rulenerc.cli.listing import Spool
    from rulenerc.evaluate import report
    from rulenerc.evaluate.corpora import evaluate_files

    (corpora, grammar), read_options = _inputs(arguments), read_options_from(arguments)
    origins: Sequence[Origin] = ()
    mistakes = Spool()
    describe = report.mistakes_json if arguments.json else report.mistake_lines

    def collect(batch: Comparison, location: Callable[[int], Location]) -> None:
        for item in describe(batch, location, origins):
            mistakes.append(item)

    listener = collect if arguments.errors else None
    if grammar:
        from rulenerc.evaluate.evaluation import evaluate_corpus
        from rulenerc.recognizer import Recognizer

        recognizer = Recognizer.load(grammar)
        origins = recognizer.program.origins
        summary = evaluate_corpus(recognizer, corpora[0], read_options, arguments.phase, arguments.strict, listener)
    else:
        predicted_options = read_options._replace(gold_key=arguments.predicted_key, tagger=None)
        summary = evaluate_files(corpora[0], corpora[1], read_options, predicted_options, arguments.strict, listener)
    if arguments.json:
        _print_json(report.evaluation_json(summary), mistakes if arguments.errors else None)
        return 0
    for line in mistakes:
        print(line)
    if mistakes:
        print()
    print(report.evaluation_text(summary))
    return 0


def _print_json(report: dict[str, Any], mistakes: Spool | None) -> None:
    """Print the report, with the mistakes as its last member. They are not all in memory, so each is encoded alone."""
    if not mistakes:
        print(json.dumps(report if mistakes is None else report | {"errors": []}, indent=2))
        return
    print(json.dumps(report, indent=2).removesuffix("\n}"), ',\n  "errors": [', sep="", end="")
    for number, mistake in enumerate(mistakes):
        print("," if number else "", textwrap.indent(json.dumps(mistake, indent=2), "    "), sep="\n", end="")
    print("\n  ]\n}")


def _inputs(arguments: Namespace) -> tuple[list[str], str | None]:
    """Sort the arguments into two corpora, or into one corpus and a grammar."""
    given = [name for name in (arguments.gold, arguments.predicted) if name]
    if arguments.grammar and len(given) == 1:
        return given, arguments.grammar
    corpora = [name for name in given if not _names_grammar(name)]
    if arguments.grammar or len(given) < 2 or not corpora:
        hint = "run: rulenerc eval GOLD PREDICTED, or rulenerc eval GOLD --grammar GRAMMAR"
        raise error("give a gold corpus, and either a tagged corpus or a grammar", NOWHERE, hint)
    if arguments.phase and len(corpora) == 2:
        raise error("--phase needs a grammar", NOWHERE, "run: rulenerc eval GOLD GRAMMAR --phase NAME")
    if corpora == [STANDARD_INPUT] * 2:
        raise error("only one of the corpora can come from standard input", hint="give the other as a file")
    return corpora, next(filter(_names_grammar, given), None)


def _names_grammar(name: str) -> bool:
    """Tell a grammar from a corpus. A built-in grammar's name has no suffix, and is not an existing file."""
    suffix = os.path.splitext(name)[1].lower()
    return suffix == ".grammar" or not (suffix or name == STANDARD_INPUT or os.path.exists(name))
