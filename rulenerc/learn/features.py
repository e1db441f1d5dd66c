"""What the default learner may look at. It is offered whatever the corpus has, and keeps what helps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT
from rulenerc.importers.columns import Column, Side
from rulenerc.learn.corpus import features_of, has_column
from rulenerc.learn.design import Section, Template
from rulenerc.learn.draft import Draft
from rulenerc.syntax import tree

_MOST_FEATURES = 6
_ONE_WORD = tree.SpanCompare(tree.Compare("size", "<=", 1.0))
_SEVERAL_WORDS = tree.SpanCompare(tree.Compare("size", ">", 1.0))


class Clues(NamedTuple):
    """Besides the corpus's columns."""

    lists: Sequence[tree.Name] = ()  # lexicons, each perhaps of one type
    layers: Sequence[tree.Name] = ()  # earlier opinions of the same text, each of one label
    memories: Sequence[tree.Name] = ()
    classes: Sequence[tree.Name] = ()  # `let`s of one bracket
    steps: Sequence[tree.Name] = ()  # layers on the way to an opinion
    context: Sequence[tree.Name] = ()  # layers that tell only of the names nearby

    def plus(self, other: Clues) -> Clues:
        return Clues(*([*own, *more] for own, more in zip(self, other, strict=True)))


def sections(draft: Draft, clues: Clues, morphology: Sequence[str], words: bool = True) -> list[Section]:
    """Without `words`, nothing tells which name a candidate is: only its kind and its context count."""
    absent = {name for name in ("lemma", "upos", "xpos") if not has_column(draft.tokens, name)}
    absent |= {"lemma_capitalized", "seen_lower"} if "lemma" in absent else set()
    absent |= set() if draft.language.endings else {"ending"}
    base = "lemma" if "lemma" not in absent else "stem" if draft.language.endings else "lower"

    def tables(side: Side, number: int, *names: str) -> list[Template]:
        hidden = absent if words or side != "word" else {*absent, base, "lower", "prefix3", "prefix5", "suffix4"}
        return [Column(name, side, number) for name in dict.fromkeys(names) if name not in hidden]

    def tests(side: Literal["word", "before", "after"], number: int | str, each: Iterable[tree.Test]) -> list[Template]:
        return [tree.At(tree.Position(side, number), tree.Bracket(test)) for test in each]

    listed = [*(tree.Covered("in", source) for source in clues.lists), *clues.classes]
    layered = [tree.Covered("in", source) for source in clues.layers]
    nearby = layered + [tree.Covered("in", source) for source in clues.context]
    recalled = [tree.Covered("in", source) for source in clues.memories]
    whole = [tree.SpanIn(source) for source in (*clues.lists, *clues.layers, *clues.memories, *clues.steps)]
    kind = ("upos", "xpos", "shape", "seen_lower", "lemma_capitalized")
    ending = ("suffix1", "suffix2", "suffix3", "suffix4", "ending", *morphology)
    start = ("prefix3", "prefix5", "initial")
    beside = ("lower", base, "upos", "xpos", "shape", "suffix2", "prefix4", *morphology[:2])
    further = (base, "upos", "shape")
    return [
        Section("The span as a whole.", [Column("size"), *whole, *tables("word", 1, "headline")]),
        Section(
            "A name of one word.",
            [*tables("word", 1, base, *kind, *start, "length", "suffix2", *morphology[:1]), *whole]
            + tests("word", 1, listed),
            _ONE_WORD,
        ),
        Section(
            "A name of several words: its first words, and its last.",
            [*tables("word", 1, base, *kind, *start, "suffix2", *morphology[:2]), *tests("word", 1, listed + recalled)]
            + [*tables("word", -2, *further, "suffix2", *morphology[:1])]
            + [*tables("word", -1, base, *kind, "prefix5"), *tests("word", -1, listed + recalled)]
            + tests("word", "every", listed),
            _SEVERAL_WORDS,
        ),
        Section("How it ends.", tables("word", -1, *ending)),
        Section(
            "Each of its words.",
            [
                *tables("word", 1, "lower", base, "upos", "shape", "prefix4", *morphology[:1]),
                *tests("word", 1, layered),
            ],
            each_word=True,
        ),
        Section(
            "The words before it.",
            [*tables("before", 1, *beside), *tests("before", 1, listed + nearby)]
            + [*tables("before", 2, *further), *tests("before", 2, nearby)],
        ),
        Section(
            "The words after it.",
            [*tables("after", 1, *beside), *tests("after", 1, listed + nearby)]
            + [*tables("after", 2, *further), *tests("after", 2, listed + nearby), *tables("after", 3, base)],
        ),
    ]


def telling_features(draft: Draft) -> list[str]:
    """The morphological features that are commonest on the last words of names. Declares any that need it."""
    tokens, last = draft.tokens, draft.tokens.row_bounds()[draft.tokens.entities().end - 1]
    spread = {}
    for name in features_of(tokens):
        codes, values = attributes.attribute(tokens, name, draft.language).at(last).factorized()
        shares = np.bincount(codes) / len(codes)
        if values != [ABSENT]:
            spread[name] = -float(shares @ np.log(shares))
    chosen = sorted(spread, key=lambda name: -spread[name])[:_MOST_FEATURES]
    if unknown := sorted({name.partition("[")[0] for name in chosen} - attributes.UD_FEATURES):
        draft.declarations.append(tree.Features(tuple(unknown)))
    return chosen
