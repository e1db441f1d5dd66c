"""Learns one phase of a grammar: builds its table of examples, fits a method to it, and translates the model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import error
from rulenerc.evaluate.hidden_labels import UNTYPED
from rulenerc.features.feature import Feature
from rulenerc.features.table import (
    CodedValues,
    Extractor,
    span_labels,
    token_labels,
    window,
)
from rulenerc.learn.classic.examples import Examples, FittedModel
from rulenerc.learn.classic.feature_selection import GAZ, FeatureSelection
from rulenerc.learn.classic.instance_selection import InstanceSelection, select_instances
from rulenerc.learn.classic.methods import LEARNERS, Method
from rulenerc.learn.classic.recipe import LISTS, SIZE, Recipe, Task
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.models.model import Branch, Leaf, Model, Score, Split, Sum, deep_recursion
from rulenerc.models.to_grammar import TOKENS, translate
from rulenerc.syntax import tree

_PREVIOUS_TAGS = 2
_NEVER = -1e12


class LearnedPhase(NamedTuple):
    """A fitted model, its declarations, and lines that describe it to the user."""

    fit: FittedModel
    declarations: tuple[tree.Declaration, ...]
    summary: list[str]


@dataclass
class LearningStep:
    """One method applied to one task, in a phase that runs `over` tokens or a source of spans.

    The table is built once, and can then be fitted on different folds.
    """

    builder: GrammarBuilder
    recipe: Recipe
    selection: FeatureSelection
    method: str
    task: Task
    over: tree.Name

    @property
    def by_token(self) -> bool:
        """Return whether each row is a token, rather than a span."""
        return self.over == TOKENS

    @property
    def _learner(self) -> Method:
        return LEARNERS[self.method]

    @cached_property
    def features(self) -> list[Feature]:
        """Return the table's columns. Gazetteers are consulted up to one token away, and triggers across the window."""
        if self._learner.own_features:
            return self._learner.own_features(self.by_token)
        table, (attributes, _, gazetteers, triggers, _) = self.recipe.table, self.selection
        words = table.word_numbers(self.by_token)
        features = window([name for name in attributes if name not in (LISTS, SIZE)], table.window, words)
        features += window(list(map(_membership, gazetteers)), min(table.window, 1), words)
        features += window(list(map(_membership, triggers)), table.window, words)
        if not self.by_token:
            if SIZE in attributes:
                features.append(Feature(SIZE))
            features += map(Feature, map(_membership, gazetteers))
        elif "previous_tags" in self._learner.hyperparameters and self.recipe.hyperparameters.previous_tags:
            features += (Feature("tag", "previous", number + 1) for number in range(_PREVIOUS_TAGS))
        return features

    @cached_property
    def rows(self) -> Spans:
        """Return the span of each row. A classifier always learns from the corpus's entities."""
        if self.by_token:
            return Spans.each_token(self.builder.tokens.size)
        return (
            self.builder.tokens.entities()
            if self.task == "classification"
            else self.builder.spans(self.over).distinct_bounds()
        )

    @cached_property
    def extractor(self) -> Extractor:
        """Return the extractor for the training corpus, with the out-of-fold matches of the lists."""
        run = self.builder.run()
        used = {source.source_name for feature in self.features if (source := feature.source)}
        used.update(self.selection.lexicons if GAZ in self.selection.attributes else ())
        sources = {name: run.spans(run.source(name)).in_order() for name in used}
        language = run.program.languages[run.program.language]
        return Extractor(run.tokens, language, sources, self.labels if self.by_token else None)

    @cached_property
    def labels(self) -> CodedValues:
        """Return the label of each row, without its type if the task is identification."""
        tokens = self.builder.tokens
        labels = token_labels(tokens) if self.by_token else span_labels(self.rows, tokens.entities())
        if self.task != "identification":
            return labels
        prefix_length = len("B-") if self.by_token else 0
        return labels.renamed(lambda label: label if label == OUTSIDE else label[:prefix_length] + UNTYPED)

    @cached_property
    def instances(self) -> InstanceSelection | None:
        """Return the selection of tokens, if the recipe asks for one and the method can use it."""
        selects = self.recipe.select_instances and self.by_token and not self._learner.own_features
        return select_instances(self.extractor) if selects else None

    @cached_property
    def examples(self) -> Examples:
        """Return the whole training table."""
        if not (self.features or LISTS in self.selection.attributes):  # lists may just fail to match
            raise error("no attribute is left to learn from", hint="name some with --attributes")
        if self.labels.occurring().values in ((), (OUTSIDE,)):
            raise error("no candidate is an entity of the corpus", hint="does the grammar of --over suit this corpus?")
        sentences = self.builder.tokens.sentences if self.by_token else None
        cells = self.extractor.table(self.features, self.rows)
        return Examples(cells, self.labels, sentences, self.recipe.table.outside == "unknown")

    def learn(self, name: str, tokens: Mask | None = None) -> LearnedPhase:
        """Fit and translate the phase `name`, from the rows that start at the given tokens, or from all rows."""
        kept = np.ones(self.examples.size, np.bool_) if self.instances is None else self.instances.kept
        if tokens is not None and (kept & tokens[self.rows.start]).any():
            kept = kept & tokens[self.rows.start]
        with deep_recursion():
            fit = self._fitted(self.examples.select(kept))
        declarations = translate(
            self._with_outside_rules(fit.model), name, self.over, policy=self._policy(fit.model),
            labels={} if self.by_token else {OUTSIDE: tree.Special.REJECT}, taken=self.builder.names,
        )  # fmt: skip
        size = f"1 {fit.unit}" if fit.size == 1 else f"{fit.size:,} {fit.unit}s"
        unit = "tokens" if self.by_token else "spans"
        summary = [f"Phase {name}: {self.method}, {size}, from {kept.sum():,} {unit}."]
        return LearnedPhase(fit, declarations, [*summary, *([self.instances.summary] if self.instances else [])])

    def _fitted(self, examples: Examples) -> FittedModel:
        if not self._learner.own_features:
            varying = {feature: cells for feature, cells in examples.cells.items() if len(cells.values) > 1}
            examples = examples._replace(cells=varying)
        labels = examples.labels.values
        if len(labels) == 1 or not examples.cells:
            return FittedModel(Model(labels, Leaf(labels[int(np.argmax(examples.labels.counts()))])), 1, "node")
        return self._learner.fit(examples, self.recipe.hyperparameters)

    def _policy(self, model: Model) -> tree.Policy | None:
        """Choose how overlaps are resolved. `best` needs scores that say how far a span is from being rejected."""
        if self.by_token:
            return None
        if self.recipe.keep_overlaps or self.task == "classification":
            return "all"
        return "best" if OUTSIDE in model.labels and self._learner.gives_scores else "longest"

    def _with_outside_rules(self, model: Model) -> Model:
        """Add what the fitted model cannot know about the tag O, such as the discarded tokens."""
        if self.by_token and OUTSIDE not in model.labels:  # over tokens O competes, even if no example had it
            model = replace(model, root=Sum((Score(((OUTSIDE, _NEVER),)), model.root)), labels=(*model.labels, OUTSIDE))
        if self.instances:
            model = replace(model, root=Split((Branch(self.instances.discard_tests, Leaf(OUTSIDE)),), model.root))
        return model


def _membership(source: tree.Name) -> str:
    """Return the attribute that says whether the source covers a token, such as `in_names.PER`."""
    return f"in_{source.source_name}.{source.label}" if source.label else f"in_{source.source_name}"
