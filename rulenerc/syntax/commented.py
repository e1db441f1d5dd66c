"""Finds the statements of a source file that the printer must not reflow.

A comment annotates the line that it stands on, or the lines below it. So a statement that runs over several
lines and has a comment among them keeps those lines, and only its indentation changes:

    lexicon towns = {
        "Bilbo",  # a port
        "Paris"   # also a person
    }

The syntax tree has no end positions. A statement ends with the last line of code before the next one begins.
"""

from __future__ import annotations

import re
from bisect import bisect_left

from rulenerc.syntax import tree
from rulenerc.syntax.layout import indentation
from rulenerc.syntax.trivia import Trivia

# These nodes are located at a name, which may stand on a later line than their keyword.
_KEYWORDS = {tree.Rule: "rule", tree.Let: "let", tree.Lexicon: "lexicon", tree.ScoreTable: "score"}
_EXAMPLE = re.compile(r"\s*(?:counter)?example\s*")


class CommentedSource:
    """Tells where a source's comments and statements are. Lines count from 1."""

    def __init__(self, trivia: Trivia) -> None:
        self._lines = trivia.source_lines
        self._commented = [item.line for item in trivia.items if item.text]
        self._without_code = {item.line for item in trivia.items if item.own_line}
        self.has_comments, self.end = bool(self._commented), len(self._lines) + 1

    def has_comment(self, first: int, last: int) -> bool:
        """Tell whether any line from `first` to `last` has a comment."""
        return bisect_left(self._commented, first) < bisect_left(self._commented, last + 1)

    def _text_before(self, node: tree.Node) -> str:
        return self._lines[node.at.line - 1][: node.at.column - 1]

    def opens_line(self, node: tree.Node) -> bool:
        """Tell whether the node begins a line, unlike a statement after a colon or an example after its rule."""
        if isinstance(node, tree.Example):
            return _EXAMPLE.fullmatch(self._text_before(node)) is not None
        if isinstance(node, tree.Branch | tree.Verdict | tree.AddWeights):
            return not self._text_before(node).strip()
        return True

    def first_line(self, node: tree.Node) -> int:
        """Return the line on which the node's statement begins."""
        line, text = node.at.line, self._text_before(node)
        while line > 1 and not text.lstrip().startswith(_KEYWORDS.get(type(node), "")):
            line, text = line - 1, self._lines[line - 2]
        return line

    def code_before(self, line: int) -> int:
        """Return the last line of code above that one, or 0."""
        return next((above for above in range(line - 1, 0, -1) if above not in self._without_code), 0)

    def indented(self, first: int, last: int, margin: str) -> list[str]:
        """Return those lines, shifted together so that the first starts at the margin."""
        lines, old = self._lines[first - 1 : last], indentation(self._lines[first - 1])
        return [(margin + " " * (indentation(line) - old) + line.strip()).rstrip() for line in lines]
