"""`rulenerc features`: write a training table for Weka, C5.0, scikit-learn, LightGBM or CRFsuite."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from rulenerc.cli.options.corpus import GOLD_HELP, add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option
from rulenerc.cli.options.table import TABLE_OPTIONS, add_table_options, names

_FORMATS = ("arff", "c45", "csv", "crfsuite")
DESCRIPTION = """\
Write a table of features and labels from an annotated corpus, to train a
model in Weka, C5.0, scikit-learn, LightGBM or CRFsuite. Then 'rulenerc
compile' converts the model to a grammar."""
EXAMPLES = """\
# Write a training table for Weka
rulenerc features train.conllu -o train.arff
# Write a test table with the same columns and values
rulenerc features dev.conllu --schema train.arff -o dev.arff"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help=GOLD_HELP)
    add("-o", "--output", metavar="FILE", help="the table to write (default: standard output)")
    add("--format", "--to", type=str.lower, choices=_FORMATS, metavar="FORMAT",
        help=f"the table format: {', '.join(_FORMATS)} (default: "
        "from the output's file extension, or arff)")  # fmt: skip
    add_force_option(parser)
    add = parser.add_argument_group("choosing the columns and values").add_argument
    add("--schema", metavar="FILE", help="use the columns, values and options of this earlier table")
    add("--attributes", type=names, metavar="NAMES",
        help="the token attributes to write (default: upos, Case, capitalized, allcaps, length, "
        "lemma, suffix3)")  # fmt: skip
    add("--window", type=int, choices=range(11), metavar="N", help="use N tokens of context on each side (default: 2)")
    add("--words", type=int, choices=range(1, 11), metavar="N",
        help="use the first N words of a span, and its last word (default: 3)")  # fmt: skip
    add(
        "--min-count",
        type=int,
        metavar="N",
        help="write values that occur fewer than N times as __other__ (default: 1)",
    )
    add("--one-label", "--untyped", dest="untyped", action="store_const", const=True,
        help="give every entity the label NE, to learn only the boundaries")  # fmt: skip
    add_table_options(parser, outside=("out", "unknown"))
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Write the table, and print any notes on it."""
    from pathlib import Path

    from rulenerc.features.export.writer import TableFiles, write_table
    from rulenerc.features.gold import aligned_sentences, read_gold
    from rulenerc.features.labelled_table import extract, preset_features, schema_features
    from rulenerc.features.options import TableOptions, resolve_options
    from rulenerc.features.presets import PRESETS, Preset
    from rulenerc.features.schema import read_schema

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    schema = read_schema(Path(arguments.schema)) if arguments.schema else None
    stated = TableOptions(**{name: given.get(name) for name in (*TABLE_OPTIONS, "untyped", "min_count")})
    options = resolve_options(stated, schema.record if schema else None)
    scope = options.scope()
    inputs = [path for path in (arguments.corpus, arguments.schema, options.over, options.lexicons) if path]
    files = TableFiles.of(arguments.output, arguments.format, inputs, arguments.force)
    shape: dict[str, Any] = {name: given[name] for name in ("attributes", "window", "words") if name in given}
    if schema:
        features = schema_features(schema, scope, shape)
    else:
        features = preset_features(PRESETS.get(arguments.preset, Preset())._replace(**shape), scope)
    tokens = aligned_sentences(read_gold(arguments.corpus, read_options_from(arguments)))
    table = extract(tokens, features, scope, labelled=not options.untyped)
    write_table(table, files, options, schema)
    for note in table.notes:
        print(note, file=sys.stderr)
    return 0
