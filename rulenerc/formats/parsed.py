"""The frozen values that reading gives: a `Parsed` block of whole sentences, or a whole `Corpus`."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, NOTES, Column, Tokens, owners
from rulenerc.corpus.documents import split_documents
from rulenerc.corpus.multiwords import MULTIWORD, in_running_text, multiword_column
from rulenerc.diagnostics import Location, RulenercError
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.concat import translated
from rulenerc.formats.preprocess import steps
from rulenerc.formats.reader import Content, CorpusFile, Gold
from rulenerc.formats.registry import FORMATS
from rulenerc.formats.tags import without_entities
from rulenerc.formats.tags.strays import Strays
from rulenerc.native.interner import Ranges
from rulenerc.tuples import NamedTuple


class FilePosition(NamedTuple):
    """How much of the file lies before a block. `documents` counts marks, and `document_id` names the last."""

    lines: int = 0
    characters: int = 0
    sentences: int = 0
    documents: int = 0
    document_id: str = ""


@contextmanager
def located(name: str | Callable[[], str], lines_before: int) -> Iterator[None]:
    """Complete the locations of errors that know only their line in a chunk."""
    try:
        yield
    except RulenercError as raised:
        problem = raised.diagnostics[0]
        if problem.at.path or not problem.at.line:
            raise
        at = problem.at._replace(path=name if isinstance(name, str) else name(), line=problem.at.line + lines_before)
        raise RulenercError(problem._replace(at=at)) from None


class LazyGold:
    """Decodes a block's own entities when they are first asked for, which `apply` seldom does."""

    def __init__(self, read: Callable[[], Gold], report_as: str | None) -> None:
        """Stray tags are reported at once as those of the file `report_as`, if it is given."""
        self._read, self._report_as = read, report_as
        self._gold: Gold | None = None
        self.place = None if report_as is None else (report_as, 0)  # the file and the lines before, once they are known

    def __call__(self) -> Annotation:
        """Return the entities."""
        if self._gold is None:
            with located(*self.place) if self.place else nullcontext():
                self._gold = self._read()
            if self._report_as is not None:
                self._gold.strays.report(self._report_as)
        return self._gold.annotation

    @property
    def strays(self) -> Strays:
        """The stray tags, if the entities have been decoded."""
        return Strays() if self._gold is None else self._gold.strays


class Parsed(NamedTuple):
    """A block of whole sentences. Its IDs, locations and offsets count on from `before`."""

    source: CorpusFile
    chunk: Chunk
    content: Content
    tokens: Tokens
    annotation: LazyGold
    before: FilePosition = FilePosition()

    def location(self, token: int) -> Location:
        """Return the file and the line of a token."""
        return Location(self.source.path, self.before.lines + int(self.content.lines[token]) + 1)

    def annotated(self) -> Mask:
        """Flag the sentences whose entities count as gold. See `ReadOptions.role`."""
        flags = np.ones(len(self.tokens.sentences) - 1, np.bool_)
        flags[list(self.content.unannotated)] = False
        return flags

    def sentence_id(self, sentence: int) -> str:
        """Return a sentence's ID, or else its number in the file."""
        return self.content.comment(sentence, "sent_id").strip() or str(self.before.sentences + sentence + 1)

    def sentence_ids(self, qualified: bool = False) -> list[str]:
        """Return each sentence's ID. `qualified` puts the file's name before those that are only numbers."""
        ids = list(map(self.sentence_id, range(len(self.content.sentences) - 1)))
        if not qualified:
            return ids
        stem = Path(self.source.path).with_suffix("").as_posix().strip("./").replace("/", "-").replace(" ", "_")
        return [f"{stem}-{name}" if name.isdecimal() else name for name in ids]

    def document_starts(self) -> dict[int, str]:
        """Return the name of each document that the file marks, by its first sentence."""
        return {sentence: _document_id(self, number, sentence) for number, sentence in enumerate(_marks(self.content))}

    def document_ids(self) -> list[str]:
        """Return a name for each of `tokens.documents`. The parts of a document that was cut share its name."""
        names, ids = self.document_starts(), [self.before.document_id or self.source.path]
        for sentence in self.tokens.sentences.searchsorted(self.tokens.documents[:-1]).tolist():
            ids.append(names.get(sentence, ids[-1]))
        return ids[1:]

    def after(self) -> FilePosition:
        """Return the position of the next block."""
        before, content, marks = self.before, self.content, _marks(self.content)
        return FilePosition(
            before.lines + content.line_count,
            before.characters + content.characters,
            before.sentences + len(content.sentences) - 1,
            before.documents + len(marks),
            _document_id(self, len(marks) - 1, marks[-1]) if marks else before.document_id,
        )


class Corpus(NamedTuple):
    """A file or a folder that was read whole, with a block for each file. `tokens` runs through all of them."""

    path: str
    blocks: Sequence[Parsed]
    tokens: Tokens
    first_tokens: Sequence[int]  # each block's
    is_folder: bool

    @staticmethod
    def of(path: str, blocks: Sequence[Parsed], is_folder: bool = False) -> "Corpus":
        """Join the blocks of one file or more."""
        first_tokens = list(accumulate((block.tokens.size for block in blocks[:-1]), initial=0))
        return Corpus(path, blocks, Tokens.concat([block.tokens for block in blocks]), first_tokens, is_folder)

    @property
    def source(self) -> CorpusFile:
        """The file. A folder has its own path, and all else from its first file."""
        return self.blocks[0].source._replace(path=self.path)

    def annotation(self) -> Annotation:
        """Return the corpus's own entities, exactly as they were marked."""
        return self.tokens.annotation()

    def annotated(self) -> Mask:
        """Flag the sentences whose entities count as gold. See `ReadOptions.role`."""
        return np.concatenate([block.annotated() for block in self.blocks])

    def location(self, token: int) -> Location:
        """Return the file and the line of a token."""
        number = bisect_right(self.first_tokens, token) - 1
        return self.blocks[number].location(token - self.first_tokens[number])

    def sentence_ids(self) -> list[str]:
        """Return each sentence's ID, or else its number in its file, which in a folder follows the file's name."""
        return [name for block in self.blocks for name in block.sentence_ids(self.is_folder)]

    def document_ids(self) -> list[str]:
        """Return a name for each of `tokens.documents`."""
        return [name for block in self.blocks for name in block.document_ids()]


def make_block(content: Content, chunk: Chunk, source: CorpusFile, whole_documents: bool = False) -> Parsed:
    """Add to a parser's content what all formats share: documents, the tagset, the tagger and lazy columns."""
    read_options, sentences = source.read_options, content.sentences
    read_column = file_columns = steps.file_columns(content, chunk)
    if source.tagset or content.readings:
        read_column = steps.with_tagset(read_column, content, chunk, source)
    if read_options.tags_words and not content.is_tagged:
        read_column = steps.with_tagger(read_column, content, chunk, str(read_options.tagger))
    if read_options.tags_words:
        read_column = steps.with_parser(read_column, content, chunk, str(read_options.tagger))
    # These functions must not refer to the tokens: without a cycle, a block is freed as soon as it is written.
    columns: dict[str, Column] = {}

    def column(name: str) -> Column:
        if name == MULTIWORD and name not in columns:
            columns[name] = _multiwords(content, chunk)
        if name not in columns:
            columns[name] = _notes(read_column("misc"), content, chunk, source) if name == NOTES else read_column(name)
        return columns[name]

    def column_rows(name: str, rows: NDArray[Any]) -> Column:
        if name in columns or name in (NOTES, MULTIWORD) or (values := content.field(name)) is None:
            return column(name).at(rows)
        return chunk.coded(name, values._replace(starts=values.starts[rows], ends=values.ends[rows]))

    in_document = chunk.context.in_document or FORMATS[source.format].is_text
    documents, cuts = split_documents(sentences, content.marked, in_document, whole_documents and not chunk.is_first)
    gold = LazyGold(content.gold, source.path if chunk.is_first and chunk.is_last else None)
    tokens = Tokens(
        sentences,
        documents,
        column,
        cache(lambda: gold().as_input(sentences)),
        content.readings.bounds if content.readings else None,
        column_rows if content.random_access and read_column is file_columns else None,
        gold,
        [cut._replace(path=source.path) for cut in cuts],
    )
    return Parsed(source, chunk, content, tokens, gold)


def _multiwords(content: Content, chunk: Chunk) -> Column:
    """Return the column of the multiword tokens that the file lists, or that the tagger has made."""
    found = in_running_text(*content.text()[:3]) if content.is_tagged and content.text else content.multiwords()
    rows = (content.readings.bounds if content.readings else content.sentences)[-1]
    return multiword_column(found, int(rows), chunk.vocabularies[MULTIWORD])


def _notes(misc: Column, content: Content, chunk: Chunk, source: CorpusFile) -> Column:
    """Return MISC as a grammar may see it, which is without the corpus's entities. A format's spacing is put there."""
    if content.spaces or content.text:
        if content.spaces:
            touches = (spaces := content.spaces()).starts == spaces.ends
        elif content.text:
            text = content.text()
            touches = np.append(text.starts[1:] == text.ends[:-1], text.runs_on)[: len(text.starts)]
        (spaced, touching), vocabulary = chunk.coded(NOTES, Ranges.of_texts([EMPTY, "SpaceAfter=No"]))
        notes = Column(spaced + touches * (touching - spaced), vocabulary)
        return notes.at(owners(content.readings.bounds)) if content.readings else notes
    keys = tuple(
        filter(None, (source.read_options.key, source.read_options.gold_key, "Entity"))
    )  # the last is CorefUD's
    return translated(misc, chunk.vocabularies[NOTES], (NOTES, *keys), lambda items: without_entities(items, keys))


def align(block: Parsed, entities: Annotation) -> tuple[Parsed, Annotation]:
    """Return the block and the entities, with tokens split and sentences joined where an entity would not fit them."""
    if block.content.aligned is None or entities.is_aligned(block.tokens.sentences).all():
        return block, entities
    aligned = make_block(block.content.aligned(entities), block.chunk, block.source)
    return aligned._replace(before=block.before), aligned.annotation()


def _marks(content: Content) -> list[int]:
    """Return the marked sentences, without repeats and without a mark that no sentence follows."""
    return sorted(set(content.marked) - {len(content.sentences) - 1})


def _document_id(block: Parsed, number: int, sentence: int) -> str:
    stated = block.content.comment(sentence, "newdoc").strip()
    return stated or f"{block.source.path}#{block.before.documents + number + 1}"
