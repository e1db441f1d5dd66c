"""Score a tagged corpus, or a grammar, against gold entities."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from rulenerc.cli.options.corpus import add_read_options, read_options_from
from rulenerc.diagnostics import NOWHERE, Diagnostic, Location, error
from rulenerc.formats.options import STANDARD_INPUT

if TYPE_CHECKING:
    from rulenerc.corpus.result import Result
    from rulenerc.evaluate.corpora import Labelled


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD", help="a corpus with the right entities")
    add(
        "predicted",
        metavar="PREDICTED",
        nargs="?",
        help="the same corpus as tagged, or a grammar, which may come first",
    )
    add("--grammar", help="a .grammar file or a shipped grammar's name, to run on GOLD")
    add("--phase", help="score that phase's layer, and its rules, in place of the grammar's result")
    add("--predicted-key", metavar="KEY", help="where the predicted tags are (default: found)")
    add("--strict", action="store_true", help="ignore entities with ill-formed tags, such as a stray I-")
    add("--errors", action="store_true", help="also list each error, at its line of GOLD")
    add("--json", action="store_true", help="print JSON in place of tables")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    from rulenerc.evaluate import report
    from rulenerc.evaluate.corpora import read_gold
    from rulenerc.evaluate.evaluation import evaluate, evaluate_grammar
    from rulenerc.recognizer import Recognizer

    corpora, grammar = _inputs(arguments)
    gold = read_gold(corpora[0], read_options_from(arguments), arguments.strict)
    if grammar:
        evaluation = evaluate_grammar(Recognizer.load(grammar), gold.tokens, gold.entities, arguments.phase)
    else:
        evaluation = evaluate(gold.tokens, gold.entities, _read(corpora[1], gold, arguments))
    if arguments.json:
        listed = {"errors": report.mistakes_json(evaluation, gold)} if arguments.errors else {}
        print(json.dumps(report.evaluation_json(evaluation) | listed, indent=2))
    else:
        if arguments.errors and (mistakes := report.mistakes_text(evaluation, gold)):
            print(mistakes, end="\n\n")
        print(report.evaluation_text(evaluation))
    return 0


def _read(path: str, gold: Labelled, arguments: Namespace) -> Result:
    from rulenerc.corpus.result import Result
    from rulenerc.evaluate.corpora import read_predicted

    read_options = read_options_from(arguments)._replace(gold_key=arguments.predicted_key, tagger=None)
    predicted = read_predicted(path, read_options, gold, arguments.strict)
    if not predicted.entities.size:
        hint = "--predicted-key names the MISC key or the column that holds its tags"
        warning = Diagnostic("this corpus has no entities", Location(predicted.path), hint, severity="warning")
        print(warning, file=sys.stderr)
    return Result(predicted.entities)


def _inputs(arguments: Namespace) -> tuple[list[str], str | None]:
    """Two corpora, or one and a grammar."""
    given = [name for name in (arguments.gold, arguments.predicted) if name]
    if arguments.grammar and len(given) == 1:
        return given, arguments.grammar
    corpora = [name for name in given if not _names_grammar(name)]
    if arguments.grammar or len(given) < 2 or not corpora:
        hint = "rulenerc eval GOLD PREDICTED, or rulenerc eval GOLD --grammar GRAMMAR"
        raise error("give a gold corpus, and either a tagged corpus or a grammar", NOWHERE, hint)
    if arguments.phase and len(corpora) == 2:
        raise error("--phase needs a grammar", NOWHERE, "rulenerc eval GOLD GRAMMAR --phase NAME")
    if corpora == [STANDARD_INPUT] * 2:
        raise error("only one of the corpora can come from standard input")
    return corpora, next(filter(_names_grammar, given), None)


def _names_grammar(name: str) -> bool:
    """A shipped grammar's name has no suffix, and is no file here."""
    suffix = os.path.splitext(name)[1].lower()
    return suffix == ".grammar" or not (suffix or name == STANDARD_INPUT or os.path.exists(name))
