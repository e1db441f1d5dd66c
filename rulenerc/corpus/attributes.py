"""The attributes that a grammar can test, computed from the corpus's columns.

Learners and feature tables take their values from here too, so they cannot drift from the matcher's.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby

import numpy as np

from rulenerc.corpus.columns import ABSENT, COLUMNS, EMPTY, Column, ShortColumn, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.spans import Spans
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import Ints, Mask, kernel

Derive = Callable[[list[str], Language], list[str]]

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


def _capitalized(words: list[str], _: Language) -> list[str]:
    return ["yes" if word[:1].isupper() else "no" for word in words]


def _allcaps(words: list[str], _: Language) -> list[str]:
    return ["yes" if word.isupper() else "no" for word in words]


def _shape(words: list[str], _: Language) -> list[str]:
    spelled = [word.translate(_SHAPES) for word in words]
    collapsed = {shape: "".join(sign for sign, _ in groupby(shape)) for shape in set(spelled)}
    return list(map(collapsed.__getitem__, spelled))


def _affix(cut: slice, words: list[str], language: Language) -> list[str]:
    return [word[cut] for word in language.lower(words)]


def _feature(name: str, bundles: list[str], _: Language) -> list[str]:
    item = re.compile(rf"(?:^|\|){re.escape(name)}=([^|]*)", re.IGNORECASE)
    return [found[1] if (found := item.search(bundle)) else ABSENT for bundle in bundles]


_OF_WORDS: dict[str, tuple[str, Derive]] = {
    **{column: (column, lambda words, _: words) for column in COLUMNS},
    "lower": ("form", lambda words, language: language.lower(words)),
    "stem": ("form", lambda words, language: [stem for stem, _ in language.split_endings(words)]),
    "ending": ("form", lambda words, language: [ending for _, ending in language.split_endings(words)]),
    "length": ("form", lambda words, _: [str(len(word)) for word in words]),
    "shape": ("form", _shape),
    "capitalized": ("form", _capitalized),
    "allcaps": ("form", _allcaps),
    "lemma_capitalized": ("lemma", _capitalized),
    "lemma_allcaps": ("lemma", _allcaps),
}


def _forms_where(tokens: Tokens, key: str, test: Callable[[str], int]) -> Ints:
    return tokens.first_readings("form").judged(key, lambda forms: list(map(test, forms)))


def _initial(tokens: Tokens, _: Language) -> ShortColumn:
    wordlike = _forms_where(tokens, "wordlike", lambda form: form.isalnum() or any(map(str.isalnum, form)))
    words = np.append(np.flatnonzero(wordlike != 0), tokens.size)
    starts, ends = tokens.sentences[:-1], tokens.sentences[1:]
    up_to_first_word = np.minimum(words[words.searchsorted(starts)] + 1, ends).astype(np.int32)
    return _yes_where(Spans.plain(starts, up_to_first_word, starts, ()).cover(tokens.size))


def _headline(tokens: Tokens, _: Language) -> ShortColumn:
    cases = _forms_where(tokens, "cases", lambda form: 1 if form.isupper() else 2 * any(map(str.islower, form)))
    return _yes_where((np.bitwise_or.reduceat(cases, tokens.sentences[:-1]) == 1)[tokens.sentence_of()])


def _seen_lower(tokens: Tokens, language: Language) -> ShortColumn:
    lemmas = tokens.first_readings("lemma")
    lowered = lemmas.vocabulary.kept(("lowered lemmas", language.key), Interner)
    codes = lemmas.judged(
        ("lowered", language.key),
        lambda values: (
            (lowered.intern(Ranges.of_texts(language.lower(values))) + 1) * [value != EMPTY for value in values]
        ),
    )
    small = _forms_where(tokens, "small", lambda form: form[:1].islower())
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
    kinds = _forms_where(tokens, "quote", lambda form: _QUOTES.get(form, 0))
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
    if name in _OF_WORDS:
        base, derive = _OF_WORDS[name]
    elif affix := _AFFIX.fullmatch(name):
        base, derive = (
            "form",
            partial(_affix, slice(int(affix[2])) if affix[1] == "prefix" else slice(-int(affix[2]), None)),
        )
    else:
        base, derive = "feats", partial(_feature, name)
    codes, vocabulary, _, _ = tokens.column(base)
    return Column(codes, vocabulary, lambda values: derive(values, language), (name, language.key))


def gazetteer_tags(tokens: Tokens, found: Mapping[str, Spans]) -> ShortColumn:
    """`gaz`, from the spans that each lexicon found."""
    names = sorted(found)
    covers = np.zeros((tokens.size, len(names) + 1), np.bool_)
    for number, name in enumerate(names):
        covers[:, number] = found[name].cover(tokens.size)
    combinations = Interner()
    codes = combinations.intern(Ranges.of_rows(covers))
    rows = combinations.frozen().arena.reshape(-1, len(names) + 1).tolist()
    tags = ["+".join(name for name, covered in zip(names, row, strict=False) if covered) or NO_LEXICON for row in rows]
    return ShortColumn(tokens.per_reading(codes), tags)
