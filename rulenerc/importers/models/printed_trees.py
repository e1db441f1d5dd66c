"""What the trees that Weka, C4.5 and C5.0 print have in common: a line for each branch, indented by depth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pyparsing as pp

from rulenerc.features.feature import ANYTHING, Feature, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import DEEPEST_TREE, Branch, Leaf, Node, Split

NOT_APPLICABLE = "N/A"  # C5.0's own value, which no table of ours holds
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPPOSITES = (["<=", ">"], ["<", ">="], ["!=", "="], ["<=", "=", ">"])


class Line(NamedTuple):
    number: int
    depth: int
    text: str


class Comparison(NamedTuple):
    line: int
    name: str
    operator: str
    operand: str


@dataclass
class Printed:
    """A leaf, or a node with its branches."""

    leaf: Leaf | None = None
    branches: list[tuple[Comparison, Printed]] = field(default_factory=list)
    held_out: float = 0.0  # how many of a leaf's cases REPTree kept for pruning

    def nodes(self) -> Iterator[Printed]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += (child for _, child in node.branches)

    def leaves(self) -> list[Leaf]:
        return [node.leaf for node in self.nodes() if node.leaf]


class _Grammar(NamedTuple):
    leaf: pp.ParserElement
    comparison: pp.ParserElement
    branch: pp.ParserElement


@cache
def _grammar(closing_colon: bool) -> _Grammar:
    """Values are printed raw, so an operand reaches up to the last thing that can be the line's outcome."""
    held_out = rf"(?: \[(?P<held_out>{NUMBER})/(?P<held_out_errors>{NUMBER})\])?"
    leaf = rf"(?P<label>(?:(?!: ).)+?) \((?P<cases>{NUMBER})(?:/(?P<errors>{NUMBER}))?\){held_out}$"
    test = r"(?>(?P<name>.+?) (?P<operator>!?=|[<>]=?|in) )(?P<operand>.+)"
    # A terminal for each kind of line, since a tree over words has tens of thousands.
    to_leaf, to_subtree = pp.Regex(rf"{test}: {leaf}"), pp.Regex(rf"{test}: ?\[(?P<subtree>S\d+)\]$")
    to_children = pp.Regex(f"{test}:$" if closing_colon else test)
    return _Grammar(pp.Opt(":") + pp.Regex(leaf), pp.Regex(test), to_leaf | to_subtree | to_children)


def parse_line(element: pp.ParserElement, number: int, text: str, binding: Binding, expected: str) -> pp.ParseResults:
    binding.line = number
    try:
        return element.parse_string(text, parse_all=True)
    except pp.ParseException:
        raise binding.error(f"expected {expected}", "is the model damaged or cut short?", text) from None


def parse_comparison(number: int, text: str, binding: Binding) -> Comparison:
    found = parse_line(_grammar(True).comparison, number, text, binding, "a test like 'COLUMN = VALUE'")
    return Comparison(number, found.name, found.operator, found.operand.strip(" "))


def parse_tree(
    lines: Sequence[Line],
    binding: Binding,
    closing_colon: bool,
    subtrees: Mapping[str, Sequence[Line]] | None = None,
) -> Printed:
    grammar = _grammar(closing_colon)
    if len(lines) == 1 and grammar.leaf.matches(lines[0].text) and not grammar.branch.matches(lines[0].text):
        return _leaf(grammar.leaf.parse_string(lines[0].text))
    unread = dict(subtrees or {})
    root = Printed()
    pending = [(root, lines, 0)]
    while pending:
        top, lines, above = pending.pop()
        path = [top]
        for number, depth, text in lines:
            found = parse_line(grammar.branch, number, text, binding, "a branch like 'COLUMN = VALUE: LABEL (12)'")
            if depth >= len(path):
                raise binding.error("this line is indented deeper than its place in the tree", source_line=text)
            if above + depth > DEEPEST_TREE:
                raise binding.error(f"the tree is more than {DEEPEST_TREE:,} levels deep", "prune it")
            child = _leaf(found) if found.label else Printed()
            path[depth].branches.append(
                (Comparison(number, found.name, found.operator, found.operand.strip(" ")), child)
            )
            path[depth + 1 :] = [] if found.label or found.subtree else [child]
            if found.subtree:
                if found.subtree not in unread:
                    raise binding.cut_short(f"subtree [{found.subtree}] is missing")
                pending.append((child, unread.pop(found.subtree), above + depth + 1))
    _check_complete(root, binding)
    return root


def _leaf(found: pp.ParseResults) -> Printed:
    held_out, errors = float(found.held_out or 0), float(found.errors or 0) + float(found.held_out_errors or 0)
    return Printed(Leaf(found.label, float(found.cases) + held_out, errors), held_out=held_out)


def _check_complete(root: Printed, binding: Binding) -> None:
    if not root.branches:
        raise binding.cut_short("the tree has no branches")
    for node in root.nodes():
        for comparison, child in node.branches:
            binding.line = comparison.line
            if not (child.leaf or child.branches):
                raise binding.cut_short("nothing follows this branch")
            if comparison.name != node.branches[0][0].name:
                raise binding.error("this branch tests another column than its siblings", "are lines missing?")
        operators = sorted(comparison.operator for comparison, _ in node.branches)
        if set(operators) - {"=", "in"} and operators not in _OPPOSITES:
            raise binding.cut_short("this branch lacks its opposite")


def bind(comparison: Comparison, binding: Binding, separator: str = ",") -> FeatureTest:
    binding.line, name, operator, operand = comparison
    if operator in ("<=", ">", "<", ">="):
        threshold = float(parse_line(_threshold(), binding.line, operand, binding, "a number").number)
        test = binding.at_most(name, threshold - 1e-9 * (operator in ("<", ">=")))
    else:
        values = _members(name, operand, binding, separator) if operator == "in" else [operand]
        listed = binding.listed(name) or ()
        test = binding.test(name, [value for value in values if value != NOT_APPLICABLE or value in listed])
    return test.negation() if operator in (">", ">=", "!=") else test


@cache
def _threshold() -> pp.ParserElement:
    return pp.Regex(NUMBER)("number")


def _members(name: str, operand: str, binding: Binding, separator: str) -> list[str]:
    """Nothing in a printed set is escaped, but its values keep the schema's order."""
    binding.feature(name)
    order = binding.needed_schema("a comma in a printed set may be part of a value").columns[name]
    places = {value: place for place, value in enumerate([NOT_APPLICABLE, *(order or ())])}
    inside = operand[1:-1]
    if operand[0] == "[":
        ends = [(inside[:cut], inside[cut + 1 :]) for cut, mark in enumerate(inside) if mark == "-"]
        readings = [list(places)[places[a] : places[b] + 1] for a, b in ends if a in places and b in places]
    else:
        readings = _readings(inside.split(separator), places, separator)
    if not readings:
        raise binding.error(f"the schema does not list these values of '{name}'", "is it this model's schema?", operand)
    if len(readings) > 1:
        raise binding.error("this set can be read in two ways", "compile the saved .tree or .rules file", operand)
    return readings[0]


def _readings(pieces: list[str], places: Mapping[str, int], separator: str) -> list[list[str]]:
    """Up to two ways of joining the pieces into values that follow the schema's order."""
    longest = max(value.count(separator) for value in places) + 1
    ways: list[list[list[str]]] = [[[]], *([] for _ in pieces)]
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + longest, len(pieces)) + 1):
            if (value := separator.join(pieces[start:end])) in places:
                fitting = (way for way in ways[start] if not way or places[way[-1]] < places[value])
                ways[end] = sorted([*ways[end], *([*way, value] for way in fitting)], key=lambda w: places[w[-1]])[:2]
        ways[start] = []
    return ways[-1]


def branch_values(node: Printed, binding: Binding) -> tuple[Feature, list[ValueSet]]:
    tests = [bind(comparison, binding) for comparison, _ in node.branches]
    return tests[0].feature, [test.values for test in tests]


def to_node(node: Printed, binding: Binding) -> Node:
    """A value that no branch takes gets the label that most cases below have."""
    if node.leaf:
        return node.leaf
    feature, sets = branch_values(node, binding)
    children = [to_node(child, binding) for _, child in node.branches]
    branches = tuple(
        Branch((FeatureTest(feature, values),), child) for values, child in zip(sets, children, strict=True)
    )
    if ValueSet.union(sets) == ANYTHING:
        return Split(branches[:-1], branches[-1].node)
    right: dict[str, float] = {}
    for leaf in node.leaves():
        right[leaf.label] = right.get(leaf.label, 0) + (leaf.cases or 0) - leaf.errors
    empty = [child.leaf.label for _, child in node.branches if child.leaf and child.leaf.cases == 0]
    return Split(branches, Leaf(empty[0] if empty else max(right, key=right.__getitem__), 0.0))
