"""C5.0's rule sets: every rule that matches votes for its class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rulenerc.features.feature import OUTSIDE, YES, Feature, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import Branch, Leaf, Model, Node, Score, Split, Sum, support
from rulenerc.syntax import tree


class VotingRule(NamedTuple):
    tests: tuple[FeatureTest, ...]
    leaf: Leaf
    vote: int  # thousandths of its confidence


def on_known_values(test: FeatureTest, binding: Binding) -> FeatureTest:
    """A rule's condition fails on an unknown value."""
    return FeatureTest(test.feature, test.values - OUTSIDE) if binding.is_unknown(test.feature) else test


def voting_rules(rules: Sequence[VotingRule], labels: Sequence[str], default: str) -> Model:
    """Votes are whole numbers, so half a vote gives the default class every tie that it is part of."""
    votes: list[Node] = [
        Split((Branch(tests, Score(((leaf.label, vote),), note=support(leaf.cases, leaf.errors))),))
        for tests, leaf, vote in rules
    ]
    fallback = Score(((default, 0.5),), note="the default class: it takes ties, and what no rule matches")
    return Model(tuple(labels), Sum((fallback, *votes)), description=f"C5.0 set of {len(rules)} rules")


def stage_labels(labels: Sequence[str], by_token: bool) -> dict[str, str]:
    """What a stage calls each class. Over tokens, a `B-` keeps each token's class as a span of its own."""
    return {label: ("B-" if by_token else "") + f"class{number}" for number, label in enumerate(labels, 1)}


def stage_chose(stage: str, label: str) -> FeatureTest:
    source = tree.Name(stage, label.removeprefix("B-"), layer=True)
    return FeatureTest(Feature(f"{stage}_{label}", condition=tree.SpanIn(source)), ValueSet.of(YES))


def boosted_rules(trials: Sequence[tuple[Sequence[VotingRule], str]], labels: Sequence[str], by_token: bool) -> Model:
    """Each rule set is a phase of its own. Its class then gets the vote of its most confident matching rule."""
    marks = stage_labels(labels, by_token)
    stages, parts = {}, []
    for number, (rules, default) in enumerate(trials, 1):
        name = f"trial{number}"
        marked = [rule._replace(leaf=Leaf(marks[rule.leaf.label], rule.leaf.cases, rule.leaf.errors)) for rule in rules]
        stages[name] = voting_rules(marked, list(marks.values()), marks[default])
        branches = []
        for label in labels:
            won = stage_chose(name, marks[label])
            own = sorted((rule for rule in rules if rule.leaf.label == label), key=lambda rule: -rule.vote)
            confidences = tuple(Branch(rule.tests, Score(((label, rule.vote),))) for rule in own)
            branches.append(Branch((won,), Split(confidences, Score(((label, 500),) if label == default else ()))))
        parts.append(Sum((Split(tuple(branches)),), f"The vote of rule set {number}"))
    fallback = Score(((trials[0][1], 0.5),), note="the default class takes ties")
    return Model(tuple(labels), Sum((fallback, *parts)), None, f"C5.0 vote of {len(trials)} rule sets", stages)
