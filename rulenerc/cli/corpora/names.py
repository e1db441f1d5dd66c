"""`rulenerc names` lists the distinct names in corpora, each with its variants."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from rulenerc.cli.options.corpus import add_corpora, add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option
from rulenerc.cli.progress import progress_line
from rulenerc.diagnostics import Location, error


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_corpora(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("-g", "--grammar", help="list the names that this grammar finds (default: the corpus's own entities)")
    add("--language", metavar="CODE", help="whose endings gather the inflected forms, such as fi")
    parser.add_argument(
        "-o", "--output", type=lambda path: None if path == "-" else path, metavar="PATH",
        help="a .csv, .tsv, .html, .json or .txt file (default: text on standard output)",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_force_option(parser)
    add_read_options(parser)


def run(arguments: Namespace) -> int:
    """Print or write the index."""
    from rulenerc.files import check_folder_exists, replacing
    from rulenerc.formats.output.destinations import input_files
    from rulenerc.generated import check_output
    from rulenerc.recognizer import Recognizer
    from rulenerc.workbench.names import list_names
    from rulenerc.workbench.names.output import as_csv, as_json, as_page, as_text

    printers: dict[str, Callable[..., Iterator[str]]] = {
        ".csv": as_csv, ".tsv": partial(as_csv, separator="\t"), ".html": as_page, ".htm": as_page, ".json": as_json,
        ".txt": as_text, "": as_text,
    }  # fmt: skip
    path = arguments.output
    suffix = Path(path or "").suffix.lower()
    if suffix not in printers or (arguments.json and suffix not in ("", ".json", ".txt")):
        cause = "JSON does not go in" if arguments.json else "an index of names cannot be written as"
        raise error(f"{cause} a {suffix} file", Location(path), "name a .csv, .tsv, .html, .json or .txt file")
    printer = as_json if arguments.json else printers[suffix]
    recognizer = Recognizer.load(arguments.grammar) if arguments.grammar else None
    inputs = [file for file, _ in input_files(arguments.corpora, None)]
    inputs += [file for file, _ in recognizer.program.files] if recognizer else []
    if path:
        check_folder_exists(path)
        check_output(path, inputs, arguments.force)
    with progress_line() as show:
        names = list_names(
            arguments.corpora, recognizer, arguments.language, read_options_from(arguments), printer is as_page,
            lambda done: show(f"{done:,} tokens"),
        )  # fmt: skip
    with replacing(path, inputs, arguments.force) if path else nullcontext(sys.stdout.buffer) as stream:
        stream.writelines(part.encode(errors="replace") for part in printer(names))
    return 0
