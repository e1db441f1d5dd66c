"""Writes any block as CoNLL-U, as CoNLL-U Plus, or as tokens and tags in two columns."""

from __future__ import annotations

import re

import numpy as np

from rulenerc.arrays import Longs
from rulenerc.corpus.columns import EMPTY, owners
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.formats import tags, writer
from rulenerc.formats.block import Block, CorpusFile
from rulenerc.formats.concat import chosen, concat_rows, sparse, spelled, translated
from rulenerc.formats.options import CONLLU_FIELDS, ReadOptions
from rulenerc.formats.surface import Text
from rulenerc.formats.tabular import conllu
from rulenerc.formats.writer import one_line
from rulenerc.native.interner import Ranges


class Writer(writer.Writer):
    def opening(self) -> bytes:
        title = self.key if ":" in self.key else f"RULENERC:{self.key}"
        header = f"# global.columns = {' '.join(CONLLU_FIELDS).upper()} {title}\n"
        return header.encode() if self.format == "conllup" else b""

    def write(self, block: Block, result: Result) -> bytes | memoryview:
        if not block.size:
            return b""
        if self.format == "conllu":
            # CoNLL-X needs only other columns, unless it is to be one document among several.
            data = block.analysed() if isinstance(block, conllu.Block) and not self.several else self._conllu(block)
            return conllu.Block(data, Vocabularies(), CorpusFile(read_options=ReadOptions(self.key))).tagged(result)
        scheme = "iob2" if self.format in ("conllup", "columns") else self.format
        tags.check_labels(spans := self.outermost(result), tags.NO_TRIMMED_LINE, "a column")
        codes, names = tags.encoded(spans, block.sentences, scheme)
        if self.format == "conllup":
            return self._conllu(block, concat_rows("\t", chosen(names, codes)))
        starts = {int(block.sentences[sentence]): "-DOCSTART-\tO\n\n" for sentence in self.new_documents(block)}
        lines = sparse(starts, block.size), _field(block, "form"), "\t", chosen(names, codes), _line_ends(block, {})
        return concat_rows(*lines).data.data

    def _conllu(self, block: Block, last: Ranges | None = None) -> bytes:
        text, bounds, documents = block.text(), block.sentences, self.new_documents(block)
        firsts = bounds[:-1].tolist()
        before = {
            first: f"# sent_id = {one_line(name)}\n# text = {one_line(line)}\n"
            for first, name, line in zip(
                firsts, self.sentence_ids(block), text.of(bounds[:-1], bounds[1:]), strict=True
            )
        }
        for sentence, name in documents.items():
            before[firsts[sentence]] = f"# newdoc id = {one_line(name)}\n{before[firsts[sentence]]}"
        after, wide = dict[int, str](), "\n" if last is None else "\t_\n"
        for token, follows, line in block.other_lines():
            lines = after if follows else before
            lines[token] = lines.get(token, "") + line + ("\n" if line.startswith("#") else wide)
        numbers = np.arange(block.size) - bounds[owners(bounds)] + 1
        misc = _spacing(text) if text.original else _other_items(block)
        multiwords = _shared_spellings(text, misc) if text.original else block.multiword_tokens()
        for word, (form, count, items) in multiwords.items():
            if word < block.size:
                fields = f"{numbers[word]}-{numbers[word] + count - 1}", one_line(form), *[EMPTY] * 7, items
                before[word] = before.get(word, "") + "\t".join(fields) + wide
        columns = [part for name in CONLLU_FIELDS[1:-1] for part in ("\t", _field(block, name))]
        parts = sparse(before, block.size), _numerals(numbers), *columns, "\t", misc, last or ""
        return concat_rows(*parts, _line_ends(block, after)).data.tobytes()


def _cell(value: str) -> str:
    return one_line(value).strip(" ") or EMPTY


def _field(block: Block, name: str) -> Ranges:
    return spelled(translated(block.first(name), block.vocabularies["cells"], "cell", _cell))


def _line_ends(block: Block, after: dict[int, str]) -> Ranges:
    """With the lines that come `after` some tokens."""
    last = np.zeros(block.size, np.int32)
    last[block.sentences[1:] - 1] = 1
    if not after:
        return chosen(["\n", "\n\n"], last)
    return concat_rows("\n", sparse(after, block.size), chosen(["", "\n"], last))


def _numerals(numbers: Longs) -> Ranges:
    width = len(str(numbers.max()))
    powers = 10 ** np.arange(width - 1, -1, -1)
    digits = (numbers[:, None] // powers % 10 + ord("0")).astype(np.uint8)
    ends = np.arange(1, len(numbers) + 1, dtype=np.int32) * width
    return Ranges(digits.ravel(), ends - 1 - (numbers[:, None] >= powers[:-1]).sum(axis=1, dtype=np.int32), ends)


def _other_items(block: Block) -> Ranges:
    """MISC without the corpus's own entities, which the caller writes anew."""
    if (spaces := block.spaces()) is not None:
        return chosen([EMPTY, "SpaceAfter=No"], (spaces.starts == spaces.ends).astype(np.int32))
    misc = block.first("misc")
    keys = block.entity_keys()

    def others(items: str) -> str:
        kept = (item for item in items.split("|") if not any(tags.is_under(item, key) for key in keys))
        return _cell("|".join(item for item in kept if block.readings is None or re.match("Spaces?After=", item)))

    return spelled(translated(misc, block.vocabularies["cells"], ("others", *keys, block.readings is None), others))


def _spacing(text: Text) -> Ranges:
    """MISC as UDPipe writes it."""
    following = np.append(text.starts, -1)[text.starts.searchsorted(text.starts, "right")]
    glued = chosen(["", "SpaceAfter=No|"], (following == text.ends).astype(np.int32))
    return concat_rows(glued, "TokenRange=", _numerals(text.reported_starts), ":", _numerals(text.reported_ends))


def _shared_spellings(text: Text, misc: Ranges) -> dict[int, tuple[str, int, str]]:
    """The multiword tokens, each with the MISC of its words, which is changed to `_`."""
    found = {}
    counts = text.starts.searchsorted(text.starts, "right") - text.starts.searchsorted(text.starts)
    for word in np.flatnonzero((counts > 1) & (np.diff(text.starts, prepend=-1) > 0)).tolist():
        items = misc.data[misc.starts[word] : misc.ends[word]].tobytes().decode()
        found[word] = text.string[text.starts[word] : text.ends[word]], int(counts[word]), items
    misc.data[misc.starts[counts > 1]] = ord(EMPTY)
    misc.ends[counts > 1] = misc.starts[counts > 1] + 1
    return found
