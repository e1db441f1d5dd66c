"""Reruns the experiments of Alegria et al. on Basque, for the tables that `alegria.yaml` lists.

A system is named as in that file: `A/B` is a vote, `A > B` has B label what A finds, and a suffix such as `-gz` is a
variant. Each system is learned once, and votes go through the matcher.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import error
from rulenerc.evaluate.scores import Scores
from rulenerc.evaluate.tables import markdown_table
from rulenerc.experiments.report import RATIOS, percent, with_published
from rulenerc.experiments.validation import Fold, counts_of, score_spans, with_one_label
from rulenerc.features.presets import PRESETS
from rulenerc.files import read_text
from rulenerc.learn.classic.examples import Hyperparameters
from rulenerc.learn.classic.feature_selection import GAZ, GAZETTEERS, LEMMAS, TRIGGERS, WORDS
from rulenerc.learn.classic.learner import train
from rulenerc.learn.classic.recipe import LISTS, Recipe, Task
from rulenerc.learn.corpus import has_column
from rulenerc.learn.output import recognizer_of
from rulenerc.learn.settings import Progress, Settings
from rulenerc.recognizer import Recognizer
from rulenerc.syntax import tree

_EIHERA = "Eihera"
_LEFT_OUT = {"-lem": WORDS, "-word": LEMMAS, "-tr": TRIGGERS, "-gz": GAZETTEERS}


def rerun(split: Fold, progress: Progress) -> str:
    """Return the paper's tables as Markdown, with our figures beside the published ones."""
    if missing := [name for name in ("lemma", "upos") if not has_column(split.training, name)]:
        raise error(f"the paper's features need the column {missing[0]}, which is empty", hint="fill it with --tagger")
    paper = yaml.safe_load(read_text(Path(__file__).with_suffix(".yaml")))
    systems, sections = _Systems(paper, split, progress), ["Published figures are in parentheses."]
    for published in paper["tables"]:
        sections += [f"### {published['title']}", _table(published, systems)]
    return "\n\n".join(sections)


def _table(published: Mapping[str, Any], systems: _Systems) -> str:
    """Rerun one table. A row is a system or, in a table of one system, a label.

    A column is a ratio, a label or a variant.
    """
    columns, rows = published["columns"], []
    for row, figures in published["rows"].items():
        cells = []
        for column, variant, figure in zip(
            columns, published.get("variants", [""] * len(columns)), figures, strict=True
        ):
            scores = systems.scores(published["task"], published.get("system", row) + variant)
            label = column if column.isupper() and column not in RATIOS else None
            if "system" in published:
                label = row
            ratio = column if column in RATIOS else "F1"
            cells.append(with_published(percent(counts_of(scores, label), ratio), figure))
        rows.append([row, *cells])
    return markdown_table(["", *columns], rows)


class _Systems:
    """Learns, runs and scores the systems by their names, and remembers the results."""

    def __init__(self, paper: Mapping[str, Any], split: Fold, progress: Progress) -> None:
        self._paper, self._progress = paper, progress
        self._training, self._test = split
        self._eihera, self._boundaries = Recognizer.load(paper["eihera"]["grammar"]), paper["eihera"]["boundaries"]
        self._learned, self._found, self.scores = cache(self._learn), cache(self._find), cache(self._score)

    def _score(self, task: Task, system: str) -> Scores:
        if task == "identification":
            return score_spans(self._test, self._found(system), labelled=False)
        finder, _, classifier = system.rpartition(" > ")
        names = self._found(finder) if finder else with_one_label(self._test.entities())
        return score_spans(self._test, self._labelled(classifier, names))

    def _find(self, system: str) -> Spans:
        if "/" in system:
            return self._voted(list(map(self._found, system.split("/"))))
        text = self._test.with_entities(Spans.none())
        if system == _EIHERA:
            return with_one_label(self._eihera.run(text).layer(self._boundaries))
        return self._learned("identification", system).run(text).result.spans

    def _labelled(self, system: str, names: Spans) -> Spans:
        if "/" in system:
            return self._voted([self._labelled(voter, names) for voter in system.split("/")])
        if system == _EIHERA:
            return self._run_with_layers(self._eihera, {self._boundaries: names})
        return self._learned("classification", system).run(self._test.with_entities(names)).result.spans

    def _voted(self, layers: Sequence[Spans]) -> Spans:
        named = {f"voter{number}": layer for number, layer in enumerate(layers)}
        stand_in = tree.Combine("precedence", (tree.Voter(tree.Name("input", layer=True)),))
        vote = tree.Combine("vote", tuple(tree.Voter(tree.Name(name, layer=True)) for name in named))
        phases = (*(tree.Phase(name, (stand_in,)) for name in named), tree.Phase("elected", (vote,)))
        return self._run_with_layers(Recognizer.from_tree(tree.Grammar(phases)), named)

    def _run_with_layers(self, recognizer: Recognizer, layers: Mapping[str, Spans]) -> Spans:
        """Run a grammar on the test corpus, with these spans in place of the layers of the same names."""
        overrides = {
            f"@{name}": spans._replace(origin=np.full_like(spans.origin, -1)) for name, spans in layers.items()
        }
        return recognizer.run(self._test.with_entities(Spans.none())).with_overrides(overrides).result.spans

    def _learn(self, task: Task, system: str) -> Recognizer:
        self._progress(f"{task} by {system}")
        name, *variants = re.split(r"(?=[-+])", system)
        preset = PRESETS[f"alegria-{task}"]
        # The paper has attributes for each list, and Weka's J48 a branch for each value.
        recipe = Recipe(
            self._paper["methods"][name],
            task,
            table=preset._replace(attributes=tuple(LISTS if name == GAZ else name for name in preset.attributes)),
            without=tuple(_LEFT_OUT[variant] for variant in variants if variant in _LEFT_OUT),
            select_instances="-short" in variants,
            hyperparameters=Hyperparameters(subsets=False, previous_tags="-BIO" not in variants),
        )
        settings = Settings(lexicons=self._paper["wordnet"] if "+WN" in variants else ())
        return recognizer_of(train(self._training, recipe, settings).learned)
