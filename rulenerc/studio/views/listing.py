"""Chooses the sentences that pass the page's filters, and counts what each filter would find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import RulenercError, error
from rulenerc.evaluate.mistakes import Kind
from rulenerc.formats.review import visible_text
from rulenerc.studio.disk import in_one_line
from rulenerc.studio.editing.runner import GrammarRun
from rulenerc.studio.views.decision_tree import anchored_spans
from rulenerc.studio.views.doubt import ranked_by_doubt
from rulenerc.studio.views.result_view import Json, ResultView
from rulenerc.workbench.diff import Effect
from rulenerc.workbench.search import Search

PAGE_SIZE = 30


class Filters(NamedTuple):
    """What a page asks to see. It is the only state that the page owns, besides the selection."""

    kind: str = "all"
    label: str | None = None
    pattern: str = ""
    anchor: Mapping[str, Any] | None = None  # of a rule or a branch, whose cases are wanted
    name: Mapping[str, Any] | None = None  # the `type` and the `variants` of a name, whose mentions are wanted
    first: int = 0
    kept: Sequence[int] = ()  # sentences that were labelled under these filters, and so stay listed
    focus: int | None = None  # a kept sentence whose page is wanted, whatever `first` is


def listing(view: ResultView, shown: GrammarRun | None, filters: Filters) -> Json:
    """Return a page of sentences, and for each kind the number of items and of sentences under the other filters."""
    corpus, problem = view.corpus, ""
    sentence_of = corpus.text.sentence_of()
    try:
        hits = _hits(view, shown, filters)
    except RulenercError as raised:
        hits, problem = Spans.none(), in_one_line(raised)
    passes = np.full(len(corpus.ids), hits is None)
    if hits is not None:
        passes[sentence_of[hits.start]] = True
    items = {kind: found[passes[found]] for kind, found in _items(view, filters.label).items()}
    if filters.kind not in items:
        raise error(f"there is no filter named '{filters.kind}'")
    sentences = np.union1d(items[filters.kind], [number for number in filters.kept if 0 <= number < len(passes)])
    sentences = sentences.astype(np.int64)
    if filters.kind == "unsure" and shown:
        # The order is renewed only with the filters, so that the list does not move while the user works through it.
        doubts = shown.derived("doubts", lambda: ranked_by_doubt(shown, view), again=not filters.kept)
        sentences = doubts.sentences[np.isin(doubts.sentences, sentences)]
        hits = doubts.places if hits is None else hits
    first = filters.first if filters.focus is None else int((sentences == filters.focus).argmax())
    first = max(0, min(first, len(sentences) - 1)) // PAGE_SIZE * PAGE_SIZE
    return {
        "counts": {kind: (len(found), int(np.count_nonzero(np.bincount(found)))) for kind, found in items.items()},
        "problem": problem,
        "first": first,
        "total": len(sentences),
        "size": PAGE_SIZE,
        "sentences": [view.sentence(number, hits) for number in sentences[first : first + PAGE_SIZE].tolist()],
    }


def _hits(view: ResultView, shown: GrammarRun | None, filters: Filters) -> Spans | None:
    """Return the spans that a search, a rule, a branch or a name picks out."""
    if filters.pattern.strip():
        return Search(filters.pattern.strip(), view.corpus.tokens, shown.draft if shown else None).matches
    if shown and filters.anchor:
        return anchored_spans(shown, filters.anchor)
    if not filters.name:
        return None
    tokens, spans = view.corpus.text, view.found.labelled(filters.name["type"])
    text, bounds = visible_text(tokens), tokens.character_bounds()
    wanted = {"".join(variant.split()) for variant in filters.name["variants"]}
    places = zip(bounds[spans.start].tolist(), bounds[spans.end].tolist(), strict=True)
    return spans.at(np.array([text[start:end] in wanted for start, end in places], np.bool_))


def _items(view: ResultView, label: str | None) -> dict[str, Ints | Longs]:
    """Return for each kind the sentence of each of its items: errors as `eval --errors` lists them, or changes."""
    sentence_of, reviewed, changes = view.corpus.text.sentence_of(), view.corpus.reviewed, view.changes

    def with_label(*sides: tuple[Spans, Longs]) -> Mask:
        """Flag the items that have the label on either side. A row of -1 stands for no span."""
        flags = [np.append(np.array([name == label for name in spans.labels], np.bool_)[spans.label], False)[rows]
                 for spans, rows in sides]  # fmt: skip
        either: Mask = flags[0] | flags[1] | (label is None)
        return either

    starts, kinds, gold_rows, rows = view.scored.mistake_columns()
    errors = with_label((view.scored.exact_gold, gold_rows), (view.scored.exact_predicted, rows))
    changed = with_label((changes.old, changes.old_row), (changes.new, changes.new_row))
    has_label = np.full(len(reviewed), label is None)
    for spans in (view.found, view.corpus.gold.spans) if label else ():
        has_label[sentence_of[spans.labelled(str(label)).start]] = True
    in_error, in_change = sentence_of[starts], sentence_of[changes.start]
    wrong = (Kind.TYPE, Kind.BOUNDARIES, Kind.TYPE_AND_BOUNDARIES)
    return {
        "all": np.flatnonzero(has_label),
        "unread": np.flatnonzero(has_label & ~reviewed),
        "unsure": np.flatnonzero(has_label & ~reviewed),
        "reviewed": np.flatnonzero(has_label & reviewed),
        "unsaved": np.intersect1d(np.flatnonzero(has_label), np.array(view.corpus.unsaved, np.int64)),
        "errors": in_error[errors],
        **{kind.description: in_error[errors & (kinds == kind)] for kind in wrong},
        "spurious": in_error[errors & (kinds == Kind.UNMATCHED) & (rows >= 0)],
        "missed": in_error[errors & (kinds == Kind.UNMATCHED) & (rows < 0)],
        "changed": in_change[changed],
        "fixed": in_change[changed & (view.effects == Effect.FIXED)],
        "broken": in_change[changed & (view.effects == Effect.BROKEN)],
    }
