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
DESCRIPTION = """\
Convert spaCy patterns or a GATE gazetteer to a grammar. Anything that cannot
be converted is reported."""
EXAMPLES = """\
# Convert the patterns of a spaCy EntityRuler
rulenerc import patterns.jsonl -o patterns.grammar
# Convert a GATE gazetteer to a folder of lexicons and a grammar
rulenerc import gazetteer/lists.def -o lists"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("source", metavar="SOURCE", type=Path,
        help="spaCy patterns in JSON or JSON Lines, or a GATE lists.def or .lst file")  # fmt: skip
    add("-o", "--output", metavar="PATH", type=Path,
        help="for spaCy, the grammar to write (default: standard output); for GATE, the folder to write")  # fmt: skip
    add("--policy", choices=get_args(Policy), metavar="POLICY",
        help=f"spaCy: which matches to keep where they overlap: {', '.join(get_args(Policy))}; use 'all' for a "
        "SpanRuler (default: 'widest' for an EntityRuler, 'all' for a Matcher)")  # fmt: skip
    add("--language", default="en", metavar="CODE", help="spaCy: the language for LIKE_NUM and NORM (default: en)")
    add(
        "--separator", metavar="CHARACTER", help="GATE: the character before each feature in a list (default: detected)"
    )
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
        raise error("a gazetteer is converted to several files", hint="give a folder for them, as in -o lexicons")
    files, sources, problems = import_gazetteer(arguments.source, arguments.separator)
    arguments.output.mkdir(parents=True, exist_ok=True)
    write_generated({arguments.output / name: text for name, text in files.items()}, _COMMAND, sources, arguments.force)
    return [*problems, Diagnostic(f"wrote {arguments.output / GRAMMAR_FILE} and its lexicons", severity="note")]
