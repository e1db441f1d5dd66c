"""Reads the trees and rule sets that C4.5 and C5.0 print.

The input is the program's whole report, in which the model is between a heading and the evaluation. A printout lacks
some of what the saved files have, so models that depend on it are refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pyparsing as pp

from rulenerc.diagnostics import RulenercError
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER, TreeLine, bind, parse_comparison, parse_line, parse_tree
from rulenerc.importers.models.recount import COUNTS_FOR_UNKNOWNS, TrainingTable, printed_model
from rulenerc.importers.models.rule_sets import VotingRule, on_known_values, voting_rules
from rulenerc.models.counted_tree import TreeConverter
from rulenerc.models.model import Branch, Leaf, Model, Split

_TREE = r"(?:Simplified )?Decision [Tt]ree:"
_RULES = r"Rules:|Final rules from tree \d+:|Composite ruleset:"
SIGNATURE = re.compile(rf"^(?:{_TREE}|{_RULES})\s*$", re.MULTILINE)
# The headings that follow each other on the way to one model.
_SAME_RUN = re.compile(
    r"Decision Tree: Simplified Decision Tree:"
    r"|Final rules from tree \d+: (?:Final rules from tree [1-9]\d*|Composite ruleset):"
)
_END = re.compile(r"Evaluation on training data|Tree saved")
_SUBTREE = re.compile(r"Sub[Tt]ree \[(S\d+)\]")
_MARGIN = re.compile(r"(?:[:| ]   |:\.\.\.)*")
_SOFT_THRESHOLD = re.compile(rf" [<>]=? {NUMBER} (?:\({NUMBER}\)|\[{NUMBER},{NUMBER}\]):")
_SAVED = "compile the saved file instead (in R: writeLines(model$tree, 'model.tree'), or model$rules)"


def read(lines: list[str], binding: Binding) -> Model:
    """Read the last model of a report. C4.5 prints its tree before and after pruning, and predicts with the latter."""
    lines = [line.rstrip() for line in lines]
    starts = [number for number, line in enumerate(lines, 1) if SIGNATURE.match(line)]
    numbered = [(number, line) for number, line in enumerate(lines, 1) if number > starts[-1] and line]
    if any(re.match(r"-+\s+Trial \d+:\s+-+", line) for line in lines):
        raise binding.error("a printed boosted model lacks the weights of its votes", _SAVED)
    if any(line.startswith("Read misclassification costs") for line in lines):
        raise binding.error("models trained with costs are not supported", "weight the cases instead")
    if any(_SOFT_THRESHOLD.search(line) for line in lines):
        raise binding.error("with soft thresholds, a printed tree lacks the class counts that it predicts by", _SAVED)
    for earlier, start in pairwise(starts):
        pair = f"{lines[earlier - 1]} {lines[start - 1]}"
        if not _SAME_RUN.fullmatch(pair):
            binding.line = start
            raise binding.error(
                "another model begins here", "put each model in a separate file, and train without cross-validation"
            )
    heading = lines[starts[-1] - 1]
    if re.match(_RULES, heading):
        return _rule_set(numbered, binding, ordered=heading != "Rules:")
    end = next((index for index, (_, line) in enumerate(numbered) if _END.match(line)), None)
    if end is None:
        binding.line = len(lines)
        raise binding.truncated("the line 'Evaluation on training data' that follows a tree is missing")
    return _tree(numbered[:end], binding, heading)


def _tree(numbered: list[tuple[int, str]], binding: Binding, heading: str) -> Model:
    sections: dict[str, list[TreeLine]] = {"": []}
    current = sections[""]
    for number, margin, text in _unwrapped(numbered, _MARGIN):
        if found := _SUBTREE.fullmatch(text):
            current = sections[found[1]] = []
        else:
            current.append(TreeLine(number, margin // 4, text))
    root = parse_tree(sections.pop(""), binding, closing_colon=True, subtrees=sections)
    if heading != "Decision tree:":
        if heading.startswith("Simplified"):  # its errors are estimates, not counts
            for node in root.nodes():
                node.leaf = node.leaf and replace(node.leaf, errors=0.0)
        return printed_model(root, binding, "C4.5", rounding=0.05)
    if binding.outside == "unknown":
        raise binding.error(COUNTS_FOR_UNKNOWNS, _SAVED)
    model = printed_model(root, binding, "C5.0", rounding=0.05)
    if not (ties := sum(bool(leaf.cases) and 2 * leaf.errors >= (leaf.cases or 0) for leaf in root.leaves())):
        return model
    try:
        counted = TrainingTable(binding, model.labels, COUNTS_FOR_UNKNOWNS).recount(root, rounding=0.05)
    except RulenercError:  # the training rows are not available
        binding.warnings.append(
            f"{ties} leaves may hide a tie that C5.0 breaks in favour of a label other than the printed one; "
            "for an exact result, compile the .tree file or put the .data file next to the schema"
        )
        return model
    return replace(model, root=TreeConverter(model.labels, preferred=int(counted.counts.argmax())).to_verdicts(counted))


def _unwrapped(
    numbered: list[tuple[int, str]], margin: re.Pattern[str], gap: str = ""
) -> Iterator[tuple[int, int, str]]:
    """Yield each line's number, margin width and text, with wrapped lines joined.

    A long set continues after a comma, right below its first value.
    """
    remaining = iter(numbered)
    for number, line in remaining:
        width = len(line) - len(margin.sub("", line, count=1))
        first_value = line.find(" in {") + len(" in {")
        while " in {" in line and line.endswith(",") and (following := next(remaining, None)):
            line += gap + following[1][first_value:]
        yield number, width, line[width:]


@cache
def _rule_lines() -> pp.ParserElement:
    start = pp.Regex(r"Rule \d+:")("start") + pp.Opt(pp.Regex(rf"\((?P<cases>{NUMBER})(?:/(?P<errors>{NUMBER}))?.*"))
    end = pp.Literal("->") + "class" + pp.Regex(rf"(?P<label>.+?)\s+\[(?P<confidence>{NUMBER})%?\]")
    return start | end | (pp.Literal("Default class:") + pp.Regex(".+")("default")) | pp.Regex(".+")("test")


def _rule_set(numbered: list[tuple[int, str]], binding: Binding, ordered: bool) -> Model:
    """Read a rule set. C4.5's is `ordered`, so the first matching rule decides; in C5.0's all matching rules vote."""
    rules: list[VotingRule] = []
    tests, cases, errors = [], 0.0, 0.0
    untabbed = [(number, line.expandtabs()) for number, line in numbered]
    for number, _, text in _unwrapped(untabbed, re.compile(" *"), gap=" "):
        found = parse_line(_rule_lines(), number, text, binding, "a line of a rule")
        if found.default:
            break
        if found.test:
            tests.append(on_known_values(bind(parse_comparison(number, text, binding), binding, ", "), binding))
        elif found.start:
            if tests:
                raise binding.truncated("the rule before this one has no label")
            cases, errors = float(found.cases or 0), float(found.errors or 0)
        else:
            leaf = Leaf(found.label, cases or None, errors)
            rules.append(VotingRule(tuple(tests), leaf, round(1000 * float(found.confidence))))
            tests = []
    else:
        raise binding.truncated("the line 'Default class' that ends a rule set is missing")
    if not ordered:
        return voting_rules(
            rules, binding.require_schema("the order of its labels is needed to break ties").labels, found.default
        )
    root = Split(tuple(Branch(rule.tests, rule.leaf) for rule in rules), Leaf(found.default))
    labels = tuple(dict.fromkeys([*(rule.leaf.label for rule in rules), found.default]))
    return Model(labels, root, description=f"C4.5 list of {len(rules)} rules")
