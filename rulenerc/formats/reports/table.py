"""A row for each entity, as TSV, CSV or JSON Lines."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.result import BASE, LINK_FIELDS, TABLE_COLUMNS
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.formats.concat import chosen, concat_rows, factorized, numerals, one_line
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Written
from rulenerc.formats.reports.base_forms import BaseForms
from rulenerc.formats.surface import text_of
from rulenerc.formats.writer import WriteOptions, Writer
from rulenerc.native.interner import Ranges

_JSON = json.JSONEncoder(ensure_ascii=False).encode


class _DistinctFields(NamedTuple):
    """The entities' mappings of fields, of which many are shared, and each entity's index into them."""

    distinct: list[Mapping[str, str]]  # the first is empty
    codes: Ints

    @staticmethod
    def of(entities: Annotation) -> _DistinctFields:
        mappings, codes = entities.fields.values(), np.zeros(entities.spans.size, np.int32)
        by_identity = dict(zip(map(id, mappings), mappings, strict=True))
        numbers = {identity: number for number, identity in enumerate(by_identity, 1)}
        codes[list(entities.fields)] = list(map(numbers.__getitem__, map(id, mappings)))
        return _DistinctFields([{}, *by_identity.values()], codes)

    def values(self, name: str) -> tuple[list[str], Ints]:
        """Return the distinct values of a field, with the empty one first, and each entity's index into them."""
        values, codes = factorized([fields.get(name, "") for fields in self.distinct])
        return values, codes.take(self.codes)


class TableWriter(Writer):
    """Writes the `TABLE_COLUMNS` of each entity, and then a column for each field.

    Those are the grammar's fields, and any that the first entities bring from the input. JSON Lines has no row of
    titles, so it can take further ones later.
    """

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._is_json, self._separator = (
            options.format.name == "entities-jsonl",
            "\t" if options.format.name == "tsv" else ",",
        )
        self._fields: tuple[str, ...] = ()  # empty until the titles are written
        self._base_forms = BaseForms(options.language)

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a row for each entity, after the row of titles if these are the first."""
        if not entities.spans.size:
            return Written(b"")
        fields = _DistinctFields.of(entities)
        titles = self._titles(name for values in fields.distinct for name in values)
        lost = Counter[str]()
        for values, count in zip(fields.distinct, np.bincount(fields.codes).tolist(), strict=False):
            for name in values.keys() - {BASE, *self._fields}:
                lost[f"value(s) of the field {name}"] += count
        return Written(titles + self._rows(block, entities, fields), dict(sorted(lost.items())))

    def closing(self) -> Written:
        """Return the row of titles if there was no entity."""
        return Written(self._titles(()))

    def _titles(self, present: Iterable[str]) -> bytes:
        """Settle the columns of fields, and return the row of titles if it is due."""
        if self._fields and not self._is_json:
            return b""
        names = dict.fromkeys((*LINK_FIELDS, *self.options.fields, *self._fields, *present))
        self._fields = tuple(name for name in names if name not in TABLE_COLUMNS)
        return (
            b""
            if self._is_json
            else (self._separator.join(map(self._cell, TABLE_COLUMNS + self._fields)) + "\n").encode()
        )

    def _rows(self, block: Parsed, entities: Annotation, fields: _DistinctFields) -> bytes:
        """Print the rows column by column. Each distinct value is quoted only once."""
        spans, tokens, text = entities.spans, block.tokens, text_of(block)
        names, name_codes = factorized(text.of(spans.start, spans.end))
        sentences = tokens.sentences.searchsorted(spans.start, "right") - 1
        if block.source.is_raw_text:  # its sentences have only numbers
            quote = '"' * self._is_json
            sentence_ids = concat_rows(quote, numerals(sentences + block.before.sentences + 1), quote)
        else:
            present = distinct(sentences)
            sentence_ids = self._cells(list(map(block.sentence_id, present.tolist())), present.searchsorted(sentences))
        columns = (
            self._cells(block.document_ids(), tokens.documents.searchsorted(spans.start, "right") - 1),
            sentence_ids,
            self._cells(names, name_codes),
            self._base(block, spans, fields, names, name_codes),
            self._cells(spans.labels, spans.label),
            self._cells(["", *(origin.name for origin in entities.origins)], spans.origin + 1),
            numerals(text.reported_starts[spans.start]),
            numerals(text.reported_ends[spans.end - 1]),
            *(self._field(fields, name) for name in self._fields),
        )
        titles = TABLE_COLUMNS + self._fields
        if self._is_json:
            openings = [f"{', ' if number else '{'}{self._cell(title)}: " for number, title in enumerate(titles)]
        else:
            openings = ["", *[self._separator] * (len(titles) - 1)]
        parts = (part for pair in zip(openings, columns, strict=True) for part in pair)
        return concat_rows(*parts, "}\n" if self._is_json else "\n").data.tobytes()

    def _field(self, fields: _DistinctFields, name: str) -> Ranges:
        """Return the cells of a field, which are empty where an entity lacks it."""
        return self._cells(*fields.values(name))

    def _base(self, block: Parsed, spans: Spans, fields: _DistinctFields, names: list[str], codes: Ints) -> Ranges:
        """Return the cells of `base`. `codes` index the distinct `names`."""
        bases, base_codes = fields.values(BASE)
        if len(missing := np.flatnonzero(base_codes == 0)):
            texts = [names[code] for code in codes[missing].tolist()]
            restored, restored_codes = self._base_forms.of(block, spans.at(missing), *factorized(texts))
            bases, base_codes[missing] = bases + restored, restored_codes + len(bases)
        return self._cells(bases, base_codes)

    def _cells(self, values: Sequence[str], codes: NDArray[Any]) -> Ranges:
        return chosen(list(map(self._cell, values)), codes)

    def _cell(self, value: str) -> str:
        if self._is_json:
            return _JSON(value)
        if value.replace(" ", "").isalpha():
            return value
        cell = inert_cell(value)
        return '"' + cell.replace('"', '""') + '"' if '"' in cell or self._separator in cell else cell


def inert_cell(cell: str) -> str:
    """Return the cell on one line, and with an apostrophe before what a spreadsheet would run as a formula."""
    cell = one_line(cell)
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", cell)
    return f"'{cell}" if is_formula else cell
