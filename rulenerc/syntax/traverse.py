"""Visits and rewrites the nodes of a syntax tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rulenerc.syntax import tree

_Node = TypeVar("_Node", bound=tree.Node)
_BRANCHING = (tree.Node, tuple)
_LEAF_FIELDS = frozenset({"at", "note", "rows"})


def descendants(root: tree.Node | tree.Grammar) -> Iterator[tree.Node]:
    """Yield a node and all below it, parents first and in the order of their fields, but no rows of tables."""
    top = root.declarations if isinstance(root, tree.Grammar) else root
    return (item for item, _ in _walk(top) if isinstance(item, tree.Node))


def _walk(root: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each node and each tuple that may hold nodes, together with its parent."""
    pending = [(root, None)]
    while pending:
        yield (pair := pending.pop())
        item = pair[0]
        parts: Sequence[Any] = item
        if isinstance(item, tree.Node):
            parts = [part for name, part in vars(item).items() if name not in _LEAF_FIELDS]
        pending += [(part, item) for part in reversed(parts) if isinstance(part, _BRANCHING)]


def rewritten(root: _Node, rewrite: Callable[[tree.Node], tree.Node]) -> _Node:
    """Return a tree in which `rewrite` has replaced each node, children first. Unchanged parts are shared."""
    replaced: dict[int, Any] = {}
    outdated: set[int] = set()  # the parents of what was replaced
    for old, parent in reversed(list(_walk(root))):
        if isinstance(old, tree.Node):
            changes = vars(old).items() if id(old) in outdated else ()
            fields = {name: replaced[id(part)] for name, part in changes if id(part) in replaced}
            new: Any = rewrite(replace(old, **fields) if fields else old)
        else:
            new = tuple(replaced.get(id(part), part) for part in old) if id(old) in outdated else old
        if new is not old:
            replaced[id(old)] = new
            outdated.add(id(parent))
    copied: _Node = replaced.get(id(root), root)
    return copied
