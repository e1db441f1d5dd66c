"""Expands macros by substitution, and sets by listing the members of those that they include."""

from dataclasses import replace

from rulenerc.syntax import tree


def expanded(node, macros, lets, arguments=None):
    """Return a node without calls. `arguments` maps the parameters of the macro that it stands in to patterns."""

    def inner(part):
        return expanded(part, macros, lets, arguments)

    match node:
        case tuple() if type(node) is tuple:
            return tuple(map(inner, node))
        case tree.Call(name):
            given = dict(zip(macros[name].parameters, inner(node.arguments), strict=True))
            return expanded(macros[name].value, macros, lets, given)
        case tree.Name(name, None, False) if name in (arguments or {}):
            return arguments[name]
        case tree.ValueSet(values):
            return tree.ValueSet(tuple(member for value in values for member in _members(value, lets)))
        case tree.Node():
            return replace(node, **{name: inner(value) for name, value in vars(node).items()})
    return node


def _members(value, lets):
    named = lets.get(value, [None])[0] if isinstance(value, tree.SetMember) and not value.quoted else None
    return named.values if isinstance(named, tree.ValueSet) else [str(value) if isinstance(value, str) else value]
