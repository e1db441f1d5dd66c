"""Writes a model's tests as conditions of the rule language, and names long or repeated sets of values.

A bracket needs a token, so a test that an empty position passes is written as `not` of its opposite. The test
"`upos_before1` is anything but NOUN" becomes `not before(1)[upos = NOUN]`. Values that cannot occur at a node are
counted on whichever side gives the shorter condition.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from rulenerc.features.feature import NONE, OUT, OUTSIDE, YES, Feature, FeatureTest, ValueSet
from rulenerc.models.path_facts import PathFacts
from rulenerc.syntax import tree

_LONG_SET = 12
_REPEATED_SET = 4


class ConditionWriter:
    """Writes conditions in two passes, because a set's name depends on how often it is used.

    Write every condition once to count the sets, call `name_sets`, and write them all again.
    """

    def __init__(self, vocabularies: Mapping[Feature, Iterable[str]], taken: Iterable[str]) -> None:
        self._vocabularies = {feature: frozenset(values) - {OUT} for feature, values in vocabularies.items()}
        self._taken = set(taken)
        self._uses: Counter[frozenset[str]] = Counter()
        self._name_stems: dict[frozenset[str], str] = {}
        self._names: dict[frozenset[str], str] = {}

    def name_sets(self) -> list[tree.Let]:
        """Name the long and the repeated sets seen so far, and return their `let` declarations."""
        numbers: Counter[str] = Counter()
        for values, uses in self._uses.items():
            if len(values) >= _LONG_SET or (len(values) >= _REPEATED_SET and uses > 1):
                stem = name = self._name_stems[values]
                while name in self._taken or (name == stem and not stem.startswith("known_")):
                    numbers[stem] += 1
                    name = f"{stem}_{numbers[stem]}"
                self._taken.add(name)
                self._names[values] = name
        return [tree.Let(name, _value_set(values)) for values, name in self._names.items()]

    def condition(self, tests: tuple[FeatureTest, ...], facts: PathFacts) -> tree.Test:
        """Return the condition that all the tests hold, at a node where the `facts` are known."""
        parts: list[tree.Test] = []
        for test in tests:
            part = self._condition(test, facts.possible(test.feature))
            facts = facts.given(test) if len(tests) > 1 else facts
            parts.append(part)
        return _joined(tree.And, parts)

    def _condition(self, test: FeatureTest, possible: ValueSet) -> tree.Test:
        feature = test.feature
        passing, failing = possible & test.values, possible - test.values
        if feature.side == "previous":
            return _previous(feature.number, passing, failing)
        if feature.position is None:
            return self._of_span(feature, passing, failing)
        if OUT not in passing:
            return tree.At(feature.position, self._bracket(feature, passing, failing - OUTSIDE))
        passing -= OUTSIDE
        if passing and not (feature.numeric or feature.yes_or_no) and _shorter_negated(failing, passing):
            empty = tree.Not(tree.At(feature.position, tree.Bracket()))  # clearer than a double negation
            return tree.Or((empty, tree.At(feature.position, self._bracket(feature, passing, failing))))
        return tree.Not(tree.At(feature.position, self._bracket(feature, failing, passing)))

    def _of_span(self, feature: Feature, passing: ValueSet, failing: ValueSet) -> tree.Test:
        holds = feature.condition or (feature.source and tree.SpanIn(feature.source))
        if holds:
            return holds if YES in passing else tree.Not(holds)
        return _about_span(self._compare(feature, passing, failing))

    def _bracket(self, feature: Feature, passing: ValueSet, failing: ValueSet) -> tree.Bracket:
        if not failing:
            return tree.Bracket()
        if feature.yes_or_no:
            holds = tree.Covered("in", feature.source) if feature.source else tree.Name(feature.attribute)
            return tree.Bracket(holds if YES in passing else tree.Not(holds))
        return tree.Bracket(self._compare(feature, passing, failing))

    def _compare(self, feature: Feature, passing: ValueSet, failing: ValueSet) -> tree.Test:
        if feature.numeric:
            return _ranges(feature.attribute, passing, failing)
        negated = _shorter_negated(passing, failing)
        listed = (failing if negated else passing).listed
        vocabulary = self._vocabularies.get(feature, frozenset())
        if len(listed) < 2 * _LONG_SET or not listed <= vocabulary:
            return self._membership(feature, listed, negated)
        # Nearly all of the schema's values are shortest to write as the whole vocabulary less the exceptions.
        exceptions = frozenset(value for value in vocabulary if value in (passing if negated else failing))
        if 2 * len(exceptions) > len(listed):
            return self._membership(feature, listed, negated)
        parts = [self._membership(feature, vocabulary, negated, "known_")]
        if exceptions:
            parts.append(self._membership(feature, exceptions, not negated))
        return _joined(tree.Or if negated else tree.And, parts)

    def _membership(self, feature: Feature, values: frozenset[str], negated: bool, prefix: str = "") -> tree.Test:
        if len(values) == 1:
            return tree.Compare(feature.attribute, "!=" if negated else "=", _value_set(values).values[0])
        self._uses[values] += 1
        self._name_stems.setdefault(values, prefix + "".join(filter(str.isalnum, feature.attribute.lower())))
        operand = tree.Name(self._names[values]) if values in self._names else _value_set(values)
        return tree.Compare(feature.attribute, "not in" if negated else "in", operand)


def row_key(value: str) -> tree.Value:
    """Return a table's value as a grammar writes it, where NONE and OUT are keywords."""
    return {NONE: tree.Special.NONE, OUT: tree.Special.OUTSIDE}.get(value, value)


def _value_set(values: frozenset[str]) -> tree.ValueSet:
    return tree.ValueSet(tuple(map(row_key, sorted(values, key=lambda value: (value != NONE, value)))))


def _shorter_negated(passing: ValueSet, failing: ValueSet) -> bool:
    return passing.negated or (not failing.negated and len(failing.listed) < len(passing.listed))


def _joined(join: type[tree.And | tree.Or], parts: list[tree.Test]) -> tree.Test:
    return parts[0] if len(parts) == 1 else join(tuple(parts))


def _previous(distance: int, passing: ValueSet, failing: ValueSet) -> tree.Test:
    """Write a test of an earlier tag. The tags must be listed, and `previous` fails before the sentence's start."""
    negated = OUT in passing or passing.negated
    test = tree.Previous(distance, tuple(sorted((failing if negated else passing).listed - {OUT})))
    return tree.Not(test) if negated else test


def _about_span(test: tree.Test) -> tree.Test:
    if isinstance(test, tree.And | tree.Or):
        return type(test)(tuple(map(_about_span, test.parts)))
    assert isinstance(test, tree.Compare)
    return tree.SpanCompare(test)


def _ranges(attribute: str, passing: ValueSet, failing: ValueSet) -> tree.Test:
    """Write a set of numbers as comparisons, one range for each run of passing numbers."""
    beyond = max(map(int, (passing.listed | failing.listed) - {OUT}), default=0) + 1
    numbers = [number for number in range(1, beyond + 1) if str(number) in passing or str(number) in failing]
    ranges = []
    for passes, group in groupby(numbers, lambda number: str(number) in passing):
        run = list(group)
        bounds: list[tree.Test] = []
        if run[0] != numbers[0]:
            bounds.append(tree.Compare(attribute, ">", float(run[0] - 1)))
        if run[-1] != numbers[-1]:
            bounds.append(tree.Compare(attribute, "<=", float(run[-1])))
        if passes:
            ranges.append(_joined(tree.And, bounds or [tree.Compare(attribute, ">", 0.0)]))
    return _joined(tree.Or, ranges or [tree.Compare(attribute, "<=", 0.0)])
