"""What the formats with a token on each line share: where to split a file, MISC, and the lines that are no tokens."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import spliced, strings
from rulenerc.formats.detect import fields_of
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.reader import Reader, RetagOptions, Written
from rulenerc.formats.tabular import kernels
from rulenerc.formats.tabular.multiwords import RangeLines
from rulenerc.formats.tagged import TaggedScan
from rulenerc.native.interner import Ranges

NON_WORDS = "multiword token(s) or empty node(s)"
_LAST_BLANK_LINE = rb"(?s:.*)\n[ \t\r]*\n"
_NO_TOKEN = rb"(?i)[\xef\xbb\xbf \t\r]*(?:$|[#<]|.*docstart)"
# An empty node, or a comment other than those that every writer makes anew.
_OTHER_LINE = (
    rb"(?i)\n *((\d+)\.\d+[ \t][^\r\n]*|#(?![ \t]*(?:(?:sent_id|text|global\.columns)[ \t]*=|newdoc\b))[^\r\n]*)"
)


class LineReader(Reader):
    """Reads a format in which a blank line ends a sentence."""

    def sentence_end(self, piece: bytes) -> int:
        """Find a blank line after a token. One after a mark will not do, as the mark belongs to what follows."""
        end = len(piece)
        while found := re.compile(_LAST_BLANK_LINE).match(piece, 0, end):
            line_end = piece.rfind(b"\n", 0, found.end() - 1)
            line_start = piece.rfind(b"\n", 0, line_end) + 1
            if line_start and not re.match(_NO_TOKEN, piece[line_start:line_end]):
                return found.end()
            end = found.end() - 1
        return 0

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split at a blank line, and parse only if that is not enough."""
        offset = 0 if whole_documents else self.sentence_end(window.data)
        return ChunkEnd(offset) if offset else super().split(window, whole_documents)


def end_of_token(data: bytes, offset: int) -> int:
    """Return the end of the line at this offset, and of any empty nodes that follow it."""
    found = re.compile(rb".*\n(?:\d+\.\d+[ \t].*\n)*").match(data, offset)
    return found.end() if found else 0


def with_items(misc: Ranges, entities: Annotation, sentences: Ints, key: str, with_outermost: bool = True) -> Written:
    """Return all of `misc.data`, with the entities in these fields in place of any old items under the key."""
    item_of, items = tags.items_of(entities, sentences, key, with_outermost=with_outermost)
    texts, name = Ranges.of_texts(items), np.frombuffer(key.encode(), np.uint8)
    added = int((texts.ends - texts.starts + 1).take(item_of).sum())
    out, replaced = np.empty(len(misc.data) + added + 1, np.uint8), np.zeros(1, np.int64)
    size = kernels.splice(misc, len(misc.data), len(item_of), name, len(name), item_of, texts, out, replaced)
    return Written(out[:size].data, replaced=int(replaced[0]))


class LineScan(TaggedScan):
    """The tokens of a format that has a line for each, and perhaps lines for multiword tokens."""

    def range_lines(self) -> RangeLines:
        """Return the lines of the multiword tokens."""
        raise NotImplementedError

    def tied(self, changed: Mask) -> Mask:
        """Add the other words of each multiword token that has a tag of its own."""
        return self.range_lines().with_items().tied(changed)

    def retag_misc(self, misc: Ranges, column: int, entities: Annotation, options: RetagOptions) -> Written:
        """Return all of `misc.data`, with its entities edited or replaced as the options say. MISC is that `column`."""
        ranges = self.range_lines()
        if (edit := self.item_edit(entities, options)) is None:
            key, written = options.key, with_items(misc, entities, self.sentences, options.key)
        else:
            fields, key = misc.at(edit.tokens), edit.key
            olds, items = strings(fields), [edit.items[code] for code in edit.item_of.tolist()]
            new = [tags.with_replaced(old, key, item) for old, item in zip(olds, items, strict=True)]
            replaced = sum(tags.is_under(item, key) for old in olds for item in old.split("|"))
            written = Written(spliced(fields, Ranges.of_texts(new)), edit.losses, replaced)
            ranges = ranges.at(np.isin(ranges.start, edit.tokens))
        return ranges.with_items(key).gather_items(written, self.lines, column, key)


def with_marks(written: Written, scan: TaggedScan, marks: Mapping[int, str], header: str = "") -> Written:
    """Insert lines before some sentences and their comments. The data must have the same lines as the scan's chunk."""
    if not marks:
        return written
    data = bytes(written.data)
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
    line_starts[0] = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    newline = "\r\n" if data[: line_starts[:2][-1]].endswith(b"\r\n") else "\n"
    pieces, done = list[bytes](), 0
    for sentence, mark in sorted(marks.items()):
        token = int(scan.sentences[sentence])
        line, earliest = int(scan.lines[token]), int(scan.lines[token - 1]) + 1 if token else 0
        while line > earliest and data[line_starts[line - 1] : line_starts[line]].strip() not in (b"", header.encode()):
            line -= 1
        pieces += data[done : line_starts[line]], mark.replace("\n", newline).encode()
        done = int(line_starts[line])
    return written._replace(data=b"".join((*pieces, data[done:])))


def other_lines(data: bytes, offsets: Ints, roles: Sequence[str]) -> Iterator[tuple[int, bool, str]]:
    """Yield what `Content.other_lines` does, for tokens whose lines start at these offsets."""
    if data.startswith(BOM_UTF8):
        data = b"   " + data[len(BOM_UTF8) :]
    for line in re.finditer(_OTHER_LINE, b"\n" + data):
        text = "\t".join(_ten_fields(line[1], roles)) if line[2] else line[1].decode().rstrip()
        next_token = int(offsets.searchsorted(np.int32(line.start())))
        follows = bool(next_token and line[2] and line[2] != b"0")
        token = next_token - 1 if follows else next_token
        if token < len(offsets):
            yield token, follows, text


def _ten_fields(line: bytes, roles: Sequence[str]) -> list[str]:
    fields = dict(zip(roles, fields_of(line.decode().strip()), strict=False))
    return [fields.get(name) or EMPTY for name in CONLLU_FIELDS]


def plus_title(key: str) -> str:
    """Return the title of a column in CoNLL-U Plus, which must have a namespace."""
    return key if ":" in key else f"RULENERC:{key}"


def plus_key(title: str) -> str:
    """Return the key in MISC for the nested entities and the fields that go with a column of CoNLL-U Plus."""
    return title.rpartition(":")[2]
