"""A phase of decisions as a tree to browse, with how many spans of a corpus end at each verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.compiler.decisions import instructions
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.spans import Spans, to_tags
from rulenerc.engine.run import Run
from rulenerc.explain.reason import shortened
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test
from rulenerc.syntax.printer import print_line
from rulenerc.workbench.diff import among


class TreeNode(NamedTuple):
    """`cases` counts the spans that a verdict within these lines decided; it is None where there is no verdict."""

    code: str
    line: int
    last_line: int
    cases: int | None
    right: int
    twigs: list[TreeNode]


class Verdicts:
    """For each span that the phase runs over, the line that decided it, and whether gold agrees."""

    def __init__(self, run: Run, phase: DecisionPhase, gold: Spans) -> None:
        self.spans = run.subjects(phase)
        found = run.decisions(phase, self.spans)
        self.lines: Ints = np.array([origin.line for origin in run.program.origins], np.int32)[found.origin]
        self.right = _agreement(self.spans, found.label, phase, gold, run.tokens.size)

    def within(self, first_line: int, last_line: int) -> Spans:
        return self.spans.at((self.lines >= first_line) & (self.lines <= last_line))

    def twigs(self, phase: tree.Phase) -> list[TreeNode]:
        size = int(self.lines.max(initial=0)) + 1
        counts = np.array([np.bincount(self.lines, weights, size) for weights in (None, self.right)], np.int64)
        return list(_twigs(phase.body, dict(enumerate(counts.T.tolist()))))


def _agreement(spans: Spans, label: Ints, phase: DecisionPhase, gold: Spans, size: int) -> Mask:
    """A label that gold never has, such as NE, stands for any entity."""
    if phase.over is None:
        codes, tags = to_tags(gold, size)
        wanted: Mask = (
            np.array([phase.labels.index(tag) if tag in phase.labels else -1 for tag in tags])[codes] == label
        )
        return wanted
    same, bounded = label == instructions.SAME_LABEL, gold.find(spans.start, spans.end) >= 0
    labels = [*phase.labels, *spans.labels]
    given = spans._replace(label=np.where(same, spans.label + len(phase.labels), label.clip(0)), labels=labels or [""])
    typed = np.array([name in gold.labels for name in given.labels])[given.label]
    return np.where(label == instructions.REJECTED, ~bounded, np.where(typed, among(given, gold), bounded))


def _twigs(body: Sequence[tree.Node], counts: dict[int, list[int]]) -> Iterator[TreeNode]:
    for node in body:
        line = node.at.line
        match node:
            case tree.If(branches):
                for number, branch in enumerate(branches):
                    test = branch.condition
                    code = "else" if test is None else f"{'elif' if number else 'if'} {print_test(test)}"
                    yield _branch(shortened(code), branch.at.line, list(_twigs(branch.body, counts)))
            case tree.ForEachWord(variable, _, inner):
                yield _branch(f"for {variable} in span", line, list(_twigs(inner, counts)))
            case tree.ScoreTable(position, attribute, rows):
                code = f"score by {print_position(position) if position else 'span'}.{attribute}: {len(rows):,} rows"
                yield TreeNode(code, line, rows[-1].at.line, None, 0, [])
            case tree.Verdict():
                cases, right = counts.get(line, (0, 0))
                yield TreeNode(print_line(node), line, line, cases, right, [])
            case tree.AddWeights():
                yield TreeNode(shortened(print_line(node)), line, line, None, 0, [])


def _branch(code: str, line: int, twigs: list[TreeNode]) -> TreeNode:
    counted = [twig.cases for twig in twigs if twig.cases is not None]
    cases, right, last = sum(counted) if counted else None, sum(twig.right for twig in twigs), twigs[-1].last_line
    if len(twigs) == 1 and not twigs[0].twigs and not twigs[0].code.startswith(("if ", "for ")):
        return TreeNode(f"{code}: {twigs[0].code}", line, last, cases, right, [])
    return TreeNode(code, line, last, cases, right, twigs)
