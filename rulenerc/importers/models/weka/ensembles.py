"""Weka's AdaBoostM1 and Bagging.

Neither prints all that it predicts by. AdaBoostM1 rounds the weight of each vote to two decimals, and Bagging
averages distributions of which a leaf shows only the best class. Both are recovered by repeating the training
around the printed trees: the rows of the table are weighted or drawn as Weka did it, and sent down each tree.
Every printed count and weight must come out again, or the model is refused.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rulenerc.diagnostics import RulenercError
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER
from rulenerc.importers.models.recount import COUNTS_FOR_UNKNOWNS, TrainingTable, WeightedRows, labels_of
from rulenerc.importers.models.rule_sets import stage_chose, stage_labels
from rulenerc.importers.models.weka.printout import Printout, WekaOptions
from rulenerc.importers.models.weka.sampling import JavaRandom, heaviest, resampled, shuffled, total
from rulenerc.importers.models.weka.trees import HEADING, ROUNDING, Stump, WekaTree, read_tree
from rulenerc.models.model import Branch, Leaf, Model, Node, Score, Split, Sum, are_tags, map_leaves, support, walk

BOOSTING = r"AdaBoostM1: (?:Base classifiers and their weights:|(No boosting possible, one classifier used!))"
BAGGING = r"All the base classifiers:"
_ITERATIONS = r"Number of performed Iterations: (\d+)"
_MAX_DRAWS = 10  # with -Q, Weka draws again while a tree makes no error


def read_boosting(printout: Printout, options: WekaOptions, single: bool) -> Model:
    """Read AdaBoostM1, after its heading. With `single`, Weka could not boost and kept one tree."""
    members, weights, binding = [_member(printout, options, "AdaBoostM1")], [], printout.binding
    while not single:
        weights.append((float(printout.expect(rf"Weight: ({NUMBER})", "the tree's 'Weight'")[1]), binding.line))
        if stated_count := printout.take_if(_ITERATIONS):
            if int(stated_count[1]) != len(members):
                raise binding.truncated(f"it has {len(members)} of its {stated_count[1]} trees")
            break
        members.append(_member(printout, options, "AdaBoostM1"))
    labels = _labels(members, binding)
    description = f"Weka AdaBoostM1 of {_describe(members)}"
    if single and not members[0].needs_counts:
        return Model(labels, members[0].printed, description=description)
    reason = COUNTS_FOR_UNKNOWNS if single else "AdaBoostM1 prints the weights of its votes with only two decimals"
    rounds = _BoostingRounds(TrainingTable(binding, labels, reason), options, binding)
    if single:
        return Model(labels, rounds.verdicts(members[0]), description=description)
    stages: dict[str, Model] = {}
    parts = []
    for number, (member, (printed_weight, line)) in enumerate(zip(members, weights, strict=True), 1):
        verdicts = rounds.verdicts(member)
        binding.line = line
        vote = _vote(verdicts, rounds.weigh(verdicts, printed_weight), labels, f"round{number}", stages)
        parts.append(Sum((vote,), f"Round {number}"))
    return Model(labels, Sum(tuple(parts)), None, description, stages)


def read_bagging(printout: Printout, options: WekaOptions) -> Model:
    """Read Bagging, after its heading."""
    members, binding = [_member(printout, options, "the ensemble")], printout.binding
    while (stated_count := options.number("-I", 10)) > len(members):
        if not printout.peek() or printout.peek().startswith(("Time taken", "Out of bag", "===")):
            raise binding.truncated(f"it has {len(members)} of its {stated_count} trees, or lacks its line 'Options:'")
        members.append(_member(printout, options, "the ensemble"))
    if members[0].name != "REPTree" and not options.has("-W"):
        raise binding.error(
            "the line 'Options:' or 'Scheme:' is missing, and Bagging's predictions depend on it",
            "give all that Weka printed while training; a RotationForest looks the same, and cannot be compiled",
        )
    labels = _labels(members, binding)
    trees = [member for member in members if isinstance(member, WekaTree)]
    nodes = [member.printed_probabilities for member in members if isinstance(member, Stump)]
    if any(tree.needs_counts for tree in trees):
        # Weka's shares of an unknown value add up to 1 only roughly, and that error then decides between equal classes.
        problem = "with unknown values, Bagging breaks a tie by rounding errors that a grammar cannot repeat"
        if not binding.inexact_ties:
            binding.line = 0
            raise binding.error(problem, "train on a table written with --outside out; or add --inexact-ties")
        binding.warnings.append(problem)
    if trees:
        nodes += _bagged(trees, options, binding, labels)
    parts = tuple(Sum((node,), f"Tree {number}") for number, node in enumerate(nodes, 1))
    return Model(labels, Sum(parts), description=f"Weka Bagging of {_describe(members)}")


def _bagged(trees: Sequence[WekaTree], options: WekaOptions, binding: Binding, labels: Sequence[str]) -> list[Node]:
    """Draw each tree's bag of rows again, and return the trees with their class probabilities."""
    table = TrainingTable(
        binding, labels, "Bagging averages class distributions, and prints only each leaf's best label"
    )
    random, nodes = JavaRandom(options.number("-S", 1)), []
    size = int(len(table.sample.rows) * (options.number("-P", 100) / 100))
    for tree in trees:
        bag = resampled(table.sample, random)
        if size < len(bag.rows):
            bag = shuffled(bag, random).at(slice(max(size, 1)))
        try:
            nodes.append(tree.probabilities(table, bag, random.next_int() if tree.takes_seed else None))
        except RulenercError as failure:
            if nodes or not table.is_mismatch(failure):
                raise
            raise table.mismatch(
                "this table and these options do not give Bagging's first tree "
                "(a RandomCommittee prints the same heading, and cannot be compiled)"
            ) from None
    return nodes


def _member(printout: Printout, options: WekaOptions, ensemble: str) -> WekaTree | Stump:
    if heading := printout.take_if(HEADING):
        return read_tree(heading, printout, options.base)
    line = printout.take("a tree is missing at its end")
    raise printout.binding.error(
        f"{ensemble} contains a model that cannot be compiled: '{line[:60]}'",
        "AdaBoostM1 and Bagging can be compiled with J48, REPTree or DecisionStump as -W",
    )


def _labels(members: Sequence[WekaTree | Stump], binding: Binding) -> tuple[str, ...]:
    listed = [label for member in members if isinstance(member, Stump) for label in member.distributions[0]]
    leaves = [leaf for member in members for leaf in member.leaves]
    return tuple(dict.fromkeys([*listed, *labels_of(leaves, binding)]))


def _describe(members: Sequence[WekaTree | Stump]) -> str:
    return f"{len(members):,} {members[0].name} {'trees' if len(members) > 1 else 'tree'}"


def _vote(verdicts: Node, weight: float, labels: Sequence[str], name: str, stages: dict[str, Model]) -> Node:
    """Give the tree's class the weight. A tree that needs sums to find its class becomes one of the `stages`."""

    def weighted(end: Leaf | Score) -> Node:
        assert isinstance(end, Leaf)
        return Score(((end.label, weight),), note=support(end.cases, end.errors))

    if not any(isinstance(node, Score) for node in walk(verdicts)):
        return map_leaves(verdicts, weighted)
    stage_classes = stage_labels(labels, are_tags(labels))

    def marked(end: Leaf | Score) -> Node:
        if isinstance(end, Leaf):
            return Leaf(stage_classes[end.label], end.cases, end.errors)
        return Score(tuple((stage_classes[label], share) for label, share in end.weights), end.cases, end.note)

    stages[name] = Model(tuple(stage_classes.values()), map_leaves(verdicts, marked))
    return Split(tuple(Branch((stage_chose(name, stage_classes[label]),), weighted(Leaf(label))) for label in labels))


class _BoostingRounds:
    """The weights of the training rows, from one round of AdaBoostM1 to the next."""

    def __init__(self, table: TrainingTable, options: WekaOptions, binding: Binding) -> None:
        self._table, self._binding = table, binding
        self._random = JavaRandom(options.number("-S", 1))
        self._resamples, self._percent = options.has("-Q"), options.number("-P", 100)
        rows, weights = table.sample
        self._sample = WeightedRows(rows, weights / total(weights) if self._resamples else weights)

    def verdicts(self, member: WekaTree | Stump) -> Node:
        """Return the predictions of this round's tree, recounted on the rows that it was trained on."""
        sample = self._sample
        if self._percent < 100:
            if self._resamples or member.holds_rows_out:
                raise self._binding.error(
                    "with -P below 100, the rows that Weka drew or held out for pruning cannot be found again",
                    "train AdaBoostM1 with -P 100",
                )
            sample = heaviest(sample, self._percent / 100)
        if not self._resamples:
            return member.verdicts(self._table, sample, self._random.next_int() if member.takes_seed else None)
        failures = []
        for _ in range(_MAX_DRAWS):
            try:
                return member.verdicts(self._table, resampled(sample, self._random))
            except RulenercError as failure:
                failures.append(failure)
        raise failures[0]

    def weigh(self, verdicts: Node, printed: float) -> float:
        """Return the weight of this tree's vote, and make the rows that it gets wrong heavier."""
        rows, weights = self._sample
        wrong = (self._table.predict(verdicts) != self._table.classes)[rows]
        rate = total(weights[wrong]) / total(weights)
        odds = (1 - rate) / rate if 0 < rate < 1 else math.inf
        if abs(math.log(odds) - printed) > ROUNDING * 1.01:
            raise self._table.mismatch(f"the table gives this tree the weight {math.log(odds):.2f}, not {printed}")
        raised = np.where(wrong, weights * odds, weights)
        self._sample = WeightedRows(rows, raised * total(weights) / total(raised))
        return math.log(odds)
