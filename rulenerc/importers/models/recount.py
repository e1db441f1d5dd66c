"""Restores the class counts of a printed tree.

A printed leaf shows only its best class, but unknown values, ties and averages over trees need every count.
Sending the training table down the tree again restores them, and the printed totals confirm the result.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.diagnostics import RulenercError
from rulenerc.features.feature import OTHER, OUT, Feature, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import PrintedNode, branch_values, to_node
from rulenerc.models.counted_tree import CountedNode, TreeConverter, Vector
from rulenerc.models.model import Leaf, Model, Node, Score, Split, Sum, features_in

Indices = NDArray[np.intp]
EMPTY_NODE = 1e-6  # C4.5 and Weka treat a node with fewer cases as empty
COUNTS_FOR_UNKNOWNS = "with unknown values, a printed tree lacks the class counts that decide its predictions"
_MISMATCH_HINT = "give exactly the table that trained the model as --schema, and keep all that the tool printed"
_UNKNOWN_BRANCH = -1


class WeightedRows(NamedTuple):
    """Rows of the training table, which may repeat, with their weights."""

    rows: Indices
    weights: Vector

    def at(self, indexes: Indices | NDArray[np.bool_] | slice) -> WeightedRows:
        """Return the selected rows with their weights."""
        return WeightedRows(self.rows[indexes], self.weights[indexes])


def printed_model(root: PrintedNode, binding: Binding, tool: str, rounding: float) -> Model:
    """Convert a printed tree, recounting it if unknown values need the counts.

    `rounding` is how far a printed count may be from the true one.
    """
    node, labels = to_node(root, binding), labels_of(root.leaves(), binding)
    if meets_unknowns(node, root.leaves(), binding):
        table = TrainingTable(binding, labels, COUNTS_FOR_UNKNOWNS)
        converter = TreeConverter(labels, binding.is_unknown, min_cases=EMPTY_NODE)
        node = converter.to_verdicts(table.recount(root, rounding))
    return Model(labels, node, description=f"{tool} tree with {len(root.leaves()):,} leaves")


def labels_of(leaves: Sequence[Leaf], binding: Binding) -> tuple[str, ...]:
    """Return a model's labels. Those of the schema come first, since their order breaks ties."""
    listed = binding.schema.labels if binding.schema else ()
    return tuple(dict.fromkeys([*listed, *sorted(leaf.label for leaf in leaves)]))


def meets_unknowns(node: Node, leaves: Sequence[Leaf], binding: Binding) -> bool:
    """Return whether the model tests a column that can be unknown.

    Refuse a model whose fractional counts suggest unknown values, if no option says so.
    """
    features = features_in(node)
    binding.line = 0
    unexplained = binding.outside is None and not binding.schema and any(each.can_be_outside for each in features)
    if unexplained and any((leaf.cases or 0) % 1 for leaf in leaves):
        raise binding.error(
            "the leaves count fractions of cases, so the table had unknown values",
            "add --outside unknown with --schema TABLE; or --outside out, if the cases were only weighted",
        )
    return any(map(binding.is_unknown, features))


class TrainingTable:
    """The rows of the schema's table. `reason` says why they are needed, for the error if they are missing."""

    def __init__(self, binding: Binding, labels: Sequence[str], reason: str) -> None:
        cases = list(binding.schema.rows()) if binding.schema else []
        if not (binding.schema and cases):
            binding.line = 0
            raise binding.error(reason, "give the whole training table, rows included, as --schema: ARFF or .names")
        rows = [row for row, _ in cases]
        if any(len(row) != len(binding.schema.columns) for row in rows):
            raise binding.error(f"a row of {binding.schema.path} does not have one value for each column")
        self._binding, self.labels = binding, tuple(labels)
        self._cells = dict(zip(binding.schema.columns, zip(*rows, strict=True), strict=True))
        self._names = {binding.names.feature(name): name for name in self._cells}
        self._coded: dict[Feature, tuple[list[str | None], Indices]] = {}
        self._label_indexes = {label: index for index, label in enumerate(labels)}
        self.classes: Indices = np.array(
            [self._label_indexes.get(label, -1) for label in self._cells[binding.schema.target]]
        )
        labelled = np.flatnonzero(self.classes >= 0)
        if not len(labelled):
            raise self.mismatch("no row of the table has one of the model's labels")
        self.sample = WeightedRows(labelled, np.array([weight for _, weight in cases], np.float64)[labelled])

    def mismatch(self, symptom: str) -> RulenercError:
        """Return the error for a table that is not the one that trained the model."""
        return self._binding.error(symptom, _MISMATCH_HINT)

    @staticmethod
    def is_mismatch(failure: RulenercError) -> bool:
        """Return whether an error came from `mismatch`."""
        return _MISMATCH_HINT in str(failure)

    def counts(self, sample: WeightedRows) -> Vector:
        """Return the total weight of each class among the rows."""
        return np.bincount(self.classes[sample.rows], sample.weights, len(self.labels)).astype(np.float64)

    def recount(
        self,
        node: PrintedNode,
        rounding: float,
        sample: WeightedRows | None = None,
        held_out: WeightedRows | None = None,
    ) -> CountedNode:
        """Send rows down a printed tree, and return it with the class counts of every node.

        Rows that were `held_out` for pruning count at the leaves, but do not affect where unknown values go.
        """
        sample = self.sample if sample is None else sample
        counted = CountedNode(self.counts(sample))
        if node.leaf:
            self.confirm(counted.cases, (node.leaf.cases or 0) - node.held_out, rounding)
        if held_out is not None:
            counted.counts += (extra := self.counts(held_out))
            if node.leaf:
                self.confirm(float(extra.sum()), node.held_out, rounding)
        if node.leaf:
            if node.leaf.errors and node.leaf.label in self._label_indexes:
                wrong = counted.cases - float(counted.counts[self._label_indexes[node.leaf.label]])
                tolerance = rounding if held_out is None else 2 * rounding  # the sum of two printed numbers
                self.confirm(wrong, node.leaf.errors, tolerance, "cases with other labels")
            return counted
        counted.feature, sets = branch_values(node, self._binding)
        known, unknown = self._divide(counted.feature, sets, sample)
        sizes = np.array([part.weights.sum() for part in known])
        shares = (sizes / sizes.sum()).tolist() if sizes.sum() else [1 / len(sets)] * len(sets)
        held = None if held_out is None else self._divide(counted.feature, sets, held_out)
        for index, ((comparison, child), share) in enumerate(zip(node.branches, shares, strict=True)):
            self._binding.line = comparison.line
            held_part = held and _with_share(held[0][index], held[1], share)
            below = self.recount(child, rounding, _with_share(known[index], unknown, share), held_part)
            counted.branches.append((sets[index], below))
        counted.unknown_shares = shares if held else None
        return counted

    def confirm(self, found: float, printed: float, rounding: float, what: str = "cases") -> None:
        """Raise an error unless a restored count agrees with the printed one, up to its rounding."""
        if abs(found - printed) > rounding * 1.01:
            raise self.mismatch(f"the table sends {found:.2f} {what} to a leaf that was trained on {printed:.2f}")

    def passes(self, test: FeatureTest, rows: Indices) -> NDArray[np.bool_]:
        """Return whether each of the rows passes the test. An unknown value passes none."""
        return np.asarray(self._branches(test.feature, [test.values], rows) == 0)

    def predict(self, root: Node) -> Indices:
        """Return the class of each row of the table, by a tree in which each split tests one feature."""
        scores = np.zeros((len(self.classes), len(self.labels)))
        pending = [(root, np.arange(len(self.classes)))]
        while pending:
            node, rows = pending.pop()
            if isinstance(node, Leaf):
                scores[rows, self._label_indexes[node.label]] = np.inf
            elif isinstance(node, Score):
                for label, weight in node.weights:
                    scores[rows, self._label_indexes[label]] += weight
            elif isinstance(node, Sum):
                pending += ((part, rows) for part in reversed(node.parts))
            elif isinstance(node, Split) and len(rows):
                tests = [branch.tests[0] for branch in node.branches]
                taken = self._branches(tests[0].feature, [test.values for test in tests], rows, unknown=OUT)
                children = [*(branch.node for branch in node.branches), node.otherwise]
                pending += zip(children, (rows[group] for group in _groups(taken, len(children))), strict=True)
        return np.asarray(scores.argmax(axis=1))

    def _divide(
        self, feature: Feature, sets: Sequence[ValueSet], sample: WeightedRows
    ) -> tuple[list[WeightedRows], WeightedRows]:
        """Return the rows of each branch, and those whose value is unknown."""
        taken = self._branches(feature, sets, sample.rows)
        return [sample.at(group) for group in _groups(taken, len(sets))], sample.at(taken == _UNKNOWN_BRANCH)

    def _branches(
        self, feature: Feature, sets: Sequence[ValueSet], rows: Indices, unknown: str | None = None
    ) -> Indices:
        """Return, for each row, which of the disjoint sets has its value, or else the number of sets."""
        meanings, codes = self._column(feature)
        listing = {value: index for index, values in enumerate(sets) if not values.negated for value in values.listed}
        open_ended = [(index, values) for index, values in enumerate(sets) if values.negated]

        def branch(value: str | None) -> int:
            if value is None:
                return _UNKNOWN_BRANCH
            if value in listing:
                return listing[value]
            return next((index for index, values in open_ended if value in values), len(sets))

        present, inverse = np.unique(codes[rows], return_inverse=True)
        values = (unknown if meanings[code] is None else meanings[code] for code in present.tolist())
        return np.array([branch(value) for value in values], np.intp)[inverse]

    def _column(self, feature: Feature) -> tuple[list[str | None], Indices]:
        if feature not in self._coded:
            name = self._names[feature]
            value_codes: dict[str | None, int] = {}
            codes = np.array([value_codes.setdefault(value, len(value_codes)) for value in self._cells[name]])
            meanings = [None if value is None else self._example(name, value) for value in value_codes]
            self._coded[feature] = meanings, codes
        return self._coded[feature]

    def _example(self, name: str, value: str) -> str:
        """Return one of the corpus's values that the table's value stands for."""
        values = self._binding.test(name, [value]).values
        return OTHER if values.negated else min(values.listed)


def _groups(taken: Indices, count: int) -> list[Indices]:
    """Return the indexes at which each number below `count` occurs. One sort serves a split with many branches."""
    order = np.argsort(taken, kind="stable")
    bounds = np.searchsorted(taken[order], np.arange(count + 1)).tolist()
    return [order[bounds[number] : bounds[number + 1]] for number in range(count)]


def _with_share(known: WeightedRows, unknown: WeightedRows, share: float) -> WeightedRows:
    """Return a branch's own rows, followed by its share of those whose value is unknown."""
    if not (share and len(unknown.rows)):
        return known
    return WeightedRows(np.append(known.rows, unknown.rows), np.append(known.weights, unknown.weights * share))
