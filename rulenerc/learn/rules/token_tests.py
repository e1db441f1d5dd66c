"""A table of the tests that a rule could make on a token, with the tokens that pass each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.columns import EMPTY
from rulenerc.features.feature import NONE, OTHER, OUT, Feature
from rulenerc.features.table import Extractor
from rulenerc.syntax import tree


class ExclusiveTests(NamedTuple):
    """Tests of which no token passes two. `codes` has the one that each token passes, or -1."""

    tests: Sequence[tree.Test]
    codes: Ints

    @staticmethod
    def of_test(test: tree.Test, passes: Mask) -> ExclusiveTests:
        """Return a single test, given the tokens that pass it."""
        return ExclusiveTests([test], passes.astype(np.int32) - 1)

    @staticmethod
    def of_attribute(extractor: Extractor, attribute: str, min_count: int) -> ExclusiveTests:
        """Return a test such as `upos = NOUN` for each value that at least `min_count` tokens have."""
        feature = Feature(attribute, "word", 1)
        column = extractor.table([feature])[feature]
        is_tested = np.array(column.counts()) >= min_count
        is_tested &= [value not in (NONE, OTHER, OUT, EMPTY) for value in column.values]
        tests = [tree.Compare(attribute, "=", column.values[code]) for code in np.flatnonzero(is_tested).tolist()]
        numbers = np.where(is_tested, is_tested.cumsum() - 1, -1).astype(np.int32)
        return ExclusiveTests(tests, numbers.take(column.codes))


class TokenTests(NamedTuple):
    """Numbered tests, with the numbers of those that token t passes in `passed[offsets[t]:offsets[t + 1]]`.

    One more token follows those of the corpus, and stands for any place beyond the edge of a sentence. It passes
    only the negations, as the context `not [capitalized] <` holds where there is no token.
    """

    tests: Sequence[tree.Test]
    offsets: Ints
    passed: Ints

    @staticmethod
    def of(columns: Iterable[ExclusiveTests], size: int) -> TokenTests:
        """Number the tests of all the columns, which describe `size` tokens."""
        tests: list[tree.Test] = []
        passing: list[tuple[Ints, Ints]] = []
        offsets = np.zeros(size + 2, np.int32)
        for column in columns:
            is_negation = len(column.tests) == 1 and isinstance(column.tests[0], tree.Not)
            codes = np.append(column.codes, np.int32(0 if is_negation else -1))
            tokens = np.flatnonzero(codes >= 0).astype(np.int32)
            passing.append((tokens, codes[tokens] + np.int32(len(tests))))
            offsets[tokens + 1] += 1
            tests += column.tests
        np.cumsum(offsets, out=offsets)
        passed, next_free = np.empty(offsets[-1], np.int32), offsets.copy()
        for tokens, numbers in passing:
            passed[next_free[tokens]] = numbers
            next_free[tokens] += 1
        return TokenTests(tests, offsets, passed)

    @property
    def outside(self) -> int:
        """The number of the token that stands beyond a sentence's edge."""
        return len(self.offsets) - 2

    def in_slots(self, conditions: Iterable[tuple[int, int]]) -> list[tuple[int, tree.Test]]:
        """Return pairs of a slot and a test, given those of a slot and a test's number."""
        return [(slot, self.tests[number]) for slot, number in conditions]
