"""Reads the trees that scikit-learn's `export_text` prints.

    |--- upos_word1=PROPN <= 0.50
    |   |--- class: O
    |--- upos_word1=PROPN >  0.50
    |   |--- class: B-PER

The lines are parsed one by one, and then consumed from the front by recursive descent.
"""

from __future__ import annotations

import re
from collections import deque
from functools import cache
from typing import NamedTuple

import pyparsing as pp

from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER, parse_line
from rulenerc.models.model import MAX_TREE_DEPTH, Leaf, Model, Node, Split

SIGNATURE = re.compile(r"^[^\S\n]*\|-+ ", re.MULTILINE)


class _ParsedLine(NamedTuple):
    number: int
    depth: int
    found: pp.ParseResults


@cache
def _line() -> pp.ParserElement:
    weights = pp.Regex(rf"weights: \[(?P<weights>{NUMBER}(?:, {NUMBER})*)\]")
    leaf = pp.Opt(weights) + "class:" + pp.Regex(".+")("label")
    split = pp.Regex(rf"(?P<feature>.+) (?P<operator><=|>) +(?P<threshold>{NUMBER}|inf)$")
    unusable = pp.Regex("truncated branch.*")("truncated") | pp.Regex(r"value: \[.*")("regression")
    return pp.Regex(r"(?P<margin>(?:\|\s*)+)-+") + (split | leaf | unusable)


def read(lines: list[str], binding: Binding) -> Model:
    """Read one tree, or raise an error at the line that is wrong."""
    entries: deque[_ParsedLine] = deque()
    for number, line in enumerate(lines, 1):
        if line.strip():
            found = parse_line(_line(), number, line.rstrip(), binding, "a test or 'class: LABEL'")
            if found.truncated:
                hint = "call export_text with max_depth=tree.get_depth()"
                raise binding.error("the model is truncated: export_text left out this branch", hint, line)
            if found.regression:
                raise binding.error("this is a regression tree", "train a DecisionTreeClassifier")
            entries.append(_ParsedLine(number, found.margin.count("|") - 1, found))
    classes = [entry.found.label for entry in entries if entry.found.label]
    names = binding.label_names(sorted(set(classes)))
    root = _node(entries, 0, binding, names)
    if entries:
        binding.line = entries[0].number
        raise binding.error(
            "another scikit-learn tree begins here",
            "put each tree in a separate file; compile a fitted forest from Python, with compile_fitted",
        )
    labels = tuple(dict.fromkeys(names.values()))
    return Model(labels, root, description=f"scikit-learn tree with {len(classes):,} leaves")


def _node(entries: deque[_ParsedLine], depth: int, binding: Binding, names: dict[str, str]) -> Node:
    """Consume the lines of one subtree. `names` maps the printed classes to labels."""
    found = _take(entries, depth, binding)
    if found.label:
        weights = [float(weight) for weight in found.weights.split(",")] if found.weights else None
        return (
            Leaf(names[found.label], sum(weights), sum(weights) - max(weights)) if weights else Leaf(names[found.label])
        )
    test = binding.input_at_most(found.feature, float(found.threshold))
    low = _node(entries, depth + 1, binding, names)
    other = _take(entries, depth, binding)
    if (found.operator, other.operator, other.feature, other.threshold) != ("<=", ">", found.feature, found.threshold):
        raise binding.truncated(f"expected the other branch of '{found.feature}' here")
    if "." not in found.threshold and found.threshold != "inf":
        raise binding.error("the thresholds are rounded to whole numbers", "call export_text with decimals=2")
    return Split.on(test, low, _node(entries, depth + 1, binding, names))


def _take(entries: deque[_ParsedLine], depth: int, binding: Binding) -> pp.ParseResults:
    """Consume the next line, which must have this depth."""
    if not entries:
        raise binding.truncated("the file ends before the last branch")
    binding.line, actual, found = entries.popleft()
    if actual != depth:
        raise binding.truncated("a branch is missing before this line")
    if depth > MAX_TREE_DEPTH:
        raise binding.error(f"the tree is more than {MAX_TREE_DEPTH:,} levels deep", "train it with a max_depth")
    return found
