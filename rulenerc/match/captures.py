"""Replays a rule on its matches to find their captures, test agreement and copy labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler.program import NONE, Agreement, Automaton, Outcome, Rule
from rulenerc.corpus.columns import owners
from rulenerc.corpus.spans import Spans
from rulenerc.lexicon.index import UNTYPED
from rulenerc.match.evidence import Evidence
from rulenerc.match.scan_kernels import ALL
from rulenerc.match.scanner import Scanner
from rulenerc.native.kernel import Ints, Longs, Mask


class _Runs(NamedTuple):
    """Stretches of tokens, each with the number of the match that it belongs to."""

    match: Longs
    start: Ints
    end: Ints

    def last_of_each(self) -> _Runs:
        last = np.diff(self.match, append=-1) != 0
        return _Runs(self.match[last], self.start[last], self.end[last])


class Replay:
    def __init__(self, evidence: Evidence, rule: Rule, number: int, scan: tuple[Scanner, Ints], matches: Spans) -> None:
        self._evidence, self._rule, self._matches = evidence, rule, matches
        self._whole = _Runs(np.arange(matches.size), matches.start, matches.end)
        sides = {}
        if any(capture.side == "match" for capture in rule.captures):
            sides["match"] = self._whole, scan[0].parts(scan[1], number, matches.start, matches.end)
        for side, context in (("left", rule.left), ("right", rule.right)):
            if context is not None:
                sides[side] = self._context(context, side)
        self._captures = [_runs(*sides[capture.side], list(capture.parts)) for capture in rule.captures]

    def _context(self, context: Automaton, side: str) -> tuple[_Runs, Ints]:
        """The context's longest match beside each match, and its parts."""
        tokens, matches = self._evidence.tokens, self._matches
        scanner, symbols = self._evidence.scan(context)
        start, end, _ = scanner.matches(symbols, tokens.sentences, ALL)
        reach = np.arange(tokens.size + 1, dtype=np.int32)
        if side == "left":
            np.minimum.at(reach, end, start)
            reach[tokens.sentences] = tokens.sentences
            start, end = reach[matches.start], matches.start
        else:
            np.maximum.at(reach, start, end)
            reach[tokens.sentences] = tokens.sentences
            start, end = matches.end, reach[matches.end]
        return _Runs(self._whole.match, start, end), scanner.parts(symbols, 0, start, end)

    def acceptable(self) -> Mask:
        """Which matches agree where they must, and have every label that they copy."""
        accepted = np.ones(self._matches.size, np.bool_)
        for agreement in self._rule.agreements:
            accepted &= self._agree(agreement)
        for outcome in self._rule.outcomes:
            if outcome.source is not None:
                accepted &= self._labels(outcome)[0] != NONE
        return accepted

    def spans(self) -> list[Spans]:
        found = []
        for outcome in self._rule.outcomes:
            match, start, end = self._runs_of(outcome.capture)
            label, labels = self._labels(outcome)
            found.append(self._matches.at(match)._replace(start=start, end=end, label=label[match], labels=labels))
        return found

    def _runs_of(self, capture: int) -> _Runs:
        return self._whole if capture == NONE else self._captures[capture]

    def _labels(self, outcome: Outcome) -> tuple[Ints, list[str]]:
        if outcome.source is None:
            return np.zeros(self._matches.size, np.int32), [str(outcome.label)]
        models = self._evidence.spans(outcome.source)
        if UNTYPED in models.labels:
            models = models.at(models.label != models.labels.index(UNTYPED))
        match, start, end = self._runs_of(outcome.model).last_of_each()
        label = np.full(self._matches.size, NONE, np.int32)
        label[match] = np.append(models.label, NONE)[models.find(start, end)]
        return label, list(models.labels)

    def _agree(self, agreement: Agreement) -> Mask:
        numbers: dict[str, int] = {}
        rows, sides = self._evidence.tokens.row_bounds(), []
        for capture, attribute in (
            (agreement.left, agreement.left_attribute),
            (agreement.right, agreement.right_attribute),
        ):
            match, _, end = self._captures[capture].last_of_each()
            counts = rows[end] - rows[end - 1]
            values = np.full((self._matches.size, counts.max(initial=0)), NONE)
            for reading in range(values.shape[1]):
                has = counts > reading
                codes, texts = self._evidence.attribute(attribute).at(rows[end[has] - 1] + reading).factorized()
                values[match[has], reading] = np.array([numbers.setdefault(text, len(numbers)) for text in texts])[
                    codes
                ]
            sides.append(values)
        left, right = sides[0][:, :, None], sides[1][:, None, :]
        agree: Mask = (((left == right) != agreement.negated) & (left != NONE) & (right != NONE)).any(axis=(1, 2))
        return agree


def _runs(stretches: _Runs, parts: Ints, wanted: list[int]) -> _Runs:
    bounds = np.concatenate(([0], (stretches.end - stretches.start).cumsum())).astype(np.int32)
    owner, captured = owners(bounds), np.isin(parts, wanted)
    breaks = np.ones(len(parts) + 1, np.bool_)
    breaks[1:-1] = captured[1:] != captured[:-1]
    breaks[bounds] = True
    first, last = np.flatnonzero(captured & breaks[:-1]), np.flatnonzero(captured & breaks[1:])
    shift = (stretches.start - bounds[:-1])[owner[first]]
    return _Runs(stretches.match[owner[first]], (first + shift).astype(np.int32), (last + 1 + shift).astype(np.int32))
