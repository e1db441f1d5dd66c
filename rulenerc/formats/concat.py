"""Builds and translates columns of byte strings, with no Python object for each row."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.columns import Column
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges, check_offset
from rulenerc.native.kernel import kernel

_LINE_BREAKS = dict.fromkeys(map(ord, "\0\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def concat_rows(*parts: Ranges | str) -> Ranges:
    """Concatenate the parts row by row. A string is the same in every row.

    The parts ["a", "b"], "=" and ["1", "2"] give ["a=1", "b=2"]. The rows lie end to end in the result's `data`.
    """
    rows = next(len(part.starts) for part in parts if isinstance(part, Ranges))
    pieces = [chosen([part], np.zeros(rows, np.int32)) if isinstance(part, str) else part.checked() for part in parts]
    bounds = np.zeros(rows + 1, np.int64)
    for piece in pieces:
        if len(piece.starts) != rows:
            raise ValueError(f"cannot concatenate {len(piece.starts)} rows with {rows}")
        bounds[1:] += piece.ends - piece.starts
    np.cumsum(bounds, out=bounds)
    check_offset(int(bounds[-1]), "bytes of output")
    out, cursors = np.empty(bounds[-1], np.uint8), bounds[:-1].copy()
    for piece in pieces:
        _append(piece, rows, out, cursors)
    return Ranges(out, bounds[:-1].astype(np.int32), bounds[1:].astype(np.int32))


@kernel
def _append(piece: Ranges, rows: int, out: Bytes, cursors: Longs) -> int:
    for row in range(rows):
        start, size, at = np.int64(piece.starts[row]), piece.ends[row] - piece.starts[row], cursors[row]
        for offset in range(size):
            out[at + offset] = piece.data[start + offset]
        cursors[row] = at + size
    return 0


def spliced(old: Ranges, new: Ranges) -> bytes:
    """Return all of `old.data`, with each of its ranges, which must be in order, replaced by that row of `new`."""
    resumes = np.concatenate((np.zeros(1, np.int32), old.ends))
    return b"".join((concat_rows(Ranges(old.data, resumes[:-1], old.starts), new).data, old.data[resumes[-1] :]))  # type: ignore[arg-type]


def chosen(texts: list[str], codes: Ints) -> Ranges:
    """Return the text that each code indexes."""
    return Ranges.of_texts(texts).at(codes)


def sparse(texts: Mapping[int, str], rows: int) -> Ranges:
    """Return that many rows, which are empty apart from those in `texts`."""
    codes = np.zeros(rows, np.int32)
    codes[list(texts)] = np.arange(1, len(texts) + 1)
    return chosen(["", *texts.values()], codes)


def spelled(column: Column) -> Ranges:
    """Return the values as the file spells them, unlike `Column.texts`, which normalizes them."""
    return column.vocabulary.ranges(column.codes)


def strings(ranges: Ranges) -> list[str]:
    """Decode each row."""
    return list(Words(ranges.checked()))


def judged(column: Column, key: Hashable, judge: Callable[[str], int]) -> Ints:
    """Return a number for each row, judging each distinct value once and as spelled. `key` names `judge`."""
    vocabulary = column.vocabulary
    return vocabulary.memoized(key, column.codes, lambda new: list(map(judge, strings(vocabulary.ranges(new)))))


def translated(column: Column, into: Vocabulary, key: Hashable, translate: Callable[[str], str]) -> Column:
    """Return a new column, translating each distinct value once and as spelled. `key` names `translate` and `into`."""

    def codes_of(new: Ints) -> Ints:
        return into.intern(Ranges.of_texts(list(map(translate, strings(column.vocabulary.ranges(new))))))

    return Column(column.vocabulary.memoized(key, column.codes, codes_of), into)


def one_line(text: str) -> str:
    """Replace tabs and line breaks by spaces, which keeps the length."""
    return text if text.isprintable() else text.translate(_LINE_BREAKS)
