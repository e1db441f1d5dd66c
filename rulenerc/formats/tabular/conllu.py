"""Reads CoNLL-U and CoNLL-X. Fields stay ranges of the file's own bytes, so retagging changes nothing but the tags."""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.formats.chunks import Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.concat import concat_rows, one_line, spelled, spliced
from rulenerc.formats.options import CONLLU_FIELDS, TAGGER_COLUMNS
from rulenerc.formats.preprocess.tagset import choose_tagset
from rulenerc.formats.reader import Content, CorpusFile, RetagOptions, Written
from rulenerc.formats.tabular import kernels, lines
from rulenerc.formats.tabular.multiwords import RangeLines
from rulenerc.formats.tagged import comment_before
from rulenerc.native.interner import Ranges

_SURVEYED_TOKENS = 300
_BARE_LINE_LENGTH = 24  # of a token that has only a number and a form
_MAX_BLOCK_SHARE = 3
_PROBLEMS = {
    kernels.WRONG_FIELD_COUNT: ("expected 10 fields, found {found}", "CoNLL-U has ten fields, separated by tabs"),
    kernels.BAD_ID: ("the first field is not a token's number", "expected an ID such as 3, 3-4 or 3.1"),
    kernels.EMPTY_FIELD: ("a field is empty", "write _ for a field without a value"),
    kernels.LONE_RETURN: ("there is a carriage return inside the line", "save the file with LF or CRLF line ends"),
}


class ConlluReader(lines.LineReader):
    """Reads ten columns. A file whose tags are not those of Universal Dependencies is CoNLL-X."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        surveyed = [line[0] for line in islice(re.finditer(r"(?m)^ *\d+[ \t].*", head), _SURVEYED_TOKENS)]
        # Memory depends on a block's tokens, and each block has a fixed cost, so longer lines get larger blocks.
        line_length = sum(map(len, surveyed)) / max(1, len(surveyed))
        self.block_share = min(max(1, line_length / _BARE_LINE_LENGTH), _MAX_BLOCK_SHARE)
        rows = [row for row in map(str.split, surveyed) if len(row) == kernels.FIELDS]
        tagset = choose_tagset(source.read_options, [[[*row[3:5], *row[5].split("|")]] for row in rows])
        is_conllx = tagset and (source.read_options.tagset or any(row[3] != "_" for row in rows))
        self.source = source._replace(tagset=tagset, format="conllx" if is_conllx else "conllu")

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split before the last `# newdoc` if documents must stay whole, which needs no parsing."""
        data = window.data
        offset = data.rfind(b"\n# newdoc ") + 1 if whole_documents else 0
        while offset and data[(previous := data.rfind(b"\n", 0, offset - 1) + 1)] in b"#\xef":  # a comment, or a BOM
            offset = previous
        return ChunkEnd(offset, ChunkContext(in_document=True)) if offset else super().split(window, whole_documents)

    def parse(self, chunk: Chunk) -> Content:
        """Find the fields of each token."""
        scan, data = _ConlluScan(self.source, chunk), chunk.data
        offsets = scan.starts[0]
        return Content(
            scan.sentences,
            scan.lines,
            scan.line_count,
            scan.field,
            scan.gold,
            scan.retag,
            scan.marked,
            comment=lambda sentence, name: comment_before(data, offsets, scan.sentences.item(sentence), name),
            end_of=lambda token: lines.end_of_token(data, offsets[token]),
            random_access=True,
            multiwords=lambda: scan.range_lines().multiwords(),
            multiword_tokens=lambda: scan.range_lines().by_first_word(),
            other_lines=lambda: lines.other_lines(data, offsets, CONLLU_FIELDS),
            count_extras=lambda holds: {} if holds.multiwords else {lines.NON_WORDS: scan.non_words},
        )


class _ConlluScan(lines.LineScan):
    """The bounds of a chunk's fields: `starts` and `ends` have a row for each field, and a column for each token."""

    def __init__(self, source: CorpusFile, chunk: Chunk) -> None:
        self.source, self.chunk, self.line_count = source, chunk, chunk.count_lines()
        data, capacity = chunk.array, self.line_count + 2
        starts, ends = np.empty((2, kernels.FIELDS, capacity), np.int32)
        ranges, counts = np.empty((capacity, kernels.MULTIWORD_VALUES), np.int32), np.zeros(7, np.int64)
        index = kernels.TokenIndex(*np.empty((3, capacity), np.int32), ranges)  # type: ignore[call-arg]
        first = len(chunk.bom)
        fields = kernels.FieldBounds(starts, ends, kernels.FIELDS, capacity)
        problem = kernels.split_conllu(data, first, len(data), kernels.control_buffer(data), fields, index, counts)
        size, sentence_count, document_count, line, found, self.non_words, range_count = counts.tolist()
        if problem:
            message, hint = _PROBLEMS[problem]
            raise chunk.problem(message.format(found=found), line, hint)
        self.starts, self.ends, self.lines = starts[:, :size], ends[:, :size], index.lines[:size]
        self.sentences, self.marked = index.sentences[: sentence_count + 1], index.documents[:document_count].tolist()
        self._ranges = ranges[:range_count].T.copy()

    def range_lines(self) -> RangeLines:
        start, end, numbers, *bounds = self._ranges
        forms, misc = Ranges(self.chunk.array, *bounds[:2]), Ranges(self.chunk.array, *bounds[2:])
        return RangeLines.within(self.sentences, start, end, numbers, forms, misc)

    def scan(self, chunk: Chunk) -> _ConlluScan:
        return _ConlluScan(self.source, chunk)

    def field(self, name: str) -> Ranges:
        field = CONLLU_FIELDS.index(name)
        return Ranges(self.chunk.array, self.starts[field], self.ends[field])

    def misc(self) -> Column | ShortColumn:
        return self.range_lines().spread_items(self.chunk.coded("misc", self.field("misc")))

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        is_mapped = self.source.format == "conllx" and options.format == "conllu"
        misc = self._with_analyses(tokens) if is_mapped or self.source.read_options.tags_words else self.field("misc")
        written = Written(misc.data.data) if entities is None else self.retag_misc(misc, -1, entities, options)
        marks = {at: f"# newdoc id = {one_line(name)}\n" for at, name in options.marks.items() if at not in self.marked}
        return lines.with_marks(written, self, marks)

    def _with_analyses(self, tokens: Tokens) -> Ranges:
        """Return the MISC fields of a copy that has the columns from the tagset or the tagger."""
        analyses = concat_rows(*(part for name in TAGGER_COLUMNS for part in ("\t", spelled(tokens.column(name)))))
        old = Ranges(self.chunk.array, self.field("form").ends, self.field("feats").ends)
        shifts = (analyses.ends - analyses.starts - (old.ends - old.starts)).cumsum(dtype=np.int32)
        misc = self.field("misc")
        return Ranges(np.frombuffer(spliced(old, analyses), np.uint8), misc.starts + shifts, misc.ends + shifts)
