"""A row for each entity, as TSV, CSV or JSON Lines."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.result import Result
from rulenerc.corpus.words import Words
from rulenerc.formats import writer
from rulenerc.formats.block import Block
from rulenerc.formats.writer import one_line

TITLES = ("document", "sentence", "text", "base", "type", "rule", "start", "end", "id", "name")


class Writer(writer.Writer):
    def opening(self) -> bytes:
        return b"" if self.format == "entities-jsonl" else self._printed([TITLES])

    def write(self, block: Block, result: Result) -> bytes:
        spans = result.spans
        if not spans.size:
            return b""
        text, documents, sentences = block.text(), block.document_ids(), block.sentence_ids()
        names, fields = text.of(spans.start, spans.end), [result.fields.get(row, {}) for row in range(spans.size)]
        last_words = zip(
            *(block.first(name).at(spans.end - 1).texts() for name in ("form", "lemma", "feats")), strict=True
        )
        columns = (
            [documents[number - 1] for number in block.documents.searchsorted(spans.start, "right").tolist()],
            [sentences[number - 1] for number in block.sentences.searchsorted(spans.start, "right").tolist()],
            names,
            [self._base_form(name, *last) for name, last in zip(names, last_words, strict=True)],
            [spans.labels[label] for label in spans.label.tolist()],
            [result.origins[origin].name if origin >= 0 else "" for origin in spans.origin.tolist()],
            text.reported_starts[spans.start].tolist(),
            text.reported_ends[spans.end - 1].tolist(),
            *([found.get(name, "") for found in fields] for name in ("id", "name")),
        )
        return self._printed(zip(*columns, strict=True))

    def _base_form(self, name: str, form: str, lemma: str, feats: str) -> str:
        """The last word loses its ending and keeps its capitals. A plural without a case belongs to the name."""
        name = normalize("NFC", " ".join(name.split()))
        if lemma in (EMPTY, "") or not name.endswith(form) or ("Number=Plur" in feats and "Case=" not in feats):
            return name
        (lemma,) = self.language.folded(Words([lemma]), lemmas=True)
        letters = [
            written if written.isupper() and self.language.lowered(written)[0] == letter else letter
            for written, letter in zip(form, lemma, strict=False)
        ]
        return name[: len(name) - len(form)] + "".join(letters) + lemma[len(letters) :]

    def _printed(self, rows: Iterable[Sequence[object]]) -> bytes:
        if self.format == "entities-jsonl":
            records = (json.dumps(dict(zip(TITLES, row, strict=True)), ensure_ascii=False) for row in rows)
            return "".join(f"{record}\n" for record in records).encode()
        out = io.StringIO()
        table = csv.writer(out, delimiter="\t" if self.format == "tsv" else ",", lineterminator="\n")
        table.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return out.getvalue().encode()


def _inert(cell: str) -> str:
    """On one line, and with an apostrophe before what a spreadsheet would run as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
