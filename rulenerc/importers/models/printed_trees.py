"""Parses the trees that Weka, C4.5 and C5.0 print, which have a line for each branch, indented by its depth.

    upos_word1 = PROPN
    |   length_word1 <= 2: O (12.0/1.0)
    |   length_word1 > 2: B-PER (80.0/9.0)
    upos_word1 = NOUN: O (431.0)

Each tool's reader strips its own margins. `parse_tree` then builds a `PrintedNode` with the names unchanged, and
`to_node` gives them their meaning.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pyparsing as pp

from rulenerc.features.feature import ANYTHING, Feature, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import MAX_TREE_DEPTH, Branch, Leaf, Node, Split

NOT_APPLICABLE = "N/A"  # C5.0's own value, which no table of ours holds
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPPOSITES = (["<=", ">"], ["<", ">="], ["!=", "="], ["<=", "=", ">"])


class TreeLine(NamedTuple):
    """A line of a tree without its margin, with its number in the file and its depth in the tree."""

    number: int
    depth: int
    text: str


class PrintedComparison(NamedTuple):
    """A test as it was printed, such as `length_word1 <= 2`, with its line number."""

    line: int
    name: str
    operator: str
    operand: str


@dataclass
class PrintedNode:
    """A leaf, or a node with its branches."""

    leaf: Leaf | None = None
    branches: list[tuple[PrintedComparison, PrintedNode]] = field(default_factory=list)
    held_out: float = 0.0  # how many of a leaf's cases REPTree kept for pruning

    def nodes(self) -> Iterator[PrintedNode]:
        """Yield this node and all its descendants."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += (child for _, child in node.branches)

    def leaves(self) -> list[Leaf]:
        """Return the leaves at or below this node."""
        return [node.leaf for node in self.nodes() if node.leaf]


class _LineParsers(NamedTuple):
    leaf: pp.ParserElement
    comparison: pp.ParserElement
    branch: pp.ParserElement


@cache
def _line_parsers(closing_colon: bool) -> _LineParsers:
    """Build the parsers. Values are printed raw, so an operand reaches up to the last possible outcome."""
    held_out = rf"(?: \[(?P<held_out>{NUMBER})/(?P<held_out_errors>{NUMBER})\])?"
    leaf = rf"(?P<label>(?:(?!: ).)+?) \((?P<cases>{NUMBER})(?:/(?P<errors>{NUMBER}))?\){held_out}$"
    test = r"(?>(?P<name>.+?) (?P<operator>!?=|[<>]=?|in) )(?P<operand>.+)"
    # A terminal for each kind of line, since a tree over words has tens of thousands.
    to_leaf, to_subtree = pp.Regex(rf"{test}: {leaf}"), pp.Regex(rf"{test}: ?\[(?P<subtree>S\d+)\]$")
    to_children = pp.Regex(f"{test}:$" if closing_colon else test)
    return _LineParsers(pp.Opt(":") + pp.Regex(leaf), pp.Regex(test), to_leaf | to_subtree | to_children)


def parse_line(element: pp.ParserElement, number: int, text: str, binding: Binding, expected: str) -> pp.ParseResults:
    """Parse a whole line, or raise an error that says what was `expected` there."""
    binding.line = number
    try:
        return element.parse_string(text, parse_all=True)
    except pp.ParseException:
        raise binding.error(f"expected {expected}", "is the model damaged or truncated?", text) from None


def parse_comparison(number: int, text: str, binding: Binding) -> PrintedComparison:
    """Parse one test of a rule."""
    found = parse_line(_line_parsers(True).comparison, number, text, binding, "a test like 'COLUMN = VALUE'")
    return PrintedComparison(number, found.name, found.operator, found.operand.strip(" "))


def parse_tree(
    lines: Sequence[TreeLine],
    binding: Binding,
    closing_colon: bool,
    subtrees: Mapping[str, Sequence[TreeLine]] | None = None,
) -> PrintedNode:
    """Parse a tree, and check that it is complete.

    With `closing_colon`, a line that has children ends in a colon. `subtrees` has the lines of the parts that were
    printed separately, by names such as S1.
    """
    parsers = _line_parsers(closing_colon)
    if len(lines) == 1 and parsers.leaf.matches(lines[0].text) and not parsers.branch.matches(lines[0].text):
        return _leaf(parsers.leaf.parse_string(lines[0].text))
    unread = dict(subtrees or {})
    root = PrintedNode()
    pending = [(root, lines, 0)]
    while pending:
        top, lines, above = pending.pop()
        path = [top]
        for number, depth, text in lines:
            found = parse_line(parsers.branch, number, text, binding, "a branch like 'COLUMN = VALUE: LABEL (12)'")
            if depth >= len(path):
                raise binding.error("this line is indented deeper than its place in the tree", source_line=text)
            if above + depth > MAX_TREE_DEPTH:
                raise binding.error(f"the tree is more than {MAX_TREE_DEPTH:,} levels deep", "prune it")
            child = _leaf(found) if found.label else PrintedNode()
            path[depth].branches.append(
                (PrintedComparison(number, found.name, found.operator, found.operand.strip(" ")), child)
            )
            path[depth + 1 :] = [] if found.label or found.subtree else [child]
            if found.subtree:
                if found.subtree not in unread:
                    raise binding.truncated(f"subtree [{found.subtree}] is missing")
                pending.append((child, unread.pop(found.subtree), above + depth + 1))
    _check_complete(root, binding)
    return root


def _leaf(found: pp.ParseResults) -> PrintedNode:
    held_out, errors = float(found.held_out or 0), float(found.errors or 0) + float(found.held_out_errors or 0)
    return PrintedNode(Leaf(found.label, float(found.cases) + held_out, errors), held_out=held_out)


def _check_complete(root: PrintedNode, binding: Binding) -> None:
    if not root.branches:
        raise binding.truncated("the tree has no branches")
    for node in root.nodes():
        for comparison, child in node.branches:
            binding.line = comparison.line
            if not (child.leaf or child.branches):
                raise binding.truncated("nothing follows this branch")
            if comparison.name != node.branches[0][0].name:
                raise binding.error(
                    "this branch tests a different column from the other branches", "are lines missing?"
                )
        operators = sorted(comparison.operator for comparison, _ in node.branches)
        if set(operators) - {"=", "in"} and operators not in _OPPOSITES:
            raise binding.truncated("the opposite of this branch is missing")


def bind(comparison: PrintedComparison, binding: Binding, separator: str = ",") -> FeatureTest:
    """Return the test that a printed comparison stands for. `separator` separates the values of a set."""
    binding.line, name, operator, operand = comparison
    if operator in ("<=", ">", "<", ">="):
        threshold = float(parse_line(_threshold(), binding.line, operand, binding, "a number").number)
        excludes_threshold = operator in ("<", ">=")
        test = binding.at_most(name, threshold - 1e-9 if excludes_threshold else threshold)
    else:
        values = _members(name, operand, binding, separator) if operator == "in" else [operand]
        listed = binding.listed(name) or ()
        test = binding.test(name, [value for value in values if value != NOT_APPLICABLE or value in listed])
    return test.negation() if operator in (">", ">=", "!=") else test


@cache
def _threshold() -> pp.ParserElement:
    return pp.Regex(NUMBER)("number")


def _members(name: str, operand: str, binding: Binding, separator: str) -> list[str]:
    """Return the values of a printed set or range. Nothing in it is escaped, but it keeps the schema's order."""
    binding.feature(name)
    order = binding.require_schema("a comma in a printed set may be part of a value").columns[name]
    positions = {value: position for position, value in enumerate([NOT_APPLICABLE, *(order or ())])}
    inside = operand[1:-1]
    if operand[0] == "[":
        ends = [(inside[:cut], inside[cut + 1 :]) for cut, mark in enumerate(inside) if mark == "-"]
        parses = [
            list(positions)[positions[a] : positions[b] + 1] for a, b in ends if a in positions and b in positions
        ]
    else:
        parses = _joinings(inside.split(separator), positions, separator)
    if not parses:
        raise binding.error(f"the schema does not list these values of '{name}'", "is it this model's schema?", operand)
    if len(parses) > 1:
        raise binding.error("this set can be read in two ways", "compile the saved .tree or .rules file", operand)
    return parses[0]


def _joinings(pieces: list[str], positions: Mapping[str, int], separator: str) -> list[list[str]]:
    """Return up to two ways of joining the pieces into values that follow the schema's order."""
    longest = max(value.count(separator) for value in positions) + 1
    partial_parses: list[list[list[str]]] = [[[]], *([] for _ in pieces)]
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + longest, len(pieces)) + 1):
            if (value := separator.join(pieces[start:end])) in positions:
                fitting = (
                    parse for parse in partial_parses[start] if not parse or positions[parse[-1]] < positions[value]
                )
                partial_parses[end] = sorted(
                    [*partial_parses[end], *([*parse, value] for parse in fitting)],
                    key=lambda values: positions[values[-1]],
                )[:2]
        partial_parses[start] = []
    return partial_parses[-1]


def branch_values(node: PrintedNode, binding: Binding) -> tuple[Feature, list[ValueSet]]:
    """Return the feature that a node tests, and the values that each of its branches takes."""
    tests = [bind(comparison, binding) for comparison, _ in node.branches]
    return tests[0].feature, [test.values for test in tests]


def to_node(node: PrintedNode, binding: Binding) -> Node:
    """Convert a printed tree. A value that no branch takes gets the label that most cases below have."""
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
