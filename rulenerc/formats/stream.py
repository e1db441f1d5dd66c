"""The one way in which corpus files are read: block by block on several threads and in bounded memory, or whole."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.formats import chunks, sources
from rulenerc.formats.chunks import Chunk, Lookahead, split_into_chunks
from rulenerc.formats.detect import detect, is_binary
from rulenerc.formats.options import STANDARD_INPUT as STANDARD_INPUT
from rulenerc.formats.options import ReadOptions as ReadOptions
from rulenerc.formats.parsed import Corpus as Corpus
from rulenerc.formats.parsed import FilePosition, located, make_block
from rulenerc.formats.parsed import Parsed as Parsed
from rulenerc.formats.reader import CorpusFile, Reader
from rulenerc.formats.registry import FORMATS, load
from rulenerc.formats.tags.strays import Strays
from rulenerc.formats.threads import LARGE_JOB_BYTES, Job, default_thread_count, in_order

if TYPE_CHECKING:
    from rulenerc.formats.review import Review

_MAX_FILES_PER_JOB = 250
_MAX_FILES_PER_THREADED_JOB = 16  # with more, they are so small that the Python for each file takes most of the time
_Unparsed = tuple[Reader, Chunk]
_Outcome = TypeVar("_Outcome")


def read_corpus(path: str | Path, read_options: ReadOptions = ReadOptions()) -> Corpus:  # noqa: B008
    """Read a whole file or folder, for work that goes over it many times."""
    vocabularies, blocks, size = Vocabularies(), list[Parsed](), 0
    for file in sources.corpus_files(path):
        reader, pieces = _survey(sources.pieces(file, read_options), sources.name_of(file), read_options)
        data = chunks.read_whole(pieces, sources.name_of(path), size)
        size += len(data)
        with located(reader.source.path, 0):
            block = _parse(reader, Chunk(data, vocabularies))
        blocks.append(_with_review(block, _review_of(block.source)))
    return Corpus.of(sources.name_of(path), blocks, os.path.isdir(path))


def read_annotated(path: str | Path, read_options: ReadOptions) -> Tokens:
    """Read a whole corpus as gold, which is without the sentences that nobody has annotated or reviewed."""
    corpus = read_corpus(path, read_options._replace(role="gold"))
    if not any(block.content.unannotated for block in corpus.blocks):
        return corpus.tokens
    if not (annotated := corpus.annotated()).any():
        raise error("no sentence of the corpus has been reviewed", Location(corpus.path), "review some in the studio")
    return corpus.tokens.select(annotated)


def parse_corpus(content: str | bytes, read_options: ReadOptions = ReadOptions(), name: str = "<text>") -> Corpus:  # noqa: B008
    """Read a whole corpus from memory. Bytes are UTF-8."""
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    reader, pieces = _survey(iter([data]), name, read_options)
    with located(name, 0):
        return Corpus.of(name, [_parse(reader, Chunk(chunks.read_whole(pieces, name), Vocabularies()))])


def source_of(file: str, read_options: ReadOptions) -> CorpusFile:
    """Return what the file's head shows, such as its format."""
    return _survey(sources.pieces(file, read_options), sources.name_of(file), read_options)[0].source


def map_blocks(
    path: str | Path, work: Callable[[Parsed], _Outcome], read_options: ReadOptions, whole_documents: bool
) -> Iterator[tuple[Parsed, _Outcome]]:
    """Do what `map_files` does, for a file or for the files of a folder."""
    return map_files(sources.corpus_files(path), work, read_options, whole_documents)


def map_files(
    files: Iterable[str],
    work: Callable[[Parsed], _Outcome],
    read_options: ReadOptions,
    whole_documents: bool,
    opened: Callable[[CorpusFile], object] = lambda source: None,
) -> Iterator[tuple[Parsed, _Outcome]]:
    """Yield each block of the files in order, with what `work` returned for it on some thread.

    Each file gives at least one block. The block that is yielded knows its place in its file, but the one that `work`
    gets does not yet. With `whole_documents`, blocks end only where documents do; without it they stay small, and
    their `tokens.documents` are not to be relied on. `opened` gets each file in order, before any work on it.

    The tokens of small files are made parts of one whole, so that a grammar runs on them together.
    """
    vocabularies, names = Vocabularies(), deque[str]()  # those of the files under way

    def current_vocabularies() -> Vocabularies:
        nonlocal vocabularies
        vocabularies = vocabularies.renewed_if_full()
        return vocabularies

    def parse_and_work(group: list[_Unparsed]) -> Iterable[tuple[Parsed, _Outcome]]:
        try:
            blocks = [_parse(reader, chunk, whole_documents) for reader, chunk in group]
            if len(blocks) > 1:
                parts = Tokens.as_parts([block.tokens for block in blocks])
                blocks = [block._replace(tokens=part) for block, part in zip(blocks, parts, strict=True)]
            return [(block, work(block)) for block in blocks]
        except RulenercError:
            if len(group) == 1:
                raise
            return chain.from_iterable(parse_and_work([each]) for each in group)  # which fails in its turn

    def unparsed() -> Iterator[_Unparsed]:
        for file in files:
            names.append(sources.name_of(file))
            name, offset = names[-1], 0
            reader, pieces, lookahead = _open(file, read_options)
            opened(reader.source)
            usual_bytes = max(1, int(chunks.BLOCK_BYTES * reader.block_share)) if reader.block_share else 0
            for chunk in split_into_chunks(
                pieces, name, reader.split, whole_documents, usual_bytes, current_vocabularies, reader.sentence_end
            ):
                yield reader, chunk._replace(lookahead=lookahead, offset=offset)
                offset += len(chunk.data)

    # Taggers hold the interpreter's lock, so more threads would only delay an interrupt.
    threads = 1 if read_options.tags_words else read_options.threads or default_thread_count()
    position, strays, review = FilePosition(), Strays(), None
    outcomes = chain.from_iterable(in_order(_jobs(unparsed(), parse_and_work), threads))
    while True:
        with located(lambda: names[0], position.lines):
            done = next(outcomes, None)
        if done is None:
            break
        block, name = done[0]._replace(before=position), names[0]
        position, block.annotation.place = block.after(), (name, position.lines)
        review = _review_of(block.source) if block.chunk.is_first else review
        yield _with_review(block, review), done[1]
        if not (block.chunk.is_first and block.chunk.is_last):  # such a block has reported its own
            strays = strays.joined(block.annotation.strays, block.before.lines)
        if block.chunk.is_last:
            strays.report(names.popleft())
            position, strays = FilePosition(), Strays()
        del block, done  # the next block would otherwise be read while this one is held


def _review_file(name: str, read_options: ReadOptions) -> str | None:
    """Return the file's record of review, if it has one and is read as gold."""
    if read_options.role not in ("gold", "reference"):
        return None
    from rulenerc.formats.review import review_path

    path = review_path(os.path.join(read_options.base, name))
    return path if os.path.isfile(path) else None


def _review_of(source: CorpusFile) -> Review | None:
    if (path := _review_file(source.path, source.read_options)) is None:
        return None
    from rulenerc.formats.review import Review

    return Review(path)


def _with_review(block: Parsed, review: Review | None) -> Parsed:
    """List a file's next block's unread sentences as unannotated."""
    if review is None:
        return block
    unread = review.unread(block.tokens)
    if block.chunk.is_last:
        review.report(block.source.path)
    return block._replace(content=block.content._replace(unannotated=unread))


def _raise(failure: RulenercError) -> NoReturn:
    raise failure


def _parse(reader: Reader, chunk: Chunk, whole_documents: bool = False) -> Parsed:
    content = reader.parse(chunk)
    if reader.source.read_options.split_at_entities and content.aligned:
        content = content.aligned(content.gold().annotation)
    return make_block(content, chunk, reader.source, whole_documents)


def _open(file: str, read_options: ReadOptions) -> tuple[Reader, Iterator[bytes], Lookahead]:
    """Survey a file, and prepare to read it a second time in case its blocks ask about the whole of it."""
    name, reopen = sources.name_of(file), partial(sources.pieces, file, read_options)
    replay = None if sources.can_reopen(file, read_options) else sources.ReplayablePipe(reopen())
    reader, pieces = _survey(replay.whole() if replay else reopen(), name, read_options)

    def reread() -> Iterator[Chunk]:
        again = reader.unpacked(_with_line_feeds(replay.beginning() if replay else reopen(), reader.source))
        return split_into_chunks(
            again, name, reader.split, False, sources.PIECE_BYTES, Vocabularies, reader.sentence_end
        )

    return reader, pieces, Lookahead(reread)


def _jobs(unparsed: Iterator[_Unparsed], run: Callable[[list[_Unparsed]], _Outcome]) -> Iterator[Job[_Outcome]]:
    """Yield a job for each chunk, or for several small ones."""
    group, group_size, failures = list[_Unparsed](), 0.0, []

    def job() -> Job[_Outcome]:
        return Job(partial(run, group), group_size, holds_gil=len(group) > _MAX_FILES_PER_THREADED_JOB)

    try:
        for reader, chunk in unparsed:
            size = len(chunk.data) / (reader.block_share or 1)
            if size > LARGE_JOB_BYTES:  # its words would stay in memory beside the next long document
                chunk = chunk._replace(vocabularies=Vocabularies())
            if group and size >= chunks.BLOCK_BYTES:
                yield job()
                group, group_size = [], 0
            group.append((reader, chunk))
            group_size += size
            if 2 * group_size >= chunks.BLOCK_BYTES or len(group) >= _MAX_FILES_PER_JOB:
                yield job()
                group, group_size = [], 0
            del chunk
    except RulenercError as failure:
        failures.append(failure)
    if group:
        yield job()
    for found in failures:  # reported in its turn, after the blocks before it
        yield Job(partial(_raise, found), 0)


def _survey(pieces: Iterator[bytes], name: str, read_options: ReadOptions) -> tuple[Reader, Iterator[bytes]]:
    """Find a file's format, and return its reader along with all of its pieces."""
    if _review_file(name, read_options):  # the record decides, so the reader must leave nothing out
        read_options = read_options._replace(role="reference")
    first = next(filter(None, pieces), b"")
    start = first[: sources.PIECE_BYTES]
    has_old_line_ends = b"\n" not in start and b"\r" in start and not is_binary(start)
    source = CorpusFile(name, read_options=read_options, has_old_line_ends=has_old_line_ends)
    pieces = _with_line_feeds(chain([first], pieces), source)
    first = next(pieces)
    head = first[: sources.PIECE_BYTES].decode("utf-8-sig", errors="replace")
    if len(first) >= sources.PIECE_BYTES // 4 * 3:  # its last line may be cut
        head = head[: head.rfind("\n") + 1] or head
    with located(name, 0):
        found = read_options.format or detect(first, head, name, read_options)
        reader: Reader = load(FORMATS[found].reader)(head, source._replace(format=found))
    return reader, reader.unpacked(chain([first], pieces))


def _with_line_feeds(pieces: Iterator[bytes], source: CorpusFile) -> Iterator[bytes]:
    return (piece.replace(b"\r", b"\n") for piece in pieces) if source.has_old_line_ends else pieces
