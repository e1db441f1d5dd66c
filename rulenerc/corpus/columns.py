"""A batch of whole sentences as integer-coded columns.

A column holds a code for each row, and a vocabulary holds each distinct value once. A test on a column is therefore
computed once for each distinct value, and spread over the rows by one array lookup.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.documents import Cut, split_documents
from rulenerc.corpus.invariants import CheckedEntities, check_bounds, check_codes, check_length
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabularies, Vocabulary, distinct
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import error
from rulenerc.native.growing import mapped_zeros
from rulenerc.native.interner import Ranges, check_offset
from rulenerc.tuples import NamedTuple

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
NOTES = "notes"  # the column MISC without the items that hold entities, which is all that a grammar sees of it
EXTRA_COLUMNS = ("head", "deprel", NOTES, "multiword")  # the others that a grammar may read
EMPTY = "_"  # a column without a value, as in CoNLL-U
ABSENT = ""  # an attribute without a value

Judge = Callable[[Words], list[int] | list[bool] | Ints]
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Column(NamedTuple):
    """A code for each row, and the vocabulary that gives the codes their values."""

    codes: Ints
    vocabulary: Vocabulary

    @staticmethod
    def empty(rows: int, vocabulary: Vocabulary) -> Column:
        """Return a column without values. Its code is usually 0, and then its codes take no memory."""
        code = vocabulary.intern(Ranges.of_texts([EMPTY])).item()
        return Column(np.full(rows, code, np.int32) if code else _zeros(1 << rows.bit_length())[:rows], vocabulary)

    def verdicts(self, key: Hashable, judge: Judge) -> Ints:
        """Return the verdict for each code. Each distinct value is judged once, and `key` names the judge."""
        vocabulary = self.vocabulary
        return vocabulary.tabulated(key, self.codes, lambda first, end: judge(vocabulary.between(first, end)))

    def judged(self, key: Hashable, judge: Judge) -> Ints:
        """Return the verdict for each row."""
        return self.verdicts(key, judge).take(self.codes)

    def judged_where_asked(self, key: Hashable, judge: Judge) -> Ints:
        """Return the verdict for each row, judging only the values that occur. This suits a few rows."""
        return self.vocabulary.memoized(key, self.codes, lambda new: judge(self.vocabulary.words(new)))

    def derived(self, key: Hashable, derive: Callable[[Words], Ranges]) -> Column:
        """Return the column of what `derive` turns each value into. `key` names `derive`."""
        outcomes = self.vocabulary.cached(("outcomes", key), lambda: Vocabulary(normalized=False))
        return Column(self.judged(key, lambda words: outcomes.intern(derive(words))), outcomes)

    def factorized(self) -> tuple[Ints, list[str]]:
        """Return new codes, and the sorted list of the values that occur, which they index."""
        present = distinct(self.codes)
        return _factorized(self.codes, present, list(self.vocabulary.words(present)))

    def texts(self) -> list[str]:
        """Return the value of each row, in NFC. This is too slow for bulk work."""
        if (count := len(self.vocabulary)) < len(self.codes):
            values = list(self.vocabulary.words(np.arange(count, dtype=np.int32)))
            return list(map(values.__getitem__, self.codes.tolist()))
        return list(self.vocabulary.words(self.codes))

    def at(self, rows: NDArray[Any] | slice) -> Column:
        """Return these rows."""
        return Column(self.codes[rows], self.vocabulary)


class ShortColumn(NamedTuple):
    """A column with so few values that they need no vocabulary. Its methods do what those of `Column` do."""

    codes: Ints
    values: Sequence[str]

    def verdicts(self, key: Hashable, judge: Judge) -> Ints:
        """Return the verdict for each code."""
        return np.array(judge(Words(self.values)), np.int32)

    def judged(self, key: Hashable, judge: Judge) -> Ints:
        """Return the verdict for each row."""
        return self.verdicts(key, judge).take(self.codes)

    def factorized(self) -> tuple[Ints, list[str]]:
        """Return new codes, and the sorted list of the values that occur."""
        present = distinct(self.codes)
        return _factorized(self.codes, present, [self.values[code] for code in present.tolist()])

    def texts(self) -> list[str]:
        """Return the value of each row."""
        return [self.values[code] for code in self.codes.tolist()]

    def at(self, rows: NDArray[Any] | slice) -> ShortColumn:
        """Return these rows."""
        return self._replace(codes=self.codes[rows])


@cache
def _zeros(size: int) -> Ints:
    zeros = mapped_zeros((size,), np.int32)
    zeros.flags.writeable = False
    return zeros


def _factorized(codes: Ints, present: Ints, values: list[str]) -> tuple[Ints, list[str]]:
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    renumbered = np.zeros(present[-1] + 1 if len(present) else 0, np.int32)
    renumbered[present] = [numbers[value] for value in values]
    return renumbered.take(codes), list(numbers)


class Whole(NamedTuple):
    """Tokens that others are a part of, from `start` on. All parts share `results`, in which a run keeps its own."""

    tokens: Tokens
    start: int
    results: dict[Hashable, Any]


class Tokens:
    """Whole sentences, with columns that have a row for each reading and are read only when they are asked for.

    `sentences` and `documents` are token offsets with a closing one: sentences of 3 and 2 tokens give [0, 3, 5].
    `readings` holds such offsets into the rows, and is None where each token has one reading. No sentence is empty, and
    every token has a reading. Offsets are checked at once, and columns and entities when they are read.

    `entities()` returns the corpus's own entities as a grammar sees them, and `annotation()` as they were marked.
    `cuts` lists the documents that start without a mark.
    """

    def __init__(
        self,
        sentences: Ints,
        documents: Ints,
        read_column: Callable[[str], Column],
        read_entities: Callable[[], Spans] = Spans.none,
        readings: Ints | None = None,
        read_rows: Callable[[str, NDArray[Any]], Column] | None = None,
        read_annotation: Callable[[], Annotation] | None = None,
        cuts: Sequence[Cut] = (),
    ) -> None:
        self.size = self._rows = check_bounds("sentences", sentences)
        if documents is not sentences:
            check_bounds("documents", documents, self.size, allow_empty=True)
        if readings is not None:
            self._rows = check_bounds("readings", readings)
            if len(readings) != self.size + 1:
                raise error(f"{self.size:,} tokens need {self.size + 1:,} offsets of readings, not {len(readings):,}")
        self.sentences = sentences
        self.documents = documents
        self.cuts = cuts
        self.readings = readings
        self.entities: Callable[[], Spans] = CheckedEntities(read_entities, self.size)
        self.columns: dict[str, Column] = {}
        self._read_column, self._read_rows, self._read_annotation = read_column, read_rows, read_annotation
        self._sentence_of: Ints | None = None
        self._row_bounds = readings
        self._checks_columns = True
        self.whole: Whole | None = None

    @staticmethod
    def of_texts(
        columns: Mapping[str, Sequence[str]],
        sentences: Sequence[int],
        marked_documents: Sequence[int] = (),
        vocabularies: Vocabularies | None = None,
        entities: Spans | None = None,
        readings: Sequence[int] | None = None,
    ) -> Tokens:
        """Build tokens from lists of strings. A missing column is empty, and documents are given by first sentences."""
        coded = Vocabularies() if vocabularies is None else vocabularies
        bounds, row_bounds = (
            _offsets("sentences", sentences),
            None if readings is None else _offsets("readings", readings),
        )
        rows = sentences[-1] if readings is None else readings[-1]
        for name, values in columns.items():
            if len(values) not in (0, rows):
                check_length(name, len(values), rows)

        def read_column(name: str) -> Column:
            return Column(coded[name].intern(Ranges.of_texts(columns.get(name) or [EMPTY] * rows)), coded[name])

        documents, cuts = split_documents(bounds, marked_documents)
        read_entities = Spans.none if entities is None else lambda: entities
        tokens = Tokens(bounds, documents, read_column, read_entities, row_bounds, cuts=cuts)
        tokens._checks_columns = False  # their lengths were checked above, and the codes come from the vocabulary
        return tokens

    @staticmethod
    def concat(parts: Sequence[Tokens]) -> Tokens:
        """Return the parts one after the other, with their entities. Each part starts a document."""
        if len(parts) == 1:
            return parts[0]
        offsets = list(accumulate((part.size for part in parts), initial=0))
        check_offset(offsets[-1], "tokens")

        def bounds(each: Callable[[Tokens], Ints]) -> Ints:
            sizes = np.concatenate([np.diff(each(part)) for part in parts])
            return _cumulative(sizes[sizes > 0])

        return Tokens(
            bounds(lambda part: part.sentences),
            bounds(lambda part: part.documents),
            lambda name: _concat_columns([part.column(name) for part in parts]),
            cache(lambda: Annotation.joined([Annotation(part.entities()) for part in parts], offsets).spans),
            bounds(Tokens.row_bounds) if any(part.readings is not None for part in parts) else None,
            read_annotation=cache(lambda: Annotation.joined([part.annotation() for part in parts], offsets)),
            cuts=[cut._replace(token=cut.token + offsets[at]) for at, part in enumerate(parts) for cut in part.cuts],
        )

    @staticmethod
    def as_parts(parts: Sequence[Tokens]) -> list[Tokens]:
        """Return copies that know their place in the `whole` of all parts, which takes less time to match."""
        whole, results, start = Tokens.concat(parts), dict[Hashable, Any](), 0
        copies = list(map(copy, parts))  # the whole refers to the originals, so there is no cycle
        for part in copies:
            part.whole, start = Whole(whole, start, results), start + part.size
        return copies

    def select(self, sentences: Mask | slice) -> Tokens:
        """Return the sentences that a mask or a slice selects, in their documents and with the entities inside them."""
        chosen = np.zeros(len(self.sentences) - 1, np.bool_)
        chosen[sentences] = True
        kept = chosen.repeat(np.diff(self.sentences))
        new_offsets, rows = _cumulative(kept), np.flatnonzero(self.per_reading(kept))

        def moved(entities: Annotation) -> Annotation:
            spans = entities.spans
            start, end = new_offsets.take(spans.start), new_offsets.take(spans.end)
            is_whole = end - start == spans.end - spans.start
            return entities._replace(spans=spans._replace(start=start, end=end)).at(is_whole)

        return Tokens(
            distinct(new_offsets.take(self.sentences)),
            distinct(new_offsets.take(self.documents)),
            lambda name: self.column(name).at(rows),
            cache(lambda: moved(Annotation(self.entities())).spans),
            None if self.readings is None else _cumulative(np.diff(self.readings)[kept]),
            read_annotation=cache(lambda: moved(self.annotation())),
            cuts=[cut._replace(token=int(new_offsets[cut.token])) for cut in self.cuts if kept[cut.token]],
        )

    def with_entities(self, entities: Spans | Annotation) -> Tokens:
        """Return the same text with other entities. A grammar sees spans as they are, and an annotation `as_input`."""
        if isinstance(entities, Annotation):
            spans, read_annotation = entities.as_input(self.sentences), lambda: entities
        else:
            spans, read_annotation = entities, None
        return Tokens(
            self.sentences, self.documents, self.column, lambda: spans, self.readings, self._read_rows,
            read_annotation, self.cuts,
        )  # fmt: skip

    def annotation(self) -> Annotation:
        """Return all of the corpus's own entities exactly as they were marked, nested ones included."""
        return self._read_annotation() if self._read_annotation else Annotation(self.entities())

    def character_bounds(self) -> Ints:
        """Return each token's offset, and a closing one, in the text without white space.

        Two files with the same text have offsets on one scale, however they are spaced, tokenized or normalized.
        """
        lengths = self.first_readings("form").judged("visible length", lambda forms: forms.mapped(_visible).lengths())
        return _cumulative(lengths)

    def in_characters(self, entities: Annotation) -> Spans:
        """Return the entities, row for row, on the scale of `character_bounds`. There they can be compared exactly."""
        bounds, spans = self.character_bounds(), entities.spans
        start, end = bounds.take(spans.start), bounds.take(spans.end)
        if entities.trims is not None:
            rows, forms = np.flatnonzero(entities.trims.any(axis=1)), self.first_readings("form")
            firsts = Words(forms.vocabulary.ranges(forms.codes[spans.start[rows]]))
            lasts = Words(forms.vocabulary.ranges(forms.codes[spans.end[rows] - 1]))
            for row, first, last, (head, tail) in zip(rows, firsts, lasts, entities.trims[rows].tolist(), strict=True):
                start[row] += len(_visible(first[:head]))
                end[row] -= len(_visible(last[len(last) - tail :]))
        return spans._replace(start=start, end=end)

    def column(self, name: str) -> Column:
        """Return a column such as `lemma`, with a row for each reading."""
        if name not in self.columns:
            codes, vocabulary = column = self._read_column(name)
            if self._checks_columns:
                check_length(name, len(codes), self._rows)
                check_codes(name, codes, len(vocabulary))
            self.columns[name] = column
        return self.columns[name]

    def words_at(self, rows: NDArray[Any]) -> Tokens:
        """Return these rows as sentences of one word. A format may then skip reading the other rows."""
        bounds = np.arange(len(rows) + 1, dtype=np.int32)
        read_rows = self._read_rows or (lambda name, _: self.column(name).at(rows))
        return Tokens(bounds, bounds, lambda name: read_rows(name, rows))

    def first_readings(self, name: str) -> Column:
        """Return the column with a row for each token, which is that of its first reading."""
        return self.column(name) if self.readings is None else self.column(name).at(self.readings[:-1])

    def per_reading(self, per_token: NDArray[_Scalar]) -> NDArray[_Scalar]:
        """Repeat each token's value for each of its readings."""
        return per_token if self.readings is None else per_token.repeat(np.diff(self.readings))

    def row_bounds(self) -> Ints:
        """Return each token's first row and a closing one, even if `readings` is None."""
        if self._row_bounds is None:
            self._row_bounds = np.arange(self.size + 1, dtype=np.int32)
        return self._row_bounds

    def sentence_of(self) -> Ints:
        """Return the number of each token's sentence."""
        if self._sentence_of is None:
            self._sentence_of = owners(self.sentences)
        return self._sentence_of


def _offsets(name: str, given: Sequence[int]) -> Ints:
    if not len(given):
        raise error(f"the offsets of {name} must be a list that starts with 0")
    check_offset(max(given), "tokens")
    return np.array(given, np.int32)


def owners(bounds: Ints) -> Ints:
    """Return for each item the number of the stretch that holds it: the bounds [0, 2, 3] give [0, 0, 1]."""
    return np.arange(len(bounds) - 1, dtype=np.int32).repeat(bounds[1:] - bounds[:-1])


def _cumulative(sizes: Ints | Mask) -> Ints:
    """Return the offsets, with a closing one, of stretches of these sizes."""
    return np.concatenate((np.zeros(1, np.int32), sizes.cumsum(dtype=np.int32)))


def _concat_columns(columns: Sequence[Column]) -> Column:
    """Return the rows of all columns in turn, in a new vocabulary unless they share one."""
    vocabulary = columns[0].vocabulary
    if all(column.vocabulary is vocabulary for column in columns):
        return Column(np.concatenate([column.codes for column in columns]), vocabulary)
    vocabulary, parts = Vocabulary(), []
    for codes, own in columns:
        present = distinct(codes)
        parts.append(vocabulary.intern(own.ranges(present)).take(present.searchsorted(codes)))
    return Column(np.concatenate(parts), vocabulary)


def _visible(text: str) -> str:
    """Return the characters that are not white space, in NFC."""
    return "".join(normalize("NFC", text).split())
