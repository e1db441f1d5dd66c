"""The default learner: lexicons, candidates, a first pass, and a second that also knows the rest of the document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.features.table import distinct_bounds, each_token
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.corpus import outermost, with_entities
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.endings import declare_language
from rulenerc.learn.lexicons.given import build_on, declare_lists, world_lists
from rulenerc.learn.lexicons.harvest import PrecisionBand, harvest_common_words, harvest_name_words, harvest_names
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.lexicons.triggers import harvest_triggers
from rulenerc.learn.output import Learned
from rulenerc.learn.semi_crf.design import Section, design
from rulenerc.learn.semi_crf.memories import declare_memories, declare_settings
from rulenerc.learn.semi_crf.model import Problem
from rulenerc.learn.semi_crf.templates import sections, telling_features, word_sections
from rulenerc.learn.semi_crf.to_grammar import decisions
from rulenerc.learn.semi_crf.train import Trainer, Tuned
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.syntax import tree

_USUAL_RULES, _MAX_USUAL_RULES, _ENTITIES_A_RULE = 5000, 30_000, 3
_FIRST_PASS_SHARE = 0.2
_MIN_RULES_FOR_TWO_PASSES = 500
_WORD = "WORD"
_TAUGHT_NAMES = PrecisionBand(
    "taught_names", "Names that the teacher mostly gave this type (model-labelled).", above=0.4
)
_GROWN_NAMES = PrecisionBand(
    "grown_names", "Names typed by their contexts in the unlabelled text (model-labelled).", above=0.5
)


def learn(tokens: Tokens, settings: Settings, progress: Progress = no_progress) -> Learned:
    builder = GrammarBuilder.of(tokens, *filter(None, [settings.teacher_labelled]))
    usual = min(max(_USUAL_RULES, builder.tokens.entities().size // _ENTITIES_A_RULE), _MAX_USUAL_RULES)
    learner = _DefaultLearner(builder, settings, settings.max_rules or usual, progress)
    tuned = learner.learn()
    entities, rules = tokens.entities(), sum(learner.rules)
    summary = [f"{rules:,} rules from {entities.size:,} entities ({', '.join(entities.labels)})."]
    if not (settings.teacher_labelled or settings.on_top_of):  # both have seen the folds that are held back
        summary.append(f"F1 on held-back folds of the corpus: {100 * tuned.f1:.1f}.")
    return builder.finished(summary)


@dataclass
class _DefaultLearner:
    builder: GrammarBuilder
    settings: Settings
    budget: int
    progress: Progress
    rules: list[int] = field(default_factory=list)  # of each phase so far

    def learn(self) -> Tuned:
        builder, settings = self.builder, self.settings
        self.progress("harvesting lexicons")
        given, sources = build_on(builder, settings.on_top_of) if settings.on_top_of else (None, FeatureSources())
        if settings.language or not builder.language.endings:
            declare_language(builder, settings.language)
        self._morphology = telling_features(builder)
        world = world_lists() if settings.world_lists else []
        listed = FeatureSources(by_label(builder, declare_lists(builder, [*settings.lexicons, *world])))
        names = harvest_names(builder, within=builder.gold)
        known = [tree.Name(lexicon.name) for lexicon in names[:1]]
        names += [*harvest_name_words(builder), *harvest_common_words(builder)]
        if settings.teacher_labelled:
            names += harvest_names(builder, [_TAUGHT_NAMES], ~builder.gold)
        sources = sources.plus(listed).plus(FeatureSources(self._lists(names), known=known))
        proposers = [given, *known] if given else known
        self._candidates = declare_candidates(builder, proposers, partial(self._likely_words, sources))
        if settings.unlabelled:
            sources = sources.plus(FeatureSources(self._lists(self._grown(settings.unlabelled, listed, known))))
        if self.budget >= _MIN_RULES_FOR_TWO_PASSES and settings.two_passes:
            sources = sources.plus(self._first_pass(sources))
        phase, tuned = self._phase("learned", self._sections(sources), self.budget - sum(self.rules))
        self._declare(phase, tuned, "Each candidate gets the heaviest label; the heaviest that do not overlap stay.")
        return tuned

    def _first_pass(self, sources: FeatureSources) -> FeatureSources:
        builder, budget = self.builder, int(self.budget * _FIRST_PASS_SHARE)
        phase, tuned = self._phase("first_pass", self._sections(sources), budget, Trainer.cross_validated)
        self._declare(phase, tuned, "A first opinion of each candidate, for the document's memories.")
        layer = tree.Name(phase.name, layer=True)
        return FeatureSources(
            memories=by_label(builder, declare_memories(builder, layer)),
            context_memories=by_label(builder, declare_settings(builder, layer, self._morphology[:1])),
            neighbours=by_label(builder, [f"@{phase.name}"]),
        )

    def _grown(self, text: Tokens, sources: FeatureSources, known: Sequence[tree.Name]) -> list[tree.Lexicon]:
        """The known names show which words are triggers; those and other contexts then type the text's new names."""
        self.progress("growing lexicons from the unlabelled text")
        plain = self.builder.over(with_entities(text, Spans.none()))
        seeds = outermost(Spans.joined([plain.spans(source) for source in known]))
        triggers = harvest_triggers(plain.over(with_entities(text, seeds))) if seeds.size else []
        sources = sources.plus(FeatureSources(self._lists(triggers)))
        phase, _ = self._phase("by_context", self._sections(sources, anonymous=True), _USUAL_RULES)
        typed = plain.over(with_entities(text, outermost(plain.run(phase).layer(phase.name))))
        return [*triggers, *harvest_names(typed, [_GROWN_NAMES]), *harvest_common_words(typed, "more_common_words")]

    def _likely_words(self, sources: FeatureSources) -> tree.Name:
        """Where no simple test marks names, as in a script without capitals, a model of single words stands in."""
        builder, words = self.builder, each_token(self.builder.tokens)._replace(labels=[_WORD])
        every_word = tree.Phase(builder.fresh("words"), (tree.Rule("word", tree.Bracket(), (tree.Outcome(_WORD),)),))
        builder.declarations.append(every_word)
        in_names = with_entities(builder.tokens, words.at(builder.tokens.entities().cover(words.size)))
        phase, tuned = self._phase(
            "likely_words",
            word_sections(builder, sources, self._morphology),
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
        planned_sections: Sequence[Section],
        rules: int,
        train: Callable[[Trainer], Tuned] = Trainer.tuned,
        over: tree.Name | None = None,
        answers: Tokens | None = None,
    ) -> tuple[tree.Phase, Tuned]:
        """By default over the candidates, to find the corpus's entities."""
        builder, name, over = self.builder, self.builder.fresh(name), over or self._candidates
        planned = design(builder, planned_sections, distinct_bounds(builder.spans(over)))
        problem = Problem.of(answers or builder.tokens, planned, _importance(builder))

        def progress(text: str) -> None:
            self.progress(f"{name}: {text}")

        tuned = train(Trainer(problem, builder.folds, builder.gold, max(1, rules), self.settings.seed, progress))
        return tree.Phase(name, decisions(planned, tuned.weights, problem.labels), "best", over), tuned

    def _lists(self, lexicons: Sequence[tree.Lexicon]) -> list[tree.Name]:
        return by_label(self.builder, [lexicon.name for lexicon in lexicons])

    def _sections(self, sources: FeatureSources, anonymous: bool = False) -> list[Section]:
        return sections(self.builder, sources, self._morphology, anonymous)

    def _declare(self, phase: tree.Phase, tuned: Tuned, about: str) -> None:
        self.builder.declarations += [tree.Comment(), tree.Comment(about), phase]
        self.builder.withheld[f"@{phase.name}"] = tuned.held_back
        self.rules.append(1 + int(tuned.weights[1:].any(axis=1).sum()))


def _importance(builder: GrammarBuilder) -> Floats:
    """By token. All that a teacher labelled counts for no more than the corpus does."""
    gold = int(builder.gold.sum())
    return np.where(builder.gold, 1.0, gold / max(gold, len(builder.gold) - gold))
