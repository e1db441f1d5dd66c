"""`rulenerc compile`: turn a model learned in another tool into a grammar."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from rulenerc.cli.options.corpus import add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option
from rulenerc.cli.options.table import TABLE_OPTIONS, add_table_options
from rulenerc.shell import command_line

if TYPE_CHECKING:
    from rulenerc.corpus.columns import Tokens

_CORPUS_LABELS = "--corpus-labels"  # since `--labels` names the model's labels
_FILE_OPTIONS = ("schema", "labels", "columns")
_RECORDED_OPTIONS = (*_FILE_OPTIONS, *TABLE_OPTIONS, "reject", "as", "output")
DESCRIPTION = """\
Convert a model that was trained in another tool to a grammar that makes the
same predictions. Train the model on a table from 'rulenerc features'."""
EXAMPLES = """\
# Convert a decision tree that Weka printed, and draw it
rulenerc compile tree.txt --schema train.arff -o tree.grammar --draw tree.svg"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("model", metavar="MODEL",
        help="a model from Weka, C4.5, C5.0, scikit-learn, LightGBM or CRFsuite, or IF-THEN rules as text")  # fmt: skip
    add("-o", "--output", metavar="FILE", help="the grammar to write (default: standard output)")
    add("--as", type=str.lower, choices=("tree", "rules"),
        help="write a tree as nested branches or as a flat list of rules (default: tree)")  # fmt: skip
    add("--draw", metavar="FILE", help="also draw the tree in this SVG file")
    add("--verify", nargs=2, metavar=("PREDICTIONS", "CORPUS"),
        help="check that on CORPUS the grammar agrees with the tool's PREDICTIONS, "
        "a file with one per line")  # fmt: skip
    add_force_option(parser)
    add = parser.add_argument_group("reading the model").add_argument
    add("--schema", metavar="FILE", help="the training table or its header, in ARFF, .names, CSV or CRFsuite format")
    add("--labels", metavar="FILE", help="if the model's labels are numbers, a file with their names, one per line")
    add("--columns", metavar="FILE", help="a YAML file that maps the model's column names to attributes and positions")
    add("--reject", metavar="LABEL", help="the label that means 'not an entity' (default: O, non-NE or none)")
    add("--inexact-ties", action="store_true",
        help="accept Weka's Bagging with unknown values, although the grammar may break ties differently")  # fmt: skip
    add_table_options(parser, outside=("out", "unknown", "other"))
    add_read_options(parser, labels_option=_CORPUS_LABELS)


def run(arguments: Namespace) -> int:
    """Compile the model, and return 1 if `--verify` finds a difference."""
    from rulenerc.diagnostics import Diagnostic, Location
    from rulenerc.files import write_text
    from rulenerc.generated import with_checksum
    from rulenerc.importers.compiling import compile_file
    from rulenerc.models.draw import draw

    given = vars(arguments)
    named = [given[name] for name in ("model", *_FILE_OPTIONS, "over", "lexicons")]
    inputs = [path for path in (*named, *(arguments.verify or ())) if path]
    _check_outputs(arguments, inputs)
    compiled = compile_file(
        arguments.model,
        **{name: given[name] for name in (*_FILE_OPTIONS, *TABLE_OPTIONS, "reject", "inexact_ties")},
        as_rules=given["as"] == "rules",
        output=arguments.output or "compiled.grammar",
        command=_command(arguments),
    )
    for warning in compiled.warnings:
        print(Diagnostic(warning, Location(arguments.model), severity="warning"), file=sys.stderr)
    drawing = draw(compiled.grammar) if arguments.draw else ""
    verification = None
    if arguments.verify:
        from rulenerc.importers.verify import verify

        predictions, corpus = arguments.verify
        verification = verify(compiled, predictions, _verified_tokens(corpus, arguments))
    if arguments.output:
        compiled.save(force=arguments.force)
    elif verification is None:
        sys.stdout.buffer.write(with_checksum(compiled.text, "compile").encode())
    if drawing:
        write_text(arguments.draw, drawing, [*inputs, *compiled.inputs], arguments.force)
    if verification is None:
        return 0
    print(verification)
    return int(bool(verification.disagreements))


def _verified_tokens(corpus: str, arguments: Namespace) -> Tokens:
    """Return the tokens of the rows that `features` writes for the corpus."""
    from rulenerc.diagnostics import RulenercError
    from rulenerc.features.gold import aligned_sentences, read_gold

    try:
        return aligned_sentences(read_gold(corpus, read_options_from(arguments)))
    except RulenercError as raised:
        problem = raised.diagnostics[0]
        raise RulenercError(problem._replace(hint=problem.hint.replace("--labels", _CORPUS_LABELS))) from None


def _check_outputs(arguments: Namespace, inputs: list[str]) -> None:
    from rulenerc.diagnostics import Location, error
    from rulenerc.files import check_folder_exists, is_same_file
    from rulenerc.generated import check_output, check_replaceable

    if arguments.output:
        check_folder_exists(arguments.output)
        check_replaceable(arguments.output, "compile", inputs, arguments.force)
    if arguments.draw:
        check_folder_exists(arguments.draw)
        check_output(arguments.draw, inputs, arguments.force)
        if arguments.output and is_same_file(arguments.draw, arguments.output):
            raise error("the drawing would overwrite the grammar", Location(arguments.draw), "give it another name")


def _command(arguments: Namespace) -> str:
    """Return the command line that the grammar's header records."""
    words = ["rulenerc", "compile", arguments.model]
    for name in _RECORDED_OPTIONS:
        if value := getattr(arguments, name):
            words += [f"--{name}", value if isinstance(value, str) else ",".join(value)]
    if arguments.inexact_ties:
        words.append("--inexact-ties")
    return command_line(words)
