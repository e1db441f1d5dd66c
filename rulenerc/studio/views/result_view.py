"""Shows a result beside the corpus's labels and an earlier result, as scores and as sentences."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.comparison import Comparison, labels_in, whole_tokens
from rulenerc.evaluate.mistakes import Kind, confusion, kinds_by_origin, label_pairs, rule_scores
from rulenerc.evaluate.scores import Counts
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.workbench.diff import Change, Effect, difference, name_in_words
from rulenerc.workbench.passages import entities_within, sentence_bounds
from rulenerc.workbench.sentence_gold import SentenceGold

Json = dict[str, Any]

_MAX_RULES = 200


class ResultView:
    """What the page shows of one result. As in `eval`, only the reviewed sentences are `scored`.

    Without a result, there is nothing to judge, and only the corpus's own entities are shown.
    """

    def __init__(self, corpus: LabelledCorpus, result: Result | None, baseline: Spans | None) -> None:
        self.corpus, self._tokens, self._result, self._baseline = corpus, corpus.text, result, baseline
        self.whole = Comparison.of(self._tokens, corpus.gold, result.spans if result else Spans.none())
        self.scored = self.whole.within(corpus.reviewed & (result is not None))
        self.found = self.whole.predicted.spans
        old = self.found if baseline is None or result is None else baseline
        self.changes = difference(old, self.found, whole_tokens(corpus.gold), labels_in(self.scored.exact_gold))

    @cached_property
    def effects(self) -> Longs:
        """Each change's Effect, or -1 in an unread sentence."""
        assert self.changes.effect is not None
        return np.where(self.corpus.reviewed[self._tokens.sentence_of()[self.changes.start]], self.changes.effect, -1)

    def summary(self) -> Json:
        """Return the totals and, if reviewed sentences have entities, the scores."""
        summary: Json = {
            "found": self.found.size if self._result else None,
            "changes": {name_in_words(kind): self.changes.count(kind) for kind in Change},
        }
        if not (self._result and self.scored.exact_gold.size):
            return summary
        scored, origins, before = self.scored, self._result.origins, None
        rules = rule_scores(kinds_by_origin(scored.predicted, len(origins)), origins)
        if self._baseline is not None:
            earlier = Comparison.of(self._tokens, self.corpus.gold, self._baseline).within(self.corpus.reviewed)
            before = _counts(earlier.scores.entities)
        return summary | {
            "scores": _counts(scored.scores.entities),
            "boundaries": _counts(scored.scores.boundaries),
            "before": before,
            "effects": {name_in_words(kind): int((self.effects == kind).sum()) for kind in Effect},
            "byLabel": {label: _counts(counts) for label, counts in scored.scores.by_label.items()},
            "confusion": confusion(label_pairs(scored.gold, scored.predicted))._asdict(),
            "rules": [
                {"name": origin.name, "path": os.path.realpath(origin.path), "line": origin.line, "kinds": kinds}
                for origin, kinds in rules[:_MAX_RULES]
            ],
        }

    def sentence(self, number: int, hits: Spans | None) -> Json:
        """Return a sentence with all its marks. Words are counted from its first."""
        start, end = sentence_bounds(self._tokens, number)
        sentence = SentenceGold(self.whole, number)
        is_reviewed, gold = bool(self.corpus.reviewed[number]), list(self._gold_entities(sentence))
        return {
            "number": number,
            "id": self.corpus.ids[number],
            "reviewed": is_reviewed,
            "words": sentence.forms,
            "found": list(self._found_entities(start, end, is_reviewed or bool(gold))),
            "gold": gold,
            "hits": [] if hits is None else [hit[:2] for hit in entities_within(hits, start, end)],
            "changes": [
                {
                    "change": name_in_words(row.change),
                    "effect": name_in_words(row.effect) if is_reviewed and row.effect is not None else "",
                    "old": entities_within(row.old, start, end),
                    "new": entities_within(row.new, start, end),
                }
                for row in self.changes.rows(slice(*self.changes.start.searchsorted([start, end])))
            ],
        }

    def _found_entities(self, start: int, end: int, is_labelled: bool) -> Iterator[Json]:
        kinds = self.whole.predicted.kind[slice(*self.found.start.searchsorted([start, end]))]
        for (first, last, label), kind in zip(entities_within(self.found, start, end), kinds, strict=True):
            verdict = _verdict(Kind(kind), "spurious") if is_labelled else ""
            yield {"start": first, "end": last, "label": label, "verdict": verdict}

    def _gold_entities(self, sentence: SentenceGold) -> Iterator[Json]:
        """Yield the gold entities. One that is not just the words from `start` to `end` also has its `marked` text."""
        for entity in sentence.entities:
            verdict = _verdict(Kind(self.whole.gold.kind[entity.row]), "missed") if self._result else ""
            shown = {"start": entity.start, "end": entity.end, "label": entity.label, "verdict": verdict}
            yield shown | {"marked": entity.text} if entity.obstacle else shown


def _verdict(kind: Kind, unmatched: str) -> str:
    if kind is Kind.CORRECT:
        return "right"
    return unmatched if kind is Kind.UNMATCHED else kind.description


def _counts(counts: Counts) -> Json:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **counts._asdict()}
