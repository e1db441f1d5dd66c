from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulenerc.corpus.pieces import cut, pieces_of, respaced
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("McDonald's", ["McDonald", "'", "s"]),
        (" B52,\N{NO-BREAK SPACE}d.o.o. ", ["B52", ",", "d", ".", "o", ".", "o", "."]),
        ("नई दिल्ली।", ["नई", "दिल्ली", "।"]),
        ("北京2022", ["北", "京", "2022"]),
    ],
)
def test_text_is_cut_into_words_and_single_marks(text, pieces):
    assert pieces_of(text) == pieces


@given(st.lists(st.text("aZ9 -.\tä\N{COMBINING ACUTE ACCENT}«я北😀", max_size=12), min_size=1, max_size=5))
def test_the_kernel_cuts_alike(texts):
    offsets, ranges = cut(Ranges.of_texts(texts))
    found = list(Words(ranges))
    assert [found[first:end] for first, end in pairwise(offsets)] == list(map(pieces_of, texts))


def test_only_spaces_between_words_count():
    assert respaced("Acme ( UK )  Ltd\0New  York\0a") == "Acme(UK)Ltd\0New York\0a"
