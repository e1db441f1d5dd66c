"""What a compiled program says of its lexicons and memories.

It stands apart from the code that loads and matches them, which a grammar without any need not import.
"""

from collections.abc import Sequence
from enum import StrEnum

from rulenerc.diagnostics import Location
from rulenerc.tuples import NamedTuple

UNTYPED = ""  # the label of an entry without a type
USUAL_LABEL = r"(?:PER(?:SON)?|LOC(?:ATION)?|ORG(?:ANI[SZ]ATION)?|MISC|GPE)"  # a regex


class LexiconDeclaration(NamedTuple):
    """A lexicon as a grammar declares it, with its paths resolved."""

    name: str
    paths: Sequence[str]
    entries: Sequence[str]
    by: str | None
    ignore_case: bool
    at: Location
    ignore_accents: bool = False


class MemoryPart(StrEnum):
    """The part of each name that a memory keeps, in the grammar's words."""

    NAMES = "names"
    FIRST_WORDS = "first words"
    LAST_WORDS = "last words"
    ACRONYMS = "acronyms"
