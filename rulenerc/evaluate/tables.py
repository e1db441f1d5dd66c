"""Formats rows of text in aligned columns, for a terminal or as Markdown."""

from __future__ import annotations

from collections.abc import Collection, Sequence


def aligned_lines(
    rows: Sequence[Sequence[object]], right: Collection[int] = (), max_width: int | None = None
) -> list[str]:
    """Return a line for each row, with two spaces between the columns.

    The columns whose indexes are in `right` are right-aligned. A cell longer than `max_width` sticks out of its
    column, so that it does not widen every row.
    """
    return ["  ".join(cells).rstrip() for cells in _padded(rows, right, max_width)]


def plain_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Return a table with a left-aligned column of names, followed by right-aligned columns of figures."""
    return "\n".join(aligned_lines([heading, *rows], right=range(1, len(heading))))


def markdown_table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Return the same table as `plain_table`, in Markdown."""
    shortest_rule = ["---"] * len(heading)
    titles, _, *body = _padded([heading, shortest_rule, *rows], right=range(1, len(heading)))
    rule = ["-" * len(titles[0]), *("-" * (len(title) - 1) + ":" for title in titles[1:])]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (titles, rule, *body))


def _padded(rows: Sequence[Sequence[object]], right: Collection[int], max_width: int | None = None) -> list[list[str]]:
    texts = [list(map(str, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    if max_width is not None:
        widths = [min(width, max_width) for width in widths]
    pads = [str.rjust if index in right else str.ljust for index in range(len(widths))]
    return [[pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in texts]
