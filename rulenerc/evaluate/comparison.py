"""Compares predicted entities with gold exactly as it was marked.

Gold need not follow the tokens: in `<LOC>London</LOC>-proof`, it ends inside one. Both sides are therefore put on a
`Scale` that is fine enough to tell `London` from `London-proof`, and are scored there.
"""

from __future__ import annotations

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError
from rulenerc.evaluate.mistakes import Judged, Kind, judge
from rulenerc.evaluate.notation import Entity, forms_of
from rulenerc.evaluate.scores import Scores, comparable, score


class Scale:
    """Positions in a text: its tokens or, if `fine`, its characters with one gap after each token.

    On the fine scale, `in London-proof` has the token edges [0, 3, 16]. An entity of whole tokens runs from one edge to
    another, so `London-proof` is (3, 16), and `London` is (3, 9).
    """

    def __init__(self, tokens: Tokens, fine: bool) -> None:
        self.tokens, self.is_fine = tokens, fine
        self._edges: Ints | None = None
        if fine:
            self._edges = (tokens.character_bounds() + np.arange(tokens.size + 1)).astype(np.int32)

    def edges(self, tokens: Ints) -> Ints:
        """Return the positions at which these tokens start."""
        return tokens if self._edges is None else self._edges.take(tokens)

    def place(self, entities: Annotation) -> Spans:
        """Return the entities on this scale, row for row."""
        spans = entities.spans
        if entities.trims is None:
            return spans._replace(start=self.edges(spans.start), end=self.edges(spans.end))
        characters, ends_inside = self.tokens.in_characters(entities), entities.trims[:, 1] > 0
        return spans._replace(start=characters.start + spans.start, end=characters.end + spans.end - ends_inside)

    def in_tokens(self, spans: Spans) -> Spans:
        """Return the tokens that spans on this scale touch."""
        if self._edges is None:
            return spans
        start, end = self._edges.searchsorted(spans.start, "right") - 1, self._edges.searchsorted(spans.end)
        return spans._replace(start=start.astype(np.int32), end=end.astype(np.int32))

    def excerpt(self, start: int, end: int, spans: Spans) -> tuple[list[str], list[Entity]]:
        """Return the words from one token to another, and spans on this scale as entities among those words.

        A token is split where a span starts or ends in it, so `London` is quoted as `[London]LOC -proof`.
        """
        forms = forms_of(self.tokens, start, end)
        edges = self.edges(np.arange(start, end + 1, dtype=np.int32)).tolist()
        cuts = sorted({*edges, *spans.start.tolist(), *spans.end.tolist()})
        words = []
        for cut, next_cut in pairwise(cuts):
            token = bisect_right(edges, cut) - 1
            last = None if next_cut == edges[token + 1] else next_cut - edges[token]
            words.append(forms[token][cut - edges[token] : last])
        return words, [(cuts.index(first), cuts.index(last), label) for first, last, label in spans.triples()]


class MistakeRows(NamedTuple):
    """A mistake's first token, and its rows among a comparison's gold and predicted spans, or -1."""

    start: int
    kind: Kind
    gold: int
    predicted: int


class Comparison:
    """The gold and the predicted entities of one batch. `exact_gold` and `exact_predicted` are on the `scale`."""

    def __init__(self, scale: Scale, gold: Spans, predicted: Spans) -> None:
        self.scale, self.tokens = scale, scale.tokens
        self.exact_gold, self.exact_predicted = comparable(gold, predicted)

    @staticmethod
    def of(tokens: Tokens, gold: Annotation, predicted: Spans) -> Comparison:
        """Compare spans of whole tokens, such as a grammar's, with gold."""
        scale = Scale(tokens, fine=gold.trims is not None)
        return Comparison(scale, scale.place(gold), scale.place(Annotation(predicted)))

    def within(self, sentences: Mask) -> Comparison:
        """Return the comparison of only the entities that start in the flagged sentences."""
        if sentences.all():
            return self
        edges = self.scale.edges(self.tokens.sentences)
        gold, predicted = (
            spans.at(sentences[edges.searchsorted(spans.start, "right") - 1])
            for spans in (self.exact_gold, self.exact_predicted)
        )
        return Comparison(self.scale, gold, predicted)

    @cached_property
    def scores(self) -> Scores:
        """The scores of this batch."""
        return score(self.exact_gold, self.exact_predicted)

    @cached_property
    def gold(self) -> Judged:
        """The tokens that each gold entity touches, with its kind and its partner."""
        return self._judged(self.exact_gold, self.exact_predicted)

    @cached_property
    def predicted(self) -> Judged:
        """The tokens that each predicted entity touches, with its kind and its partner."""
        return self._judged(self.exact_predicted, self.exact_gold)

    def _judged(self, spans: Spans, others: Spans) -> Judged:
        return judge(spans, others)._replace(spans=self.scale.in_tokens(spans))

    def mistake_columns(self) -> tuple[Longs, Longs, Longs, Longs]:
        """Return the fields of `mistakes` as arrays, in no particular order."""
        gold, predicted = self.gold, self.predicted
        wrong = np.flatnonzero(predicted.kind)
        missed = np.setdiff1d(np.flatnonzero(gold.kind), predicted.partner[wrong])
        kinds = np.append(predicted.kind[wrong], gold.kind[missed])
        gold_rows, rows = np.append(predicted.partner[wrong], missed), np.append(wrong, gold.partner[missed])
        beyond = self.tokens.size  # the start of a span that is absent
        starts = np.minimum(
            np.append(gold.spans.start, beyond)[gold_rows], np.append(predicted.spans.start, beyond)[rows]
        )
        return starts, kinds, gold_rows, rows

    def mistakes(self) -> list[MistakeRows]:
        """List each wrong prediction, and each gold entity that none accounts for, in the order of the text."""
        starts, kinds, gold_rows, rows = self.mistake_columns()
        found = map(MistakeRows, starts.tolist(), map(Kind, kinds.tolist()), gold_rows.tolist(), rows.tolist())
        return sorted(found, key=lambda mistake: mistake.start)


def as_marked(tokens: Tokens, gold: Spans | Annotation) -> Annotation:
    """Return gold as it is to be scored.

    `tokens.entities()` is the simplified view that grammars get, so it stands for all of `tokens.annotation()`.
    """
    if isinstance(gold, Annotation):
        return gold
    with suppress(RulenercError):  # if the corpus's own tags cannot be read, this gold came from elsewhere
        as_input = tokens.entities()
        if as_input.size == gold.size and score(as_input, gold).entities.correct == as_input.size > 0:
            return tokens.annotation()
    return Annotation(gold.in_order())


def whole_tokens(gold: Annotation) -> Spans:
    """Return the gold entities that a span of tokens can equal, which are those that end at the edges of tokens."""
    return gold.spans.at(gold.trim_pairs().sum(axis=1) == 0).in_order()


def labels_in(spans: Spans) -> set[str]:
    """Return the labels that at least one span has."""
    return {spans.labels[label] for label in np.unique(spans.label).tolist()}
