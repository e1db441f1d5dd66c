"""Gives a model's column names and values their meaning, from its schema and the user's map."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from rulenerc.diagnostics import Location, RulenercError, did_you_mean, error
from rulenerc.features.column_map import ColumnMap, feature_named
from rulenerc.features.feature import (
    ANYTHING,
    NOTHING,
    OTHER,
    OUT,
    OUTSIDE,
    UNKNOWN,
    YES,
    Feature,
    FeatureTest,
    ValueSet,
    unescaped,
)
from rulenerc.features.presets import Outside
from rulenerc.features.schema import Schema
from rulenerc.models.linear import MAX_COUNTED, LinearInput


@dataclass
class Binding:
    """Readers keep `line` at the line that they read, so that every error has its place."""

    path: str
    schema: Schema | None = None
    names: ColumnMap = field(default_factory=ColumnMap)
    outside: Outside | None = None
    labels: tuple[str, ...] | None = None
    check: Callable[[Feature, Iterable[str], Location], None] = lambda *_: None
    inexact_ties: bool = False  # whether the user accepts that tied classes may fall otherwise than in the tool
    line: int = 0
    warnings: list[str] = field(default_factory=list)
    vocabularies: dict[Feature, frozenset[str]] = field(default_factory=dict)
    _features: dict[str, Feature] = field(default_factory=dict)
    _linear_inputs: dict[str, LinearInput] = field(default_factory=dict)
    _unknown: set[Feature] = field(default_factory=set)
    _listed: dict[str, frozenset[str] | None] = field(default_factory=dict)

    @property
    def at(self) -> Location:
        return Location(self.path, self.line if self.path else 0)

    def error(self, message: str, hint: str = "", source_line: str = "") -> RulenercError:
        return error(message, self.at, hint, source_line)

    def cut_short(self, evidence: str) -> RulenercError:
        return self.error(f"the model is truncated: {evidence}", "copy or save the tool's whole output again")

    def needed_schema(self, reason: str) -> Schema:
        if self.schema is None:
            raise self.error(f"the schema is missing: {reason}", "give the training table's header with --schema FILE")
        return self.schema

    def assume(self, schema: Schema) -> None:
        """Use what the model's own file lists, unless a schema was given."""
        self.schema = self.schema or schema

    def list_values(self, name: str, values: Iterable[str]) -> None:
        """Record a column's full list, where the model has it and the schema does not."""
        if self.listed(name) is None:
            self._listed[name] = frozenset(values)

    def listed(self, name: str) -> frozenset[str] | None:
        if name not in self._listed:
            values = self.schema.columns.get(name) if self.schema else None
            self._listed[name] = None if values is None else frozenset(values)
        return self._listed[name]

    def feature(self, name: str) -> Feature:
        if name not in self._features:
            feature = self.names.feature(name) or feature_named(name, self.at)
            self.check(feature, (), self.at)
            if self.schema and name not in self.schema.columns:
                hint = did_you_mean(name, self.schema.columns, "give the schema of the table that trained this model")
                raise self.error(f"the schema {self.schema.path} has no column '{name}'", hint)
            if self.outside is None and self._lacks_outside(name, feature):
                raise self.error(
                    f"the table has no value '{OUT}' for '{name}', so it is unclear what an empty position was",
                    "if it was '?', add --outside unknown; if it counted as an unlisted value, --outside other",
                )
            self._features[name] = feature
            beyond_span = feature.side == "word" and feature.can_be_outside
            if self.outside == "unknown" and (beyond_span or self._lacks_outside(name, feature)):
                self._unknown.add(feature)
            if not feature.numeric and (listed := self.listed(name)):
                bare_unknown = self.schema and not self.schema.declared and self.is_unknown(feature)
                self.vocabularies[feature] = self._meant(feature, listed - {OTHER, UNKNOWN if bare_unknown else OTHER})
        return self._features[name]

    def is_unknown(self, feature: Feature) -> bool:
        return feature in self._unknown

    def test(self, name: str, values: Iterable[str]) -> FeatureTest:
        """The column has one of these values of the table."""
        feature, values = self.feature(name), frozenset(values)
        listed = self.listed(name)
        if listed is not None and (strays := values - listed):
            raise self.error(
                f"the schema does not list the value '{min(strays)}' of '{name}'",
                "give the schema of the table that trained this model, and keep both files in UTF-8",
            )
        if feature.numeric:
            return FeatureTest(feature, ValueSet(frozenset(map(self._number, values))))
        meant = self._meant(feature, values - {OTHER})
        self.check(feature, meant, self.at)
        if OTHER not in values:
            return FeatureTest(feature, ValueSet(meant))
        if listed is None:
            self.needed_schema(f"'{OTHER}' of '{name}' means any value that the schema does not list")
            raise self.error(f"the schema does not list the values of '{name}'")
        known = ValueSet(self.vocabularies[feature] - meant)
        return FeatureTest(feature, ~known if self.outside == "other" or OUT in meant else ~known - OUTSIDE)

    def at_most(self, name: str, threshold: float) -> FeatureTest:
        feature = self.feature(name)
        if not feature.numeric:
            raise self.error(
                f"'{name}' is compared with a number, but its values are categories",
                "train on one-hot columns named COLUMN=VALUE, as scikit-learn's DictVectorizer makes them",
            )
        return FeatureTest(feature, ValueSet.at_most(threshold))

    def indicator(self, input_name: str) -> FeatureTest:
        """Where the one-hot feature `COLUMN=VALUE` is 1. A bare yes-or-no column is 1 for `yes`."""
        name, equals, value = input_name.partition("=")
        feature = self.feature(name)
        if not equals and not feature.yes_or_no:
            raise self.error(f"'{name}' is used as a number, but its values are categories", "name it COLUMN=VALUE")
        if value == UNKNOWN and self.is_unknown(feature):
            return FeatureTest(feature, OUTSIDE)
        return self.test(name, [value if equals else YES])

    def is_numeric(self, input_name: str) -> bool:
        return "=" not in input_name and self.feature(input_name).numeric

    def linear_input(self, name: str) -> LinearInput:
        """Return what an input of a linear model stands for, and warn if a grammar can only approximate it."""
        if name not in self._linear_inputs:
            is_numeric = self.is_numeric(name)
            self._linear_inputs[name] = self.feature(name) if is_numeric else self.indicator(name)
            warning = f"a length or size above {MAX_COUNTED} counts as {MAX_COUNTED}"
            if is_numeric and warning not in self.warnings:
                self.warnings.append(warning)
        return self._linear_inputs[name]

    def feature_at_most(self, input_name: str, threshold: float, unknown_passes: bool | None = None) -> FeatureTest:
        """A split of a tree over one-hot and numeric features."""
        if not self.is_numeric(input_name):
            test = self.indicator(input_name)
            return (
                test.negation()
                if 0 <= threshold < 1
                else FeatureTest(test.feature, NOTHING if threshold < 0 else ANYTHING)
            )
        feature, values = self.at_most(input_name, threshold)
        if not self.is_unknown(feature):
            return FeatureTest(feature, values)
        if unknown_passes is None:
            raise self.error(
                f"the model does not say which way an unknown '{input_name}' goes",
                "compile the fitted object from Python, or write the table without --outside unknown",
            )
        return FeatureTest(feature, values | OUTSIDE if unknown_passes else values - OUTSIDE)

    def label_names(self, classes: list[str]) -> dict[str, str]:
        """Each class's label. Classes that are all numbers count through `labels`."""
        numbers = [name.removesuffix(".0") for name in classes]
        if not all(number.isascii() and number.isdigit() for number in numbers):
            return {name: name for name in classes}
        if self.labels is None:
            raise self.error("the model knows its classes only by number", "name them in order with --labels FILE")
        if len(self.labels) <= (last := max(map(int, numbers), default=0)):
            raise self.error(f"the model has {last + 1} classes, but --labels names {len(self.labels)}")
        return {name: self.labels[int(number)] for name, number in zip(classes, numbers, strict=True)}

    def _meant(self, feature: Feature, values: Iterable[str]) -> frozenset[str]:
        renamed = self.names.values.get(feature.attribute, {})
        meant = (new for value in values for new in renamed.get(value, (unescaped(value),)))
        if feature.attribute == "gaz":
            return frozenset("+".join(sorted(value.split("+"))) for value in meant)
        return frozenset(meant)

    def _number(self, value: str) -> str:
        digits = value.removesuffix(".0")
        if value == OUT or digits == "0":
            return OUT
        if not (digits.isascii() and digits.isdigit()):
            raise self.error(f"expected a whole number, not '{value}'")
        return digits

    def _lacks_outside(self, name: str, feature: Feature) -> bool:
        """A numeric column has no list, so the other columns of its position speak for it."""
        if not feature.can_be_outside:
            return False
        bound = ((other, self.names.feature(other)) for other in (self.schema.columns if self.schema else self._listed))
        siblings = [(other, each) for other, each in bound if each and each[1:] == feature[1:] and not each.numeric]
        lists = {other: self._meant(each, listed) for other, each in siblings if (listed := self.listed(other))}
        if self.schema and not self.schema.declared and feature.side != "word":
            # Such a table may never have met a sentence's edge.
            return bool(lists) and all(UNKNOWN in listed and OUT not in listed for listed in lists.values())
        return any(OUT not in listed for other, listed in lists.items() if feature.numeric or other == name)
