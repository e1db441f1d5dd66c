"""Writes entities into the columns of a chunk's own bytes."""

from __future__ import annotations

import numpy as np

from rulenerc.arrays import Ints, Longs, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.diagnostics import error
from rulenerc.formats import tags
from rulenerc.formats.concat import chosen, judged, spliced, strings
from rulenerc.formats.reader import OVERLAPPING, Written, lost_fields
from rulenerc.formats.tabular import lines
from rulenerc.formats.tabular.layout import ColumnLayout
from rulenerc.formats.tabular.multiwords import RangeLines
from rulenerc.formats.tabular.table import NEW_DOCUMENT, SKIPPED, TITLES, TokenTable
from rulenerc.formats.tagged import merged_borders
from rulenerc.formats.tags import Style, nesting
from rulenerc.native.interner import Ranges


class TagColumns:
    """Puts tags in one style into a table: in the place of old ones, or in a new column."""

    def __init__(self, layout: ColumnLayout, table: TokenTable, style: Style, has_spaced_labels: bool = False) -> None:
        self._layout, self._table, self._style, self._has_spaced_labels = layout, table, style, has_spaced_labels
        self._old: list[Ranges] = []
        self._texts, self._codes = list[str](), list[Ints]()

    def with_tags(
        self, columns: list[int], entities: Annotation, changed: Mask | None, ranges: RangeLines, items_key: str
    ) -> Written:
        """Write a level of nesting into each column, for the `changed` tokens or else for all.

        With an `items_key`, the fields and the further levels go into MISC under it.
        """
        table, replaced = self._table, 0
        levels = self._encoded(entities, len(columns))
        for column, (codes, names) in zip(columns, levels, strict=True):
            tagged = ranges.at(self._has_tag(column, ranges.lines.astype(np.int64)) > 0)
            had_tag = self._has_tag(column, table.rows)
            rows = np.flatnonzero((had_tag | codes) != 0 if changed is None else tagged.tied(changed))
            self._replace(column, table.rows[rows], names, codes[rows])
            replaced += int(had_tag[rows].sum())
            cleared = tagged.lines if changed is None else tagged.lines[changed[tagged.start]]
            self._replace(column, cleared.astype(np.int64), [EMPTY], np.zeros(len(cleared), np.int32))
        losses = self._losses(entities if changed is None else entities.at(changed[entities.spans.start]), len(columns))
        if items_key and len(columns) == 1:
            self._replace_items(entities, changed, items_key)
            losses = merged_borders(entities, table.bounds, self._style)
        return Written(self._spliced(), losses, replaced)

    def with_new_column(self, entities: Annotation, key: str) -> Written:
        """Add a last column, which has the key as its title if the others have titles."""
        layout, table = self._layout, self._table
        ((codes, names),) = self._encoded(entities, 1)
        title = f" {lines.plus_title(key)}" if layout.header.startswith("#") else layout.separator + self._cell(key)
        texts = [*(layout.separator + name for name in (*names, EMPTY)), title]
        added = np.full(len(table.kinds), -1, np.int32)
        added[table.rows] = codes
        for line in np.flatnonzero(np.isin(table.kinds, (SKIPPED, TITLES, NEW_DOCUMENT))).tolist():
            text = table.line(line)
            if text == layout.header:
                added[line] = len(texts) - 1
            elif not text.startswith(("#", "<")) and text not in layout.title_lines:
                added[line] = len(names) if table.kinds[line] == SKIPPED else 0
        rows, ends = np.flatnonzero(added >= 0), table.line_ends.copy()
        ends[table.rows] = table.ends[-1].take(table.rows)
        data = spliced(Ranges(table.chunk.array, ends[rows], ends[rows]), chosen(texts, added[rows]))
        return Written(data, self._losses(entities, 1))

    def _has_tag(self, column: int, rows: Longs) -> Ints:
        return judged(self._table.tags(column, rows), "inside", lambda tag: tag not in tags.NO_TAG)

    def _encoded(self, entities: Annotation, depth: int) -> list[tuple[Ints, list[str]]]:
        """Return a code for each token, and the cells that they stand for, for each of that many columns."""
        unfit, where = tags.NO_TRIMMED_LINE, "a column"
        if self._layout.separator == " " and not self._has_spaced_labels:
            unfit, where = tags.NO_SINGLE_WORD, "columns that are separated by spaces"
        style, bounds = self._style, self._table.bounds
        if style.has_labels:
            tags.check_labels(entities.spans, unfit, where)
        if depth == 1:
            encoded = [
                nesting.to_stacked(entities, bounds, style)
                if style.stack_sign
                else tags.encoded(entities.outermost().spans, bounds, style)
            ]
        else:
            levels = [level.spans for level in entities.levels()] + [Spans.none()] * depth
            encoded = [tags.encoded(spans, bounds, style) for spans in levels[:depth]]
        if self._layout.labels:
            encoded = [(codes, self._numbers(codes, names)) for codes, names in encoded]
        return [(codes, list(map(self._cell, names))) for codes, names in encoded]

    def _numbers(self, codes: Ints, names: list[str]) -> list[str]:
        """Return the numbers that the file has for these tags."""
        numbers = {label: str(number) for number, label in enumerate(self._layout.labels)}
        for code in distinct(codes).tolist():
            if names[code] not in numbers:
                raise error(f"the tag {names[code]} has no number", hint="add it to --labels, or give --to iob2")
        return [numbers.get(name, "") for name in names]

    def _losses(self, entities: Annotation, depth: int) -> dict[str, int]:
        """Count what that many columns leave out."""
        if depth == 1:
            held = entities if self._style.stack_sign else entities.outermost()
        else:
            held = Annotation.joined(entities.levels()[:depth])
        overlapping = {OVERLAPPING: entities.spans.size - held.spans.size}
        return {**lost_fields(entities), **overlapping, **merged_borders(held, self._table.bounds, self._style)}

    def _cell(self, value: str) -> str:
        layout = self._layout
        if layout.is_csv and (layout.quotes_all or '"' in value or layout.separator in value):
            return '"' + value.replace('"', '""') + '"'
        return value

    def _replace_items(self, entities: Annotation, changed: Mask | None, key: str) -> None:
        table, column = self._table, self._layout.roles.index("misc")
        item_of, items = tags.items_of(entities, table.bounds, key, self._style, with_outermost=False)
        if changed is None:
            changed = judged(table.coded("misc", column), ("has", key), lambda misc: f"{key}." in misc) | item_of > 0
        tokens = np.flatnonzero(changed)
        pairs = zip(strings(table.cells(column, table.rows[tokens])), item_of[tokens].tolist(), strict=True)
        new = [tags.with_replaced(old, key, items[code] if code else "") for old, code in pairs]
        self._replace(column, table.rows[tokens], new, np.arange(len(new), dtype=np.int32))

    def _replace(self, column: int, rows: Longs, texts: list[str], codes: Ints) -> None:
        """Note that the column's cell in each of these lines is to be the text with that code."""
        if len(rows):
            self._old.append(self._table.cells(column, rows))
            self._codes.append(codes + len(self._texts))
            self._texts += texts

    def _spliced(self) -> bytes:
        if not self._old:
            return self._table.chunk.data
        starts = np.concatenate([cells.starts for cells in self._old])
        ends = np.concatenate([cells.ends for cells in self._old])
        order = starts.argsort(kind="stable")
        new = chosen(self._texts, np.concatenate(self._codes)[order])
        return spliced(Ranges(self._table.chunk.array, starts[order], ends[order]), new)
