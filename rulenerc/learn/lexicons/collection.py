"""Declares all the word lists that a learner consults: those that it is given, and those that it harvests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rulenerc.corpus.spans import Spans
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.contexts import harvest_contexts
from rulenerc.learn.lexicons.endings import declare_language
from rulenerc.learn.lexicons.given import build_on, declare_lists, world_lists
from rulenerc.learn.lexicons.harvest import (
    PrecisionBand,
    harvest_common_words,
    harvest_name_words,
    harvest_names,
    harvest_not_names,
)
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.settings import Settings
from rulenerc.syntax import tree

_TAUGHT_NAMES = PrecisionBand(
    "taught_names", "Names that the teacher mostly gave this type (model-labelled).", above=0.4
)


class Collection(NamedTuple):
    """What a learner may consult."""

    given: tree.Name | None  # the result of the grammar that is built on
    known: Sequence[tree.Name]  # the lexicon of the corpus's names, unless it would be empty
    listed: FeatureSources  # the lists that do not come from the corpus
    sources: FeatureSources  # all of them

    @property
    def proposers(self) -> list[tree.Name]:
        """Return the sources whose spans must be candidates."""
        return [*filter(None, [self.given]), *self.known]


def declare_sources(builder: GrammarBuilder, settings: Settings) -> Collection:
    """Declare the language, the grammar to build on, and the lists of names and of their words."""
    given, sources = build_on(builder, settings.on_top_of) if settings.on_top_of else (None, FeatureSources())
    if settings.language or not builder.language.endings:
        declare_language(builder, settings.language)
    world = world_lists() if settings.world_lists else []
    listed = FeatureSources(by_label(builder, declare_lists(builder, [*settings.lexicons, *world])))
    names = harvest_names(builder, within=builder.gold)
    known = [tree.Name(lexicon.name) for lexicon in names[:1]]
    if settings.teacher_labelled:
        names += harvest_names(builder, [_TAUGHT_NAMES], ~builder.gold)
    words = [*harvest_name_words(builder), *harvest_common_words(builder), *harvest_not_names(builder)]
    harvested = FeatureSources(labelled(builder, names), words=labelled(builder, words))
    return Collection(given, known, listed, sources.plus(listed).plus(harvested))


def declare_contexts(builder: GrammarBuilder, candidates: Spans) -> FeatureSources:
    """Declare the lists of the words that stand beside names, counted where they stand beside these candidates."""
    contexts = harvest_contexts(builder, candidates)
    return FeatureSources(contexts=[(at, name) for at in contexts for name in labelled(builder, contexts[at])])


def labelled(builder: GrammarBuilder, lexicons: Sequence[tree.Lexicon]) -> list[tree.Name]:
    """Return each lexicon once for each of its types."""
    return by_label(builder, [lexicon.name for lexicon in lexicons])
