"""The feature templates of the default learner. It is offered whatever the corpus has, and pruning keeps what helps.

The templates come in sections, some of which apply only to certain candidates, such as those of one word. A template
that recurs in several sections gets separate weights in each, which lets a linear model express conjunctions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT
from rulenerc.features.feature import Feature
from rulenerc.learn.corpus import has_column, morphology_of
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.sources import FeatureSources
from rulenerc.learn.semi_crf.design import Template, TemplateSection
from rulenerc.learn.semi_crf.memories import commonest
from rulenerc.syntax import tree

_Side = Literal["word", "before", "after"]
_SIDES: tuple[_Side, ...] = ("before", "after")
_MAX_FEATURES = 6
_ONE_WORD = tree.SpanCompare(tree.Compare("size", "<=", 1.0))
_SEVERAL_WORDS = tree.SpanCompare(tree.Compare("size", ">", 1.0))
_OPENS_SENTENCE = tree.At(tree.Position("word", 1), tree.Bracket(tree.Name("initial")))
_IDENTIFYING = ("lower", "prefix3", "prefix4", "prefix5", "suffix4")


class _TemplateFactory:
    """Makes templates of the attributes that the corpus has. `base` is its best attribute for a word's base form."""

    def __init__(self, builder: GrammarBuilder, anonymous: bool = False) -> None:
        absent = {name for name in ("lemma", "upos", "xpos") if not has_column(builder.tokens, name)}
        absent |= {name for name, spec in attributes.ATTRIBUTES.items() if spec.column in absent}
        if not builder.language.endings:
            absent.add("ending")
        self.base = "lemma" if "lemma" not in absent else "stem" if builder.language.endings else "lower"
        self._absent, self._absent_inside = absent, {*absent, self.base, *_IDENTIFYING} if anonymous else absent

    def __call__(self, side: _Side, number: int, *items: str | tree.Test) -> list[Template]:
        """Return templates at one position: a table for each attribute, and a condition for each test."""
        return [
            Feature(item, side, number) if isinstance(item, str) else _at(side, number, item)
            for item in dict.fromkeys(items)
            if item not in (self._absent_inside if side == "word" else self._absent)
        ]


def word_sections(builder: GrammarBuilder, sources: FeatureSources, morphology: Sequence[str]) -> list[TemplateSection]:
    """Return the templates for a model of single words."""
    at, listed = _TemplateFactory(builder), _in((*sources.lists, *sources.layers))
    affixes = ("prefix2", "prefix4", "suffix1", "suffix2", "suffix3")
    own = at("word", 1, at.base, "upos", "xpos", "shape", "length", *affixes, *morphology[:2], *listed)
    before, after = (at(side, 1, at.base, "upos", "shape", "suffix2", *listed) for side in _SIDES)
    return [
        TemplateSection("The word.", own),
        TemplateSection("The word before it.", before),
        TemplateSection("The word after it.", after),
    ]


def sections(
    builder: GrammarBuilder, sources: FeatureSources, morphology: Sequence[str], anonymous: bool = False
) -> list[TemplateSection]:
    """Return the templates for a model of candidate spans.

    If `anonymous`, none of them tells which name a candidate is, so only its kind and its context count.
    """
    at = _TemplateFactory(builder, anonymous)
    base = at.base
    listed, recalled, found = (*_in(sources.lists), *sources.classes), _in(sources.memories), _in(sources.layers)
    nearby = (*found, *_in(sources.neighbours))
    whole = [tree.SpanIn(source) for source in (*sources.lists, *sources.layers, *sources.intermediate_layers)]
    remembered = [tree.SpanIn(source) for source in (*sources.memories, *sources.context_memories)]
    case, size = morphology[:1], Feature("size")
    kind = ("upos", "xpos", "shape", "seen_lower", "lemma_capitalized")
    adjacent = (
        "lower",
        base,
        "upos",
        "xpos",
        "shape",
        "suffix1",
        "suffix3",
        "prefix4",
        *morphology[:2],
        *listed,
        *nearby,
    )
    distant = (base, "upos", "shape", *case)
    one_word = at("word", 1, base, *kind, "prefix3", "prefix5", "length", "suffix2", *case, *listed)
    several_words = [
        *at("word", 1, base, *kind, "prefix3", "prefix5", "suffix2", *morphology[:2], *listed, *recalled),
        *at("word", -2, *distant, "suffix2"),
        *at("word", -1, base, *kind, "prefix5", *listed, *recalled),
        *(_at("word", "every", test) for test in listed),
    ]
    opening = [size, *at("word", 1, *kind, "suffix2", *case), *at("after", 1, "upos")]
    unknown = [
        size,
        *remembered,
        *at("word", -1, "upos", "shape", "suffix2", "suffix3", *case),
        *at("before", 1, "upos", "shape", "lower"),
        *at("after", 1, "upos", "shape", base),
    ]
    ending = at("word", -1, "suffix1", "suffix2", "suffix3", "suffix4", "ending", *morphology)
    before, after = (
        [
            *at(side, 1, *adjacent),
            *at(side, 2, *distant, "prefix4", *(listed if side == "after" else ()), *nearby),
            *(template for distance in (3, 4) for template in at(side, distance, base)),
            *(_nearest(side, layer) for layer in sources.neighbours),
        ]
        for side in _SIDES
    )
    context = [*at("word", -1, *case), *at("before", 1, "lower", "upos"), *at("after", 1, base, "xpos")]
    known = [name for name in sources.lists if name.name in {source.name for source in sources.known}]
    typical_context = [size, *context, *at("word", -1, "shape"), *at("before", 2, base), *at("after", 2, base)]
    each_word = at("word", 1, "lower", base, "upos", "shape", "prefix4", *case, *found)
    return [
        TemplateSection("The span as a whole.", [size, *whole, *remembered, *at("word", 1, "headline")]),
        TemplateSection("A name of one word.", [*whole, *remembered, *one_word], _ONE_WORD),
        TemplateSection("A name of several words.", several_words, _SEVERAL_WORDS),
        TemplateSection("A name that opens its sentence.", opening, _OPENS_SENTENCE),
        *(
            TemplateSection(f"A name that {lexicon.name} lacks.", unknown, tree.Not(tree.SpanIn(lexicon)))
            for lexicon in sources.known
        ),
        *(
            TemplateSection(f"A name that is known as {name.label}.", context, tree.SpanIn(name))
            for name in known
            if name.label
        ),
        *(
            TemplateSection("A name in its commonest setting.", typical_context, guard)
            for guard in _commonest(builder, case)
        ),
        TemplateSection("How it ends.", ending),
        TemplateSection("Each of its words.", each_word, each_word=True),
        TemplateSection("The words before it.", before),
        TemplateSection("The words after it.", after),
    ]


def _commonest(builder: GrammarBuilder, case: Sequence[str]) -> Iterator[tree.Test]:
    """Yield tests for the part of speech that most often precedes a name, and for a name's commonest case."""
    features = [Feature("upos", "before", 1)] if has_column(builder.tokens, "upos") else []
    features += [Feature(name, "word", -1) for name in case]
    for feature in features:
        for value in commonest(builder, feature, 1):
            assert feature.position
            yield tree.At(feature.position, tree.Bracket(tree.Compare(feature.attribute, "=", value)))


def _nearest(side: _Side, labelled: tree.Name) -> tree.Test:
    """Return the test that the layer's nearest span on that side, within the sentence, has the label."""
    inside = tree.Bracket(tree.Covered("in", labelled))
    gap = tree.Repeat(tree.Bracket(tree.Not(tree.Covered("in", replace(labelled, label=None)))), 0, None)
    if side == "before":
        return tree.SpanPattern("follows", tree.Sequence((inside, gap)))
    return tree.SpanPattern("precedes", tree.Sequence((gap, inside)))


def _in(sources: Iterable[tree.Name]) -> list[tree.Test]:
    return [tree.Covered("in", source) for source in sources]


def _at(side: _Side, number: int | str, test: tree.Test) -> tree.At:
    return tree.At(tree.Position(side, number), tree.Bracket(test))


def informative_morphology(builder: GrammarBuilder) -> list[str]:
    """Return the morphological features that vary most on the last words of names, and declare any that UD lacks."""
    tokens, last = builder.tokens, builder.tokens.row_bounds()[builder.tokens.entities().end - 1]
    entropies = {}
    for name in morphology_of(tokens):
        codes, values = attributes.attribute(tokens, name, builder.language).at(last).factorized()
        shares = np.bincount(codes) / len(codes)
        if values != [ABSENT]:
            entropies[name] = -float(shares @ np.log(shares))
    chosen = sorted(entropies, key=lambda name: -entropies[name])[:_MAX_FEATURES]
    if unknown := sorted({name.partition("[")[0] for name in chosen} - attributes.UD_FEATURES):
        builder.declarations.append(tree.Features(tuple(unknown)))
    return chosen
