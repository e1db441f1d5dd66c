"""Shows a phase of decisions as a tree to browse, with how many spans of a corpus end at each verdict.

The engine gives each span the origin of the verdict that decided it. Origins are lines of the grammar, so the spans are
counted by line, and each branch sums the counts of the lines within it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.compiler.decisions import instructions
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.spans import Spans, to_tags
from rulenerc.engine.run import Run
from rulenerc.explain.reason import shortened
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test
from rulenerc.syntax.printer import print_line
from rulenerc.workbench.diff import among


class TreeNode(NamedTuple):
    """A statement or a branch, which takes the lines from `line` to `last_line`.

    `cases` counts the spans that a verdict within these lines decided, and is None if there is no verdict there.
    `right` counts those of them on which gold agrees.
    """

    code: str
    line: int
    last_line: int
    cases: int | None
    right: int
    children: list[TreeNode]


class Verdicts:
    """The spans that a phase runs over, each with the line that decided it and whether gold agrees."""

    def __init__(self, run: Run, phase: DecisionPhase, gold: Spans) -> None:
        self.spans = run.subjects(phase)
        found = run.decisions(phase, self.spans)
        self.lines: Ints = np.array([origin.line for origin in run.program.origins], np.int32)[found.origin]
        if phase.over is None:
            self.right = _right_tags(found.label, phase, gold)
        else:
            self.right = _right_labels(self.spans, found.label, phase, gold)

    def within(self, first_line: int, last_line: int) -> Spans:
        """Return the spans that were decided on these lines."""
        return self.spans.at((self.lines >= first_line) & (self.lines <= last_line))

    def nodes(self, phase: tree.Phase) -> list[TreeNode]:
        """Return a node for each top-level statement of the phase."""
        cases, right = Counter(self.lines.tolist()), Counter(self.lines[self.right].tolist())
        return list(_nodes(phase.body, cases, right))


def _right_tags(decided: Ints, phase: DecisionPhase, gold: Spans) -> Mask:
    """Return which tokens got the tag that they have in the outermost gold entities."""
    codes, tags = to_tags(outermost(gold), len(decided))
    wanted = np.array([phase.labels.index(tag) if tag in phase.labels else -1 for tag in tags])[codes]
    right: Mask = wanted == decided
    return right


def _right_labels(spans: Spans, decided: Ints, phase: DecisionPhase, gold: Spans) -> Mask:
    """Return which spans were decided rightly. A label that gold never has, such as NE, stands for any entity."""
    has_gold_bounds = gold.find(spans.start, spans.end) >= 0
    labels = [*phase.labels, *spans.labels] or [""]
    label = np.where(decided == instructions.SAME_LABEL, spans.label + len(phase.labels), decided.clip(0))
    has_gold_type = np.array([name in gold.labels for name in labels])[label]
    if_accepted = np.where(has_gold_type, among(spans._replace(label=label, labels=labels), gold), has_gold_bounds)
    return np.where(decided == instructions.REJECTED, ~has_gold_bounds, if_accepted)


def _nodes(body: Sequence[tree.Node], cases: Counter[int], right: Counter[int]) -> Iterator[TreeNode]:
    for node in body:
        line = node.at.line
        match node:
            case tree.If(branches):
                for number, branch in enumerate(branches):
                    test = branch.condition
                    code = "else" if test is None else f"{'elif' if number else 'if'} {print_test(test)}"
                    yield _parent(shortened(code), branch.at.line, list(_nodes(branch.body, cases, right)))
            case tree.ForEachWord(variable, _, inner):
                yield _parent(f"for {variable} in span", line, list(_nodes(inner, cases, right)))
            case tree.ScoreTable(position, attribute, rows):
                code = f"score by {print_position(position) if position else 'span'}.{attribute}: {len(rows):,} rows"
                yield TreeNode(code, line, rows[-1].at.line, None, 0, [])
            case tree.Verdict():
                yield TreeNode(print_line(node), line, line, cases[line], right[line], [])
            case tree.AddWeights():
                yield TreeNode(shortened(print_line(node)), line, line, None, 0, [])


def _parent(code: str, line: int, children: list[TreeNode]) -> TreeNode:
    """Return the node of a branch or a loop. A body of one simple statement is shown on the same line."""
    counts = [child.cases for child in children if child.cases is not None]
    cases, right = sum(counts) if counts else None, sum(child.right for child in children)
    first, last_line = children[0], children[-1].last_line
    if len(children) == 1 and not first.children and not first.code.startswith(("if ", "for ")):
        return TreeNode(f"{code}: {first.code}", line, last_line, cases, right, [])
    return TreeNode(code, line, last_line, cases, right, children)
