"""Turns a model into a phase of decisions, with the sets that it names."""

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
    """The `let`s, then the phases of the model's stages, then its own.

    `labels` renames labels, for instance to Special.REJECT. `vocabularies`, the schema's values, let a
    set of nearly all of them be told by its exceptions. No `let` gets a name in `taken`.
    """
    with models.deep_recursion():
        wording = ConditionWriter(vocabularies or {}, [*taken, name, *model.stages])
        every = {**model.stages, name: model}
        roots = {key: simplify(part.root) for key, part in every.items()}
        if flat:
            roots = {key: as_rules(root) for key, root in roots.items()}
        writers = {key: _Writer(wording, (labels or {}) if key == name else {}) for key in every}
        for key, root in roots.items():
            writers[key].statements(root, PathFacts())
        lets = wording.name_sets()
        own_policy = "best" if model.transitions is not None else policy
        stage_policy: tree.Policy | None = None if over == TOKENS else "all"
        phases = [
            tree.Phase(key, writers[key].body(every[key], root), own_policy if key == name else stage_policy, over)
            for key, root in roots.items()
        ]
    return (*lets, *phases)


class _Writer:
    def __init__(self, wording: ConditionWriter, labels: Mapping[str, tree.Value]) -> None:
        self._wording = wording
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

    def statements(self, node: models.Node, known: PathFacts) -> list[tree.Statement]:
        match node:
            case models.Leaf(label, cases, errors):
                return [tree.Verdict(self._label(label), note=models.support(cases, errors))]
            case models.Score(weights, cases, note):
                return [tree.AddWeights(self._weights(weights), note=note or models.support(cases))] if weights else []
            case models.Sum(parts, note):
                heading = [tree.Comment(), tree.Comment(note)] if note else []
                return [*heading, *(statement for part in parts for statement in self.statements(part, known))]
            case models.WeightTable():
                return self._table(node, known)
        return self._chain(node, known)

    def _chain(self, node: models.Node, known: PathFacts) -> list[tree.Statement]:
        """Splits that follow each other's last branch become `elif`, which costs no level of nesting."""
        branches: list[tree.Branch] = []
        idle: list[tree.Test] = []  # a branch cannot be empty, so later ones must exclude it
        while isinstance(node, models.Split):
            flat = any(len(tests) > 1 for tests, _ in node.branches)
            for tests, child in node.branches:
                # Each rule of a flat list is worded to stand alone.
                condition = self._wording.condition(tests, known)
                if body := self.statements(child, known.given(*tests)):
                    branches.append(tree.Branch(_all([*idle, condition]), tuple(body)))
                else:
                    idle.append(condition.part if isinstance(condition, tree.Not) else tree.Not(condition))
                known = known if flat else known.given_failed(tests)
            node = node.otherwise
        last = self.statements(node, known)
        if not (branches or idle):
            return last
        if last:
            branches.append(tree.Branch(_all(idle) if idle else None, tuple(last)))
        return [tree.If(tuple(branches))] if branches else []

    def _table(self, table: models.WeightTable, known: PathFacts) -> list[tree.Statement]:
        feature = table.feature
        possible = known.possible(feature)
        rows = {value: weights for value, weights in table.rows.items() if value in possible}
        if feature.source or feature.condition or feature.side == "previous":
            branches = (
                models.Branch((FeatureTest(feature, ValueSet.of(value)),), models.Score(rows[value])) for value in rows
            )
            return self.statements(simplify(models.Split(tuple(branches), models.Score(table.otherwise))), known)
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
