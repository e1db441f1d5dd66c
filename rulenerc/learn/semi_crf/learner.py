"""The default learner, which builds its grammar from the top down.

It harvests lexicons from the corpus, and learns a pattern that proposes candidate spans. A small first-pass model
labels them, and document memories record its findings. The final model then chooses among the same candidates, knowing
also how each name was labelled elsewhere in its document.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rulenerc.arrays import Floats
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.learn import corrections
from rulenerc.learn.candidates import declare_candidates
from rulenerc.learn.corpus import with_outermost
from rulenerc.learn.examples import passing_examples
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.collection import declare_contexts, declare_sources, labelled
from rulenerc.learn.lexicons.harvest import (
    PrecisionBand,
    harvest_common_words,
    harvest_names,
)
from rulenerc.learn.lexicons.sources import FeatureSources, by_label
from rulenerc.learn.lexicons.triggers import harvest_triggers
from rulenerc.learn.output import Learned
from rulenerc.learn.semi_crf.design import TemplateSection, design
from rulenerc.learn.semi_crf.memories import declare_memories
from rulenerc.learn.semi_crf.model import SpanProblem
from rulenerc.learn.semi_crf.shrinking import Limits
from rulenerc.learn.semi_crf.templates import boundary_sections, informative_morphology, sections, word_sections
from rulenerc.learn.semi_crf.to_grammar import decisions
from rulenerc.learn.semi_crf.train import SpanTrainer, TunedModel
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.syntax import tree
from rulenerc.syntax.printer import print_grammar

MAX_LINES = 300  # of a grammar and its corrections by default, without comments and examples
_LINES_WITHOUT_WEIGHTS = 14  # in the two passes and their memories: headers, labels and guards
_MIN_RULES = 100  # by default, even if the user's lists take up most of the lines
_BASIC_RULES, _ENTITIES_PER_RULE = 5, 6  # limit a phase that has few entities to learn from
_FIRST_PASS_SHARE = 0.15
_MIN_RULES_FOR_TWO_PASSES = 100
_FINE_LIMITS = Limits(0, 1.5, 3.0, step=0.25, min_count=5)  # where more than MAX_LINES are asked for
_WORD = "WORD"
_GROWN_NAMES = PrecisionBand(
    "grown_names", "Names labelled from their contexts in the unlabelled text (model-labelled).", above=0.5
)
_FIRST_PASS = """A first label for each candidate, from only the strongest evidence. It fills the memories below.
The last phase explains the comments."""
_LAST_PASS = """Each candidate gets the label with the highest sum of weights; `reject` means "not a name". Where names
overlap, those with the highest scores are kept. Each comment says how often the line below it applied in the corpus,
and how often it was right about the label that it raises most (or lowers most, if it raises none). The counts are
cross-validated: each part of the corpus used only the list entries and first labels from the other parts."""


def learn(tokens: Tokens, settings: Settings, progress: Progress = no_progress) -> Learned:
    """Learn a grammar from a corpus with entities."""
    builder = GrammarBuilder.of(tokens, *filter(None, [settings.teacher_labelled]))
    learner = _DefaultLearner(builder, settings, progress)
    tuned = learner.fit(learner.prepare())
    entities = tokens.entities()
    summary = [f"{learner.rules:,} rules from {entities.size:,} entities ({', '.join(entities.labels)})."]
    if not (settings.teacher_labelled or settings.on_top_of):  # both have seen the held-out folds
        summary.append(f"F1 on held-out folds of the corpus: {100 * tuned.f1:.1f}.")
    return builder.finished(summary)._replace(f1=tuned.f1)


@dataclass
class _DefaultLearner:
    builder: GrammarBuilder
    settings: Settings
    progress: Progress
    rules: int = 0  # in the phases so far

    @property
    def _is_long(self) -> bool:
        return (self.settings.max_rules or 0) > MAX_LINES

    def prepare(self) -> FeatureSources:
        """Declare the lists and the candidates, and return what the models may consult."""
        builder, settings = self.builder, self.settings
        self.progress("collecting word lists")
        lists = declare_sources(builder, settings)
        self._morphology = informative_morphology(builder)
        self._candidates = declare_candidates(builder, lists.proposers, partial(self._likely_words, lists.sources))
        sources = lists.sources.plus(declare_contexts(builder, builder.spans(self._candidates)))
        if settings.unlabelled:
            grown = self._grow_lexicons(settings.unlabelled, lists.listed, lists.known)
            sources = sources.plus(FeatureSources(labelled(builder, grown)))
        return sources

    def fit(self, sources: FeatureSources) -> TunedModel:
        """Declare the weighted phases, and return the model of the last."""
        builder, budget = self.builder, self._budget()
        if budget >= _MIN_RULES_FOR_TWO_PASSES and self.settings.two_passes:
            rules = self.rules
            sources = sources.plus(self._first_pass(sources, int(budget * _FIRST_PASS_SHARE)))
            budget -= self.rules - rules
        planned = self._sections(sources) + (boundary_sections(builder, sources) if self._is_long else [])
        phase, tuned = self._phase("learned", planned, budget, trusted=sources.layers)
        if self.settings.trust:
            phase = replace(phase, body=(*phase.body, *self._trust(sources.layers, tuned.problem.labels)))
        self._declare(phase, tuned, _LAST_PASS)
        if examples := passing_examples(builder, phase.name):
            heading = tree.Comment(), tree.Comment("--- Sentences from the corpus, for `rulenerc test` ---")
            builder.declarations[-1] = replace(phase, body=(*phase.body, *heading, *examples))
        return tuned

    def _trust(self, layers: Sequence[tree.Name], labels: Sequence[str]) -> list[tree.PhaseItem]:
        """Return lines that favor the written grammar's spans.

        On its own corpus a model needs those spans little, since the harvested lists say the same. On other text the
        lists fail, while the rules still hold.
        """
        items: list[tree.PhaseItem] = [tree.Comment(), tree.Comment("--- Extra weight for the written grammar ---")]
        for layer in layers:
            if (label := self._label_of(layer)) in labels:
                weights = tree.AddWeights(((label, self.settings.trust),))
                items.append(tree.If((tree.Branch(tree.SpanIn(layer), (weights,)),)))
        return items

    def _label_of(self, source: tree.Name) -> str:
        return source.label or self.builder.spans(source).triples()[0][2]

    def _budget(self) -> int:
        """Return how many more lines may have weights."""
        if self.settings.max_rules:
            return self.settings.max_rules - self.rules
        # Paths get shorter when the grammar is saved, so this errs on the safe side.
        lines = (line.strip() for line in print_grammar(tree.Grammar(tuple(self.builder.declarations))).splitlines())
        used = sum(bool(line) and not line.startswith("#") for line in lines)
        return max(_MIN_RULES, MAX_LINES - used - _LINES_WITHOUT_WEIGHTS - corrections.MAX_LINES)

    def _first_pass(self, sources: FeatureSources, rules: int) -> FeatureSources:
        """Declare the first pass and the memories of its findings, and return them as sources."""
        builder = self.builder
        phase, tuned = self._phase("first_pass", self._sections(sources), rules, trusted=sources.layers)
        self._declare(phase, tuned, _FIRST_PASS)
        return FeatureSources(
            memories=by_label(builder, declare_memories(builder, tree.Name(phase.name, layer=True))),
            neighbours=by_label(builder, [f"@{phase.name}"]),
        )

    def _grow_lexicons(self, text: Tokens, sources: FeatureSources, known: Sequence[tree.Name]) -> list[tree.Lexicon]:
        """Declare lexicons from unlabelled text.

        The known names show which words are triggers. A model of those and other contexts then types the text's new
        names.
        """
        self.progress("extending the word lists from the unlabelled text")
        plain = self.builder.over(text.with_entities(Spans.none()))
        seeds = Spans.joined([plain.spans(source) for source in known])
        triggers = harvest_triggers(plain.over(with_outermost(text, seeds))) if seeds.size else []
        sources = sources.plus(FeatureSources(labelled(self.builder, triggers)))
        phase, _ = self._phase("by_context", self._sections(sources, anonymous=True), MAX_LINES)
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
            int(self._budget() * _FIRST_PASS_SHARE),
            SpanTrainer.train_for_recall,
            tree.Name(every_word.name, layer=True),
            in_names,
        )
        self._declare(phase, tuned, "The words that could be part of a name.")
        return tree.Name(phase.name, layer=True)

    def _phase(
        self,
        name: str,
        planned_sections: Sequence[TemplateSection],
        rules: int,
        train: Callable[[SpanTrainer], TunedModel] = SpanTrainer.train,
        over: tree.Name | None = None,
        gold_tokens: Tokens | None = None,
        trusted: Sequence[tree.Name] = (),
    ) -> tuple[tree.Phase, TunedModel]:
        """Train a phase within a budget of rules. By default it finds the corpus's entities among the candidates.

        Training starts from a model that finds the spans of the `trusted` sources.
        """
        builder, name, over = self.builder, self.builder.unique_name(name), over or self._candidates
        limits = _FINE_LIMITS if self._is_long else Limits(0)
        supported = _BASIC_RULES + len(trusted) + builder.tokens.entities().size // _ENTITIES_PER_RULE
        limits = limits._replace(lines=max(1, min(rules, supported)))
        planned = design(builder, planned_sections, builder.spans(over).distinct_bounds(), limits.min_count)
        problem = SpanProblem.of(gold_tokens or builder.tokens, planned, _token_weights(builder))
        labels = ((source, self._label_of(source)) for source in trusted)
        problem = problem._replace(
            trusted={tree.SpanIn(source): label for source, label in labels if label in problem.labels},
            prior_weight=self.settings.prior,
        )

        def progress(text: str) -> None:
            self.progress(f"{name}: {text}")

        tuned = train(SpanTrainer(problem, builder.folds, builder.gold, limits, self.settings.seed, progress))
        return tree.Phase(name, decisions(builder, tuned.problem, tuned.weights), "best", over), tuned

    def _sections(self, sources: FeatureSources, anonymous: bool = False) -> list[TemplateSection]:
        return sections(self.builder, sources, self._morphology, anonymous)

    def _declare(self, phase: tree.Phase, tuned: TunedModel, description: str) -> None:
        self.builder.declarations += [tree.Comment(), tree.Comment(description), phase]
        self.builder.overrides[f"@{phase.name}"] = tuned.out_of_fold
        self.rules += len(tuned.weights)


def _token_weights(builder: GrammarBuilder) -> Floats:
    """Return each token's weight in training. All that a teacher labelled weighs no more than the corpus does."""
    gold = int(builder.gold.sum())
    return np.where(builder.gold, 1.0, gold / max(gold, len(builder.gold) - gold))
