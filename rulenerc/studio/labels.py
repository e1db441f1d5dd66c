"""The corpus's own entities, as the user corrects them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from rulenerc.arrays import Mask
from rulenerc.compiler.file_search import fingerprint
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.hidden_labels import restore_labels
from rulenerc.files import is_read_only
from rulenerc.formats.options import RAW_TEXT, ReadOptions
from rulenerc.formats.output.destinations import output_format
from rulenerc.formats.output.sink import Data, Sink
from rulenerc.formats.stream import parse_corpus, read_corpus
from rulenerc.formats.writer import Writer
from rulenerc.studio.documents import ChangedOnDiskError
from rulenerc.workbench.diff import among

_MAX_UNDONE = 200
_TO_ANOTHER_FILE = "start the studio with -o FILE.conllu to save the labels there"


class LabelledCorpus:
    """`gold` has the outermost entities, in order. `reviewed` marks the sentences known to be labelled."""

    def __init__(self, path: str, read_options: ReadOptions, output: str | None) -> None:
        if output and os.path.lexists(output) and not _same_file(path, output):
            raise error("this file exists", Location(output), "to go on labelling it, give it as the corpus")
        self.path, self.target = path, output or path
        self._version = fingerprint(self.target)
        self._block = read_corpus(path, read_options)
        self.tokens, self.ids = self._block.tokens, self._block.sentence_ids()
        if not self.tokens.size:
            raise error("the corpus has no words", Location(path))
        self._saved = self.gold = self._block.entities().in_order()
        self.tokens.entities = lambda: self.gold
        self.reviewed: Mask = np.zeros(len(self.ids), np.bool_)
        self.reviewed[self.tokens.sentence_of()[self.gold.start]] = True
        self._history: list[tuple[Spans, Mask]] = []
        self.source = self._block.source

    @property
    def unsaved(self) -> bool:
        return self.gold is not self._saved

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def obstacle(self) -> str:
        """Why labels cannot be saved, if they cannot."""
        # Inline markup is written anew from tokens, which would alter entities that nobody touched.
        holds_labels = self.source.format not in (*RAW_TEXT, "brat", "inline")
        in_place = self.target == self.path or (_same_file(self.target, self.path))
        can_save = holds_labels and os.path.isfile(self.path) and not is_read_only(self.path)
        return _TO_ANOTHER_FILE if in_place and not can_save else ""

    def label(self, start: int, end: int, label: str) -> None:
        """In place of whatever overlaps these tokens of one sentence. An empty label only removes."""
        if label and (label != "".join(label.split()) or "|" in label or not label.isprintable()):
            raise error("a label has no spaces and no '|'")
        kept = self.gold.at((self.gold.end <= start) | (self.gold.start >= end))
        self._change([kept, Spans.of([(start, end, label)] if label else [])], [self.tokens.sentence_of()[start]])

    def accept(self, found: Spans, sentences: Sequence[int] | np.ndarray) -> None:
        """Takes a grammar's entities for the labels of these sentences."""
        chosen = np.zeros(len(self.ids), np.bool_)
        chosen[sentences] = True
        found = restore_labels(found, self.gold).in_order()
        inside, found = chosen[self.tokens.sentence_of()], Result(found).levels()[0].spans
        self._change([self.gold.at(~inside[self.gold.start]), found.at(inside[found.start])], sentences)

    def _change(self, parts: list[Spans], sentences: Sequence[int] | np.ndarray) -> None:
        self._history = [*self._history[-_MAX_UNDONE:], (self.gold, self.reviewed.copy())]
        self.gold = Spans.joined(parts).in_order()
        self.reviewed[sentences] = True

    def undo(self) -> None:
        if self._history:
            self.gold, self.reviewed = self._history.pop()

    def save(self) -> None:
        if self.obstacle:
            raise error("this corpus cannot hold labels", Location(self.path), self.obstacle)
        block, to = self._block, output_format(self.source, self.target)
        read_options = self.source.read_options
        key = read_options.gold_key or next(iter(block.entity_keys()), read_options.key)
        result, stays = self._result(), to == self.source.format and to not in RAW_TEXT
        outcome = self._in_own_format(result, read_options._replace(key=key)) if stays else result
        encoding = read_options.encoding if stays and not read_options.is_utf8 else "utf-8"
        with Sink(self.target, Writer(to, key, Language(), False), (), encoding).opened() as sink:
            sink.write(block, outcome)
            if fingerprint(self.target) not in (self._version, ""):
                raise ChangedOnDiskError(self.target)
        self._version, self._saved = fingerprint(self.target), self.gold

    def _result(self) -> Result:
        """With the nested entities and the identifiers that the file had, where their entities still stand."""
        had = self._block.annotation()
        outermost = self._block.entities()
        standing = outermost.at(among(outermost, self.gold)).cover(self.tokens.size)
        rows = np.flatnonzero(standing[had.spans.start])
        spans = Spans.joined([had.spans.at(rows), self.gold.at(~standing[self.gold.start])])
        order = spans.keys().argsort(kind="stable")
        old_rows = np.append(rows, np.full(spans.size - len(rows), -1))[order].tolist()
        fields = {row: had.fields[old] for row, old in enumerate(old_rows) if old in had.fields}
        return Result(spans.at(order), (), fields)

    def _in_own_format(self, result: Result, read_options: ReadOptions) -> Data:
        """Read back before it is saved, since not every format can hold every label."""
        self._block.source = self.source._replace(read_options=read_options)
        data = self._block.tagged(result)
        plain = read_options._replace(format=self.source.format, encoding="utf-8", tagger=None)
        if parse_corpus(bytes(data), plain, self.path).entities().in_order().triples() != self.gold.triples():
            raise error("these labels would not read back from this format", Location(self.path), _TO_ANOTHER_FILE)
        return data

    def as_conllu(self) -> bytes:
        """A copy, for when the file cannot be saved."""
        copy = BytesIO()
        with Sink(
            copy, Writer("conllu", self.source.read_options.key, Language(), False), (), "utf-8"
        ).opened() as sink:
            sink.write(self._block, self._result())
        return copy.getvalue()


def _same_file(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)
