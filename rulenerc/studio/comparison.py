"""A result beside the corpus's labels and the saved grammar's result: its scores, and pages of its sentences."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.mistakes import Judged, Kind, confusion, judge, kinds_by_origin, label_pairs, rule_scores
from rulenerc.evaluate.scores import Counts, comparable, score
from rulenerc.studio.labels import LabelledCorpus
from rulenerc.workbench.diff import Change, Effect, difference, name_in_words
from rulenerc.workbench.passages import entities_within, forms_of, sentence_bounds

Json = dict[str, Any]

PAGE = 30
_MAX_RULES = 200


class Comparison:
    def __init__(self, corpus: LabelledCorpus, result: Result, saved: Spans | None, all_labelled: bool) -> None:
        """Without `all_labelled`, only the reviewed sentences are judged."""
        self._corpus, self._tokens, self._origins = corpus, corpus.tokens, result.origins
        self._judged: Mask = corpus.reviewed | all_labelled
        self._sentence_of = corpus.tokens.sentence_of()
        gold, found = comparable(corpus.gold, result.spans)
        self._gold, self._found, self._saved = judge(gold, found), judge(found, gold), saved
        self._changes = difference(found if saved is None else saved, found, gold)

    def _is_judged(self, start: np.ndarray) -> Mask:
        judged: Mask = self._judged[self._sentence_of[start]]
        return judged

    def _scored(self, side: Judged) -> Judged:
        rows = self._is_judged(side.spans.start)
        return Judged(side.spans.at(rows), side.kind[rows], side.partner[rows])

    def summary(self) -> Json:
        found, gold = self._scored(self._found), self._gold
        summary: Json = {
            "found": self._found.spans.size,
            "judged": int(self._judged.sum()),
            "kinds": {name: len(np.unique(self._sentence_of[starts])) for name, starts in self._places(None).items()},
            "changes": {name_in_words(kind): self._changes.count(kind) for kind in Change},
        }
        if not gold.spans.size:
            return summary
        scores, effects = score(gold.spans, found.spans), self._effects()
        saved = self._saved and self._saved.at(self._is_judged(self._saved.start))
        matrix = confusion(label_pairs(judge(gold.spans, found.spans), found))
        return summary | {
            "scores": _counts(scores.entities),
            "boundaries": _counts(scores.boundaries),
            "saved": saved and _counts(score(gold.spans, saved).entities),
            "effects": {name_in_words(kind): int((effects == kind).sum()) for kind in Effect},
            "byLabel": {label: _counts(counts) for label, counts in scores.by_label.items()},
            "confusion": matrix._asdict(),
            "rules": [
                {"name": origin.name, "path": os.path.realpath(origin.path), "line": origin.line, "kinds": kinds}
                for origin, kinds in rule_scores(kinds_by_origin(found, len(self._origins)), self._origins)[:_MAX_RULES]
            ],
        }

    def _effects(self) -> np.ndarray:
        """-1 in sentences that are not judged."""
        assert self._changes.effect is not None
        return np.where(self._is_judged(self._changes.start), self._changes.effect, -1)

    def _places(self, label: str | None) -> dict[str, np.ndarray]:
        """For each filter, the tokens at which it finds something."""

        def starts(side: Judged, wanted: Callable[[np.ndarray], Any], judged: bool = True) -> np.ndarray:
            rows = wanted(side.kind) & (self._is_judged(side.spans.start) if judged else True)
            spans = side.spans.at(rows)
            return (spans.labelled(label) if label else spans).start

        def both(wanted: Callable[[np.ndarray], Any]) -> np.ndarray:
            return np.concatenate((starts(self._found, wanted), starts(self._gold, wanted)))

        changes, effects, firsts = self._changes, self._effects(), self._tokens.sentences[:-1]
        has_label = np.zeros(len(changes.start), np.bool_)
        for spans, rows in ((changes.old, changes.old_row), (changes.new, changes.new_row)):
            has_label |= np.array([label in (None, name) for name in (*spans.labels, "")])[
                np.append(spans.label, -1)[rows]
            ]
        named = np.concatenate([starts(side, lambda kind: kind >= 0, False) for side in (self._found, self._gold)])
        return {
            "all": named if label else firsts,
            "errors": both(lambda kind: kind != Kind.CORRECT),
            **{f"wrong {name_in_words(own)}": both(np.int64(own).__eq__) for own in list(Kind)[1:-1]},
            "spurious": starts(self._found, np.int64(Kind.UNMATCHED).__eq__),
            "missed": starts(self._gold, np.int64(Kind.UNMATCHED).__eq__),
            "changed": changes.start[has_label],
            "fixed": changes.start[has_label & (effects == Effect.FIXED)],
            "broken": changes.start[has_label & (effects == Effect.BROKEN)],
            "unlabelled": firsts[~self._corpus.reviewed],
        }

    def page(self, kind: str, label: str | None, hits: Spans | None, first: int, pinned: int | None) -> Json:
        """The sentences from the `first` that pass the filters on. One that is `pinned` stays though it does not."""
        sentences = np.unique(self._sentence_of[self._places(label)[kind]])
        if hits is not None:
            sentences = np.intersect1d(sentences, self._sentence_of[hits.start])
        total = len(sentences)
        first = max(0, min(first, (total - 1) // PAGE * PAGE))
        shown = sorted({*sentences[first : first + PAGE].tolist(), *([] if pinned is None else [pinned])})
        return {"first": first, "total": total, "size": PAGE, "sentences": [self._sentence(n, hits) for n in shown]}

    def _sentence(self, number: int, hits: Spans | None) -> Json:
        start, end = sentence_bounds(self._tokens, number)
        judged = bool(self._judged[number])
        return {
            "number": number,
            "id": self._corpus.ids[number],
            "labelled": judged,
            "words": forms_of(self._tokens, start, end),
            "found": list(_entities(self._found, start, end, "spurious" if judged else "")),
            "gold": list(_entities(self._gold, start, end, "missed")),
            "hits": [] if hits is None else [hit[:2] for hit in entities_within(hits, start, end)],
            "changes": [
                {
                    "change": name_in_words(row.change),
                    "effect": name_in_words(row.effect) if judged and row.effect is not None else "",
                    "old": [(first - start, last - start, label) for first, last, label in row.old.triples()],
                    "new": [(first - start, last - start, label) for first, last, label in row.new.triples()],
                }
                for row in self._changes.rows(slice(*self._changes.start.searchsorted([start, end])))
            ],
        }


def _entities(side: Judged, start: int, end: int, alone: str) -> Iterator[Json]:
    """`alone` names an entity that the other side lacks, and is empty if the sentence is not judged."""
    kinds = side.kind[side.spans.start.searchsorted(start) :]
    for (first, last, label), kind in zip(entities_within(side.spans, start, end), kinds, strict=False):
        verdict = (
            "right"
            if kind == Kind.CORRECT
            else alone
            if kind == Kind.UNMATCHED
            else f"wrong {name_in_words(Kind(kind))}"
        )
        yield {"start": first, "end": last, "label": label, "verdict": verdict if alone else ""}


def _counts(counts: Counts) -> Json:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, **counts._asdict()}
