"""Where documents are cut."""

import numpy as np
import pytest

from rulenerc.corpus import documents
from rulenerc.corpus.documents import Cut, split_documents


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_TOKENS", 10)
    monkeypatch.setattr(documents, "UNMARKED_SENTENCES", 2)


def split(sizes, marked, **options):
    bounds, cuts = split_documents(np.cumsum([0, *sizes], dtype=np.int32), marked, **options)
    return bounds.tolist(), cuts


def test_a_marked_document_is_whole_up_to_the_limit():
    assert split([2] * 5, [0]) == ([0, 10], [])
    assert split([2] * 6, [0]) == ([0, 10, 12], [Cut(10, too_long=True)])


def test_a_sentence_is_never_cut():
    assert split([3, 25, 3], [0])[0] == [0, 3, 28, 31]
    assert split([25], [0]) == ([0, 25], [])


def test_only_sentences_before_the_first_mark_are_cut_by_their_number():
    assert split([1] * 8, [3]) == ([0, 2, 3, 8], [Cut(2, too_long=False)])
    assert split([1] * 8, [3], in_document=True) == ([0, 3, 8], [])


def test_a_block_that_follows_a_cut_says_so():
    assert split([1], [], continues=True)[1] == [Cut(0, too_long=False)]
    assert split([1], [0], continues=True)[1] == []
