"""Finds where the outermost objects of JSON and their values lie, without checking or decoding them.

In `[{"a": [1, 2], "b": "}"}]` the marks are the two braces, the two colons and the comma before `"b"`. Strings are
masked out 64 bytes at a time, by the parity of the quotation marks that no backslash escapes, as simdjson does. Of the
bytes that remain, only brackets are looked at inside a value.

Lists of strings, which are most of a file of tokens, are split by a kernel too, and so need no Python objects.
"""

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import LANES, bytes_within, lowest_bit

_QUOTE, _BACKSLASH, _COMMA, _COLON, _SPACE = b'"\\,: '
_NEWLINE, _RETURN, _TAB = b"\n\r\t"
_OPEN_LIST, _CLOSE_LIST, _OPEN, _CLOSE = b"[]{}"


def find_marks(data: bytes) -> Ints:
    """Return three rows: each mark's offset, where the text before it ends, and where the text after it starts."""
    marks = np.empty(3 * len(data) + 3, np.int32)  # only the pages that are written take memory
    count = _find_marks(np.frombuffer(data + bytes(LANES), np.uint8), len(data), marks)
    return marks[:count].reshape(-1, 3).T.copy()


def split_string_lists(values: Ranges) -> tuple[Ints, Ranges, Longs] | None:
    """Return the size of each list, all strings without their quotes, and the numbers of those that have escapes.

    The result is None unless every value is a list of strings, and valid JSON apart from its escapes.
    """
    count = len(values.starts)
    starts, ends, escaped = np.empty((3, int((values.ends - values.starts).sum()) // 3 + 1), np.int32)
    sizes = np.empty(count, np.int32)
    found = Ranges(values.data, starts, ends)
    total = _split_string_lists(values.checked(), len(values.data), count, sizes, found, escaped)
    if total < 0:
        return None
    return sizes, Ranges(values.data, starts[:total].copy(), ends[:total].copy()), np.flatnonzero(escaped[:total])


@subroutine
def _after_spaces(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] in (_SPACE, _NEWLINE, _RETURN, _TAB):
        at += 1
    return at


@kernel
def _split_string_lists(values: Ranges, size: int, count: int, sizes: Ints, strings: Ranges, escaped: Ints) -> int:
    """Return the number of strings, or -1."""
    data, total = values.data, 0
    for row in range(count):
        at, last, first = i64(values.starts[row]), i64(values.ends[row]) - 1, total
        if at >= last or data[at] != _OPEN_LIST or data[last] != _CLOSE_LIST:
            return -1
        at = _after_spaces(data, at + 1, last)
        while at < last:
            if total > first:
                if data[at] != _COMMA:
                    return -1
                at = _after_spaces(data, at + 1, last)
            if data[at] != _QUOTE:
                return -1
            start, at, has_escape = at + 1, at + 1, 0
            if at + LANES <= size:  # skips the ordinary bytes, which are usually all
                special = bytes_within(data, at, _QUOTE, _QUOTE) | bytes_within(data, at, _BACKSLASH, _BACKSLASH)
                at += lowest_bit(special | bytes_within(data, at, 0, _SPACE - 1))
            while at < last and data[at] != _QUOTE and data[at] >= _SPACE:
                if data[at] == _BACKSLASH:
                    at, has_escape = at + 1, 1
                at += 1
            if at >= last or data[at] != _QUOTE:
                return -1
            strings.starts[total], strings.ends[total], escaped[total] = start, at, has_escape
            total, at = total + 1, _after_spaces(data, at + 1, last)
        sizes[row] = total - first
    return total


@kernel
def _find_marks(data: Bytes, size: int, marks: Ints) -> int:
    """Write three numbers for each mark, and return how many there are up to the end of the last whole object."""
    depth = count = whole = in_string = escapes_next = 0
    for base in range(0, size, LANES):  # the data is padded; a mask has a bit for each of these bytes
        escaped, backslashes, escapes_next = escapes_next, bytes_within(data, base, _BACKSLASH, _BACKSLASH), 0
        while backslashes:
            bit = backslashes & -backslashes
            backslashes ^= bit
            if not escaped & bit:
                escaped |= bit << 1
                escapes_next = 1 if bit < 0 else 0
        quoted = bytes_within(data, base, _QUOTE, _QUOTE) & ~escaped
        for step in range(6):  # each bit becomes the parity of the quotes up to it
            quoted ^= quoted << (1 << step)
        quoted ^= in_string
        in_string = quoted >> (LANES - 1)
        brackets = bytes_within(data, base, _OPEN, _OPEN) | bytes_within(data, base, _CLOSE, _CLOSE)
        brackets |= bytes_within(data, base, _OPEN_LIST, _OPEN_LIST) | bytes_within(
            data, base, _CLOSE_LIST, _CLOSE_LIST
        )
        ahead = ~quoted & (
            brackets | bytes_within(data, base, _COMMA, _COMMA) | bytes_within(data, base, _COLON, _COLON)
        )
        while ahead if depth == 1 else ahead & brackets:
            place = lowest_bit(ahead if depth == 1 else ahead & brackets)
            ahead &= -2 << place
            at = base + place
            byte = i64(data[at])
            if byte == _OPEN or (depth > 0 and byte == _OPEN_LIST):
                depth += 1
            if depth == 1 and byte != _CLOSE_LIST:
                before, after = at, at + 1
                while before > 0 and data[before - 1] <= _SPACE:
                    before -= 1
                while after < size and data[after] <= _SPACE:
                    after += 1
                marks[count], marks[count + 1], marks[count + 2] = at, before, after
                count += 3
                whole = count if byte == _CLOSE else whole
            if (depth > 0 and byte == _CLOSE) or (depth > 1 and byte == _CLOSE_LIST):
                depth -= 1
    return whole
