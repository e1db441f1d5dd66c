"""Settles what the parser cannot know, because it depends on names that another file may declare.

`name(A)` is a call if `name` is a macro. Otherwise it is the sequence of `name` and `A`, in which a repeat belongs to
`A` and a capture to `name`: `c:name(A)+` is `c:name A+`. A plain word in a set stands for the members of the set that
has this name, if there is one.

Calls are not expanded here. `Scope.look_up` binds a macro's parameters each time that a call is lowered.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from rulenerc.compiler.scope import Definition, Scope
from rulenerc.diagnostics import error
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants, rewritten

_Node = TypeVar("_Node", bound=tree.Node)
_REWRITTEN = (tree.ValueSet, tree.Call, tree.Repeat, tree.Capture, tree.Sequence)


class _NameAndGroup(tree.Sequence):
    """The two patterns of `name(A)`, while the repeats and captures around them are being moved inside."""


def disambiguated(declaration: _Node, scope: Scope) -> _Node:
    """Return a declaration in which every call is of a macro, and every set lists its values."""
    own_name = declaration.name if isinstance(declaration, tree.Let) and declaration.parameters else None

    def rewrite(node: tree.Node) -> tree.Node:
        if not isinstance(node, _REWRITTEN):  # one test is quicker than the five below
            return node
        match node:
            case tree.ValueSet(values) if tree.SetMember in map(type, values):
                return _flattened(node, scope)
            case tree.Call(name, arguments=(group,)) if name != own_name and not scope.is_macro(name):
                return _NameAndGroup((tree.Name(name, at=node.at), group), at=node.at)
            case tree.Repeat(_NameAndGroup((first, group))):
                return _NameAndGroup((first, replace(node, pattern=group)), at=node.at)
            case tree.Capture(_, _NameAndGroup((first, group))):
                return _NameAndGroup((replace(node, pattern=first), group), at=node.at)
            case tree.Sequence((tree.Call() as only,)):
                return only
        return node

    return rewritten(declaration, rewrite)


def _flattened(listed: tree.ValueSet, scope: Scope) -> tree.ValueSet:
    values: dict[tree.Value, None] = {}
    for value in listed.values:
        found = scope.names.get(value) if isinstance(value, tree.SetMember) and not value.quoted else None
        if isinstance(found, Definition) and isinstance(found.value, tree.ValueSet):
            values.update(dict.fromkeys(found.value.values))
        else:
            values[str(value) if isinstance(value, str) else value] = None
    return replace(listed, values=tuple(values))


def check_macro(macro: tree.Let, scope: Scope) -> None:
    """Check a macro's parameters, and that its body names only what is declared before it, so that none can recurse."""
    used = set()
    for node in descendants(macro.value):
        if isinstance(node, tree.Compare):
            scope.attribute(node.attribute, node.at)
        if not isinstance(node, tree.Name):
            continue
        if node.source_name in macro.parameters:
            used.add(node.name)
            if isinstance(node, tree.Call):
                raise error(f"the parameter '{node.name}' cannot be called", node.at, "a parameter is a pattern")
        elif node.source_name == macro.name and macro.name not in scope.names:
            raise error(
                f"the macro '{macro.name}' uses itself",
                node.at,
                "a macro cannot be recursive; use + or * for repetition",
            )
        elif node.source_name not in scope.flags:
            scope.look_up(node, macro.parameters)
    for parameter in macro.parameters:
        if macro.parameters.count(parameter) > 1:
            raise error(f"'{macro.name}' has two parameters named '{parameter}'", macro.at)
        if parameter not in used:
            hint = f"a parameter is a pattern or a name, not a value; pass a set, and write [lower in {parameter}]"
            raise error(f"'{macro.name}' never uses its parameter '{parameter}'", macro.at, hint)
