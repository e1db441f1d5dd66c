"""Replays a rule on its matches to find their captures, test agreement and copy labels."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import NONE, Attribute, Automaton, Outcome, Rule, SpanSource
from rulenerc.corpus.columns import ABSENT, COLUMNS, EMPTY, owners
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.patterns.agreement import Equal, Readings, Unequal, agreeing
from rulenerc.engine.patterns.kernels import ALL
from rulenerc.engine.patterns.parses import Parse, Runs
from rulenerc.engine.patterns.scanner import Scanner
from rulenerc.lexicon.index import UNTYPED

MAX_TOKENS_AT_ONCE = 200_000  # agreement takes some tens of numbers for each captured token, so it works in pieces


class _Compared(NamedTuple):
    """Each reading of each token that `where` compares. See `agreement.Readings` for the first two fields."""

    match: Longs
    token: Longs
    row: Longs  # in the batch
    passed: Mask  # whether it passed the bracket that took the token
    captures: Mask  # by reading and capture, whether that took the token


class CaptureReplay:
    def __init__(
        self, evidence: BatchContext, rule: Rule, number: int, scan: tuple[Scanner, Ints], matches: Spans
    ) -> None:
        self._evidence, self._rule, self._matches = evidence, rule, matches
        self._whole = Runs(np.arange(matches.size), matches.start, matches.end)
        self._parses: dict[str, Parse] = {}
        if any(capture.side == "match" for capture in rule.captures):
            self._parses["match"] = Parse(self._whole, scan[0].parts(scan[1], number, matches.start, matches.end))
        for side, context in (("left", rule.left), ("right", rule.right)):
            if context is not None:
                self._parses[side] = self._context(context, side)
        self._captures = [self._parses[capture.side].runs(capture.parts) for capture in rule.captures]

    def _context(self, context: Automaton, side: str) -> Parse:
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
        return Parse(Runs(self._whole.match, start, end), scanner.parts(symbols, 0, start, end))

    def acceptable(self) -> Mask:
        """Which matches agree where they must, and have every label that they copy."""
        accepted = self._agreeing()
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

    def _runs_of(self, capture: int) -> Runs:
        return self._whole if capture == NONE else self._captures[capture]

    def _copied(self, source: SpanSource, outcome: Outcome) -> tuple[Runs, Ints, list[str]]:
        """The runs that lend their labels, and those labels or NONE. What is labelled like itself has many runs."""
        spans, runs = self._evidence.spans(source), self._runs_of(outcome.model)
        if UNTYPED in spans.labels:
            spans = spans.at(spans.label != spans.labels.index(UNTYPED))
        runs = runs if outcome.model == outcome.capture else runs.last_of_each()
        return runs, np.append(spans.label, np.int32(NONE))[spans.find(runs.start, runs.end)], list(spans.labels)

    def _agreeing(self) -> Mask:
        if not self._rule.agreements:
            return np.ones(self._matches.size, np.bool_)
        sizes = sum(self._parses[side].stretches.bounds().astype(np.int64) for side, _ in self._rule.brackets)
        cuts = np.flatnonzero(np.diff(sizes // MAX_TOKENS_AT_ONCE)) + 1
        pieces = pairwise(sorted({0, *cuts.tolist(), self._matches.size}))
        agreed = np.concatenate([self._agreeing_between(first, end) for first, end in pieces])
        for capture in self._compared_captures():
            agreed &= np.bincount(self._captures[capture].match, minlength=len(agreed)) > 0
        return agreed

    def _agreeing_between(self, first: int, end: int) -> Mask:
        compared = self._compared(first, end)
        readings, comparisons = Readings(compared.match - first, compared.token, end - first), []
        for test in self._rule.agreements:
            numbers: dict[str, int] = {}
            left, right = (self._values(compared, *side, numbers) for side in (test[:2], test[2:4]))
            comparisons.append((Unequal if test.negated else Equal)(readings, left, right))
        return agreeing(readings, compared.passed, comparisons)

    def _compared_captures(self) -> list[int]:
        return sorted({capture for test in self._rule.agreements for capture in (test.left, test.right)})

    def _compared(self, first: int, end: int) -> _Compared:
        """For those matches."""
        sides, token_count = [], 0
        for side, brackets in self._rule.brackets:
            parse = self._parses[side].between(first, end)
            places, rows = parse.readings(self._evidence)
            captures = np.zeros((len(rows), len(self._captures)), np.bool_)
            for number in self._compared_captures():
                if self._rule.captures[number].side == side:
                    captures[:, number] = np.isin(parse.parts, self._rule.captures[number].parts)[places]
            match = parse.stretches.match[owners(parse.stretches.bounds())[places]]
            fields = match, places + token_count, rows, parse.passed(self._evidence, brackets), captures
            kept = np.flatnonzero(captures.any(axis=1))
            sides.append([field[kept] for field in fields])
            token_count += len(parse.parts)
        return _Compared._make(map(np.concatenate, zip(*sides, strict=True)))

    def passing_rows(self, capture: int) -> Longs:
        """The readings that passed their brackets, of the tokens of a capture that `where` compares."""
        compared = self._compared(0, self._matches.size)
        return compared.row[compared.passed & compared.captures[:, capture]]

    def _values(self, compared: _Compared, capture: int, attribute: Attribute, numbers: dict[str, int]) -> Longs:
        """Coded by `numbers`, so that two attributes can be compared; NONE outside the capture."""
        inside = np.flatnonzero(compared.captures[:, capture])
        codes, texts = self._evidence.attribute(attribute).at(compared.row[inside]).factorized()
        missing = EMPTY if attribute.name in COLUMNS[1:] else ABSENT
        coded = [numbers.setdefault(ABSENT if text == missing else text, len(numbers)) for text in texts]
        values = np.full(len(compared.row), NONE, np.int64)
        values[inside] = np.array(coded, np.int64)[codes]
        return values
