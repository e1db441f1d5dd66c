"""Reads `--columns map.yaml`, which says what a model's own names for columns, values and labels mean.

    Gtag(-1): gaz_before1
    values:
      xpos: {NOUN: [NN, NNS]}
    labels:
      person: PER

Columns can be at the top level, as here, or in a section `columns`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rulenerc.diagnostics import Location, error
from rulenerc.features.feature import Feature
from rulenerc.features.lines import read_lines

if TYPE_CHECKING:
    from yaml import Node


@dataclass(frozen=True)
class ColumnMap:
    """A user's translation of a model's names. A name that it lacks keeps its usual meaning."""

    features: Mapping[str, Feature] = field(default_factory=dict)
    # For each attribute: the corpus's values that a value of the model stands for.
    values: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def feature(self, name: str) -> Feature | None:
        """Return the feature that a column name stands for, or None if it is unknown."""
        return self.features.get(name) or Feature.parse(name)

    def is_numeric(self, name: str) -> bool:
        """Return whether the name is that of a known, numeric feature."""
        feature = self.feature(name)
        return feature is not None and feature.numeric


def feature_named(name: str, at: Location) -> Feature:
    """Parse a column name such as `upos_before1`, or raise an error located `at` its source."""
    if feature := Feature.parse(name):
        return feature
    if name.startswith(("feature_", "Column_")):
        hint = "the model was saved without names: pass feature_names to export_text, or feature_name to LightGBM"
    else:
        hint = "a column is named like upos_before1 or Case_wordlast; map other names with --columns map.yaml"
    raise error(f"unknown column '{name}'", at, hint)


def read_column_map(path: Path) -> ColumnMap:
    """Read a map file.

    This works on YAML's nodes rather than its values, so that `no` and `1` stay text and errors have line numbers.
    """
    import yaml

    try:
        root = yaml.compose(
            "\n".join(read_lines(path)).expandtabs(4).replace("\N{NO-BREAK SPACE}", " "), yaml.SafeLoader
        )
    except yaml.YAMLError as failure:
        mark = getattr(failure, "problem_mark", None)
        problem = getattr(failure, "problem", failure)
        raise error(f"this is not valid YAML: {problem}", Location(str(path), mark.line + 1 if mark else 0)) from None
    reader = _NodeReader(str(path))
    sections: dict[str, list[tuple[str, Node]]] = {"columns": [], "values": [], "labels": []}
    for key, node in reader.pairs(root):
        if key.lower() in sections:
            sections[key.lower()] += reader.pairs(node)
        else:
            sections["columns"].append((key, node))
    values: dict[str, list[tuple[str, Node]]] = {}
    for attribute, node in sections["values"]:
        values.setdefault(attribute, []).extend(reader.pairs(node))
    columns, labels = reader.merged(sections["columns"]), reader.merged(sections["labels"])
    return ColumnMap(
        {name: feature_named(reader.text(node), reader.at(node)) for name, node in columns.items()},
        {
            attribute: {value: reader.texts(node) for value, node in reader.merged(pairs).items()}
            for attribute, pairs in values.items()
        },
        {label: reader.text(node) for label, node in labels.items()},
    )


@dataclass(frozen=True)
class _NodeReader:
    """Takes YAML nodes apart, and raises a located error where one has the wrong shape."""

    path: str

    def at(self, node: Node) -> Location:
        return Location(self.path, node.start_mark.line + 1)

    def pairs(self, node: Node | None) -> Iterator[tuple[str, Node]]:
        if node is None:
            return
        if not node.tag.endswith(":map"):
            raise error("expected lines like 'NAME: MEANING'", self.at(node), "for example: Gtag(-1): gaz_before1")
        seen = set()
        for key, value in node.value:
            if self.text(key) in seen:
                raise error(f"'{key.value}' is mapped twice", self.at(key), "delete one of the two lines")
            seen.add(key.value)
            yield key.value, value

    def merged(self, pairs: list[tuple[str, Node]]) -> dict[str, Node]:
        """Join the entries of sections that mean the same. A name may recur only with the same meaning."""
        entries: dict[str, Node] = {}
        for name, node in pairs:
            if self.texts(entries.setdefault(name, node)) != self.texts(node):
                raise error(f"'{name}' is mapped twice", self.at(node), "delete one of the two lines")
        return entries

    def text(self, node: Node) -> str:
        if not (isinstance(node.value, str) and node.value):
            raise error("expected one name here", self.at(node), "quote a name that has punctuation")
        return node.value

    def texts(self, node: Node) -> tuple[str, ...]:
        return tuple(map(self.text, node.value if node.tag.endswith(":seq") else [node]))
