"""The options for reading a corpus. This module is light enough for `--help` to import."""

import codecs
from typing import TYPE_CHECKING

from rulenerc.tuples import NamedTuple

if TYPE_CHECKING:
    from rulenerc.corpus.language import Language

DEFAULT_KEY = "NER"
STANDARD_INPUT = "-"
ENCODING_HINT = "give the file's encoding, as in --encoding latin-1, cp1250 or utf-16"
CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
TAGGER_COLUMNS = ("lemma", "upos", "xpos", "feats")
NO_TAGGER = "none"
REVIEW_SUFFIX = ".review"  # follows a corpus's name, for the record of its reviewed sentences


class ReadOptions(NamedTuple):
    """How to read a corpus. Whatever is None is recognized from the file's content."""

    key: str = DEFAULT_KEY  # the MISC key or column under which entities are written
    threads: int | None = None
    gold_key: str | None = None  # the one from which the corpus's own entities are read
    format: str | None = None
    encoding: str = "utf-8"
    tagset: str | None = None
    fields: tuple[str, ...] | None = None  # the names of a column file's columns
    tagger: str | None = None
    split_at_entities: bool = False  # split tokens and join sentences until each entity is whole tokens of one sentence
    base: str = ""  # the folder that relative paths start from, if not the current one
    force: bool = False  # let the output replace a read-only file, or one that may be the user's own work
    language: "Language | str | None" = None  # whose rules split running text; a string is a code such as "fi"
    labels: tuple[str, ...] | None = None  # the names of tags that a file gives as numbers, from 0 on
    text_key: str | None = None  # the key or column that holds a record's text or tokens
    # For scoring and learning: "gold" leaves out the texts that nobody has annotated. Where two files are compared,
    # "reference" only lists them in `Content.unannotated`, and "predicted" prefers a model's entities to a person's.
    # If a file has a record of review, both "gold" and "reference" list its unread sentences there.
    role: str = ""

    def with_language(self, language: "Language | str | None") -> "ReadOptions":
        """Return these options with a grammar's language, unless they name one of their own."""
        return self if self.language else self._replace(language=language)

    @property
    def is_utf8(self) -> bool:
        """Whether the input needs no decoding."""
        return codecs.lookup(self.encoding).name.startswith("utf-8")

    @property
    def tags_words(self) -> bool:
        """Whether a tagger is to supply lemmas, parts of speech and features."""
        return self.tagger not in (None, NO_TAGGER)


def tool_and_model(tagger: str) -> tuple[str, str]:
    """Split a tagger's name, such as `spacy:en_core_web_sm`. A `.udpipe` file needs no tool, and may be on `C:`."""
    tool, colon, model = tagger.partition(":")
    if tagger.endswith(".udpipe") and (not colon or len(tool) == 1):
        return "udpipe", tagger
    return tool.lower(), model
