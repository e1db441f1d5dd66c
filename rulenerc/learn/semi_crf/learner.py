"""The default learner: lexicons, candidates, a first pass, and a second that also knows the rest of the document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.features.table import distinct_bounds, each_token
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.corpus import outermost, with_entities
from rulenerc.learn.grammar_builder import Draft
from rulenerc.learn.lexicons.endings import declare_language
from rulenerc.learn.lexicons.given import build_on, by_label, declare_lists, world_lists
from rulenerc.learn.lexicons.harvest import Band, harvest_common_words, harvest_name_words, harvest_names
from rulenerc.learn.lexicons.triggers import harvest_triggers
from rulenerc.learn.output import Learned
from rulenerc.learn.semi_crf.design import Section, design
from rulenerc.learn.semi_crf.memories import declare_memories, declare_settings
from rulenerc.learn.semi_crf.model import Problem
from rulenerc.learn.semi_crf.templates import Clues, sections, telling_features, word_sections
from rulenerc.learn.semi_crf.to_grammar import decisions
from rulenerc.learn.semi_crf.train import Trainer, Tuned
from rulenerc.native.kernel import Floats
from rulenerc.syntax import tree

Progress = Callable[[str], None]
_USUAL_RULES, _MOST_USUAL_RULES, _ENTITIES_A_RULE = 5000, 30_000, 3
_FIRST_PASS_SHARE = 0.2
_FEWEST_RULES_FOR_TWO_PASSES = 500
_WORD = "WORD"
_TAUGHT_NAMES = Band("taught_names", "Names that the teacher mostly gave this type (model-labelled).", above=0.4)
_GROWN_NAMES = Band("grown_names", "Names typed by their contexts in the unlabelled text (model-labelled).", above=0.5)


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    max_rules: int | None = None  # rows of tables and conditions, in all phases
    language: str | None = None
    lexicons: Sequence[str | Path] = ()
    world_lists: bool = True
    on_top_of: str | Path | None = None
    two_passes: bool = True
    unlabelled: Tokens | None = None
    taught: Tokens | None = None  # text with a teacher's entities


def learn(tokens: Tokens, settings: Settings = Settings(), progress: Progress = lambda _: None) -> Learned:
    draft = Draft.of(tokens, *filter(None, [settings.taught]))
    usual = min(max(_USUAL_RULES, draft.tokens.entities().size // _ENTITIES_A_RULE), _MOST_USUAL_RULES)
    learner = _Learner(draft, settings, settings.max_rules or usual, progress)
    tuned = learner.learn()
    entities, rules = tokens.entities(), sum(learner.rules)
    summary = [f"{rules:,} rules from {entities.size:,} entities ({', '.join(entities.labels)})."]
    if not (settings.taught or settings.on_top_of):  # both have seen the folds that are held back
        summary.append(f"F1 on held-back folds of the corpus: {100 * tuned.f1:.1f}.")
    return draft.finished(summary)


@dataclass
class _Learner:
    draft: Draft
    settings: Settings
    budget: int
    progress: Progress
    rules: list[int] = field(default_factory=list)  # of each phase so far

    def learn(self) -> Tuned:
        draft, settings = self.draft, self.settings
        self.progress("harvesting lexicons")
        given, clues = build_on(draft, settings.on_top_of) if settings.on_top_of else (None, Clues())
        if settings.language or not draft.language.endings:
            declare_language(draft, settings.language)
        self._morphology = telling_features(draft)
        world = world_lists() if settings.world_lists else []
        listed = Clues(by_label(draft, declare_lists(draft, [*settings.lexicons, *world])))
        names = harvest_names(draft, within=draft.gold)
        known = [tree.Name(lexicon.name) for lexicon in names[:1]]
        names += [*harvest_name_words(draft), *harvest_common_words(draft)]
        if settings.taught:
            names += harvest_names(draft, [_TAUGHT_NAMES], ~draft.gold)
        clues = clues.plus(listed).plus(Clues(self._lists(names), known=known))
        sources = [given, *known] if given else known
        self._candidates = declare_candidates(draft, sources, partial(self._likely_words, clues))
        if settings.unlabelled:
            clues = clues.plus(Clues(self._lists(self._grown(settings.unlabelled, listed, known))))
        if self.budget >= _FEWEST_RULES_FOR_TWO_PASSES and settings.two_passes:
            clues = clues.plus(self._first_pass(clues))
        phase, tuned = self._phase("learned", self._sections(clues), self.budget - sum(self.rules))
        self._declare(phase, tuned, "Each candidate gets the heaviest label; the heaviest that do not overlap stay.")
        return tuned

    def _first_pass(self, clues: Clues) -> Clues:
        draft, budget = self.draft, int(self.budget * _FIRST_PASS_SHARE)
        phase, tuned = self._phase("first_pass", self._sections(clues), budget, Trainer.cross_validated)
        self._declare(phase, tuned, "A first opinion of each candidate, for the document's memories.")
        layer = tree.Name(phase.name, layer=True)
        return Clues(
            memories=by_label(draft, declare_memories(draft, layer)),
            settings=by_label(draft, declare_settings(draft, layer, self._morphology[:1])),
            neighbours=by_label(draft, [f"@{phase.name}"]),
        )

    def _grown(self, text: Tokens, clues: Clues, known: Sequence[tree.Name]) -> list[tree.Lexicon]:
        """The known names show which words are triggers; those and other contexts then type the text's new names."""
        self.progress("growing lexicons from the unlabelled text")
        plain = self.draft.over(with_entities(text, Spans.none()))
        seeds = outermost(Spans.joined([plain.spans(source) for source in known]))
        triggers = harvest_triggers(plain.over(with_entities(text, seeds))) if seeds.size else []
        clues = clues.plus(Clues(self._lists(triggers)))
        phase, _ = self._phase("by_context", self._sections(clues, anonymous=True), _USUAL_RULES)
        typed = plain.over(with_entities(text, outermost(plain.run(phase).layer(phase.name))))
        return [*triggers, *harvest_names(typed, [_GROWN_NAMES]), *harvest_common_words(typed, "more_common_words")]

    def _likely_words(self, clues: Clues) -> tree.Name:
        """Where no simple test marks names, as in a script without capitals, a model of single words stands in."""
        draft, words = self.draft, each_token(self.draft.tokens)._replace(labels=[_WORD])
        every_word = tree.Phase(draft.fresh("words"), (tree.Rule("word", tree.Bracket(), (tree.Outcome(_WORD),)),))
        draft.declarations.append(every_word)
        in_names = with_entities(draft.tokens, words.at(draft.tokens.entities().cover(words.size)))
        phase, tuned = self._phase(
            "likely_words",
            word_sections(draft, clues, self._morphology),
            int(self.budget * _FIRST_PASS_SHARE),
            Trainer.lenient,
            tree.Name(every_word.name, layer=True),
            in_names,
        )
        self._declare(phase, tuned, "The words that may belong to a name.")
        return tree.Name(phase.name, layer=True)

    def _phase(
        self,
        name: str,
        looks: Sequence[Section],
        rules: int,
        train: Callable[[Trainer], Tuned] = Trainer.tuned,
        over: tree.Name | None = None,
        answers: Tokens | None = None,
    ) -> tuple[tree.Phase, Tuned]:
        """By default over the candidates, to find the corpus's entities."""
        draft, name, over = self.draft, self.draft.fresh(name), over or self._candidates
        planned = design(draft, looks, distinct_bounds(draft.spans(over)))
        problem = Problem.of(answers or draft.tokens, planned, _importance(draft))

        def progress(text: str) -> None:
            self.progress(f"{name}: {text}")

        tuned = train(Trainer(problem, draft.folds, draft.gold, max(1, rules), self.settings.seed, progress))
        return tree.Phase(name, decisions(planned, tuned.weights, problem.labels), "best", over), tuned

    def _lists(self, lexicons: Sequence[tree.Lexicon]) -> list[tree.Name]:
        return by_label(self.draft, [lexicon.name for lexicon in lexicons])

    def _sections(self, clues: Clues, anonymous: bool = False) -> list[Section]:
        return sections(self.draft, clues, self._morphology, anonymous)

    def _declare(self, phase: tree.Phase, tuned: Tuned, about: str) -> None:
        self.draft.declarations += [tree.Comment(), tree.Comment(about), phase]
        self.draft.withheld[f"@{phase.name}"] = tuned.held_back
        self.rules.append(1 + int(tuned.weights[1:].any(axis=1).sum()))


def _importance(draft: Draft) -> Floats:
    """By token. All that a teacher labelled counts for no more than the corpus does."""
    gold = int(draft.gold.sum())
    return np.where(draft.gold, 1.0, gold / max(gold, len(draft.gold) - gold))
