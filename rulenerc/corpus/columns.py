"""A batch of whole sentences as integer-coded columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulenerc.arrays import Ints
from rulenerc.corpus.invariants import CheckedEntities, check_bounds, check_codes, check_length
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import Vocabularies, Vocabulary, distinct
from rulenerc.corpus.words import Words
from rulenerc.diagnostics import error
from rulenerc.native.interner import Ranges, check_offset

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
EMPTY = "_"  # a column without a value, as in CoNLL-U
ABSENT = ""  # an attribute without a value
SENTENCES_PER_DOCUMENT = 1000

Judge = Callable[[Words], list[int] | list[bool] | Ints]
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Column(NamedTuple):
    codes: Ints
    vocabulary: Vocabulary

    def verdicts(self, key: Hashable, judge: Judge) -> Ints:
        """By code. Each distinct value is judged once; `key` names the judge."""
        vocabulary = self.vocabulary
        return vocabulary.tabulated(key, self.codes, lambda first, end: judge(vocabulary.between(first, end)))

    def judged(self, key: Hashable, judge: Judge) -> Ints:
        """By row."""
        return self.verdicts(key, judge).take(self.codes)

    def judged_where_asked(self, key: Hashable, judge: Judge) -> Ints:
        """For a few rows of a large vocabulary."""
        return self.vocabulary.memoized(key, self.codes, lambda new: judge(self.vocabulary.words(new)))

    def derived(self, key: Hashable, derive: Callable[[Words], Ranges]) -> Column:
        """What each value turns into. Tests on it are then judged once for each distinct outcome."""
        outcomes = self.vocabulary.kept(("outcomes", key), lambda: Vocabulary(as_spelled=True))
        return Column(self.judged(key, lambda words: outcomes.intern(derive(words))), outcomes)

    def factorized(self) -> tuple[Ints, list[str]]:
        """Codes into the sorted list of the values that occur."""
        present = distinct(self.codes)
        return _factorized(self.codes, present, list(self.vocabulary.words(present)))

    def texts(self) -> list[str]:
        """A value for each row; not for bulk work."""
        return list(self.vocabulary.words(self.codes))

    def at(self, rows: NDArray[Any] | slice) -> Column:
        return Column(self.codes[rows], self.vocabulary)


class ShortColumn(NamedTuple):
    """A Column with so few values that they need no vocabulary."""

    codes: Ints
    values: Sequence[str]

    def verdicts(self, key: Hashable, judge: Judge) -> Ints:
        return np.array(judge(Words(self.values)), np.int32)

    def judged(self, key: Hashable, judge: Judge) -> Ints:
        return self.verdicts(key, judge).take(self.codes)

    def factorized(self) -> tuple[Ints, list[str]]:
        present = distinct(self.codes)
        return _factorized(self.codes, present, [self.values[code] for code in present.tolist()])

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def at(self, rows: NDArray[Any] | slice) -> ShortColumn:
        return self._replace(codes=self.codes[rows])


def _factorized(codes: Ints, present: Ints, values: list[str]) -> tuple[Ints, list[str]]:
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    renumbered = np.zeros(present[-1] + 1 if len(present) else 0, np.int32)
    renumbered[present] = [numbers[value] for value in values]
    return renumbered.take(codes), list(numbers)


class Tokens:
    """Columns have a row for each reading, and are read only when a grammar asks for them.

    `sentences`, `documents` and `readings` are offsets with a closing one: into tokens for the first
    two, and into rows for `readings`, which is None where each token has one reading. No sentence is empty, and
    every token has a reading. Offsets are checked at once, and columns and entities when they are read.
    """

    def __init__(
        self,
        sentences: Ints,
        documents: Ints,
        read_column: Callable[[str], Column],
        read_entities: Callable[[], Spans] = Spans.none,
        readings: Ints | None = None,
        read_rows: Callable[[str, NDArray[Any]], Column] | None = None,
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
        self.readings = readings
        self.entities: Callable[[], Spans] = CheckedEntities(read_entities, self.size)
        self.columns: dict[str, Column] = {}
        self._read_column, self._read_rows = read_column, read_rows
        self._sentence_of: Ints | None = None
        self._row_bounds = readings
        self._checks_columns = True

    @staticmethod
    def of_texts(
        columns: Mapping[str, Sequence[str]],
        sentences: Sequence[int],
        marked_documents: Sequence[int] = (),
        vocabularies: Vocabularies | None = None,
        entities: Spans | None = None,
        readings: Sequence[int] | None = None,
    ) -> Tokens:
        """From lists of strings; a column left out is empty. Documents are given by their first sentences."""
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

        tokens = Tokens(
            bounds,
            document_bounds(bounds, marked_documents),
            read_column,
            Spans.none if entities is None else lambda: entities,
            row_bounds,
        )
        tokens._checks_columns = False  # their lengths were checked above, and the codes come from the vocabulary
        return tokens

    def column(self, name: str) -> Column:
        if name not in self.columns:
            codes, vocabulary = column = self._read_column(name)
            if self._checks_columns:
                check_length(name, len(codes), self._rows)
                check_codes(name, codes, len(vocabulary))
            self.columns[name] = column
        return self.columns[name]

    def words_at(self, rows: NDArray[Any]) -> Tokens:
        """Those rows as sentences of one word. A format may then spare reading the other rows."""
        bounds = np.arange(len(rows) + 1, dtype=np.int32)
        read_rows = self._read_rows or (lambda name, _: self.column(name).at(rows))
        return Tokens(bounds, bounds, lambda name: read_rows(name, rows))

    def first_readings(self, name: str) -> Column:
        """The column with a row for each token."""
        return self.column(name) if self.readings is None else self.column(name).at(self.readings[:-1])

    def per_reading(self, per_token: NDArray[_Scalar]) -> NDArray[_Scalar]:
        return per_token if self.readings is None else per_token.repeat(np.diff(self.readings))

    def row_bounds(self) -> Ints:
        if self._row_bounds is None:
            self._row_bounds = np.arange(self.size + 1, dtype=np.int32)
        return self._row_bounds

    def sentence_of(self) -> Ints:
        if self._sentence_of is None:
            self._sentence_of = owners(self.sentences)
        return self._sentence_of


def _offsets(name: str, given: Sequence[int]) -> Ints:
    if not len(given):
        raise error(f"the offsets of {name} must be a list that starts with 0")
    check_offset(max(given), "tokens")
    return np.array(given, np.int32)


def owners(bounds: Ints) -> Ints:
    """For each item, the number of the stretch between `bounds` that holds it."""
    return np.arange(len(bounds) - 1, dtype=np.int32).repeat(bounds[1:] - bounds[:-1])


def document_bounds(sentences: Ints, marked: Sequence[int]) -> Ints:
    """Token offsets of the documents that start at the `marked` sentences, with long ones cut."""
    count = len(sentences) - 1
    if count == 1 and not len(marked):
        return sentences
    firsts = sorted({0, *marked, count})
    if firsts[0] < 0 or firsts[-1] > count:
        raise error(f"a document starts at sentence {firsts[0] or firsts[-1]:,}, but there are {count:,} sentences")
    cuts = [cut for first, end in pairwise(firsts) for cut in range(first, end, SENTENCES_PER_DOCUMENT)]
    return sentences[[*cuts, count]]
