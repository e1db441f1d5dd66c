"""What a source file holds besides its syntax tree, and the printer needs to keep its comments."""

from typing import NamedTuple


class Remark(NamedTuple):
    """A comment of the source, or a blank line if `text` is empty."""

    line: int
    text: str
    own_line: bool


class Remarks(NamedTuple):
    """The comments and blank lines of a source, and its lines, for statements that have comments inside."""

    found: tuple[Remark, ...] = ()
    source_lines: tuple[str, ...] = ()
