"""Leaves out the tokens that are hardly ever part of a name, as in section 4.1.4 of Alegria et al.

They are left out after the window is applied, so they still serve as context. The grammar tags them O at once.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.diagnostics import error
from rulenerc.features.feature import NO, Feature, FeatureTest, ValueSet
from rulenerc.features.table import Extractor
from rulenerc.learn.classic.examples import has_value
from rulenerc.learn.corpus import has_column

_KEPT_TAGS = ("NOUN", "PROPN", "CCONJ", "X")  # the paper's nouns, conjunctions and foreign particles
_MAX_LOST = 0.01  # of the entities; beyond it, more parts of speech are kept
_CAPITALIZED, _UPOS = Feature("capitalized", "word", 1), Feature("upos", "word", 1)


class InstanceSelection(NamedTuple):
    """The tokens to train on, the tests that together mark a discarded token, and a line for the user."""

    kept: Mask
    discard_tests: tuple[FeatureTest, ...]
    summary: str


def select_instances(extractor: Extractor) -> InstanceSelection:
    """Discard uncapitalized tokens, except for enough parts of speech to keep nearly all entities whole."""
    tokens, entities = extractor.tokens, extractor.tokens.entities()
    if not has_column(tokens, "upos"):
        raise error("--select-instances needs parts of speech, and the corpus has none", hint="add them with --tagger")
    capitals, (codes, tags) = extractor.table((_CAPITALIZED, _UPOS)).values()
    uncapitalized, inside = has_value(capitals, NO), entities.cover(tokens.size)
    kept_tags = np.isin(tags, _KEPT_TAGS)
    while True:
        discarded = uncapitalized & ~kept_tags[codes]
        lost = entities.size - entities.clear_of(discarded).size
        if lost <= _MAX_LOST * entities.size:
            break
        in_names, in_all = (np.bincount(codes[some], minlength=len(tags)) for some in (discarded & inside, discarded))
        kept_tags[(in_names / (in_all + 1)).argmax()] = True
    kept = ValueSet.of(*(tag for tag, keeps in zip(tags, kept_tags, strict=True) if keeps))
    summary = (
        f"Kept {tokens.size - discarded.sum():,} of {tokens.size:,} tokens, "
        f"and all but {lost:,} of {entities.size:,} entities."
    )
    discard_tests = FeatureTest(_CAPITALIZED, ValueSet.of(NO)), FeatureTest(_UPOS, ~kept)
    return InstanceSelection(~discarded, discard_tests, summary)
