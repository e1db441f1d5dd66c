"""Restores the class counts of a printed tree.

A printed leaf shows only its best class, but unknown values and ties need every count. Sending the
training table down the tree again restores them, and the printed totals confirm the result.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rulenerc.importers.binding import Binding
from rulenerc.importers.columns import OTHER
from rulenerc.importers.counted import Classifier, Counted, Vector
from rulenerc.importers.models import Model, columns_in
from rulenerc.importers.printed_trees import Printed, branch_values, to_node

_WEKA_ZERO = 1e-6


def printed_model(root: Printed, binding: Binding, tool: str, rounding: float) -> Model:
    """`rounding` is how far a printed count may be from the true one."""
    leaves = root.leaves()
    node = to_node(root, binding)
    listed = binding.schema.labels if binding.schema else ()
    labels = tuple(dict.fromkeys([*listed, *sorted(leaf.label for leaf in leaves)]))
    description = f"{tool} tree with {len(leaves):,} leaves"
    columns = columns_in(node)
    binding.line = 0
    unexplained = binding.outside is None and not binding.schema and any(each.can_be_outside for each in columns)
    if unexplained and any((leaf.cases or 0) % 1 for leaf in leaves):
        raise binding.error(
            "the leaves count fractions of cases, so the table had unknown values",
            "add --outside unknown with --schema TABLE; or --outside out, if the cases were only weighted",
        )
    if any(map(binding.is_unknown, columns)):
        counted = recount(root, binding, labels, rounding)
        node = Classifier(labels, binding.is_unknown, empty=_WEKA_ZERO).deciding(counted)
    return Model(labels, node, description=description)


def recount(root: Printed, binding: Binding, labels: Sequence[str], rounding: float) -> Counted:
    return _Recounter(binding, labels, rounding).count(root)


class _Recounter:
    def __init__(self, binding: Binding, labels: Sequence[str], rounding: float) -> None:
        cases = list(binding.schema.rows()) if binding.schema else []
        rows, self._weights = [row for row, _ in cases], np.array([weight for _, weight in cases], np.float64)
        if not (binding.schema and rows):
            raise binding.error(
                "with unknown values, a printed tree lacks the class counts that decide its predictions",
                "give the whole training table, rows included, as --schema",
            )
        if any(len(row) != len(binding.schema.columns) for row in rows):
            raise binding.error(f"a row of {binding.schema.path} does not have one value for each column")
        self._binding, self._rounding, self._classes = binding, rounding, len(labels)
        self._cells = dict(zip(binding.schema.columns, zip(*rows, strict=True), strict=True))
        self._coded: dict[str, tuple[list[str | None], NDArray[np.intp]]] = {}
        places = {label: place for place, label in enumerate(labels)}
        self._labels = np.array([places.get(label, -1) for label in self._cells[binding.schema.target]])

    def count(self, root: Printed) -> Counted:
        rows = np.flatnonzero(self._labels >= 0)
        return self._count(root, rows, self._weights[rows])

    def _count(self, node: Printed, rows: NDArray[np.intp], weights: Vector) -> Counted:
        counted = Counted(np.bincount(self._labels[rows], weights, self._classes).astype(np.float64))
        if node.leaf:
            if abs(counted.cases - (node.leaf.cases or 0)) > self._rounding * 1.01:
                raise self._binding.error(
                    f"the table sends {counted.cases:.2f} cases to a leaf that was trained on {node.leaf.cases}",
                    "give exactly the table that trained the tree as --schema; reduced-error pruning hides its rows",
                )
            return counted
        counted.column, sets = branch_values(node, self._binding)
        meanings, codes = self._column(node.branches[0][0].name)
        listing = {value: place for place, values in enumerate(sets) if not values.negated for value in values.listed}
        rest = next((place for place, values in enumerate(sets) if values.negated), len(sets))
        branch_of = [-1 if meant is None else listing.get(meant, rest) for meant in meanings]
        taken = np.array(branch_of)[codes[rows]]
        unknown = taken < 0
        known_weight = weights[~unknown].sum()
        for place, (comparison, child) in enumerate(node.branches):
            share = weights[taken == place].sum() / known_weight if known_weight else 1 / len(sets)
            going = (taken == place) | (unknown & (share > 0))
            self._binding.line = comparison.line
            shared = np.where(unknown, weights * share, weights)
            counted.branches.append((sets[place], self._count(child, rows[going], shared[going])))
        return counted

    def _column(self, name: str) -> tuple[list[str | None], NDArray[np.intp]]:
        if name not in self._coded:
            places: dict[str | None, int] = {}
            codes = np.array([places.setdefault(value, len(places)) for value in self._cells[name]])
            meanings = [None if value is None else self._example(name, value) for value in places]
            self._coded[name] = meanings, codes
        return self._coded[name]

    def _example(self, name: str, value: str) -> str:
        """One of the corpus's values that the table's value stands for."""
        values = self._binding.test(name, [value]).values
        return OTHER if values.negated else min(values.listed)
