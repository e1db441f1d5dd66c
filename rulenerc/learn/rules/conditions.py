"""Chooses the tests that a learned rule may make, and where: only what a linguist would accept as evidence.

A list of titles may be tested before a name, and not in it. And a test may speak only for a label that it favours
among the corpus's names, so that no rule reads "a place followed by a comma is a person" because it happens to pay.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Mask
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.features.table import Extractor
from rulenerc.learn.corpus import has_column, morphology_of
from rulenerc.learn.grammar_builder import GrammarBuilder
from rulenerc.learn.lexicons.sources import FeatureSources
from rulenerc.learn.rules.search import Places, sum_gains
from rulenerc.learn.rules.shapes import Shapes
from rulenerc.learn.rules.templates import CONTEXT_SLOTS, Slot, slot_of
from rulenerc.learn.rules.token_tests import ExclusiveTests, TokenTests
from rulenerc.syntax import tree

_INSIDE, _BESIDE = frozenset({Slot.FIRST, Slot.LAST}), frozenset({Slot.BEFORE, Slot.AFTER})
# What a test must gain, in entities, to be worth its place in a rule. One value of many fits by chance more easily.
_TEST_COST, _VALUE_COST, _DISTANCE_COST, _RUN_END_COST = 0.5, 1.5, 1.0, 0.1
_FUNCTION_WORD_SHARE, _MIN_VALUE_COUNT = 1 / 1500, 20  # rarer words belong in lists
_PRIOR_WEIGHT = 2


class AllowedTests(NamedTuple):
    """The tests, with the cost of each in each slot, which is infinite where it may not stand."""

    tests: TokenTests
    costs: Floats


def allowed_tests(builder: GrammarBuilder, sources: FeatureSources, shapes: Shapes) -> AllowedTests:
    """Evaluate every test that a rule may make on the corpus."""
    planned = list(_single_tests(sources, shapes))
    conditions = [tree.At(tree.Position("word", 1), tree.Bracket(test)) for test, _ in planned]
    masks = builder.evaluate_conditions(conditions, Spans.each_token(builder.tokens.size))
    columns = [
        (ExclusiveTests.of_test(test, mask), slots, _TEST_COST)
        for (test, slots), mask in zip(planned, masks, strict=True)
    ]
    columns += [
        (column, _INSIDE, _TEST_COST) for column in _negations(builder, [column for column, _, _ in columns], shapes)
    ]
    columns += [(column, slots, _VALUE_COST) for column, slots in _value_tests(builder)]
    tests = TokenTests.of((column for column, _, _ in columns), builder.tokens.size)
    by_slot = [[cost if slot in slots else np.inf for slot in Slot] for _, slots, cost in columns]
    costs = np.repeat(by_slot, [len(column.tests) for column, _, _ in columns], axis=0).T.copy()
    costs[[Slot.SECOND_BEFORE, Slot.SECOND_AFTER]] += _DISTANCE_COST
    costs[Slot.AFTER, tests.tests.index(tree.Not(shapes.word))] = _RUN_END_COST
    return AllowedTests(tests, costs)


def _single_tests(sources: FeatureSources, shapes: Shapes) -> Iterator[tuple[tree.Test, Iterable[Slot]]]:
    """Yield each test that holds or does not, with the slots that it suits."""
    for name in ("capitalized", "seen_lower", "allcaps"):
        yield from ((test, _INSIDE) for test in (tree.Name(name), tree.Not(tree.Name(name))))
    yield from (
        (test, [Slot.FIRST]) for test in (tree.Name("initial"), tree.Not(tree.Name("initial")), tree.Name("headline"))
    )
    yield from ((test, _BESIDE) for test in (shapes.word, tree.Not(shapes.word)))
    inner = (
        *sources.lists,
        *sources.words,
        *sources.endings,
        *sources.layers,
        *sources.intermediate_layers,
        *sources.memories,
    )
    for source in inner:
        # A neighbouring name of a known type is evidence too, as in a list of places.
        is_neighbour = source.label and (source in sources.layers or source in sources.words)
        yield tree.Covered("in", source), _INSIDE | CONTEXT_SLOTS if is_neighbour else _INSIDE
    yield from ((test, _INSIDE | _BESIDE) for test in sources.classes)
    yield from ((tree.Covered("in", source), [slot_of(position)]) for position, source in sources.contexts)
    yield from ((tree.Covered("in", source), [Slot.FIRST]) for source in (*sources.first_words, *shapes.opening))
    yield from ((tree.Covered("in", source), [Slot.LAST]) for source in (*sources.last_words, *shapes.closing))


def _negations(builder: GrammarBuilder, columns: Iterable[ExclusiveTests], shapes: Shapes) -> Iterator[ExclusiveTests]:
    """Yield `not in LIST` for each list without types whose words, where they look like names, are mostly not."""
    in_name = builder.tokens.entities().cover(builder.tokens.size)
    for (test,), codes in columns:
        if isinstance(test, tree.Covered) and not test.source.label:
            listed = in_name[(codes == 0) & shapes.is_word]
            if 2 * listed.sum() < len(listed):
                yield ExclusiveTests.of_test(tree.Not(test), codes < 0)


def _value_tests(builder: GrammarBuilder) -> Iterator[tuple[ExclusiveTests, Iterable[Slot]]]:
    """Yield the tests for the common values of each attribute, with the slots that they suit."""
    tokens, extractor = builder.tokens, Extractor(builder.tokens, builder.language)
    yield (
        ExclusiveTests.of_attribute(extractor, "lower", max(_MIN_VALUE_COUNT, int(_FUNCTION_WORD_SHARE * tokens.size))),
        CONTEXT_SLOTS,
    )
    slots_by_attribute = {"shape": _INSIDE, "ending": _INSIDE, "quote": _BESIDE}
    if has_column(tokens, "upos"):
        slots_by_attribute["upos"] = _INSIDE | CONTEXT_SLOTS
    slots_by_attribute |= {name: _INSIDE | _BESIDE for name in morphology_of(tokens) if name in UD_FEATURES}
    for name, slots in slots_by_attribute.items():
        yield ExclusiveTests.of_attribute(extractor, name, _MIN_VALUE_COUNT), slots


def speaks_against(tests: TokenTests, places: Places, is_right: Mask, counted: Mask) -> Mask:
    """Flag the conditions under which an outcome is right less often than among all the `counted` places.

    Negations are never flagged, since they mostly decide a name's bounds and not its label.
    """
    rows = np.flatnonzero(counted).astype(np.int32)
    separate = places._replace(start=np.arange(len(places.start), dtype=np.int32))
    right, wrong = sum_gains(tests, separate, np.where(is_right, 1.0, -1.0), rows)
    share = is_right[rows].mean() if len(rows) else 0.0
    is_less = (right + _PRIOR_WEIGHT * share) / (right + wrong + _PRIOR_WEIGHT) < share - 1e-9
    flags: Mask = is_less.reshape(places.costs.shape) & [not isinstance(test, tree.Not) for test in tests.tests]
    return flags
