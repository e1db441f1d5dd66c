"""CoNLL-U and CoNLL-X. A block keeps its bytes, so writing it changes nothing but the tags."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from rulenerc.corpus.columns import EMPTY, Column
from rulenerc.corpus.result import Result
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.formats import block, tags
from rulenerc.formats.block import CorpusFile
from rulenerc.formats.concat import concat_rows, spelled, spliced
from rulenerc.formats.detect import fields_of
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.preprocess.tagset import choose_tagset
from rulenerc.formats.tabular import kernels
from rulenerc.native.interner import Ranges

_TOKEN_LINE = re.compile(r"^ *\d+[ \t].*", re.MULTILINE)
_RANGE_LINE = re.compile(rb"^(?:\xef\xbb\xbf)? *((\d{1,9})-(\d{1,9})[ \t][^\r\n]*)", re.MULTILINE)
# An empty node, or a comment other than those that every writer makes anew.
_OTHER_LINE = re.compile(
    rb"\n *((\d+)\.\d+[ \t][^\r\n]*|#(?![ \t]*(?:(?:sent_id|text|global\.columns)[ \t]*=|newdoc\b))[^\r\n]*)",
    re.IGNORECASE,
)
_SURVEYED_TOKENS = 300
_PROBLEMS = {
    kernels.WRONG_FIELD_COUNT: ("expected 10 fields, found {found}", "CoNLL-U has ten fields, parted by tabs"),
    kernels.BAD_ID: ("the first field is not a token's number", "expected an ID such as 3, 3-4 or 3.1"),
    kernels.EMPTY_FIELD: ("a field is empty", "write _ for a field without a value"),
    kernels.LONE_RETURN: ("a carriage return stands inside the line", "save the file with LF or CRLF line ends"),
}


class Block(block.Block):
    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        rows = [line[0].split() for line in islice(_TOKEN_LINE.finditer(head), _SURVEYED_TOKENS)]
        rows = [row for row in rows if len(row) == kernels.FIELDS]
        tagset = choose_tagset(source.read_options, [[[*row[3:5], *row[5].split("|")]] for row in rows])
        is_conllx = tagset and (source.read_options.tagset or any(row[3] != "_" for row in rows))
        return source._replace(tagset=tagset, format="conllx" if is_conllx else "conllu")

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        if whole_documents and (mark := data.rfind(b"\n# newdoc ")) > 0:
            return mark + 1
        # Without blank lines, sentences show only in their numbering.
        return super().last_cut(data, coded, source, whole_documents) or (
            0 if whole_documents else cls._cut_by_parsing(data[: data.rfind(b"\n") + 1], coded, source, False)
        )

    def _parse(self) -> None:
        data, room = self.data, self.line_count + 2
        starts, ends = np.empty((2, kernels.FIELDS, room), np.int32)
        lines, sentences, documents = np.empty((3, room), np.int32)
        counts, marks = np.zeros(5, np.int64), kernels.room_for_marks(self.bytes)
        first = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
        fields = kernels.FieldBounds(starts, ends, kernels.FIELDS, room)
        outline = kernels.Outline(lines, sentences, documents)
        problem = kernels.split_conllu(self.bytes, first, len(data), marks, fields, outline, counts)
        size, sentence_count, document_count, line, found = counts.tolist()
        if problem:
            message, hint = _PROBLEMS[problem]
            raise self.problem(message.format(found=found), line, hint)
        self._starts, self._ends, self.lines = starts[:, :size], ends[:, :size], lines[:size]
        self.offsets = self._starts[0]
        self.sentences, self.marked = sentences[: sentence_count + 1], documents[:document_count].tolist()

    def column_at(self, name: str, rows: Any) -> Column:
        if name in self._columns or self.source.tagset:
            return super().column_at(name, rows)
        data, starts, ends = self._field(name)
        return self._coded(name, Ranges(data, starts[rows], ends[rows]))

    def _field(self, name: str) -> Ranges:
        field = CONLLU_FIELDS.index(name)
        return Ranges(self.bytes, self._starts[field], self._ends[field])

    def analysed(self) -> bytes:
        """With the columns that the tagset or the tagger gives in place of the file's own."""
        analyses = concat_rows(
            *(part for column in block.TAGGED_COLUMNS for part in ("\t", spelled(self.column(column))))
        )
        return spliced(Ranges(self.bytes, self._ends[1], self._ends[5]), analyses)

    def _run_tagger(self) -> None:
        super()._run_tagger()
        self.data = self.analysed()
        self.bytes = np.frombuffer(self.data, np.uint8)
        self._parse()

    def tagged(self, result: Result) -> memoryview:
        out, self.replaced_tags = with_items(self._field("misc"), result, self.source.read_options.key)
        return out

    def multiword_tokens(self) -> dict[int, tuple[str, int, str]]:
        return multiword_tokens(self, CONLLU_FIELDS)

    def other_lines(self) -> Iterator[tuple[int, bool, str]]:
        return other_lines(self, CONLLU_FIELDS)


def with_items(misc: Ranges, result: Result, key: str) -> tuple[memoryview, int]:
    """All of `misc.data` with the entities in these fields, and the number of old items that gave way."""
    item_of, items = tags.items_of(result, len(misc.starts), key)
    texts, name = Ranges.of_texts(items), np.frombuffer(key.encode(), np.uint8)
    added = int((texts.ends - texts.starts + 1).take(item_of).sum())
    out, replaced = np.empty(len(misc.data) + added + 1, np.uint8), np.zeros(1, np.int64)
    size = kernels.splice(misc, len(misc.data), len(item_of), name, len(name), item_of, texts, out, replaced)
    return out[:size].data, int(replaced[0])


def multiword_tokens(numbered: block.Block, roles: Sequence[str]) -> dict[int, tuple[str, int, str]]:
    found = {}
    for line in _RANGE_LINE.finditer(numbered.data):
        _, form, *_, misc = _ten_fields(line[1], roles)
        word = int(numbered.offsets.searchsorted(np.int32(line.start())))
        found[word] = form, max(1, int(line[3]) - int(line[2]) + 1), misc
    return found


def other_lines(numbered: block.Block, roles: Sequence[str]) -> Iterator[tuple[int, bool, str]]:
    for line in _OTHER_LINE.finditer(b"\n" + numbered.data.replace(BOM_UTF8, b"   ", numbered.data[:3] == BOM_UTF8)):
        text = "\t".join(_ten_fields(line[1], roles)) if line[2] else line[1].decode().rstrip()
        following = int(numbered.offsets.searchsorted(np.int32(line.start())))
        follows = bool(following and line[2] and line[2] != b"0")
        if following - follows < numbered.size:
            yield following - follows, follows, text


def _ten_fields(line: bytes, roles: Sequence[str]) -> list[str]:
    fields = dict(zip(roles, fields_of(line.decode().strip()), strict=False))
    return [fields.get(name) or EMPTY for name in CONLLU_FIELDS]
