"""The byte-level work of formats with a token on each line: one pass finds the fields, and one splices tags into MISC.

CoNLL-U is split in two steps. The first lists the offsets of all control characters, 64 bytes at a time. The second
walks that list, where a usual line is nine tabs and a line end, and looks at other bytes only in unusual lines.
"""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.formats.chunks import count_bytes
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import i64, kernel, subroutine, unrolled
from rulenerc.native.primitives import LANES, bit_count, bytes_within, copy, lowest_bit
from rulenerc.tuples import NamedTuple

FIELDS = 10
TOKENS, SENTENCES, DOCUMENTS, LINES, FOUND, NON_WORDS, MULTIWORDS = range(7)  # the counts that `split_conllu` reports
MULTIWORD_VALUES = 7
OPEN_QUOTE = -1  # in place of a line's number of fields
FINE, WRONG_FIELD_COUNT, BAD_ID, EMPTY_FIELD, LONE_RETURN = range(5)
_TAB, _NEWLINE, _RETURN, _SPACE, _HASH, _HYPHEN, _DOT, _ZERO, _ONE, _NINE, _EQUALS, _UNDERSCORE, _BAR = (
    b"\t\n\r #-.019=_|"
)
_CAPITAL_O = ord("O")
_USUAL_CONTROLS = 14  # among 64 bytes
_NEWDOC = int.from_bytes(b"newdoc")


class FieldBounds(NamedTuple):
    """Where each field starts and ends: `width` rows, one for each field, of `capacity` lines."""

    starts: Ints
    ends: Ints
    width: int
    capacity: int


class TokenIndex(NamedTuple):
    """Each token's line, each sentence's first token, and each marked document's first sentence.

    `multiwords` has `MULTIWORD_VALUES` for each multiword token: the bounds of its words, its line, and the bounds of
    its FORM and its MISC.
    """

    lines: Ints
    sentences: Ints
    documents: Ints
    multiwords: Ints


def control_buffer(data: Bytes) -> Ints:
    """Return an array that can take the offsets of the data's control characters."""
    return np.empty(count_bytes(data, len(data), 0, _RETURN) + _USUAL_CONTROLS + 1, np.int32)


@subroutine
def _is_blank(byte: int) -> bool:
    return byte in (_SPACE, _TAB, _RETURN)


@subroutine
def _is_newdoc(data: Bytes, at: int, end: int) -> bool:
    while at < end and (data[at] == _HASH or _is_blank(data[at])):
        at += 1
    word = 0
    for letter in range(at, min(end, at + 6)):
        word = word << 8 | data[letter] | 0x20
    return word == _NEWDOC and (at + 6 == end or _is_blank(data[at + 6]))


@subroutine
def _split_at_blanks(data: Bytes, at: int, end: int, fields: FieldBounds, token: int) -> int:
    count = 0
    while at < end:
        first = at
        while at < end and not _is_blank(data[at]):
            at += 1
        if count < fields.width:
            fields.starts[count * fields.capacity + token], fields.ends[count * fields.capacity + token] = first, at
        count += 1
        while at < end and _is_blank(data[at]):
            at += 1
    return count


@subroutine
def _after_digits(data: Bytes, at: int, end: int) -> int:
    while at < end and _ZERO <= data[at] <= _NINE:
        at += 1
    return at


@subroutine
def _number(data: Bytes, start: int, end: int) -> int:
    number = 0
    for at in range(start, min(end, start + 8)):
        number = 10 * number + data[at] - _ZERO
    return number


@subroutine
def _is_id_tail(data: Bytes, at: int, end: int) -> bool:
    """Tell whether this is the `-4` of `3-4`, or the `.1` of `3.1`; not the `.0` that a spreadsheet may add."""
    return data[at] in (_HYPHEN, _DOT) and data[at + 1] != _ZERO and _after_digits(data, at + 1, end) == end


@subroutine
def _find_controls(data: Bytes, at: int, size: int, controls: Ints) -> int:
    """List where tabs, line ends and the like stand, and then `size`."""
    total = 0
    while at + LANES <= size:
        found = bytes_within(data, at, 0, _RETURN)
        listed, total = total, total + bit_count(found)
        while listed < total:
            for _ in range(_USUAL_CONTROLS):  # what goes past the total is overwritten
                controls[listed], listed, found = at + lowest_bit(found), listed + 1, found & (found - 1)
        at += LANES
    while at < size:
        controls[total], total, at = at, total + (data[at] <= _RETURN), at + 1
    controls[total] = size
    return total


@subroutine
def _has_nine_tabs(data: Bytes, controls: Ints, control: int) -> bool:
    others = 0
    for field in range(FIELDS - 1):
        others |= data[controls[control + field]] ^ _TAB
    return others == 0


@kernel
@unrolled
def split_conllu(
    data: Bytes, first: int, size: int, controls: Ints, fields: FieldBounds, index: TokenIndex, counts: Longs
) -> int:
    """Fill `fields`, `index` and `counts`, and return the problem of line `counts[LINES]`, if any."""
    starts, ends, capacity = fields.starts, fields.ends, fields.capacity
    total = _find_controls(data, first, size, controls)
    token = sentence = document = line = control = 0
    start, in_sentence = first, False
    while start < size:
        counts[LINES] = line
        count, field_start, empty = 0, start, False
        if control + FIELDS <= total and _has_nine_tabs(
            data, controls, control
        ):  # the usual line, without a branch a field
            for field in range(FIELDS - 1):
                at = i64(controls[control + field])
                starts[field * capacity + token], ends[field * capacity + token] = field_start, at
                empty, field_start = empty | (at == field_start), at + 1
            count, control = FIELDS - 1, control + FIELDS - 1
        while controls[control] < size and data[controls[control]] != _NEWLINE:
            at = controls[control]
            if data[at] == _TAB and count < FIELDS:
                starts[count * capacity + token], ends[count * capacity + token] = field_start, at
                empty |= at == field_start
                count, field_start = count + 1, at + 1
            elif data[at] == _RETURN and at + 1 < size and data[at + 1] != _NEWLINE and data[at + 1] != _RETURN:
                return LONE_RETURN
            control += 1
        end, following = controls[control], controls[control] + 1
        control, line = control + 1, line + 1
        while end > start and _is_blank(data[end - 1]):
            end -= 1
        while start < end and _is_blank(data[start]):
            start += 1
        if start == end:
            in_sentence = False
        elif data[start] == _HASH:
            if _is_newdoc(data, start, end):
                index.documents[document] = sentence
                document, in_sentence = document + 1, False
        else:
            last = (FIELDS - 1) * capacity + token
            if count == FIELDS - 1:
                starts[last], ends[last] = field_start, max(end, field_start)
            if count < FIELDS - 1 or end > ends[last] or empty:
                found = _split_at_blanks(data, start, end, fields, token)
                if found != FIELDS:
                    counts[FOUND] = found
                    return EMPTY_FIELD if count == FIELDS - 1 else WRONG_FIELD_COUNT
            stop = _after_digits(data, start, ends[token])
            if stop == ends[token]:
                # Numbering that starts again shows a sentence whose blank line was lost.
                if not in_sentence or (stop == start + 1 and data[start] == _ONE and data[starts[token - 1]] != _ZERO):
                    index.sentences[sentence] = token
                    sentence, in_sentence = sentence + 1, True
                index.lines[token] = line - 1
                token += 1
            elif not (start < stop < ends[token] - 1 and _is_id_tail(data, stop, ends[token])):
                return BAD_ID
            else:
                counts[NON_WORDS] += 1
                if data[stop] == _HYPHEN:
                    found, row = counts[MULTIWORDS] * MULTIWORD_VALUES, index.multiwords
                    words = _number(data, stop + 1, ends[token]) - _number(data, start, stop) + 1
                    row[found], row[found + 1], row[found + 2] = token, token + words, line - 1
                    row[found + 3], row[found + 4] = starts[capacity + token], ends[capacity + token]
                    row[found + 5], row[found + 6] = starts[last], ends[last]
                    counts[MULTIWORDS] += 1
        start = following
    index.sentences[sentence] = token
    counts[TOKENS], counts[SENTENCES], counts[DOCUMENTS] = token, sentence, document
    return FINE


@kernel
def split_columns(data: Bytes, start: int, size: int, fields: FieldBounds, lines: Ranges, counts: Ints) -> int:
    """Split each line at its tabs or, if that does not give `width` fields, at its runs of blanks."""
    starts, ends, width, capacity = fields.starts, fields.ends, fields.width, fields.capacity
    for line in range(capacity):
        end, tabs = start, 0
        while end < size and data[end] != _NEWLINE:
            tabs += data[end] == _TAB
            end += 1
        first, last = start, end
        while first < last and _is_blank(data[first]):
            first += 1
        while last > first and _is_blank(data[last - 1]):
            last -= 1
        lines.starts[line], lines.ends[line] = first, last
        count = 0
        if tabs == width - 1 and first < last and data[start] != _TAB:
            at = first if width == 1 else start
            while count < width:
                low = at
                while at < end and data[at] != _TAB:
                    at += 1
                high = at - (at > low and data[at - 1] == _RETURN)
                while high - low > 1 and _is_blank(data[low]):
                    low += 1
                while high - low > 1 and _is_blank(data[high - 1]):
                    high -= 1
                starts[count * capacity + line], ends[count * capacity + line] = low, high
                count, at = count + 1, at + 1
        else:
            count = _split_at_blanks(data, first, last, fields, line)
        counts[line], start = count, end + 1
    return 0


@kernel
def split_cells(
    data: Bytes, start: int, size: int, separator: int, quote: int, fields: FieldBounds, lines: Ranges, counts: Ints
) -> int:
    """Split each line at every separator outside quotes, as in CSV. A cell keeps its quotes, and loses its padding.

    A line of empty cells has the count 0, and one whose quote is not closed at the end of a cell has `OPEN_QUOTE`.
    """
    for line in range(fields.capacity):
        at, count, filled, is_open = start, 0, False, False
        while True:
            while at < size and data[at] == _SPACE:
                at += 1
            low = closed = at
            if at < size and data[at] == quote:
                quotes = 0
                while at < size and data[at] != _NEWLINE and (quotes % 2 == 1 or data[at] == quote):
                    quotes, at = quotes + (data[at] == quote), at + 1
                closed, is_open = at, is_open or quotes % 2 == 1
            while at < size and data[at] != separator and data[at] != _NEWLINE:
                at += 1
            high = at
            while high > low and _is_blank(data[high - 1]):
                high -= 1
            if count < fields.width:
                fields.starts[count * fields.capacity + line], fields.ends[count * fields.capacity + line] = low, high
            is_open = is_open or low < closed < high
            count, filled = count + 1, filled or high - low > (2 if closed > low else 0)
            if at >= size or data[at] == _NEWLINE:
                break
            at += 1
        first, last = start, at
        while first < last and _is_blank(data[first]):
            first += 1
        while last > first and _is_blank(data[last - 1]):
            last -= 1
        lines.starts[line], lines.ends[line] = first, last
        counts[line], start = OPEN_QUOTE if is_open else count * filled, at + 1
    return 0


@kernel
def may_have_tags(data: Bytes, size: int, column: int, width: int) -> int:
    """Return 0 if every line is blank, a comment, or `width` words with `O` or `_` in that column. Else return 1."""
    at = 0
    while at < size:
        first, count, is_outside = at, 0, False
        while at < size and data[at] != _NEWLINE:
            start = at
            while at < size and data[at] > _SPACE:
                at += 1
            if at > start:
                if count == column:
                    is_outside = at == start + 1 and data[start] in (_CAPITAL_O, _UNDERSCORE)
                count += 1
            if at < size and data[at] != _NEWLINE:
                at += 1
        is_comment = count > width and data[first] == _HASH and data[first + 1] == _SPACE
        if count and not is_comment and not (count == width and is_outside):
            return 1
        at += 1
    return 0


@kernel
def _count_filled(values: Ranges, rows: int, placeholder: int) -> int:
    count = 0
    for row in range(rows):
        size = values.ends[row] - values.starts[row]
        first = values.data[values.starts[row] if size == 1 else 0]  # chosen without a branch, which would mispredict
        count += (size > 1) | ((size == 1) & (first != placeholder))
    return count


def count_filled(values: Ranges, placeholders: bytes = b"_") -> int:
    """Count the values that are neither empty nor one of these characters."""
    rows = len(values.starts) if len(values.data) else 0
    counts = [_count_filled(values, rows, placeholder) for placeholder in placeholders]
    if len(counts) == 1:
        return counts[0]
    not_empty = int(np.count_nonzero(values.ends > values.starts))
    return not_empty - sum(not_empty - count for count in counts)


@subroutine
def _has_key(data: Bytes, start: int, end: int, key: Bytes, key_size: int) -> bool:
    """Tell whether the item is `KEY=…` or one of its companions, `KEY.id=…`."""
    if end - start <= key_size or (data[start + key_size] != _EQUALS and data[start + key_size] != _DOT):
        return False
    at = 0
    while at < key_size and data[start + at] == key[at]:
        at += 1
    return at == key_size


@kernel
def splice(
    misc: Ranges, size: int, tokens: int, key: Bytes, key_size: int, item_of: Ints, items: Ranges, out: Bytes,
    replaced: Longs,
) -> int:  # fmt: skip
    """Copy `misc.data`, putting each token's item, 0 being none, in the place of any old one. Return the size."""
    data, copied, at = misc.data, 0, 0
    for token in range(tokens):
        start, end, item = i64(misc.starts[token]), i64(misc.ends[token]), item_of[token]
        if item == 0 and end - start <= key_size:
            continue
        at = field = copy(data, copied, start, out, at)
        copied, changed = end, item != 0
        if end - start == 1 and data[start] == _UNDERSCORE:
            start = end
        while start < end:
            stop = start
            while stop < end and data[stop] != _BAR:
                stop += 1
            if _has_key(data, start, stop, key, key_size):
                replaced[0] += 1
                changed = True
                if item:
                    at = copy(items.data, items.starts[item], items.ends[item], out, at)
                    out[at], at, item = _BAR, at + 1, 0
            else:
                at = copy(data, start, stop, out, at)
                out[at], at = _BAR, at + 1
            start = stop + 1
        if not changed:
            at = copy(data, misc.starts[token], end, out, field)
        elif item:
            at = copy(items.data, items.starts[item], items.ends[item], out, at)
        elif at > field:
            at -= 1
        else:
            out[at], at = _UNDERSCORE, at + 1
    return copy(data, copied, size, out, at)
