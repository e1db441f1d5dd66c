"""Declares what names are made of, and lists the templates for the shapes that they take.

A name word has a capital, or is one of the few other words that mostly stand in names. Most names are a run of name
words. The other shapes join two runs (Bank of England), add a word at either end (Helsingin yliopisto), or stand
in quotation marks.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.collection import labelled
from rulenerc.learn.lexicons.harvest import PrecisionBand, base_entries, equal_to, flagged, harvest, harvest_word_class
from rulenerc.learn.rules.templates import CONTEXT_SLOTS, Slot, Template
from rulenerc.syntax import tree

_LOWER_CASE = PrecisionBand("lower_case_name_words", "Lower-case words that were usually part of a name.", 0.6)
_LINKS = PrecisionBand("linking_words", "Words that sometimes linked two parts of a name.", 0.1, min_hits=2)
_SURE_LINKS = PrecisionBand("sure_linking_words", "Words that usually linked two parts of a name.", 0.5, min_hits=2)
_OPENING = PrecisionBand(
    "opening_words", "Words that usually started a name with this label, before a capitalized word.", 0.5
)
_HEADS = PrecisionBand("closing_words", "Words that often ended a name with this label, after a capitalized word.", 0.4)
# A corpus with longer runs of name words, such as one in capitals, would have too many ways to cut them.
_MAX_UNBOUNDED_RUN, _MAX_WORDS = 40, 8
_MAX_QUOTED_WORDS = 6
_MIN_SHARE_WITH_NAME_WORD = 0.8  # below this share of names, any single word may be one


class Shapes(NamedTuple):
    """The test for a name word, the templates, and the lists of the words that open and that close longer names."""

    word: tree.Name
    is_word: Mask
    templates: list[Template]
    opening: list[tree.Name]
    closing: list[tree.Name]


def declare_shapes(builder: GrammarBuilder) -> Shapes:
    """Declare the lists and the `let` that the templates use."""
    tokens, entities = builder.tokens, builder.tokens.entities()
    inside, is_word = entities.cover(tokens.size), flagged(builder, "capitalized")
    tests: list[tree.Test] = [tree.Name("capitalized")]
    if has_column(tokens, "upos"):
        codes, tags = tokens.first_readings("upos").factorized()
        tests, is_word = [*tests, tree.Compare("upos", "=", "PROPN")], is_word | (np.array(tags) == "PROPN")[codes]
    for listed in harvest_word_class(builder, [_LOWER_CASE], ~is_word, inside):
        tests, is_word = [*tests, listed], is_word | builder.overrides[listed.source.name].cover(tokens.size)

    follows_word, precedes_word = np.roll(is_word, 1), np.roll(is_word, -1)
    longer = entities.at(entities.end - entities.start > 1)
    is_inner = longer._replace(start=longer.start + 1, end=longer.end - 1).cover(tokens.size)
    near_word = (follows_word | np.roll(is_word, 2)) & (precedes_word | np.roll(is_word, -2))
    links = harvest_word_class(builder, [_LINKS, _SURE_LINKS], ~is_word & near_word, is_inner)
    opening = _typed(builder, _OPENING, longer._replace(end=longer.start + 1), precedes_word)
    closing = _typed(builder, _HEADS, longer._replace(start=longer.end - 1), follows_word)

    word = tree.Name(builder.unique_name("name_word"))
    builder.declarations += [
        tree.Comment(),
        tree.Let(word.name, tree.Bracket(tree.Or(tuple(tests)) if tests[1:] else tests[0])),
    ]
    runs = from_tags(is_word.astype(np.int32), ["O", "run"], tokens.sentences)
    max_more = _MAX_WORDS - 1 if (runs.end - runs.start > _MAX_UNBOUNDED_RUN).any() else None
    templates = list(_templates(word, tree.Repeat(word, 0, max_more), links))
    if entities.clear_of(is_word).size > (1 - _MIN_SHARE_WITH_NAME_WORD) * entities.size:
        templates.append(Template((tree.Bracket(),), CONTEXT_SLOTS | {Slot.FIRST}))
    return Shapes(word, is_word, templates, opening, closing)


def _templates(word: tree.Name, more: tree.Repeat, links: list[tree.Covered]) -> Iterator[Template]:
    """Yield the templates. The first is a run of name words."""
    first, last, both = CONTEXT_SLOTS | {Slot.FIRST}, CONTEXT_SLOTS | {Slot.LAST}, frozenset(Slot)
    yield Template((word, more), first)
    yield Template((word,), first)
    yield Template((more, word), last)
    yield Template((word, more, word), both)
    for link in links:
        yield Template((word, more, tree.Repeat(tree.Bracket(link), 1, 2), more, word), both)
    other, spelled = tree.Bracket(tree.Not(word)), tree.Bracket(tree.Compare("shape", "=", "x"))
    yield Template((word, more, other), both)
    yield Template((word, more, tree.Repeat(spelled, 1, 2), other), both)
    yield Template((other, more, word), both)
    yield Template((other, spelled, more, word), both)
    opening, closing, unquoted = (
        tree.Bracket(tree.Compare("quote", "=", value)) for value in ("open", "close", tree.Special.NONE)
    )
    title = word, tree.Repeat(unquoted, 0, _MAX_QUOTED_WORDS - 1)
    yield Template((opening, *title, closing), CONTEXT_SLOTS)
    yield Template(title, frozenset({Slot.FIRST, Slot.SECOND_BEFORE, Slot.SECOND_AFTER}), between=(opening, closing))


def _typed(builder: GrammarBuilder, band: PrecisionBand, words: Spans, where: Mask) -> list[tree.Name]:
    """Harvest a list of these words of names with their types, counting their other uses only `where`."""
    counted = where | words.cover(len(where))
    lexicons = harvest(builder, base_entries(builder, words), [band], equal_to(words), True, counted)
    return labelled(builder, lexicons)
