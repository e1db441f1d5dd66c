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
from rulenerc.formats.block import Position, Source
from rulenerc.formats.detect import detect, is_docbin
from rulenerc.formats.lookahead import Lookahead, Replay
from rulenerc.formats.options import DEFAULT_KEY, READERS, UNTOKENIZED
from rulenerc.formats.options import STANDARD_INPUT as STANDARD_INPUT
from rulenerc.formats.options import Reading as Reading
from rulenerc.formats.tags import Strays
from rulenerc.formats.writer import Writer

MOST_BLOCK_BYTES = 64 << 20
MOST_WHOLE_BYTES = 1 << 30  # offsets have 32 bits
_MOST_THREADS = 4  # by default; each holds a block in memory, and all share one interpreter
_Outcome = TypeVar("_Outcome")


def read_corpus(path: str | Path, reading: Reading = Reading()) -> Block:  # noqa: B008
    """The whole file or folder as one block, for work that goes over it many times."""
    if os.path.isdir(path):
        return _whole_folder(str(path), reading)
    return _whole(sources.pieces(path, reading), sources.name_of(path), reading)


def parse_corpus(content: str | bytes, reading: Reading = Reading(), name: str = "<text>") -> Block:  # noqa: B008
    """The same for what is in memory. Bytes are UTF-8."""
    return _whole(
        iter([content.encode(errors="surrogatepass") if isinstance(content, str) else content]), name, reading
    )


def source_of(file: str, reading: Reading) -> Source:
    """Return what the file's head shows, such as its format."""
    return _recognized(sources.pieces(file, reading), sources.name_of(file), reading)[1]


def map_blocks(
    path: str | Path, work: Callable[[Block], _Outcome], reading: Reading, whole_documents: bool
) -> Iterator[tuple[Block, _Outcome]]:
    """A folder's files come in turn. A block knows its place in its file once it is yielded, not yet in `work`."""
    return map_files(sources.corpus_files(path), work, reading, whole_documents)


def map_files(
    files: Iterable[str], work: Callable[[Block], _Outcome], reading: Reading, whole_documents: bool
) -> Iterator[tuple[Block, _Outcome]]:
    """Each file gives at least one block, and the blocks of a file share their `source`."""
    vocabularies = Vocabularies()

    def coded() -> Vocabularies:
        nonlocal vocabularies
        vocabularies = vocabularies.renewed_if_full()
        return vocabularies

    def read_and_work(kind: type[Block], data: bytes, coded: Vocabularies, source: Source) -> tuple[Block, _Outcome]:
        block = kind(data, coded, source)
        return block, work(block)

    # Taggers hold the interpreter's lock, so more threads would only delay an interrupt.
    threads = 1 if reading.tags_words else reading.threads or min(_MOST_THREADS, _usable_cores())
    for file in files:
        name, position, strays = sources.name_of(file), Position(), Strays()
        kind, source, pieces = _with_lookahead(file, reading)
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


def _with_lookahead(file: str, reading: Reading) -> tuple[type[Block], Source, Iterator[bytes]]:
    """Open a file whose blocks may ask about the whole of it."""
    reopened = partial(sources.pieces, file, reading)
    replay = None if sources.can_reopen(file, reading) else Replay(reopened())
    kind, source, pieces = _recognized(replay.whole() if replay else reopened(), sources.name_of(file), reading)
    if source.format in (*UNTOKENIZED, "docbin"):  # these have no tags
        return kind, source, pieces
    plain, coded = source._replace(reading=reading._replace(tagger=None)), Vocabularies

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


def _recognized(pieces: Iterator[bytes], name: str, reading: Reading) -> tuple[type[Block], Source, Iterator[bytes]]:
    pieces = _with_line_feeds(pieces)
    first = next(filter(None, pieces), b"")
    pieces = chain([first], pieces)
    head = first[: sources.PIECE_BYTES].decode("utf-8-sig", errors="replace")
    if len(first) >= sources.PIECE_BYTES // 4 * 3:  # its last line may be cut
        head = head[: head.rfind("\n") + 1] or head
    with _located(name, 0):
        found = reading.format or ("columns" if reading.fields else detect(first, head, name))
        kind: type[Block] = import_module(f"rulenerc.formats.{READERS[found]}").Block
        source = kind.surveyed(head, Source(name, found, reading))
    return kind, source, pieces


def _with_line_feeds(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Change the line ends of a file whose lines end in carriage returns alone."""
    first = next(filter(None, pieces), b"")
    pieces, head = chain([first], pieces), first[: sources.PIECE_BYTES]
    old_mac = b"\n" not in head and b"\r" in head and not is_docbin(head)
    return (piece.replace(b"\r", b"\n") for piece in pieces) if old_mac else pieces


def _whole(pieces: Iterator[bytes], name: str, reading: Reading) -> Block:
    kind, source, pieces = _recognized(pieces, name, reading)
    with _located(name, 0):
        return kind(_joined(pieces, name), Vocabularies(), source)


def _whole_folder(path: str, reading: Reading) -> Block:
    """Its files become the documents of one corpus, and each token keeps the line that it had in its own."""
    writer, pieces, lines, files = None, list[bytes](), [], dict[str, int]()
    size = 0
    for block, result in map_blocks(path, lambda block: block.annotation(), reading, whole_documents=False):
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
    whole = _whole(iter(pieces), path, Reading(format=writer.format if writer else None, tagset=reading.tagset))
    whole.lines, whole.files = np.concatenate(lines), files
    return whole


def _joined(pieces: Iterable[bytes], name: str) -> bytes:
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) > MOST_WHOLE_BYTES:
            message = f"this is read whole, and is larger than {MOST_WHOLE_BYTES >> 20} MB"
            raise error(message, Location(name), "use a part of it")
    return b"".join(held)


def _chunks(
    kind: type[Block],
    coded: Callable[[], Vocabularies],
    source: Source,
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
            elif size >= MOST_BLOCK_BYTES:
                message = (
                    f"one {'document' if whole_documents else 'sentence'} is over {MOST_BLOCK_BYTES >> 20} MB long"
                )
                raise error(message, Location(source.path), "put a blank line after each sentence")
            held, size = [data[cut:]], size - cut
            due = min(MOST_BLOCK_BYTES, max(usual_bytes, 2 * size))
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
