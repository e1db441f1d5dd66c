"""Shows a result beside the corpus's labels and the saved grammar's result, as scores and as pages of sentences."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.comparison import Comparison, labels_in, whole_tokens
from rulenerc.evaluate.mistakes import Judged, Kind, confusion, kinds_by_origin, label_pairs, rule_scores
from rulenerc.evaluate.notation import forms_of
from rulenerc.evaluate.scores import Counts
from rulenerc.studio.labels import LabelledCorpus
from rulenerc.workbench.diff import Change, Effect, difference, name_in_words
from rulenerc.workbench.passages import entities_within, sentence_bounds
from rulenerc.workbench.sentence_gold import SentenceGold

Json = dict[str, Any]

PAGE_SIZE = 30
_MAX_RULES = 200


class ResultView:
    """What the page shows of one result. Unless `all_labelled` is set, only the reviewed sentences are scored."""

    def __init__(self, corpus: LabelledCorpus, result: Result, saved: Spans | None, all_labelled: bool) -> None:
        self._corpus, self._tokens, self._origins, self._saved = corpus, corpus.text, result.origins, saved
        self._scored_sentences: Mask = corpus.reviewed | all_labelled
        self._sentence_of = self._tokens.sentence_of()
        self._comparison = Comparison.of(self._tokens, corpus.gold, result.spans)
        self._gold, self._found = self._comparison.gold, self._comparison.predicted
        old = self._found.spans if saved is None else saved
        self._changes = difference(old, self._found.spans, whole_tokens(corpus.gold), labels_in(corpus.gold.spans))

    def _is_scored(self, tokens: Ints | Longs) -> Mask:
        scored: Mask = self._scored_sentences[self._sentence_of[tokens]]
        return scored

    def _scored_part(self, spans: Spans) -> Comparison:
        return Comparison.of(self._tokens, self._corpus.gold, spans.at(self._is_scored(spans.start)))

    def summary(self) -> Json:
        """Return the counts for the filters and, if the corpus has labels, the scores."""
        summary: Json = {
            "found": self._found.spans.size,
            "judged": int(self._scored_sentences.sum()),
            "kinds": {name: len(np.unique(self._sentence_of[starts])) for name, starts in self._places(None).items()},
            "changes": {name_in_words(kind): self._changes.count(kind) for kind in Change},
        }
        if not self._gold.spans.size:
            return summary
        scored = self._comparison if self._scored_sentences.all() else self._scored_part(self._found.spans)
        scores, effects = scored.scores, self._effects()
        rules = rule_scores(kinds_by_origin(scored.predicted, len(self._origins)), self._origins)
        return summary | {
            "scores": _counts(scores.entities),
            "boundaries": _counts(scores.boundaries),
            "saved": None if self._saved is None else _counts(self._scored_part(self._saved).scores.entities),
            "effects": {name_in_words(kind): int((effects == kind).sum()) for kind in Effect},
            "byLabel": {label: _counts(counts) for label, counts in scores.by_label.items()},
            "confusion": confusion(label_pairs(scored.gold, scored.predicted))._asdict(),
            "rules": [
                {"name": origin.name, "path": os.path.realpath(origin.path), "line": origin.line, "kinds": kinds}
                for origin, kinds in rules[:_MAX_RULES]
            ],
        }

    def _effects(self) -> Longs:
        """Return each change's Effect, or -1 in a sentence that is not scored."""
        assert self._changes.effect is not None
        return np.where(self._is_scored(self._changes.start), self._changes.effect, -1)

    def _places(self, label: str | None) -> dict[str, Ints | Longs]:
        """Return for each of the page's filters the tokens at which it finds something with this label, or any."""
        found, gold, changes, effects = self._found, self._gold, self._changes, self._effects()

        def starts(spans: Spans) -> Ints:
            return spans.labelled(label).start if label else spans.start

        def errors(kinds: list[Kind], *sides: Judged) -> Ints:
            chosen = (side.spans.at(np.isin(side.kind, kinds) & self._is_scored(side.spans.start)) for side in sides)
            return np.concatenate(list(map(starts, chosen)))

        has_label = np.zeros(len(changes.start), np.bool_)
        for spans, rows in ((changes.old, changes.old_row), (changes.new, changes.new_row)):
            is_wanted = np.array([label in (None, name) for name in (*spans.labels, "")])
            has_label |= is_wanted[np.append(spans.label, -1)[rows]]
        wrong, sentence_starts = [Kind.TYPE, Kind.BOUNDARIES, Kind.TYPE_AND_BOUNDARIES], self._tokens.sentences[:-1]
        return {
            "all": np.concatenate((starts(found.spans), starts(gold.spans))) if label else sentence_starts,
            "errors": errors([*wrong, Kind.UNMATCHED], found, gold),
            **{f"wrong {name_in_words(kind)}": errors([kind], found, gold) for kind in wrong},
            "spurious": errors([Kind.UNMATCHED], found),
            "missed": errors([Kind.UNMATCHED], gold),
            "changed": changes.start[has_label],
            "fixed": changes.start[has_label & (effects == Effect.FIXED)],
            "broken": changes.start[has_label & (effects == Effect.BROKEN)],
            "unlabelled": sentence_starts[~self._corpus.reviewed],
        }

    def page(self, kind: str, label: str | None, hits: Spans | None, first: int, pinned: int | None) -> Json:
        """Return a page of the sentences that pass the filters, from the `first`. A `pinned` one is always on it."""
        sentences = np.unique(self._sentence_of[self._places(label)[kind]])
        if hits is not None:
            sentences = np.intersect1d(sentences, self._sentence_of[hits.start])
        last_page_start = (len(sentences) - 1) // PAGE_SIZE * PAGE_SIZE
        first = max(0, min(first, last_page_start))
        numbers = {*sentences[first : first + PAGE_SIZE].tolist(), *([] if pinned is None else [pinned])}
        shown = [self._sentence(number, hits) for number in sorted(numbers)]
        return {"first": first, "total": len(sentences), "size": PAGE_SIZE, "sentences": shown}

    def _sentence(self, number: int, hits: Spans | None) -> Json:
        start, end = sentence_bounds(self._tokens, number)
        is_scored = bool(self._scored_sentences[number])
        return {
            "number": number,
            "id": self._corpus.ids[number],
            "labelled": is_scored,
            "words": forms_of(self._tokens, start, end),
            "found": list(self._found_entities(start, end, is_scored)),
            "gold": list(self._gold_entities(number)),
            "hits": [] if hits is None else [hit[:2] for hit in entities_within(hits, start, end)],
            "changes": [
                {
                    "change": name_in_words(row.change),
                    "effect": name_in_words(row.effect) if is_scored and row.effect is not None else "",
                    "old": entities_within(row.old, start, end),
                    "new": entities_within(row.new, start, end),
                }
                for row in self._changes.rows(slice(*self._changes.start.searchsorted([start, end])))
            ],
        }

    def _found_entities(self, start: int, end: int, is_scored: bool) -> Iterator[Json]:
        spans = self._found.spans
        kinds = self._found.kind[slice(*spans.start.searchsorted([start, end]))]
        for (first, last, label), kind in zip(entities_within(spans, start, end), kinds, strict=True):
            verdict = _verdict(Kind(kind), "spurious") if is_scored else ""
            yield {"start": first, "end": last, "label": label, "verdict": verdict}

    def _gold_entities(self, sentence: int) -> Iterator[Json]:
        """Yield the gold entities. One that is not just the words from `start` to `end` also has its `marked` text."""
        for entity in SentenceGold(self._comparison, sentence).entities:
            verdict = _verdict(Kind(self._gold.kind[entity.row]), "missed")
            shown = {"start": entity.start, "end": entity.end, "label": entity.label, "verdict": verdict}
            yield shown | {"marked": entity.text} if entity.obstacle else shown


def _verdict(kind: Kind, unmatched: str) -> str:
    if kind is Kind.CORRECT:
        return "right"
    return unmatched if kind is Kind.UNMATCHED else f"wrong {name_in_words(kind)}"


def _counts(counts: Counts) -> Json:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **counts._asdict()}
