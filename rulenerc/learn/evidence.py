"""Words the comment by which a learned line explains itself: how often it applied and was right, with an example.

    812 times, 94% right: president [Tarja Halonen] said

The lists that a line tests are out of fold while a grammar is learned, so the figures are those to expect on new text.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.notation import forms_of
from rulenerc.features.table import span_labels
from rulenerc.learn.grammar_builder import GrammarBuilder

_CONTEXT_WORDS = 2
_MAX_WORD_LENGTH = 24


class Evidence:
    """Describes conditions on the `spans` of the builder's corpus, which are sorted by start.

    Spans that overlap are rivals for one place in the text, and count once.
    """

    def __init__(self, builder: GrammarBuilder, spans: Spans, entities: Spans | None = None) -> None:
        self._tokens, self._spans, self._is_gold = builder.tokens, spans, builder.gold[spans.start]
        self._quotes = builder.quotes
        self._labels = span_labels(spans, builder.tokens.entities() if entities is None else entities)

    def describe(
        self, holds: Mask | Longs, label: str | None, against: bool = False, support: Mask | None = None
    ) -> str:
        """Describe a line that holds for these spans, and speaks for the label or `against` it.

        The label None stands for no name. The example is taken from the spans in `support`, if any of them will do.
        """
        rows = np.arange(self._spans.size)[holds]
        rows = rows[self._is_gold[rows]] if self._is_gold[rows].any() else rows
        if not len(rows):
            return "never applied"
        codes, places = self._labels.codes[rows], cluster_numbers(self._spans.at(rows))
        is_name = codes > 0 if label is None else codes == self._labels.values.index(label, 1)
        has_name = np.bincount(places, is_name) > 0
        for_name = against == (label is None)
        is_right = has_name == for_name
        good = rows[is_name] if for_name else rows[is_right[places]]
        if support is not None and support[good].any():
            good = good[support[good]]
        times = "once" if len(is_right) == 1 else f"{len(is_right):,} times"
        counts = f"{times}, {is_right.mean():.0%} right"
        return f"{counts}: {self._example(good if len(good) else rows)}" if self._quotes else counts

    def _example(self, rows: Longs) -> str:
        """Show one of the shorter spans with the words around it, and with its label if it is an entity."""
        sizes = self._spans.end[rows] - self._spans.start[rows]
        row = rows[np.argsort(sizes, kind="stable")[len(rows) // 3]]
        tokens, start, end = self._tokens, int(self._spans.start[row]), int(self._spans.end[row])
        sentence = tokens.sentences.searchsorted(start, "right")
        first = max(start - _CONTEXT_WORDS, int(tokens.sentences[sentence - 1]))
        last = min(end + _CONTEXT_WORDS, int(tokens.sentences[sentence]))
        words = [
            word if len(word) <= _MAX_WORD_LENGTH else f"{word[:_MAX_WORD_LENGTH]}…"
            for word in forms_of(tokens, first, last)
        ]
        code = self._labels.codes[row]
        words[start - first] = f"[{words[start - first]}"
        words[end - first - 1] += f"]{self._labels.values[code] if code else ''}"
        return " ".join("".join(letter if letter.isprintable() else " " for letter in " ".join(words)).split())


def cluster_numbers(spans: Spans) -> Longs:
    """Number the runs of overlapping spans from 0, and return each span's. The spans must be sorted by start."""
    reached = np.maximum.accumulate(np.concatenate(([0], spans.end)))[:-1]
    numbers: Longs = (spans.start >= reached).cumsum() - 1
    return numbers
