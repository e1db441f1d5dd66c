"""Builds and translates columns of byte strings, with no Python object for each row."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from itertools import count, groupby

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.columns import Column
from rulenerc.corpus.vocabulary import Vocabulary
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Ranges, check_offset
from rulenerc.native.kernel import i64, kernel
from rulenerc.native.primitives import copy

_LINE_BREAKS = "\0\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"


def concat_rows(*parts: Ranges | str) -> Ranges:
    """Concatenate the parts row by row. A string is the same in every row.

    The parts ["a", "b"], "=" and ["1", "2"] give ["a=1", "b=2"]. The rows lie end to end in the result's `data`.
    """
    rows = next(len(part.starts) for part in parts if isinstance(part, Ranges))
    pieces: list[tuple[Ranges, int]] = []  # each with the step from one row to the next, which is 0 for a string
    bounds, shared_size = np.zeros(rows + 1, np.int64), 0
    for is_string, group in groupby(parts, lambda part: isinstance(part, str)):
        if is_string:
            if text := "".join(map(str, group)):
                pieces.append((Ranges.of_texts([text]), 0))
                shared_size += len(pieces[-1][0].data)
            continue
        for piece in (part.checked() for part in group if isinstance(part, Ranges)):
            if len(piece.starts) != rows:
                raise ValueError(f"cannot concatenate {len(piece.starts)} rows with {rows}")
            pieces.append((piece, 1))
            bounds[1:] += piece.ends - piece.starts
    bounds[1:] += shared_size
    np.cumsum(bounds, out=bounds)
    check_offset(int(bounds[-1]), "bytes of output")
    out, starts = np.empty(bounds[-1], np.uint8), bounds[:-1].astype(np.int32)
    cursors = starts.copy()
    for piece, step in pieces:
        _append(piece, step, rows, out, cursors)
    return Ranges(out, starts, cursors)


@kernel
def _append(piece: Ranges, step: int, rows: int, out: Bytes, cursors: Ints) -> int:
    for row in range(rows):
        start, end, at = i64(piece.starts[row * step]), i64(piece.ends[row * step]), i64(cursors[row])
        if end - start == 1:  # a separator, which is not worth a call
            out[at], cursors[row] = piece.data[start], at + 1
        elif end > start:
            cursors[row] = copy(piece.data, start, end, out, at)
    return 0


def numerals(numbers: Longs) -> Ranges:
    """Print numbers of 0 or more in decimal."""
    width, count = len(str(numbers.max(initial=0))), len(numbers)
    check_offset(width * count, "bytes of output")
    ends = np.arange(width, width * count + 1, width, dtype=np.int32)
    printed = Ranges(np.empty(width * count, np.uint8), np.empty(count, np.int32), ends)
    _print_numbers(np.ascontiguousarray(numbers, np.int64), count, printed)
    return printed


@kernel
def _print_numbers(numbers: Longs, count: int, printed: Ranges) -> int:
    """Write each number's digits backwards from its end, and note where they start."""
    for row in range(count):
        rest, at = np.uint64(max(numbers[row], 0)), printed.ends[row] - 1
        while rest > 9:
            printed.data[at], rest, at = rest % np.uint64(10) + np.uint64(0x30), rest // np.uint64(10), at - 1
        printed.data[at], printed.starts[row] = rest + np.uint64(0x30), at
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


def factorized(values: list[str]) -> tuple[list[str], Ints]:
    """Return the distinct values, and the index of each value among them."""
    indices = dict(zip(dict.fromkeys(values), count()))
    return list(indices), np.fromiter(map(indices.__getitem__, values), np.int32, len(values))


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
    if not text.isprintable():
        for character in _LINE_BREAKS:  # `translate` takes far longer over text that is not ASCII
            text = text.replace(character, " ")
    return text
