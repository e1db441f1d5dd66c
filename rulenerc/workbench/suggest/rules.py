"""Proposes rules that might fix a result, with an estimate of what each would add to F1.

A template is a rule with a gap for one test, such as `[GAP] < @names.ORG -> LOC`. It knows each place where it could
apply, and the gain of applying it there. Summing those gains by the tested token's value gives the best tests for the
gap. The estimates only rank the rules; the matcher judges them afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
from rulenerc.compiler.program import SourceKind
from rulenerc.corpus import attributes
from rulenerc.corpus.columns import ABSENT, EMPTY, Tokens
from rulenerc.corpus.positions import tokens_at
from rulenerc.corpus.spans import Spans, from_tags
from rulenerc.syntax import tree
from rulenerc.syntax.expressions import print_test
from rulenerc.syntax.literals import quote_if_needed
from rulenerc.workbench.diff import among
from rulenerc.workbench.draft import Draft

_ATTRIBUTES = ("lower", "lemma", "upos", "xpos", "shape", "suffix3", "ending")
_VALUES_PER_PLACE = 2
_MIN_F1 = 0.6  # a young grammar should not trade precision for recall as cheaply as its F1 would allow
_MIN_SHARE_BETTER = 0.7  # of the changes that a rule makes, those that must be for the better
_GAP = "\x00"  # where a template has its test
_PLACES = {
    ("before", 1): f"[{_GAP}] < {{}}",
    ("after", 1): f"{{}} > [{_GAP}]",
    ("word", 1): f"{{}} & [{_GAP}] []*",
    ("word", -1): f"{{}} & []* [{_GAP}]",
}


class Proposal(NamedTuple):
    """A rule that is worth trying, with its estimated gain."""

    gain: float
    body: str  # of a rule: all that follows its colon
    label: str


class _Template(NamedTuple):
    body: str
    label: str
    tested: Ints  # for each place where it would apply, the token that the test reads
    gains: Floats


class _Feature(NamedTuple):
    """The value that each token has for an attribute. Without an attribute, the only value is a lexicon's name."""

    attribute: str
    codes: Ints
    values: list[str]

    def test(self, code: int) -> tree.Test | None:
        value = self.values[code]
        if value in (ABSENT, EMPTY):
            return None
        return tree.Compare(self.attribute, "=", value) if self.attribute else tree.Covered("in", tree.Name(value))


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
    """List the rules that fix at least `min_fixes` places among the `training` tokens, the best and plainest first."""
    features = list(_features(draft, tokens))
    proposed = []
    for body, label, tested, gains in _Templates(tokens, found, gain, draft.result_name()):
        tested, gains = tested[training[tested]], gains[training[tested]]
        if (gains > 0).sum() < min_fixes:
            continue
        for feature in features:
            values, seen = np.unique(feature.codes[tested], return_inverse=True)
            total, better, changed = (np.bincount(seen, weights) for weights in (gains, gains > 0, gains != 0))
            total[(better < min_fixes) | (better < _MIN_SHARE_BETTER * changed)] = 0
            for best in np.argsort(-total, kind="stable")[:_VALUES_PER_PLACE]:
                if total[best] > 0 and (test := feature.test(values[best])):
                    proposed.append(Proposal(float(total[best]), body.replace(_GAP, print_test(test)), label))
    return sorted(proposed, key=lambda proposal: -proposal.gain)


def _features(draft: Draft, tokens: Tokens) -> Iterator[_Feature]:
    run, first_rows = draft.recognizer.run_unchecked(tokens), tokens.row_bounds()[:-1]
    for name, source in draft.program.names:
        if source.kind is SourceKind.LEXICON:
            covered = run.spans(source).cover(tokens.size)
            yield _Feature("", covered.astype(np.int32), [ABSENT, name])
    bundles = tokens.column("feats").factorized()[1]
    present = {item.partition("=")[0] for bundle in bundles for item in bundle.split("|")}
    for name in (*_ATTRIBUTES, *sorted(present & attributes.UD_FEATURES)):
        column = attributes.attribute(tokens, name, draft.recognizer.language)
        yield _Feature(name, *column.at(first_rows).factorized())


class _Templates:
    """All templates for one result: dropping, retyping or resizing an entity, and adding one."""

    def __init__(self, tokens: Tokens, found: Spans, gain: F1Gain, result: str) -> None:
        self._tokens, self._found, self._gain_of, self._result = tokens, found, gain, result
        self._free = ~found.cover(tokens.size)
        self._labels = [label for label in gain.gold.labels if gain.gold.labelled(label).size]

    def _gain(self, start: Ints, end: Ints, label: str) -> Floats:
        return self._gain_of(Spans.plain(start, end, np.zeros_like(start), [label]))

    def __iter__(self) -> Iterator[_Template]:
        for label in self._found.labels:
            entities, name = self._found.labelled(label), f"{self._result}.{quote_if_needed(label)}"
            gain = self._gain(entities.start, entities.end, label)
            if label in self._labels:  # gold says nothing against a label that it never uses
                yield from self._with_one_test(name, "", entities, -gain)
            for other in self._labels:
                if other != label:
                    yield from self._with_one_test(
                        name, other, entities, self._gain(entities.start, entities.end, other) - gain
                    )
            yield from self._resized(name, label, entities, gain)
        for test, runs in self._runs():
            for label in self._labels:
                pattern = f"[{test} and not in {self._result}]+"
                yield from self._with_one_test(pattern, label, runs, self._gain(runs.start, runs.end, label))

    def _with_one_test(self, pattern: str, label: str, spans: Spans, gains: Floats) -> Iterator[_Template]:
        """Yield templates that test a token at either end of the pattern, inside or outside it."""
        for (side, number), frame in _PLACES.items():
            at, inside = tokens_at(self._tokens, spans, side, number)
            body = f"{frame.format(pattern)} -> {quote_if_needed(label) if label else 'skip'}"
            yield _Template(body, label, at[inside], gains[inside])

    def _resized(self, name: str, label: str, entities: Spans, gain: Floats) -> Iterator[_Template]:
        """Yield templates that add or remove a word at either end of an entity, or that join two entities."""
        result, outcome, start, end = self._result, quote_if_needed(label), entities.start, entities.end
        free = f"[{_GAP} and not in {result}]"
        for side, body, bounds in (
            ("before", f"{free} {name} -> {outcome}", (start - 1, end)),
            ("after", f"{name} {free} -> {outcome}", (start, end + 1)),
        ):
            at, inside = tokens_at(self._tokens, entities, side, 1)
            inside &= self._free.take(at, mode="clip")
            yield _Template(body, label, at[inside], (self._gain(*bounds, label) - gain)[inside])
        rest, long = f"[in {name} and not starts {name}]", end - start > 1
        body = f"[{_GAP} and starts {name}] name:{rest}+ -> name: {outcome}"
        yield _Template(body, label, start[long], (self._gain(start + 1, end, label) - gain)[long])
        body = f"name:([starts {name}] {rest}*) [{_GAP} and ends {name} and not starts {name}] -> name: {outcome}"
        yield _Template(body, label, end[long] - 1, (self._gain(start, end - 1, label) - gain)[long])
        if self._found.size:
            following = self._found.at(self._found.start.searchsorted(end).clip(max=self._found.size - 1))
            joined = (following.start == end + 1) & tokens_at(self._tokens, entities, "after", 2)[1]
            gains = self._gain(start, following.end, label) - gain - self._gain_of(following)
            yield _Template(f"{name} {free} {result} -> {outcome}", label, end[joined], gains[joined])

    def _runs(self) -> Iterator[tuple[str, Spans]]:
        """Yield each test for tokens that look like names, with the longest runs of those that are in no entity."""
        forms, tags = self._tokens.first_readings("form"), self._tokens.first_readings("upos")
        for test, marks in (
            ("capitalized", forms.judged("opens with a capital", lambda words: [w[:1].isupper() for w in words])),
            ("upos = PROPN", tags.judged("proper", lambda values: [value == "PROPN" for value in values])),
        ):
            yield test, from_tags(marks * self._free, ["O", "run"], self._tokens.sentences)
