"""Proposes rules that might fix a result, with an estimate of what each would add to F1.

Each kind of fix is a template, such as `[TEST] < @names.ORG -> LOC`, with the places where it could apply and the
gain of applying it there. The search of `learn/rules` fills in its tests. The estimates only rank the rules; the
matcher judges them afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.compiler.program import SourceKind
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.corpus.universal import UD_FEATURES
from rulenerc.features.table import Extractor
from rulenerc.learn.corpus import morphology_of
from rulenerc.learn.rules.search import Conditions, Places, search
from rulenerc.learn.rules.templates import Slot, Template, tested_tokens
from rulenerc.learn.rules.token_tests import ExclusiveTests, TokenTests
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import unbroken
from rulenerc.syntax.printer import breakable_rule
from rulenerc.workbench.diff import among
from rulenerc.workbench.draft import Draft

_ATTRIBUTES = ("lower", "lemma", "upos", "xpos", "shape", "suffix3", "ending")
_MAX_CONDITIONS, _CONDITION_COST = 2, 0.5
_RULES_PER_TEMPLATE = 8
_MIN_F1 = 0.6  # a small grammar should not trade precision for recall as cheaply as its F1 would allow
_MIN_SHARE_BETTER = 0.7  # of the changes that a rule makes, those that must be improvements
_FIRST, _LAST = frozenset({Slot.FIRST}), frozenset({Slot.LAST})


class Proposal(NamedTuple):
    """A rule that is worth trying, with its estimated gain."""

    gain: float
    body: str  # of a rule: all that follows its colon
    label: str


class _Fix(NamedTuple):
    """A template and its outcome, with the spans whose tokens its slots read, and the gain of applying it at each."""

    template: Template
    outcome: tree.Outcome
    spans: Spans
    gains: Floats


class F1Gain:
    """Estimates what spans add to F1. A span adds 1 if it is right, and costs half the F1 for being there at all."""

    def __init__(self, gold: Spans, f1: float) -> None:
        self.gold, self._cost = gold, max(f1, _MIN_F1) / 2

    def __call__(self, spans: Spans) -> Floats:
        """Return the gain of each span."""
        return among(spans, self.gold) - np.float64(self._cost)


def proposals(
    draft: Draft, tokens: Tokens, found: Spans, gain: F1Gain, training: Mask, min_fixes: int
) -> list[Proposal]:
    """List the rules that fix at least `min_fixes` places among the `training` tokens, the best and simplest first."""
    tests = TokenTests.of(_tests(draft, tokens, min_fixes), tokens.size)
    proposed = []
    for template, outcome, spans, gains in _Fixes(tokens, found, gain, draft.result_name()):
        rows = np.flatnonzero(training[spans.start]).astype(np.int32)
        costs = np.full((len(Slot), len(tests.tests)), np.inf)
        costs[list(template.slots)] = _CONDITION_COST
        places = Places(spans.start, tested_tokens(tokens, spans, tests), costs)
        for conditions, net_gain in _covering(tests, places, gains, rows, min_fixes):
            rule = template.rule("fix", outcome, tests.in_slots(conditions))
            body = unbroken(breakable_rule(rule)).partition(": ")[2]
            proposed.append(Proposal(net_gain, body, outcome.label if isinstance(outcome.label, str) else ""))
    return sorted(proposed, key=lambda proposal: -proposal.gain)


def _covering(
    tests: TokenTests, places: Places, gains: Floats, rows: Ints, min_fixes: int
) -> Iterator[tuple[Conditions, float]]:
    """Yield the best reliable conditions with their gain, then the best for the places that those leave, and so on."""

    def is_reliable(conditions: Conditions) -> bool:
        changes = gains[places.passing(tests, conditions, rows)]
        return bool(conditions and (changes > 0).sum() >= max(min_fixes, _MIN_SHARE_BETTER * (changes != 0).sum()))

    for _ in range(_RULES_PER_TEMPLATE):
        found = search(tests, places, gains, rows, _MAX_CONDITIONS)
        if not (best := max(filter(is_reliable, found), key=found.__getitem__, default=None)):
            return
        yield best, found[best]
        rows = np.setdiff1d(rows, places.passing(tests, best, rows), assume_unique=True)


def _tests(draft: Draft, tokens: Tokens, min_count: int) -> Iterator[ExclusiveTests]:
    run = draft.recognizer.run_unchecked(tokens)
    for name, source in draft.program.names:
        if source.kind is SourceKind.LEXICON:
            yield ExclusiveTests.of_test(tree.Covered("in", tree.Name(name)), run.spans(source).cover(tokens.size))
    extractor = Extractor(tokens, draft.recognizer.language)
    for name in (*_ATTRIBUTES, *(name for name in morphology_of(tokens) if name in UD_FEATURES)):
        yield ExclusiveTests.of_attribute(extractor, name, min_count)


class _Fixes:
    """All the ways to change one result: dropping, relabelling or resizing an entity, and adding one."""

    def __init__(self, tokens: Tokens, found: Spans, gain: F1Gain, result: str) -> None:
        self._tokens, self._found, self._gain_of = tokens, found, gain
        self._result = tree.Name(result.removeprefix("@"), layer=True)
        self._free, self._is_free = ~found.cover(tokens.size), tree.Not(tree.Covered("in", self._result))
        self._labels = [label for label in gain.gold.labels if gain.gold.labelled(label).size]

    def _gain(self, start: Ints, end: Ints, label: str) -> Floats:
        return self._gain_of(Spans.plain(start, end, np.zeros_like(start), [label]))

    def __iter__(self) -> Iterator[_Fix]:
        for label in self._found.labels:
            entities, source = self._found.labelled(label), replace(self._result, label=label)
            gain, whole = self._gain(entities.start, entities.end, label), Template.around(source)
            if label in self._labels:  # gold says nothing against a label that it never uses
                yield _Fix(whole, tree.Outcome(tree.Special.SKIP), entities, -gain)
            for other in self._labels:
                if other != label:
                    yield _Fix(whole, tree.Outcome(other), entities, self._gain(*entities[:2], other) - gain)
            yield from self._extended(source, label, entities, gain)
            yield from self._shortened(source, label, entities, gain)
        for test, runs in self._runs():
            template = Template.around(tree.Repeat(tree.Bracket(tree.And((test, self._is_free))), 1, None))
            for label in self._labels:
                yield _Fix(template, tree.Outcome(label), runs, self._gain(runs.start, runs.end, label))

    def _extended(self, source: tree.Name, label: str, entities: Spans, gain: Floats) -> Iterator[_Fix]:
        """Yield the fixes that add a word at either end of an entity, or that join two entities across a word."""
        free, outcome, start, end = tree.Bracket(self._is_free), tree.Outcome(label), entities.start, entities.end
        for side, template, longer in (
            ("before", Template((free, source), _FIRST), entities._replace(start=start - 1)),
            ("after", Template((source, free), _LAST), entities._replace(end=end + 1)),
        ):
            at, exists = tokens_at(self._tokens, entities, side, 1)
            fits = exists & self._free.take(at, mode="clip")
            yield _Fix(template, outcome, longer.at(fits), (self._gain_of(longer) - gain)[fits])
        if self._found.size:
            following = self._found.at(self._found.start.searchsorted(end).clip(max=self._found.size - 1))
            fits = (following.start == end + 1) & tokens_at(self._tokens, entities, "after", 2)[1]
            gains = self._gain(start, following.end, label) - gain - self._gain_of(following)
            between = entities._replace(start=end, end=end + 1).at(fits)
            yield _Fix(Template((source, free, self._result), _FIRST, first_part=1), outcome, between, gains[fits])

    def _shortened(self, source: tree.Name, label: str, entities: Spans, gain: Floats) -> Iterator[_Fix]:
        """Yield the fixes that leave out the first or the last word of an entity."""
        starts, ends, inside = (tree.Covered(relation, source) for relation in ("starts", "ends", "in"))
        first, later = tree.Bracket(starts), tree.Bracket(tree.And((inside, tree.Not(starts))))
        last = tree.Bracket(tree.And((ends, tree.Not(starts))))
        all_but_first = tree.Capture("name", tree.Repeat(later, 1, None))
        all_but_last = tree.Capture("name", tree.Sequence((first, tree.Repeat(later, 0, None))))
        is_long = entities.end - entities.start > 1
        long, gain, outcome = entities.at(is_long), gain[is_long], tree.Outcome(label, "name")
        for template, start, end in (
            (Template((first, all_but_first), _FIRST), long.start + 1, long.end),
            (Template((all_but_last, last), _LAST), long.start, long.end - 1),
        ):
            yield _Fix(template, outcome, long, self._gain(start, end, label) - gain)

    def _runs(self) -> Iterator[tuple[tree.Test, Spans]]:
        """Yield each test for tokens that look like names, with the longest runs of those that are in no entity."""
        forms, tags = self._tokens.first_readings("form"), self._tokens.first_readings("upos")
        capitalized = forms.judged("opens with a capital", lambda words: [word[:1].isupper() for word in words])
        proper = tags.judged("proper", lambda values: [value == "PROPN" for value in values])
        for test, marks in ((tree.Name("capitalized"), capitalized), (tree.Compare("upos", "=", "PROPN"), proper)):
            yield test, from_tags(marks * self._free, ["O", "run"], self._tokens.sentences)
