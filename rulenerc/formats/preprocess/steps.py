"""The steps between a parser's content and the columns that a grammar tests: coding, the tagset and the tagger.

Each step takes a function that reads a column by its name, and returns another. Only the tagger does its work at once.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from rulenerc.corpus.columns import EMPTY, Column, owners
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import concat_rows, spelled, translated
from rulenerc.formats.options import TAGGER_COLUMNS
from rulenerc.formats.preprocess.tagset import Analysis, Tagset, check_coverage
from rulenerc.formats.reader import Content, CorpusFile
from rulenerc.native.interner import Ranges

ReadColumn = Callable[[str], Column]
SYNTAX_COLUMNS = ("head", "deprel")


def file_columns(content: Content, chunk: Chunk) -> ReadColumn:
    """Return the columns as the file has them. One that it lacks is empty."""

    def read(name: str) -> Column:
        if (column := content.column(name)) is not None:
            return column
        if (values := content.field(name)) is not None:
            return chunk.coded(name, values)
        rows = (content.readings.bounds if content.readings else content.sentences)[-1]
        return Column.empty(int(rows), chunk.vocabularies[name])

    return read


def with_tagset(read_column: ReadColumn, content: Content, chunk: Chunk, source: CorpusFile) -> ReadColumn:
    """Return the columns with UPOS and FEATS mapped from the file's own tags."""
    tagset = source.tagset or Tagset()

    @cache
    def own_tags() -> Column:
        if content.readings:
            return content.readings.tags()
        fields = [field for name in ("upos", "xpos", "feats") if (field := content.field(name)) is not None]
        parts = (part for field in fields or [spelled(read_column("xpos"))] for part in (field, "|"))
        return chunk.coded("own tags", concat_rows(*parts))

    analysis = content.readings.analysis if content.readings else _split_tags

    def read(name: str) -> Column:
        if name not in ("upos", "feats"):
            return read_column(name)
        mapped = tagset.upos if name == "upos" else tagset.feats
        column = translated(
            own_tags(), chunk.vocabularies[name], (name, tagset.name), lambda own: mapped(analysis(own))
        )
        if name == "upos" and not content.readings:
            check_coverage(tagset, own_tags(), column, content.sentences, source.path)
        return column

    return read


def with_tagger(read_column: ReadColumn, content: Content, chunk: Chunk, tagger: str) -> ReadColumn:
    """Run the tagger over the forms, and return the columns with its analyses in place of the file's."""
    from rulenerc.formats.preprocess.taggers import load_tagger

    rows = content.readings.bounds if content.readings else np.arange(content.sentences[-1] + 1, dtype=np.int32)
    forms = read_column("form").at(rows[:-1]).texts()
    words = load_tagger(tagger).tag([forms[start:end] for start, end in pairwise(content.sentences.tolist())])
    tagged = {name: chunk.coded(name, Ranges.of_texts(words[name]).at(owners(rows))) for name in TAGGER_COLUMNS}
    return lambda name: tagged[name] if name in tagged else read_column(name)


def with_parser(read_column: ReadColumn, content: Content, chunk: Chunk, tagger: str) -> ReadColumn:
    """Return the columns with HEAD and DEPREL from the tagger's parser, unless the file has a parse of its own.

    Parsing is slow, so it waits until one of the two is read.
    """

    @cache
    def parsed() -> dict[str, Column]:
        from rulenerc.formats.preprocess.taggers import load_tagger

        if set(read_column("head").factorized()[1]) != {EMPTY}:
            return {}
        rows = content.readings.bounds if content.readings else np.arange(content.sentences[-1] + 1, dtype=np.int32)
        forms = read_column("form").at(rows[:-1]).texts()
        arcs = list(
            load_tagger(tagger).parse([forms[start:end] for start, end in pairwise(content.sentences.tolist())])
        )
        values = {"head": [str(head) for head, _ in arcs], "deprel": [relation or EMPTY for _, relation in arcs]}
        return {name: chunk.coded(name, Ranges.of_texts(values[name]).at(owners(rows))) for name in values if arcs}

    return lambda name: parsed()[name] if name in SYNTAX_COLUMNS and name in parsed() else read_column(name)


def _split_tags(joined: str) -> Analysis:
    return [joined.split("|")]
