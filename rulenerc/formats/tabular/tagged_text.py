"""A sentence on each line, with a tag after each word, as in WikiNER, spaCy's `.iob` and Stanford's slash tags.

    Ann|NNP|B-PER left|VBD|O
    Ann/PERSON left/O

A word's last signs separate its fields, so the word itself may have one too.
"""

from __future__ import annotations

import re
from itertools import islice

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, ShortColumn, Tokens
from rulenerc.formats import tags
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import chosen, concat_rows, judged, spelled, spliced, translated
from rulenerc.formats.detect import tag_sign
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.preprocess.tagset import UPOS, choose_tagset
from rulenerc.formats.reader import Content, CorpusFile, Reader, RetagOptions, Written
from rulenerc.formats.tagged import TaggedScan, outermost_tags
from rulenerc.formats.writer import Writer
from rulenerc.native.interner import Ranges

_SURVEYED_WORDS = 300


class TaggedTextReader(Reader):
    """Reads words with their tags, and with parts of speech if nearly all of the first words have them."""

    def __init__(self, head: str, source: CorpusFile) -> None:
        self._sign = tag_sign(head) or max("|/", key=head.count)
        words = [word[0].rsplit(self._sign, 2) for word in islice(re.finditer(r"[^\0- ]+", head), _SURVEYED_WORDS)]
        parts = [fields[1] for fields in words if len(fields) == 3]
        self._middle = "" if 10 * len(parts) <= 9 * len(words) else "upos" if UPOS.issuperset(parts) else "xpos"
        sample = [[[part]] for part in parts] if self._middle else []
        titles = tuple(self._sign + name for name in ("form", self._middle, "ner") if name)
        self.source = source._replace(tagset=choose_tagset(source.read_options, sample), column_titles=titles)

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after the last line, unless documents must stay whole."""
        return super().split(window, True) if whole_documents else ChunkEnd(window.data.rfind(b"\n") + 1)

    def parse(self, chunk: Chunk) -> Content:
        """Find the words of each line."""
        scan = _WordScan(self.source, self._sign, self._middle, chunk)
        return Content(
            scan.sentences,
            scan.lines,
            scan.line_count,
            scan.fields.get,
            scan.gold,
            scan.retag,
            scan.marked,
            end_of=lambda token: chunk.data.find(b"\n", scan.tags.ends[token]) + 1,
        )


class _WordScan(TaggedScan):
    """The bounds of each word's fields."""

    def __init__(self, source: CorpusFile, sign: str, middle: str, chunk: Chunk) -> None:
        self.source, self._sign, self._middle, self.chunk = source, sign, middle, chunk
        data, self.line_count = chunk.array, chunk.count_lines()
        is_visible = np.zeros(len(data) + 2, np.bool_)
        np.greater(data, ord(" "), out=is_visible[1:-1])
        is_visible[: 1 + len(chunk.bom)] = False
        starts, ends = np.flatnonzero(is_visible[1:] != is_visible[:-1]).astype(np.int32).reshape(-1, 2).T.copy()
        first_words = starts.searchsorted(np.flatnonzero(data == ord("\n")))
        lines = np.bincount(first_words, minlength=len(starts) + 1)[:-1].cumsum(dtype=np.int32)

        dashed = np.flatnonzero(data[starts] == ord("-"))
        marks = dashed[[chunk.data.startswith(b"-DOCSTART-", start) for start in starts[dashed].tolist()]]
        starts, ends, self.lines = (np.delete(values, marks) for values in (starts, ends, lines))
        self.sentences = np.append(np.flatnonzero(np.diff(self.lines, prepend=-1)), len(starts)).astype(np.int32)
        self.marked = self.sentences.searchsorted(marks - np.arange(len(marks))).tolist()

        signs = np.concatenate(([-1, -1], np.flatnonzero(data == ord(sign)))).astype(np.int32)
        last = signs.searchsorted(ends) - 1
        form_ends, tag_starts = signs[last - bool(middle)], signs[last] + 1
        if (broken := (form_ends <= starts) | (tag_starts == ends)).any():
            word = chunk.data[starts[broken.argmax()] : ends[broken.argmax()]].decode()
            example = sign.join(("Ann", "NNP", "B-PER") if middle else ("Ann", "B-PER"))
            raise chunk.problem(f"{word[:40]!r} lacks a field", self.lines[broken.argmax()], f"expected {example}")
        self.fields, self.tags = {"form": Ranges(data, starts, form_ends)}, Ranges(data, tag_starts, ends)
        if middle:
            self.fields[middle] = Ranges(data, form_ends + 1, tag_starts - 1)

    def scan(self, chunk: Chunk) -> _WordScan:
        return _WordScan(self.source, self._sign, self._middle, chunk)

    def tag_levels(self) -> list[Column | ShortColumn]:
        return [self.chunk.coded("tags", self.tags)]

    def retag(self, tokens: Tokens, entities: Annotation | None, options: RetagOptions) -> Written:
        if entities is None:
            return Written(self.chunk.data)
        edit = self.tag_edit(entities, options, rf"{tags.NO_SINGLE_WORD}|[{self._sign}]")
        return Written(spliced(self.tags.at(edit.tokens), edit.tags), edit.losses, edit.replaced)


class TaggedTextWriter(Writer):
    """Writes `word|TAG` in IOB2."""

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return a line for each sentence. White space would split a word, so it becomes `_` and is counted."""
        tokens, unfit = block.tokens, rf"{tags.NO_SINGLE_WORD}|\|"
        if not tokens.size:
            return Written(b"")
        codes, names, losses = outermost_tags(entities, tokens.sentences, tags.Style(), unfit, "tagged-text")
        forms = tokens.first_readings("form")
        words = translated(forms, block.chunk.vocabularies["cells"], "one word", _one_word)
        losses["space(s) in tokens"] = int(judged(forms, "has space", lambda form: _one_word(form) != form).sum())
        is_last = np.zeros(tokens.size, np.int32)
        is_last[tokens.sentences[1:] - 1] = 1
        rows = concat_rows(spelled(words), "|", chosen(names, codes), chosen([" ", "\n"], is_last))
        return Written(rows.data.data, losses)


def _one_word(form: str) -> str:
    return re.sub(r"[\0- ]", "_", form) or "_"
