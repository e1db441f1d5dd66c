"""Shows a phase of decisions as a tree to browse, with the spans of a corpus that reach each statement.

The engine says which lines gave each span a verdict or weights. The cases of a branch or a table are the spans that any
line within it had such an effect on.

An *anchor* names a rule or a statement by its phase and the headings that lead to it, so lines can move.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.compiler.decisions import instructions
from rulenerc.compiler.program import DecisionPhase
from rulenerc.corpus.annotation import outermost
from rulenerc.corpus.spans import Spans, to_tags
from rulenerc.diagnostics import error
from rulenerc.explain.reason import shortened
from rulenerc.studio.editing.runner import GrammarRun
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test
from rulenerc.syntax.literals import quote_if_needed
from rulenerc.syntax.printer import print_line
from rulenerc.workbench.diff import among

_MAX_TABLE_ROWS = 50
_TRACED_AT_ONCE = 2000  # spans; a trace has a row for every step of each


class Node(NamedTuple):
    """A rule, statement, branch or row on the lines from `line` to `last_line`. `key` is unique among its siblings."""

    key: str
    code: str
    line: int
    last_line: int
    children: Sequence[Node] = ()
    is_table: bool = False


def outline(body: Sequence[tree.Node]) -> list[Node]:
    """Return the nodes of a phase's body, or of a block in it."""
    seen, nodes = Counter[str](), []
    for node in _nodes(body):
        seen[node.key] += 1
        nodes.append(node._replace(key=f"{node.key} #{seen[node.key]}"))
    return nodes


def _nodes(body: Sequence[tree.Node]) -> Iterator[Node]:
    for node in body:
        line = node.at.line
        match node:
            case tree.Rule(name):
                yield Node(f"rule {name}", f"rule {name}", line, line)
            case tree.If(branches):
                for number, branch in enumerate(branches):
                    test = branch.condition
                    code = "else" if test is None else f"{'elif' if number else 'if'} {print_test(test)}"
                    yield _parent(code, branch.at.line, branch.body)
            case tree.ForEachWord(variable, _, inner):
                yield _parent(f"for {variable} in span", line, inner)
            case tree.ScoreTable(position, attribute, rows):
                key = f"score by {print_position(position) if position else 'span'}.{attribute}"
                yield Node(key, f"{key}: {len(rows):,} rows", line, rows[-1].at.line, outline(rows), is_table=True)
            case tree.Row(value, weights):
                cells = ", ".join(f"{quote_if_needed(label)} {weight:+g}" for label, weight in weights)
                yield Node(str(value), shortened(f"{quote_if_needed(value)}: {cells}"), line, line)
            case tree.Verdict() | tree.AddWeights():
                yield Node(type(node).__name__, shortened(print_line(node)), line, line)


def _parent(heading: str, line: int, body: Sequence[tree.Node]) -> Node:
    """Return the node of a branch or a loop. A body of one simple statement is shown on the same line."""
    children, key = outline(body), heading.removeprefix("el") if heading.startswith("elif") else heading
    if len(body) == 1 and isinstance(body[0], tree.Verdict | tree.AddWeights):
        return Node(key, f"{shortened(heading)}: {children[0].code}", line, children[0].line)
    return Node(key, shortened(heading), line, children[-1].last_line, children)


class Cases:
    """The spans that a phase of decisions runs over, with the lines that had an effect on each."""

    def __init__(self, shown: GrammarRun, number: int) -> None:
        phase, source = shown.draft.program.phases[number], shown.draft.sources.phases[number]
        assert isinstance(phase, DecisionPhase)
        run = shown.with_inputs_of(phase)
        self._phase, self._body, self._tokens, self.spans = phase, source.node.body, run.tokens, run.subjects(phase)
        self._labels = run.tags(phase).codes if phase.over is None else run.decisions(phase, self.spans).label
        sentence_firsts = self.spans.start.searchsorted(run.tokens.sentences)
        cuts = sentence_firsts[sentence_firsts.searchsorted(np.arange(0, self.spans.size, _TRACED_AT_ONCE))]
        inspector, rows, lines = run.inspect(phase), [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        for first, end in pairwise(sorted({*cuts.tolist(), self.spans.size})):
            own_rows, own_lines = inspector.effective_lines(phase, source.source_map, self.spans.at(slice(first, end)))
            rows.append(own_rows + first)
            lines.append(own_lines)
        order = np.concatenate(lines).argsort(kind="stable")
        self._rows, self._lines = np.concatenate(rows)[order], np.concatenate(lines)[order]

    @staticmethod
    def of(shown: GrammarRun, number: int) -> Cases:
        """Return the cases of a phase, which are found once for each run."""
        return shown.derived(("cases", number), lambda: Cases(shown, number))

    def _slice(self, node: Node) -> slice:
        return slice(*self._lines.searchsorted(np.array([node.line, node.last_line + 1], np.int32)))

    def rows(self, node: Node) -> Ints:
        """Return the rows of the spans that the node had an effect on."""
        return np.unique(self._rows[self._slice(node)])

    def tree(self, gold: Spans, reviewed: Mask) -> list[dict[str, Any]]:
        """Return the nodes, each with its `cases`, those of them that are `judged`, and those that end up `right`."""
        is_judged = reviewed[self._tokens.sentence_of()[self.spans.start]]
        if self._phase.over is None:
            is_right = is_judged & _right_tags(self._labels, self._phase, gold)
        else:
            is_right = is_judged & _right_labels(self.spans, self._labels, self._phase, gold)

        def counted(node: Node) -> dict[str, Any]:
            rows, children = self.rows(node), node.children
            if node.is_table:
                children = sorted(children, key=lambda row: (own := self._slice(row)).start - own.stop)
            return {
                "key": node.key,
                "code": node.code,
                "line": node.line,
                "cases": len(rows),
                "judged": int(is_judged[rows].sum()),
                "right": int(is_right[rows].sum()),
                "children": list(map(counted, children[:_MAX_TABLE_ROWS] if node.is_table else children)),
                "more": max(0, len(children) - _MAX_TABLE_ROWS) if node.is_table else 0,
            }

        return list(map(counted, outline(self._body)))


def _right_tags(decided: Ints, phase: DecisionPhase, gold: Spans) -> Mask:
    """Return which tokens got the tag that they have in the outermost gold entities."""
    codes, tags = to_tags(outermost(gold), len(decided))
    wanted = np.array([phase.labels.index(tag) if tag in phase.labels else -1 for tag in tags])[codes]
    right: Mask = wanted == decided
    return right


def _right_labels(spans: Spans, decided: Ints, phase: DecisionPhase, gold: Spans) -> Mask:
    """Return which spans were decided correctly. A label that gold never has, such as NE, stands for any entity."""
    has_gold_bounds = gold.find(spans.start, spans.end) >= 0
    labels = [*phase.labels, *spans.labels] or [""]
    label = np.where(decided == instructions.SAME_LABEL, spans.label + len(phase.labels), decided.clip(0))
    has_gold_label = np.array([name in gold.labels for name in labels])[label]
    if_accepted = np.where(has_gold_label, among(spans._replace(label=label, labels=labels), gold), has_gold_bounds)
    return np.where(decided == instructions.REJECTED, ~has_gold_bounds, if_accepted)


def anchor_at(shown: GrammarRun, path: str, line: int, cases: bool) -> dict[str, Any]:
    """Return the anchor of the code on a line. It stands for its `cases`, or else for the entities that it made."""
    phases = [source.node for source in shown.draft.sources.phases if os.path.realpath(source.node.at.path) == path]
    phase = next((node for node in reversed(phases) if node.at.line <= line), None)
    if phase is None:
        raise error("there is no rule on this line")
    trail, nodes, title = [], outline(phase.body), f"phase {phase.name}"
    while node := next((own for own in nodes if own.line <= line <= own.last_line), None):
        trail.append(node.key)
        title, nodes = node.code, [] if node.line == line else list(node.children)
    return {"path": path, "phase": phase.name, "trail": trail, "cases": cases, "title": title}


def anchored_spans(shown: GrammarRun, anchor: Mapping[str, Any]) -> Spans:
    """Return the spans that an anchor stands for in this version of the grammar."""
    gone = error(f"the grammar no longer has this: {anchor['title']}")
    phases = [source.node for source in shown.draft.sources.phases]
    names = [(os.path.realpath(phase.at.path), phase.name) for phase in phases]
    if (anchor["path"], anchor["phase"]) not in names:
        raise gone
    number = names.index((anchor["path"], anchor["phase"]))
    at = phases[number].at
    node = Node("", "", at.line, at.line, outline(phases[number].body))
    for key in anchor["trail"]:
        if (child := next((own for own in node.children if own.key == key), None)) is None:
            raise gone
        node = child
    if anchor["cases"] and isinstance(shown.draft.program.phases[number], DecisionPhase):
        cases = Cases.of(shown, number)
        return cases.spans.at(cases.rows(node))
    spans, origins = shown.result[:2]
    is_within = [origin.path == at.path and node.line <= origin.line <= node.last_line for origin in origins]
    return spans.at(np.array([*is_within, False])[spans.origin])
