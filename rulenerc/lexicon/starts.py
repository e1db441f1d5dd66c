"""Lists the tokens at which a walk of a trie may find something. Most tokens begin no entry.

Each distinct value has three numbers beside its keys, which `Trie.mark_beginnings` fills in. BEGINS says whether the
value may begin an entry. The other two rule out most pairs of tokens, since many entries start with "the" but few words
follow it in any. Words fall into classes by their numbers. LEADS has the class of a word that begins a longer entry,
and FOLLOWS has the classes of the words that come before it as an entry's first word. So "the Hague" has a class in
both, and "the house" most likely has none.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.lexicon.keys import (
    BEGINS,
    BEGINS_ENTRY,
    BEGINS_PHRASE,
    END_KEY,
    FIRST_KEY,
    FOLLOWS,
    LEADS,
    SLICE_SIZE,
    ColumnKeys,
    TokenKeys,
)
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import prefetch

_PREFETCH_DISTANCE = 32  # tokens


def possible_starts(tokens: TokenKeys, phrases_only: bool) -> Ints:
    """Return the tokens at which a match may start, in order. `phrases_only` is as for `Trie.walk`."""
    starts = np.empty(len(tokens.rows), np.int32)
    return starts[: _list_starts(tokens, len(tokens.rows) - 1, phrases_only, starts)].copy()


@subroutine
def has_keys(column: ColumnKeys, row: int) -> bool:
    """Tell whether a row of a column has any key."""
    at = SLICE_SIZE * column.codes[row] if column.is_used else 0
    return bool(column.is_used and column.slices[at + FIRST_KEY] < column.slices[at + END_KEY])


@kernel
def _list_starts(tokens: TokenKeys, count: int, phrases_only: int, starts: Ints) -> int:
    forms, lemmas, rows, kept = tokens.forms, tokens.lemmas, tokens.rows, 0
    if phrases_only and forms.is_used and not (lemmas.is_used or tokens.surfaces.is_used):
        leads = 0  # Every match then has two tokens or more.
        for token in range(count):
            prefetch(forms.slices, SLICE_SIZE * forms.codes[rows[min(token + _PREFETCH_DISTANCE, count - 1)]] + LEADS)
            at = SLICE_SIZE * i64(forms.codes[rows[token]])
            starts[kept] = token - 1
            kept += leads & forms.slices[at + FOLLOWS] != 0
            leads = i64(forms.slices[at + LEADS])
        return kept
    wanted = BEGINS_PHRASE if phrases_only else BEGINS_ENTRY
    for token in range(count):
        row = i64(rows[token])
        begins = forms.slices[SLICE_SIZE * forms.codes[row] + BEGINS] if forms.is_used else 0
        for reading in range(row, rows[token + 1] if lemmas.is_used else row):
            begins |= lemmas.slices[SLICE_SIZE * lemmas.codes[reading] + BEGINS]
        starts[kept] = token
        kept += bool(begins & wanted) | has_keys(tokens.surfaces, row)
    return kept
