"""The options that every command which reads a corpus shares."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from rulenerc.cli.options.force import add_force_option
from rulenerc.formats.options import DEFAULT_KEY, STANDARD_INPUT, ReadOptions
from rulenerc.formats.registry import FORMATS

_READABLE = [name for name, format in FORMATS.items() if format.reader]
_WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def add_read_options(parser: ArgumentParser, writes: bool = False, labels_option: str = "--labels") -> None:
    """Add the options for reading. `--key` says where entities go if the command `writes`, and else where they are.

    A command that has `--labels` for another purpose gives this one another name.
    """
    group = parser.add_argument_group("reading corpora")
    add = group.add_argument
    add("--from", dest="input_format", type=str.lower, choices=_READABLE, metavar="FORMAT",
        help=f"one of {', '.join(_READABLE)} (default: recognized by content)")  # fmt: skip
    add("--encoding", type=_encoding, default="utf-8", help="of the input, such as latin-1 (default: utf-8)")
    if writes:
        add("--key", type=_key, default=DEFAULT_KEY,
            help="the MISC key, column or layer for the entities (default: NER, or the tag column)")  # fmt: skip
    add(*(() if writes else ("--key",)), "--gold-key", dest="gold_key", metavar="KEY",
        help="the MISC key, layer or column (name or number) of the gold entities (default: found)")  # fmt: skip
    add("--fields", type=lambda names: tuple(re.split(r"[,\s]+", names.strip())), metavar="NAMES",
        help="a column file's columns, such as form,xpos,_,ner (default: recognized)")  # fmt: skip
    add(labels_option, dest="tag_names", type=_labels, metavar="NAMES",
        help="the tags that 0, 1... stand for: O,B-PER,I-PER, or a file (default: by metadata)")  # fmt: skip
    add("--text-key", metavar="KEY", help="the key or column of the text in JSON, CSV or Parquet (default: found)")
    add("--tagset", metavar="MAP", help="ixa, apertium, penn, a YAML file, or none (default: recognized)")
    add("--tagger", metavar="TOOL:MODEL", help="udpipe:FILE, spacy:NAME or stanza:LANGUAGE, to tag the words first")
    add("--threads", type=_threads, metavar="N", help="how many to use (default: one a core, up to 4)")


def add_corpora(parser: ArgumentParser) -> None:
    """Add the files and folders to be read."""
    parser.add_argument(
        "corpora",
        metavar="CORPUS",
        nargs="*",
        default=[STANDARD_INPUT],
        help="a file or folder (default: standard input)",
    )


def add_writing_options(parser: ArgumentParser) -> None:
    """Add the options for the output and its format."""
    parser.add_argument(
        "-o", "--output", type=lambda path: None if path == "-" else path, metavar="PATH",
        help="a file, or a folder/ (default: standard output)",
    )  # fmt: skip
    parser.add_argument(
        "--to", type=str.lower, choices=_WRITABLE, metavar="FORMAT",
        help=f"one of {', '.join(_WRITABLE)} (default: by the output's suffix, else as the input)",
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
        raise ArgumentTypeError(f"no encoding is named {name!r}; try latin-1, cp1252 or utf-16") from None
    return name


def _key(name: str) -> str:
    if not re.fullmatch(r"[\w:-]+", name):
        raise ArgumentTypeError("a key is made of letters, digits, '_', '-' and ':'")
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
