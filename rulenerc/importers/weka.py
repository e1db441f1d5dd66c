"""Weka's J48 trees, as its command line and its Explorer print them."""

from __future__ import annotations

import re

from rulenerc.importers.binding import Binding
from rulenerc.importers.models import Model
from rulenerc.importers.printed_trees import Line, Printed, parse_tree
from rulenerc.importers.recount import printed_model

SIGNATURE = re.compile(r"^\s*J48 (?:un)?pruned tree\s*$", re.MULTILINE)
_MARGIN = re.compile(r"\s*(?:\|\s+)*")
_LEAF_COUNT = re.compile(r"\s*Number\sof\sLeaves\s*:\s*(\d+)")
_LAPLACE = re.compile(r"(?:Options:|Scheme:).* -A\b")


def read(lines: list[str], binding: Binding) -> Model:
    start = next(number for number, line in enumerate(lines, 1) if SIGNATURE.match(line))
    body = []
    for number, line in enumerate(lines[start:], start + 1):
        binding.line = number
        if promised := _LEAF_COUNT.match(line):
            break
        if line.strip("- \t"):
            text = _MARGIN.sub("", line, count=1)
            body.append(Line(number, line.removesuffix(text).count("|"), text.rstrip(" \t")))
    else:
        raise binding.cut_short("the line 'Number of Leaves' that ends a J48 tree is missing")
    root = parse_tree(body, binding, closing_colon=False)
    if len(root.leaves()) != int(promised[1]):
        binding.line = number
        raise binding.cut_short(f"it has {len(root.leaves())} of its {promised[1]} leaves")
    if binding.outside == "unknown" and any(map(_LAPLACE.match, lines[:start])):
        raise binding.error("Laplace smoothing (-A) together with unknown values is not supported", "train without -A")
    _learn_lists(root, binding)
    return printed_model(root, binding, "Weka J48", rounding=0.005)


def _learn_lists(root: Printed, binding: Binding) -> None:
    """A split that is not binary has a branch for every value of the schema."""
    for node in root.nodes():
        if node.branches and all(comparison.operator == "=" for comparison, _ in node.branches):
            binding.line, name = node.branches[0][0][:2]
            values = {comparison.operand for comparison, _ in node.branches}
            binding.list_values(name, values)
            listed = binding.listed(name) or values
            if len(values) < len(node.branches):
                hint = "Java printed '?' for letters: run it with -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8"
                raise binding.error(f"two branches on '{name}' have the same value", hint)
            if values < listed:
                hint = "give the schema of the table that trained this model"
                raise binding.error(f"no branch has the schema's value '{min(listed - values)}' of '{name}'", hint)
