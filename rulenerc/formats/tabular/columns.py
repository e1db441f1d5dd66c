"""Files with a token on each line: CoNLL-2002 and 2003, CoNLL-U Plus, and their many relatives."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import Column, ShortColumn
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import OUTSIDE, Spans
from rulenerc.diagnostics import Location, error
from rulenerc.formats import block, tags
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.concat import chosen, concat_rows, judged, spliced
from rulenerc.formats.detect import DOCSTART
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.output import losses
from rulenerc.formats.tabular import conllu
from rulenerc.formats.tabular import layout as column_layout
from rulenerc.formats.tabular.kernels import FieldBounds, split_columns
from rulenerc.formats.tabular.layout import NER, UNUSED, ColumnLayout
from rulenerc.native.interner import Ranges

_TOKEN, _SKIPPED, _BREAK, _DOCUMENT = range(4)  # what a line is
_NEXT_ID, _FIRST_ID, _RANGE_ID, _BAD_ID = range(4)


class Block(block.Block):
    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        return column_layout.surveyed(head, source)

    def _parse(self) -> None:
        self._layout: ColumnLayout = self.source.layout
        width, room = len(self._layout.roles), self.line_count + 1
        starts, ends = np.zeros((2, width, room), np.int32)
        self._line_starts, self._line_ends, counts = np.zeros((3, room), np.int32)
        first = len(BOM_UTF8) if self.data.startswith(BOM_UTF8) else 0
        whole_lines = Ranges(self.bytes, self._line_starts, self._line_ends)
        split_columns(self.bytes, first, len(self.data), FieldBounds(starts, ends, width, room), whole_lines, counts)

        kinds = self._kinds = np.where(counts == 0, _BREAK, _TOKEN)
        hashed = np.zeros(room, np.bool_)
        hashed[counts > 0] = self.bytes[self._line_starts[counts > 0]] == ord("#")
        kinds[hashed & (counts != width)] = _SKIPPED
        doubtful = np.flatnonzero((counts > 0) & (hashed == (counts == width))).tolist()
        telling = (b"docstart", b"newdoc", self._layout.header.lower().encode())
        for line in sorted({*doubtful, *self._lines_with(filter(None, telling))}):
            kinds[line] = self._kind_of(line, int(counts[line]), starts[:, line], ends[:, line])

        lines = np.flatnonzero(kinds == _TOKEN)
        opens = np.zeros(len(lines), np.bool_)
        for column in self._layout.holding("id")[:1]:
            ids = judged(
                self._coded("id", Ranges(self.bytes, starts[column, lines], ends[column, lines])), "kind", _id_kind
            )
            if (ids == _BAD_ID).any():
                raise self.problem("this is not a token's number", lines[ids.argmax()], "expected one such as 3 or 3-4")
            kinds[lines[ids == _RANGE_ID]] = _SKIPPED
            lines, ids = lines[ids != _RANGE_ID], ids[ids != _RANGE_ID]
            opens = (ids == _FIRST_ID) & (np.roll(ids, 1) != _FIRST_ID)  # some count from 0
        opens |= np.diff((kinds >= _BREAK).cumsum()[lines], prepend=-1) > 0
        self.lines, self.offsets = lines.astype(np.int32), self._line_starts[lines]
        self._starts, self._ends = starts.take(lines, axis=1), ends.take(lines, axis=1)
        self.sentences = np.append(np.flatnonzero(opens), len(lines)).astype(np.int32)
        self.marked = self.sentences.searchsorted(lines.searchsorted(np.flatnonzero(kinds == _DOCUMENT))).tolist()
        forms = self._column_at(self._layout.roles.index("form"))
        if (empty := forms.starts == forms.ends).any():
            raise self.problem("the token is empty", lines[empty.argmax()], "write it, or remove the line")

    def _lines_with(self, words: Iterator[bytes]) -> list[int]:
        lowered = self.data.lower()
        places = [found.start() for word in words for found in re.finditer(re.escape(word), lowered)]
        return (self._line_starts.searchsorted(places, "right") - 1).tolist()  # type: ignore[no-any-return]

    def _line(self, line: int) -> str:
        return self.data[self._line_starts[line] : self._line_ends[line]].decode()

    def _kind_of(self, line: int, count: int, starts: Ints, ends: Ints) -> int:
        """For the few lines that are not plainly tokens. May mend the bounds of their fields."""
        text, roles = self._line(line), self._layout.roles
        if mark := re.match(DOCSTART, text):
            # Without a hyphen it may be a word, and then it has neighbours.
            neighbours = {max(0, line - 1), min(line + 1, self.line_count)} - {line}
            is_word = "-" not in mark[0] and count == len(roles) and any(map(self._line, neighbours))
            return _TOKEN if is_word else _DOCUMENT
        if re.match(r"(?i)#[ \t]*newdoc(?:$|[ _]+id\b)", text):
            return _DOCUMENT
        if text == self._layout.header:
            return _SKIPPED
        if text.startswith("#"):
            if count != len(roles) or re.match(r"# [\w.]+ = ", text):
                return _SKIPPED
            if roles[0] == "id":  # a spreadsheet's #N/A is a broken token, and no comment
                return _TOKEN if re.match(r"#\S+\t", text) else _SKIPPED
            fields = [self.data[start:end].decode() for start, end in zip(starts, ends, strict=True)]
            if columns := [column for column in self._layout.holding(NER) if self._layout.prefixed[column]]:
                return _TOKEN if tags.is_tag(tag := fields[columns[0]]) or tags.is_prefixed(tag) else _SKIPPED
            prose = fields[0].startswith("# ") or (text.startswith("# ") and self._layout.separator not in text)
            return _SKIPPED if prose or re.match(r"# .*=|# newpar", text) else _TOKEN
        if count == len(roles):
            return _TOKEN
        if markup := re.fullmatch(r"<(/?)(s|p|doc|text)\b.*>", text):
            return _DOCUMENT if markup[0].startswith(("<doc", "<text")) else _BREAK
        if not self._join_form(line, starts, ends):
            hint = "part fields by tabs if a token has a space; --fields names the columns, and --from text reads prose"
            raise self.problem(f"expected {len(roles)} fields, found {count}", line, hint)
        return _TOKEN

    def _join_form(self, line: int, starts: Ints, ends: Ints) -> bool:
        """Reads `New York B-LOC` as a token with a space, where the last field shows that nothing else is meant."""
        roles = self._layout.roles
        words = list(re.compile(rb"[^ \t]+").finditer(self.data, self._line_starts[line], self._line_ends[line]))
        form, surplus = roles.index("form"), len(words) - len(roles)
        last, labels = words[-1][0].decode(), self._layout.bare_labels
        if surplus < 1 or roles[-1] != NER or not (tags.is_tag(last) or last in labels or (labels and last.isupper())):
            return False
        start, end = words[form].start(), words[form + surplus].end()
        joined = [word[0].decode() for word in words[form + 1 : form + surplus + 1]]
        if b"\t" in self.data[start:end] or any(
            word in (OUTSIDE, *labels) or tags.PREFIXED.fullmatch(word) for word in joined
        ):
            return False
        bounds = [word.span() for word in words]
        bounds[form : form + surplus + 1] = [(start, end)]
        starts[:], ends[:] = zip(*bounds, strict=True)
        return True

    def _column_at(self, column: int) -> Ranges:
        return Ranges(self.bytes, self._starts[column], self._ends[column])

    def _field(self, name: str) -> Ranges | None:
        if name not in self._layout.roles:
            return None
        values = self._column_at(self._layout.roles.index(name))
        if not (empty := values.starts == values.ends).any():
            return values
        return concat_rows(values, chosen(["", "_"], empty.astype(np.int32)))

    def multiword_tokens(self) -> dict[int, tuple[str, int, str]]:
        return conllu.multiword_tokens(self, self._layout.roles) if self._layout.roles[0] == "id" else {}

    def other_lines(self) -> Iterator[tuple[int, bool, str]]:
        return conllu.other_lines(self, self._layout.roles) if self._layout.roles[0] == "id" else iter(())

    def extras(self) -> Counter[str]:
        layout, key = self._layout, self.source.read_options.gold_key
        entities = layout.titled(key) if key else next(iter(layout.holding(NER) or layout.blank), None)
        others = [column for column, role in enumerate(layout.roles) if role in (NER, UNUSED) and column != entities]
        return Counter(
            {
                f"value(s) of column {layout.titles[at]}": block.count_filled(self._column_at(at), b"_-O")
                for at in others
            }
        )

    def _tag_column(self, key: str | None, option: str) -> int | None:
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
        self._only([layout.titles[column] if layout.header else str(column + 1) for column in candidates], option)
        return candidates[0]

    def _tags_at(self, column: int) -> Column:
        return self._coded("tags", self._column_at(column))

    def _has_late_tags(self, column: int) -> bool:
        sample = self._sample(column, lambda block: block._tags_at(column))
        return any(map(tags.PREFIXED.fullmatch, sample)) and tags.style_of(sample).scheme != "io"

    def _tag_levels(self) -> list[Column | ShortColumn]:
        key = self.source.read_options.gold_key
        if (column := self._tag_column(key, "--gold-key")) is not None:
            return [self._tags_at(column)]
        if key not in (None, DEFAULT_KEY) and "misc" not in self._layout.roles:
            raise error(f"no column is named {key}", Location(self.source.path), "give its number, counted from 1")
        return super()._tag_levels()

    def tagged(self, result: Result) -> bytes | memoryview:
        return self.tagged_in(result, None)

    def tagged_in(self, result: Result, scheme: str | None) -> bytes | memoryview:
        """By default in the file's own scheme. A key that names no column adds one."""
        layout, key = self._layout, self.source.read_options.key
        column = self._tag_column(key, "--key")
        if column is None and "misc" in layout.roles and not scheme:
            misc = self._column_at(layout.roles.index("misc"))
            out, self.replaced_tags = conllu.with_items(misc, result, key)
            return out
        self.left_out += losses.of_entities(result, "columns")
        if column is None:
            return self._with_new_column(self._outermost(result), key, scheme or "iob2")
        if layout.roles[column] not in (NER, UNUSED):
            message = f"column {key} holds {layout.roles[column].upper()}, which the tags would overwrite"
            raise error(message, Location(self.source.path), "give --key a new name, to add a column")
        scheme = scheme or tags.style_of(self._sample(column, lambda block: block._tags_at(column))).scheme
        codes, names = self._encoded(self._outermost(result), scheme)
        inside = judged(self._tags_at(column), "inside", lambda tag: tag not in tags.NO_TAG)
        self.replaced_tags = int(inside.sum())
        rows = np.flatnonzero(inside | codes)
        return spliced(
            Ranges(self.bytes, self._starts[column, rows], self._ends[column, rows]), chosen(names, codes[rows])
        )

    def _encoded(self, spans: Spans, scheme: str) -> tuple[Ints, list[str]]:
        if self._layout.separator == " ":
            tags.check_labels(spans, tags.NO_SINGLE_WORD, "columns that are separated by spaces")
        tags.check_labels(spans, tags.NO_TRIMMED_LINE, "a column")
        self._count_merged(spans, scheme)
        return tags.encoded(spans, self.sentences, scheme)

    def _with_new_column(self, spans: Spans, key: str, scheme: str) -> bytes:
        layout = self._layout
        codes, names = self._encoded(spans, scheme)
        title = (
            f" {key if ':' in key else f'RULENERC:{key}'}" if layout.header.startswith("#") else layout.separator + key
        )
        texts = [*(layout.separator + name for name in (*names, "_")), title]
        added = np.full(len(self._kinds), -1, np.int32)
        added[self.lines] = codes
        for line in np.flatnonzero((self._kinds == _SKIPPED) | (self._kinds == _DOCUMENT)).tolist():
            text = self._line(line)
            if text == layout.header:
                added[line] = len(texts) - 1
            elif not text.startswith(("#", "<")):
                added[line] = len(names) if self._kinds[line] == _SKIPPED else 0
        lines, ends = np.flatnonzero(added >= 0), self._line_ends.copy()
        ends[self.lines] = self._ends[-1]
        return spliced(Ranges(self.bytes, ends[lines], ends[lines]), chosen(texts, added[lines]))


def _id_kind(text: str) -> int:
    if text.isdecimal():
        return _FIRST_ID if text in ("0", "1") else _NEXT_ID
    return _RANGE_ID if column_layout.NO_WORD_ID.fullmatch(text) else _BAD_ID
