"""What the readers of records share: surveying the first ones, cutting chunks between them, and parsing them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np

from rulenerc.corpus.columns import EMPTY
from rulenerc.corpus.documents import split_documents
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError, collected_warnings
from rulenerc.formats.chunks import MAX_SENTENCE_BYTES, Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.concat import strings
from rulenerc.formats.preprocess.tagset import choose_tagset
from rulenerc.formats.reader import Content, CorpusFile, Reader
from rulenerc.formats.records import tag_lists
from rulenerc.formats.records.labels import USUAL_TAG_KEYS, names_beside
from rulenerc.formats.records.layout import COLUMN_KEYS, COMMENT_KEYS, Layout, layout_of
from rulenerc.formats.records.sentences import TAGS, Sentences
from rulenerc.formats.records.spans import USUAL_SPAN_KEYS, SpanLists, span_keys
from rulenerc.formats.records.spans.dataturks import DataturksSpans
from rulenerc.formats.records.spans.label_studio import LabelStudioSpans
from rulenerc.formats.records.spans.prodigy import ProdigySpans
from rulenerc.formats.records.table import MAX_SURVEYED_KEYS, Table, as_list, name_in

_SPAN_LISTS = {"dataturks": DataturksSpans, "label-studio": LabelStudioSpans, "prodigy": ProdigySpans}
_SURVEYED_BYTES = 100_000
_SURVEYED_TOKENS = 300


class RecordReader(Reader):
    """Reads a file of records. A subclass gives their syntax."""

    block_share = 1 / 2

    def __init__(self, head: str, source: CorpusFile) -> None:
        self.source, self.layout, self.is_surveyed = source, Layout(), False

    def table(self, chunk: Chunk) -> Table:
        """Return the whole records of a chunk, which may stop anywhere unless it is the last."""
        raise NotImplementedError

    def unpacked(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Survey the first records, which unlike the file's head are whole however long they are."""
        if self.is_surveyed:
            return pieces
        held = [next(pieces, b"")]
        with suppress(RulenercError):  # reported when the file is read
            table = self.table(Chunk(held[0][:_SURVEYED_BYTES], Vocabularies(), is_last=False))
            while not table.size and sum(map(len, held)) < MAX_SENTENCE_BYTES:
                more = [piece for _, piece in zip(held, pieces, strict=False)]  # as much again
                held += more
                table = self.table(Chunk(b"".join(held), Vocabularies(), is_last=not more))
                if not more:
                    break
            self.survey(table, names_beside(self.source.path))
        return chain(held, pieces)

    def survey(self, table: Table, names: Mapping[str, Sequence[str]]) -> None:
        """Find the layout and the tagset. `names` has what the numbers under some keys stand for."""
        self.is_surveyed, read_options = True, self.source.read_options
        self.layout = layout_of(table, read_options)._replace(names=names)
        if self.layout.kind != "sentences":
            self.block_share = 1 / 4 if self.layout.kind in _SPAN_LISTS else 1 / 8  # those are mostly not text
            return
        with collected_warnings():  # they come again when the file is read
            scan = self._sentences(table)
        keys = scan.keys_with_tags()
        self.layout = self.layout._replace(tag_keys=keys, uses_tags_key=bool(table.sample(TAGS)))
        if not keys and (with_spans := span_keys(table)):
            self.layout = self.layout._replace(has_token_spans=True, includes_end=_includes_end(scan, with_spans[0]))
        columns = [scan.field(name) for name in ("upos", "xpos")]
        count = min(_SURVEYED_TOKENS, int(scan.sentences[-1]))
        values = [strings(column.at(np.arange(count))) if column else [EMPTY] * count for column in columns]
        sample = [[list(row)] for row in zip(*values, strict=True)]
        self.source = self.source._replace(tagset=choose_tagset(read_options, sample))
        if len(keys) == 1 and len(table.keys) < MAX_SURVEYED_KEYS and scan.numbers_under(keys[0]) is None:
            self.layout = self.layout._replace(number_keys=[key for key in table.keys if _mirrors(scan, keys[0], key)])

    def parse(self, chunk: Chunk) -> Content:
        """Read the records as sentences or as texts."""
        table = self.table(chunk)
        usual = () if self.layout.kind == "sentences" else (*USUAL_SPAN_KEYS, "predictions", "tokens")
        table.check(table.present((self.layout.key, *self.layout.tag_keys, *usual)))
        if self.layout.kind != "sentences":
            from rulenerc.formats.records.texts import Texts

            return Texts(self._span_lists(table), self.layout).content()
        scan = self._sentences(table)
        return Content(
            scan.sentences,
            scan.lines,
            table.line_count,
            scan.field,
            scan.gold,
            lambda tokens, entities, options: tag_lists.retag(scan, entities, options),
            scan.marked,
            scan.comment,
            records=scan.records,
            count_extras=scan.count_extras,
        )

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after a record, and pass on the name of its document."""
        try:
            table = self.table(window)
            if not table.size:
                table.check()
                return ChunkEnd()
            rows, context = self.cut(table, whole_documents)
        except RulenercError:
            return ChunkEnd(len(window.data))  # the main pass reports it, with its line
        return ChunkEnd(table.end_of(rows - 1), context) if rows else ChunkEnd()

    def cut(self, table: Table, whole_documents: bool) -> tuple[int, ChunkContext]:
        """Return how many of these records can make a chunk, and the context of the next one."""
        context = table.chunk.context
        has_documents = table.present(COMMENT_KEYS["newdoc"])
        if self.layout.kind != "sentences" or not (whole_documents or has_documents):
            return table.size, ChunkContext()
        for row in () if whole_documents else range(table.size)[::-1]:
            if len(as_list(table.value(row, self.layout.key))) > 1:  # surely a sentence, and no document mark
                names = (table.value(row, key) for key in has_documents)
                return row + 1, ChunkContext(name_in(next((name for name in names if name is not None), None)))
        with collected_warnings():
            scan = self._sentences(table)
        bounds = (
            split_documents(scan.sentences, scan.marked, context.in_document)[0] if whole_documents else scan.sentences
        )
        if len(bounds) <= 2:
            return 0, context
        last = int(scan.sentences.searchsorted(bounds[-2])) - 1
        in_document = context.in_document or any(sentence <= last + 1 for sentence in scan.marked)
        return int(scan.rows[last]) + 1, ChunkContext(scan.comment(last, "newdoc"), in_document=in_document)

    def context_after(self, table: Table) -> ChunkContext:
        """Return the context of the chunk that follows all these records."""
        context = table.chunk.context
        if self.layout.kind != "sentences":
            return context
        with collected_warnings():
            scan = self._sentences(table)
        document = scan.comment(len(scan.rows) - 1, "newdoc") if len(scan.rows) else context.before
        return ChunkContext(document, in_document=context.in_document or bool(scan.marked))

    def _span_lists(self, table: Table) -> SpanLists:
        return _SPAN_LISTS.get(self.layout.kind, SpanLists)(table, self.source, self.table, self.layout.names)

    def _sentences(self, table: Table) -> Sentences:
        return Sentences(self._span_lists(table), self.layout, lambda chunk: self._sentences(self.table(chunk)))


def _mirrors(scan: Sentences, key: str, other: str) -> bool:
    """Tell whether the lists under another key have a number for each of the tags under this one."""
    if any(other in keys for keys in COLUMN_KEYS.values()) or not isinstance(scan.table.sample(other), list):
        return False
    pairs = tag_lists.tag_numbers(scan, key, other) if type(scan.table.sample(other)[0]) is int else []
    is_one_to_one = len(pairs) == len(dict(pairs)) == len({number for _, number in pairs})
    is_likely = other.lower() in USUAL_TAG_KEYS or any(word in other.lower() for word in ("ner", "tag", "label"))
    return is_one_to_one and len(pairs) > (0 if is_likely else 3)


def _includes_end(scan: Sentences, key: str) -> bool:
    """Tell whether spans end with their last token, as Prodigy's and GLiNER's do, or after it, as SpERT's do."""
    tokens = scan.table.values(scan.layout.key)
    spans = scan.lists.spans(key, scan.rows.tolist())
    for span in spans:
        words = as_list(tokens[span.record])
        if span.start == span.end or span.end == len(words):
            return span.start == span.end
        if span.text:
            return "".join(span.text.split()) == "".join(words[span.start : span.end + 1])
    return (
        scan.layout.key == "tokenized_text" or "token_end" in scan.lists.lists(key)[spans[0].record][0]
        if spans
        else False
    )
