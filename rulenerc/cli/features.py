"""Write a training table for Weka, C5.0, scikit-learn, LightGBM or CRFsuite."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from rulenerc.cli.corpus_options import add_reading_options, reading_from
from rulenerc.cli.table_options import add_table_options, names, preset_from


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="a tagged corpus; its entities give the labels")
    add("-o", "--output", metavar="FILE", help="its suffix names the format (default: ARFF on standard output)")
    add("--format", "--to", type=str.lower, choices=("arff", "c45", "csv", "crfsuite"), help="default: by the suffix")
    add("--schema", metavar="FILE", help="an earlier table, whose columns and values this one is to have")
    add("--attributes", type=names, metavar="NAMES", help="default: upos,Case,capitalized,allcaps,length,lemma,suffix3")
    add("--window", type=int, choices=range(11), metavar="N", help="tokens on each side (default: 2)")
    add("--words", type=int, choices=range(1, 11), metavar="N", help="words of a span, besides its last (default: 3)")
    add("--min-count", type=int, default=1, metavar="N", help="write rarer values as __other__ (default: 1)")
    add("--untyped", action="store_true", help="label every entity NE, to learn boundaries alone")
    add_table_options(parser, outside=("out", "unknown"))
    add_reading_options(parser)


def run(arguments: Namespace) -> int:
    from pathlib import Path

    from rulenerc.formats.stream import read_corpus
    from rulenerc.importers.features import extract, preset_columns, schema_columns
    from rulenerc.importers.schema import read_schema
    from rulenerc.importers.scope import Scope
    from rulenerc.importers.table_writer import format_for, write_table

    format_name = format_for(arguments.output, arguments.format)
    preset = preset_from(arguments)
    scope = Scope.of(preset.over, preset.lexicons, arguments.language, arguments.features)
    schema = read_schema(Path(arguments.schema)) if arguments.schema else None
    columns = schema_columns(schema, scope) if schema else preset_columns(preset, scope)
    tokens = read_corpus(arguments.corpus, reading_from(arguments)).tokens
    table = extract(tokens, columns, scope, typed=not arguments.untyped)
    inputs = [path for path in (arguments.corpus, arguments.schema, preset.over, preset.lexicons) if path]
    write_table(table, arguments.output, format_name, schema, arguments.min_count, preset.outside == "unknown", inputs)
    for note in table.notes:
        print(note, file=sys.stderr)
    return 0
