"""Selects the attributes and word lists that a method may consult. The lists are a grammar's, or else harvested."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from rulenerc.compiler.load import find_grammar
from rulenerc.compiler.program import SourceKind
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.learn.classic.recipe import LISTS, Recipe
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.endings import choose_language
from rulenerc.learn.lexicons.given import (
    build_on,
    declare_lists,
    source_names,
    withhold_training_lists,
    world_lists,
)
from rulenerc.learn.lexicons.harvest import harvest_name_words, harvest_names
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.settings import Settings
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree

GAZ = "gaz"
GAZETTEERS, TRIGGERS, WORDS, LEMMAS = "gazetteers", "triggers", "words", "lemmas"
_ATTRIBUTES_OF = {WORDS: ("form", "lower"), LEMMAS: ("lemma",)}
_TRIGGER = "trigger"  # in a lexicon's name


class FeatureSelection(NamedTuple):
    """What is left of the recipe's attributes and lists once those named in `without` are taken out."""

    attributes: Sequence[str]
    lexicons: Sequence[str]  # all that are declared, as `gaz` joins them
    gazetteers: Sequence[tree.Name]  # with the findings of a grammar that is built on
    triggers: Sequence[tree.Name]
    given: tree.Name | None  # the result of a grammar that is built on


def select_features(builder: GrammarBuilder, recipe: Recipe, settings: Settings, reads_lists: bool) -> FeatureSelection:
    """Declare the language and the lexicons, and return what the method may consult.

    `reads_lists` says whether any of the recipe's methods can use word lists.
    """
    given, built_on = build_on(builder, settings.on_top_of) if settings.on_top_of else (None, FeatureSources())
    layers = built_on.layers
    if recipe.table.lexicons:
        _use_lexicons(builder, recipe.table.lexicons)
    attributes, without = list(recipe.table.attributes), set(recipe.without)
    reads_lists &= LISTS in attributes or GAZ in attributes
    harvests = reads_lists and not recipe.table.lexicons and GAZETTEERS not in without
    if settings.language or (harvests and not builder.language.endings):
        choose_language(builder, settings.language)
    if harvests:
        harvest_names(builder)
        harvest_name_words(builder)
    declare_lists(
        builder, [*settings.lexicons, *(world_lists() if harvests and settings.world_lists and not layers else ())]
    )
    lexicons = source_names(builder.program(), SourceKind.LEXICON)
    if not reads_lists and recipe.table.lexicons is None and (settings.lexicons or layers):
        raise error("no feature uses the lists or the grammar", hint=f"add '{LISTS}' to --attributes")
    kinds = {name: TRIGGERS if _TRIGGER in name.lower() else GAZETTEERS for name in lexicons}
    _check_names(without, [*attributes, *lexicons, *kinds.values(), GAZETTEERS, *_ATTRIBUTES_OF])
    kept = [name for name in lexicons if not without & {name, kinds[name]}]
    without.update(attribute for kind in recipe.without for attribute in _ATTRIBUTES_OF.get(kind, ()))
    attributes = [name for name in attributes if name not in without]
    if kept != lexicons or layers:  # `gaz` names every lexicon, and no layer
        attributes = list(dict.fromkeys(LISTS if name == GAZ else name for name in attributes))
    sources = by_label(builder, kept) if reads_lists and LISTS in attributes else []
    triggers = [source for source in sources if kinds[source.name] == TRIGGERS]
    gazetteers = [source for source in sources if source not in triggers]
    return FeatureSelection(attributes, lexicons, [*gazetteers, *layers], triggers, given)


def _use_lexicons(builder: GrammarBuilder, grammar: str) -> None:
    path = os.path.abspath(find_grammar(grammar))
    program = Recognizer.load(path).program
    if not source_names(program, SourceKind.LEXICON):
        raise error("the grammar declares no lexicon", Location(grammar))
    if tree.Use(path) not in builder.declarations:
        builder.declarations.append(tree.Use(path))
    builder.names.update(name.removeprefix("@") for name, _ in (*program.names, *program.lets))
    withhold_training_lists(builder, program)


def _check_names(without: set[str], known: list[str]) -> None:
    if TRIGGERS in without - set(known):
        raise error("there are no triggers to leave out", hint=f"a list of triggers has '{_TRIGGER}' in its name")
    if unknown := sorted(without - set(known)):
        hint = did_you_mean(unknown[0], known, f"there are: {', '.join(dict.fromkeys(known))}")
        raise error(f"there is no attribute or lexicon '{unknown[0]}' to leave out", hint=hint)
