"""Reads the binary `.tree` file that C4.5 release 8 saves.

The file has the fields of each node, parent first, in little-endian byte order: its type, best class, cases, errors and
class counts. An inner node adds its attribute, its number of branches, and its threshold or a bitset for each branch.
"""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from rulenerc.features.feature import ValueSet
from rulenerc.importers.binding import Binding
from rulenerc.models.counted_tree import CountedNode, TreeConverter
from rulenerc.models.model import MAX_TREE_DEPTH, Model

_LEAF, _BY_VALUE, _BY_CUT, _BY_SUBSET = range(4)


def is_saved_tree(data: bytes) -> bool:
    """Return whether the data starts like a saved tree, with a node's type and class as two small shorts."""
    return len(data) >= 20 and data[0] <= _BY_SUBSET and data[1] == data[3] == 0


def read(data: bytes, binding: Binding) -> Model:
    """Read a saved tree. Its attributes, values and classes are numbers, so the schema is needed."""
    reader = _SavedTreeReader(data, binding)
    root = reader.node(0)
    if reader.offset != len(data) or not root.cases:
        raise binding.error("the tree does not fit the schema", "give the .names file that trained this model")
    converter = TreeConverter(reader.labels, binding.is_unknown)
    return Model(reader.labels, converter.to_verdicts(root), description="C4.5 tree")


class _SavedTreeReader:
    def __init__(self, data: bytes, binding: Binding) -> None:
        schema = binding.require_schema("C4.5 saves columns, values and classes as numbers")
        self.labels, self.offset = schema.labels, 0
        self._columns = [(name, values or ()) for name, values in schema.columns.items() if name != schema.target]
        self._data, self._binding = data, binding

    def node(self, depth: int) -> CountedNode:
        kind, _, cases, _, *counts = self._take(f"hhff{len(self.labels)}f")
        self._expect(0 <= kind <= _BY_SUBSET and depth <= MAX_TREE_DEPTH and abs(sum(counts) - cases) <= 0.01 * cases)
        if kind == _LEAF:
            return CountedNode(np.array(counts))
        tested, branch_count = self._take("hh")
        self._expect(0 <= tested < len(self._columns))
        name, listed = self._columns[tested]
        sets = self._branch_values(kind, name, listed, branch_count)
        self._expect(len(sets) == branch_count)
        return CountedNode(
            np.array(counts), self._binding.feature(name), [(each, self.node(depth + 1)) for each in sets]
        )

    def _branch_values(self, kind: int, name: str, listed: tuple[str, ...], branch_count: int) -> list[ValueSet]:
        if kind == _BY_VALUE:
            return [self._binding.test(name, [value]).values for value in listed]
        if kind == _BY_CUT:
            low = self._binding.at_most(name, self._take("fff")[0]).values
            return [low, ~low]
        bitsets = [int.from_bytes(self._take(f"{len(listed) // 8 + 1}s")[0], "little") for _ in range(branch_count)]
        members = ([value for bit, value in enumerate(listed, 1) if bitset >> bit & 1] for bitset in bitsets)
        return [self._binding.test(name, values).values for values in members]

    def _take(self, fields: str) -> tuple[Any, ...]:
        start, self.offset = self.offset, self.offset + struct.calcsize("<" + fields)
        if self.offset > len(self._data):
            raise self._binding.truncated("the file ends in the middle of a node")
        return struct.unpack_from("<" + fields, self._data, start)

    def _expect(self, holds: bool) -> None:
        if not holds:
            raise self._binding.error(
                f"the C4.5 tree does not fit the schema at byte {self.offset}",
                "give the .names file that trained this model, or compile the printed tree",
            )
