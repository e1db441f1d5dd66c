"""`rulenerc check` lists a grammar's errors and warnings."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from rulenerc.cli.options.corpus import CORPUS_HELP, GRAMMAR_HELP, add_read_options, read_options_from
from rulenerc.compiler.load import find_grammar
from rulenerc.workbench.check import check_grammar, check_on_corpus

DESCRIPTION = """\
Find errors and likely mistakes in a grammar and its lexicons. With a corpus,
also report rules that never match and values that never occur."""
EXAMPLES = """\
# Check a grammar
rulenerc check names.grammar
# Also check it against a corpus
rulenerc check names.grammar dev.conllu"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammar", metavar="GRAMMAR", help=GRAMMAR_HELP)
    parser.add_argument("corpus", metavar="CORPUS", nargs="?", help=f"{CORPUS_HELP} (default: check only the grammar)")
    parser.add_argument("--strict", action="store_true", help="exit with status 1 on warnings too, not only on errors")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Print the grammar's problems and their number."""
    path = find_grammar(arguments.grammar)
    if arguments.corpus:
        problems = check_on_corpus(path, arguments.corpus, read_options_from(arguments))
    else:
        problems = check_grammar(path)
    for problem in problems:
        print(problem, file=sys.stderr if problem.severity == "note" else sys.stdout)
    counts = Counter(problem.severity for problem in problems)
    errors, warnings = counts["error"], counts["warning"]
    print(f"{arguments.grammar}: {_counted(errors, 'error')}, {_counted(warnings, 'warning')}")
    return 1 if errors or (warnings and arguments.strict) else 0


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
