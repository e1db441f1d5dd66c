"""`rulenerc check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from rulenerc.cli.options.corpus import add_read_options, read_options_from
from rulenerc.compiler.load import find_grammar
from rulenerc.formats.stream import read_corpus
from rulenerc.workbench.check import check_grammar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("grammar", metavar="GRAMMAR")
    parser.add_argument("corpus", metavar="CORPUS", nargs="?", help="also look for values and rules that it never has")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    path = find_grammar(arguments.grammar)
    tokens = read_corpus(arguments.corpus, read_options_from(arguments)).tokens if arguments.corpus else None
    problems = check_grammar(path, tokens=tokens)
    for problem in problems:
        print(problem)
    errors = sum(problem.severity == "error" for problem in problems)
    counts = [
        f"{count} {kind}{'s' * (count != 1)}"
        for count, kind in ((errors, "error"), (len(problems) - errors, "warning"))
    ]
    print(f"{arguments.grammar}: {', '.join(counts)}")
    return int(bool(problems if arguments.strict else errors))
