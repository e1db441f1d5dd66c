"""Trains what a `Recipe` describes: a step that finds names, a step that types them, or both.

Each step is one method, which becomes a phase of decisions, or a vote, which becomes a phase for each learned voter and
one that combines them.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rulenerc.compiler.load import find_grammar
from rulenerc.compiler.program import NONE, SourceKind
from rulenerc.corpus.attributes import feature_name
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.diagnostics import NOWHERE, Location, error
from rulenerc.evaluate.hidden_labels import UNTYPED
from rulenerc.features.feature import Feature
from rulenerc.features.scope import INPUT, TOKENS, TableScope
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.classic.examples import FittedModel
from rulenerc.learn.classic.feature_selection import GAZ, select_features
from rulenerc.learn.classic.methods import LEARNERS, VOTE, has_own_features
from rulenerc.learn.classic.recipe import LISTS, SIZE, SPANS, Recipe, Task
from rulenerc.learn.classic.step import LearningStep
from rulenerc.learn.classic.vote import VoterOutput, ballot
from rulenerc.learn.corpus import morphology_of
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.given import source_names
from rulenerc.learn.output import Learned
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree

_WEIGHTING_FOLDS = 3


class TrainedRecipe(NamedTuple):
    """The learned grammar, and the step and the fitted model behind each of its learned phases."""

    learned: Learned
    fits: dict[str, tuple[LearningStep, FittedModel]]  # by the name of the phase


def train(tokens: Tokens, recipe: Recipe, settings: Settings, progress: Progress = no_progress) -> TrainedRecipe:
    """Learn a grammar from the corpus by a recipe."""
    return _RecipeLearner(tokens, recipe, settings, progress).train()


class _RecipeLearner:
    def __init__(self, tokens: Tokens, recipe: Recipe, settings: Settings, progress: Progress) -> None:
        self._builder, self._recipe, self._progress = GrammarBuilder.of(tokens), recipe, progress
        self._fits: dict[str, tuple[LearningStep, FittedModel]] = {}
        self._summary: list[str] = []
        self._grammars: dict[str, tree.Name] = {}
        if recipe.over != INPUT:
            self._builder.overrides["@input"] = Spans.none()  # the answers, which new text lacks
        self._declare_features()
        progress("reading lists")
        reads_lists = any(name in LEARNERS and not has_own_features(name) for name in (*recipe.finders, *recipe.typers))
        self._selection = select_features(self._builder, recipe, settings, reads_lists)

    def train(self) -> TrainedRecipe:
        recipe, builder = self._recipe, self._builder
        layer = tree.Name(recipe.over) if recipe.over in (TOKENS, INPUT) else self._candidates()
        if recipe.finders:
            layer = self._find(layer, "identification" if recipe.typers else recipe.task)
        if recipe.typers:
            self._type(layer)
        if GAZ in self._selection.attributes:  # which reads every lexicon without naming it
            return TrainedRecipe(Learned(tuple(builder.declarations), builder.files, tuple(self._summary)), self._fits)
        return TrainedRecipe(builder.finished(self._summary), self._fits)

    def _candidates(self) -> tree.Name:
        """Declare the spans to choose from, which include those of a grammar that is built on."""
        builder, given = self._builder, list(filter(None, [self._selection.given]))
        if self._recipe.over == SPANS:
            layer = declare_candidates(builder, given)
            if GAZ in self._selection.attributes:  # which also reads the lists that the candidates came with
                self._selection = self._selection._replace(lexicons=source_names(builder.program(), SourceKind.LEXICON))
            return layer
        layer = self._used(self._recipe.over, "candidates")
        if not (given and self._recipe.finders):
            return layer
        return self._declare("all_candidates", [tree.Keep("keep all", source) for source in (layer, *given)])

    def _declare_features(self) -> None:
        attributes = [name for name in self._recipe.table.attributes if name not in (LISTS, SIZE, GAZ)]
        present = {str(feature_name(name)) for name in morphology_of(self._builder.tokens)}
        for name in attributes:
            TableScope(features=tuple(present)).check(Feature(name, "word", 1), (), NOWHERE)
        if own := sorted((present - UD_FEATURES) & set(map(str, map(feature_name, attributes)))):
            self._builder.declarations.append(tree.Features(tuple(own)))

    def _find(self, over: tree.Name, task: Task) -> tree.Name:
        """Declare the phases that find names, and return the layer of their result."""
        recipe, name = self._recipe, "names" if task == "both" else "identify"
        if recipe.method != VOTE:
            return self._learn(self._step(recipe.method, task, over), name)
        outputs = [self._voter(voter, task, over) for voter in recipe.finders]
        ballots = [ballot("boundaries", outputs, self._gold)]
        if task == "both" and (typed := self._with_types(outputs)):
            ballots.append(ballot("types", typed, self._gold))
        elected = self._declare("elected", ballots)
        return self._declare(name, [tree.Verdict(UNTYPED)], elected) if recipe.task == "identification" else elected

    def _type(self, over: tree.Name) -> None:
        """Declare the phases that type the spans of `over`."""
        if self._recipe.typing_method != VOTE:
            self._learn(self._step(self._recipe.typers[0], "classification", over), "classify")
            return
        typed = self._with_types([self._voter(voter, "classification", over) for voter in self._recipe.typers])
        if not typed:
            raise error("no voter gives any of the corpus's labels")
        bounds = tree.Combine("precedence", (tree.Voter(replace(over, layer=True)),), "boundaries")
        self._declare("classify", [bounds, ballot("types", typed, self._gold)])

    @property
    def _gold(self) -> Spans | None:
        return self._builder.tokens.entities() if self._recipe.weighted else None

    def _with_types(self, outputs: Sequence[VoterOutput]) -> list[VoterOutput]:
        """Leave out the voters that give none of the corpus's labels, such as a grammar that only identifies."""
        known = set(self._builder.tokens.entities().labels)
        return [output for output in outputs if not output.found.labels or known & set(output.found.labels)]

    def _step(self, method: str, task: Task, over: tree.Name) -> LearningStep:
        return LearningStep(self._builder, self._recipe, self._selection, method, task, over)

    def _learn(self, step: LearningStep, name: str) -> tree.Name:
        self._progress(f"fitting {step.method}")
        fit, declarations, summary = step.learn(name := self._builder.unique_name(name))
        self._builder.declarations += [tree.Comment(), *declarations]
        self._builder.names.update(item.name for item in declarations if isinstance(item, tree.Let))
        self._summary += summary
        self._fits[name] = step, fit
        return tree.Name(name, layer=True)

    def _declare(self, name: str, body: Sequence[tree.PhaseItem], over: tree.Name | None = None) -> tree.Name:
        self._builder.declarations += [
            tree.Comment(),
            phase := tree.Phase(self._builder.unique_name(name), tuple(body), over=over),
        ]
        return tree.Name(phase.name, layer=True)

    def _used(self, grammar: str, name: str) -> tree.Name:
        """Declare a `use` of the grammar, once, and return the layer of its result."""
        path = os.path.abspath(find_grammar(grammar))
        if path not in self._grammars:
            if Recognizer.load(path).program.result == NONE:
                raise error("the grammar has no phase, so it finds nothing", Location(grammar))
            self._grammars[path] = tree.Name(self._builder.unique_name(name), layer=True)
            self._builder.declarations.append(tree.Use(path, self._grammars[path].name))
        return self._grammars[path]

    def _voter(self, voter: str, task: Task, over: tree.Name) -> VoterOutput:
        name = "by_" + re.sub(r"\W+", "_", Path(voter).stem, flags=re.ASCII).strip("_")
        if voter not in LEARNERS:
            layer = self._used(voter, name)
            return VoterOutput(layer, self._builder.spans(layer))
        step = self._step(voter, task, over)
        found = self._out_of_fold_spans(step) if self._recipe.weighted else Spans.none()
        return VoterOutput(self._learn(step, f"types_{name}" if task == "classification" else name), found)

    def _out_of_fold_spans(self, step: LearningStep) -> Spans:
        """Return what the method finds in each fold of the corpus, having learned from the other folds."""
        builder, name, parts = self._builder, self._builder.unique_name("out_of_fold"), []
        if step.task == "classification":
            builder = replace(builder, overrides={**builder.overrides, f"@{step.over.name}": builder.tokens.entities()})
        for fold in range(_WEIGHTING_FOLDS):
            self._progress(f"weighting {step.method}: fold {fold + 1} of {_WEIGHTING_FOLDS}")
            held_out = builder.folds % _WEIGHTING_FOLDS == fold
            found = builder.run(*step.learn(name, ~held_out).declarations).layer(name)
            parts.append(found.at(held_out[found.start]))
        return Spans.joined(parts)
