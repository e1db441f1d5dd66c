"""Reads corpus files block by block on several threads, in bounded memory, and yields results in order."""

from __future__ import annotations

import os
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import TypeVar, cast

from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import conllu
from rulenerc.formats.conllu import Block as Block
from rulenerc.formats.reading import STANDARD_INPUT as STANDARD_INPUT
from rulenerc.formats.reading import Reading as Reading

BLOCK_BYTES = 2 << 20
MOST_BLOCK_BYTES = 64 << 20
_MOST_THREADS = 8
_GZIP_MAGIC = b"\x1f\x8b"
_Outcome = TypeVar("_Outcome")


def read_corpus(path: str | Path, reading: Reading = Reading()) -> Block:  # noqa: B008
    """The whole file as one block, for work that goes over it many times."""
    with _opened(path) as stream:
        data = stream.read()
    with _located(path, 0):
        return Block(data, Vocabularies(), reading.gold_key or reading.key)


def map_blocks(
    path: str | Path, work: Callable[[Block], _Outcome], reading: Reading, whole_documents: bool
) -> Iterator[tuple[Block, _Outcome]]:
    def read_and_work(data: bytes, vocabularies: Vocabularies) -> tuple[Block, _Outcome]:
        block = Block(data, vocabularies, reading.gold_key or reading.key)
        return block, work(block)

    threads = reading.threads or min(_MOST_THREADS, _usable_cores())
    pending: deque[Future[tuple[Block, _Outcome]]] = deque()
    vocabularies, lines = Vocabularies(), 0
    with ThreadPoolExecutor(threads) as pool:
        chunks = _chunks(path, whole_documents)
        while True:
            while len(pending) <= threads and (data := next(chunks, None)) is not None:
                vocabularies = vocabularies.renewed_if_full()
                pending.append(pool.submit(read_and_work, data, vocabularies))
            if not pending:
                return
            with _located(path, lines):
                block, outcome = pending.popleft().result()
            lines += block.line_count
            yield block, outcome


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _chunks(path: str | Path, whole_documents: bool) -> Iterator[bytes]:
    with _opened(path) as stream:
        rest = b""
        while fresh := stream.read(max(BLOCK_BYTES, len(rest))):
            rest += fresh
            if len(fresh) >= BLOCK_BYTES and (cut := conllu.last_cut(rest, whole_documents)):
                yield rest[:cut]
                rest = rest[cut:]
            elif len(rest) > MOST_BLOCK_BYTES:
                unit = "document" if whole_documents else "sentence"
                message = f"one {unit} is longer than {MOST_BLOCK_BYTES >> 20} MB"
                raise error(message, Location(str(path)), "put a blank line after each sentence")
        if rest:
            yield rest


@contextmanager
def _opened(path: str | Path) -> Iterator[BufferedIOBase]:
    try:
        with ExitStack() as stack:
            stream = (
                cast(BufferedReader, sys.stdin.buffer)
                if path == STANDARD_INPUT
                else stack.enter_context(open(path, "rb"))
            )
            if stream.peek(2)[:2] == _GZIP_MAGIC:
                import gzip

                yield stack.enter_context(gzip.GzipFile(fileobj=stream))
            else:
                yield stream
    except (EOFError, zlib.error):
        raise error("the gzip file is cut short or damaged", Location(str(path))) from None
    except OSError as failure:
        raise error(f"cannot read it: {failure.strerror or failure}", Location(str(path))) from None


@contextmanager
def _located(path: str | Path, lines_before: int) -> Iterator[None]:
    """Completes the places of errors that know only their line in a block."""
    try:
        yield
    except RulenercError as raised:
        problem = raised.diagnostics[0]
        if problem.at.path:
            raise
        name = "<standard input>" if path == STANDARD_INPUT else str(path)
        at = problem.at._replace(path=name, line=problem.at.line and problem.at.line + lines_before)
        raise RulenercError(problem._replace(at=at)) from None
