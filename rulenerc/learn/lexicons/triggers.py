"""Finds trigger words: those that stand beside many names of one type, and seldom elsewhere."""

from __future__ import annotations

import numpy as np

from rulenerc.corpus.spans import Spans
from rulenerc.features.feature import Feature, Side
from rulenerc.features.table import CodedValues, Extractor
from rulenerc.learn.corpus import has_column
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.harvest import declare, is_printable
from rulenerc.syntax import tree

_MIN_NAMES = 3
_MIN_PURITY = 0.7  # of the names beside the word, those of the type
_MIN_SHARE = 0.1  # of the word's uses, those beside a name of the type


def harvest_triggers(builder: GrammarBuilder) -> list[tree.Lexicon]:
    """Declare lexicons of the triggers that precede the corpus's entities, and of those that follow them."""
    entities, extractor = builder.tokens.entities(), Extractor(builder.tokens, builder.language)
    attribute = "lemma" if has_column(builder.tokens, "lemma") else "form"
    uses = np.array(_cells(extractor, Feature(attribute, "word", 1), None).counts())
    names = _cells(extractor, Feature("prefix5", "word", -1), entities).codes
    lexicons = []
    sides: tuple[Side, ...] = ("before", "after")
    for side in sides:
        codes, words = _cells(extractor, Feature(attribute, side, 1), entities)
        mentions, distinct = np.zeros((2, len(words), len(entities.labels)))
        np.add.at(mentions, (codes, entities.label), 1)
        np.add.at(distinct, tuple(np.unique((codes, entities.label, names), axis=1)[:2]), 1)
        is_specific = (distinct >= _MIN_NAMES) & (distinct >= _MIN_PURITY * distinct.sum(axis=1, keepdims=True))
        found = np.argwhere(is_specific & (mentions >= _MIN_SHARE * uses[:, None])).tolist()
        entries = [((words[word],), entities.labels[label]) for word, label in found if words[word].isalpha()]
        if entries := list(filter(is_printable, entries)):
            description = f"Words that come {side} names with this label in the unlabelled text."
            lexicons.append(declare(builder, f"triggers_{side}", description, entries))
    return lexicons


def _cells(extractor: Extractor, feature: Feature, rows: Spans | None) -> CodedValues:
    return extractor.table([feature], rows)[feature]
