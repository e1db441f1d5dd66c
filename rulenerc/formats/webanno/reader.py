"""Reads WebAnno TSV 3. A file is one document, and is read whole, since the numbers of its spans are unique in it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.annotation import Annotation, EntityKey
from rulenerc.corpus.columns import EMPTY, Tokens, owners
from rulenerc.diagnostics import Location, error
from rulenerc.formats.chunks import Chunk, ChunkContext
from rulenerc.formats.concat import spelled, strings, translated
from rulenerc.formats.options import DEFAULT_KEY
from rulenerc.formats.reader import Content, Gold, Reader, RetagOptions, Text, Written
from rulenerc.formats.registry import Holds
from rulenerc.formats.surface import from_utf16, utf16_length
from rulenerc.formats.webanno import layers
from rulenerc.formats.webanno.layers import Layer, unescaped
from rulenerc.formats.webanno.table import Span, read_spans, read_table
from rulenerc.native.interner import Ranges

_FORM_COLUMN = 2
_MAX_GAP = 1000  # between two sentences; the file does not have that text, so it is rebuilt as white space


class WebAnnoReader(Reader):
    """Reads the tokens of a file, and one layer of spans as its entities."""

    block_share = 0

    def parse(self, chunk: Chunk) -> Content:
        """Split the rows. A layer is chosen only when its entities are needed."""
        return _File(chunk, self.source.path, self.source.read_options.gold_key).content()


class _File:
    def __init__(self, chunk: Chunk, path: str, gold_key: str | None) -> None:
        self._chunk, self._path, self._gold_key = chunk, path, gold_key
        start = len(chunk.bom)
        header = re.compile(rb"(?i)(?:\s*#(?!Text=).*)*").match(chunk.data, start)
        lines = header[0].decode(errors="replace").split("\n") if header else []
        if not re.match(r"(?i)\s*#FORMAT=WebAnno TSV 3", "\n".join(lines)):
            raise chunk.problem("expected #FORMAT=WebAnno TSV 3", 0, "export the document as WebAnno TSV v3")
        self.layers = layers.read_layers(lines)
        self.table = read_table(chunk, layers.FIRST_LAYER_COLUMN + sum(layer.width for layer in self.layers))
        self.rows = np.flatnonzero(self.table.is_part == 0)  # of the tokens
        starts = np.flatnonzero(np.diff(self.table.sentence_numbers[self.rows], prepend=-1))
        self.sentences = np.append(starts, len(self.rows)).astype(np.int32)
        self._spans: dict[Layer, tuple[list[Span], list[EntityKey | None]]] = {}

    def content(self) -> Content:
        return Content(
            self.sentences,
            self.table.lines[self.rows],
            self._chunk.count_lines(),
            self.field,
            lambda: Gold(self.gold()),
            self.retag,
            comment=lambda sentence, name: self.sentence_ids.get(sentence, "") if name == "sent_id" else "",
            text=lambda: self.text,
            aligned=self.aligned,
            count_extras=self.count_extras,
        )

    def field(self, name: str) -> Ranges | None:
        if name == "form":
            return self._forms
        if (column := self._token_column(name)) is None:
            return None
        cells = self._chunk.coded("webanno cells", self.table.column(column).at(self.rows))
        return spelled(translated(cells, self._chunk.vocabularies["webanno values"], "value", _first_value))

    def gold(self) -> Annotation:
        spans, keys = self._marked(self._gold_layer)
        return Annotation.of_keys(keys, {index: span.fields for index, span in enumerate(spans) if span.fields})

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        if entities is None:
            return Written(self._chunk.data)
        from rulenerc.formats.webanno.edit import with_entities

        name = self._gold_key if options.key == DEFAULT_KEY else options.key
        layer = layers.entity_layer(self.layers, name, self._path, "--key")
        return with_entities(
            self._chunk,
            self.table,
            self.layers,
            layer or name,
            *self._marked(layer),
            entities,
            options.original is not None,
        )

    def aligned(self, entities: Annotation) -> Content:
        if entities.is_aligned(self.sentences).all():
            return self.content()._replace(gold=lambda: Gold(entities))
        from rulenerc.formats.preprocess.tokenizer import TokenizedText
        from rulenerc.formats.text.running import PlainText, text_content

        columns = {name: values for name in ("form", *layers.TOKEN_FEATURES) if (values := self.field(name))}
        words = TokenizedText(self.text.starts, self.text.ends, self.sentences.astype(np.int64), columns)
        content = text_content(PlainText(self.text.string, self.text.string), words, entities, ChunkContext(), None, {})
        assert content.aligned
        return content.aligned(entities)._replace(count_extras=self.count_extras, is_tagged=False)

    def count_extras(self, holds: Holds) -> Mapping[str, int]:
        """Count the rows that have a value in each layer that gives neither a column nor the entities."""
        read = set(map(self._token_column, layers.TOKEN_FEATURES))
        if layer := self.__dict__.get("_gold_layer"):
            read.add(layer.column)
        others = (layer for layer in self.layers if read.isdisjoint(range(layer.column, layer.column + layer.width)))
        return {
            f"value(s) of the layer {each.name}": len(self.table.filled(each.column, each.width)) for each in others
        }

    @cached_property
    def sentence_ids(self) -> dict[int, str]:
        return self._comments("#Sentence.id=")

    @cached_property
    def text(self) -> Text:
        """Put each sentence's text at its offsets. Where these do not fit it, its tokens are joined by spaces."""
        begins, ends = (offsets[self.rows].astype(np.int64) for offsets in (self.table.begins, self.table.ends))
        firsts, lasts = self.sentences[:-1], self.sentences[1:] - 1
        is_backward = begins[1:] < ends[:-1]
        is_backward[lasts[:-1]] = False
        disordered = set(owners(self.sentences)[:-1][is_backward].tolist())
        stated, pieces, shifts, size = self._comments("#Text="), list[str](), list[int](), 0
        for sentence, (begin, end) in enumerate(zip(begins[firsts].tolist(), ends[lasts].tolist(), strict=True)):
            line = stated.get(sentence, "").strip()
            if sentence in disordered or utf16_length(line) != end - begin:
                tokens = np.arange(firsts[sentence], lasts[sentence] + 1)
                forms = strings(self._forms.at(tokens))
                line, sizes = " ".join(forms), np.array([utf16_length(form) for form in forms])
                ends[tokens] = begin + (sizes + 1).cumsum() - 1
                begins[tokens] = ends[tokens] - sizes
            gap = begin - size if 0 <= begin - size <= _MAX_GAP else min(1, sentence)
            pieces += "\n\n"[:gap].ljust(gap), line
            shifts.append(size + gap - begin)
            size += gap + utf16_length(line)
        string, shift = "".join(pieces) + "\n", np.repeat(np.array(shifts, np.int64), np.diff(self.sentences))
        starts, ends = from_utf16(string, begins + shift), from_utf16(string, ends + shift)
        return Text(string, starts, ends, starts, ends, original=True)

    @cached_property
    def _forms(self) -> Ranges:
        forms = self.table.column(_FORM_COLUMN).at(self.rows)
        if b"\\" not in self._chunk.data:
            return forms
        column = self._chunk.coded("webanno cells", forms)
        return spelled(translated(column, self._chunk.vocabularies["webanno values"], "form", unescaped))

    @cached_property
    def _gold_layer(self) -> Layer | None:
        layer = layers.entity_layer(self.layers, self._gold_key, self._path, "--gold-key")
        # An export leaves out a layer that is empty in this document, so a full name need not be found.
        if layer is None and self._gold_key and "." not in self._gold_key:
            message = f"there is no span layer {self._gold_key}; the file has {layers.listed(self.layers)}"
            hint = "if some files lack the layer, give its full name, such as webanno.custom.Name"
            raise error(message, Location(self._path, 1), hint)
        return layer

    def _marked(self, layer: Layer | None) -> tuple[list[Span], list[EntityKey | None]]:
        """Return a layer's spans, and the key of each."""
        if layer is None:
            return [], []
        if layer not in self._spans:
            table, spans = self.table, read_spans(self.table, layer)
            rows = np.array([(span.first, span.last) for span in spans], np.int64).reshape(-1, 2).T
            firsts, lasts = self.rows.searchsorted(rows, "right") - 1
            heads = self._characters(firsts, table.begins[rows[0]] - table.begins[self.rows[firsts]], from_end=False)
            tails = self._characters(lasts, table.ends[self.rows[lasts]] - table.ends[rows[1]], from_end=True)
            is_empty = ((firsts == lasts) & (table.begins[rows[0]] >= table.ends[rows[1]])).tolist()
            keys = zip(firsts.tolist(), (lasts + 1).tolist(), (span.label for span in spans), heads, tails, strict=True)
            self._spans[layer] = spans, [None if empty else key for key, empty in zip(keys, is_empty, strict=True)]
        return self._spans[layer]

    def _characters(self, tokens: Longs, units: Longs, from_end: bool) -> list[int]:
        """Return how many characters these units are at one end of each token."""
        counts, parts = np.zeros(len(units), np.int64), np.flatnonzero(units > 0)
        for index, form in zip(parts.tolist(), strings(self._forms.at(tokens[parts])), strict=True):
            counts[index] = min(len(form) - 1, from_utf16(form[::-1] if from_end else form, units[[index]])[0])
        return counts.tolist()

    def _token_column(self, name: str) -> int | None:
        type, feature = layers.TOKEN_FEATURES.get(name, ("", ""))
        fitting = (layer for layer in self.layers if layer.name == type and feature in layer.features)
        return next((layer.column + layer.features.index(feature) for layer in fitting), None)

    def _comments(self, prefix: str) -> dict[int, str]:
        """Return the lines with this prefix before each sentence, joined."""
        starts, ends, rows = self.table.comments.reshape(-1, 3).T.copy()
        sentences, found = self.rows[self.sentences[:-1]].searchsorted(rows).tolist(), dict[int, str]()
        for sentence, line in zip(sentences, strings(Ranges(self.table.data, starts, ends)), strict=True):
            if line.startswith(prefix):
                value = unescaped(line[len(prefix) :])
                found[sentence] = f"{found[sentence]}\n{value}" if sentence in found else value
        return found


def _first_value(cell: str) -> str:
    return next((layers.split_item(item)[0] for item in layers.stacked(cell)), "") or EMPTY
