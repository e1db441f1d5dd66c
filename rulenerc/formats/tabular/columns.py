"""Reads and retags files with a token on each line: CoNLL-2003, CoNLL-U Plus, OntoNotes, HIPE, CSV and their relatives.

`layout.py` finds what the columns hold, and `table.py` finds a chunk's fields. This module finds the tags among them.
"""

from __future__ import annotations

import re
from contextlib import suppress

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn, Tokens
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import chosen, concat_rows, judged, one_line, strings
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import Content, CorpusFile, RetagOptions, Written
from rulenerc.formats.registry import Holds
from rulenerc.formats.tabular import kernels, lines
from rulenerc.formats.tabular.layout import ColumnLayout, survey
from rulenerc.formats.tabular.multiwords import RangeLines
from rulenerc.formats.tabular.retagging import TagColumns
from rulenerc.formats.tabular.roles import DOCUMENT, HIPE_FLAGS, NER, NESTED, SENTENCE, UNUSED
from rulenerc.formats.tabular.table import TokenTable
from rulenerc.formats.tagged import changed_tokens, comment_before
from rulenerc.formats.tags import Style
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

_TAIL_BYTES = 20_000
_BEGIN_DOCUMENT = rb"#begin document \(?([^\s);]*)\)?(?:; *part (\d+))?"


class ColumnReader(lines.LineReader):
    """Reads columns in the layout that the file's head shows."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        self._layout, self.source = survey(head, source)

    def parse(self, chunk: Chunk) -> Content:
        """Find the fields of each token."""
        return _ColumnScan(self.source, self._layout, chunk).content()

    def sentence_end(self, piece: bytes) -> int:
        """Find a blank line, unless it ends no sentence or the next chunk must be told the name of its document."""
        return 0 if DOCUMENT in self._layout.roles or self._layout.ignores_blank_lines else super().sentence_end(piece)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after a sentence, and pass on the last value in a column of documents."""
        if SENTENCE in self._layout.roles and DOCUMENT not in self._layout.roles and not whole_documents:
            data = window.data  # parsing its end is enough
            start = data.rfind(b"\n", 0, max(0, len(data) - _TAIL_BYTES)) + 1
            tail = self.split_by_parsing(window._replace(data=data[start : data.rfind(b"\n") + 1]), False)
            if tail.offset:
                return tail._replace(offset=start + tail.offset)
        end = super().split(window, whole_documents)
        if not end.offset or DOCUMENT not in self._layout.roles:
            return end
        with suppress(RulenercError):  # the main pass reports it, with its line
            table = TokenTable(self._layout, window._replace(data=window.data[: end.offset]))
            end = end._replace(context=end.context._replace(before=table.name_in(DOCUMENT, len(table.rows) - 1)))
        return end


class _ColumnScan(lines.LineScan):
    """The tokens of a chunk, and the columns that hold their tags."""

    def __init__(self, source: CorpusFile, layout: ColumnLayout, chunk: Chunk) -> None:
        self.source, self.chunk, self._layout = source, chunk, layout
        table = self._table = TokenTable(layout, chunk)
        self.sentences, self.lines = table.sentences, table.rows.astype(np.int32)

    def content(self) -> Content:
        """Return all that was found."""
        table, data, roles = self._table, self.chunk.data, self._layout.roles
        content = Content(
            self.sentences,
            self.lines,
            table.line_count,
            self.field,
            self.gold,
            self.retag,
            table.marked,
            comment=lambda sentence, name: self._comment(int(self.sentences[sentence]), name),
            end_of=lambda token: lines.end_of_token(data, self.offsets[token]),
            aligned=self._aligned if HIPE_FLAGS in roles else None,
            count_extras=self.count_extras,
        )
        if roles[0] != "id" or self._layout.is_csv:
            return content
        return content._replace(
            multiwords=lambda: self.range_lines().multiwords(),
            multiword_tokens=lambda: self.range_lines().by_first_word(),
            other_lines=lambda: lines.other_lines(data, self.offsets, roles),
        )

    def _aligned(self, entities: Annotation) -> Content:
        """Return the content with these entities, and without the sentence ends that they run over."""
        spans, gold = entities.spans, self.gold()._replace(annotation=entities)
        is_inside = spans._replace(start=spans.start + 1).cover(int(self.sentences[-1]) + 1)
        sentences = self.sentences[~is_inside[self.sentences]]
        return self.content()._replace(
            sentences=sentences,
            gold=lambda: gold,
            marked=sentences.searchsorted(self.sentences[self._table.marked]).tolist(),
            comment=lambda sentence, name: self._comment(int(sentences[sentence]), name),
        )

    @cached_property
    def offsets(self) -> Ints:
        """Where each token's line starts."""
        return self._table.line_starts.take(self._table.rows)

    def _comment(self, token: int, name: str) -> str:
        """Return the `sent_id`, `text` or `newdoc` of the sentence that starts with this token."""
        role = {"sent_id": SENTENCE, "newdoc": DOCUMENT}.get(name, "")
        if role in self._layout.roles:
            value = self._table.name_in(role, token).removeprefix("Sentence: ")
            return "" if " " in value and role == SENTENCE else value
        if name == "newdoc" and self.source.format == "conll2012":
            gap = self.chunk.data[self.offsets[token - 1] if token else 0 : self.offsets[token]]
            if found := re.findall(_BEGIN_DOCUMENT, gap):
                return b"#".join(filter(None, found[-1])).decode()
        return comment_before(self.chunk.data, self.offsets, token, name)

    def scan(self, chunk: Chunk) -> _ColumnScan:
        return _ColumnScan(self.source, self._layout, chunk)

    def field(self, name: str) -> Ranges | None:
        roles = self._layout.roles
        if name == "form":
            return self._table.forms()
        if name == "misc" and HIPE_FLAGS in roles:
            flags = self._table.coded("flags", roles.index(HIPE_FLAGS))
            return chosen([EMPTY, "SpaceAfter=No"], judged(flags, "no space", lambda text: "NoSpaceAfter" in text))
        if name not in roles:
            return None
        values = self._table.values(roles.index(name))
        if not (empty := values.starts == values.ends).any():
            return values
        return concat_rows(values, chosen(["", EMPTY], empty.astype(np.int32)))

    def range_lines(self) -> RangeLines:
        table, roles, rows = self._table, self._layout.roles, self._table.range_rows
        ids = strings(table.values(roles.index("id"), rows)) if len(rows) else []
        counts = np.array(
            [int(last[:8]) - int(first[:8]) + 1 for first, last in (id.split("-") for id in ids)], np.int32
        )
        start, forms = table.rows.searchsorted(rows).astype(np.int32), table.values(roles.index("form"), rows)
        misc = table.cells(roles.index("misc"), rows) if "misc" in roles else forms._replace(ends=forms.starts)
        return RangeLines.within(self.sentences, start, start + counts, rows.astype(np.int32), forms, misc)

    def misc(self) -> Column | ShortColumn:
        if (values := self.field("misc")) is None:
            return super().misc()
        return self.range_lines().spread_items(self.chunk.coded("misc", values))

    def count_extras(self, holds: Holds) -> dict[str, int]:
        layout, key = self._layout, self.source.read_options.gold_key
        gold = [layout.titled(key)] if key else [*(layout.holding(NER) or layout.blank)[:1], *layout.holding(NESTED)]
        counts = {lines.NON_WORDS: 0 if holds.multiwords else self._table.non_words}
        counts["line end(s) with further columns"] = self._table.count_ragged()
        for column, role in enumerate(layout.roles):
            if role in (NER, NESTED, UNUSED) and column not in gold:
                filled = kernels.count_filled(self._table.values(column), b"_-O")
                counts[f"value(s) of column {layout.titles[column] or column + 1}"] = filled
        return counts

    def _tag_columns(self, key: str | None, option: str) -> list[int]:
        """Return the column that the key names or, for the default key, those that hold each level of entities."""
        layout = self._layout
        if key and (column := layout.titled(key)) is not None:
            return [column, *layout.holding(NESTED)] if key == DEFAULT_KEY and option == "--key" else [column]
        if key not in (None, DEFAULT_KEY):
            return []
        candidates = layout.holding(NER)
        if list(layout.blank) != candidates:
            candidates = list(filter(self._has_late_tags, layout.blank)) or candidates
        if not candidates:
            return []
        names = [layout.titles[column] if layout.header else str(column + 1) for column in candidates]
        fields = ",".join(NESTED if at in candidates[1:] else role for at, role in enumerate(layout.roles))
        self.only(names, option, f"; for nested entities, give --fields {fields}")
        return [candidates[0], *layout.holding(NESTED)]

    def _tags_at(self, column: int) -> Column | ShortColumn:
        words = self._table.tags(column)
        if not len(self._table.range_rows):
            return words
        ranges = self.range_lines()
        own = strings(self._table.values(column, ranges.lines.astype(np.int64)))
        return ranges.spread_tags(ShortColumn(*words.factorized()), own)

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

    def _items_key(self, column: int) -> str:
        """Return the key in MISC for the nested entities and the fields that go with a column, if there is a place."""
        has_place = self.source.format == "conllup" and "misc" in self._layout.roles
        return lines.plus_key(self._layout.titles[column]) if has_place else ""

    def tag_bounds(self) -> Ints:
        return self._table.bounds

    def tag_levels(self) -> list[Column | ShortColumn]:
        key = self.source.read_options.gold_key
        if columns := self._tag_columns(key, "--gold-key"):
            self._item_key = self._items_key(columns[0]) or DEFAULT_KEY
            if (sample := self._sample_at(columns[0])) and all(tag.isdecimal() or tag == OUTSIDE for tag in sample):
                hint = "list the tags in order from 0, as in --labels O,B-PER,I-PER"
                raise error("the entity tags are numbers", Location(self.source.path), hint)
            in_misc = super().tag_levels()[1:] if self._items_key(columns[0]) else []
            return [*map(self._tags_at, columns), *in_misc]
        if key not in (None, DEFAULT_KEY) and "misc" not in self._layout.roles:
            raise error(f"no column is named {key}", Location(self.source.path), "give its number, counted from 1")
        return super().tag_levels()

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        """Write the entities in the file's own scheme, unless the format is another. A new key adds a column."""
        layout, width = self._layout, len(self._layout.roles)
        scheme = None if options.format == self.source.format else options.format
        columns = [] if entities is None else self._tag_columns(options.key, "--key")
        if entities is None:
            written = Written(self.chunk.data)
        elif columns:
            written = self._with_tags(columns, entities, options, scheme)
        elif "misc" in layout.roles and not scheme and not layout.is_csv:
            misc = layout.roles.index("misc")
            written = self.retag_misc(self._table.cells(misc), misc, entities, options)
        elif layout.is_ragged:
            message = f"the lines differ in their number of columns, so none can be added for {options.key}"
            raise error(message, Location(self.source.path), "remove --key, or give --to conllu")
        else:
            writer = TagColumns(layout._replace(labels=()), self._table, Style(scheme or "iob2"))
            written, width = writer.with_new_column(entities, options.key), width + 1
        marks = {at: self._mark(name, width) for at, name in options.marks.items() if at not in self._table.marked}
        return lines.with_marks(written, self, marks, layout.header)

    def _mark(self, name: str, width: int) -> str:
        """Return the lines that start a document: CoNLL-2003's mark in its relatives, and else a comment."""
        if self._layout.roles[0] != "form" or self.source.format != "columns":
            return f"# newdoc id = {one_line(name)}\n"
        return self._layout.separator.join(["-DOCSTART-", *["-X-"] * (width - 2), OUTSIDE][:width]) + "\n\n"

    def _with_tags(
        self, columns: list[int], entities: Annotation, options: RetagOptions, scheme: str | None
    ) -> Written:
        layout, first, gold_key = self._layout, columns[0], self.source.read_options.gold_key
        if layout.roles[first] not in (NER, NESTED, UNUSED):
            message = f"column {options.key} contains {layout.roles[first].upper()}, which the tags would overwrite"
            raise error(message, Location(self.source.path), "give --key a new name, to add a column")
        changed: Mask | None = None
        is_edit = not scheme and self.is_edit(options, lambda: columns == self._tag_columns(gold_key, "--gold-key"))
        if is_edit and options.original is not None:
            changed = changed_tokens(options.original, entities, len(self.lines))
            if not changed.any():
                return Written(self.chunk.data)
        sample = self._sample_at(first)
        style = tags.style_of(sample or layout.labels)
        if scheme:
            style = Style(scheme, stack_sign=style.stack_sign)
            layout = layout._replace(labels=())
        elif first in layout.dashed:
            style = style._replace(outside="-")
        writer = TagColumns(layout, self._table, style, has_spaced_labels=any(" " in tag for tag in sample))
        return writer.with_tags(columns, entities, changed, self.range_lines(), self._items_key(first))
