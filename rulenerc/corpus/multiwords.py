"""The column that tells how the words of a multiword token were written, such as "del" for "de" and "el".

The token's first word has its surface form, its last word has LAST_WORD, and any between them have MIDDLE_WORD. All
other words have EMPTY. Being a column, it follows the tokens wherever they are selected, joined or sent.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.columns import Column, Tokens
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.native.interner import Ranges

MULTIWORD = "multiword"
MIDDLE_WORD, LAST_WORD = "\x01", "\x02"


def multiword_column(found: tuple[Ints, Ints, Ranges] | None, size: int, vocabulary: Vocabulary) -> Column:
    """Return the column for `size` words, given the starts, ends and surface forms of any multiword tokens."""
    empty = Column.empty(size, vocabulary)
    if found is None or not len(found[0]):
        return empty
    codes, (start, end, forms) = empty.codes.copy(), found
    middle, last = vocabulary.intern(Ranges.of_texts([MIDDLE_WORD, LAST_WORD])).tolist()
    rows = np.flatnonzero((end - start > 1) & (end <= size))
    start, end = start.take(rows), end.take(rows)
    codes[numbers_between(start, end)] = middle
    codes[start], codes[end - 1] = vocabulary.intern(forms.at(rows)), last
    return Column(codes, vocabulary)


def has_multiwords(tokens: Tokens) -> bool:
    """Tell whether the tokens may have a multiword token. It costs no pass over them."""
    return len(tokens.column(MULTIWORD).vocabulary) > 1


def in_running_text(text: str, starts: Longs, ends: Longs) -> tuple[Ints, Ints, Ranges]:
    """Return the bounds and the surface forms of the words that a tagger made of one written word.

    Such words share their characters, as "de" and "el" do, or meet between two letters, as "do" and "n't" do.
    """
    continues = np.zeros(len(starts) + 1, np.bool_)
    continues[1:-1] = starts[1:] < ends[:-1]
    for word in (np.flatnonzero(starts[1:] == ends[:-1]) + 1).tolist():
        continues[word] = text[starts[word] - 1 : starts[word] + 1].isalnum()
    start = np.flatnonzero(continues[1:] & ~continues[:-1]).astype(np.int32)
    end = np.flatnonzero(continues[:-1] & ~continues[1:]).astype(np.int32) + 1
    bounds = zip(starts[start].tolist(), ends[end - 1].tolist(), strict=True)
    return start, end, Ranges.of_texts([text[first:last] for first, last in bounds])
