"""The lexicons, layers and memories that a learner may turn into features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.syntax import tree


class FeatureSources(NamedTuple):
    """What a model can consult besides the corpus's columns, grouped by the templates that suit it.

    A source with several labels is listed once for each: `known_names.LOC`, `known_names.PER`.
    """

    lists: Sequence[tree.Name] = ()  # lexicons
    layers: Sequence[tree.Name] = ()  # entities that another grammar found in the same text
    intermediate_layers: Sequence[tree.Name] = ()  # that grammar's other layers
    memories: Sequence[tree.Name] = ()
    neighbours: Sequence[tree.Name] = ()  # layers that are consulted only about the names nearby
    classes: Sequence[tree.Name] = ()  # `let`s that match one token
    words: Sequence[tree.Name] = ()  # lexicons of single words, which may be a part of a name
    first_words: Sequence[tree.Name] = ()  # lexicons of the words that open longer names
    last_words: Sequence[tree.Name] = ()
    endings: Sequence[tree.Name] = ()  # lexicons of the last parts of words
    contexts: Sequence[tuple[tree.Position, tree.Name]] = ()  # lexicons of the words at one position beside a name

    @property
    def all_words(self) -> list[tree.Name]:
        """Return the lexicons of single words, wherever in a name these stand."""
        return [*self.first_words, *self.last_words, *self.words]

    def plus(self, other: FeatureSources) -> FeatureSources:
        """Return these sources followed by the other's, group by group."""
        return FeatureSources._make([*own, *more] for own, more in zip(self, other, strict=True))


def by_label(builder: GrammarBuilder, names: Sequence[str]) -> list[tree.Name]:
    """Return each named source once for each label that its spans have in the corpus.

    The source is returned without a label if it has only one, or to stand for its unlabelled spans.
    """
    run, sources = cache(builder.run), []
    for name in names:
        spans = builder.overrides[name] if name in builder.overrides else run().spans(run().source(name))
        labels = sorted({spans.labels[label] for label in set(spans.label.tolist())})
        for label in labels:
            needed_label = label if label and len(labels) > 1 else None
            sources.append(tree.Name(name.removeprefix("@"), needed_label, layer=name.startswith("@")))
    return sources
