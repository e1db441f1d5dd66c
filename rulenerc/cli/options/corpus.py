"""The options that every command which reads a corpus shares."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from rulenerc.cli.options.force import add_force_option
from rulenerc.formats.options import DEFAULT_KEY, STANDARD_INPUT, ReadOptions
from rulenerc.formats.registry import FORMATS

GRAMMAR_HELP = "a .grammar file, or the name of a built-in grammar, such as fi or eu/eihera"
CORPUS_HELP = "a file or folder of plain text, or in a corpus format such as CoNLL-U"
GOLD_HELP = "a corpus in which the correct entities are annotated"
NO_GOLD_HELP = "do not compare with the corpus's own entities; give them to the grammar as @input, as apply does"
_READABLE = [name for name, format in FORMATS.items() if format.reader]
_WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def add_read_options(parser: ArgumentParser, writes: bool = False, labels_option: str = "--labels") -> None:
    """Add the options for reading. `--key` says where entities go if the command `writes`, and else where they are.

    A command that has `--labels` for another purpose gives this one another name.
    """
    add = parser.add_argument_group("reading the corpus").add_argument
    add("--from", dest="input_format", type=str.lower, choices=_READABLE, metavar="FORMAT",
        help=f"the input format: {', '.join(_READABLE)} (default: detected from the content)")  # fmt: skip
    add("--encoding", type=_encoding, default="utf-8", metavar="NAME",
        help="the character encoding of the input, such as latin-1 (default: utf-8)")  # fmt: skip
    if writes:
        add("--key", type=_key, default=DEFAULT_KEY, help="the MISC key, column or layer to write the entities to "
            "(default: NER, or the file's tag column)")  # fmt: skip
    add(*(() if writes else ("--key",)), "--gold-key", dest="gold_key", metavar="KEY",
        help="the MISC key, layer or column (name or number) that contains the corpus's own entities "
        "(default: detected)")  # fmt: skip
    add("--fields", type=lambda names: tuple(re.split(r"[,\s]+", names.strip())), metavar="NAMES",
        help="what each column of a column file contains, such as form,xpos,_,ner (default: detected)")  # fmt: skip
    add(labels_option, dest="tag_names", type=_labels, metavar="TAGS",
        help="if the tags are numbers, the tags that 0, 1, 2... stand for, such as O,B-PER,I-PER, or a file that "
        "lists them (default: from the file's metadata)")  # fmt: skip
    add("--text-key", metavar="KEY",
        help="the key or column that contains the text in JSON, CSV or Parquet (default: detected)")  # fmt: skip
    add("--tagset", metavar="NAME", help="the tagset to convert to Universal Dependencies: ixa, apertium, penn, "
        "a YAML file, or none (default: detected)")  # fmt: skip
    add("--tagger", metavar="TOOL:MODEL", help="first add lemmas, parts of speech and features with udpipe:FILE, "
        "spacy:NAME or stanza:LANGUAGE (default: no tagger)")  # fmt: skip
    add("--threads", type=_threads, metavar="N", help="the number of threads (default: one per CPU core, at most 4)")


def add_corpora(parser: ArgumentParser) -> None:
    """Add the files and folders to be read."""
    parser.add_argument(
        "corpora",
        metavar="CORPUS",
        nargs="*",
        default=[STANDARD_INPUT],
        help=f"{CORPUS_HELP} (default: standard input)",
    )


def add_writing_options(parser: ArgumentParser) -> None:
    """Add the options for the output and its format."""
    parser.add_argument(
        "-o", "--output", type=lambda path: None if path == "-" else path, metavar="PATH",
        help="the file to write, or a folder if PATH ends with / (default: standard output)",
    )  # fmt: skip
    parser.add_argument(
        "--to", type=str.lower, choices=_WRITABLE, metavar="FORMAT",
        help=f"the output format: {', '.join(_WRITABLE)} (default: from the output's file extension, otherwise the "
        "input format)",
    )  # fmt: skip
    add_force_option(parser)


def read_options_from(arguments: Namespace) -> ReadOptions:
    """Return what the parsed arguments say about reading."""
    return ReadOptions(
        key=getattr(arguments, "key", DEFAULT_KEY),
        threads=arguments.threads,
        gold_key=arguments.gold_key,
        format=arguments.input_format,
        encoding=arguments.encoding,
        tagset=arguments.tagset,
        fields=arguments.fields,
        tagger=arguments.tagger,
        language=getattr(arguments, "language", None) or None,
        labels=getattr(arguments, "tag_names", None),
        text_key=arguments.text_key,
        force=getattr(arguments, "force", False),
    )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"unknown encoding {name!r}; try latin-1, cp1252 or utf-16") from None
    return name


def _key(name: str) -> str:
    if not re.fullmatch(r"[\w:-]+", name):
        raise ArgumentTypeError("a key can contain only letters, digits, '_', '-' and ':'")
    return name


def _labels(given: str) -> tuple[str, ...]:
    from rulenerc.formats.records.labels import parse_labels

    try:
        return parse_labels(given)
    except ValueError as failure:
        raise ArgumentTypeError(str(failure)) from None


def _threads(number: str) -> int:
    if not number.isdecimal() or not 1 <= int(number) <= 256:
        raise ArgumentTypeError("expected a number from 1 to 256")
    return int(number)
