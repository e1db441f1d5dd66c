"""Kernels that read Unicode's properties agree with Python's string methods."""

from itertools import groupby
from unicodedata import decomposition, normalize

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.corpus import characters
from rulenerc.corpus.vocabulary import Vocabulary, repeated_rows
from rulenerc.corpus.words import FEW, Words
from rulenerc.native.interner import Ranges

# Among them are a title-case letter, a capital that is no letter, and numbers that are not digits.
WORDS = st.lists(st.text("aZǅⒶª9²½ -'\0я北😀\N{COMBINING ACUTE ACCENT}", max_size=6), min_size=1, max_size=5)


def shape_of(character):
    return "X" if character.isupper() else "x" if character.isalpha() else "9" if character.isdigit() else character


@given(WORDS)
def test_a_word_has_the_flags_of_its_string_methods(words):
    for word, flags in zip(words, Words(words).flags().tolist(), strict=True):
        assert bool(flags & characters.STARTS_UPPER) == word[:1].isupper()
        assert bool(flags & characters.STARTS_LOWER) == word[:1].islower()
        assert bool(flags & characters.ALL_UPPER) == word.isupper()
        assert bool(flags & characters.LOWER) == any(map(str.islower, word))
        assert bool(flags & characters.ALPHANUMERIC) == any(map(str.isalnum, word))


@given(WORDS)
def test_a_shape_has_one_character_for_each_run(words):
    expected = ["".join(shape for shape, _ in groupby(word, shape_of)) for word in words]
    assert list(Words(characters.shapes(Ranges.of_texts(words)))) == expected


def test_every_character_that_can_join_an_earlier_one_is_unstable():
    pairs = (decomposition(chr(code)).split() for code in range(0x20000))
    seconds = {chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and not pair[0].startswith("<")}
    hangul = "\N{HANGUL JUNGSEONG A}\N{HANGUL JONGSEONG KIYEOK}"
    assert all(characters.character_flags(second) & characters.UNSTABLE for second in (*seconds, *hangul))


def test_one_odd_word_among_many_is_normalized():
    plain = [f"wörd’{number}" for number in range(FEW)]
    for odd, read in ((normalize("NFD", "é"), "é"), ("a\N{SOFT HYPHEN}b", "ab"), ("\N{OHM SIGN}", "Ω")):
        vocabulary = Vocabulary()
        assert list(vocabulary.words(vocabulary.intern(Ranges.of_texts([*plain, odd])))) == [*plain, read]


@given(st.integers(1, 3), st.integers(0, 300), st.sampled_from([0, 100]))
def test_each_row_equals_the_row_that_stands_for_it(width, count, expected):
    matrix = np.random.default_rng(count).integers(-2, 2, (count, width))
    firsts, numbers = repeated_rows(matrix, expected)
    assert matrix[firsts[numbers]].tolist() == matrix.tolist()


def test_repeated_rows_are_listed_once():
    firsts, numbers = repeated_rows(np.array([[7], [9], [7], [7]]), 2)
    assert (firsts.tolist(), numbers.tolist()) == ([0, 1], [0, 1, 0, 0])
