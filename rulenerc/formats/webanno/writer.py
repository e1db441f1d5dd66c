"""Writes a corpus of another format as WebAnno TSV 3.3, with layers that every INCEpTION project has."""

from __future__ import annotations

from collections import Counter

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, owners
from rulenerc.formats.concat import chosen, concat_rows, numerals, sparse, spelled, translated
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Written
from rulenerc.formats.surface import text_of, to_utf16, utf16_length
from rulenerc.formats.tabular.kernels import count_filled
from rulenerc.formats.webanno import layers
from rulenerc.formats.webanno.edit import Stacks, add_entities, joined, unheld_fields
from rulenerc.formats.writer import Writer
from rulenerc.native.interner import Ranges

_ENTITIES = layers.Layer("SP", layers.NAMED_ENTITY, ("identifier", "value"), 0, 0, label=1)
_TOKEN_LAYERS = {f"{layers.POS}|PosValue|coarseValue": ("xpos", "upos"), f"{layers.LEMMA}|value": ("lemma",)}


class WebAnnoWriter(Writer):
    """Writes one document. It has layers for tags and lemmas if the first block has any."""

    _layers: list[str] | None = None
    _units = _sentences = _last_number = 0

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's sentences, with all their entities."""
        if not (size := block.tokens.size):
            return Written(b"")
        values = {name: _cells(block, name) for name in layers.TOKEN_FEATURES}
        header, counts = b"", {name: count_filled(cells) for name, cells in values.items()}
        if self._layers is None:
            self._layers = [layer for layer, names in _TOKEN_LAYERS.items() if any(map(counts.get, names))]
            header = self._header()
        elif block.chunk.is_first:
            self._units += 1  # a line end between the texts of two files
        names = [name for layer in self._layers for name in _TOKEN_LAYERS[layer]]
        if "xpos" in names:  # where one feature of a span has a value, `*` stands for that of another
            for name, other in (("xpos", "upos"), ("upos", "xpos")):
                values[name] = _starred(values[name], _cells(block, other))
        text, bounds, stacks = text_of(block), block.tokens.sentences, Stacks()
        self._last_number = add_entities(stacks, _ENTITIES, entities, range(size), self._last_number)
        codes = np.zeros(size, np.int32)
        codes[list(stacks)] = np.arange(1, len(stacks) + 1)
        marks = chosen([joined(stack, _ENTITIES.width) for stack in ([], *stacks.values())], codes)
        sentences, firsts = owners(bounds), bounds[:-1].tolist()
        lines = (layers.escaped_text(line).replace("\n", "\n#Text=") for line in text.of(bounds[:-1], bounds[1:]))
        rows = concat_rows(
            sparse({first: f"\n#Text={line}\n" for first, line in zip(firsts, lines, strict=True)}, size),
            numerals(sentences.astype(np.int64) + self._sentences + 1), "-",
            numerals(np.arange(size) - bounds[sentences] + 1), "\t",
            numerals(to_utf16(text.string, text.starts) + self._units), "-",
            numerals(to_utf16(text.string, text.ends) + self._units), "\t",
            _cells(block, "form"), "\t",
            *(part for name in names for part in (values[name], "\t")),
            marks, "\t\n",
        )  # fmt: skip
        self._units += utf16_length(text.string)
        self._sentences += len(firsts)
        losses = Counter({f"value(s) of {name.upper()}": count for name, count in counts.items() if name not in names})
        return Written(header + rows.data.tobytes(), losses + unheld_fields(entities, _ENTITIES))

    def closing(self) -> Written:
        """Return the header, if no sentence came."""
        return Written(self._header() if self._layers is None else b"")

    def _header(self) -> bytes:
        declared = [*(self._layers or ()), "|".join((_ENTITIES.type, *_ENTITIES.features))]
        return "".join(["#FORMAT=WebAnno TSV 3.3\n", *(f"#T_SP={layer}\n" for layer in declared), "\n"]).encode()


def _cells(block: Parsed, name: str) -> Ranges:
    column, into = block.tokens.first_readings(name), block.chunk.vocabularies["webanno cells"]
    if name == "form":
        return spelled(translated(column, into, "webanno form", layers.escaped))
    return spelled(
        translated(column, into, "webanno", lambda value: EMPTY if value in ("", EMPTY) else layers.escaped(value))
    )


def _starred(cells: Ranges, others: Ranges) -> Ranges:
    """Return the cells with `*` for `_` wherever the others have a value."""
    is_empty, others_empty = (each.data[each.starts] == ord(EMPTY) for each in (cells, others))
    needed, star = is_empty & ~others_empty, np.int32(len(cells.data))
    data = np.append(cells.data, np.uint8(ord("*")))
    return Ranges(data, np.where(needed, star, cells.starts), np.where(needed, star + 1, cells.ends))
