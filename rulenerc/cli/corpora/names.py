"""`rulenerc names` lists the distinct names in corpora, each with its variants."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from rulenerc.cli.options.corpus import add_corpora, add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option
from rulenerc.cli.progress import progress_line
from rulenerc.diagnostics import Location, error

DESCRIPTION = """\
Make an index of names. Each name is listed once, in its dictionary form, with
its inflected and short forms and their counts."""
EXAMPLES = """\
# Index the names in an English text, as a web page
rulenerc names news.txt --grammar en -o index.html
# Index the names that are already annotated in a corpus
rulenerc names dev.conllu --language en"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_corpora(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("-g", "--grammar", help="find the names with this grammar (default: use the corpus's own entities)")
    add("--language", metavar="CODE", help="without a grammar: group inflected forms as in this language, such as fi")
    parser.add_argument(
        "-o", "--output", type=lambda path: None if path == "-" else path, metavar="FILE",
        help="the .csv, .tsv, .html, .json or .txt file to write (default: text on standard output)",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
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
        cause = "--json cannot write" if arguments.json else "an index of names cannot be written as"
        raise error(f"{cause} a {suffix} file", Location(path), "use a .csv, .tsv, .html, .json or .txt file")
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
        if suffix == ".csv":
            stream.write(BOM_UTF8)  # Without it, Excel reads the file in a legacy encoding.
        stream.writelines(part.encode(errors="replace") for part in printer(names))
    return 0
