"""Orders sentences by how unsure a grammar is of them, so that reviewing starts where it teaches most.

Each doubtful place gets a rough chance of being wrong, and a sentence ranks by its most doubtful place:

- Where weights decide, it follows from the margin between the two highest-scoring labels.
- An entity that a rule found is as doubtful as that rule is wrong in the reviewed sentences.
- Without weights, a capitalized word that was left out is as doubtful as such words are names there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Longs, Mask
from rulenerc.compiler.program import DecisionPhase, SourceKind
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.mistakes import Kind, kinds_by_origin
from rulenerc.studio.editing.runner import GrammarRun
from rulenerc.studio.views.result_view import ResultView

_MAX_MARGIN = 50  # beyond this, the exponential would only overflow


class Doubts(NamedTuple):
    """All sentences, the most doubtful first, and the most doubtful place in each."""

    sentences: Longs
    places: Spans


def ranked_by_doubt(shown: GrammarRun, view: ResultView) -> Doubts:
    """Rank the sentences of the corpus."""
    tokens, found = view.corpus.text, view.found
    weighed = shown.derived("margins", lambda: _close_calls(shown))
    by_rules = found.clear_of(weighed.cover(tokens.size))
    kinds = kinds_by_origin(view.scored.predicted, len(shown.result.origins))
    error_rate = 1 - (kinds[:, Kind.CORRECT] + 1) / (kinds.sum(axis=1) + 2)
    others = weighed if weighed.size else _left_out(shown, view)
    places = Spans.joined([others, by_rules._replace(score=error_rate[by_rules.origin])])
    sentences, count = tokens.sentence_of()[places.start], len(view.corpus.ids)
    highest = np.zeros(count)
    np.maximum.at(highest, sentences, places.score)
    order = np.lexsort((-np.bincount(sentences, places.score, count), -highest))
    return Doubts(order, places.at(places.score == highest[sentences]).in_order())


def _close_calls(shown: GrammarRun) -> Spans:
    """Return the spans that the last phase with weights decided by them, each with its doubt as its score."""
    needed = sorted(source.number for source in shown.draft.sources.needed() if source.kind is SourceKind.LAYER)
    phases = (shown.draft.program.phases[number] for number in reversed(needed))
    phase = next((own for own in phases if isinstance(own, DecisionPhase) and len(own.row_weights)), None)
    if phase is None or len(phase.labels) < 2:
        return Spans.none()
    spans, found = shown.run.subjects(phase), shown.result.spans
    decided = shown.with_inputs_of(phase).inspect(phase).weights(phase, spans)
    second, first = np.sort(decided.weights, axis=1)[:, -2:].T
    doubt: Floats = 1 / (1 + np.exp((first - second).clip(max=_MAX_MARGIN)))
    spans = spans._replace(score=doubt).at((decided.origin == phase.origin) & decided.weights.any(axis=1))
    if phase.over is None:
        return spans
    # A candidate that lost to an overlapping one would change nothing by itself.
    chosen = spans.at(found.find(spans.start, spans.end) >= 0)
    return Spans.joined([chosen, spans.clear_of(found.cover(shown.run.tokens.size))])


def _left_out(shown: GrammarRun, view: ResultView) -> Spans:
    """Return the capitalized words within sentences that are in no entity, with their doubt as their score."""
    tokens, corpus = view.corpus.text, view.corpus
    forms = tokens.first_readings("form")
    flags: Mask = forms.judged("opens in upper case", lambda words: [word[:1].isupper() for word in words]) > 0
    flags[tokens.sentences[:-1]] = False
    flags &= ~view.found.cover(tokens.size)
    known = flags & corpus.reviewed[tokens.sentence_of()]
    share = (np.count_nonzero(known & corpus.gold.spans.cover(tokens.size)) + 1) / (np.count_nonzero(known) + 2)
    words = Spans.each_token(tokens.size).at(flags)
    return words._replace(score=np.full(words.size, share))
