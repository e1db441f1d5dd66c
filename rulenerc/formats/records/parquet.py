"""Parquet, as Hugging Face stores data sets. It needs pyarrow.

A Parquet file has its index at its end, so it cannot be cut into chunks as it is. Its rows are read in batches, and
each batch becomes an Arrow stream, which is the data of a chunk. Blocks are written as such streams too, and make a
Parquet file when the last has shown all columns and all tags. A row counts as a line in messages.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.spans import OUTSIDE
from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.extras import require
from rulenerc.formats import chunks, sources
from rulenerc.formats.chunks import Chunk, ChunkEnd
from rulenerc.formats.concat import chosen, concat_rows
from rulenerc.formats.parsed import Parsed
from rulenerc.formats.reader import Written
from rulenerc.formats.records.labels import class_labels, names_beside, names_by_key
from rulenerc.formats.records.reader import RecordReader
from rulenerc.formats.records.spans import FIELDS
from rulenerc.formats.records.table import Changes, Items, NewLists, Table
from rulenerc.formats.records.writers import SentenceWriter
from rulenerc.formats.writer import Packer, WriteOptions
from rulenerc.native.interner import Ranges

arrow = require("pyarrow", "parquet")
parquet = require("pyarrow.parquet", "parquet")

_METADATA = b"huggingface"
_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 16
_ROW_GROUP_BYTES = 16 << 20


def _packed(table: Any) -> bytes:
    out = arrow.BufferOutputStream()
    with arrow.ipc.new_stream(out, table.schema) as writer:
        writer.write_table(table)
    return bytes(out.getvalue())


def _tables_in(stream: Any) -> Iterator[Any]:
    """Yield the table of each Arrow stream in turn."""
    while stream.tell() < stream.size():
        yield arrow.ipc.open_stream(stream).read_all()


def _metadata(schema: Any) -> Any:
    with suppress(ValueError):
        return json.loads((schema.metadata or {}).get(_METADATA, b"{}"))
    return {}


def _with_names(schema: Any, names: Mapping[str, Sequence[str]]) -> dict[bytes, bytes]:
    """Return a schema's metadata, with these names for the numbers in some columns."""
    metadata, old = _metadata(schema), dict(schema.metadata or {})
    described = names_by_key(metadata)
    if not (names := {key: listed for key, listed in names.items() if listed and described.get(key) != list(listed)}):
        return old
    for key, listed in names.items():
        feature = next((feature for name, feature in class_labels(metadata) if name == key), None)
        if feature is None:
            feature = {"_type": "ClassLabel"}
            metadata.setdefault("info", {}).setdefault("features", {})[key] = {"feature": feature, "_type": "Sequence"}
        feature |= {"names": list(listed)} | ({"num_classes": len(listed)} if "num_classes" in feature else {})
    return old | {_METADATA: json.dumps(metadata).encode()}


def _numbers(array: Any, buffer: int, kind: str, count: int) -> Any:
    """Return a buffer of an array as NumPy's. pyarrow's own ways to convert import pandas, which takes long."""
    return np.frombuffer(array.buffers()[buffer] or b"", kind)[array.offset : array.offset + count]


def _array(numbers: Any) -> Any:
    kind = arrow.from_numpy_dtype(numbers.dtype)
    return arrow.Array.from_buffers(kind, len(numbers), [None, arrow.py_buffer(np.ascontiguousarray(numbers))])


def _lists(lists: NewLists) -> Any:
    if all(isinstance(value, int) for value in lists.values):
        items = _array(np.array(lists.values, np.int64)[lists.codes])
    else:
        texts = concat_rows(chosen(list(map(str, lists.values)), lists.codes))
        buffers = [None, arrow.py_buffer(np.append(np.int32(0), texts.ends)), arrow.py_buffer(texts.data)]
        items = arrow.Array.from_buffers(arrow.string(), len(lists.codes), buffers)
    bounds = arrow.py_buffer(np.append(0, lists.sizes.cumsum()).astype(np.int32))
    return arrow.Array.from_buffers(arrow.list_(items.type), len(lists.sizes), [None, bounds], children=[items])


def _count_fields(kind: Any) -> int:
    return sum(1 + _count_fields(kind.field(number).type) for number in range(kind.num_fields))


def _joined(tables: Sequence[Any]) -> Any:
    """Return the rows of all tables, with types that hold them all."""
    return arrow.concat_tables(tables, promote_options="permissive")


class ParquetTable(Table):
    """The rows of a chunk."""

    def __init__(self, chunk: Chunk, rows: Any = None) -> None:
        super().__init__(chunk)
        self.rows = arrow.concat_tables(_tables_in(arrow.BufferReader(chunk.data))) if rows is None else rows
        self.size = self.line_count = self.rows.num_rows
        self.lines, self.keys = np.arange(self.size, dtype=np.int32), dict.fromkeys(self.rows.column_names, self.size)

    def _column(self, key: str) -> Any:
        return self.rows.column(self.rows.column_names.index(key))

    def decode(self, key: str) -> list[Any]:
        """Return the values of a column."""
        values: list[Any] = self._column(key).to_pylist()
        return values

    def value(self, row: int, key: str) -> Any:
        """Return one value."""
        return self._column(key)[row].as_py() if key in self.keys else None

    def sample(self, key: str) -> Any:
        """Convert values only until one is not empty."""
        values = (value.as_py() for value in self._column(key)) if key in self.keys else ()
        return next((value for value in values if value and value != "[]"), None)

    def items(self, *keys: str) -> Items:
        """Return lists of strings or of numbers without making an object of each."""
        found = [key for key in keys if key in self.keys]
        column = self._column(found[0]) if len(found) == 1 and self.size else None
        if column is None or column.null_count or not arrow.types.is_list(column.type):
            return super().items(*keys)
        lists = arrow.concat_arrays(column.chunks)
        bounds = _numbers(lists, 1, "int32", len(lists) + 1)
        sizes, items = np.diff(bounds), lists.values[int(bounds[0]) : int(bounds[-1])]
        if len(items) and not items.null_count and arrow.types.is_string(items.type):
            edges = _numbers(items, 1, "int32", len(items) + 1)
            return Items(sizes, Ranges(np.frombuffer(items.buffers()[2] or b"", np.uint8), edges[:-1], edges[1:]))
        if len(items) and not items.null_count and arrow.types.is_integer(items.type):
            return Items(sizes, _numbers(items, 1, str(items.type), len(items)).astype(np.int64))
        return super().items(*keys)

    def problem(self, message: str, row: int, hint: str = "") -> RulenercError:
        """Return an error at a row."""
        return error(message, Location("", row + 1), hint)

    def edited(self, changes: Changes, names: Mapping[str, Sequence[str]]) -> bytes:
        """Replace values, and add a column for each new key."""
        table = self.rows
        for key, change in changes.items():
            rows = change.rows if isinstance(change, NewLists) else np.fromiter(change, np.int64, len(change))
            old = self._column(key) if key in self.keys else arrow.chunked_array([arrow.nulls(self.size)])
            if not len(rows):
                continue
            places = np.arange(self.size)
            places[rows] = self.size + np.arange(len(rows))
            try:
                new = _lists(change) if isinstance(change, NewLists) else arrow.array(list(change.values()))
                both = _joined([arrow.Table.from_arrays([part], [key]) for part in (old, new)]).column(0)
                column = both.take(_array(places))
            except (arrow.ArrowException, OverflowError):
                message = f"the column '{key}' has a data type that cannot store the entities"
                raise error(message, hint="give --key a new name, or --to another format") from None
            if column.type != old.type and _count_fields(column.type) == _count_fields(old.type):
                with suppress(arrow.ArrowException):  # unless it is too narrow
                    column = column.cast(old.type)
            at = table.column_names.index(key) if key in self.keys else -1
            table = table.set_column(at, key, column) if at >= 0 else table.append_column(key, column)
        if table is self.rows:
            return self.chunk.data
        return _packed(table.replace_schema_metadata(_with_names(table.schema, names)))


class ParquetReader(RecordReader):
    """Reads the rows of a file in batches."""

    def table(self, chunk: Chunk) -> Table:
        """Read the batches of a chunk."""
        return ParquetTable(chunk)

    def unpacked(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Return the rows as Arrow streams that each end with a document."""
        streams = self._streams(pieces)
        return chain([next(streams)], streams)  # the first has surveyed the file

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Split after the last stream, and pass on the name of its last document."""
        try:
            return ChunkEnd(len(window.data), self.context_after(ParquetTable(window)))
        except RulenercError:
            return ChunkEnd(len(window.data))  # the main pass reports it, with its row

    def _streams(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        with self._opened(pieces) as file:
            schema, held, size, next_try = file.schema_arrow, list[Any](), 0, chunks.BLOCK_BYTES // 4
            chunk = Chunk(b"", Vocabularies(), is_last=False)
            for batch in chain(file.iter_batches(_BATCH_ROWS, use_threads=False), [None]):
                if batch is not None:
                    held.append(batch)
                    size += batch.nbytes
                    if size < next_try:
                        continue
                table, rows = ParquetTable(chunk, arrow.Table.from_batches(held, schema)), None
                if not self.is_surveyed:
                    names = names_by_key(_metadata(schema)) or names_beside(self.source.path)
                    with suppress(RulenercError):  # reported when the file is read
                        self.survey(ParquetTable(chunk, table.rows.slice(0, 4 * _BATCH_ROWS)), names)
                if batch is not None:
                    with suppress(RulenercError):
                        rows, context = self.cut(table, whole_documents=True)
                        chunk = chunk._replace(context=context)
                rows = table.size if rows is None else rows
                if rows or batch is None:
                    yield _packed(table.rows.slice(0, rows))
                held = table.rows.slice(rows).to_batches()
                size = sum(batch.nbytes for batch in held)
                next_try = max(chunks.BLOCK_BYTES // 4, 2 * size)

    @contextmanager
    def _opened(self, pieces: Iterator[bytes]) -> Iterator[Any]:
        """Open the file itself, or else a temporary copy of what comes from a pipe, an archive or a URL."""
        first, path = next(pieces, b""), os.path.join(self.source.read_options.base, self.source.path)
        try:
            with ExitStack() as stack:
                stream: BinaryIO | None = stack.enter_context(open(path, "rb")) if os.path.isfile(path) else None
                if stream is None or stream.read(len(first)) != first:
                    stream = stack.enter_context(TemporaryFile())
                    stream.writelines(chain([first], pieces))
                yield parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        except (arrow.ArrowException, OSError, UnicodeError) as failure:
            cause = str(failure).strip().partition("\n")[0]
            raise error(f"this is not a complete Parquet file: {cause}", Location(self.source.path)) from None


class ParquetWriter(SentenceWriter):
    """Writes a row for each sentence, with its tags as numbers that the metadata names."""

    default_key = "ner_tags"

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self._numbers = {OUTSIDE: 0}

    def write(self, block: Parsed, entities: Annotation) -> Written:
        """Return the block's rows as an Arrow stream."""
        records = list(self.records(block, entities))
        titles = dict.fromkeys(chain.from_iterable(records)) or ("tokens", self.key)
        tag_keys = [key for key in titles if key.partition(".")[0] == self.key and not key.endswith(f".{FIELDS}")]
        for label in dict.fromkeys(label for _, _, label in entities.spans.triples()):
            for prefix in "BI":
                self._numbers.setdefault(f"{prefix}-{label}", len(self._numbers))
        columns = {}
        for key in titles:
            values = [record.get(key) for record in records]
            if key in tag_keys:
                values = [listed and list(map(self._numbers.__getitem__, listed)) for listed in values]
            try:
                columns[key] = arrow.array(values, arrow.list_(arrow.int64()) if key in tag_keys else None)
            except (arrow.ArrowException, OverflowError, UnicodeError) as failure:
                raise _misfit(f"'{key}': {failure}", block) from None
        table = arrow.table(columns)
        metadata = _with_names(table.schema, dict.fromkeys(tag_keys, tuple(self._numbers)))
        return Written(_packed(table.replace_schema_metadata(metadata)))


def _misfit(cause: str, block: Parsed) -> RulenercError:
    return error(
        f"the values of a column have different data types: {cause}", Location(block.source.path), "use --to jsonl"
    )


class ParquetPacker(Packer):
    """Holds the blocks in a temporary file, and then writes them. A file in which nothing changed is copied."""

    def __init__(self, options: WriteOptions, write: Callable[[bytes], object]) -> None:
        super().__init__(options, write)
        self._held, self._empty, self._names = TemporaryFile(), None, dict[str, Sequence[str]]()  # noqa: SIM115
        self._is_unchanged, self._original = not options.several, iter(list[bytes]())

    def add(self, data: bytes, block: Parsed, is_converted: bool) -> None:
        """Hold a block, and widen the types and the names of the tags to fit it."""
        source, schema = block.source, arrow.ipc.open_stream(data).schema
        self._is_unchanged &= data == block.chunk.data and sources.can_reopen(source.path, source.read_options)
        self._original = sources.pieces(source.path, source.read_options)
        empty = arrow.Table.from_batches([], schema)
        try:
            self._empty = empty if self._empty is None else _joined([self._empty, empty])
        except arrow.ArrowException as failure:
            raise _misfit(str(failure), block) from None
        for key, names in names_by_key(_metadata(schema)).items():
            shorter, self._names[key] = sorted((self._names.get(key, []), names), key=len)
            if self._names[key][: len(shorter)] != shorter:
                message = f"the numbers under '{key}' stand for different tags than in the earlier files"
                raise error(message, Location(source.path), "give --to parquet, which renumbers them")
        self._held.write(data)

    def close(self) -> None:
        """Write the Parquet file."""
        with self._held, TemporaryFile() as out:
            if self._is_unchanged or self._empty is None:
                for piece in self._original:
                    self.write(piece)
                return
            self._held.seek(0)
            schema = self._empty.schema.with_metadata(_with_names(self._empty.schema, self._names))
            try:
                with parquet.ParquetWriter(out, schema) as writer:
                    for group in _row_groups(_tables_in(arrow.PythonFile(self._held, "r"))):
                        writer.write_table(_joined([self._empty, *group]).replace_schema_metadata(schema.metadata))
            except arrow.ArrowException as failure:
                raise error(f"Parquet cannot store these columns: {failure}", hint="use --to jsonl") from None
            out.seek(0)
            while piece := out.read(sources.PIECE_BYTES):
                self.write(piece)


def _row_groups(tables: Iterator[Any]) -> Iterator[list[Any]]:
    group, size = list[Any](), 0
    for table in tables:
        group.append(table)
        if (size := size + table.nbytes) >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
