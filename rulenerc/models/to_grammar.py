"""Turns a model into a phase of decisions.

The model is simplified first. A `Split` then becomes `if`, `elif` and `else`, a `Leaf` a verdict, a `Score` a line of
`+=`, and a `WeightTable` a `score by` table. Long sets of values are named by `let`s above the phase.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from rulenerc.features.feature import OUT, Feature, FeatureTest, ValueSet
from rulenerc.models import model as models
from rulenerc.models.conditions import ConditionWriter, row_key
from rulenerc.models.path_facts import PathFacts
from rulenerc.models.simplify import as_rules, simplify
from rulenerc.syntax import tree

TOKENS = tree.Name("tokens")


def translate(
    model: models.Model,
    name: str,
    over: tree.Name = TOKENS,
    *,
    policy: tree.Policy | None = None,
    labels: Mapping[str, tree.Value] | None = None,
    vocabularies: Mapping[Feature, Iterable[str]] | None = None,
    taken: Iterable[str] = (),
    flat: bool = False,
) -> tuple[tree.Declaration, ...]:
    """Return the declarations of a model: its `let`s, the phases of its stages, and its own phase `name`.

    `labels` renames labels, for instance to `Special.REJECT`. With `vocabularies`, the schema's values, a set of nearly
    all of them is written by its exceptions. No `let` gets a name in `taken`. `flat` prints trees as lists of rules.
    """
    with models.deep_recursion():
        conditions = ConditionWriter(vocabularies or {}, [*taken, name, *model.stages])
        all_models = {**model.stages, name: model}
        roots = {key: simplify(part.root) for key, part in all_models.items()}
        if flat:
            roots = {key: as_rules(root) for key, root in roots.items()}
        writers = {key: _PhaseWriter(conditions, (labels or {}) if key == name else {}) for key in all_models}
        for key, root in roots.items():
            writers[key].statements(root, PathFacts())  # a first pass, which only counts the sets
        lets = conditions.name_sets()
        own_policy = "best" if model.transitions is not None else policy
        stage_policy: tree.Policy | None = None if over == TOKENS else "all"
        phases = [
            tree.Phase(key, writers[key].body(all_models[key], root), own_policy if key == name else stage_policy, over)
            for key, root in roots.items()
        ]
    return (*lets, *phases)


class _PhaseWriter:
    def __init__(self, conditions: ConditionWriter, labels: Mapping[str, tree.Value]) -> None:
        self._conditions = conditions
        self._labels = labels

    def body(self, model: models.Model, root: models.Node) -> tuple[tree.PhaseItem, ...]:
        labels = dict.fromkeys(self._labels.get(label, label) for label in model.labels)
        items: list[tree.PhaseItem] = [tree.Labels(tuple(labels))]
        rows = [
            tree.Row(self._label(label), self._weights(row)) for label, row in (model.transitions or {}).items() if row
        ]
        if rows:
            items.append(tree.Transitions(tuple(rows)))
        statements = self.statements(root, PathFacts())
        return (*items, *(statements or [tree.AddWeights(self._weights(((model.labels[0], 0.0),)))]))

    def statements(self, node: models.Node, facts: PathFacts) -> list[tree.Statement]:
        match node:
            case models.Leaf(label, cases, errors):
                return [tree.Verdict(self._label(label), note=models.support(cases, errors))]
            case models.Score(weights, cases, note):
                return [tree.AddWeights(self._weights(weights), note=note or models.support(cases))] if weights else []
            case models.Sum(parts, note):
                heading = [tree.Comment(), tree.Comment(note)] if note else []
                return [*heading, *(statement for part in parts for statement in self.statements(part, facts))]
            case models.WeightTable():
                return self._table(node, facts)
        return self._chain(node, facts)

    def _chain(self, node: models.Node, facts: PathFacts) -> list[tree.Statement]:
        """Write a split. Splits in its last branch become `elif`, which costs no level of nesting."""
        branches: list[tree.Branch] = []
        exclusions: list[tree.Test] = []  # a branch cannot be empty, so later ones must exclude it
        while isinstance(node, models.Split):
            flat = any(len(tests) > 1 for tests, _ in node.branches)
            for tests, child in node.branches:
                # Each rule of a flat list is written to stand alone.
                condition = self._conditions.condition(tests, facts)
                if body := self.statements(child, facts.given(*tests)):
                    branches.append(tree.Branch(_all([*exclusions, condition]), tuple(body)))
                else:
                    exclusions.append(condition.part if isinstance(condition, tree.Not) else tree.Not(condition))
                facts = facts if flat else facts.given_failed(tests)
            node = node.otherwise
        last = self.statements(node, facts)
        if not (branches or exclusions):
            return last
        if last:
            branches.append(tree.Branch(_all(exclusions) if exclusions else None, tuple(last)))
        return [tree.If(tuple(branches))] if branches else []

    def _table(self, table: models.WeightTable, facts: PathFacts) -> list[tree.Statement]:
        feature = table.feature
        possible = facts.possible(feature)
        rows = {value: weights for value, weights in table.rows.items() if value in possible}
        if feature.source or feature.condition or feature.side == "previous":
            branches = (
                models.Branch((FeatureTest(feature, ValueSet.of(value)),), models.Score(rows[value])) for value in rows
            )
            return self.statements(simplify(models.Split(tuple(branches), models.Score(table.otherwise))), facts)
        if table.otherwise and OUT in possible:
            rows.setdefault(OUT, table.otherwise)  # the language's `else` needs a token
        nothing = tuple((label, 0.0) for label, _ in table.otherwise[:1])
        printed = [
            tree.Row(row_key(value), self._weights(rows[value] or nothing))
            for value in sorted(rows, key=lambda value: (value == OUT, len(value) if feature.numeric else 0, value))
            if rows[value] or nothing
        ]
        if table.otherwise:
            printed.append(tree.Row(tree.Special.ELSE, self._weights(table.otherwise)))
        return [tree.ScoreTable(feature.position, feature.attribute, tuple(printed))] if printed else []

    def _label(self, label: str) -> tree.Value:
        return tree.Special.OUTSIDE if label == OUT else self._labels.get(label, label)

    def _weights(self, weights: models.Weights) -> tree.Weights:
        return tuple((self._label(label), float(weight)) for label, weight in weights)


def _all(parts: list[tree.Test]) -> tree.Test:
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, tree.And) else [part])]
    return flat[0] if len(flat) == 1 else tree.And(tuple(flat))
