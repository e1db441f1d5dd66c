"""Saves a corpus whose entities a user has edited, leaving every other entity as it was written."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.language import Language
from rulenerc.diagnostics import Location, error
from rulenerc.files import is_read_only
from rulenerc.formats.output import losses
from rulenerc.formats.output.destinations import output_format
from rulenerc.formats.output.sink import Conversion, Retagging, Sink
from rulenerc.formats.parsed import Corpus, align
from rulenerc.formats.reader import RetagOptions
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.writer import WriteOptions


def saved_path(corpus: Corpus) -> str:
    """Return the file that holds the corpus's entities, which for brat is the `.ann` file."""
    format = FORMATS[corpus.source.format]
    return (
        str(Path(corpus.path).with_suffix(format.suffix)) if format.companion and not corpus.is_folder else corpus.path
    )


def can_save_in_place(corpus: Corpus) -> bool:
    """Tell whether the corpus is one writable file in a format that holds entities."""
    path = saved_path(corpus)
    return os.path.isfile(path) and not corpus.source.is_raw_text and not is_read_only(path)


def save_annotation(
    corpus: Corpus, entities: Annotation, target: str | Path | BinaryIO, check: Callable[[], None] | None = None
) -> None:
    """Write the corpus with these entities, which are an edited copy of its own.

    A path gets the format of its suffix, or else the corpus's own, and a stream gets CoNLL-U. A folder is always
    converted. `check` is called just before a file is replaced, and may raise. Entities that the corpus's own format
    cannot hold are refused, with nothing written.
    """
    source, read_options = corpus.source, corpus.source.read_options
    name = output_format(source, str(target)) if isinstance(target, str | Path) else "conllu"
    key = read_options.gold_key or read_options.key
    stays = name == source.format and not corpus.is_folder
    encoding = (
        read_options.encoding if stays and isinstance(target, str | Path) and not read_options.is_utf8 else "utf-8"
    )
    options = WriteOptions(FORMATS[name], key if stays else read_options.key, Language(), corpus.is_folder)
    with Sink(target, options, encoding=encoding).opened() as sink:
        if stays:
            (block,) = corpus.blocks
            written = Retagging(
                block,
                entities,
                RetagOptions(key, name, block.annotation(), by_user=True, added_tags=sink.added_tags),
                restores_line_ends=True,
            ).run()
            if lost := {what: count for what, count in written.losses.items() if count}:
                hint = "save them in another format, such as CoNLL-U"
                raise error(f"this format cannot store the labels: {losses.listed(lost)}", Location(corpus.path), hint)
            sink.write(block, written)
        else:
            for block, first in zip(corpus.blocks, corpus.first_tokens, strict=True):
                starts = entities.spans.start
                inside = entities.at((starts >= first) & (starts < first + block.tokens.size))
                aligned, own = align(block, Annotation.joined([inside], [-first]))
                sink.write(aligned, Conversion(aligned, own, losses.of_conversion(aligned, own, options.format)))
        if check:
            check()
