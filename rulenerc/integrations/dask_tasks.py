"""What runs on a Dask worker. Every task can be run again, so a lost worker costs only time."""

from __future__ import annotations

import json
import os
import posixpath
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rulenerc import cache
from rulenerc.corpus.columns import COLUMNS, Column, Tokens
from rulenerc.corpus.result import Origin, Result
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Diagnostic, error
from rulenerc.formats.sources import file_system
from rulenerc.formats.stream import Reading
from rulenerc.integrations.bundle import Bundle
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import Ints
from rulenerc.recognizer import Entity, Recognizer, Sentence
from rulenerc.tagging import tag_files

_RECEIPTS = ".finished"
_MOST_LOADED = 4
_LOADING = threading.Lock()


class _Loaded:
    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer, self.vocabularies = recognizer, Vocabularies()


_LOADED: dict[str, _Loaded] = {}


class Grammar:
    """Travels as text, and is compiled once by each worker."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.bundle, self.version = Bundle.of(recognizer), _version(recognizer)
        self.origins: Sequence[Origin] = recognizer.program.origins  # so that results name the client's files
        self.key = cache.digest(self.version, self.origins)

    def __dask_tokenize__(self) -> str:
        return self.key

    def loaded(self) -> _Loaded:
        with _LOADING:
            if self.key not in _LOADED:
                with TemporaryDirectory() as folder:
                    program = Recognizer.load(self.bundle.unpack(Path(folder))).program
                    recognizer = Recognizer(program._replace(origins=self.origins))
                if _version(recognizer) != self.version:
                    raise error(
                        "a worker has other shipped grammars or lexicons", hint="install the same rulenerc on all"
                    )
                if len(_LOADED) >= _MOST_LOADED:
                    del _LOADED[next(iter(_LOADED))]
                _LOADED[self.key] = _Loaded(recognizer)
            return _LOADED[self.key]


def _version(recognizer: Recognizer) -> str:
    return cache.digest(sorted({digest for _, digest in recognizer.program.files if digest}))


class Batch(NamedTuple):
    """Tokens that can travel."""

    sentences: Ints
    documents: Ints
    readings: Ints | None
    columns: dict[str, tuple[Ints, list[str]]]
    entities: Spans

    @staticmethod
    def of(tokens: Tokens, with_entities: bool) -> Batch:
        columns = {name: tokens.column(name).factorized() for name in COLUMNS}
        return Batch(
            tokens.sentences,
            tokens.documents,
            tokens.readings,
            columns,
            tokens.entities() if with_entities else Spans.none(),
        )


def match_batch(grammar: Grammar, batch: Batch) -> Result:
    loaded = grammar.loaded()
    vocabularies = loaded.vocabularies = loaded.vocabularies.renewed_if_full()

    def read_column(name: str) -> Column:
        codes, values = batch.columns[name]
        return Column(vocabularies[name].intern(Ranges.of_texts(values)).take(codes), vocabularies[name])

    tokens = Tokens(batch.sentences, batch.documents, read_column, lambda: batch.entities, batch.readings)
    return loaded.recognizer.run(tokens).result._replace(origins=())


def tag_partition(documents: Iterable[Iterable[Sentence]], grammar: Grammar) -> list[list[Entity]]:
    return list(grammar.loaded().recognizer.tag_documents(documents))


class FileJob(NamedTuple):
    """One input, whose output goes into `folder`. `stamp` changes with the input, the grammar and the options."""

    source: str
    folder: str
    reading: Reading
    to: str | None
    stamp: str

    def _receipt(self) -> tuple[Any, str]:
        files, folder = file_system(self.folder)
        return files, posixpath.join(folder, _RECEIPTS, posixpath.basename(self.source))

    def is_finished(self) -> bool:
        files, receipt = self._receipt()
        try:
            stamp, written = json.loads(files.cat_file(receipt))
            return stamp == self.stamp and all(files.size(path) == size for path, size in written)
        except (OSError, ValueError, TypeError):
            return False

    def run(
        self, recognizer: Recognizer, match: Callable[[Tokens], Result] | None = None
    ) -> tuple[int, list[Diagnostic]]:
        """Returns the number of tokens, and notices."""
        (files, receipt), counts = self._receipt(), [0]
        with TemporaryDirectory() as local:
            notices = tag_files(recognizer, [self.source], local, self.reading, counts.append, self.to, match)
            files.makedirs(posixpath.dirname(receipt), exist_ok=True)
            if files.exists(receipt):
                files.rm_file(receipt)
            written = upload(Path(local), self.folder)
        files.pipe_file(receipt, json.dumps([self.stamp, written]).encode())
        return counts[-1], notices


def tag_file(grammar: Grammar, job: FileJob) -> tuple[int, list[Diagnostic]]:
    return job.run(grammar.loaded().recognizer)


def upload(local: Path, folder: str) -> list[tuple[str, int]]:
    """Each file appears whole or not at all. Returns their paths and sizes."""
    (files, inner), written = file_system(folder), []
    for file in local.iterdir():
        partial = posixpath.join(inner, f".{file.name}.{os.urandom(4).hex()}.partial")
        try:
            files.put_file(str(file), partial)
            files.mv(partial, posixpath.join(inner, file.name))
        finally:
            if files.exists(partial):
                files.rm_file(partial)
        written.append((posixpath.join(inner, file.name), file.stat().st_size))
    return written
