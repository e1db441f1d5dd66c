"""CoNLL-U. A block keeps its bytes, so writing it changes nothing but the tags."""

from __future__ import annotations

import re
from codecs import BOM_UTF8

import numpy as np

from rulenerc.corpus.columns import Column, Tokens, document_bounds
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import OUTSIDE, Spans, from_tags, to_tags
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import decode
from rulenerc.formats import conllu_kernels as kernels
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import Ints

DEFAULT_KEY = "NER"
_FIELD_OF = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "misc": 9}
_BLANK_LINE = re.compile(rb"(?s:.*)\n[ \t\r]*\n")
_MISC_ESCAPES = str.maketrans({"\\": "\\\\", "|": "\\p", " ": "\\s", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_PROBLEMS = {
    kernels.WRONG_FIELD_COUNT: ("expected 10 fields, found {found}", "CoNLL-U has ten fields, parted by tabs"),
    kernels.BAD_ID: ("the first field is not a token's number", "expected an ID such as 3, 3-4 or 3.1"),
    kernels.EMPTY_FIELD: ("a field is empty", "write _ for a field without a value"),
    kernels.LONE_RETURN: ("a carriage return stands inside the line", "save the file with LF or CRLF line ends"),
}


class Block:
    """Whole sentences. Errors count lines from the block's start."""

    def __init__(self, data: bytes, vocabularies: Vocabularies, key: str = DEFAULT_KEY) -> None:
        self.data = data
        self.replaced_tags = 0
        self._bytes, self._vocabularies, self._key = np.frombuffer(data, np.uint8), vocabularies, key
        self.line_count = kernels.count_lines(self._bytes, len(data))
        if self.line_count < 0:
            decode(data, "")
        room = self.line_count + 2
        starts, ends = np.empty((2, kernels.FIELDS, room), np.int32)
        lines, sentences, documents = np.empty((3, room), np.int32)
        counts, marks = np.zeros(5, np.int64), np.empty(len(data) + 1, np.int32)
        first = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
        problem = kernels.split(
            self._bytes, first, len(data), marks, starts, ends, room, lines, sentences, documents, counts
        )
        size, sentence_count, document_count, line, found = counts.tolist()
        if problem:
            message, hint = _PROBLEMS[problem]
            shown = data[first:].split(b"\n", line + 1)[line].decode()
            raise error(message.format(found=found), Location("", line + 1), hint, shown)
        self._starts, self._ends, self.lines = starts[:, :size], ends[:, :size], lines[:size]
        bounds = sentences[: sentence_count + 1]
        # The readers hold no reference to the block, so that it is freed as soon as it is written.
        fields = _Fields(self._bytes, self._starts, self._ends, vocabularies)
        self.tokens = Tokens(
            bounds, document_bounds(bounds, documents[:document_count].tolist()), fields.column,
            lambda: fields.entities(key, bounds),
        )  # fmt: skip

    def tagged(self, result: Result) -> memoryview:
        item_of, items = _misc_items(result, self.tokens.size, self._key)
        texts, key = Ranges.of_texts(items), np.frombuffer(self._key.encode(), np.uint8)
        added = int((texts.ends - texts.starts + 1).take(item_of).sum())
        out, replaced = np.empty(len(self.data) + added + 1, np.uint8), np.zeros(1, np.int64)
        misc = self._starts[-1], self._ends[-1]
        size = kernels.splice(
            self._bytes, 0, len(self.data), *misc, self.tokens.size, key, len(key), item_of, *texts, out, replaced
        )
        self.replaced_tags = int(replaced[0])
        return out[:size].data

    def sentence_ids(self) -> list[str]:
        return [self._comment(at, "sent_id") or str(n) for n, at in enumerate(self.tokens.sentences[:-1].tolist(), 1)]

    def document_ids(self) -> list[str]:
        return [self._comment(at, "newdoc id") or str(n) for n, at in enumerate(self.tokens.documents[:-1].tolist(), 1)]

    def _comment(self, token: int, name: str) -> str:
        gap = self.data[token and self.offset_of(token - 1) : self.offset_of(token)].decode()
        return found[1].strip() if (found := re.search(rf"# *{name} *=(.*)", gap)) else ""

    def offset_of(self, token: int) -> int:
        return int(self._starts[0, token])


class _Fields:
    def __init__(self, data: np.ndarray, starts: Ints, ends: Ints, vocabularies: Vocabularies) -> None:
        self._data, self._starts, self._ends, self._vocabularies = data, starts, ends, vocabularies

    def column(self, name: str) -> Column:
        field, vocabulary = _FIELD_OF[name], self._vocabularies[name]
        return Column(vocabulary.intern(Ranges(self._data, self._starts[field], self._ends[field])), vocabulary)

    def entities(self, key: str, sentences: Ints) -> Spans:
        item = re.compile(rf"(?:^|\|){re.escape(key)}=([^|]*)")
        tags = self.column("misc")._replace(
            derive=lambda fields: [found[1] if (found := item.search(misc)) else OUTSIDE for misc in fields]
        )
        return from_tags(*tags.factorized(), sentences)


def _misc_items(result: Result, size: int, key: str) -> tuple[Ints, list[str]]:
    """What each token gains: `NER=B-PER`, `NER.2=…` for a nested entity, `NER.id=…` for a lexicon's field."""
    outermost, *nested = result.levels()
    item_of, tags = to_tags(outermost.spans, size)
    items = [f"{key}={tag.translate(_MISC_ESCAPES)}" for tag in tags]

    def extend(token: int, item: str) -> None:
        items.append(f"{items[item_of[token]]}|{item}" if item_of[token] else item)
        item_of[token] = len(items) - 1

    for depth, level in enumerate((outermost, *nested), 1):
        level_key = key if depth == 1 else f"{key}.{depth}"
        for start, end, label in level.spans.triples() if depth > 1 else ():
            for token in range(start, end):
                extend(token, f"{level_key}={'I' if token > start else 'B'}-{label.translate(_MISC_ESCAPES)}")
        for row, fields in level.fields.items():
            for name, value in fields.items():
                extend(int(level.spans.start[row]), f"{level_key}.{name}={value.translate(_MISC_ESCAPES)}")
    return item_of, items


def last_cut(data: bytes, whole_documents: bool) -> int:
    """The last offset at which a block may end, or 0."""
    cut = _after_last_blank_line(data, len(data))
    if not (whole_documents and cut):
        return cut
    mark = data.rfind(b"\n# newdoc ", 0, cut)
    if mark > 0:
        return mark + 1
    try:
        block = Block(data[:cut], Vocabularies())
    except RulenercError:
        return cut  # whoever reads the block reports it, with its line
    documents = block.tokens.documents
    return data.find(b"\n", block.offset_of(documents[-2] - 1)) + 1 if len(documents) > 2 else 0


def _after_last_blank_line(data: bytes, end: int) -> int:
    found = _BLANK_LINE.match(data, 0, end)
    return found.end() if found else 0
