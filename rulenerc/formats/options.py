"""How to read a corpus, and the formats that there are. Light enough for `--help` to import."""

from __future__ import annotations

import codecs
from typing import NamedTuple

DEFAULT_KEY = "NER"
STANDARD_INPUT = "-"
ENCODING_HINT = "name the file's encoding, as in --encoding latin-1, cp1250 or utf-16"
CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
RAW_TEXT = ("text", "lines")
UNTOKENIZED = (*RAW_TEXT, "inline", "brat")
NO_TAGGER = "none"
# Each format's module in this package.
READERS = {
    "conllu": "tabular.conllu",
    "conllx": "tabular.conllu",
    "conllup": "tabular.columns",
    "columns": "tabular.columns",
    "jsonl": "jsonl",
    "cg3": "cohorts.cg3",
    "apertium": "cohorts.apertium",
    "inline": "text.inline",
    "brat": "text.brat",
    "docbin": "docbin",
    "text": "text.raw",
    "lines": "text.raw",
}
WRITERS = {
    "conllu": "tabular.writers",
    "conllx": "tabular.writers",
    "conllup": "tabular.writers",
    "columns": "tabular.writers",
    "iob1": "tabular.writers",
    "iob2": "tabular.writers",
    "bioes": "tabular.writers",
    "jsonl": "jsonl",
    "cg3": "cohorts.cg3",
    "apertium": "cohorts.apertium",
    "inline": "text.inline",
    "brat": "text.brat",
    "docbin": "docbin",
    "text": "text.raw",
    "tsv": "reports.table",
    "csv": "reports.table",
    "entities-jsonl": "reports.table",
    "html": "reports.page",
}


class ReadOptions(NamedTuple):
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
    base: str = ""  # the folder that relative paths start from, if not the current one
    force: bool = False  # let the output replace a read-only file, or one that may be the user's own work

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name.startswith("utf-8")

    @property
    def tags_words(self) -> bool:
        return self.tagger not in (None, NO_TAGGER)
