"""Visits and rewrites the nodes of a syntax tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from rulenerc.syntax import tree

_Node = TypeVar("_Node", bound=tree.Node)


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


def rewritten(root: _Node, rewrite: Callable[[tree.Node], tree.Node]) -> _Node:
    """Return a copy of a tree in which `rewrite` has replaced each node, children before their parents."""
    done: dict[int, Any] = {}

    def new(value: Any) -> Any:
        return tuple(map(new, value)) if type(value) is tuple else done.get(id(value), value)

    for node in reversed(list(descendants(root))):
        done[id(node)] = rewrite(replace(node, **{name: new(value) for name, value in vars(node).items()}))
    copied: _Node = done[id(root)]
    return copied
