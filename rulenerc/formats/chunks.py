"""Cuts the bytes of a file into chunks that can be parsed apart, on any thread.

Bytes pile up until there are `BLOCK_BYTES`. The format's reader then names the last place where a sentence ends, or a
document if the grammar has a memory, and the rest starts the next chunk. If there is no such place, nearly twice as
much is read before the next try, so a long document costs linear time.

Where the cuts fall must change no result. A chunk therefore carries the `ChunkContext` that its parser needs from its
neighbours, and a `Lookahead` for what only the file as a whole can show.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from threading import RLock

import numpy as np

from rulenerc.arrays import Bytes
from rulenerc.corpus.columns import Column
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import decode_utf8
from rulenerc.formats.options import ENCODING_HINT
from rulenerc.native.interner import Ranges
from rulenerc.native.kernel import kernel
from rulenerc.native.primitives import LANES, bit_count, bytes_within
from rulenerc.tuples import NamedTuple

BLOCK_BYTES = 2 << 20
MAX_SENTENCE_BYTES = 64 << 20
MAX_WHOLE_BYTES = 1 << 30  # offsets have 32 bits
_GROWTH = 1.75  # less than 2, so that two documents of the greatest length do not fit in one chunk
_MAX_LAST_BLOCKS = 8  # a longer rest of a file is searched once more for the end of a document


class ChunkContext(NamedTuple):
    """What a parser must know of a chunk's surroundings, in terms that its own reader chose when it split the file.

    For raw text, `before` and `after` are the neighbouring text, and `overlap` counts the characters at the end of
    `before` that a tagger must see again.
    """

    before: str = ""
    after: str = ""
    overlap: int = 0
    in_document: bool = False  # whether the chunk starts after a mark; known only if documents are kept whole


class ChunkEnd(NamedTuple):
    """Where a chunk may end, or 0 for nowhere, with the context at that place."""

    offset: int = 0
    context: ChunkContext = ChunkContext()


class Chunk(NamedTuple):
    """Whole sentences of a file as UTF-8, with the vocabularies that their columns are coded in."""

    data: bytes
    vocabularies: Vocabularies
    is_first: bool = True
    is_last: bool = True
    context: ChunkContext = ChunkContext()
    lookahead: "Lookahead | None" = None  # None where the chunk stands for the whole file
    offset: int = 0  # how many bytes of the file precede it

    @property
    def array(self) -> Bytes:
        """The data, as kernels take it."""
        return np.frombuffer(self.data, np.uint8)

    @property
    def bom(self) -> bytes:
        """The byte-order mark that the data starts with, or nothing."""
        return BOM_UTF8 if self.data.startswith(BOM_UTF8) else b""

    def count_lines(self) -> int:
        """Check that the data is UTF-8, and count its line ends."""
        if not is_utf8(self.data):
            decode_utf8(self.data, "", ENCODING_HINT)
        return count_bytes(self.array, len(self.data), ord("\n"), ord("\n"))

    def coded(self, name: str, values: Ranges) -> Column:
        """Return the values as a column, coded in the vocabulary of that name."""
        return Column(self.vocabularies[name].intern(values), self.vocabularies[name])

    def problem(self, message: str, line: int, hint: str = "") -> RulenercError:
        """Return an error at a line of the chunk, counted from 0. The stream adds the file and the lines before."""
        shown = self.data.split(b"\n", line + 1)[line][:1000].decode("utf-8-sig", errors="replace")
        return error(message, Location("", line + 1), hint, shown)

    def first_in_file(self, question: Hashable, find: Callable[["Chunk"], list[str]], limit: int) -> list[str]:
        """Return the first `limit` values that `find` gives for the file's chunks in turn. `question` names `find`."""
        return self.lookahead.first(question, find, limit, self) if self.lookahead else find(self)[:limit]


class Lookahead:
    """Answers questions about a whole file while it is read chunk by chunk.

    How a file writes its tags shows only where its first entities are, which may be far from its head. Unless the first
    chunk has the answer, the file is read a second time, from its start and only as far as needed. All chunks then get
    the same answer, whatever their size and on any thread.
    """

    def __init__(self, reread: Callable[[], Iterable[Chunk]]) -> None:
        self._reread, self._lock = reread, RLock()
        self._answers: dict[Hashable, list[str]] = {}

    def first(self, question: Hashable, find: Callable[[Chunk], list[str]], limit: int, asker: Chunk) -> list[str]:
        """Return the answer for `Chunk.first_in_file`, working it out only once."""
        with self._lock:
            if question not in self._answers:
                found = find(asker) if asker.is_first else []
                if len(found) < limit and not (asker.is_first and asker.is_last):
                    found = self._search(find, limit)
                self._answers[question] = found[:limit]
            return self._answers[question]

    def _search(self, find: Callable[[Chunk], list[str]], limit: int) -> list[str]:
        found: list[str] = []
        with suppress(RulenercError):  # the main pass reports it, with its line
            for chunk in self._reread():
                found += find(chunk)
                if len(found) >= limit:
                    break
        return found


def split_into_chunks(
    pieces: Iterable[bytes],
    path: str,
    split: Callable[[Chunk, bool], ChunkEnd],
    whole_documents: bool,
    usual_bytes: int,
    vocabularies: Callable[[], Vocabularies],
    sentence_end: Callable[[bytes], int] = lambda piece: 0,
) -> Iterator[Chunk]:
    """Yield the chunks of a file, and one even if it is empty. With `usual_bytes` of 0, the file is one chunk.

    `split` and `sentence_end` are the reader's methods. The second spares a copy of each chunk.
    """
    if not usual_bytes:
        yield Chunk(read_whole(pieces, path), vocabularies())
        return
    pending, size, next_try = list[bytes](), 0, usual_bytes
    is_first, context = True, ChunkContext()
    for piece in chain(pieces, [None]):
        if piece is None and not (whole_documents and size >= _MAX_LAST_BLOCKS * usual_bytes):
            break  # the rest of the file is one chunk, unless it may be two long documents
        next_try = 0 if piece is None else next_try
        if size >= next_try and not whole_documents and (offset := sentence_end(pending[-1])):
            last = pending.pop()
            yield Chunk(b"".join((*pending, last[:offset])), vocabularies(), is_first, False)
            pending, size, is_first, next_try = [last[offset:]], len(last) - offset, False, usual_bytes
        elif size >= next_try:
            window = Chunk(b"".join(pending), vocabularies(), is_first, False, context)
            offset, following = split(window, whole_documents)
            if piece is None and offset == size:
                break
            if not offset and size >= MAX_SENTENCE_BYTES:
                _check_size(window, split(window, False).offset if whole_documents else 0, path)
            pending, size = [window.data[offset:]], size - offset
            next_try = max(usual_bytes, min(int(_GROWTH * size), size + MAX_SENTENCE_BYTES))
            window = window._replace(data=window.data[:offset], context=context._replace(after=following.after))
            if offset:
                yield window
                is_first, context = False, following._replace(after="")
            del window
        if piece:
            pending.append(piece)
            size += len(piece)
    pending = [b"".join(pending)]  # a long document would otherwise be held twice
    yield Chunk(pending[0], vocabularies(), is_first, True, context)


def read_whole(pieces: Iterable[bytes], path: str, bytes_before: int = 0) -> bytes:
    """Join the pieces of a file, unless they and what is held already pass `MAX_WHOLE_BYTES`."""
    held, size = [], bytes_before
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > MAX_WHOLE_BYTES:
            message = f"this format is read into memory, and the file is larger than {MAX_WHOLE_BYTES >> 20} MB"
            raise error(message, Location(path), "split it into smaller files")
    return b"".join(held)


def _check_size(window: Chunk, last_sentence: int, path: str) -> None:
    if len(window.data) - last_sentence >= MAX_SENTENCE_BYTES:
        message = f"one sentence is over {MAX_SENTENCE_BYTES >> 20} MB long"
        raise error(message, Location(path), "put a blank line after each sentence")
    if len(window.data) >= MAX_WHOLE_BYTES:
        message = f"one document is over {MAX_WHOLE_BYTES >> 20} MB long"
        raise error(message, Location(path), "split it into documents")


def is_utf8(data: bytes) -> bool:
    """Tell whether the data is valid UTF-8, ten times as fast as by decoding it."""
    rest = data[max(0, len(data) - 3) // LANES * LANES :]
    parts = data, (b"   " + data[:LANES]).ljust(LANES + 3), rest.ljust(2 * LANES + 3)
    return not any(_breaks_utf8(np.frombuffer(part, np.uint8), len(part)) for part in parts)


@kernel
def _breaks_utf8(data: Bytes, size: int) -> int:
    """Check each whole run of 64 bytes after the first three against table 3-7 of the Unicode standard."""
    wrong = 0
    for at in range(3, size - LANES + 1, LANES):
        continued = bytes_within(data, at - 1, 0xC0, 0xFF) | bytes_within(data, at - 2, 0xE0, 0xFF)
        wrong |= (continued | bytes_within(data, at - 3, 0xF0, 0xFF)) ^ bytes_within(data, at, 0x80, 0xBF)
        wrong |= bytes_within(data, at, 0xC0, 0xC1) | bytes_within(data, at, 0xF5, 0xFF)
        low, lowest = bytes_within(data, at, 0, 0x9F), bytes_within(data, at, 0, 0x8F)
        wrong |= bytes_within(data, at - 1, 0xE0, 0xE0) & low | bytes_within(data, at - 1, 0xED, 0xED) & ~low
        wrong |= bytes_within(data, at - 1, 0xF0, 0xF0) & lowest | bytes_within(data, at - 1, 0xF4, 0xF4) & ~lowest
    return wrong


@kernel
def count_bytes(data: Bytes, size: int, low: int, high: int) -> int:
    """Count the bytes from `low` to `high`."""
    count = 0
    for at in range(0, size - LANES + 1, LANES):
        count += bit_count(bytes_within(data, at, low, high))
    for at in range(size - size % LANES, size):
        count += low <= data[at] <= high
    return count
