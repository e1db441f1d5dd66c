"""Reads the `.tree` and `.rules` files that C5.0 saves.

After a header, each node, rule or condition is a line of `key="value"` pairs, with parents before their children:

    type="2" class="O" freq="30,10" att="length_word1" forks="3" cut="4"

The first branch of a split by value or by threshold is for C5.0's own value N/A, which no row has here.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from rulenerc.features.feature import NOTHING, OUT, FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NOT_APPLICABLE
from rulenerc.importers.models.rule_sets import VotingRule, boosted_rules, on_known_values, voting_rules
from rulenerc.models.counted_tree import CountedNode, TreeConverter
from rulenerc.models.model import MAX_TREE_DEPTH, Leaf, Model, Sum, are_tags

SIGNATURE = re.compile(r'^[^\S\n]*id="See5/C5\.0', re.MULTILINE)
_STRING = r'"((?:[^"\\]|\\.)*)"'
_PAIR = re.compile(rf"\s*(\w+)=({_STRING}(?:,{_STRING})*)")
_LEAF, _BY_VALUE, _BY_CUT = "0", "1", "2"
_MAX_SOFT_THRESHOLD = 100_000


def read(lines: list[str], binding: Binding) -> Model:
    """Read a saved tree or rule set, which may be boosted."""
    return _SavedModelReader(lines, binding).model()


def _soft_threshold(low: float, cut: float, high: float) -> list[tuple[ValueSet, Sequence[float]]]:
    """Return the numbers near a soft threshold, each with the share of it that every branch takes.

    The lower branch's share falls from 1 at `low`, through a half at `cut`, to 0 at `high`.
    """
    numbers = range(max(0, math.floor(low) + 1), min(math.floor(max(cut, high)) + 1, _MAX_SOFT_THRESHOLD))
    shares = (0.0 if number >= high else float(np.interp(number, (low, cut, high), (1, 0.5, 0))) for number in numbers)
    return [
        (ValueSet.of(str(number) if number else OUT), (0, share, 1 - share))
        for number, share in zip(numbers, shares, strict=True)
        if share or number <= cut
    ]


class _KeyValueLine:
    """One line of pairs. A key may be repeated, and may have several values."""

    def __init__(self, line: str, binding: Binding) -> None:
        self._binding = binding
        if _PAIR.sub("", line).strip():
            raise binding.truncated('expected only pairs like key="value" on this line')
        self._pairs = [
            (pair[1], [re.sub(r"\\(.)", r"\1", text) for text in re.findall(_STRING, pair[2])])
            for pair in _PAIR.finditer(line)
        ]

    def lists(self, key: str) -> list[list[str]]:
        return [values for name, values in self._pairs if name == key]

    def text(self, key: str) -> str:
        if not self.lists(key):
            raise self._binding.truncated(f"this line is missing '{key}'")
        return self.lists(key)[0][0]

    def numbers(self, key: str) -> list[float]:
        try:
            numbers = [float(part) for part in self.text(key).split(",")]
        except ValueError:
            numbers = [np.nan]
        if not np.isfinite(numbers).all():
            raise self._binding.error(f"'{key}' is not a number")
        return numbers

    def number(self, key: str) -> float:
        return self.numbers(key)[0]


class _SavedModelReader:
    def __init__(self, lines: list[str], binding: Binding) -> None:
        self._binding = binding
        schema = binding.require_schema("C5.0 saves branches and class counts in the order of its .names file")
        self._labels, self._values = schema.labels, dict(schema.columns)
        self._lines: Iterator[tuple[int, str]] = ((n, line) for n, line in enumerate(lines, 1) if line.strip())

    def model(self) -> Model:
        while not (record := self._next()).lists("entries"):
            if record.lists("costs"):
                raise self._binding.error("models trained with costs are not supported", "weight the cases instead")
            if record.lists("att"):  # a column declared as `discrete N`
                self._values[record.text("att")] = tuple(value for values in record.lists("elts") for value in values)
                self._binding.list_values(record.text("att"), self._values[record.text("att")] or ())
        count = int(record.number("entries"))
        first = self._next()
        read_all = self._rule_sets if first.lists("rules") else self._trees
        model = read_all(first, count)
        if extra := next(self._lines, None):
            self._binding.line = extra[0]
            raise self._binding.error("the model ends before this line", "is a line missing above?", extra[1])
        return model

    def _next(self) -> _KeyValueLine:
        if not (numbered := next(self._lines, None)):
            raise self._binding.truncated("the file ends in the middle of it")
        self._binding.line = numbered[0]
        return _KeyValueLine(numbered[1], self._binding)

    def _label(self, record: _KeyValueLine, key: str = "class") -> str:
        if record.text(key) not in self._labels:
            raise self._binding.error(f"the schema has no label '{record.text(key)}'", "is it this model's schema?")
        return record.text(key)

    def _trees(self, first: _KeyValueLine, count: int) -> Model:
        trees = []
        for number in range(max(count, 1)):
            record = self._next() if number else first
            preferred = self._labels.index(self._label(record))
            trees.append((TreeConverter(self._labels, self._binding.is_unknown, preferred), self._node(record, 0)))
        converter, root = trees[0]
        if count == 1:
            return Model(converter.ranked_labels, converter.to_verdicts(root), description="C5.0 tree")
        votes = (Sum((voter.to_votes(root),), f"Tree {number}") for number, (voter, root) in enumerate(trees, 1))
        return Model(converter.ranked_labels, Sum(tuple(votes)), description=f"C5.0 vote of {count} boosted trees")

    def _node(self, record: _KeyValueLine, depth: int) -> CountedNode:
        counts = record.numbers("freq") if record.lists("freq") else [0.0] * len(self._labels)
        if len(counts) != len(self._labels):
            raise self._binding.error(f"the model has {len(counts)} labels, but the schema has {len(self._labels)}")
        if depth > MAX_TREE_DEPTH:
            raise self._binding.error(f"the tree is more than {MAX_TREE_DEPTH:,} levels deep", "prune it")
        if not depth and not any(counts):
            raise self._binding.error("the tree's root has no cases")
        if record.text("type") == _LEAF:
            return CountedNode(np.array(counts))
        feature = self._binding.feature(record.text("att"))
        sets = self._branch_values(record)
        if len(sets) != record.number("forks"):
            raise self._binding.error(
                f"this node has {record.text('forks')} branches, but the schema gives it {len(sets)}",
                "give the .names file that trained this model",
            )
        shared = _soft_threshold(*map(record.number, ("low", "cut", "high"))) if record.lists("low") else []
        branches = [(values, self._node(self._next(), depth + 1)) for values in sets]
        return CountedNode(np.array(counts), feature, branches, shared)

    def _branch_values(self, record: _KeyValueLine) -> list[ValueSet]:
        name = record.text("att")
        if record.text("type") == _BY_VALUE:
            return [NOTHING, *(self._among(name, [value]).values for value in self._values[name] or ())]
        if record.text("type") != _BY_CUT:
            return [self._among(name, values).values for values in record.lists("elts")]
        low = self._binding.at_most(name, record.number("cut")).values
        return [NOTHING, low, ~low]

    def _among(self, name: str, values: list[str]) -> FeatureTest:
        return self._binding.test(name, set(values) - {NOT_APPLICABLE})

    def _rule_sets(self, first: _KeyValueLine, count: int) -> Model:
        trials = []
        for number in range(max(count, 1)):
            record = self._next() if number else first
            default = self._label(record, "default")
            trials.append(([self._rule(self._next()) for _ in range(int(record.number("rules")))], default))
        if count > 1:
            return boosted_rules(trials, self._labels, are_tags(self._labels))
        return voting_rules(trials[0][0], self._labels, trials[0][1])

    def _rule(self, record: _KeyValueLine) -> VotingRule:
        cover, right = record.number("cover"), record.number("ok")
        leaf = Leaf(self._label(record), cover, cover - right)
        tests = [self._condition(self._next()) for _ in range(int(record.number("conds")))]
        vote = int(1000 * (right + 1) / (cover + 2) + 0.5)
        return VotingRule(tuple(on_known_values(test, self._binding) for test in tests), leaf, vote)

    def _condition(self, record: _KeyValueLine) -> FeatureTest:
        name = record.text("att")
        if record.lists("val") or record.text("type") != _BY_CUT:
            return self._among(name, (record.lists("elts") or [[record.text("val")]])[0])
        test = self._binding.at_most(name, record.number("cut"))
        return test if record.text("result") == "<" else test.negation()
