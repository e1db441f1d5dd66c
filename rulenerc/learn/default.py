"""The default learner: candidates, lexicons, a first pass, and a second that also knows the rest of the document."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.importers.table import distinct_bounds
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.design import design
from rulenerc.learn.draft import Draft
from rulenerc.learn.endings import declare_language
from rulenerc.learn.features import Clues, sections, telling_features
from rulenerc.learn.given import build_on, by_label, declare_lists, world_lists
from rulenerc.learn.harvest import harvest_name_words, harvest_names
from rulenerc.learn.learned import Learned
from rulenerc.learn.span_model import Problem
from rulenerc.learn.span_phase import decisions
from rulenerc.learn.tuning import Trainer
from rulenerc.syntax import tree

Progress = Callable[[str], None]
DEFAULT_RULES = 5000
_FIRST_PASS_SHARE = 0.2
_FEWEST_RULES_FOR_TWO_PASSES = 500


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    max_rules: int = DEFAULT_RULES  # rows of tables and conditions
    language: str | None = None
    lexicons: Sequence[str | Path] = ()
    world_lists: bool = True
    on_top_of: str | Path | None = None


def learn(tokens: Tokens, settings: Settings = Settings(), progress: Progress = lambda _: None) -> Learned:
    draft, clues, sources = Draft.of(tokens), Clues(), []
    progress("harvesting lexicons")
    given = None
    if settings.on_top_of:
        given, clues = build_on(draft, settings.on_top_of)
        sources.append(given)
    if settings.language or not draft.language.endings:
        declare_language(draft, settings.language)
    morphology = telling_features(draft)
    names = [lexicon.name for lexicon in harvest_names(draft)]
    sources += [tree.Name(name) for name in names[:1]]
    names += [lexicon.name for lexicon in harvest_name_words(draft)]
    names += declare_lists(draft, [*settings.lexicons, *(world_lists() if settings.world_lists and not given else ())])
    clues = clues.plus(Clues(by_label(draft, names)))
    candidates = declare_candidates(draft, sources)
    spans = distinct_bounds(draft.spans(candidates))

    def phase(name: str, clues: Clues, rules: int, first: bool) -> tuple[str, float]:
        planned = design(draft, sections(draft, clues, morphology), spans)
        problem = Problem.of(tokens, planned, np.ones(tokens.size))
        tuned = Trainer(problem, draft.folds, np.ones(tokens.size, bool), rules, settings.seed, progress).tuned(first)
        name = draft.fresh(name)
        draft.declarations.append(
            tree.Phase(name, decisions(planned, tuned.weights, problem.labels), "best", candidates)
        )
        draft.withheld[f"@{name}"] = tuned.held_back
        return name, tuned.f1

    rules = settings.max_rules
    if rules >= _FEWEST_RULES_FOR_TWO_PASSES and not given and not os.environ.get("ONE"):
        first, _ = phase("first_pass", clues, int(rules * _FIRST_PASS_SHARE), True)
        rules -= int(rules * _FIRST_PASS_SHARE)
        memories = []
        for name, part in (
            ("again", "names"),
            ("last_word", "last words"),
            ("first_word", "first words"),
            ("acronym", "acronyms"),
        ):
            memories.append(draft.fresh(name))
            draft.declarations.append(tree.Memory(memories[-1], part, tree.Name(first, layer=True)))
        clues = clues.plus(Clues(memories=by_label(draft, memories), context=by_label(draft, [f"@{first}"])))
    _, f1 = phase("learned", clues, rules, False)
    return draft.finished([f"F1 on held-back folds: {100 * f1:.1f}"])
