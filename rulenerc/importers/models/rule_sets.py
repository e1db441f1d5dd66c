"""Builds models from C5.0's rule sets, in which every rule that matches votes for its class.

In a boosted model each rule set first has to pick its own class. It becomes a stage, which is a phase of its own that
the final vote consults.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rulenerc.features.feature import OUTSIDE, YES, Feature, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import Branch, Leaf, Model, Node, Score, Split, Sum, support
from rulenerc.syntax import tree


class VotingRule(NamedTuple):
    """A rule's conditions, its class with its training cases, and the weight of its vote."""

    tests: tuple[FeatureTest, ...]
    leaf: Leaf
    vote: int  # thousandths of its confidence


def on_known_values(test: FeatureTest, binding: Binding) -> FeatureTest:
    """Restrict a rule's condition so that it fails on an unknown value."""
    return FeatureTest(test.feature, test.values - OUTSIDE) if binding.is_unknown(test.feature) else test


def voting_rules(rules: Sequence[VotingRule], labels: Sequence[str], default: str) -> Model:
    """Return the model of one rule set.

    Votes are whole numbers, so half a vote gives the default class every tie that it is part of.
    """
    votes: list[Node] = [
        Split((Branch(tests, Score(((leaf.label, vote),), note=support(leaf.cases, leaf.errors))),))
        for tests, leaf, vote in rules
    ]
    fallback = Score(((default, 0.5),), note="the default label, used for ties and when no rule matches")
    return Model(tuple(labels), Sum((fallback, *votes)), description=f"C5.0 set of {len(rules)} rules")


def stage_labels(labels: Sequence[str], by_token: bool) -> dict[str, str]:
    """Map each class to a stage's name for it. Over tokens, `B-` keeps each token's class as a span of its own."""
    prefix = "B-" if by_token else ""
    return {label: f"{prefix}class{number}" for number, label in enumerate(labels, 1)}


def stage_chose(stage: str, label: str) -> FeatureTest:
    """Return the test that a stage gave the row this label."""
    source = tree.Name(stage, label.removeprefix("B-"), layer=True)
    return FeatureTest(Feature(f"{stage}_{label}", condition=tree.SpanIn(source)), ValueSet.of(YES))


def boosted_rules(trials: Sequence[tuple[Sequence[VotingRule], str]], labels: Sequence[str], by_token: bool) -> Model:
    """Return the model of several rule sets, each given with its default class.

    The class that a set picks gets the vote of that class's most confident matching rule.
    """
    stage_classes = stage_labels(labels, by_token)
    stages, parts = {}, []
    for number, (rules, default) in enumerate(trials, 1):
        name = f"trial{number}"
        marked = [
            rule._replace(leaf=Leaf(stage_classes[rule.leaf.label], rule.leaf.cases, rule.leaf.errors))
            for rule in rules
        ]
        stages[name] = voting_rules(marked, list(stage_classes.values()), stage_classes[default])
        branches = []
        for label in labels:
            won = stage_chose(name, stage_classes[label])
            own = sorted((rule for rule in rules if rule.leaf.label == label), key=lambda rule: -rule.vote)
            confidences = tuple(Branch(rule.tests, Score(((label, rule.vote),))) for rule in own)
            branches.append(Branch((won,), Split(confidences, Score(((label, 500),) if label == default else ()))))
        parts.append(Sum((Split(tuple(branches)),), f"The vote of rule set {number}"))
    fallback = Score(((trials[0][1], 0.5),), note="the default label wins ties")
    return Model(tuple(labels), Sum((fallback, *parts)), None, f"C5.0 vote of {len(trials)} rule sets", stages)
