"""Draws a grammar's decisions as an SVG tree that grows to the right, with a row for each branch."""

from __future__ import annotations

import colorsys
import textwrap
from collections.abc import Iterable
from html import escape

from rulenerc.diagnostics import error
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_test
from rulenerc.syntax.literals import quote_if_needed

MAX_ROWS = 20_000
# In pixels, for a 12px monospace font.
_ROW_HEIGHT, _LINE_HEIGHT, _INDENT, _CHAR_WIDTH, _PADDING = 28, 16, 30, 7.3, 8
_WRAP_COLUMNS = 80


def draw(grammar: tree.Grammar) -> str:
    """Return the SVG text for a grammar of trees or rule sets. Tables of weights cannot be drawn."""
    canvas = _Canvas()
    for phase in grammar.declarations:
        if isinstance(phase, tree.Phase):
            canvas.statements(phase.body, canvas.row(None, f"phase {phase.name}", ""))
    if len(canvas.shapes) == 1 or canvas.has_tables:
        raise error("only trees and rule sets can be drawn, and this model consists of weights", hint="remove --draw")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{canvas.width + _PADDING:.0f}" height="{canvas.height}" '
        'font-family="monospace" font-size="12">\n<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(canvas.shapes)
        + "\n</svg>\n"
    )


class _Canvas:
    def __init__(self) -> None:
        self.shapes: list[str] = []
        self.width, self.height = 0.0, _PADDING
        self.has_tables = False
        self._colours: dict[str, str] = {}

    def statements(self, body: Iterable[tree.PhaseItem], parent: tuple[int, int]) -> None:
        for item in body:
            self.has_tables |= isinstance(item, tree.ScoreTable)
            if isinstance(item, tree.Verdict | tree.AddWeights):
                self.row(parent, "always", item)
            elif isinstance(item, tree.If):
                for number, branch in enumerate(item.branches):
                    self._branch(branch, "elif" if number else "if", parent)

    def _branch(self, branch: tree.Branch, keyword: str, parent: tuple[int, int]) -> None:
        text = f"{keyword} {print_test(branch.condition)}" if branch.condition else "else"
        first = branch.body[0]
        if len(branch.body) == 1 and isinstance(first, tree.Verdict | tree.AddWeights):
            self.row(parent, text, first)
        else:
            self.statements(branch.body, self.row(parent, text, ""))

    def row(
        self, parent: tuple[int, int] | None, text: str, leaf: tree.Verdict | tree.AddWeights | str
    ) -> tuple[int, int]:
        """Draw a branch and its leaf, if it has one, and return the point that the rows below it hang from."""
        if len(self.shapes) > MAX_ROWS:
            raise error(f"the model has more than {MAX_ROWS:,} branches, too many to draw", hint="remove --draw")
        left, top = parent[0] + _INDENT // 2 if parent else _PADDING, self.height
        lines = textwrap.wrap(text, _WRAP_COLUMNS)
        parts = [f'<path d="M{parent[0]} {parent[1]}V{top + 11}H{left}" fill="none" stroke="#888"/>'] if parent else []
        right = self._box(parts, left, lines, "#f3f3f3")
        if not isinstance(leaf, str):
            parts.append(f'<path d="M{right:.0f} {top + 11}h{_INDENT // 2}" stroke="#888"/>')
            right = self._box(parts, right + _INDENT // 2, [_outcome(leaf)], self._colour(leaf))
            parts.append(f'<text x="{right + _PADDING:.0f}" y="{top + 15}" fill="#666">{_text(leaf.note)}</text>')
            right += _PADDING + _CHAR_WIDTH * len(leaf.note)
        self.shapes.append(f"<g>{''.join(parts)}</g>")
        self.width = max(self.width, right)
        self.height += _ROW_HEIGHT + _LINE_HEIGHT * (len(lines) - 1)
        return left + _INDENT // 2, self.height - 6

    def _box(self, parts: list[str], left: float, lines: list[str], fill: str) -> float:
        """Append a box of text to `parts`, and return its right edge."""
        width, top = _CHAR_WIDTH * max(map(len, lines)) + 2 * _PADDING, self.height
        size = f'width="{width:.0f}" height="{_LINE_HEIGHT * len(lines) + 6}"'
        parts.append(f'<rect x="{left:.0f}" y="{top}" {size} rx="4" fill="{fill}" stroke="#bbb"/>')
        for number, line in enumerate(lines):
            parts.append(f'<text x="{left + _PADDING:.0f}" y="{top + 15 + _LINE_HEIGHT * number}">{_text(line)}</text>')
        return left + width

    def _colour(self, leaf: tree.Verdict | tree.AddWeights) -> str:
        label = leaf.label if isinstance(leaf, tree.Verdict) else max(leaf.weights, key=lambda pair: pair[1])[0]
        if isinstance(label, tree.Special) or label == "O":
            return "white"
        hue = len(self._colours) * 0.382 % 1  # the golden angle keeps any number of hues apart
        colour = "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.85, 0.8)).hex()
        return self._colours.setdefault(label.removeprefix("B-").removeprefix("I-"), colour)


def _outcome(leaf: tree.Verdict | tree.AddWeights) -> str:
    if isinstance(leaf, tree.Verdict):
        return quote_if_needed(leaf.label)
    return ", ".join(f"{quote_if_needed(label)} {weight:+.4g}" for label, weight in leaf.weights)


def _text(text: str) -> str:
    return escape("".join(character if character.isprintable() else "\ufffd" for character in text))
