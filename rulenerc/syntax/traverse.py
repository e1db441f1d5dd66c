"""Visits the nodes of a syntax tree."""

from __future__ import annotations

from collections.abc import Iterator

from rulenerc.syntax import tree


def descendants(root: tree.Node | tree.Grammar) -> Iterator[tree.Node]:
    """Yield a node and all below it, parents first and in the order of their fields, but no rows of tables."""
    pending: list[object] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, tree.Grammar):
            pending.append(item.declarations)
        elif isinstance(item, tree.Node):
            yield item
            pending += reversed([value for name, value in vars(item).items() if name not in ("at", "rows")])
        elif isinstance(item, tuple):
            pending += reversed(item)
