"""Rules that might mend a result, from a few templates, with an estimate of what each would add to F1.

The estimates only rank the rules; the matcher judges them afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Ints, Mask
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
_LEAST_F1 = 0.6  # a young grammar should not trade precision for recall as cheaply as its F1 would allow
_LEAST_SHARE = 0.7  # of the changes that a rule makes, those that must be for the better
TEST = "\x00"  # where a template has its test
_PLACES = {
    ("before", 1): f"[{TEST}] < {{}}",
    ("after", 1): f"{{}} > [{TEST}]",
    ("word", 1): f"{{}} & [{TEST}] []*",
    ("word", -1): f"{{}} & []* [{TEST}]",
}


class Proposal(NamedTuple):
    gain: float
    body: str  # of a rule: all that follows its colon
    label: str


class _Template(NamedTuple):
    body: str
    label: str
    tested: Ints  # for each place where it would apply, the token that the test reads
    gains: Floats


class _Feature(NamedTuple):
    """A value for each token. Without an attribute, the one value is a lexicon's name."""

    attribute: str
    codes: Ints
    values: list[str]

    def test(self, code: int) -> tree.Test | None:
        value = self.values[code]
        if value in (ABSENT, EMPTY):
            return None
        return tree.Compare(self.attribute, "=", value) if self.attribute else tree.Covered("in", tree.Name(value))


class Worth:
    """What a span adds to F1, to a first approximation: 1 if it is right, less half the F1 for being there at all."""

    def __init__(self, gold: Spans, f1: float) -> None:
        self.gold, self._cost = gold, max(f1, _LEAST_F1) / 2

    def __call__(self, spans: Spans) -> Floats:
        return among(spans, self.gold) - np.float64(self._cost)


def proposals(draft: Draft, tokens: Tokens, found: Spans, worth: Worth, mined: Mask, least: int) -> list[Proposal]:
    """Those that mend at least that many of the `mined` places; the best first, and of equals the plainest."""
    features = list(_features(draft, tokens))
    proposed = []
    for body, label, tested, gains in _Templates(tokens, found, worth, draft.result_name()):
        tested, gains = tested[mined[tested]], gains[mined[tested]]
        for feature in features if (gains > 0).sum() >= least else ():
            values, seen = np.unique(feature.codes[tested], return_inverse=True)
            total, better, changed = (np.bincount(seen, weights) for weights in (gains, gains > 0, gains != 0))
            total[(better < least) | (better < _LEAST_SHARE * changed)] = 0
            for best in np.argsort(-total, kind="stable")[:_VALUES_PER_PLACE]:
                if total[best] > 0 and (test := feature.test(values[best])):
                    proposed.append(Proposal(float(total[best]), body.replace(TEST, print_test(test)), label))
    return sorted(proposed, key=lambda proposal: -proposal.gain)


def _features(draft: Draft, tokens: Tokens) -> Iterator[_Feature]:
    run, first_rows = draft.recognizer.run_unchecked(tokens), tokens.row_bounds()[:-1]
    for name, source in draft.program.names:
        if source.kind == "lexicon":
            covered = run.spans(source).cover(tokens.size)
            yield _Feature("", covered.astype(np.int32), [ABSENT, name])
    bundles = tokens.column("feats").factorized()[1]
    present = {item.partition("=")[0] for bundle in bundles for item in bundle.split("|")}
    for name in (*_ATTRIBUTES, *sorted(present & attributes.UD_FEATURES)):
        column = attributes.attribute(tokens, name, draft.recognizer.language)
        yield _Feature(name, *column.at(first_rows).factorized())


class _Templates:
    def __init__(self, tokens: Tokens, found: Spans, worth: Worth, result: str) -> None:
        self._tokens, self._found, self._worth_of, self._result = tokens, found, worth, result
        self._free = ~found.cover(tokens.size)
        self._labels = [label for label in worth.gold.labels if worth.gold.labelled(label).size]

    def _worth(self, start: Ints, end: Ints, label: str) -> Floats:
        return self._worth_of(Spans.plain(start, end, np.zeros_like(start), [label]))

    def __iter__(self) -> Iterator[_Template]:
        for label in self._found.labels:
            own, name = self._found.labelled(label), f"{self._result}.{quote_if_needed(label)}"
            worth = self._worth(own.start, own.end, label)
            if label in self._labels:  # gold says nothing against a label that it never uses
                yield from self._anywhere(name, "", own, -worth)
            for other in self._labels:
                if other != label:
                    yield from self._anywhere(name, other, own, self._worth(own.start, own.end, other) - worth)
            yield from self._resized(name, label, own, worth)
        for test, runs in self._runs():
            for label in self._labels:
                pattern = f"[{test} and not in {self._result}]+"
                yield from self._anywhere(pattern, label, runs, self._worth(runs.start, runs.end, label))

    def _anywhere(self, pattern: str, label: str, spans: Spans, gains: Floats) -> Iterator[_Template]:
        """With a test on a token at either end, inside or out."""
        for (side, number), frame in _PLACES.items():
            at, inside = tokens_at(self._tokens, spans, side, number)
            body = f"{frame.format(pattern)} -> {quote_if_needed(label) if label else 'skip'}"
            yield _Template(body, label, at[inside], gains[inside])

    def _resized(self, name: str, label: str, own: Spans, worth: Floats) -> Iterator[_Template]:
        result, outcome, (start, end) = self._result, quote_if_needed(label), own[:2]
        free = f"[{TEST} and not in {result}]"
        for side, body, bounds in (
            ("before", f"{free} {name} -> {outcome}", (start - 1, end)),
            ("after", f"{name} {free} -> {outcome}", (start, end + 1)),
        ):
            at, inside = tokens_at(self._tokens, own, side, 1)
            inside &= self._free.take(at, mode="clip")
            yield _Template(body, label, at[inside], (self._worth(*bounds, label) - worth)[inside])
        rest, long = f"[in {name} and not starts {name}]", end - start > 1
        body = f"[{TEST} and starts {name}] name:{rest}+ -> name: {outcome}"
        yield _Template(body, label, start[long], (self._worth(start + 1, end, label) - worth)[long])
        body = f"name:([starts {name}] {rest}*) [{TEST} and ends {name} and not starts {name}] -> name: {outcome}"
        yield _Template(body, label, end[long] - 1, (self._worth(start, end - 1, label) - worth)[long])
        if self._found.size:
            following = self._found.at(self._found.start.searchsorted(end).clip(max=self._found.size - 1))
            joined = (following.start == end + 1) & tokens_at(self._tokens, own, "after", 2)[1]
            gains = self._worth(start, following.end, label) - worth - self._worth_of(following)
            yield _Template(f"{name} {free} {result} -> {outcome}", label, end[joined], gains[joined])

    def _runs(self) -> Iterator[tuple[str, Spans]]:
        """The longest stretches of tokens that look like names and that the result leaves free."""
        forms, tags = self._tokens.first_readings("form"), self._tokens.first_readings("upos")
        for test, marks in (
            ("capitalized", forms.judged("opens with a capital", lambda words: [w[:1].isupper() for w in words])),
            ("upos = PROPN", tags.judged("proper", lambda values: [value == "PROPN" for value in values])),
        ):
            yield test, from_tags(marks * self._free, ["O", "run"], self._tokens.sentences)
