"""How to read a corpus, and the formats that there are. Light enough for `--help` to import."""

from __future__ import annotations

from typing import NamedTuple

DEFAULT_KEY = "NER"
STANDARD_INPUT = "-"
# Each format's module in this package.
READERS = {
    "conllu": "conllu", "conllx": "conllu", "conllup": "columns", "columns": "columns", "jsonl": "jsonl",
    "cg3": "cg3", "apertium": "apertium", "inline": "inline", "brat": "brat", "docbin": "docbin",
    "text": "text", "lines": "text",
}  # fmt: skip
WRITERS = {
    "conllu": "column_writers", "conllup": "column_writers", "columns": "column_writers",
    "iob1": "column_writers", "iob2": "column_writers", "bioes": "column_writers", "jsonl": "jsonl",
    "cg3": "cg3", "apertium": "apertium", "inline": "inline", "brat": "brat", "docbin": "docbin", "text": "text",
    "tsv": "table", "csv": "table", "entities-jsonl": "table", "html": "page",
}  # fmt: skip


class Reading(NamedTuple):
    """What is None is recognized from the file's content."""

    key: str = DEFAULT_KEY  # the MISC key or column under which entities are written
    threads: int | None = None
    gold_key: str | None = None  # that from which the corpus's own entities are read
    format: str | None = None
    encoding: str = "utf-8"
    tagset: str | None = None
    fields: tuple[str, ...] | None = None  # the names of a column file's columns
    tagger: str | None = None
    split_at_entities: bool = False  # in untokenized text, let no token cross the edge of a marked entity
