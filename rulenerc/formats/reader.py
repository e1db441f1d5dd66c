"""What a format's module provides for reading: a `Reader`, which parses each chunk of a file into `Content`.

`Content` is a frozen record. It has the sentences at once, as int32 arrays, and functions for all that only some runs
need. `examples/slashes.py` is a whole format to start from.

A format whose files can take new entities also gives `retag`, which changes only the bytes that hold them.
"""

# Annotations are not postponed here, since a NamedTuple compiles each postponed one, which slows start-up.
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Column, Tokens
from rulenerc.corpus.documents import split_documents
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.chunks import Chunk, ChunkContext, ChunkEnd
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.preprocess.tagset import Analysis, Tagset
from rulenerc.formats.registry import ANY_FIELD, FORMATS, Holds
from rulenerc.formats.tags.strays import Strays
from rulenerc.native.interner import Ranges
from rulenerc.tuples import NamedTuple

# `Written.losses` counts things by what a notice calls them, with "(s)" for a plural ending: {"value(s) of HEAD": 2}.
# These two kinds occur in many formats.
OVERLAPPING = "overlapping entities"
MERGED = "border(s) between adjacent entities"


class CorpusFile(NamedTuple):
    """A file, and what its head shows about the whole of it."""

    path: str = ""
    format: str = "conllu"
    read_options: ReadOptions = ReadOptions()
    tagset: Tagset | None = None
    column_titles: tuple[str, ...] = ()  # files can share an output unconverted only if these agree
    has_old_line_ends: bool = False  # whether its lines end in carriage returns alone, which are read as line feeds

    @property
    def is_raw_text(self) -> bool:
        """Whether the file is plain text, with no place for entities."""
        return not FORMATS[self.format].holds.entities


class Gold(NamedTuple):
    """A chunk's own entities, and the faults in their tags."""

    annotation: Annotation
    strays: Strays = Strays()


class Text(NamedTuple):
    """Running text, and where the tokens lie in it.

    `starts` and `ends` count the characters of `string`. The reported ones count those of the user's own file, which
    may have markup or more text before it.
    """

    string: str
    starts: Longs
    ends: Longs
    reported_starts: Longs
    reported_ends: Longs
    original: bool = False  # whether the input had this text, as opposed to tokens that it was built from
    runs_on: bool = False  # whether the next block's first token follows without a space

    def of(self, starts: Ints, ends: Ints) -> list[str]:
        """Return the text of these spans of tokens."""
        bounds = zip(self.starts[starts].tolist(), self.ends[ends - 1].tolist(), strict=True)
        return [self.string[start:end] for start, end in bounds]


class Part(NamedTuple):
    """A part of a morphological reading: `Bilbo<np>+ko<post>` has the parts `Bilbo<np>` and `ko<post>`."""

    lemma: str
    tags: list[str]


class Readings(NamedTuple):
    """The morphological readings of a format that may have several for a token."""

    bounds: Ints  # each token's first row, and a closing one
    texts: Callable[[], Column]  # each reading as the file writes it
    tags: Callable[[], Column]  # the same without stems, which leaves far fewer distinct values
    parts: Callable[[str], list[Part]]  # takes a value of either column apart
    analysis: Callable[[str], Analysis]  # gives what a tagset maps


class Multiwords(NamedTuple):
    """The multiword tokens of a chunk, in order: `del` stands for the words `de` and `el`."""

    start: Ints  # the first word of each
    end: Ints  # exclusive
    forms: Ranges


class RetagOptions(NamedTuple):
    """How to write entities into a chunk's own bytes.

    Without `original`, the entities replace all that the chunk has under `key`. With it, they are an edited copy of
    the chunk's own, and every entity that is in both keeps its bytes.
    """

    key: str
    format: str  # the file's own, or one that has the same layout
    original: Annotation | None = None
    marks: Mapping[int, str] = {}  # names of documents to mark, by first sentence; none unless the format holds marks
    open_document: str = ""  # the name given by such a mark in an earlier chunk, if that document goes on here
    by_user: bool = False  # whether a person made the edit, for a format that keeps predictions apart
    added_tags: list[str] | None = None  # those that this output had to give new numbers; `retag` may add to them


class Written(NamedTuple):
    """The bytes for a block, with counts of what they leave out and of the input's tags that they replace."""

    data: bytes | memoryview
    losses: Mapping[str, int] = {}
    replaced: int = 0
    companion: str | None = None  # the text of the second file, in a format that has one


class Record(NamedTuple):
    """An object of a JSON file or a row of a table, for passing on to another such format."""

    sentence: int  # its first
    text: str | None  # None if it has tokens instead
    other_keys: Mapping[str, object]


class Content(NamedTuple):
    """What a parser finds in a chunk. Tokens, sentences and lines are counted from 0 within it."""

    sentences: Ints  # token offsets with a closing one: sentences of 3 and 2 tokens give [0, 3, 5]
    lines: Ints  # the line of each token
    line_count: int
    field: Callable[[str], Ranges | None]  # gives a column by its CoNLL-U name, if the file has it
    gold: Callable[[], Gold]
    # Writes the chunk back with these entities, or with its own for None.
    retag: Callable[[Tokens, Annotation | None, RetagOptions], Written] | None = None
    marked: Sequence[int] = ()  # the sentences that start documents
    comment: Callable[[int, str], str] = lambda sentence, name: ""  # a sentence's `sent_id`, `text` or `newdoc`
    end_of: Callable[[int], int] = lambda token: 0  # the byte offset at which a chunk can end after this token
    random_access: bool = False  # whether `field` costs nothing, so that a grammar may read just some tokens' values

    # For formats that have running text.
    text: Callable[[], Text] | None = None
    characters: int = 0  # how far the reported offsets of the next chunk are moved on
    is_tagged: bool = False  # whether the tagger found the tokens, and so has given its columns already
    # Gives content that has these entities as its gold, and tokens and sentences that fit them.
    aligned: Callable[[Annotation], "Content"] | None = None
    unannotated: Sequence[int] = ()  # the sentences whose lack of entities means nothing; see `ReadOptions.role`

    # For formats that have several readings for a token.
    readings: Readings | None = None
    column: Callable[[str], Column | None] = lambda name: None  # in place of `field`, with a row for each reading
    spaces: Callable[[], Ranges] | None = None  # what follows each token

    multiwords: Callable[[], Multiwords | None] = lambda: None

    # For conversion. Multiword tokens are (spelling, number of words, MISC) by their first words. Other lines are
    # CoNLL-U's empty nodes and further comments, as (token, whether the line follows it, line).
    multiword_tokens: Callable[[], dict[int, tuple[str, int, str]]] = dict
    other_lines: Callable[[], Iterable[tuple[int, bool, str]]] = tuple
    records: Callable[[], Sequence[Record]] | None = None
    count_values: Callable[[str], int] | None = None  # counts a column's values faster than through `field`
    count_extras: Callable[[Holds], Mapping[str, int]] = lambda holds: {}  # what else such a format would leave out


class Reader:
    """Reads one file. A subclass surveys the head in its constructor, and keeps what that shows of the whole file.

    Errors count their lines from the start of the head or the chunk.
    """

    block_share = 1.0  # the usual size of a chunk, as a share of `BLOCK_BYTES`; 0 for a format that is read whole

    def __init__(self, head: str, source: CorpusFile) -> None:
        self.source = source

    def unpacked(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Return the bytes that chunks are cut from. A format that cannot be read from its start replaces them."""
        return pieces

    def parse(self, chunk: Chunk) -> Content:
        """Find the sentences and tokens of a chunk. Several threads may call this at once."""
        raise NotImplementedError

    def split(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Return the last place in the bytes read so far where a sentence, or else a whole document, ends.

        This default parses all whole lines. A format overrides it where a search from the end is enough.
        """
        return self.split_by_parsing(window._replace(data=window.data[: window.data.rfind(b"\n") + 1]), whole_documents)

    def sentence_end(self, piece: bytes) -> int:
        """Return the last sentence end that shows in bytes from anywhere in the file, without context; or else 0."""
        return 0

    def split_by_parsing(self, window: Chunk, whole_documents: bool) -> ChunkEnd:
        """Return the place before the last sentence or document of a window that ends with a whole token."""
        try:
            content = self.parse(window)
        except RulenercError:
            return ChunkEnd(len(window.data))  # the main pass reports it, with its line
        in_document, bounds = window.context.in_document, content.sentences
        if whole_documents:
            bounds = split_documents(content.sentences, content.marked, in_document)[0]
        if len(bounds) <= 2:
            return ChunkEnd()
        in_document = in_document or any(content.sentences[sentence] <= bounds[-2] for sentence in content.marked)
        return ChunkEnd(content.end_of(int(bounds[-2]) - 1), ChunkContext(in_document=in_document))


def lost_fields(entities: Annotation, held: Sequence[str] = ()) -> Counter[str]:
    """Count the entities' fields that are not among those `held`."""
    if held == ANY_FIELD:
        return Counter()
    names = (name for fields in entities.fields.values() for name in fields if name not in held)
    return Counter(
        f"lexicon {name}(s)" if name in ("id", "name") else f"value(s) of the field {name}" for name in names
    )
