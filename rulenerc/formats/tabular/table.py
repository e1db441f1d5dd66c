"""Finds the tokens, sentences and documents in a chunk of columns.

A kernel splits every line into fields. A line with the file's usual number of them is a token. Only the few others, and
those that may be comments or marks, are looked at in Python.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs, Mask
from rulenerc.corpus.columns import Column
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import concat_rows, judged, sparse, strings, translated
from rulenerc.formats.detect import DOCSTART, SECTION_MARK
from rulenerc.formats.tabular import kernels
from rulenerc.formats.tabular.layout import NO_WORD_ID, ColumnLayout, is_spaced_tag
from rulenerc.formats.tabular.roles import DOCUMENT, HIPE_FLAGS, NER, NESTED, SENTENCE
from rulenerc.native.interner import Ranges

TOKEN, SKIPPED, BREAK, TITLES, NEW_DOCUMENT = range(5)  # kinds of line
_NEXT_ID, _FIRST_ID, _RANGE_ID, _EMPTY_NODE_ID, _BAD_ID = range(5)
_QUOTE, _NO_QUOTE = ord('"'), -1
_DOCUMENT_COMMENT = r"(?i)#[ \t]*(?:newdoc(?:$|[ _]+id\b)|(?:\w+:)?document_id[ \t]*=|begin document\b)"
_MAX_LANGUAGE_BYTES = 16


class TokenTable:
    """The kind of each line of a chunk, and the bounds of its fields.

    `rows` has the line of each token. `bounds` are the sentences without those ends that HIPE's flags add: a program
    set these, and entities run over some of them.
    """

    def __init__(self, layout: ColumnLayout, chunk: Chunk) -> None:
        self.chunk, self._layout, self.line_count = chunk, layout, chunk.count_lines()
        counts = self._split()
        kinds = self.kinds = self._line_kinds(counts)
        rows = self.rows = np.flatnonzero(kinds == TOKEN)
        opens, self.range_rows, self.non_words = np.zeros(len(rows), np.bool_), rows[:0], 0
        if "id" in layout.roles:
            ids = judged(self.coded("id", layout.roles.index("id")), "kind", _id_kind)
            if (ids == _BAD_ID).any():
                raise chunk.problem("this is not a token's number", rows[ids.argmax()], "expected one such as 3 or 3-4")
            is_word, self.range_rows = ids < _RANGE_ID, rows[ids == _RANGE_ID]
            kinds[rows[~is_word]], self.non_words = SKIPPED, int(np.count_nonzero(~is_word))
            rows = self.rows = rows[is_word]
            ids = ids[is_word]
            opens = (ids == _FIRST_ID) & (np.roll(ids, 1) != _FIRST_ID)  # some count from 0
        marked = rows.searchsorted(np.flatnonzero(kinds == NEW_DOCUMENT))
        if DOCUMENT in layout.roles:
            marked = np.union1d(marked, self._changes(DOCUMENT, chunk.context.before))
        breaks = np.flatnonzero(kinds == TITLES if layout.ignores_blank_lines else (kinds == BREAK) | (kinds == TITLES))
        after_breaks = np.append(rows.searchsorted(breaks), marked)
        opens[after_breaks[after_breaks < len(rows)]] = True
        if SENTENCE in layout.roles:
            opens[self._changes(SENTENCE, "")] = True
        opens[:1] = True
        self.bounds = self.sentences = _offsets(opens)
        if HIPE_FLAGS in layout.roles:
            flags = self.coded("flags", layout.roles.index(HIPE_FLAGS))
            opens[1:] |= judged(flags, "ends", lambda text: "EndOfSentence" in text or "PySBDSegment" in text)[:-1] > 0
            self.sentences = _offsets(opens)
        self.marked: list[int] = self.sentences.searchsorted(marked).tolist()

    def line(self, line: int) -> str:
        """Return a line without the white space around it."""
        return self.chunk.data[self.line_starts[line] : self.line_ends[line]].decode()

    def cells(self, column: int, rows: Longs | None = None) -> Ranges:
        """Return a column's fields as they stand in these lines, or else in those of the tokens."""
        return Ranges(self.chunk.array, self.starts[column], self.ends[column]).at(self.rows if rows is None else rows)

    def values(self, column: int, rows: Longs | None = None) -> Ranges:
        """Return what `cells` does, without CSV's quotes."""
        cells = self.cells(column, rows)
        return _unquoted(cells) if self._layout.is_csv and b'"' in self.chunk.data else cells

    def coded(self, name: str, column: int, rows: Longs | None = None) -> Column:
        """Return the `values`, coded in the vocabulary of that name."""
        return self.chunk.coded(name, self.values(column, rows))

    def tags(self, column: int, rows: Longs | None = None) -> Column:
        """Return a column of tags, with their names in place of numbers if the user has given those."""
        values = self.coded("tags", column, rows)
        if not (labels := self._layout.labels):
            return values
        names = {str(number): label for number, label in enumerate(labels)}
        named = translated(values, self.chunk.vocabularies["named tags"], labels, lambda tag: names.get(tag, tag))
        if (unnamed := judged(named, "is number", str.isdecimal)).any():
            line = (self.rows if rows is None else rows)[unnamed.argmax()]
            raise self.chunk.problem(
                "this tag's number has no name", line, f"--labels has names only for 0 to {len(labels) - 1}"
            )
        return named

    def forms(self) -> Ranges:
        """Return the tokens, without WikiANN's `en:`."""
        forms = self.values(self._layout.roles.index("form"))
        if not self._layout.has_language_prefix:
            return forms
        colons = np.append(np.flatnonzero(forms.data == ord(":")), len(forms.data)).astype(np.int32)
        after = colons[colons.searchsorted(forms.starts)] + 1
        has_prefix = (after < forms.ends) & (after - forms.starts <= _MAX_LANGUAGE_BYTES)
        return forms._replace(starts=np.where(has_prefix, after, forms.starts))

    def count_ragged(self) -> int:
        """Count the tokens that have further fields, which are not read."""
        return int(np.count_nonzero(self.kinds[self._longer] == TOKEN)) if self._layout.is_ragged else 0

    def name_in(self, role: str, token: int) -> str:
        """Return the name of a token's sentence or document, which is the last value so far in the role's column."""
        column = self._layout.roles.index(role)
        while token >= 0 and not (name := strings(self.values(column, self.rows[token : token + 1]))[0]):
            token -= 1
        return name if token >= 0 else self.chunk.context.before * (role == DOCUMENT)

    def _changes(self, role: str, before: str) -> Longs:
        """Return the tokens at which the role's column has a new value. An empty cell repeats the last one."""
        values = self.values(self._layout.roles.index(role))
        filled = np.flatnonzero(values.ends > values.starts)
        is_new = np.diff(self.chunk.coded(role, values.at(filled)).codes, prepend=-1) != 0
        is_new[:1] = strings(values.at(filled[:1])) != [before]
        changes: Longs = filled[is_new]
        return changes

    def _split(self) -> Ints:
        """Find the bounds of all lines and fields, and return how many fields each line has."""
        layout, data, width, capacity = self._layout, self.chunk.array, len(self._layout.roles), self.line_count + 1
        self.starts, self.ends = np.zeros((2, width, capacity), np.int32)
        self.line_starts, self.line_ends, counts = np.zeros((3, capacity), np.int32)
        first = len(self.chunk.bom)
        fields = kernels.FieldBounds(self.starts, self.ends, width, capacity)
        lines = Ranges(data, self.line_starts, self.line_ends)
        if layout.is_csv or layout.may_start_empty:
            quote = _QUOTE if layout.is_csv else _NO_QUOTE
            kernels.split_cells(data, first, len(data), ord(layout.separator), quote, fields, lines, counts)
        else:
            kernels.split_columns(data, first, len(data), fields, lines, counts)
        if len(longer := np.flatnonzero(counts > width)) and (layout.is_ragged or layout.roles[-1] == NER):
            counts[self._with_known_surplus(longer)] = width
        self._longer = longer
        return counts

    def _with_known_surplus(self, longer: Longs) -> Longs:
        """Return those of the lines that go on after their tag, with further fields or with the rest of its label."""
        layout, last = self._layout, self.cells(-1, longer)
        if layout.is_ragged:
            has_tag = judged(self.chunk.coded("tags", last), "is tag", tags.is_tag_in_any_style) > 0
            return longer[has_tag] if layout.roles[-1] == NER else longer
        if layout.separator != " ":
            return longer[:0]
        rest = self.chunk.coded("line ends", last._replace(ends=self.line_ends[longer]))
        spaced: Longs = longer[judged(rest, "spaced", is_spaced_tag) > 0]
        self.ends[-1, spaced] = self.line_ends[spaced]
        return spaced

    def _line_kinds(self, counts: Ints) -> Bytes:
        """Return the kind of each line, given how many fields it has."""
        is_filled, has_all_fields = counts != 0, counts == len(self._layout.roles)
        kinds: Bytes = np.where(is_filled, np.uint8(TOKEN), np.uint8(BREAK))
        if not self.chunk.data:
            return kinds
        first_bytes = self.chunk.array.take(self.line_starts, mode="clip")
        hashed = is_filled & (first_bytes == ord("#"))
        kinds[hashed & ~has_all_fields] = SKIPPED
        doubtful = np.flatnonzero(is_filled & (hashed == has_all_fields)).tolist()
        inner_bytes = (
            self.chunk.array.take(self.line_starts + 1, mode="clip") if self._layout.quotes_all else first_bytes
        )
        doubtful += np.flatnonzero(inner_bytes == ord("<")).tolist()
        for line in sorted({*doubtful, *self._lines_like_marks(first_bytes, hashed.any())}):
            if is_filled[line]:
                kinds[line] = self._kind_of(line, int(counts[line]))
        return kinds

    def _lines_like_marks(self, first_bytes: Bytes, has_comments: bool) -> Iterator[int]:
        """Yield the lines that may start a document or repeat the header."""
        layout, data = self._layout, self.chunk.array
        if not (has_comments or layout.header or layout.is_csv or layout.roles[0] != "form"):
            # Only DOCSTART is left, in any case and after any hyphens. Two bytes of a line rule most others out.
            rows = np.flatnonzero((first_bytes == ord("-")) | (first_bytes == ord("D")) | (first_bytes == ord("d")))
            rows = rows[self.line_ends[rows] - self.line_starts[rows] >= len("DOCSTART")]
            third_bytes = data.take(self.line_starts[rows] + 2)
            yield from rows[
                (first_bytes[rows] == ord("-")) | (third_bytes == ord("C")) | (third_bytes == ord("c"))
            ].tolist()
            return
        lowered = self.chunk.data.lower()
        titles = (re.escape(line.encode().lower()) for line in (layout.header, *layout.title_lines) if line)
        for pattern in (rb"doc(?:start|ument_id|(?<=newdoc)|ument(?<=begin document))", *titles):
            places = np.array([found.start() for found in re.finditer(pattern, lowered)], np.int32)
            yield from (self.line_starts.searchsorted(places, "right") - 1).tolist()

    def _fields(self, line: int) -> list[str]:
        bounds = zip(self.starts[:, line], self.ends[:, line], strict=True)
        fields = [self.chunk.data[start:end].decode() for start, end in bounds]
        return [field.strip('"') for field in fields] if self._layout.is_csv else fields

    def _kind_of(self, line: int, count: int) -> int:
        """Return the kind of a line that is not plainly a token. This may correct the bounds of its fields."""
        text, layout, roles = self.line(line), self._layout, self._layout.roles
        if mark := re.match(DOCSTART, text):
            # Without a hyphen it may be a word, and then it has neighbours.
            neighbours = {max(0, line - 1), min(line + 1, self.line_count)} - {line}
            is_word = "-" not in mark[0] and count == len(roles) and any(map(self.line, neighbours))
            return TOKEN if is_word else NEW_DOCUMENT
        if re.match(_DOCUMENT_COMMENT, text):
            return NEW_DOCUMENT
        if text == layout.header or text in layout.title_lines:
            return TITLES
        if text.startswith("#"):
            return TOKEN if count == len(roles) and self._is_hashed_token(line, text) else SKIPPED
        if len(roles) > 1 and re.fullmatch(SECTION_MARK, text):
            return NEW_DOCUMENT if re.search("<(?:HEADLINE|DOC)>", text) else BREAK
        if count == len(roles):
            return NEW_DOCUMENT if self._fields(line)[roles.index("form")] == "-DOCSTART-" else TOKEN
        if markup := re.fullmatch(r"<(/?)(s|p|doc|text)\b.*>", text):
            return NEW_DOCUMENT if markup[0].startswith(("<doc", "<text")) else BREAK
        if count == kernels.OPEN_QUOTE:
            hint = 'write the token " as """", and no line break in a cell'
            raise self.chunk.problem("a cell's quote is not closed at its end", line, hint)
        if layout.is_csv:
            hint = f'put a cell that has "{layout.separator}" in quotes'
            raise self.chunk.problem(f"expected {len(roles)} fields, found {count}", line, hint)
        if not (self._split_at_tabs(line) or self._add_blank_form(line) or self._join_form(line)):
            hint = "use tabs if a token has a space, name the columns with --fields, or add --from text for plain text"
            raise self.chunk.problem(f"expected {len(roles)} fields, found {count}", line, hint)
        return TOKEN

    def _is_hashed_token(self, line: int, text: str) -> bool:
        """Tell a token that starts with `#` from a comment with as many fields."""
        layout = self._layout
        if re.match(r"# [\w.:]+ = ", text):
            return False
        if layout.roles[0] == "id":  # a spreadsheet's #N/A is a broken token, and no comment
            return bool(re.match(r"#\S+\t", text))
        fields = self._fields(line)
        if columns := [column for column in layout.holding(NER) if layout.prefixed[column]]:
            return tags.is_tag_in_any_style(fields[columns[0]])
        is_prose = fields[0].startswith("# ") or (text.startswith("# ") and layout.separator not in text)
        return not (is_prose or re.match(r"# .*=|# newpar", text))

    def _words(self, line: int) -> list[re.Match[bytes]]:
        return list(re.compile(rb"[^ \t]+").finditer(self.chunk.data, self.line_starts[line], self.line_ends[line]))

    def _is_last_tag(self, value: str) -> bool:
        labels = self._layout.bare_labels
        return tags.is_tag_in_any_style(value) or value in labels or bool(labels and value.isupper())

    def _set_fields(self, line: int, bounds: list[tuple[int, int]]) -> bool:
        self.starts[:, line], self.ends[:, line] = zip(*bounds, strict=True)
        return True

    def _split_at_tabs(self, line: int) -> bool:
        """Read a line that starts with an empty field or, in a ragged file, has a space before its further ones."""
        data, width = self.chunk.data, len(self._layout.roles)
        start = data.rfind(b"\n", 0, self.line_starts[line]) + 1
        cells = re.compile(rb"[^\r\n]*").match(data, start)[0].split(b"\t")  # type: ignore[index]
        if len(cells) != width and not (self._layout.is_ragged and len(cells) > width):
            return False
        starts = np.cumsum([start, *(len(cell) + 1 for cell in cells[:width])]).tolist()
        return self._set_fields(line, [(low, high - 1) for low, high in pairwise(starts)])

    def _add_blank_form(self, line: int) -> bool:
        """Read ` O` as the tag of a token that is a space."""
        roles, start, words = self._layout.roles, int(self.line_starts[line]), self._words(line)
        if roles[0] != "form" or len(words) != len(roles) - 1 or self.chunk.data[max(0, start - 1) : start] != b" ":
            return False
        bounds = [(start - 1, start), *(word.span() for word in words)]
        return self._is_last_tag(words[-1][0].decode()) and self._set_fields(line, bounds)

    def _join_form(self, line: int) -> bool:
        """Read `New York B-LOC` as a token with a space, if the last field shows that nothing else is meant."""
        roles, words = self._layout.roles, self._words(line)
        form, surplus = roles.index("form"), len(words) - len(roles)
        if surplus < 1 or roles[-1] not in (NER, NESTED) or not self._is_last_tag(words[-1][0].decode()):
            return False
        start, end = words[form].start(), words[form + surplus].end()
        joined = [word[0].decode() for word in words[form + 1 : form + surplus + 1]]
        has_tag = any(word in (OUTSIDE, *self._layout.bare_labels) or tags.PREFIXED.fullmatch(word) for word in joined)
        if has_tag or b"\t" in self.chunk.data[start:end]:
            return False
        bounds = [word.span() for word in words]
        bounds[form : form + surplus + 1] = [(start, end)]
        return self._set_fields(line, bounds)


def _offsets(opens: Mask) -> Ints:
    return np.append(np.flatnonzero(opens), len(opens)).astype(np.int32)


def _id_kind(text: str) -> int:
    if text.isdecimal():
        return _FIRST_ID if text in ("0", "1") else _NEXT_ID
    return _BAD_ID if not NO_WORD_ID.fullmatch(text) else _RANGE_ID if "-" in text else _EMPTY_NODE_ID


def _unquoted(cells: Ranges) -> Ranges:
    """Take the quotes off the cells that have them. Only those with a doubled quote inside are copied."""
    is_quoted = (cells.ends - cells.starts > 1) & (cells.data.take(cells.starts, mode="clip") == _QUOTE)
    inner = Ranges(cells.data, cells.starts + is_quoted, cells.ends - is_quoted)
    quoted, quotes = np.flatnonzero(is_quoted), np.flatnonzero(cells.data == _QUOTE)
    rows = quoted[quotes.searchsorted(inner.ends[quoted]) > quotes.searchsorted(inner.starts[quoted])]
    if not len(rows):
        return inner
    plain = {row: text.replace('""', '"') for row, text in zip(rows.tolist(), strings(inner.at(rows)), strict=True)}
    inner.ends[rows] = inner.starts[rows]
    return concat_rows(inner, sparse(plain, len(inner.starts)))
