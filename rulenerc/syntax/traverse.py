"""Visits and rewrites the nodes of a syntax tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import is_
from typing import Any, TypeVar

from rulenerc.syntax import tree

_Node = TypeVar("_Node", bound=tree.Node)
_BRANCHING = (tree.Node, tuple)


def descendants(root: tree.Node | tree.Grammar) -> Iterator[tree.Node]:
    """Yield a node and all below it, parents first and in the order of their fields, but no rows of tables."""
    pending: list[Any] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, tree.Node):
            yield item
            parts: Sequence[Any] = [part for name, part in vars(item).items() if name not in ("at", "rows")]
        else:
            parts = item.declarations if isinstance(item, tree.Grammar) else item
        pending += [part for part in reversed(parts) if isinstance(part, _BRANCHING)]


def rewritten(root: _Node, rewrite: Callable[[tree.Node], tree.Node]) -> _Node:
    """Return a tree in which `rewrite` has replaced each node, children first. Unchanged parts are shared."""
    done: dict[int, Any] = {}

    def new(value: Any) -> Any:
        if type(value) is not tuple:
            return done.get(id(value), value)
        items = tuple(map(new, value))
        return value if all(map(is_, items, value)) else items

    for node in reversed(list(descendants(root))):
        changed = {name: own for name, value in vars(node).items() if (own := new(value)) is not value}
        done[id(node)] = rewrite(replace(node, **changed) if changed else node)
    copied: _Node = done[id(root)]
    return copied
