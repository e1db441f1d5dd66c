"""Reads corpus files block by block on several threads, in bounded memory, and yields results in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from rulenerc.corpus.language import Language
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error, warn
from rulenerc.formats import sources
from rulenerc.formats.block import Block as Block
from rulenerc.formats.block import CorpusFile, FilePosition
from rulenerc.formats.detect import detect, is_docbin
from rulenerc.formats.lookahead import Lookahead, ReplayablePipe
from rulenerc.formats.options import DEFAULT_KEY, READERS, UNTOKENIZED
from rulenerc.formats.options import STANDARD_INPUT as STANDARD_INPUT
from rulenerc.formats.options import ReadOptions as ReadOptions
from rulenerc.formats.tags import Strays
from rulenerc.formats.writer import Writer

MAX_BLOCK_BYTES = 64 << 20
MAX_WHOLE_BYTES = 1 << 30  # offsets have 32 bits
_MAX_THREADS = 4  # by default; each holds a block in memory, and all share one interpreter
_Outcome = TypeVar("_Outcome")
Parsed = Corpus = Block


def read_corpus(path: str | Path, read_options: ReadOptions = ReadOptions()) -> Block:  # noqa: B008
    """The whole file or folder as one block, for work that goes over it many times."""
    if os.path.isdir(path):
        return _whole_folder(str(path), read_options)
    return _whole(sources.pieces(path, read_options), sources.name_of(path), read_options)


def parse_corpus(content: str | bytes, read_options: ReadOptions = ReadOptions(), name: str = "<text>") -> Block:  # noqa: B008
    """The same for what is in memory. Bytes are UTF-8."""
    return _whole(
        iter([content.encode(errors="surrogatepass") if isinstance(content, str) else content]), name, read_options
    )


def source_of(file: str, read_options: ReadOptions) -> CorpusFile:
    """Return what the file's head shows, such as its format."""
    return _recognized(sources.pieces(file, read_options), sources.name_of(file), read_options)[1]


def map_blocks(
    path: str | Path, work: Callable[[Block], _Outcome], read_options: ReadOptions, whole_documents: bool
) -> Iterator[tuple[Block, _Outcome]]:
    """A folder's files come in turn. A block knows its place in its file once it is yielded, not yet in `work`."""
    return map_files(sources.corpus_files(path), work, read_options, whole_documents)


def map_files(
    files: Iterable[str], work: Callable[[Block], _Outcome], read_options: ReadOptions, whole_documents: bool
) -> Iterator[tuple[Block, _Outcome]]:
    """Each file gives at least one block, and the blocks of a file share their `source`."""
    vocabularies = Vocabularies()

    def coded() -> Vocabularies:
        nonlocal vocabularies
        vocabularies = vocabularies.renewed_if_full()
        return vocabularies

    def read_and_work(
        kind: type[Block], data: bytes, coded: Vocabularies, source: CorpusFile
    ) -> tuple[Block, _Outcome]:
        block = kind(data, coded, source)
        return block, work(block)

    # Taggers hold the interpreter's lock, so more threads would only delay an interrupt.
    threads = 1 if read_options.tags_words else read_options.threads or min(_MAX_THREADS, _usable_cores())
    for file in files:
        name, position, strays = sources.name_of(file), FilePosition(), Strays()
        kind, source, pieces = _with_lookahead(file, read_options)
        chunks = _chunks(kind, coded, source, pieces, whole_documents, kind.usual_bytes)
        jobs = (partial(read_and_work, kind, data, coded(), source) for data in chunks)
        outcomes = _in_order(jobs, 1 if source.format in UNTOKENIZED else threads)
        while True:
            with _located(name, position.lines):
                done = next(outcomes, None)
            if done is None:
                break
            done[0].before = position
            position = done[0].after()
            yield done
            strays = strays.joined(done[0].strays, done[0].before.lines)
        strays.report(name)


def _with_lookahead(file: str, read_options: ReadOptions) -> tuple[type[Block], CorpusFile, Iterator[bytes]]:
    """Open a file whose blocks may ask about the whole of it."""
    reopened = partial(sources.pieces, file, read_options)
    replay = None if sources.can_reopen(file, read_options) else ReplayablePipe(reopened())
    kind, source, pieces = _recognized(replay.whole() if replay else reopened(), sources.name_of(file), read_options)
    if source.format in (*UNTOKENIZED, "docbin"):  # these have no tags
        return kind, source, pieces
    plain, coded = source._replace(read_options=read_options._replace(tagger=None)), Vocabularies

    def blocks() -> Iterator[Block]:
        again = _with_line_feeds(replay.beginning() if replay else reopened())
        return (kind(data, coded(), plain) for data in _chunks(kind, coded, plain, again, False, sources.PIECE_BYTES))

    return kind, source._replace(lookahead=Lookahead(blocks)), pieces


def _in_order(jobs: Iterator[Callable[[], _Outcome]], threads: int) -> Iterator[_Outcome]:
    ahead = deque(islice(jobs, 2))
    alone = threads == 1 or len(ahead) < 2
    jobs = chain((ahead.popleft() for _ in range(len(ahead))), jobs)
    if alone:
        yield from (job() for job in jobs)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        pending = deque(map(pool.submit, islice(jobs, threads)))
        while pending:
            pending.extend(map(pool.submit, islice(jobs, 1)))
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _recognized(
    pieces: Iterator[bytes], name: str, read_options: ReadOptions
) -> tuple[type[Block], CorpusFile, Iterator[bytes]]:
    pieces = _with_line_feeds(pieces)
    first = next(filter(None, pieces), b"")
    pieces = chain([first], pieces)
    head = first[: sources.PIECE_BYTES].decode("utf-8-sig", errors="replace")
    if len(first) >= sources.PIECE_BYTES // 4 * 3:  # its last line may be cut
        head = head[: head.rfind("\n") + 1] or head
    with _located(name, 0):
        found = read_options.format or ("columns" if read_options.fields else detect(first, head, name))
        kind: type[Block] = import_module(f"rulenerc.formats.{READERS[found]}").Block
        source = kind.surveyed(head, CorpusFile(name, found, read_options))
    return kind, source, pieces


def _with_line_feeds(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Change the line ends of a file whose lines end in carriage returns alone."""
    first = next(filter(None, pieces), b"")
    pieces, head = chain([first], pieces), first[: sources.PIECE_BYTES]
    old_mac = b"\n" not in head and b"\r" in head and not is_docbin(head)
    return (piece.replace(b"\r", b"\n") for piece in pieces) if old_mac else pieces


def _whole(pieces: Iterator[bytes], name: str, read_options: ReadOptions) -> Block:
    kind, source, pieces = _recognized(pieces, name, read_options)
    with _located(name, 0):
        return kind(_joined(pieces, name), Vocabularies(), source)


def _whole_folder(path: str, read_options: ReadOptions) -> Block:
    """Its files become the documents of one corpus, and each token keeps the line that it had in its own."""
    writer, pieces, lines, files = None, list[bytes](), [], dict[str, int]()
    size = 0
    for block, result in map_blocks(path, lambda block: block.annotation(), read_options, whole_documents=False):
        to = "conllu" if block.readings is None else "cg3"
        writer = writer or Writer(to, DEFAULT_KEY, Language(), several=True).for_its_format()
        pieces.append(bytes(writer.write(block, result)))
        if block.readings is not None and writer.format == "conllu" and block.readings[-1] > block.size:
            warn(
                "only first readings are used, since the folder's first file is no stream", Location(block.source.path)
            )
        lines.append(block.lines + block.before.lines)
        files.setdefault(block.source.path, size)
        size += block.size
    whole = _whole(
        iter(pieces), path, ReadOptions(format=writer.format if writer else None, tagset=read_options.tagset)
    )
    whole.lines, whole.files = np.concatenate(lines), files
    return whole


def _joined(pieces: Iterable[bytes], name: str) -> bytes:
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) > MAX_WHOLE_BYTES:
            message = f"this is read whole, and is larger than {MAX_WHOLE_BYTES >> 20} MB"
            raise error(message, Location(name), "use a part of it")
    return b"".join(held)


def _chunks(
    kind: type[Block],
    coded: Callable[[], Vocabularies],
    source: CorpusFile,
    pieces: Iterator[bytes],
    whole_documents: bool,
    usual_bytes: int,
) -> Iterator[bytes]:
    """At least one, even of an empty file."""
    if not usual_bytes:
        yield _joined(pieces, source.path)
        return
    held, size, due = list[bytes](), 0, usual_bytes
    for piece in pieces:
        if size >= due:
            data = b"".join(held)
            if cut := kind.last_cut(data, coded(), source, whole_documents):
                yield data[:cut]
            elif size >= MAX_BLOCK_BYTES:
                message = f"one {'document' if whole_documents else 'sentence'} is over {MAX_BLOCK_BYTES >> 20} MB long"
                raise error(message, Location(source.path), "put a blank line after each sentence")
            held, size = [data[cut:]], size - cut
            due = min(MAX_BLOCK_BYTES, max(usual_bytes, 2 * size))
        held.append(piece)
        size += len(piece)
    yield b"".join(held)


@contextmanager
def _located(name: str, lines_before: int) -> Iterator[None]:
    """Completes the places of errors that know only their line in a block."""
    try:
        yield
    except RulenercError as raised:
        problem = raised.diagnostics[0]
        if problem.at.path or not problem.at.line:
            raise
        at = problem.at._replace(path=name, line=problem.at.line + lines_before)
        raise RulenercError(problem._replace(at=at)) from None
