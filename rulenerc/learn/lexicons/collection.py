"""Declares all the word lists that a learner consults: those that it is given, and those that it harvests."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.spans import Spans
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.contexts import harvest_contexts
from rulenerc.learn.lexicons.endings import choose_language
from rulenerc.learn.lexicons.given import build_on, declare_lists, world_lists
from rulenerc.learn.lexicons.harvest import (
    PrecisionBand,
    harvest_common_words,
    harvest_name_words,
    harvest_names,
    harvest_not_names,
    match_mode,
)
from rulenerc.learn.lexicons.last_parts import harvest_last_parts
from rulenerc.learn.lexicons.shipped import dictionary_words, further_lists
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.settings import Settings
from rulenerc.syntax import tree

_TAUGHT_NAMES = PrecisionBand(
    "taught_names", "Names that the teacher usually gave this label (model-labelled).", above=0.4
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
    builder.quotes = settings.quotes
    code = choose_language(builder, settings.language)
    builder.dictionary = dictionary_words(code) if settings.world_lists else frozenset()
    world = world_lists() if settings.world_lists else []
    listed = FeatureSources(by_label(builder, declare_lists(builder, [*settings.lexicons, *world])))
    if settings.world_lists:
        listed = listed.plus(_declare_further_lists(builder, code))
    names = harvest_names(builder, within=builder.gold)
    known = [tree.Name(lexicon.name) for lexicon in names[:1]]
    if settings.teacher_labelled:
        names += harvest_names(builder, [_TAUGHT_NAMES], ~builder.gold)
    first, last, inner = (labelled(builder, lexicons) for lexicons in harvest_name_words(builder))
    words = [*inner, *labelled(builder, [*harvest_common_words(builder), *harvest_not_names(builder)])]
    harvested = FeatureSources(labelled(builder, names), words=words, first_words=first, last_words=last)
    return Collection(given, known, listed, sources.plus(listed).plus(harvested))


def _declare_further_lists(builder: GrammarBuilder, code: str | None) -> FeatureSources:
    """Declare the shipped lists that suit the corpus, except those that the grammar has already."""
    declared = {Path(path) for use in builder.program().lexicons for path in use.declared.paths}
    names: dict[bool, list[str]] = {False: [], True: []}
    for name, paths, of_words, ignore_case in further_lists(builder.tokens, code):
        if not declared.issuperset(paths):
            names[of_words].append(name := builder.unique_name(name))
            builder.add_lexicon(tree.Lexicon(name, tuple(map(str, paths)), (), match_mode(builder), ignore_case))
    return FeatureSources(by_label(builder, names[False]), words=by_label(builder, names[True]))


def declare_contexts(builder: GrammarBuilder, candidates: Spans) -> FeatureSources:
    """Declare the lists of the words beside names and of the ends of names, as they bear on these candidates."""
    contexts = harvest_contexts(builder, candidates)
    return FeatureSources(
        endings=labelled(builder, harvest_last_parts(builder, candidates)),
        contexts=[(at, name) for at in contexts for name in labelled(builder, contexts[at])],
    )


def labelled(builder: GrammarBuilder, lexicons: Sequence[tree.Lexicon]) -> list[tree.Name]:
    """Return each lexicon once for each of its types."""
    return by_label(builder, [lexicon.name for lexicon in lexicons])
