"""The tasks that run on a Dask worker. Every task can be run again, so a lost worker costs only time."""

from __future__ import annotations

import json
import os
import posixpath
import sys
import threading
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from rulenerc import cache
from rulenerc.analysis.coverage import Findings
from rulenerc.arrays import Ints
from rulenerc.compiler.program import Program
from rulenerc.compiler.snapshot import content_digest
from rulenerc.corpus.columns import COLUMNS, EMPTY, NOTES, Column, Tokens
from rulenerc.corpus.multiwords import MULTIWORD
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Diagnostic, Location, RulenercWarning, collected_warnings, error, issue
from rulenerc.extras import require
from rulenerc.files import read_bytes
from rulenerc.formats.preprocess.taggers import load_tagger
from rulenerc.formats.sources import file_system
from rulenerc.formats.stream import ReadOptions
from rulenerc.generated import check_output
from rulenerc.integrations.bundle import Bundle
from rulenerc.integrations.stamps import release_stamp, tagger_stamp
from rulenerc.native.interner import Ranges
from rulenerc.recognizer import Entity, Recognizer, Sentence
from rulenerc.tagging import tag_files

_RECEIPTS = ".finished"
_PLACES = ("origins", "tested_columns", "tested_features")
_MAX_LOADED = 4
_LOADING = threading.Lock()


class _Loaded:
    """A worker's compiled grammar, and the vocabularies that its batches share."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer, self.vocabularies = recognizer, Vocabularies()


_LOADED: dict[str, _Loaded] = {}


class PortableGrammar:
    """A grammar that travels as text, and is compiled once by each worker."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.bundle, self.version = Bundle.of(recognizer), _version(recognizer)
        # So that results and messages name the client's files.
        self.places = {name: getattr(recognizer.program, name) for name in _PLACES}
        self.key = cache.digest(self.version, json.dumps(self.places))

    def __dask_tokenize__(self) -> str:
        return self.key

    def loaded(self) -> _Loaded:
        """Return this process's copy, compiling it on first use."""
        with _LOADING:
            if self.key not in _LOADED:
                with TemporaryDirectory() as folder, collected_warnings():  # the client has warned of the grammar
                    program = Recognizer.load(self.bundle.unpack(Path(folder))).program
                    recognizer = Recognizer(program._replace(**self.places))
                if _version(recognizer) != self.version:
                    raise error(
                        "a worker has another version of rulenerc or its data",
                        hint="install the same version on every worker",
                    )
                if len(_LOADED) >= _MAX_LOADED:
                    del _LOADED[next(iter(_LOADED))]
                _LOADED[self.key] = _Loaded(recognizer)
            return _LOADED[self.key]


def _version(recognizer: Recognizer) -> str:
    return cache.digest(content_digest(recognizer.program), release_stamp())


class PortableTokens(NamedTuple):
    """Tokens in a form that can be pickled. Each column has codes, and the values that they index."""

    sentences: Ints
    documents: Ints
    readings: Ints | None
    columns: dict[str, tuple[Ints, list[str]]]
    entities: Spans

    @staticmethod
    def of(tokens: Tokens, program: Program) -> PortableTokens:
        """Copy a batch. Its entities, syntax and MISC are read only if the grammar needs them."""
        names = {*COLUMNS, MULTIWORD, *dict(program.tested_columns), *([NOTES] if program.reads_extra_columns else [])}
        columns = {name: tokens.column(name).factorized() for name in names}
        return PortableTokens(
            tokens.sentences,
            tokens.documents,
            tokens.readings,
            columns,
            tokens.entities() if program.needs_input else Spans.none(),
        )


def match_batch(grammar: PortableGrammar, batch: PortableTokens, for_report: bool = False) -> Result:
    """Return the entities of one batch, without the origins, which the client has."""
    loaded = grammar.loaded()
    vocabularies = loaded.vocabularies = loaded.vocabularies.renewed_if_full()

    def read_column(name: str) -> Column:
        codes, values = batch.columns.get(name) or (batch.columns["form"][0] * 0, [EMPTY])
        return Column(vocabularies[name].intern(Ranges.of_texts(values)).take(codes), vocabularies[name])

    tokens = Tokens(batch.sentences, batch.documents, read_column, lambda: batch.entities, batch.readings)
    return loaded.recognizer.run_unchecked(tokens).entities(None, for_report, for_report)._replace(origins=())


def tag_partition(documents: Iterable[Iterable[Sentence]], grammar: PortableGrammar) -> list[list[Entity]]:
    """Return the entities of each document in one partition of a bag, and pass any warnings on to the client."""
    with collected_warnings() as warnings:
        found = list(grammar.loaded().recognizer.tag_documents(documents))
    for warning in warnings:
        if _is_on_worker():
            require("distributed", "dask").warn(RulenercWarning(warning), RulenercWarning)
        else:
            issue(warning)
    return found


def _is_on_worker() -> bool:
    """Tell a cluster's worker, whose warnings must be sent to the clients, from a thread of the caller's process."""
    try:
        return "distributed" in sys.modules and bool(sys.modules["distributed"].get_worker())
    except ValueError:
        return False


class FileReport(NamedTuple):
    """What the client needs to know of a file's run. It has the warnings, since a worker's own would reach nobody."""

    findings: Findings
    cut_notes: Sequence[Diagnostic]
    tokens: int = 0
    notices: Sequence[Diagnostic] = ()
    warnings: Sequence[Diagnostic] = ()


class FileJob(NamedTuple):
    """One input, whose output goes into `folder`. `stamp` changes with anything that the output depends on."""

    source: str
    folder: str
    read_options: ReadOptions
    to: str | None
    stamp: str
    is_whole_input: bool = False

    def _receipt(self) -> tuple[Any, str]:
        files, folder = file_system(self.folder)
        return files, posixpath.join(folder, _RECEIPTS, posixpath.basename(self.source))

    def _outputs(self, names: Iterable[str]) -> dict[str, str]:
        """Map outputs to keys that change whenever they do. Raises FileNotFoundError for one that is gone."""
        files, folder = file_system(self.folder)
        files.invalidate_cache(folder)
        return {name: str(files.ukey(posixpath.join(folder, name))) for name in names}

    def earlier_report(self) -> FileReport | None:
        """Return the report of an earlier run, if its outputs are untouched and would come out the same again."""
        files, receipt = self._receipt()
        try:
            stamp, written, findings, notes = json.loads(files.cat_file(receipt))
            cut_notes = [Diagnostic(message, Location(path), hint, severity="note") for message, path, hint in notes]
            return (
                FileReport(findings, cut_notes) if stamp == self.stamp and written == self._outputs(written) else None
            )
        except (OSError, ValueError, TypeError):
            return None

    def run(self, recognizer: Recognizer, match: Callable[[Tokens, bool], Result] | None = None) -> FileReport:
        """Tag the file into a temporary folder, upload the output, and write a receipt."""
        (files, receipt), counts, stream = self._receipt(), [0], recognizer.stream(match)
        _renew_tagger(self.read_options)
        with TemporaryDirectory() as local, collected_warnings() as warnings:
            notices = tag_files(
                recognizer, [self.source], local, self.read_options, counts.append, self.to, part_of=stream
            )
            if self.is_whole_input:
                stream.finish(refuse=True)
            check_upload(Path(local), self.folder, self.read_options.force)
            files.makedirs(posixpath.dirname(receipt), exist_ok=True)
            if files.exists(receipt):
                files.rm_file(receipt)
            written = self._outputs(upload(Path(local), self.folder))
        findings, cut_notes = stream.coverage.findings(), sorted(stream.cut_notes)
        notes = [(note.message, note.at.path, note.hint) for note in cut_notes]
        files.pipe_file(receipt, json.dumps([self.stamp, written, findings, notes]).encode())
        return FileReport(
            findings, cut_notes, counts[-1], notices, [warning for warning in warnings if warning not in cut_notes]
        )


_TAGGER_STAMPS: dict[str | None, str] = {}


def _renew_tagger(read_options: ReadOptions) -> None:
    """Drop the loaded tagger if its model's files have changed, since a worker outlives many runs."""
    stamp = tagger_stamp(read_options)
    if read_options.tags_words and _TAGGER_STAMPS.get(read_options.tagger) != stamp:
        load_tagger.cache_clear()
        _TAGGER_STAMPS[read_options.tagger] = stamp


def tag_file(grammar: PortableGrammar, job: FileJob) -> FileReport:
    """Run a job on a worker."""
    return job.run(grammar.loaded().recognizer)


def check_upload(local: Path, folder: str, force: bool) -> None:
    """Refuse to replace a file on this machine that a single process would refuse to replace."""
    files, inner = file_system(folder)
    if not getattr(files, "local_file", False):
        return
    for file in local.iterdir():
        target = Path(inner, file.name)
        if file.suffix != ".txt" or not file.with_suffix(".ann").exists():
            check_output(target, force=force)
        elif target.exists() and not force and read_bytes(target).removeprefix(BOM_UTF8) != read_bytes(file):
            message = "the output's text must be written to this file, but it contains a different text"
            raise error(message, Location(str(target)), "choose another folder, or add --force to overwrite it")


def upload(local: Path, folder: str) -> list[str]:
    """Copy the files of a local folder, each whole or not at all, and return their names."""
    (files, inner), written = file_system(folder), []
    for file in local.iterdir():
        partial = posixpath.join(inner, f".{file.name}.{os.urandom(4).hex()}.partial")
        try:
            files.put_file(str(file), partial)
            files.mv(partial, posixpath.join(inner, file.name))
        finally:
            if files.exists(partial):
                files.rm_file(partial)
        written.append(file.name)
    return written
