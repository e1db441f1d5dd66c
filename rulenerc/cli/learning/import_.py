"""`rulenerc import`: translate spaCy's patterns or a GATE gazetteer."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from rulenerc.cli.options.force import add_force_option
from rulenerc.diagnostics import Diagnostic, error
from rulenerc.generated import check_replaceable, with_checksum, write_generated
from rulenerc.importers.rules.gate import GRAMMAR_FILE, import_gazetteer
from rulenerc.importers.rules.spacy_patterns import import_patterns
from rulenerc.syntax.printer import print_grammar
from rulenerc.syntax.tree import Policy

_COMMAND = "import"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("source", metavar="SOURCE", type=Path, help="spaCy patterns as JSON or JSON Lines; GATE's lists.def or a .lst")
    add("-o", "--output", metavar="PATH", type=Path, help="a grammar (default: standard output); for GATE, a folder")
    add(
        "--policy",
        choices=get_args(Policy),
        help="default: widest, as the EntityRuler; all for a Matcher; give all for a SpanRuler",
    )
    add("--language", default="en", help="of spaCy's LIKE_NUM and NORM (default: en)")
    add("--separator", help="what stands before each feature in a GATE list (default: recognized)")
    add_force_option(parser)


def run(arguments: Namespace) -> int:
    """Write the grammar, and print what could not be translated."""
    is_gate = arguments.source.is_dir() or arguments.source.suffix.lower() in (".def", ".lst")
    for problem in _gate(arguments) if is_gate else _spacy(arguments):
        print(problem, file=sys.stderr)
    return 0


def _spacy(arguments: Namespace) -> list[Diagnostic]:
    if arguments.output:
        check_replaceable(arguments.output, _COMMAND, [arguments.source], arguments.force)
    grammar, problems = import_patterns(arguments.source, arguments.policy, arguments.language)
    if arguments.output:
        write_generated({arguments.output: print_grammar(grammar)}, _COMMAND, [arguments.source], arguments.force)
    else:
        sys.stdout.buffer.write(with_checksum(print_grammar(grammar), _COMMAND).encode())
    return problems


def _gate(arguments: Namespace) -> list[Diagnostic]:
    if arguments.output is None:
        raise error("a gazetteer becomes several files", hint="name a folder for them: -o lexicons")
    files, sources, problems = import_gazetteer(arguments.source, arguments.separator)
    arguments.output.mkdir(parents=True, exist_ok=True)
    write_generated({arguments.output / name: text for name, text in files.items()}, _COMMAND, sources, arguments.force)
    return [*problems, Diagnostic(f"wrote {arguments.output / GRAMMAR_FILE} and its lexicons", severity="note")]
