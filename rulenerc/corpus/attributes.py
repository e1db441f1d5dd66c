"""The token attributes that a grammar can test, and how each is computed from the corpus's columns.

`ATTRIBUTES`, at the end, is the one table of them. The compiler, the matcher, the feature tables and the editors all
read it, so a learner's values cannot drift from the matcher's. To add an attribute:

1. Write the function that computes it, and add an entry to the table.
2. Compute it naively in `tests/reference/text.py`, and list it in `tests/reference/generated_patterns.py`.
3. Give it a row in `docs/language.md`.

An attribute of a word is computed once for each distinct value of its column, however often that value occurs. One
that looks at other tokens is computed for a whole batch at a time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.characters import ALL_UPPER, ALPHANUMERIC, LOWER, STARTS_LOWER, STARTS_UPPER, shapes
from rulenerc.corpus.columns import ABSENT, EMPTY, NOTES, Column, ShortColumn, Tokens
from rulenerc.corpus.endings import longest_endings
from rulenerc.corpus.language import Language
from rulenerc.corpus.multiwords import MULTIWORD
from rulenerc.corpus.pieces import respaced
from rulenerc.corpus.positions import syntactic_heads
from rulenerc.corpus.spans import Spans
from rulenerc.corpus.vocabulary import distinct
from rulenerc.corpus.words import Words
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import i64, kernel
from rulenerc.tuples import NamedTuple

NO_YES = ("no", "yes")
NO_LEXICON = "NOTAG"
SPELLING, SURFACE_SPELLING = "(spelling)", "(surface spelling)"  # what quoted strings test; no grammar can name them
PARENT, MISC = "parent.", "misc."  # these start the names of the head's attributes, and of the items of MISC
# The `re` module compiles these at their first use, which a run with a cached grammar may never reach.
_AFFIX = r"(prefix|suffix)([1-9][0-9]?)"
_FEATURE = r"([A-Z][A-Za-z0-9]*)(?:\[[a-z0-9]+\])?"
_OPENING, _CLOSING, _STRAIGHT = 1, 2, 3  # a straight quotation mark both opens and closes


class AttributeSpec(NamedTuple):
    """Everything that is known about one token attribute.

    An attribute of a word has `of_words`, which maps its source column to its values. One whose `context` is the
    sentence or the document has `of_tokens`, which gives a value for each token of a batch.
    """

    name: str
    column: str  # the corpus column without which the attribute says nothing
    meaning: str  # one line, which editors show
    of_words: Callable[[Column, Language], Column | ShortColumn] | None = None
    of_tokens: Callable[[Tokens, Language], ShortColumn] | None = None
    context: Literal["sentence", "document", "lexicons"] | None = None  # what it looks at besides the token
    values: tuple[str, ...] = ()  # all the values that it can have, if they are a closed set
    numeric: bool = False
    separator: str = ","  # stands between the members of a value, which `has` tests

    @property
    def yes_or_no(self) -> bool:
        """Tell whether the attribute's bare name is a test, as in `[capitalized]`."""
        return self.values == NO_YES


def spec_of(name: str) -> AttributeSpec:
    """Return the description of an attribute. Any unknown name is taken for a morphological feature."""
    return ATTRIBUTES.get(name) or _SPELLINGS.get(name) or _spec_by_pattern(name)


def is_attribute(name: str) -> bool:
    """Tell whether the name is that of an attribute other than a morphological feature."""
    return name in ATTRIBUTES or name.startswith((PARENT, MISC)) or re.fullmatch(_AFFIX, name) is not None


def without_parents(name: str) -> str:
    """Return the attribute that `parent.X` reads of another token, or any other name as it is."""
    while name.startswith(PARENT):
        name = name.removeprefix(PARENT)
    return name


def missing_value(name: str) -> str:
    """Return the value that stands for `none` in an attribute."""
    return EMPTY if name in ("lemma", "upos", "xpos", "feats", "deprel") else ABSENT


def feature_name(name: str) -> str | None:
    """Return a feature's name without its layer, as `Number` for `Number[psor]`, or None if it looks like none."""
    return found[1] if (found := re.fullmatch(_FEATURE, name)) else None


def column_of(name: str) -> str:
    """Return the corpus column without which the attribute says nothing."""
    return spec_of(name).column


def attribute(tokens: Tokens, name: str, language: Language) -> Column | ShortColumn:
    """Compute an attribute, with a row for each reading. For `gaz`, call `gazetteer_tags`."""
    if name.startswith(PARENT):
        return of_parents(tokens, name, attribute(tokens, name.removeprefix(PARENT), language))
    spec = spec_of(name)
    if spec.of_tokens:
        column = spec.of_tokens(tokens, language)
        return column._replace(codes=tokens.per_reading(column.codes))
    return of_words(tokens.column(spec.column), name, language)


def of_words(column: Column, name: str, language: Language) -> Column | ShortColumn:
    """Compute an attribute that depends on no context from its source column."""
    compute = spec_of(name).of_words
    if compute is None:
        raise ValueError(f"'{name}' depends on the token's context")
    return compute(column, language)


def of_parents(tokens: Tokens, name: str, own: Column | ShortColumn) -> Column | ShortColumn:
    """Compute the attribute `parent.X`, given X. Each token gets the value of its head's first reading."""
    heads, has_head = syntactic_heads(tokens)
    codes, absent = own.codes.take(tokens.row_bounds().take(heads)), "no" if spec_of(name).yes_or_no else ABSENT
    if isinstance(own, ShortColumn):
        codes[~has_head] = len(own.values)
        return ShortColumn(tokens.per_reading(codes), (*own.values, absent))
    missing = missing_value(name.removeprefix(PARENT))
    codes, values = own._replace(codes=codes).derived(
        ("absent for", missing), lambda words: Ranges.of_texts([ABSENT if word == missing else word for word in words])
    )
    codes[~has_head] = values.intern(Ranges.of_texts([absent]))[0]
    return Column(tokens.per_reading(codes), values)


def gazetteer_tags(tokens: Tokens, found: Mapping[str, Spans]) -> ShortColumn:
    """Compute `gaz` from the spans that each named lexicon found, as in "people+places" or "NOTAG"."""
    names = sorted(found)
    covers = np.zeros((tokens.size, len(names) + 1), np.bool_)  # the spare column keeps rows from being empty
    for number, name in enumerate(names):
        covers[:, number] = found[name].cover(tokens.size)
    combinations = Interner()
    codes = np.concatenate([combinations.intern(rows) for rows in Ranges.slices_of_rows(covers)])
    rows = combinations.frozen().arena.reshape(-1, len(names) + 1).tolist()
    tags = ["+".join(name for name, covered in zip(names, row, strict=False) if covered) or NO_LEXICON for row in rows]
    return ShortColumn(tokens.per_reading(codes), tags)


# Attributes of a word


def has_flag(column: Column, flag: int) -> Ints:
    """Return 1 for each row whose value has a flag of `characters.py`, and 0 for the others."""
    return column.judged(("flag", flag), lambda words: np.minimum(words.flags() & flag, 1))


def is_empty(column: Column) -> bool:
    """Tell whether a column surely has no values, as in plain text. It costs no pass over the rows."""
    return len(column.vocabulary) == 1 and column.vocabulary.frozen().arena.tobytes() == EMPTY.encode()


def _unchanged(column: Column, _: Language) -> Column:
    return column


def _lemma(column: Column, language: Language) -> Column:
    if not language.compound_marks:
        return column
    return column.derived(("without marks", language.key), lambda words: words.mapped(language.without_marks).ranges)


def _shape(column: Column, _: Language) -> Column:
    return column.derived("shape", lambda words: shapes(words.ranges))


def _capitalized(column: Column, _: Language) -> ShortColumn:
    return ShortColumn(has_flag(column, STARTS_UPPER), NO_YES)


def _allcaps(column: Column, _: Language) -> ShortColumn:
    return ShortColumn(has_flag(column, ALL_UPPER), NO_YES)


def _lower(column: Column, language: Language) -> Column:
    return column.derived(("lower", language.key), lambda words: words.mapped(language.lowered).ranges)


def _spelling(column: Column, language: Language) -> Column:
    return column.derived(SPELLING, lambda words: language.folded(words).mapped(respaced).ranges)


def _length(column: Column, _: Language) -> Column:
    def digits(words: Words) -> Ranges:
        present = distinct(lengths := words.lengths())
        return Ranges.of_texts(list(map(str, present.tolist()))).at(present.searchsorted(lengths))

    return column.derived("length", digits)


def _ending(column: Column, language: Language) -> Column:
    def endings(words: Words) -> Ranges:
        return longest_endings(language.folded_in_place(words), language)

    return column.derived(("ending", language.key), endings)


def _stem(column: Column, language: Language) -> Column:
    def stems(words: Words) -> Ranges:
        endings = Words(longest_endings(language.folded_in_place(words), language))
        return words.cut(endings.lengths(), from_end=True)[0]

    return column.derived(("stem", language.key), stems)


def _affix(size: int, from_end: bool, column: Column, language: Language) -> Column:
    def affixes(words: Words) -> Ranges:
        head, tail = words.mapped(language.lowered).cut(size, from_end)
        return tail if from_end else head

    return column.derived(("affix", size, from_end, language.key), affixes)


def _feature(name: str, column: Column, _: Language) -> Column:
    def values(bundles: Words) -> Ranges:
        item = re.compile(rf"(?:^|\|){re.escape(name)}=([^|]*)", re.IGNORECASE)
        return Ranges.of_texts([found[1] if (found := item.search(bundle)) else ABSENT for bundle in bundles])

    return column.derived(("feature", name), values)


def _affix_spec(kind: str, size: int) -> AttributeSpec:
    meaning = f"the {'last' if kind == 'suffix' else 'first'} characters of the form, in lower case"
    return AttributeSpec(f"{kind}{size}", "form", meaning, partial(_affix, size, kind == "suffix"))


@lru_cache(maxsize=1024)
def _spec_by_pattern(name: str) -> AttributeSpec:
    if name.startswith(PARENT):
        own = spec_of(without_parents(name))
        context: Literal["sentence", "document"] = "document" if own.context == "document" else "sentence"
        values = own.values if own.yes_or_no or not own.values else (*own.values, ABSENT)
        meaning = f"of the token's syntactic head: {own.meaning}"
        return AttributeSpec(name, "head", meaning, None, None, context, values, own.numeric, own.separator)
    if name.startswith(MISC):
        return AttributeSpec(name, NOTES, "an item of the MISC column", partial(_feature, name.removeprefix(MISC)))
    if name.islower() and (affix := re.fullmatch(_AFFIX, name)):
        return _affix_spec(affix[1], int(affix[2]))
    return AttributeSpec(name, "feats", "a morphological feature", partial(_feature, name))


# Attributes that look at other tokens


def _yes_between(tokens: Tokens, starts: Ints, ends: Ints) -> ShortColumn:
    return ShortColumn(Spans.plain(starts, ends, starts, ()).cover(tokens.size).astype(np.int32), NO_YES)


def _first_with(flag: int, tokens: Tokens, starts: Ints, ends: Ints) -> Ints:
    """Return the first token of each stretch whose form has a flag, or else the stretch's end."""
    forms, found = tokens.first_readings("form"), starts.copy()
    _skip_to_flag(forms.verdicts("flags", Words.flags), flag, np.ascontiguousarray(forms.codes), found, ends, len(ends))
    return found


@kernel
def _skip_to_flag(flags: Ints, flag: int, codes: Ints, positions: Ints, ends: Ints, count: int) -> int:
    for stretch in range(count):
        token = i64(positions[stretch])
        while token < ends[stretch] and not flags[codes[token]] & flag:
            token += 1
        positions[stretch] = token
    return 0


def _initial(tokens: Tokens, _: Language) -> ShortColumn:
    starts, ends = tokens.sentences[:-1], tokens.sentences[1:]
    return _yes_between(tokens, starts, np.minimum(_first_with(ALPHANUMERIC, tokens, starts, ends) + 1, ends))


def _headline(tokens: Tokens, _: Language) -> ShortColumn:
    starts, ends = tokens.sentences[:-1], tokens.sentences[1:]
    no_lower_case = _first_with(LOWER, tokens, starts, ends) == ends
    starts, ends = starts[no_lower_case], ends[no_lower_case]
    has_capitals = _first_with(ALL_UPPER, tokens, starts, ends) < ends
    return _yes_between(tokens, starts[has_capitals], ends[has_capitals])


def _lower_lemma_or_form(tokens: Tokens, language: Language) -> Column:
    """Return each token's lemma in lower case, or its form in lower case where it has no lemma."""
    if is_empty(tokens.column("lemma")):
        return _lower(tokens.first_readings("form"), language)
    lemmas = _lower(_lemma(tokens.first_readings("lemma"), language), language)
    missing = np.flatnonzero(lemmas.codes == lemmas.vocabulary.intern(Ranges.of_texts([EMPTY]))[0])
    if len(missing) == tokens.size:
        return _lower(tokens.first_readings("form"), language)
    if len(missing):
        forms = _lower(tokens.first_readings("form").at(missing), language)
        lemmas.codes[missing] = lemmas.vocabulary.intern(forms.vocabulary.ranges(forms.codes))
    return lemmas


def _seen_lower(tokens: Tokens, language: Language) -> ShortColumn:
    codes, lowered = _lower_lemma_or_form(tokens, language)
    starts_lower = has_flag(tokens.first_readings("form"), STARTS_LOWER)
    seen, last_document = np.empty(tokens.size, np.int32), np.full(len(lowered) + 1, -1, np.int32)
    _share_in_documents(codes, starts_lower, tokens.documents, len(tokens.documents) - 1, last_document, seen)
    return ShortColumn(seen, NO_YES)


@kernel
def _share_in_documents(
    codes: Ints, marked: Ints, documents: Ints, count: int, last_document: Ints, shared: Ints
) -> int:
    """Set `shared` for each token whose code a marked token of its document has too."""
    for document in range(count):
        for token in range(documents[document], documents[document + 1]):
            last_document[(codes[token] + 1) * marked[token]] = document  # the others write to a spare item
        for token in range(documents[document], documents[document + 1]):
            shared[token] = last_document[codes[token] + 1] == document
    return 0


def _quote(tokens: Tokens, language: Language) -> ShortColumn:
    def kinds_of(forms: Words) -> list[int]:
        opening, closing = set(language.listed("opening_quotes")), set(language.listed("closing_quotes"))
        kinds = {mark: _OPENING * (mark in opening) + _CLOSING * (mark in closing) for mark in opening | closing}
        return [kinds.get(form, 0) for form in forms]

    kinds = tokens.first_readings("form").judged(("quote", language.key), kinds_of)
    straight = np.flatnonzero(kinds == _STRAIGHT)
    sentence_starts = tokens.sentences[tokens.sentence_of()[straight]]
    earlier_in_sentence = np.arange(len(straight)) - straight.searchsorted(sentence_starts)
    kinds[straight] = _OPENING + earlier_in_sentence % 2
    return ShortColumn(kinds, (ABSENT, "open", "close"))


_SPELLINGS = {
    SPELLING: AttributeSpec(SPELLING, "form", "the form that a quoted string is compared with", _spelling),
    SURFACE_SPELLING: AttributeSpec(SURFACE_SPELLING, MULTIWORD, "the same, for a multiword token", _spelling),
}
_SPECS = (
    AttributeSpec("form", "form", "the word as written", _unchanged),
    AttributeSpec("lemma", "lemma", "the dictionary form", _lemma),
    AttributeSpec("upos", "upos", "the universal part of speech", _unchanged),
    AttributeSpec("xpos", "xpos", "the corpus's own part of speech", _unchanged),
    AttributeSpec("feats", "feats", "all the morphological features, as written", _unchanged),
    AttributeSpec("deprel", "deprel", "the dependency relation to the token's head", _unchanged),
    AttributeSpec("lower", "form", "the form in lower case", _lower),
    AttributeSpec("stem", "form", "the form without its longest ending", _stem),
    AttributeSpec("ending", "form", "the form's longest ending", _ending),
    AttributeSpec("length", "form", "the number of characters in the form", _length, numeric=True),
    AttributeSpec("shape", "form", ("the form with X for upper-case letters, "
    "x for other letters and 9 for digits"), _shape),
    AttributeSpec("capitalized", "form", "the form starts with an upper-case letter", _capitalized, values=NO_YES),
    AttributeSpec("allcaps", "form", "all the form's cased letters are upper-case", _allcaps, values=NO_YES),
    AttributeSpec(
        "lemma_capitalized", "lemma", "the lemma starts with an upper-case letter", _capitalized, values=NO_YES
    ),
    AttributeSpec("lemma_allcaps", "lemma", "all the lemma's cased letters are upper-case", _allcaps, values=NO_YES),
    AttributeSpec(
        "initial", "form", "no earlier token of the sentence has a letter or digit",
        of_tokens=_initial, context="sentence", values=NO_YES,
    ),
    AttributeSpec(
        "headline", "form", "the sentence is in upper case",
        of_tokens=_headline, context="sentence", values=NO_YES,
    ),
    AttributeSpec(
        "seen_lower", "form", "the lemma, or else the form, also occurs in lower case in the document",
        of_tokens=_seen_lower, context="document", values=NO_YES,
    ),
    AttributeSpec(
        "quote", "form", "open or close, for a quotation mark",
        of_tokens=_quote, context="sentence", values=("open", "close", ABSENT),
    ),
    AttributeSpec("gaz", "form", "the lexicons that cover the token", context="lexicons", separator="+"),
    _affix_spec("prefix", 3),  # these two stand for all sizes from 1 to 99
    _affix_spec("suffix", 3),
)  # fmt: skip
ATTRIBUTES = {spec.name: spec for spec in _SPECS}
YES_OR_NO = tuple(spec.name for spec in _SPECS if spec.yes_or_no)
