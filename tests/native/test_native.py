"""Primitives against their Python bodies, and the short cuts for many words against the plain way."""

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.compiler.program import Attribute, RegexProbe
from rulenerc.corpus.ordering import ordered
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import NOWHERE
from rulenerc.engine.encode.value_tests import judge_for
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import kernel
from rulenerc.native.primitives import (
    add_eight,
    bit_count,
    bytes_within,
    copy,
    eight_bytes,
    fields_within,
    lowest_bit,
    prefetch,
)

LONGS = st.integers(-(2**63), 2**63 - 1)
TEXTS = st.lists(st.text("aİΣ\0é😀\ud800", max_size=4), min_size=1, max_size=5)


def use_each(data: "Bytes", words: "Longs", sums: "Floats", low: "int", high: "int", out: "Longs") -> "int":  # noqa: F821
    out[0], out[1], out[2] = lowest_bit(words[0]), bit_count(words[0]), eight_bytes(data, 3)
    out[3], out[4] = bytes_within(data, 1, low, high), fields_within(words, 1, out[5], out[6], out[7])
    return add_eight(sums, 1, sums, 9) + prefetch(words, 2) + copy(data, 0, low % 9, data, 20)


COMPILED = kernel(use_each)


@given(
    st.integers(0, 2**32),
    st.lists(st.integers(0, 255), min_size=2, max_size=2),
    st.lists(LONGS, min_size=4, max_size=4),
)
def test_primitives_do_what_their_bodies_say(seed, bounds, numbers):
    outcomes = []
    for function, first in ((use_each, object), (COMPILED, np.int64)):
        random = np.random.default_rng(seed)
        data, sums = random.integers(0, 256, 65, np.uint8), random.random(17)
        words = np.array([numbers[0], *random.integers(-(2**63), 2**63, 64).tolist()], first)
        out = np.array([0] * 5 + numbers[1:], first)
        outcomes.append([function(data, words, sums, *sorted(bounds), out), out.tolist(), data.tolist(), sums.tolist()])
    assert outcomes[0] == outcomes[1]


@given(TEXTS, st.sampled_from([1, 70]), st.integers(0, 5))
def test_words_are_cut_and_changed_one_by_one(texts, times, size):
    texts = texts * times
    words = Words(Ranges.of_texts(texts))
    assert (list(words), words.lengths().tolist()) == (texts, list(map(len, texts)))
    assert list(Words(words.mapped(str.lower).ranges)) == list(map(str.lower, texts))
    assert list(Words(words.cut(size)[0])) == [text[:size] for text in texts]
    assert list(Words(words.cut(size, from_end=True)[1])) == [text[max(0, len(text) - size) :] for text in texts]


def test_a_large_table_numbers_strings_in_order_and_finds_no_others():
    table, texts = Interner(), [str(number * 7919 % 50_000) for number in range(100_000)]
    assert table.intern(Ranges.of_texts(texts)).tolist() == [*range(50_000)] * 2
    assert table.codes(Ranges.of_texts(["7919", "x", ""])).tolist() == [1, -1, -1]
    assert len(table) == 50_000


@pytest.mark.parametrize("size", [0, 1, 20, 2000])
def test_rows_are_ordered_however_far_they_are_from_it(size):
    first, second, tiebreak = np.random.default_rng(size).integers(-4, 4, (3, size))
    expected = sorted(range(size), key=lambda row: (first[row], second[row], tiebreak[row]))
    assert ordered(first, second, tiebreak=tiebreak).tolist() == expected
    firsts = {(first[row], second[row]): row for row in reversed(expected)}
    assert ordered(first, second, distinct=True, tiebreak=tiebreak).tolist() == [firsts[key] for key in sorted(firsts)]


PIECES = r"a b ab? (a|ab) (b)\1 a*+ (?>a|ab) (?<!a) (?=b) (?!b) \b [ab]{2} a{e<=1} \p{Ll} $ ^ .*? ß \X |".split()  # noqa: SIM905


@given(st.sampled_from([".*", ".+", ".*?", ".*+"]), st.lists(st.sampled_from(PIECES), max_size=4), st.booleans())
def test_a_regex_for_endings_matches_as_written(start, pieces, ignore_case):
    source, texts = start + "".join(pieces), "a b ab ba aab abb bab abab Aß ass a-b".split()  # noqa: SIM905
    judged = judge_for(RegexProbe(Attribute("form"), source, ignore_case, NOWHERE))(Words(texts))
    assert judged == [bool(regex.fullmatch(source, text, regex.IGNORECASE * ignore_case)) for text in texts]
