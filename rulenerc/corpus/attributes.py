"""The attributes that a grammar can test, computed from the corpus's columns.

Learners and feature tables take their values from here too, so they cannot drift from the matcher's.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from itertools import groupby

import numpy as np

from rulenerc.arrays import Ints, Mask
from rulenerc.corpus.columns import ABSENT, COLUMNS, EMPTY, Column, ShortColumn, Tokens
from rulenerc.corpus.endings import longest_endings
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import kernel

Derive = Callable[[Column, Language], Column | ShortColumn]

NO_YES = ("no", "yes")
NO_LEXICON = "NOTAG"
YES_OR_NO = ("capitalized", "allcaps", "lemma_capitalized", "lemma_allcaps", "initial", "headline", "seen_lower")
# The universal features of Universal Dependencies, then those that several of its treebanks add.
UD_FEATURES = frozenset(
    """Abbr Animacy Aspect Case Clusivity Definite Degree Deixis DeixisRef Evident ExtPos Foreign Gender Mood NounClass
    NumType Number Person Polarity Polite Poss PronType Reflex Tense Typo VerbForm Voice
    AdpType AdvType Clitic ConjType Derivation Echo Form HebBinyan Hyph InfForm NameType NounType NumForm NumValue
    PartForm PartType Prefix PrepCase PunctSide PunctType Style Subcat Variant VerbType""".split()  # noqa: SIM905
)
_AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]?)")
_FEATURE = re.compile(r"([A-Z][A-Za-z0-9]*)(?:\[[a-z0-9]+\])?")
_QUOTES = dict.fromkeys(("«", "“", "„", "‘", "‹", "``"), 1) | dict.fromkeys(("»", "”", "›", "''"), 2) | {'"': 3}


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        sign = chr(code)
        return self.setdefault(
            code, "X" if sign.isupper() else "x" if sign.isalpha() else "9" if sign.isdigit() else sign
        )


_SHAPES = _Shapes()


def _spelled_out(text: str) -> str:
    return text.translate(_SHAPES)


def _shape(column: Column, _: Language) -> Column:
    def collapsed(shapes: Words) -> Ranges:
        return Ranges.of_texts(["".join(sign for sign, _ in groupby(shape)) for shape in shapes])

    return column.derived("signs", lambda words: words.changed(_spelled_out).ranges).derived("shape", collapsed)


def _where(column: Column, test: Callable[[str], int]) -> Ints:
    return column.judged(test, lambda words: list(map(test, words)))


def _first_letter_where(column: Column, test: Callable[[str], bool]) -> Ints:
    return column.judged(("first", test), lambda words: [test(word[:1]) for word in words])


def _capitalized(column: Column, _: Language) -> ShortColumn:
    return ShortColumn(_first_letter_where(column, str.isupper), NO_YES)


def _allcaps(column: Column, _: Language) -> ShortColumn:
    return ShortColumn(_where(column, str.isupper), NO_YES)


def _lower(column: Column, language: Language) -> Column:
    return column.derived(("lower", language.key), lambda words: words.changed(language.lowered).ranges)


def _length(column: Column, _: Language) -> Column:
    def digits(words: Words) -> Ranges:
        present = distinct(lengths := words.lengths())
        return Ranges.of_texts(list(map(str, present.tolist()))).at(present.searchsorted(lengths))

    return column.derived("length", digits)


def _ending(column: Column, language: Language) -> Column:
    return column.derived(("ending", language.key), lambda words: longest_endings(language.folded(words), language))


def _stem(column: Column, language: Language) -> Column:
    def stems(words: Words) -> Ranges:
        return words.cut(Words(longest_endings(language.folded(words), language)).lengths(), from_end=True)[0]

    return column.derived(("stem", language.key), stems)


def _affix(size: int, from_end: bool, column: Column, language: Language) -> Column:
    key = "affix", size, from_end, language.key
    return column.derived(key, lambda words: words.changed(language.lowered).cut(size, from_end)[from_end])


def _feature(name: str, column: Column, _: Language) -> Column:
    def values(bundles: Words) -> Ranges:
        item = re.compile(rf"(?:^|\|){re.escape(name)}=([^|]*)", re.IGNORECASE)
        return Ranges.of_texts([found[1] if (found := item.search(bundle)) else ABSENT for bundle in bundles])

    return column.derived(("feature", name), values)


_OF_WORDS: dict[str, tuple[str, Derive]] = {
    **{column: (column, lambda words, _: words) for column in COLUMNS},
    "lower": ("form", _lower),
    "stem": ("form", _stem),
    "ending": ("form", _ending),
    "length": ("form", _length),
    "shape": ("form", _shape),
    "capitalized": ("form", _capitalized),
    "allcaps": ("form", _allcaps),
    "lemma_capitalized": ("lemma", _capitalized),
    "lemma_allcaps": ("lemma", _allcaps),
}


def _is_wordlike(form: str) -> bool:
    return form.isalnum() or any(map(str.isalnum, form))


def _letter_cases(form: str) -> int:
    return 1 if form.isupper() else 2 * (form.islower() or any(map(str.islower, form)))


def _quote_kind(form: str) -> int:
    return _QUOTES.get(form, 0)


def _initial(tokens: Tokens, _: Language) -> ShortColumn:
    wordlike = _where(tokens.first_readings("form"), _is_wordlike)
    words = np.append(np.flatnonzero(wordlike != 0), tokens.size)
    starts, ends = tokens.sentences[:-1], tokens.sentences[1:]
    up_to_first_word = np.minimum(words[words.searchsorted(starts)] + 1, ends).astype(np.int32)
    return _yes_where(Spans.plain(starts, up_to_first_word, starts, ()).cover(tokens.size))


def _headline(tokens: Tokens, _: Language) -> ShortColumn:
    cases = _where(tokens.first_readings("form"), _letter_cases)
    return _yes_where((np.bitwise_or.reduceat(cases, tokens.sentences[:-1]) == 1)[tokens.sentence_of()])


def _seen_lower(tokens: Tokens, language: Language) -> ShortColumn:
    codes, lowered = _lower(tokens.first_readings("lemma"), language)
    codes = (codes + 1) * (codes != lowered.intern(Ranges.of_texts([EMPTY]))[0])
    small = _first_letter_where(tokens.first_readings("form"), str.islower)
    seen, last_document = np.empty(tokens.size, np.int32), np.full(len(lowered) + 1, -1, np.int32)
    _share_in_documents(codes, small, tokens.documents, len(tokens.documents) - 1, last_document, seen)
    return ShortColumn(seen, NO_YES)


@kernel
def _share_in_documents(
    codes: Ints, marked: Ints, documents: Ints, count: int, last_document: Ints, shared: Ints
) -> int:
    """Whether a marked token of the same document has the token's code, which 0 is not."""
    for document in range(count):
        for token in range(documents[document], documents[document + 1]):
            last_document[codes[token] * marked[token]] = document
        for token in range(documents[document], documents[document + 1]):
            shared[token] = (last_document[codes[token]] == document) & (codes[token] != 0)
    return 0


def _quote(tokens: Tokens, _: Language) -> ShortColumn:
    kinds = _where(tokens.first_readings("form"), _quote_kind)
    straight = np.flatnonzero(kinds == _QUOTES['"'])
    earlier = np.arange(len(straight)) - straight.searchsorted(tokens.sentences[tokens.sentence_of()[straight]])
    kinds[straight] = 1 + earlier % 2
    return ShortColumn(kinds, (ABSENT, "open", "close"))


def _yes_where(mask: Mask) -> ShortColumn:
    return ShortColumn(mask.astype(np.int32), NO_YES)


_OF_CONTEXT = {"initial": _initial, "headline": _headline, "seen_lower": _seen_lower, "quote": _quote}
NAMES = (*_OF_WORDS, *_OF_CONTEXT, "gaz")


def is_attribute(name: str) -> bool:
    """Other than a morphological feature."""
    return name in NAMES or _AFFIX.fullmatch(name) is not None


def depends_on_context(name: str) -> bool:
    return name in _OF_CONTEXT or name == "gaz"


def feature_name(name: str) -> str | None:
    """`Number` for `Number[psor]`; None for what is not spelled like a feature."""
    return found[1] if (found := _FEATURE.fullmatch(name)) else None


def column_of(name: str) -> str:
    """The corpus column without which the attribute says nothing."""
    if name in _OF_WORDS:
        return _OF_WORDS[name][0]
    return "lemma" if name == "seen_lower" else "form" if is_attribute(name) else "feats"


def attribute(tokens: Tokens, name: str, language: Language) -> Column | ShortColumn:
    """Any attribute but `gaz`, with a row for each reading."""
    if name in _OF_CONTEXT:
        column = _OF_CONTEXT[name](tokens, language)
        return column._replace(codes=tokens.per_reading(column.codes))
    return of_words(tokens.column(column_of(name)), name, language)


def of_words(column: Column, name: str, language: Language) -> Column | ShortColumn:
    """An attribute that depends on no context, from its column."""
    if name in _OF_WORDS:
        return _OF_WORDS[name][1](column, language)
    if affix := _AFFIX.fullmatch(name):
        return _affix(int(affix[2]), affix[1] == "suffix", column, language)
    return _feature(name, column, language)


def gazetteer_tags(tokens: Tokens, found: Mapping[str, Spans]) -> ShortColumn:
    """`gaz`, from the spans that each lexicon found."""
    names = sorted(found)
    covers = np.zeros((tokens.size, len(names) + 1), np.bool_)
    for number, name in enumerate(names):
        covers[:, number] = found[name].cover(tokens.size)
    combinations = Interner()
    codes = np.concatenate([combinations.intern(rows) for rows in Ranges.slices_of_rows(covers)])
    rows = combinations.frozen().arena.reshape(-1, len(names) + 1).tolist()
    tags = ["+".join(name for name, covered in zip(names, row, strict=False) if covered) or NO_LEXICON for row in rows]
    return ShortColumn(tokens.per_reading(codes), tags)
