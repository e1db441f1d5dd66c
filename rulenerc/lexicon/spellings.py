"""Lists the texts under which a form or a lemma is looked up: its stems, its last parts and so on."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from rulenerc.arrays import Ints, Longs
from rulenerc.corpus.columns import EMPTY, owners
from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.stems import Stems, token_stems
from rulenerc.corpus.pieces import cut
from rulenerc.corpus.spans import numbers_between
from rulenerc.corpus.words import Words
from rulenerc.lexicon.keys import ANY_CASE_LEMMA, FORM, INFLECTED, LEMMA, LEMMA_STEM, NO_PERIOD, PART, STEM
from rulenerc.native.interner import SEPARATOR, Ranges, check_offset
from rulenerc.tuples import NamedTuple

MIN_PART_CHARACTERS = 2  # of a compound's last part, and of what stands before it
MAX_PART_BYTES = 80
MIN_LEMMA_STEM_CHARACTERS, _MAX_LEMMA_ENDING_CHARACTERS = 4, 2
_PERIOD = ord(".")


class Spellings(NamedTuple):
    """Texts to look up, each with its roles and the number of the value that it comes from, in ascending order."""

    texts: Ranges
    roles: Ints
    owners: Ints

    def at(self, rows: Ints | Longs) -> Spellings:
        """Return these rows."""
        return Spellings(self.texts.at(rows), self.roles.take(rows), self.owners.take(rows))


class Folding(NamedTuple):
    """How words are folded before they are compared."""

    language: Language
    ignore_case: bool = False
    ignore_accents: bool = False

    @property
    def key(self) -> tuple[str, bool, bool]:
        """A value that is equal for foldings that behave alike."""
        return self.language.key, self.ignore_case, self.ignore_accents

    @property
    def inflection(self) -> Language:
        """The language whose endings fit the folded words."""
        return self.language.for_keys(self.ignore_case, self.ignore_accents)

    def caseless(self) -> Folding:
        """Return the same folding, but ignoring case."""
        return self._replace(ignore_case=True)

    def folded(self, words: Words, lemmas: bool = False) -> Words:
        """Fold words. Lemmas also lose their compound marks."""
        return self.language.folded(words, self.ignore_case, lemmas, self.ignore_accents)

    def stems(self, words: Words) -> Stems:
        """Return each word folded, and then the dictionary forms that it may be an inflection of."""
        return token_stems(self.folded(words), self.inflection)


def spellings_of(values: Words, column: str, folding: Folding, roles: int) -> Iterator[Spellings]:
    """Yield the spellings, in these roles, of some values of a column of lemmas or of forms."""
    return (_lemma_spellings if column == "lemma" else _form_spellings)(values, folding, roles)


def _form_spellings(forms: Words, folding: Folding, roles: int) -> Iterator[Spellings]:
    """Yield the spellings of forms in these roles. Among those yielded first, each form's first is the form itself."""
    folded = folding.folded(forms).ranges
    if roles & (STEM | INFLECTED):
        offsets, texts = folding.stems(forms)
        stems = _in_role(texts, roles & (STEM | INFLECTED), owners(offsets))
        stems.roles[offsets[:-1]] |= FORM
        yield stems
    else:
        yield _in_role(folded, FORM)
    if roles & NO_PERIOD and len(rows := _with_final_period(folded)):
        data, starts, ends = folded.at(rows)
        yield _in_role(Ranges(data, starts, ends - 1), NO_PERIOD, rows)
    if roles & PART:
        offsets, texts = folding.caseless().stems(forms)
        yield _last_parts(_in_role(texts, PART, owners(offsets)))


def _lemma_spellings(lemmas: Words, folding: Folding, roles: int) -> Iterator[Spellings]:
    """Yield the spellings of lemmas in these roles. A missing lemma has none."""
    given, hyphenated = values_given(lemmas), _marks_as_hyphens(lemmas, folding.language)
    for role, own in ((LEMMA, folding), (ANY_CASE_LEMMA, folding.caseless())):
        if roles & role:
            joined = own.folded(lemmas, lemmas=True).ranges
            yield _in_role(joined.at(given), role, given)
            if hyphenated is not lemmas:
                texts = own.folded(hyphenated).ranges
                rows = np.flatnonzero(texts.ends - texts.starts != joined.ends - joined.starts).astype(np.int32)
                yield _in_role(texts.at(rows), role, rows)
    if roles & LEMMA_STEM:
        for texts, rows in shortened(folding.caseless().folded(lemmas, lemmas=True), _MAX_LEMMA_ENDING_CHARACTERS):
            yield _in_role(texts, LEMMA_STEM, rows).at(np.flatnonzero(np.diff(cut(texts).offsets) == 1))
    if roles & PART:
        yield _last_parts(_in_role(folding.caseless().folded(lemmas, lemmas=True).ranges.at(given), PART, given))


def shortened(words: Words, max_characters: int) -> Iterator[tuple[Ranges, Ints]]:
    """Yield the words without their last 0, 1, … characters, with the numbers of those that are long enough for it."""
    lengths = words.lengths()
    for characters in range(max_characters + 1):
        rows = np.flatnonzero(lengths - characters >= MIN_LEMMA_STEM_CHARACTERS).astype(np.int32)
        yield words.cut(characters, from_end=True)[0].at(rows), rows


def values_given(values: Words) -> Ints:
    """Return the numbers of the values that are not EMPTY."""
    data, starts, ends = values.ranges
    is_given = ends - starts != 1
    short = np.flatnonzero(~is_given)
    is_given[short] = data.take(starts.take(short)) != ord(EMPTY)
    return np.flatnonzero(is_given).astype(np.int32)


def _in_role(texts: Ranges, role: int, numbers: Ints | None = None) -> Spellings:
    count = len(texts.starts)
    return Spellings(
        texts, np.full(count, role, np.int32), np.arange(count, dtype=np.int32) if numbers is None else numbers
    )


def _with_final_period(texts: Ranges) -> Ints:
    """Return the numbers of the texts that end in one period after something else, as abbreviations do."""
    data, starts, ends = texts
    rows = np.flatnonzero(ends - starts > 1).astype(np.int32)
    rows = rows[data.take(ends.take(rows) - 1) == _PERIOD]
    abbreviations: Ints = rows[data.take(ends.take(rows) - 2) != _PERIOD]
    return abbreviations


def _marks_as_hyphens(lemmas: Words, language: Language) -> Words:
    """Turn "Etelä#Suomi" into "Etelä-Suomi", since a tagger's compound mark may stand for a hyphen."""

    def replaced(text: str) -> str:
        for mark in language.compound_marks:
            if mark in text:
                text = re.sub(f"{re.escape(mark)}(?<=[^{SEPARATOR}]{re.escape(mark)})(?=[^{SEPARATOR}])", "-", text)
        return text

    return lemmas.mapped(replaced) if language.compound_marks else lemmas


def _last_parts(whole: Spellings) -> Spellings:
    """Return each text, and each end of it that is long enough and leaves enough before it."""
    words, (data, starts, ends) = Words(whole.texts), whole.texts
    lowest = np.maximum(words.cut(MIN_PART_CHARACTERS)[1].starts, ends - MAX_PART_BYTES)
    highest = np.maximum(words.cut(MIN_PART_CHARACTERS, from_end=True)[1].starts, lowest - 1)
    counts = highest - lowest + 2
    check_offset(int(counts.sum()), "parts of words")
    cuts, rows = numbers_between(lowest - 1, highest + 1).astype(np.int32), np.arange(len(starts)).repeat(counts)
    firsts = counts.cumsum() - counts
    cuts[firsts] = starts
    is_character = np.ones(len(cuts), np.bool_)
    if len(data):
        is_character = (data.take(cuts, mode="clip") & 0xC0) != 0x80  # in UTF-8, such bytes continue a character
        is_character[firsts] = True
    cuts, rows = cuts[is_character], rows[is_character]
    return Spellings(Ranges(data, cuts, ends.take(rows)), whole.roles.take(rows), whole.owners.take(rows))
