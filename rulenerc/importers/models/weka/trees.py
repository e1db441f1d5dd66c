"""Reads Weka's J48, REPTree and DecisionStump, alone or as members of an ensemble.

`WekaTree` and `Stump` have the same interface, so that an ensemble need not tell them apart.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulenerc.features.feature import OUTSIDE, FeatureTest
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import (
    NUMBER,
    PrintedNode,
    TreeLine,
    bind,
    parse_comparison,
    parse_tree,
    to_node,
)
from rulenerc.importers.models.recount import EMPTY_NODE, TrainingTable, WeightedRows
from rulenerc.importers.models.rule_sets import on_known_values
from rulenerc.importers.models.weka.printout import Printout, WekaOptions
from rulenerc.importers.models.weka.sampling import JavaRandom, shuffled, split_off_fold
from rulenerc.models.counted_tree import CountedNode, TreeConverter
from rulenerc.models.model import Branch, Leaf, Node, Score, Split, features_in

HEADING = r"(J48) (?:un)?pruned tree|(REPTree)|Decision (Stump)"
ROUNDING = 0.005  # counts and weights are printed with two decimals
_MARGIN = re.compile(r"(?:\|\s+)*")
_LEAF_COUNT = r"Number\sof\sLeaves\s*:\s*(\d+)"
_NODE_COUNT = r"Size\sof\sthe\stree\s*:\s*(\d+)"
_TIE_MARGIN = 1e-7  # Weka treats probabilities within 1e-6 as equal


@dataclass
class WekaTree:
    """A J48 or REPTree.

    Its methods take the `sample` of rows that it was given, and the `seed` that an ensemble set.
    """

    name: str
    root: PrintedNode
    options: WekaOptions
    binding: Binding

    @cached_property
    def printed(self) -> Node:
        """Return the tree with the classes that its leaves print."""
        return to_node(self.root, self.binding)

    @property
    def leaves(self) -> list[Leaf]:
        """Return the printed leaves."""
        return self.root.leaves()

    @property
    def needs_counts(self) -> bool:
        """Return whether the tree can meet an unknown value, for which it needs its class counts."""
        return any(map(self.binding.is_unknown, features_in(self.printed)))

    @property
    def takes_seed(self) -> bool:
        """Return whether an ensemble draws a random seed for this kind of tree."""
        return self.name == "REPTree"

    @property
    def holds_rows_out(self) -> bool:
        """Return whether a fold of the rows was held out for reduced-error pruning."""
        return not self.options.has("-P") if self.name == "REPTree" else self.options.has("-R")

    def verdicts(self, table: TrainingTable, sample: WeightedRows, seed: int | None = None) -> Node:
        """Check the tree against its training rows, and return it with a class at each leaf."""
        counted = self._recount(table, sample, seed)
        return self._converter(table).to_verdicts(counted) if self.needs_counts else self.printed

    def probabilities(self, table: TrainingTable, sample: WeightedRows, seed: int | None = None) -> Node:
        """Check the tree against its training rows, and return it with class probabilities at each leaf."""
        counted = self._recount(table, sample, seed)
        return self._converter(table).to_probabilities(counted, laplace=self._laplace)

    @property
    def _laplace(self) -> bool:
        return self.name == "J48" and self.options.has("-A")

    def _converter(self, table: TrainingTable) -> TreeConverter:
        if self._laplace and self.needs_counts:
            message = "Laplace smoothing (-A) together with unknown values is not supported"
            raise self.binding.error(message, "train without -A")
        min_cases = EMPTY_NODE if self.name == "J48" else float(np.finfo(np.float64).tiny)
        return TreeConverter(table.labels, self.binding.is_unknown, min_cases=min_cases, tie_margin=_TIE_MARGIN)

    def _recount(self, table: TrainingTable, sample: WeightedRows, seed: int | None) -> CountedNode:
        """Restore the class counts. REPTree also counts the fold that it was pruned on, and J48 does not."""
        folds, held_out = max(self.options.number("-N", 3), 2), None
        if self.holds_rows_out and self.name == "J48":
            sample, _ = split_off_fold(sample, table.classes, folds, folds - 1)
        elif self.holds_rows_out:
            random = JavaRandom(self.options.number("-S", 1) if seed is None else seed)
            sample, held_out = split_off_fold(shuffled(sample, random), table.classes, folds, 0)
        return table.recount(self.root, ROUNDING, sample, held_out)


@dataclass
class Stump:
    """A DecisionStump. It prints full distributions for where its test holds, fails, and meets an unknown value."""

    test: FeatureTest
    leaves: list[Leaf]
    distributions: list[dict[str, float]]
    binding: Binding
    name = "DecisionStump"
    needs_counts = takes_seed = holds_rows_out = False

    @property
    def printed(self) -> Node:
        """Return the stump with a class at each leaf."""
        return self._split(*self.leaves)

    @property
    def printed_probabilities(self) -> Node:
        """Return the stump with class probabilities at each leaf."""
        return self._split(*(Score(tuple(item for item in each.items() if item[1])) for each in self.distributions))

    def verdicts(self, table: TrainingTable, sample: WeightedRows, seed: int | None = None) -> Node:
        """Check the stump against its training rows, and return it with a class at each leaf."""
        for test, printed in zip((self.test, self.test.negation()), self.distributions, strict=False):
            counts = table.counts(sample.at(table.passes(test, sample.rows)))
            expected = np.array([printed.get(label, 0) for label in table.labels])
            if not np.allclose(counts, expected * counts.sum(), rtol=1e-6, atol=1e-9 * sample.weights.sum()):
                raise table.mismatch(f"the table does not give the distributions of the stump on {test.feature.name}")
        return self.printed

    def _split(self, passed: Node, failed: Node, unknown: Node) -> Node:
        feature = self.test.feature
        branches = [Branch((on_known_values(self.test, self.binding),), passed)]
        if self.binding.is_unknown(feature):
            branches.append(Branch((FeatureTest(feature, OUTSIDE),), unknown))
        return Split(tuple(branches), failed)


def read_tree(heading: re.Match[str], printout: Printout, options: WekaOptions) -> WekaTree | Stump:
    """Read what follows a line that matched HEADING."""
    if heading[3]:
        return _stump(printout)
    name, binding, body = heading[1] or heading[2], printout.binding, []
    closing, closing_name = (_LEAF_COUNT, "Number of Leaves") if name == "J48" else (_NODE_COUNT, "Size of the tree")
    for line in printout.until(closing, closing_name):
        text = _MARGIN.sub("", line, count=1)
        body.append(TreeLine(binding.line, line.removesuffix(text).count("|"), text))
    root = parse_tree(body, binding, closing_colon=False)
    stated_count = int(printout.expect(closing, closing_name)[1])
    found, unit = (len(root.leaves()), "leaves") if name == "J48" else (len(list(root.nodes())), "nodes")
    if found != stated_count:
        raise binding.truncated(f"it has {found} of its {stated_count} {unit}")
    printout.take_if(_NODE_COUNT)
    _record_value_lists(root, binding)
    return WekaTree(name, root, options, binding)


def _stump(printout: Printout) -> Stump:
    binding = printout.binding
    printout.expect("Classifications", "the line 'Classifications'")
    first = printout.expect(r"(.+) : (.+)", "a branch like 'COLUMN = VALUE : LABEL'")
    test = bind(parse_comparison(binding.line, first[1], binding), binding)
    others = [printout.expect(r"(.+) : (.+)", "the stump's three branches") for _ in range(2)]
    printout.expect("Class distributions", "the line 'Class distributions'")
    distributions = []
    for branch in (first, *others):
        printout.expect(re.escape(branch[1]), f"the distribution for '{branch[1]}'")
        line = printout.take()
        labels = re.split(r" *\t *", line) if "\t" in line else line.split()
        shares = printout.expect(rf"{NUMBER}(?:\s+{NUMBER}){{{len(labels) - 1}}}", "a probability for each class")
        distributions.append(dict(zip(labels, map(float, shares[0].split()), strict=True)))
    return Stump(test, [Leaf(branch[2]) for branch in (first, *others)], distributions, binding)


def _record_value_lists(root: PrintedNode, binding: Binding) -> None:
    """Record the values of each multiway split, which has a branch for every value of the schema."""
    for node in root.nodes():
        if node.branches and all(comparison.operator == "=" for comparison, _ in node.branches):
            binding.line, name = node.branches[0][0][:2]
            values = {comparison.operand for comparison, _ in node.branches}
            binding.list_values(name, values)
            listed = binding.listed(name) or values
            if len(values) < len(node.branches):
                hint = "Java printed '?' for letters: run it with -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8"
                raise binding.error(f"two branches on '{name}' have the same value", hint)
            if values < listed:
                hint = "give the schema of the table that trained this model"
                raise binding.error(f"no branch has the schema's value '{min(listed - values)}' of '{name}'", hint)
