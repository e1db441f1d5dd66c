"""The comments and blank lines of a source file, which the syntax tree lacks and the printer must keep."""

from typing import NamedTuple


class TriviaLine(NamedTuple):
    """A comment of the source, or a blank line if `text` is empty."""

    line: int
    text: str
    own_line: bool  # whether the line has no code


class Trivia(NamedTuple):
    """The comments and blank lines of a source, and its lines, for statements that have comments inside."""

    items: tuple[TriviaLine, ...] = ()
    source_lines: tuple[str, ...] = ()
