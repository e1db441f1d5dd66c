"""Replays a rule on its matches to find their captures, test agreement and copy labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.compiler.program import NONE, Attribute, Automaton, Outcome, Rule, Source
from rulenerc.corpus.columns import ABSENT, COLUMNS, EMPTY, owners
from rulenerc.corpus.spans import Spans
from rulenerc.lexicon.index import UNTYPED
from rulenerc.match.evidence import Evidence
from rulenerc.match.scan_kernels import ALL
from rulenerc.match.scanner import MOST_CANDIDATES, Scanner, TooManyCandidatesError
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
        accepted = np.zeros(self._matches.size, np.bool_)
        accepted[self._agreeing()] = True
        for outcome in self._rule.outcomes:
            if outcome.source is not None:
                models, label, _ = self._copied(outcome.source, outcome)
                accepted &= np.bincount(models.match, minlength=len(accepted)) > 0
                accepted[models.match[label == NONE]] = False
        return accepted

    def spans(self) -> list[Spans]:
        found = []
        for outcome in self._rule.outcomes:
            match, start, end = self._runs_of(outcome.capture)
            label, labels = np.zeros(len(match), np.int32), [str(outcome.label)]
            if outcome.source is not None:
                models, label, labels = self._copied(outcome.source, outcome)
                label = label if outcome.model == outcome.capture else label[models.match.searchsorted(match)]
            found.append(self._matches.at(match)._replace(start=start, end=end, label=label, labels=labels))
        return found

    def _runs_of(self, capture: int) -> _Runs:
        return self._whole if capture == NONE else self._captures[capture]

    def _copied(self, source: Source, outcome: Outcome) -> tuple[_Runs, Ints, list[str]]:
        """The runs that lend their labels, and those labels or NONE. What is labelled like itself has many runs."""
        spans, runs = self._evidence.spans(source), self._runs_of(outcome.model)
        if UNTYPED in spans.labels:
            spans = spans.at(spans.label != spans.labels.index(UNTYPED))
        runs = runs if outcome.model == outcome.capture else runs.last_of_each()
        return runs, np.append(spans.label, np.int32(NONE))[spans.find(runs.start, runs.end)], list(spans.labels)

    def _agreeing(self) -> Longs:
        """The matches in which one reading of each capture satisfies all the comparisons together."""
        match, rows = self._whole.match, dict[int, Longs]()  # a row for each choice of readings that still agrees
        for left, left_attribute, right, right_attribute, negated in self._rule.agreements:
            for capture in sorted({left, right} - rows.keys()):
                choice, readings = self._last_readings(capture, match)
                match, rows = match[choice], {other: at[choice] for other, at in rows.items()} | {capture: readings}
            numbers: dict[str, int] = {}
            left_values = self._values(left_attribute, rows[left], numbers)
            agree = (left_values == self._values(right_attribute, rows[right], numbers)) != negated
            match, rows = match[agree], {capture: at[agree] for capture, at in rows.items()}
        return match

    def _last_readings(self, capture: int, match: Longs) -> tuple[Ints, Longs]:
        """Each reading of the capture's last token in each of these matches, with its place in `match`."""
        runs, bounds = self._captures[capture].last_of_each(), self._evidence.tokens.row_bounds()
        first, counts = np.zeros((2, self._matches.size), np.int64)
        first[runs.match], counts[runs.match] = bounds[runs.end - 1], bounds[runs.end] - bounds[runs.end - 1]
        offsets = np.concatenate(([0], counts[match].cumsum()))
        if offsets[-1] > MOST_CANDIDATES:
            raise TooManyCandidatesError(0)
        choice = owners(offsets)
        return choice, (first[match] - offsets[:-1])[choice] + np.arange(len(choice))

    def _values(self, attribute: Attribute, rows: Longs, numbers: dict[str, int]) -> Longs:
        """Coded by `numbers`, so that two attributes can be compared."""
        codes, texts = self._evidence.attribute(attribute).at(rows).factorized()
        missing = EMPTY if attribute.name in COLUMNS[1:] else ABSENT
        coded = [numbers.setdefault(ABSENT if text == missing else text, len(numbers)) for text in texts]
        return np.array(coded, np.int64)[codes]


def _runs(stretches: _Runs, parts: Ints, wanted: list[int]) -> _Runs:
    bounds = np.concatenate(([0], (stretches.end - stretches.start).cumsum())).astype(np.int32)
    owner, captured = owners(bounds), np.isin(parts, wanted)
    breaks = np.ones(len(parts) + 1, np.bool_)
    breaks[1:-1] = captured[1:] != captured[:-1]
    breaks[bounds] = True
    first, last = np.flatnonzero(captured & breaks[:-1]), np.flatnonzero(captured & breaks[1:])
    shift = (stretches.start - bounds[:-1])[owner[first]]
    return _Runs(stretches.match[owner[first]], (first + shift).astype(np.int32), (last + 1 + shift).astype(np.int32))
