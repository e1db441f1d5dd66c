"""Reads Weka's JRip and PART, which are lists of rules in which the first that matches decides."""

from __future__ import annotations

import numpy as np

from rulenerc.features.feature import FeatureTest
from rulenerc.importers.binding import Binding
from rulenerc.importers.models.printed_trees import NUMBER, bind, parse_comparison
from rulenerc.importers.models.recount import TrainingTable, labels_of, meets_unknowns
from rulenerc.importers.models.rule_sets import on_known_values
from rulenerc.importers.models.weka.printout import Printout
from rulenerc.importers.models.weka.trees import ROUNDING
from rulenerc.models.model import Branch, Leaf, Model, Split

JRIP, PART = "JRIP rules:", "PART decision list"
_RULE_COUNT = r"Number\sof\sRules\s*:\s*(\d+)"
_COUNTS = rf"\((?P<cases>{NUMBER})(?:/(?P<errors>{NUMBER}))?\)"
_JRIP_RULE = rf"(?:\((?P<tests>.+)\) )?=> [^=]+=(?P<label>.+) {_COUNTS}"
_PART_ENDING = rf"(?P<test>.*): (?P<label>(?:(?!: ).)+?) {_COUNTS}"

_Rule = tuple[tuple[FeatureTest, ...], Leaf]


def read_jrip(printout: Printout) -> Model:
    """Read JRip's rules, after their heading."""
    binding, rules = printout.binding, []
    while not (stated_count := printout.take_if(_RULE_COUNT)):
        found = printout.expect(_JRIP_RULE, "a rule like '(COLUMN = VALUE) => label=LABEL (12.0/1.0)'")
        tests = (_test(text, binding) for text in (found["tests"].split(") and (") if found["tests"] else ()))
        leaf = Leaf(found["label"], float(found["cases"]), float(found["errors"] or 0))
        rules.append((tuple(on_known_values(test, binding) for test in tests), leaf))
    _check_complete(rules, int(stated_count[1]), binding)
    if any(2 * leaf.errors >= (leaf.cases or 0) for _, leaf in rules):
        rules = _with_most_frequent_classes(rules, binding)
    return _model(rules, binding, "JRip")


def read_part(printout: Printout) -> Model:
    """Read PART's rules, after their heading."""
    binding = printout.binding
    rules: list[_Rule] = []
    while not (stated_count := printout.take_if(_RULE_COUNT)):
        tests = []
        while found := printout.take_if(r"(.+) AND"):
            tests.append(_test(found[1], binding))
        found = printout.expect(_PART_ENDING, "a rule that ends like 'COLUMN = VALUE: LABEL (12.0/1.0)'")
        if found["test"]:
            tests.append(_test(found["test"], binding))
        rules.append((tuple(tests), Leaf(found["label"], float(found["cases"]), float(found["errors"] or 0))))
    _check_complete(rules, int(stated_count[1]), binding)
    model = _model(rules, binding, "PART")
    if meets_unknowns(model.root, [leaf for _, leaf in rules], binding):
        raise binding.error(
            "PART shares an unknown value among its rules, by proportions that it does not print",
            "train on a table written with --outside out",
        )
    return model


def _test(text: str, binding: Binding) -> FeatureTest:
    return bind(parse_comparison(binding.line, text, binding), binding)


def _check_complete(rules: list[_Rule], stated_count: int, binding: Binding) -> None:
    if len(rules) != stated_count:
        raise binding.truncated(f"it has {len(rules)} of its {stated_count} rules")
    if not rules or rules[-1][0]:
        raise binding.truncated("the last rule, which has no condition, is missing")


def _model(rules: list[_Rule], binding: Binding, name: str) -> Model:
    branches = tuple(Branch(tests, leaf) for tests, leaf in rules[:-1])
    root = Split(branches, rules[-1][1]) if branches else rules[-1][1]
    labels = labels_of([leaf for _, leaf in rules], binding)
    return Model(labels, root, description=f"Weka {name} list of {len(rules):,} rules")


def _with_most_frequent_classes(rules: list[_Rule], binding: Binding) -> list[_Rule]:
    """Give each rule the most frequent class among its training rows, which JRip predicts whatever it prints."""
    reason = "a rule of JRip is wrong on half of its cases or more, and may predict a different label than it prints"
    table = TrainingTable(binding, labels_of([leaf for _, leaf in rules], binding), reason)
    remaining, corrected = table.sample, []
    for tests, leaf in rules:
        taken = np.ones(len(remaining.rows), np.bool_)
        for test in tests:
            taken &= table.passes(test, remaining.rows)
        counts, remaining = table.counts(remaining.at(taken)), remaining.at(~taken)
        cases = float(counts.sum())
        table.confirm(cases, leaf.cases or 0, ROUNDING)
        corrected.append((tests, Leaf(table.labels[int(counts.argmax())], cases, cases - float(counts.max()))))
    return corrected
