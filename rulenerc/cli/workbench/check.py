"""`rulenerc check` lists a grammar's errors and warnings."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from rulenerc.cli.options.corpus import add_read_options, read_options_from
from rulenerc.compiler.load import find_grammar
from rulenerc.workbench.check import check_grammar, check_on_corpus


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammar", metavar="GRAMMAR")
    parser.add_argument("corpus", metavar="CORPUS", nargs="?", help="also look for values and rules that it never has")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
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
