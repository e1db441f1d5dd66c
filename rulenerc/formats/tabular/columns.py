"""Reads files with a token on each line: CoNLL-2002 and 2003, CoNLL-U Plus, and their many relatives.

A kernel splits every line into fields. A line with the file's usual number of them is a token. Only the few others, and
those that may be comments or marks, are looked at in Python.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.diagnostics import Location, error
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import chosen, concat_rows, judged, one_line, spliced
from rulenerc.formats.detect import DOCSTART
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import Content, CorpusFile, RetagOptions, Written, lost_fields
from rulenerc.formats.registry import Holds
from rulenerc.formats.tabular import kernels, lines
from rulenerc.formats.tabular.layout import NER, NO_WORD_ID, UNUSED, ColumnLayout, survey
from rulenerc.formats.tagged import TaggedScan, changed_tokens, comment_before, outermost_tags
from rulenerc.formats.tags import Style
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

_TOKEN, _SKIPPED, _BREAK, _DOCUMENT = range(4)  # kinds of line
_NEXT_ID, _FIRST_ID, _RANGE_ID, _BAD_ID = range(4)


class ColumnReader(lines.LineReader):
    """Reads columns in the layout that the file's head shows."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        self._layout, self.source = survey(head, source)

    def parse(self, chunk: Chunk) -> Content:
        """Find the fields of each token."""
        scan, data, roles = _ColumnScan(self.source, self._layout, chunk), chunk.data, self._layout.roles
        content = Content(
            scan.sentences,
            scan.lines,
            scan.line_count,
            scan.field,
            scan.gold,
            scan.retag,
            scan.marked,
            comment=lambda sentence, name: comment_before(data, scan.offsets, scan.sentences[sentence], name),
            end_of=lambda token: lines.end_of_token(data, scan.offsets[token]),
            count_extras=scan.count_extras,
        )
        if roles[0] != "id":
            return content
        return content._replace(
            multiword_tokens=lambda: lines.multiword_tokens(data, scan.offsets, roles),
            other_lines=lambda: lines.other_lines(data, scan.offsets, roles),
        )


class _ColumnScan(TaggedScan):
    """The kind of each line of a chunk, and the bounds of its fields."""

    def __init__(self, source: CorpusFile, layout: ColumnLayout, chunk: Chunk) -> None:
        self.source, self.chunk, self._layout, self.line_count = source, chunk, layout, chunk.count_lines()
        data, width, capacity = chunk.array, len(layout.roles), self.line_count + 1
        self._starts, self._ends = np.zeros((2, width, capacity), np.int32)
        self._line_starts, self._line_ends, counts = np.zeros((3, capacity), np.int32)
        first = len(BOM_UTF8) if chunk.data.startswith(BOM_UTF8) else 0
        fields = kernels.FieldBounds(self._starts, self._ends, width, capacity)
        kernels.split_columns(data, first, len(data), fields, Ranges(data, self._line_starts, self._line_ends), counts)
        kinds = self._kinds = self._line_kinds(counts)

        rows = np.flatnonzero(kinds == _TOKEN)
        opens, self._non_words = np.zeros(len(rows), np.bool_), 0
        if "id" in layout.roles:
            ids = judged(chunk.coded("id", self._column_at(layout.roles.index("id"), rows)), "kind", _id_kind)
            if (ids == _BAD_ID).any():
                raise chunk.problem("this is not a token's number", rows[ids.argmax()], "expected one such as 3 or 3-4")
            is_word = ids != _RANGE_ID
            kinds[rows[~is_word]], self._non_words = _SKIPPED, int(np.count_nonzero(~is_word))
            rows, ids = rows[is_word], ids[is_word]
            opens = (ids == _FIRST_ID) & (np.roll(ids, 1) != _FIRST_ID)  # some count from 0
        after_breaks = rows.searchsorted(np.flatnonzero(kinds >= _BREAK))
        opens[after_breaks[after_breaks < len(rows)]] = True
        opens[:1] = True
        self._rows, self.lines = rows, rows.astype(np.int32)
        self.sentences = np.append(np.flatnonzero(opens), len(rows)).astype(np.int32)
        self.marked = self.sentences.searchsorted(rows.searchsorted(np.flatnonzero(kinds == _DOCUMENT))).tolist()
        self._forms = self._column_at(layout.roles.index("form"))
        if (empty := self._forms.starts == self._forms.ends).any():
            raise chunk.problem("the token is empty", rows[empty.argmax()], "write it, or remove the line")

    @cached_property
    def offsets(self) -> Ints:
        """Where each token's line starts."""
        return self._line_starts.take(self._rows)

    def scan(self, chunk: Chunk) -> _ColumnScan:
        return _ColumnScan(self.source, self._layout, chunk)

    def _line_kinds(self, counts: Ints) -> Bytes:
        """Return the kind of each line, given how many fields it has."""
        is_filled, has_all_fields = counts > 0, counts == len(self._layout.roles)
        kinds: Bytes = np.where(is_filled, np.uint8(_TOKEN), np.uint8(_BREAK))
        if not self.chunk.data:
            return kinds
        first_bytes = self.chunk.array.take(self._line_starts, mode="clip")
        hashed = is_filled & (first_bytes == ord("#"))
        kinds[hashed & ~has_all_fields] = _SKIPPED
        doubtful = np.flatnonzero(is_filled & (hashed == has_all_fields)).tolist()
        for line in sorted({*doubtful, *self._lines_like_marks(first_bytes, hashed.any())}):
            kinds[line] = self._kind_of(line, int(counts[line]))
        return kinds

    def _lines_like_marks(self, first_bytes: Bytes, has_comments: bool) -> Iterator[int]:
        """Yield the lines that may start a document or repeat the header."""
        layout, data = self._layout, self.chunk.array
        if not (has_comments or layout.header or layout.roles[0] != "form"):
            # Only DOCSTART is left, in any case and after any hyphens. Two bytes of a line rule most others out.
            rows = np.flatnonzero((first_bytes == ord("-")) | (first_bytes == ord("D")) | (first_bytes == ord("d")))
            rows = rows[self._line_ends[rows] - self._line_starts[rows] >= len("DOCSTART")]
            third_bytes = data.take(self._line_starts[rows] + 2)
            yield from rows[
                (first_bytes[rows] == ord("-")) | (third_bytes == ord("C")) | (third_bytes == ord("c"))
            ].tolist()
            return
        lowered = self.chunk.data.lower()
        for word in filter(None, (b"docstart", b"newdoc", layout.header.encode().lower())):
            places = np.array([found.start() for found in re.finditer(re.escape(word), lowered)], np.int32)
            yield from (self._line_starts.searchsorted(places, "right") - 1).tolist()

    def _line(self, line: int) -> str:
        return self.chunk.data[self._line_starts[line] : self._line_ends[line]].decode()

    def _kind_of(self, line: int, count: int) -> int:
        """Return the kind of a line that is not plainly a token. This may correct the bounds of its fields."""
        text, layout, roles = self._line(line), self._layout, self._layout.roles
        if mark := re.match(DOCSTART, text):
            # Without a hyphen it may be a word, and then it has neighbours.
            neighbours = {max(0, line - 1), min(line + 1, self.line_count)} - {line}
            is_word = "-" not in mark[0] and count == len(roles) and any(map(self._line, neighbours))
            return _TOKEN if is_word else _DOCUMENT
        if re.match(r"(?i)#[ \t]*newdoc(?:$|[ _]+id\b)", text):
            return _DOCUMENT
        if text == layout.header:
            return _SKIPPED
        if text.startswith("#"):
            return _TOKEN if count == len(roles) and self._is_hashed_token(line, text) else _SKIPPED
        if count == len(roles):
            return _TOKEN
        if markup := re.fullmatch(r"<(/?)(s|p|doc|text)\b.*>", text):
            return _DOCUMENT if markup[0].startswith(("<doc", "<text")) else _BREAK
        if not self._join_form(line):
            hint = "separate fields by tabs if a token has a space; --fields names the columns; --from text reads prose"
            raise self.chunk.problem(f"expected {len(roles)} fields, found {count}", line, hint)
        return _TOKEN

    def _is_hashed_token(self, line: int, text: str) -> bool:
        """Tell a token that starts with `#` from a comment with as many fields."""
        layout = self._layout
        if re.match(r"# [\w.]+ = ", text):
            return False
        if layout.roles[0] == "id":  # a spreadsheet's #N/A is a broken token, and no comment
            return bool(re.match(r"#\S+\t", text))
        bounds = zip(self._starts[:, line], self._ends[:, line], strict=True)
        fields = [self.chunk.data[start:end].decode() for start, end in bounds]
        if columns := [column for column in layout.holding(NER) if layout.prefixed[column]]:
            return tags.is_tag(fields[columns[0]]) or tags.is_prefixed(fields[columns[0]])
        is_prose = fields[0].startswith("# ") or (text.startswith("# ") and layout.separator not in text)
        return not (is_prose or re.match(r"# .*=|# newpar", text))

    def _join_form(self, line: int) -> bool:
        """Read `New York B-LOC` as a token with a space, if the last field shows that nothing else is meant."""
        data, roles = self.chunk.data, self._layout.roles
        words = list(re.compile(rb"[^ \t]+").finditer(data, self._line_starts[line], self._line_ends[line]))
        form, surplus = roles.index("form"), len(words) - len(roles)
        last, labels = words[-1][0].decode(), self._layout.bare_labels
        if surplus < 1 or roles[-1] != NER or not (tags.is_tag(last) or last in labels or (labels and last.isupper())):
            return False
        start, end = words[form].start(), words[form + surplus].end()
        joined = [word[0].decode() for word in words[form + 1 : form + surplus + 1]]
        has_tag = any(word in (OUTSIDE, *labels) or tags.PREFIXED.fullmatch(word) for word in joined)
        if has_tag or b"\t" in data[start:end]:
            return False
        bounds = [word.span() for word in words]
        bounds[form : form + surplus + 1] = [(start, end)]
        self._starts[:, line], self._ends[:, line] = zip(*bounds, strict=True)
        return True

    def _column_at(self, column: int, rows: Longs | None = None) -> Ranges:
        """Return a column's fields in these lines, or else in those of the tokens."""
        return Ranges(self.chunk.array, self._starts[column], self._ends[column]).at(
            self._rows if rows is None else rows
        )

    def field(self, name: str) -> Ranges | None:
        if name == "form":
            return self._forms
        if name not in self._layout.roles:
            return None
        values = self._column_at(self._layout.roles.index(name))
        if not (empty := values.starts == values.ends).any():
            return values
        return concat_rows(values, chosen(["", "_"], empty.astype(np.int32)))

    def misc(self) -> Column | ShortColumn:
        return super().misc() if (values := self.field("misc")) is None else self.chunk.coded("misc", values)

    def count_extras(self, holds: Holds) -> dict[str, int]:
        layout, key = self._layout, self.source.read_options.gold_key
        gold = layout.titled(key) if key else next(iter(layout.holding(NER) or layout.blank), None)
        counts = {lines.NON_WORDS: 0 if holds.multiwords else self._non_words}
        for column, role in enumerate(layout.roles):
            if role in (NER, UNUSED) and column != gold:
                counts[f"value(s) of column {layout.titles[column]}"] = kernels.count_filled(
                    self._column_at(column), b"_-O"
                )
        return counts

    def _tag_column(self, key: str | None, option: str) -> int | None:
        """Return the column that the key names or, for the default key, the one that holds entity tags."""
        layout = self._layout
        if key and (column := layout.titled(key)) is not None:
            return column
        if key not in (None, DEFAULT_KEY):
            return None
        candidates = layout.holding(NER)
        if list(layout.blank) != candidates:
            candidates = list(filter(self._has_late_tags, layout.blank)) or candidates
        if not candidates:
            return None
        self.only([layout.titles[column] if layout.header else str(column + 1) for column in candidates], option)
        return candidates[0]

    def _tags_at(self, column: int) -> Column:
        return self.chunk.coded("tags", self._column_at(column))

    def _sample_at(self, column: int) -> list[str]:
        """Return the file's first tags in a column. Most chunks of a file without any are ruled out unparsed."""

        def find(chunk: Chunk) -> list[str]:
            if chunk is self.chunk:
                return tags.sample(self._tags_at(column))
            if kernels.may_have_tags(chunk.array, len(chunk.data), column, len(self._layout.roles)):
                return tags.sample(self.scan(chunk)._tags_at(column))
            return []

        return self.chunk.first_in_file(("tags", column), find, tags.SAMPLE_SIZE)

    def _has_late_tags(self, column: int) -> bool:
        sample = self._sample_at(column)
        return any(map(tags.PREFIXED.fullmatch, sample)) and tags.style_of(sample).scheme != "io"

    def tag_levels(self) -> list[Column | ShortColumn]:
        key = self.source.read_options.gold_key
        if (column := self._tag_column(key, "--gold-key")) is not None:
            return [self._tags_at(column)]
        if key not in (None, DEFAULT_KEY) and "misc" not in self._layout.roles:
            raise error(f"no column is named {key}", Location(self.source.path), "give its number, counted from 1")
        return super().tag_levels()

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        """Write the entities in the file's own scheme, unless the format is another. A new key adds a column."""
        layout, width = self._layout, len(self._layout.roles)
        scheme = None if options.format == self.source.format else options.format
        column = None if entities is None else self._tag_column(options.key, "--key")
        if entities is None:
            written = Written(self.chunk.data)
        elif column is not None:
            written = self._with_tags(column, entities, options, scheme)
        elif "misc" in layout.roles and not scheme:
            written = lines.retag_misc(self, self._column_at(layout.roles.index("misc")), entities, options)
        else:
            written, width = self._with_new_column(entities, options.key, Style(scheme or "iob2")), width + 1
        marks = {at: self._mark(name, width) for at, name in options.marks.items() if at not in self.marked}
        return lines.with_marks(written, self, marks, layout.header)

    def _mark(self, name: str, width: int) -> str:
        """Return the lines that start a document: a comment in CoNLL-U's relatives, and else CoNLL-2003's mark."""
        if self._layout.roles[0] != "form" or self.source.format == "conllup":
            return f"# newdoc id = {one_line(name)}\n"
        return self._layout.separator.join(["-DOCSTART-", *["-X-"] * (width - 2), OUTSIDE][:width]) + "\n\n"

    def _with_tags(self, column: int, entities: Annotation, options: RetagOptions, scheme: str | None) -> Written:
        if self._layout.roles[column] not in (NER, UNUSED):
            message = f"column {options.key} holds {self._layout.roles[column].upper()}, which the tags would overwrite"
            raise error(message, Location(self.source.path), "give --key a new name, to add a column")
        gold_key = self.source.read_options.gold_key
        is_edit = not scheme and self.is_edit(options, lambda: column == self._tag_column(gold_key, "--gold-key"))
        style = Style(scheme) if scheme else tags.style_of(self._sample_at(column))
        codes, names, losses = self._encoded(entities, style if is_edit else Style(style.scheme))
        inside = judged(self._tags_at(column), "inside", lambda tag: tag not in tags.NO_TAG)
        if is_edit and options.original is not None:
            rows = np.flatnonzero(changed_tokens(options.original, entities, len(codes)))
        else:
            rows = np.flatnonzero((inside | codes) != 0)
        data = spliced(self._column_at(column, self._rows[rows]), chosen(names, codes[rows]))
        return Written(data, losses, int(inside[rows].sum()))

    def _encoded(self, entities: Annotation, style: Style) -> tuple[Ints, list[str], dict[str, int]]:
        """Return a code for each token, the tags, and what a column of them leaves out."""
        unfit, where = tags.NO_TRIMMED_LINE, "a column"
        if self._layout.separator == " ":
            unfit, where = tags.NO_SINGLE_WORD, "columns that are separated by spaces"
        codes, names, losses = outermost_tags(entities, self.sentences, style, unfit, where)
        return codes, names, {**lost_fields(entities), **losses}

    def _with_new_column(self, entities: Annotation, key: str, style: Style) -> Written:
        layout = self._layout
        codes, names, losses = self._encoded(entities, style)
        title = f" {lines.plus_title(key)}" if layout.header.startswith("#") else layout.separator + key
        texts = [*(layout.separator + name for name in (*names, "_")), title]
        added = np.full(len(self._kinds), -1, np.int32)
        added[self._rows] = codes
        for line in np.flatnonzero((self._kinds == _SKIPPED) | (self._kinds == _DOCUMENT)).tolist():
            text = self._line(line)
            if text == layout.header:
                added[line] = len(texts) - 1
            elif not text.startswith(("#", "<")):
                added[line] = len(names) if self._kinds[line] == _SKIPPED else 0
        rows, ends = np.flatnonzero(added >= 0), self._line_ends.copy()
        ends[self._rows] = self._ends[-1].take(self._rows)
        return Written(spliced(Ranges(self.chunk.array, ends[rows], ends[rows]), chosen(texts, added[rows])), losses)


def _id_kind(text: str) -> int:
    if text.isdecimal():
        return _FIRST_ID if text in ("0", "1") else _NEXT_ID
    return _RANGE_ID if NO_WORD_ID.fullmatch(text) else _BAD_ID
