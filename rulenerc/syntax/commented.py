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
from rulenerc.syntax.remarks import Remarks

# These nodes are located at a name, which may stand on a later line than their keyword.
_KEYWORDS = {tree.Rule: "rule", tree.Let: "let", tree.Lexicon: "lexicon", tree.ScoreTable: "score"}
_EXAMPLE = re.compile(r"\s*(?:counter)?example\s*")


class CommentedSource:
    """Lines count from 1."""

    def __init__(self, remarks: Remarks) -> None:
        self._lines = remarks.source_lines
        self._commented = [remark.line for remark in remarks.found if remark.text]
        self._without_code = {remark.line for remark in remarks.found if remark.own_line}
        self.has_comments, self.end = bool(self._commented), len(self._lines) + 1

    def has_comment(self, first: int, last: int) -> bool:
        return bisect_left(self._commented, first) < bisect_left(self._commented, last + 1)

    def _text_before(self, node: tree.Node) -> str:
        return self._lines[node.at.line - 1][: node.at.column - 1]

    def opens_line(self, node: tree.Node) -> bool:
        """Whether it begins a line, unlike a statement after a colon or an example after its rule."""
        if isinstance(node, tree.Example):
            return _EXAMPLE.fullmatch(self._text_before(node)) is not None
        if isinstance(node, tree.Branch | tree.Verdict | tree.AddWeights):
            return not self._text_before(node).strip()
        return True

    def first_line(self, node: tree.Node) -> int:
        line, text = node.at.line, self._text_before(node)
        while line > 1 and not text.lstrip().startswith(_KEYWORDS.get(type(node), "")):
            line, text = line - 1, self._lines[line - 2]
        return line

    def code_before(self, line: int) -> int:
        """The last line of code above that one."""
        return next((above for above in range(line - 1, 0, -1) if above not in self._without_code), 0)

    def indented(self, first: int, last: int, margin: str) -> list[str]:
        """Those lines, moved together so that the first starts at the margin."""
        lines, old = self._lines[first - 1 : last], indentation(self._lines[first - 1])
        return [(margin + " " * (indentation(line) - old) + line.strip()).rstrip() for line in lines]
