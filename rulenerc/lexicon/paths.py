"""What goes into a trie and what comes out: the paths of entries, their terms, and their matches."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from rulenerc.arrays import Ints, Longs
from rulenerc.lexicon.keys import INFLECTED
from rulenerc.native.kernel import i64, subroutine
from rulenerc.tuples import NamedTuple

SOLE_ROOT = -1
# The terms of an entry are a bitset: the roles of its last token, the role of the earlier ones shifted by EARLIER, and
# any flags. Those of a match keep only the roles in which the last token did match.
EARLIER = 8
EVERY_WORD = INFLECTED << EARLIER
CAPITALIZED = 1 << 16  # the entry starts with an upper-case letter
CHANGED_BY_LEMMA = 1 << 17  # the entry has the lemma of the match's last changed token


class Paths(NamedTuple):
    """A trie's input. Under `roots[p]`, path p has `words[starts[p]:starts[p] + lengths[p]]` and `last_words[p]`.

    An entry may have several paths. Of entries of one kind with the same path, only the first and the last are kept.
    """

    entries: Ints
    roots: Ints
    words: Ints
    starts: Ints
    lengths: Ints
    last_words: Ints
    terms: Ints
    kinds: Ints  # for each entry


@subroutine
def word_of(paths: Paths, path: int, depth: int) -> int:
    """Return a path's word at a depth from 0 to its length."""
    return i64(paths.words[paths.starts[path] + depth] if depth < paths.lengths[path] else paths.last_words[path])


class Matches(NamedTuple):
    """Where entries occur, sorted by start. Bit n of `changed` is set if token n is not as the entry has it."""

    start: Ints
    end: Ints
    entry: Ints
    terms: Ints
    changed: Longs

    def at(self, rows: NDArray[Any]) -> Matches:
        """Return the matches that these row numbers or this mask select."""
        return Matches._make(array[rows] for array in self)
