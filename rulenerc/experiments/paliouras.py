"""Reruns the experiments of Paliouras, Karkaletsis, Petasis and Spyropoulos (2000): C4.5 over noun phrases.

As in the paper, only persons and organizations are entities, a position beyond the phrase is an unknown value, and each
phrase is judged alone, with no step that resolves overlaps.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import error
from rulenerc.evaluate.scores import Scores, score
from rulenerc.evaluate.tables import markdown_table
from rulenerc.experiments.curves import Experiment
from rulenerc.experiments.plot import curve_plot
from rulenerc.experiments.report import percent, with_published
from rulenerc.experiments.validation import counts_of, make_folds, score_learned
from rulenerc.features.presets import PRESETS
from rulenerc.learn.classic.examples import Hyperparameters
from rulenerc.learn.classic.learner import train
from rulenerc.learn.classic.methods import C45
from rulenerc.learn.classic.recipe import Recipe
from rulenerc.learn.corpus import MIN_ENTITIES, has_column, with_outermost
from rulenerc.learn.output import Learned
from rulenerc.learn.settings import Progress, Settings
from rulenerc.recognizer import Recognizer

FIGURES = {"ORG": ("paliouras-figure1.svg", "Organizations"), "PER": ("paliouras-figure2.svg", "Persons")}
TREE = "paliouras-figure3.grammar"
_HAND_WRITTEN = "en/newswire"  # in the place of VIE's rules
_SIZES = (10, 20, 30, 40, 58, 80, 100, 150)
_REPRESENTATIVE_SIZE = 58
_MEASURES = [(label, ratio) for label in FIGURES for ratio in ("recall", "precision")]
_TABLE_1, _TABLE_2 = (69.25, 83.42, 84.97, 92.5), (89.6, 86.6, 93.0, 95.6)
_RECIPE = Recipe(
    C45, table=PRESETS["paliouras"], hyperparameters=Hyperparameters(_REPRESENTATIVE_SIZE), keep_overlaps=True
)


class Rerun(NamedTuple):
    """The tables as Markdown, the plots as SVG, and the tree that corresponds to Figure 3."""

    text: str
    plots: dict[str, str]  # by the file's name
    tree: Learned


def rerun(corpus: Tokens, folds: int, progress: Progress) -> Rerun:
    """Run the paper's experiments on a corpus, with this many folds."""
    tokens = _persons_and_organizations(corpus)
    experiment = Experiment(make_folds(tokens, folds), _RECIPE, progress)
    curve = experiment.tree_sizes(_SIZES, Settings())
    # Not in the paper: the same tree, where a position beyond the phrase is a value like any other.
    plain = replace(_RECIPE, table=_RECIPE.table._replace(outside="out"))
    [variant] = experiment._replace(recipe=plain).tree_sizes([_REPRESENTATIVE_SIZE], Settings()).points
    tree, fits = train(tokens, _RECIPE, Settings())
    [(_, fit)] = fits.values()
    by_hand = score(tokens.entities(), Recognizer.load(_HAND_WRITTEN).run(tokens).result.spans)
    heading = [f"{label} {ratio}" for label, ratio in _MEASURES]
    rows = [[f"{point.size:.0f}", *_percents(point.scores)] for point in curve.points]
    sections = [
        "Published figures are in parentheses.",
        "### Table 1. Hand-written rules on the whole corpus",
        markdown_table(["", *heading], [[_HAND_WRITTEN, *map(with_published, _percents(by_hand), _TABLE_1)]]),
        f"### Figures 1 and 2. Tree size, in {folds}-fold cross-validation",
        markdown_table(
            ["nodes", *heading], [*rows, [f"{variant.size:.0f}, with --outside out", *_percents(variant.scores)]]
        ),
        "### Table 2. One tree on the whole corpus, which it learned from",
        markdown_table(
            ["nodes", *heading],
            [
                [
                    f"{fit.size} ({_REPRESENTATIVE_SIZE})",
                    *map(with_published, _percents(score_learned(tree, tokens, _RECIPE)), _TABLE_2),
                ]
            ],
        ),
    ]
    plots = {name: curve_plot(curve, title, label) for label, (name, title) in FIGURES.items()}
    return Rerun("\n\n".join(sections), plots, tree)


def _persons_and_organizations(corpus: Tokens) -> Tokens:
    if not has_column(corpus, "xpos"):
        raise error("the paper's table needs Penn tags in XPOS, and the corpus has none", hint="add them with --tagger")
    entities = corpus.entities()
    entities = entities.at(np.isin(entities.labels, list(FIGURES))[entities.label])
    if entities.size < MIN_ENTITIES:
        raise error(
            f"the paper is about the labels {' and '.join(FIGURES)}, and the corpus has {entities.size} of them"
        )
    return with_outermost(corpus, entities)


def _percents(scores: Scores) -> list[str]:
    return [percent(counts_of(scores, label), ratio) for label, ratio in _MEASURES]
