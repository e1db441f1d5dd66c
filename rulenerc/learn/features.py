"""What the default learner may look at. It is offered whatever the corpus has, and keeps what helps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT
from rulenerc.importers.columns import Column
from rulenerc.learn.corpus import features_of, has_column
from rulenerc.learn.design import Section, Template
from rulenerc.learn.draft import Draft
from rulenerc.syntax import tree

_MOST_FEATURES = 6
_ONE_WORD = tree.SpanCompare(tree.Compare("size", "<=", 1.0))
_SEVERAL_WORDS = tree.SpanCompare(tree.Compare("size", ">", 1.0))
_OPENS_SENTENCE = tree.At(tree.Position("word", 1), tree.Bracket(tree.Name("initial")))
_IDENTIFYING = ("lower", "prefix3", "prefix4", "prefix5", "suffix4")


class Clues(NamedTuple):
    """What there is besides the corpus's columns. A source with several labels stands once for each."""

    lists: Sequence[tree.Name] = ()  # lexicons
    layers: Sequence[tree.Name] = ()  # layers of entities, found in the same text
    steps: Sequence[tree.Name] = ()  # layers on the way to an opinion
    memories: Sequence[tree.Name] = ()
    neighbours: Sequence[tree.Name] = ()  # layers that may tell only of the names nearby
    classes: Sequence[tree.Name] = ()  # `let`s of one bracket
    known: Sequence[tree.Name] = ()  # lexicons of whole names, without which the context has more to say

    def plus(self, other: Clues) -> Clues:
        return Clues(*([*own, *more] for own, more in zip(self, other, strict=True)))


def sections(draft: Draft, clues: Clues, morphology: Sequence[str], anonymous: bool = False) -> list[Section]:
    """If `anonymous`, nothing tells which name a candidate is: only its kind and its context count."""
    absent = {name for name in ("lemma", "upos", "xpos") if not has_column(draft.tokens, name)}
    absent |= {"lemma_capitalized", "seen_lower"} if "lemma" in absent else set()
    absent |= set() if draft.language.endings else {"ending"}
    base = "lemma" if "lemma" not in absent else "stem" if draft.language.endings else "lower"

    def at(side: Literal["word", "before", "after"], number: int, *looks: str | tree.Test) -> list[Template]:
        """A table for each attribute, and a condition for each test."""
        hidden = {*absent, base, *_IDENTIFYING} if anonymous and side == "word" else absent
        return [
            Column(look, side, number) if isinstance(look, str) else _at(side, number, look)
            for look in dict.fromkeys(looks)
            if look not in hidden
        ]

    listed, recalled, found = (*_in(clues.lists), *clues.classes), _in(clues.memories), _in(clues.layers)
    nearby = (*found, *_in(clues.neighbours))
    whole = [tree.SpanIn(source) for source in (*clues.lists, *clues.layers, *clues.steps, *clues.memories)]
    case, size = morphology[:1], Column("size")
    kind = ("upos", "xpos", "shape", "seen_lower", "lemma_capitalized")
    beside = ("lower", base, "upos", "xpos", "shape", "suffix2", "prefix4", *morphology[:2], *listed, *nearby)
    further = (base, "upos", "shape", *case)
    one_word = at("word", 1, base, *kind, "prefix3", "prefix5", "length", "suffix2", *case, *listed)
    several_words = [
        *at("word", 1, base, *kind, "prefix3", "prefix5", "suffix2", *morphology[:2], *listed, *recalled),
        *at("word", -2, *further, "suffix2"),
        *at("word", -1, base, *kind, "prefix5", *listed, *recalled),
        *(_at("word", "every", test) for test in listed),
    ]
    opening = [size, *at("word", 1, *kind, "suffix2", *case), *at("after", 1, "upos")]
    unknown = [
        size,
        *at("word", -1, "upos", "shape", "suffix2", "suffix3", *case),
        *at("before", 1, "upos", "shape", "lower"),
        *at("after", 1, "upos", "shape", base),
    ]
    ending = at("word", -1, "suffix1", "suffix2", "suffix3", "suffix4", "ending", *morphology)
    before = [*at("before", 1, *beside), *at("before", 2, *further, *nearby), *at("before", 3, base)]
    after = [*at("after", 1, *beside), *at("after", 2, *further, "prefix4", *listed, *nearby), *at("after", 3, base)]
    each_word = at("word", 1, "lower", base, "upos", "shape", "prefix4", *case, *found)
    return [
        Section("The span as a whole.", [size, *whole, *at("word", 1, "headline")]),
        Section("A name of one word.", [*whole, *one_word], _ONE_WORD),
        Section("A name of several words.", several_words, _SEVERAL_WORDS),
        Section("A name that opens its sentence.", opening, _OPENS_SENTENCE),
        *(Section(f"A name that {known.name} lacks.", unknown, tree.Not(tree.SpanIn(known))) for known in clues.known),
        Section("How it ends.", ending),
        Section("Each of its words.", each_word, each_word=True),
        Section("The words before it.", before),
        Section("The words after it.", after),
    ]


def _in(sources: Iterable[tree.Name]) -> list[tree.Test]:
    return [tree.Covered("in", source) for source in sources]


def _at(side: Literal["word", "before", "after"], number: int | str, test: tree.Test) -> tree.At:
    return tree.At(tree.Position(side, number), tree.Bracket(test))


def telling_features(draft: Draft) -> list[str]:
    """The morphological features that vary most on the last words of names. Declares any that need it."""
    tokens, last = draft.tokens, draft.tokens.row_bounds()[draft.tokens.entities().end - 1]
    entropies = {}
    for name in features_of(tokens):
        codes, values = attributes.attribute(tokens, name, draft.language).at(last).factorized()
        shares = np.bincount(codes) / len(codes)
        if values != [ABSENT]:
            entropies[name] = -float(shares @ np.log(shares))
    chosen = sorted(entropies, key=lambda name: -entropies[name])[:_MOST_FEATURES]
    if unknown := sorted({name.partition("[")[0] for name in chosen} - attributes.UD_FEATURES):
        draft.declarations.append(tree.Features(tuple(unknown)))
    return chosen
