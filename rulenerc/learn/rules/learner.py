"""Learns an ordered list of pattern rules over learned word lists, and prints each rule with its record.

    # 412 times, 96% right: said president [Tarja Halonen]PER on Monday
    rule per_by_usually_before: [in usually_before.PER] < name_word+ -> PER

The matcher lists the places where each template could apply, with the lists out of fold. `induction.py` then chooses
the rules, their tests and their order, for the highest F1 of the list as a whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.scores import score
from rulenerc.learn.evidence import Evidence
from rulenerc.learn.examples import passing_examples
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.collection import Collection, declare_contexts, declare_sources
from rulenerc.learn.lexicons.harvest import equal_to
from rulenerc.learn.output import Learned
from rulenerc.learn.rules.conditions import AllowedTests, allowed_tests, speaks_against
from rulenerc.learn.rules.induction import Family, Induction, RuleKey
from rulenerc.learn.rules.rule_list import RuleList
from rulenerc.learn.rules.search import Places
from rulenerc.learn.rules.shapes import Shapes, declare_shapes
from rulenerc.learn.rules.templates import Slot, Template, tested_tokens
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.syntax import tree
from rulenerc.syntax.traverse import descendants

MAX_RULES = 120  # by default; with its lists and corrections, the grammar then stays within 300 lines
_COST_OF_A_SPAN = 0.375  # half of a usual F1: a span adds to F1 if it is right more often than that
_RULE_COST = 1.0
_USUAL_ENTITIES = 3000  # in a larger corpus chance gains are larger too, and all costs grow with the square root
_SKIP = tree.Outcome(tree.Special.SKIP)
_ABOUT = """At each word, from left to right, the first rule that matches takes its longest match. Matching continues
after it. `skip` marks words that are not a name. Each comment says how often the rule was applied in the corpus, and
how often it was right. The counts are cross-validated: each tenth of the corpus used only lists from the rest."""


class _Choice(NamedTuple):
    """A template with one outcome, and the spans that it could take, with the label that it would give each."""

    template: Template
    outcome: tree.Outcome
    spans: Spans


class FittedRules(NamedTuple):
    """A learned grammar's builder, and what its rules find in the corpus with the lists out of fold."""

    builder: GrammarBuilder
    found: Spans
    rules: int


def learn_rules(tokens: Tokens, settings: Settings, progress: Progress = no_progress) -> Learned:
    """Learn a grammar of ordered rules from a corpus with entities."""
    builder, found, count = fit_rules(tokens, settings, progress)
    entities = tokens.entities()
    return builder.finished([
        f"{count:,} rules from {entities.size:,} entities ({', '.join(entities.labels)}).",
        f"F1 on the corpus, with cross-validated lists: {100 * score(entities, found).entities.f1:.1f}.",
    ])  # fmt: skip


def fit_rules(tokens: Tokens, settings: Settings, progress: Progress = no_progress) -> FittedRules:
    """Declare the lists and the phase of rules."""
    progress("collecting word lists")
    builder = GrammarBuilder.of(tokens)
    lists, shapes = declare_sources(builder, settings), declare_shapes(builder)
    sources = lists.sources.plus(declare_contexts(builder, Spans.each_token(tokens.size).at(shapes.is_word)))
    choices = list(_choices(builder, lists, shapes))
    scale = max(1.0, tokens.entities().size / _USUAL_ENTITIES) ** 0.5
    tests, costs = allowed_tests(builder, sources, shapes)
    allowed = AllowedTests(tests, costs * scale)
    # The search only needs the tokens at which some span starts or ends.
    positions = np.unique(np.concatenate([[tokens.size], *(bound for choice in choices for bound in choice.spans[:2])]))
    families = [_family(builder.tokens, choice, allowed, positions) for choice in choices]
    induction = Induction(tests, families, len(positions) - 1, settings.max_rules or MAX_RULES, _RULE_COST * scale)
    start = [RuleKey(number, ()) for number, choice in enumerate(choices) if _is_plain_start(choice, lists, shapes)]
    rules = induction.run(start, progress)

    taken = [
        choices[key.family].spans.at(induction.rows(key)[rules.taken_by(rank)]) for rank, key in enumerate(rules.rules)
    ]
    _declare_phase(builder, rules, choices, allowed, taken)
    named = [spans for key, spans in zip(rules.rules, taken, strict=True) if choices[key.family].outcome != _SKIP]
    return FittedRules(builder, Spans.joined(named).in_order(), len(rules.rules))


def _choices(builder: GrammarBuilder, lists: Collection, shapes: Shapes) -> Iterator[_Choice]:
    """Yield each template with each outcome that it can have, the whole names of lists and layers first."""
    labels, sources = builder.tokens.entities().labels, lists.sources
    named = (*sources.layers, *sources.lists)
    typed = (replace(source, label=None) for source in named if source.label in labels)
    own = [(_whole(source), tree.Outcome(source)) for source in dict.fromkeys((*lists.proposers, *typed))]
    other = [*shapes.templates, *map(_whole, named)]
    planned = [*own, *((template, tree.Outcome(labels[0])) for template in other)]
    phases = [
        tree.Phase(builder.unique_name("trial"), (template.rule("trial", outcome),), "all")
        for template, outcome in planned
    ]
    run = builder.run(*phases)
    for number, ((template, outcome), phase) in enumerate(zip(planned, phases, strict=True)):
        spans = run.layer(phase.name).distinct_bounds()
        if number < len(own):
            yield _Choice(template, outcome, spans)
        elif not template.is_whole or (spans.end - spans.start > 1).any():  # single words are tests on a name word
            yield from (_Choice(template, tree.Outcome(label), spans._replace(labels=[label])) for label in labels)
            if template in shapes.templates[:2]:
                yield _Choice(template, _SKIP, spans)


def _whole(source: tree.Name) -> Template:
    return Template.around(source)._replace(slots=frozenset({Slot.BEFORE, Slot.AFTER}))


def _is_plain_start(choice: _Choice, lists: Collection, shapes: Shapes) -> bool:
    """Tell whether the search starts with this rule: known names keep their label, and other capitals are skipped."""
    return choice.outcome.label in lists.proposers or (
        choice.template == shapes.templates[0] and choice.outcome == _SKIP
    )


def _family(tokens: Tokens, choice: _Choice, allowed: AllowedTests, positions: Ints) -> Family:
    spans, entities, costs = choice.spans, tokens.entities().in_order(), allowed.costs.copy()
    start, end = (positions.searchsorted(bound).astype(np.int32) for bound in (spans.start, spans.end))
    places = Places(start, tested_tokens(tokens, spans, allowed.tests), costs)
    costs[[slot not in choice.template.slots for slot in Slot]] = np.inf
    if choice.outcome == _SKIP:
        costs[
            speaks_against(allowed.tests, places, ~np.isin(spans.start, entities.start), np.ones(spans.size, np.bool_))
        ] = np.inf
        return Family(places, end, np.zeros(spans.size))
    is_right: Mask = equal_to(entities)(spans)
    if isinstance(choice.outcome.label, str):
        costs[speaks_against(allowed.tests, places, is_right, entities.find(spans.start, spans.end) >= 0)] = np.inf
    return Family(places, end, np.where(is_right, 1 - _COST_OF_A_SPAN, -_COST_OF_A_SPAN))


def _declare_phase(
    builder: GrammarBuilder,
    rules: RuleList[RuleKey],
    choices: Sequence[_Choice],
    allowed: AllowedTests,
    taken: Sequence[Spans],
) -> None:
    body: list[tree.PhaseItem] = []
    for key, spans in zip(rules.rules, taken, strict=True):
        template, outcome, _ = choices[key.family]
        rule = template.rule("", outcome, allowed.tests.in_slots(key.conditions))
        body += [
            tree.Comment(_record(builder, spans, outcome)),
            replace(rule, name=builder.unique_name(_name_for(rule))),
        ]
    if not body:  # a phase needs a rule
        body.append(choices[-1].template.rule(builder.unique_name("no_name"), _SKIP))
    phase = tree.Phase(builder.unique_name("learned"), tuple(body), "first")
    builder.declarations += [tree.Comment(), tree.Comment(_ABOUT), phase]
    if examples := passing_examples(builder, phase.name):
        builder.declarations += [
            tree.Comment(),
            tree.Comment("Sentences from the corpus, for `rulenerc test`."),
            *examples,
        ]


def _record(builder: GrammarBuilder, spans: Spans, outcome: tree.Outcome) -> str:
    """Say how often a rule decided and was right, with an example."""
    everywhere, entities = np.ones(spans.size, np.bool_), builder.tokens.entities()
    if isinstance(outcome.label, tree.Name):  # only the entities that it labels rightly count as names
        return Evidence(builder, spans, spans.at(equal_to(entities)(spans))).describe(everywhere, None, against=True)
    return Evidence(builder, spans).describe(everywhere, outcome.label if isinstance(outcome.label, str) else None)


def _name_for(rule: tree.Rule) -> str:
    """Name a rule after its outcome and the first list that it asks for, or else its first attribute."""
    label = rule.outcomes[0].label
    if isinstance(label, tree.Name):
        return f"in_{label.name}"
    nodes = list(descendants(rule))
    negated = [node.part for node in nodes if isinstance(node, tree.Not)]
    reasons = [node.source.name for node in nodes if isinstance(node, tree.Covered) and node not in negated]
    reasons += [rule.pattern.name] if isinstance(rule.pattern, tree.Name) and rule.pattern.label else []
    reasons += [node.attribute for node in nodes if isinstance(node, tree.Compare)]
    outcome = label if isinstance(label, str) else "no_name"
    name = f"{outcome}_by_{reasons[0].removeprefix('listed_')}" if reasons else outcome
    return re.sub(r"\W+|^(?=\d)", "_", name.lower(), flags=re.ASCII)
