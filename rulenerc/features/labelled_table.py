"""Builds a corpus's feature table with its gold labels, for another tool to learn from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.features.column_map import feature_named
from rulenerc.features.feature import NONE, OUT, Feature
from rulenerc.features.presets import Preset
from rulenerc.features.schema import Schema
from rulenerc.features.scope import TableScope
from rulenerc.features.table import CodedValues, span_labels, token_labels, window


@dataclass(frozen=True)
class FeatureTable:
    """A column of values for each feature, a column of labels, and notes for the user."""

    cells: Mapping[Feature, CodedValues]
    labels: CodedValues
    sequences: Sequence[int]  # offsets of the sentences among the rows; a span is a sequence of its own
    notes: Sequence[Diagnostic] = ()

    @property
    def size(self) -> int:
        """Return the number of rows."""
        return len(self.labels.codes)


def preset_features(preset: Preset, scope: TableScope) -> list[Feature]:
    """Return the features of a preset. If there are lexicons, the default attributes gain `gaz`."""
    attributes = preset.attributes
    if scope.lexicons and attributes is Preset().attributes:
        attributes += ("gaz",)
    if not attributes:
        raise error("--attributes needs at least one attribute", hint="for example: --attributes lower,upos")
    return window(attributes, preset.window, preset.word_numbers(scope.by_token))


def schema_features(schema: Schema, scope: TableScope, shape: Mapping[str, Any]) -> list[Feature]:
    """Return the features of an earlier table.

    `shape` has those of the options `attributes`, `window` and `words` that were given. They must agree with the
    schema.
    """
    features = [feature_named(name, Location(schema.path)) for name in schema.columns if name != schema.target]
    if scope.over is None and any(feature.side == "word" and feature.number != 1 for feature in features):
        raise error("this is the schema of a table of spans", Location(schema.path), "add --over, as for that table")
    own: dict[str, Any] = {
        "attributes": {feature.attribute for feature in features},
        "window": max((feature.number for feature in features if feature.side in ("before", "after")), default=0),
        "words": max((feature.number for feature in features if feature.side == "word"), default=0),
    }
    for name, value in shape.items():
        if own[name] != (set(value) if name == "attributes" else value) and not (name == "words" and scope.by_token):
            shown = ",".join(sorted(own[name])) if name == "attributes" else own[name]
            message = f"--{name} contradicts the schema, whose columns are those of --{name} {shown}"
            raise error(message, Location(schema.path), "remove the option")
    return features


def extract(tokens: Tokens, features: Sequence[Feature], scope: TableScope, labelled: bool = True) -> FeatureTable:
    """Compute the features and the label of each row. Without `labelled`, every entity is labelled NE."""
    for feature in features:
        scope.check(feature, (), Location())
    extractor, rows = scope.extractor(tokens, features)
    if not rows.size:
        raise error(
            f"the corpus has no {'tokens' if scope.by_token else 'spans'} to write rows for",
            hint="check the corpus and --over",
        )
    cells = {feature: coded.occurring() for feature, coded in extractor.table(features, rows).items()}
    entities = tokens.entities()
    filled = {feature.attribute for feature, coded in cells.items() if set(coded.values) - {NONE, OUT}}
    notes = [f"no token has a value for '{name}'" for name in sorted({each.attribute for each in features} - filled)]
    if not entities.size:
        notes.append("the corpus has no entities, so every label is O")
    if scope.by_token:
        labels = token_labels(tokens).renamed(lambda tag: tag if labelled or tag == OUTSIDE else f"{tag[0]}-NE")
    else:
        labels = span_labels(rows, entities).renamed(lambda label: label if labelled or label == OUTSIDE else "NE")
        if missed := int((rows.find(entities.start, entities.end) < 0).sum()):
            notes.append(f"{missed:,} of {entities.size:,} entities are not among the candidates, and have no row")
    sequences = tokens.sentences.tolist() if scope.by_token else range(rows.size + 1)
    return FeatureTable(cells, labels, sequences, [Diagnostic(note, severity="note") for note in notes])
