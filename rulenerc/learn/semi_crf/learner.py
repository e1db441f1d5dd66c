"""The default learner, which builds its grammar from the top down.

It harvests lexicons from the corpus, and learns a pattern that proposes candidate spans. A small first-pass model
labels them, and document memories record its findings. The final model then chooses among the same candidates, knowing
also how each name was labelled elsewhere in its document.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.corpus import with_outermost
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.endings import declare_language
from rulenerc.learn.lexicons.given import build_on, declare_lists, world_lists
from rulenerc.learn.lexicons.harvest import PrecisionBand, harvest_common_words, harvest_name_words, harvest_names
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.lexicons.triggers import harvest_triggers
from rulenerc.learn.output import Learned
from rulenerc.learn.semi_crf.design import TemplateSection, design
from rulenerc.learn.semi_crf.memories import declare_context_memory, declare_memories
from rulenerc.learn.semi_crf.model import SpanProblem
from rulenerc.learn.semi_crf.templates import informative_morphology, sections, word_sections
from rulenerc.learn.semi_crf.to_grammar import decisions
from rulenerc.learn.semi_crf.train import SpanTrainer, TunedModel
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.syntax import tree

_DEFAULT_RULES, _MAX_DEFAULT_RULES, _ENTITIES_PER_RULE = 5000, 30_000, 3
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
    """Learn a grammar from a corpus with entities."""
    builder = GrammarBuilder.of(tokens, *filter(None, [settings.teacher_labelled]))
    default_budget = min(max(_DEFAULT_RULES, builder.tokens.entities().size // _ENTITIES_PER_RULE), _MAX_DEFAULT_RULES)
    learner = _DefaultLearner(builder, settings, settings.max_rules or default_budget, progress)
    tuned = learner.learn()
    entities, rules = tokens.entities(), sum(learner.rules)
    summary = [f"{rules:,} rules from {entities.size:,} entities ({', '.join(entities.labels)})."]
    if not (settings.teacher_labelled or settings.on_top_of):  # both have seen the held-out folds
        summary.append(f"F1 on held-back folds of the corpus: {100 * tuned.f1:.1f}.")
    return builder.finished(summary)


@dataclass
class _DefaultLearner:
    builder: GrammarBuilder
    settings: Settings
    budget: int
    progress: Progress
    rules: list[int] = field(default_factory=list)  # of each phase so far

    def learn(self) -> TunedModel:
        builder, settings = self.builder, self.settings
        self.progress("harvesting lexicons")
        given, sources = build_on(builder, settings.on_top_of) if settings.on_top_of else (None, FeatureSources())
        if settings.language or not builder.language.endings:
            declare_language(builder, settings.language)
        self._morphology = informative_morphology(builder)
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
            sources = sources.plus(FeatureSources(self._lists(self._grow_lexicons(settings.unlabelled, listed, known))))
        if self.budget >= _MIN_RULES_FOR_TWO_PASSES and settings.two_passes:
            sources = sources.plus(self._first_pass(sources))
        phase, tuned = self._phase("learned", self._sections(sources), self.budget - sum(self.rules))
        self._declare(phase, tuned, "Each candidate gets the heaviest label; the heaviest that do not overlap stay.")
        return tuned

    def _first_pass(self, sources: FeatureSources) -> FeatureSources:
        """Declare the first pass and the memories of its findings, and return them as sources."""
        builder, budget = self.builder, int(self.budget * _FIRST_PASS_SHARE)
        phase, tuned = self._phase("first_pass", self._sections(sources), budget, SpanTrainer.train_for_stacking)
        self._declare(phase, tuned, "A first opinion of each candidate, for the document's memories.")
        layer = tree.Name(phase.name, layer=True)
        return FeatureSources(
            memories=by_label(builder, declare_memories(builder, layer)),
            context_memories=by_label(builder, declare_context_memory(builder, layer, self._morphology[:1])),
            neighbours=by_label(builder, [f"@{phase.name}"]),
        )

    def _grow_lexicons(self, text: Tokens, sources: FeatureSources, known: Sequence[tree.Name]) -> list[tree.Lexicon]:
        """Declare lexicons from unlabelled text.

        The known names show which words are triggers. A model of those and other contexts then types the text's new
        names.
        """
        self.progress("growing lexicons from the unlabelled text")
        plain = self.builder.over(text.with_entities(Spans.none()))
        seeds = Spans.joined([plain.spans(source) for source in known])
        triggers = harvest_triggers(plain.over(with_outermost(text, seeds))) if seeds.size else []
        sources = sources.plus(FeatureSources(self._lists(triggers)))
        phase, _ = self._phase("by_context", self._sections(sources, anonymous=True), _DEFAULT_RULES)
        typed = plain.over(with_outermost(text, plain.run(phase).layer(phase.name)))
        return [*triggers, *harvest_names(typed, [_GROWN_NAMES]), *harvest_common_words(typed, "more_common_words")]

    def _likely_words(self, sources: FeatureSources) -> tree.Name:
        """Declare a model of single words, for where no simple test marks names, as in a script without capitals."""
        builder, words = self.builder, Spans.each_token(self.builder.tokens.size)._replace(labels=[_WORD])
        every_word = tree.Phase(
            builder.unique_name("words"), (tree.Rule("word", tree.Bracket(), (tree.Outcome(_WORD),)),)
        )
        builder.declarations.append(every_word)
        in_names = builder.tokens.with_entities(words.at(builder.tokens.entities().cover(words.size)))
        phase, tuned = self._phase(
            "likely_words",
            word_sections(builder, sources, self._morphology),
            int(self.budget * _FIRST_PASS_SHARE),
            SpanTrainer.train_for_recall,
            tree.Name(every_word.name, layer=True),
            in_names,
        )
        self._declare(phase, tuned, "The words that may belong to a name.")
        return tree.Name(phase.name, layer=True)

    def _phase(
        self,
        name: str,
        planned_sections: Sequence[TemplateSection],
        rules: int,
        train: Callable[[SpanTrainer], TunedModel] = SpanTrainer.train,
        over: tree.Name | None = None,
        gold_tokens: Tokens | None = None,
    ) -> tuple[tree.Phase, TunedModel]:
        """Train a phase within a budget of rules. By default it finds the corpus's entities among the candidates."""
        builder, name, over = self.builder, self.builder.unique_name(name), over or self._candidates
        planned = design(builder, planned_sections, builder.spans(over).distinct_bounds())
        problem = SpanProblem.of(gold_tokens or builder.tokens, planned, _token_weights(builder))

        def progress(text: str) -> None:
            self.progress(f"{name}: {text}")

        tuned = train(SpanTrainer(problem, builder.folds, builder.gold, max(1, rules), self.settings.seed, progress))
        return tree.Phase(name, decisions(planned, tuned.weights, problem.labels), "best", over), tuned

    def _lists(self, lexicons: Sequence[tree.Lexicon]) -> list[tree.Name]:
        return by_label(self.builder, [lexicon.name for lexicon in lexicons])

    def _sections(self, sources: FeatureSources, anonymous: bool = False) -> list[TemplateSection]:
        return sections(self.builder, sources, self._morphology, anonymous)

    def _declare(self, phase: tree.Phase, tuned: TunedModel, description: str) -> None:
        self.builder.declarations += [tree.Comment(), tree.Comment(description), phase]
        self.builder.overrides[f"@{phase.name}"] = tuned.out_of_fold
        self.rules.append(1 + int(tuned.weights[1:].any(axis=1).sum()))


def _token_weights(builder: GrammarBuilder) -> Floats:
    """Return each token's weight in training. All that a teacher labelled weighs no more than the corpus does."""
    gold = int(builder.gold.sum())
    return np.where(builder.gold, 1.0, gold / max(gold, len(builder.gold) - gold))
