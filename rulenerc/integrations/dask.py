"""Tagging on a Dask cluster, with the same bytes as a single process gives.

Into a folder, each file is a task that a worker reads and writes itself. A very large file, and any
run with a single output, is read here and cut at document boundaries, and workers match the pieces.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from rulenerc import cache
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.result import Result
from rulenerc.diagnostics import Diagnostic, Location, error, issue
from rulenerc.extras import require
from rulenerc.files import file_identity
from rulenerc.formats.output import destinations
from rulenerc.formats.sources import file_system, is_corpus, is_url
from rulenerc.formats.stream import STANDARD_INPUT, ReadOptions
from rulenerc.integrations.dask_tasks import (
    FileJob,
    PortableGrammar,
    PortableTokens,
    check_upload,
    match_batch,
    tag_file,
    tag_partition,
    upload,
)
from rulenerc.integrations.stamps import input_stamp, options_stamp, tagger_stamp, with_absolute_paths
from rulenerc.recognizer import Recognizer
from rulenerc.tagging import tag_files

MAX_WHOLE_FILE_BYTES = 256 << 20
_MAX_BATCHES_IN_FLIGHT = 32
_CONNECT_SECONDS = 10


def tag_bag(documents: Any, grammar: str | Path) -> Any:
    """Map a bag of documents, each a list of sentences, to a bag of their lists of entities."""
    shared = require("dask", "dask").delayed(PortableGrammar(Recognizer.load(grammar)))
    return documents.map_partitions(tag_partition, shared)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at this address, and turn the cluster's failures into errors for the user."""
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as failure:
        raise error(f"cannot reach the scheduler at {address}", hint=str(failure)) from None
    with client:
        try:
            yield client
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as failure:
            raise error(f"the run failed on the cluster: {failure}", hint="run the same command to resume") from None


def tag_files_on(
    client: Any,
    recognizer: Recognizer,
    paths: Sequence[str | Path],
    output: str | Path | BinaryIO,
    read_options: ReadOptions | None = None,
    progress: Callable[[int], None] | None = None,
    to: str | None = None,
) -> list[Diagnostic]:
    """Do what `tag_files` does, on a cluster and with fsspec URLs too. Files that are finished already are skipped."""
    grammar, read_options = PortableGrammar(recognizer), read_options or ReadOptions()
    # A task, not scattered data, so that it is made again if its worker is lost.
    shared = client.submit(_identity, grammar)

    def match(tokens: Tokens, for_report: bool = False) -> Result:
        batch = PortableTokens.of(tokens, recognizer.program)
        result: Result = client.submit(match_batch, shared, batch, for_report, pure=False).result()
        return result._replace(origins=recognizer.program.origins)

    in_flight = read_options.threads or min(_MAX_BATCHES_IN_FLIGHT, 2 * sum(client.nthreads().values()) + 2)
    streaming = read_options._replace(threads=in_flight)
    if not isinstance(output, str | Path) or not _is_folder(str(output), paths):
        return _one_output(recognizer, paths, output, streaming, progress, to, match)
    read_options = with_absolute_paths(read_options)._replace(threads=1)
    # Workers tag with their own copy of a tagger, and this process tags the large files.
    taggers = {tagger_stamp(read_options), client.submit(tagger_stamp, read_options, pure=False).result()}
    stamp = cache.digest(grammar.key, options_stamp(read_options, to), sorted(taggers))
    jobs = [(job, size, job.earlier_report()) for job, size in _jobs(paths, str(output), read_options, to, stamp)]
    waiting = [(job, size) for job, size, earlier in jobs if not earlier]
    futures = [
        client.submit(tag_file, shared, job, pure=False) for job, size in waiting if size <= MAX_WHOLE_FILE_BYTES
    ]
    large = (
        job._replace(read_options=read_options._replace(threads=in_flight)).run(recognizer, match)
        for job, size in waiting
        if size > MAX_WHOLE_FILE_BYTES
    )
    finished = (earlier for _, _, earlier in jobs if earlier)
    whole, tokens, notices = recognizer.stream(), 0, dict[Diagnostic, None]()
    for report in chain(finished, large, (future.result() for future in futures)):
        tokens, notices = tokens + report.tokens, notices | dict.fromkeys(report.notices)
        whole.coverage.include(report.findings)
        whole.cut_notes.update(report.cut_notes)
        for warning in report.warnings:
            issue(warning)
        if progress and report.tokens:
            progress(tokens)
    if skipped := len(jobs) - len(waiting):
        notices[Diagnostic(f"{skipped:,} of {len(jobs):,} files were finished already", severity="note")] = None
    return [*whole.finish(refuse=True), *notices]


def _identity(grammar: PortableGrammar) -> PortableGrammar:
    return grammar


def _is_folder(output: str, paths: Sequence[str | Path]) -> bool:
    if not is_url(output):
        return destinations.is_folder(output, paths)
    files, inner = file_system(output)
    return output.endswith("/") or files.isdir(inner)


def _listed(given: str | Path) -> list[tuple[str, Path]]:
    """List the files at a URL, each with its place in an output folder."""
    files, inner = file_system(str(given))
    if not files.isdir(inner):
        return [(str(given), Path(posixpath.basename(inner)))]
    places = sorted(
        (Path(posixpath.relpath(file, inner)) for file in files.find(inner)),
        key=lambda place: (place.parent.parts, place.name),
    )
    return [
        (posixpath.join(str(given), place.as_posix()), place) for place in places if all(map(is_corpus, place.parts))
    ]


def _one_output(
    recognizer: Recognizer, paths: Sequence[str | Path], output: str | Path | BinaryIO, read_options: ReadOptions,
    progress: Callable[[int], None] | None, to: str | None, match: Callable[[Tokens, bool], Result],
) -> list[Diagnostic]:  # fmt: skip
    """Read and write in this process, and let `match` send each batch to a worker."""
    sources: list[str | Path] = []
    for given in paths:
        sources += [name for name, _ in _listed(given)] if is_url(given) else [given]
    if isinstance(output, str | Path) and _address(str(output)) in (_address(str(source)) for source in sources):
        raise error("the output would overwrite an input", Location(str(output)), "choose another output file")
    if not (isinstance(output, str) and is_url(output)):
        return tag_files(recognizer, sources, output, read_options, progress, to, match)
    folder, _, name = output.rpartition("/")
    with TemporaryDirectory() as local:
        notices = tag_files(recognizer, sources, Path(local, name), read_options, progress, to, match)
        check_upload(Path(local), folder + "/", read_options.force)
        upload(Path(local), folder + "/")
    return notices


def _address(path: str) -> str:
    """Return the canonical URL of a path or URL."""
    files, inner = file_system(path if is_url(path) else os.path.realpath(path))
    return str(files.unstrip_protocol(inner))


def _is_inside(path: str, folder_identity: Hashable) -> bool:
    """Tell whether a local file is inside a folder, even if the disk ignores case and the two paths differ in it."""
    return not is_url(path) and folder_identity in map(file_identity, Path(os.path.realpath(path)).parents)


def _jobs(
    paths: Sequence[str | Path], output: str, read_options: ReadOptions, to: str | None, run_stamp: str
) -> list[tuple[FileJob, int]]:
    """Return a job for each input file, with the file's size."""
    if STANDARD_INPUT in paths:
        raise error("workers cannot read standard input", hint="name the files, or write to one output")
    listed = destinations.input_files([path for path in paths if not is_url(path)], None if is_url(output) else output)
    listed += [file for path in paths if is_url(path) for file in _listed(path)]
    destinations.check_names_differ(listed, output)
    jobs, root = [], _address(output).rstrip("/") + "/"
    local_output = file_identity(output) if os.path.isdir(output) else None
    for source, place in listed:
        files, inner = file_system(_address(source))
        if _address(source).startswith(root) or (local_output and _is_inside(source, local_output)):
            raise error(f"the input {source} is inside the output folder", Location(output), "choose another folder")
        if not files.isfile(inner):
            raise error("cannot read it: there is no such file", Location(source))
        stamp = cache.digest(run_stamp, source, input_stamp(files, inner))
        folder = root + place.parent.as_posix().removeprefix(".")
        jobs.append((FileJob(source, folder, read_options, to, stamp, len(listed) == 1), files.size(inner)))
    return jobs
