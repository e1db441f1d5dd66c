"""A span's way through a phase of decisions, read from the trail that the matcher leaves on request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rulenerc.compiler.decisions import instructions as code
from rulenerc.compiler.program import DecisionPhase, SpanSource
from rulenerc.compiler.sources import PhaseSource
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import NOWHERE
from rulenerc.engine.decisions.phase import Decisions, decide, subjects, token_tags
from rulenerc.explain.conditions import Conditions, Subject
from rulenerc.explain.rules import blocker, defeat
from rulenerc.explain.sentence import Reason, SentenceView, fold, overlapping, shortened
from rulenerc.native.forking import cached_property
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_position, print_test
from rulenerc.syntax.printer import print_line

_MAX_STATEMENTS = 12  # of a large model, those that weigh most are shown first
_MAX_WEIGHTS = _MAX_BRANCHES = 4
_MAX_CONDITIONS = 150  # beyond these, a condition is shown without the values that decided it


def outranking(phase: DecisionPhase, origins: Any) -> Any:
    return np.isin(origins, phase.outranking)


class _Visit(NamedTuple):
    """Consecutive instructions of one statement or branch."""

    owner: tree.Node
    following: tree.Node | None
    row: int  # of the weights that it added, or -1
    word: int  # the loop's


class Decision(NamedTuple):
    """`label` is empty for a rejected span."""

    start: int
    end: int
    label: str
    score: float
    reason: Reason


class DecisionExplainer:
    def __init__(self, scene: SentenceView, number: int, phase: DecisionPhase, source: PhaseSource) -> None:
        self._scene, self._phase, self._source, self._layer = scene, phase, source, SpanSource("layer", number)
        self._conditions = Conditions(scene, source)
        self._spans = overlapping(subjects(scene.evidence, phase), scene.first, scene.last)
        self._found = self._traced()
        ends = (np.flatnonzero(self._found.trace[:, 1] == code.STOP) + 1).tolist()
        self._trails = np.split(self._found.trace, ends[:-1] if ends else [0] * self._spans.size)

    def _traced(self) -> Decisions:
        return decide(self._scene.evidence, self._phase, self._spans, True, True)

    @cached_property
    def _labels(self) -> list[str]:
        """Each subject's, or "" if it is rejected."""
        numbers = self._found.label
        if self._phase.over is None:
            numbers = token_tags(self._scene.evidence, self._phase).label[self._scene.first : self._scene.last]
        return [
            own if number == code.SAME_LABEL else "" if number == code.REJECTED else self._phase.labels[number]
            for number, (_, _, own) in zip(numbers.tolist(), self._spans.triples(), strict=True)
        ]

    def rows(self, start: int, end: int, exactly: bool = False) -> list[int]:
        """The subjects at these words."""
        if exactly and self._phase.over is not None:
            return np.flatnonzero((self._spans.start == start) & (self._spans.end == end)).tolist()
        return np.flatnonzero((self._spans.start < end) & (self._spans.end > start)).tolist()

    def why(self, start: int, end: int, label: str) -> list[Reason]:
        """For a span of the phase's layer."""
        rows = self.rows(start, end, exactly=True)
        if self._phase.over is None:
            return [self.decision(row, follow=True).reason for row in rows]
        rank = np.where(outranking(self._phase, self._found.origin), np.inf, self._found.score)
        own = max((row for row in rows if self._labels[row] == label), key=lambda row: rank[row])
        others = [self.decision(row).reason._replace(folded=True) for row in self.rows(start, end) if row != own]
        return [self.decision(own, follow=True).reason, *others[:3], *fold("other candidates: {}", others[3:])]

    def decision(self, row: int, follow: bool = False) -> Decision:
        span = self._spans.at(slice(row, row + 1))
        ((start, end, came_with),) = span.triples()
        label, score = self._labels[row], float(self._found.score[row])
        previous = self._labels[:row] if self._phase.over is None else []
        reader = _PathReader(self._conditions, self._phase, Subject(start, end, came_with, previous, follow))
        details = reader.read(self._source.node.body, self._visits(row, start, end))
        if follow and self._phase.over is not None:
            self._scene.provenance(self._phase.over, span, follow)
        text = f"{self._scene.words(start, end)} {f'gets {label}' if label else 'is rejected'}"
        if reader.verdict is None:
            text += self._weighing(row, reader.weighed)
        by_verdict = reader.verdict is not None and reader.verdict.weight is None
        loss = self._loss(span, label, score, by_verdict) if label and self._phase.over is not None else ""
        holds = bool(label and not loss) if self._phase.over is not None else None
        at = reader.verdict.at if reader.verdict else NOWHERE
        return Decision(start, end, label, score, Reason("", text + loss, holds, at, tuple(details)))

    def _visits(self, row: int, start: int, end: int) -> Iterator[_Visit]:
        owners, word = self._source.owners, start
        for current, following, added, _, _ in self._trails[row].tolist():
            operation, place, index, cursor = self._phase.code[current, : code.CURSOR + 1].tolist()
            if operation in (code.SET, code.STEP) and cursor == code.LOOP_CURSOR:
                word = word + index if operation == code.STEP else start if place == code.FROM_START else end - 1
            after = None if following == code.STOP else owners[following]
            if after is not owners[current]:
                yield _Visit(owners[current], after, added, word)

    def _weighing(self, row: int, weighed: bool) -> str:
        weights, labels = self._found.weights[row], self._phase.labels
        order = np.argsort(-weights, kind="stable")[:5]
        text = ", ".join(f"{labels[label] or 'reject'} {weights[label]:.4g}" for label in order)
        if self._phase.over is None and self._phase.policy == "best":
            before = labels.index(self._labels[row - 1]) if row else len(labels)
            step = self._phase.transitions[before, labels.index(self._labels[row])]
            return f" in the heaviest sequence: {text}; {step:+.4g} for following {[*labels, 'the start'][before]}"
        if not weighed:
            return ": it got no weight"
        tied = len(order) > 1 and weights[order[0]] == weights[order[1]]
        return f": {text}" + "; a tie goes to the label named first" * bool(tied)

    def _loss(self, span: Spans, label: str, score: float, by_verdict: bool) -> str:
        start, end = int(span.start[0]), int(span.end[0])
        winners = self._scene.overlapping(self._layer, start, end)
        if (start, end, label) in winners.triples():
            return ""
        if not winners.size:
            return f"; but its score, {score:.4g}, is below zero"
        verdicts = outranking(self._phase, winners.origin)
        if self._phase.policy == "best" and verdicts.any():
            winners, verdicts = winners.at(verdicts), verdicts[verdicts]
        row = blocker(self._phase.policy, winners)
        if verdicts[row] and not by_verdict:
            winner, why = winners.triples()[row], "has a verdict without a weight, and so outranks every score"
            why = why if self._phase.policy == "best" else defeat(self._phase.policy, (start, end), winner[:2], why)
            return f"; but it loses to {self._scene.words(*winner)}, which {why}"
        winner, theirs = (
            winners.triples()[row],
            winners.score.sum() if self._phase.policy == "best" else winners.score[row],
        )
        higher = "scores higher" if theirs > score else "scores as much and comes first"
        why = defeat(self._phase.policy, (start, end), winner[:2], higher)
        return f"; but it loses to {self._scene.words(*winner)}, which {why} ({theirs:.4g} against {score:.4g})"


class _PathReader:
    """Lays one trail over the statements that it went through."""

    def __init__(self, conditions: Conditions, phase: DecisionPhase, subject: Subject) -> None:
        self.verdict: tree.Verdict | None = None
        self.weighed = False
        self._conditions, self._phase, self._subject = conditions, phase, subject
        self._visits: list[_Visit] = []
        self._passed_over: list[tuple[tree.Branch, int]] = []
        self._heaviest = 0.0
        self._room = _MAX_CONDITIONS

    def read(self, body: Sequence[tree.Node], visits: Iterator[_Visit]) -> list[Reason]:
        self._visits = list(visits)[::-1]
        found: list[tuple[float, list[Reason]]] = []
        for statement in body:
            self._heaviest = 0.0
            if reasons := list(self._statement(statement)):
                found.append((self._heaviest, reasons))
        heaviest = sorted(range(len(found)), key=lambda number: -found[number][0])[:_MAX_STATEMENTS]
        shown = [reason for number in sorted(heaviest) for reason in found[number][1]]
        if lighter := [reasons for number, (_, reasons) in enumerate(found) if number not in heaviest]:
            text = f"and {len(lighter)} more that weigh less"
            shown.append(Reason("", text, True, details=tuple(chain(*lighter)), folded=True))
        failed = (self._branch("if", branch, False, word) for branch, word in self._passed_over[:_MAX_CONDITIONS])
        return [*shown, *fold("conditions that fail: {}", failed)]

    def _take(self, owner: tree.Node) -> _Visit | None:
        return self._visits.pop() if self._visits and self._visits[-1].owner is owner else None

    def _block(self, body: Sequence[tree.Statement]) -> list[Reason]:
        return [reason for statement in body for reason in self._statement(statement)]

    def _statement(self, statement: tree.Node) -> Iterator[Reason]:
        if isinstance(statement, tree.If):
            yield from self._branches(statement.branches)
        elif isinstance(statement, tree.ForEachWord):
            while (visit := self._take(statement)) and visit.following is _opening(statement.body):
                if details := self._block(statement.body):
                    word = self._conditions.scene.words(visit.word, visit.word + 1)
                    yield Reason(f"for {statement.variable} in span", word, None, statement.at, tuple(details))
        elif (visit := self._take(statement)) is None:
            return
        elif isinstance(statement, tree.Verdict):
            self.verdict, self._heaviest = statement, np.inf
            yield Reason(print_line(statement), at=statement.at)
        elif visit.row >= 0:
            yield self._weights(statement, visit)

    def _weights(self, statement: tree.Node, visit: _Visit) -> Reason:
        cells = slice(*self._phase.row_bounds[visit.row : visit.row + 2])
        self.weighed, self._heaviest = True, max([self._heaviest, *np.abs(self._phase.row_weights[cells])])
        added = sorted(
            zip(self._phase.row_weights[cells].tolist(), self._phase.row_labels[cells].tolist(), strict=True),
            key=lambda cell: -abs(cell[0]),
        )
        weights = [f"{self._phase.labels[label] or 'reject'} {weight:+.4g}" for weight, label in added]
        summary = ", ".join(weights[:_MAX_WEIGHTS]) + ", …" * (len(weights) > _MAX_WEIGHTS)
        if not isinstance(statement, tree.ScoreTable):
            is_short = len(added) <= _MAX_WEIGHTS and all(round(weight, 4) == weight for weight, _ in added)
            return Reason(print_line(statement) if is_short else summary, at=statement.at)
        row = self._conditions.table_row(statement, self._subject, visit.word)
        where = print_position(statement.position) if statement.position else "span"
        return Reason(f"score by {where}.{statement.attribute}", f"{row.text}: {summary}", at=row.at)

    def _branches(self, branches: Sequence[tree.Branch]) -> Iterator[Reason]:
        failed: list[tuple[tree.Branch, int]] = []
        for branch in branches:
            visit = self._take(branch)
            if visit is None and not (failed and branch.condition is None):
                break
            if visit is None or visit.following is _opening(branch.body):
                yield from self._taken(branch, visit, failed)
                return
            failed.append((branch, visit.word))
        self._passed_over += failed

    def _taken(
        self, branch: tree.Branch, visit: _Visit | None, failed: list[tuple[tree.Branch, int]]
    ) -> Iterator[Reason]:
        """Without a visit the branch is an `else`."""
        heading = Reason("else", holds=True, at=branch.at)
        if visit is not None:
            heading = self._branch("elif" if failed else "if", branch, True, visit.word)
        inner = self._block(branch.body)
        if self.verdict or (inner and visit is None):  # then what failed is part of the reason
            tried = [self._branch("elif" if at else "if", own, False, word) for at, (own, word) in enumerate(failed)]
            folded = Reason("", f"the {len(tried)} branches before", False, details=tuple(tried), folded=True)
            yield from tried if len(tried) <= _MAX_BRANCHES else [folded]
        else:
            self._passed_over += failed
        if len(branch.body) == 1 and isinstance(branch.body[0], tree.Verdict | tree.AddWeights):
            yield heading._replace(code=f"{heading.code}: {inner[0].code}")
        elif self.verdict:  # a tree's path reads best as a list
            yield from (heading, *inner)
        elif inner:
            yield heading._replace(details=(*fold("because", heading.details), *inner), folded=False)

    def _branch(self, keyword: str, branch: tree.Branch, holds: bool, word: int) -> Reason:
        assert branch.condition is not None
        reason = Reason(f"{keyword} {shortened(print_test(branch.condition))}", "", holds, branch.at)
        self._room -= 1
        if self._room < 0:
            return reason
        subject = self._subject._replace(follow=self._subject.follow and holds)
        summary, details = self._conditions.explained(branch.condition, subject, word)
        return reason._replace(text=summary, details=details, folded=True)


def _opening(body: Sequence[tree.Statement]) -> tree.Node:
    """The owner of the first instruction that a block runs."""
    return body[0].branches[0] if isinstance(body[0], tree.If) else body[0]
