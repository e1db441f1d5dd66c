"""Replays a rule on its matches to find their captures, test their agreement and copy labels.

The scan reports only a match's bounds and its rule. For a rule that needs more, the automaton is run again on each
match, to learn which part of the pattern took each token (`parses.py`). A capture is a set of parts, so its tokens
follow from that. A context that has captures is parsed in the same way.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.compiler.program import NONE, Attribute, Automaton, Outcome, Policy, Rule, Side, SpanSource
from rulenerc.corpus.attributes import missing_value
from rulenerc.corpus.columns import ABSENT, owners
from rulenerc.corpus.spans import Spans
from rulenerc.engine.context import BatchContext
from rulenerc.engine.patterns.agreement import CapturedReadings, Equal, Unequal, agreeing
from rulenerc.engine.patterns.parses import Parse, TokenRanges
from rulenerc.engine.patterns.scanner import Scanner
from rulenerc.engine.probing import scan
from rulenerc.lexicon.declaration import UNTYPED

MAX_TOKENS_AT_ONCE = 200_000  # Agreement needs some tens of numbers for each captured token, so it works in pieces.


class _Compared(NamedTuple):
    """A row for each reading of each token that `where` compares. `match` and `token` are as in `CapturedReadings`."""

    match: Longs
    token: Longs
    reading: Longs  # The reading's row in the batch.
    passed: Mask  # Whether it passed the bracket that took the token.
    captures: Mask  # A column for each capture, which says whether that took the token.


class CaptureReplay:
    """The captures of one rule in some of its matches.

    `number` is the rule's index in its phase, and `scanned` the phase's scanner with the tokens as its symbols.
    """

    def __init__(
        self, context: BatchContext, rule: Rule, number: int, scanned: tuple[Scanner, Ints], matches: Spans
    ) -> None:
        self._context, self._rule, self._matches = context, rule, matches
        self._whole = TokenRanges(np.arange(matches.size), matches.start, matches.end)
        self._parses: dict[Side, Parse] = {}
        if any(capture.side is Side.MATCH for capture in rule.captures):
            scanner, symbols = scanned
            self._parses[Side.MATCH] = Parse(self._whole, scanner.parts(symbols, number, matches.start, matches.end))
        for side, automaton in ((Side.LEFT, rule.left), (Side.RIGHT, rule.right)):
            if automaton is not None:
                self._parses[side] = self._parse_beside(automaton, side)
        self._captures = [self._parses[capture.side].taken_by(capture.parts) for capture in rule.captures]

    def acceptable(self) -> Mask:
        """Return which matches satisfy the rule's `where`, and find every label that the rule copies."""
        accepted = self._agreeing()
        for outcome in self._rule.outcomes:
            if outcome.source is not None:
                models, label, _ = self._copied(outcome.source, outcome)
                accepted &= np.bincount(models.match, minlength=len(accepted)) > 0
                accepted[models.match[label == NONE]] = False
        return accepted

    def spans(self) -> list[Spans]:
        """Return the labelled spans of each of the rule's outcomes. They keep their matches' origins and scores."""
        found = []
        for outcome in self._rule.outcomes:
            match, start, end = self.ranges_of(outcome.capture)
            label, labels = np.zeros(len(match), np.int32), [str(outcome.label)]
            if outcome.source is not None:
                models, label, labels = self._copied(outcome.source, outcome)
                label = label if outcome.model == outcome.capture else label[models.match.searchsorted(match)]
            found.append(Spans(start, end, label, self._matches.origin[match], self._matches.score[match], labels))
        return found

    def passing_readings(self, capture: int) -> Longs:
        """Return the rows of the readings that passed their brackets, in a capture that `where` compares."""
        compared = self._compared(0, self._matches.size)
        return compared.reading[compared.passed & compared.captures[:, capture]]

    def _parse_beside(self, automaton: Automaton, side: Side) -> Parse:
        """Parse the longest match of a left or right context beside each of the rule's matches."""
        tokens, matches = self._context.tokens, self._matches
        scanner, symbols = scan(self._context, automaton)
        start, end, _ = scanner.matches(symbols, tokens.sentences, Policy.ALL)
        reach = np.arange(tokens.size + 1, dtype=np.int32)  # How far the context extends from each position.
        if side is Side.LEFT:
            np.minimum.at(reach, end, start)
            reach[tokens.sentences] = tokens.sentences
            start, end = reach[matches.start], matches.start
        else:
            np.maximum.at(reach, start, end)
            reach[tokens.sentences] = tokens.sentences
            start, end = matches.end, reach[matches.end]
        return Parse(TokenRanges(self._whole.match, start, end), scanner.parts(symbols, 0, start, end))

    def ranges_of(self, capture: int) -> TokenRanges:
        """Return the runs of tokens that a capture took or, for NONE, the whole matches."""
        return self._whole if capture == NONE else self._captures[capture]

    def _copied(self, source: SpanSource, outcome: Outcome) -> tuple[TokenRanges, Ints, list[str]]:
        """Return the ranges whose labels an outcome copies, the number of each one's label or NONE, and the labels.

        A capture that copies its own label has one for each of its ranges. Otherwise the model's last range counts.
        """
        spans, models = self._context.spans(source), self.ranges_of(outcome.model)
        if UNTYPED in spans.labels:
            spans = spans.at(spans.label != spans.labels.index(UNTYPED))
        if outcome.model != outcome.capture:
            models = models.last_of_each()
        label_or_none = np.append(spans.label, np.int32(NONE))  # `find` gives -1 where there is no span.
        return models, label_or_none[spans.find(models.start, models.end)], list(spans.labels)

    def _agreeing(self) -> Mask:
        if not self._rule.agreements:
            return np.ones(self._matches.size, np.bool_)
        tokens_before = sum(self._parses[side].ranges.offsets().astype(np.int64) for side, _ in self._rule.brackets)
        cuts = np.flatnonzero(np.diff(tokens_before // MAX_TOKENS_AT_ONCE)) + 1
        pieces = pairwise(sorted({0, *cuts.tolist(), self._matches.size}))
        agreed = np.concatenate([self._agreeing_between(first, end) for first, end in pieces])
        for capture in self._compared_captures():  # A capture that took no word agrees with nothing.
            agreed &= np.bincount(self._captures[capture].match, minlength=len(agreed)) > 0
        return agreed

    def _agreeing_between(self, first: int, end: int) -> Mask:
        compared = self._compared(first, end)
        readings, comparisons = CapturedReadings(compared.match - first, compared.token, end - first), []
        for test in self._rule.agreements:
            codes: dict[str, int] = {}
            left = self._values(compared, test.left, test.left_attribute, codes)
            right = self._values(compared, test.right, test.right_attribute, codes)
            comparisons.append((Unequal if test.negated else Equal)(readings, left, right))
        return agreeing(readings, compared.passed, comparisons)

    def _compared_captures(self) -> list[int]:
        return sorted({capture for test in self._rule.agreements for capture in (test.left, test.right)})

    def _compared(self, first: int, end: int) -> _Compared:
        """List the compared readings of the matches from number `first` up to `end`, in the contexts too."""
        sides, token_count = [], 0
        for side, brackets in self._rule.brackets:
            parse = self._parses[side].between(first, end)
            tokens, rows = parse.readings(self._context)
            captures = np.zeros((len(rows), len(self._captures)), np.bool_)
            for number in self._compared_captures():
                if self._rule.captures[number].side == side:
                    captures[:, number] = np.isin(parse.parts, self._rule.captures[number].parts)[tokens]
            match = parse.ranges.match[owners(parse.ranges.offsets())[tokens]]
            fields = match, tokens + token_count, rows, parse.passed(self._context, brackets), captures
            kept = np.flatnonzero(captures.any(axis=1))
            sides.append([field[kept] for field in fields])
            token_count += len(parse.parts)
        return _Compared._make(map(np.concatenate, zip(*sides, strict=True)))

    def _values(self, compared: _Compared, capture: int, attribute: Attribute, codes: dict[str, int]) -> Longs:
        """Return the code of an attribute's value in each row, or NONE outside the capture.

        Both sides of a comparison extend the same `codes`, so that different attributes can be compared.
        """
        inside = np.flatnonzero(compared.captures[:, capture])
        indexes, texts = self._context.attribute(attribute).at(compared.reading[inside]).factorized()
        missing = missing_value(attribute.name)
        coded = [codes.setdefault(ABSENT if text == missing else text, len(codes)) for text in texts]
        values = np.full(len(compared.reading), NONE, np.int64)
        values[inside] = np.array(coded, np.int64)[indexes]
        return values
