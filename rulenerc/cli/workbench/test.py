"""`rulenerc test` runs the examples in grammars."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.cli.options.corpus import GRAMMAR_HELP

DESCRIPTION = """\
Run the 'example' and 'counterexample' lines of a grammar, and report those
that fail. The exit status is 1 if any of them fails."""
EXAMPLES = """\
# Test a grammar after you edit it
rulenerc test names.grammar"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("grammars", metavar="GRAMMAR", nargs="+", help=GRAMMAR_HELP)


def run(arguments: Namespace) -> int:
    """Test every grammar, and return 1 if any fails."""
    return max([_test(name) for name in arguments.grammars])


def _test(name: str) -> int:
    from rulenerc.compiler.load import find_grammar
    from rulenerc.diagnostics import RulenercError
    from rulenerc.evaluate.examples import run_examples
    from rulenerc.files import read_text
    from rulenerc.recognizer import Recognizer

    try:
        path = find_grammar(name)
        checked = run_examples(Recognizer.load(path), read_text(path), str(path))
    except RulenercError as raised:  # the other grammars are still worth testing
        print(raised, file=sys.stderr)
        return 1
    failures = [example.failure for example in checked if example.failure]
    for failure in failures:
        print(failure)
    print(
        f"{name}: {len(checked) - len(failures)} of {len(checked)} examples pass" if checked else f"{name}: no examples"
    )
    return int(bool(failures))
