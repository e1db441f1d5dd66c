"""A row for each entity, as TSV, CSV or JSON Lines."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.result import BASE, LINK_FIELDS, TABLE_COLUMNS
from rulenerc.corpus.words import Words
from rulenerc.formats.concat import one_line
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Written
from rulenerc.formats.surface import text_of
from rulenerc.formats.writer import Writer


class TableWriter(Writer):
    """Writes the `TABLE_COLUMNS` of each entity, and then a column for each field.

    Those are the grammar's fields, and any that the first entities bring from the input. JSON Lines has no row of
    titles, so it can take further ones later.
    """

    _fields: tuple[str, ...] = ()  # empty until the titles are written

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a row for each entity, after the row of titles if these are the first."""
        if not entities.spans.size:
            return Written(b"")
        distinct = {id(fields): fields for fields in entities.fields.values()}.values()
        titles = self._titles(name for fields in distinct for name in fields)
        unplaced = {name for fields in distinct for name in fields} - {BASE, *self._fields}
        lost = Counter(
            f"value(s) of the field {name}"
            for name in sorted(unplaced)
            for fields in entities.fields.values()
            if name in fields
        )
        return Written(titles + self._rows(block, entities), lost)

    def closing(self) -> Written:
        """Return the row of titles if there was no entity."""
        return Written(self._titles(()))

    def _titles(self, present: Iterable[str]) -> bytes:
        """Settle the columns of fields, and return the row of titles if it is due."""
        is_json = self.options.format.name == "entities-jsonl"
        if self._fields and not is_json:
            return b""
        names = dict.fromkeys((*LINK_FIELDS, *self.options.fields, *self._fields, *present))
        self._fields = tuple(name for name in names if name not in TABLE_COLUMNS)
        return b"" if is_json else self._printed([TABLE_COLUMNS + self._fields])

    def _rows(self, block: Parsed, entities: Annotation) -> bytes:
        spans, tokens = entities.spans, block.tokens
        text, documents, sentences = text_of(block), block.document_ids(), block.sentence_ids()
        names, fields = text.of(spans.start, spans.end), [entities.fields.get(row, {}) for row in range(spans.size)]
        last_words = zip(
            *(tokens.first_readings(name).at(spans.end - 1).texts() for name in ("form", "lemma", "feats")), strict=True
        )
        columns = (
            [documents[number - 1] for number in tokens.documents.searchsorted(spans.start, "right").tolist()],
            [sentences[number - 1] for number in tokens.sentences.searchsorted(spans.start, "right").tolist()],
            names,
            [
                own.get(BASE) or self._base_form(name, *last)
                for own, name, last in zip(fields, names, last_words, strict=True)
            ],
            [spans.labels[label] for label in spans.label.tolist()],
            [entities.origins[origin].name if origin >= 0 else "" for origin in spans.origin.tolist()],
            text.reported_starts[spans.start].tolist(),
            text.reported_ends[spans.end - 1].tolist(),
            *([found.get(name, "") for found in fields] for name in self._fields),
        )
        return self._printed(zip(*columns, strict=True))

    def _base_form(self, name: str, form: str, lemma: str, feats: str) -> str:
        """Return the name with its last word's lemma, in that word's capitals. A plural without a case stays."""
        name = normalize("NFC", " ".join(name.split()))
        if lemma in (EMPTY, "") or not name.endswith(form) or ("Number=Plur" in feats and "Case=" not in feats):
            return name
        (lemma,) = self.options.language.folded(Words([lemma]), lemmas=True)
        letters = [
            written if written.isupper() and self.options.language.lowered(written)[0] == letter else letter
            for written, letter in zip(form, lemma, strict=False)
        ]
        return name[: len(name) - len(form)] + "".join(letters) + lemma[len(letters) :]

    def _printed(self, rows: Iterable[Sequence[object]]) -> bytes:
        if self.options.format.name == "entities-jsonl":
            titles = TABLE_COLUMNS + self._fields
            records = (json.dumps(dict(zip(titles, row, strict=True)), ensure_ascii=False) for row in rows)
            return "".join(f"{record}\n" for record in records).encode()
        out = io.StringIO()
        table = csv.writer(out, delimiter="\t" if self.options.format.name == "tsv" else ",", lineterminator="\n")
        table.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return out.getvalue().encode()


def _inert(cell: str) -> str:
    """Return the cell on one line, and with an apostrophe before what a spreadsheet would run as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
