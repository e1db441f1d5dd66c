"""Reads the text that LightGBM's `save_model` writes: a header and a block for each tree, all of `key=value` lines.

A tree is stored as parallel arrays over its splits. A child that is a negative number `n` is the leaf `~n`. The trees
come round by round, one for each class.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from rulenerc.features.feature import FeatureTest, ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.model import MAX_TREE_DEPTH, Model, Node, Score, Split, Sum

SIGNATURE = re.compile(r"^[^\S\n]*tree\s+version=v\d", re.MULTILINE)
_CLASSIFYING = ("multiclass", "multiclassova", "binary", "cross_entropy")
_CATEGORICAL, _DEFAULT_LEFT = 1, 2  # bits of a decision_type; the next two say what counts as missing
_MISSING_TYPE_SHIFT, _ZERO_IS_MISSING = 2, 1
_Item = TypeVar("_Item")


@dataclass
class _KeyValueBlock:
    binding: Binding
    line: int
    fields: dict[str, str] = field(default_factory=dict)

    def items(self, key: str, convert: Callable[[str], _Item], count: int | None = None) -> list[_Item]:
        """Return the items of a field, of which there must be `count`, or by default at least one."""
        self.binding.line = self.line
        try:
            items = [convert(item) for item in self.fields[key].split(" ") if item]
        except (KeyError, ValueError):
            raise self.binding.truncated(f"'{key}' is missing or damaged in this block") from None
        is_complete = bool(items) if count is None else len(items) == count
        if not is_complete:
            raise self.binding.truncated(f"'{key}' has too few or too many items in this block")
        return items


def read(lines: list[str], binding: Binding, feature_names: list[str] | None = None) -> Model:
    """Read a model as a sum of trees. `feature_names` replaces the names that the file has for its inputs."""
    header, *trees = _blocks(lines, binding)
    objective = header.fields.get("objective", "custom").split(" ")[0]
    [per_round] = header.items("num_tree_per_iteration", int, 1)
    if objective not in _CLASSIFYING and per_round < 2:
        raise binding.error(f"the objective '{objective}' gives no labels", "train with 'multiclass' or 'binary'")
    if len(trees) != len(header.items("tree_sizes", int)):
        raise binding.truncated(f"it has {len(trees)} of its {len(header.items('tree_sizes', int))} trees")
    labels = tuple(binding.label_names([str(number) for number in range(max(per_round, 2))]).values())
    if binding.labels and len(binding.labels) != len(labels):
        raise binding.error(f"the model has {len(labels)} labels, but --labels lists {len(binding.labels)}")
    saved_names = header.items("feature_names", str)
    input_names = list(map(binding.input_name, feature_names or saved_names))
    if len(input_names) != len(saved_names):
        raise binding.error(f"the model has {len(saved_names)} features, but {len(input_names)} are named")
    categories = _categories(input_names, lines, binding)
    one_hot = [f"{name}={value}" for name, values in categories.items() for value in values]
    binding.imply_schema([*input_names, *one_hot])
    # A binary model's single score is that of the second class, which wins above 0.
    parts: list[Node] = [Score(((labels[0], 0.0),))] if per_round == 1 else []
    for number, block in enumerate(trees):
        label = labels[number % per_round if per_round > 1 else 1]
        root = _TreeReader(block, input_names, categories, label).root()
        parts.append(Sum((root,), f"Round {number // per_round + 1}: {label}"))
    return Model(labels, Sum(tuple(parts)), description=f"LightGBM sum of {len(trees):,} trees")


def _blocks(lines: list[str], binding: Binding) -> list[_KeyValueBlock]:
    blocks = [_KeyValueBlock(binding, 1)]
    if len(ends := [number for number, line in enumerate(lines, 1) if line.strip() == "end of trees"]) > 1:
        binding.line = ends[1]
        raise binding.error("a second LightGBM model ends here", "put each model in a separate file")
    for binding.line, line in enumerate(map(str.strip, lines), 1):
        if line == "end of trees":
            return blocks
        key, _, value = line.partition("=")
        if key == "Tree":
            blocks.append(_KeyValueBlock(binding, binding.line))
        blocks[-1].fields[key] = value
    raise binding.truncated("the line 'end of trees' is missing")


def _categories(input_names: list[str], lines: list[str], binding: Binding) -> dict[str, list[str]]:
    """Return the values of pandas' category columns, which the file lists in the columns' order."""
    last = next((line for line in reversed(lines) if line.startswith("pandas_categorical:")), ":null")
    try:
        lists = json.loads(last.partition(":")[2]) or []
    except ValueError:
        raise binding.truncated("its last line is damaged") from None
    nominal = [name for name in input_names if "=" not in name and not binding.names.is_numeric(name)]
    if len(lists) != len(nominal):
        return {}
    return {name: list(map(str, values)) for name, values in zip(nominal, lists, strict=True)}


class _TreeReader:
    def __init__(
        self, block: _KeyValueBlock, input_names: list[str], categories: dict[str, list[str]], label: str
    ) -> None:
        self._block, self._binding = block, block.binding
        self._input_names, self._categories, self._label = input_names, categories, label
        [leaves] = block.items("num_leaves", int, 1)
        if block.fields.get("is_linear", "0") != "0":
            raise self._binding.error("trees with linear leaves are not supported", "train without linear_tree")
        self._values = block.items("leaf_value", float, leaves)
        self._counts = block.items("leaf_count", float, leaves) if leaves > 1 else [None]
        keys = ("split_feature", "decision_type", "left_child", "right_child")
        self._splits = list(zip(*(block.items(key, int, leaves - 1) for key in keys), strict=True))
        self._thresholds = block.items("threshold", float, leaves - 1)
        children = sorted(child for split in self._splits for child in split[2:])
        known = all(0 <= split[0] < len(input_names) for split in self._splits)
        if not known or (self._splits and children != [*range(-leaves, 0), *range(1, leaves - 1)]):
            raise self._binding.error("this tree's nodes are inconsistent", "save the model again")

    def root(self) -> Node:
        return self._node(0 if self._splits else -1, 0)

    def _node(self, number: int, depth: int) -> Node:
        if number < 0:
            value = self._values[~number]
            return Score(((self._label, value),), self._counts[~number]) if value or self._splits else Score()
        if depth > MAX_TREE_DEPTH:
            raise self._binding.error(f"the tree is more than {MAX_TREE_DEPTH:,} levels deep", "limit max_depth")
        input_index, kind, left, right = self._splits[number]
        test = self._goes_left(self._input_names[input_index], kind, self._thresholds[number])
        return Split.on(test, self._node(left, depth + 1), self._node(right, depth + 1))

    def _goes_left(self, input_name: str, kind: int, threshold: float) -> FeatureTest:
        if kind & _CATEGORICAL:
            return self._category_test(input_name, int(threshold))
        missing = (kind >> _MISSING_TYPE_SHIFT) & 0b11
        default_left = bool(kind & _DEFAULT_LEFT)
        unknown_goes_left = default_left if missing else threshold >= 0  # otherwise LightGBM reads it as 0
        feature, values = self._binding.input_at_most(input_name, threshold, unknown_goes_left)
        if missing != _ZERO_IS_MISSING:
            return FeatureTest(feature, values)
        zero = self._binding.input_at_most(input_name, 0, True).values
        return FeatureTest(feature, values | zero if default_left else values - zero)

    def _category_test(self, input_name: str, number: int) -> FeatureTest:
        if input_name not in self._categories:
            self._binding.feature(input_name.partition("=")[0])
            raise self._binding.error(
                f"the model has only numbers for the categories of '{input_name}'",
                "train on pandas category columns, or on one-hot columns named COLUMN=VALUE",
            )
        start, end = self._block.items("cat_boundaries", int)[number : number + 2]
        words = self._block.items("cat_threshold", int)[start:end]
        bitset = sum(word << (32 * index) for index, word in enumerate(words))
        left = [value for bit, value in enumerate(self._categories[input_name]) if bitset >> bit & 1]
        tests = (self._binding.indicator(f"{input_name}={value}") for value in left)
        return FeatureTest(self._binding.feature(input_name), ValueSet.union(test.values for test in tests))
