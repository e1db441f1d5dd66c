"""What every format's reader gives: a block of whole sentences that can be written back with other tags."""

from __future__ import annotations

import re
import weakref
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import EMPTY, Column, ShortColumn, Tokens
from rulenerc.corpus.documents import split_documents
from rulenerc.corpus.result import Result
from rulenerc.corpus.spans import OUTSIDE, Spans, from_tags
from rulenerc.corpus.vocabulary import Vocabularies, distinct
from rulenerc.diagnostics import Location, RulenercError, error
from rulenerc.files import decode
from rulenerc.formats import tags
from rulenerc.formats.concat import concat_rows, judged, spelled, strings, translated
from rulenerc.formats.lookahead import Lookahead
from rulenerc.formats.options import ENCODING_HINT, ReadOptions
from rulenerc.formats.preprocess.tagset import Tagset, check_coverage
from rulenerc.formats.tabular.kernels import count_bytes, is_utf8
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

if TYPE_CHECKING:
    from rulenerc.formats.surface import Text

TAGGED_COLUMNS = ("lemma", "upos", "xpos", "feats")
_BLANK_LINE = re.compile(rb"(?s:.*)\n[ \t\r]*\n")
_COMMENT = r"(?im)(?:^[\ufeff \t]*|\[)#[ \t\xa0]*{}[ \t\xa0]*=[ \t\xa0]?([^\r\n]*)"


class CorpusFile(NamedTuple):
    """A file, and what its beginning shows about the whole of it."""

    path: str = ""
    format: str = "conllu"
    read_options: ReadOptions = ReadOptions()
    tagset: Tagset | None = None
    layout: Any = None  # the format's own
    lookahead: Lookahead[Any] | None = None  # None where one block is the whole file


class FilePosition(NamedTuple):
    """How much of the file lies before a block."""

    lines: int = 0
    characters: int = 0
    sentences: int = 0
    documents: int = 0
    document_id: str = ""


class Block:
    """A format's `_parse` sets `sentences`, `marked` and `lines`. Errors count lines from the block's start."""

    usual_bytes = 2 << 20  # 0 for a format that is read whole
    sentences: Ints  # token offsets, with a closing one
    marked: list[int]  # the sentences at which the file starts a document
    lines: Ints  # each token's, counted from 0
    offsets: Ints  # where each token starts in `data`, in formats that may have comments between tokens
    readings: Ints | None = None

    def __init__(self, data: bytes, vocabularies: Vocabularies, source: CorpusFile = CorpusFile()) -> None:  # noqa: B008
        self.data, self.vocabularies, self.source = data, vocabularies, source
        self.bytes = np.frombuffer(data, np.uint8)
        self.before = FilePosition()
        self.files = {source.path: 0}  # each one's first token; a folder that is read whole has several
        self.replaced_tags = self.lost_entities = 0
        self.left_out: Counter[str] = Counter()  # what else the output cannot hold; see `losses`
        self.strays = tags.Strays()
        self._columns: dict[str, Column] = {}
        self._tokens: weakref.ref[Tokens] | None = None
        self.line_count = self._count_lines()
        self._parse()
        self.size = int(self.sentences[-1])
        self.documents, self._cuts = split_documents(self.sentences, self.marked)
        if source.read_options.tags_words:
            self._run_tagger()

    @classmethod
    def surveyed(cls, head: str, source: CorpusFile) -> CorpusFile:
        """The source, with the tagset and layout that the file's first lines show."""
        return source

    @classmethod
    def last_cut(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        """The last offset at which a block may end, or 0."""
        cut = found.end() if (found := _BLANK_LINE.match(data)) else 0
        return cls._cut_by_parsing(data[:cut], coded, source, True) if whole_documents and cut else cut

    @classmethod
    def _cut_by_parsing(cls, data: bytes, coded: Vocabularies, source: CorpusFile, whole_documents: bool) -> int:
        try:
            block = cls(data, coded, source._replace(read_options=source.read_options._replace(tagger=None)))
        except RulenercError:
            return len(data)  # whoever reads the block reports it, with its line
        bounds = block.documents if whole_documents else block.sentences
        return block._end_of(int(bounds[-2]) - 1) if len(bounds) > 2 else 0

    @property
    def tokens(self) -> Tokens:
        # Tokens refer to the block. Referring back weakly lets both be freed as soon as they are written.
        tokens = self._tokens() if self._tokens else None
        if tokens is None:
            tokens = Tokens(
                self.sentences,
                self.documents,
                self.column,
                self.entities,
                self.readings,
                self.column_at,
                self.annotation,
                self._cuts,
            )
            self._tokens = weakref.ref(tokens)
        return tokens

    def column(self, name: str) -> Column:
        """Any of CoNLL-U's, with a row for each reading."""
        if name not in self._columns:
            self._columns[name] = self._column(name)
        return self._columns[name]

    def column_at(self, name: str, rows: Any) -> Column:
        return self.column(name).at(rows)

    def first(self, name: str) -> Column:
        """With a row for each token."""
        return self.column(name) if self.readings is None else self.column(name).at(self.readings[:-1])

    def tags(self) -> Column | ShortColumn:
        """The corpus's own entity tags, as it writes them, but with `O` for any that is stray."""
        return self._checked_levels[0]

    def entities(self) -> Spans:
        """The corpus's own, without those nested in others."""
        return self._decoded(self.tags())

    def annotation(self) -> Annotation:
        """All of the corpus's own entities."""
        levels = [self._decoded(level) for level in self._checked_levels]
        spans = Spans.joined(levels)
        order = spans.keys().argsort(kind="stable")
        fields = [found for depth, level in enumerate(levels, 1) for found in self._entity_fields(level, depth)]
        return Annotation(
            spans.at(order), (), {row: fields[old] for row, old in enumerate(order.tolist()) if fields[old]}
        )

    def location(self, token: int) -> Location:
        path = [path for path, first in self.files.items() if first <= token][-1]
        return Location(path, self.before.lines + int(self.lines[token]) + 1)

    def tagged(self, result: Result) -> bytes | memoryview:
        """The block in its own format, with these entities in place of any that it had."""
        raise NotImplementedError

    def tagged_in(self, result: Result, scheme: str | None) -> bytes | memoryview:
        """For formats with a choice of IOB1, IOB2 and BIOES."""
        return self.tagged(result)

    def untouched(self) -> bytes:
        return self.data

    def companions(self) -> dict[str, str]:
        """The files that must lie beside what `tagged` gives, by their suffixes."""
        return {}

    def text(self) -> Text:
        from rulenerc.formats.surface import rebuilt_text

        return rebuilt_text(self)

    def spaces(self) -> Ranges | None:
        """What follows each token, in a format that says so other than by `SpaceAfter`."""
        return None

    def multiword_tokens(self) -> dict[int, tuple[str, int, str]]:
        """By the first word: the spelling, the number of words, and MISC."""
        return {}

    def other_lines(self) -> Iterator[tuple[int, bool, str]]:
        """CoNLL-U's empty nodes and further comments: a token, whether the line follows it, and the line."""
        return iter(())

    def filled(self, name: str) -> int:
        """Count the tokens that have a value in this column of CoNLL-U's; in MISC, one that `has_notes`."""
        if (values := self._field(name)) is None:
            return 0
        if name != "misc":
            return count_filled(values)
        rows = np.flatnonzero(values.ends - values.starts > 1)
        return int(judged(self._coded(name, values.at(rows)), "has notes", tags.has_notes).sum())

    def text_between_tokens(self) -> int:
        """Count the places in a stream where the analyser passed over visible text."""
        return 0

    def extras(self) -> Counter[str]:
        """Count what no other format holds, by descriptions such as `value(s) of column 5`."""
        return Counter()

    def comment(self, sentence: int, name: str) -> str:
        """The value of `# name = …` before the sentence."""
        token = self.sentences[sentence]
        gap = self.data[token and self.offsets[token - 1] : self.offsets[token]]
        values: list[str] = re.findall(_COMMENT.format(name), gap.decode()) if b"#" in gap else []
        return values[-1].rstrip() if values else ""

    def sentence_ids(self) -> list[str]:
        """Where the file gives none, the sentence's number in it."""
        count, before = len(self.sentences) - 1, self.before.sentences
        return [self.comment(sentence, "sent_id").strip() or str(before + sentence + 1) for sentence in range(count)]

    def document_ids(self) -> list[str]:
        """For each of `tokens.documents`; the parts of a long document share its name."""
        names = self.document_starts()
        current = self.before.document_id or self.source.path
        firsts = self.sentences.searchsorted(self.documents[:-1]).tolist()
        return [current := names.get(sentence, current) for sentence in firsts]

    def document_starts(self) -> dict[int, str]:
        """The name of each document that the file marks, by its first sentence."""
        return {sentence: self._document_id(number) for number, sentence in enumerate(self._marks)}

    def after(self) -> FilePosition:
        lines, characters, sentences, documents, name = self.before
        return FilePosition(
            lines + self.line_count, characters, sentences + len(self.sentences) - 1, documents + len(self._marks),
            self._document_id(len(self._marks) - 1) if self._marks else name,
        )  # fmt: skip

    def problem(self, message: str, line: int, hint: str = "") -> RulenercError:
        shown = self.data.split(b"\n", line + 1)[line][:1000].decode("utf-8-sig", errors="replace")
        return error(message, Location("", line + 1), hint, shown)

    def _parse(self) -> None:
        raise NotImplementedError

    def _field(self, name: str) -> Ranges | None:
        """A column as the file has it, if it does."""
        return None

    def _end_of(self, token: int) -> int:
        return self.data.find(b"\n", self.offsets[token]) + 1

    def _count_lines(self) -> int:
        if not is_utf8(self.data):
            decode(self.data, "", ENCODING_HINT)
        return count_bytes(self.bytes, len(self.data), ord("\n"), ord("\n"))

    def _coded(self, name: str, values: Ranges) -> Column:
        return Column(self.vocabularies[name].intern(values), self.vocabularies[name])

    def _column(self, name: str) -> Column:
        if (tagset := self.source.tagset) and name in ("upos", "feats"):
            mapped = tagset.upos if name == "upos" else tagset.feats
            column = translated(
                self._own_tags, self.vocabularies[name], (name, tagset.name), lambda own: mapped([own.split("|")])
            )
            if name == "upos":
                check_coverage(tagset, self._own_tags, column, self.sentences, self.source.path)
            return column
        if (values := self._field(name)) is not None:
            return self._coded(name, values)
        rows = self.size if self.readings is None else self.readings[-1]
        return self._coded(name, Ranges.of_texts([EMPTY])).at(np.zeros(rows, np.int32))

    @cached_property
    def _own_tags(self) -> Column:
        fields = [field for name in ("upos", "xpos", "feats") if (field := self._field(name)) is not None]
        return self._coded(
            "own tags",
            concat_rows(*(part for field in fields or [spelled(self.column("xpos"))] for part in (field, "|"))),
        )

    def _run_tagger(self) -> None:
        from rulenerc.formats.preprocess.taggers import load_tagger

        forms, bounds = self.first("form").texts(), self.sentences.tolist()
        words = load_tagger(str(self.source.read_options.tagger)).tag(
            [forms[start:end] for start, end in pairwise(bounds)]
        )
        rows = self.tokens.per_reading(np.arange(self.size, dtype=np.int32))
        for column in TAGGED_COLUMNS:
            self._columns[column] = self._coded(column, Ranges.of_texts(words[column]).at(rows))

    @cached_property
    def _marks(self) -> list[int]:
        return sorted(set(self.marked) - {len(self.sentences) - 1})

    def _document_id(self, number: int) -> str:
        stated = self.comment(self._marks[number], "newdoc[ _]+id").strip()
        return stated or f"{self.source.path}#{self.before.documents + number + 1}"

    def _first_in_file(self, question: Hashable, find: Callable[[Self], list[str]], limit: int) -> list[str]:
        lookahead = self.source.lookahead
        return lookahead.first(question, find, limit) if lookahead else find(self)[:limit]

    def _sample(self, place: Hashable, column: Callable[[Self], Column | ShortColumn]) -> list[str]:
        """Return the file's first tags in the place where `column` finds those of a block."""
        return self._first_in_file(("tags", place), lambda block: tags.sample(column(block)), tags.SAMPLE_SIZE)

    @cached_property
    def _checked_levels(self) -> list[ShortColumn]:
        levels = [ShortColumn(*level.factorized()) for level in self._tag_levels()]
        style, strays = tags.Style(), tags.Strays()
        if not all(tags.NO_TAG.issuperset(level.values) for level in levels):
            style = tags.style_of(self._sample(None, lambda block: block._tag_levels()[0]))
        for depth, level in enumerate(levels):
            is_stray = list(map(style.is_stray, level.values))
            if any(is_stray):
                rows = np.flatnonzero(np.array(is_stray)[level.codes])
                strays = strays.plus((self.lines[rows] + 1).tolist(), level.at(rows))
            values = [OUTSIDE if tag in tags.NO_TAG or style.is_stray(tag) else tag for tag in level.values]
            levels[depth] = level._replace(values=values)
        self.strays = strays
        if not self.source.lookahead:  # otherwise they are summed up at the end of the file
            strays.report(self.source.path)
        return levels

    def _decoded(self, level: Column | ShortColumn) -> Spans:
        return from_tags(*level.factorized(), self.sentences)

    @cached_property
    def _items(self) -> tuple[Ints, list[dict[str, str]]]:
        misc = self.first("misc")
        present = distinct(misc.codes)
        values = strings(misc.vocabulary.ranges(present))
        return present.searchsorted(misc.codes).astype(np.int32), list(map(tags.parsed_items, values))

    def entity_keys(self) -> list[str]:
        """The keys in MISC that hold entity tags."""
        return tags.keys_with_tags(self._items[1])

    @cached_property
    def _item_key(self) -> str:
        read_options, parsed = self.source.read_options, self._items[1]
        if wanted := read_options.gold_key:
            keys = {key for items in parsed for key in items}
            return (
                wanted
                if wanted in keys
                else min((key for key in keys if key.lower() == wanted.lower()), default=wanted)
            )
        if not (own := self.entity_keys()):
            return read_options.key
        return self._only(list(dict.fromkeys(self._first_in_file("key", Block.entity_keys, 1) + own)))

    def _only(self, candidates: list[str], option: str = "--gold-key") -> str:
        if len(candidates) > 1:
            message = f"entity tags stand under both {candidates[0]} and {candidates[1]}"
            raise error(message, Location(self.source.path), f"choose one, as in {option} {candidates[0]}")
        return candidates[0]

    def _tag_levels(self) -> list[Column | ShortColumn]:
        """The outermost entities' tags, then those of the entities within them."""
        (codes, parsed), levels = self._items, list[Column | ShortColumn]()
        while True:
            key = tags.level_key(self._item_key, len(levels) + 1)
            if levels and not any(key in items for items in parsed):
                return levels
            levels.append(ShortColumn(codes, [items.get(key, OUTSIDE) for items in parsed]))

    def _entity_fields(self, spans: Spans, depth: int) -> list[dict[str, str]]:
        (codes, parsed), prefix = self._items, f"{tags.level_key(self._item_key, depth)}."
        fields = [{name: items[prefix + name] for name in ("id", "name") if prefix + name in items} for items in parsed]
        return [fields[code] for code in codes[spans.start].tolist()]

    def _count_merged(self, spans: Spans, scheme: str) -> None:
        if scheme == "io":
            self.left_out["border(s) between adjacent entities"] += len(tags.touching(spans, self.sentences))

    def _outermost(self, result: Result) -> Spans:
        """For formats that hold no more."""
        spans = result.levels()[0].spans
        self.lost_entities = result.spans.size - spans.size
        return spans


def count_filled(values: Ranges, placeholders: bytes = b"_") -> int:
    """Count the values that are neither empty nor one of these characters."""
    if not len(values.data):
        return 0
    sizes, firsts = values.ends - values.starts, values.data.take(values.starts, mode="clip")
    blank = sum(int(np.count_nonzero((firsts == sign) & (sizes == 1))) for sign in placeholders)
    return int(np.count_nonzero(sizes)) - blank
