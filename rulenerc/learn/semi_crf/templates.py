"""The evidence that the default learner is offered, of which pruning keeps what helps.

Each template is a reason that a linguist could accept: a word's lists, letter case, ending or tags, the words beside a
name, and the rest of its document. They come in sections, some of which apply only to certain candidates, such as
those of one word. That lets a linear model express conjunctions.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.features.feature import Feature
from rulenerc.learn.corpus import has_column, morphology_of
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.sources import FeatureSources
from rulenerc.learn.semi_crf.design import Template, TemplateSection
from rulenerc.syntax import tree

_Side = Literal["word", "before", "after"]
_SIDES: tuple[_Side, ...] = ("before", "after")
_MAX_FEATURES = 4
_ONE_WORD = tree.SpanCompare(tree.Compare("size", "=", "1"))
_SEVERAL_WORDS = tree.SpanCompare(tree.Compare("size", ">", 1.0))
_CAPITALIZED, _INITIAL, _ALLCAPS, _SEEN_LOWER = map(tree.Name, ("capitalized", "initial", "allcaps", "seen_lower"))
_LOWER_CASE = tree.Not(_CAPITALIZED)
_CAPITALIZED_INSIDE = tree.And((_CAPITALIZED, tree.Not(_INITIAL)))
_OPENING_QUOTE, _CLOSING_QUOTE = (tree.Compare("quote", "=", side) for side in ("open", "close"))
_IDENTIFYING = ("form",)


class _TemplateFactory:
    """Makes templates of the attributes that the corpus has. `base` is its best attribute for a word's base form."""

    def __init__(self, builder: GrammarBuilder, anonymous: bool = False) -> None:
        absent = {name for name in ("lemma", "upos", "xpos") if not has_column(builder.tokens, name)}
        absent |= {name for name, spec in attributes.ATTRIBUTES.items() if spec.column in absent}
        if not builder.language.endings:
            absent.add("ending")
        self.base = "lower" if "lemma" in absent else "lemma"
        self._absent, self._absent_inside = absent, {*absent, *_IDENTIFYING} if anonymous else absent

    def __call__(self, side: _Side, number: int, *items: str | tree.Test) -> list[Template]:
        """Return templates at one position: a feature for each attribute, and a condition for each test."""
        absent = self._absent_inside if side == "word" else self._absent
        return [
            Feature(item, side, number) if isinstance(item, str) else _at(side, number, item)
            for item in dict.fromkeys(items)
            if (item.name if isinstance(item, tree.Name) else item) not in absent
        ]


def word_sections(builder: GrammarBuilder, sources: FeatureSources, morphology: Sequence[str]) -> list[TemplateSection]:
    """Return the templates for a model of single words."""
    at, listed = _TemplateFactory(builder), _in((*sources.lists, *sources.all_words, *sources.layers))
    own = at("word", 1, at.base, "upos", "xpos", "shape", "suffix1", "suffix2", "suffix3", *morphology[:2], *listed)
    before, after = (at(side, 1, at.base, "upos", "shape", "suffix2", *listed) for side in _SIDES)
    return [
        TemplateSection("The word", own),
        TemplateSection("The word before it", before),
        TemplateSection("The word after it", after),
    ]


def sections(
    builder: GrammarBuilder, sources: FeatureSources, morphology: Sequence[str], anonymous: bool = False
) -> list[TemplateSection]:
    """Return the templates for a model of candidate spans.

    If `anonymous`, none of them tells which name a candidate is, so only its kind and its context count.
    """
    at, case = _TemplateFactory(builder, anonymous), morphology[:1]
    listed = (*_in((*sources.lists, *sources.all_words)), *sources.classes)
    recalled, found = _in(sources.memories), _in(sources.layers)
    kind = ("upos", "xpos", "shape", _SEEN_LOWER, tree.Name("lemma_capitalized"))
    one_word = at("word", 1, *kind, _LOWER_CASE, *_in(sources.all_words), *sources.classes)
    several_words = [
        *(tree.SpanCompare(tree.Compare("size", ">", size)) for size in (2.0, 3.0, 4.0)),
        *at("word", 1, "form", *kind, _LOWER_CASE, "suffix1", "suffix2", *morphology[:2], *listed, *recalled),
        *at("word", 2, "form", "shape", "upos"),
        *at("word", -2, "form", "shape", "upos", "suffix2", *case),
        *at("word", -1, "form", *kind, _LOWER_CASE, *listed, *recalled),
        *(
            _at("word", "any", test)
            for test in (*listed, *found, _LOWER_CASE, _ALLCAPS, _OPENING_QUOTE, _CLOSING_QUOTE)
        ),
        _at("word", "any", tree.Compare("form", "=", ",")),
        *(_at("word", "every", test) for test in (*listed, *found, _CAPITALIZED, _LOWER_CASE)),
    ]
    opening = [
        _ONE_WORD,
        *at("word", 1, *kind, "suffix2", *case, *_in((*sources.words, *sources.endings))),
        *at("after", 1, "upos"),
    ]
    ending = at("word", -1, "suffix1", "suffix2", "suffix3", *morphology, *_in(sources.endings))
    quoted = tree.And((_at("before", 1, _OPENING_QUOTE), _at("after", 1, _CLOSING_QUOTE)))
    before, after = (
        [
            *at(side, 1, "lower", at.base, "upos", "xpos", "shape", "suffix2", *morphology[:2], _CAPITALIZED_INSIDE),
            *at(side, 1, *listed, *found),
            *at(side, 2, at.base, "upos", "shape", *found),
            *(_at(side, int(where.index), *_in([name])) for where, name in sources.contexts if where.side == side),
        ]
        for side in _SIDES
    )
    document: list[Template] = [
        *map(tree.SpanIn, sources.memories),
        *(_at(side, number, test) for side in _SIDES for number in (1, 2) for test in _in(sources.neighbours)),
    ]
    return [
        TemplateSection(
            "What earlier phases found",
            [*map(tree.SpanIn, (*sources.layers, *sources.intermediate_layers))],
            mixes_types=True,
        ),
        TemplateSection("Names that are in a list", [*map(tree.SpanIn, sources.lists)]),
        TemplateSection("A name of one word", one_word, _ONE_WORD),
        TemplateSection("A name of several words", several_words, _SEVERAL_WORDS, mixes_types=True),
        TemplateSection("At the start of a sentence, where any word is capitalized", opening, _at("word", 1, _INITIAL)),
        TemplateSection("The end of the name", ending),
        TemplateSection("The words before it", [*before, quoted]),
        TemplateSection("The words after it", after),
        TemplateSection("The other names in its sentence and its document", document),
    ]


def boundary_sections(builder: GrammarBuilder, sources: FeatureSources) -> list[TemplateSection]:
    """Return further templates, which help to decide where a name starts and ends.

    Each adds little, and together they double the time of training. So they are offered only for long grammars.
    """
    at, named = _TemplateFactory(builder), (*sources.lists, *sources.layers)
    listed = (*_in((*sources.lists, *sources.all_words)), *sources.classes)
    starts, ends = _in(named, "starts"), _in(named, "ends")
    edges = [*at("word", 1, *starts), *at("word", -1, *ends), *at("before", 1, *ends), *at("after", 1, *starts)]
    result = [
        TemplateSection("Names that start or end at its boundaries", edges),
        TemplateSection("The length of a single word", at("word", 1, "length"), _ONE_WORD),
        TemplateSection("Two words away", [*at("before", 2, *listed), *at("after", 2, *listed)]),
    ]
    for side, nearest in zip(_SIDES, (1, -1), strict=True):
        beside = [*at("word", nearest, *listed, "shape", "suffix2"), *at(side, 1, *listed, "suffix2", _INITIAL)]
        linked = [*at("word", 1, *listed), *at(side, 1, "lower"), *at(side, 2, *listed)]
        is_linked = tree.And((_at(side, 1, _LOWER_CASE), _at(side, 2, _CAPITALIZED)))
        result += [
            TemplateSection(f"With a capitalized word {side} it", beside, _at(side, 1, _CAPITALIZED), True),
            TemplateSection(f"With a capitalized word two words {side} it", linked, is_linked, True),
        ]
    return result


def _in(sources: Iterable[tree.Name], relation: Literal["in", "starts", "ends"] = "in") -> list[tree.Test]:
    return [tree.Covered(relation, source) for source in sources]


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
    if unknown := sorted({name.partition("[")[0] for name in chosen} - UD_FEATURES):
        builder.declarations.append(tree.Features(tuple(unknown)))
    return chosen
