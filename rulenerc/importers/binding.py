"""Gives a model's column names and values their meaning, from its schema and the user's map.

A reader passes on the names as the tool wrote them, and gets tests back. If the schema lists NOUN, PROPN, `__other__`
and `__out__` for `upos_before1`, then `test("upos_before1", ["__other__"])` is the test for a token that is neither
NOUN nor PROPN. Each name is checked at its first use, so that an error points at the model's line.
"""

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
from rulenerc.features.schema import Schema, one_hot_schema
from rulenerc.importers.one_hot import standard_name
from rulenerc.models.linear import MAX_COUNTED, LinearInput


@dataclass
class Binding:
    """The context in which one model is read: its schema, the user's options, and the warnings so far.

    A reader keeps `line` at the line that it is reading, so that every error is located. `check` refuses a feature that
    the grammar could not compute. `vocabularies` collects the listed values of each feature that the model uses.
    """

    path: str
    schema: Schema | None = None
    names: ColumnMap = field(default_factory=ColumnMap)
    outside: Outside | None = None
    labels: tuple[str, ...] | None = None
    check: Callable[[Feature, Iterable[str], Location], None] = lambda *_: None
    inexact_ties: bool = False  # whether the user accepts that tied classes may be resolved differently from the tool
    line: int = 0
    warnings: list[str] = field(default_factory=list)
    vocabularies: dict[Feature, frozenset[str]] = field(default_factory=dict)
    _features: dict[str, Feature] = field(default_factory=dict)
    _linear_inputs: dict[str, LinearInput] = field(default_factory=dict)
    _unknown: set[Feature] = field(default_factory=set)
    _listed: dict[str, frozenset[str] | None] = field(default_factory=dict)

    @property
    def at(self) -> Location:
        """Return the location that is being read."""
        return Location(self.path, self.line if self.path else 0)

    def error(self, message: str, hint: str = "", source_line: str = "") -> RulenercError:
        """Return an error located at the current line, for the caller to raise."""
        return error(message, self.at, hint, source_line)

    def truncated(self, symptom: str) -> RulenercError:
        """Return the error for a model that is incomplete."""
        return self.error(f"the model is truncated: {symptom}", "copy or save the tool's whole output again")

    def require_schema(self, reason: str) -> Schema:
        """Return the schema, or raise an error that gives the `reason` why it is needed."""
        if self.schema is None:
            raise self.error(f"the schema is missing: {reason}", "give the training table's header with --schema FILE")
        return self.schema

    def set_default_schema(self, schema: Schema) -> None:
        """Use the schema that the model's own file implies, unless one was given."""
        self.schema = self.schema or schema

    def imply_schema(self, input_names: Iterable[str]) -> None:
        """Use the schema that a model's inputs imply, unless one was given or they leave out a value of each column."""
        spelled = {self.input_name(name): name for name in input_names}
        schema = one_hot_schema(spelled, self.path)
        # `drop_first` drops `no`. DictVectorizer, whose names have an equals sign, drops nothing.
        only_yes = (spelled.get(f"{name}={YES}", "=") for name, values in schema.columns.items() if values == (YES,))
        if all("=" in name for name in only_yes):
            self.set_default_schema(schema)

    def list_values(self, name: str, values: Iterable[str]) -> None:
        """Record a column's full list, where the model has it and the schema does not."""
        if self.listed(name) is None:
            self._listed[name] = frozenset(values)

    def listed(self, name: str) -> frozenset[str] | None:
        """Return all the values of a column, or None if they are not known."""
        if name not in self._listed:
            values = self.schema.columns.get(name) if self.schema else None
            self._listed[name] = None if values is None else frozenset(values)
        return self._listed[name]

    def feature(self, name: str) -> Feature:
        """Return the feature that a column name stands for, or raise an error if there is none."""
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
                special = {OTHER, UNKNOWN} if bare_unknown else {OTHER}
                self.vocabularies[feature] = self._corpus_values(feature, listed - special)
        return self._features[name]

    def is_unknown(self, feature: Feature) -> bool:
        """Return whether an empty position of this feature was an unknown value, `?`, in the table."""
        return feature in self._unknown

    def test(self, name: str, values: Iterable[str]) -> FeatureTest:
        """Return the test that a column has one of these values of the table."""
        feature, values = self.feature(name), frozenset(values)
        listed = self.listed(name)
        if listed is not None and (unlisted := values - listed):
            raise self.error(
                f"the schema does not list the value '{min(unlisted)}' of '{name}'",
                "give the schema of the table that trained this model, and keep both files in UTF-8",
            )
        if feature.numeric:
            return FeatureTest(feature, ValueSet(frozenset(map(self._number, values))))
        corpus_values = self._corpus_values(feature, values - {OTHER})
        self.check(feature, corpus_values, self.at)
        if OTHER not in values:
            return FeatureTest(feature, ValueSet(corpus_values))
        if listed is None:
            self.require_schema(f"'{OTHER}' of '{name}' means any value that the schema does not list")
            raise self.error(f"the schema does not list the values of '{name}'")
        known = ValueSet(self.vocabularies[feature] - corpus_values)
        return FeatureTest(feature, ~known if self.outside == "other" or OUT in corpus_values else ~known - OUTSIDE)

    def at_most(self, name: str, threshold: float) -> FeatureTest:
        """Return the test that a numeric column does not exceed the threshold."""
        feature = self.feature(name)
        if not feature.numeric:
            raise self.error(
                f"'{name}' is compared with a number, but its values are categories",
                "train on one-hot columns, as DictVectorizer, OneHotEncoder and get_dummies make them",
            )
        return FeatureTest(feature, ValueSet.at_most(threshold))

    def input_name(self, name: str) -> str:
        """Return the name of a library's input as `COLUMN=VALUE`, or as a bare column."""
        if name.endswith("_infrequent_sklearn"):
            raise self.error(f"'{name}' does not say which values it joins", "use --min-count of `features` instead")
        return standard_name(name, self.names, self.schema)

    def indicator(self, input_name: str) -> FeatureTest:
        """Return the test that the one-hot input `COLUMN=VALUE` is 1. A bare yes-or-no column is 1 for `yes`."""
        name, equals, value = self.input_name(input_name).partition("=")
        feature = self.feature(name)
        if not equals and not feature.yes_or_no:
            raise self.error(f"'{name}' is used as a number, but its values are categories", "name it COLUMN=VALUE")
        if value == UNKNOWN and self.is_unknown(feature):
            return FeatureTest(feature, OUTSIDE)
        return self.test(name, [value if equals else YES])

    def is_numeric(self, input_name: str) -> bool:
        """Return whether a library's input is a number, rather than one-hot."""
        name = self.input_name(input_name)
        return "=" not in name and self.feature(name).numeric

    def linear_input(self, name: str) -> LinearInput:
        """Return what an input of a linear model stands for, and warn if a grammar can only approximate it."""
        if name not in self._linear_inputs:
            is_numeric = self.is_numeric(name)
            self._linear_inputs[name] = self.feature(self.input_name(name)) if is_numeric else self.indicator(name)
            warning = f"a length or size above {MAX_COUNTED} counts as {MAX_COUNTED}"
            if is_numeric and warning not in self.warnings:
                self.warnings.append(warning)
        return self._linear_inputs[name]

    def input_at_most(self, input_name: str, threshold: float, unknown_passes: bool | None = None) -> FeatureTest:
        """Return the test that a one-hot or numeric input does not exceed the threshold, as a tree's split asks."""
        if not self.is_numeric(input_name):
            test = self.indicator(input_name)
            if 0 <= threshold < 1:
                return test.negation()
            return FeatureTest(test.feature, NOTHING if threshold < 0 else ANYTHING)
        feature, values = self.at_most(self.input_name(input_name), threshold)
        if not self.is_unknown(feature):
            return FeatureTest(feature, values)
        if unknown_passes is None:
            raise self.error(
                f"the model does not say which way an unknown '{input_name}' goes",
                "compile the fitted object from Python, or write the table without --outside unknown",
            )
        return FeatureTest(feature, values | OUTSIDE if unknown_passes else values - OUTSIDE)

    def label_names(self, classes: list[str]) -> dict[str, str]:
        """Map each class to its label. If all classes are numbers, they are indexes into `labels`."""
        numbers = [name.removesuffix(".0") for name in classes]
        if not all(number.isascii() and number.isdigit() for number in numbers):
            return {name: name for name in classes}
        if self.labels is None:
            raise self.error(
                "the model has only numbers for its labels", "list their names in order with --labels FILE"
            )
        if len(self.labels) <= (last := max(map(int, numbers), default=0)):
            raise self.error(f"the model has {last + 1} labels, but --labels lists {len(self.labels)}")
        return {name: self.labels[int(number)] for name, number in zip(classes, numbers, strict=True)}

    def _corpus_values(self, feature: Feature, values: Iterable[str]) -> frozenset[str]:
        """Return the corpus's values that these values of the table stand for."""
        renamed = self.names.values.get(feature.attribute, {})
        corpus_values = (new for value in values for new in renamed.get(value, (unescaped(value),)))
        if feature.attribute == "gaz":
            return frozenset("+".join(sorted(value.split("+"))) for value in corpus_values)
        return frozenset(corpus_values)

    def _number(self, value: str) -> str:
        digits = value.removesuffix(".0")
        if value == OUT or digits == "0":
            return OUT
        if not (digits.isascii() and digits.isdigit()):
            raise self.error(f"expected a whole number, not '{value}'")
        return digits

    def _lacks_outside(self, name: str, feature: Feature) -> bool:
        """Return whether the position can be empty, although the table has no value OUT for it.

        A numeric column has no list of values, so it is judged by the other columns at its position.
        """
        if not feature.can_be_outside:
            return False
        bound = ((other, self.names.feature(other)) for other in (self.schema.columns if self.schema else self._listed))
        siblings = [(other, each) for other, each in bound if each and each[1:] == feature[1:] and not each.numeric]
        lists = {other: self._corpus_values(each, listed) for other, each in siblings if (listed := self.listed(other))}
        if self.schema and not self.schema.declared and feature.side != "word":
            # Such a table may never have met a sentence's edge.
            return bool(lists) and all(UNKNOWN in listed and OUT not in listed for listed in lists.values())
        return any(OUT not in listed for other, listed in lists.items() if feature.numeric or other == name)
